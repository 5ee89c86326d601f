"""Characters: a Foundry actor, randomcharacter's JSON, or a party in a spreadsheet."""

import re
from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct, structs

from boline.errors import Refusal
from boline.exchange.reading import cells, foundry, limits
from boline.exchange.reading.base import SAVE_COLUMNS
from boline.exchange.reading.cells import Coins, as_text, keyword, one_line
from boline.exchange.reading.entries import NOTES, Columns, FileEntry, json_entries, json_entry, sheet_entries, skip
from boline.exchange.reading.markup import from_html
from boline.exchange.reading.notes import quoted, try_each
from boline.exchange.reading.roles import role_in
from boline.exchange.reading.source import Source
from boline.exchange.reading.spells import ReadSpell, foundry_entry, spells_in

COLUMNS = {
    "name": "charactername character pc name",
    "class": "class characterclass classlevel profession",
    "level": "level lvl lv lev",
    "int": "int intelligence",
    "wis": "wis wisdom",
    "hp": "hp hitpoints currenthp hits",
    "max-hp": "maxhp hpmax maximumhp maxhitpoints",
    "purse": "purse money coins coin cash wealth funds",
    **{coin: f"{coin} {metal} {metal}pieces" for metal, coin in cells.COINS.items()},
    "faith": "faith religion deity god",
    "languages": "languages language tongues",
    "magic": "magic wayofmagic magicsystem",
    "spells": "spells spellsknown knownspells spellbook spell",
    "gear": "gear equipment items inventory",
    "library": "library",
    "laboratory": "laboratory lab",
    "role": "role characterrole pcnpc pcornpc visibility charactertype type kind side",
    "hidden": "hidden ishidden",
    NOTES: "notes",
}
NUMBERS = {"level": (0, 99), "int": (1, 99), "wis": (1, 99), "hp": (-999, 9_999), "max-hp": (1, 9_999)}
COIN_ITEM = re.compile(rf"{cells.COIN}(?: ?\((?:[pgesc]p)\))?")
CLASS_AND_LEVEL = re.compile(r"(\D+?) ?(\d{1,2})")
LONGEST_LIST = 1_000
SECRET_TOKEN = -2


class ReadCharacter(Struct, kw_only=True):
    """What the file says of a character. None, or an empty value, is what it does not say."""

    place: str
    name: str = ""
    class_name: str = ""
    level: int | None = None
    intelligence: int | None = None
    wisdom: int | None = None
    hp: int | None = None
    max_hp: int | None = None
    purse: Coins | None = None
    library: Coins | None = None
    laboratory: Coins | None = None
    faith: str = ""
    magic: str = ""
    languages: list[str] = []
    equipment: list[str] = []
    spell_names: list[str] = []
    """Split at commas, so "Light, Continual" may have come apart."""
    spells: list[ReadSpell] = []
    saves: dict[str, int] = {}
    note: str = ""
    role: str = ""
    strange_role: str = ""
    """What stood for a role, where it is none that Boline knows."""
    is_monster: bool = False
    casts: bool = False


def read_characters(source: Source, columns: Sequence[str] = ()) -> list[ReadCharacter]:
    wanted = Columns(COLUMNS, needed="name", chosen=columns)
    if source.is_json:
        characters = _from_json(source, wanted)
    else:
        entries = sheet_entries(source, wanted)
        for entry in entries:
            if not entry["name"]:
                skip(source, entry, "it names no character")
        characters = try_each([entry for entry in entries if entry["name"]], _character)
    if not characters:
        raise Refusal("The file holds no characters.")
    limits.hold_to(limits.CHARACTERS, len(characters), "characters")
    # Where a file marks the players' characters, one that it leaves unmarked may be anyone.
    if any(character.role == "player" for character in characters):
        for character in characters:
            character.role = character.role or "hidden"
    return characters


