"""Every figure of the Maleficar's research."""

from typing import Annotated, Literal

from boline.errors import Refusal
from boline.plugin.rulebook import Rulebook, rule


def _pool_dice(value: str) -> str:
    from boline.dice.notation import parse

    notation = parse(value)
    if notation.least < 0 or notation.most > 100 or sum(each.count for each in notation.handfuls) > 10:
        raise Refusal(f"The pool for each level is at most 10 dice that give from 0 to 100, not {value}.")
    return notation.text


class MaleficarRules(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "maleficar"

    cataclysm: Annotated[str, rule("Dice a level for the day's pool (Boline's own stand-in)", tidy=_pool_dice)] = "1d4"
    tie: Annotated[Literal["learner", "void"], rule("Who wins a variance of zero")] = "learner"
    demands: Annotated[Literal["per-kind", "per-die"], rule("Which dice make Demands")] = "per-kind"
    parallel_study: Annotated[bool, rule("Several spells may be studied at once")] = False


RULEBOOK = MaleficarRules
