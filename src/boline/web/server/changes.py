"""Noticing that the campaign has changed, here or in a terminal, and waking the open pages one at a time."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from boline.errors import Refusal

POLL = 0.25
LULL = 0.03
LONGEST_DELAY = 0.4
BREATH = 0.002


class Changes:
    def __init__(self, revision: Callable[[], object]) -> None:
        self.closing = False
        self._revision = revision
        self._listeners: dict[asyncio.Event, int] = {}
        self._stirred = asyncio.Event()

    def announce(self) -> None:
        self._stirred.set()

    def close(self) -> None:
        self.closing = True
        for listener in self._listeners:
            listener.set()

    def listening_as(self, viewer: int) -> int:
        return sum(each == viewer for each in self._listeners.values())

    @contextmanager
    def listener(self, viewer: int) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._listeners[event] = viewer
        try:
            yield event
        finally:
            del self._listeners[event]

    async def watch(self) -> None:
        known = None
        while True:
            stirred = await self._stirs_within(POLL)
            # It is looked at with no page open too, so that the last copy of a file that has gone is kept at once.
            # A file that cannot be read just now is tried again at the next poll.
            with suppress(Refusal):
                version = self._revision()
                if stirred or version != known:
                    known = version
                    await self._wake_listeners()

    async def _wake_listeners(self) -> None:
        """Taps come first: pages are redrawn in a lull, with room for a tap between each and the next."""
        deadline = time.monotonic() + LONGEST_DELAY
        while time.monotonic() < deadline and await self._stirs_within(LULL):
            pass
        for listener in list(self._listeners):
            listener.set()
            await asyncio.sleep(0)
            await asyncio.sleep(BREATH)

    async def _stirs_within(self, seconds: float) -> bool:
        return await is_set_within(self._stirred, seconds)


async def is_set_within(event: asyncio.Event, seconds: float) -> bool:
    """Wait for an event, and clear it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    was_set = event.is_set()
    event.clear()
    return was_set
