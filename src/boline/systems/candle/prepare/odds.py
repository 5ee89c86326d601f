"""The odds of a rite."""

from boline.common.saves import Save
from boline.dice.explore import explore
from boline.dice.source import Dice, Roll
from boline.dice.weights import Weights, certain
from boline.plugin.odds import Odds, in_order
from boline.systems.candle.prepare.preparation import Preparation
from boline.systems.candle.rite import OUTCOMES, Rite, Stars, read_stars
from boline.systems.candle.stars import STARS_ROLL, known_stars
from boline.text import count
from boline.world.world import World


def rite_outcomes(rite: Rite, stars: Stars | None) -> Weights[str]:
    """With no stars given, they are still to be read."""

    def perform(dice: Dice) -> str:
        return rite.resolve(dice, Roll("save"), stars or read_stars(dice, STARS_ROLL)[0])[0]

    return in_order(explore(perform), OUTCOMES)


def rite_odds(rite: Rite, stars: Stars | None) -> Odds:
    outcomes, modifier = rite_outcomes(rite, stars), rite.save(stars or "neutral").modifier
    minutes = count(rite.minutes, "minute")
    notes = [f"d20 {modifier:+} against {rite.target} ({rite.itemised(stars or 'neutral')}); {minutes}."]
    if not stars:
        notes.append("The stars are not yet read: 1 in 12 they are ill (-2), and 1 in 12 good (+2).")
    if list(outcomes.weights) == ["prepared"]:
        notes.append("This rite cannot fail.")
    harm = explore(lambda dice: rite.harm(dice, Roll("harm")).value)
    damage = outcomes.then(lambda outcome: harm if outcome == "backlash" else certain(0))
    facts: dict[str, object] = {"modifier": modifier, "minutes": rite.minutes, "target": rite.target}
    facts["modifiers"] = rite.modifiers(stars or "neutral")
    return Odds(outcomes=outcomes, spreads={"damage": damage}, notes=notes, facts=facts)


def preparation_odds(world: World, preparation: Preparation) -> Odds:
    odds = rite_odds(preparation.rite, known_stars(world, preparation.moment))
    odds.facts["fleeting"] = preparation.fleeting
    if not world.refereeing and preparation.assistants:
        odds.notes.append("These odds suppose that each assistant is the caster's equal, and that the referee agrees.")
    if preparation.fleeting:
        odds.notes.append(f"The spell would be fleeting, good for {count(preparation.caster.level, 'turn')}.")

    def risk(save: Save) -> Weights[bool]:
        misses = explore(lambda dice: not save.roll(dice, Roll("save"))[0])
        return odds.outcomes.then(lambda outcome: misses if outcome == "backlash" else certain(False))

    if "backlash" in odds.outcomes.weights:
        # An assistant's saving throw is on that character's own sheet.
        for assistant in preparation.assistants if world.refereeing else ():
            odds.risks[f"{assistant.name} hurt"] = risk(preparation.assistant_save(world, assistant))
        for device in preparation.devices_at_risk(world):
            odds.risks[f"{device} destroyed"] = risk(preparation.device_save)
    return odds
