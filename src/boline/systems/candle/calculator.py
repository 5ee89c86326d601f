"""A rite from bare numbers."""

from typing import Annotated, Any

from msgspec import field, structs

from boline.common.advice import USUAL_CONFIDENCE, Confidence
from boline.common.calculator import BaseGame, Caster, Level, Score, SpellLevel, Target, magic_user
from boline.dice.source import EVERYONE, Roll
from boline.errors import Refusal
from boline.plugin.commands import Answer, Calculation, about
from boline.plugin.fields import spoken
from boline.plugin.house import House
from boline.plugin.odds import Odds
from boline.systems.candle.advice.choices import Chooser, Cupboard
from boline.systems.candle.kit import Candles, Consult, Devices, Incense, Salt
from boline.systems.candle.prepare.command import Foe, HolyGround, MagicalFoe, Quiet
from boline.systems.candle.prepare.odds import rite_odds
from boline.systems.candle.rite import Rite, Stars, read_stars
from boline.systems.candle.stars import STARS_ROLL
from boline.text import count, ordinal
from boline.world.base import base_game


def plain_rite(caster: Caster, level: int) -> Rite:
    """With no trappings and no hindrance."""
    return Rite(
        level=level,
        target=caster.save().target,
        intelligence=caster.intelligence,
        lowest=level == min(caster.slots),
        highest=level == max(caster.slots),
    )


class TryRite(Calculation, frozen=True, kw_only=True):
    """Roll a rite of Book and Candle from bare numbers. It needs no campaign."""

    usage = "try rite"
    example = "try rite --level 3 --spell-level 2 --int 16 --book --with athame --candles 1 --salt"

    level: Level = 1
    spell_level: SpellLevel = 1
    intelligence: Score = field(default=10, name="int")
    candles: Candles = 0
    book: Consult = False
    devices: Devices = field(default=(), name="with")
    salt: Salt = False
    incense: Incense = False
    quiet: Quiet = False
    apprentice: Annotated[bool, about("An apprentice helps.")] = False
    fellows: Annotated[int, about("Helping magic-users of at least half the level.", 0, 99)] = 0
    holy_ground: HolyGround | None = None
    foe: Foe | None = None
    magical_foe: MagicalFoe | None = None
    allotment_cast: Annotated[bool, about("The day's spells of this level have all been cast.")] = False
    stars: Annotated[Stars, about("The day's stars, if they have been read.")] | None = None
    modifier: Annotated[int, about("For omens, spirits or bystanders.", -99, 99)] = 0
    save: Target | None = None
    base: BaseGame = "lotfp"

    def rite(self) -> Rite:
        caster = magic_user(self.base, self.level, self.intelligence, self.save)
        if self.spell_level not in caster.slots:
            raise Refusal(
                f"A magic-user of level {self.level} has no {ordinal(self.spell_level)}-level slot; "
                "raise --level, or lower --spell-level."
            )
        alike = ("candles", "book", "salt", "incense", "quiet", "apprentice", "fellows", "allotment_cast")
        return structs.replace(
            plain_rite(caster, self.spell_level),
            **{name: getattr(self, name) for name in (*alike, "holy_ground", "foe", "magical_foe")},
            devices=tuple(dict.fromkeys(self.devices)),
            worthy_fellow=self.fellows > 0,
            referee=self.modifier,
        )

    def calculate(self, house: House) -> Answer[Any]:
        dice = house.dice
        rite = self.rite()
        stars = self.stars or read_stars(dice, STARS_ROLL)[0]
        outcome, working = rite.resolve(dice, Roll("save", seen_by=(EVERYONE,)), stars)
        text = f"The rite ({rite.itemised(stars)}). {working}: {outcome}, {count(rite.minutes, 'minute')}."
        result = {"outcome": outcome, "modifier": rite.save(stars).modifier, "minutes": rite.minutes, "stars": stars}
        if outcome == "backlash":
            harm = rite.harm(dice, Roll("harm", seen_by=(EVERYONE,)))
            result["damage"] = harm.value
            text += f"\nThe caster takes {harm.value} damage ({harm}). Each assistant and each device must save."
        return Answer(text, result)

    def odds(self, house: House) -> Odds | None:
        return rite_odds(self.rite(), self.stars)


class AdviseTryRite(TryRite, frozen=True, kw_only=True):
    """Find the quickest and the cheapest rite from bare numbers. Only devices that are named are used."""

    usage = "advise try rite"
    example = "advise try rite --level 3 --spell-level 2 --with athame --confidence 95"

    confidence: Confidence = USUAL_CONFIDENCE

    def calculate(self, house: House) -> Answer[Any]:
        chooser = Chooser(self.rite(), self.stars, Cupboard())
        return chooser.advise(self.confidence, base_game(self.base).coin, self._command, [])

    def odds(self, house: House) -> None:
        return None

    def _command(self, rite: Rite) -> str:
        given = {name: getattr(self, name) for name in TryRite.__struct_fields__}
        return spoken(TryRite(**given | {name: getattr(rite, name) for name in ("candles", "book", "salt", "incense")}))
