"""The file's tables, what each format added to them, and the checksums that show damage.

Every record and journal entry has a checksum, its *seal*. The *tally* is the sum of the seals and the counters, which
shows that a row is missing or out of date.
"""

import os
import sqlite3
from binascii import crc32
from contextlib import closing
from itertools import chain

from boline.errors import Damaged

OPENING = b"SQLite format 3"
APPLICATION_ID = int.from_bytes(b"BOLN")

_SINCE_1 = (
    "CREATE TABLE state (head INTEGER NOT NULL, last_id INTEGER NOT NULL, tally INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0, 0, 0)",
    """CREATE TABLE records (
        kind TEXT NOT NULL, id INTEGER NOT NULL, name TEXT, owner INTEGER, due INTEGER, body BLOB NOT NULL,
        seal INTEGER NOT NULL, PRIMARY KEY (kind, id))""",
    "CREATE INDEX records_by_name ON records (kind, name) WHERE name IS NOT NULL",
    "CREATE INDEX records_by_owner ON records (owner, kind) WHERE owner IS NOT NULL",
    "CREATE INDEX records_by_due ON records (due) WHERE due IS NOT NULL",
    # Entries after the head have been undone. `changes` holds the bodies that an undo, or a redo, would put back.
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, ended INTEGER NOT NULL, body BLOB NOT NULL, changes BLOB NOT NULL,
        seal INTEGER NOT NULL, changes_seal INTEGER NOT NULL)""",
    "CREATE INDEX entries_by_time ON entries (ended)",
    "CREATE TABLE topics (topic TEXT NOT NULL, entry INTEGER NOT NULL, PRIMARY KEY (topic, entry)) WITHOUT ROWID",
    # Undo does not affect these two.
    "CREATE TABLE links (token TEXT PRIMARY KEY, viewer INTEGER NOT NULL UNIQUE)",
    "CREATE TABLE retries (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, reply BLOB NOT NULL)",
)
_SINCE_2 = (
    "ALTER TABLE state ADD COLUMN identity TEXT NOT NULL DEFAULT ''",
    # So that the party can be named without reading its characters.
    "ALTER TABLE records ADD COLUMN in_party TEXT",
    "CREATE INDEX records_in_party ON records (id, in_party) WHERE in_party IS NOT NULL",
    # An entry's number passes to another once it is undone. Its serial never does.
    "ALTER TABLE entries ADD COLUMN serial INTEGER NOT NULL DEFAULT 0",
    # A long entry as it is shown under each topic, so that a page need not read it.
    """CREATE TABLE excerpts (
        entry INTEGER NOT NULL, topic TEXT NOT NULL, seal INTEGER NOT NULL, body BLOB NOT NULL,
        PRIMARY KEY (entry, topic))""",
    # Undone entries that later play has displaced. Each names the serial of the one before it, so they form a tree.
    """CREATE TABLE branches (
        serial INTEGER PRIMARY KEY, parent INTEGER NOT NULL, id INTEGER NOT NULL, ended INTEGER NOT NULL,
        body BLOB NOT NULL, changes BLOB NOT NULL, seal INTEGER NOT NULL, changes_seal INTEGER NOT NULL)""",
    # Where play stood before an undo or a restore, and the real time at which it was left.
    "CREATE TABLE marks (serial INTEGER PRIMARY KEY, entry INTEGER NOT NULL, kept REAL NOT NULL, why TEXT NOT NULL)",
    # The entry that a request made, if it made one.
    "ALTER TABLE retries ADD COLUMN entry INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE retries ADD COLUMN serial INTEGER NOT NULL DEFAULT 0",
)
_SINCE_3 = (
    # What was found wrong with the file when its latest copy was made, as the parts of a message in JSON.
    "ALTER TABLE state ADD COLUMN damage TEXT NOT NULL DEFAULT ''",
    # Marks and copies are numbered in the order in which they were kept, since the computer's clock can go back.
    "ALTER TABLE marks ADD COLUMN number INTEGER DEFAULT 0",
    # The secret seed for rolls made as time passes. Undo does not affect it, and no export holds it.
    "ALTER TABLE state ADD COLUMN seed TEXT",
)
LAYOUTS = [_SINCE_1, _SINCE_2, _SINCE_3]

_LAYOUT = "SELECT sql FROM sqlite_master"
_TALLY = "head + last_id + (SELECT ifnull(sum(seal), 0) FROM records) + (SELECT ifnull(sum({}), 0) FROM entries)"


def current_version() -> int:
    return len(LAYOUTS)


def lay_out(db: sqlite3.Connection, *, since: int = 0) -> None:
    """Give the present format's tables to a blank file, or to one whose format is `since`."""
    for statement in chain.from_iterable(LAYOUTS[since:]):
        db.execute(statement)
    db.execute("UPDATE state SET seed = ? WHERE seed IS NULL", (os.urandom(16).hex(),))
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {current_version()}")


def pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


def version_of(db: sqlite3.Connection) -> int:
    return pragma(db, "user_version")


def is_current(db: sqlite3.Connection) -> bool:
    return version_of(db) == current_version()


def journal_tables(db: sqlite3.Connection) -> tuple[str, ...]:
    return ("entries",) if version_of(db) == 1 else ("entries", "branches")


def has_layout(db: sqlite3.Connection) -> bool:
    """Whether the file has all the tables and indexes of its format."""
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(";".join(chain.from_iterable(LAYOUTS[: version_of(db)])))
        return set(model.execute(_LAYOUT)) <= set(db.execute(_LAYOUT))


def identity(db: sqlite3.Connection) -> str:
    """The random id that a campaign shares with its copies, whatever their file names."""
    if version_of(db) == 1:
        # Format 1 stored none. This one is the same for a migration that is tried again, and for no other file.
        (place,) = db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'").fetchone()
        return f"{crc32(b'%d %s' % (counter(db, 'tally'), place or b'')):08x}"
    (stored,) = db.execute("SELECT max(identity) FROM state").fetchone()
    # It goes into the names of files.
    if not (isinstance(stored, str) and len(stored) == 8 and stored.isascii() and stored.isalnum()):
        raise Damaged("it no longer says which campaign it is")
    return stored


def set_identity(db: sqlite3.Connection, identity: str) -> None:
    db.execute("UPDATE state SET identity = ?", (identity,))


def counter(db: sqlite3.Connection, column: str) -> int:
    """A number from the `state` table, such as `head` or `last_id`."""
    (number,) = db.execute(f"SELECT {column} FROM state").fetchone() or (None,)
    if not isinstance(number, int):
        raise Damaged("it has lost count of its entries")
    return number


def set_counter(db: sqlite3.Connection, column: str, number: int) -> None:
    db.execute(f"UPDATE state SET {column} = :new, tally = tally + :new - {column}", {"new": number})


def seal(kind: str, id: int, body: bytes) -> int:
    return crc32(body, crc32(f"{kind} {id}".encode()))


def is_sealed(kind: str, id: int, body: object, its_seal: object) -> bool:
    return isinstance(body, bytes) and seal(kind, id, body) == its_seal


def tally_matches(db: sqlite3.Connection) -> bool:
    """The second sum allows for damage to an entry's seal, which should cost no more than damage to the entry."""
    db.create_function("seal_of", 3, seal)
    sums = map(_TALLY.format, ("changes_seal", "seal_of('undo', id, CAST(changes AS BLOB))"))
    return any(counter(db, "tally") == counter(db, total) for total in sums)


def renew_tally(db: sqlite3.Connection) -> None:
    db.execute(f"UPDATE state SET tally = {_TALLY.format('changes_seal')}")


def reseal(db: sqlite3.Connection) -> None:
    """Compute every checksum again, which accepts all that the file holds as right."""
    db.create_function("seal_of", 3, seal)
    db.execute("UPDATE records SET seal = seal_of(kind, id, body)")
    for table in journal_tables(db):
        db.execute(f"UPDATE {table} SET seal = seal_of('entry', id, body), changes_seal = seal_of('undo', id, changes)")
    renew_tally(db)
