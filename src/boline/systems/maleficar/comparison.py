"""The Maleficar's part in a comparison."""

from fractions import Fraction
from functools import lru_cache
from itertools import cycle

from boline.common.calculator import Caster
from boline.common.comparison import Casting, Comparison, Gaining, Means, Supposing
from boline.common.roll_tables import built_in_table
from boline.dice.notation import parse
from boline.dice.rows import row_for
from boline.dice.totals import MOST_TOTALS, totals
from boline.dice.weights import Weights, certain, summed
from boline.errors import Refusal
from boline.systems.maleficar import SYSTEM
from boline.systems.maleficar.bands import FAILED
from boline.systems.maleficar.learning.odds import band_odds
from boline.systems.maleficar.learning.opposed import Aids
from boline.systems.maleficar.learning.study import aid_words
from boline.systems.maleficar.state import Grasp

_AIDS: dict[Means, Aids] = {"poor": Aids(), "usual": Aids(spend="single"), "lavish": Aids(spend="double")}


@lru_cache(maxsize=64)
def _pool(dice: str, level: int) -> Weights[int]:
    if level * (parse(dice).most - parse(dice).least) >= MOST_TOTALS:
        raise Refusal(f"{level} x {dice} is too large to work out exactly; the limit is {MOST_TOTALS:,} totals.")
    return summed(_pool(dice, level - 1), totals(parse(dice))) if level else certain(0)


def _spells_cast(levels: list[int], cataclysm: int) -> list[int]:
    cast = []
    for level, cost in cycle((level, Grasp().cost(level)) for level in levels):
        cataclysm -= cost
        if cataclysm < 0:
            break
        cast.append(level)
    return cast


def _bones() -> Weights[str]:
    table = built_in_table(SYSTEM, "bones")
    return totals(parse(table.die)).map(lambda total: row_for(table.rows, total).text)


class MaleficarComparison(Comparison):
    def assumptions(self, supposing: Supposing) -> list[str]:
        return [
            f"the pool is {supposing.switches['maleficar.cataclysm']} a level. It goes on the spells that the slots "
            "would hold, lowest first and round again, at their plain cost, until the next would overdraw it.",
            "one spell more Casts the Bones. That table and the usual pool are Boline's own stand-ins.",
            f"a spell is gained by {aid_words(_AIDS[supposing.means])}, which can go on during adventures. "
            "There is one shot, and a spell that makes Demands counts as gained.",
        ]

    def casting(self, caster: Caster, spell_level: int, supposing: Supposing) -> Casting:
        pool, bones = _pool(supposing.switches["maleficar.cataclysm"], caster.level), _bones()
        levels = caster.spell_levels
        cast = pool.map(lambda cataclysm: tuple(_spells_cast(levels, cataclysm)))
        return Casting(
            spells=cast.map(len).mean(),
            spell_levels=cast.map(sum).mean(),
            extra=bones.chance(lambda result: result.startswith("works")),
            extra_backlash=bones.chance(lambda result: result == "backlash"),
        )

    def gaining(self, caster: Caster, spell_level: int, supposing: Supposing) -> Gaining:
        aids = _AIDS[supposing.means]
        bands = band_odds(caster.level, spell_level, aids, void_ties=supposing.switches["maleficar.tie"] == "void")
        return Gaining(
            days=Fraction(aids.days),
            cost=Fraction(aids.price(spell_level)),
            gained=bands.chance(lambda band: band not in FAILED),
        )


COMPARISON = MaleficarComparison()
