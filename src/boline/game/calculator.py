"""The fields and types that the systems share for `advise`, `try` and `compare`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Struct

from boline.game.works.rules import Work
from boline.plugin.commands import about
from boline.world import World
from boline.world.base import HIGHEST_SPELL_LEVEL
from boline.world.world import BaseName

USUAL_CONFIDENCE = 90

Confidence = Annotated[float, about("The chance wanted, as a percentage.", 1, 100)]
Level = Annotated[int, about("The caster's level.", 1, 36)]
SpellLevel = Annotated[int, about("The spell's level, as it counts for this caster.", 1, HIGHEST_SPELL_LEVEL + 2)]
Score = Annotated[int, about("The caster's Intelligence.", 3, 25)]
BaseGame = Annotated[BaseName, about("The base game, for slots, saves and coin; the campaign's, or else lotfp.")]
Target = Annotated[int, about("The save against magic, if not a magic-user's of that level.", 1, 30)]

Average = Fraction | int
Means = Literal["poor", "usual", "lavish"]


def as_chance(confidence: float) -> Fraction:
    # Read from its digits, because the float nearest to 99.9 is a little more than that.
    return Fraction(str(confidence)) / 100


def assume_works_finished(world: World, works: Sequence[Work]) -> list[str]:
    """Remove long works from a copy of the world, so that the next can be planned. Returns a note for each."""
    for work in works:
        world.records.remove(work)
    return [f"This supposes that the {work.title} is over, and that nothing else has changed." for work in works]


class Caster(Struct, frozen=True):
    """The magic-user of one level for whom the systems are compared."""

    level: int
    intelligence: int
    modifier: int
    slots: dict[int, int]
    save_target: int

    @property
    def spell_levels(self) -> list[int]:
        """The level of each slot, lowest first."""
        return [level for level, number in self.slots.items() for _ in range(number)]


class Casting(Struct, frozen=True, kw_only=True):
    """The averages for a day of casting, and the chances for one extra spell after it."""

    spells: Annotated[Average, about("Spells cast in a day")]
    spell_levels: Annotated[Average, about("Levels of spells cast in a day")]
    minutes: Annotated[int, about("Minutes spent readying them")] = 0
    damage: Annotated[Average, about("Damage taken in a day")] = 0
    backlash: Annotated[Average, about("Chance of a backlash in a day", unit="chance")] = 0
    extra: Annotated[Average, about("Chance of casting one spell more", unit="chance")] = 0
    extra_backlash: Annotated[Average, about("Chance of a backlash from the extra spell", unit="chance")] = 0


class Gaining(Struct, frozen=True, kw_only=True):
    """An attempt to gain one spell: its average days and cost, and its chance of success."""

    days: Annotated[Average, about("Days to gain a spell")]
    cost: Annotated[Average, about("Money to gain a spell", unit="coins")]
    gained: Annotated[Average, about("Chance of gaining it", unit="chance")]


class Comparison(Struct, frozen=True):
    """A system's numbers for `compare`, under one set of house rules. Whatever it does not answer is left blank."""

    means: Means
    switches: dict[str, str]

    def assumptions(self) -> list[str]:
        return []

    def casting(self, caster: Caster, spell_level: int) -> Casting | None:
        """A day of casting, followed by one extra spell of `spell_level`."""
        return None

    def gaining(self, caster: Caster, spell_level: int) -> Gaining | None:
        """Gaining a new spell. This is asked of the system by which the caster learns."""
        return None
