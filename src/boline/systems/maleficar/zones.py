"""Zones of arcane madness."""

from typing import Annotated

from boline.common.lookup import find_character, find_spell
from boline.dice.source import Dice, Roll
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, about
from boline.text import count
from boline.world.calendar import DAY
from boline.world.characters import Character
from boline.world.records import renamed
from boline.world.timed import Timed
from boline.world.world import World

FEET_PER_LEVEL = 100
PERMANENT = 6


class Zone(Timed, kw_only=True):
    """Owned by the Maleficar who caused it. A permanent one is never due."""

    kind = "zone"

    spell: str
    radius: int

    def rename_spell(self, old: str, new: str) -> None:
        self.spell = renamed(self.spell, old, new)

    def describe(self, world: World) -> str:
        lasts = f"until {world.date(self.due)}" if self.due else "for ever"
        whose = world.character(self.owner).name
        return f"{whose}'s zone of madness ({self.spell}), {self.radius} feet in radius, {lasts}"

    def fall_due(self, world: World) -> None:
        caster = world.character(self.owner)
        world.records.remove(self)
        world.tell(caster, "zone-ended", f"The zone of madness from {caster.name}'s {self.spell} fades.")


def roll_zone(dice: Dice, roll: Roll, level: int) -> tuple[int | None, str]:
    """The days that a zone lasts, if they have an end, and its extent in words."""
    face = dice.die(roll, 6)
    days = None if face == PERMANENT else face
    lasts = f"for {count(days, 'day')}" if days else "for ever"
    return days, f"{FEET_PER_LEVEL * level} feet in radius: d6 {face}, {lasts}"


def open_zone(world: World, caster: Character, spell: str, level: int) -> None:
    days, extent = roll_zone(world.dice, caster.roll("zone"), level)
    due = world.now + days * DAY if days else None
    zone = world.records.add(Zone(owner=caster.id, spell=spell, radius=FEET_PER_LEVEL * level, due=due))
    text = f"A zone of madness opens where {caster.name} stands"
    world.tell(caster, "zone", f"{text}, {extent}.", openly=f"{text}.", radius=zone.radius, days=days)
    world.refer(f"{zone.describe(world)}: where is it, and what stirs in it?", caster)


class EndZone(Action, frozen=True):
    """End a zone of madness before its time."""

    usage = "zone end NAME SPELL..."
    example = "zone end Vesna Knock"
    has_odds = False

    name: Annotated[str, about("The Maleficar who caused it.", pick="character")]
    spell: Annotated[str, about("The spell whose study went wrong.", pick="spell")]

    def play(self, world: World) -> Result:
        caster, spell = find_character(world, self.name), find_spell(world, self.spell)
        zones = [zone for zone in world.records.all(Zone, owner=caster.id) if zone.spell == spell.name]
        if not zones:
            raise Refusal(f"{caster.name} has no zone from {spell.name}; `show` lists the zones.")
        zones[0].fall_due(world)
        return {}
