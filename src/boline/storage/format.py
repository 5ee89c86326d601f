"""The file's format, and how older formats are brought up to it."""

import sqlite3
from collections.abc import Callable

APPLICATION_ID = int.from_bytes(b"BOLN")

MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = []
"""Each takes a file up one version, starting from version 1. It must also convert the bodies in `entries.changes`.

Bodies stay bytes, and are sealed again afterwards.
"""

SCHEMA = (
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
    # These two are outside undo.
    "CREATE TABLE links (token TEXT PRIMARY KEY, viewer INTEGER NOT NULL UNIQUE)",
    "CREATE TABLE retries (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, reply BLOB NOT NULL)",
)


def current_version() -> int:
    return 1 + len(MIGRATIONS)
