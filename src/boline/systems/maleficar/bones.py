"""Casting the Bones."""

from itertools import pairwise
from typing import Annotated, Literal, TypedDict

from boline.common.harm import hurt
from boline.common.lookup.characters import find_actor
from boline.common.requirements import require_way
from boline.common.roll_tables import table_in_force
from boline.dice.notation import parse
from boline.dice.rows import Row, row_for
from boline.errors import Refusal
from boline.plugin.commands import Action, Who, about
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.world.characters import Character
from boline.world.world import World

_GLOSSES = {
    "works": "The spell works",
    "works-at-a-price": "The spell works, at a price",
    "fails": "The spell fails",
    "backlash": "The spell fails, and lashes back",
}
_QUESTIONS = {
    "works-at-a-price": "{}'s magic works at a price. What is the price?",
    "backlash": "{}'s magic lashes back. What does it do?",
}


def bones_rows(rules: MaleficarRules) -> tuple[str, list[Row]]:
    dice, floors = parse(rules.bones_dice), sorted(rules.bones.floors.values())
    edges = [min(dice.least, floors[0] - 1), *floors, max(dice.most, floors[-1]) + 1]
    return dice.text, [Row(low, above - 1, rules.bones.read(low)) for low, above in pairwise(edges) if low < above]


def cast_the_bones(world: World, caster: Character, cause: str, penalty: int = 0) -> str:
    table = table_in_force(world, "bones")
    total = world.dice.total(caster.roll("bones"), table.die)
    result = row_for(table.rows, total.value - penalty).text
    working = f"{total}, less {penalty} = {total.value - penalty}" if penalty else str(total)
    gloss = result.rstrip(".") if table.id else f"{_GLOSSES[result]} (Boline's own stand-in table)"
    why = f", {cause}" if cause else ""
    text = f"{caster.name} Casts the Bones{why}: {working}. {gloss}."
    world.tell(caster, "bones", text, openly=f"{caster.name} Casts the Bones. {gloss}.", outcome=result)
    if not table.id and result in _QUESTIONS:
        world.refer(_QUESTIONS[result].format(caster.name), caster)
    return result


class BonesResult(TypedDict):
    outcome: str


class CastBones(Action, frozen=True):
    """Cast the Bones on their own, as for each wound seen during a bloodless ritual."""

    usage = "bones NAME"
    example = "bones Vesna"
    players = True

    name: Who
    penalty: Annotated[int, about("Taken off the roll.", 0, 10_000)] = 0

    def play(self, world: World) -> BonesResult:
        caster = find_actor(world, self.name)
        require_way(world, caster, "maleficar")
        return {"outcome": cast_the_bones(world, caster, "", self.penalty)}


class CutResult(TypedDict):
    outcome: Literal["closes", "remains"]


class Cut(Action, frozen=True):
    """Roll the blade for the ritual of the opened belly. The wound closes unless the damage is the most possible."""

    usage = "cut NAME"
    example = "cut Vesna --blade 1d4"
    players = True

    name: Who
    blade: Annotated[str, about("The blade's damage dice.")] = "1d4"

    def play(self, world: World) -> CutResult:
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
