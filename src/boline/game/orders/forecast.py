"""A season's forecast: counting what happened in many plays of it, and putting that into words."""

import re
from collections import Counter
from collections.abc import Generator, Iterable
from fractions import Fraction

from msgspec import Struct, structs

from boline.dice.exact import Weights, quantile
from boline.errors import Refusal
from boline.game.orders.plays import PLAYS, Season, StepResult
from boline.game.orders.view import OrderView, order_views
from boline.game.works.rules import works_of
from boline.plugin.odds import Odds, average
from boline.text import count, listed, say
from boline.world import Character, World, calendar
from boline.world.calendar import DAY
from boline.world.money import COIN, as_number, money_words

EARLY, LIKELY, LATE = Fraction(1, 10), Fraction(1, 2), Fraction(9, 10)

WIDTH = 30
OFTEN = Fraction(1, 20)
"""A step that fails less often than this is not given a reason."""
_LEGEND = "Each bar shows the day by which a step has ended in 10% (█), 50% (▓) and 90% (░) of plays."


class ForecastDay(Struct, frozen=True):
    days: int
    """From today."""
    date: str
    long_date: str


class Ending(Struct):
    """In the plays where it ends, it has ended by `early` in one of ten, `likely` in half and `late` in nine."""

    least: ForecastDay
    early: ForecastDay
    likely: ForecastDay
    late: ForecastDay
    most: ForecastDay


class StepView(Struct, kw_only=True):
    """One order with all its repeats, or one work in hand. Shares are of all the plays, however long each took."""

    order: OrderView | None
    work: str
    """The title of a work in hand."""
    begins: ForecastDay | None
    """In half of the plays in which it begins, it has begun by then."""
    ends: Ending | None
    cost: float
    """On average, in the plays in which it begins."""
    carried_out: Fraction
    success: Fraction
    hitch: str
    """What most often goes wrong, if anything does."""


class SeasonView(Struct, kw_only=True):
    """`succeeds`, `done` and `complete` count only what has happened by the date `by`, if there is one."""

    name: str
    plays: int
    steps: list[StepView]
    succeeds: list[Fraction]
    """For each order, how often it is carried out and succeeds."""
    done: Fraction
    complete: Fraction
    """`done` is how often nothing is left to do, and `complete` is how often that is so with no order skipped."""
    ends: Ending | None
    by: ForecastDay | None
    cost: float
    """On average, with wages and wear."""
    high_cost: float
    """The cost is no more than this nine times in ten."""
    wages: float
    """The average of the wages, leaving out each retainer's first payment."""
    wear: float
    money_runs_out: Fraction
    purse: float
    coin: str
    supposes: list[str]
    spreads: dict[str, Weights[int]]


