"""The totals of pools of d6, each spread packed into one whole number.

A total's chance has 64 bits to itself, in the place that the total names. Adding two such numbers merges their spreads,
and multiplying them gives the spread of the sum of two rolls, so Python's own arithmetic does the inner loops.
"""

from collections.abc import Callable
from functools import cache
from operator import mul
from struct import unpack

from boline.dice.chain import Hand, Stage
from boline.dice.weights import Weights

BITS = 64
WHOLE = 6**12
"""Certainty. A chance that rests on twelve dice or fewer is a whole number of these, and its square fits the bits."""

Worth = Callable[[Hand], int]


@cache
def tally(pools: Weights[Hand], stages: tuple[Stage, ...], worth: Worth) -> int:
    """What the pools are worth, from 0 up, once they have gone through the stages."""
    each = map(_tallies(stages, worth), pools.weights)
    packed, lost = divmod(sum(map(mul, pools.weights.values(), each)), pools.total)
    if lost:
        raise OverflowError("A tally is exact for twelve dice at the most.")
    return packed


@cache
def _tallies(stages: tuple[Stage, ...], worth: Worth) -> Callable[[Hand], int]:
    if not stages:
        return cache(lambda pool: WHOLE << BITS * worth(pool))
    return cache(lambda pool: tally(stages[0](pool), stages[1:], worth))


def paired(pairs: list[tuple[int, int]], least: int) -> Weights[int]:
    """The spread of two tallies' sum, from pairs that between them cover every case. Totals count from `least`."""
    packed = sum(one * other for one, other in pairs)
    places = -(-packed.bit_length() // BITS)
    weights = unpack(f"<{places}Q", packed.to_bytes(places * BITS // 8, "little"))
    return Weights({total: weight for total, weight in enumerate(weights, least) if weight}, WHOLE * WHOLE)
