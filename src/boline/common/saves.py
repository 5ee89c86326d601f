"""Saving throws."""

from msgspec import Struct

from boline.dice.source import Dice, Roll
from boline.text import signed
from boline.world.characters import Character
from boline.world.classes import save_targets
from boline.world.world import World


class Save(Struct, frozen=True):
    target: int
    modifier: int = 0
    naturals: bool = False

    def passes(self, face: int) -> bool:
        if self.naturals and face in (1, 20):
            return face == 20
        return face + self.modifier >= self.target

    def roll(self, dice: Dice, roll: Roll) -> tuple[bool, str]:
        """Whether it is made, and the working."""
        face = dice.die(roll, 20, by=self.passes)
        return self.passes(face), self.working(face)

    def working(self, face: int) -> str:
        added = f"{signed(self.modifier)} = {face + self.modifier}" if self.modifier else ""
        overruled = self.passes(face) != (face + self.modifier >= self.target)
        return f"d20 {face}{added} against {self.target}{f' (a natural {face})' if overruled else ''}"


def saving_throw(world: World, character: Character, against: str = "magic", modifier: int = 0) -> Save:
    return Save(save_targets(world, character)[against], modifier, world.base.naturals)
