"""The commands that read the journal: `log`, `ledger` and `recap`."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Annotated, Literal

from msgspec import field, structs

from boline.dice.source import EVERYONE
from boline.engine import history
from boline.engine.campaign import Campaign, Report
from boline.engine.history import HEADINGS, STRUCK, EntryTruth, EntryView, LedgerRow
from boline.engine.reply import LongReply, RollView, Spool, joined
from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_own, players
from boline.game.things.rules import seen_things
from boline.plugin.commands import about
from boline.registry import REGISTRY
from boline.storage.connection import counted
from boline.storage.journal import FOR_EVER
from boline.text import Date, Option, indented, join, lines_of, listed, message, say
from boline.world import Book, Item, Thing, World
from boline.world.calendar import DAY
from boline.world.events import MARK, EventView, Reach, marked

Whose = Annotated[str, about("Only this character's.", pick="character")]
Last = Annotated[int, about("How many entries, counting back from the newest.", 1, 10_000_000)]
Since = Annotated[str, about("The first date.")]
Until = Annotated[str, about("The last date.")]
Party = Annotated[bool, about("Only what was done in the open, which is safe to post.", referee=True)]
Pooled = Annotated[bool, about("Everything that any player knows, including secrets from the others.", referee=True)]

_TRY_PARTY = MARK + say("Few events are known to every player; --party adds what each character did openly.")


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
    last: Last = 30
    skip: Annotated[int, about("How many of the newest entries to skip.", 0, 10_000_000)] = 0
    all: Annotated[bool, about("The whole journal, including routine events.")] = False
    routine: Annotated[bool, about("Include daily events, like a pool rolled at dawn.")] = False

    def report(self, world: World, campaign: Campaign) -> LongReply[dict[Literal["entries"], Iterable[EntryView]]]:
        whose = find_own(world, self.name) if self.name else None
        last, routine = -1 if self.all else self.last, self.all or self.routine
        back = history.entries_back(world, campaign.journal, whose, last=last, skip=self.skip, routine=routine)
        entries = Spool(reversed(Spool(back)))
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

    def report(self, world: World, campaign: Campaign) -> LongReply[dict[Literal["rows"], Iterable[LedgerRow]]]:
        whose = find_own(world, self.name) if self.name else None
        rows = Spool(history.ledger(world, campaign.journal, whose, last=None if self.all else self.last))
        width = max(len(str(name)) for name in chain(["Who"], (row.character for row in rows)))
        lines = (
            message(Date(row.date), f"  {row.character:{width}}  {row.amount:+13,.2f}  {row.balance:13,.2f}  ")
            + message(MARK if row.secret else "", STRUCK if row.struck else "", str(row.reason))
            for row in rows
        )
        heading = f"{'Date':10}  {'Who':{width}}  {world.base.coin:>13}  {'Purse':>13}  For"
        return LongReply(joined(chain([heading], lines)) if rows else ["No money has moved."], {"rows": rows})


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

    def report(self, world: World, campaign: Campaign) -> LongReply[dict[Literal["events"], Iterable[EventView]]]:
        if (reach := reach_of(self.party, self.pooled)) and self.name:
            raise Misuse(say("`recap` takes a name or {}, not both.", Option("--pooled" if self.pooled else "--party")))
        since, until = span_of(world, self.since, self.until, world.now - self.days * DAY)
        viewer = EVERYONE if world.refereeing else world.viewer
        if whose_story := find_own(world, self.name) if self.name else None:
            viewer = whose_story.id
        bookkeeping = REGISTRY.bookkeeping
        with campaign.reading(viewer) as known:
            told = history.story(world if reach else known, campaign.journal, since, until, reach)
            if reach:
                told = (_without_working(event) for event in told if event.kind not in bookkeeping)
            events = Spool(told)
            whose = HEADINGS[reach] if reach else history.knowledge_heading(known)
            span = f"{world.date(since)} to {world.date(max(since, min(until - 1, world.now)))}"
            closing = ["", *_closing_lines(known)] if viewer == EVERYONE else []
        if world.refereeing and viewer == EVERYONE and not reach and all(each.kind in bookkeeping for each in events):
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
