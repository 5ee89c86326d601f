"""The journal and the ledger as a viewer was told them, and the commands `log`, `ledger` and `recap`."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby, islice
from typing import Annotated, Literal

from msgspec import UNSET, Struct, UnsetType, field, structs

from boline.dice.source import EVERYONE
from boline.engine.reply import LongReply, Report, RollView, Spool, event_line, joined, routine_kinds, seen_rolls
from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_own, players
from boline.game.things.rules import seen_things
from boline.plugin.commands import about
from boline.registry import REGISTRY
from boline.storage.connection import counted
from boline.storage.journal import FOR_EVER, MOST_EVENTS, Entry, Journal, most_telling, struck_entries
from boline.storage.records import journal_of
from boline.text import Date, Option, Tag, indented, join, lines_of, listed, message, say
from boline.world import Book, Character, Event, Item, Thing, World
from boline.world.calendar import DAY, HOUR, iso_date, time_of
from boline.world.events import EFFECT_ENDED, MARK, EventView, Fact, Reach, event_view, marked, seen_events

HEADINGS: dict[Reach, str] = {"party": "What was done in the open", "player": "As the players know it between them"}
STRUCK = message(Tag("[struck]", "taken back"), " ")
_NO_ACT = {"deferred", "struck", "note", "awake", "skipped", "joined", "book", "sheet", "hurt", "healed", "shown"}
_NO_ACT |= {"effect", EFFECT_ENDED, "ordered", "approved", "season", "standstill"}

Whose = Annotated[str, about("Only this character's.", pick="character")]
Since = Annotated[str, about("The first date.")]
Until = Annotated[str, about("The last date.")]
Party = Annotated[bool, about("Only what was done in the open, which is safe to post.", referee=True)]
Pooled = Annotated[bool, about("Everything that any player knows, including secrets from the others.", referee=True)]

_TRY_PARTY = MARK + say("Few events are known to every player; --party adds what each character did openly.")


class EntryView(Struct):
    """A journal entry as a player sees it. It has no number and no command, since either could reveal a secret."""

    date: str
    long_date: str
    time: str
    lines: list[str]
    events: list[EventView]
    rolls: list[RollView]
    struck: bool
    back: int | None
    """For one of a player's latest acts, the number by which `strike` asks to take it back."""
    left_off: int | UnsetType
    """In an excerpt, how many more events the viewer was told."""


class EntryTruth(EntryView):
    """A journal entry as the referee sees it."""

    number: int
    command: str
    player: str
    struck_by: int | None


class LedgerRow(Struct):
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


def excerpts(world: World, about: Character | None = None, *, last: int, skip: int = 0) -> list[EntryView]:
    """The log for a page, oldest first. One wait can hold any number of events, so each entry shows only some."""
    return list(entries_back(world, about, last=last, skip=skip, brief=True, routine=False))[::-1]


def entries_back(
    world: World, about: Character | None = None, *, last: int, skip: int = 0, brief: bool = False, routine: bool = True
) -> Iterator[EntryView]:
    """The entries that the viewer can see, newest first. `last` and `skip` count back from the newest of them.

    `brief` shows only the main events of each, and without `routine` what comes round every day is left out.
    """
    journal, struck, backs = journal_of(world), struck_entries(world), count(1)
    for number in journal.numbers(_topics(world, about), last=last, skip=skip):
        entry, left_off = journal.excerpt(number, *([f"told {world.viewer}", f"told {EVERYONE}"] if brief else []))
        events = seen_events(entry.events, world.viewer)
        if not routine and (unsaid := routine_kinds(events, seen_rolls(entry.rolls, world.viewer))):
            events = [event for event in events if not (event.fell_due and event.kind in unsaid)]
            entry = structs.replace(entry, rolls=[roll for roll in entry.rolls if roll.name not in unsaid])
        if events or world.refereeing:
            shown = most_telling(events) if brief else events
            view = _entry_view(world, number, structs.replace(entry, events=shown), struck.get(number), brief)
            view.left_off = left_off + len(events) - len(shown) or UNSET
            if world.needs_approval and not skip and number not in struck and _is_own_act(world, entry):
                view.back = next(backs)
            yield view


def endings_since(world: World, since: int) -> Iterator[EventView]:
    """The ends of effects in entries that reach this minute, newest first. One over an hour before it is not news.

    The common view has all that was done before the party. It goes by time, which no secret entry can push it out of.
    """
    journal, struck, common = journal_of(world), struck_entries(world), world.viewer == EVERYONE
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


def own_acts(world: World) -> Iterator[tuple[int, Entry]]:
    """The entries that the viewing player could ask to take back, newest first."""
    struck = struck_entries(world)
    told = journal_of(world).read((f"told {world.viewer}",))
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


