"""Converting a campaign from an older format to the current one, whether it is a file or imported JSON.

Each older format has a function in `CONVERSIONS`, which reaches the present records and those kept for undo and redo.
A field whose default suits old campaigns needs no conversion.
"""

import sqlite3
from collections.abc import Iterable
from itertools import chain
from typing import Any

from msgspec import Raw, json

from boline.dice.notation import flat_die
from boline.dice.source import EVERYONE
from boline.storage import format
from boline.storage.journal import ABSENT, Bodies, Entry, Journal, record_in
from boline.world.records import change_to, decode
from boline.world.spells import rulebook

Body = dict[str, Any]
"""Decoded JSON, in which a field that had its default is absent."""

NO_BOOK_BUT_THEIR_OWN = 0

_ALWAYS_OPEN = (
    *("joined", "level", "retired", "hurt", "healed", "hired", "retainer-left"),
    *("cast", "fizzled", "bones", "zone", "made", "explosion", "destroyed"),
)
_DEEDS = {
    "began": "{}'s work on {} begins.",
    "finished": "{}'s work on {} is finished.",
    "failed": "{} fails at {}.",
    "learnt": "{} learns {}.",
    "eludes": "{} fails to learn {}.",
    "prepared": "{}'s rite for {} succeeds.",
    "backlash": "{}'s rite for {} fails, and lashes back.",
    "used": "{} uses an item, for {}.",
}


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Convert a file of format `version`, within the caller's transaction. Its entries must be sound or lost."""
    format.lay_out(db, since=version)
    db.execute("UPDATE entries SET serial = id WHERE serial = 0")
    db.execute("DELETE FROM topics")
    db.execute("DELETE FROM excerpts")
    present = [(kind, id, Raw(body)) for kind, id, body in db.execute("SELECT kind, id, body FROM records")]
    rows = (db.execute(f"SELECT changes FROM {table} ORDER BY rowid DESC") for table in ("branches", "entries"))
    upgrade = Upgrade(version, present, (_bodies_in(changes) for (changes,) in chain.from_iterable(rows)))
    journal = Journal(db)
    head = journal.head
    places = [("entries", number) for number in chain(range(head, 0, -1), range(head + 1, journal.last + 1))]
    for table, row in places + db.execute("SELECT 'branches', serial FROM branches").fetchall():
        number, body, changes = db.execute(f"SELECT id, body, changes FROM {table} WHERE rowid = ?", (row,)).fetchone()
        body, bodies = upgrade.entry(Raw(body), _bodies_in(changes), undoing=number <= head)
        entry = decode(bytes(body), Entry)
        # Bodies are compared as bytes, so each must be encoded exactly as its record type encodes it.
        records = [(kind, id, None if body == ABSENT else record_in(kind, body)) for kind, id, body in bodies]
        values = (entry.ended, json.encode(entry), json.encode(records) if records else changes, row)
        db.execute(f"UPDATE {table} SET ended = ?, body = ?, changes = ? WHERE rowid = ?", values)
        if table == "entries":
            journal.index(number, entry)
    for kind, id, body in present:
        new = change_to(record_in(kind, upgrade.record(kind, body)))
        update = "UPDATE records SET name = ?, owner = ?, due = ?, in_party = ?, body = ? WHERE kind = ? AND id = ?"
        db.execute(update, (new.name, new.owner, new.due, new.in_party, new.body, kind, id))
    format.reseal(db)


def _bodies_in(changes: bytes) -> Bodies:
    """An entry whose bodies were lost to damage has none."""
    return json.decode(changes, type=Bodies | None) or []


class Upgrade:
    """Converts the records and entries of one campaign."""

    def __init__(self, version: int, present: Bodies, history: Iterable[Bodies]) -> None:
        """`history` gives the bodies of each entry, ending with the oldest. It is read only if it is needed."""
        self._version = version
        self._undone, self._redone = _characters_in(present), _characters_in(present)
        self._conversions = CONVERSIONS[version - 1 :]
        if version < 3:
            every = chain(sorted(present, key=lambda each: each[0]), chain.from_iterable(history))
            hindsight = Hindsight((kind, json.decode(body)) for kind, _, body in every if body != ABSENT)
            self._conversions.insert(0, hindsight.add_to)

    def record(self, kind: str, body: Raw) -> Raw:
        if body == ABSENT or not self._conversions:
            return body
        record = json.decode(body)
        for convert in self._conversions:
            convert(kind, record)
        return Raw(json.encode(record))

    def entry(self, entry: Raw, bodies: Bodies, *, undoing: bool) -> tuple[Raw, Bodies]:
        """Convert an entry and its bodies. Give the entries in the order in which undo, or redo, would reach them."""
        if self._version == 1:
            characters, beyond = self._undone if undoing else self._redone, _characters_in(bodies)
            before, after = (beyond, characters) if undoing else (characters, beyond)
            # A character is taken as it was just after the entry, or just before an entry that removed it.
            around = before | {id: body for id, body in after.items() if body}
            converted = json.decode(entry)
            for event in converted.get("events", ()):
                _add_reach(event, around)
            entry = Raw(json.encode(converted))
            characters.update(beyond)
        return entry, [(kind, id, self.record(kind, body)) for kind, id, body in bodies]


