"""Advice on a venture, in figures and in words: how much to buy, and whether other means would pay."""

from fractions import Fraction
from math import ceil
from typing import Any

from msgspec import Struct

from boline.common.advice import wanted_chance
from boline.plugin.commands import Answer, Result
from boline.plugin.figures import average, bar, columns, percent
from boline.systems.libellus.advice.supplies import Forecast, Purchase, outlooks
from boline.systems.libellus.works.progress import CURSE_CHANCE
from boline.text import count, listed
from boline.world.money import COIN, as_number, coins


class Alternative(Struct, frozen=True):
    """The same work by other means, with a venture for each row that it may turn out to be."""

    name: str
    title: str
    ventures: list[Forecast]
    outlay: int = 0
    """Paid once, for something that is kept."""


class SupplyReport(Struct, frozen=True, kw_only=True):
    ventures: list[Forecast]
    options: list[Alternative]
    confidence: float
    coin: str
    bought: int = 0
    """A purchase that is asked about."""
    purse: int | None = None

    def advise(self, notes: list[str]) -> Answer[Any]:
        wanted = wanted_chance(self.confidence)
        supplies = max(venture.least(wanted).bought for venture in self.ventures)
        either = ", whether the copy is sound or faulty" if len(self.ventures) > 1 else ""
        headline = f"Supplies of {self._coins(supplies)} are enough at least {self.confidence:g}% of the time{either}."
        notes, lines, rows = [*notes, *self._caveats(supplies)], [], []
        for place, venture in enumerate(self.ventures):
            least = venture.least(wanted)
            picks = {"least": least, "cheapest": _best_buy(venture, least)}
            picks |= {"asked": venture.outlook(self.bought)} if self.bought else {}
            options = [self._weigh(option, option.ventures[place], picks["cheapest"]) for option in self.options]
            rows.append(
                {
                    "activity": venture.terms.activity.name,
                    "title": venture.terms.activity.title,
                    **{name: _figures(outlook) for name, outlook in picks.items()},
                    "purchases": [_figures(outlook) for outlook in outlooks(venture)],
                    "options": options,
                }
            )
            lines += self._section(venture, picks, options)
        result = {"supplies": as_number(supplies), "confidence": self.confidence, "coin": self.coin, "rows": rows}
        return Answer("\n".join([headline, *notes, *lines]), result | {"notes": notes})

    def _coins(self, hundredths: Fraction | int) -> str:
        whole = hundredths if isinstance(hundredths, int) else round(hundredths / COIN) * COIN
        return coins(whole, self.coin)

    def _caveats(self, supplies: int) -> list[str]:
        first, notes = self.ventures[0], []
        if first.carried:
            notes.append(f"That is on top of {self._coins(first.carried)} in hand, which counts in the cost.")
        if self.purse is not None and supplies > self.purse:
            enough = min(venture.outlook(self.purse).enough for venture in self.ventures)
            notes.append(f"The purse holds only {self._coins(self.purse)}, enough {percent(enough)} of the time.")
        counted = "interruptions" if first.terms.activity.resumes else "trying again after a failure"
        wear = ["the laboratory's wear"] * bool(first.bench)
        notes.append(f"Cost and days are averages, counting {listed([counted, *wear, 'lost leftovers'])}.")
        if not first.terms.activity.resumes:
            notes.append(f"Each failure risks a curse, at {CURSE_CHANCE}%, on which no price is put.")
        if first.once:
            notes.append("The item is spent either way, so the best purchase is the least that cannot run out.")
        return notes

    def _section(self, venture: Forecast, picks: dict[str, Purchase], options: list[Result]) -> list[str]:
        labels = {"least": f"for {self.confidence:g}%", "cheapest": "best buy", "asked": "as asked"}
        table = [["", "buy", "enough", "", "cost", "days", ""]]
        for name, each in picks.items():
            totals = [self._coins(each.cost), f"{float(each.days):,.1f}"] if each.success else ["-", "-"]
            terms = [labels[name], self._coins(each.bought), percent(each.enough), bar(each.enough, 16)]
            table.append([*terms, *totals, "beyond the purse" * (self.purse is not None and each.bought > self.purse)])
        title = f"If it is research {venture.terms.activity.title}" if len(self.ventures) > 1 else "Purchases"
        lines = [title, *columns(table, "<>><>><")]
        if top_ups := picks["cheapest"].top_ups:
            amounts = ", then ".join(map(self._coins, top_ups[:3]))
            lines.append(f"  If the best buy runs out, resume with {amounts}{', and so on' * (len(top_ups) > 3)}.")
        return lines + [f"  {option['title']}: {option['verdict']}" for option in options]

    def _weigh(self, option: Alternative, venture: Forecast, usual: Purchase) -> Result:
        best = venture.cheapest()
        figures = {"name": option.name, "title": option.title, "outlay": as_number(option.outlay), **_figures(best)}
        if not (best.success and usual.success):
            return figures | {"saves": None, "pays_after": None, "verdict": "it cannot succeed."}
        saves, sooner = usual.cost - best.cost, float(usual.days - best.days)
        pays_after = max(1, ceil(option.outlay / saves)) if saves > 0 else None
        money = f"{self._coins(abs(saves))} {'cheaper' if saves > 0 else 'dearer'}"
        time = f"{abs(sooner):,.1f} days {'sooner' if sooner >= 0 else 'later'}"
        verdict = f"{money} and {time}, buying {self._coins(best.bought)} ({percent(best.enough)} enough)."
        if option.outlay or venture.wages:
            later = f"It pays for itself in {count(pays_after or 0, 'such work')}."
            verdict += " " + {None: "It does not pay for itself.", 1: "It pays for itself."}.get(pays_after, later)
        return figures | {"saves": average(saves / COIN), "pays_after": pays_after, "verdict": verdict}


def _best_buy(venture: Forecast, least: Purchase) -> Purchase:
    """Two purchases within a day's supplies of each other, in price and in outcome, are one piece of advice."""
    cheapest = venture.cheapest()
    if not least.success or abs(least.bought - cheapest.bought) >= venture.daily_cost:
        return cheapest
    return least if 0 <= least.cost - cheapest.cost < venture.daily_cost else cheapest


def _figures(outlook: Purchase) -> Result:
    return {
        "supplies": as_number(outlook.bought),
        "enough": outlook.enough,
        "success": outlook.success,
        "cost": average(outlook.cost / COIN) if outlook.success else None,
        "days": average(outlook.days) if outlook.success else None,
        "top_ups": [as_number(each) for each in outlook.top_ups],
    }


def option_title(name: str, price: str = "") -> str:
    return {
        "with-laboratory": "With the laboratory",
        "without-laboratory": "Without the laboratory",
        "library": f"With {price} more of library",
        "laboratory": f"With {price} more of laboratory",
        "scholar": f"With a scholar, at {price} a month",
        "alchemist": f"With an alchemist, at {price} a month",
    }[name]
