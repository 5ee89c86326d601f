"""The exact odds of long works, what a purchase of supplies can be expected to cost, and the numbers for `compare`."""

from bisect import bisect_right
from fractions import Fraction
from functools import lru_cache, partial, reduce
from math import ceil, prod
from operator import or_
from typing import Self

from msgspec import Struct, structs

from boline.dice.exact import Weights, certain, explore, quantile, totals
from boline.dice.notation import parse
from boline.dice.source import Dice, Roll
from boline.game.calculator import USUAL_CONFIDENCE, Caster, Casting, Comparison, Gaining, Means, as_chance
from boline.game.characters.rules import Save, saving_throw
from boline.plugin.odds import Odds, average, in_order
from boline.systems.libellus.casting import GUESS
from boline.systems.libellus.facilities import LaboratoryUse, Wear
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import Activity, Duration, carried_over, days_paid
from boline.systems.libellus.works.products import Product, RitualCasting
from boline.text import count, say
from boline.world import Character, World
from boline.world.classes import spell_list
from boline.world.money import COIN, as_number, coins


@lru_cache(maxsize=256)
def lengths(rules: LibellusRules, duration: Duration) -> Weights[int]:
    """The distribution of a work's length."""
    time, help = totals(parse(duration.activity.dice)), totals(parse(duration.help_dice))
    return time.beside(help, partial(duration.length, rules))


def longer_than(distribution: Weights[int], days: int) -> Weights[int]:
    """Only the lengths above `days`. The referee can set any length, so if there are none it is one day more."""
    longer = {length: ways for length, ways in distribution.weights.items() if length > days and ways} or {days + 1: 1}
    return Weights(longer, sum(longer.values()))


def draw(dice: Dice, distribution: Weights[int]) -> int:
    return quantile(distribution, Fraction(dice.die(GUESS, distribution.total), distribution.total))


@lru_cache(maxsize=256)
def usual_stock(rules: LibellusRules, duration: Duration) -> int:
    """The supplies that are enough for the usual confidence. A forecast asks for this at every order."""
    return WorkModel(rules=rules, duration=duration).needed()


@lru_cache(maxsize=32)
def wear_odds(use: LaboratoryUse) -> Weights[Wear]:
    return explore(lambda dice: use.roll(dice)[0])


def percent_odds(percent: int) -> Weights[bool]:
    return explore(lambda dice: dice.within(Roll(""), percent)[0])


@lru_cache(maxsize=16384)
def _kept(leftovers: Weights[int], left: int) -> int:
    """The value that leftovers keep, summed over all the ways that their dice can fall."""
    return sum(weight * carried_over(left, percent) for percent, weight in leftovers.weights.items())


class Purchase(Struct, frozen=True, kw_only=True):
    """The result of buying so many supplies at the start. Money is in hundredths of a coin."""

    bought: int
    enough: Fraction
    success: Fraction
    spent: Fraction
    """The average cost of one try: supplies, wear and wages, less the leftovers that are kept."""
    days_spent: Fraction
    top_ups: list[int]
    """What to buy at each interruption in turn."""

    @property
    def cost(self) -> Fraction:
        """The average cost of trying until the work succeeds."""
        return self.spent / self.success

    @property
    def days(self) -> Fraction:
        return self.days_spent / self.success


