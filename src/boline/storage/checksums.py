"""Checksums. SQLite notices a broken page, but not a changed digit or a copy that is half old and half new.

Each stored body has a seal, which is tested whenever it is read. The seals add up to the file's tally.
"""

import sqlite3
from binascii import crc32

from boline.errors import Refusal

_SUM = """head + last_id + (SELECT ifnull(sum(seal), 0) FROM records)
    + (SELECT ifnull(sum(changes_seal), 0) FROM entries)"""
_JOURNALS = "SELECT name FROM sqlite_master WHERE name IN ('entries', 'branches')"


class Damaged(Refusal):
    def __init__(self, finding: str) -> None:
        super().__init__(f"The campaign file is damaged ({finding}); run `boline check` to see what to do.")
        self.finding = finding


def seal(kind: str, id: int, body: bytes) -> int:
    return crc32(body, crc32(f"{kind} {id}".encode()))


def unsealed(kind: str, id: int, body: object, its_seal: object) -> bytes:
    if not isinstance(body, bytes) or seal(kind, id, body) != its_seal:
        raise Damaged(f"{kind} {id} is not as it was written")
    return body


def state(db: sqlite3.Connection, column: str) -> int:
    (number,) = db.execute(f"SELECT {column} FROM state").fetchone() or (None,)
    if not isinstance(number, int):
        raise Damaged("it has lost count of its entries")
    return number


def set_state(db: sqlite3.Connection, column: str, number: int) -> None:
    db.execute(f"UPDATE state SET {column} = :new, tally = tally + :new - {column}", {"new": number})


def tallies(db: sqlite3.Connection) -> bool:
    return state(db, "tally") == state(db, _SUM)


def is_sealed(db: sqlite3.Connection, table: str) -> bool:
    parts = (
        ["kind, id, body, seal"]
        if table == "records"
        else ["'entry', id, body, seal", "'undo', id, changes, changes_seal"]
    )
    rows = (row for part in parts for row in db.execute(f"SELECT {part} FROM {table}"))
    return all(isinstance(body, bytes) and seal(kind, id, body) == its_seal for kind, id, body, its_seal in rows)


def is_whole(db: sqlite3.Connection) -> bool:
    return all(is_sealed(db, table) for (table,) in [("records",), *db.execute(_JOURNALS)]) and tallies(db)


def reseal(db: sqlite3.Connection) -> None:
    """Take all that the file holds as right, as after a migration."""
    db.create_function("seal_of", 3, seal)
    db.execute("UPDATE records SET seal = seal_of(kind, id, body)")
    for (table,) in db.execute(_JOURNALS).fetchall():
        db.execute(f"UPDATE {table} SET seal = seal_of('entry', id, body), changes_seal = seal_of('undo', id, changes)")
    db.execute(f"UPDATE state SET tally = {_SUM}")
