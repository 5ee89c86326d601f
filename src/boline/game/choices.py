"""The names that a viewer may choose among, for completion and for forms."""

from collections.abc import Callable, Iterable

from boline.game.characters.rules import seen_characters, ways_of_learning
from boline.game.effects.view import seen_effects
from boline.game.spells.rules import held_by, known_to, read_by, seen_spells
from boline.game.tables import RollTable, built_in_tables
from boline.game.things.rules import kinds_of_gear, seen_things
from boline.registry import REGISTRY, systems_in_play
from boline.text import fold
from boline.world import Book, Character, Item, Named, Ruling, Thing, World
from boline.world.classes import class_names, list_names
from boline.world.world import BASE_MAGIC


def _names(records: Iterable[Named]) -> list[str]:
    return [record.name for record in records]


def _in_play(world: World) -> list[str]:
    return _names(each for each in seen_characters(world) if not each.retired)


def _tables(world: World) -> list[str]:
    """An imported table hides a built-in table of the same name."""
    names = [*built_in_tables(world), *_names(world.records.all(RollTable))]
    return list({fold(name): name for name in names}.values())


_FOR_ANYONE: dict[str, Callable[[World], list[str]]] = {
    "character": _in_play,
    "target": _in_play,
    "effect": lambda world: list(dict.fromkeys(each.title for each in seen_effects(world))),
    "anyone": lambda world: _names(seen_characters(world)),
    "spell": lambda world: _names(seen_spells(world)),
    "book": lambda world: _names(seen_things(world, Book)),
    "item": lambda world: _names(seen_things(world, Item)),
    "thing": lambda world: _names(seen_things(world, Book)) + _names(seen_things(world, Item)),
    "gear": kinds_of_gear,
    "switch": lambda world: list(REGISTRY.house_rules(world.settings.switches, systems_in_play(world))),
}
_FOR_THE_REFEREE: dict[str, Callable[[World], list[str]]] = {
    "class": class_names,
    "system": lambda world: list(dict.fromkeys([*systems_in_play(world), BASE_MAGIC])),
    "learning": lambda world: ways_of_learning(world, systems_in_play(world)),
    "installed": lambda world: list(dict.fromkeys([*world.settings.systems, *REGISTRY.systems])),
    "list": list_names,
    "built-in-table": built_in_tables,
    "table": _tables,
    "ruling": lambda world: [str(ruling.number) for ruling in world.records.all(Ruling)],
}


def suggested_spells(world: World, kind: str, character: Character, thing: Thing | None) -> list[str]:
    """The spells that a command `suggests` for a character, and for one book or scroll if that is already chosen."""
    if kind == "on-scrolls":
        items = [thing] if isinstance(thing, Item) else world.records.all(Item, owner=character.id)
        spells = [spell for item in items if world.refereeing or not item.unidentified for spell in item.spells]
    elif kind == "unlearnt":
        spells = next(iter(read_by(world, character, thing if isinstance(thing, Book) else None)))
    else:
        spells = next(iter((known_to if kind == "known" else held_by)(world, character)))
    return list(dict.fromkeys(spells))


def names_for(world: World, pick: str) -> list[str]:
    """What a field with this `pick` hint could name."""
    lister = _FOR_ANYONE.get(pick) or (_FOR_THE_REFEREE.get(pick) if world.refereeing else None)
    return lister(world) if lister else []
