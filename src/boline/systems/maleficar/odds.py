"""The exact odds of each band."""

from fractions import Fraction
from functools import cache
from math import lcm

from boline.dice.chain import Pool, every_throw
from boline.dice.weights import Weights, summed
from boline.errors import Refusal
from boline.systems.maleficar.bands import MEANINGS, band_of, variance_of
from boline.systems.maleficar.opposed import PRICE_PER_LEVEL, Aids, Spend, contest
from boline.world.odds import in_order


@cache
def _totals(pools: Weights[Pool], sign: int) -> Weights[int]:
    return pools.map(lambda pool: sign * sum(pool))


@cache
def _margins(aids: Aids) -> Weights[int]:
    """By how much the learner's dice beat the opposing ones."""
    parts = [summed(_totals(own, 1), _totals(opposing, -1)) for own, opposing in contest(every_throw, aids)]
    total = lcm(*(part.total for part in parts))
    merged: dict[int, int] = {}
    for part in parts:
        for margin, weight in part.weights.items():
            merged[margin] = merged.get(margin, 0) + weight * (total // part.total)
    return Weights(merged, total)


def band_odds(level: int, spell_level: int, aids: Aids, *, void_ties: bool = False) -> Weights[str]:
    def band(margin: int) -> str:
        return band_of(variance_of(margin, 0, level, spell_level), void_ties=void_ties)

    return in_order(_margins(aids).map(band), tuple(MEANINGS))


def learning_odds(
    level: int,
    spell_level: int,
    weeks: int = 4,
    spend: Spend = "none",
    deciphered: bool = False,
    inducted: bool = False,
) -> dict[str, Fraction]:
    """The exact chance of each band of a Maleficar's study, best first. A band that cannot happen is left out."""
    if weeks not in range(1, 8) or spend not in PRICE_PER_LEVEL:
        raise Refusal(f"A study takes 1 to 7 weeks and spends none, single or double, not {weeks!r} and {spend!r}.")
    if level not in range(1, 37) or spell_level not in range(1, 12):
        raise Refusal(f"A level is from 1 to 36 and a spell level from 1 to 11, not {level!r} and {spell_level!r}.")
    return band_odds(level, spell_level, Aids(weeks, spend, bool(deciphered), bool(inducted))).chances()
