"""The opposed roll and its four aids, and the exact odds of each band."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import starmap
from operator import add, mul
from typing import TYPE_CHECKING, Generic, Literal, TypeVar, cast, get_args

from msgspec import Struct

from boline.dice.exact import Weights, certain
from boline.errors import Refusal
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.text import count, listed

if TYPE_CHECKING:
    from fractions import Fraction

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., object])
Hand = bytes
"""The results of some dice, lowest first. Bytes slice and sum like a tuple, and are far quicker as keys."""
Reroll = Callable[[Hand], Weights[Hand]]
Step = Callable[[Hand], R]
Spend = Literal["none", "single", "double"]

SPENDS: tuple[Spend, ...] = get_args(Spend)
_PUBLISHED = MaleficarRules.under({})


class Aids(Struct, frozen=True, omit_defaults=True):
    weeks: int = 4
    """This default is not a rule: a stored study leaves out a value of 4. Always give the weeks."""
    spend: Spend = "none"
    deciphered: bool = False
    inducted: bool = False

    @property
    def days(self) -> int:
        return 7 * self.weeks

    def price(self, rules: MaleficarRules, spell_level: int) -> int:
        """In whole coins."""
        return {"none": 0, "single": rules.single_price, "double": rules.double_price}[self.spend] * spell_level

    def __str__(self) -> str:
        money = {"none": "", "single": "money", "double": "double money"}[self.spend]
        copy, induction = "a deciphered copy" if self.deciphered else "", "induction" if self.inducted else ""
        return listed(filter(None, [count(self.weeks, "week"), money, copy, induction]))


def dice_in(plain: str) -> tuple[int, ...]:
    """The number of dice and their sides, from text such as 3d6."""
    return tuple(map(int, plain.split("d")))


class _ByHand(dict[Hand, R]):
    """What a rule gives for each hand, worked out when it is first asked for. It is quicker than `cache`."""

    def __init__(self, rule: Step[R]) -> None:
        self.rule = rule

    def __missing__(self, hand: Hand) -> R:
        result = self[hand] = self.rule(hand)
        return result


def _by_hand(rule: Step[R]) -> Step[R]:
    return _ByHand(rule).__getitem__


_sorted = _by_hand(lambda dice: bytes(sorted(dice)))


@lru_cache(maxsize=64)
def _reroll(fresh: Weights[Hand], choose: Callable[[Hand, Hand], Hand], place: int) -> Reroll:
    """Replace the die at one place in a hand with whichever is chosen of its old result and its fresh one."""
    chosen = _by_hand(lambda die: fresh.map(partial(choose, die)))

    def reroll(hand: Hand) -> Weights[Hand]:
        die, kept = chosen(hand[place : place + 1]), hand[:place] + hand[place + 1 :]
        return Weights({_sorted(kept + face): weight for face, weight in die.weights.items()}, die.total)

    return _by_hand(reroll)


@cache
def _hands(count: int, sides: int) -> Weights[Hand]:
    die = Weights({bytes([face]): 1 for face in range(1, sides + 1)}, sides)
    return _hands(count - 1, sides).beside(die, add).map(_sorted) if count else certain(b"")


def every_throw(name: str, count: int, sides: int) -> Weights[Hand]:
    return _hands(count, sides)


class Contest(Generic[R]):
    """The opposed roll, written once for both play and odds. With real dice, a contest serves for only one roll.

    `throw` takes a roll's name, the number of dice and their sides. It gives the hand that real dice show, or else
    every possible hand. `follow` applies the next step to those hands, and each side's last goes to its `end` function.
    """

    def __init__(
        self,
        rules: MaleficarRules,
        throw: Callable[[str, int, int], Weights[Hand]],
        follow: Callable[[Weights[Hand], Step[R]], R],
        ends: tuple[Step[R], Step[R]],
    ) -> None:
        self.rules, self.throw, self.follow, (self.own_end, self.opposing_end) = rules, throw, follow, ends
        self.own, self.opposing = dice_in(rules.own_dice), dice_in(rules.opposing_dice)
        self.studied, self.funding = self.step(self._studied), self.step(self._funding)
        self.raising, self.weakening = self.step(self._raising), self.step(self._weakening)
        self.by_lowest, self.finish = self.step(partial(Weights.split, key=min)), self.step(follow)
        self.add_to_doubles = _by_hand(self._add_to_doubles)

    def step(self, rule: F) -> F:
        """For exact odds, cache a step so that it is worked out only once. Real dice pass through it only once."""
        return cast("F", cache(rule)) if self.throw is every_throw else rule

    def sides(self, aids: Aids) -> list[tuple[R, R]]:
        """Both sides' results. Only money links them, so there is a pair for each value of the lowest opposing die."""
        own, opposing = self.throw("own", *self.own), self.throw("opposing", *self.opposing)
        own, double = self.studied(own, aids.weeks - self.rules.weeks), aids.spend == "double"
        hindrances = aids.deciphered, aids.inducted
        # No die is below 1, so with no money none is re-rolled.
        parts = {1: opposing} if aids.spend == "none" else self.by_lowest(opposing)
        return [
            (self.finish(own, self.funding(lowest, double)), self.finish(part, self.weakening(*hindrances)))
            for lowest, part in parts.items()
        ]

    def _studied(self, own: Weights[Hand], more: int) -> Weights[Hand]:
        """Each week less re-rolls the highest die, for the worse; each week more, the lowest, for the better."""
        if not more:
            return own
        choose, place, week = (max, 0, 1) if more > 0 else (min, self.own[0] - 1, -1)
        return self.studied(own, more - week).then(_reroll(self.throw("study", 1, self.own[1]), choose, place))

    def _funding(self, lowest: int, double: bool) -> Step[R]:
        """Money re-rolls each die below the opposing lowest. Twice the money also adds a die to any doubles."""
        return _by_hand(lambda hand: self.raising(bisect_left(hand, lowest), double)(hand))

    def _raising(self, number: int, double: bool) -> Step[R]:
        """Re-roll so many low dice. The highest is changed first, so that the others keep their places."""
        if not number:
            return self.add_to_doubles if double else self.own_end
        rest = self.raising(number - 1, double)
        return self._chain(_reroll(self.throw("money", 1, self.own[1]), max, number - 1), rest)

    def _add_to_doubles(self, hand: Hand) -> R:
        if len(set(hand)) == len(hand):
            return self.own_end(hand)
        extra = self.throw("extra", 1, self.rules.extra_die)
        return self.follow(extra, lambda die: self.own_end(_sorted(hand + die)))

    def _weakening(self, deciphered: bool, inducted: bool) -> Step[R]:
        """A deciphered copy removes the highest die. Induction re-rolls those that remain, for the lower."""
        left, end = max(0, self.opposing[0] - self.rules.copy_removes * deciphered), self.opposing_end
        places = range(left if inducted else 0)
        for reroll in reversed([_reroll(self.throw("induction", 1, self.opposing[1]), min, place) for place in places]):
            end = self._chain(reroll, end)
        return lambda hand: end(hand[:left])

    def _chain(self, reroll: Reroll, then: Step[R]) -> Step[R]:
        return _by_hand(lambda hand: self.follow(reroll(hand), then))


