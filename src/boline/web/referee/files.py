"""Files in, by upload or paste, and out, by download. No path on the server is ever named."""

from starlette.requests import Request
from starlette.responses import Response

from boline.web.referee.frame import framed
from boline.web.seats import Visit
from boline.world.world import World


def files(visit: Visit, world: World) -> str:
    return framed("commands", visit, world, tasks={})


async def download(request: Request) -> Response:
    return Response()
