"""The odds of long works, from the same terms and rolls that play them."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import TYPE_CHECKING

from boline.dice.explore import explore
from boline.dice.source import Dice
from boline.dice.weights import Weights, certain, summed
from boline.systems.libellus.laboratory import BLAST, Bench, bench, blast_damage
from boline.systems.libellus.labour import Labour, brings_curse
from boline.systems.libellus.terms import Terms
from boline.world.books import Page
from boline.world.characters import Character, spell_list
from boline.world.money import COIN, as_number
from boline.world.odds import Odds, in_order
from boline.world.saves import saving_throw
from boline.world.world import World

if TYPE_CHECKING:
    from boline.systems.libellus.transcribe import Commission
    from boline.systems.libellus.undertaking import Plan


@lru_cache(maxsize=256)
def lengths(terms: Terms) -> Weights[int]:
    return explore(lambda dice: terms.roll(dice)[0])


@lru_cache(maxsize=32)
def mishaps(terms: Bench) -> Weights[tuple[bool, int]]:
    """Whether the laboratory explodes, and the whole coins that it loses."""

    def use(dice: Dice) -> tuple[bool, int]:
        mishap = terms.use(dice)
        return mishap.exploded, mishap.loss // COIN

    return explore(use)


def supply_odds(days: Weights[int], daily_cost: int, stock: int) -> Odds:
    outcomes = days.map(lambda length: "enough" if length * daily_cost <= stock else "runs-out")
    spreads = {"days": days, "cost": days.map(lambda length: length * daily_cost // COIN)}
    return Odds(outcomes=in_order(outcomes, ("enough", "runs-out")), spreads=spreads)


def undertaking_odds(world: World, plan: "Plan", bought: int) -> Odds:
    worker, activity = plan.worker, plan.terms.activity
    stock = worker.supplies + bought
    odds = supply_odds(lengths(plan.terms), activity.daily_cost, stock)
    odds.facts = {"daily_cost": as_number(activity.daily_cost), "stock": as_number(stock)}
    odds.notes = [
        *plan.quote_lines(world),
        f"{world.coins(stock)} of supplies, at {world.coins(activity.daily_cost)} a day.",
    ]
    if bought > worker.purse:
        odds.notes.append(f"The purse holds only {world.coins(worker.purse)}.")
    if len(plan.quotes) > 1:
        _add_both_rows(world, plan, odds, stock)
    if plan.laboratory:
        _add_laboratory(world, odds, worker, plan.laboratory)
    if not spell_list(world, worker):
        save = saving_throw(world, worker)
        odds.risks["missed save"] = explore(lambda dice: not save.roll(dice, worker.roll("save"))[0])
    if activity.resumes:
        odds.notes.append("Running out interrupts it, for a day more per spell level.")
    else:
        hazards = [odds.outcomes.map(lambda outcome: outcome == "runs-out"), *odds.risks.values()]
        _add_failure(odds, reduce(lambda one, other: one.then(lambda met: certain(True) if met else other), hazards))
    return odds


def resuming_odds(world: World, labour: Labour, bought: int) -> Odds:
    """A player knows only that the work is longer than the days already spent on it."""
    notes = []
    if labour.length:
        left = certain(labour.length - labour.worked)
    elif not labour.daily_cost:
        return Odds(outcomes=certain("enough"), notes=["Copying needs no supplies."])
    else:
        spent = labour.worked - (labour.added - labour.level)
        possible = [(terms, lengths(terms).split(lambda days: days > spent).get(True)) for terms in labour.quotes]
        terms, longer = next((terms, longer) for terms, longer in possible if longer)
        left = Weights(longer.weights, sum(longer.weights.values())).map(
            lambda days: days + labour.added - labour.worked
        )
        notes = [f"This supposes research {terms.activity.title}."] if len(labour.quotes) > 1 else []
    odds = supply_odds(left, labour.daily_cost, labour.supplies + world.character(labour.owner).supplies + bought)
    odds.notes = notes
    return odds


def stopping_odds(world: World, labour: Labour, *, for_good: bool) -> Odds:
    odds = Odds(outcomes=certain("abandoned" if for_good else "interrupted" if labour.resumes else "failed"))
    if owner := world.records.get(Character, labour.laboratory):
        _add_laboratory(world, odds, world.character(labour.owner), owner)
    if not labour.resumes:
        _add_failure(odds, certain(True))
    return odds


def copying_odds(world: World, job: "Commission", copy: Callable[[Dice, Page], Page]) -> Odds:
    hours = reduce(summed, (lengths(terms) for _, terms in job.pages))
    day = int(world.switch("libellus.working-day"))
    odds = Odds(outcomes=certain("enough"), spreads={"hours": hours, "days": hours.map(lambda total: -(-total // day))})
    odds.notes = [f"The fee is {world.coins(job.fee)}, and there are no supplies to run out."]
    if not world.refereeing:
        odds.notes.append("These are the odds if the source is sound; a copy inherits any fault.")
    for page, _ in job.pages:

        def spoilt(dice: Dice, page: Page = page) -> bool:
            made = copy(dice, page)
            return made.faulty or dice.within(job.worker.roll("error"), made.slip)[0]

        odds.risks[f"{page.spell} faulty"] = explore(spoilt)
    return odds


def _add_both_rows(world: World, plan: "Plan", odds: Odds, stock: int) -> None:
    if world.refereeing:
        odds.notes.append(f"In truth it is research {plan.terms.activity.title}.")
        return
    faulty = lengths(plan.quotes[1])
    enough = faulty.chance(lambda days: days * plan.terms.activity.daily_cost <= stock)
    odds.notes.append(f"These are the odds if the copy is sound; if it is faulty, the chance of enough is {enough}.")
    odds.spreads["days if faulty"] = faulty


def _add_laboratory(world: World, odds: Odds, operator: Character, owner: Character) -> None:
    uses, breath = mishaps(bench(world, operator, owner)), saving_throw(world, operator, "breath")
    roll = operator.roll("breath")
    burns = explore(lambda dice: blast_damage(dice, dice.total(roll, BLAST).value, breath, roll)[0])
    odds.risks["explosion"] = uses.map(lambda use: use[0])
    odds.spreads["wear"] = uses.map(lambda use: use[1])
    odds.spreads["damage"] = odds.risks["explosion"].then(lambda exploded: burns if exploded else certain(0))


def _add_failure(odds: Odds, fails: Weights[bool]) -> None:
    curses = explore(lambda dice: brings_curse(dice)[0])
    odds.risks["failure"] = fails
    odds.risks["curse"] = fails.then(lambda failed: curses if failed else certain(False))
