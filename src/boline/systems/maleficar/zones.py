"""Zones of arcane madness."""

from boline.text import count
from boline.world.calendar import DAY
from boline.world.characters import Character
from boline.world.records import Timed
from boline.world.world import World

FEET_PER_LEVEL = 100
PERMANENT = 6


class Zone(Timed, kw_only=True):
    """Owned by the Maleficar who caused it. A permanent one is never due."""

    kind = "zone"

    spell: str
    radius: int

    def describe(self, world: World) -> str:
        lasts = f"until {world.date(self.due)}" if self.due else "for ever"
        whose = world.character(self.owner).name
        return f"{whose}'s zone of madness ({self.spell}), {self.radius} feet in radius, {lasts}"

    def fall_due(self, world: World) -> None:
        caster = world.character(self.owner)
        world.records.remove(self)
        world.tell(caster, "zone-ended", f"The zone of madness from {caster.name}'s {self.spell} fades.")


def open_zone(world: World, caster: Character, spell: str, level: int) -> None:
    days = world.dice.die(caster.roll("zone"), 6)
    due = None if days == PERMANENT else world.now + days * DAY
    zone = world.records.add(Zone(owner=caster.id, spell=spell, radius=FEET_PER_LEVEL * level, due=due))
    lasts = f"for {count(days, 'day')}" if due else "for ever"
    text = f"A zone of madness opens where {caster.name} stands, {zone.radius} feet in radius: d6 {days}, {lasts}."
    world.tell(caster, "zone", text, radius=zone.radius, days=days if due else None)
    world.refer(f"{zone.describe(world)}: where is it, and what stirs in it?", caster)
