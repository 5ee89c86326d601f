"""A character's queue of orders: what is stored, and how each order is played when its turn comes."""

from collections import deque
from collections.abc import Collection
from typing import Any, Self

from boline.dice.source import Dice, Roll
from boline.errors import Busy, Refusal, TooSoon, Unaffordable
from boline.game.works.rules import Work, works_of
from boline.plugin.commands import Action
from boline.plugin.fields import as_act, fields_of
from boline.registry import REGISTRY, action_of
from boline.text import Term, say
from boline.world import Book, Character, Proposal, Timed, World
from boline.world.calendar import MINUTE
from boline.world.money import money_words

RESUME = "resume"
MOST_STEPS = 2_000
"""How many acts one character may have queued, counting repeats."""

STARTED, SKIPPED = "order-started", "order-skipped"


class Instruction(Timed, kw_only=True):
    """The base of the two stored records that a `Queue` works from.

    It is due from the time of its approval, so that every move of the clock finds it, but it never falls due itself.
    """

    routine = True
    queued = True

    reserve: int = 0
    """The money that it must leave in the purse."""

    @property
    def instant(self) -> None:
        return None

    def validate(self) -> None:
        if self.reserve < 0:
            raise Refusal("its reserve is below 0")


class QueuedAct(Instruction, kw_only=True):
    """An order that has not yet begun."""

    kind = "order"

    place: int
    """The key by which orders are sorted. It is never shown, as its gaps would reveal what else has happened."""
    act: Proposal
    times: int = 1

    @property
    def approved(self) -> bool:
        return self.due is not None

    def open_fields(self, world: World) -> dict[str, object]:
        """Its fields, without those that only the referee gives."""
        given, fields = self.act.fields, fields_of(REGISTRY.command(self.act.command))
        return {each.key: given[each.key] for each in fields if each.key in given and not each.referee}

    def line(self, world: World) -> str:
        act = action_of(world, Proposal(self.act.command, self.open_fields(world)))
        return as_act(act, by=world.character(self.owner).name)

    def validate(self) -> None:
        super().validate()
        if not 1 <= self.times <= MOST_STEPS:
            raise Refusal(f"its times are not from 1 to {MOST_STEPS:,}")


class Upkeep(Instruction, kw_only=True):
    """Marks a work that an order began, so that it is resumed automatically whenever it stops."""

    kind = "upkeep"

    work: int
    stalled: bool = False
    """Whether resuming it has failed, and the player has been told why."""


def orders_of(world: World, character: int) -> list[QueuedAct]:
    return sorted(world.records.all(QueuedAct, owner=character), key=lambda order: order.place)


def order_terms(times: int, reserve: float, coin: str) -> list[str]:
    """The phrases that follow an order wherever it is shown, such as "3 times" and "keeping 500 sp"."""
    terms = [f"{times:,} times"] if times > 1 else []
    return [*terms, f"keeping {money_words(reserve, coin)}"] if reserve else terms


