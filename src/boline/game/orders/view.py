"""What a player or the referee sees of orders: the queue, what holds it up, and the account of what came of it."""

from collections.abc import Iterator
from typing import Literal, cast

from msgspec import UNSET, Struct, UnsetType

from boline.game.characters.rules import require_own
from boline.game.orders.rules import SKIPPED, STARTED, Queue, QueuedAct, orders_of
from boline.game.works.rules import works_of
from boline.registry import REGISTRY
from boline.text import Parts, count, join, on_one_line, parts_in, restored, say
from boline.world import Character, Event, Record, Ruling, World
from boline.world.calendar import DAY
from boline.world.characters import Facility
from boline.world.events import SEASON, EventView, Reach, event_view
from boline.world.money import as_number, hundredths
from boline.world.records import decode

MOST_NAMED = 20
MOST_ACCOUNTS = 50
_OF_ORDERS = {STARTED, SKIPPED, "stalled"}
_ENDINGS = {"finished", "failed"}
_NEWS = _OF_ORDERS | _ENDINGS


class OrderView(Struct, kw_only=True):
    character: str
    number: int
    """Its place in that character's queue."""
    command: str
    fields: dict[str, object]
    line: str
    """The command and its fields, as they would be typed."""
    times: int
    reserve: float
    state: Literal["proposed", "approved"]
    forced: bool | UnsetType = UNSET
    """For the referee, whether it overrules the rules."""


def order_views(world: World, character: Character) -> list[OrderView]:
    require_own(world, character)
    return [
        OrderView(
            character=character.name,
            number=number,
            command=order.act.command,
            fields=order.open_fields(world),
            line=order.line(world),
            times=order.times,
            reserve=as_number(order.reserve),
            state="approved" if order.approved else "proposed",
            forced=order.act.force if world.refereeing else UNSET,
        )
        for number, order in enumerate(orders_of(world, character.id), 1)
    ]


def with_orders(world: World) -> list[Character]:
    """The characters who have orders that the viewer may read."""
    orders = world.records.all(QueuedAct, owner=None if world.refereeing else world.viewer)
    return [world.character(id) for id in sorted({order.owner or 0 for order in orders})]


def held_up(world: World, character: Character) -> str:
    """What a character's orders are waiting for, apart from approval and their turn."""
    if character.abroad or not character.can_act:
        return f"They wait until {character.name} {'comes home' if character.can_act else 'is healed'}."
    for work, upkeep in Queue.of(world, character.id).stuck_works():
        if work.downtime and work.scholar is None:
            why = "it has run out of money" if work.ran_out and upkeep else "it is interrupted"
            return say("Long works wait behind the {}, as {}; see `order resume` and `abandon`.", work.title, why)
    return ""


def standstills(world: World, *, away: bool) -> Iterator[tuple[Character, str]]:
    """Everything that will not go on, however much time passes. `away` includes characters who are away from home."""
    waiting = [*world.records.not_due(REGISTRY.work_kinds), *world.records.all(QueuedAct)]
    for id in sorted({each.owner or 0 for each in waiting if world.refereeing or each.owner == world.viewer}):
        queue, worker = Queue.of(world, id), world.character(id)
        if worker.dead or (worker.abroad and not away):
            continue
        absence = "is away from home" if worker.abroad else "" if worker.can_act else "cannot act"
        why = f", as {worker.name} {absence}" if absence else ""
        for work, _ in queue.interrupted_works() if absence else queue.stuck_works():
            yield worker, f"{worker.name}'s {work.title} stands interrupted{why}."
        if queue.orders and absence:
            yield worker, f"{worker.name}'s orders wait{why}."
        elif not all(order.approved for order in queue.orders):
            yield worker, f"Some of {worker.name}'s orders await the referee's approval."


class Declined(Record, kw_only=True):
    """The news that the referee has withdrawn some orders, kept until the player has seen it."""

    kind = "declined"

    event: Event


def declined(world: World) -> list[EventView]:
    """The withdrawals that the viewing player has not yet acknowledged."""
    return [event_view(each.event, world.settings.calendar) for each in world.records.all(Declined, owner=world.viewer)]


class News(Struct, frozen=True, omit_defaults=True):
    """One thing that came of a character's orders, in the words of the account."""

    text: str
    parts: Parts = ()
    done: bool = False


def _news(world: World, event: Event) -> News | None:
    """What an event adds to an account, if anything. An order that begins a long work counts when that ends."""
    order, work, outcome, why, failure = map(event.fact_message, ("order", "work", "outcome", "why", "failure"))
    setback = "Skipped" if event.kind == SKIPPED else "Failed" if event.kind == "failed" or failure else ""
    if not (event.kind == SKIPPED or (event.kind == STARTED and outcome) or (event.kind in _ENDINGS and work)):
        line = on_one_line(event.message)
        return News(str(line), parts_in(line)) if event.kind in REGISTRY.mishaps else None
    line = say("`{}`", order) if order else f"the {work}"
    line += "" if failure or outcome in ("", "done", "failed") else f" ({outcome})"
    if setback:
        line = on_one_line(join(" ", filter(None, [say("{}: {}.", setback, line), why or failure])))
    return News(str(line), parts_in(line), done=not setback)


