"""Spells from a spreadsheet, from JSON, or from Foundry's items."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from boline.errors import Refusal
from boline.exchange.reading import cells, foundry
from boline.exchange.reading.entries import NOTES, EntryReader, FileEntry
from boline.exchange.reading.markup import from_html, without_secrets
from boline.exchange.reading.notes import MOST_ROWS, hold_to, quoted, try_each
from boline.exchange.reading.source import Source
from boline.text import say
from boline.world.base import HIGHEST_SPELL_LEVEL

ANY_LIST = ""
LIST_COLUMNS = {
    "magic-user": "magicuser mu magicuserlevel mulevel wizard mage",
    "cleric": "cleric clericlevel",
    "druid": "druid druidlevel",
    "illusionist": "illusionist illusionistlevel",
}
# These have no field on a spell, so each becomes a labelled line of its description.
LABELLED = {
    "area": "area areaofeffect aoe target",
    "save": "save savingthrow saves",
    "casting-time": "castingtime",
    "components": "components",
    "school": "school",
    "flavour": "flavour flavor flavourtext flavortext",
    "source": "source book",
    "page": "page pg",
}
COLUMNS = {
    "name": "spellname name spell spells title",
    "level": "spelllevel spelllvl level levels lvl lv lev sl circle",
    "list": "spelllist list lists listname class classes classname classnames spellclass caster casterclass castertype",
    "reverse": "reversename reversedname reverse reversed",
    "reversible": "reversible",
    "reverse-of": "reverseof",
    "range": "range rng",
    "duration": "duration dur",
    "description": "description desc text spelldescription details",
    "effect": "effect effects summary",
    **LIST_COLUMNS,
    **LABELLED,
    NOTES: "notes",
}
PROSE = ("description", "effect", "reverse")
LEVEL = r"(?:level )?\d+(?:st|nd|rd|th)?"
LIST_THEN_LEVEL = re.compile(rf"(?P<list>\D{{1,40}}?)[ :(]*(?P<level>{LEVEL})\)?", re.IGNORECASE)
LEVEL_THEN_LIST = re.compile(rf"(?P<level>{LEVEL}(?:[ -]level)?) (?P<list>\D{{1,40}})", re.IGNORECASE)
# What people put round a name: how often it is memorised, that it is reversible, a full stop.
MARKS = re.compile(
    r"^(?:\d ?[x×] |[-•] |\*{1,3})|(?: ?(?:[*†‡.]|[(\[](?:r|rev\.?|reversible|[x×]? ?\d ?[x×]?)[)\]]| [x×] ?\d)){1,4}$",
    re.IGNORECASE,
)
LIST_TITLE = re.compile(r"(.{1,40}) spell(?:s| list):?")
CANTRIPS = ("cantrip", "cantrips", "orison", "orisons", "zero")
NAMED_REVERSE = re.compile(
    r"(?:yes\W{1,3})?(?P<name>[^:.()\n]{1,60}?)\)?(?: (?P<aside>\([^()]*\)))?(?:(?::| [-–—] )\s*(?P<effect>.*))?",
    re.IGNORECASE | re.DOTALL,
)
YES_OR_NO = {*cells.YES, *cells.NO, "reversible", "r", "na"}

# Levels by list. The list is ANY_LIST where the file gives a level alone, and the level None where it gives a list.
Levels = dict[str, int | None]


class ReadSpell(Struct):
    """What one entry of a file says about a spell."""

    name: str
    levels: Levels = {}
    reverse_of: str = ""
    range: str = ""
    duration: str = ""
    description: str = ""
    place: str = ""
    is_aside: bool = False
    """A reverse that is named in its spell's entry, and has none of its own."""
    held: int = 0
    """Castings left today, on a character's sheet."""
    note: str = ""
    is_labels: bool = False
    """Whether the description is only labelled lines, such as a page number."""


