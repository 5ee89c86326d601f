"""Every figure of the Libellus."""

from typing import Annotated, Literal

from boline.errors import Refusal
from boline.plugin.rulebook import Rulebook, rule


def _help_dice(value: str) -> str:
    from boline.dice.notation import parse
    from boline.dice.totals import totals

    dice, _, unit = value.strip().lower().rpartition(" ")
    if unit.removesuffix("s") not in ("day", "week") or not dice or parse(dice).least < 0:
        raise Refusal(f'Help is dice and a unit, like "1d4 weeks" or "1d6 days", not "{value}".')
    if len(totals(parse(dice)).weights) > 100:
        raise Refusal(f"Help may have 100 different results at the most, and {dice} has more.")
    return f"{parse(dice).text} {unit.removesuffix('s')}s"


class LibellusRules(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "libellus"

    copy_fault: Annotated[int, rule("The percent chance of a fault, for each page at each copying", 0, 100)] = 10
    facility: Annotated[Literal["doubles", "required"], rule("What a lesser library or laboratory does to a work")] = (
        "doubles"
    )
    show_durations: Annotated[bool, rule("Players are told how long a work will take")] = False
    working_day: Annotated[int, rule("Hours of copying in a day", 1, 24)] = 8
    scholar_help: Annotated[str, rule("What a scholar takes off library research", tidy=_help_dice)] = "1d4 weeks"
    alchemist_help: Annotated[str, rule("What an alchemist takes off laboratory work", tidy=_help_dice)] = "1d6 days"
    laboratory_wear: Annotated[int, rule("Coins that a laboratory loses for each point of wear", 0, 10_000)] = 100
    lay_rituals: Annotated[bool, rule("Non-casters may study spells and attempt rituals")] = False
    curse_spells: Annotated[Literal["bestow-curse", "any"], rule("The spells that a curse can hold")] = "bestow-curse"


RULEBOOK = LibellusRules
