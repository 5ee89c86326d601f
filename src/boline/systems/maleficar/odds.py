"""A Maleficar's chances: advice on the plans for a study, `try learn`, and the numbers for `compare`."""

from bisect import bisect_right
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, cycle, product, takewhile
from operator import ge
from typing import Annotated, Final, NotRequired, TypedDict, get_args

from boline.dice.exact import MOST_TOTALS, Weights, certain, summed, totals
from boline.dice.notation import parse
from boline.errors import Refusal
from boline.game.calculator import Caster, Casting, Comparison, Gaining, Level, Means, SpellLevel, assume_works_finished
from boline.game.characters.rules import find_actor
from boline.game.spells.rules import find_spell, read_by
from boline.plugin.commands import Answer, Calculation, CalculatorContext, Query, SpellName, Who, about, money
from boline.plugin.odds import Odds, bar, columns, percent
from boline.systems.maleficar.learn import EveryPlan, Inducted, Learn, LearnResult, Spending, Weeks
from boline.systems.maleficar.opposed import SPENDS, Aids, Spend, band_odds
from boline.systems.maleficar.rulebook import CLEAN, DEMANDING, FAILED, FROM_MEMORY, Band, Complication, MaleficarRules
from boline.systems.maleficar.state import Zone, maleficar_state
from boline.systems.maleficar.study import MaleficarStudy
from boline.text import capitalised, count, join, say
from boline.world import Book, Character, Page, Spell, World
from boline.world.calendar import DAY, WEEK
from boline.world.characters import MAGIC_USER
from boline.world.money import COIN, MOST_COINS, Sum, as_number

_RANKING: Final = ("unbeaten", "available", "affordable")
_LEARNER, _SPELL = "the Maleficar", "the spell"


class PlanOdds(TypedDict):
    weeks: int
    spend: Spend
    deciphered: bool
    inducted: bool
    cost: float
    outcomes: dict[str, str]
    clean: str
    """The chance of learning it with no Demands."""
    available: bool
    affordable: bool
    unbeaten: bool
    """Whether it is available and affordable, and no other such plan beats it on time, money and result together."""


class StudyAdvice(TypedDict):
    plans: list[PlanOdds]
    notes: list[str]
    coin: str


class AdviseLearn(Query, frozen=True):
    """Compare every plan for a Maleficar's study, new or under way."""

    usage = "advise learn NAME SPELL..."
    example = "advise learn Vesna Fly"
    players = True
    rehearses = True

    name: Who
    spell: SpellName
    inducted: Inducted = False
    all: EveryPlan = False

    def answer(self, world: World) -> Answer[StudyAdvice]:
        learner = find_actor(world, self.name)
        study, notes = self._study(world, learner)
        rules, level, now = study.rulebook(world), study.level(world), study.aids_now(world)
        copy, inducted, paid = now.deciphered, now.inducted or self.inducted, study.price(world)
        every = product(range(rules.fewest_weeks, rules.most_weeks + 1), SPENDS, (False, True), (False, True))
        odds = {aids: band_odds(rules, learner.level, level, aids) for aids in (Aids(*each) for each in every)}
        plans: dict[Aids, PlanOdds] = {}
        for aids, bands in odds.items():
            price = aids.price(rules, level) * COIN - paid
            ahead = price >= 0 and study.began + aids.weeks * WEEK > world.now
            plans[aids] = PlanOdds(
                weeks=aids.weeks,
                spend=aids.spend,
                deciphered=aids.deciphered,
                inducted=aids.inducted,
                cost=as_number(max(0, price)),
                outcomes={band: str(chance) for band, chance in bands.chances().items()},
                clean=str(_chance(bands, CLEAN)),
                available=ahead and (aids.deciphered, aids.inducted) == (copy, inducted),
                affordable=price <= learner.purse,
                unbeaten=False,
            )
        within_reach = (aids for aids, plan in plans.items() if plan["available"] and plan["affordable"])
        merits = {aids: _merits(plans[aids], odds[aids]) for aids in within_reach}
        for aids, own in merits.items():
            plans[aids]["unbeaten"] = not any(other != own and all(map(ge, other, own)) for other in merits.values())
        ranked = sorted(plans, key=lambda aids: [not plans[aids][key] for key in _RANKING])
        notes.insert(0, f"{rules.contest_words(learner.level, level)}.")
        notes += ["A deciphered copy is in hand."] if copy else []
        notes.append(_worth_of_aids(odds, rules.weeks, copy, inducted))
        if not all(plan["affordable"] for plan in plans.values()):
            notes.append(f"The purse holds only {world.coins(learner.purse)}.")
        table = self._table([(plans[aids], odds[aids]) for aids in ranked], world.base.coin)
        advice = StudyAdvice(plans=[plans[aids] for aids in ranked], notes=notes, coin=world.base.coin)
        return Answer(join("\n", [*notes, *table]), advice)

    def _study(self, world: World, learner: Character) -> tuple[MaleficarStudy, list[str]]:
        spell = find_spell(world, self.spell, read_by(world, learner))
        studies = world.records.all(MaleficarStudy, owner=learner.id)
        if begun := next((each for each in studies if each.spell == spell.name), None):
            return begun, [say("The study is under way ({}); `aid` changes the plan.", begun.aids)]
        notes = [] if MaleficarRules.of(world).parallel_study else assume_works_finished(world, studies)
        return Learn(self.name, self.spell).planned(world), notes

    def _table(self, plans: list[tuple[PlanOdds, Weights[str]]], coin: str) -> list[str]:
        rows = [["weeks", "spend", coin, "clean", "", "from memory", "Demands", "lost", ""]]
        for plan, bands in (each for each in plans if self.all or each[0]["unbeaten"]):
            clean, *shares = (_chance(bands, kind) for kind in (CLEAN, FROM_MEMORY, DEMANDING, FAILED))
            terms = [str(plan["weeks"]), plan["spend"], f"{plan['cost']:,}", percent(clean), bar(clean, 16)]
            marks = {"*": plan["unbeaten"], "copy": plan["deciphered"], "inducted": plan["inducted"]}
            rows.append([*terms, *map(percent, shares), " ".join(mark for mark in marks if self.all and marks[mark])])
        every = "Every plan; * marks the affordable plans that no other beats"
        best = say("The affordable plans that no other beats on time, money and result (--all shows every one)")
        return [every if self.all else best, *columns(rows, "><>><>>><")]


