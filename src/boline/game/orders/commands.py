"""The commands that list, approve, move and withdraw orders."""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Struct

from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_character, find_own
from boline.game.orders.rules import MOST_STEPS, QueuedAct, order_terms, orders_of
from boline.game.orders.view import Declined, OrderView, accounts, declined, held_up, order_views, with_orders
from boline.game.time.commands import coming_dawn
from boline.plugin.commands import Answer, Edit, NoResult, QueryWithOdds, Who, about
from boline.text import count, indented, join, listed, say
from boline.world import Character, World
from boline.world.calendar import MINUTE
from boline.world.events import marked

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


MOST_NAMED = 5

Numbers = Annotated[tuple[int, ...], about("Which orders, by their places in the queue.", 1, MOST_STEPS)]


class ApproveOrders(Edit, frozen=True):
    """Approve the players' orders. They begin as the clock moves."""

    usage = "orders approve [NAME] [NUMBERS...]"
    example = "orders approve Greta"
    phrase = "approve the orders of {name} | approve every order"

    name: Annotated[str, about("The character, if not everyone.", pick="character")] = ""
    numbers: Numbers = ()

    def play(self, world: World) -> dict[Literal["orders"], int]:
        approved = 0
        for character in [find_character(world, self.name)] if self.name else with_orders(world):
            chosen = _numbered(world, character, self.numbers) if self.numbers else orders_of(world, character.id)
            if proposed := [order for order in chosen if not order.approved]:
                for order in proposed:
                    order.due = world.now
                text = say("The referee approves {}.", _describe(world, character, proposed))
                world.tell(character, "approved", join(" ", filter(None, [text, held_up(world, character)])))
                approved += len(proposed)
        if not approved:
            raise Refusal(say("No such order awaits approval; `orders` lists them all."))
        return {"orders": approved}


class WithdrawOrders(Edit, frozen=True):
    """Take orders out of the queue. A work that has begun is ended with `abandon`."""

    usage = "orders withdraw NAME [NUMBERS...]"
    example = "orders withdraw Greta 1"
    phrase = "withdraw every order{all} | withdraw order {numbers} | withdraw the first order"
    players = True

    name: Who
    numbers: Numbers = ()
    all: Annotated[bool, about("The whole queue.")] = False
    reason: Annotated[str, about("The reason, which the player will read.", referee=True)] = ""

    def play(self, world: World) -> dict[Literal["orders"], int]:
        if self.all == bool(self.numbers):
            raise Misuse(say("Give the numbers that `orders` shows, or else --all.") + self.for_example())
        character = find_own(world, self.name)
        # With --all, asking for the first order refuses an empty queue.
        numbers = self.numbers or range(1, max(1, len(orders_of(world, character.id))) + 1)
        chosen, reason = _numbered(world, character, numbers), self.reason.rstrip(".")
        who, why = "The referee" if world.refereeing else character.name, f": {reason}" if reason else ""
        text = say("{} withdraws {}{}.", who, _describe(world, character, chosen), why)
        world.tell(character, "withdrawn", text, reason=reason)
        if world.refereeing and character.has_player:
            world.records.add(Declined(owner=character.id, event=world.events[-1]))
        for order in chosen:
            world.records.remove(order)
        return {"orders": len(chosen)}


class AcknowledgeOrders(Edit, frozen=True):
    """Clear the orders that the referee declined from your list."""

    usage = "orders acknowledge NAME"
    example = "orders acknowledge Greta"
    phrase = "acknowledge the declined orders"
    players = True

    name: Who

    def play(self, world: World) -> NoResult:
        character = find_own(world, self.name)
        declined = world.records.all(Declined, owner=character.id)
        if not declined:
            raise Refusal(f"{character.name} has no declined orders to acknowledge.")
        for each in declined:
            world.records.remove(each)
        world.tell(character, "ordered", f"{character.name}'s player has seen the declined orders.")
        return {}


