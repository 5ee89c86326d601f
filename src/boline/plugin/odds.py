"""The odds of an act, and chances and averages as percentages, bars and columns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from msgspec import Struct

from boline.dice.exact import Weights, certain, explore, summed, totals
from boline.dice.notation import parse
from boline.dice.source import Dice
from boline.world import Event, World
from boline.world.events import marked, seen_events

BAR = 24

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
        outcomes = self.outcomes
        return Weights({self.labels.get(name, name): ways for name, ways in outcomes.weights.items()}, outcomes.total)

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