def _characters_in(bodies: Bodies) -> dict[int, Body]:
    """An absent character has an empty body."""
    return {id: json.decode(body) or {} for kind, id, body in bodies if kind == "character"}


def _from_format_1(kind: str, body: Body) -> None:
    match kind:
        case "clock":
            body["woke"] = body["settled"]
        case "character":
            # A rest was kept for ever, with no note of when it ended; it was no later than the last act.
            if body.pop("rested", True):
                body["woke"] = body.get("free_at", 0)
            if body["class_name"] != "cleric" and body.get("learnt"):
                body["book"] = NO_BOOK_BUT_THEIR_OWN
        case "sky":
            body["days"] = {str(body.pop("day")): body.pop("stars")}
        case "table" if body["die"] == "d66":
            # That meant 1 to 66. Two dice read as digits were stored as a sum.
            body["die"] = flat_die(66)
        case "ruling":
            text = body["text"] = " ".join(body["text"].split())
            if "proposal" not in body and text.endswith(" hit points. Dead, dying or only down?"):
                fields = {"name": text.rpartition(" is at ")[0], "dead": True}
                body |= {"topic": "fallen", "proposal": {"command": "retire", "fields": fields, "word": "dead"}}
        case "labour" if body["product"]["makes"] == "copies":
            # A copying's progress is counted in hours instead of days. If it is running, it stays due on the same day.
            body["length"] = body["product"]["leaves"][-1]["hours"]
            for days in {"worked", "added"} & body.keys():
                body[days] *= body["product"]["working_day"]


def _add_reach(event: Body, characters: dict[int, Body]) -> None:
    """Format 1 noted which characters were told of an event, but not whether they were the players'."""
    told = [characters.get(id, {}) for id in event.get("audience", ())]
    if EVERYONE in event.get("audience", ()):
        event["reach"] = "party"
    elif not all(each.get("npc") for each in told):
        event["reach"] = "player"
        if (gist := _gist(event)) and not any(each.get("hidden") for each in told):
            event |= {"reach": "party"} | ({} if gist == event["text"] else {"gist": gist})


def _gist(event: Body) -> str:
    """How the party's story tells an event. It names no book or item, since format 1 did not note thefts."""
    kind, line, facts = event["kind"], str(event["text"]).partition("\n")[0], event.get("facts", {})
    if kind in _ALWAYS_OPEN:
        return line
    if kind not in _DEEDS or "cursing of" in line or not facts.get("spell"):
        return ""
    known = kind == "used" or any(facts["spell"] in rulebook(base) for base in ("lotfp", "bx"))
    return _DEEDS[kind].format(facts["character"], facts["spell"] if known else "a strange spell")


def _from_format_2(kind: str, body: Body) -> None:
    """A field that depends on other records is added by `Hindsight`."""
    if kind == "clock":
        # Every wait was rest, even away from home; and nobody healed.
        body |= {"camp_waited": body.get("waited", 0), "camp_woke": body.get("woke", 0), "wounds_uncounted": True}
    if kind == "character":
        body["learning"] = "maleficar" if body.get("magic") == "maleficar" else "libellus"
    if kind == "ruling":
        body.pop("quoted", None)


CONVERSIONS = [_from_format_1, _from_format_2]
"""For each older format, the function that changes one of its records to the next format."""


class Hindsight:
    """Works out from the whole campaign which page each copy came from, and which works began with stolen things."""

    def __init__(self, bodies: Iterable[tuple[str, Body]]) -> None:
        """Learn from the present records, and then from their earlier states, newest first."""
        self._stolen: set[tuple[int, int | None]] = set()
        pages: dict[tuple[int, str], int] = {}
        sources: dict[int, int] = {}
        for kind, body in bodies:
            if body.get("stolen") or body.get("form") in ("poppet", "tablet"):
                self._stolen.add((body["id"], body.get("owner")))
            if kind == "book":
                pages |= {(body["id"], page["spell"]): page["id"] for page in body.get("pages", ())}
            elif kind == "labour" and len(body.get("needs", ())) == 2:
                # A copying needs its source, and then the book that it writes in.
                for copy in _copied_pages(body):
                    if source := pages.get((body["needs"][0], copy["spell"])):
                        sources[copy["id"]] = source
        self._origins: dict[int, int] = {}
        for copy_id, source in sorted(sources.items()):
            if source < copy_id:
                self._origins[copy_id] = self._origins.get(source, source)

    def add_to(self, kind: str, body: Body) -> None:
        if kind == "character":
            body["tried_origins"] = [self._origins[id] for id in body.get("tried", ()) if id in self._origins]
        elif kind == "labour":
            body["covert"] = any((id, body["owner"]) in self._stolen for id in body.get("needs", ()))
        for page in body.get("pages", ()) if kind == "book" else _copied_pages(body) if kind == "labour" else ():
            if page["id"] in self._origins:
                page["origin"] = self._origins[page["id"]]


def _copied_pages(work: Body) -> list[Body]:
    return [leaf["page"] for leaf in work["product"].get("leaves", ())]