def story(world: World, since: int, until: int, reach: Reach = "") -> Iterator[EventView]:
    """What is worth telling of a span, oldest first: as the viewer knows it, or else all of that with this `reach`."""
    journal, struck = journal_of(world), struck_entries(world)
    numbers = sorted(journal.numbers(_topics(world), since=since, until=until))
    for number in counted(numbers, "Telling the story", len(numbers)):
        for event in seen_events(journal.whole(number).events, world.viewer):
            reaches = not reach or event.reach in ("party", reach)
            if reaches and since <= event.at < until and event.kind not in REGISTRY.routine:
                told = _as_party_tells(event) if reach == "party" else event
                yield event_view(told, world.settings.calendar, struck=_is_struck(event, struck.get(number)))


def knowledge_heading(world: World) -> str:
    """The line that says whose knowledge a player's recap or chronicle holds."""
    knower = "every player" if world.viewer == EVERYONE else world.character(world.viewer).name
    return f"As {knower} knows it"


def _entry_view(world: World, number: int, entry: Entry, struck_by: int | None, for_page: bool) -> EntryView:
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
        back=None,
        left_off=UNSET,
    )
    if not world.refereeing:
        return view
    command = entry.act() if for_page else entry.command
    return EntryTruth(**structs.asdict(view), number=number, command=command, player=entry.player, struck_by=struck_by)


def ledger(world: World, whose: Character | None = None, last: int | None = None) -> Spool[LedgerRow]:
    """The `last` rows of the ledger, oldest first."""
    return Spool(islice(rows_back(world, whose), last), backwards=True)


def rows_back(world: World, whose: Character | None = None) -> Iterator[LedgerRow]:
    """The ledger, newest first. A player gets only the player's own purse."""
    if not world.refereeing:
        if world.viewer == EVERYONE or (whose and whose.id != world.viewer):
            raise Refusal("A ledger is for its own player, or the referee.")
        whose = world.character(world.viewer)
    journal, struck, topic = journal_of(world), struck_entries(world), f"purse {whose.id}" if whose else "purse"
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


def reach_of(party: bool, pooled: bool) -> Reach:
    """Which events the options --party and --pooled ask for. With neither, the viewer's own knowledge decides."""
    return "player" if pooled else "party" if party else ""


def span_of(world: World, since: str, until: str, earliest: int = 0) -> tuple[int, int]:
    """The minutes from the start of the date --from to the end of the date --to. Either may be empty."""
    start = world.midnight(since) if since else earliest
    end = world.midnight(until) + DAY if until else FOR_EVER
    if end <= start:
        raise Refusal(say("The span ends on {}, before it begins; give an earlier --from.", Date(until)))
    return start, end


class Log(Report, frozen=True):
    """Show the journal of actions, with their dice and modifiers."""

    usage = "log [NAME...]"
    example = "log Greta --last 5"
    players = True

    name: Whose = ""
    last: Annotated[int, about("How many entries, counting back from the newest.", 1, 10_000_000)] = 30
    skip: Annotated[int, about("How many of the newest entries to skip.", 0, 10_000_000)] = 0
    all: Annotated[bool, about("The whole journal, including routine events.")] = False
    routine: Annotated[bool, about("Include daily events, like a pool rolled at dawn.")] = False

    def report(self, world: World) -> LongReply[dict[Literal["entries"], Iterable[EntryView]]]:
        whose = find_own(world, self.name) if self.name else None
        last, routine = -1 if self.all else self.last, self.all or self.routine
        back = entries_back(world, whose, last=last, skip=self.skip, routine=routine)
        entries = Spool(back, backwards=True)
        text = joined(join("\n", _entry_lines(entry)) for entry in counted(entries, "Writing", len(entries)))
        return LongReply(text if entries else ["Nothing has happened yet."], {"entries": entries})


class Ledger(Report, frozen=True):
    """Show the money that has been earned and spent."""

    usage = "ledger [NAME...]"
    example = "ledger Greta"
    players = True

    name: Whose = ""
    last: Annotated[int, about("How many rows, counting back from the newest.", 1, 10_000_000)] = 50
    all: Annotated[bool, about("The whole ledger.")] = False

    def report(self, world: World) -> LongReply[dict[Literal["rows"], Iterable[LedgerRow]]]:
        whose = find_own(world, self.name) if self.name else None
        rows = ledger(world, whose, last=None if self.all else self.last)
        width = max(len(str(name)) for name in chain(["Who"], (row.character for row in rows)))

        def line(row: LedgerRow) -> str:
            # A marked date is for a page to spell out. Marking every date of a whole ledger would be slow.
            date = row.date if self.all else Date(row.date)
            figures = f"  {row.character:{width}}  {row.amount:+13,.2f}  {row.balance:13,.2f}  "
            return message(date, figures, MARK if row.secret else "", STRUCK if row.struck else "", str(row.reason))

        heading = f"{'Date':10}  {'Who':{width}}  {world.base.coin:>13}  {'Purse':>13}  For"
        return LongReply(joined(chain([heading], map(line, rows)) if rows else ["No money has moved."]), {"rows": rows})