def _from_json(source: Source, columns: Columns) -> list[ReadCharacter]:
    document = source.json()
    party = foundry.dig(document, "characters") or foundry.dig(document, "party") or document
    objects = party if isinstance(party, list) else [party]
    limits.hold_to(limits.CHARACTERS, len(objects), "characters")
    if all(foundry.is_document(found) for found in objects):
        return [_actor(found) for found in objects]
    if all(foundry.dig(found, "attributes") or foundry.dig(found, "attr") for found in objects):
        return try_each([_generated(found, columns) for found in objects], _character)
    entries = json_entries(source, objects, columns)
    if not all(entry["class"] for entry in entries):
        raise Refusal("This JSON is not a Foundry actor, a character from randomcharacter, or a list with classes.")
    return try_each(entries, _character)


def _character(entry: FileEntry) -> ReadCharacter:
    fields = {field: text for field, text in entry.fields.items() if not cells.is_blank(text)}
    if "level" not in fields and (found := CLASS_AND_LEVEL.fullmatch(entry["class"])):
        fields["class"], fields["level"] = found.groups()
    if "/" in entry["hp"] and "hp" in fields:
        fields["hp"], _, fields["max-hp"] = entry["hp"].partition("/")
    # A template has 0/0, or a bare stroke, where nobody has filled in the hit points.
    unfilled = ("hp", "max-hp") if cells.whole(fields.get("max-hp", "")) == 0 else ()
    fields = {
        field: text
        for field, text in fields.items()
        if text.strip() and not (field in unfilled and cells.whole(text) == 0)
    }
    numbers = {field: _number(field, fields[field]) for field in NUMBERS if field in fields}
    sums = [_sum(field, fields[field]) for field in ("purse", *cells.COINS.values()) if field in fields]
    equipment = []
    for thing in _list(re.sub(r"(?<=\d),(?=\d{3}\b)", "", entry["gear"])):
        if re.fullmatch(rf"\d+ ?{cells.COIN}", thing.lower()):
            sums.append(_sum("purse", thing))
        else:
            equipment.append(thing)
    role, strange_role = role_in(entry)
    return ReadCharacter(
        place=entry.place,
        name=one_line(entry["name"]),
        class_name=cells.class_name(fields.get("class", "")),
        level=numbers.get("level"),
        intelligence=numbers.get("int"),
        wisdom=numbers.get("wis"),
        hp=numbers.get("hp", numbers.get("max-hp")),
        max_hp=numbers.get("max-hp"),
        purse=_added(sums),
        library=_sum("library", fields["library"]) if "library" in fields else None,
        laboratory=_sum("laboratory", fields["laboratory"]) if "laboratory" in fields else None,
        faith=one_line(fields.get("faith", "")),
        magic=keyword(fields.get("magic", "")),
        languages=_list(entry["languages"]),
        equipment=equipment,
        spell_names=_list(entry["spells"]),
        note=entry[NOTES],
        role=role,
        strange_role=strange_role,
    )


def _list(text: str) -> list[str]:
    found = cells.parts(text)
    limits.hold_to(LONGEST_LIST, len(found), "things in one list")
    return found


def _number(field: str, text: str) -> int:
    # A score is often written with its modifier: "15 (+1)".
    bare = re.sub(r" ?\([^()]*\)$", "", text)
    return cells.bounded(cells.level(bare) if field == "level" else cells.whole(bare), text, field, *NUMBERS[field])


def _sum(field: str, text: str) -> Coins:
    found = cells.coins(text, field if field in cells.COINS.values() else "")
    if found is None:
        raise Refusal(f'{field} should be a sum of money, such as 120 or "3 gp, 14 sp", not {quoted(text)}.')
    return found


def _added(sums: list[Coins]) -> Coins | None:
    coins = {coin for each in sums for coin in each}
    return {coin: sum((each.get(coin, Decimal(0)) for each in sums), Decimal(0)) for coin in sorted(coins)} or None


