"""The campaign's past: one entry for each action, with what is needed to take it back."""

from collections.abc import Iterator

from msgspec import Raw, Struct, json

from boline.dice.cup import Thrown
from boline.storage.file import CampaignFile
from boline.storage.seals import seal, set_state, state, unsealed
from boline.world.events import Event
from boline.world.records import decode

Bodies = list[tuple[str, int, Raw]]
"""Records by kind and id, as they stood on the other side of an entry. `ABSENT` is one that did not exist."""
ABSENT = Raw(b"null")

FOR_EVER = 2**62
_RETALLY = "UPDATE state SET tally = tally + ? - (SELECT changes_seal FROM entries WHERE id = ?)"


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
        return state(self._db, "head")

    @property
    def last(self) -> int:
        return int(self._db.execute("SELECT ifnull(max(id), 0) FROM entries").fetchone()[0])

    def move_head(self, number: int) -> None:
        set_state(self._db, "head", number)

    def append(self, entry: Entry, bodies: Bodies) -> None:
        number = self.head + 1
        for undone in range(number, self.last + 1):
            self._drop(undone)
        body, changes = json.encode(entry), json.encode(bodies)
        changes_seal = seal("undo", number, changes)
        self._db.execute("UPDATE state SET head = head + 1, tally = tally + 1 + ?", (changes_seal,))
        row = (number, entry.ended, body, changes, seal("entry", number, body), changes_seal, number)
        self._db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._db.executemany("INSERT INTO topics VALUES (?, ?)", [(topic, number) for topic in entry.topics()])

    def entry(self, number: int) -> tuple[Entry, Bodies]:
        row = self._db.execute("SELECT body, seal, changes, changes_seal FROM entries WHERE id = ?", (number,))
        body, its_seal, changes, changes_seal = row.fetchone() or (None,) * 4
        entry = decode(unsealed("entry", number, body, its_seal), Entry)
        return entry, decode(unsealed("undo", number, changes, changes_seal), Bodies)

    def set_bodies(self, number: int, bodies: Bodies) -> None:
        changes = json.encode(bodies)
        changes_seal = seal("undo", number, changes)
        self._db.execute(_RETALLY, (changes_seal, number))
        self._db.execute(
            "UPDATE entries SET changes = ?, changes_seal = ? WHERE id = ?", (changes, changes_seal, number)
        )

    def filing(self) -> dict[int, tuple[int, set[str]]]:
        """The time and the topics under which each entry is filed."""
        filing = {number: (ended, set[str]()) for number, ended in self._db.execute("SELECT id, ended FROM entries")}
        for topic, number in self._db.execute("SELECT topic, entry FROM topics"):
            filing.setdefault(number, (0, set()))[1].add(topic)
        return filing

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
        page = f"{numbers} ORDER BY 1 DESC LIMIT ? OFFSET ?"
        query = f"SELECT id, body, seal FROM entries WHERE id IN ({page}) ORDER BY id DESC"
        for number, body, its_seal in self._db.execute(query, (*values, last, skip)):
            yield number, decode(unsealed("entry", number, body, its_seal), Entry)

    def _drop(self, number: int) -> None:
        topics = [(topic, number) for topic in self.entry(number)[0].topics()]
        self._db.executemany("DELETE FROM topics WHERE topic = ? AND entry = ?", topics)
        self._db.execute(_RETALLY, (0, number))
        self._db.execute("DELETE FROM entries WHERE id = ?", (number,))