def _chance(bands: Weights[str], among: tuple[str, ...]) -> Fraction:
    return bands.chance(lambda band: band in among)


def _merits(plan: PlanOdds, bands: Weights[str]) -> list[float]:
    """Scores in which more is better: time saved, money saved, and the weight of each band or a better one."""
    return [-plan["weeks"], -plan["cost"], *accumulate(bands.weights.get(band, 0) for band in get_args(Band))]


def _worth_of_aids(odds: dict[Aids, Weights[str]], weeks: int, copy: bool, inducted: bool) -> str:
    def clean(copy: bool, inducted: bool) -> str:
        return percent(_chance(odds[Aids(weeks, "none", copy, inducted)], CLEAN))

    gains = [] if copy else [f"a deciphered copy would make it {clean(True, inducted)}"]
    gains += [] if inducted else [f"induction would make it {clean(copy, True)}"]
    now = f"{count(weeks, 'week')} and no money learn it with no Demands {clean(copy, inducted)} of the time"
    return "; ".join([now, *gains]) + "."


class TryLearnResult(LearnResult):
    outcome: Band
    variance: int | None
    cost: int
    drain: NotRequired[int]
    components: NotRequired[int]
    rituals: NotRequired[int]
    demands: NotRequired[list[str]]
    complication: NotRequired[Complication]
    affliction: NotRequired[str]
    zone_days: NotRequired[int | None]


class StudyCalculation(Calculation, frozen=True, kw_only=True):
    level: Level = 1
    spell_level: SpellLevel = 1
    deciphered: Annotated[bool, about("A deciphered copy is in hand.")] = False
    inducted: Inducted = False

    def scratch(self, context: CalculatorContext, purse: Sum = MOST_COINS) -> World:
        world = context.scratch()
        learner = Character(name=_LEARNER, class_name=MAGIC_USER, magic="maleficar", learning="maleficar")
        learner.level, learner.purse = self.level, world.money(purse)
        world.records.add(learner)
        world.records.add(Spell(name=_SPELL, levels={MAGIC_USER: self.spell_level}, open=True))
        pages = [Page(id=world.records.new_id(), spell=_SPELL)] if self.deciphered else []
        world.records.add(Book(name="the spellbook", owner=learner.id, pages=pages))
        return world


