"""The odds of an act, and showing them: in words and bars for the terminal, and as charts for the web app.

In a chart, positions and sizes are percentages of its width or height.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from math import ceil, floor, gcd, log10
from typing import Any

from msgspec import Struct

from boline.dice.exact import Weights, certain, explore, summed, totals
from boline.dice.notation import parse
from boline.dice.source import Dice
from boline.text import indented, join, say
from boline.world import Event, World
from boline.world.events import marked, seen_events

BAR = 24
MOST_ROWS = 24
LONGEST_FRACTION = 24
LONGEST_LABEL = 40
_HEIGHTS = " ▁▂▃▄▅▆▇█"
MOST_COLUMNS = 80
MOST_TICKS = 8
GAP = 0.16
"""The share of a column's width that is left empty."""

Length = tuple[tuple[str, str], ...]
"""A duration, as the dice or the number for each of its units."""


class Odds(Struct, kw_only=True):
    outcomes: Weights[str]
    """They are shown in this order."""
    labels: dict[str, str] = {}
    """What people read in place of any outcome whose name, which is its key in JSON, is not plain."""
    spreads: dict[str, Weights[int]] = {}
    """The separate distributions of numbers such as days, cost and damage. Money is in whole coins."""
    risks: dict[str, Weights[bool]] = {}
    """Side effects that may or may not happen."""
    notes: list[str] = []
    """The modifiers and assumptions behind the odds."""
    counted: bool = False
    """Whether the chances were counted from many plays. They are then not exact, so only the notes give them."""
    drawing: list[str] = []
    """A chart for the terminal. A page draws its own from the `facts`."""
    facts: dict[str, object] = {}
    """Further keys for the JSON result and for pages."""
    foregone: list[str] = []
    """What the viewer would be told, for an act whose outcome is certain."""
    secret: bool = False
    """Whether these are an NPC's odds, which are for the referee alone."""

    @property
    def labelled(self) -> Weights[str]:
        """The outcomes as people read them."""
        return self.outcomes.map(lambda name: self.labels.get(name, name))

    def as_text(self) -> str:
        """The odds in words and bars, for the terminal."""
        outcomes, lines = self.labelled.weights, [*self.drawing, *self.notes]
        if self.foregone:
            heading = "This would happen:" if self.spreads else "No dice are rolled. This would happen:"
            lines += [heading, *indented(self.foregone)]
        elif len(outcomes) == 1 and not (self.counted or self.risks or self.spreads):
            (outcome,) = outcomes
            lines.append("This can be done, and no dice are rolled." if outcome == "done" else f"Certain: {outcome}.")
        elif set(outcomes) != {"done"} and not self.counted:
            many_and_uneven = len(outcomes) > 9 and len(set(outcomes.values())) > 1
            lines += ["Outcomes", *_chance_lines(fewer(self.labelled), scaled=many_and_uneven)]
        if self.risks:
            lines += ["Risks", *_chance_lines({name: risk.chance(bool) for name, risk in self.risks.items()})]
        if self.spreads and not self.counted:
            rows = [[name, _sparkline(spread), summary(spread)] for name, spread in self.spreads.items()]
            lines += ["Ranges", *columns(rows, "<<<")]
        return marked(join("\n", lines), self.secret)

    def add_duration(self, world: World, title: str, lengths: Weights[Length]) -> None:
        """Add the distribution of an effect's duration, if that is rolled, in the smallest of its units."""
        sizes = {unit: world.lasting([(1, unit)]) for length in lengths.weights for _, unit in length}

        def rolled(length: Length) -> Weights[int]:
            return reduce(summed, (totals(parse(dice)).map(sizes[unit].__mul__) for dice, unit in length), certain(0))

        seconds = lengths.then(rolled)
        if len(seconds.weights) > 1:
            size, unit = min((size, unit) for unit, size in sizes.items())
            self.spreads[f"{unit}s that {title} lasts"] = seconds.map(lambda each: max(0, each) // size)


class _Ending(Struct, frozen=True):
    """All that the odds need of one way in which an act can end."""

    outcome: str
    cursed: bool
    numbers: tuple[tuple[str, object], ...]
    durations: tuple[tuple[str, Length], ...]


def rehearsed(world: World, play: Callable[[World], tuple[str, dict[str, object]]]) -> Odds:
    """Find exact odds by playing an act in a copy of the world for every way that its dice can fall.

    `play` gives the outcome, and the numbers whose distributions are wanted.
    """
    events: list[Event] = []

    def rehearse(dice: Dice) -> _Ending:
        rehearsal = world.copy(dice, rehearsal=True)
        outcome, numbers = play(rehearsal)
        events[:] = rehearsal.events
        durations = tuple((title, tuple(amounts)) for title, amounts in rehearsal.rolled_durations.items())
        return _Ending(outcome, any(event.kind == "curse" for event in events), tuple(numbers.items()), durations)

    ends = explore(rehearse)
    numbers = _by_name(ends.map(lambda end: end.numbers))
    spreads = {name: spread for name, spread in numbers.items() if len(spread.weights) > 1}
    odds = Odds(outcomes=ends.map(lambda end: end.outcome), spreads=spreads)
    for title, lengths in _by_name(ends.map(lambda end: end.durations)).items():
        odds.add_duration(world, title, lengths)
    if ends.total == 1:
        odds.foregone = [marked(event.message, event.secret) for event in seen_events(events, world.viewer)]
    if not world.refereeing:
        odds.notes.append("These odds use only what you know.")
    elif any(end.cursed for end in ends.weights):
        odds.risks["curse"] = ends.map(lambda end: end.cursed)
    return odds


def _by_name(ends: Weights[tuple[tuple[str, Any], ...]]) -> dict[str, Weights[Any]]:
    """The distribution of each named value, among the endings that have it."""
    found = defaultdict[str, Counter[Any]](Counter)
    for values, weight in ends.weights.items():
        for name, value in values:
            found[name][value] += weight
    return {name: Weights(dict(weights), weights.total()) for name, weights in found.items()}


def in_order(outcomes: Weights[str], order: tuple[str, ...]) -> Weights[str]:
    return Weights({name: outcomes.weights[name] for name in order if name in outcomes.weights}, outcomes.total)


def percent(chance: Fraction | float) -> str:
    """A chance as a percentage. Only the impossible is 0%, and only the certain is 100%."""
    if chance in (0, 1):
        return f"{int(chance):.0%}"
    if float(chance) < 0.001:
        return "<0.1%"
    return ">99.9%" if float(chance) > 0.999 else f"{float(chance):.1%}"


def decimal_places(size: float) -> int:
    """How many decimal places are worth showing in a number of this size."""
    if size >= 100:
        return 0
    return 1 if size >= 1 else 2


def bar(share: Fraction | float, width: int = BAR) -> str:
    whole, eighths = divmod(max(round(float(share) * width * 8), share > 0), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths]).strip().ljust(width)


