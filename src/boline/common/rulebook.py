"""The figures that hold for all systems."""

from typing import Annotated, Literal

from boline.plugin.rulebook import Rulebook, rule
from boline.world.world import World


class Common(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "common"

    other_list: Annotated[int, rule("Levels added to a spell from the other class's list", 0, 2)] = 1
    round_seconds: Annotated[int | None, rule("Seconds in a round, if not as the base game says", 1, 60)] = None
    torch_turns: Annotated[int, rule("Turns for which the web table times a torch", 1, 1000)] = 6
    lantern_turns: Annotated[int, rule("Turns for which the web table times a lantern", 1, 1000)] = 24
    rest_hours: Annotated[int, rule("Hours of unbroken rest that make a whole rest", 1, 24)] = 6
    rest_keeps: Annotated[int, rule("Hours for which a whole rest keeps", 0, 10_000)] = 12
    unasked_hours: Annotated[
        int, rule("Hours that a player's short act may take without the referee's yes", 0, 1000)
    ] = 9
    blank_book: Annotated[int, rule("The price of a blank book (Boline's own figure)", 0, 100_000)] = 100
    wands: Annotated[Literal["anyone", "casters"], rule("Who can use a wand (Boline's own rule)")] = "anyone"


def round_of(world: World) -> int:
    return Common.of(world).round_seconds or world.base.round


RULEBOOK = Common