class FixedDice(Dice):
    """Fixed dice for rehearsals. Every save is made, or every save is failed, and other dice are average."""

    def __init__(self, *, good: bool = True) -> None:
        self._extremes = {20: 20 if good else 1, 100: 100}

    def faces(self, roll: Roll, count: int, sides: int) -> tuple[int, ...]:
        return tuple(self._extremes.get(sides, (sides + 1 + die % 2) // 2) for die in range(count))

    def among(self, roll: Roll, sides: int, allowed: Collection[int]) -> int:
        return max(allowed)


def with_guessed_secrets(world: World, dice: Dice) -> World:
    """A rehearsal for the player who is viewing, in which these dice fill in whatever that player cannot know."""
    imagined = world.copy(dice, rehearsal=True)
    for hooks in REGISTRY.all_hooks():
        hooks.guess_secrets(imagined, imagined.character(world.viewer))
    return imagined


def rehearse_order(trial: World, act: Action) -> None:
    """Play an order in a copy of the world. It raises `TooSoon` only if nothing but the date is in the way."""
    trial.overrules_dates = True
    act.play(trial)
    dates = [obstacle for obstacle in trial.overruled if isinstance(obstacle, TooSoon)]
    if dates and not trial.force:
        raise max(dates, key=lambda obstacle: obstacle.until)


class Queue(Timed, kw_only=True):
    """Carries out one character's orders while the clock moves.

    It is built afresh for each move and never stored, so nothing that frees or delays a character has to update it.
    """

    kind = "~queue"  # it sorts last, so that what ends at the same instant has ended, and wages are paid
    routine = True

    world: World
    worker: Character
    orders: deque[QueuedAct]
    latest: int
    """The last instant at which an order may begin."""
    acts: dict[int, tuple[Action, str]] = {}
    """Each order's command and its wording, by the order's id, once they have been worked out."""
    stuck: bool = False
    """Whether it must wait until something else of its owner's falls due, or until `awaited_date`."""
    awaited_date: int | None = None

    @classmethod
    def of(cls, world: World, owner: int, latest: int = 0, **more: Any) -> Self:
        worker, orders = world.character(owner), deque(orders_of(world, owner))
        return cls(id=owner, owner=owner, world=world, worker=worker, orders=orders, latest=latest, **more)

    @property
    def instant(self) -> int | None:
        worker, earliest = self.worker, self.awaited_date if self.stuck else 0
        if earliest is None or worker.abroad or not worker.can_act:
            return None
        for work in works_of(self.world, worker):
            if work.due and work.downtime and work.scholar is None:
                return None
        free = max(self.world.instant, worker.free_at * MINUTE, earliest * MINUTE)
        return free if free <= self.latest else None

    def fall_due(self, world: World) -> None:
        self.awaited_date = None
        self.stuck = not (self._resume_a_work(world) or self._take_next(world))
        world.cache.clear()

    @property
    def _next(self) -> QueuedAct | None:
        return self.orders[0] if self.orders and self.orders[0].approved else None

    def interrupted_works(self) -> list[tuple[Work, Upkeep | None]]:
        upkeeps = {each.work: each for each in self.world.records.all(Upkeep, owner=self.id)}
        return [(work, upkeeps.get(work.id)) for work in works_of(self.world, self.worker) if not work.due]

    def stuck_works(self) -> list[tuple[Work, Upkeep | None]]:
        """The interrupted works that the queue has failed to resume, or will not try to."""
        return [
            (work, upkeep)
            for work, upkeep in self.interrupted_works()
            if (upkeep.stalled if upkeep else not (self._resumes_next or self._tries_to_resume(work, None)))
        ]

    @property
    def _resumes_next(self) -> bool:
        return self._next is not None and self._next.act.command == RESUME

    def _tries_to_resume(self, work: Work, upkeep: Upkeep | None) -> bool:
        """A work that no order began is resumed only if it has run out of supplies, and would hold up an order."""
        return not self._resumes_next and bool(upkeep or (work.ran_out and self._next))

    def _resume_a_work(self, world: World) -> bool:
        """Resume a work that has stopped, and say whether there was one."""
        unfinished = {work.id for work in works_of(world, self.worker)}
        for ended in [each for each in world.records.all(Upkeep, owner=self.id) if each.work not in unfinished]:
            world.records.remove(ended)
        return any(
            self.resume(world, work, upkeep or _start_upkeep(world, work, self.orders[0].reserve))
            for work, upkeep in (self.interrupted_works() if unfinished else ())
            if self._tries_to_resume(work, upkeep)
        )

    def resume(self, world: World, work: Work, upkeep: Upkeep) -> bool:
        with world.ordered_by(self.id, reserve=upkeep.reserve):
            try:
                work.resume(world, min(work.advised_supplies(world), world.spare(self.worker)))
            except Refusal as refusal:
                reserve = f" above the reserve of {world.coins(upkeep.reserve)}" if upkeep.reserve else ""
                no_money = f"The purse has too little{reserve} for another day's supplies."
                if not upkeep.stalled:
                    why = no_money if work.ran_out else refusal.message
                    text = f"{self.worker.name}'s {work.title} cannot go on. " + why
                    world.tell(self.worker, "stalled", text, work=work.title)
                upkeep.stalled = True
                return False
        upkeep.stalled = False
        return True

    def _take_next(self, world: World) -> bool:
        """Begin the next order or skip it. Returns False if there is none, or if it has to wait."""
        if not (order := self._next):
            return False
        with world.ordered_by(self.id, force=order.act.force, reserve=order.reserve):
            world.numbered = dict(order.act.numbered)
            if order.id not in self.acts:
                self.acts[order.id] = action_of(world, order.act), order.line(world)
            refusal = self.attempt(world, order)
            if not refusal:
                order.times -= 1
            elif isinstance(refusal, TooSoon):
                self.awaited_date = refusal.until
                return False
            elif self._awaits_a_work(world, order, refusal):
                return False
            else:
                self.skip(world, order, refusal)
                order.times = 0
        if not order.times:
            world.records.remove(self.orders.popleft())
        return True

    def attempt(self, world: World, order: QueuedAct) -> Refusal | None:
        """Begin an order, or say why not. An act can be refused halfway through, so it is tried in a copy first."""
        act, line = self.acts[order.id]
        try:
            rehearse_order(world.copy(FixedDice()), act)
        except Refusal as refusal:
            return refusal
        world.tell(self.worker, STARTED, self._subject(line) + " has its turn.", order=line)
        started = world.events[-1]
        begun, outcome = self.begin(world, order)
        if not begun:
            started.facts.update(outcome=outcome, failure=act.failures.get(outcome))
        return None

    def _awaits_a_work(self, world: World, order: QueuedAct, refusal: Refusal) -> bool:
        """Whether an unfinished work is in the way of the order, or is about a spell or a book that the order names."""
        if isinstance(refusal, Busy | Unaffordable):
            return isinstance(refusal, Busy)
        subjects = []
        for work in works_of(world, self.worker):
            subjects += work.known_as()
            subjects += [book.name for id in work.needs if (book := world.records.get(Book, id))]
        given = (value if isinstance(value, list | tuple) else [value] for value in order.open_fields(world).values())
        return any(name in subjects for names in given for name in names)

    def begin(self, world: World, order: QueuedAct) -> tuple[list[Work], str]:
        """Play one repeat of an order. Returns the long works that it began, and its outcome."""
        act, worker = self.acts[order.id][0], self.worker
        running = {work.id for work in works_of(world, worker) if work.due}
        worker.free_at = max(worker.free_at, world.now)
        outcome = act.outcome(act.play(world))
        begun = [work for work in works_of(world, worker) if work.due and work.id not in running]
        for work in begun:
            _start_upkeep(world, work, order.reserve)
        return begun, outcome

    def _subject(self, line: str) -> str:
        return say("{} `{}`", Term("The order", f"{self.worker.name}'s order to"), line)

    def skip(self, world: World, order: QueuedAct, refusal: Refusal) -> None:
        """Skip an order with all its repeats. The player is given only a reason that the player could know."""
        (act, line), known = self.acts[order.id], Refusal("Something prevents it; ask the referee.")
        try:
            rehearse_order(with_guessed_secrets(world, FixedDice()), act)
        except Refusal as found:
            known = found
        if str(known) != str(refusal):
            world.tell_referee(SKIPPED, self._subject(line) + " is refused: " + refusal.message, self.worker)
        text = self._subject(line) + f" is skipped{f', {order.times:,} times over' if order.times > 1 else ''}. "
        text += known.message
        if order.reserve and isinstance(known, Unaffordable):
            text += f" It keeps a reserve of {world.coins(order.reserve)}."
        world.tell(self.worker, SKIPPED, text, order=line, why=known.message)


def _start_upkeep(world: World, work: Work, reserve: int) -> Upkeep:
    work.release(world)
    return world.records.add(Upkeep(owner=work.owner, work=work.id, reserve=reserve, due=world.now))
