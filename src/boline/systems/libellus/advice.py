"""Advice on the long works: how many supplies to buy, and whether other means would do better."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil
from typing import NotRequired, TypedDict, cast

from msgspec import Struct, structs

from boline.errors import Refusal
from boline.game.calculator import USUAL_CONFIDENCE, Confidence, assume_works_finished
from boline.game.characters.rules import find_actor, find_owner
from boline.game.works.commands import Resume
from boline.game.works.rules import downtime_works
from boline.plugin.commands import Answer, Query
from boline.plugin.odds import average, bar, columns, percent
from boline.systems.libellus.facilities import TRADES, Retainer
from boline.systems.libellus.odds import Purchase, WorkModel, purchases
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works import commands
from boline.systems.libellus.works.commands import StartWork, WorkPlan
from boline.systems.libellus.works.progress import LibellusWork
from boline.text import count, join, say
from boline.world import World
from boline.world.money import COIN, as_number


class PurchaseResult(TypedDict):
    supplies: float
    enough: str
    success: str
    cost: float | None
    days: float | None
    top_ups: list[float]


class AlternativeResult(PurchaseResult):
    name: str
    title: str
    outlay: float
    saves: float | None
    pays_after: int | None
    verdict: str


class RowAdvice(TypedDict):
    activity: str
    title: str
    least: PurchaseResult
    cheapest: PurchaseResult
    asked: NotRequired[PurchaseResult]
    purchases: list[PurchaseResult]
    options: list[AlternativeResult]


class SupplyAdvice(TypedDict):
    supplies: float
    confidence: float
    coin: str
    rows: list[RowAdvice]
    notes: list[str]


class Alternative(Struct, frozen=True):
    """The same work done by other means, with a model for each row that it could be."""

    name: str
    title: str
    models: list[WorkModel]
    outlay: int = 0
    """A cost that is paid once, for something that is kept, such as a better library."""

    def weigh(self, world: World, row: int, usual: Purchase) -> AlternativeResult:
        best, saves, pays_after = self.models[row].cheapest(), None, None
        verdict = "it can succeed." if best.success else "it cannot succeed."
        if best.success and usual.success:
            saving, sooner = usual.cost - best.cost, float(usual.days - best.days)
            saves, pays_after = average(saving / COIN), max(1, ceil(self.outlay / saving)) if saving > 0 else None
            money = f"{_whole_coins(world, abs(saving))} {'cheaper' if saving > 0 else 'dearer'}"
            time = f"{abs(sooner):,.1f} days {'sooner' if sooner >= 0 else 'later'}"
            verdict = f"{money} and {time}, buying {world.coins(best.bought)} ({percent(best.enough)} enough)."
            if self.outlay:
                repaid = f" It pays for itself in {count(pays_after or 0, 'such work')}."
                verdict += repaid if pays_after else " It does not pay for itself."
        return {
            "name": self.name, "title": self.title, "outlay": as_number(self.outlay), **_result(best),
            "saves": saves, "pays_after": pays_after, "verdict": verdict,
        }  # fmt: skip


def _advise(
    world: World, act: Resume | StartWork, wanted: float, models: list[WorkModel], notes: list[str], *means: Alternative
) -> Answer[SupplyAdvice]:
    """Advice for each row that the work could be. `wanted` is the percentage chance that the supplies are enough."""
    supplies, purse = max(model.needed(wanted) for model in models), find_owner(world, act.name).purse
    either = ", whether the copy is sound or faulty" if models[1:] else ""
    headline = f"Supplies of {world.coins(supplies)} are enough at least {wanted:g}% of the time{either}."
    notes, lines, rows = [*notes, *_caveats(world, models, supplies, purse)], [], []
    for place, model in enumerate(models):
        best, activity = _best_buy(model, least := model.buying(model.needed(wanted))), model.duration.activity
        picks = {f"for {wanted:g}%": least, "best buy": best}
        row = RowAdvice(
            activity=activity.name,
            title=activity.title,
            least=_result(least),
            cheapest=_result(best),
            purchases=[_result(each) for each in purchases(model)],
            options=[each.weigh(world, place, best) for each in means],
        )
        if bought := world.money(act.supplies):
            picks["as asked"] = model.buying(bought)
            row["asked"] = _result(picks["as asked"])
        rows.append(row)
        lines += [f"If it is research {activity.title}" if models[1:] else "Purchases", *_table(world, picks, purse)]
        if best.top_ups:
            amounts = ", then ".join(map(world.coins, best.top_ups[:3])) + (", and so on" if best.top_ups[3:] else "")
            lines.append(f"  If the best buy runs out, resume with {amounts}.")
        lines += [f"  {option['title']}: {option['verdict']}" for option in row["options"]]
    advice = SupplyAdvice(supplies=as_number(supplies), confidence=wanted, coin=world.base.coin, rows=rows, notes=notes)
    return Answer(join("\n", [headline, *notes, *lines]), advice)


def _caveats(world: World, models: list[WorkModel], supplies: int, purse: int) -> Iterator[str]:
    if carried := models[0].carried:
        yield f"That is on top of {world.coins(carried)} in hand, which counts in the cost."
    if supplies > purse:
        enough = min(model.lasts(purse).chance(bool) for model in models)
        yield f"The purse holds only {world.coins(purse)}, enough {percent(enough)} of the time."
    yield "Cost and days are averages until it succeeds, counting interruptions, failures, wear and lost leftovers."
    if not models[0].resumes and (curse_chance := models[0].rules.curse_chance):
        yield f"Each failure risks a curse, at {curse_chance}%, which is not in the cost."
    if models[0].once:
        yield "The item is spent either way, so the best purchase is the least that cannot run out."


def _table(world: World, picks: dict[str, Purchase], purse: int) -> list[str]:
    table = [["", "buy", "enough", "", "cost", "days", ""]]
    for label, each in picks.items():
        totals = [_whole_coins(world, each.cost), f"{float(each.days):,.1f}"] if each.success else ["-", "-"]
        terms = [label, world.coins(each.bought), percent(each.enough), bar(each.enough, 16)]
        table.append([*terms, *totals, "beyond the purse" if each.bought > purse else ""])
    return columns(table, "<>><>><")


def _whole_coins(world: World, hundredths: Fraction) -> str:
    return world.coins(round(hundredths / COIN) * COIN)


def _best_buy(model: WorkModel, least: Purchase) -> Purchase:
    """The cheapest purchase. If `least` is within a day's supplies of it in price and cost, that is advised instead."""
    cheapest = model.cheapest()
    if not least.success or abs(least.bought - cheapest.bought) >= model.daily_cost:
        return cheapest
    return least if 0 <= least.cost - cheapest.cost < model.daily_cost else cheapest


