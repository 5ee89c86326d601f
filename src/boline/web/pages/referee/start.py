"""Starting a campaign, and entering a party."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from boline.commands import command_named
from boline.engine.campaign import DEFAULT_DATE
from boline.engine.registry import REGISTRY
from boline.engine.views.briefing import briefing
from boline.engine.views.names import names_for
from boline.errors import Misuse
from boline.text import listed
from boline.web.pages.forms import controls, last_of
from boline.web.pages.referee.files import Upload
from boline.web.pages.referee.frame import framed
from boline.web.pages.rendering import render
from boline.web.pages.systems import all_pages
from boline.web.server.orders import json_response, read_order
from boline.web.server.seats import Visit, visit_to
from boline.world.world import World

_WAYS = {"new": ("name", "date", "calendar", "base"), "demo": (), "import campaign": ("file",)}
"""The commands that make a campaign, with the fields that a page may give them."""


async def start(request: Request) -> Response:
    visit = visit_to(request)
    site = visit.site
    if request.method != "POST":
        if site.founded:
            return RedirectResponse(visit.url(), 303)
        return HTMLResponse(render("referee/start.html", visit, date=DEFAULT_DATE, upload=controls(Upload)["file"]))
    way = visit.asked("by")
    if way not in _WAYS:
        raise Misuse(f"A campaign starts by {listed(_WAYS, 'or')}.")
    entries = (await read_order(request, Upload)).fields
    fields = {key: last_of(entries.get(key)) for key in _WAYS[way]}
    # A resent request finds the campaign already there.
    if site.founder and not site.founded:
        site.adopt(site.founder(way, fields))
    return json_response({"ok": True, "go": visit.url("/set-up" if way == "new" else "/")})


def set_up(visit: Visit, world: World) -> str:
    usual = {"class": "magic-user", "magic": next(iter(REGISTRY.systems))}
    return framed(
        "set-up",
        visit,
        world,
        night=briefing(world),
        titles=names_for(world, "book"),
        character=controls(command_named("character add"), world, usual),
        further=["languages", "faith", *(key for pages in all_pages() for key in pages.set_up), "role"],
        book=controls(command_named("book add"), world),
    )
