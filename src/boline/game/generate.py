"""Random grimoires and rival casters for the referee. The tables behind them are Boline's own."""

import os
from collections.abc import Sequence
from typing import Annotated, TypedDict, TypeVar

from msgspec import field, json

from boline.dice.source import Roll
from boline.errors import Refusal
from boline.game.books.commands import AddBook, Owner
from boline.game.characters.commands import AddCharacter
from boline.game.spells.rules import known_spells, level_for, level_list, roll_spell, spells_still_to_gain
from boline.plugin.commands import Action, about
from boline.registry import out_of_play, system_of
from boline.text import listed, say, tallied, with_notes
from boline.world import Book, Character, Spell, World
from boline.world.books import grant
from boline.world.characters import CLERIC, MAGIC_USER
from boline.world.classes import slots
from boline.world.things import Trigger, aim_curse

T = TypeVar("T")

GENERATE = Roll("generate")
CURSE_CHANCE = 20
LOCK_CHANCE = 15
PRAYER_CHANCE = 15
BOOK_TRIGGERS: tuple[Trigger, ...] = ("thief", "handler")

with open(os.path.join(os.path.dirname(__file__), "generate.json"), "rb") as _file:
    _WORDS = json.decode(_file.read(), type=dict[str, list[str]])


def _pick(world: World, options: Sequence[T]) -> T:
    return options[world.dice.die(GENERATE, len(options)) - 1]


def _total(world: World, notation: str) -> int:
    return world.dice.total(GENERATE, notation).value


def _happens(world: World, percent: int) -> bool:
    return world.dice.within(GENERATE, percent)[0]


def _unused_name(world: World, kind: type[Book | Character], first: str, second: str) -> str:
    """Roll a name from two lists of words, and number it if it is already taken."""
    stem = name = f"{_pick(world, _WORDS[first])} {_pick(world, _WORDS[second])}"
    number = 1
    while world.records.of_kind(kind.kind, name=name):
        number += 1
        name = f"{stem} {number}"
    return name


def _roll_ready(world: World, caster: Character) -> list[Spell]:
    """Pick a known spell for each slot. No spell is repeated until all those of its level have been picked."""
    known, chosen = known_spells(world, caster), []
    for level, number in slots(world, caster).items():
        fitting, left = [spell for spell in known if level_for(world, caster, spell) == level], list[Spell]()
        for _ in range(number if fitting else 0):
            left = left or list(fitting)
            chosen.append(left.pop(_pick(world, range(len(left)))) if left[1:] else left.pop())
    return chosen


class NewGrimoire(TypedDict):
    title: str
    spells: list[str]
    language: str
    cursed: bool


class GenerateGrimoire(Action, frozen=True):
    """Roll up a found grimoire: title, language, lineage, spells, faults, and perhaps a lock or a curse."""

    usage = "generate grimoire [TITLE...]"
    example = "generate grimoire --highest 3"
    phrase = "generate a grimoire {title}"
    has_odds = False

    title: Annotated[str, about("Its title; rolled if not given.")] = ""
    owner: Owner = ""
    spells: Annotated[int, about("How many spells; 1d6+1 if not given.", 1, 60)] | None = None
    highest: Annotated[int, about("The highest spell level in it.", 1, 9)] = 3
    language: Annotated[str, about("Its language; rolled if not given.")] | None = None
    copies: Annotated[int, about("How many times it has been copied; 1d4-1 if not given.", 0, 20)] | None = None
    cursed: Annotated[bool, about("Whether it bears a curse; one in five does if not given.")] | None = None

    def play(self, world: World) -> NewGrimoire:
        copies = _total(world, "1d4-1") if self.copies is None else self.copies
        lineage = [f"Set down by {_pick(world, _WORDS['authors'])}"]
        lineage += [f"copied {_pick(world, _WORDS['copyings'])}" for _ in range(copies)]
        book = AddBook(
            title=self.title or _unused_name(world, Book, "volumes", "subjects"),
            owner=self.owner,
            spells=self._roll_spells(world),
            language=_pick(world, _WORDS["languages"]) if self.language is None else self.language,
            copies=copies,
            lock=_pick(world, _WORDS["locks"]) if _happens(world, LOCK_CHANCE) else "",
            lineage="; ".join(lineage) + ".",
        ).create(world)
        cursed = _happens(world, CURSE_CHANCE) if self.cursed is None else self.cursed
        if cursed:
            trigger, level = _pick(world, BOOK_TRIGGERS), _total(world, "1d6+4")
            book.curses.append(aim_curse(world, world.base.curse, trigger, "", level, None))
        spells = [page.spell for page in book.pages]
        notes = [f"in {book.language or 'a common tongue'}", book.lock, *(f"cursed: {each}" for each in book.curses)]
        world.tell_referee("generated", f"{with_notes(book.name, notes)}: {listed(spells)}. {book.lineage}")
        return {"title": book.name, "spells": spells, "language": book.language, "cursed": bool(book.curses)}

    def _roll_spells(self, world: World) -> tuple[str, ...]:
        levels, chosen = range(1, self.highest + 1), list[str]()
        lists = {name: [level_list(world, name, level) for level in levels] for name in (MAGIC_USER, CLERIC)}

        def left_on(name: str) -> list[list[str]]:
            return [left for spells in lists[name] if (left := [spell for spell in spells if spell not in chosen])]

        for _ in range(self.spells or _total(world, "1d6+1")):
            first, other = (CLERIC, MAGIC_USER) if _happens(world, PRAYER_CHANCE) else (MAGIC_USER, CLERIC)
            # A base game may have no prayers, and a long book may use up a list.
            if left := left_on(first) or left_on(other):
                chosen.append(_pick(world, _pick(world, left)))
        return tuple(chosen)


