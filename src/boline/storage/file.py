"""An open campaign file and its transactions. If another file takes its name, it reconnects to that file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Literal

from msgspec import json

from boline.errors import Damaged, Refusal
from boline.storage import connection, format
from boline.storage.connection import FileStatus, Locked, NoCampaign, copy_into, on_disk, plain_errors, status_of
from boline.storage.copies import WAY_BACK, Copies
from boline.storage.drafts import ROLLBACK, new_file
from boline.text import Parts, message, parts_in, say

if TYPE_CHECKING:
    from boline.storage.damage import Repairs

Older = Literal["migrate", "read", "leave"]
"""What to do with a file in an older format: convert it, read a temporary conversion of it, or open it as it is."""


class CampaignFile:
    """One connection to a campaign, for one thread at a time."""

    def __init__(self, path: str, *, draft: str = "", copies: Copies | None = None, older: Older = "migrate") -> None:
        """A `draft` is a blank or copied file that is opened in place of `path`. No copies are kept of a draft.

        A draft that will replace another campaign is given that campaign's `copies`, to be repaired from.
        """
        self.path = path
        self.copies = copies or Copies(path)
        self.damage = ""
        """A warning for the referee, if the latest automatic copy showed damage."""
        self.repaired_in_upgrade: Repairs | None = None
        self._older = older
        self._why_read_only = ""
        self._is_draft = bool(draft)
        self._real_path = os.path.realpath(draft or path)
        self._copy_reason = ""
        self._openings = 0
        self._last_copy_kept = False
        if not (status := status_of(self._real_path)):
            raise self._missing()
        self._known = status
        self._blank = self._is_draft and not status.size
        try:
            with plain_errors(path):
                self._recover_from_crash()
                self._open()
        except NoCampaign:
            if self.copies.under_this_name():
                raise NoCampaign(say("{} is not a Boline campaign; {}.", path, WAY_BACK)) from None
            raise

    def lay_out(self) -> None:
        """Give a blank file its tables, within the transaction that first fills them."""
        format.lay_out(self.db)
        format.set_identity(self.db, os.urandom(4).hex())
        self._blank = False

    def close(self) -> None:
        self.db.close()

    @property
    def identity(self) -> str:
        return format.identity(self.db)

    @property
    def seed(self) -> str:
        """The secret seed for the rolls that Boline makes as time passes."""
        return str(self.db.execute("SELECT max(seed) FROM state").fetchone()[0])

    @seed.setter
    def seed(self, seed: str) -> None:
        self.db.execute("UPDATE state SET seed = ?", (seed,))

    @property
    def is_gone(self) -> bool:
        """Whether the file was moved or removed. What it last held can still be read."""
        return not status_of(self._real_path)

    @contextmanager
    def transaction(self, *, writing: bool, at_once: bool = False) -> Iterator[None]:
        """Keep all of the block's changes or none. A nested transaction is part of the outer one.

        With `at_once`, raise `Locked` instead of waiting for another connection.
        """
        if self.db.in_transaction:
            yield
            return
        with plain_errors(self.path):
            if not self._follow_name() and writing:
                raise self._missing()
            if writing:
                self.require_writable()
            with self.db:  # rolls back on an exception
                if at_once:
                    self._seize()
                else:
                    self.db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                status, changes, self._copy_reason = status_of(self._real_path), self.db.total_changes, ""
                # The version is read again, as a newer Boline may have migrated the file since it was opened.
                if not self._blank and self._version() == format.current_version():
                    self.damage = self._stored_warning()
                yield
                changed = self.db.total_changes != changes and not self._is_draft
                if changed:
                    self._prepare_to_save(status)
                self.db.execute("COMMIT")
            if changed and (status := status_of(self._real_path)) and status.inode == self._known.inode:
                self._known = status

    def require_writable(self) -> None:
        """Try again to migrate a file that is still in an older format, since there may now be room or permission."""
        if self._why_read_only:
            self._reopen()
        if self._why_read_only:
            raise Refusal(self._why_read_only)

    def warn_of_damage(self, warning: str) -> None:
        """Store a warning for the referee, who may not be the one playing now. An empty warning clears the last."""
        stored = warning and json.encode(parts_in(warning) or [warning])
        self.db.execute("UPDATE state SET damage = ?1 WHERE damage != ?1", (stored,))
        self.damage = warning

    def copy_first(self, reason: str) -> None:
        """If this transaction is committed, keep a copy of the campaign as it stood before."""
        self._copy_reason = self._copy_reason or reason

    def revision(self) -> tuple[int, int]:
        """A value that changes when another connection commits, or the file is replaced or removed."""
        with self.transaction(writing=False):
            return self._openings if status_of(self._real_path) else 0, format.pragma(self.db, "data_version")

    def backup(self, target: str) -> None:
        with self.transaction(writing=False), new_file(target) as draft, plain_errors(target):
            copy_into(draft, self.db)

    def keep_copy(self, reason: str, *others: sqlite3.Connection) -> str:
        """`Copies.keep` for the file as it was last saved. The caller must hold a lock."""
        # SQLite copies nothing from a connection that is writing.
        with on_disk(self._real_path) as saved:
            return self.copies.keep(saved, reason, *others)

    def repair(self) -> "Repairs":
        """Repair the damaged entries, or report those that the migration repaired. Other damage is refused."""
        from boline.storage.damage import examine, repair_journal

        with self.transaction(writing=True):
            if examine(self.db) and not self._is_draft:
                self.keep_copy("repair")
            self.warn_of_damage("")
            repairs = repair_journal(self.db, self._copy_paths())
        return self.repaired_in_upgrade if self.repaired_in_upgrade and not repairs.damaged else repairs

    def _open(self) -> None:
        self.db = connection.connect(self._real_path)
        self._openings += 1
        self._why_read_only = ""
        try:
            # WAL mode is not used, because a plain copy of the file could then lack committed actions.
            self.db.execute("PRAGMA synchronous = EXTRA")
            if self._is_draft:
                self.db.execute("PRAGMA journal_mode = MEMORY")
            if not self._blank and self._version() < format.current_version():
                self._open_older()
            # A long script then leaves the file alone, and others free to read it, until it commits. A draft has no
            # readers, and may be far larger than memory.
            if not self._is_draft:
                self.db.execute("PRAGMA cache_spill = OFF")
        except BaseException:
            self.close()
            raise

    def _reopen(self) -> None:
        old, why_read_only = self.db, self._why_read_only
        try:
            self._open()
        except BaseException:
            self.db, self._why_read_only = old, why_read_only
            raise
        old.close()

    def _version(self) -> int:
        version = format.version_of(self.db)
        if format.pragma(self.db, "application_id") != format.APPLICATION_ID or version < 1:
            raise NoCampaign(f"{self.path} is not a Boline campaign.")
        if version > format.current_version():
            raise Refusal(f"{self.path} is in format {version}, from a newer Boline; upgrade Boline to open it.")
        return version

    def _stored_warning(self) -> str:
        (stored,) = self.db.execute("SELECT CAST(ifnull(max(damage), '') AS BLOB) FROM state").fetchone()
        try:
            return message(*json.decode(stored, type=Parts)) if stored else ""
        except ValueError:  # the warning is damaged too
            return say("The campaign file is damaged. Run `boline check` before you play on.")

    def _open_older(self) -> None:
        """Migrate the file. If it should not or cannot be changed, migrate a temporary copy and read that."""
        why_read_only = f"{self.path} is in an older format, and was opened only to be read."
        if self._older == "migrate":
            try:
                with plain_errors(self.path):
                    self._migrate(keep_copy=not self._is_draft)
                return
            except (Damaged, Locked):
                raise
            except Refusal as refusal:
                why_read_only = str(refusal)
        if self._older != "leave":
            with closing(self.db) as original:
                self.db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
                original.execute("BEGIN")
                identity = format.identity(original)  # takes the lock, for which the copy would wait for ever
                original.backup(self.db)
            self._migrate(keep_copy=False)
            format.set_identity(self.db, identity)
        self._why_read_only = why_read_only

    def _migrate(self, *, keep_copy: bool) -> None:
        from boline.storage.damage import examine, repair_journal
        from boline.storage.upgrade import migrate

        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            # Read again under the lock: another process may have migrated it meanwhile.
            version = self._version()
            if version == format.current_version():
                return
            # This write changes nothing, but a read-only file refuses it before any work is done.
            self.db.execute(f"PRAGMA user_version = {version}")
            examine(self.db)
            if keep_copy:
                self.keep_copy("migration")
            identity, self.repaired_in_upgrade = self.identity, repair_journal(self.db, self._copy_paths())
            migrate(self.db, version)
            format.set_identity(self.db, identity)
            self.warn_of_damage(self.repaired_in_upgrade.loss)

    def _recover_from_crash(self) -> None:
        if os.path.exists(self._real_path + ROLLBACK):
            from boline.storage.damage import recover_from_crash

            recover_from_crash(self._real_path)

    def _follow_name(self) -> bool:
        """Reconnect if anything else has changed or replaced the file. Returns False if there is no file."""
        if self._is_draft:
            return True
        self._recover_from_crash()
        status = status_of(self._real_path)
        if status and status.inode == self._known.inode:
            self._last_copy_kept = False  # it may have been moved away and back
        elif not self._last_copy_kept:
            # This connection may be all that is left of the file.
            with suppress(Refusal), plain_errors(self.path):
                self.copies.keep(self.db, "gone")
                self._last_copy_kept = True
        if status and status != self._known:
            self._reopen()
            self._known, self._last_copy_kept = status, False
        return bool(status)

    def _missing(self) -> Refusal:
        advice = say("`boline new NAME` starts one")
        if self.copies.under_this_name():
            advice = say("if it was moved, `boline open` it there. If not, {}", WAY_BACK)
        return NoCampaign(say("There is no campaign file at {}; {}.", self.path, advice))

    def _copy_paths(self) -> list[str]:
        return [copy.path for copy in self.copies.of(self.identity)]

    def _seize(self) -> None:
        """Begin writing without waiting. Readers are locked out too, since the commit would have to wait for them."""
        self.db.execute("PRAGMA busy_timeout = 0")
        try:
            self.db.execute("BEGIN EXCLUSIVE")
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {connection.PATIENCE * 1000}")

    def _prepare_to_save(self, at_start: FileStatus | None) -> None:
        """Keep a copy if one is due, number the new marks, and refuse to save into a file that has been replaced."""
        # Nothing reaches the file before the commit, so this still copies the campaign as it was.
        if self._copy_reason or self.copies.is_daily_copy_due(self.identity):
            with suppress(Refusal):  # the change can be undone, so play goes on without a copy
                self.warn_of_damage(self.keep_copy(self._copy_reason or "day"))
        if self.db.execute("SELECT 1 FROM marks WHERE number IS NULL").fetchone():
            number = self.copies.next_number(self.identity, self.db)
            self.db.execute("UPDATE marks SET number = ? WHERE number IS NULL", (number,))
        if not (at_start and at_start.inode == self._known.inode and at_start == status_of(self._real_path)):
            raise Refusal(f"{self.path} {connection.REPLACED}.")