def merge_rolls(rolls: list[RollView]) -> list[RollView]:
    """Merge each run of the same roll into one roll with all the results."""
    runs = groupby(rolls, lambda roll: structs.replace(roll, faces=()))
    return [structs.replace(kind, faces=tuple(face for roll in run for face in roll.faces)) for kind, run in runs]


def _entry_lines(entry: EntryView) -> list[str]:
    heading = f"{entry.long_date}, {entry.time}"
    if isinstance(entry, EntryTruth):
        heading = f"{entry.number}. {heading}: {entry.command}{f' (by {entry.player})' if entry.player else ''}"
        heading += f" [struck by {entry.struck_by}]" if entry.struck else ""
    lines = [STRUCK + line if event.struck else line for event, line in zip(entry.events, entry.lines, strict=True)]
    heading += say(" (`strike {}` asks to take it back)", entry.back) if entry.back else ""
    dice = [f"Dice: {'; '.join(map(str, merge_rolls(entry.rolls)))}"] if entry.rolls else []
    if isinstance(entry, EntryTruth):
        secrets = [event.secret for event in entry.events]
        heading, dice = marked(heading, all(secrets)), [marked(line, any(secrets)) for line in dice]
    return [heading, *indented(lines + dice)]


class Recap(Report, frozen=True):
    """Summarise recent days, ready to paste into a chat. The heading says whose knowledge it uses."""

    usage = "recap [NAME...]"
    example = "recap --party --days 21"
    players = True
    verbatim = True

    name: Annotated[str, about("Whose knowledge to use. By default, what every player knows.", pick="character")] = ""
    days: Annotated[int, about("How many days back, if --from is not given.", 1, 40_000)] = 7
    since: Since = field(default="", name="from")
    until: Until = field(default="", name="to")
    party: Party = False
    pooled: Pooled = False

    def report(self, world: World) -> LongReply[dict[Literal["events"], Iterable[EventView]]]:
        if (reach := reach_of(self.party, self.pooled)) and self.name:
            raise Misuse(say("`recap` takes a name or {}, not both.", Option("--pooled" if self.pooled else "--party")))
        since, until = span_of(world, self.since, self.until, world.now - self.days * DAY)
        viewer = EVERYONE if world.refereeing else world.viewer
        if whose_story := find_own(world, self.name) if self.name else None:
            viewer = whose_story.id
        known = world.seen_by(viewer)
        told = story(world if reach else known, since, until, reach)
        if reach:
            told = (_without_working(event) for event in told if event.kind not in REGISTRY.bookkeeping)
        events = Spool(told)
        whose = HEADINGS[reach] if reach else knowledge_heading(known)
        span = f"{world.date(since)} to {world.date(max(since, min(until - 1, world.now)))}"
        closing = ["", *_closing_lines(known)] if viewer == EVERYONE else []
        if world.refereeing and not (self.name or reach) and all(each.kind in REGISTRY.bookkeeping for each in events):
            closing += ["", _TRY_PARTY]
        days = _lines_by_day(world, events) if events else ["", "Nothing to tell."]
        lines = chain([f"{world.settings.title}, {span}", f"{whose}."], days, closing)
        secret = world.refereeing and whose_story and whose_story.npc
        return LongReply(joined(marked(line, secret) for line in lines), {"events": events})


def _without_working(event: EventView) -> EventView:
    """An event's first line says what happened, and any others give its dice. A note is kept whole."""
    return event if event.kind == "note" else structs.replace(event, text=lines_of(event.text)[0])


def _lines_by_day(world: World, events: Iterable[EventView]) -> Iterator[str]:
    for date, told in groupby(events, lambda event: event.date):
        yield from ("", world.date(world.midnight(date)))
        yield from (message("- ", STRUCK if event.struck else "", event.text) for event in told)


def _closing_lines(known: World) -> list[str]:
    """The date, the party and its things, as every player knows them."""
    kinds: tuple[type[Thing], ...] = (Book, Item)
    named = {
        "The party": [character.name for character in players(known)],
        "Seen by all": [thing.name for thing in seen_things(known, *kinds)],
    }
    return [
        f"It is now {known.date_and_time()}.",
        *(f"{label}: {listed(names)}." for label, names in named.items() if names),
    ]
