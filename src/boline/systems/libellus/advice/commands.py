"""Advice on the long works. Other means are tried by changing a rehearsal and planning the same work again."""

from collections.abc import Iterator
from typing import Annotated, Any, cast

from msgspec import structs

from boline.common.advice import USUAL_CONFIDENCE, Confidence, suppose_over
from boline.common.lookup import find_actor
from boline.common.works import downtime_works
from boline.errors import Refusal
from boline.plugin.commands import Answer, Query, Who, about
from boline.systems.libellus.advice.report import Alternative, SupplyReport, option_title
from boline.systems.libellus.learning.research import Research
from boline.systems.libellus.retainers import WAGES, Retainer
from boline.systems.libellus.works.crafts import MakeCurse, MakePotion, MakeTalisman
from boline.systems.libellus.works.odds import other_way, resumed_venture, resuming_notes, ventures_of
from boline.systems.libellus.works.progress import LibellusWork
from boline.systems.libellus.works.ritual import Ritual
from boline.systems.libellus.works.start import StartWork, WorkPlan
from boline.text import count
from boline.world.money import hundredths
from boline.world.world import World

Unnamed = Annotated[str, about("Its name, if it is one already held.", option="name")]


class Advice(Query, frozen=True):
    """Mixed into an undertaking. Only one base of a record may have fields, so each one declares its `confidence`."""

    rehearses = True

    def answer(self, world: World) -> Answer[Any]:
        work = cast("AdviseRitual", self)
        return _advise(world, work, work.confidence)


class AdviseResearch(Research, Advice, frozen=True, kw_only=True):
    """Say what supplies to buy for research, and whether a better library or a scholar would pay."""

    usage = "advise research NAME SPELL..."
    example = "advise research Greta Web --confidence 90"

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseRitual(Ritual, Advice, frozen=True, kw_only=True):
    """Say what supplies to buy for a ritual."""

    usage = "advise ritual NAME SPELL..."
    example = "advise ritual Greta Sleep --confidence 95"

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseTalisman(MakeTalisman, Advice, frozen=True, kw_only=True):
    """Say what supplies to buy for a talisman, and by what means to make it."""

    usage = "advise make talisman NAME SPELL..."
    example = "advise make talisman Greta Shield --material charm"

    item: Unnamed = "a new talisman"
    confidence: Confidence = USUAL_CONFIDENCE


class AdvisePotion(MakePotion, Advice, frozen=True, kw_only=True):
    """Say what supplies to buy for a potion, and whether the laboratory or an alchemist would pay."""

    usage = "advise make potion NAME SPELL..."
    example = "advise make potion Greta Invisibility"

    item: Unnamed = "a new potion"
    confidence: Confidence = USUAL_CONFIDENCE


class AdviseCurse(MakeCurse, Advice, frozen=True, kw_only=True):
    """Say what supplies to buy for a curse, and by what means to lay it."""

    usage = "advise make curse NAME SPELL..."
    example = 'advise make curse Anselm "Bestow Curse" --on Psalter --trigger thief'

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseResume(Query, frozen=True):
    """Say what more supplies to buy for research that has been interrupted."""

    usage = "advise resume NAME"
    example = "advise resume Crispin"
    players = True
    rehearses = True

    name: Who
    confidence: Confidence = USUAL_CONFIDENCE

    def answer(self, world: World) -> Answer[Any]:
        worker = find_actor(world, self.name)
        stopped = [
            each for each in world.records.all(LibellusWork, owner=worker.id) if each.daily_cost and not each.due
        ]
        if not stopped:
            raise Refusal(f"{worker.name} has no interrupted research; `advise research` plans a new one.")
        ventures = [resumed_venture(world, stopped[0])]
        counsel = SupplyReport(
            ventures=ventures, options=[], confidence=self.confidence, coin=world.base.coin, purse=worker.purse
        )
        so_far = f"The {stopped[0].title} stopped after {count(stopped[0].worked, 'day')}."
        return counsel.advise([so_far, *resuming_notes(stopped[0])])


def _advise(world: World, work: StartWork, confidence: float) -> Answer[Any]:
    supposed = suppose_over(world, downtime_works(world, find_actor(world, work.name)))
    plan = work.plan(world)
    notes = plan.quote_lines(world)
    if len(plan.quotes) > 1 and world.refereeing:
        notes.append(f"In truth it is research {plan.terms.activity.title}, and this advice is for that.")
    counsel = SupplyReport(
        ventures=ventures_of(world, plan),
        options=list(_options(world, work, plan)),
        confidence=confidence,
        coin=world.base.coin,
        bought=hundredths(work.supplies),
        purse=plan.worker.purse,
    )
    return counsel.advise([*notes, *supposed])


def _options(world: World, work: StartWork, plan: WorkPlan) -> Iterator[Alternative]:
    worker, facility = plan.worker, plan.task.facility
    if other := other_way(world, work, plan):
        name = "with-laboratory" if other.laboratory else "without-laboratory"
        yield Alternative(name, option_title(name), ventures_of(world, other))
    if not facility or not work.uses(facility):
        return
    owned = worker.facilities.get(facility, 0)
    for needed in sorted({each.terms.facility_needed for each in ventures_of(world, plan) if each.terms.doubled}):
        worker.facilities[facility] = needed
        title = option_title(facility, world.coins(needed - owned))
        yield Alternative(facility, title, ventures_of(world, work.plan(world)), needed - owned)
    worker.facilities[facility] = owned
    for trade, wages in () if plan.helper else WAGES.items():
        retainer = world.records.add(Retainer(owner=worker.id, trade=trade))
        if (helped := work.plan(world)).helper:
            ventures = [structs.replace(venture, wages=wages) for venture in ventures_of(world, helped)]
            yield Alternative(trade, option_title(trade, world.coins(wages)), ventures)
        world.records.remove(retainer)
