"""Advice on a gamble, in figures and in words: how much to buy, and whether other means would pay."""

from fractions import Fraction
from math import ceil
from typing import NotRequired, TypedDict

from msgspec import Struct

from boline.common.advice import wanted_chance
from boline.plugin.commands import Answer
from boline.plugin.figures import average, bar, columns, percent
from boline.systems.libellus.advice.supplies import Gamble, Purchase, purchases
from boline.text import count, listed
from boline.world.money import COIN, as_number, coins


class PurchaseFigures(TypedDict):
    supplies: float
    enough: str
    success: str
    cost: float | None
    days: float | None
    top_ups: list[float]


class AlternativeFigures(PurchaseFigures):
    name: str
    title: str
    outlay: float
    saves: float | None
    pays_after: int | None
    verdict: str


class RowAdvice(TypedDict):
    activity: str
    title: str
    least: PurchaseFigures
    cheapest: PurchaseFigures
    asked: NotRequired[PurchaseFigures]
    purchases: list[PurchaseFigures]
    options: list[AlternativeFigures]


class SupplyAdvice(TypedDict):
    supplies: float
    confidence: float
    coin: str
    rows: list[RowAdvice]
    notes: list[str]


class Alternative(Struct, frozen=True):
    """The same work by other means, with a gamble for each row that it may turn out to be."""

    name: str
    title: str
    gambles: list[Gamble]
    outlay: int = 0
    """Paid once, for something that is kept."""


class SupplyReport(Struct, frozen=True):
    gambles: list[Gamble]
    confidence: float
    coin: str
    purse: int
    alternatives: list[Alternative] = []
    bought: int = 0
    """A purchase that is asked about."""

    def advise(self, notes: list[str]) -> Answer[SupplyAdvice]:
        wanted = wanted_chance(self.confidence)
        supplies = max(gamble.least(wanted).bought for gamble in self.gambles)
        either = ", whether the copy is sound or faulty" if len(self.gambles) > 1 else ""
        headline = f"Supplies of {self._coins(supplies)} are enough at least {self.confidence:g}% of the time{either}."
        notes, lines, rows = [*notes, *self._caveats(supplies)], [], []
        for place, gamble in enumerate(self.gambles):
            best = _best_buy(gamble, least := gamble.least(wanted))
            picks = {f"for {self.confidence:g}%": least, "best buy": best}
            row = RowAdvice(
                activity=gamble.duration.activity.name,
                title=gamble.duration.activity.title,
                least=_figures(least),
                cheapest=_figures(best),
                purchases=[_figures(each) for each in purchases(gamble)],
                options=[self._weigh(each, each.gambles[place], best) for each in self.alternatives],
            )
            if self.bought:
                picks["as asked"] = gamble.buying(self.bought)
                row["asked"] = _figures(picks["as asked"])
            rows.append(row)
            lines += self._section(row, picks, best.top_ups)
        advice = SupplyAdvice(
            supplies=as_number(supplies), confidence=self.confidence, coin=self.coin, rows=rows, notes=notes
        )
        return Answer("\n".join([headline, *notes, *lines]), advice)

    def _coins(self, hundredths: Fraction | int) -> str:
        return coins(hundredths if isinstance(hundredths, int) else round(hundredths / COIN) * COIN, self.coin)

    def _caveats(self, supplies: int) -> list[str]:
        first, notes = self.gambles[0], []
        if first.carried:
            notes.append(f"That is on top of {self._coins(first.carried)} in hand, which counts in the cost.")
        if supplies > self.purse:
            enough = min(gamble.lasts(self.purse).chance(bool) for gamble in self.gambles)
            notes.append(f"The purse holds only {self._coins(self.purse)}, enough {percent(enough)} of the time.")
        counted = "interruptions" if first.resumes else "trying again after a failure"
        wear = ["the laboratory's wear"] * bool(first.laboratory)
        notes.append(f"Cost and days are averages, counting {listed([counted, *wear, 'lost leftovers'])}.")
        if not first.resumes and first.rules.curse_chance:
            notes.append(f"Each failure risks a curse, at {first.rules.curse_chance}%, on which no price is put.")
        if first.once:
            notes.append("The item is spent either way, so the best purchase is the least that cannot run out.")
        return notes

    def _section(self, row: RowAdvice, picks: dict[str, Purchase], top_ups: list[int]) -> list[str]:
        table = [["", "buy", "enough", "", "cost", "days", ""]]
        for label, each in picks.items():
            totals = [self._coins(each.cost), f"{float(each.days):,.1f}"] if each.success else ["-", "-"]
            terms = [label, self._coins(each.bought), percent(each.enough), bar(each.enough, 16)]
            table.append([*terms, *totals, "beyond the purse" * (each.bought > self.purse)])
        lines = [f"If it is research {row['title']}" if self.gambles[1:] else "Purchases", *columns(table, "<>><>><")]
        if top_ups:
            amounts = ", then ".join(map(self._coins, top_ups[:3]))
            lines.append(f"  If the best buy runs out, resume with {amounts}{', and so on' * (len(top_ups) > 3)}.")
        return lines + [f"  {option['title']}: {option['verdict']}" for option in row["options"]]

    def _weigh(self, other: Alternative, gamble: Gamble, usual: Purchase) -> AlternativeFigures:
        best, saving, pays_after = gamble.cheapest(), None, None
        verdict = "it can succeed." if best.success else "it cannot succeed."
        if best.success and usual.success:
            saves, sooner = usual.cost - best.cost, float(usual.days - best.days)
            saving, pays_after = average(saves / COIN), max(1, ceil(other.outlay / saves)) if saves > 0 else None
            money = f"{self._coins(abs(saves))} {'cheaper' if saves > 0 else 'dearer'}"
            time = f"{abs(sooner):,.1f} days {'sooner' if sooner >= 0 else 'later'}"
            verdict = f"{money} and {time}, buying {self._coins(best.bought)} ({percent(best.enough)} enough)."
            if other.outlay or gamble.wages:
                later = f"It pays for itself in {count(pays_after or 0, 'such work')}."
                verdict += " " + {None: "It does not pay for itself.", 1: "It pays for itself."}.get(pays_after, later)
        return {
            "name": other.name, "title": other.title, "outlay": as_number(other.outlay), **_figures(best),
            "saves": saving, "pays_after": pays_after, "verdict": verdict,
        }  # fmt: skip


def _best_buy(gamble: Gamble, least: Purchase) -> Purchase:
    """Two purchases within a day's supplies of each other, in price and in outcome, are one piece of advice."""
    cheapest = gamble.cheapest()
    if not least.success or abs(least.bought - cheapest.bought) >= gamble.daily_cost:
        return cheapest
    return least if 0 <= least.cost - cheapest.cost < gamble.daily_cost else cheapest


def _figures(purchase: Purchase) -> PurchaseFigures:
    return {
        "supplies": as_number(purchase.bought),
        "enough": str(purchase.enough),
        "success": str(purchase.success),
        "cost": average(purchase.cost / COIN) if purchase.success else None,
        "days": average(purchase.days) if purchase.success else None,
        "top_ups": [as_number(each) for each in purchase.top_ups],
    }
