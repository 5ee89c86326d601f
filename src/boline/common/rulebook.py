"""The figures that hold for all systems."""

from typing import Annotated

from boline.plugin.rulebook import Rulebook, rule


class Common(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "common"

    other_list: Annotated[int, rule("Levels added to a spell from the other class's list", 0, 2)] = 1
    rest_hours: Annotated[int, rule("Hours of unbroken rest that make a whole rest", 1, 24)] = 6
    rest_keeps: Annotated[int, rule("Hours for which a whole rest keeps", 0, 10_000)] = 12
    unasked_hours: Annotated[
        int, rule("Hours that a player's short act may take without the referee's yes", 0, 1000)
    ] = 9


RULEBOOK = Common
