"""The journal and the ledger, as a viewer was told them."""

from collections.abc import Iterator
from itertools import count, islice

from msgspec import UNSET, Struct, UnsetType, structs

from boline.dice.source import EVERYONE
from boline.engine.reply import RollView, Spool, event_line, routine_kinds, seen_rolls
from boline.errors import Refusal
from boline.registry import REGISTRY
from boline.storage.connection import counted
from boline.storage.journal import MOST_EVENTS, Entry, Journal, most_telling, struck_entries
from boline.text import Tag, message
from boline.world import Character, Event, World
from boline.world.calendar import HOUR, iso_date, time_of
from boline.world.events import EFFECT_ENDED, EventView, Fact, Reach, event_view, seen_events

HEADINGS: dict[Reach, str] = {"party": "What was done in the open", "player": "As the players know it between them"}
STRUCK = message(Tag("[struck]", "taken back"), " ")
_NO_ACT = {"deferred", "struck", "note", "awake", "skipped", "joined", "book", "sheet", "hurt", "healed", "shown"}
_NO_ACT |= {"effect", EFFECT_ENDED, "ordered", "approved", "season", "standstill"}


class EntryView(Struct, kw_only=True):
    """A journal entry as a player sees it. It has no number and no command, since either could reveal a secret."""

    date: str
    long_date: str
    time: str
    lines: list[str]
    events: list[EventView]
    rolls: list[RollView]
    struck: bool
    back: int | None = None
    """For one of a player's latest acts, the number by which `strike` asks to take it back."""
    left_off: int | UnsetType = UNSET
    """In an excerpt, how many more events the viewer was told."""


class EntryTruth(EntryView, kw_only=True):
    """A journal entry as the referee sees it."""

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
    secret: bool
    """No player was told."""


def excerpts(
    world: World, journal: Journal, about: Character | None = None, *, last: int, skip: int = 0
) -> list[EntryView]:
    """The log for a page, oldest first. One wait can hold any number of events, so each entry shows only some."""
    return list(entries_back(world, journal, about, last=last, skip=skip, brief=True, routine=False))[::-1]


def entries_back(
    world: World,
    journal: Journal,
    about: Character | None = None,
    *,
    last: int = -1,
    skip: int = 0,
    brief: bool = False,
    routine: bool = True,
) -> Iterator[EntryView]:
    """The entries that the viewer can see, newest first. `last` and `skip` count back from the newest of them.

    `brief` shows only the main events of each, and without `routine` what comes round every day is left out.
    """
    struck, backs = struck_entries(world), count(1)
    for number in journal.numbers(_topics(world, about), last=last, skip=skip):
        entry, left_off = journal.excerpt(number, *([f"told {world.viewer}", f"told {EVERYONE}"] if brief else []))
        events = seen_events(entry.events, world.viewer)
        if not routine and (unsaid := routine_kinds(events, seen_rolls(entry.rolls, world.viewer))):
            events = [event for event in events if not (event.fell_due and event.kind in unsaid)]
            entry = structs.replace(entry, rolls=[roll for roll in entry.rolls if roll.name not in unsaid])
        if events or world.refereeing:
            shown = most_telling(events) if brief else events
            view = _entry_view(world, number, structs.replace(entry, events=shown), struck.get(number))
            view.left_off = left_off + len(events) - len(shown) or UNSET
            if world.needs_approval and not skip and number not in struck and _is_own_act(world, entry):
                view.back = next(backs)
            yield view


def endings_since(world: World, journal: Journal, since: int) -> Iterator[EventView]:
    """The ends of effects in entries that reach this minute, newest first. One over an hour before it is not news.

    The common view has all that was done before the party. It goes by time, which no secret entry can push it out of.
    """
    struck, common = struck_entries(world), world.viewer == EVERYONE
    topics = ("ended party",) if common else (f"ended {world.viewer}", f"ended {EVERYONE}")
    for number in journal.numbers(topics, since=since):
        if common:
            events = [each for each in journal.excerpt(number, "party")[0].events if each.reach == "party"]
            events = [_as_party_tells(each) for each in events[-MOST_EVENTS:]]
        else:
            entry, _ = journal.excerpt(number, f"told {world.viewer}", f"told {EVERYONE}")
            events = most_telling(seen_events(entry.events, world.viewer))
        for event in reversed(events):
            if event.kind == EFFECT_ENDED and event.at >= since - HOUR and not _is_struck(event, struck.get(number)):
                yield event_view(event, world.settings.calendar)


