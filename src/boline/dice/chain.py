"""Deep rolls, written as steps over weighted states.

A die that was really rolled is a distribution with one outcome, so one chain of steps both plays and gives odds.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Generic, TypeVar, cast

from boline.dice.weights import Weights, certain, fair_die

F = TypeVar("F", bound=Callable[..., object])
R = TypeVar("R")
Hand = bytes
"""The faces of some dice, lowest first. Bytes slice and sum like a tuple, and are far quicker as keys."""
Throw = Callable[[str, int, int], Weights[Hand]]
"""Takes a roll's name, the number of dice, and their sides."""


@cache
def joined(one: Hand, other: Hand) -> Hand:
    return bytes(sorted(one + other))


def every_throw(name: str, count: int, sides: int) -> Weights[Hand]:
    return _hands(count, sides)


@cache
def _hands(count: int, sides: int) -> Weights[Hand]:
    if not count:
        return certain(b"")
    return _hands(count - 1, sides).beside(fair_die(sides).map(lambda face: bytes([face])), joined)


@lru_cache(maxsize=8192)
def rerolled(fresh: Weights[Hand], choose: Callable[[Hand, Hand], Hand], die: Hand, kept: Hand) -> Weights[Hand]:
    """The kept dice, with whichever is chosen of one die's old face and its fresh one."""
    return rerolled(fresh, choose, die, b"").map(partial(joined, kept)) if kept else fresh.map(partial(choose, die))


class Chain(Generic[R]):
    """`follow` takes some hands on to a further step, and gives what the chain ends in."""

    def __init__(self, throw: Throw, follow: Callable[[Weights[Hand], Callable[[Hand], R]], R]) -> None:
        self.throw, self.follow = throw, follow

    def step(self, rule: F) -> F:
        """With every face in play, a step is worked out once for each state. Real dice are thrown afresh."""
        return cast("F", cache(rule)) if self.throw is every_throw else rule
