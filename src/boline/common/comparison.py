"""What a system says of itself, so that it can be set beside the others."""

from fractions import Fraction
from typing import Literal

from msgspec import Struct

from boline.common.calculator import Caster

Means = Literal["poor", "usual", "lavish"]


class Supposing(Struct, frozen=True):
    """What is the same at every level."""

    means: Means
    switches: dict[str, str]
    """The house rules, for a rulebook's `under`."""


class Casting(Struct, frozen=True, kw_only=True):
    """A day's spells, on average, and the chances of one more after them."""

    spells: Fraction
    spell_levels: Fraction
    minutes: int = 0
    damage: Fraction = Fraction(0)
    backlash: Fraction = Fraction(0)
    extra: Fraction = Fraction(0)
    extra_backlash: Fraction = Fraction(0)


class Gaining(Struct, frozen=True, kw_only=True):
    """Setting out to gain one spell: days and coins on average, and the chance of having it."""

    days: Fraction
    cost: Fraction
    gained: Fraction


class Comparison:
    """A system's part. What it leaves unanswered is left blank."""

    def assumptions(self, supposing: Supposing) -> list[str]:
        return []

    def casting(self, caster: Caster, spell_level: int, supposing: Supposing) -> Casting | None:
        """The spell after the day's own is of `spell_level`."""
        return None

    def gaining(self, caster: Caster, spell_level: int, supposing: Supposing) -> Gaining | None:
        """Asked of the system by whose rules the caster learns."""
        return None