def read_spells(
    source: Source, columns: Sequence[str] = (), lists: Collection[str] = (), *, fill_down: bool = False
) -> list[ReadSpell]:
    """Every spell in the file, in order, each followed by its reverse. `lists` are the campaign's spell lists."""
    reader, notes = EntryReader(source, COLUMNS, columns), source.notes
    entries = reader.named(spell_entries(reader, lists, fill_down=fill_down), "spell")
    spells = [spell for found in try_each(entries, lambda entry: spells_in(entry, lists)) for spell in found]
    if not spells:
        raise Refusal("The file holds no spells. Each needs a name, under a header or key such as Name.")
    private, public = reader.headings_of(NOTES), reader.headings_of("description", "effect", *LABELLED)
    notes.assume("In the referee's private note: {}. --column description=HEADING shows one to players.", private)
    notes.assume("In the description, which players see: {}. To keep one private, give --column notes=HEADING.", public)
    return spells


def spell_entries(reader: EntryReader, lists: Collection[str], *, fill_down: bool) -> list[FileEntry]:
    """The file's entries, each with the list and level of the headings above it in place of its blanks."""
    entries = _from_json(reader) if reader.source.is_json else reader.from_sheets()
    titles = {entry.alone for entry in entries if not entry["name"]}

    def heading(text: str) -> dict[str, str]:
        """Under "Witch spells" the list is the witch's if there is one, and otherwise no longer the one above."""
        found = LIST_TITLE.fullmatch(text.lower())
        if found and found[1] in lists:
            return {"list": found[1]}
        return _heading(text) or ({"list": ""} if found and text in titles and not fill_down else {})

    entries = list(reader.under_headings(entries, heading, written_once=("list", "level") if fill_down else ()))
    for entry in entries:
        if entry["name"] and not any(entry[name] for name in LIST_COLUMNS):
            entry.fields.update({field: entry[field] or text for field, text in entry.above.items()})
        if move_secrets(entry, html=reader.source.is_json):
            reader.notes.assume("Secret sections and comments are in the referee's private note: {}.", [entry["name"]])
    return entries


def move_secrets(entry: FileEntry, *, html: bool) -> bool:
    """Move the entry's secret sections to its private note, and say whether it had any. `html` becomes plain text."""
    secrets = []
    for field, text in entry.fields.items():
        shown, found = (text, []) if field == NOTES else without_secrets(text)
        entry.fields[field] = from_html(shown) if html and field in (*PROSE, NOTES) else cells.clean(shown)
        secrets += found
    if secrets:
        entry.fields[NOTES] = "\n\n".join([entry[NOTES], *secrets]).strip()
    return bool(secrets)


def _from_json(reader: EntryReader) -> list[FileEntry]:
    objects = reader.source.objects("spells", "spell", "items", "entries", "data")
    if any(map(foundry.is_document, objects)):
        reader.report()
        things = [thing for found in objects for thing in (foundry.listed_under(found, "items") or [found])]
        others = [quoted(foundry.name_of(thing)) for thing in things if cells.dig(thing, "type") != "spell"]
        reader.notes.skip("Foundry items that are not spells: {}.", others)
        return [foundry.spell_entry(thing) for thing in things if cells.dig(thing, "type") == "spell"]
    match objects:
        case [{"results": _}, *_]:
            raise Refusal(say("This is a roll table. Use `import table`."))
        case [dict(by_name)] if "name" not in reader.match(by_name):
            hold_to(MOST_ROWS, len(by_name), "entries")
            objects = [{"name": name} | value for name, value in by_name.items() if isinstance(value, dict)] or objects
    for found in objects:
        # The keys of a level such as {"gravecaller": 2} are spell lists, even if they are new to the campaign.
        key = reader.match(found).get("level") if isinstance(found, dict) else None
        if isinstance(found, dict) and isinstance(levels := found.get(key), dict):
            found["spell list"] = [name for name, level in levels.items() if level is not None]
    return reader.from_json(objects)


def _heading(text: str) -> dict[str, str]:
    """What "Level 2" or "Cleric spells" says of the blanks below it."""
    words = re.sub(r"\bspells?\b|\blist\b|[:,]", " ", text[:100].lower())
    heading = {}
    if found := re.search(r"\b(?:magic.?users?|clerics?|mu|wizard|druid|illusionist)\b", words):
        heading["list"] = found[0]
        words = words.replace(found[0], "")
    words = cells.one_line(words).strip("-– ")
    if words in CANTRIPS:
        return heading | {"level": "0"}
    if words and (cells.level(words) is None or words.isalpha()):
        return {}
    return heading | {"level": words} if words else heading


