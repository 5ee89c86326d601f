"""A purchase of supplies, laid over the chart of how long a work may take."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction

from boline.common.advice import USUAL_CONFIDENCE
from boline.dice.weights import Weights
from boline.plugin.odds import Odds
from boline.web.charts import Histogram, axis_for, histogram
from boline.world.money import COIN, as_number, hundredths

_TWO_ROWS = {"days": "If the copy is sound", "days if faulty": "If it is faulty"}


@dataclass(frozen=True)
class Row:
    title: str
    chart: Histogram
    enough: Fraction


@dataclass(frozen=True)
class Supply:
    rows: list[Row]
    days: int
    """How long the supplies last."""
    prices: list[float]
    """What must be bought to see out each column of the charts."""
    stop: int
    """The last column that is paid for."""
    suggested: float
    """The least purchase that is enough, on every row, as often as advice usually asks."""


def supply(odds: Odds | None, in_hand: float, bought: float) -> Supply | None:
    """None for a work that uses no supplies."""
    if not odds or "cost" not in odds.spreads or not any(odds.spreads["cost"].weights):
        return None
    titles = _TWO_ROWS if "days if faulty" in odds.spreads else {"days": "It may take"}
    lengths = {title: odds.spreads[name] for name, title in titles.items()}
    daily_cost = max(odds.spreads["cost"].weights) * COIN // max(odds.spreads["days"].weights)
    days, axis = hundredths(in_hand + bought) // daily_cost, axis_for(*lengths.values())
    ends = [axis.stops_in(column)[-1] for column in range(axis.columns)]
    prices = {end: as_number(max(0, end * daily_cost - hundredths(in_hand))) for end in ends}
    safe = next(end for end in ends if all(100 * _enough(each, end) >= USUAL_CONFIDENCE for each in lengths.values()))
    return Supply(
        rows=[Row(title, histogram(spread, axis, days), _enough(spread, days)) for title, spread in lengths.items()],
        days=days,
        prices=list(prices.values()),
        suggested=prices[safe],
        stop=max(0, bisect_right(ends, days) - 1),
    )


def _enough(lengths: Weights[int], days: int) -> Fraction:
    return lengths.chance(lambda length: length <= days)
