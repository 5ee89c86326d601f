"""Opening, creating and copying a campaign file, and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from boline.errors import Refusal
from boline.storage import format, seals
from boline.storage.drafts import new_file

PATIENCE = 30  # seconds to wait for another writer

_TROUBLES = {
    "NOTADB": "is not a Boline campaign",
    "READONLY": "cannot be written, as the file or its folder is read-only; nothing has changed",
    "READONLY_DBMOVED": "was moved or replaced while it was open; nothing has changed, so start Boline again",
    "READONLY_ROLLBACK": "is read-only, and holds half an action that must be taken back; make it writable",
    "CANTOPEN": "cannot be opened; check the permissions of the file and its folder",
    "FULL": "cannot grow, as the disk is full; nothing has changed, so make room and try again",
    "IOERR": "could not be read or written, as the disk is full or failing; nothing has changed",
    "BUSY": "is locked by another program; nothing has changed, so try again",
}


class Locked(Refusal):
    """Another connection has the file."""


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as fault:
        code = getattr(fault, "sqlite_errorname", "").removeprefix("SQLITE_")
        trouble = _TROUBLES.get(code) or _TROUBLES.get(code.partition("_")[0])
        refusal = Locked if code.startswith("BUSY") else Refusal
        raise (refusal(f"{path} {trouble}.") if trouble else seals.Damaged(str(fault)[:200])) from fault
    except UnicodeDecodeError as fault:
        # SQLite quotes a damaged schema in its complaint, which Python then cannot read.
        raise seals.Damaged("its layout cannot be read") from fault


def _connect(path: str) -> sqlite3.Connection:
    # An absolute path is never mistaken for ":memory:" or a URI.
    return sqlite3.connect(os.path.abspath(path), timeout=PATIENCE, isolation_level=None, check_same_thread=False)


class CampaignFile:
    """One connection, for one thread at a time."""

    def __init__(self, path: str, record_type: format.RecordType, *, draft: str = "") -> None:
        """A `draft` is the blank file that will become `path`."""
        if not os.path.isfile(draft or path):
            raise Refusal(f"There is no campaign file at {path}; `boline new NAME` starts one.")
        self.path = path
        self._record_type = record_type
        self._laid_out = not draft
        with plain_errors(path):
            self.db = _connect(draft or path)
            try:
                # The rollback journal stays: under WAL, a plain copy of the file can lack committed actions.
                self.db.execute("PRAGMA synchronous = EXTRA")
                if draft:
                    self.db.execute("PRAGMA journal_mode = MEMORY")
                elif self._version() < format.current_version():
                    self._migrate()
                # A long script then leaves the file alone, and others free to read it, until it commits.
                self.db.execute("PRAGMA cache_spill = OFF")
            except BaseException:
                self.close()
                raise

    def lay_out(self) -> None:
        """Give a blank file its tables, within the transaction that first fills them."""
        for statement in format.SCHEMA:
            self.db.execute(statement)
        self.db.execute("UPDATE state SET identity = ?", (os.urandom(4).hex(),))
        self.db.execute(f"PRAGMA application_id = {format.APPLICATION_ID}")
        self.db.execute(f"PRAGMA user_version = {format.current_version()}")
        self._laid_out = True

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self, *, writing: bool, at_once: bool = False) -> Iterator[None]:
        """All or nothing. One inside another is part of it. One `at_once` never waits: it may raise `Locked`."""
        if self.db.in_transaction:
            yield
            return
        with plain_errors(self.path):
            if at_once:
                self._seize()
            else:
                self.db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                if self._laid_out:
                    self._version()  # a newer Boline may have migrated it since it was opened
                yield
                self.db.execute("COMMIT")
            finally:
                if self.db.in_transaction:
                    self.db.execute("ROLLBACK")

    def data_version(self) -> int:
        """A number that changes when another connection commits."""
        with plain_errors(self.path):
            return self._pragma("data_version")

    def backup(self, target: str) -> None:
        with self.transaction(writing=False):
            _copy(self.db, target)

    def faults(self) -> list[str]:
        """What is wrong with the file as a whole."""
        faults = [line for (line,) in self.db.execute("PRAGMA integrity_check(5)") if line != "ok"]
        if not faults and not format.is_laid_out(self.db):
            faults.append("Its tables are not laid out as Boline left them.")
        if not faults and not seals.tallies(self.db):
            faults.append("Something is missing or out of date, as in a copy taken while an action was being saved.")
        return faults

    def _seize(self) -> None:
        """Readers are shut out too, since a commit would have to wait for them."""
        self.db.execute("PRAGMA busy_timeout = 0")
        try:
            self.db.execute("BEGIN EXCLUSIVE")
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {PATIENCE * 1000}")

    def _pragma(self, name: str) -> int:
        return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])

    def _version(self) -> int:
        version = self._pragma("user_version")
        if self._pragma("application_id") != format.APPLICATION_ID or version < 1:
            raise Refusal(f"{self.path} is not a Boline campaign.")
        if version > format.current_version():
            raise Refusal(f"{self.path} is in format {version}, from a newer Boline; upgrade Boline to open it.")
        return version

    def _migrate(self) -> None:
        with self.transaction(writing=True):
            # Read again under the lock: another process may have migrated it meanwhile.
            version = self._version()
            if version == format.current_version():
                return
            if not seals.is_whole(self.db):
                raise Refusal(f"{self.path} is damaged, so it stays in format {version}; check it with that Boline.")
            # SQLite copies nothing from a connection that is writing.
            with closing(_connect(self.path)) as reader:
                _copy(reader, self._spare_name(version))
            for migrate in format.MIGRATIONS[version - 1 :]:
                migrate(self.db, self._record_type)
            seals.reseal(self.db)
            self.db.execute(f"PRAGMA user_version = {format.current_version()}")

    def _spare_name(self, version: int) -> str:
        number = 1
        while os.path.lexists(name := f"{self.path}.format-{version}.backup-{number}"):
            number += 1
        return name


def _copy(db: sqlite3.Connection, target: str) -> None:
    with new_file(target) as draft, plain_errors(target), closing(_connect(draft)) as copy:
        copy.execute("PRAGMA journal_mode = MEMORY")
        db.backup(copy)
