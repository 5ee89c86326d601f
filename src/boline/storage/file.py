"""Opening, creating and copying a campaign file, and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from boline.errors import Refusal
from boline.storage import format

PATIENCE = 30  # seconds to wait for another writer

_TROUBLES = {
    "NOTADB": "is not a Boline campaign",
    "CORRUPT": "is damaged; run `boline check` to see what to do",
    "READONLY": "cannot be written, as the file or its folder is read-only; nothing has changed",
    "CANTOPEN": "cannot be opened; check the permissions of the file and its folder",
    "FULL": "cannot grow, as the disk is full; nothing has changed, so make room and try again",
    "IOERR": "could not be read or written, as the disk is full or failing; nothing has changed",
    "BUSY": "is locked by another program; nothing has changed, so try again",
}


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as fault:
        code = getattr(fault, "sqlite_errorname", "SQLITE_").split("_")[1]
        trouble = _TROUBLES.get(code, f"cannot be used ({fault}); run `boline check` to see what to do")
        raise Refusal(f"{path} {trouble}.") from fault


@contextmanager
def new_file(path: str) -> Iterator[None]:
    """Claim a path that nothing else has, and give it up again if filling it fails."""
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        raise Refusal(f"{path} already exists, and Boline never overwrites a file; choose another name.") from None
    except OSError as fault:
        raise Refusal(f"{path} cannot be created: {fault.strerror}.") from None
    try:
        yield
    except BaseException:
        with suppress(OSError):
            os.remove(path)
        raise


def _connect(path: str) -> sqlite3.Connection:
    # An absolute path is never mistaken for ":memory:" or a URI.
    db = sqlite3.connect(os.path.abspath(path), timeout=PATIENCE, isolation_level=None, check_same_thread=False)
    # The rollback journal stays: under WAL, a plain copy of the file can lack committed actions.
    db.execute("PRAGMA synchronous = EXTRA")
    return db


class CampaignFile:
    """One connection, for one thread at a time."""

    def __init__(self, path: str, *, blank: bool = False) -> None:
        if not os.path.isfile(path):
            raise Refusal(f"There is no campaign file at {path}; `boline new NAME` starts one.")
        self.path = path
        with plain_errors(path):
            self.db = _connect(path)
        try:
            if not blank:
                self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def lay_out(self) -> None:
        """Give a blank file its tables, within the transaction that first fills them."""
        for statement in format.SCHEMA:
            self.db.execute(statement)
        self.db.execute(f"PRAGMA application_id = {format.APPLICATION_ID}")
        self.db.execute(f"PRAGMA user_version = {format.current_version()}")

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[None]:
        """All or nothing. One inside another is part of it."""
        if self.db.in_transaction:
            yield
            return
        with plain_errors(self.path):
            self.db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                yield
                self.db.execute("COMMIT")
            finally:
                if self.db.in_transaction:
                    self.db.execute("ROLLBACK")

    def data_version(self) -> int:
        """A number that changes when another connection commits."""
        return self._pragma("data_version")

    def backup(self, target: str) -> None:
        with new_file(target), plain_errors(target), closing(_connect(target)) as copy:
            self.db.backup(copy)

    def faults(self) -> list[str]:
        """What SQLite itself finds wrong with the file."""
        with plain_errors(self.path):
            return [line for (line,) in self.db.execute("PRAGMA integrity_check(20)") if line != "ok"]

    def _pragma(self, name: str) -> int:
        with plain_errors(self.path):
            return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])

    def _bring_up_to_date(self) -> None:
        version, current = self._pragma("user_version"), format.current_version()
        if self._pragma("application_id") != format.APPLICATION_ID or version < 1:
            raise Refusal(f"{self.path} is not a Boline campaign.")
        if version > current:
            raise Refusal(f"{self.path} is in format {version}, from a newer Boline; upgrade Boline to open it.")
        if version < current:
            self.backup(self._spare_name(version))
            with self.transaction(writing=True):
                # Read again under the lock: another process may have migrated it meanwhile.
                for migrate in format.MIGRATIONS[self._pragma("user_version") - 1 :]:
                    migrate(self.db)
                self.db.execute(f"PRAGMA user_version = {current}")

    def _spare_name(self, version: int) -> str:
        number = 1
        while os.path.lexists(name := f"{self.path}.format-{version}.backup-{number}"):
            number += 1
        return name
