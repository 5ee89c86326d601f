"""What happened and who was told, and the questions that wait for the referee."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, structs

from boline.dice.source import REFEREE, is_seen
from boline.text import Parts, Tag, join, lines_of, message, parts_in, restored
from boline.world.calendar import Calendar, iso_date, time_of
from boline.world.records import Record

Fact = str | bool | int | float | None
Reach = Literal["", "player", "party"]
EFFECT_ENDED = "effect-ended"
"""A kind of event that the journal indexes, and that the pages list apart."""
SEASON, STANDSTILL = "season", "standstill"
"""The kinds of event that sum up a long wait."""
MARK = message(Tag("[referee]", "secret"), " ")


class Event(Struct, frozen=True, omit_defaults=True):
    """Something that happened. Its words are stored, since wording it again later could give a secret away."""

    kind: str
    text: str
    at: int
    audience: tuple[int, ...] = ()
    """The characters who were told, whether or not they have players."""
    about: int | None = None
    fell_due: bool = False
    facts: dict[str, Fact] = {}
    reach: Reach = ""
    """Whether a player was told, or it was done before the whole party. Roles may change later, and this does not."""
    gist: str = ""
    """How the party's story tells it, if not in the same words."""
    parts: Parts = ()
    fact_parts: dict[str, Parts] = {}
    """The parts of the text and of each fact, where they are more than plain text."""

    @property
    def message(self) -> str:
        return restored(self.text, self.parts)

    def fact_message(self, key: str) -> str:
        return restored(str(self.facts.get(key) or ""), self.fact_parts.get(key, ()))

    @property
    def secret(self) -> bool:
        """Whether no player was told."""
        return not self.reach


def marked(text: str, secret: object = True) -> str:
    """Put the referee's mark on each line of a secret, after its indent, so that none of them is read aloud."""

    def mark(line: str) -> str:
        first, *rest = parts_in(line) or [line]
        indent = " " * (len(line) - len(line.lstrip(" ")))
        bare = message(first.lstrip(" ") if isinstance(first, str) else first, *rest)
        return message(indent, MARK, bare) if bare and parts_in(bare)[:1] != parts_in(MARK)[:1] else line

    return join("\n", map(mark, lines_of(text))) if secret else text


def seen_events(events: Iterable[Event], viewer: int) -> list[Event]:
    """The events that a viewer was told. What an NPC was told is no secret from a player who now plays that NPC."""
    if viewer == REFEREE:
        return list(events)
    seen = (event for event in events if is_seen(viewer, event.audience))
    return [structs.replace(event, reach="player") if event.secret else event for event in seen]


class EventView(Struct, frozen=True):
    kind: str
    text: str
    date: str
    time: str
    secret: bool
    """No player was told."""
    facts: dict[str, Fact]
    struck: bool = False


def event_view(event: Event, calendar: Calendar, *, struck: bool = False) -> EventView:
    date, time = iso_date(event.at, calendar), time_of(event.at)
    return EventView(event.kind, event.message, date, time, event.secret, event.facts, struck)


class AwaitsReferee(Exception):
    """A player's act affects someone else, so it goes to the referee. The message completes the sentence "It ..."."""


class Proposal(Struct, omit_defaults=True):
    """A stored command, which is carried out when the referee answers with its `word`."""

    command: str
    fields: dict[str, Any]
    faces: dict[str, list[int]] = {}
    word: str = "yes"
    refusal: str = ""
    """What the player who asked is told if the referee says no."""
    refusal_parts: Parts = ()
    reason: str = ""
    """If it is a player's own act, why it needs permission. It completes the sentence "It ..."."""
    ask: bool = False
    """Whether the player is to be asked for its dice."""
    allowed: bool = False
    """The referee has said yes, and it waits for those dice."""
    force: bool = False
    numbered: dict[str, int] = {}
    """The id of each thing that it names by number, like "Rod#2", since numbers change and differ between viewers."""

    def refuse_with(self, text: str) -> None:
        self.refusal, self.refusal_parts = str(text), parts_in(text)


class Ruling(Record, kw_only=True):
    kind = "ruling"

    number: int
    at: int
    text: str
    proposal: Proposal | None = None
    topic: str = ""
    """Identifies a question that must not be asked twice, or that can lapse."""
    effect: int | None = None
    """The id of the curse effect to which the answer will be attached."""
    asked: bool = False
    """A player asked, and so hears the answer."""
    parts: Parts = ()

    @property
    def message(self) -> str:
        return restored(self.text, self.parts)

    @property
    def yes_or_no(self) -> bool:
        return self.proposal is not None and self.proposal.word == "yes"
