"""Rolls that a ritual may call for, and the referee's hand on a zone."""

from typing import Annotated

from boline.common.harm import hurt
from boline.common.lookup import find_actor, find_character, find_spell
from boline.common.requirements import require_way
from boline.dice.notation import parse
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, Who, about
from boline.systems.maleficar.bones import cast_the_bones
from boline.systems.maleficar.zones import Zone
from boline.world.world import World


class CastBones(Action, frozen=True):
    """Cast the Bones on their own, as for each wound seen during a bloodless ritual."""

    usage = "bones NAME"
    example = "bones Vesna"
    players = True

    name: Who
    penalty: Annotated[int, about("Taken off the roll.", 0, 99)] = 0

    def play(self, world: World) -> Result:
        caster = find_actor(world, self.name)
        require_way(world, caster, "maleficar")
        return {"outcome": cast_the_bones(world, caster, "", self.penalty)}


class Cut(Action, frozen=True):
    """Roll the blade for the ritual of the opened belly. The wound closes unless the damage is the most possible."""

    usage = "cut NAME"
    example = "cut Vesna --blade 1d4"
    players = True

    name: Who
    blade: Annotated[str, about("The blade's damage dice.")] = "1d4"

    def play(self, world: World) -> Result:
        caster = find_actor(world, self.name)
        require_way(world, caster, "maleficar")
        if not 1 <= parse(self.blade).least <= parse(self.blade).most <= 100:
            raise Refusal(f"A blade does from 1 to 100 damage, and {self.blade} does not.")
        damage = world.dice.total(caster.roll("cut"), self.blade)
        if damage.value < parse(self.blade).most:
            world.tell(caster, "cut", f"{caster.name} cuts ({damage}), and the wound closes with the casting.")
            return {"outcome": "closes"}
        hurt(world, caster, damage.value, f" from a cut too deep to close ({damage})")
        return {"outcome": "remains"}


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