def bare_name(text: str) -> str:
    return MARKS.sub("", cells.one_line(text))


def spells_in(entry: FileEntry, lists: Collection[str] = ()) -> list[ReadSpell]:
    """The entry's spell, and its reverse if it names one."""
    if not (name := bare_name(entry["name"])):
        raise Refusal("the spell has no name.")
    levels = _levels(entry, lists)
    reach, duration = cells.one_line(entry["range"]), cells.one_line(entry["duration"])
    reverse_name, reverse_effect = _reverse(entry["reverse"] or entry["reversible"])
    paragraphs = [entry[field] for field in ("description", "effect") if not cells.is_blank(entry[field])]
    if reverse_effect and not reverse_name:
        paragraphs.append(f"Reversed: {reverse_effect}")
    lines = [f"{field.replace('-', ' ').capitalize()}: {entry[field]}" for field in LABELLED if entry[field]]
    description = "\n\n".join(filter(None, [*paragraphs, "\n".join(lines)]))
    spell = ReadSpell(name, levels, cells.one_line(entry["reverse-of"]), reach, duration, description, entry.place)
    spell.note, spell.is_labels = entry[NOTES], not paragraphs
    # Foundry's count goes below nothing for a spell that was cast unprepared.
    spell.held = min(max(cells.whole(entry["cast"]) or 0, 0), 99)
    if not reverse_name:
        return [spell]
    return [spell, ReadSpell(reverse_name, levels, name, reach, duration, reverse_effect, entry.place, is_aside=True)]


def _reverse(text: str) -> tuple[str, str]:
    """The name and the effect in "Darkness: no light". Either may be missing."""
    if cells.keyword(text) in YES_OR_NO:
        return "", ""
    found = NAMED_REVERSE.fullmatch(text)
    if not found or len(found["name"].split()) > 6:
        return "", text
    return found["name"], " ".join(filter(None, [found["aside"], found["effect"]]))


def _levels(entry: FileEntry, known: Collection[str]) -> Levels:
    levels: Levels = {name: _level(entry[name]) for name in LIST_COLUMNS if not cells.is_blank(entry[name])}
    lists = [_pair(part) or (cells.class_name(part), None) for part in _several(entry["list"])]
    numbers = []
    parts = _several(entry["level"])
    for part in parts:
        if cells.level(part) is None and (pair := _pair(part)):
            if len(parts) == 1 and pair[0] not in (*LIST_COLUMNS, *dict(lists)) and pair[0] not in known:
                raise Refusal(
                    f"the level is {quoted(part)}, and {quoted(pair[0])} is not a spell list. "
                    "Give a plain level, and put a new list's name in a Class column."
                )
            lists.append(pair)
        else:
            numbers.append(_level(part))
    levels |= {name: level for name, level in lists if level is not None}
    unplaced = [name for name, _ in lists if name not in levels]
    if not numbers:
        return levels | dict.fromkeys(unplaced)
    if len(numbers) == 1:
        return levels | dict.fromkeys(unplaced or ([] if levels else [ANY_LIST]), numbers[0])
    if len(numbers) != len(unplaced):
        raise Refusal(f'{quoted(entry["level"])} does not say which list has which level. Write "MU 3, Cleric 2".')
    return levels | dict(zip(unplaced, numbers, strict=True))


def _several(text: str) -> list[str]:
    text = "" if cells.is_blank(text) else re.sub(r"(?i)\bm/u\b", "MU", text)
    return cells.parts(text.replace(" and ", ","), ",;/&\n")


def _pair(text: str) -> tuple[str, int | None] | None:
    """The list and the level in "MU 3", "C2" or "3rd-level cleric"."""
    found = LEVEL_THEN_LIST.fullmatch(text) or LIST_THEN_LEVEL.fullmatch(text)
    if not found or not found["list"][0].isalpha():
        return None
    return cells.class_name(found["list"].strip("()")), _level(found["level"])


def _level(text: str) -> int:
    if cells.level(text) == 0 or cells.keyword(text) in CANTRIPS:
        return 0
    return cells.bounded(cells.level(text), text, "a spell's level", 1, HIGHEST_SPELL_LEVEL)
