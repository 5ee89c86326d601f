"""Blessing holy water."""

from typing import Annotated

from boline.systems.libellus.memory import memory_of
from boline.systems.libellus.way import require_conditions
from boline.text import count, fold
from boline.world.action import Action, Result, Who, about
from boline.world.calendar import HOUR, weekday
from boline.world.lookup import find_actor, find_spell
from boline.world.money import COIN, pay
from boline.world.schedule import free_from, occupy
from boline.world.things import Item
from boline.world.ways import require_way
from boline.world.world import World

MINUTES = 2 * HOUR
PRICE = 5 * COIN


class MakeHolyWater(Action, frozen=True):
    """Bless one vial: a Catholic, on a Sunday, in a church or its sacristy, with Bless memorised."""

    usage = "make holy-water NAME"
    example = "make holy-water Anselm"
    players = True

    name: Who
    interrupted: Annotated[bool, about("It is broken off: the time and the coins are spent for nothing.")] = False

    def play(self, world: World) -> Result:
        priest = find_actor(world, self.name)
        require_way(world, priest, "libellus")
        start, bless, memory = free_from(world, priest), find_spell(world, "Bless"), memory_of(world, priest)
        if "catholic" not in fold(priest.faith).split():
            faith = f"is {priest.faith}" if priest.faith else "is not set; see `character set --faith`"
            world.forbid(f"Only a Catholic blesses holy water, and {priest.name}'s faith {faith}.")
        if weekday(start) != "Sunday":
            start = max(start, world.now)
        if weekday(start) != "Sunday":
            world.forbid(f"Holy water is blessed on a Sunday, and this is {weekday(start)}.")
        if not any(each.spell == bless.name for each in memory.held):
            world.forbid(f"{priest.name} must have Bless memorised, to cast over the vial.")
        require_conditions(world, priest, bless)
        pay(world, priest, PRICE, "the rite of holy water")
        occupy(world, [priest], start, MINUTES)
        if self.interrupted:
            world.tell(priest, "interrupted", f"{priest.name}'s blessing is broken off, and fails.")
            return {"outcome": "interrupted", "minutes": MINUTES}
        memory.release(bless.name)
        held = (item for item in world.records.all(Item, owner=priest.id) if not item.unidentified)
        vials = next((item for item in held if item.form == "holy-water"), None)
        vials = vials or world.records.add(Item(name="Holy water", owner=priest.id, form="holy-water"))
        vials.charges.append(priest.level)
        has = count(len(vials.charges), "vial")
        text = f"{priest.name} spends 2 hours and a Bless in church, and has {has} of holy water."
        world.tell(priest, "made", f"{text} What stays in the font is holy only there.")
        return {"outcome": "blessed", "minutes": MINUTES}
