"""Connecting to a file, copying one, and SQLite's complaints in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Protocol

from boline.errors import Refusal
from boline.storage.checksums import Damaged

PATIENCE = 30  # seconds to wait for another writer


class Locked(Refusal):
    """Another connection has the file."""


class NoCampaign(Refusal):
    """The file is missing, or does not begin as a campaign does."""


HALF_SAVED = "is read-only, and holds half an action that must be taken back; make it writable"
REPLACED = "was replaced just as this was being saved; nothing has changed, so try again"
_TROUBLES = {
    "NOTADB": "is not a Boline campaign",
    "READONLY": "cannot be written, as the file or its folder is read-only; nothing has changed",
    "READONLY_DBMOVED": REPLACED,
    "READONLY_ROLLBACK": HALF_SAVED,
    "CANTOPEN": "cannot be opened; check the permissions of the file and its folder",
    "FULL": "cannot grow, as the disk is full; nothing has changed, so make room and try again",
    "IOERR": "could not be read or written, as the disk is full or failing; nothing has changed",
    "BUSY": "is locked by another program; nothing has changed, so try again",
}
_REFUSALS: dict[str, type[Refusal]] = {"BUSY": Locked, "NOTADB": NoCampaign}


class Connected(Protocol):
    db: sqlite3.Connection


class SomeTables:
    """Some of a file's tables. The connection is fetched for each use, as a file that changes gets a new one."""

    def __init__(self, file: Connected) -> None:
        self._file = file

    @property
    def _db(self) -> sqlite3.Connection:
        return self._file.db


class OnDisk:
    """A file just as it lies on the disk, whoever has it locked and whatever working file is beside it."""

    def __init__(self, path: str) -> None:
        self.db = connect(path, "mode=ro&immutable=1")

    def close(self) -> None:
        self.db.close()


def code_of(fault: sqlite3.Error) -> str:
    return getattr(fault, "sqlite_errorname", "").removeprefix("SQLITE_")


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as fault:
        code = code_of(fault)
        family = code.partition("_")[0]
        if trouble := _TROUBLES.get(code) or _TROUBLES.get(family):
            raise _REFUSALS.get(family, Refusal)(f"{path} {trouble}.") from fault
        raise Damaged(str(fault)[:200]) from fault
    except UnicodeDecodeError as fault:
        # SQLite quotes a damaged schema in its complaint, which Python then cannot read.
        raise Damaged("its layout cannot be read") from fault


def connect(path: str, how: str = "mode=rw") -> sqlite3.Connection:
    """Never creates a file."""
    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(os.path.abspath(path)))
    db = sqlite3.connect(
        f"file:{escaped}?{how}", uri=True, timeout=PATIENCE, isolation_level=None, check_same_thread=False
    )
    # Without this, macOS hands a write to the drive and does not wait for it to be stored.
    db.execute("PRAGMA fullfsync = ON")
    return db


def copy_into(draft: str, db: sqlite3.Connection) -> None:
    with closing(connect(draft)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        db.backup(copy)
