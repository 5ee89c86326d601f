"""Queueing an order. Each command that can be queued gets its own `order` command, with the same fields."""

from functools import cache
from typing import Annotated, ClassVar, Literal, TypedDict

from msgspec import defstruct, field, structs

from boline.errors import Misuse, Refusal, TooSoon
from boline.game.characters.rules import find_own
from boline.game.names import as_meant
from boline.game.orders.plays import obstacles, rehearse_new_order
from boline.game.orders.rules import MOST_STEPS, RESUME, QueuedAct, order_terms, orders_of
from boline.plugin.commands import Action, Command, Edit, about, money
from boline.plugin.fields import build, given_fields
from boline.registry import REGISTRY
from boline.text import count, join, say
from boline.world import World
from boline.world.money import Sum, as_number


class Ordered(TypedDict):
    number: int
    state: Literal["proposed", "approved"]
    warnings: list[str]


class OrderAct(Edit, frozen=True, kw_only=True):
    """The base of the `order` commands. `make_command` adds the fields of the command that is queued."""

    players = True
    omits = ("done", "length", "paid")  # what was done on paper is entered at once
    act: ClassVar[type[Action]]

    times: Annotated[int, about("How many times to do it.", 1, MOST_STEPS)] = 1
    reserve: Annotated[Sum, money("How much money the order must leave in the purse.")] = 0

    def play(self, world: World) -> Ordered:
        fields = {key: value for key, value in given_fields(self).items() if key not in OrderAct.__struct_fields__}
        act = build(self.act, fields)
        if not fields.get("name"):
            raise Misuse(say(f"An order is for one character, as in `{self.example}`."))
        character = find_own(world, fields["name"])
        queue = orders_of(world, character.id)
        if character.retired:
            raise Refusal(say("{} is {}, and takes no orders; see `retire --back`.", character.name, character.fate))
        if (steps := sum(each.times for each in queue) + self.times) > MOST_STEPS:
            raise Refusal(f"One character may have {count(MOST_STEPS, 'act')} queued, and that would make {steps:,}.")
        trial = rehearse_new_order(world, character, act)
        stored = as_meant(act, trial)
        stored.fields["name"], stored.force = character.name, world.force
        order = QueuedAct(owner=character.id, place=0, act=stored, times=self.times, reserve=world.money(self.reserve))
        order.place, order.due = world.records.add(order).id, None if world.needs_approval else world.now
        number = len(queue) + 1
        # An order to resume goes first, since the orders that the interrupted work holds up would never give it a turn.
        if queue and stored.command == RESUME:
            order.place, number = queue[0].place - 1, 1
        terms = "".join(f", {term}" for term in order_terms(order.times, as_number(order.reserve), world.base.coin))
        fate = "It begins when its turn comes" if order.approved else "It awaits the referee's approval"
        lines = [say("{}'s order {}: `{}`{}. {}.", character.name, number, order.line(world), terms, fate)]
        if warnings := [] if world.force else obstacles(trial):
            lines.append("As things stand it could not begin: " + join(" ", warnings))
        if not world.force and (dates := [each.until for each in trial.overruled if isinstance(each, TooSoon)]):
            lines.append(f"It has to wait for the right time, which would be {world.when(max(dates))}.")
        world.tell(character, "ordered", join("\n  ", lines))
        return {"number": number, "state": "approved" if order.approved else "proposed", "warnings": warnings}


@cache
def make_command(name: str) -> type[OrderAct]:
    act = REGISTRY.command(name.removeprefix("order "))
    told = act.__doc__ or act.command()
    declared = structs.fields(act)
    fields = [(each.name, each.type, field(default=each.default, name=each.encode_name)) for each in declared]
    namespace = {
        "__doc__": f"Queue this, for when the character is free: {told[0].lower()}{told[1:]}",
        "usage": f"order {act.usage}",
        "example": f"order {act.example}",
        "act": act,
        "suggests": act.suggests,
    }
    title = f"Order{act.__name__}"
    made = defstruct(title, fields, bases=(OrderAct,), namespace=namespace, kw_only=True, module=__name__)
    assert issubclass(made, OrderAct)
    return made


def order(act: Command, *, times: int = 1, reserve: Sum = 0) -> OrderAct:
    """The command that queues an act."""
    if f"order {act.command()}" not in REGISTRY.commands:
        raise Refusal(say("`{}` cannot be queued; an order is a long work, a short act or a purchase.", act.command()))
    return build(make_command(f"order {act.command()}"), given_fields(act) | {"times": times, "reserve": reserve})
