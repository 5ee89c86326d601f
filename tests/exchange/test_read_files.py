"""Encodings, workbooks and limits, which every reader shares."""

import pytest
from exchange.workbooks import ods, ods_cell, ods_row, xlsx, zipped

from boline.errors import Refusal
from boline.exchange.reading import cells
from boline.exchange.reading.notes import MOST_BYTES, MOST_COLUMNS, MOST_ROWS, MOST_UNPACKED
from boline.exchange.reading.source import Source
from boline.exchange.reading.spells import read_spells

ROWS = [["Grimoire"], [], ["Name", "Level"], ["Fée’s Lantern", 1], ["Bénédiction", 2.0]]


def names(data, name="", **options):
    return [spell.name for spell in read_spells(Source(data, name, **options))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, end):
    text = end.join(["Name,Level", "Fée’s Lantern,1", "Bénédiction,2"])
    assert names(text.encode(encoding)) == ["Fée’s Lantern", "Bénédiction"]


@pytest.mark.parametrize("name", ["≥13", "£12", "≥13 ½", "½ × ℃", "Лино", "稿捆辩蓝"])
def test_short_utf_8_is_never_taken_for_a_code_page(name):
    assert names(f"name\n{name}".encode()) == [name]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Огненный шар", "cp1251"),
        ("Křišťálová věž", "cp1250"),
        ("Światło księżyca", "cp1250"),
        ("Μαγική φωτιά", "cp1253"),
        ("Ay ışığı büyüsü", "cp1254"),
    ],
)
def test_a_windows_code_page_is_read_and_owned_up_to(name, encoding):
    source = Source(f"name;level\r\n{name};3\r\n".encode(encoding))
    assert [spell.name for spell in read_spells(source)] == [name]
    assert any(encoding in note and "--encoding" in note for note in source.notes.assumed)


def test_a_late_accent_is_seen():
    assert names(("name,text\n" + "Ash,Grey and cold as the hearth\n" * 8_000 + "Fée,x").encode("cp1252"))[-1] == "Fée"


def test_an_option_that_cannot_apply_is_refused():
    with pytest.raises(Refusal, match="--sheet is for"):
        names(b"name\nAsh", sheet="Mine")
    with pytest.raises(Refusal, match="--encoding is for"):
        names(xlsx({"A": ROWS}), encoding="cp1250")


def test_another_encoding_has_to_be_named():
    assert names("name\n魔法".encode("shift_jis"), encoding="shift_jis") == ["魔法"]
    with pytest.raises(Refusal, match="--encoding"):
        names(b"name\nx", encoding="runic")


@pytest.mark.parametrize("make", [xlsx, ods])
def test_workbooks_are_known_by_their_content(make):
    assert names(make({"Mine": ROWS}), "wrongly named.csv") == ["Fée’s Lantern", "Bénédiction"]


@pytest.mark.parametrize("make", [xlsx, ods])
def test_two_likely_sheets_need_a_choice(make):
    book = make({"Old": [["Name"], ["Ash"]], "New": [["Name"], ["Elm"]], "Notes": [["nothing here"]]})
    with pytest.raises(Refusal, match=r'(?s)2 sheets.*1\. "Old".*2\. "New".*--sheet'):
        names(book)
    assert names(book, sheet="new") == names(book, sheet="2") == ["Elm"]
    assert names(book, sheet="all") == ["Ash", "Elm"]
    with pytest.raises(Refusal, match='No sheet is called "Newer"'):
        names(book, sheet="Newer")


def test_a_hidden_sheet_is_read_only_by_name():
    book = xlsx({"Old": [["Name"], ["Ash"]], "New": [["Name"], ["Elm"]]}, hidden=["Old"])
    assert (names(book), names(book, sheet="Old")) == (["Elm"], ["Ash"])


def test_shared_strings_and_error_cells():
    rows = '<row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c></row>'
    assert names(xlsx({"A": rows}, shared=["Name", "Ash"])) == ["Ash"]
    with pytest.raises(Refusal, match="Row 3 holds the spreadsheet error #REF!"):
        names(xlsx({"A": rows + '<row><c t="e"><v>#REF!</v></c></row>'}, shared=["Name", "Ash"]))


