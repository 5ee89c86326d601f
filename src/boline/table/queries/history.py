"""Reading the journal."""

from typing import Annotated

from msgspec import field, structs

from boline.dice.source import EVERYONE
from boline.errors import Refusal
from boline.storage.journal import FOR_EVER
from boline.table.campaign import Campaign, Recollection
from boline.table.views.history import EntryTruth, EntryView, ledger, log
from boline.world import calendar
from boline.world.action import Answer, about
from boline.world.lookup import find_own
from boline.world.world import World

Whose = Annotated[str, about("Only this character's.", pick="character")]
Last = Annotated[int, about("How many entries, counting back from the newest.", 1, 10_000_000)]


class Log(Recollection, frozen=True):
    """The journal: every action, with its dice and its working."""

    usage = "log [NAME...]"
    example = "log Greta --last 5"
    players = True

    name: Whose = ""
    last: Last = 30
    skip: Annotated[int, about("How many of the newest to pass over.", 0, 10_000_000)] = 0
    all: Annotated[bool, about("The whole journal.")] = False

    def recall(self, world: World, campaign: Campaign) -> Answer:
        whose = find_own(world, self.name) if self.name else None
        entries = log(world, campaign.journal, whose, last=-1 if self.all else self.last, skip=self.skip)
        lines = [line for entry in entries for line in _entry_lines(entry)]
        return Answer("\n".join(lines) or "Nothing has happened yet.", {"entries": entries})


class Recap(Recollection, frozen=True):
    """What one player, or every player, knows of a span of days, ready to paste into a chat."""

    usage = "recap [NAME...]"
    example = "recap Greta --days 21"
    players = True

    name: Annotated[str, about("Whose knowledge. With no one, what every player knows.", pick="character")] = ""
    days: Annotated[int, about("How many days back, if --from is not given.", 1, 40_000)] = 7
    since: Annotated[str, about("The first date.")] = field(default="", name="from")
    until: Annotated[str, about("The last date.")] = field(default="", name="to")

    def recall(self, world: World, campaign: Campaign) -> Answer:
        def midnight(date: str) -> int:
            return calendar.dawn_on(date, world.settings.calendar) - calendar.DAWN

        since = midnight(self.since) if self.since else world.now - self.days * calendar.DAY
        until = midnight(self.until) + calendar.DAY if self.until else FOR_EVER
        if until <= since:
            raise Refusal(f"The span ends on {self.until}, before it begins; give an earlier --from.")
        viewer = find_own(world, self.name).id if self.name else EVERYONE if world.refereeing else world.viewer
        with campaign.reading(viewer) as known:
            entries = log(known, campaign.journal, since=since, until=until)
        events = [event for entry in entries for event in entry.events if event.kind not in ("time", "cataclysm")]
        days: dict[str, list[str]] = {}
        for event in events:
            days.setdefault(event.date, []).append(f"- {event.text}")
        lines = [line for date, told in days.items() for line in ("", world.date(midnight(date)), *told)]
        hint = "" if self.name or not world.refereeing else " Name a character for that player's story."
        return Answer("\n".join(lines[1:]) or f"Nothing to tell.{hint}", {"events": events})


class Ledger(Recollection, frozen=True):
    """Where the money went."""

    usage = "ledger [NAME...]"
    example = "ledger Greta"
    players = True

    name: Whose = ""
    last: Last = 50
    all: Annotated[bool, about("The whole ledger.")] = False

    def recall(self, world: World, campaign: Campaign) -> Answer:
        whose = find_own(world, self.name) if self.name else None
        rows = ledger(world, campaign.journal, whose, last=-1 if self.all else self.last)
        width = max((len(str(row.character)) for row in rows), default=0)
        lines = [
            f"{row.date}  {row.character:{width}}  {row.amount:+13,.2f}  {row.balance:13,.2f}  {row.reason}"
            for row in rows
        ]
        heading = f"{'Date':10}  {'':{width}}  {world.base.coin:>13}  {'Purse':>13}  For"
        text = "\n".join([heading, *lines]) if rows else "No money has moved."
        return Answer(text, {"rows": list(map(structs.asdict, rows))})


def _entry_lines(entry: EntryView) -> list[str]:
    heading = f"{entry.long_date}, {entry.time}"
    if isinstance(entry, EntryTruth):
        heading = f"{entry.number}. {heading}: {entry.command}{f' (by {entry.player})' if entry.player else ''}"
    dice = [f"Dice: {'; '.join(map(str, entry.rolls))}"] if entry.rolls else []
    return [heading, *("  " + line.replace("\n", "\n  ") for line in entry.lines + dice)]
