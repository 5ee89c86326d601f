"""Moving the clock, and all that falls due on the way."""

from collections.abc import Mapping
from heapq import heapify, heappop, heappush
from typing import cast

from boline.common.rest import break_rest
from boline.common.rulebook import Common
from boline.dice.source import REFEREE
from boline.errors import Refusal
from boline.plugin.system import registry_of
from boline.world.calendar import HOUR, LONGEST_WAIT, MINUTE, last_dawn, span_words
from boline.world.characters import Character
from boline.world.effects import Effect
from boline.world.inbox import AwaitsReferee
from boline.world.records import Key
from boline.world.timed import Timed
from boline.world.world import World

Turn = tuple[int, str, int]


def _timed(world: World, until: int) -> Mapping[Key, Timed]:
    return cast("Mapping[Key, Timed]", world.records.timed(until))


def advance(world: World, end: int, *, resting: bool = False, until_news: bool = False) -> None:
    """Go from one thing that falls due to the next, so that the cost is by events and not by days. It is in seconds."""
    clock, timed, arrivals = world.clock, _timed(world, end // MINUTE), cast("list[Timed]", world.records.arrivals)
    reached, everyday = world.instant, {"purse", *registry_of(world).routine}

    def turn(record: Timed | None) -> Turn | None:
        if not record or (due := record.instant) is None or due > end:
            return None
        return max(due, last_dawn(end // MINUTE) * MINUTE) if record.daily else due, record.kind, record.id

    def move_to(instant: int) -> None:
        moment, clock.second = divmod(instant, MINUTE)
        if resting:
            clock.waited, clock.woke = clock.waited + moment - clock.now, moment
        clock.now = moment

    with world.records.keeping_indexes():
        while queue := [each for record in timed.values() if (each := turn(record))]:
            heapify(queue)
            while queue:
                coming = heappop(queue)
                record = timed.get(coming[1:])
                if not record or turn(record) != coming:  # an earlier event has moved or removed it
                    continue
                move_to(coming[0])
                reached, told, arrived = max(reached, world.instant), len(world.events), len(arrivals)
                with world.falling_due():
                    record.fall_due(world)
                if until_news and end > reached and any(event.kind not in everyday for event in world.events[told:]):
                    end = reached
                    break
                for again in filter(None, map(turn, [record, *arrivals[arrived:]])):
                    heappush(queue, again)
    move_to(end)


def wait(world: World, end: int | None, awake: list[Character]) -> int:
    """Let time pass until `end`, or with no end until something happens. Gives the seconds that passed."""
    start = world.instant
    if end is None:
        timed = _timed(world, world.now + LONGEST_WAIT).values()
        coming = [due for each in timed if (due := each.instant) and not each.routine]
        if not coming:
            raise Refusal("Nothing is under way, so there is nothing to wait for; give a span, like `wait 1d`.")
    elif end - start > LONGEST_WAIT * MINUTE:
        raise Refusal("One wait may be 100 years at the most.")
    for character in awake:
        break_rest(world, character)
    woke = [character.woke for character in awake]
    advance(world, min(coming) if end is None else end, resting=True, until_news=end is None)
    world.clock.settled = world.now
    for character, as_before in zip(awake, woke, strict=True):
        character.woke, character.waited = as_before, world.clock.waited
    return world.instant - start


def on_stage(characters: list[Character]) -> list[Character]:
    """What hidden characters do by themselves must not show on the clock that everyone sees."""
    return [character for character in characters if not character.hidden]


def free_from(world: World, *characters: Character) -> int:
    """When a short act by these characters starts. Within a sitting, different characters' acts overlap."""
    return max(world.clock.settled, *(each.free_at for each in on_stage([*characters]) or characters))


def end_sitting(world: World, character: Character) -> None:
    """Something has been done by, or to, a character now. From here on nobody acts in the past."""
    if on_stage([character]):
        world.clock.settled = world.now


def stir(world: World, character: Character) -> None:
    """Note an act that takes no time. It breaks a rest, and the character's next act cannot start before it."""
    break_rest(world, character)
    character.free_at = max(character.free_at, world.now)


def occupy(world: World, characters: list[Character], start: int, minutes: int) -> None:
    """Spend a short act's time. Every refusal must come before this, or it could tell a player what fell due."""
    end = start + minutes
    for character in characters:
        break_rest(world, character)
        character.free_at = max(character.free_at, end)
    if not on_stage(characters):
        return
    if world.rehearsal:
        world.clock.now = max(world.now, end)
        return
    if world.viewer != REFEREE:
        require_considerate(world, end, minutes)
    if end > world.now:
        advance(world, end * MINUTE + world.clock.second)


def require_considerate(world: World, end: int, minutes: int) -> None:
    if minutes > Common.of(world).unasked_hours * HOUR:
        raise AwaitsReferee(f"would take {span_words(minutes)}")
    for record in _timed(world, end).values():
        runs_out = record.perishable and record.due and record.due <= end and record.owner != world.viewer
        # To wait on a stranger's spell would tell the player of it.
        if runs_out and not world.character(record.owner).npc:
            raise AwaitsReferee("would outlast someone's fleeting spell")
    # By the earliest that it is known to end: to go by the truth would tell of a secret roll.
    for effect in world.records.all(Effect) if end > world.now else ():
        runs_out = effect.expected and effect.expected[0] <= end * MINUTE + world.clock.second
        if runs_out and effect.owner not in (None, world.viewer):
            raise AwaitsReferee("would outlast someone's spell")
