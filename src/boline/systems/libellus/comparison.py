"""The Libellus's part in a comparison."""

from fractions import Fraction

from msgspec import structs

from boline.common.calculator import Caster
from boline.common.comparison import Casting, Comparison, Gaining, Means, Supposing
from boline.systems.libellus.advice.supplies import Forecast
from boline.systems.libellus.retainers import WAGES
from boline.systems.libellus.works.duration import Duration, activities
from boline.world.calendar import HOUR
from boline.world.money import COIN

_ROOMS: dict[Means, str] = {
    "poor": "with no library",
    "usual": "in a good enough library, whose price is not counted",
    "lavish": "with a scholar, whose wages are counted, in a good enough library, whose price is not",
}


class LibellusComparison(Comparison):
    def assumptions(self, supposing: Supposing) -> list[str]:
        return [
            "every slot is memorised and cast, at no risk, and there is no casting more.",
            f"a spell is gained by research from scratch, {_ROOMS[supposing.means]}. "
            "Supplies are bought in the cheapest way, counting interruptions and lost leftovers.",
        ]

    def casting(self, caster: Caster, spell_level: int, supposing: Supposing) -> Casting:
        levels = caster.spell_levels
        return Casting(spells=Fraction(len(levels)), spell_levels=Fraction(sum(levels)), minutes=max(levels) * HOUR)

    def gaining(self, caster: Caster, spell_level: int, supposing: Supposing) -> Gaining | None:
        terms, wages = Duration(activity=activities()["scratch"], level=spell_level, modifier=caster.modifier), 0
        if supposing.means != "poor":
            terms = structs.replace(terms, facility=terms.facility_needed)
        elif supposing.switches["libellus.facility"] == "required":
            return None
        if supposing.means == "lavish":
            terms, wages = structs.replace(terms, help=supposing.switches["libellus.scholar-help"]), WAGES["scholar"]
        best = Forecast(terms=terms, wages=wages).cheapest()
        return Gaining(days=best.days, cost=best.cost / COIN, gained=best.success)


COMPARISON = LibellusComparison()
