"""Taking retainers on, and letting them go."""

from typing import Annotated

from boline.common.lookup import find_actor, find_owner
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, Who, about
from boline.systems.libellus.retainers import Retainer, Trade, free_retainer
from boline.world.world import World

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
