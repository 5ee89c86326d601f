"""A study from bare numbers."""

from typing import Annotated, Any

from msgspec import structs

from boline.common.calculator import Level, SpellLevel
from boline.common.roll_tables import built_in_table
from boline.dice.chain import Hand
from boline.dice.source import EVERYONE, Dice, Roll
from boline.plugin.commands import Answer, Calculation, about, money
from boline.plugin.house import House
from boline.plugin.odds import Odds
from boline.systems.maleficar import SYSTEM
from boline.systems.maleficar.bands import DEMANDING, complication_of, demands_of
from boline.systems.maleficar.learning.aftermath import roll_affliction, roll_demands
from boline.systems.maleficar.learning.commands import EveryPlan, Inducted, Money, Weeks
from boline.systems.maleficar.learning.narration import roll_contest
from boline.systems.maleficar.learning.odds import band_odds
from boline.systems.maleficar.learning.opposed import USUAL_WEEKS, Aids, contest_words
from boline.systems.maleficar.learning.plans import Prospects
from boline.systems.maleficar.learning.study import aid_words
from boline.systems.maleficar.state import Grasp
from boline.systems.maleficar.zones import roll_zone
from boline.text import count, listed
from boline.world.money import hundredths


class StudyCalculation(Calculation, frozen=True, kw_only=True):
    level: Level = 1
    spell_level: SpellLevel = 1
    deciphered: Annotated[bool, about("A deciphered copy is in hand.")] = False
    inducted: Inducted = False


class TryLearn(StudyCalculation, frozen=True, kw_only=True):
    """Roll a Maleficar's study from bare numbers. It needs no campaign."""

    usage = "try learn"
    example = "try learn --level 3 --spell-level 2 --weeks 5 --spend single"

    weeks: Weeks = USUAL_WEEKS
    spend: Money = "none"

    @property
    def aids(self) -> Aids:
        return Aids(self.weeks, self.spend, self.deciphered, self.inducted)

    @property
    def cost(self) -> int:
        return self.aids.price(self.spell_level)

    def calculate(self, house: House) -> Answer[Any]:
        dice = house.dice
        rolled = roll_contest(dice, _open_roll, self.aids)
        own = rolled.own
        variance, band, working = rolled.verdict(self.level, self.spell_level)
        lines = [*rolled.lines, working]
        result: dict[str, Any] = {"outcome": band, "variance": variance, "days": self.aids.days, "cost": self.cost}
        if band in DEMANDING:
            lines += _demands(dice, own, result)
        if band == "complication":
            complication = result["complication"] = complication_of(own)
            table = built_in_table(SYSTEM, complication)
            result["affliction"], total = roll_affliction(dice, _open_roll("complication"), table)
            lines.append(f"The Complication (own dice total {sum(own)}; {total}). {result['affliction']}")
        if band == "zone":
            result["zone_days"], extent = roll_zone(dice, _open_roll("zone"), self.spell_level)
            lines.append(f"The zone is {extent}.")
        return Answer("\n".join(lines), result)

    def odds(self, house: House) -> Odds:
        terms = f"{contest_words(self.level, self.spell_level)}, with {aid_words(self.aids)}"
        return Odds(
            outcomes=band_odds(self.level, self.spell_level, self.aids),
            notes=[f"{terms}, for {count(self.cost, 'coin')}."],
            facts={"days": self.aids.days, "cost": self.cost},
        )


def _open_roll(name: str) -> Roll:
    return Roll(name, seen_by=(EVERYONE,))


def _demands(dice: Dice, own: Hand, result: dict[str, Any]) -> list[str]:
    """Roll the Demands on Boline's own tables, put them in the result, and give them in words."""
    demands = demands_of(own)
    components = roll_demands(dice, _open_roll("component"), built_in_table(SYSTEM, "components"), demands.components)
    rituals = roll_demands(dice, _open_roll("ritual"), built_in_table(SYSTEM, "rituals"), demands.rituals)
    rolled = Grasp(components=components, rituals=rituals).demands()
    result |= {**structs.asdict(demands), "demands": rolled}
    each = [f"{demands.drain} Cataclysm more"] if demands.drain else []
    each += [count(len(drawn), kind) for kind, drawn in (("component", components), ("ritual", rituals)) if drawn]
    return [f"Each casting demands {listed(each)}.", *(f"  {line}" for line in rolled)]


class AdviseTryLearn(StudyCalculation, frozen=True, kw_only=True):
    """Weigh all 84 plans for a study from bare numbers. It needs no campaign."""

    usage = "advise try learn"
    example = "advise try learn --level 3 --spell-level 2 --purse 300"

    purse: Annotated[float, money("The most that can be spent.")] | None = None
    all: EveryPlan = False

    def calculate(self, house: House) -> Answer[Any]:
        prospects = Prospects(
            level=self.level,
            spell_level=self.spell_level,
            deciphered=self.deciphered,
            inducted=self.inducted,
            coin="coins",
            purse=None if self.purse is None else hundredths(self.purse),
        )
        return prospects.advise([], every=self.all)
