"""The campaign's past: one entry for each action, with what is needed to take it back."""

from collections.abc import Iterator

from msgspec import Raw, Struct, json

from boline.dice.cup import Thrown
from boline.storage.file import CampaignFile
from boline.world.events import Event
from boline.world.records import decode

Bodies = list[tuple[str, int, Raw]]
"""Records by kind and id, as they stood on the other side of an entry. `ABSENT` is one that did not exist."""
ABSENT = Raw(b"null")

FOR_EVER = 2**62


class Entry(Struct, frozen=True, omit_defaults=True):
    command: str
    began: int
    ended: int
    events: list[Event] = []
    rolls: list[Thrown] = []
    player: str = ""
    """Whose player gave the command, if the referee did not."""

    def topics(self) -> set[str]:
        """The headings under which it is indexed, so that no reader goes through the whole history."""
        topics: set[str] = set()
        for event in self.events:
            topics.update(f"told {viewer}" for viewer in event.audience)
            if event.about is not None and not event.audience:
                topics.add(f"secret {event.about}")
            if event.kind == "purse":
                topics.update(("purse", f"purse {event.about}"))
        return topics


class Journal:
    """Entries are numbered from 1 without gaps."""

    def __init__(self, file: CampaignFile) -> None:
        self._db = file.db

    @property
    def head(self) -> int:
        """The number of the last entry that stands. Any after it have been undone."""
        return int(self._db.execute("SELECT head FROM state").fetchone()[0])

    @property
    def last(self) -> int:
        return int(self._db.execute("SELECT ifnull(max(id), 0) FROM entries").fetchone()[0])

    def move_head(self, number: int) -> None:
        self._db.execute("UPDATE state SET head = ?", (number,))

    def append(self, entry: Entry, bodies: Bodies) -> None:
        number = self.head + 1
        for undone, body in self._db.execute("SELECT id, body FROM entries WHERE id >= ?", (number,)).fetchall():
            topics = [(topic, undone) for topic in decode(body, Entry).topics()]
            self._db.executemany("DELETE FROM topics WHERE topic = ? AND entry = ?", topics)
            self._db.execute("DELETE FROM entries WHERE id = ?", (undone,))
        row = (number, entry.ended, json.encode(entry), json.encode(bodies))
        self._db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
        self._db.executemany("INSERT INTO topics VALUES (?, ?)", [(topic, number) for topic in entry.topics()])
        self.move_head(number)

    def entry(self, number: int) -> tuple[Entry, Bodies]:
        row = self._db.execute("SELECT body, changes FROM entries WHERE id = ?", (number,)).fetchone()
        body, changes = row or (b"", b"")
        return decode(body, Entry), decode(changes, Bodies)

    def set_bodies(self, number: int, bodies: Bodies) -> None:
        self._db.execute("UPDATE entries SET changes = ? WHERE id = ?", (json.encode(bodies), number))

    def read(
        self, topics: tuple[str, ...] = (), *, last: int = -1, skip: int = 0, since: int = 0, until: int = FOR_EVER
    ) -> Iterator[tuple[int, Entry]]:
        """Standing entries, newest first: all of them, or those under any of these topics.

        `since` and `until` are game times. The clock never runs backwards, so they mark off a run of entries.
        """
        earliest = "SELECT id FROM entries WHERE ended >= ? ORDER BY ended, id LIMIT 1"
        (first,) = self._db.execute(earliest, (since,)).fetchone() or (FOR_EVER,)
        (final,) = self._db.execute(earliest, (until,)).fetchone() or (FOR_EVER,)
        span = [first, min(final, self.head)]
        if topics:
            numbers = " UNION ".join(
                ["SELECT entry FROM topics WHERE topic = ? AND entry BETWEEN ? AND ?"] * len(topics)
            )
            values = [value for topic in topics for value in (topic, *span)]
        else:
            numbers, values = "SELECT id FROM entries WHERE id BETWEEN ? AND ?", span
        query = (
            f"SELECT id, body FROM entries WHERE id IN ({numbers} ORDER BY 1 DESC LIMIT ? OFFSET ?) ORDER BY id DESC"
        )
        for number, body in self._db.execute(query, (*values, last, skip)):
            yield number, decode(body, Entry)
