"""The odds of an act."""

from typing import TYPE_CHECKING

from msgspec import Struct

from boline.dice.weights import Weights

if TYPE_CHECKING:
    from boline.dice.source import Dice
    from boline.world.action import Action
    from boline.world.world import World


class Odds(Struct, kw_only=True):
    outcomes: Weights[str]
    """In the order in which to show them."""
    spreads: dict[str, Weights[int]] = {}
    """How days, cost or damage may fall, each apart from the others. Money is in whole coins."""
    risks: dict[str, Weights[bool]] = {}
    """Side matters that may or may not happen."""
    notes: list[str] = []
    """The terms of the act, and whatever is assumed."""
    facts: dict[str, object] = {}


def rehearsed(action: "Action", world: "World") -> Odds:
    from boline.dice.explore import explore

    def rehearse(dice: "Dice") -> tuple[str, bool]:
        rehearsal = world.afresh(dice)
        outcome = action.outcome(action.play(rehearsal))
        return outcome, any(event.kind == "curse" for event in rehearsal.events)

    ends = explore(rehearse)
    odds = Odds(outcomes=ends.map(lambda end: end[0]))
    if not world.refereeing:
        odds.notes.append("This supposes that all is as it seems.")
    elif any(cursed for _, cursed in ends.weights):
        odds.risks["curse"] = ends.map(lambda end: end[1])
    return odds


def in_order(outcomes: Weights[str], order: tuple[str, ...]) -> Weights[str]:
    return Weights({name: outcomes.weights[name] for name in order if name in outcomes.weights}, outcomes.total)
