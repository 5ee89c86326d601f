"""`try rite`, which rolls a rite without a campaign, and advice on what to bring to a rite."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Annotated, TypedDict

from msgspec import field
from msgspec.structs import asdict, replace

from boline.errors import Refusal
from boline.game.calculator import USUAL_CONFIDENCE, BaseGame, Confidence, Level, Score, SpellLevel, Target, as_chance
from boline.plugin.commands import Answer, Calculation, CalculatorContext, Query, about
from boline.plugin.fields import as_act
from boline.plugin.odds import Odds, percent
from boline.systems.candle.kit import RiteOptions, available_kit
from boline.systems.candle.odds import chance_of, rite_outcomes
from boline.systems.candle.prepare import Prepare
from boline.systems.candle.rite import Rite, RiteResult
from boline.systems.candle.rulebook import MOST_CANDLES, CandleRules
from boline.systems.candle.stars import ReadStars, Stars, known_stars
from boline.systems.candle.state import Day, Kit, candle_state, trappings_of
from boline.text import alike, count, join, ordinal, say
from boline.world import Character, Spell, World
from boline.world.books import grant
from boline.world.characters import MAGIC_USER
from boline.world.classes import slots
from boline.world.money import as_number
from boline.world.spells import spell_called

# So many hit points, and so much money, that neither matters.
_PLENTY = 10**12

_With = TypedDict("_With", {"with": list[str]})


class RiteNumbers(RiteOptions, Calculation, frozen=True):
    level: Level = 1
    spell_level: SpellLevel = 1
    intelligence: Score = field(default=10, name="int")
    apprentice: Annotated[bool, about("An apprentice helps. Each helper saves as one of the caster's level.")] = False
    fellows: Annotated[int, about("Helping magic-users of at least {candle.fellow_share}% of the level.", 0, 99)] = 0
    allotment_cast: Annotated[bool, about("The day's spells of this level have all been cast.")] = False
    stars: Annotated[Stars, about("The day's stars, if they have been read.")] | None = None
    modifier: Annotated[int, about("For omens, spirits or bystanders.", -99, 99)] = 0
    save: Target | None = None
    base: BaseGame | None = None

    def set_up(self, context: CalculatorContext) -> tuple[World, Prepare]:
        """A temporary campaign with a wizard who has these numbers, and the `prepare` command to play in it."""
        world, level = context.scratch(self.base), self.spell_level

        def wizard(name: str) -> Character:
            sheet = Character(name=name, class_name=MAGIC_USER, magic="candle", level=self.level)
            sheet.hp = sheet.purse = _PLENTY
            return world.records.add(sheet)

        caster = wizard("The caster")
        caster.intelligence, caster.saves = self.intelligence, {"magic": self.save} if self.save else {}
        caster.gear = [alike(name, CandleRules.of(world).trappings) or name for name in self.devices]
        if not (allotment := slots(world, caster).get(level)):
            lack = f"A magic-user of level {self.level} has no {ordinal(level)}-level slot"
            raise Refusal(say("{}; raise --level, or lower --spell-level.", lack))
        spell = world.records.add(Spell(name=f"a {ordinal(level)}-level spell", levels={MAGIC_USER: level}))
        grant(world, caster, spell.name)
        if self.allotment_cast:
            candle_state(world, caster).day = Day(world.now, cast=[level] * allotment, spent=[level] * allotment)
        if self.stars:
            ReadStars(self.stars).play(world)
        apprentice = wizard("The apprentice").name if self.apprentice else ""
        fellows = tuple(wizard(f"Fellow {number + 1}").name for number in range(self.fellows))
        given = {name: getattr(self, name) for name in (*RiteOptions.__struct_fields__, "modifier")}
        return world, Prepare(caster.name, spell.name, apprentice=apprentice, fellows=fellows, **given)


class TryRiteResult(RiteResult):
    stars: Stars


class TryRite(RiteNumbers, frozen=True, kw_only=True):
    """Roll a rite of Book and Candle without a campaign."""

    usage = "try rite"
    example = "try rite --level 3 --spell-level 2 --int 16 --book --with athame --candles 1 --salt"

    def calculate(self, context: CalculatorContext) -> Answer[TryRiteResult]:
        world, act = self.set_up(context)
        preparation = act.preparation(world)
        result, lines = preparation.perform(world), []
        # The purse and the hit points are made up, so nothing is said of what is left of them.
        for event in world.events:
            if event.kind == "hurt":
                lines.append(f"{event.facts['character']} takes {result['damage']} damage ({preparation.harm}).")
            elif event.kind != "purse":
                lines.append(event.message)
        return Answer(join("\n", lines), {**result, "stars": known_stars(world, preparation.moment) or "neutral"})

    def odds(self, context: CalculatorContext) -> Odds:
        world, act = self.set_up(context)
        return act.odds(world)


class AdvisedRite(_With):
    candles: int
    book: bool
    salt: bool
    incense: bool
    modifier: int
    minutes: int
    cost: float
    outcomes: dict[str, str]
    command: str


class RiteAdvice(TypedDict):
    confidence: float
    reached: bool
    quickest: AdvisedRite
    cheapest: AdvisedRite
    notes: list[str]


class AdvisePrepare(Prepare, Query, frozen=True, kw_only=True):
    """Find the quickest and cheapest rites with a given chance of success. They keep the options that you give."""

    usage = "advise prepare NAME SPELL..."
    example = "advise prepare Crispin Web --confidence 95"
    rehearses = True

    confidence: Confidence = USUAL_CONFIDENCE

    def answer(self, world: World) -> Answer[RiteAdvice]:
        if self.interrupted:
            raise Refusal(say("An interrupted rite has no odds to improve; leave out --interrupted."))
        act = Prepare(**{name: getattr(self, name) for name in Prepare.__struct_fields__})
        return _advice(world, act, self.confidence, replace(act, kit=False))


class AdviseTryRite(RiteNumbers, frozen=True, kw_only=True):
    """Find the quickest and the cheapest rite without a campaign. Only the trappings that you name are used."""

    usage = "advise try rite"
    example = "advise try rite --level 3 --spell-level 2 --with athame --confidence 95"

    confidence: Confidence = USUAL_CONFIDENCE

    def calculate(self, context: CalculatorContext) -> Answer[RiteAdvice]:
        world, act = self.set_up(context)
        to_type = TryRite(**{name: getattr(self, name) for name in TryRite.__struct_fields__})
        return _advice(world.copy(context.dice, rehearsal=True), act, self.confidence, to_type)


def _advice(world: World, act: Prepare, confidence: float, command: Prepare | TryRite) -> Answer[RiteAdvice]:
    """Find the quickest and the cheapest kit. The advice shows each as `command` with that kit filled in."""
    preparation, wanted = act.preparation(world), as_chance(confidence)
    act.odds(world.copy(world.dice))  # refuses a kit that the wizard lacks, without using anything up
    named, stars = preparation.rite, known_stars(world, preparation.moment)
    held = trappings_of(world, preparation.caster)
    best_first = tuple(sorted((name for name in held if held[name] > 0), key=lambda name: -held[name]))
    everything, spell = Kit(MOST_CANDLES, True, best_first, True, True), spell_called(world, preparation.spell)
    available = available_kit(world, preparation.caster, spell, everything, act.aid_hours)

    def chance(kit: Kit) -> Fraction:
        return chance_of("prepared", replace(named, kit=kit), stars)

    def advised(rite: Rite) -> AdvisedRite:
        return {
            "candles": rite.kit.candles,
            "with": list(rite.kit.devices),
            "book": rite.kit.book,
            "salt": rite.kit.salt,
            "incense": rite.kit.incense,
            "modifier": rite.save(stars or "neutral").modifier,
            "minutes": rite.minutes,
            "cost": as_number(rite.price),
            "outcomes": {name: str(share) for name, share in rite_outcomes(rite, stars).chances().items()},
            "command": as_act(replace(command, **asdict(rite.kit) | {"candles": rite.kit.candles or None})),
        }

    def words(rite: Rite) -> str:
        cost = f"{count(rite.kit.candles, 'candle')} and {world.coins(rite.price) if rite.price else 'no money'}"
        chances = f"{percent(chance(rite.kit))} prepared, {percent(chance_of('backlash', rite, stars))} backlash"
        return f"{count(rite.minutes, 'minute')}, {cost}; {chances}.\n  " + advised(rite)["command"]

    rites = [replace(named, kit=kit) for kit in _kits_reaching(wanted, named, available, chance)]
    # Among rites of equal time and cost, prefer the likeliest, and then the one with the least gear.
    rites.sort(key=lambda rite: (-chance(rite.kit), len(rite.kit.devices) + rite.kit.book))
    quick = min(rites, key=lambda rite: (rite.minutes, rite.price, rite.kit.candles + rite.kit.salt))
    cheap = min(rites, key=lambda rite: (rite.price, rite.kit.candles + rite.kit.salt, rite.minutes))
    reached = chance(quick.kit) >= wanted
    caveats = {
        f"No available rite reaches {confidence:g}%; these come nearest.": not reached,
        f"At most {count(available.candles, 'candle')} can be lit.": available.candles < MOST_CANDLES,
        "The spell would be fleeting.": named.fleeting,
        "The stars are not yet read, and the chances allow for that.": not stars,
    }
    notes = [note for note, applies in caveats.items() if applies]
    best = {"Quickest and cheapest": quick} if quick is cheap else {"Quickest": quick, "Cheapest": cheap}
    text = join("\n", [*notes, *(f"{name}: " + words(rite) for name, rite in best.items())])
    quickest, cheapest = advised(quick), advised(cheap)
    result = RiteAdvice(confidence=confidence, reached=reached, quickest=quickest, cheapest=cheapest, notes=notes)
    return Answer(text, result)


def _kits_reaching(wanted: Fraction, rite: Rite, available: Kit, chance: Callable[[Kit], Fraction]) -> Iterator[Kit]:
    """For each choice of book, salt and incense, the smallest kit that reaches a chance, or else the best chance."""
    named, full = rite.kit, rite.kit.plus(available)
    most = full.candles if rite.rules.modifiers.candle > 0 else named.candles
    options = (sorted({getattr(named, name), getattr(full, name)}) for name in ("book", "salt", "incense"))
    fullest = [Kit(most, book, full.devices, salt, incense) for book, salt, incense in product(*options)]
    wanted = min(wanted, max(map(chance, fullest)))

    def smallest(kit: Kit) -> Kit:
        """Trappings cost neither time nor money, so candles are left out first, and then the weakest trappings."""
        candles = bisect_left(range(most), wanted, named.candles, key=lambda n: chance(replace(kit, candles=n)))
        lit = replace(kit, candles=candles)
        kits = [replace(lit, devices=kit.devices[:size]) for size in range(len(named.devices), len(kit.devices) + 1)]
        return kits[bisect_left(kits, chance(lit), key=chance)]

    return (smallest(kit) for kit in fullest if chance(kit) >= wanted)
