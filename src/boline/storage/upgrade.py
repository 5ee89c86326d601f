"""Taking a format 1 campaign to format 2, one record or entry at a time."""

import sqlite3
from collections.abc import Callable, Iterable

from msgspec import Raw, json

from boline.storage import format1
from boline.storage.journal import ABSENT, Bodies, Entry, file_entry
from boline.world.records import Record, change_to, decode

CHARACTER = "character"


def upgraded(kind: str, body: bytes | Raw) -> Raw:
    return ABSENT if Raw(body) == ABSENT else Raw(json.encode(format1.upgrade_record(kind, json.decode(body))))


class Walk:
    """Follows the characters from the present, back through the standing entries or on through the undone ones."""

    def __init__(self, present: Iterable[tuple[str, int, bytes | Raw]], *, back: bool) -> None:
        self._characters = {id: json.decode(body) for kind, id, body in present if kind == CHARACTER}
        self._back = back

    def cross(self, entry: bytes | Raw, bodies: Bodies) -> tuple[Raw, Bodies]:
        """The next entry and its bodies, upgraded."""
        near = self._characters
        far = {id: json.decode(body) for kind, id, body in bodies if kind == CHARACTER}
        after, before = (near, far) if self._back else (far, near)
        told = format1.upgrade_entry(json.decode(entry), lambda id: after.get(id) or before.get(id))
        near.update(far)
        return Raw(json.encode(told)), [(kind, id, upgraded(kind, body)) for kind, id, body in bodies]


def upgrade_bodies(db: sqlite3.Connection, record_type: Callable[[str], type[Record]]) -> None:
    _upgrade_journal(db, record_type)
    for row, kind, body in db.execute("SELECT rowid, kind, body FROM records NOT INDEXED"):
        new = change_to(decode(bytes(upgraded(kind, body)), record_type(kind)))
        values = (new.name, new.owner, new.due, new.in_party, new.body, row)
        db.execute("UPDATE records SET name = ?, owner = ?, due = ?, in_party = ?, body = ? WHERE rowid = ?", values)


def _upgrade_journal(db: sqlite3.Connection, record_type: Callable[[str], type[Record]]) -> None:
    def as_stored(kind: str, body: Raw) -> Raw:
        # Bodies are compared as bytes, so each is spelt just as its record would spell it.
        return body if body == ABSENT else Raw(json.encode(decode(bytes(body), record_type(kind))))

    head, last = db.execute("SELECT head, (SELECT ifnull(max(id), 0) FROM entries) FROM state").fetchone()
    db.execute("DELETE FROM topics")
    for numbers in (range(head, 0, -1), range(head + 1, last + 1)):
        walk = Walk(db.execute("SELECT kind, id, body FROM records"), back=numbers.step < 0)
        for number in numbers:
            body, changes = db.execute("SELECT body, changes FROM entries WHERE id = ?", (number,)).fetchone()
            told, bodies = walk.cross(body, decode(changes, Bodies))
            entry = decode(bytes(told), Entry)
            changes = json.encode([(kind, id, as_stored(kind, body)) for kind, id, body in bodies])
            values = (entry.ended, json.encode(entry), changes, number)
            db.execute("UPDATE entries SET serial = id, ended = ?, body = ?, changes = ? WHERE id = ?", values)
            file_entry(db, number, entry)
