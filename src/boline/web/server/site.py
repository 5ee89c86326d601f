"""The running web app: its address, its campaign, its links, its long jobs, and noticing when the campaign changes."""

import asyncio
import hmac
import os
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from hashlib import sha256
from typing import Any, TypeVar, cast

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Scope

from boline.dice.source import EVERYONE, REFEREE
from boline.engine.campaign import Campaign
from boline.errors import Refusal
from boline.game.characters.rules import players
from boline.storage.connection import PATIENCE, Locked
from boline.web.server.campaigns import Campaigns, key_of

T = TypeVar("T")
Check = Callable[[], object]

ROOT = ContextVar("root", default="")
"""The path that the app is served under, such as /boline behind a proxy."""
FROM_STRANGER = ContextVar("from_stranger", default=False)
"""Whether the current request came with no link."""

COOKIE = "boline-"
COOKIE_LIFE = 400 * 24 * 3600  # the longest that browsers allow
MOST_TOKENS = 100  # each one costs a look at the campaign
PASS, PASS_LIFE = "_pass", 600

# These are in seconds. With a shorter pause, Pyodide runs the next slice ahead of the requests that are waiting.
POLL, LULL, LONGEST_DELAY, BETWEEN_PAGES = 0.25, 0.03, 0.4, 0.002
RETRY, SLICE, PAUSE = 0.01, 0.008, 0.003


class Site:
    """The state of one running web app. Hosts differ only in `campaigns`, `keyring` and `turns`."""

    def __init__(
        self,
        campaign: Campaign | None,
        origin: str,
        *,
        lan: bool = False,
        in_browser: bool = False,
        campaigns: Campaigns | None = None,
        keyring: "Keyring | None" = None,
        turns: "JobRunner | None" = None,
    ) -> None:
        self.origin = origin
        """The address that links begin with, which may have a path."""
        self.lan = lan
        self.in_browser = in_browser
        """Whether the app runs in the referee's own browser, which no link can reach."""
        self.public = origin.startswith("https:")
        self.reachable = lan or self.public
        self.campaigns = campaigns or Campaigns(os.path.dirname(campaign.file.path) if campaign else "")
        self.keyring = keyring or Keyring()
        self.jobs = turns or JobRunner()
        self.changes = Changes(lambda: self._campaign.file.revision() if self._campaign else 0)
        self.passes = Passes()
        self.last_choice = "", ""
        """The key of the last submission that chose a campaign, and the path that it chose."""
        self.former_tokens: set[str] = set()
        """The referee's tokens for the campaigns that were served before this one."""
        self._campaign = campaign
        self._previous: Campaign | None = None
        """The last campaign, kept open for any request that was waiting during the switch."""
        self._first_key = self.key = key_of(campaign.file.path) if campaign else ""
        self._in_use = {REFEREE: (secrets.token_hex(16), "")}
        """Each viewer's token and its owner, for when there is no file yet, or it is replaced by one without them."""
        self._secret = os.urandom(32)
        if campaign:
            self.campaigns.served.add(os.path.abspath(campaign.file.path))

    @property
    def has_campaign(self) -> bool:
        return self._campaign is not None

    @property
    def campaign(self) -> Campaign:
        if not self._campaign:
            raise HTTPException(409, "There is no campaign yet. The referee's link offers to start one.")
        return self._campaign

    @property
    def form_key(self) -> str:
        """What tells this campaign's forms from another's. It is empty for the first campaign to be served."""
        return "" if self.key == self._first_key else self.key

    async def switch(self, path: str) -> str:
        """Serve another campaign, and return the referee's token for it. No link is carried over."""
        if (key := key_of(path)) == self.key:
            return self._token(REFEREE)
        campaign = await self.jobs.exclusive(lambda: Campaign(path))
        try:
            await self.jobs.write(campaign, lambda: self._issue_links(campaign))
        except BaseException:
            campaign.close()
            raise
        self.former_tokens.add(self._in_use[REFEREE][0])
        if self._previous:
            self._previous.close()
        self._previous, self._campaign, self._in_use = self._campaign, campaign, {}
        self.key, self._first_key = key, self._first_key or key
        self.links()  # so that `recognises` knows every token at once
        self.former_tokens.discard(self._token(REFEREE))
        self.campaigns.served.add(os.path.abspath(campaign.file.path))
        self.campaigns.remember(campaign.file.path)
        self.changes.announce()
        return self._token(REFEREE)

    def _issue_links(self, campaign: Campaign) -> None:
        if not (self._campaign or campaign.access.token_of(REFEREE)):
            campaign.access.issue(REFEREE, self._token(REFEREE))
        Site(campaign, self.origin).links()

    def close(self) -> None:
        if self._previous:
            self._previous.close()
        if self._campaign:
            with suppress(Refusal):
                self._campaign.file.revision()  # keeps the last copy of a file that has only just been removed
            self._campaign.close()

    def link(self, viewer: int) -> str:
        return f"{self.origin}/join/{self._token(viewer)}"

    def links(self) -> dict[str, Any]:
        """The referee's link, each player's link by character name, and the projector's link."""
        if not self._campaign:
            return {"referee": self.link(REFEREE), "players": {}, "projector": None}
        with self._campaign.reading() as world:
            party = players(world)
        by_name = {character.name: self.link(character.id) for character in party}
        return {"referee": self.link(REFEREE), "players": by_name, "projector": self.link(EVERYONE)}

    def revoke(self, viewer: int) -> str:
        """End a viewer's link, and return the token of the link that replaces it."""
        with self.campaign.together():
            token = self.campaign.access.revoke(viewer)
        self._in_use[viewer] = token, self._owner(viewer)
        if viewer == REFEREE:
            self.former_tokens.clear()
        return token

    def recognises(self, tokens: Iterable[str]) -> bool:
        """Whether any token was recently valid. This does not read the file, so use it for limits, never for access."""
        return not self.former_tokens.union(token for token, _ in self._in_use.values()).isdisjoint(tokens)

    def holder_of(self, token: str) -> tuple[int, str] | None:
        """The viewer whom this token lets in, if any, and for a player the character's name."""
        if not (token.isascii() and token.isalnum()):
            return None
        if not self._campaign:
            return (REFEREE, "") if hmac.compare_digest(token, self._token(REFEREE)) else None
        holder = self._holder(token)
        # A file that has just been replaced may lack a token that is in use, which `_token` then gives it.
        for viewer, (its_token, _) in [] if holder else list(self._in_use.items()):
            if hmac.compare_digest(token, its_token) and self._token(viewer) == token:
                return self._holder(token)
        return holder

    def seed(self, submission: str) -> str:
        """A seed that gives each replay of one submission the same dice, which its sender cannot predict."""
        return hmac.new(self._secret, submission.encode(), "sha256").hexdigest()

    def _holder(self, token: str) -> tuple[int, str] | None:
        with self.campaign.file.transaction(writing=False):
            viewer = self.campaign.access.viewer_of(token)
            if viewer is None or not self.campaign.store.is_served(viewer):
                return None
            self._in_use[viewer] = token, self._owner(viewer)
            return viewer, character.name if (character := self.campaign.store.character(viewer)) else ""

    def _owner(self, viewer: int) -> str:
        """Identifies a character across files, since in another file the same id may be someone else's."""
        character = self.campaign.store.character(viewer)
        return f"{self.campaign.file.identity} {character.name}" if character else ""

    def _token(self, viewer: int) -> str:
        """A viewer's token. If the file has none, it is given the one in use, or else a new one."""
        if not self._campaign:
            return self._in_use[REFEREE][0]
        access = self._campaign.access
        with self._campaign.file.transaction(writing=False):
            token, owner = access.token_of(viewer), self._owner(viewer)
        if not token:
            earlier, earlier_owner = self._in_use.get(viewer, ("", ""))
            still_valid = earlier_owner == owner and not access.is_revoked(earlier)
            with self._campaign.together():
                token = access.token_of(viewer) or access.issue(viewer, earlier if still_valid else "")
        self._in_use[viewer] = token, owner
        return token


