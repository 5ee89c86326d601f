"""Workbooks as LibreOffice Calc itself saves them."""

import subprocess

import pytest
from exchange.roll_tables import read_tables
from web.harness import program

from boline.exchange.imports.characters import read_characters
from boline.exchange.reading.source import Source
from boline.exchange.reading.spells import read_spells

MERGED = {
    "spells": """<tr><td>Class</td><td>Level</td><td>Name</td></tr>
        <tr><td rowspan=3>Cleric</td><td rowspan=2>3</td><td>Ash</td></tr><tr><td>Elm</td></tr>
        <tr><td>4</td><td rowspan=2>Oak</td></tr><tr><td>MU</td><td>5</td></tr>""",
    "omens": """<tr><td colspan=2>Omens</td></tr><tr><td>d3</td><td>Omen</td></tr>
        <tr><td>1</td><td rowspan=2>A crow</td></tr><tr><td>2</td></tr>
        <tr><td rowspan=2>3</td><td>A bell,</td></tr><tr><td>cracked</td></tr>""",
}
TYPED = {"foes": "d6,Foe\n1,Rats\n2/3,Bats\n4/6,Owls\n", "party": "Name,Class,HP\nOdo,MU,5/8\n"}
# Commas, quotation marks, UTF-8, from line 1, in American English, and taking for a date whatever could be one.
AS_IF_TYPED = "CSV:44,34,76,1,,1033,false,true"


@pytest.fixture(scope="module", params=["xlsx", "ods"])
def saved(request, tmp_path_factory):
    soffice, folder = program("soffice", "libreoffice"), tmp_path_factory.getbasetemp() / "calc"
    folder.mkdir(exist_ok=True)
    pages = {f"{name}.html": f"<html><body><table>{rows}</table></body></html>" for name, rows in MERGED.items()}
    sheets = {f"{name}.csv": text for name, text in TYPED.items()}
    # Calc makes a stamp file in the shared cache as it starts, so two workers' copies must not have the same cache.
    own = [f"-env:{name}={(folder / name).as_uri()}" for name in ("UserInstallation", "UNO_SHARED_PACKAGES_CACHE")]
    for reading, files in (("HTML (StarCalc)", pages), (AS_IF_TYPED, sheets)):
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        options = [*own, "--headless", f"--infilter={reading}"]
        subprocess.run([soffice, *options, "--convert-to", request.param, *files], cwd=folder, check=True, timeout=180)
    return lambda name: Source((folder / f"{name}.{request.param}").read_bytes())


def test_merged_cells_hold_for_each_spell(saved):
    assert {spell.name: spell.levels for spell in read_spells(saved("spells"))} == {
        "Ash": {"cleric": 3},
        "Elm": {"cleric": 3},
        "Oak": {"cleric": 4, "magic-user": 5},
    }


def test_merged_results_and_rolls(saved):
    [table] = read_tables(saved("omens"))
    assert (table.name, [row.text for row in table.rows]) == ("Omens", ["A crow", "A crow", "A bell, cracked"])


def test_ranges_that_became_dates(saved):
    [table] = read_tables(source := saved("foes"))
    assert [(row.low, row.high) for row in table.rows] == [(1, 1), (2, 3), (4, 6)]
    assert any("into dates" in note for note in source.notes.assumed)


def test_hit_points_that_became_a_date(saved):
    [odo] = read_characters(source := saved("party"))
    assert odo["hp"] == "5/8"
    assert any("into the date" in note for note in source.notes.assumed)