class WorkModel(Struct, frozen=True, kw_only=True):
    """All that decides what a work will cost and whether it will succeed, apart from the supplies bought."""

    rules: LibellusRules
    duration: Duration
    carried: int = 0
    laboratory: LaboratoryUse | None = None
    save: Save | None = None
    """The save that a character who is no spellcaster must make at the end of a ritual."""
    error_chance: int = 0
    """The percentage chance of a scholar's error in a page that has not yet been cast from."""
    left: Weights[int] | None = None
    """The days still to go, for a work that has been interrupted."""
    wages: int = 0
    """The wages, on each pay day, of a retainer who is hired for this work alone."""
    once: bool = False
    """Whether there is only one try, because it uses up an item."""

    @classmethod
    def of(
        cls, world: World, rules: LibellusRules, worker: Character, duration: Duration, makes: Product, lab: int | None
    ) -> Self:
        owner, ritual = world.records.get(Character, lab), makes if isinstance(makes, RitualCasting) else None
        return cls(
            rules=rules,
            duration=duration,
            carried=worker.supplies if duration.activity.daily_cost else 0,
            laboratory=LaboratoryUse.of(world, rules, worker, owner) if owner else None,
            save=saving_throw(world, worker) if ritual and not spell_list(world, worker) else None,
            error_chance=ritual.error_chance(world) if ritual else 0,
            once=duration.activity.name == "item" and not duration.activity.resumes,
        )

    @property
    def daily_cost(self) -> int:
        return self.duration.activity.daily_cost

    @property
    def resumes(self) -> bool:
        return self.duration.activity.resumes

    @property
    def days(self) -> Weights[int]:
        return self.left or lengths(self.rules, self.duration)

    def lasts(self, bought: int) -> Weights[bool]:
        stock, daily_cost = self.carried + bought, self.daily_cost
        return self.days.map(lambda length: days_paid(length, stock, daily_cost) == length)

    def hazards(self) -> dict[str, Weights[bool]]:
        """The things that can make the work fail once its days are done."""
        hazards = {"fizzle": percent_odds(self.error_chance)} if self.error_chance else {}
        if self.laboratory:
            hazards["explosion"] = wear_odds(self.laboratory).map(lambda wear: wear.spoils)
        if save := self.save:
            hazards["missed save"] = explore(lambda dice: not save.roll(dice, Roll("save"))[0])
        return hazards

    def needed(self, confidence: float = USUAL_CONFIDENCE) -> int:
        """The smallest purchase that is enough with this percentage chance."""
        return max(0, quantile(self.days, as_chance(confidence)) * self.daily_cost - self.carried)

    def cheapest(self) -> Purchase:
        hopeful = [each for each in purchases(self) if each.success]
        if self.once or not hopeful:
            return purchases(self)[-1]
        return min(hopeful, key=lambda each: (each.cost, each.days))

    def buying(self, bought: int) -> Purchase:
        """Average over every length. A work that resumes is topped up in the best way each time it runs out."""
        distribution, stock, daily_cost = self.days, self.carried + bought, self.daily_cost
        leftovers, days_added = totals(parse(self.rules.leftovers)), self.rules.days_added(self.duration.level)
        top_ups, pay_days = self._top_ups(stock, leftovers, days_added) if self.resumes else [], self.rules.wages.days
        stops = paid = days = enough = 0
        kept = {True: 0, False: 0}  # by whether the days were all worked
        for length, weight in sorted(distribution.weights.items()):
            needed = length + stops * days_added
            while (worked := days_paid(needed, stock, daily_cost)) < needed and stops < len(top_ups):
                stock, stops, needed = stock + top_ups[stops], stops + 1, needed + days_added
            paid += weight * (stock + self.wages * ceil(worked / pay_days))
            days += weight * worked
            enough += weight * (worked == needed and not stops)
            kept[worked == needed] += weight * _kept(leftovers, stock - worked * daily_cost)
        spared, saved, wear = _ending(self)
        # A missed save loses the leftovers too.
        salvaged = (kept[True] * saved + kept[False]) / leftovers.total
        return Purchase(
            bought=bought,
            enough=Fraction(enough, distribution.total),
            success=spared if self.resumes else spared * enough / distribution.total,
            spent=(paid - salvaged) / distribution.total + wear,
            days_spent=Fraction(days, distribution.total),
            top_ups=top_ups,
        )

    def odds(self, bought: int, coin: str) -> Odds:
        stock, daily_cost, lasts = self.carried + bought, self.daily_cost, self.lasts(bought)
        odds = Odds(
            outcomes=in_order(lasts.map(lambda enough: "enough" if enough else "runs-out"), ("enough", "runs-out")),
            spreads={"days": self.days, "cost": self.days.map(lambda length: length * daily_cost // COIN)},
            notes=[f"{coins(stock, coin)} of supplies, at {coins(daily_cost, coin)} a day."],
            facts={"daily_cost": as_number(daily_cost), "stock": as_number(stock), "carried": as_number(self.carried)},
            risks=self.hazards(),
        )
        if stock < daily_cost:
            odds.notes.append(say("That is too little to begin; give --supplies, and `advise` says how much."))
        hazards = list(odds.risks.values())
        if self.resumes:
            days = count(self.rules.days_added(self.duration.level), "day")
            odds.notes.append(f"Running out interrupts it, for {days} more.")
        else:
            hazards.append(lasts.map(lambda enough: not enough))
        self._add_ending(odds, hazards)
        return odds

    def odds_of_stopping(self, *, for_good: bool) -> Odds:
        odds = Odds(outcomes=certain("abandoned" if for_good else "interrupted" if self.resumes else "failed"))
        if for_good or not self.resumes:
            self._add_ending(odds, [] if self.resumes else [certain(True)])
        return odds

    def _add_ending(self, odds: Odds, hazards: list[Weights[bool]]) -> None:
        """Add the risks of a work's end: the laboratory's wear and explosion, failure by any hazard, and a curse."""
        if use := self.laboratory:
            roll, blast = Roll("blast"), use.rules.laboratory.blast
            burns = explore(lambda dice: use.damage(dice, dice.total(roll, blast), use.breath, roll)[0])
            odds.risks["explosion"] = wear_odds(use).map(lambda wear: wear.exploded)
            odds.spreads["wear"] = wear_odds(use).map(lambda wear: wear.loss // COIN)
            odds.spreads["damage"] = odds.risks["explosion"].then(lambda exploded: burns if exploded else certain(0))
        if hazards:
            odds.risks["failure"] = reduce(lambda one, other: one.beside(other, or_), hazards)
        if not self.resumes:
            curses = percent_odds(self.rules.curse_chance)
            odds.risks["curse"] = odds.risks["failure"].then(lambda failed: curses if failed else certain(False))

    def _top_ups(self, stock: int, leftovers: Weights[int], days_added: int) -> list[int]:
        ends, daily_cost = sorted(self.days.weights), self.daily_cost
        aims, reached = _aims(self.days, daily_cost, leftovers, days_added), days_paid(ends[-1], stock, daily_cost)
        in_hand, top_ups = stock - reached * daily_cost, []
        while reached < ends[-1]:
            aim = aims[bisect_right(ends, reached)]
            top_ups.append((aim - reached + days_added) * daily_cost - in_hand)
            reached, in_hand = aim, 0
        return top_ups


@lru_cache(maxsize=64)
def purchases(model: WorkModel) -> list[Purchase]:
    """The purchases worth making: one for each length, as anything between two of them only adds to the leftovers."""
    worth_buying = {max(0, days * model.daily_cost - model.carried) for days in model.days.weights}
    return [model.buying(bought) for bought in sorted(worth_buying)]


@lru_cache(maxsize=64)
def _ending(model: WorkModel) -> tuple[Fraction, Fraction, Fraction]:
    """The chance of passing every hazard, the chance of passing the save, and the average wear."""
    passes = {name: 1 - hazard.chance(bool) for name, hazard in model.hazards().items()}
    wear = wear_odds(model.laboratory).map(lambda wear: wear.loss) if model.laboratory else certain(0)
    return prod(passes.values(), start=Fraction(1)), passes.get("missed save", Fraction(1)), wear.mean()


@lru_cache(maxsize=64)
def _aims(days: Weights[int], daily_cost: int, leftovers: Weights[int], days_added: int) -> list[int]:
    """For each possible length, the length to buy supplies for when it is the shortest that is still possible.

    This is worked back from the longest. Each cost is weighted by the chance of meeting it, to keep whole numbers.
    """
    weights, aims, day = days.weights, [], daily_cost * leftovers.total
    still_open, best = 0, 0
    onward: dict[int, int] = {}  # for each aim: what follows if it falls short, less the leftovers if it does not
    for end in sorted(weights, reverse=True):
        onward[end] = best + still_open * (days_added - end) * day
        still_open += weights[end]
        for aim in onward:
            onward[aim] -= weights[end] * _kept(leftovers, (aim - end) * daily_cost)
        costs = {aim: still_open * aim * day + rest for aim, rest in onward.items()}
        aims.append(min(costs, key=costs.__getitem__))
        best = costs[aims[-1]]
    return aims[::-1]


def copying_odds(hours: Weights[int] | None, working_day: int, note: str) -> Odds:
    """Copying cannot run out of supplies. Its `hours` are None if the viewer cannot know them."""
    spreads = {"hours": hours, "days": hours.map(lambda total: ceil(total / working_day))} if hours else {}
    return Odds(outcomes=certain("enough"), spreads=spreads, notes=[note])


def add_both_ways(odds: Odds, models: list[WorkModel], coin: str) -> None:
    """What the work can be expected to cost with the laboratory, and without."""
    bests = {"with" if model.laboratory else "without": model.cheapest() for model in models}
    if not all(best.success for best in bests.values()):
        return
    odds.facts["laboratory"] = ways = dict[str, object]()
    for way, best in sorted(bests.items()):
        ways[way] = {"supplies": as_number(best.bought), "cost": average(best.cost / COIN), "days": average(best.days)}
        odds.notes.append(
            f"{way.capitalize()} the laboratory, success costs {round(best.cost / COIN):,} {coin} and "
            f"{float(best.days):,.1f} days on average{', wear included' if way == 'with' else ''}; "
            f"the best buy is {coins(best.bought, coin)}."
        )


_LIBRARIES: dict[Means, str] = {
    "poor": "with no library",
    "usual": "in a good enough library, whose price is not counted",
    "lavish": "with a scholar, whose wages are counted, in a good enough library, whose price is not",
}


class LibellusComparison(Comparison, frozen=True):
    def assumptions(self) -> list[str]:
        return [
            "every slot is memorised and cast, at no risk, and no more can be cast.",
            f"a spell is gained by research from scratch, {_LIBRARIES[self.means]}. "
            "Supplies are bought in the cheapest way, counting interruptions and lost leftovers.",
        ]

    def casting(self, caster: Caster, spell_level: int) -> Casting:
        levels = caster.spell_levels
        minutes = LibellusRules.under(self.switches).memorising.minutes(max(levels))
        return Casting(spells=Fraction(len(levels)), spell_levels=Fraction(sum(levels)), minutes=minutes)

    def gaining(self, caster: Caster, spell_level: int) -> Gaining | None:
        rules, wages = LibellusRules.under(self.switches), 0
        duration = Duration(activity=Activity.of(rules, "scratch"), level=spell_level, modifier=caster.modifier)
        if self.means != "poor":
            duration = structs.replace(duration, facility=duration.facility_needed)
        if duration.lacks_facility and rules.facility == "required":
            return None
        if self.means == "lavish":
            duration, wages = structs.replace(duration, help=rules.scholar_help), rules.wages.scholar * COIN
        best = WorkModel(rules=rules, duration=duration, wages=wages).cheapest()
        return Gaining(days=best.days_spent, cost=best.spent / COIN, gained=best.success)


COMPARISON = LibellusComparison
