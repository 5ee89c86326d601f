"""The exact odds of a rite, and Book and Candle's numbers for `compare`."""

from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import get_args

from msgspec.structs import replace

from boline.dice.exact import Weights, certain, explore, totals
from boline.dice.source import Roll
from boline.game.calculator import Caster, Casting, Comparison
from boline.game.characters.rules import Save
from boline.plugin.odds import Odds, in_order
from boline.systems.candle.rite import Preparation, Rite, RiteOutcome
from boline.systems.candle.rulebook import CandleRules
from boline.systems.candle.stars import Stars, known_stars, roll_stars
from boline.systems.candle.state import Kit
from boline.text import count
from boline.world import World


@lru_cache(maxsize=16)
def unread_stars(rules: CandleRules) -> Weights[Stars]:
    return explore(lambda dice: roll_stars(dice, rules.stars_die)[0] if rules.stars else "neutral")


@lru_cache(maxsize=256)
def rite_outcomes(rite: Rite, stars: Stars | None) -> Weights[str]:
    """The chance of each outcome. With no stars given, it allows for every way that they may turn out."""
    if not stars:
        return in_order(unread_stars(rite.rules).then(lambda read: rite_outcomes(rite, read)), get_args(RiteOutcome))
    return in_order(explore(lambda dice: rite.resolve(dice, Roll("save"), stars)[0]), get_args(RiteOutcome))


@lru_cache(maxsize=256)
def chance_of(outcome: RiteOutcome, rite: Rite, stars: Stars | None = None) -> Fraction:
    return rite_outcomes(rite, stars).chance(lambda each: each == outcome)


def preparation_odds(world: World, preparation: Preparation) -> Odds:
    rite, stars = preparation.rite, known_stars(world, preparation.moment)
    outcomes, known = rite_outcomes(rite, stars), stars or "neutral"
    modifier, die, bonus = rite.save(known).modifier, rite.rules.stars_die, rite.rules.modifiers
    notes = [f"d20 {modifier:+} against {rite.target} ({rite.itemised(known)}); {count(rite.minutes, 'minute')}."]
    if not stars:
        ill = f"{die.ill} in {die.sides} they are ill ({bonus.ill_stars:+})"
        notes.append(f"The stars are not yet read: {ill}, and {die.good} in {die.sides} good ({bonus.good_stars:+}).")
    if list(outcomes.weights) == ["prepared"]:
        notes.append("This rite cannot fail.")
    if rite.rules.backlash.table and "backlash" in outcomes.weights:
        notes.append(f"A backlash also rolls on the table {rite.rules.backlash.table}.")
    if not world.refereeing and preparation.assistants:
        notes.append("These odds suppose that each assistant is the caster's equal, and that the referee agrees.")
    if rite.fleeting:
        notes.append(f"The spell would be fleeting, good for {count(preparation.fleeting_turns, 'turn')}.")
    damage = outcomes.then(lambda outcome: totals(rite.harm) if outcome == "backlash" else certain(0))
    odds = Odds(outcomes=outcomes, spreads={"damage": damage}, notes=notes)
    odds.facts = {"modifier": modifier, "minutes": rite.minutes, "target": rite.target}
    odds.facts |= {"modifiers": rite.modifiers(known), "fleeting": rite.fleeting}

    def risk(save: Save) -> Weights[bool]:
        misses = explore(lambda dice: not save.roll(dice, Roll("save"))[0])
        return outcomes.then(lambda outcome: misses if outcome == "backlash" else certain(False))

    if "backlash" in outcomes.weights:
        # An assistant's saving throw is on that character's own sheet.
        for assistant in preparation.assistants if world.refereeing else ():
            odds.risks[f"{assistant.name} hurt"] = risk(preparation.assistant_save(world, assistant))
        odds.risks |= {f"{name} destroyed": risk(Save(rite.target)) for name in preparation.devices_at_risk}
    return odds


class CandleComparison(Comparison, frozen=True):
    @property
    def kit(self) -> Kit:
        rules, lavish = CandleRules.under(self.switches), self.means == "lavish"
        brought = {"poor": (), "usual": ("athame",), "lavish": rules.trappings}[self.means]
        candles = min(max({"poor": 0, "usual": 3, "lavish": 7}[self.means], rules.min_candles), rules.most_candles)
        return Kit(candles, True, tuple(name for name in brought if rules.trappings[name] > 0), lavish, lavish)

    def assumptions(self) -> list[str]:
        return [
            f"each slot gets one rite, with {self.kit}, and a failed one is not tried again.",
            "one spell more is a fleeting one, after the allotment is cast. Only time and failure limit how many.",
        ]

    def casting(self, caster: Caster, spell_level: int) -> Casting:
        rules = CandleRules.under(self.switches)
        usual = Rite(rules, spell_level, caster.save_target, caster.intelligence, tuple(caster.slots), self.kit)
        rites = {replace(usual, level=level): number for level, number in caster.slots.items()}
        one_more = replace(usual, allotment_cast=True, fleeting=True)
        # All the day's rites share one roll for the stars, so they are independent only once that is given.
        unharmed = sum(
            share * prod((1 - chance_of("backlash", rite, stars)) ** number for rite, number in rites.items())
            for stars, share in unread_stars(rules).chances().items()
        )
        return Casting(
            spells=sum(number * chance_of("prepared", rite) for rite, number in rites.items()),
            spell_levels=sum(number * rite.level * chance_of("prepared", rite) for rite, number in rites.items()),
            minutes=sum(number * rite.minutes for rite, number in rites.items()),
            damage=sum(number * chance_of("backlash", it) * totals(it.harm).mean() for it, number in rites.items()),
            backlash=1 - unharmed,
            extra=chance_of("prepared", one_more) if spell_level in caster.slots else 0,
            extra_backlash=chance_of("backlash", one_more) if spell_level in caster.slots else 0,
        )


COMPARISON = CandleComparison