def site_of(request: HTTPConnection) -> Site:
    return cast("Site", request.scope["site"])


def rooted(path: str) -> str:
    """The address that a browser must use for one of the app's own paths."""
    return ROOT.get() + path


def own_path(scope: Scope) -> str:
    """The path that was asked for, without the path that the app is served under."""
    return str(scope["path"]).removeprefix(ROOT.get())


class Keyring:
    """Keeps each link's token in a cookie, so a browser can hold several. A host with no cookies subclasses this."""

    def tokens(self, request: HTTPConnection) -> list[str]:
        # Browsers send the newest last.
        return [token for name, token in request.cookies.items() if name.startswith(COOKIE)][-MOST_TOKENS:]

    def keep(self, request: HTTPConnection, response: Response, token: str) -> None:
        name, secure = COOKIE + sha256(token.encode()).hexdigest()[:8], request.url.scheme == "https"
        # A strict cookie would be withheld when a link is followed from a chat.
        response.set_cookie(name, token, COOKIE_LIFE, path=rooted("/"), secure=secure, httponly=True, samesite="lax")


class Passes:
    """Short-lived codes that hand a link from a QR scanner's browser to another browser on the same device."""

    def __init__(self) -> None:
        self._by_token: dict[str, tuple[str, str, float]] = {}

    def issue(self, token: str, device: str) -> str:
        """Make a code for this link, in place of any earlier code."""
        self._by_token[token] = (code := secrets.token_hex(8)), device, time.monotonic()
        return code

    def token_of(self, code: str, device: str) -> str:
        for token, (its_code, its_device, issued) in self._by_token.items():
            if (its_code, its_device) == (code, device) and time.monotonic() - issued < PASS_LIFE:
                return token
        return ""

    def redeem(self, code: str, device: str) -> str:
        self._by_token.pop(token := self.token_of(code, device), None)
        return token


