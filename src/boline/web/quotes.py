"""An act's odds, or the reason that it has none, ready to be charted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from starlette.datastructures import QueryParams

from boline.commands import COMMANDS, command_named
from boline.engine.reply import Reply
from boline.errors import Refusal
from boline.plugin.commands import Command
from boline.plugin.fields import Field, build, fields_of
from boline.plugin.odds import Odds
from boline.systems.maleficar.bands import FROM_MEMORY, MEANINGS
from boline.web.charts import Histogram, Segment, histogram, strip
from boline.web.forms import query_entries
from boline.web.seats import Visit
from boline.web.wording import worded

Given = Mapping[str, object]


@dataclass(frozen=True)
class Quote:
    odds: Odds | None
    objection: str = ""
    notes: Sequence[str] = ()

    def chance(self, *outcomes: str) -> Fraction:
        return self.odds.outcomes.chance(lambda outcome: outcome in outcomes) if self.odds else Fraction(0)

    @property
    def segments(self) -> Sequence[Segment]:
        return strip(self.odds.outcomes.chances()) if self.odds else ()

    @property
    def risks(self) -> dict[str, Fraction]:
        risks = self.odds.risks if self.odds else {}
        return {name: chance for name, risk in risks.items() if (chance := risk.chance(bool))}

    @property
    def charts(self) -> dict[str, Histogram]:
        return {name: histogram(spread) for name, spread in self.odds.spreads.items()} if self.odds else {}


def quote(command: str, given: Given, reckon: Callable[[Command], Odds], visit: Visit | None = None) -> Quote:
    try:
        odds = reckon(build(command_named(command), given))
    except Refusal as refusal:
        return Quote(None, worded(str(refusal), visit, command))
    return Quote(odds, notes=[worded(note, visit, command) for note in odds.notes])


def advice(command: str, given: Given, ask: Callable[[Command], Reply]) -> object:
    """The result of advising on the same act, or None if there is no advice to be had."""
    if f"advise {command}" not in COMMANDS:
        return None
    try:
        return ask(build(command_named(f"advise {command}"), given)).result
    except Refusal:
        return None


def fields(command: str) -> dict[str, Field]:
    return {field.key: field for field in fields_of(command_named(command))}


def filled_in(command: str, query: QueryParams) -> dict[str, object]:
    """The command's fields that an address gives, not yet checked."""
    entries = query_entries(command_named(command), query)
    return {key: values if fields(command)[key].many else values[-1] for key, values in entries.items()}


@dataclass(frozen=True)
class Study:
    """A Maleficar's study, at each length that it might have."""

    plans: dict[int, Quote]
    chosen: Quote
    meanings = MEANINGS

    def clean(self, plan: Quote) -> Fraction:
        return plan.chance(*FROM_MEMORY, "book")


def study(given: Given, quoter: Callable[[Given], Quote]) -> Study:
    weeks = fields("learn")["weeks"]
    lengths = range(int(weeks.least or 0), int(weeks.most or 0) + 1)
    plans = {length: quoter({**given, "weeks": length}) for length in lengths}
    chosen = [plan for length, plan in plans.items() if str(length) == str(given.get("weeks", weeks.default))]
    return Study(plans, chosen[0] if chosen else quoter(given))
