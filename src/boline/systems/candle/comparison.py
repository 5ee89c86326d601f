"""Book and Candle's part in a comparison."""

from fractions import Fraction
from math import prod

from msgspec import structs

from boline.common.calculator import Caster
from boline.common.comparison import Casting, Comparison, Means, Supposing
from boline.dice.explore import explore
from boline.systems.candle.calculator import plain_rite
from boline.systems.candle.casting import kit_words
from boline.systems.candle.prepare.odds import rite_odds
from boline.systems.candle.rite import DEVICE_BONUS, Rite, Stars, most_candles, read_stars
from boline.systems.candle.stars import STARS_ROLL
from boline.systems.candle.state import Kit

_KITS: dict[Means, Kit] = {
    "poor": Kit(book=True),
    "usual": Kit(candles=3, book=True, devices=("athame",)),
    "lavish": Kit(candles=7, book=True, devices=tuple(DEVICE_BONUS), salt=True, incense=True),
}


def _kit(supposing: Supposing) -> Kit:
    kit, most = _KITS[supposing.means], most_candles(supposing.switches["candle.max-candles"])
    return structs.replace(kit, candles=min(kit.candles, most))


def _rite(caster: Caster, level: int, supposing: Supposing, *, extra: bool = False) -> Rite:
    safe = not extra and supposing.switches["candle.safe-allotment"] == "on"
    return structs.replace(
        plain_rite(caster, level), **structs.asdict(_kit(supposing)), safe=safe, allotment_cast=extra
    )


def _chances(rite: Rite, stars: Stars | None) -> tuple[Fraction, Fraction, Fraction]:
    """Of success, and of backlash; then the damage on average."""
    odds = rite_odds(rite, stars)
    chances = odds.outcomes.chances()
    return chances.get("prepared", Fraction(0)), chances.get("backlash", Fraction(0)), odds.spreads["damage"].mean()


class CandleComparison(Comparison):
    def assumptions(self, supposing: Supposing) -> list[str]:
        return [
            f"each slot gets one rite, with {kit_words(_kit(supposing))}, and a failed one is not tried again.",
            "one spell more is a fleeting one, after the allotment is cast. Only time and failure limit how many.",
            "spells are gained as under the Libellus.",
        ]

    def casting(self, caster: Caster, spell_level: int, supposing: Supposing) -> Casting:
        rites = {level: _rite(caster, level, supposing) for level in caster.slots}
        daily: dict[Stars, Fraction] = {"neutral": Fraction(1)}
        if supposing.switches["candle.stars"] == "on":
            daily = explore(lambda dice: read_stars(dice, STARS_ROLL)[0]).chances()
        spells = levels = damage = backlash = Fraction(0)
        # One sky hangs over all the day's rites, so they are independent only under each.
        for stars, share in daily.items():
            unharmed = []
            for level, number in caster.slots.items():
                prepared, lashed, harm = _chances(rites[level], stars)
                spells += share * number * prepared
                levels += share * number * prepared * level
                damage += share * number * harm
                unharmed.append((1 - lashed) ** number)
            backlash += share * (1 - prod(unharmed))
        extra = extra_backlash = Fraction(0)
        if spell_level in caster.slots:
            rite = _rite(caster, spell_level, supposing, extra=True)
            extra, extra_backlash, _ = _chances(rite, None if len(daily) > 1 else "neutral")
        return Casting(
            spells=spells,
            spell_levels=levels,
            minutes=sum(rites[level].minutes for level in caster.spell_levels),
            damage=damage,
            backlash=backlash,
            extra=extra,
            extra_backlash=extra_backlash,
        )


COMPARISON = CandleComparison()
