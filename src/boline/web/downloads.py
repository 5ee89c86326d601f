"""Exports and printed matter, as files for whichever seat asks."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from boline.plugin.commands import Command
from boline.web.forms import from_query
from boline.web.orders import Order, carry_out, command_at
from boline.web.seats import visit_to

# A printed page carries its own styles and faces, and has no script.
_PRINT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; base-uri 'none'; frame-ancestors 'none'"


def gives_a_file(cls: type[Command]) -> bool:
    return cls.command().startswith(("export ", "print "))


async def download(request: Request) -> Response:
    cls = command_at(request, visit_to(request))
    if not gives_a_file(cls):
        raise HTTPException(404, f"`{cls.command()}` gives no file.")
    reply = await carry_out(request, visit_to, from_query(cls, request.query_params), Order())
    shown = reply.result["media_type"] == "text/html" and not request.query_params.get("_save")
    headers = {"content-disposition": f'{"inline" if shown else "attachment"}; filename="{reply.result["filename"]}"'}
    if shown:
        headers["content-security-policy"] = _PRINT_POLICY
    return Response(reply.text, headers=headers, media_type=reply.result["media_type"])
