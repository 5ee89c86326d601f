"""The whole web app as an ASGI app: its routes, its static files, opening a link, and the responses to errors."""

import asyncio
import os
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Scope

from boline.dice.source import FacesWanted
from boline.engine.campaign import Unconfirmed
from boline.errors import Forbidden, Misuse, Refusal
from boline.plugin.commands import as_plain
from boline.registry import REGISTRY
from boline.web import api, submissions
from boline.web.api import Failure, Wanted
from boline.web.pages import calculator, campaigns, forms, import_grid, panels, player, referee
from boline.web.pages.rendering import page, render, styles, words_json
from boline.web.pages.wording import phrases, render_html
from boline.web.server import requests
from boline.web.server.guards import Guard, client_of, is_for_api
from boline.web.server.requests import RequestContext, command_in_path, link_error, role_of, roles_held
from boline.web.server.site import PASS, Site, own_path, rooted, site_of
from boline.web.submissions import Stale, json_response

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".md": "text/markdown; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
}

_HEADINGS = {401: "A link is needed", 403: "Not for this link", 404: "No such page"}
_ERRORS = (HTTPException, Refusal, Unconfirmed, FacesWanted, ClientDisconnect, Exception)


class Assets(StaticFiles):
    """Static files with fixed content types. Windows' registry may call a script text, which no browser will run."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["content-type"] = CONTENT_TYPES.get(os.path.splitext(path)[1], "application/octet-stream")
        return response


async def on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    visit = request.scope.get("visit")
    status, failure = _failure(error, visit)
    if is_for_api(request.scope):
        response = json_response(as_plain(failure), status)
    elif request.method == "POST":
        said = phrases(failure.error, visit, command_in_path(request))
        response = json_response(as_plain(failure), status, phrases=said)
    else:
        response = _error_page(request, status, failure.error)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _failure(error: Exception, visit: RequestContext | None) -> tuple[int, Failure]:
    """The status and the body for an error."""
    if isinstance(error, HTTPException):
        reason = "There is nothing at this address." if error.detail == "Not Found" else error.detail
        return error.status_code, Failure(False, reason)
    if isinstance(error, Unconfirmed):
        return 428, Failure(False, error.message, unconfirmed=True)
    if isinstance(error, FacesWanted):
        purpose = REGISTRY.rolls.get(error.name, f"the {error.name} roll")
        wanted = Wanted(error.name, error.whose, error.count, error.sides, purpose, error.subject)
        version = visit.version() if visit and visit.site.has_campaign else ""
        return 428, Failure(False, f"Real dice are wanted: {error}.", wanted=wanted, version=version)
    if isinstance(error, Refusal):
        status = 400 if isinstance(error, Misuse) else 409 if isinstance(error, Stale) else 422
        overrulable = isinstance(error, Forbidden) and visit is not None and visit.refereeing
        return status, Failure(False, error.message, overrulable, isinstance(error, Stale))
    # The details go only to the terminal, since they could hold a secret.
    reason = "Boline hit an internal error. The journal shows what was saved, and the console has the details."
    return 500, Failure(False, reason)


def _error_page(request: Request, status: int, error: str) -> Response:
    try:
        roles = roles_held(request)
    except Refusal:
        roles = []
    # A character who is renamed has a new address.
    lone_player = len(roles) == 1 and roles[0].name
    if lone_player and error == requests.WRONG_LINK and own_path(request.scope).startswith("/player/"):
        return RedirectResponse(roles[0].url(), 303)
    heading = _HEADINGS.get(status, "That cannot be done")
    reason = render_html(error, command=command_in_path(request))
    return HTMLResponse(render("error.html", heading=heading, reason=reason, roles=roles), status)


async def join(request: Request) -> Response:
    """Open a link, or a pass that stands for one: keep its token in the browser, and redirect to its pages."""
    site, device, code = site_of(request), client_of(request.scope), request.path_params.get("code")
    token = site.passes.redeem(code, device) if code else request.path_params["token"]
    if role := role_of(request, token):
        # Only a player gets a pass: the projector's address is on a wall, and the referee's role is too much to risk.
        gets_a_pass = role.name and not code and "text/html" in request.headers.get("accept", "")
        address = role.url(**{PASS: site.passes.issue(token, device)}) if gets_a_pass else role.first_address()
    elif token in site.former_tokens:
        address = rooted(requests.CAMPAIGNS)
    else:
        return RedirectResponse(rooted("/no-link"), 303)  # even a dead link leaves the address bar
    response = RedirectResponse(address, 303)
    site.keyring.keep(request, response, token)
    return response


async def no_link(request: Request) -> Response:
    raise HTTPException(401, requests.DEAD_LINK)


async def home(request: Request) -> Response:
    if held := roles_held(request):
        return RedirectResponse(held[0].first_address(), 303)
    raise link_error(request)


async def systems_styles(request: Request) -> Response:
    return Response(styles(), media_type="text/css")


async def words(request: Request) -> Response:
    return Response(words_json(), media_type="application/json")


_FOR_COMMANDS = [
    Route("/do/{command:path}", submissions.do, methods=["POST"]),
    Route("/withdraw/{command:path}", submissions.withdraw, methods=["POST"]),
    Route("/grid/{command:path}", import_grid.preview, methods=["POST"]),
    Route("/download/{command:path}", submissions.download),
    Route("/odds/orders", panels.forecast_parts),
    *forms.ROUTES,
]
ROUTES: list[BaseRoute] = [
    Mount("/referee", routes=[*_FOR_COMMANDS, *referee.ROUTES, *campaigns.ROUTES]),
    Mount("/player/{role}", routes=[*_FOR_COMMANDS, *player.ROUTES]),
    Mount("/projector", routes=[page("/", referee.projector)]),
    Mount("/api", routes=api.ROUTES),
    Route("/static/systems.css", systems_styles),
    Route("/static/words.json", words),
    Mount("/static", Assets(packages=[("boline.web", "static")])),
    Mount("/vendor", Assets(packages=[("boline.web", "vendor")])),
    Route("/", home),
    Route("/join/{token}", join),
    Route("/pass/{code}", join),
    Route("/no-link", no_link),
    Route("/do/{command:path}", submissions.do, methods=["POST"]),
    *calculator.ROUTES,
    *calculator.START_ROUTES,
]


def make_app(site: Site, names: Collection[str] = ()) -> ASGIApp:
    """Build the app. It answers to the site's own host name, to `localhost`, and to any further `names`."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        watching = asyncio.create_task(site.changes.watch())
        yield
        watching.cancel()

    app = Starlette(routes=ROUTES, exception_handlers=dict.fromkeys(_ERRORS, on_error), lifespan=lifespan)
    app.add_middleware(GZipMiddleware, minimum_size=1400, compresslevel=5)
    return Guard(app, site, names)
