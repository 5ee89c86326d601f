"""The exact odds of each band."""

from fractions import Fraction
from functools import lru_cache
from typing import get_args

from boline.dice.chain import Chain, every_throw
from boline.dice.tally import Margins, averaged
from boline.dice.weights import Weights
from boline.errors import Refusal
from boline.systems.maleficar.bands import MEANINGS
from boline.systems.maleficar.learning.opposed import Aids, Contest, Spend, allowed_weeks, dice_in
from boline.systems.maleficar.rulebook import MaleficarRules

SPENDS: tuple[Spend, ...] = get_args(Spend)
_PUBLISHED = MaleficarRules.under({})


@lru_cache(maxsize=4)
def _prepared(rules: MaleficarRules) -> tuple[Contest[int], Margins, list[int]]:
    (count, sides), (opposing_count, opposing_sides) = dice_in(rules.own_dice), dice_in(rules.opposing_dice)
    # Each week re-rolls one die, and money or induction may re-roll all of a side.
    ways = sides ** (2 * count + max(rules.weeks_dropped, rules.weeks_added)) * rules.extra_die
    margins = Margins(ways, opposing_sides ** (2 * opposing_count), opposing_count * opposing_sides)
    contest = Contest(rules, Chain(every_throw, averaged), margins.own, margins.opposing)
    return contest, margins, list(rules.variances.floors.values())


def band_odds(rules: MaleficarRules, level: int, spell_level: int, aids: Aids) -> Weights[str]:
    """Best first. Under one rulebook, all plans have the same total."""
    contest, margins, floors = _prepared(rules)
    reached = margins.at_least(contest.sides(aids), [floor - level + spell_level for floor in floors])
    bands = zip(MEANINGS, [0, *reached], [*reached, margins.whole], strict=True)
    return Weights({band: so_far - better for band, better, so_far in bands if so_far > better}, margins.whole)


def learning_odds(
    level: int,
    spell_level: int,
    weeks: int = _PUBLISHED.weeks,
    spend: Spend = "none",
    deciphered: bool = False,
    inducted: bool = False,
) -> dict[str, Fraction]:
    """The exact chance of each band under the published rules, best first. A band that cannot happen is left out."""
    if spend not in SPENDS:
        raise Refusal(f"A study spends none, single or double, not {spend!r}.")
    if level not in range(1, 37) or spell_level not in range(1, 12):
        raise Refusal(f"A level is from 1 to 36 and a spell level from 1 to 11, not {level!r} and {spell_level!r}.")
    aids = Aids(allowed_weeks(_PUBLISHED, weeks), spend, bool(deciphered), bool(inducted))
    return band_odds(_PUBLISHED, int(level), int(spell_level), aids).chances()
