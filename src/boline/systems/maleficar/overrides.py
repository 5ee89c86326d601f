"""The referee's word on a Maleficar's figures, as for one who comes from a campaign kept on paper."""

from typing import Annotated, TypedDict

from boline.common.lookup.characters import find_character
from boline.common.lookup.spells import find_spell
from boline.common.requirements import require_way
from boline.common.roll_tables import table_in_force
from boline.common.spell_lists import level_for
from boline.dice.notation import parse
from boline.errors import Refusal
from boline.plugin.commands import Action, SpellName, Who, about
from boline.systems.maleficar.bands import FAILED, Band, Complication
from boline.systems.maleficar.learning.aftermath import complicate, demand_in
from boline.systems.maleficar.state import Demand, Grasp, maleficar_state
from boline.world.books import grant
from boline.world.world import World

Numbers = Annotated[tuple[int, ...], about("Their numbers on the table.", 1, 10_000)]


class GraspResult(TypedDict):
    band: Band


class SetGrasp(Action, frozen=True):
    """Say how a Maleficar holds a spell, in place of the roll and all that came of it."""

    usage = "grasp NAME SPELL..."
    example = "grasp Vesna Knock --band demands --drain 2 --rituals 19"
    has_odds = False

    name: Who
    spell: SpellName
    band: Annotated[Band, about("The band.")]
    drain: Annotated[int, about("Extra Cataclysm at each casting.", 0, 10_000)] = 0
    components: Numbers = ()
    rituals: Numbers = ()
    complication: Annotated[Complication, about("The table on which to roll a Complication.")] | None = None

    def play(self, world: World) -> GraspResult:
        caster, spell = find_character(world, self.name), find_spell(world, self.spell)
        require_way(world, caster, "maleficar")
        grasp = maleficar_state(world, caster).grasps[spell.name] = Grasp(band=self.band, drain=self.drain)
        grasp.components = _demands(world, "component", self.components)
        grasp.rituals = _demands(world, "ritual", self.rituals)
        lines = [f"{caster.name}'s {spell.name} is in band {self.band}."]
        if self.band in FAILED:
            caster.learnt.pop(spell.name, None)
            lines.append("It is lost for good.")
        else:
            grant(world, caster, spell.name)
            lines += [f"It costs {grasp.cost_words(world, level_for(world, caster, spell))}.", *grasp.demands()]
        world.tell(caster, "grasp", "\n  ".join(lines), spell=spell.name, band=self.band)
        if self.complication:
            complicate(world, caster, grasp, self.complication, "by the referee's word")
        return {"band": self.band}


class OweResult(TypedDict):
    penalty: int


class Owe(Action, frozen=True):
    """Set the penalty on the Bones that a Maleficar owes for failed studies. With 0, none are owed."""

    usage = "owe NAME PENALTY"
    example = "owe Vesna 0"
    has_odds = False

    name: Who
    penalty: Annotated[int, about("Taken off the next casting's Bones.", 0, 10_000)]

    def play(self, world: World) -> OweResult:
        caster = find_character(world, self.name)
        require_way(world, caster, "maleficar")
        maleficar_state(world, caster).owed = self.penalty
        owed = f"must Cast the Bones at the next casting, at -{self.penalty}" if self.penalty else "owes no Bones"
        world.tell(caster, "owed", f"{caster.name} {owed}.")
        return {"penalty": self.penalty}


def _demands(world: World, kind: str, numbers: tuple[int, ...]) -> list[Demand]:
    table = table_in_force(world, f"{kind}s")
    for number in numbers:
        if not parse(table.die).least <= number <= parse(table.die).most:
            raise Refusal(f"There is no {kind} {number}; `table show {kind}s` lists them.")
    return [demand_in(table, kind, number) for number in dict.fromkeys(numbers)]
