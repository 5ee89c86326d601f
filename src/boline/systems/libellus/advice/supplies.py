"""A work that uses supplies, as a gamble: what a purchase can be expected to come to. Nothing here needs a campaign."""

from bisect import bisect_right
from fractions import Fraction
from functools import lru_cache
from math import ceil

from msgspec import Struct

from boline.common.saves import Save
from boline.dice.explore import explore
from boline.dice.source import Dice, Roll
from boline.dice.weights import Weights, certain
from boline.systems.libellus.retainers import MONTH
from boline.systems.libellus.works.duration import Duration
from boline.systems.libellus.works.laboratory import LaboratoryUse
from boline.systems.libellus.works.progress import carried_over
from boline.world.calendar import DAY
from boline.world.money import COIN

PERCENTS = range(1, 101)


@lru_cache(maxsize=256)
def lengths(terms: Duration) -> Weights[int]:
    return explore(lambda dice: terms.roll(dice)[0])


@lru_cache(maxsize=32)
def mishaps(terms: LaboratoryUse) -> Weights[tuple[bool, int]]:
    """Whether the laboratory explodes, and the whole coins that it loses."""

    def use(dice: Dice) -> tuple[bool, int]:
        mishap = terms.use(dice)
        return mishap.exploded, mishap.loss // COIN

    return explore(use)


@lru_cache(maxsize=4096)
def _kept(left: int) -> int:
    """What leftovers keep, summed over the faces of the d100."""
    return sum(carried_over(left, percent) for percent in PERCENTS)


class Purchase(Struct, frozen=True, kw_only=True):
    """What comes of one first purchase. Money is in hundredths."""

    bought: int
    enough: Fraction
    success: Fraction
    spent: Fraction
    """On one try, on average: supplies less the leftovers that are kept, with wear and wages."""
    days_spent: Fraction
    top_ups: list[int] = []
    """What to buy at each interruption in turn."""

    @property
    def cost(self) -> Fraction:
        """Of trying until it succeeds."""
        return self.spent / self.success

    @property
    def days(self) -> Fraction:
        return self.days_spent / self.success


class Forecast(Struct, frozen=True, kw_only=True):
    terms: Duration
    carried: int = 0
    bench: LaboratoryUse | None = None
    save: Save | None = None
    """What one who is no spellcaster must make at the end."""
    slip: int = 0
    """The percentage chance of a scholar's error in a page that is yet to be proved."""
    left: Weights[int] | None = None
    """The days still to go, for a work that has been interrupted."""
    wages: int = 0
    """By the month, for a retainer who is hired for this work alone."""
    once: bool = False
    """It uses up something that cannot be bought again."""

    @property
    def daily_cost(self) -> int:
        return self.terms.activity.daily_cost

    @property
    def days(self) -> Weights[int]:
        return self.left or lengths(self.terms)

    def fizzle(self) -> Weights[bool]:
        return explore(lambda dice: dice.within(Roll("error"), self.slip)[0]) if self.slip else certain(False)

    def explosion(self) -> Weights[bool]:
        return mishaps(self.bench).map(lambda use: use[0]) if self.bench else certain(False)

    def wear(self) -> Weights[int]:
        return mishaps(self.bench).map(lambda use: use[1]) if self.bench else certain(0)

    def missed_save(self) -> Weights[bool]:
        save = self.save
        return explore(lambda dice: not save.roll(dice, Roll("save"))[0]) if save else certain(False)

    def purchases(self) -> list[int]:
        """Those worth making: anything between two of them only adds to the leftovers."""
        return sorted({max(0, days * self.daily_cost - self.carried) for days in self.days.weights})

    def least(self, wanted: Fraction) -> Purchase:
        return next(outlook for outlook in outlooks(self) if outlook.enough >= wanted)

    def cheapest(self) -> Purchase:
        hopeful = [outlook for outlook in outlooks(self) if outlook.success]
        if self.once or not hopeful:
            return outlooks(self)[-1]
        return min(hopeful, key=lambda outlook: (outlook.cost, outlook.days))

    def outlook(self, bought: int) -> Purchase:
        spread, stock = self.days, self.carried + bought
        resumes, (spared, saved, wear) = self.terms.activity.resumes, _hazards(self)
        top_ups = self._top_ups(stock) if resumes else []
        paid = days = kept_when_done = kept_when_short = 0
        for length, weight in spread.weights.items():
            supplies, needed = stock, length
            for top_up in top_ups:
                if needed * self.daily_cost <= supplies:
                    break
                supplies, needed = supplies + top_up, needed + self.terms.level
            worked = min(needed, supplies // self.daily_cost)
            paid += weight * (supplies + self.wages * ceil(worked * DAY / MONTH))
            days += weight * worked
            kept = weight * _kept(supplies - worked * self.daily_cost)
            if worked == needed:
                kept_when_done += kept
            else:
                kept_when_short += kept
        enough = spread.chance(lambda length: length * self.daily_cost <= stock)
        # A missed save loses the leftovers too.
        salvaged = (kept_when_done * saved + kept_when_short) / len(PERCENTS)
        return Purchase(
            bought=bought,
            enough=enough,
            success=(1 if resumes else enough) * spared * saved,
            spent=(paid - salvaged) / spread.total + wear,
            days_spent=Fraction(days, spread.total),
            top_ups=top_ups,
        )

    def _top_ups(self, stock: int) -> list[int]:
        ends, aims = sorted(self.days.weights), _aims(self.days, self.daily_cost, self.terms.level)
        (reached, in_hand), top_ups = divmod(stock, self.daily_cost), []
        while reached < ends[-1]:
            aim = aims[bisect_right(ends, reached)]
            top_ups.append((aim - reached + self.terms.level) * self.daily_cost - in_hand)
            reached, in_hand = aim, 0
        return top_ups


@lru_cache(maxsize=64)
def outlooks(venture: Forecast) -> list[Purchase]:
    return [venture.outlook(bought) for bought in venture.purchases()]


@lru_cache(maxsize=64)
def _hazards(venture: Forecast) -> tuple[Fraction, Fraction, Fraction]:
    """The chance of no explosion or fizzle, the chance of no missed save, and the wear on average."""
    spared = (1 - venture.explosion().chance(bool)) * (1 - venture.fizzle().chance(bool))
    return spared, 1 - venture.missed_save().chance(bool), venture.wear().mean() * COIN


@lru_cache(maxsize=64)
def _aims(days: Weights[int], daily: int, set_back: int) -> list[int]:
    """The length to buy for after an interruption, when each of the possible lengths is the shortest still open.

    It is worked back from the longest. Costs are weighted by the chance of meeting them, to stay whole numbers.
    """
    weights, aims = days.weights, []
    still_open, best = 0, 0
    onward: dict[int, int] = {}  # for each aim: what follows if it falls short, less the leftovers if it does not
    for end in sorted(weights, reverse=True):
        onward[end] = best + still_open * (set_back - end) * daily * len(PERCENTS)
        still_open += weights[end]
        for aim in onward:
            onward[aim] -= weights[end] * _kept((aim - end) * daily)
        costs = {aim: still_open * aim * daily * len(PERCENTS) + rest for aim, rest in onward.items()}
        aims.append(min(costs, key=costs.__getitem__))
        best = costs[aims[-1]]
    return aims[::-1]
