"""Moving the clock, and all that falls due on the way."""

from typing import TYPE_CHECKING

from boline.dice.source import REFEREE
from boline.errors import Refusal
from boline.world.calendar import HOUR, LONGEST_WAIT, last_dawn
from boline.world.characters import Character
from boline.world.inbox import AwaitsReferee
from boline.world.records import Timed

if TYPE_CHECKING:
    from boline.world.world import World

REST = 6 * HOUR
_EVERYDAY = ("purse", "cataclysm")


def advance(world: "World", end: int, *, until_news: bool = False) -> None:
    """Go from one thing that falls due to the next, so that the cost is by events and not by days."""
    timed = world.records.timed(end)

    def turn(record: Timed) -> tuple[int, str, int]:
        assert record.due is not None
        return max(record.due, last_dawn(end)) if record.daily else record.due, record.kind, record.id

    reached = world.now
    while due := [record for record in timed if record.due is not None and record.due <= end]:
        record, told = min(due, key=turn), len(world.events)
        world.clock.now = turn(record)[0]
        reached = max(reached, world.now)
        with world.falling_due():
            record.fall_due(world)
        if until_news and any(event.kind not in _EVERYDAY for event in world.events[told:]):
            end = reached
    world.clock.now = end


def wait(world: "World", end: int | None, awake: list[Character]) -> int:
    """Let time pass until `end`, or with no end until something happens. Gives the minutes that passed."""
    start = world.now
    if end is None:
        coming = [each.due for each in world.records.timed(start + LONGEST_WAIT) if each.due and not each.routine]
        if not coming:
            raise Refusal("Nothing is under way, so there is nothing to wait for; give a span, like `wait 1d`.")
    elif end - start > LONGEST_WAIT:
        raise Refusal("One wait may be 100 years at the most.")
    for character in awake:
        _settle_rest(world, character)
    advance(world, min(coming) if end is None else end, until_news=end is None)
    world.clock.waited += world.now - start
    world.clock.settled = world.now
    for character in awake:
        character.waited = world.clock.waited
    return world.now - start


def is_rested(world: "World", character: Character) -> bool:
    return character.rested or world.clock.waited - character.waited >= REST


def _settle_rest(world: "World", character: Character) -> None:
    character.rested = is_rested(world, character)
    character.waited = world.clock.waited


def free_from(world: "World", *characters: Character) -> int:
    """When a short act by these characters starts: different characters' acts overlap."""
    return max(world.clock.settled, *(character.free_at for character in characters))


def stir(world: "World", character: Character) -> None:
    """Note an act that takes no time. It breaks a rest, and the character's next act cannot start before it."""
    _settle_rest(world, character)
    character.free_at = world.now


def occupy(world: "World", characters: list[Character], start: int, minutes: int) -> None:
    """Spend a short act's time. Every refusal must come before this, or it could tell a player what fell due."""
    end = start + minutes
    for character in characters:
        _settle_rest(world, character)
        character.free_at = end
    if end <= world.now:
        return
    if world.rehearsal:
        world.clock.now = end
        return
    if world.viewer != REFEREE:
        for record in world.records.timed(end):
            runs_out = record.perishable and record.due and record.due <= end and record.owner != world.viewer
            # To wait on a stranger's spell would tell the player of it.
            if runs_out and not world.character(record.owner).npc:
                raise AwaitsReferee("would outlast someone's fleeting spell")
    advance(world, end)
