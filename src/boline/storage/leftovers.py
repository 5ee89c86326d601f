"""The working file that a killed writer leaves. SQLite would play it into whatever file now has that name."""

import os
import shutil
import sqlite3
from contextlib import closing

from boline.errors import Refusal
from boline.storage import checksums, format
from boline.storage.connection import HALF_SAVED, Connected, NoCampaign, OnDisk, code_of, connect, plain_errors
from boline.storage.drafts import JOURNAL, scratch_file
from boline.storage.journal import Journal


def settle(path: str) -> None:
    """A file that is whole has no need of it. One that is not gets it only if a rehearsal makes it whole."""
    left = _stamp(path + JOURNAL)
    if not _is_abandoned(path):
        return
    try:
        with closing(OnDisk(path)) as file:
            stale = is_whole(file)
        mends = not stale and _mends(path)
        if _stamp(path + JOURNAL) != left:
            return  # another process has seen to it meanwhile
        if stale:
            set_aside(path)
        elif mends:
            _play(path)
        else:
            raise checksums.Damaged(f"it is not whole, with or without {os.path.basename(path)}{JOURNAL}")
    except OSError as fault:
        if _stamp(path + JOURNAL) == left:
            trouble = f"holds half an action that cannot be taken back ({fault.strerror}); make room and try again"
            raise Refusal(f"{path} {HALF_SAVED if isinstance(fault, PermissionError) else trouble}.") from None


def set_aside(path: str) -> None:
    """It is kept, since the file that it belongs to may only have been moved."""
    os.replace(path + JOURNAL, f"{path}{JOURNAL}.stale")


def is_whole(file: Connected) -> bool:
    try:
        with plain_errors(""):
            if file.db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",) or not checksums.is_whole(file.db):
                return False
            # Another format's entries cannot be read here.
            present = file.db.execute("PRAGMA user_version").fetchone() == (format.current_version(),)
            return not present or Journal(file).is_filed()
    except (checksums.Damaged, NoCampaign):
        return False


def _stamp(journal: str) -> tuple[int, int] | None:
    try:
        found = os.stat(journal)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


def _is_abandoned(path: str) -> bool:
    """A connection that may not write says when it would have had to play the working file back."""
    try:
        with closing(connect(path, "mode=ro")) as db:
            db.execute("PRAGMA busy_timeout = 0")
            db.execute("PRAGMA user_version")
    except sqlite3.Error as fault:
        return code_of(fault) == "READONLY_ROLLBACK"
    return False


def _mends(path: str) -> bool:
    with scratch_file(path) as trial:
        for ending in ("", JOURNAL):
            with open(path + ending, "rb") as source, open(trial + ending, "wb", opener=_private) as copy:
                shutil.copyfileobj(source, copy)
        try:
            _play(trial)
        except (checksums.Damaged, NoCampaign):
            return False
        with closing(OnDisk(trial)) as file:
            return is_whole(file)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _play(path: str) -> None:
    with plain_errors(path), closing(connect(path)) as db:
        db.execute("PRAGMA user_version")
