"""The journal and the ledger, as a viewer was told them."""

from collections.abc import Iterator
from itertools import count

from msgspec import Struct, structs

from boline.dice.source import EVERYONE
from boline.engine.reply import EventView, RollView, event_line, event_view, seen_events, seen_rolls
from boline.errors import Refusal
from boline.plugin.system import registry_of
from boline.storage.journal import FOR_EVER, Entry, Journal
from boline.world.calendar import iso_date, time_of
from boline.world.characters import Character
from boline.world.events import Event, Fact, Reach
from boline.world.strikes import struck_entries
from boline.world.world import World

HEADINGS: dict[Reach, str] = {"party": "What was done in the open", "player": "As the players know it between them"}
STRUCK = "[struck] "
_NO_ACT = ("deferred", "struck", "note", "awake", "skipped")


class EntryView(Struct, kw_only=True):
    """A player's has no number and no command: either would tell of what the player was not told."""

    date: str
    long_date: str
    time: str
    lines: list[str]
    events: list[EventView]
    rolls: list[RollView]
    struck: bool
    back: int | None = None
    """For one of a player's latest acts, the number by which `strike` asks to take it back."""


class EntryTruth(EntryView, kw_only=True):
    number: int
    command: str
    player: str
    struck_by: int | None


class LedgerRow(Struct, kw_only=True):
    date: str
    time: str
    character: Fact
    amount: Fact
    balance: Fact
    reason: Fact
    struck: bool
    """It has been taken back, by a later row."""


def log(
    world: World,
    journal: Journal,
    about: Character | None = None,
    *,
    last: int = -1,
    skip: int = 0,
    since: int = 0,
    until: int = FOR_EVER,
) -> list[EntryView]:
    """Oldest first. `last` and `skip` count back from the newest entry that this viewer can see."""
    if not world.refereeing:
        topics: tuple[str, ...] = (f"told {world.viewer}", f"told {EVERYONE}")
    else:
        topics = (f"told {about.id}", f"secret {about.id}") if about else ()
    views, struck, backs = [], struck_entries(world), count(1)
    for number, entry in journal.read(topics, last=last, skip=skip, since=since, until=until):
        within = structs.replace(entry, events=[event for event in entry.events if since <= event.at < until])
        if seen_events(within.events, world.viewer) or (world.refereeing and not entry.events):
            views.append(_entry_view(world, number, within, struck.get(number)))
            if not skip and until == FOR_EVER and number not in struck and _is_own_act(world, entry):
                views[-1].back = next(backs)
    return views[::-1]


def own_acts(world: World, journal: Journal) -> Iterator[tuple[int, Entry]]:
    """What a player could ask to take back, newest first."""
    struck = struck_entries(world)
    told = journal.read((f"told {world.viewer}",))
    return ((number, entry) for number, entry in told if number not in struck and _is_own_act(world, entry))


def _is_own_act(world: World, entry: Entry) -> bool:
    """Whoever typed it, unless that was another player."""
    own = [each for each in seen_events(entry.events, world.viewer) if each.about == world.viewer and not each.fell_due]
    if not own or all(event.kind in _NO_ACT or entry.events[0].kind == "struck" for event in own):
        return False
    return entry.player in ("", world.character(world.viewer).name)


def _is_struck(event: Event, by: int | None) -> bool:
    """What fell due meanwhile stands."""
    return by is not None and not event.fell_due


def story(world: World, journal: Journal, since: int, until: int, reach: Reach = "") -> list[EventView]:
    """What is worth telling of a span, oldest first: as the viewer knows it, or else all that had this `reach`."""
    if reach:
        events = _party_events(world, journal, since, until, reach)
    else:
        events = [event for entry in log(world, journal, since=since, until=until) for event in entry.events]
    return [event for event in events if event.kind not in registry_of(world).routine]


def whose_knowledge(world: World) -> str:
    """For any viewer but the referee."""
    knower = "every player" if world.viewer == EVERYONE else world.character(world.viewer).name
    return f"As {knower} knows it"


def _party_events(world: World, journal: Journal, since: int, until: int, reach: Reach) -> list[EventView]:
    """Each player is told only a part of this, so only the referee may ask."""
    if not world.refereeing:
        raise Refusal("What the other players were told is for the referee.")
    struck, views = struck_entries(world), []
    for number, entry in journal.read(since=since, until=until):
        for event in reversed(entry.events):
            if since <= event.at < until and event.reach in ("party", reach):
                told = structs.replace(event, text=event.gist or event.text, facts={}) if reach == "party" else event
                views.append(event_view(told, world.settings.calendar, struck=_is_struck(event, struck.get(number))))
    return views[::-1]


def _entry_view(world: World, number: int, entry: Entry, struck_by: int | None) -> EntryView:
    events, calendar = seen_events(entry.events, world.viewer), world.settings.calendar
    at = entry.began if world.refereeing else events[-1].at
    views = [event_view(event, calendar, struck=_is_struck(event, struck_by)) for event in events]
    view = EntryView(
        date=iso_date(at, calendar),
        long_date=world.date(at),
        time=time_of(at),
        lines=[event_line(event, calendar) for event in events],
        events=views,
        rolls=seen_rolls(entry.rolls, world.viewer),
        struck=struck_by is not None if world.refereeing else any(each.struck for each in views),
    )
    if not world.refereeing:
        return view
    return EntryTruth(
        **structs.asdict(view), number=number, command=entry.command, player=entry.player, struck_by=struck_by
    )


def ledger(world: World, journal: Journal, whose: Character | None = None, *, last: int = -1) -> list[LedgerRow]:
    """Oldest first, from the `last` entries in which money moved. A player gets only the player's own purse."""
    if not world.refereeing:
        if world.viewer == EVERYONE or (whose and whose.id != world.viewer):
            raise Refusal("A ledger is for its own player, or the referee.")
        whose = world.character(world.viewer)
    struck = struck_entries(world)
    rows = [
        LedgerRow(
            date=iso_date(event.at, world.settings.calendar),
            time=time_of(event.at),
            character=event.facts["character"],
            amount=event.facts["amount"],
            balance=event.facts["balance"],
            reason=event.facts["reason"],
            struck=_is_struck(event, struck.get(number)),
        )
        for number, entry in journal.read((f"purse {whose.id}" if whose else "purse",), last=last)
        for event in reversed(entry.events)
        if event.kind == "purse" and (not whose or event.about == whose.id)
    ]
    return rows[::-1]
