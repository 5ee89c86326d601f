"""Classes that were read, laid over the base game's."""

from boline.engine.actions.sheets import require_sound_sheet
from boline.errors import Refusal
from boline.exchange.imports.report import ImportReport, require_name
from boline.exchange.reading.base import ReadClass
from boline.text import count, listed, suggestion
from boline.world.base import HIGHEST_SPELL_LEVEL, ClassTable, Level, built_in_classes
from boline.world.characters import MAGIC_USER, Character
from boline.world.classes import class_names, class_table, known_class
from boline.world.spells import catalogue
from boline.world.world import World

NO_SLOTS = (0,) * HIGHEST_SPELL_LEVEL
FULLEST_BASE = "lotfp"


def keep_classes(world: World, report: ImportReport, classes: list[ReadClass]) -> list[str]:
    report.read = count(len(classes), "class", "classes")
    spell_lists = {on_list for spell in catalogue(world) for on_list in spell.levels}
    names = [_keep(world, report, read, spell_lists) for read in classes]
    world.classes.clear()
    for character in world.records.all(Character):
        if character.class_name in names and character.class_name not in report.unchanged:
            require_sound_sheet(world, character)
    return names


def _keep(world: World, report: ImportReport, read: ReadClass, spell_lists: set[str]) -> str:
    require_name(read.name)
    old = known_class(world, read.name)
    if not old and not read.saves:
        raise Refusal(f"{read.name} is a new class, and the file gives it no saves. Import its saves first.")
    name, levels = old.name if old else read.name, _levels(read, old)
    spell_list = old.spell_list if old and read.spell_list is None else read.spell_list or ""
    if not spell_list and any(any(level.slots) for level in levels):
        spell_list = name if name in spell_lists else MAGIC_USER
        report.assumed.append(f"{name} has slots, so it casts from the {spell_list} list. A List column sets another.")
    if spell_list and spell_list not in spell_lists:
        report.assumed.append(f"No spell is on the {spell_list} list yet. `import spells` brings some in.")
    table = ClassTable(name=name, spell_list=spell_list, levels=levels)
    differences = _differences(old, table) if old else []
    if not old:
        report.added.append(name)
    elif differences:
        report.changed.append(f"{name}: {listed(differences)}.")
    else:
        report.unchanged.append(name)
        return name
    table.id = old.id if old and old.id else world.records.new_id()
    return world.records.put(table).name


def _levels(read: ReadClass, old: ClassTable | None) -> list[Level]:
    """A file with both saves and slots is the whole class. One with either alone leaves the rest as it was."""
    kept = old.levels if old and not (read.saves and read.slots) else []
    saves = {number: level.saves for number, level in enumerate(kept, 1)} | read.saves
    slots = {number: level.slots for number, level in enumerate(kept, 1)} | read.slots or {1: NO_SLOTS}
    return [
        Level(saves[min(number, len(saves))], slots[min(number, len(slots))])
        for number in range(1, max(len(saves), len(slots)) + 1)
    ]


def _differences(old: ClassTable, new: ClassTable) -> list[str]:
    words = []
    for figures in ("saves", "slots"):
        pairs = zip(old.levels, new.levels, strict=False)
        if differing := sum(getattr(was, figures) != getattr(now, figures) for was, now in pairs):
            words.append(f"{figures} at {count(differing, 'level')}")
    if len(old.levels) != len(new.levels):
        words.append(f"ends at level {len(new.levels)} (was {len(old.levels)})")
    if old.spell_list != new.spell_list:
        words.append(f"casts from the {new.spell_list} list" if new.spell_list else "casts no spells")
    return words


def stand_in_class(world: World, report: ImportReport, name: str, *, casts: bool) -> ClassTable:
    """A class that the base game lacks is kept under its own name, with borrowed figures until the referee has some."""
    require_name(name)
    lenders = built_in_classes(FULLEST_BASE)
    lender = lenders.get(name) or (class_table(world, MAGIC_USER) if casts else lenders["fighter"])
    hint = suggestion(name, class_names(world))
    report.added.append(f"the class {name}")
    world.refer(
        f"This base game has no {name} class, so it borrows a {lender.name}'s saves and slots until "
        f"`import base` gives it its own.{hint}"
    )
    return world.records.add(ClassTable(name=name, spell_list=lender.spell_list, levels=list(lender.levels)))
