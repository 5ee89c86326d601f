"""The `import base` command, which reads classes from a spreadsheet of saves and spell slots by level."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Annotated, TypeVar, get_args

from msgspec import field, structs

from boline.errors import Refusal
from boline.exchange.imports.common import ColumnChoices, Facts, Import, Imported, ImportReport, require_name
from boline.exchange.reading import cells
from boline.exchange.reading.entries import EntryReader, FileEntry
from boline.exchange.reading.notes import MOST_CLASSES, hold_to, quoted, try_each
from boline.exchange.reading.source import Source
from boline.game.characters.commands import require_admitted, require_level
from boline.plugin.commands import about
from boline.text import count, listed, ordinal, say, suggestion
from boline.world import Character, ClassTable, World
from boline.world.base import HIGHEST_SPELL_LEVEL, MOST_OF_A_TRAIT, Level, built_in_classes
from boline.world.characters import CLERIC, MAGIC_USER
from boline.world.classes import class_names, class_table, known_class
from boline.world.spells import catalogue
from boline.world.world import BaseName

T = TypeVar("T")

HIGHEST_LEVEL = 99
# B/X heads its saves D W P B S: death, wands, paralysis, breath and spells.
SAVE_COLUMNS = {"magic": "s magic", "breath": "b", "paralyze": "p", "poison": "d ppd ppdm", "device": "w rsw"}
# Other games join several dangers in one heading. The first of these that it mentions decides.
SAVE_WORDS = {
    "breath": "breath",
    "poison": "poison|death",
    "paralyze": "paraly|petrif|polymorph|stone",
    "magic": "(?<!starting)spells?$|^spells?(?:or|and)?(?:rod|sta[fv])|vsmagic$",
    "device": "wand|device|^rod|sta[fv]",
}
SLOT_COLUMNS = {
    f"s{n}": f"s{n} {n} {ordinal(n)} {ordinal(n)}level level{n} l{n} sl{n} slot{n} slots{n} spelllevel{n}"
    for n in range(1, 10)
}
COLUMNS = {
    "level": "level lvl lv classlevel characterlevel levels",
    "class": "class classname name",
    "list": "list spelllist",
    "hit-die": "hitdie hitdice hd",
    "starting-spells": "startingspells",
    "casts-as": "castsas",
    **SAVE_COLUMNS,
    **SLOT_COLUMNS,
}


def read_classes(source: Source, columns: Sequence[str], class_name: str | None) -> list[tuple[str, list[FileEntry]]]:
    """Each class in the file, with its rows. Saves and slots may share a sheet or have one each."""
    if source.is_json:
        raise Refusal(say("A base game comes as a spreadsheet, not as JSON. `export base` gives one to fill in."))
    reader = EntryReader(source, COLUMNS, columns, SAVE_WORDS)
    classes: dict[str, tuple[str, list[FileEntry]]] = {}

    def heading(text: str) -> dict[str, str]:
        return {"class": text} if cells.usual_class(text) and not class_name else {}

    for row in reader.under_headings(reader.from_sheets(every=True), heading, written_once=["class"]):
        if not row.fields or (row.alone and not row["level"][:1].isdigit()) or cells.level(row["level"]) == 0:
            source.notes.skip_at(row.place, row.alone or row["level"], "it is not a level from 1 up")
        elif name := cells.class_name(row.above.get("class", class_name or "")):
            classes.setdefault(cells.keyword(name), (name, []))[1].append(row)
        else:
            raise Refusal(say("{} names no class. Add a Class column, or give --class NAME.", row.place))
    if not classes:
        raise Refusal(say("The file has no rows of saves or slots. `export base` gives a sheet to fill in."))
    hold_to(MOST_CLASSES, len(classes), "classes")
    return list(classes.values())


def _by_level(name: str, rows: list[FileEntry], what: str, read: Callable[[FileEntry], T]) -> dict[int, T]:
    """A class's saves or its slots, for each level that the rows cover."""
    found: dict[int, T] = {}

    def add(row: FileEntry) -> None:
        numbers = read(row)
        if numbers and (clashes := [n for n in _band(row["level"]) if found.setdefault(n, numbers) != numbers]):
            raise Refusal(f"{name} already has other {what} for level {clashes[0]}.")

    try_each(rows, add)
    if missing := [level for level in range(1, max(found, default=0)) if level not in found]:
        raise Refusal(f"{quoted(name)} has no {what} for level {missing[0]}. Add a row for it.")
    return found


