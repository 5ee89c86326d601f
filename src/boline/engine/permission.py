"""Who may give which command, and type which dice."""

from boline.dice.cup import Faces
from boline.dice.source import REFEREE
from boline.engine.registry import REGISTRY
from boline.errors import Refusal
from boline.plugin.commands import Command
from boline.plugin.fields import fields_of
from boline.text import fold, printable, suggestion


def permit(command: Command, viewer: int, *, force: bool, faces: Faces, supposing: bool = False) -> None:
    """These refusals read nothing from the campaign, so they can give nothing away.

    A player who is only `supposing`, for odds, may try the options that are the referee's to give.
    """
    rolls = [fold(key.rpartition(".")[2]) for key in faces]
    for name in rolls:
        if name not in REGISTRY.rolls:
            raise Refusal(f'No roll is called "{printable(name)}".{suggestion(name, sorted(REGISTRY.rolls))}')
    if viewer == REFEREE:
        return
    if not command.players:
        raise Refusal(f"`{command.command()}` is for the referee.")
    if force:
        raise Refusal("--force is for the referee.")
    for field in fields_of(type(command)):
        if field.referee and not supposing and getattr(command, field.attribute) != field.default:
            raise Refusal(f"{field.label} is for the referee to give.")
    for name in rolls:
        if name in REGISTRY.secret_rolls or name in command.secret_rolls:
            raise Refusal(f"The {name} roll is secret; only the referee may type it.")
