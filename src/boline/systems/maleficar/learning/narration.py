"""The opposed roll with real dice, told die by die."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from boline.dice.chain import Hand, real_throws
from boline.dice.source import Dice, Roll
from boline.dice.weights import Weights
from boline.systems.maleficar.bands import MEANINGS, Band, band_of, variance_of
from boline.systems.maleficar.learning.opposed import Aids, contest

_OWN_AIDS = {"study": "re-rolled for the weeks:", "money": "re-rolled for the money:", "extra": "extra die:"}


class Contested(Struct, frozen=True):
    own: Hand
    opposing: Hand
    lines: list[str]
    """Each side's dice as they fell, what the aids did, and how that left them."""

    def verdict(self, level: int, spell_level: int, *, void_ties: bool = False) -> tuple[int, Band, str]:
        """The variance, its band, and the working."""
        own, opposing = sum(self.own), sum(self.opposing)
        variance = variance_of(own, opposing, level, spell_level)
        band = band_of(variance, void_ties=void_ties)
        sides = f"{own} + level {level} against {opposing} + spell level {spell_level}"
        return variance, band, f"{sides}, variance {variance:+} ({band}): {MEANINGS[band]}."


def roll_contest(dice: Dice, roll: Callable[[str], Roll], aids: Aids) -> Contested:
    throw, thrown = real_throws(dice, roll), dict[str, list[int]]()

    def noted(name: str, count: int) -> Weights[Hand]:
        pool = throw(name, count)
        thrown.setdefault(name, []).extend(pool.only())
        return pool

    ((mine, theirs),) = contest(noted, aids)
    own, opposing = mine.only(), theirs.only()
    helps = [f"{words} {_faces(thrown[name])}" for name, words in _OWN_AIDS.items() if name in thrown]
    hindrances = [f"the copy removes the {max(thrown['opposing'])}"] if aids.deciphered else []
    if aids.inducted:
        hindrances.append(f"re-rolled for the induction: {_faces(thrown['induction'])}")
    lines = [_side("Own", thrown["own"], helps, own), _side("Opposing", thrown["opposing"], hindrances, opposing)]
    return Contested(own, opposing, lines)


def _side(whose: str, first: list[int], changes: list[str], last: Hand) -> str:
    steps = [f"{whose} dice {_faces(first)}", *changes]
    return "; ".join([*steps, f"leaving {_faces(last)}"] if changes else steps) + "."


def _faces(faces: Iterable[int]) -> str:
    return ", ".join(map(str, faces))