def _generated(document: object, columns: Columns) -> FileEntry:
    """randomcharacter's saves have ability modifiers added in, so they are left behind."""
    pairs = foundry.dig(document, "attributes")
    scores = foundry.dig(document, "attr")
    if isinstance(pairs, list):
        scores = {as_text(pair[0]).upper(): pair[1] for pair in pairs if isinstance(pair, list) and len(pair) == 2}
    entry = json_entry("The character", document, columns)
    entry.fields.update({field: as_text(foundry.dig(scores, field.upper())) for field in ("int", "wis")})
    return entry


def _actor(actor: object) -> ReadCharacter:
    name, kind = one_line(as_text(foundry.dig(actor, "name"))), keyword(as_text(foundry.dig(actor, "type")))
    if kind not in ("character", "monster", "npc"):
        hint = " Use `import spells`." if kind == "spell" else " Export the actor that carries it."
        raise Refusal(f"{quoted(name)} is a Foundry {quoted(kind)}, not a character or a monster.{hint}")
    if foundry.dig(foundry.system(actor), "hp") is None:
        raise Refusal(f"{quoted(name)} is not an actor of Foundry's OSE or LotFP system.")
    hit_dice = re.match(r"\d+", foundry.field(actor, "hp", "hd")) if kind != "character" else None
    fields = {
        "level": hit_dice[0] if hit_dice else foundry.field(actor, "details", "level"),
        "int": foundry.field(actor, "scores", "int"),
        "wis": foundry.field(actor, "scores", "wis"),
        "max-hp": foundry.field(actor, "hp", "max"),
    }
    # Foundry leaves a 0 in what was never filled in.
    fields = {field: text for field, text in fields.items() if cells.whole(text) != 0}
    fields |= {
        "name": name,
        "class": foundry.field(actor, "details", "class"),
        "hp": foundry.field(actor, "hp") if "max-hp" in fields else "",
        "languages": foundry.field(actor, "languages"),
        NOTES: from_html(foundry.field(actor, "details", "notes")),
    }
    [character] = try_each([FileEntry(f"The actor {quoted(name)}", fields)], _character)
    character.is_monster = kind != "character"
    if character.is_monster or foundry.dig(actor, "prototypeToken", "disposition") == SECRET_TOKEN:
        character.role = "hidden"
    elif foundry.field(actor, "retainer", "enabled") == "yes":
        character.role = "npc"
    character.casts = foundry.field(actor, "spells", "enabled") == "yes"
    character.saves = _saves(actor)
    _add_items(character, foundry.items(actor))
    return character


def _saves(actor: object) -> dict[str, int]:
    saves = {}
    for save, keys in SAVE_COLUMNS.items():
        targets = (cells.whole(foundry.field(actor, "saves", key)) for key in keys.split())
        if target := next((target for target in targets if target and 0 < target < 100), None):
            saves[save] = target
    return saves


def _add_items(character: ReadCharacter, items: list[object]) -> None:
    limits.hold_to(LONGEST_LIST, len(items), "items on one actor")
    spells = []
    sums = []
    for item in items:
        kind, name = foundry.dig(item, "type"), foundry.name_of(item)
        if kind == "spell":
            # "cast" counts the castings left, and goes below nothing for a spell cast unprepared.
            held = min(max(cells.whole(foundry.field(item, "cast")) or 0, 0), 99)
            spells += [structs.replace(spell, held=held) for spell in try_each([foundry_entry(item)], spells_in)[0]]
        elif found := COIN_ITEM.fullmatch(name.lower()):
            # Counted as coins and not by their price in gold, because base games differ on how much silver that is.
            coin = cells.COINS.get(found["coin"], found["coin"])
            sums.append(_sum(coin, foundry.field(item, "quantity") or "0"))
        elif name and kind != "ability":
            character.equipment.append(name)
    character.spells = spells
    character.purse = _added(sums)
