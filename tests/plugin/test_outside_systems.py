"""A system from another package: found by its entry point, and harmless when it is missing."""

import json
import os
import subprocess
import sys

import pytest

INDEX = """
from boline.plugin.system import System

SYSTEM = System(
    name="runes",
    title="Rune magic",
    package=__name__,
    commands={"casting": ("carve",)},
    orders=("carve",),
    records={"rune": "casting"},
)
"""
CASTING = '''
from typing import Annotated

from boline.game.characters.rules import find_actor
from boline.plugin.commands import Action, SpellName, Who
from boline.plugin.system import Magic, MagicSystem
from boline.world.world import Timed


class Rune(Timed, kw_only=True):
    kind = "rune"
    spell: str

    def fall_due(self, world):
        world.tell(world.character(self.owner), "faded", f"The rune of {self.spell} fades.")
        world.records.remove(self)


class Carve(Action, frozen=True):
    """Carve a rune, which lasts a day."""

    usage = "carve NAME SPELL"
    example = "carve Ulla Sleep"
    players = True

    name: Who
    spell: SpellName

    def play(self, world):
        carver = find_actor(world, self.name)
        world.records.add(Rune(owner=carver.id, spell=self.spell, due=world.now + 24 * 60))
        world.tell(carver, "carved", f"{carver.name} carves {self.spell}.")
        return {}


class Runes(MagicSystem):
    name = learns_by = "runes"
    how_to_ready = how_to_learn = "carves runes"

    def magic(self, world, character):
        return Magic(prepared=[rune.spell for rune in world.records.all(Rune, owner=character.id)])


HOOKS = Runes()
'''
RULEBOOK = """
from typing import Annotated

from boline.plugin.rulebook import Rulebook, rule


class RULEBOOK(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "runes"
    depth: Annotated[int, rule("How deep a rune is cut", 1, 9)] = 1
"""


class Terminal:
    def __init__(self, folder):
        self.packages, self.path, self.installed = folder / "packages", folder / "runes.boline", True
        self.write("runes/__init__.py", INDEX)
        self.write("runes/casting.py", CASTING)
        self.write("runes/rulebook.py", RULEBOOK)
        self.write("runes-1.dist-info/METADATA", "Name: runes\nVersion: 1\n")
        self.write("runes-1.dist-info/entry_points.txt", "[boline.systems]\nrunes = runes:SYSTEM\n")

    def write(self, name, text):
        (self.packages / name).parent.mkdir(parents=True, exist_ok=True)
        (self.packages / name).write_text(text)

    def run(self, line, *flags):
        variables = {"BOLINE_CAMPAIGN": str(self.path), "BOLINE_TRACE": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        variables |= {"PYTHONPATH": str(self.packages)} if self.installed else {}
        words = [sys.executable, *flags, "-m", "boline", *line.split(), "--json"]
        return subprocess.run(words, env=os.environ | variables, capture_output=True, text=True, check=False)

    def __call__(self, *lines):
        for line in lines:
            done = self.run(line)
            assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def refused(self, line):
        done = self.run(line)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["error"]


@pytest.fixture
def boline(tmp_path):
    terminal = Terminal(tmp_path)
    terminal("new Runes --magic libellus", "character add Greta --class magic-user --spells Sleep --prepared Sleep")
    return terminal


def test_a_package_is_found_only_when_a_name_is_not_built_in(boline):
    assert "importlib.metadata" not in boline.run("cast Greta Sleep", "-X", "importtime").stderr
    assert "`systems set libellus,runes`" in boline.refused("carve Greta Sleep")
    assert boline("systems")["result"]["others"][-1] == "runes"
    boline("character add Ulla --class magic-user --magic Runes --spells Sleep", "carve Ulla Sleep")
    assert boline("show Ulla")["result"]["prepared"] == ["Sleep"]
    assert "carve" in boline("help all")["text"]
    assert boline("set runes.depth 3", "rules runes")["result"]["switches"] == {"runes.depth": "3"}
    assert "fades" in boline("wait 2d")["text"]


def test_the_rest_of_a_campaign_plays_while_a_system_is_missing_and_nothing_of_it_is_lost(boline, tmp_path):
    boline("character add Ulla --class magic-user --magic runes --spells Sleep", "set runes.depth 3")
    boline("carve Ulla Sleep", "order carve Ulla Light")
    boline.installed = False
    for line in ("show", "show Ulla", "show Ulla --as Ulla", "systems"):
        assert '"runes" is not installed' in boline(line)["text"]
    for line in ("cast Ulla Sleep", "remove character Ulla"):
        assert '"runes" is not installed' in boline.refused(line)
    boline("undo 2")
    assert "not installed" in boline.refused("redo 2")
    boline.installed = True
    boline("redo 2")
    boline.installed = False
    boline("cast Greta Sleep", "earn Ulla 5", "undo", "set common.healing 2", "wait 3d", "check")
    boline("orders", "log", "rules all", "help all", "compare --levels 1", "print screen")
    boline(f"export campaign --output {tmp_path / 'runes.json'}")
    restore = f"import campaign {tmp_path / 'runes.json'} --campaign {tmp_path / 'restored.boline'}"
    assert "install" in boline.refused(restore)

    boline.installed = True
    boline(restore)
    boline.path = tmp_path / "restored.boline"
    assert boline("show Ulla")["result"]["prepared"] == ["Sleep"]
    assert boline("rules runes")["result"]["switches"] == {"runes.depth": "3"}
    assert boline("wait 1h", "check", "show Ulla")["result"]["prepared"] == ["Light"]


@pytest.mark.parametrize(
    ("index", "reason"),
    [
        ("import chisels", "No module named 'chisels'"),
        ("SYSTEM = 3", "must give a System"),
        (INDEX.replace('("carve",)},', '("cast",)},'), "another system already has cast"),
    ],
    ids=["import", "type", "clash"],
)
def test_a_broken_package_is_explained_and_stops_nothing_else(boline, index, reason):
    boline.write("runes/__init__.py", index)
    assert reason in boline.refused("systems set runes")
    assert reason in boline("systems")["text"]
    boline("cast Greta Sleep")


def test_a_rules_page_is_filled_in_even_if_the_rulebook_has_a_prefix_of_its_own(boline):
    boline.write("runes/rulebook.py", RULEBOOK.replace('"runes"', '"cuts"'))
    boline.write("runes/rules.md", "# Runes\n\nA rune is cut {cuts.depth} deep.\n")
    assert "cut 1 deep" in boline("systems set runes", "rules runes")["text"]
