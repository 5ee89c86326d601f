"""Connecting to a SQLite file and copying it, with SQLite's errors in plain words, and progress reports."""

import os
import sqlite3
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple, Protocol, TypeVar

from boline.errors import Damaged, Refusal

T = TypeVar("T")

PATIENCE = 30  # seconds to wait for another writer
STEPS_A_REPORT = 2_000


class FileStatus(NamedTuple):
    """Shows that a file has changed. SQLite itself only compares a count of saves, which another file may share."""

    inode: tuple[int, int]
    size: int
    written: int


def status_of(path: str) -> FileStatus | None:
    with suppress(OSError):
        if stat.S_ISREG((found := os.stat(path)).st_mode):
            return FileStatus((found.st_dev, found.st_ino), found.st_size, found.st_mtime_ns)
    return None


class Locked(Refusal):
    """Another connection has locked the file."""


class NoCampaign(Refusal):
    """The file is missing, or is not a campaign."""


HALF_SAVED = "is read-only, and holds half an action that must be taken back; make it writable"
REPLACED = "was replaced just as this was being saved; nothing has changed, so try again"
_EXPLANATIONS = {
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


def error_code(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    """Turn SQLite's errors into refusals about the file at `path`. An error with no other explanation is damage."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        code = error_code(error)
        family = code.partition("_")[0]
        if explanation := _EXPLANATIONS.get(code) or _EXPLANATIONS.get(family):
            raise _REFUSALS.get(family, Refusal)(f"{path} {explanation}.") from error
        raise Damaged(str(error)[:200]) from error
    except UnicodeDecodeError as error:
        # SQLite quotes a damaged schema in its error message, which Python then cannot decode.
        raise Damaged("its layout cannot be read") from error


def connect(path: str, options: str = "mode=rw") -> sqlite3.Connection:
    """Connect to an existing file. This never creates one."""
    escaped = "%" + os.fsencode(os.path.abspath(path)).hex("%")
    db = sqlite3.connect(
        f"file:{escaped}?{options}", uri=True, timeout=PATIENCE, isolation_level=None, check_same_thread=False
    )
    # Without this, macOS hands a write to the drive and does not wait for it to be stored.
    db.execute("PRAGMA fullfsync = ON")
    return db


@contextmanager
def on_disk(path: str) -> Iterator[sqlite3.Connection]:
    """Read a file exactly as it is on the disk, ignoring any lock on it and any rollback file beside it."""
    with plain_errors(path), closing(connect(path, "mode=ro&immutable=1")) as db:
        yield db


def copy_into(draft: str, db: sqlite3.Connection) -> None:
    with closing(connect(draft)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        db.backup(copy)


class Connected(Protocol):
    db: sqlite3.Connection


class TableGroup:
    """A group of tables. Given an open campaign file, it keeps working when that file reconnects."""

    def __init__(self, source: Connected | sqlite3.Connection) -> None:
        self._source = source

    @property
    def _db(self) -> sqlite3.Connection:
        return self._source if isinstance(self._source, sqlite3.Connection) else self._source.db


Watcher = Callable[[str, int, int], None]
"""Receives the name of a long task, the steps done, and the total number of steps (0 if that is not known)."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher | None) -> Iterator[None]:
    """Send this watcher the progress of every long task inside the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def counted(steps: Iterable[T], task: str, total: int = 0) -> Iterator[T]:
    """Yield the steps, and report progress to the current watcher now and then."""
    watcher = _watcher.get()
    for done, step in enumerate(steps, 1):
        if watcher and done % STEPS_A_REPORT == 0:
            watcher(task, done, total)
        yield step
