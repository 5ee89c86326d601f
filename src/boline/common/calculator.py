"""A caster who is only a few numbers, for rolls, odds and comparisons without a campaign."""

from typing import Annotated

from msgspec import Struct

from boline.common.saves import Save
from boline.plugin.commands import about
from boline.world.base import HIGHEST_SPELL_LEVEL, Base, base_game, built_in_classes, by_spell_level
from boline.world.characters import MAGIC_USER
from boline.world.world import BaseName

Level = Annotated[int, about("The caster's level.", 1, 36)]
SpellLevel = Annotated[int, about("The spell's level, as it counts for this caster.", 1, HIGHEST_SPELL_LEVEL + 2)]
Score = Annotated[int, about("The caster's Intelligence.", 3, 25)]
BaseGame = Annotated[BaseName, about("The base game, for slots, saves and modifiers.")]
Target = Annotated[int, about("The save against magic, if not a magic-user's of that level.", 1, 30)]


class Caster(Struct, frozen=True, kw_only=True):
    base: Base
    level: int
    intelligence: int
    slots: dict[int, int]
    saves: dict[str, int]

    @property
    def modifier(self) -> int:
        return self.base.modifier(self.intelligence)

    @property
    def spell_levels(self) -> list[int]:
        """The level of each slot, lowest first."""
        return [level for level, number in self.slots.items() for _ in range(number)]

    def save(self, against: str = "magic") -> Save:
        return Save(self.saves[against], 0, self.base.naturals)


def magic_user(base: str, level: int, intelligence: int, save: int | None = None) -> Caster:
    figures = built_in_classes(base)[MAGIC_USER].at(level)
    return Caster(
        base=base_game(base),
        level=level,
        intelligence=intelligence,
        slots=by_spell_level(figures.slots),
        saves=figures.saves | ({"magic": save} if save else {}),
    )