def averaged(hands: Weights[Hand], tally: Step[int]) -> int:
    """The weighted average of the hands' tallies, which must come out as a whole number."""
    weights = hands.weights
    average, lost = divmod(sum(map(mul, weights.values(), map(tally, weights))), hands.total)
    if lost:
        raise OverflowError("These hands rest on more dice than the tally allows for.")
    return average


@lru_cache(maxsize=4)
def _exact_contest(rules: MaleficarRules) -> tuple[Contest[int], int, int, int]:
    """A contest that gives tallies, their total weight, the bits in each field, and the field of a tie.

    For speed, a distribution is packed into one integer, its tally, with a field of bits for each total. Multiplying
    two tallies then adds the two rolls. A side's `ways` is the product of the sides of all the dice that it may throw.
    """
    (count, sides), (opposing_count, opposing_sides) = dice_in(rules.own_dice), dice_in(rules.opposing_dice)
    # Each week re-rolls one die, and money or induction may re-roll all of a side.
    ways = sides ** (2 * count + max(rules.weeks_dropped, rules.weeks_added)) * rules.extra_die
    opposing_ways, most = opposing_sides ** (2 * opposing_count), opposing_count * opposing_sides
    bits = (ways * opposing_ways + 1).bit_length()
    own = _by_hand(lambda hand: ways << bits * (sum(hand) - count))
    # A tally cannot go below 0, so the opposing dice count by how far they fall short of their most.
    opposing = _by_hand(lambda hand: opposing_ways << bits * (most - sum(hand)))
    return Contest(rules, every_throw, averaged, (own, opposing)), ways * opposing_ways, bits, most - count


def band_odds(rules: MaleficarRules, level: int, spell_level: int, aids: Aids) -> Weights[str]:
    """The chance of each band, best first. Under one rulebook, the weights of all plans have the same total."""
    contest, whole, bits, tie = _exact_contest(rules)
    full = (1 << bits) - 1
    # As 1230 // 9 is 136, this leaves in each field the sum of that field and all above it.
    running = (sum(starmap(mul, contest.sides(aids))) << bits) // full
    weights: dict[str, int] = {}
    better = 0
    for band, floor in rules.variances.floors.items():
        field = tie + floor - level + spell_level
        reached = running >> bits * field & full if field > 0 else whole
        if reached > better:
            weights[band], better = reached - better, reached
    return Weights(weights | {"zone": whole - better} if better < whole else weights, whole)


def learning_odds(
    level: int,
    spell_level: int,
    weeks: int = _PUBLISHED.weeks,
    spend: Spend = "none",
    deciphered: bool = False,
    inducted: bool = False,
) -> "dict[str, Fraction]":
    """The exact chance of each band under the published rules, best first. A band that cannot happen is left out."""
    if spend not in SPENDS:
        raise Refusal(f"A study spends none, single or double, not {spend!r}.")
    if level not in range(1, 37) or spell_level not in range(1, 12):
        raise Refusal(f"A level is from 1 to 36 and a spell level from 1 to 11, not {level!r} and {spell_level!r}.")
    aids = Aids(_PUBLISHED.allowed_weeks(weeks), spend, bool(deciphered), bool(inducted))
    return band_odds(_PUBLISHED, int(level), int(spell_level), aids).chances()
