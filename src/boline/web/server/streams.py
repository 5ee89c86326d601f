"""Server-sent events: each new state of something that one viewer can see."""

import time
from collections.abc import AsyncIterator, Callable

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from boline.errors import Refusal
from boline.web.server.changes import is_set_within
from boline.web.server.seats import Admit, Visit

HEARTBEAT = 15
MOST_STREAMS = 32
SAME = "event: same\ndata:\n\n"
GONE = "event: gone\ndata:\n\n"

State = Callable[[Visit], tuple[str, str]]
"""Gives a version, and the event to send if the reader does not have it."""


def stream(request: Request, admit: Admit, state: State) -> Response:
    visit = admit(request)
    if visit.site.changes.listening_as(visit.viewer) >= MOST_STREAMS:
        raise HTTPException(429, f"One link may keep {MOST_STREAMS} pages open at once. Close some.")
    return StreamingResponse(_events(visit, admit, state), media_type="text/event-stream")


async def _events(visit: Visit, admit: Admit, state: State) -> AsyncIterator[str]:
    """The heartbeat keeps its own time, so that it cannot tell of a change to a secret."""
    changes, seen = visit.site.changes, visit.asked("_seen")
    beat, stirred = time.monotonic(), True
    with changes.listener(visit.viewer) as listener:
        while not changes.closing:
            if stirred:
                try:
                    version, event = state(admit(visit.request))
                except (HTTPException, Refusal):
                    yield GONE
                    return
                if version != seen:
                    seen = version
                    yield event
            if time.monotonic() >= beat:
                beat = time.monotonic() + HEARTBEAT
                yield SAME
            stirred = await is_set_within(listener, beat - time.monotonic())
