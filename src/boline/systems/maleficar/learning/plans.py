"""Every way to go about a study, and which of them are worth a thought."""

from fractions import Fraction
from itertools import accumulate, product
from typing import Any

from msgspec import Struct

from boline.dice.weights import Weights
from boline.plugin.commands import Answer
from boline.plugin.figures import bar, columns, percent
from boline.systems.maleficar.bands import DEMANDING, FAILED, FROM_MEMORY, MEANINGS
from boline.systems.maleficar.learning.odds import band_odds
from boline.systems.maleficar.learning.opposed import PRICE_PER_LEVEL, USUAL_WEEKS, WEEKS, Aids, Spend, contest_words
from boline.world.money import COIN, as_number, coins

EVERY_PLAN = [Aids(*aids) for aids in product(WEEKS, PRICE_PER_LEVEL, (False, True), (False, True))]
CLEAN = (*FROM_MEMORY, "book")


class StudyPlan(Struct, kw_only=True):
    weeks: int
    spend: Spend
    deciphered: bool
    inducted: bool
    cost: float
    outcomes: dict[str, Fraction]
    clean: Fraction
    """The chance of learning it with no Demands."""
    available: bool
    affordable: bool
    unbeaten: bool = False
    """Available and affordable, and no other such plan is as good in time, money and result, and better in one."""


class Prospects(Struct, kw_only=True):
    level: int
    spell_level: int
    void_ties: bool = False
    deciphered: bool
    inducted: bool
    coin: str
    purse: int | None = None
    paid: int = 0
    weeks_gone: int = 0
    """These two are for a study that has begun."""

    def advise(self, notes: list[str], *, every: bool) -> Answer[Any]:
        odds = {aids: band_odds(self.level, self.spell_level, aids, void_ties=self.void_ties) for aids in EVERY_PLAN}
        plans = {aids: self._plan(aids, bands) for aids, bands in odds.items()}
        merits = {aids: _merits(plan, odds[aids]) for aids, plan in plans.items() if plan.available and plan.affordable}
        for aids, own in merits.items():
            plans[aids].unbeaten = not any(_beats(other, own) for other in merits.values())
        ranked = sorted(plans.values(), key=lambda plan: (not plan.unbeaten, not plan.available, not plan.affordable))
        notes = [f"{contest_words(self.level, self.spell_level)}.", *notes, *self._beyond_reach(plans)]
        if every:
            table = ["Every plan; * marks those within reach that no other beats", *self._table(ranked, aids=True)]
        else:
            title = "The plans within reach that no other beats on time, money and result (--all shows every one)"
            table = [title, *self._table([plan for plan in ranked if plan.unbeaten], aids=False)]
        return Answer("\n".join([*notes, *table]), {"plans": ranked, "notes": notes, "coin": self.coin})

    def _plan(self, aids: Aids, bands: Weights[str]) -> StudyPlan:
        price = aids.price(self.spell_level) * COIN - self.paid
        as_things_are = (aids.deciphered, aids.inducted) == (self.deciphered, self.inducted)
        return StudyPlan(
            weeks=aids.weeks,
            spend=aids.spend,
            deciphered=aids.deciphered,
            inducted=aids.inducted,
            cost=as_number(max(0, price)),
            outcomes=bands.chances(),
            clean=bands.chance(lambda band: band in CLEAN),
            available=as_things_are and price >= 0 and aids.weeks > self.weeks_gone,
            affordable=self.purse is None or price <= self.purse,
        )

    def _beyond_reach(self, plans: dict[Aids, StudyPlan]) -> list[str]:
        """What each aid that is lacking would be worth."""

        def clean(deciphered: bool, inducted: bool) -> str:
            return percent(plans[Aids(USUAL_WEEKS, "none", deciphered, inducted)].clean)

        gains = [] if self.deciphered else [f"a deciphered copy would make it {clean(True, self.inducted)}"]
        gains += [] if self.inducted else [f"induction would make it {clean(self.deciphered, True)}"]
        now = f"Four weeks and no money learn it clean of Demands {clean(self.deciphered, self.inducted)} of the time"
        notes = ["; ".join([now, *gains]) + "."]
        if self.purse is not None and not all(plan.affordable for plan in plans.values()):
            notes.append(f"The purse holds only {coins(self.purse, self.coin)}.")
        return notes

    def _table(self, plans: list[StudyPlan], *, aids: bool) -> list[str]:
        def share(plan: StudyPlan, bands: tuple[str, ...]) -> str:
            return percent(sum(plan.outcomes.get(band, 0) for band in bands))

        def marks(plan: StudyPlan) -> str:
            return " ".join(filter(None, ["*" * plan.unbeaten, "copy" * plan.deciphered, "inducted" * plan.inducted]))

        rows = [["weeks", "spend", self.coin, "clean", "", "from memory", "Demands", "lost", ""]]
        for plan in plans:
            terms = [str(plan.weeks), plan.spend, f"{plan.cost:,}", percent(plan.clean), bar(plan.clean, 16)]
            shares = [share(plan, bands) for bands in (FROM_MEMORY, DEMANDING, FAILED)]
            rows.append([*terms, *shares, marks(plan) if aids else ""])
        return columns(rows, "><>><>>><")


def _merits(plan: StudyPlan, bands: Weights[str]) -> list[float | Fraction]:
    """More is better in each: time saved, money saved, and the chance of each band or a better one."""
    at_least = accumulate(bands.weights.get(band, 0) for band in MEANINGS)
    return [-plan.weeks, -plan.cost, *(Fraction(weight, bands.total) for weight in at_least)]


def _beats(one: list[float | Fraction], other: list[float | Fraction]) -> bool:
    return one != other and all(mine >= theirs for mine, theirs in zip(one, other, strict=True))
