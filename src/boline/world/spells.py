"""The stored record of a spell, and the catalogue: the base game's spells with the campaign's own."""

from functools import cache

from msgspec import Struct, structs

from boline.errors import Damaged
from boline.text import fold, listed
from boline.world.base import folder_of, read_rows
from boline.world.records import Named, renamed
from boline.world.world import World


class Spell(Named, kw_only=True):
    """A stored spell is the campaign's own, or its notes on the rulebook spell of the same name."""

    kind = "spell"

    levels: dict[str, int]
    """Its level on each list that has it."""
    reverse_of: str = ""
    range: str = ""
    duration: str = ""
    by_list: dict[str, dict[str, str]] = {}
    """The "range" or "duration" on each list, if the lists differ. `range` and `duration` override these."""
    description: str = ""
    note: str = ""
    """The referee's own."""
    open: bool = False
    """Counts as a rulebook spell. Any other is a secret until met, and needs permission to research."""
    leave: list[int] = []
    ritual: bool | None = None
    """The referee's word on whether it suits a ritual."""
    source: str = ""
    """The file that brought it in, so that a later one can say what it has dropped."""

    def set_by_list(self, part: str, texts: dict[str, str]) -> None:
        """Set the "range" or the "duration" from its text on each of the spell's lists."""
        differ = len(set(filter(None, texts.values()))) > 1
        setattr(self, part, "" if differ else max(texts.values()))
        self.by_list = {key: value for key, value in self.by_list.items() if key != part}
        self.by_list |= {part: texts} if differ else {}

    def on_list(self, part: str, name: str) -> str:
        """The campaign's own "range" or "duration" on the named list, or else on the first list."""
        texts = self.by_list.get(part, {})
        return getattr(self, part) or texts.get(name) or next(iter(texts.values()), "")

    def split_by_list(self) -> "list[Spell]":
        """The spell itself or, if its range or duration goes by the list, a copy of it for each list."""
        if not self.by_list:
            return [self]
        return [
            structs.replace(self, levels={name: level}, **{part: self.on_list(part, name) for part in self.by_list})
            for name, level in self.levels.items()
        ]

    def rename_spell(self, old: str, new: str) -> None:
        self.reverse_of = renamed(self.reverse_of, old, new)


class Extent(Struct, frozen=True):
    """How far a spell reaches and how long it lasts, as they are written, and its page in the base game's book."""

    range: str = ""
    duration: str = ""
    page: int | None = None


def levels_words(levels: dict[str, int]) -> str:
    return listed(f"{on_list} {level}" for on_list, level in levels.items())


def spellings(name: str) -> list[str]:
    """The folded names that a spell answers to: "Light, Continual" is also "Continual Light"."""
    head, comma, tail = name.rpartition(",")
    return [fold(name), fold(f"{tail} {head}")] if comma else [fold(name)]


@cache
def _rows(base: str) -> list[list[str]]:
    return read_rows(folder_of(base), "spells.csv")


@cache
def rulebook(base: str) -> dict[str, Spell]:
    """The base game's spells in catalogue order, by name. They are shared: change one only through `editable`."""
    spells: dict[str, Spell] = {}
    for on_list, level, name, reverse, *_ in _rows(base):
        for form, reverse_of in ((name, ""), (reverse, name)):
            if form in spells:
                spells[form].levels[on_list] = int(level)
            elif form:
                spells[form] = Spell(name=form, levels={on_list: int(level)}, reverse_of=reverse_of, open=True)
    return spells


@cache
def _rulebook_names(base: str) -> dict[str, str]:
    return {spelling: name for name in rulebook(base) for spelling in spellings(name)}


@cache
def rulebook_list(base: str, on_list: str, level: int) -> list[str]:
    return [name for its_list, its_level, name, *_ in _rows(base) if (its_list, int(its_level)) == (on_list, level)]


@cache
def _printed(base: str) -> dict[tuple[str, str], Extent]:
    """By spell and list, for the two lists do not always agree. With no list, the first that has it."""
    printed: dict[tuple[str, str], Extent] = {}
    for on_list, _, name, reverse, page, range, duration, reversed_duration in _rows(base):
        for form, lasts in ((name, duration), (reverse, reversed_duration or duration)):
            printed[form, on_list] = Extent(range, lasts, int(page) if page else None)
            printed.setdefault((form, ""), printed[form, on_list])
    return printed


def extent_of(world: World, spell: Spell, on_list: str = "") -> Extent:
    """The campaign's word, or else the base game's, or else that of the spell which it reverses."""
    printed = _printed(world.settings.base)
    usual = printed.get((spell.name, on_list)) or printed.get((spell.name, ""))
    if not usual:
        normal = catalogued(world, spell.reverse_of) if spell.reverse_of else None
        usual = extent_of(world, normal, on_list) if normal and not normal.reverse_of else Extent()
    own_range, own_duration = spell.on_list("range", on_list), spell.on_list("duration", on_list)
    return Extent(own_range or usual.range, own_duration or usual.duration, usual.page)


def catalogued(world: World, name: str) -> Spell | None:
    """The spell of this name, whoever may know of it. Names that people type go through `lookup` instead."""
    base = world.settings.base
    proper = name if name in rulebook(base) else _rulebook_names(base).get(fold(name), name)
    if stored := world.records.all(Spell, name=proper):
        return stored[0]
    if proper in rulebook(base):
        return rulebook(base)[proper]
    # "Greater Sleep" may be stored as "Sleep, Greater".
    words = fold(name).split()
    turned = (" ".join(words[cut:] + words[:cut]) for cut in range(1, len(words)))
    found = (spell for key in turned for spell in world.records.all(Spell, name=key))
    return next((spell for spell in found if fold(name) in spellings(spell.name)), None)


def spell_called(world: World, name: str) -> Spell:
    """The spell behind a name that a record holds."""
    spell = catalogued(world, name)
    if not spell:
        raise Damaged(f'no spell "{name}"')
    return spell


def name_for_all(world: World, name: str) -> str:
    """What a spell is called in the party's story, where no one has been seen to cast it."""
    return name if spell_called(world, name).open else "a strange spell"


def catalogue(world: World) -> list[Spell]:
    return list((rulebook(world.settings.base) | {spell.name: spell for spell in world.records.all(Spell)}).values())


def editable(world: World, spell: Spell) -> Spell:
    return spell if spell.id else world.records.add(structs.replace(spell, levels=dict(spell.levels), leave=[]))
