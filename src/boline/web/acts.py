"""What every seat has for every command that it may give: a form, its odds, and the place to send it."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from boline.plugin.commands import Calculation
from boline.web.downloads import download
from boline.web.forms import from_form
from boline.web.orders import carry_out, command_at, read_order, replied
from boline.web.pages import fragment, page
from boline.web.plain_form import form, odds
from boline.web.seats import NO_LINK, visit_to
from boline.web.wording import phrases


async def do(request: Request) -> Response:
    cls = command_at(request, visit_to(request))
    order = await read_order(request, cls)
    reply = await carry_out(request, visit_to, from_form(cls, order.fields), order)
    return replied(reply, phrases=phrases(reply.text, request.state.visit, cls.command()))


async def do_with_no_campaign(request: Request) -> Response:
    cls = command_at(request)
    if not issubclass(cls, Calculation):
        raise HTTPException(401, NO_LINK)
    order = await read_order(request, cls)
    reply = await carry_out(request, None, from_form(cls, order.fields), order)
    return replied(reply, phrases=phrases(reply.text, command=cls.command()))


ROUTES: list[BaseRoute] = [
    Route("/do/{command:path}", do, methods=["POST"]),
    Route("/download/{command:path}", download),
    page("/form/{command:path}", form, live=False),
    fragment("/odds/{command:path}", odds),
]
