"""The checks and rate limits that every request must pass, and the headers that every response carries."""

import asyncio
import re
import time
from collections import Counter, OrderedDict
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from ipaddress import IPv6Address, IPv6Network
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from boline.web.server.site import FROM_STRANGER, ROOT, Site, own_path

LONGEST_QUERY = 8_000
LONGEST_WAIT = 20
SLOWEST_UPLOAD = 20_000
"""A body has `LONGEST_WAIT` seconds to arrive, and one more second for each time that this many bytes arrive."""

BURST, REQUESTS_A_SECOND = 400, 100
MOST_CLIENTS = 10_000
STRANGERS_SHARES = 3
"""A stranger is a client with no link. All strangers together get as much as this many clients."""
STRANGERS_PLACES = 50
"""How many requests a stranger may have in progress. Each holds a connection, and the players need some too."""

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_CACHING = {"vendor": "max-age=86400", "static": "no-cache"}
_REASONS = {
    400: "Boline does not answer to that host name. Use the link that it printed, or give it --public-url.",
    403: "Boline takes no requests from other sites.",
    414: f"That address is too long: the limit is {LONGEST_QUERY:,} characters.",
    429: "Too many requests at once. Wait a moment and try again.",
}


class Guard:
    """Middleware that serves the app under the site's path, and turns away unknown hosts, other sites and floods."""

    def __init__(self, app: ASGIApp, site: Site, names: Collection[str]) -> None:
        self._app = app
        self._site = site
        self._address = urlsplit(site.origin)
        self._names = {name.lower() for name in ("localhost", self._address.hostname or "localhost", *names)}
        self._limits = Limits()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                headers["cache-control"] = _CACHING.get(own_path(scope)[1:].partition("/")[0], "no-store")
                if headers.get("content-type", "").startswith("text/event-stream"):
                    headers["x-accel-buffering"] = "no"  # or nginx holds each event back
            await send(message)

        root, path = self._address.path, scope["path"]
        # A proxy may or may not have taken the root off the path.
        path = path if f"{path}/".startswith(f"{root}/") else root + path
        scope = {**scope, "site": self._site, "root_path": root, "path": path}
        request, client = HTTPConnection(scope), client_of(scope)
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        tokens = [*self._site.keyring.tokens(request), bearer, path.removeprefix(f"{root}/join/")]
        stranger = not self._site.recognises(tokens)
        earlier_root, earlier_stranger = ROOT.set(root), FROM_STRANGER.set(stranger)
        try:
            status = self._refusal(scope, client, stranger)
            answer = _turned_away(scope, status) if status else self._app
            with self._limits.strangers_place(client) if stranger else nullcontext():
                await answer(scope, receive, send_with_headers)
        finally:
            ROOT.reset(earlier_root)
            FROM_STRANGER.reset(earlier_stranger)

    def _refusal(self, scope: Scope, client: str, stranger: bool) -> int | None:
        """The status with which to turn this request away, if any."""
        headers = MutableHeaders(scope=scope)
        # A name that is not ours is how another site's script would reach a server on this machine.
        name = re.sub(r":\d*$", "", headers.get("host", "").lower()).strip("[]")
        if name not in self._names and name != scope["server"][0]:
            return 400
        if self._site.public:
            # Whatever the proxy has made of the request, this is what the browser asked for.
            scope["scheme"], headers["host"] = self._address.scheme, self._address.netloc
        if _from_another_site(scope, headers):
            return 403
        if not self._limits.admits(client, time.monotonic(), stranger=stranger):
            return 429
        return 414 if len(scope["query_string"]) > LONGEST_QUERY else None


def _from_another_site(scope: Scope, headers: Headers) -> bool:
    """Whether another site started this request. Following a link from a chat does not count."""
    own = f"{scope['scheme']}://{headers['host']}"
    following_a_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not following_a_link
    return foreign or headers.get("origin", own) != own


def _turned_away(scope: Scope, status: int) -> Response:
    headers = {"retry-after": "1", "connection": "close"} if status == 429 else None
    if scope["method"] == "POST" or is_for_api(scope):
        return JSONResponse({"ok": False, "error": _REASONS[status]}, status, headers)
    return PlainTextResponse(_REASONS[status], status, headers)


def is_for_api(scope: Scope) -> bool:
    return own_path(scope).startswith("/api/")


async def body_of(request: Request, limit: int) -> bytes:
    """The request's body, refused as soon as it is known to be over `limit` bytes."""
    too_large = HTTPException(413, f"That is too large to send: the limit is {limit // 1000:,} kB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    deadline = asyncio.get_running_loop().time() + LONGEST_WAIT
    try:
        async with asyncio.timeout_at(deadline) as timeout:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
                timeout.reschedule(deadline + len(body) / SLOWEST_UPLOAD)
    except TimeoutError:
        reason = "That took too long to arrive, so nothing was done."
        raise HTTPException(408, reason, {"connection": "close"}) from None
    return bytes(body)


def client_of(scope: Scope) -> str:
    """A client's address. An IPv6 client is known by its /64 network, since one household has a whole one."""
    try:
        six = IPv6Address(scope["client"][0])
    except ValueError:
        return str(scope["client"][0])
    return str(six.ipv4_mapped or IPv6Network((int(six), 64), strict=False))


class Allowance:
    """A rate limit: each client may make a burst of requests, and then so many a second."""

    def __init__(self, shares: int = 1) -> None:
        self._shares = shares
        self._spent: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def admits(self, client: Hashable, now: float) -> bool:
        spent, then = self._spent.pop(client, (0.0, now))
        spent = max(0.0, spent - (now - then) * REQUESTS_A_SECOND * self._shares)
        admitted = spent + 1 <= BURST * self._shares
        self._spent[client] = (spent + admitted, now)
        if len(self._spent) > MOST_CLIENTS:
            self._spent.popitem(last=False)
        return admitted


class Limits:
    """Clients with a link are counted apart, even from a stranger at the same address, and so are never crowded out."""

    def __init__(self) -> None:
        self._link_holders, self._strangers, self._crowd = Allowance(), Allowance(), Allowance(STRANGERS_SHARES)
        self._under_way = Counter[str]()

    def admits(self, client: str, now: float, *, stranger: bool) -> bool:
        if not stranger:
            return self._link_holders.admits(client, now)
        return (
            self._under_way[client] < STRANGERS_PLACES
            and self._under_way.total() < STRANGERS_PLACES * STRANGERS_SHARES
            and self._strangers.admits(client, now)
            and self._crowd.admits(None, now)
        )

    @contextmanager
    def strangers_place(self, client: str) -> Iterator[None]:
        self._under_way[client] += 1
        try:
            yield
        finally:
            self._under_way -= Counter([client])
