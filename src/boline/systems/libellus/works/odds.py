"""The odds of long works, from the same terms and rolls that play them."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING

from msgspec import structs

from boline.common.reading import may_name
from boline.common.saves import Save, saving_throw
from boline.dice.explore import explore
from boline.dice.source import Dice, Roll
from boline.dice.weights import Weights, certain, summed
from boline.errors import Refusal
from boline.plugin.figures import average, percent
from boline.plugin.odds import Odds, in_order
from boline.plugin.system import switch_of
from boline.systems.libellus.advice.supplies import Forecast, lengths, mishaps
from boline.systems.libellus.works.laboratory import BLAST, LaboratoryUse, bench, blast_damage
from boline.systems.libellus.works.products import RitualCasting, days_of_copying
from boline.systems.libellus.works.progress import LibellusWork, brings_curse
from boline.world.books import Book, Page
from boline.world.characters import Character
from boline.world.classes import spell_list
from boline.world.money import COIN, as_number, coins, hundredths
from boline.world.world import World

if TYPE_CHECKING:
    from boline.systems.libellus.learning.transcribe import CopyingPlan
    from boline.systems.libellus.works.start import StartWork, WorkPlan

MOST_PAGES = 60


def supply_odds(days: Weights[int], daily_cost: int, stock: int) -> Odds:
    outcomes = days.map(lambda length: "enough" if length * daily_cost <= stock else "runs-out")
    spreads = {"days": days, "cost": days.map(lambda length: length * daily_cost // COIN)}
    return Odds(outcomes=in_order(outcomes, ("enough", "runs-out")), spreads=spreads)


def venture_odds(venture: Forecast, bought: int, breath: Save, coin: str) -> Odds:
    stock, daily_cost = venture.carried + bought, venture.daily_cost
    odds = supply_odds(venture.days, daily_cost, stock)
    odds.facts = {"daily_cost": as_number(daily_cost), "stock": as_number(stock)}
    odds.notes = [f"{coins(stock, coin)} of supplies, at {coins(daily_cost, coin)} a day."]
    if stock < daily_cost:
        odds.notes.append("That is too little to begin; give --supplies, and `advise` says how much.")
    if venture.slip:
        odds.risks["fizzle"] = venture.fizzle()
    if venture.bench:
        _add_laboratory(odds, venture.bench, breath)
    if venture.save:
        odds.risks["missed save"] = venture.missed_save()
    if venture.terms.activity.resumes:
        odds.notes.append("Running out interrupts it, for a day more per spell level.")
    else:
        hazards = [odds.outcomes.map(lambda outcome: outcome == "runs-out"), *odds.risks.values()]
        _add_failure(odds, reduce(lambda one, other: one.then(lambda met: certain(True) if met else other), hazards))
    return odds


def add_both_ways(odds: Odds, ventures: list[Forecast], coin: str) -> None:
    """What the work can be expected to cost with the laboratory, and without."""
    ways = {}
    for venture in sorted(ventures, key=lambda venture: not venture.bench):
        way, best = "with" if venture.bench else "without", venture.cheapest()
        ways[way] = {"supplies": as_number(best.bought), "cost": average(best.cost / COIN), "days": average(best.days)}
        odds.notes.append(
            f"{way.capitalize()} the laboratory, success costs {round(best.cost / COIN):,} {coin} and "
            f"{float(best.days):,.1f} days on average{', wear included' if venture.bench else ''}; "
            f"the best buy is {coins(best.bought, coin)}."
        )
    odds.facts["laboratory"] = ways


def ventures_of(world: World, plan: "WorkPlan") -> list[Forecast]:
    """One for each row that the viewer thinks it may be."""
    worker, product = plan.worker, plan.task.product
    book = world.records.get(Book, product.book) if isinstance(product, RitualCasting) else None
    page = book.page(plan.spell.name) if book else None
    return [
        Forecast(
            terms=terms,
            carried=worker.supplies,
            bench=bench(world, worker, plan.laboratory) if plan.laboratory else None,
            save=None if spell_list(world, worker) else saving_throw(world, worker),
            slip=page.slip if page else 0,
            once=plan.task.consumes is not None,
        )
        for terms in ([plan.terms] if world.refereeing else plan.quotes)
    ]


def other_way(world: World, work: "StartWork", plan: "WorkPlan") -> "WorkPlan | None":
    """The same work without the laboratory, or with it, if there is that choice."""
    if plan.task.facility != "laboratory":
        return None
    try:
        other = structs.replace(work, laboratory=not work.uses("laboratory")).plan(world)
    except Refusal:
        return None
    return other if other.laboratory is not plan.laboratory else None


def undertaking_odds(world: World, work: "StartWork") -> Odds:
    plan, bought = work.plan(world), hundredths(work.supplies)
    worker, (venture, *others) = plan.worker, ventures_of(world, plan)
    odds = venture_odds(venture, bought, saving_throw(world, worker, "breath"), world.base.coin)
    odds.notes[:0] = plan.quote_lines(world)
    if bought > worker.purse:
        odds.notes.append(f"The purse holds only {world.coins(worker.purse)}.")
    if others:
        _add_faulty_row(odds, others[0], bought)
    elif len(plan.quotes) > 1:
        odds.notes.append(f"In truth it is research {plan.terms.activity.title}.")
    if (other := other_way(world, work, plan)) and venture.cheapest().success:
        add_both_ways(odds, [venture, ventures_of(world, other)[0]], world.base.coin)
    return odds


def resumed_venture(world: World, labour: LibellusWork) -> Forecast:
    """The rest of a work. A player knows only that it is longer than the days already spent.

    Of two rows, the slower is always supposed: to drop one as the days ruled it out would name the other.
    """
    carried, terms = labour.supplies + world.character(labour.owner).supplies, labour.quotes[-1]
    if len(labour.quotes) > 1:
        terms = structs.replace(terms, activity=structs.replace(terms.activity, name="page", title="from a page"))
    if labour.length:
        return Forecast(terms=terms, carried=carried, left=certain(labour.length - labour.worked))
    spent = labour.worked - (labour.added - labour.level)
    # The referee may have set a length that the dice could not give.
    longer = {days: weight for days, weight in lengths(terms).weights.items() if days > spent} or {spent + 1: 1}
    left = Weights(longer, sum(longer.values())).map(lambda days: max(1, days + labour.added - labour.worked))
    return Forecast(terms=terms, carried=carried, left=left)


def resuming_notes(labour: LibellusWork) -> list[str]:
    return ["This allows for the longer of the two times quoted."] if labour.quotes[1:] and not labour.length else []


def resuming_odds(world: World, labour: LibellusWork, bought: int) -> Odds:
    if not labour.daily_cost:
        odds = Odds(outcomes=certain("enough"), notes=["Copying needs no supplies."])
        if labour.length:
            left = labour.length - labour.worked
            odds.spreads = {"hours": certain(left), "days": certain(days_of_copying(left, labour.pace.a_day))}
        return odds
    venture = resumed_venture(world, labour)
    odds = supply_odds(venture.days, labour.daily_cost, venture.carried + bought)
    odds.notes = resuming_notes(labour)
    return odds


def stopping_odds(world: World, labour: LibellusWork, *, for_good: bool) -> Odds:
    odds = Odds(outcomes=certain("abandoned" if for_good else "interrupted" if labour.resumes else "failed"))
    if owner := world.records.get(Character, labour.laboratory):
        operator = world.character(labour.owner)
        _add_laboratory(odds, bench(world, operator, owner), saving_throw(world, operator, "breath"))
    if not labour.resumes:
        _add_failure(odds, certain(True))
    return odds


def copying_odds(world: World, job: "CopyingPlan", copy: Callable[[Page, Dice], Page]) -> Odds:
    if len(job.pages) > MOST_PAGES:
        raise Refusal(f"That is too large to work out exactly; the limit is {MOST_PAGES} pages, so name fewer spells.")
    if not all(may_name(world, job.worker, page) for page, _ in job.pages):
        unknown = "The hours and the fee go by the spells' levels, which cannot be told from a page that is unread."
        return Odds(outcomes=certain("enough"), notes=[unknown])
    hours = reduce(summed, (lengths(terms) for _, terms in job.pages))
    odds = hours_odds(hours, int(switch_of(world, "libellus.working-day")), world.coins(job.fee))
    if not world.refereeing:
        odds.notes.append("These are the odds if the source is sound; a copy inherits any fault.")
    for page, _ in job.pages:
        odds.risks[f"{page.spell} faulty"] = spoiling(partial(copy, page))
    return odds


def hours_odds(hours: Weights[int], working_day: int, fee: str) -> Odds:
    spreads = {"hours": hours, "days": hours.map(lambda total: days_of_copying(total, working_day))}
    notes = [f"The fee is {fee}, and there are no supplies to run out."]
    return Odds(outcomes=certain("enough"), spreads=spreads, notes=notes)


def spoiling(copy: Callable[[Dice], Page]) -> Weights[bool]:
    """Whether a copy is faulty from the first, or proves so at its first casting."""

    def spoilt(dice: Dice) -> bool:
        made = copy(dice)
        return made.faulty or dice.within(Roll("error"), made.slip)[0]

    return explore(spoilt)


def _add_faulty_row(odds: Odds, faulty: Forecast, bought: int) -> None:
    enough = faulty.outlook(bought).enough
    odds.notes.append(
        f"These are the odds if the copy is sound. If it is faulty, that is enough {percent(enough)} of the time."
    )
    odds.spreads["days if faulty"] = faulty.days
    odds.facts["enough_if_faulty"] = enough


def _add_laboratory(odds: Odds, terms: LaboratoryUse, breath: Save) -> None:
    uses, roll = mishaps(terms), Roll("breath")
    burns = explore(lambda dice: blast_damage(dice, dice.total(roll, BLAST).value, breath, roll)[0])
    odds.risks["explosion"] = uses.map(lambda use: use[0])
    odds.spreads["wear"] = uses.map(lambda use: use[1])
    odds.spreads["damage"] = odds.risks["explosion"].then(lambda exploded: burns if exploded else certain(0))


def _add_failure(odds: Odds, fails: Weights[bool]) -> None:
    curses = explore(lambda dice: brings_curse(dice)[0])
    odds.risks["failure"] = fails
    odds.risks["curse"] = fails.then(lambda failed: curses if failed else certain(False))
