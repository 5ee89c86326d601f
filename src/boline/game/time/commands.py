"""The commands that let time pass: `wait`, `rest` and `morning`."""

from typing import Annotated, TypedDict

from msgspec import field

from boline.dice.source import ActionDice
from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_characters, find_own, players, seen_characters
from boline.game.rulebook import Common
from boline.game.time.morning import all_can_begin, ready_all, skipped, whole_party
from boline.game.time.rules import Stop, advance, break_rest, falling_due_by, finish_rest, queues_in, report_rests
from boline.game.works.rules import works_of
from boline.plugin.commands import Action, about
from boline.plugin.system import MorningPlan
from boline.registry import REGISTRY, system_of
from boline.text import Date, count, fold, say
from boline.world import Character, Event, Timed, World, calendar
from boline.world.calendar import LONGEST_WAIT, MINUTE, SECONDS, time_of
from boline.world.classes import slots
from boline.world.events import STANDSTILL, seen_events

MOST_WARNINGS = 20
_UNTIL = "dawn; next (the next thing that happens); a date, at dawn; or until a character, anyone or everyone is free."

Awake = Annotated[tuple[str, ...], about("Characters who get no rest.", pick="character")]


class Waited(TypedDict):
    minutes: int
    seconds: int
    """The same span in seconds, including any part of a minute."""
    date: str
    time: str


class Wait(Action, frozen=True):
    """Let time pass. Everything that falls due happens in order."""

    usage = "wait [SPAN...]"
    example = "wait 3w"
    phrase = "wait until {until} | wait {span}"
    has_odds = False

    span: Annotated[str, about("Like 2r (rounds), 30m, 3t (turns), 6h, 12d, 4w, 3mo or 1y.")] = ""
    until: Annotated[str, about(_UNTIL)] = ""
    awake: Awake = field(default=(), name="except")
    reroll: Annotated[
        bool, about("Roll new dice. Otherwise, repeating an undone wait gives the same dice.", referee=True)
    ] = False

    def play(self, world: World) -> Waited:
        if bool(self.span) == bool(self.until):
            raise Misuse(say("`wait` takes a span, like 3d, or else --until dawn, next, a date or a name."))
        if self.reroll and isinstance(world.dice, ActionDice):
            world.dice.reroll()
        waited = pass_time(world, self._end(world), self.awake, "Time passes")
        report_rests(world)
        for character, text in _standstills(world, waited["seconds"]):
            world.tell(character, STANDSTILL, text)
        return waited

    def warning(self, world: World) -> str:
        end = self._end(world)
        if not isinstance(end, int):
            week = world.instant + SECONDS["week"]
            end = min(_instants_due(world, week), default=week)
        lines = [text for _, text in _standstills(world, end - world.instant)]
        if len(lines) > MOST_WARNINGS:
            lines[MOST_WARNINGS:] = [f"...and {len(lines) - MOST_WARNINGS:,} more."]
        return "\n".join(["Some work will not go on in this time.", *lines]) if lines else ""

    def _end(self, world: World) -> int | Stop:
        word, _, goal = self.span.partition(" ")
        # `wait until dawn` and `wait dawn` both mean `wait --until dawn`.
        until = self.until or {"until": goal.strip(), "dawn": self.span, "next": self.span}.get(fold(word))
        if not until:
            return world.after(self.span)
        if fold(until) == "next":
            return _until_news(world)
        if fold(until) == "dawn":
            return (calendar.last_dawn(world.now) + calendar.DAY) * MINUTE
        if fold(until) in ("anyone", "everyone"):
            party = [each for each in players(world) if _may_watch(world, each.id)]
            return _until_free(world, party, all_of_them=fold(until) == "everyone")
        months = [fold(month.name) for month in calendar.rules_of(world.settings.calendar).months]
        if (any(map(str.isdigit, until)) or fold(until) in months) and not seen_characters(world, until):
            return coming_dawn(world, until)
        try:
            character = find_own(world, until)
        except Refusal as miss:
            raise Refusal(say("{} --until also takes dawn, next, anyone, everyone or a date.", miss.message)) from None
        return _until_free(world, [character], all_of_them=True)


