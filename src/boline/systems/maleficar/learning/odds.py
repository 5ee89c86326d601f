"""The exact odds of each band."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from boline.dice.chain import Hand, every_throw
from boline.dice.tally import paired, tally
from boline.dice.weights import Weights
from boline.errors import Refusal
from boline.plugin.odds import in_order
from boline.systems.maleficar.bands import MEANINGS, band_of, variance_of
from boline.systems.maleficar.learning.opposed import PRICE_PER_LEVEL, WEEKS, Aids, Spend, sides

HIGHEST_OPPOSING = 18


def _shortfall(opposing: Hand) -> int:
    """A tally cannot go below 0, so the opposing dice count by how far they fall short of their highest."""
    return HIGHEST_OPPOSING - sum(opposing)


@cache
def _margins(aids: Aids) -> Weights[int]:
    """By how much the learner's dice beat the opposing ones."""
    pairs = [(tally(*own, sum), tally(*opposing, _shortfall)) for own, opposing in sides(every_throw, aids)]
    return paired(pairs, least=-HIGHEST_OPPOSING)


@cache
def _reader(level: int, spell_level: int, void_ties: bool) -> Callable[[int], str]:
    return cache(lambda margin: band_of(variance_of(margin, 0, level, spell_level), void_ties=void_ties))


def band_odds(level: int, spell_level: int, aids: Aids, *, void_ties: bool = False) -> Weights[str]:
    return in_order(_margins(aids).map(_reader(level, spell_level, void_ties)), tuple(MEANINGS))


def learning_odds(
    level: int,
    spell_level: int,
    weeks: int = 4,
    spend: Spend = "none",
    deciphered: bool = False,
    inducted: bool = False,
) -> dict[str, Fraction]:
    """The exact chance of each band of a Maleficar's study, best first. A band that cannot happen is left out."""
    if weeks not in WEEKS or spend not in PRICE_PER_LEVEL:
        raise Refusal(f"A study takes 1 to 7 weeks and spends none, single or double, not {weeks!r} and {spend!r}.")
    if level not in range(1, 37) or spell_level not in range(1, 12):
        raise Refusal(f"A level is from 1 to 36 and a spell level from 1 to 11, not {level!r} and {spell_level!r}.")
    return band_odds(level, spell_level, Aids(weeks, spend, bool(deciphered), bool(inducted))).chances()
