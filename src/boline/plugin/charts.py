"""The layout of the web app's charts. Positions and sizes are percentages of a chart's width or height."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import accumulate
from math import ceil, floor, gcd, log10
from typing import Any

from msgspec import Struct

from boline.dice.exact import Weights

MOST_COLUMNS = 80
MOST_TICKS = 8
GAP = 0.16
"""The share of a column's width that is left empty."""


class Column(Struct, frozen=True):
    label: str
    chance: Fraction
    so_far: Fraction
    """The chance of this value or a lower one."""
    left: float
    width: float
    height: float
    beyond: bool
    """Whether it is past the histogram's limit."""


class Tick(Struct, frozen=True):
    label: str
    at: float


class Histogram(Struct, frozen=True):
    columns: list[Column]
    ticks: list[Tick]
    least: int
    most: int
    mean: float
    limit: float | None


class Segment(Struct, frozen=True):
    name: str
    label: str
    chance: Fraction
    left: float
    width: float


Axis = list[range]
"""The values in each column. They are evenly spaced, and share columns if there are too many for one each."""


def axis_for(*spreads: Weights[int]) -> Axis:
    """One axis that covers all these distributions, so that they can be compared."""
    values = {value for spread in spreads for value in spread.weights}
    least = min(values)
    stops = range(least, max(values) + 1, gcd(*(value - least for value in values)) or 1)
    size = ceil(len(stops) / MOST_COLUMNS)
    return [stops[start : start + size] for start in range(0, len(stops), size)]


def histogram(spread: Weights[int], axis: Axis | None = None, limit: int | None = None) -> Histogram:
    """Columns for values above `limit` are marked as beyond it."""
    axis = axis or axis_for(spread)
    least, stride = axis[0].start, axis[0].step * len(axis[0])
    chances = dict(sorted(spread.map(lambda value: (value - least) // stride).chances().items()))
    width, tallest = 100 / len(axis), max(chances.values())
    columns = [
        Column(
            label=_span(axis[column]),
            chance=chance,
            so_far=so_far,
            left=(column + GAP / 2) * width,
            width=(1 - GAP) * width,
            height=max(1.0, float(100 * chance / tallest)),
            beyond=limit is not None and axis[column][-1] > limit,
        )
        for (column, chance), so_far in zip(chances.items(), accumulate(chances.values()), strict=True)
    ]
    edge = None if limit is None else width * sum(values[-1] <= limit for values in axis)
    return Histogram(columns, _ticks(axis), min(spread.weights), max(spread.weights), float(spread.mean()), edge)


def _span(values: range) -> str:
    return f"{values[0]:,}" if len(values) == 1 else f"{values[0]:,} to {values[-1]:,}"


def _ticks(axis: Axis) -> list[Tick]:
    digits = max(len(f"{end:,}") for end in (axis[0][0], axis[-1][-1]))
    room = max(2, MOST_TICKS * 3 // max(3, digits))
    every = ceil(len(axis) / room)
    return [
        Tick(f"{axis[column][0]:,}", (column + 0.5) * 100 / len(axis))
        for column in range(every // 2, len(axis) - every // 3, every)
    ]


def strip(chances: Mapping[str, Fraction], labels: Mapping[str, str]) -> list[Segment]:
    """Lay outcomes end to end in one bar."""
    lefts = accumulate(chances.values(), initial=Fraction(0))
    return [
        Segment(name, labels.get(name, name.replace("-", " ")), chance, float(100 * left), float(100 * chance))
        for (name, chance), left in zip(chances.items(), lefts, strict=False)
    ]


class Graph(Struct, frozen=True):
    lines: dict[Hashable, list[tuple[float, float]]]
    """Each series' points, from the left and from the top."""
    across: list[Tick]
    up: list[Tick]


def graph(series: Mapping[Any, Mapping[int, float]], *, chances: bool = False) -> Graph:
    """A line for each series of values by whole number, on a scale that starts at zero."""
    places = sorted({place for points in series.values() for place in points})
    first, width = places[0], places[-1] - places[0] or 1
    top = _round_above(max(value for points in series.values() for value in points.values()))
    top = min(top, 1) if chances else top
    left = {place: 100 * (place - first) / width for place in places}
    lines = {name: [(left[x], 100 - 100 * y / top) for x, y in points.items()] for name, points in series.items()}
    across = [Tick(str(place), left[place]) for place in places[:: ceil(len(places) / MOST_TICKS)]]
    up = [Tick(f"{top * at:g}%" if chances else f"{top * at / 100:,g}", 100 - at) for at in (0, 50, 100)]
    return Graph(lines, across, up)


def _round_above(value: float) -> float:
    """The next round number whose half is also round, for the top of a scale."""
    if value <= 0:
        return 1
    decade: float = 10 ** floor(log10(value))
    return next(decade * each for each in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if decade * each >= value)