class MoveOrder(Edit, frozen=True):
    """Put an order at another place in the queue. If a player moves it, it needs approval again."""

    usage = "orders move NAME NUMBER"
    example = "orders move Greta 2 --to 1"
    phrase = "move order {number} to place {to} | move order {number} to the front"
    players = True

    name: Who
    number: Annotated[int, about("The order, by its place in the queue.", 1, MOST_STEPS)]
    to: Annotated[int, about("Its new place.", 1, MOST_STEPS)] = 1

    def play(self, world: World) -> dict[Literal["orders"], int]:
        character = find_own(world, self.name)
        moved, queue = _numbered(world, character, (self.number, self.to))[0], orders_of(world, character.id)
        if self.number == self.to:
            raise Refusal(say("That is already order {}; say where it goes with --to.", self.to))
        places = [order.place for order in queue]
        queue.insert(self.to - 1, queue.pop(self.number - 1))
        for order, place in zip(queue, places, strict=True):
            order.place = place
        again = moved.approved and world.needs_approval
        moved.due = None if again else moved.due
        note = ", which awaits approval again" if again else ""
        text = say("{}'s order {} is now `{}`{}.", character.name, self.to, moved.line(world), note)
        world.tell(character, "ordered", text)
        return {"orders": 1}


def _numbered(world: World, character: Character, numbers: Sequence[int]) -> list[QueuedAct]:
    queue = orders_of(world, character.id)
    if (last := max(numbers)) > len(queue):
        orders = count(len(queue), "order")
        raise Refusal(say("{} has {}, and so no order {}; `orders` lists them.", character.name, orders, last))
    return [queue[number - 1] for number in dict.fromkeys(numbers)]


def _describe(world: World, character: Character, orders: list[QueuedAct]) -> str:
    if len(orders) > MOST_NAMED:
        return f"{len(orders):,} of {character.name}'s orders"
    lines = listed(say("`{}`", each.line(world)) for each in orders)
    return f"{character.name}'s {'orders' if len(orders) > 1 else 'order'} " + lines


class OrderList(Struct):
    orders: list[OrderView]
    declined: list[str]
    """For a player, the news of each withdrawal by the referee that is not yet acknowledged."""
    accounts: list[str]
    """The account of the latest season, if the list is of one character's orders."""


class Orders(QueryWithOdds, frozen=True):
    """List the queued orders. `odds orders NAME` forecasts their time and cost."""

    usage = "orders [NAME...]"
    example = "orders Greta"
    players = True

    name: Annotated[str, about("The character. By default, all whose orders you may see.", pick="character")] = ""
    by: Annotated[str, about("For the odds, how far to look ahead: a span like 3mo, or a date.")] = ""

    def answer(self, world: World) -> Answer[OrderList]:
        if self.by:
            raise Misuse(say("--by goes with the odds, as in `odds orders Greta --by 3mo`."))
        lines, every = [], []
        whose = find_own(world, self.name) if self.name else None
        for character in [whose] if whose else with_orders(world):
            if views := order_views(world, character):
                notes = filter(None, [held_up(world, character)])
                own = [character.name, *indented([*(_order_line(each, world.base.coin) for each in views), *notes])]
                lines += [marked(line, world.refereeing and character.npc) for line in own]
                every += views
        if world.refereeing and any(each.state == "proposed" for each in every):
            lines.append(say("`orders approve` approves those that are proposed."))
        nothing = say("No orders wait. Put `order` before a long work, a study or a purchase to queue it.")
        lines = lines or [nothing]
        if refused := [event.text for event in declined(world)]:
            lines += ["Declined", *indented([*refused, say("`orders acknowledge` clears this list.")])]
        seasons = accounts(world, whose) if whose or not world.refereeing else []
        lines += [marked(event.text, event.secret) for event in seasons]
        return Answer(join("\n", lines), OrderList(every, refused, [event.text for event in seasons]))

    def forecast(self, world: World) -> Generator[None, None, "Odds"]:
        from boline.game.orders.forecast import forecast, season_odds

        if world.refereeing and not self.name:
            raise Misuse(say("`odds orders` needs a character's name, as in `odds orders Greta --by 3mo`."))
        character = find_own(world, self.name or world.character(world.viewer).name)
        by = _instant_of(world, self.by) // MINUTE if self.by else None
        odds = season_odds((yield from forecast(world, character, by)))
        odds.secret = world.refereeing and character.npc
        return odds


def _instant_of(world: World, typed: str) -> int:
    """The end of a span from now, or dawn on a date."""
    try:
        return world.after(typed)
    except Refusal as no_span:
        try:
            return coming_dawn(world, typed)
        except Refusal as no_date:
            raise Refusal(no_span.message + " " + no_date.message) from None


def _order_line(order: OrderView, coin: str) -> str:
    terms = order_terms(order.times, order.reserve, coin) + (["overruling the rules"] if order.forced is True else [])
    return say("{}. {} ({})", order.number, order.line, ", ".join([*terms, order.state]))
