"""Every way to go about a study, and which of them are worth a thought."""

from fractions import Fraction
from itertools import accumulate, product
from operator import ge
from typing import Final, TypedDict

from boline.common.advice import suppose_over
from boline.common.lookup.characters import find_actor
from boline.common.lookup.spells import find_spell, read_by
from boline.dice.weights import Weights
from boline.plugin.commands import Answer, Query, SpellName, Who
from boline.plugin.figures import bar, columns, percent
from boline.systems.maleficar.bands import CLEAN, DEMANDING, FAILED, FROM_MEMORY, MEANINGS
from boline.systems.maleficar.learning.commands import EveryPlan, Inducted, Learn
from boline.systems.maleficar.learning.odds import SPENDS, band_odds
from boline.systems.maleficar.learning.opposed import Aids, Spend, contest_words
from boline.systems.maleficar.learning.study import MaleficarStudy
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.text import count
from boline.world.calendar import WEEK
from boline.world.money import COIN, as_number
from boline.world.world import World

_RANKING: Final = ("unbeaten", "available", "affordable")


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
    """Available and affordable, and no other such plan is as good in time, money and result, and better in one."""


class StudyAdvice(TypedDict):
    plans: list[PlanOdds]
    notes: list[str]
    coin: str


class AdviseLearn(Query, frozen=True):
    """Weigh every plan for a Maleficar's study, new or under way."""

    usage = "advise learn NAME SPELL..."
    example = "advise learn Vesna Fly"
    players = True
    rehearses = True

    name: Who
    spell: SpellName
    inducted: Inducted = False
    all: EveryPlan = False

    def answer(self, world: World) -> Answer[StudyAdvice]:
        learner, (study, notes) = find_actor(world, self.name), self._study(world)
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
        notes = [f"{contest_words(rules, learner.level, level)}.", *notes, *["A deciphered copy is in hand."] * copy]
        notes.append(_worth_of_aids(odds, rules.weeks, copy, inducted))
        if not all(plan["affordable"] for plan in plans.values()):
            notes.append(f"The purse holds only {world.coins(learner.purse)}.")
        table = self._table([(plans[aids], odds[aids]) for aids in ranked], world.base.coin)
        advice = StudyAdvice(plans=[plans[aids] for aids in ranked], notes=notes, coin=world.base.coin)
        return Answer("\n".join([*notes, *table]), advice)

    def _study(self, world: World) -> tuple[MaleficarStudy, list[str]]:
        learner = find_actor(world, self.name)
        spell = find_spell(world, self.spell, read_by(world, learner))
        studies = world.records.all(MaleficarStudy, owner=learner.id)
        if begun := next((each for each in studies if each.spell == spell.name), None):
            return begun, [f"The study is under way ({begun.aids}); `aid` changes the plan."]
        notes = [] if MaleficarRules.of(world).parallel_study else suppose_over(world, studies)
        return Learn(self.name, self.spell).planned(world), notes

    def _table(self, plans: list[tuple[PlanOdds, Weights[str]]], coin: str) -> list[str]:
        rows = [["weeks", "spend", coin, "clean", "", "from memory", "Demands", "lost", ""]]
        for plan, bands in (each for each in plans if self.all or each[0]["unbeaten"]):
            clean, *shares = (_chance(bands, kind) for kind in (CLEAN, FROM_MEMORY, DEMANDING, FAILED))
            terms = [str(plan["weeks"]), plan["spend"], f"{plan['cost']:,}", percent(clean), bar(clean, 16)]
            marks = ["*"] * plan["unbeaten"] + ["copy"] * plan["deciphered"] + ["inducted"] * plan["inducted"]
            rows.append([*terms, *map(percent, shares), " ".join(marks * self.all)])
        every = "Every plan; * marks those within reach that no other beats"
        best = "The plans within reach that no other beats on time, money and result (--all shows every one)"
        return [every if self.all else best, *columns(rows, "><>><>>><")]


def _chance(bands: Weights[str], among: tuple[str, ...]) -> Fraction:
    return bands.chance(lambda band: band in among)


def _merits(plan: PlanOdds, bands: Weights[str]) -> list[float]:
    """More is better in each: time saved, money saved, and the weight of each band or a better one."""
    return [-plan["weeks"], -plan["cost"], *accumulate(bands.weights.get(band, 0) for band in MEANINGS)]


def _worth_of_aids(odds: dict[Aids, Weights[str]], weeks: int, copy: bool, inducted: bool) -> str:
    def clean(copy: bool, inducted: bool) -> str:
        return percent(_chance(odds[Aids(weeks, "none", copy, inducted)], CLEAN))

    gains = [] if copy else [f"a deciphered copy would make it {clean(True, inducted)}"]
    gains += [] if inducted else [f"induction would make it {clean(copy, True)}"]
    now = f"{count(weeks, 'week')} and no money learn it clean of Demands {clean(copy, inducted)} of the time"
    return "; ".join([now, *gains]) + "."