def _band(text: str) -> range:
    """Saves are usually printed for bands of levels: 1-5, 6-10, 11+."""
    ends = re.split(r" ?(?:[-–—]|\bto\b) ?(?=\d)", text.removesuffix("+"), maxsplit=1)
    levels = [cells.bounded(cells.level(end), text, "the level", 1, HIGHEST_LEVEL) for end in ends]
    if levels[0] > levels[-1]:
        raise Refusal(f"the levels {quoted(text)} run backwards.")
    return range(levels[0], levels[-1] + 1)


def _saves(entry: FileEntry) -> dict[str, int]:
    if entry.fields.keys().isdisjoint(SAVE_COLUMNS):
        return {}
    if absent := [save for save in SAVE_COLUMNS if save not in entry.fields]:
        raise Refusal(say("no column has the {} save. Name it with --column {}=HEADING.", absent[0], absent[0]))
    return {
        save: cells.bounded(cells.whole(entry[save].removesuffix("+")), entry[save], f"the {save} save", 1, 30)
        for save in SAVE_COLUMNS
    }


def _slots(entry: FileEntry) -> tuple[int, ...]:
    if entry.fields.keys().isdisjoint(SLOT_COLUMNS):
        return ()
    return tuple(
        0 if cells.is_blank(entry[column]) else cells.bounded(cells.whole(entry[column]), entry[column], column, 0, 99)
        for column in SLOT_COLUMNS
    )


class ClassesImported(Imported):
    classes: list[str]


class ImportBase(Import, frozen=True, kw_only=True):
    """Bring in classes, with their saves and slots by level, from a spreadsheet. `export base` gives one to fill in."""

    usage = "import base FILE"
    example = "import base classes.csv"
    phrase = "import a base game"

    column: ColumnChoices = ()
    class_name: Annotated[str, about("The class, if the sheet names none.")] | None = field(default=None, name="class")

    def play(self, world: World) -> ClassesImported:
        source, report = self.opened()
        names = [_keep(world, report, name, rows) for name, rows in read_classes(source, self.column, self.class_name)]
        world.classes.clear()
        for character in world.records.all(Character):
            if character.class_name in names and character.class_name not in report.unchanged:
                require_level(world, character)
                require_admitted(world, character)
        return {"classes": names, **report.tell(world, names, count(len(names), "class", "classes"))}


def _keep(world: World, report: ImportReport, name: str, rows: list[FileEntry]) -> str:
    """Add a class or update it, and return its name."""
    require_name(name)
    old = known_class(world, name)
    table = structs.replace(old) if old else ClassTable(name=name, levels=[])
    table.levels = _levels(table, rows)
    _set_traits(report, table, rows)
    _choose_list(world, report, table, rows)
    report.show(_facts(table))
    report.compare(_facts(old) if old else {}, _facts(table))
    if table != old:
        table.id = table.id or world.records.new_id()
        world.records.put(table)
    return table.name


def _levels(old: ClassTable, rows: list[FileEntry]) -> list[Level]:
    """A file with both saves and slots is the whole class. One with either alone leaves the rest as it was."""
    saves, slots = _by_level(old.name, rows, "saves", _saves), _by_level(old.name, rows, "slots", _slots)
    if not (saves or slots):
        raise Refusal(f"{old.name} has no columns of saves ({listed(SAVE_COLUMNS)}) or of slots (s1 to s9).")
    if not (saves or old.levels):
        raise Refusal(f"{old.name} is a new class, and the file gives it no saves. Import its saves first.")
    for number, level in enumerate([] if saves and slots else old.levels, 1):
        saves.setdefault(number, level.saves)
        slots.setdefault(number, level.slots)
    slots = slots or {1: (0,) * HIGHEST_SPELL_LEVEL}
    last = max(len(saves), len(slots))
    return [Level(saves[min(number, len(saves))], slots[min(number, len(slots))]) for number in range(1, last + 1)]


def _filled(rows: list[FileEntry], field: str) -> list[str]:
    return [row[field] for row in rows if not cells.is_blank(row[field])]