def _result(purchase: Purchase) -> PurchaseResult:
    return {
        "supplies": as_number(purchase.bought),
        "enough": str(purchase.enough),
        "success": str(purchase.success),
        "cost": average(purchase.cost / COIN) if purchase.success else None,
        "days": average(purchase.days) if purchase.success else None,
        "top_ups": [as_number(each) for each in purchase.top_ups],
    }


class WorkAdvice(Query, frozen=True):
    """Turns a work's command into advice. Only one base class may have fields, so each declares `confidence`."""

    rehearses = True
    omits = ("done", "length")

    def answer(self, world: World) -> Answer[SupplyAdvice]:
        work = cast("AdviseRitual", self)
        return advise_on(world, work, work.confidence, [])


class AdviseResearch(commands.Research, WorkAdvice, frozen=True, kw_only=True):
    """Say what supplies to buy for research, and whether a better library or a scholar would pay."""

    usage = "advise research NAME SPELL..."
    example = "advise research Greta Web --confidence 90"

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseRitual(commands.Ritual, WorkAdvice, frozen=True, kw_only=True):
    """Say what supplies to buy for a ritual."""

    usage = "advise ritual NAME SPELL..."
    example = "advise ritual Greta Sleep --confidence 95"

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseTalisman(commands.MakeTalisman, WorkAdvice, frozen=True, kw_only=True):
    """Say what supplies to buy for a talisman, and the cheapest way to make it."""

    usage = "advise make talisman NAME SPELL..."
    example = "advise make talisman Greta Shield --material charm"

    confidence: Confidence = USUAL_CONFIDENCE


class AdvisePotion(commands.MakePotion, WorkAdvice, frozen=True, kw_only=True):
    """Say what supplies to buy for a potion, and whether the laboratory or an alchemist would pay."""

    usage = "advise make potion NAME SPELL..."
    example = "advise make potion Greta Invisibility"

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseCurse(commands.MakeCurse, WorkAdvice, frozen=True, kw_only=True):
    """Say what supplies to buy for a curse, and the cheapest way to make it."""

    usage = "advise make curse NAME SPELL..."
    example = 'advise make curse Anselm "Bestow Curse" --on Psalter --trigger thief'

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseResume(Resume, Query, frozen=True):
    """Say how much more to spend on supplies for research that has been interrupted."""

    usage = "advise resume NAME"
    example = "advise resume Crispin"
    rehearses = True
    omits = ("scholar",)
    otherwise = say("; `advise research` plans a new one")

    confidence: Confidence = USUAL_CONFIDENCE

    def answer(self, world: World) -> Answer[SupplyAdvice]:
        work = self.work(world)
        if not isinstance(work, LibellusWork) or work.due or work.copies:
            raise Refusal(say("The {} is not interrupted research{}.", work.title, self.otherwise))
        notes = [f"The {work.title} stopped after {count(work.worked, 'day')}.", *work.model_notes()]
        return _advise(world, self, self.confidence, [work.model(world)], notes)


def advise_on(world: World, act: StartWork, confidence: float, notes: list[str]) -> Answer[SupplyAdvice]:
    supposed = assume_works_finished(world, downtime_works(world, find_actor(world, act.name)))
    plan = act.plan(world)
    notes = [*notes, *plan.notes(world), *supposed]
    return _advise(world, act, confidence, plan.models(world), notes, *_alternatives(world, act, plan))


def _alternatives(world: World, act: StartWork, plan: WorkPlan) -> Iterator[Alternative]:
    """The work with or without the laboratory, with a good enough facility, and with a retainer's help."""
    worker, facility = plan.worker, plan.facility
    if other := act.other_laboratory_choice(world, plan):
        way = "with" if other.laboratory else "without"
        yield Alternative(f"{way}-laboratory", f"{way.capitalize()} the laboratory", other.models(world))
    if not facility or (facility == "laboratory" and not act.laboratory) or worker.abroad:
        return
    owned = worker.facilities.get(facility, 0)
    durations = [each.duration for each in plan.models(world)]
    for needed in sorted({each.facility_needed for each in durations if each.lacks_facility}):
        worker.facilities[facility] = needed
        title = f"With {world.coins(needed - owned)} more of {facility}"
        yield Alternative(facility, title, act.plan(world).models(world), needed - owned)
    worker.facilities[facility] = owned
    if not plan.helper:
        retainer = world.records.add(Retainer(owner=worker.id, trade=TRADES[facility]))
        if (helped := act.plan(world)).helper:
            wages, days = retainer.wages(world), count(LibellusRules.of(world).wages.days, "day")
            models = [structs.replace(each, wages=wages) for each in helped.models(world)]
            yield Alternative(retainer.trade, f"With {retainer.called}, at {world.coins(wages)} for {days}", models)
