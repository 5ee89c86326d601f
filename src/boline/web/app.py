"""The whole site, put together."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from boline.web import acts, api, calculator, joining, player, projector, referee
from boline.web.assets import Assets
from boline.web.failures import HANDLERS
from boline.web.guards import Guard
from boline.web.site import Site
from boline.web.systems import styles


def make_app(site: Site) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        watching = asyncio.create_task(site.changes.watch())
        yield
        watching.cancel()

    app = Starlette(
        routes=[
            Mount("/referee", routes=[*acts.ROUTES, *referee.ROUTES]),
            Mount("/player/{seat}", routes=[*acts.ROUTES, *player.ROUTES]),
            Mount("/projector", routes=projector.ROUTES),
            Mount("/api", routes=api.ROUTES),
            Route("/static/systems.css", lambda _: Response(styles(), media_type="text/css")),
            Mount("/static", Assets("static")),
            Mount("/vendor", Assets("vendor")),
            Route("/", joining.home),
            Route("/join/{token}", joining.join),
            Route("/no-link", joining.no_link),
            Route("/do/{command:path}", acts.do_with_no_campaign, methods=["POST"]),
            *calculator.ROUTES,
        ],
        middleware=[Middleware(GZipMiddleware, minimum_size=1400, compresslevel=5)],
        exception_handlers=HANDLERS,
        lifespan=lifespan,
    )
    app.state.site = site
    machine = socket.gethostname().removesuffix(".local")
    return Guard(app, ["localhost", *([machine, f"{machine}.local"] if site.lan else [])])
