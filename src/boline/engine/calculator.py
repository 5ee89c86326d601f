"""Commands that need no campaign."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from boline.dice.cup import Cup, Faces
from boline.dice.source import REFEREE
from boline.engine.permission import permit
from boline.engine.reply import Reply, reply_to
from boline.errors import Refusal
from boline.plugin.commands import Calculation
from boline.plugin.fields import checked

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


def reckon(
    command: Calculation,
    *,
    faces: Faces | None = None,
    ask: bool = False,
    answers: Iterable[Sequence[int]] = (),
    seed: str | None = None,
) -> Reply:
    """Roll or work out a command from bare numbers. The dice options are those of `Campaign.do`."""
    permit(command, REFEREE, force=False, faces=faces or {})
    cup = Cup(faces, seed=seed, ask=ask, answers=answers)
    return reply_to(checked(command).reckon(cup), cup)


def reckon_odds(command: Calculation) -> "Odds":
    odds = checked(command).odds()
    if not odds:
        raise Refusal(f"`{command.command()}` rolls no dice, so it has no odds.")
    return odds