class Changes:
    """Wakes the open pages when the campaign changes, whether through this app or in a terminal."""

    def __init__(self, revision: Callable[[], object]) -> None:
        self.closing = False
        self.listeners: dict[asyncio.Event, int] = {}
        """The event that wakes each open page, and that page's viewer."""
        self._revision = revision
        self._announced = asyncio.Event()

    def announce(self) -> None:
        self._announced.set()

    def close(self) -> None:
        self.closing = True
        for listener in self.listeners:
            listener.set()

    @contextmanager
    def listener(self, viewer: int) -> Iterator[asyncio.Event]:
        self.listeners[event := asyncio.Event()] = viewer
        try:
            yield event
        finally:
            del self.listeners[event]

    async def watch(self) -> None:
        """Poll the file even when no page is open, so that the last copy of a removed file is kept at once."""
        known = None
        while True:
            announced = await is_set_within(self._announced, POLL)
            with suppress(Refusal):  # a file that cannot be read now is tried again at the next poll
                if (revision := self._revision()) != known or announced:
                    known = revision
                    await self._wake_listeners()

    async def _wake_listeners(self) -> None:
        """Taps come first, so wait for a lull, and leave room for a tap between one page's redraw and the next."""
        deadline = time.monotonic() + LONGEST_DELAY
        while time.monotonic() < deadline and await is_set_within(self._announced, LULL):
            pass
        for listener in list(self.listeners):
            listener.set()
            await asyncio.sleep(0)
            await asyncio.sleep(BETWEEN_PAGES)


async def is_set_within(event: asyncio.Event, seconds: float) -> bool:
    """Wait for an event, and clear it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    was_set = event.is_set()
    event.clear()
    return was_set


class JobRunner:
    """Keeps locks and long jobs from blocking the one thread and connection that pages and taps share."""

    def __init__(self, run: Callable[[Callable[[], Any]], Awaitable[Any]] = run_in_threadpool) -> None:
        self._run = run
        """Runs a long job in a thread. A host with no threads just calls the job."""
        self._queue = asyncio.Lock()
        """Writes and long jobs would lock each other out, so they go in the order in which they came."""
        self._calculating = {stranger: asyncio.Lock() for stranger in (False, True)}
        self.forecasting = defaultdict[int, asyncio.Lock](asyncio.Lock)
        """A lock for each viewer, so that each link runs one forecast at a time."""
        self.switching = asyncio.Lock()
        """Held from the choice of a campaign until it is being served."""

    async def write(self, campaign: Campaign, job: Callable[[], T]) -> T:
        """Run a job as one transaction, as soon as no other connection is using the file."""
        deadline = time.monotonic() + PATIENCE
        async with self._queue:
            while True:
                try:
                    with campaign.file.transaction(writing=True, at_once=True):
                        return job()
                except Locked:
                    if time.monotonic() > deadline:
                        raise
                await asyncio.sleep(RETRY)

    async def with_own_connection(self, campaign: Campaign, job: Callable[[Campaign], T], check: Check) -> T:
        """Run a long job with a thread and a connection of its own, just as if a terminal ran it."""
        if campaign.file.db.in_transaction:
            return job(campaign)  # no other connection can see what is not yet committed

        def connected() -> T:
            with Campaign(campaign.file.path) as own:
                return job(own)

        return await self.exclusive(connected, check)

    async def exclusive(self, job: Callable[[], T], check: Check = lambda: None) -> T:
        """Run a long job that opens the file for itself, while writes wait. After its own wait, it calls `check`."""
        async with self._queue:
            check()
            return cast("T", await self._run(job))

    async def iterate(self, pieces: Iterator[T]) -> AsyncIterator[T]:
        """Yield the pieces of a long answer that no longer needs the file."""
        while (piece := await self._run(lambda: next(pieces, None))) is not None:
            yield piece

    async def calculate(self, job: Callable[[], T]) -> T:
        """Run a job that needs no campaign. All strangers share one thread, and those with links share another."""
        async with self._calculating[FROM_STRANGER.get()]:
            return cast("T", await self._run(job))


async def in_slices(steps: Generator[None, None, T]) -> T:
    """Run a long job a little at a time. A thread would slow every page, and a browser has no threads."""
    while True:
        deadline = time.monotonic() + SLICE
        try:
            while time.monotonic() < deadline:
                next(steps)
        except StopIteration as end:
            return cast("T", end.value)
        await asyncio.sleep(PAUSE)
