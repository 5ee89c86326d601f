"""Rest: waits count towards it, and an act, harm or being kept awake breaks it."""

from boline.world.calendar import HOUR
from boline.world.characters import Character
from boline.world.world import World

REST = 6 * HOUR
REST_KEEPS = 12 * HOUR


def is_rested(world: World, character: Character, at: int) -> bool:
    return at - _woke(world, character) <= REST_KEEPS


def break_rest(world: World, character: Character) -> None:
    character.woke, character.waited = _woke(world, character), world.clock.waited


def _woke(world: World, character: Character) -> int:
    """When the last whole rest ended."""
    return world.clock.woke if world.clock.waited - character.waited >= REST else character.woke