CORNERS = '<row r="1"><c r="A1"><v>1</v></c></row><row r="{0}"><c r="{1}{0}"><v>2</v></c></row>'
SPACES = '<table:table-cell office:value-type="string"><text:p><text:s text:c="99000000"/></text:p></table:table-cell>'
TOO_MUCH = {
    "far cell": (lambda: xlsx({"A": CORNERS.format(1_048_576, "XFD")}), "row 1,048,576, column 16,384"),
    "wide and tall": (lambda: xlsx({"A": CORNERS.format(40_000, "FA")}), "1,000,000 cells"),
    "many sheets": (lambda: xlsx({name: CORNERS.format(20_000, "Z") for name in "AB"}), "1,000,000 cells"),
    "repeated rows": (lambda: ods({"A": ods_row(ods_cell("x"), 1_000_000)}), "row 1,000,000"),
    "repeated cells": (lambda: ods({"A": ods_row(ods_cell("x", 16_000))}), "column 16,000"),
    "repeated text": (lambda: ods({"A": ods_row(ods_cell("x" * 40_000), 40_000)}), "characters unpacked"),
    "repeated spaces": (lambda: ods({"A": ods_row(SPACES)}), "characters unpacked"),
    "shared text": (
        lambda: xlsx({"A": '<row><c t="s"><v>0</v></c></row>' * 2_000}, shared=["x" * 40_000]),
        "characters unpacked",
    ),
    "compressed": (lambda: zipped({"content.xml": b" " * (MOST_UNPACKED + 1)}), "bytes unpacked"),
    "bytes": (lambda: b"x" * (MOST_BYTES + 1), "20 MB"),
    "rows": (lambda: b"name\n" + b"x\n" * MOST_ROWS, "50,000 rows"),
    "cell": (lambda: b"name\n" + b"x" * (cells.LONGEST_CELL + 1), "50,000 characters"),
    "columns": (lambda: b"name" + b",x" * MOST_COLUMNS + b"\na", "200 columns"),
    "marks": (lambda: b"name|text\n" + (b"x|" + b"![" * 20_000 + b"\n") * 26, "500,000 marks"),
    "nesting": (lambda: b'{"a": ' * 100_000, "nested too deeply"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_input_past_a_limit_is_refused(case):
    make, message = TOO_MUCH[case]
    with pytest.raises(Refusal, match=message):
        names(make())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (xlsx({"A": ROWS})[:-40], "not a valid"),
        (zipped({"word/document.xml": "<a/>"}), "not a valid"),
        (b"\xd0\xcf\x11\xe0 and so on", "old .xls"),
        (b'[{"name": "Ash"},\n]', "line [12], column"),
        (b'Name,Range\nAsh,"far\nElm,near\n', "Line 2 opens a quotation mark"),
        (b'Name,Range\nAsh,"far\nElm,"near"\n', "Line 2 opens a quotation mark"),
    ],
)
def test_a_damaged_file_says_so(data, message):
    with pytest.raises(Refusal, match=message):
        names(data)


@pytest.mark.parametrize(
    ("text", "purse"),
    [
        ("1,200", 1200),
        ("1.200", 1200),
        ("1.000", 1000),
        ("1 200,50", 1200.5),
        ("12.5", 12.5),
        ("1.2E+03", 1200),
        ("1.525E+01", 15.25),
        ("3 gp, 14sp and 2 Copper pieces", 164.2),
    ],
)
def test_sums_of_money(game, line, text, purse):
    game(line("party", f"Name;Class;Purse\nOdo;Fighter;{text}"))
    assert game.sheet("Odo")["purse"] == purse


def test_a_sum_that_could_be_read_two_ways_is_refused(game, line):
    assert "not clear" in game.refused(line("party", "Name;Class;Purse\nOdo;Fighter;1.234"))


@pytest.mark.parametrize(
    "text", ["3", "3rd", "3RD", "3.0", "Level 3", "lvl. 3", "L3", "3rd-level", "third", "III", "３"]
)
def test_levels(text):
    assert cells.level(text) == 3


@pytest.mark.parametrize("text", ["3.5", "inf", "NaN", "about 3", "", "1e999999"])
def test_what_is_not_a_level(text):
    assert cells.level(text) is None