def columns(rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """Lay rows out as indented lines. `alignment` has a < or a > for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, alignment, widths, strict=True))
        for row in rows
    )
    return [f"  {line}".rstrip() for line in lines]


def average(number: Fraction | float) -> float:
    """An average as a plain number, to the hundredth that money is counted in."""
    return round(float(number), 2)


def summary(spread: Weights[int]) -> str:
    """A distribution in words, such as "2 to 12; 7.0 on average" or "10.0% chance of 2 to 6; 0.40 on average"."""
    least, most = min(spread.weights), max(spread.weights)
    if least == most:
        return f"{least:,}"
    mean = float(spread.mean())
    average = f"{mean:,.{decimal_places(mean)}f} on average"
    if len(shown := _without_usual_zero(spread)) == len(spread.weights):
        return f"{least:,} to {most:,}; {average}"
    span = f"{most:,}" if len(shown) == 1 else f"{min(shown):,} to {most:,}"
    return f"{percent(spread.chance(bool))} chance of {span}; {average}"


def _chance_lines(chances: dict[str, Fraction], *, scaled: bool = False) -> list[str]:
    """A table of chances. With `scaled`, the longest bar is full, so that many thin bars still show their shape."""
    full = max(chances.values()) if scaled else 1
    exact = all(len(str(chance)) <= LONGEST_FRACTION for chance in chances.values())
    rows = [[name, bar(each / full), percent(each), str(each) if exact else ""] for name, each in chances.items()]
    if max(map(len, chances)) > LONGEST_LABEL:
        lines = columns([[*cells, name] for name, *cells in rows], "<><<")
    else:
        lines = columns(rows, "<<><")
    return lines if exact else [*lines, say("  The exact fractions are long; --json has them.")]


def fewer(outcomes: Weights[str]) -> dict[str, Fraction]:
    """The chances in at most `MOST_ROWS` rows. Numbers are grouped into ranges; otherwise the rarest share a row."""
    if len(outcomes.weights) <= MOST_ROWS:
        return outcomes.chances()
    if all(re.fullmatch(r"[+-]?\d+(\.\d+)?", name) for name in outcomes.weights):
        labels = {name: f"{run[0]} to {run[-1]}" if run[1:] else name for run in _runs(outcomes) for name in run}
        gathered = outcomes.map(labels.__getitem__).chances()
        return {label: gathered[label] for label in labels.values()}
    likeliest = sorted(outcomes.weights, key=lambda name: -outcomes.weights[name])[: MOST_ROWS - 1]
    others = f"{len(outcomes.weights) - len(likeliest):,} others"
    gathered = outcomes.map(lambda name: name if name in likeliest else others).chances()
    return {name: gathered[name] for name in (*likeliest, others)}


def _runs(outcomes: Weights[str]) -> list[list[str]]:
    """Split numeric outcomes into equal runs, plus a run for each tail that has under one chance in a thousand."""
    names = sorted(outcomes.weights, key=float)
    so_far = [1000 * weight for weight in accumulate(outcomes.weights[name] for name in names)]
    first, last = bisect_left(so_far, outcomes.total), bisect_right(so_far, 999 * outcomes.total) + 1
    body = names[first:last]
    size = -(-len(body) // (MOST_ROWS - 4))
    return [names[:first], *(body[start : start + size] for start in range(0, len(body), size)), names[last:]]


def _without_usual_zero(spread: Weights[int]) -> dict[int, int]:
    """The weights, leaving out 0 if that is the usual result, since it would dwarf the rest."""
    if 2 * spread.weights.get(0, 0) < spread.total:
        return spread.weights
    return {value: weight for value, weight in spread.weights.items() if value}


def _sparkline(spread: Weights[int]) -> str:
    """A distribution's shape in one line of bars, from its lowest value to its highest."""
    weights = _without_usual_zero(spread)
    if len(weights) < 2:
        return ""
    axis = axis_for(Weights(weights, spread.total), most=MOST_ROWS)
    heights = [sum(weight for value, weight in weights.items() if value in column) for column in axis]
    return "".join(_HEIGHTS[-(-8 * height // max(heights))] for height in heights)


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


def axis_for(*spreads: Weights[int], most: int = MOST_COLUMNS) -> Axis:
    """One axis that covers all these distributions, so that they can be compared."""
    values = {value for spread in spreads for value in spread.weights}
    least = min(values)
    stops = range(least, max(values) + 1, gcd(*(value - least for value in values)) or 1)
    size = ceil(len(stops) / most)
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
