"""Scholars and alchemists: hiring them, paying them and letting them go."""

from typing import TYPE_CHECKING, Annotated, Literal, cast

from boline.common.lookup import find_actor, find_owner
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, Who, about
from boline.world.calendar import DAY
from boline.world.characters import Character
from boline.world.money import COIN
from boline.world.purse import pay
from boline.world.timed import Timed
from boline.world.world import World

if TYPE_CHECKING:
    from boline.systems.libellus.works.progress import LibellusWork

Trade = Literal["scholar", "alchemist"]

MONTH = 30 * DAY
WAGES: dict[Trade, int] = {"scholar": 100 * COIN, "alchemist": 250 * COIN}
LENT = -1
"""The id of a scholar whom the referee lends for one task, by overruling the want of one."""


class Retainer(Timed, kw_only=True):
    """Owned by the employer, and due on pay day."""

    kind = "retainer"
    routine = True

    trade: Trade

    def fall_due(self, world: World) -> None:
        if world.character(self.owner).purse < WAGES[self.trade]:
            self.leave(world, "goes unpaid, and leaves")
        else:
            self.take_wages(world)

    def take_wages(self, world: World) -> None:
        pay(world, world.character(self.owner), WAGES[self.trade], f"the {self.trade}'s wages for 30 days")
        self.due = world.now + MONTH

    def leave(self, world: World, how: str) -> None:
        employer, task = world.character(self.owner), self.task(world)
        world.records.remove(self)
        world.tell(employer, "retainer-left", f"{employer.name}'s {self.trade} {how}.", openly=True, trade=self.trade)
        if task and task.scholar == self.id:
            task.interrupt(world)

    def task(self, world: World) -> "LibellusWork | None":
        """The running work that this retainer does or helps with."""
        tasks = world.records.index(("tasks", self.owner), lambda: _tasks(world, self.owner))
        task = tasks.get(self.id)
        # It may have ended since the index was built.
        return task if task and task.due and world.records.get(type(task), task.id) else None

    def describe(self, world: World) -> str:
        task = self.task(world)
        doing = f"busy with the {task.what}" if task else "free"
        return f"{self.trade.title()}: {doing}; {world.coins(WAGES[self.trade])} due on {world.date(self.due or 0)}"


def _tasks(world: World, employer: int | None) -> "dict[int | None, LibellusWork]":
    """By the ids of those who work on them."""
    labours = cast("list[LibellusWork]", world.records.of_kind("labour", owner=employer))
    return {id: each for each in reversed(labours) if each.due for id in (each.scholar, each.helper)}


def free_retainer(world: World, employer: Character, trade: Trade) -> Retainer | None:
    hired, busy = world.records.all(Retainer, owner=employer.id), _tasks(world, employer.id)
    return next((each for each in hired if each.trade == trade and each.id not in busy), None)


def engage_scholar(world: World, employer: Character) -> Retainer:
    scholar = free_retainer(world, employer, "scholar")
    if not scholar:
        world.forbid(f"{employer.name} has no scholar who is free; `hire` one.")
    return scholar or Retainer(id=LENT, trade="scholar")


Which = Annotated[Trade, about("A scholar copies, translates and helps in a library; an alchemist, in a laboratory.")]


class Hire(Action, frozen=True):
    """Hire a scholar or an alchemist, paid now and every 30 days."""

    usage = "hire NAME TRADE"
    example = "hire Greta scholar"
    players = True

    name: Who
    trade: Which

    def play(self, world: World) -> Result:
        employer = find_actor(world, self.name)
        article = "an" if self.trade == "alchemist" else "a"
        text = f"{employer.name} hires {article} {self.trade}"
        world.tell(employer, "hired", f"{text}, who will need lodging.", openly=f"{text}.")
        world.records.add(Retainer(owner=employer.id, trade=self.trade)).take_wages(world)
        return {"trade": self.trade}


class Dismiss(Action, frozen=True):
    """Let a retainer go: an idle one if there is one. No wages come back."""

    usage = "dismiss NAME TRADE"
    example = "dismiss Greta scholar"
    players = True

    name: Who
    trade: Which

    def play(self, world: World) -> Result:
        employer = find_owner(world, self.name)
        hired = [each for each in world.records.all(Retainer, owner=employer.id) if each.trade == self.trade]
        if not hired:
            raise Refusal(f"{employer.name} employs no {self.trade}; `show {employer.name}` lists the retainers.")
        (free_retainer(world, employer, self.trade) or hired[-1]).leave(world, "is let go")
        return {"trade": self.trade}
