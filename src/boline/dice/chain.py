"""Deep rolls, written as steps over weighted states.

A die that was really rolled is a distribution with one outcome, so one chain of steps both plays and gives odds.
"""

from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from boline.dice.source import Dice, Roll
from boline.dice.weights import Weights, certain, fair_die

P = ParamSpec("P")
R = TypeVar("R")
Hand = tuple[int, ...]
Throw = Callable[[str, int], Weights[Hand]]
"""Throws some d6 under a roll's name, and gives them sorted."""
Stage = Callable[[Hand], Weights[Hand]]


@cache
def joined(one: Hand, other: Hand) -> Hand:
    return tuple(sorted(one + other))


def every_throw(name: str, count: int) -> Weights[Hand]:
    return _sorted_pools(count)


@cache
def _sorted_pools(count: int) -> Weights[Hand]:
    if not count:
        return certain(())
    return _sorted_pools(count - 1).beside(fair_die(6).map(lambda face: (face,)), joined)


def real_throws(dice: Dice, roll: Callable[[str], Roll]) -> Throw:
    return lambda name, count: certain(tuple(sorted(dice.faces(roll(name), count, 6))))


def step(rule: Callable[Concatenate[Throw, P], R]) -> Callable[Concatenate[Throw, P], R]:
    """Work a step out once for each state when every face is in play. Real dice are thrown afresh."""
    remembered: dict[Hashable, R] = {}
    plain = cast("Callable[..., R]", rule)

    @wraps(rule)
    def stepped(throw: Throw, *state: Hashable) -> R:
        if throw is not every_throw:
            return plain(throw, *state)
        if state not in remembered:
            remembered[state] = plain(throw, *state)
        return remembered[state]

    return cast("Callable[Concatenate[Throw, P], R]", stepped)
