"""The base game's numbers for `compare`."""

from boline.game.calculator import Caster, Casting, Comparison
from boline.systems.vancian.rulebook import VancianRules


class VancianComparison(Comparison, frozen=True):
    def assumptions(self) -> list[str]:
        return ["every slot is memorised and cast, at no risk, and no more can be cast that day."]

    def casting(self, caster: Caster, spell_level: int) -> Casting:
        levels, minutes = caster.spell_levels, VancianRules.under(self.switches).minutes
        return Casting(spells=len(levels), spell_levels=sum(levels), minutes=minutes)


COMPARISON = VancianComparison
