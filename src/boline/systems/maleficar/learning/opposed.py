"""The opposed roll and its four aids, written once as steps over sorted pools. Nothing here needs a campaign."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial, reduce
from typing import Literal

from msgspec import Struct

from boline.dice.chain import Hand, Stage, Throw, joined, step
from boline.dice.weights import Weights, certain

Spend = Literal["none", "single", "double"]

WEEKS = range(1, 8)
USUAL_WEEKS = 4
DICE_A_SIDE = 3
PRICE_PER_LEVEL: dict[Spend, int] = {"none": 0, "single": 100, "double": 200}


class Aids(Struct, frozen=True, omit_defaults=True):
    weeks: int = USUAL_WEEKS
    spend: Spend = "none"
    deciphered: bool = False
    inducted: bool = False

    @property
    def days(self) -> int:
        return 7 * self.weeks

    def price(self, spell_level: int) -> int:
        """In whole coins."""
        return PRICE_PER_LEVEL[self.spend] * spell_level


Side = tuple[Weights[Hand], tuple[Stage, ...]]
"""Some dice, and the stages that they have still to go through."""


def contest_words(level: int | str, spell_level: int | str) -> str:
    return f"{DICE_A_SIDE}d6 + {level} against {DICE_A_SIDE}d6 + {spell_level}"


def contest(throw: Throw, aids: Aids) -> list[tuple[Weights[Hand], Weights[Hand]]]:
    """The learner's final dice and the opposing ones."""
    return [(_ended(*own), _ended(*opposing)) for own, opposing in sides(throw, aids)]


def _ended(dice: Weights[Hand], stages: tuple[Stage, ...]) -> Weights[Hand]:
    return reduce(Weights.then, stages, dice)


def sides(throw: Throw, aids: Aids) -> list[tuple[Side, Side]]:
    """The two sides touch only when money reads the lowest opposing die, so they are set apart for each value of it."""
    own, opposing = throw("own", DICE_A_SIDE), throw("opposing", DICE_A_SIDE)
    own, weakening = _studied(throw, own, aids.weeks), _weakening(throw, aids.deciphered, aids.inducted)
    if aids.spend == "none":
        return [((own, ()), (opposing, weakening))]
    parts = _by_lowest(throw, opposing).items()
    return [((own, _funding(throw, lowest, aids.spend)), (part, weakening)) for lowest, part in parts]


@step
def _by_lowest(throw: Throw, opposing: Weights[Hand]) -> dict[int, Weights[Hand]]:
    return opposing.split(min)


@step
def _studied(throw: Throw, own: Weights[Hand], weeks: int) -> Weights[Hand]:
    """Each week less re-rolls the highest die, for the worse; each week more, the lowest, for the better."""
    if weeks == USUAL_WEEKS:
        return own
    if weeks < USUAL_WEEKS:
        return _studied(throw, own, weeks + 1).then(lambda pool: _rerolled(throw, "study", pool[-1:], pool[:-1], min))
    return _studied(throw, own, weeks - 1).then(lambda pool: _rerolled(throw, "study", pool[:1], pool[1:], max))


@step
def _funding(throw: Throw, lowest: int, spend: Spend) -> tuple[Stage, ...]:
    """Money re-rolls each die below the opposing lowest. Twice the money also adds a die to any doubles."""

    def buy_up(pool: Hand) -> Weights[Hand]:
        below = bisect_left(pool, lowest)
        return _rerolled(throw, "money", pool[:below], pool[below:], max)

    return (buy_up, _extra_die(throw)) if spend == "double" else (buy_up,)


@step
def _extra_die(throw: Throw) -> Stage:
    def add_to_doubles(pool: Hand) -> Weights[Hand]:
        return throw("extra", 1).map(partial(joined, pool)) if len(set(pool)) < len(pool) else certain(pool)

    return add_to_doubles


@step
def _weakening(throw: Throw, deciphered: bool, inducted: bool) -> tuple[Stage, ...]:
    """A deciphered copy removes the highest die. Induction re-rolls those that remain, for the lower."""

    def remove_highest(pool: Hand) -> Weights[Hand]:
        return certain(pool[:-1])

    def induct(pool: Hand) -> Weights[Hand]:
        return _rerolled(throw, "induction", pool, (), min)

    return (remove_highest,) * deciphered + (induct,) * inducted


@step
def _rerolled(throw: Throw, name: str, dice: Hand, kept: Hand, choose: Callable[[Hand, Hand], Hand]) -> Weights[Hand]:
    """Re-roll `dice` one by one, lowest first, choosing between each one's old and new face, and add them to `kept`."""
    if not dice:
        return certain(kept)
    if kept:
        return _rerolled(throw, name, dice, (), choose).map(partial(joined, kept))
    if len(dice) == 1:
        return throw(name, 1).map(lambda new: choose(dice, new))
    return _rerolled(throw, name, dice[:-1], (), choose).beside(_rerolled(throw, name, dice[-1:], (), choose), joined)
