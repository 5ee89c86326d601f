"""Foundry VTT's items and actors, read as entries with the fields that a spreadsheet would give."""

import re

from boline.errors import Refusal
from boline.exchange.reading.cells import COIN, as_text, dig, keyword, one_line, whole
from boline.exchange.reading.entries import NOTES, FileEntry
from boline.exchange.reading.markup import from_html
from boline.exchange.reading.notes import LONGEST_LIST, hold_to, quoted
from boline.text import say

# Compendiums sort by a prefix: "MU1.06 Magic Missile", "C3.5r Curse", "[00.10] Silver (sp)".
SORTING_PREFIX = re.compile(r"^(?:[A-Z]{1,3} ?\d\.\d{1,2}r?|\[[\d.]+\]) ")
COIN_ITEM = re.compile(rf"{COIN}(?: ?\((?:[pgesc]p)\))?")
# Foundry names a new character's gold in the language of the table.
FOREIGN_GOLD = ("gm", "mo", "po", "sz")
COIN_PRICES = {"5": "pp", "1": "gp", "0.5": "ep", "0.1": "sp", "0.01": "cp"}
SECRET_TOKEN = -2


def system(document: object) -> object:
    """The game system's own fields, which Foundry kept under "data" before version 10."""
    return dig(document, "system") or dig(document, "data")


def is_document(document: object) -> bool:
    return isinstance(system(document), dict) and isinstance(dig(document, "type"), str)


def field(document: object, *keys: str) -> str:
    value = dig(system(document), *keys)
    return as_text(value.get("value") if isinstance(value, dict) else value)


def name_of(document: object) -> str:
    return SORTING_PREFIX.sub("", one_line(as_text(dig(document, "name"))))


def listed_under(document: object, key: str) -> list[object]:
    found = dig(document, key)
    return found if isinstance(found, list) else []


def spell_entry(item: object) -> FileEntry:
    """Each game system has its own key for the level. "cast" counts the castings that are left."""
    fields = {key: field(item, key) for key in ("range", "duration", "description", "cast")}
    level = field(item, "spellLevel") or field(item, "lvl") or field(item, "level")
    fields |= {"name": name_of(item), "level": level, "list": field(item, "class")}
    return FileEntry(f"The item {quoted(fields['name'])}", fields)


def actor_entry(actor: object) -> FileEntry:
    name, kind = one_line(as_text(dig(actor, "name"))), keyword(as_text(dig(actor, "type")))
    if kind not in ("character", "monster", "npc"):
        hint = say(" Use `import spells`.") if kind == "spell" else " Export the actor that carries it."
        raise Refusal(f"{quoted(name)} is a Foundry {quoted(kind)}, not a character or a monster." + hint)
    if dig(system(actor), "hp") is None:
        raise Refusal(f"{quoted(name)} is not an actor of Foundry's OSE or LotFP system.")
    is_monster, items = kind != "character", listed_under(actor, "items")
    hold_to(LONGEST_LIST, len(items), "items on one actor")
    is_hidden = is_monster or dig(actor, "prototypeToken", "disposition") == SECRET_TOKEN
    hit_dice = re.match(r"\d+", field(actor, "hp", "hd")) if is_monster else None
    numbers = {
        "level": hit_dice[0] if hit_dice else field(actor, "details", "level"),
        "int": field(actor, "scores", "int"),
        "wis": field(actor, "scores", "wis"),
        "max-hp": field(actor, "hp", "max"),
    }
    # Foundry leaves a 0 in what was never filled in.
    fields = {key: text for key, text in numbers.items() if whole(text) != 0}
    things = [item for item in items if dig(item, "type") != "spell"]
    fields |= {
        "name": name,
        "class": field(actor, "details", "class"),
        "hp": field(actor, "hp") if "max-hp" in fields else "",
        "magic-save": field(actor, "saves", "spell" if whole(field(actor, "saves", "spell")) else "magic"),
        "breath-save": field(actor, "saves", "breath"),
        "languages": field(actor, "languages"),
        "role": "hidden" if is_hidden else "npc" if field(actor, "retainer", "enabled") == "yes" else "",
        "monster": as_text(is_monster),
        "casts": field(actor, "spells", "enabled"),
        # These are counted as coins and not by their price, because base games differ on what gold is worth in silver.
        "purse": ", ".join(f"{field(item, 'quantity') or 0} {coin}" for item in things if (coin := _coin(item))),
        NOTES: from_html(field(actor, "details", "notes")),
    }
    spells = [spell_entry(item) for item in items if dig(item, "type") == "spell"]
    gear = (name_of(item) for item in things if not _coin(item) and dig(item, "type") != "ability")
    return FileEntry(f"The actor {quoted(name)}", fields, spells=spells, things=list(filter(None, gear)))


def _coin(item: object) -> str | None:
    """Which coin an item is: by its name, or by its price if it is treasure with two capitals for a name."""
    name = name_of(item)
    if found := COIN_ITEM.fullmatch(name.lower()):
        return found["coin"]
    if name.lower().rpartition("(")[2].rstrip(")") in FOREIGN_GOLD:
        return "gp"
    is_coin = len(name) == 2 and name.isupper() and field(item, "treasure") == "yes"
    return COIN_PRICES.get(field(item, "cost")) if is_coin else None
