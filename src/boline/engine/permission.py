"""Who may give which command and type which dice, and when a player's link works."""

from boline.dice.source import Faces
from boline.errors import Refusal
from boline.game.characters.rules import find_characters, find_own
from boline.plugin.commands import Command
from boline.plugin.fields import Field, fields_of
from boline.registry import CORE, REGISTRY, systems_in_play
from boline.text import fold, printable, say, suggestion
from boline.world import World

SOLO: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("rest", "morning", "earn", "hurt", "heal", "level-up", "book buy", "undo", "redo"), ()),
    "wait": ("reroll",),
    "character set": ("class", "magic", "learning", "role", "note"),
    "book add": ("faulty", "lock", "otherworldly", "note"),
    "item add": ("unidentified", "note"),
    "spell add": ("leave", "open", "note"),
}
"""The commands that solo play opens to a player, each with the options that stay the referee's."""
REQUESTS = {"strike": "undo", "spell propose": "spell add"}
"""The commands that only ask the referee, each with the one that a lone player uses instead."""


def players_may_give(command: type[Command], *, solo: bool) -> bool:
    name = command.command()
    return (command.players or name in SOLO) and name not in REQUESTS if solo else command.players


def is_withheld(world: World, command: type[Command], field: Field) -> bool:
    """Whether an option is the referee's, and the viewer is not the referee."""
    if world.solo and command.command() in SOLO:
        return field.key in SOLO[command.command()]
    return field.referee and not world.refereeing


def roll_names(faces: Faces, world: World | None = None) -> list[str]:
    """The names of the rolls that were typed. An unknown name is refused, with the nearest one that is in play."""
    rolls = [fold(key.rpartition(".")[2]) for key in faces]
    for name in rolls:
        if name not in REGISTRY.rolls:
            REGISTRY.load_outside()
        if name not in REGISTRY.rolls:
            systems = [CORE, *systems_in_play(world).values()] if world else REGISTRY.every
            known = sorted(roll for system in systems for roll in system.rolls | system.secret_rolls)
            raise Refusal(f'No roll is called "{printable(name)}".{suggestion(name, known)}')
    return rolls


def permit(command: Command, world: World, *, faces: Faces | None = None, supposing: bool = False) -> None:
    """Refuse what the world's viewer may not do. This reads only what every player knows, so it tells no secret.

    A player who is only `supposing`, as for odds, may try the options that only the referee can give.
    """
    rolls = roll_names(faces or {}, world)
    if world.refereeing:
        return
    if world.solo and (instead := REQUESTS.get(command.command())):
        raise Refusal(say("In solo play there is no referee to ask; use `{}`.", instead))
    if not players_may_give(type(command), solo=world.solo):
        raise Refusal(say("`{}` is for the referee.", command.command()))
    if world.force:
        raise Refusal(say("--force is for the referee."))
    for field in fields_of(type(command)):
        if (value := getattr(command, field.attribute)) == field.default:
            continue
        if is_withheld(world, type(command), field) and not supposing:
            raise Refusal(field.label + " is for the referee to give.")
        # The referee's commands accept any character, and a lone player has only one.
        if field.pick == "character" and not command.players:
            find_characters(world, [value] if isinstance(value, str) else value, find_own)
    for name in rolls:
        if name in REGISTRY.secret_rolls or name in command.secret_rolls:
            raise Refusal(f"The {name} roll is secret; only the referee may type it.")