class Rest(Action, frozen=True):
    """Everyone rests for {common.rest_hours:hour}."""

    usage = "rest"
    example = "rest --except Jost"
    has_odds = False

    awake: Awake = field(default=(), name="except")

    def play(self, world: World) -> Waited:
        return rest(world, self.awake)


class Readied(TypedDict):
    minutes: int
    time: str
    ready: dict[str, list[str]]
    """All that each caster now holds."""
    skipped: list[str]
    """What could not be done, and why."""


class Morning(Action, frozen=True):
    """Ready the same spells as last time, and say what cannot be done."""

    usage = "morning [NAMES...]"
    phrase = "get ready for the day"
    players = True
    has_odds = False

    names: Annotated[tuple[str, ...], about("The casters, if not the whole party.", pick="character")] = ()
    rest: Annotated[bool, about("Rest first, until every caster is able to begin.", referee=True)] = False

    def play(self, world: World) -> Readied:
        named = {each.id: each for each in find_characters(world, self.names, find_own)}
        casters, began = [named[id] for id in sorted(named)] or whole_party(world), world.now
        if self.rest:
            rest(world, until=all_can_begin(world, casters) * MINUTE)
        ready_all(world, casters, _plan, rested=self.rest)
        ready = {each.name: system_of(world, each).magic(world, each).prepared for each in casters}
        return {"minutes": world.now - began, "time": time_of(world.now), "ready": ready, "skipped": skipped(world)}


def _plan(world: World, caster: Character) -> MorningPlan | str:
    if not slots(world, caster):
        raise Refusal(f"{caster.name} has no spells to ready.")
    return system_of(world, caster).ready_again(world, caster)


def rest(world: World, awake: tuple[str, ...] = (), *, until: int = 0) -> Waited:
    """Take a full rest, and go on resting if `until` is a later instant."""
    end = world.instant + Common.of(world).rest_hours * SECONDS["hour"]
    waited = pass_time(world, max(end, until), awake, "The party rests")
    finish_rest(world)
    report_rests(world)
    return waited


def pass_time(world: World, until: int | Stop, awake_names: tuple[str, ...], heading: str) -> Waited:
    """Wait until an instant, or until `until` gives one, and announce how much time has passed."""
    awake, start = find_characters(world, awake_names), world.instant
    end, stop = (until, None) if isinstance(until, int) else (_horizon(world), until)
    if end > _horizon(world):
        raise Refusal("One wait may be 100 years at the most.")
    for character in awake:
        break_rest(world, character)
    last_rests = [character.woke for character in awake]
    advance(world, end, resting=True, stop=stop)
    if stop and world.instant == start and not world.events:
        raise _nothing_coming(world)
    for character, woke in zip(awake, last_rests, strict=True):
        character.woke, character.waited = woke, world.clock.waited
        world.tell(character, "awake", f"{character.name} gets no rest.")
    minutes, odd = divmod(seconds := world.instant - start, MINUTE)
    span, now = calendar.span_words(minutes), world.date_and_time()
    if odd:
        by_rounds = minutes < 5 and not seconds % world.base.round
        with_seconds = f"{span} {count(odd, 'second')}" if minutes else count(odd, "second")
        span = calendar.table_words(seconds, world.base.round) if by_rounds else with_seconds
        now += f":{world.clock.second:02}"
    world.announce("time", f"{heading}: {span}. It is {now}.", minutes=minutes)
    date = calendar.iso_date(world.now, world.settings.calendar)
    return {"minutes": minutes, "seconds": seconds, "date": date, "time": time_of(world.now)}


def coming_dawn(world: World, date: str) -> int:
    """The instant of dawn on a typed date, which must not have passed."""
    end = (world.midnight(date) + calendar.DAWN) * MINUTE
    if end < world.instant:
        raise Refusal(say("Dawn on {} has passed; the clock goes back only by `undo`.", Date(date)))
    return end


