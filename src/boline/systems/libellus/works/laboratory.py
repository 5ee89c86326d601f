"""What each use does to a laboratory, and to those in it."""

from msgspec import Struct

from boline.common.harm import hurt
from boline.common.saves import Save, saving_throw
from boline.dice.source import Dice, Roll
from boline.plugin.system import switch_of
from boline.world.base import built_in_classes
from boline.world.characters import Character
from boline.world.money import COIN
from boline.world.world import World

WEAR = {"saved": "1d20", "failed": "2d20", "explosion": "5d20"}
BLAST = "1d10"


class Wear(Struct, frozen=True):
    exploded: bool
    loss: int
    working: str


class LaboratoryUse(Struct, frozen=True):
    """The terms of one use."""

    save: Save
    value: int
    wear_per_point: int

    def use(self, dice: Dice, whose: str = "", seen_by: tuple[int, ...] = ()) -> Wear:
        def fate(face: int) -> str:
            return "explosion" if face == 1 else "saved" if self.save.passes(face) else "failed"

        face = dice.die(Roll("laboratory", whose, seen_by), 20, by=fate)
        wear = dice.total(Roll("wear", whose, seen_by), WEAR[fate(face)])
        working = f"{self.save.working(face)}: {fate(face)}. Wear {wear}, x {self.wear_per_point // COIN}"
        return Wear(face == 1, min(self.value, wear.value * self.wear_per_point), working)


def bench(world: World, operator: Character, owner: Character) -> LaboratoryUse:
    wear = int(switch_of(world, "libellus.laboratory-wear")) * COIN
    return LaboratoryUse(saving_throw(world, operator), owner.facilities.get("laboratory", 0), wear)


def blast_damage(dice: Dice, blast: int, save: Save, roll: Roll) -> tuple[int, str]:
    saved, working = save.roll(dice, roll)
    return (blast // 2, f"Breath {working}, halved") if saved else (blast, f"Breath {working}")


def use_laboratory(
    world: World, operator: Character, owner: Character, alchemist: bool, others: list[Character]
) -> bool:
    """Wear it, and say whether it exploded."""
    terms = bench(world, operator, owner)
    mishap = terms.use(world.dice, operator.name, (operator.id,))
    owner.facilities["laboratory"] = terms.value - mishap.loss
    loss = f"loses {world.coins(mishap.loss)}, and is worth {world.coins(terms.value - mishap.loss)}"
    kind = "explosion" if mishap.exploded else "wear"
    text = f"{operator.name}'s laboratory save, {mishap.working}: the laboratory {loss}."
    world.tell(operator, kind, text, openly=mishap.exploded and f"The laboratory explodes around {operator.name}.")
    if owner is not operator:
        world.tell(owner, "wear", f"{owner.name}'s laboratory, in a guest's hands, {loss}.")
    if mishap.exploded:
        blast = world.dice.total(operator.roll("blast"), BLAST).value
        _scorch(world, operator, blast)
        if alchemist:
            _scorch_alchemist(world, operator, blast)
        for character in others:
            _scorch(world, character, blast)
    return mishap.exploded


def _scorch(world: World, character: Character, blast: int) -> None:
    save = saving_throw(world, character, "breath")
    damage, working = blast_damage(world.dice, blast, save, character.roll("breath"))
    hurt(world, character, damage, f" from the blast (d10 {blast}; {working})")


def _scorch_alchemist(world: World, employer: Character, blast: int) -> None:
    """An alchemist has no sheet, so saves as a commoner and is left to the referee."""
    save = Save(built_in_classes("lotfp")["commoner"].levels[0].saves["breath"], 0, world.base.naturals)
    damage, working = blast_damage(world.dice, blast, save, Roll("breath", "alchemist", (employer.id,)))
    world.tell(employer, "hurt", f"The alchemist takes {damage} damage from the blast (d10 {blast}; {working}).")
    if damage:
        world.refer(f"{employer.name}'s alchemist takes {damage} damage. Dead, gone, or back at work?", employer)
