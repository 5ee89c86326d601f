"""The long works from bare numbers."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Struct, field, structs

from boline.common.advice import USUAL_CONFIDENCE, Confidence
from boline.common.calculator import BaseGame, Caster, Level, SpellLevel, Target, magic_user
from boline.dice.source import EVERYONE, Dice, Roll
from boline.errors import Refusal
from boline.plugin.commands import Answer, Calculation, about, money
from boline.plugin.house import House
from boline.plugin.odds import Odds
from boline.plugin.rulebook import rules_in
from boline.systems.libellus.advice.report import Alternative, SupplyReport, option_title
from boline.systems.libellus.advice.supplies import Forecast, lengths
from boline.systems.libellus.learning.transcribe import FEE_PER_LEVEL, copy_of
from boline.systems.libellus.retainers import WAGES, Trade
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import Duration, activities
from boline.systems.libellus.works.laboratory import BLAST, LaboratoryUse, blast_damage
from boline.systems.libellus.works.odds import add_both_ways, hours_odds, spoiling, venture_odds
from boline.systems.libellus.works.products import days_of_copying
from boline.systems.libellus.works.progress import CURSE_CHANCE, brings_curse, carried_over
from boline.text import count
from boline.world.books import Page
from boline.world.characters import Facility
from boline.world.money import COIN, as_number, coins, hundredths

_SUPPOSED = "This supposes a sound page that the copyist has not learnt."


class BareCopy(Struct, frozen=True, kw_only=True):
    caster: Caster
    level: int
    scholar: bool
    working_day: int

    @property
    def terms(self) -> Duration:
        modifier = 0 if self.scholar else self.caster.modifier
        return Duration(activity=activities()["transcription"], level=self.level, modifier=modifier)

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


Source = Literal["scratch", "good-copy", "faulty-copy", "item"]
Craft = Literal["ritual", "talisman", "potion", "curse", "transcription"]
Supplies = Annotated[float, money("Coins of supplies bought. Without it, there are as many as it needs.")]
Library = Annotated[float, money("The library's value. With neither room given, a good enough one is supposed.")]

_DEFAULTS = {name: each.default for name, each in rules_in(LibellusRules).items()}
_OPEN = (EVERYONE,)
_ROOMS: dict[str, tuple[Facility, ...]] = {
    "ritual": (),
    "potion": ("laboratory",),
    "item": ("library", "laboratory"),
    "talisman": ("library", "laboratory"),
}


class BareWork(Calculation, frozen=True, kw_only=True):
    level: Level = 1
    spell_level: SpellLevel = 1
    score: Annotated[int, about("Intelligence, or Wisdom for a cleric's spell.", 3, 25)] = field(default=10, name="int")
    supplies: Supplies | None = None
    library: Library | None = None
    laboratory: Annotated[float, money("The laboratory's value, for work that is done in one.")] | None = None
    helped: Annotated[bool, about("A scholar copies, or helps with research; an alchemist, in a laboratory.")] = False
    save: Target | None = None
    base: BaseGame = "lotfp"

    @property
    def row(self) -> str:
        raise NotImplementedError

    @property
    def caster(self) -> Caster:
        return magic_user(self.base, self.level, self.score, self.save)

    @property
    def facility(self) -> Facility | None:
        """Items, talismans and curses go by what they are made of, so by the room that is named."""
        if self.library is not None and self.laboratory is not None:
            raise Refusal("A work is done in one room; give --library or --laboratory, not both.")
        rooms = _ROOMS.get(self.row, ("library",))
        named: Facility | None = "library" if self.library is not None else None
        named = "laboratory" if self.laboratory is not None else named
        if named and named not in rooms:
            raise Refusal(f"This work has no use for a {named}; leave out --{named}.")
        return named or next(iter(rooms), None)

    def venture(self) -> Forecast:
        terms = Duration(activity=activities()[self.row], level=self.spell_level, modifier=self.caster.modifier)
        given = getattr(self, self.facility) if self.facility else 0
        value = terms.facility_needed if given is None else hundredths(given)
        if self.helped and not self._trade(value):
            raise Refusal("A scholar helps only with research in a library, and an alchemist only in a laboratory.")
        help = _DEFAULTS[f"libellus.{self._trade(value)}-help"] if self.helped else ""
        bench = LaboratoryUse(self.caster.save(), value, int(_DEFAULTS["libellus.laboratory-wear"]) * COIN)
        return Forecast(
            terms=structs.replace(terms, facility=value, help=help),
            bench=bench if value and self.facility == "laboratory" else None,
            once=self.row == "item",
        )

    def calculate(self, house: House) -> Answer[Any]:
        dice = house.dice
        venture, coin = self.venture(), self.caster.base.coin
        if self.supplies is not None and hundredths(self.supplies) < venture.daily_cost:
            raise Refusal(f"The work uses {coins(venture.daily_cost, coin)} a day; raise --supplies, or leave it out.")
        length, working = venture.terms.roll(dice, seen_by=_OPEN)
        cost = length * venture.daily_cost
        stock = cost if self.supplies is None else hundredths(self.supplies)
        worked = min(length, stock // venture.daily_cost)
        lines = [*self._supposed(venture), f"{working}, using {coins(cost, coin)} of supplies."]
        result: dict[str, Any] = {"outcome": "finished", "days": length, "cost": as_number(cost)}
        if worked < length:
            result["outcome"] = "interrupted" if venture.terms.activity.resumes else "failed"
            lines.append(f"The supplies run out after {count(worked, 'day')}.")
        if result["outcome"] == "interrupted":
            return Answer("\n".join([*lines, "It can be resumed, at a day more for each spell level."]), result)
        if venture.bench:
            lines += self._use_laboratory(dice, venture.bench, result)
        if result["outcome"] == "failed":
            result["curse"], face = brings_curse(dice)
            curse = "a curse follows" if result["curse"] else "no curse follows"
            lines.append(f"The work fails; d100 {face} against {CURSE_CHANCE}%: {curse}.")
        if left := stock - worked * venture.daily_cost:
            percent = dice.die(Roll("surplus", seen_by=_OPEN), 100)
            kept = carried_over(left, percent)
            result["kept"] = as_number(kept)
            lines.append(f"Of {coins(left, coin)} left, d100 {percent}% will serve again: {coins(kept, coin)}.")
        return Answer("\n".join(lines), result)

    def odds(self, house: House) -> Odds | None:
        venture, coin = self.venture(), self.caster.base.coin
        most = max(venture.days.weights) * venture.daily_cost
        bought = most if self.supplies is None else hundredths(self.supplies)
        odds = venture_odds(venture, bought, self.caster.save("breath"), coin)
        odds.notes[:0] = [*self._supposed(venture), f"{venture.terms.quote()}."]
        if venture.bench:
            add_both_ways(odds, [venture, structs.replace(self, laboratory=0, helped=False).venture()], coin)
        return odds

    def advise(self, confidence: float) -> Answer[Any]:
        venture = self.venture()
        counsel = SupplyReport(
            ventures=[venture],
            options=list(self._options(venture.terms)),
            confidence=confidence,
            coin=self.caster.base.coin,
            bought=hundredths(self.supplies or 0),
        )
        return counsel.advise([*self._supposed(venture), f"{venture.terms.quote()}."])

    def _trade(self, value: int) -> Trade | None:
        if value and self.facility == "laboratory":
            return "alchemist"
        return "scholar" if value and isinstance(self, TryResearch) else None

    def _supposed(self, venture: Forecast) -> list[str]:
        room, needed = self.facility, coins(venture.terms.facility_needed, self.caster.base.coin)
        if room and getattr(self, room) is None:
            return [f"This supposes a {room} worth {needed}; --{room} gives another."]
        return [f"The time is doubled for want of a {room} worth {needed}."] if venture.terms.doubled else []

    def _use_laboratory(self, dice: Dice, bench: LaboratoryUse, result: dict[str, Any]) -> list[str]:
        mishap = bench.use(dice, seen_by=_OPEN)
        result["wear"] = as_number(mishap.loss)
        lines = [f"The laboratory save: {mishap.working}. It loses {coins(mishap.loss, self.caster.base.coin)}."]
        if mishap.exploded:
            blast = dice.total(Roll("blast", seen_by=_OPEN), BLAST).value
            damage, working = blast_damage(dice, blast, self.caster.save("breath"), Roll("breath", seen_by=_OPEN))
            result |= {"outcome": "failed", "damage": damage}
            lines.append(f"The blast does {damage} damage (d10 {blast}; {working}).")
        return lines

    def _options(self, terms: Duration) -> Iterator[Alternative]:
        room, coin = self.facility, self.caster.base.coin
        if room == "laboratory" and terms.facility:
            without = structs.replace(self, laboratory=0, helped=False).venture()
            yield Alternative("without-laboratory", option_title("without-laboratory"), [without])
        if room and terms.doubled:
            lack = terms.facility_needed - terms.facility
            better = structs.replace(self, **{room: as_number(terms.facility_needed)}).venture()
            yield Alternative(room, option_title(room, coins(lack, coin)), [better], lack)
        if not self.helped and (trade := self._trade(terms.facility)):
            helped = structs.replace(structs.replace(self, helped=True).venture(), wages=WAGES[trade])
            yield Alternative(trade, option_title(trade, coins(WAGES[trade], coin)), [helped])


class TryResearch(BareWork, frozen=True, kw_only=True):
    """Roll the Libellus's research from bare numbers. It needs no campaign."""

    usage = "try research"
    example = "try research --spell-level 2 --int 13 --library 2000 --supplies 540"

    source: Annotated[Source, about("What it starts from.")] = field(default="scratch", name="from")

    @property
    def row(self) -> str:
        return self.source


