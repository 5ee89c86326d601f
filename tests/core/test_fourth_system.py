"""The manual's example system, added to a copy of Boline by one folder and one line."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import boline

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "plain"
SCRIPT = """\
character add Ulla --class magic-user --level 3 --purse 900 --magic plain --spells Sleep,Web
ready Ulla Sleep Sleep Web --as Ulla
cast Ulla Sleep
odds cast Ulla Web
research Ulla Shield --supplies 900 --roll time=1,1,1
set plain.needs-book off
wait 1w
rules readying
show Ulla
"""
RENAMING = """\
spell add Moth --level 1
character set Ulla --spells Moth
ready Ulla Moth
rename spell Moth --to Gnat
"""


def test_one_folder_and_one_line_add_a_system(tmp_path):
    package = shutil.copytree(Path(boline.__file__).parent, tmp_path / "boline")
    shutil.copytree(EXAMPLE, package / "systems" / "plain")
    rules = package / "engine" / "registry.py"
    rules.write_bytes(rules.read_bytes().replace(b'"maleficar"]', b'"maleficar", "plain"]', 1))

    def type_line(*words, stdin=""):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "BOLINE_CAMPAIGN": str(tmp_path / "game.boline")}
        command = [sys.executable, "-m", "boline", *words, "--json"]
        return json.loads(subprocess.run(command, input=stdin.encode(), capture_output=True, env=environment).stdout)

    type_line("new", "Jena")
    played = type_line("run", "-", stdin=SCRIPT)
    assert played["ok"], played
    sheet = played["result"]["results"][-1]
    assert (sheet["prepared"], sheet["known"]) == (["Sleep", "Web"], ["Shield", "Sleep", "Web"])
    assert "spends an hour" in played["text"]
    assert "`ready`" in type_line("memorise", "Ulla", "Sleep")["error"]
    assert "By the book\n  ready" in type_line("--help")["text"]
    assert type_line("run", "-", stdin=RENAMING)["ok"]
    assert type_line("show", "Ulla")["result"]["prepared"] == ["Gnat"]
    for words in (["check"], ["compare"], ["print", "screen"], ["export", "campaign"], ["undo", "5"]):
        assert type_line(*words)["ok"], words
