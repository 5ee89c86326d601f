"""One wait can hold any number of events. What a page shows of such an entry is kept ready beside it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

from boline.dice.cup import Thrown
from boline.dice.source import EVERYONE, REFEREE
from boline.world.events import Event

T = TypeVar("T")

MOST_EVENTS = 60
LONG_ENTRY = 200
"""An entry with more events than this has excerpts."""


class Excerpt(Struct, frozen=True):
    events: list[Event]
    rolls: list[Thrown]
    left_off: int


def most_telling(events: list[Event]) -> list[Event]:
    """The deed itself, then news, then wages; of each, the latest. They keep their order."""
    ranks = [(event.kind != "purse") + 2 * (not event.fell_due) for event in events]
    return [events[place] for place in sorted(sorted(range(len(events)), key=ranks.__getitem__)[-MOST_EVENTS:])]


def excerpts_of(events: list[Event], rolls: list[Thrown]) -> Iterator[tuple[str, Excerpt]]:
    """One for each viewer, each ledger and the party's story. A viewer who has none of her own gets everyone's."""
    told, shown = _places(each.audience for each in events), _places(each.seen_by for each in rolls)
    for viewer in sorted({REFEREE, EVERYONE, *told, *shown}):
        seen = _seen(events, told, viewer)
        kept = most_telling(seen)
        yield f"told {viewer}", Excerpt(kept, _seen(rolls, shown, viewer), len(seen) - len(kept))
    public = [event for event in events if event.reach == "party"]
    yield "party", Excerpt(public[-MOST_EVENTS:], [], len(public[:-MOST_EVENTS]))
    ledgers: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        for topic in ("purse", f"purse {event.about}") if event.kind == "purse" else ():
            ledgers[topic].append(event)
    for topic, rows in ledgers.items():
        yield topic, Excerpt(rows[-MOST_EVENTS:], [], max(0, len(rows) - MOST_EVENTS))


def _places(audiences: Iterable[Sequence[int]]) -> dict[int, list[int]]:
    places: dict[int, list[int]] = {}
    for place, audience in enumerate(audiences):
        for viewer in audience:
            places.setdefault(viewer, []).append(place)
    return places


def _seen(things: list[T], places: dict[int, list[int]], viewer: int) -> list[T]:
    if viewer == REFEREE:
        return things
    return [things[place] for place in sorted({*places.get(viewer, ()), *places.get(EVERYONE, ())})]
