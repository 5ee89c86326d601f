"""Starting a campaign, and entering a party."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from boline.commands import command_named
from boline.table.campaign import DEFAULT_DATE
from boline.table.views.briefing import briefing
from boline.table.views.names import names_for
from boline.web.forms import controls
from boline.web.orders import json_response, read_order
from boline.web.referee.frame import framed
from boline.web.rendering import render
from boline.web.seats import Visit, visit_to
from boline.world.world import World


async def start(request: Request) -> Response:
    visit = visit_to(request)
    site = visit.site
    if request.method != "POST":
        if site.founded:
            return RedirectResponse(visit.url(), 303)
        return HTMLResponse(render("referee/start.html", visit, date=DEFAULT_DATE))
    order = await read_order(request)
    fields = {
        key: values[-1] if values and isinstance(values, list) else values for key, values in order.fields.items()
    }
    sample = "sample" in fields
    # A resent request finds the campaign already there.
    if site.founder and not site.founded:
        site.adopt(site.founder(None if sample else fields))
    return json_response({"ok": True, "go": visit.url("/" if sample else "/set-up")})


def set_up(visit: Visit, world: World) -> str:
    return framed(
        "set-up",
        visit,
        world,
        night=briefing(world),
        titles=names_for(world, "book"),
        character=controls(command_named("character add"), world, {"class": "magic-user", "magic": "libellus"}),
        book=controls(command_named("book add"), world),
    )