class Account(Record, kw_only=True):
    """A running total of what came of a character's orders, made only of what the player was told.

    It goes on from wait to wait, until the character next acts in play.
    """

    kind = "account"
    one_each = True

    since: int = 0
    until: int = 0
    last_news: int = 0
    news: list[tuple[News, int]] = []
    """Each thing that happened, and how many times, with the most recent last."""
    spent: int = 0
    worn: list[Facility] = []
    """The facilities that lost value."""

    def add(self, world: World, events: list[Event]) -> None:
        counts = dict(self.news)
        for event in events:
            if news := _news(world, event):
                counts[news] = counts.pop(news, 0) + 1
            if event.kind == "purse":
                self.spent -= hundredths(float(event.facts["amount"] or 0))
            if "loss" in event.facts and (facility := cast("Facility", event.facts["facility"])) not in self.worn:
                self.worn.append(facility)
            self.last_news = event.at if event.kind in _NEWS else self.last_news
        self.news, self.until = list(counts.items()), max(world.now, world.character(self.owner).free_at)

    def as_event(self, world: World) -> Event:
        worker = world.character(self.owner)
        span = " to ".join(dict.fromkeys((world.date(self.since), world.date(self.until))))
        text = join("\n  ", [f"{worker.name}'s season, {span}:", *self._lines(world, worker)])
        reach: Reach = "" if worker.npc and world.refereeing else "player"
        return Event(SEASON, str(text), self.until, facts={"character": worker.name}, reach=reach, parts=parts_in(text))

    def _lines(self, world: World, worker: Character) -> Iterator[str]:
        if done := self._latest(done=True):
            yield say("Done: {}.", join("; ", done))
        yield from self._latest(done=False)
        if self.spent > 0:
            yield f"Spent {world.coins(self.spent)}; the purse holds {world.coins(worker.purse)}."
        for facility in (each for each in self.worn if each in worker.facilities):
            yield f"The {facility} is now worth {world.coins(worker.facilities[facility])}."
        works, free = works_of(world, worker), max(worker.free_at, self.last_news)
        for work in works:
            yield f"{'Under way' if work.due else 'At a standstill'}: the {work.title}."
        if orders := orders_of(world, worker.id):
            yield f"Still to come: {count(len(orders), 'order')}."
        elif not works and free < world.now:
            yield f"Free since {world.date(free)}."

    def _latest(self, *, done: bool) -> list[str]:
        counted = [(news, f" x{times}" if times > 1 else "") for news, times in self.news if news.done == done]
        lines = [restored(news.text, news.parts) + times for news, times in counted[-MOST_NAMED:]]
        return [f"({len(counted) - MOST_NAMED:,} earlier, in the log)", *lines] if counted[MOST_NAMED:] else lines


def keep_accounts(world: World, began: int) -> None:
    """Add what fell due in an action to the accounts. After a wait of a day or more, report those that have news."""
    told: dict[int, list[Event]] = {}
    for event in world.events:
        if event.fell_due and event.about in event.audience and event.kind not in REGISTRY.routine:
            told.setdefault(event.about, []).append(event)
    reported, long_wait = False, world.now - began >= DAY and any(event.kind == "time" for event in world.events)
    for id, events in sorted(told.items()):
        kinds, account = {event.kind for event in events}, world.records.get(Account, id)
        # A character who has acted since the account was last added to starts a new one, when there is news for it.
        if not account or decode(world.store.body(Character.kind, id) or b"", Character).free_at > account.until:
            if kinds.isdisjoint(_NEWS if account else _OF_ORDERS):
                continue
            account = world.records.put(Account(id=id, owner=id, since=began))
        account.add(world, events)
        if kinds & _NEWS and long_wait:
            world.tell(world.character(id), SEASON, account.as_event(world).message)
            reported = True
    if reported and (rulings := world.records.all(Ruling)):
        world.tell_referee(SEASON, say("{} for you to rule on; `inbox` has them.", count(len(rulings), "question")))


def accounts(world: World, character: Character | None = None) -> list[EventView]:
    """The account of one character's latest season, or else the player's own, or all of the latest for the referee."""
    kept = world.records.all(Account, owner=character.id if character else None if world.refereeing else world.viewer)
    newest = max((account.since for account in kept), default=0)
    latest = [account for account in kept if account.until > newest or account.since == newest]
    return [event_view(account.as_event(world), world.settings.calendar) for account in latest[:MOST_ACCOUNTS]]
