"""One page's transcription from bare numbers."""

from typing import Any

from msgspec import Struct

from boline.common.calculator import Caster
from boline.dice.source import EVERYONE, Dice, Roll
from boline.plugin.commands import Answer
from boline.plugin.odds import Odds
from boline.systems.libellus.odds import hours_odds, spoiling
from boline.systems.libellus.products import days_of_copying
from boline.systems.libellus.terms import Terms, activities
from boline.systems.libellus.transcribe import FEE_PER_LEVEL, copy_of
from boline.systems.libellus.venture import lengths
from boline.text import count
from boline.world.books import Page
from boline.world.money import as_number, coins

_SUPPOSED = "This supposes a sound page that the copyist has not learnt."


class BareCopy(Struct, frozen=True, kw_only=True):
    caster: Caster
    level: int
    scholar: bool
    working_day: int

    @property
    def terms(self) -> Terms:
        modifier = 0 if self.scholar else self.caster.modifier
        return Terms(activity=activities()["transcription"], level=self.level, modifier=modifier)

    @property
    def fee(self) -> int:
        return FEE_PER_LEVEL * self.level

    def reckon(self, dice: Dice) -> Answer[Any]:
        hours, working = self.terms.roll(dice, seen_by=(EVERYONE,))
        days, copy = days_of_copying(hours, self.working_day), self._copy(dice)
        if copy.slip:
            fate = f"The scholar's copy has a {copy.slip}% chance of an error, rolled at its first casting."
        else:
            fate = f"The copy is {'faulty' if copy.faulty else 'sound'}."
        time = f"{working}, within {count(days, 'day')}, for a fee of {coins(self.fee, self.caster.base.coin)}."
        result = {"outcome": "finished", "hours": hours, "days": days, "cost": as_number(self.fee)}
        return Answer("\n".join([_SUPPOSED, time, fate]), result | {"faulty": copy.faulty, "slip": copy.slip})

    def odds(self) -> Odds:
        odds = hours_odds(lengths(self.terms), self.working_day, coins(self.fee, self.caster.base.coin))
        odds.notes[:0] = [_SUPPOSED, f"{self.terms.quote()}."]
        odds.risks["faulty"] = spoiling(self._copy)
        odds.facts = {"daily_cost": 0, "stock": 0}
        return odds

    def _copy(self, dice: Dice) -> Page:
        return copy_of(Page(id=0, spell=""), dice, Roll("fault", seen_by=(EVERYONE,)), scholar=self.scholar)