def _as_party_tells(event: Event) -> Event:
    return structs.replace(event, text=event.gist or event.text, facts={}, fact_parts={})


def _topics(world: World, about: Character | None = None) -> tuple[str, ...]:
    if not world.refereeing:
        return f"told {world.viewer}", f"told {EVERYONE}"
    return (f"told {about.id}", f"secret {about.id}") if about else ()


def own_acts(world: World, journal: Journal) -> Iterator[tuple[int, Entry]]:
    """The entries that the viewing player could ask to take back, newest first."""
    struck = struck_entries(world)
    told = journal.read((f"told {world.viewer}",))
    return ((number, entry) for number, entry in told if number not in struck and _is_own_act(world, entry))


def _is_own_act(world: World, entry: Entry) -> bool:
    """Whether the viewer's character did it. This goes by the events, because the command may be a secret."""
    if world.viewer == EVERYONE or entry.player not in ("", world.character(world.viewer).name):
        return False
    told = (each for each in entry.events if world.viewer in each.audience and not each.fell_due)
    # A gift is about its taker, and is its giver's act.
    own = (each for each in told if (each.about == world.viewer) != (each.kind == "received"))
    return any(is_an_act(event.kind) for event in own) and entry.events[0].kind != "struck"


def is_an_act(kind: str) -> bool:
    """Whether an event of this kind is something that its subject did."""
    return kind not in _NO_ACT


def _is_struck(event: Event, by: int | None) -> bool:
    """Whether an event is taken back with its entry. One that merely fell due during the entry is not."""
    return by is not None and not event.fell_due


def story(world: World, journal: Journal, since: int, until: int, reach: Reach = "") -> Iterator[EventView]:
    """What is worth telling of a span, oldest first: as the viewer knows it, or else all of that with this `reach`."""
    struck, routine = struck_entries(world), REGISTRY.routine
    numbers = sorted(journal.numbers(_topics(world), since=since, until=until))
    for number in counted(numbers, "Telling the story", len(numbers)):
        for event in seen_events(journal.whole(number).events, world.viewer):
            reaches = not reach or event.reach in ("party", reach)
            if reaches and since <= event.at < until and event.kind not in routine:
                told = _as_party_tells(event) if reach == "party" else event
                yield event_view(told, world.settings.calendar, struck=_is_struck(event, struck.get(number)))


def knowledge_heading(world: World) -> str:
    """The line that says whose knowledge a player's recap or chronicle holds."""
    knower = "every player" if world.viewer == EVERYONE else world.character(world.viewer).name
    return f"As {knower} knows it"


def _entry_view(world: World, number: int, entry: Entry, struck_by: int | None) -> EntryView:
    """The view of an entry whose events have already been cut down to those that are to be shown."""
    events, calendar = entry.events, world.settings.calendar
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
        **structs.asdict(view), number=number, command=entry.act(), player=entry.player, struck_by=struck_by
    )


def ledger(
    world: World, journal: Journal, whose: Character | None = None, last: int | None = None
) -> Iterator[LedgerRow]:
    """The `last` rows of the ledger, oldest first."""
    return reversed(Spool(islice(rows_back(world, journal, whose), last)))


def rows_back(world: World, journal: Journal, whose: Character | None = None) -> Iterator[LedgerRow]:
    """The ledger, newest first. A player gets only the player's own purse."""
    if not world.refereeing:
        if world.viewer == EVERYONE or (whose and whose.id != world.viewer):
            raise Refusal("A ledger is for its own player, or the referee.")
        whose = world.character(world.viewer)
    struck, topic = struck_entries(world), f"purse {whose.id}" if whose else "purse"
    return (
        LedgerRow(
            date=iso_date(event.at, world.settings.calendar),
            time=time_of(event.at),
            character=event.facts["character"],
            amount=event.facts["amount"],
            balance=event.facts["balance"],
            reason=event.facts["reason"],
            struck=_is_struck(event, struck.get(number)),
            secret=world.refereeing and event.secret,
        )
        for number in journal.numbers((topic,))
        for event in _payments_back(journal, number, topic)
    )


def _payments_back(journal: Journal, number: int, topic: str) -> Iterator[Event]:
    """An entry's payments, newest first. A long entry is read whole only if its excerpt is not enough."""

    def payments(entry: Entry) -> list[Event]:
        return [each for each in entry.events if each.kind == "purse" and topic in ("purse", f"purse {each.about}")]

    excerpt, left_off = journal.excerpt(number, topic)
    yield from reversed(payments(excerpt))
    if left_off:
        yield from reversed(payments(journal.whole(number))[:left_off])
