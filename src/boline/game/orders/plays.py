"""Playing one character's orders by the real rules in a throwaway copy of the world, to forecast or rehearse them."""

from collections import defaultdict, deque
from collections.abc import Generator, Iterator
from itertools import islice
from random import Random

from msgspec import Struct, field

from boline.dice.source import Dice, Roll
from boline.errors import Forbidden, Refusal, TooSoon, Unaffordable, UnknownName
from boline.game.orders.rules import RESUME, FixedDice, Queue, QueuedAct, Upkeep, orders_of, with_guessed_secrets
from boline.game.time.rules import fall_due_until
from boline.game.works.rules import Work, works_of
from boline.plugin.commands import Action
from boline.text import say
from boline.world import Character, Event, Timed, World
from boline.world.books import books_owned
from boline.world.calendar import LONGEST_WAIT, MINUTE
from boline.world.money import COIN, hundredths
from boline.world.spells import catalogued

PLAYS = 400
MOST_EFFORT = 80_000
"""The limit on one forecast. Effort is counted and not timed, so that the same question gets the same answer.

One unit is about what it costs for one thing to fall due or be told. The weights below were fitted to
benchmarks/orders.py. Only what the player knows may be counted, or the number of plays would give secrets away.
"""
WORD_EFFORT, TRIED_WORD_EFFORT = 2, 14
"""The effort for each word of an order after its command and character: to play it, and to try it in a copy."""
HOLDINGS_OF_EFFORT = 40
"""This many books, pages and works add one unit to each order, since many acts search through them."""
MOST_REPEATS_REHEARSED, MOST_STEPS_REHEARSED = 20, 200
"""How much of a queue is played, to see what a new order may rely on."""
UNLIMITED = 10**15
NO_MONEY = "The money runs out."


class RandomDice(Dice):
    """Dice that keep no record, and so are quick."""

    def __init__(self, seed: int) -> None:
        self.rolled = 0
        self._random = Random(seed).random

    def faces(self, roll: Roll, count: int, sides: int) -> tuple[int, ...]:
        self.rolled += count
        return tuple([int(self._random() * sides) + 1 for _ in range(count)])


class StepResult(Struct):
    """What came of one order with all its repeats, or of one work in hand, in one play. Times are in minutes."""

    begins: int | None = None
    ends: int | None = None
    carried_out: int = 0
    succeeded: int = 0
    cost: int = 0
    hitch: str = ""
    """The first thing that went wrong."""

    def fail(self, reason: str) -> None:
        self.hitch = self.hitch or reason

    def end(self, moment: int, failure: str) -> None:
        self.ends = max(moment, self.ends or 0)
        self.succeeded += not failure
        self.fail(failure)


class Play(Struct):
    """What came of one play of a season. Money is in hundredths."""

    results: defaultdict[int, StepResult] = field(default_factory=lambda: defaultdict(StepResult))
    """By the id of the order, or of the work in hand."""
    ends: int | None = None
    """When nothing was left to do, if that time came."""
    spent: int = 0
    wages: int = 0
    wear: int = 0
    skipped: bool = False
    money_ran_out: bool = False
    effort: int = 0