def _set_traits(report: ImportReport, table: ClassTable, rows: list[FileEntry]) -> None:
    """Each is taken from the first row that has it."""
    # A column of hit dice runs 1d4, 2d4 ... 9d4+1.
    if die := re.search(r"[dD] ?(\d{1,3})", dice := ", ".join(_filled(rows, "hit-die"))):
        table.hit_die = cells.bounded(int(die[1]), die[0], f"The {table.name}'s hit die", 2, MOST_OF_A_TRAIT)
    elif dice:
        report.notes.skip("Hit dice that name no die are not used. Write them like d6 or 2d6.")
    for text in _filled(rows, "starting-spells")[:1]:
        what = f"The {table.name}'s starting spells"
        table.starting_spells = cells.bounded(cells.whole(text), text, what, 0, MOST_OF_A_TRAIT)
    for model in _filled(rows, "casts-as")[:1]:
        if not cells.usual_class(model):
            raise Refusal(f"A class casts as a magic-user or as a cleric, not as {quoted(model)}.")
        table.prays = cells.usual_class(model) == CLERIC


def _choose_list(world: World, report: ImportReport, table: ClassTable, rows: list[FileEntry]) -> None:
    """A class with slots casts from the list that bears its name, unless the file names one or there is none."""
    named = sorted(set(map(cells.class_name, _filled(rows, "list"))))
    if named[1:]:
        raise Refusal(f"{table.name} has two spell lists, {quoted(named[0])} and {quoted(named[1])}.")
    if any("list" in row.fields for row in rows):
        table.spell_list = named[0] if named else ""
    if named:
        table.borrows = False
    elif any(any(level.slots) for level in table.levels) and (table.borrows or not table.spell_list):
        table.borrows = not any(table.name in spell.levels for spell in catalogue(world))
        table.spell_list = usual = (CLERIC if table.prays else MAGIC_USER) if table.borrows else table.name
        until = " until spells of its own are imported" if table.borrows else ""
        report.notes.assume(f"{table.name} casts from the {usual} list{until}. A List column sets another.")
    if table.spell_list and not any(spell.open and table.spell_list in spell.levels for spell in catalogue(world)):
        report.notes.assume("No open spell is on the {} list yet. See `import spells --open`.", [table.spell_list])


def _facts(table: ClassTable) -> Facts:
    facts: Facts = {
        "name": table.name,
        "borrowed list" if table.borrows else "spell list": table.spell_list,
        "casts as": CLERIC if table.prays else "",
        "hit die": f"d{table.hit_die}" if table.hit_die else "",
        "starting spells": "" if table.starting_spells is None else table.starting_spells,
        "highest level": len(table.levels),
    }
    for number, level in enumerate(table.levels, 1):
        saves = ", ".join(f"{against} {target}" for against, target in sorted(level.saves.items()))
        slots = re.sub(r"(^|,)0(,0)*$", "", ",".join(map(str, level.slots)))
        facts[f"level {number}"] = [saves, f"slots {slots}"] if slots else [saves]
    return facts


def take_up_lists(world: World, report: ImportReport, named: Collection[str]) -> list[str]:
    """A class that came before its spells gives up the list that it borrowed, unless someone casts from that."""
    played, taken = {character.class_name for character in world.records.all(Character)}, []
    for table in (each for each in world.records.all(ClassTable) if each.borrows and each.name in named):
        if table.name in played:
            template = "The {} class is in play, and still casts from the {} list, so its spells go there. "
            advice = say("To give it its own, `import base` it with a List column, and then import these again.")
            report.notes.assume(say(template, table.name, table.spell_list) + advice)
        else:
            table.spell_list, table.borrows = table.name, False
            report.notes.assume(f"The {table.name} class now casts from its own list.")
            taken.append(table.name)
    return taken


def borrowing_class(world: World, report: ImportReport, name: str, *, casts: bool) -> ClassTable:
    """A class that the base game lacks is kept under its own name, with borrowed saves and slots."""
    require_name(name)
    elsewhere = (built_in_classes(base).get(name) for base in get_args(BaseName))
    lender = next(filter(None, elsewhere), None) or class_table(world, MAGIC_USER if casts else "fighter")
    report.added.append(f"the class {name}")
    template = "This base game has no {} class, so it borrows a {}'s saves and slots. `import base` adds its own.{}"
    world.ask_referee(say(template, name, lender.name, suggestion(name, class_names(world))))
    table = ClassTable(name=name, spell_list=lender.spell_list, levels=list(lender.levels))
    table.borrows = bool(lender.spell_list) and lender.name != name
    return world.records.add(table)