class TryWork(BareWork, frozen=True, kw_only=True):
    """Roll one of the Libellus's other works from bare numbers. It needs no campaign."""

    usage = "try work ACTIVITY"
    example = "try work potion --level 5 --spell-level 2 --laboratory 4000 --supplies 500"

    activity: Annotated[Craft, about("The work.")]

    @property
    def row(self) -> str:
        return "talisman" if self.activity == "curse" else self.activity

    def calculate(self, house: House) -> Answer[Any]:
        dice = house.dice
        return self._copying().reckon(dice) if self.activity == "transcription" else super().calculate(house)

    def odds(self, house: House) -> Odds | None:
        return self._copying().odds() if self.activity == "transcription" else super().odds(house)

    def _copying(self) -> BareCopy:
        for means in ("supplies", "library", "laboratory"):
            if getattr(self, means):
                raise Refusal(f"Copying uses no {means}; leave out --{means}.")
        working_day = int(_DEFAULTS["libellus.working-day"])
        return BareCopy(caster=self.caster, level=self.spell_level, scholar=self.helped, working_day=working_day)


class AdviseTryResearch(TryResearch, frozen=True, kw_only=True):
    """Say what supplies to buy for research, from bare numbers. It needs no campaign."""

    usage = "advise try research"
    example = "advise try research --spell-level 2 --int 13 --library 1500"

    confidence: Confidence = USUAL_CONFIDENCE

    def calculate(self, house: House) -> Answer[Any]:
        return self.advise(self.confidence)

    def odds(self, house: House) -> None:
        return None


class AdviseTryWork(TryWork, frozen=True, kw_only=True):
    """Say what supplies to buy for another work, from bare numbers. It needs no campaign."""

    usage = "advise try work ACTIVITY"
    example = "advise try work potion --spell-level 2 --laboratory 4000"

    confidence: Confidence = USUAL_CONFIDENCE

    def calculate(self, house: House) -> Answer[Any]:
        if self.activity == "transcription":
            raise Refusal("Copying uses no supplies, so there are none to advise on; `odds` gives its time and risk.")
        return self.advise(self.confidence)

    def odds(self, house: House) -> None:
        return None