class TryLearn(StudyCalculation, frozen=True, kw_only=True):
    """Roll a Maleficar's study without a campaign."""

    usage = "try learn"
    example = "try learn --level 3 --spell-level 2 --weeks 5 --spend single"

    weeks: Weeks | None = None
    spend: Spending = "none"

    def _act(self) -> Learn:
        return Learn(_LEARNER, _SPELL, self.weeks, self.spend, inducted=self.inducted)

    def calculate(self, context: CalculatorContext) -> Answer[TryLearnResult]:
        world = self.scratch(context)
        study = world.records.add(self._act().planned(world))
        study.fall_due(world)
        grasp = maleficar_state(world, world.character(study.owner)).grasps[_SPELL]
        cost = study.price(world) // COIN
        result = TryLearnResult(outcome=grasp.band, variance=grasp.variance, days=study.aids.days, cost=cost)
        if grasp.band in DEMANDING:
            result["drain"], result["demands"] = grasp.drain, grasp.demands()
            result["components"], result["rituals"] = len(grasp.components), len(grasp.rituals)
        if grasp.complication:
            result["complication"], result["affliction"] = grasp.complication, grasp.affliction
        for zone in world.records.all(Zone):
            result["zone_days"] = zone.due and (zone.due - world.now) // DAY
        told = (event.message for event in world.events if event.audience)
        return Answer(join("\n", (capitalised(text) for text in told)), result)

    def odds(self, context: CalculatorContext) -> Odds:
        return self._act().odds(self.scratch(context))


class AdviseTryLearn(StudyCalculation, frozen=True, kw_only=True):
    """Compare every plan for a study, without a campaign."""

    usage = "advise try learn"
    example = "advise try learn --level 3 --spell-level 2 --purse 300"

    purse: Annotated[Sum, money("The most that can be spent.")] | None = None
    all: EveryPlan = False

    def calculate(self, context: CalculatorContext) -> Answer[StudyAdvice]:
        world = self.scratch(context, MOST_COINS if self.purse is None else self.purse)
        return AdviseLearn(_LEARNER, _SPELL, self.inducted, self.all).answer(world)


_SPENDS: dict[Means, Spend] = {"poor": "none", "usual": "single", "lavish": "double"}


@lru_cache(maxsize=64)
def _pool(dice: str, level: int) -> Weights[int]:
    if level * (parse(dice).most - parse(dice).least) >= MOST_TOTALS:
        raise Refusal(f"{level} x {dice} is too large to work out exactly; the limit is {MOST_TOTALS:,} totals.")
    return summed(_pool(dice, level - 1), totals(parse(dice))) if level else certain(0)


class MaleficarComparison(Comparison, frozen=True):
    def assumptions(self) -> list[str]:
        rules = MaleficarRules.under(self.switches)
        return [
            f"the pool is {rules.cataclysm} a level. It goes on the spells that the slots would hold, lowest first "
            "and round again, at their plain cost, until the next would overdraw it.",
            "one spell more Casts the Bones. That table and the usual pool are Boline's own.",
            f"a spell is gained by {Aids(rules.weeks, _SPENDS[self.means])}, which can go on during adventures. "
            "There is one roll, and a spell that makes Demands counts as gained.",
        ]

    def casting(self, caster: Caster, spell_level: int) -> Casting:
        rules = MaleficarRules.under(self.switches)
        afforded = _pool(rules.cataclysm, caster.level).map(lambda cataclysm: cataclysm // rules.cost)
        most = max(afforded.weights)
        so_far = list(takewhile(lambda levels: levels <= most, accumulate(cycle(caster.spell_levels), initial=0)))
        cast = afforded.map(lambda levels: bisect_right(so_far, levels) - 1)
        bones = totals(parse(rules.bones_dice)).map(rules.bones.read)
        return Casting(
            spells=cast.mean(),
            spell_levels=cast.map(so_far.__getitem__).mean(),
            extra=bones.chance(lambda result: result in ("works", "works-at-a-price")),
            extra_backlash=bones.chance(lambda result: result == "backlash"),
        )

    def gaining(self, caster: Caster, spell_level: int) -> Gaining:
        rules = MaleficarRules.under(self.switches)
        aids = Aids(rules.weeks, _SPENDS[self.means])
        gained = band_odds(rules, caster.level, spell_level, aids).chance(lambda band: band not in FAILED)
        return Gaining(days=aids.days, cost=aids.price(rules, spell_level), gained=gained)


COMPARISON = MaleficarComparison
