"""The parts that several roles' pages show: what is in effect, and a character's orders with their forecast."""

from itertools import islice
from typing import Any, cast

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from boline.dice.source import EVERYONE
from boline.engine.history import endings_since
from boline.errors import Refusal
from boline.game.characters.view import sheet
from boline.game.effects.rules import Effect
from boline.game.effects.view import EffectView, effect_view, endable_effects, oldest_first, seen_effects
from boline.game.names import addresses
from boline.game.orders.commands import Orders
from boline.game.orders.forecast import SeasonView, headline, share, step_lines, summary
from boline.game.orders.view import held_up, order_views
from boline.web.pages.rendering import render
from boline.web.server.requests import RequestContext, context_of, digest
from boline.web.submissions import forecast
from boline.world import Character, World
from boline.world.calendar import MINUTE, TURN

MOST_ENDED = 3
USUAL_SPAN = "3 months"


def in_effect(visit: RequestContext, world: World, most: int) -> dict[str, Any]:
    """The running effects and those just ended. Only a player's list includes effects that the referee put away."""
    seen, whole = seen_effects(world), world.viewer != EVERYONE and not world.refereeing
    listed = [each for each in seen if whole or not each.away]
    running = rows(world, listed[:most])
    # An ending is news until another turn has gone by.
    ended = list(islice(endings_since(world, world.now - TURN + 1), MOST_ENDED))
    return {"running": running, "more": len(listed[most:]), "away": len(seen) - len(listed), "ended": ended}


def rows(world: World, effects: list[Effect]) -> list[dict[str, object]]:
    """Each effect's view, whether it may end soon, and its name in a command if the viewer may end it."""
    own = oldest_first(endable_effects(world))
    named = dict(zip((each.id for each in own), addresses([each.title for each in own]), strict=True))
    views = {each.id: effect_view(world, each) for each in effects}
    return [{"view": view, "soon": _may_end_soon(view), "address": named.get(id, "")} for id, view in views.items()]


def _may_end_soon(view: EffectView) -> bool:
    least = view.seconds_left or (view.between[0] if view.between else None)
    return least is not None and least <= TURN * MINUTE


def queue(visit: RequestContext, world: World, character: Character) -> dict[str, object]:
    """A character's orders, which a page shows at once. The browser then asks for their forecast, if there is one."""
    orders, its_sheet = order_views(world, character), sheet(world, character)
    by, acts = visit.asked("by") or USUAL_SPAN, [(order.line, order.times, order.reserve) for order in orders]
    approved = all(order.state == "approved" for order in orders)
    # A page keeps its forecast until something that it depends on changes.
    key = digest([its_sheet, acts, approved, by, world.instant, world.settings.switches])
    url = visit.command_url("odds", "orders", name=character.name, by=by, key=key) if orders or its_sheet.works else ""
    note = held_up(world, character)
    return {"name": character.name, "orders": orders, "note": note, "key": key, "forecast_url": url}


async def forecast_parts(request: Request) -> Response:
    """The forecast, as pieces for the places that a page has kept for them."""
    visit = context_of(request)
    try:
        odds = await forecast(request, Orders(visit.asked("name"), visit.asked("by")))
    except Refusal as refusal:
        return HTMLResponse(render("forecast.html", visit, refusal=refusal.message))
    view = SeasonView(**cast("dict[str, Any]", odds.facts), spreads=odds.spreads)
    days = [step.ends.late for step in view.steps if step.ends]
    # The bars run to the date that was asked about, unless it is so far off that it would squeeze them.
    if view.by and any(view.by.days <= 2 * day.days for day in days):
        days.append(view.by)
    horizon = max(days, key=lambda day: day.days, default=None)
    words = {"share": share(view.complete, view.plays), "headline": headline(view), "summary": summary(view)}
    return HTMLResponse(render("forecast.html", visit, season=view, horizon=horizon, step_lines=step_lines, **words))