def _standstills(world: World, seconds: int) -> list[tuple[Character, str]]:
    """What to warn of in a wait of this length. Being away is worth a warning only after a week."""
    records = world.records
    if seconds < SECONDS["day"] or not (records.not_due(REGISTRY.work_kinds) or records.of_kind("order")):
        return []
    from boline.game.orders.view import standstills

    return list(standstills(world, away=seconds >= SECONDS["week"]))


def _until_news(world: World) -> Stop:
    """Stop at the next thing that happens. The start of an order is not news, but the end of the last order is."""
    everyday = {"purse", *REGISTRY.routine}
    coming = _instants_due(world, _horizon(world))
    queues = queues_in(world, _horizon(world)).values()
    watch = _Watch(world, [queue.worker for queue in queues if queue.instant and _may_watch(world, queue.owner)])
    if not (coming or watch.busy):
        raise _nothing_coming(world)

    def stop(record: Timed, events: list[Event], queue: Timed | None) -> int | None:
        events, is_watched = seen_events(events, world.viewer), _may_watch(world, record.owner)
        if record is not queue or not is_watched:
            is_news = (is_watched and not record.routine) or any(each.kind not in everyday for each in events)
        else:
            watch.note(record, events, queue)
            is_news = any(each.kind == "order-skipped" for each in events) or not (coming or watch.busy or watch.free)
        return world.instant if is_news else max(watch.free, default=None)

    return stop


def _until_free(world: World, characters: list[Character], *, all_of_them: bool) -> Stop:
    """Stop when any, or all, of the characters who have something to do have finished."""
    queues = queues_in(world, _horizon(world))
    watch = _Watch(world, [each for each in characters if _is_busy(world, each, queues.get(each.id))])
    if not watch.busy:
        raise _nothing_coming(world, f"{characters[0].name} has nothing" if len(characters) == 1 else "Nothing is")

    def stop(record: Timed, events: list[Event], queue: Timed | None) -> int | None:
        watch.note(record, events, queue)
        return max([world.instant, *watch.free]) if not watch.busy or (watch.free and not all_of_them) else None

    return stop


class _Watch:
    """Follows some busy characters through a wait, and notes when each has nothing left to do."""

    def __init__(self, world: World, characters: list[Character]) -> None:
        self.busy: dict[int | None, Character] = {each.id: each for each in characters}
        self.free: list[int] = []
        """The instant at which each became free. It leaves out any whose orders never got started."""
        self._world, self._started = world, set[int | None]()

    def note(self, record: Timed, events: list[Event], queue: Timed | None) -> None:
        if events:
            self._started.add(record.owner)
        if (character := self.busy.get(record.owner)) and not _is_busy(self._world, character, queue):
            del self.busy[character.id]
            if character.id in self._started:
                self.free.append(max(self._world.instant, character.free_at * MINUTE))


def _is_busy(world: World, character: Character, queue: Timed | None) -> bool:
    return bool(queue and queue.instant) or any(work.due for work in works_of(world, character))


def _instants_due(world: World, end: int) -> list[int]:
    """When each thing that is worth waiting for falls due. It holds all that do so by `end`, and may hold more."""
    due = (each for each in falling_due_by(world, end).values() if _may_watch(world, each.owner))
    return [each.instant for each in due if each.instant and not each.routine]


def _may_watch(world: World, owner: int | None) -> bool:
    """Whether the viewer may wait for this character's affairs. For a lone player, anyone else's could be a secret."""
    return world.refereeing or owner == world.viewer


def _horizon(world: World) -> int:
    return world.instant + LONGEST_WAIT * MINUTE


def _nothing_coming(world: World, lack: str = "Nothing is") -> Refusal:
    has_orders = any(_may_watch(world, each.owner) for each in world.records.of_kind("order"))
    hint = say(" `orders` says what holds up the orders.") if has_orders else ""
    return Refusal(say("{} under way, so there is nothing to wait for; give a span, like `wait 1d`.{}", lack, hint))
