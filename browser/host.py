"""The web app under a host that has no sockets, cookies or threads. `page/worker.js` brings it each request."""

import asyncio
import sys
import traceback
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from jinja2 import FileSystemBytecodeCache
from msgspec import json
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Message

from boline.dice.source import REFEREE
from boline.engine.campaign import Campaign
from boline.errors import Refusal
from boline.web.app import make_app
from boline.web.pages.rendering import TEMPLATES
from boline.web.server.campaigns import ENDING, Campaigns, key_of
from boline.web.server.site import JobRunner, Keyring, Site, site_of

T = TypeVar("T")

IMPORTERS = ("chardet", "python_calamine")
"""Packages that are fetched only when they are wanted."""
SAVES_AT = 24
"""Where SQLite's header counts the transactions that have changed a file."""

Emit = Callable[[int, str, bytes, bool], Awaitable[None]]
"""Takes an answer's status, its headers as JSON, the next of its body, and whether there is more."""

TEMPLATES.bytecode_cache = FileSystemBytecodeCache(str(Path(__file__).with_name("compiled")))


class BrowsersCampaigns(Campaigns):
    def __init__(self, folder: str) -> None:
        super().__init__(folder, _build_sample)
        self._note = Path(folder, "playing")

    def remember(self, path: str) -> None:
        self._note.write_text(path, "utf-8")

    def last_played(self) -> Campaign | None:
        """If it cannot be played, the referee comes to the list, and choosing it there says why."""
        with suppress(FileNotFoundError, Refusal), ExitStack() as unplayable:
            campaign = unplayable.enter_context(Campaign(self._note.read_text("utf-8")))
            campaign.file.require_writable()
            unplayable.pop_all()
            return campaign
        return None


class OnlyTheReferee(Keyring):
    """Nobody else can reach this app."""

    def tokens(self, request: HTTPConnection) -> list[str]:
        return [site_of(request).link(REFEREE).rpartition("/")[2]]

    def keep(self, request: HTTPConnection, response: Response, token: str) -> None:
        pass


class Unfetched:
    """The last of the finders, which is asked only for what is not there."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in IMPORTERS:
            raise Refusal(
                "The reader for this kind of file could not be fetched. Try again with a network, "
                "and take any new version of Boline that is offered. CSV in UTF-8 needs no reader."
            )


def _build_sample(path: str, magic: str) -> None:
    from boline.cli.script import build_demo

    build_demo(path, magic)


async def _at_once(job: Callable[[], T]) -> T:
    return job()


class Host:
    def __init__(self, address: str, folder: str, resume: bool) -> None:
        sys.meta_path.append(Unfetched())
        campaigns = BrowsersCampaigns(folder)
        self._address = urlsplit(address)
        self._site = Site(
            campaigns.last_played() if resume else None,
            address,
            in_browser=True,
            campaigns=campaigns,
            keyring=OnlyTheReferee(),
            turns=JobRunner(_at_once),
        )
        self._app = make_app(self._site)
        self._watching = asyncio.ensure_future(self._site.changes.watch())
        self._answering: dict[str, asyncio.Future[None]] = {}

    def standing(self, key: str = "") -> str:
        """As JSON, what shows how much play is not yet saved to a file: for one campaign, or else the current one."""
        site = self._site
        paths = list(Path(site.campaigns.folder).glob(f"*{ENDING}"))
        files = {
            "saved": {path.name: path.stat().st_mtime for path in paths},
            "keys": {path.name: key_of(str(path)) for path in paths},
        }
        if not (key or site.has_campaign):
            return json.encode(files).decode()
        path = Path(site.campaigns.path_of(key) if key else site.campaign.file.path)
        with path.open("rb", buffering=0) as file:
            saves = int.from_bytes(file.read(SAVES_AT + 4)[SAVES_AT:])
        acts = None if key else site.campaign.journal.head
        return json.encode({**files, "name": path.name, "saves": saves, "acts": acts}).decode()

    def answer(self, id: str, method: str, url: str, accept: str, body: memoryview, emit: Emit) -> None:
        root, asked = self._address.path, urlsplit(url)
        scope = {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.4"},  # so that a stream needs no listener for its end
            "method": method,
            "scheme": self._address.scheme,
            "path": root + unquote(asked.path.removeprefix(root)),
            "query_string": asked.query.encode(),
            "headers": [(b"host", self._address.netloc.encode()), (b"accept", accept.encode())],
            "client": ("browser", 0),
            "server": (self._address.hostname, self._address.port),
        }
        start: Message = {}

        async def receive() -> Message:
            return {"type": "http.request", "body": bytes(body)}

        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message)
                return
            headers = {name.decode(): value.decode("latin-1") for name, value in start["headers"]}
            # Here the app is shown in the page's frame.
            policy = headers["content-security-policy"].replace("frame-ancestors 'none'", "frame-ancestors 'self'")
            told = json.encode(headers | {"content-security-policy": policy}).decode()
            await emit(start["status"], told, bytes(message.get("body", b"")), message.get("more_body", False))

        async def serve() -> None:
            try:
                await self._app(scope, receive, send)
            except Exception:
                traceback.print_exc()  # to the browser's console
            finally:
                del self._answering[id]

        self._answering[id] = asyncio.ensure_future(serve())

    def hang_up(self, id: str) -> None:
        if id in self._answering:
            self._answering[id].cancel()
