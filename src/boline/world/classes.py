"""The figures that a character has from a class."""

from boline.errors import Refusal
from boline.text import listed, squeeze, suggestion
from boline.world.base import ClassTable, Level, built_in_classes, by_spell_level
from boline.world.characters import MAGIC_USER, Character
from boline.world.world import World


def class_names(world: World) -> list[str]:
    stored = [table.name for table in world.records.all(ClassTable)]
    return list(dict.fromkeys([*built_in_classes(world.settings.base), *stored]))


def class_table(world: World, name: str) -> ClassTable:
    if name not in world.classes:
        stored = world.records.all(ClassTable, name=name)
        world.classes[name] = stored[0] if stored else built_in_classes(world.settings.base)[name]
    return world.classes[name]


def known_class(world: World, name: str) -> ClassTable | None:
    return next((class_table(world, known) for known in class_names(world) if squeeze(known) == squeeze(name)), None)


def find_class(world: World, name: str) -> ClassTable:
    if table := known_class(world, MAGIC_USER if squeeze(name) == "mu" else name):
        return table
    names = class_names(world)
    hint = suggestion(name, names) or f" It has {listed(names)}; `import base` adds more."
    raise Refusal(f'This base game has no class called "{name}".{hint}')


def figures_at(world: World, table: ClassTable, level: int) -> Level:
    """Level 0 is the same for every class."""
    return table.at(level) if level else Level(world.base.untrained, ())


def _level(world: World, character: Character) -> Level:
    return figures_at(world, class_table(world, character.class_name), character.level)


def spell_list(world: World, character: Character) -> str:
    """The character's own list; empty for one who casts no spells, as no one does at level 0."""
    return class_table(world, character.class_name).spell_list if character.level else ""


def slots(world: World, character: Character) -> dict[int, int]:
    """How many slots of each spell level, leaving out levels with none."""
    counts = _level(world, character).slots if character.slots is None else character.slots
    return by_spell_level(counts)


def highest_slot(world: World, character: Character) -> int:
    return max(slots(world, character), default=0)


def save_targets(world: World, character: Character) -> dict[str, int]:
    return _level(world, character).saves | character.saves
