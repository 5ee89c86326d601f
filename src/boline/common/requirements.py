"""What an act may ask of the one who does it."""

from boline.errors import Refusal
from boline.plugin.system import system_of
from boline.world.characters import Character
from boline.world.world import World


def require_way(world: World, character: Character, name: str) -> None:
    if character.magic != name:
        raise Refusal(f"{character.name} {system_of(world, character).how_to_ready}.")


def require_learning(world: World, character: Character, name: str) -> None:
    way = system_of(world, character)
    if way.learns_by != name:
        world.forbid(f"{character.name} {way.how_to_learn}.")


def require_voice(world: World, character: Character, deed: str) -> None:
    if hindrance := character.hindrance("bound", "gagged", "silenced"):
        world.forbid(f"{character.name} is {hindrance}, and cannot {deed}; see `character set --conditions`.")


def require_together(world: World, one: Character, other: Character) -> None:
    """The referee's own characters are wherever they are met."""
    if one.has_player and other.has_player and one.abroad != other.abroad:
        away, here = (one, other) if one.abroad else (other, one)
        world.forbid(f"{away.name} is abroad, and {here.name} at home; see `depart` and `return`.")