class NewCaster(TypedDict):
    name: str
    level: int
    spells: list[str]
    prepared: list[str]


class GenerateCaster(Action, frozen=True):
    """Roll up a non-player caster with a book, gear, a purse and spells ready. The players know nothing of it yet."""

    usage = "generate caster [NAME...]"
    example = "generate caster --level 5"
    phrase = "generate a caster {name}"
    has_odds = False

    name: Annotated[str, about("The name; rolled if not given.")] = ""
    class_name: Annotated[str, about("The class.", pick="class")] = field(default=MAGIC_USER, name="class")
    level: Annotated[int, about("The level; 1d6+1 if not given.", 1, 36)] | None = None
    magic: Annotated[str, about("The magic system.", pick="system")] | None = None

    def play(self, world: World) -> NewCaster:
        level = self.level or _total(world, "1d6+1")
        caster = AddCharacter(
            name=self.name or _unused_name(world, Character, "given_names", "bynames"),
            class_name=self.class_name,
            level=level,
            intelligence=_total(world, "4d6kh3"),
            wisdom=_total(world, "4d6kh3"),
            purse=level * _total(world, "3d6x10"),
            library=level * _total(world, "1d4x100"),
            magic=self.magic,
            languages=("Latin", _pick(world, _WORDS["languages"])),
            role="hidden",
        ).create(world)
        if "--library" in out_of_play(world):
            caster.facilities = {}
        system = system_of(world, caster)
        spare = (gear for gear in system.gear(world) if gear not in caster.gear)
        caster.gear += [gear for gear in spare if _happens(world, 50)]
        if not slots(world, caster):
            raise Refusal(say("A level {} {} casts no spells; add one with `character add`.", level, caster.class_name))
        for spell_level, number in slots(world, caster).items():
            for _ in range(min(number, len(spells_still_to_gain(world, caster, spell_level)))):
                grant(world, caster, roll_spell(world, caster, spell_level))
        if system.magic(world, caster).slots:
            system.hold(world, caster, _roll_ready(world, caster))
        # The message about the starting spells would be wrong, now that there are more.
        world.events[:] = [event for event in world.events if event.kind != "book"]
        stats = f"INT {caster.intelligence}, WIS {caster.wisdom}, {caster.hp} hp"
        learnt = listed(caster.learnt) if caster.learnt else "only the prayers that need no book"
        magic = system.magic(world, caster)
        ready = f"{magic.pool.points} {magic.pool.name}" if magic.pool else listed(tallied(magic.prepared))
        world.tell_referee("generated", f"{caster.name} ({stats}) has learnt {learnt}, and has {ready} ready.", caster)
        return {"name": caster.name, "level": level, "spells": list(caster.learnt), "prepared": magic.prepared}
