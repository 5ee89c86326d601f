"""The automatic copies, kept in a folder beside the campaign: naming, finding and thinning them."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from datetime import UTC, date, datetime

from msgspec import Struct

from boline.errors import Refusal
from boline.storage import format
from boline.storage.connection import OnDisk, copy_into, plain_errors
from boline.storage.drafts import UNFINISHED, new_file

FOLDER = "boline-copies"
COPY, COPIES = ".copy", ".copies"
"""Neither ends as a campaign does, so a search for campaigns to clear out passes them by."""
WAY_BACK = "`boline versions` lists the copies that were kept of it, and `boline restore 1` puts the latest back"
DAY = 24 * 3600
NEWEST_KEPT = 10
SPACING = ((14 * DAY, DAY), (112 * DAY, 7 * DAY), (float("inf"), 28 * DAY))
"""Up to each age, the span of time for which one copy stays."""
MOST_BYTES = 500 * 2**20
FEWEST = 3
SPARE_BYTES = 8 * 2**20
"""A copy never takes the last of the disk, which play needs."""
LAST_OF_THEIR_LINE = ("restore", "damaged", "gone")
"""The occasions whose copies hold play that the campaign itself no longer does."""


class Copy(Struct, frozen=True, order=True):
    kept: float
    why: str
    identity: str
    path: str


def folder_beside(path: str) -> str:
    return os.path.join(os.path.dirname(os.path.realpath(path)), FOLDER)


class Copies:
    """Those of one campaign file. Each file has a folder under its own name, and each copy says whose it is."""

    def __init__(self, path: str) -> None:
        self._top = folder_beside(path)
        self.folder = os.path.join(self._top, os.path.basename(os.path.realpath(path)) + COPIES)

    def under_this_name(self) -> list[Copy]:
        """Newest first, and of any campaign that has had the name."""
        return sorted(_copies_in(self.folder), reverse=True)

    def of(self, identity: str) -> list[Copy]:
        """Newest first, with those kept under a former name. A twin that is still there keeps its own."""
        found = []
        for folder in (os.path.join(self._top, name) for name in _names_in(self._top) if name.endswith(COPIES)):
            alike = [copy for copy in _copies_in(folder) if copy.identity == identity]
            if alike and (self._is_own(folder) or not _is_held(folder, identity)):
                found += alike
        return sorted(found, reverse=True)

    def of_the_last_holder(self) -> list[Copy]:
        """For a file that is missing or cannot say whose it is."""
        named = self.under_this_name()
        return self.of(named[0].identity) if named else []

    def has_one_from(self, day: date, identity: str) -> bool:
        return any(date.fromtimestamp(each.kept) == day for each in self.under_this_name() if each.identity == identity)

    def obstacle(self, size: int) -> str:
        """Why a copy of this many bytes cannot be kept, if it cannot."""
        from shutil import disk_usage

        nearest = next(filter(os.path.exists, (self.folder, self._top)), os.path.dirname(self._top))
        if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
            return f"No copy can be kept in {self.folder}, as Boline may not write there."
        with suppress(OSError):  # not every volume can say
            if disk_usage(nearest).free < size + SPARE_BYTES:
                return f"No copy can be kept in {self.folder}, as the disk is full."
        return ""

    def keep(self, db: sqlite3.Connection, why: str, identity: str) -> None:
        (size,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
        if obstacle := self.obstacle(size):
            raise Refusal(f"{obstacle} Nothing has changed.")
        path = self.place_for(why, identity)
        with new_file(path) as draft, plain_errors(self.folder):
            copy_into(draft, db)
        with suppress(OSError):  # another process may be thinning them too
            self._thin(identity)

    def place_for(self, why: str, identity: str) -> str:
        try:
            os.makedirs(self.folder, 0o700, exist_ok=True)
        except OSError as fault:
            raise Refusal(f"No copy can be kept in {self.folder}: {fault.strerror}. Nothing has changed.") from None
        stamp = datetime.fromtimestamp(time.time(), UTC).strftime("%Y%m%dT%H%M%S.%fZ")
        return os.path.join(self.folder, f"{stamp}-{why}-{identity}{COPY}")

    def _is_own(self, folder: str) -> bool:
        """Names that differ in case or accents may be one to the disk."""
        return os.path.exists(self.folder) and os.path.samefile(folder, self.folder)

    def _thin(self, identity: str) -> None:
        now, copies = time.time(), self.of(identity)
        staying = _within_size(_spaced(copies, now))
        drafts = [os.path.join(self.folder, name) for name in _names_in(self.folder) if name.startswith(UNFINISHED)]
        abandoned = [draft for draft in drafts if os.path.getmtime(draft) < now - DAY]
        for path in (*(copy.path for copy in copies if copy not in staying), *abandoned):
            os.remove(path)


def _is_held(folder: str, identity: str) -> bool:
    """Whether the file that a folder is named after is still this campaign, as far as can be told."""
    top, name = os.path.split(folder)
    path = os.path.join(os.path.dirname(top), name.removesuffix(COPIES))
    try:
        with plain_errors(path), closing(OnDisk(path)) as file:
            return format.identity(file.db) == identity
    except Refusal:
        return os.path.lexists(path)


def _spaced(copies: list[Copy], now: float) -> list[Copy]:
    def span(copy: Copy) -> tuple[int, float]:
        length = next(length for age, length in SPACING if now - copy.kept < age)
        return length, copy.kept // length

    earliest = {span(copy): copy for copy in copies}
    staying = {*copies[:NEWEST_KEPT], *earliest.values()}
    return [copy for copy in copies if copy in staying or copy.why in LAST_OF_THEIR_LINE]


def _within_size(copies: list[Copy]) -> list[Copy]:
    by_worth = copies[:FEWEST] + sorted(copies[FEWEST:], key=lambda copy: copy.why not in LAST_OF_THEIR_LINE)
    total = sum(os.path.getsize(copy.path) for copy in copies)
    while total > MOST_BYTES and len(by_worth) > FEWEST:
        total -= os.path.getsize(by_worth.pop().path)
    return by_worth


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _copies_in(folder: str) -> list[Copy]:
    """Any other file there is someone's own, and is left alone."""
    found = []
    for name in (name for name in _names_in(folder) if name.endswith(COPY)):
        with suppress(ValueError):
            stamp, why, identity = name.removesuffix(COPY).split("-")
            found.append(Copy(datetime.fromisoformat(stamp).timestamp(), why, identity, os.path.join(folder, name)))
    return found