def forecast(world: World, character: Character, by: int | None) -> Generator[None, None, SeasonView]:
    """Forecast a season up to the minute `by`. It yields at every step, so that a server can do other work."""
    season, works = Season(world, character), works_of(world, character)
    if not (season.orders or works):
        raise Refusal(say("{} has no orders and no work running; `order` queues one.", character.name))
    plays = yield from season.plays(by)

    def in_time(moment: int | None) -> bool:
        return moment is not None and (by is None or moment <= by)

    steps = [_step_view(world, [play.results[each.id] for play in plays], None, each.title) for each in works]
    succeeds = []
    for order, view in zip(season.orders, order_views(world, character), strict=True):
        results = [play.results[order.id] for play in plays]
        steps.append(_step_view(world, results, view))
        succeeds.append(_share([result.succeeded == order.times and in_time(result.ends) for result in results]))
        yield
    days, costs = _days(world, (play.ends for play in plays)), _counted(play.spent + play.wear for play in plays)
    supposed = {
        "every order is approved now": any(step.order and step.order.state == "proposed" for step in steps),
        f"{character.name} comes home now": character.abroad,
        f"{character.name} is healed now": character.hp <= 0,
        "no money comes in, and nobody else interferes": True,
        "any page that is not yet learnt may be faulty, as a copy may": world.blind,
    }
    return SeasonView(
        name=character.name,
        plays=len(plays),
        steps=steps,
        succeeds=succeeds,
        done=_share([in_time(play.ends) for play in plays]),
        complete=_share([in_time(play.ends) and not play.skipped for play in plays]),
        ends=_ending(world, days),
        by=None if by is None else _day(world, by // DAY - world.now // DAY),
        cost=average(costs.mean() / COIN),
        high_cost=as_number(quantile(costs, LATE)),
        wages=average(_counted(play.wages for play in plays).mean() / COIN),
        wear=average(_counted(play.wear for play in plays).mean() / COIN),
        money_runs_out=_share([play.money_ran_out for play in plays]),
        purse=as_number(character.purse),
        coin=world.base.coin,
        supposes=[words for words, holds in supposed.items() if holds],
        spreads={"cost": costs.map(lambda cost: cost // COIN)} | ({"days": days} if days.total else {}),
    )


def _step_view(world: World, results: list[StepResult], order: OrderView | None, work: str = "") -> StepView:
    times, begins = order.times if order else 1, _days(world, (result.begins for result in results))
    return StepView(
        order=order,
        work=work,
        begins=_day(world, quantile(begins, LIKELY)) if begins.total else None,
        ends=_ending(world, _days(world, (result.ends for result in results))),
        cost=average(sum(result.cost for result in results) / max(1, begins.total) / COIN),
        carried_out=_share([result.carried_out == times for result in results]),
        success=_share([result.succeeded == times for result in results]),
        hitch=_usual_reason([result.hitch for result in results if result.hitch]),
    )


def _share(plays: list[bool]) -> Fraction:
    return Fraction(sum(plays), len(plays))


def _counted(results: Iterable[int]) -> Weights[int]:
    counts = Counter(results)
    return Weights(dict(counts), counts.total())


def _days(world: World, moments: Iterable[int | None]) -> Weights[int]:
    return _counted(moment // DAY - world.now // DAY for moment in moments if moment is not None)


def _usual_reason(hitches: list[str]) -> str:
    """The commonest wording of the commonest trouble. Wordings that differ only in their numbers are one trouble."""
    trouble = {hitch: re.sub(r"\d[\d,.]*", "", hitch) for hitch in set(hitches)}
    troubles, wordings = Counter(trouble[hitch] for hitch in hitches), Counter(hitches)
    return max(wordings, key=lambda hitch: (troubles[trouble[hitch]], wordings[hitch]), default="")


def _ending(world: World, days: Weights[int]) -> Ending | None:
    marks = (Fraction(0), EARLY, LIKELY, LATE, Fraction(1))
    return Ending(*(_day(world, quantile(days, mark)) for mark in marks)) if days.total else None


def _day(world: World, days: int) -> ForecastDay:
    moment = world.now + days * DAY
    return ForecastDay(days, calendar.iso_date(moment, world.settings.calendar), world.date(moment))


def season_odds(view: SeasonView) -> Odds:
    done, facts = int(view.done * view.plays), structs.asdict(view)
    outcomes = {name: plays for name, plays in (("done", done), ("not-done", view.plays - done)) if plays}
    first = f"Every order is {headline(view)} in {share(view.complete, view.plays)} of plays."
    return Odds(
        outcomes=Weights(outcomes, view.plays),
        spreads=facts.pop("spreads"),
        counted=True,
        drawing=[*timeline(view), ""],
        notes=[first, *summary(view), f"This supposes that {'; '.join(view.supposes)}."],
        facts=facts,
    )


def share(part: Fraction, plays: int) -> str:
    """A share, rounded to what so many plays can tell. It gives 0% only for never, and 100% only for always."""
    if plays < 20:
        return f"{part * plays} out of {plays}"
    step = 1 if plays >= 400 else 5 if plays >= 100 else 10
    rounded = round(part * 100 / step) * step
    if rounded in (0, 100) and part not in (0, 1):
        return f"over {100 - step}%" if rounded else f"under {step}%"
    return f"{rounded}%"


def _rough_sum(coins: float, coin: str) -> str:
    """An average sum of money, rounded to two significant digits."""
    return money_words(round(float(f"{coins:.2g}")), coin)


def headline(view: SeasonView) -> str:
    return f"carried out by {view.by.long_date}" if view.by else "carried out"


def summary(view: SeasonView) -> list[str]:
    lines, stuck = [], 1 - Fraction(view.spreads["days"].total if view.ends else 0, view.plays)
    if skipping := view.done - view.complete:
        lines.append(f"In {share(skipping, view.plays)} of plays the queue is over, but an order was skipped.")
    if stuck:
        lines.append(f"In {share(stuck, view.plays)} of plays the queue comes to a standstill.")
    if view.ends:
        lines.append(f"{'Otherwise it' if stuck else 'The queue'} {_when(view.ends)}.")
    usual, high = _rough_sum(view.cost, view.coin), _rough_sum(view.high_cost, view.coin)
    # A rare, costly failure can lift the average above what nine plays in ten cost.
    up_to = f", and up to {high} nine times in ten" if high != usual and view.high_cost > view.cost else ""
    parts = {"later wages": view.wages, "wear and tear": view.wear}
    counting = " and ".join(f"about {_rough_sum(sum, view.coin)} in {part}" for part, sum in parts.items() if sum >= 1)
    if view.cost:
        lines.append(f"It costs about {usual}{up_to}.{f' That counts {counting}.' if counting else ''}")
    if view.cost or view.money_runs_out:
        runs_out = f"in {share(view.money_runs_out, view.plays)} of plays" if view.money_runs_out else "in no play"
        lines.append(f"The purse holds {money_words(view.purse, view.coin)}, and the money runs out {runs_out}.")
    fewer = f", not the usual {PLAYS}, because the season is a long one" if view.plays < PLAYS else ""
    return [*lines, f"This is counted from {count(view.plays, 'play')}{fewer}."]


def _when(ends: Ending) -> str:
    if ends.least == ends.most:
        return f"ends on {ends.likely.long_date}"
    late = f", and by {ends.late.long_date} nine times in ten" if ends.late != ends.likely else ""
    return f"is likely to end by {ends.likely.long_date}{late}"


def step_lines(view: SeasonView, step: StepView) -> tuple[str, str]:
    """Two sentences on a step: when it ends and what it costs, and how often it goes wrong, if it ever does."""
    facts = [f"It {_when(step.ends)}."] if step.ends else []
    if step.cost >= 1:
        facts.append(f"It costs about {_rough_sum(step.cost, view.coin)}.")
    fares, every = [], f" all {step.order.times:,} times" if step.order and step.order.times > 1 else ""
    if step.carried_out < 1:
        fares.append(f"is carried out{every} in {share(step.carried_out, view.plays)}")
    if step.success < step.carried_out:
        fares.append(f"succeeds{every} in {share(step.success, view.plays)}")
    if step.order and view.by and (in_time := view.succeeds[step.order.number - 1]) < step.success:
        fares.append(f"has succeeded by {view.by.long_date} in {share(in_time, view.plays)}")
    reason = " The usual trouble: " + step.hitch if step.hitch and step.success <= 1 - OFTEN else ""
    return " ".join(facts), f"It {listed(fares)} of plays." + reason if fares else ""


def timeline(view: SeasonView) -> list[str]:
    scale = WIDTH / (max((step.ends.late.days for step in view.steps if step.ends), default=0) + 1)
    lines = []
    for step in view.steps:
        if order := step.order:
            lines.append(f"{order.number}. {order.line}{f', {order.times:,} times' if order.times > 1 else ''}")
        else:
            lines.append(f"In hand: the {step.work}")
        if step.begins and step.ends:
            marks = (step.begins, step.ends.early, step.ends.likely, step.ends.late)
            start, early, likely, late = (int((mark.days + 0.5) * scale) for mark in marks)
            bar = "█".rjust(start + 1).ljust(early + 1, "█").ljust(likely + 1, "▓").ljust(late + 1, "░")
            lines.append(f"  {bar.ljust(WIDTH, '·')}")
        lines += [f"  {line}" for line in step_lines(view, step) if line]
    return [*lines, _LEGEND]
