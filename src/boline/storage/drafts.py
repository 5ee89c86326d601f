"""New files, which appear whole or not at all, and never in another's place."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boline.errors import Refusal

JOURNAL = "-journal"
UNFINISHED = "boline-unfinished-"


@contextmanager
def new_file(path: str) -> Iterator[str]:
    """Gives an empty draft to fill, which then takes the name `path`. A killed writer leaves only the draft."""
    _require_free(path)
    try:
        with scratch_file(path) as draft:
            yield draft
            _publish(draft, path)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as fault:
        raise Refusal(f"{path} cannot be created: {fault.strerror}.") from None


@contextmanager
def scratch_file(beside: str) -> Iterator[str]:
    """An empty file that only its owner can read, which is removed afterwards with any working file of its own."""
    draft = os.path.join(os.path.dirname(beside), UNFINISHED + os.urandom(6).hex())
    _claim(draft)
    try:
        yield draft
    finally:
        for name in (draft, draft + JOURNAL):
            with suppress(OSError):
                os.remove(name)


def touch(path: str) -> None:
    _claim(path)
    _flush_folder(path)


def _require_free(path: str) -> None:
    if os.path.lexists(path):
        raise _taken(path)
    # SQLite plays a file of that name back into the campaign beside it, and then deletes it.
    if os.path.lexists(path + JOURNAL):
        raise Refusal(f"{path}{JOURNAL} is left from an earlier file, and would damage this one; choose another name.")
    if path.endswith(JOURNAL) and os.path.lexists(path.removesuffix(JOURNAL)):
        raise Refusal(f"{path} is the name of a campaign's working file, which gets deleted; choose another name.")


def _taken(path: str) -> Refusal:
    return Refusal(f"{path} already exists, and Boline never overwrites a file; choose another name.")


def _claim(path: str) -> None:
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))


def _publish(draft: str, path: str) -> None:
    _flush(draft, os.O_RDWR)
    try:
        os.link(draft, path)
    except (OSError, AttributeError):
        # A memory stick or a browser has no hard links, and a rename alone would overwrite.
        _claim(path)
        os.replace(draft, path)
    _flush_folder(path)


def _flush_folder(path: str) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        _flush(os.path.dirname(path) or ".", os.O_RDONLY)


def _flush(path: str, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # There fsync stops at the drive's cache. Some volumes, such as network shares, can do no better.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
