"""The odds of an act."""

from msgspec import Struct

from boline.dice.weights import Weights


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


def in_order(outcomes: Weights[str], order: tuple[str, ...]) -> Weights[str]:
    return Weights({name: outcomes.weights[name] for name in order if name in outcomes.weights}, outcomes.total)
