"""Exact distributions, with whole-number weights: of dice, and of any rule, by replaying it for each result."""

from collections.abc import Callable, Collection, Hashable
from functools import lru_cache
from itertools import accumulate, combinations_with_replacement
from math import comb, factorial, lcm, prod
from operator import add
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from msgspec import Struct

from boline.dice.notation import DiceGroup, Notation, parse
from boline.dice.source import Dice, Roll, Total
from boline.errors import Refusal

if TYPE_CHECKING:
    from fractions import Fraction

MOST_TOTALS = 1_000
MOST_POOLS = 5_000
MOST_PAIRS = 50_000
MOST_PATHS = 20_000

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)
V = TypeVar("V", bound=Hashable)
Fork = tuple[list[tuple[Any, int]], int]
"""The results of one roll that are still to be tried, last first, each with its weight; and the roll's total weight."""


class Weights(Struct, Generic[T], frozen=True, eq=False):
    """Each outcome's chance is its weight over `total`. Never changed once made, so it is safe to cache."""

    weights: dict[T, int]
    total: int

    def map(self, change: Callable[[T], U]) -> "Weights[U]":
        merged: dict[U, int] = {}
        for outcome, weight in self.weights.items():
            changed = change(outcome)
            merged[changed] = merged.get(changed, 0) + weight
        return Weights(merged, self.total)

    def then(self, step: "Callable[[T], Weights[U]]") -> "Weights[U]":
        """Follow each outcome with a further roll, merging the paths that meet."""
        branches = [(weight, step(outcome)) for outcome, weight in self.weights.items()]
        common = lcm(*{branch.total for _, branch in branches})
        merged: dict[U, int] = {}
        so_far = merged.get
        for weight, branch in branches:
            scale = weight * (common // branch.total)
            for outcome, share in branch.weights.items():
                merged[outcome] = so_far(outcome, 0) + scale * share
        return Weights(merged, self.total * common)

    def beside(self, other: "Weights[U]", join: Callable[[T, U], V]) -> "Weights[V]":
        """The distribution of `join` applied to this roll and an independent one."""
        merged: dict[V, int] = {}
        so_far, others = merged.get, other.weights.items()
        for mine, weight in self.weights.items():
            for theirs, share in others:
                both = join(mine, theirs)
                merged[both] = so_far(both, 0) + weight * share
        return Weights(merged, self.total * other.total)

    def split(self, key: Callable[[T], U]) -> "dict[U, Weights[T]]":
        """Sort the outcomes into parts by `key`. Each keeps the same total, so the parts' chances add up to one."""
        parts: dict[U, dict[T, int]] = {}
        for outcome, weight in self.weights.items():
            parts.setdefault(key(outcome), {})[outcome] = weight
        return {name: Weights(part, self.total) for name, part in parts.items()}

    def chance(self, holds: Callable[[T], bool]) -> "Fraction":
        return self._over_total(sum(weight for outcome, weight in self.weights.items() if holds(outcome)))

    def chances(self) -> "dict[T, Fraction]":
        return {outcome: self._over_total(weight) for outcome, weight in self.weights.items()}

    def mean(self: "Weights[int]") -> "Fraction":
        return self._over_total(sum(outcome * weight for outcome, weight in self.weights.items()))

    def _over_total(self, weight: int) -> "Fraction":
        import fractions  # it is slow to load, and play needs none

        return fractions.Fraction(weight, self.total)


def certain(outcome: T) -> Weights[T]:
    return Weights({outcome: 1}, 1)


def summed(first: Weights[int], second: Weights[int]) -> Weights[int]:
    """The total of two independent rolls."""
    return first.beside(second, add)


def quantile(distribution: Weights[int], share: "Fraction") -> int:
    """The lowest result such that at least this share of all results are no higher."""
    left = -(-share.numerator * distribution.total // share.denominator)
    return next(value for value in sorted(distribution.weights) if (left := left - distribution.weights[value]) <= 0)


@lru_cache(maxsize=256)
def totals(notation: Notation) -> Weights[int]:
    """The exact distribution of a dice expression's total."""
    distribution, pairs = certain(0), 0
    for group in notation.groups:
        if group.keep * (group.sides - 1) >= MOST_TOTALS:
            raise _too_large(notation.text, f"{MOST_TOTALS:,} different totals")
        if group.keep < group.count and comb(group.count + group.sides - 1, group.count) > MOST_POOLS:
            raise _too_large(notation.text, f"{MOST_POOLS:,} different throws to keep dice from")
        part = _all_kept(group) if group.keep == group.count else pools(group.count, group.sides).map(group.total)
        pairs += len(distribution.weights) * len(part.weights)
        if pairs > MOST_PAIRS:
            raise _too_large(notation.text, f"{MOST_PAIRS:,} pairs of totals to add up")
        distribution = summed(distribution, part)
        if len(distribution.weights) > MOST_TOTALS:
            raise _too_large(notation.text, f"{MOST_TOTALS:,} different totals")
    return distribution.map(notation.total)


def _too_large(subject: str, limit: str) -> Refusal:
    return Refusal(f"{subject} is too large to work out exactly; the limit is {limit}.")


def _all_kept(group: DiceGroup) -> Weights[int]:
    ways, gap = [1], [0] * group.sides
    for _ in range(group.count):
        # One more die: each total is reached from the `sides` totals just below it, a sliding sum.
        running = list(accumulate([*ways, *gap[1:]]))
        ways = [ahead - behind for ahead, behind in zip(running, [*gap, *running], strict=False)]
    return Weights(dict(enumerate(ways, group.count)), group.sides**group.count).map(group.value_of)


def pools(count: int, sides: int) -> Weights[tuple[int, ...]]:
    """Every throw of these dice, lowest first. Its weight is the number of orders in which it can fall."""
    orders = factorial(count)
    throws = {
        faces: orders // prod(factorial(faces.count(face)) for face in set(faces))
        for faces in combinations_with_replacement(range(1, sides + 1), count)
    }
    return Weights(throws, sides**count)


class _ScriptedDice(Dice):
    """Dice that give the next result of each fork in `taken`. For each further roll, they add a fork."""

    def __init__(self, taken: list[Fork]) -> None:
        self.taken = taken
        self.depth = 0

    def _fork(self, results: Callable[[], Weights[T]]) -> T:
        if self.depth == len(self.taken):
            roll = results()
            self.taken.append((sorted(roll.weights.items(), reverse=True), roll.total))
        untried, _ = self.taken[self.depth]
        self.depth += 1
        return cast("T", untried[-1][0])

    def faces(self, roll: Roll, count: int, sides: int) -> tuple[int, ...]:
        return tuple(self.die(roll, sides) for _ in range(count))

    def pool(self, roll: Roll, count: int, sides: int) -> tuple[int, ...]:
        if comb(count + sides - 1, count) > MOST_PATHS:
            raise _too_large(f"{count}d{sides}", f"{MOST_PATHS:,} different throws")
        return self._fork(lambda: pools(count, sides))

    def die(self, roll: Roll, sides: int, by: Callable[[int], Hashable] | None = None) -> int:
        def branches() -> Weights[int]:
            alike: dict[Hashable, list[int]] = {}
            for face in range(1, sides + 1):
                alike.setdefault(by(face) if by else face, []).append(face)
            return Weights({faces[0]: len(faces) for faces in alike.values()}, sides)

        return self._fork(branches)

    def total(self, roll: Roll, text: str) -> Total:
        return Total(self._fork(lambda: totals(parse(text))), text)

    def totals(self, roll: Roll, text: str, times: int) -> list[int]:
        return [self.total(roll, text).value for _ in range(times)]

    def among(self, roll: Roll, sides: int, allowed: Collection[int]) -> int:
        return self._fork(lambda: Weights(dict.fromkeys(allowed, 1), len(allowed)))


def explore(rule: Callable[[Dice], T]) -> Weights[T]:
    """The exact distribution of what `rule` returns. It is run once for each way that its dice can fall."""
    ends: list[tuple[T, int, int]] = []
    taken: list[Fork] = []
    while True:
        outcome = rule(_ScriptedDice(taken))
        ends.append((outcome, prod([untried[-1][1] for untried, _ in taken]), prod([total for _, total in taken])))
        if len(ends) > MOST_PATHS:
            raise _too_large("That", f"{MOST_PATHS:,} ways for the dice to fall")
        while taken and len(taken[-1][0]) == 1:
            taken.pop()
        if not taken:
            break
        taken[-1][0].pop()
    common = lcm(*{total for _, _, total in ends})
    paths = Weights({path: weight * (common // total) for path, (_, weight, total) in enumerate(ends)}, common)
    return paths.map(lambda path: ends[path][0])
