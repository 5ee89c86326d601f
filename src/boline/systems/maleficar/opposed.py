"""The opposed roll and its four aids, written once as steps over sorted pools. Nothing here needs a campaign."""

from typing import Literal

from msgspec import Struct

from boline.dice.chain import Pool, Throw, step
from boline.dice.weights import Weights, certain

Spend = Literal["none", "single", "double"]

WEEKS = range(1, 8)
USUAL_WEEKS = 4
PRICE_PER_LEVEL: dict[Spend, int] = {"none": 0, "single": 100, "double": 200}


class Aids(Struct, frozen=True, omit_defaults=True):
    weeks: int = USUAL_WEEKS
    spend: Spend = "none"
    deciphered: bool = False
    inducted: bool = False


def contest(throw: Throw, aids: Aids) -> list[tuple[Weights[Pool], Weights[Pool]]]:
    """The learner's final dice and the opposing ones.

    The two sides touch only through the opposing roll's lowest die, so they are worked apart for each value of it.
    """
    own, opposing = throw("own", 3), throw("opposing", 3)
    own = _studied(throw, own, aids.weeks)
    if aids.spend == "none":
        return [(own, _weakened(throw, opposing, aids.deciphered, aids.inducted))]
    return [
        (_funded(throw, own, lowest, aids.spend), _weakened(throw, part, aids.deciphered, aids.inducted))
        for lowest, part in _by_lowest(throw, opposing).items()
    ]


@step
def _by_lowest(throw: Throw, opposing: Weights[Pool]) -> dict[int, Weights[Pool]]:
    return opposing.split(min)


@step
def _studied(throw: Throw, own: Weights[Pool], weeks: int) -> Weights[Pool]:
    """Each week less re-rolls the highest die, for the worse; each week more, the lowest, for the better."""
    if weeks == USUAL_WEEKS:
        return own
    if weeks < USUAL_WEEKS:
        return _studied(throw, own, weeks + 1).then(lambda pool: _rerolled(throw, "study", pool[-1:], pool[:-1], False))
    return _studied(throw, own, weeks - 1).then(lambda pool: _rerolled(throw, "study", pool[:1], pool[1:], True))


@step
def _funded(throw: Throw, own: Weights[Pool], lowest: int, spend: Spend) -> Weights[Pool]:
    """Money re-rolls each die below the opposing lowest. Twice the money also adds a die to any doubles."""
    if spend == "double":
        return _funded(throw, own, lowest, "single").then(lambda pool: _with_extra(throw, pool))
    return own.then(lambda pool: _bought_up(throw, pool, lowest))


@step
def _bought_up(throw: Throw, pool: Pool, lowest: int) -> Weights[Pool]:
    below = sum(face < lowest for face in pool)
    return _rerolled(throw, "money", pool[:below], pool[below:], True)


@step
def _with_extra(throw: Throw, pool: Pool) -> Weights[Pool]:
    if len(set(pool)) == len(pool):
        return certain(pool)
    return throw("extra", 1).map(lambda extra: tuple(sorted(pool + extra)))


@step
def _weakened(throw: Throw, opposing: Weights[Pool], deciphered: bool, inducted: bool) -> Weights[Pool]:
    """A deciphered copy removes the highest die. Induction re-rolls those that remain, for the lower."""
    if inducted:
        remaining = _weakened(throw, opposing, deciphered, False)
        return remaining.then(lambda pool: _rerolled(throw, "induction", pool, (), False))
    return opposing.map(lambda pool: pool[:-1]) if deciphered else opposing


@step
def _rerolled(throw: Throw, name: str, dice: Pool, kept: Pool, higher: bool) -> Weights[Pool]:
    """Re-roll `dice` one by one, lowest first, keeping the higher or the lower face of each, and add them to `kept`."""
    if not dice:
        return certain(kept)
    faces = _better_face(throw, name, dice[0], higher)
    return faces.then(lambda face: _rerolled(throw, name, dice[1:], tuple(sorted((*kept, face))), higher))


@step
def _better_face(throw: Throw, name: str, face: int, higher: bool) -> Weights[int]:
    return throw(name, 1).map(lambda new: max(face, *new) if higher else min(face, *new))
