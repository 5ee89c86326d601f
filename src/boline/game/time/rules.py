"""Moving the clock: rest, short acts, and everything that falls due on the way."""

from collections import ChainMap, deque
from collections.abc import Callable, Iterator, Mapping
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING, cast

from boline.game.effects.rules import Effect
from boline.game.rulebook import Common
from boline.registry import system_of
from boline.world import Character, Event, Timed, World
from boline.world.calendar import DAY, HOUR, MINUTE, last_dawn, span_words
from boline.world.events import AwaitsReferee
from boline.world.records import Key

if TYPE_CHECKING:
    from boline.game.orders.rules import Queue


RECOVERED = "recovered"

Turn = tuple[int, str, int]
"""When a record falls due, with its kind and id to break ties."""
Stop = Callable[[Timed, list[Event], Timed | None], int | None]
"""Given what has just fallen due, its events and its owner's queue, says at what instant to stop, if it can yet."""


def is_rested(world: World, character: Character, at: int) -> bool:
    return at - _woke(world, character) <= Common.of(world).rest_keeps * HOUR


def rested_by(world: World, character: Character) -> int:
    """When a character who is not yet rested will be, if nothing disturbs them."""
    return world.now + max(1, Common.of(world).rest_hours * HOUR - (world.clock.waited - character.waited))


def finish_rest(world: World) -> None:
    """Count the wait that has just ended as a full rest, even for those who are away from home."""
    _camp(world, world.now - Common.of(world).rest_hours * HOUR, world.now)


def report_rests(world: World) -> None:
    """Tell each magic system that hears of rests about its casters who have completed another."""
    for id, reported in world.clock.rests_reported.items():
        caster = world.records.get(Character, id)
        if caster and not caster.retired and _woke(world, caster) >= reported + Common.of(world).rest_hours * HOUR:
            world.clock.rests_reported[id] = _woke(world, caster)
            system_of(world, caster).rested(world, caster)


def _camp(world: World, start: int, end: int) -> None:
    """Count part of the present wait as rest for those away from home."""
    clock = world.clock
    began, ended = (clock.waited + moment - clock.now for moment in (start, end))
    if ended < clock.camp_ended:  # a wait that stops early goes back over its last day, for what falls due daily
        return
    clock.camp_began = began if began > clock.camp_ended else min(began, clock.camp_began)
    clock.camp_ended = ended
    if ended - clock.camp_began >= Common.of(world).rest_hours * HOUR:
        clock.camp_waited, clock.camp_woke = ended, end


def break_rest(world: World, character: Character) -> None:
    character.woke, character.waited = _woke(world, character), world.clock.waited


def _woke(world: World, character: Character) -> int:
    """When the last whole rest ended."""
    clock = world.clock
    waited, woke = (clock.camp_waited, clock.camp_woke) if character.abroad else (clock.waited, clock.woke)
    return woke if waited - character.waited >= Common.of(world).rest_hours * HOUR else character.woke


class Recovery(Timed, kw_only=True):
    """A wounded character's healing at home. It is due at the end of the next whole day."""

    kind = "recovery"
    daily = routine = True

    def fall_due(self, world: World) -> None:
        """Heal for all the whole days that have ended, however many."""
        character = world.character(self.owner)
        if self.due is not None and self.due <= world.now and is_recovering(character):
            days = (world.now - self.due) // DAY + 1
            self.due += days * DAY
            if points := min(days * Common.of(world).healing, character.max_hp - character.hp):
                character.hp += points
                text = f"{character.name} has healed at home, to {character.hp} of {character.max_hp} hp."
                world.tell(character, RECOVERED, text, points=points, wound=character.max_hp - character.hp)
        if not is_recovering(character):
            world.records.remove(self)


def is_recovering(character: Character) -> bool:
    return 0 < character.hp < character.max_hp and not (character.abroad or character.dead)


def end_recovery(world: World, character: Character) -> None:
    """Give the healing that is due so far, and lose the part of a day that is left over."""
    for recovery in world.records.all(Recovery, owner=character.id):
        recovery.fall_due(world)
        if is_recovering(character):
            world.records.remove(recovery)


def follow_recovery(world: World, character: Character) -> None:
    """Start or stop counting days of healing, to suit the character's sheet."""
    counting = world.records.all(Recovery, owner=character.id)
    if is_recovering(character) and not counting:
        world.records.add(Recovery(owner=character.id, due=world.now + DAY))
    elif counting and not is_recovering(character):
        world.records.remove(counting[0])