class CountedQueue(Queue, kw_only=True):
    """The real queue, which also notes what comes of each order."""

    play: Play = field(default_factory=Play)
    holdings: int
    first_free: int
    """The minute at which the character is first free to begin an order."""
    works: dict[int, tuple[StepResult, int]] = {}
    """For each work, by its id, the result that it counts towards and the reserve that it keeps."""

    def attempt(self, world: World, order: QueuedAct) -> Refusal | None:
        """Begin the order without trying it in a copy, which would double the time.

        That is safe because no act that can be ordered spends anything before it is refused.
        """
        words = max(1, len(self.acts[order.id][1].replace(",", " ").split()) - 2)
        self.play.effort += 1 + words * (WORD_EFFORT + words // 10)
        try:
            self.begin(world, order)
        except TooSoon:
            self.play.effort += words * TRIED_WORD_EFFORT
            return super().attempt(world, order)  # to see whether anything else is in the way
        except Refusal as refusal:
            return refusal
        return None

    def begin(self, world: World, order: QueuedAct) -> tuple[list[Work], str]:
        result, purse = self.play.results[order.id], self.worker.purse
        begun, outcome = super().begin(world, order)
        result.begins = world.now if result.begins is None else result.begins
        result.carried_out += 1
        result.cost += purse - self.worker.purse
        for work in begun:
            self.works[work.id] = result, order.reserve
        if not begun:
            result.end(self.worker.free_at, self.acts[order.id][0].failures.get(outcome, ""))
        return begun, outcome

    def skip(self, world: World, order: QueuedAct, refusal: Refusal) -> None:
        self.play.skipped = True
        self.play.money_ran_out |= isinstance(refusal, Unaffordable)
        self.play.results[order.id].fail(NO_MONEY if isinstance(refusal, Unaffordable) else refusal.message)

    def resume(self, world: World, work: Work, upkeep: Upkeep) -> bool:
        result, purse = self.works[work.id][0], self.worker.purse
        resumed = super().resume(world, work, upkeep)
        result.cost += purse - self.worker.purse
        self.play.money_ran_out |= work.ran_out
        return resumed

    def note(self, record: Timed, events: list[Event]) -> None:
        """Count what has come of something falling due."""
        play, told = self.play, [event for event in events if self.id in event.audience]
        play.effort += len(told) + (record.owner == self.id)
        if record is self:
            play.effort += (self.holdings + len(works_of(self.world, self.worker))) // HOLDINGS_OF_EFFORT
            return
        for event in told:
            if event.kind == "purse":
                play.wages -= hundredths(float(event.facts["amount"] or 0))
            elif event.facts.get("unpaid"):
                play.money_ran_out = True
            elif "loss" in event.facts:
                play.wear += hundredths(float(event.facts["loss"] or 0))
            elif event.kind in ("finished", "failed") and record.id in self.works:
                result, reserve = self.works[record.id]
                why = event.facts.get("why") or f"The outcome: {event.facts.get('outcome')}."
                result.end(event.at, str(why) if event.kind == "failed" else "")
                play.money_ran_out |= event.kind == "failed" and self.worker.purse <= reserve

    def is_idle(self) -> bool:
        """Whether no more can come of the orders, however long the wait."""
        is_halted = self.awaited_date is None if self.stuck else not self.worker.can_act
        return is_halted and not any(work.due for work in works_of(self.world, self.worker))

    def close(self) -> None:
        """Note when the season ended, or else what stopped it."""
        play, worker = self.play, self.worker
        stopped = works_of(self.world, worker)
        if not (stopped or self.orders):
            play.ends = max([self.first_free, *(result.ends or 0 for result in play.results.values())])
            return
        if not worker.can_act:
            why = f"{worker.name} is too badly hurt to go on."
        elif stopped and not play.money_ran_out:
            why = say("The {} is interrupted; `resume` it, or `abandon` it.", stopped[0].title)
        else:
            why = NO_MONEY
        for result in [*(self.works[work.id][0] for work in stopped), *(play.results[each.id] for each in self.orders)]:
            result.ends = None
            result.fail(why)


class Season:
    """One character's orders, as if all were approved and the character were at home and on their feet."""

    def __init__(self, world: World, character: Character) -> None:
        self.start = start = world.copy(FixedDice(), rehearsal=True, only=character.id)
        self.worker = worker = start.character(character.id)
        worker.abroad, worker.hp = False, max(1, worker.hp)
        self.orders = orders_of(start, worker.id)
        for order in self.orders:
            order.due = start.now
            if start.blind:
                order.act.fields = order.open_fields(start)
        self._acts: dict[int, tuple[Action, str]] = {}

    def plays(self, by: int | None) -> Generator[None, None, list[Play]]:
        """Play it many times, each until nothing is left to do and the minute `by` has come. Yields at each step."""
        plays: list[Play] = []
        effort = 0
        while len(plays) < PLAYS and effort + (plays[-1].effort if plays else 0) <= MOST_EFFORT:
            queue = self.queue(dice := RandomDice(len(plays)))
            for _ in self.steps(queue, by):
                if queue.play.effort > MOST_EFFORT:
                    raise Refusal("This season is too long to forecast; try fewer orders, or an earlier date.")
                yield
            plays.append(queue.play)
            queue.play.effort += dice.rolled // 2 + queue.holdings // 2 + len(self.orders) // 4
            effort += queue.play.effort
        return plays

    def queue(self, dice: Dice) -> CountedQueue:
        """The queue at the start of a new play. For a player, the secrets are drawn afresh."""
        world = with_guessed_secrets(self.start, dice) if self.start.blind else self.start.copy(dice)
        world.rehearsal, world.force, worker = False, False, world.character(self.worker.id)
        latest, free = world.instant + LONGEST_WAIT * MINUTE, max(world.now, worker.free_at)
        holdings = sum(1 + len(book.pages) for book in books_owned(world, worker))
        queue = CountedQueue.of(world, worker.id, latest, acts=self._acts, holdings=holdings, first_free=free)
        for work in works_of(world, worker):
            queue.works[work.id] = queue.play.results.setdefault(work.id, StepResult(world.now, carried_out=1)), 0
        return queue

    def steps(self, queue: CountedQueue, by: int | None) -> Iterator[None]:
        world, queues = queue.world, {queue.owner: queue}
        for record, events in fall_due_until(world, queue.latest, queues, resting=True):
            queue.note(record, events)
            yield
            if queue.is_idle():
                break
        # Wages go on after the last order.
        for record, events in fall_due_until(world, by * MINUTE, queues, resting=True) if by and by > world.now else ():
            queue.note(record, events)
            yield
        queue.close()
        queue.play.spent = self.worker.purse - queue.worker.purse


def after_orders(world: World, *, lucky: bool) -> World:
    """The world as the viewing player can expect it to be after the orders, if every save is made or failed.

    The money is taken to hold, and the purse then has whatever is left of it.
    """
    season = Season(world, character := world.character(world.viewer))
    for order in season.orders:
        order.times = min(order.times, MOST_REPEATS_REHEARSED)
    season.worker.purse = season.worker.hp = UNLIMITED
    queue = season.queue(FixedDice(good=lucky))
    deque(islice(season.steps(queue, None), MOST_STEPS_REHEARSED), maxlen=0)
    later, worker = queue.world, queue.worker
    spent = (UNLIMITED - worker.purse) // COIN * COIN
    worker.purse, worker.hp = max(0, character.purse - spent), max(1, character.hp)
    later.rehearsal = later.on_order = True
    # What an unread page turns out to hold was only guessed, so it stays unread, and its translation is left out.
    for book in books_owned(later, worker):
        guessed = {page.id for page in book.pages if book.is_open_to(worker.id) and not catalogued(world, page.spell)}
        worker.glimpsed = [id for id in worker.glimpsed if id not in guessed]
        book.pages = [page for page in book.pages if page.id not in guessed or not worker.speaks(page.language)]
    return later


def rehearse_new_order(world: World, character: Character, act: Action) -> World:
    """A rehearsal of the act after the earlier orders, with every rule overruled, so that it meets all its obstacles.

    It goes by what the character's player knows, whoever gives the order, since that player will read it. An order may
    rely on earlier saves being made, or be the fallback if they fail, so the rehearsal with fewest obstacles counts.
    """
    trials, refusals, goes_first = list[World](), list[Refusal](), act.command() == RESUME
    for lucky in (True, False):
        with world.ordered_by(character.id):
            later = with_guessed_secrets(world, FixedDice()) if goes_first else after_orders(world, lucky=lucky)
        trial = later.copy(FixedDice())
        trial.force, trial.character(character.id).purse = True, character.purse
        try:
            act.play(trial)
        except UnknownName as unknown:
            why = f" An order goes by what {character.name}'s player knows." if world.refereeing else ""
            refusals.append(UnknownName(unknown.message + why))
        except Refusal as refusal:
            # Past a rule such as a book's lock, the rehearsal has only guesses to go on, so that rule is the reason.
            refusals.append(next((Refusal(*each.args) for each in trial.overruled if type(each) is Forbidden), refusal))
        else:
            trials.append(trial)
            if not obstacles(trial):
                break
    if not trials:
        raise refusals[0]
    return min(trials, key=lambda trial: len(obstacles(trial)))


def obstacles(trial: World) -> list[str]:
    """The rules that a rehearsal overruled, apart from those that an order would wait out."""
    return [each.message for each in trial.overruled if not isinstance(each, TooSoon)]
