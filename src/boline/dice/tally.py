"""The totals of hands of dice, each spread packed into one whole number.

A total's weight has some bits to itself, in the place that the total names. Adding two such numbers merges their
spreads, and multiplying them gives the spread of the sum of two rolls, so Python's own arithmetic does the inner loops.
"""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import starmap
from operator import mul

from boline.dice.chain import Hand
from boline.dice.weights import Weights


def averaged(hands: Weights[Hand], tally: Callable[[Hand], int]) -> int:
    """Follow every hand to its tally, and merge them."""
    weights = hands.weights
    average, lost = divmod(sum(map(mul, weights.values(), map(tally, weights))), hands.total)
    if lost:
        raise OverflowError("These hands rest on more dice than the tally allows for.")
    return average


class Margins:
    """By how much one side beats the other. A side's `ways` are the product of the sides of all that it may throw."""

    def __init__(self, ways: int, opposing_ways: int, opposing_most: int) -> None:
        self.whole, self._most = ways * opposing_ways, opposing_most
        self._bits = bits = (self.whole + 1).bit_length()
        self.own = cache(lambda hand: ways << bits * sum(hand))
        # A tally cannot go below 0, so the opposing dice count by how far they fall short of their most.
        self.opposing = cache(lambda hand: opposing_ways << bits * (opposing_most - sum(hand)))

    def at_least(self, tallies: Iterable[tuple[int, int]], margins: Iterable[int]) -> list[int]:
        """The weight of each margin or a better one, from pairs of tallies that between them cover every case."""
        bits, most, full = self._bits, self._most, (1 << self._bits) - 1
        # As 1230 // 9 is 136, this leaves in each place the sum of that place and all above it.
        running = (sum(starmap(mul, tallies)) << bits) // full
        return [running >> bits * (margin + most) & full if margin > -most else self.whole for margin in margins]