def falling_due_by(world: World, instant: int) -> Mapping[Key, Timed]:
    return cast("Mapping[Key, Timed]", world.records.timed(instant // MINUTE))


def queues_in(world: World, latest: int) -> "dict[int | None, Queue]":
    """The queue of each character who has orders to carry out. No order begins after the instant `latest`."""
    owners = {record.owner or 0 for record in falling_due_by(world, world.instant).values() if record.queued}
    if not owners:
        return {}
    from boline.game.orders.rules import Queue

    return {owner: Queue.of(world, owner, latest) for owner in sorted(owners)}


def advance(world: World, end: int, *, resting: bool = False, stop: Stop | None = None) -> None:
    """Move the clock to the instant `end`. It jumps from one thing that falls due to the next, and not day by day."""
    if resting and world.clock.wounds_uncounted:
        world.clock.wounds_uncounted = False
        for character in world.records.all(Character):
            follow_recovery(world, character)
    # A short act is resolved once its time has passed, and no order may begin before that.
    queues = queues_in(world, end if resting else end - 1)
    for record, events in fall_due_until(world, end, queues, resting=resting):
        if stop and (sooner := stop(record, events, queues.get(record.owner))) is not None:
            end = max(world.instant, sooner)
            deque(fall_due_until(world, end, queues, resting=resting), maxlen=0)
            break
    _move_clock(world, end, resting=resting)


def fall_due_until(
    world: World, end: int, queues: "Mapping[int | None, Queue]", *, resting: bool
) -> Iterator[tuple[Timed, list[Event]]]:
    """Let each thing fall due in its turn, up to the instant `end`, and yield it with its events."""
    timed = ChainMap[Key, Timed]({(each.kind, each.id): each for each in queues.values()})
    timed.maps.append(cast("dict[Key, Timed]", falling_due_by(world, end)))
    arrivals = cast("list[Timed]", world.records.arrivals)

    def turn(record: Timed | None) -> Turn | None:
        if not record or (due := record.instant) is None or due > end:
            return None
        return record.turn_by(world, due, end), record.kind, record.id

    world.cache.clear()
    while turns := [each for record in timed.values() if (each := turn(record))]:
        heapify(turns)
        while turns:
            coming = heappop(turns)
            record = timed.get(coming[1:])
            if not record or (actual := turn(record)) is None:  # an earlier event has removed it
                continue
            if actual != coming:
                heappush(turns, actual)
                continue
            reached, told, arrived = world.instant, len(world.events), len(arrivals)
            _move_clock(world, coming[0], resting=resting)
            if queue := queues.get(record.owner):
                queue.stuck = False
            with world.falling_due(record.owner):
                record.fall_due(world)
            if reached > coming[0]:  # a daily thing has caught up, and nothing else may act in the past
                _move_clock(world, reached, resting=resting)
            yield record, world.events[told:]
            # An order may have made any of its owner's records due, or due sooner, apart from the routine ones.
            changed = cast("list[Timed]", world.records.timed_for(queue.id)) if queue and record is queue else [record]
            for again in set(filter(None, map(turn, [queue, *changed, *arrivals[arrived:]]))):
                heappush(turns, again)


def _move_clock(world: World, instant: int, *, resting: bool) -> None:
    """Set the clock. With `resting`, the time counts as rest at home, and its nights count as rest away from home."""
    clock = world.clock
    moment, clock.second = divmod(instant, MINUTE)
    if resting and moment > clock.now:
        night = Common.of(world).night_hours * HOUR
        # The nights between the first and the last two are like the last whole one, and can change nothing.
        for dawn in sorted({last_dawn(clock.now) + DAY, last_dawn(moment), last_dawn(moment) + DAY}):
            if (start := max(clock.now, dawn - night)) < (end := min(moment, dawn)):
                _camp(world, start, end)
    if resting:
        clock.waited, clock.woke, clock.settled = clock.waited + moment - clock.now, moment, moment
    clock.now = moment


def not_hidden(characters: list[Character]) -> list[Character]:
    """Those who are not hidden. What hidden characters do by themselves must not move the clock that everyone sees."""
    return [character for character in characters if not character.hidden]


def free_from(world: World, *characters: Character) -> int:
    """When a short act by these characters starts. Unless it is an order, it may overlap others' latest acts."""
    earliest = world.now if world.on_order else world.clock.settled
    return max(earliest, *(each.free_at for each in not_hidden([*characters]) or characters))


def end_overlap(world: World, character: Character) -> None:
    """Note that something has been done by, or to, a character now, so that no later act can start in the past."""
    if not_hidden([character]):
        world.clock.settled = world.now


def mark_active(world: World, character: Character) -> None:
    """Note an act that takes no time. It breaks a rest, and the character's next act cannot start before it."""
    break_rest(world, character)
    character.free_at = max(character.free_at, world.now)


def occupy(world: World, characters: list[Character], start: int, minutes: int) -> None:
    """Spend a short act's time. Make every refusal before this, or it could tell a player what fell due."""
    end = start + minutes
    for character in characters:
        break_rest(world, character)
        character.free_at = max(character.free_at, end)
    if world.on_order or not not_hidden(characters):
        return
    if world.rehearsal:
        world.clock.now = max(world.now, end)
        return
    if world.must_ask:
        ask_if_it_delays_others(world, end, minutes)
    if end > world.now:
        advance(world, end * MINUTE + world.clock.second)


def ask_if_it_delays_others(world: World, end: int, minutes: int) -> None:
    """Put a player's act to the referee if it is long, or if another character's spell would run out during it."""
    if minutes > Common.of(world).unasked_hours * HOUR:
        raise AwaitsReferee(f"would take {span_words(minutes)}")
    for record in falling_due_by(world, end * MINUTE).values():
        runs_out = record.perishable and record.due and record.due <= end and record.owner != world.viewer
        # Asking because of an NPC's spell would tell the player that the spell exists.
        if runs_out and not world.character(record.owner).npc:
            raise AwaitsReferee("would outlast someone's fleeting spell")
    # Use the earliest time at which an effect is known to end. Its true end would give away a secret roll.
    for effect in world.records.all(Effect) if end > world.now else ():
        runs_out = not effect.paused and effect.expected and effect.expected[0] <= end * MINUTE + world.clock.second
        if runs_out and effect.owner not in (None, world.viewer):
            raise AwaitsReferee("would outlast someone's spell")
