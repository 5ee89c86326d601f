"""Zones of arcane madness."""

from typing import Annotated, TypedDict

from boline.common.lookup.characters import find_character
from boline.common.lookup.spells import find_spell
from boline.errors import Refusal
from boline.plugin.commands import Action, about
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.text import count
from boline.world.calendar import DAY
from boline.world.characters import Character
from boline.world.records import renamed
from boline.world.timed import Timed
from boline.world.world import World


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


def open_zone(world: World, rules: MaleficarRules, caster: Character, spell: str, level: int) -> None:
    face = world.dice.die(caster.roll("zone"), rules.zone_die)
    days = face if face < rules.zone_permanent else None
    due, lasts = (world.now + days * DAY, count(days, "day")) if days else (None, "ever")
    zone = world.records.add(Zone(owner=caster.id, spell=spell, radius=rules.zone_feet * level, due=due))
    extent = f"{zone.radius} feet in radius: d{rules.zone_die} {face}, for {lasts}"
    text = f"A zone of madness opens where {caster.name} stands"
    world.tell(caster, "zone", f"{text}, {extent}.", openly=f"{text}.", radius=zone.radius, days=days)
    world.refer(f"{zone.describe(world)}: where is it, and what stirs in it?", caster)


class EndZoneResult(TypedDict):
    pass


class EndZone(Action, frozen=True):
    """End a zone of madness before its time."""

    usage = "zone end NAME SPELL..."
    example = "zone end Vesna Knock"
    has_odds = False

    name: Annotated[str, about("The Maleficar who caused it.", pick="character")]
    spell: Annotated[str, about("The spell whose study went wrong.", pick="spell")]

    def play(self, world: World) -> EndZoneResult:
        caster, spell = find_character(world, self.name), find_spell(world, self.spell)
        zones = [zone for zone in world.records.all(Zone, owner=caster.id) if zone.spell == spell.name]
        if not zones:
            raise Refusal(f"{caster.name} has no zone from {spell.name}; `show` lists the zones.")
        zones[0].fall_due(world)
        return {}
