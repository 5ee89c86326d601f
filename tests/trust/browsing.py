"""All that the web table gives one viewer. The addresses come from the app's own routes, and from its pages' links."""

import asyncio
import html
import re
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch
from urllib.parse import unquote, urlencode

from msgspec import json
from starlette.routing import Mount, Route
from trust.chance import READERS, TakeBack, tentatively

from boline.plugin.fields import given_fields
from boline.web.app import ROUTES, make_app
from boline.web.server.requests import RequestContext
from boline.web.server.site import Site

LINKS = re.compile(r'(?:href|data-preview)="(/[^"]*)"')
MOST_LINKS = 25


def web(campaign, viewer, tries):
    """The app is called in this thread, on the campaign's own connection."""
    with campaign.reading(viewer) as world:
        # A link serves only a living player's character, and random play may have retired this one.
        if world.viewer > 0 and not world.character(world.viewer).has_player:
            return {}
        role = RequestContext(None, world.viewer, world.character(world.viewer).name if world.viewer > 0 else "")
    site = Site(campaign, "http://localhost")
    with campaign.together():
        token = campaign.access.issue(role.viewer)
    app = make_app(site)
    headers = {"host": "localhost", "cookie": f"boline-role={token}", "authorization": f"Bearer {token}"}
    with _read_once(campaign):
        seen = asyncio.run(_browse(app, headers, role.base, tries))
    assert seen[f"{role.base}/"].startswith(b"200")
    assert b"event: page" in seen[f"stream of {role.base}/"]
    assert b'"briefing"' in seen["/api/state"]
    for each in tries[::5]:
        # Only the refusals, prompts and deferrals: an act that goes through may tell the secret fairly.
        order = json.encode({"fields": given_fields(each.command), "ask": True, "key": "twin"})
        for address in (f"{role.base}/do", "/api/commands"):
            with tentatively(campaign):
                reply = asyncio.run(_ask(app, f"{address}/{each.name.replace(' ', '/')}", headers, order))
                seen[f"{address} {each}"] = None if b'"ok":true' in reply else reply
                raise TakeBack
    return seen


@contextmanager
def _read_once(campaign):
    """Hundreds of pages ask for the same records, and none of them may change one."""
    store, before = campaign.store, campaign.store.everything()
    with patch.object(store, "_read", cache(store._read)):
        yield
    assert store.everything() == before


async def _browse(app, headers, base, tries):
    seen = {}
    for address in dict.fromkeys(_addresses(_paths(ROUTES), base, tries)):
        seen[address] = await _ask(app, address, headers)
    for address in [address for address, body in seen.items() if "?" not in address and body.startswith(b"200")]:
        if address.startswith(base) and b"<main" in seen[address] and "/form/" not in address:
            seen[f"stream of {address}"] = await _ask(app, address, headers | {"accept": "text/event-stream"})
    links = {html.unescape(link) for body in seen.values() for link in LINKS.findall(body.decode(errors="replace"))}
    links = sorted(link for link in links - set(seen) if link.startswith(base))
    for link in links[:: len(links) // MOST_LINKS + 1]:
        seen[link] = await _ask(app, link, headers)
    return seen


def _paths(routes, above=""):
    for route in routes:
        if isinstance(route, Mount):
            yield from _paths(route.routes, above + route.path)
        elif isinstance(route, Route) and "GET" in route.methods:
            yield above + route.path


def _addresses(paths, base, tries):
    """Each address as it stands, and then with the fields of some of the moves."""
    queries = [(each, urlencode(given_fields(each.command), doseq=True)) for each in tries]
    for number, path in enumerate(paths):
        path = path.replace("/player/{role}", base if base.startswith("/player") else "/player/greta")
        # The open pages are given only the house rules, and cost the most to draw.
        if not path.startswith(("/player", "/projector", "/referee", "/api")) or path.endswith("openapi.json"):
            continue
        if "{command:path}" not in path:
            yield re.sub(r"\{.*?\}", "1", path)
        if not path.startswith((base, "/api")):
            continue
        for turn, (each, query) in enumerate(queries):
            if "{command:path}" in path:
                wanted = (type(each.command) in READERS) == ("/commands/" in path)
                if wanted and (turn + number) % 4 == 0:
                    yield f"{path.replace('{command:path}', each.name.replace(' ', '/'))}?{query}"
            elif each.name.split()[-1] in path or (each.name == "prepare" and "rite" in path):
                yield f"{path}?{query}"


async def _ask(app, address, headers, order=None):
    """The status, the headers and the body; of a stream, its first event."""
    path, _, query = address.partition("?")
    scope = {
        "type": "http",
        "method": "POST" if order else "GET",
        "scheme": "http",
        "path": unquote(path),
        "root_path": "",
        "query_string": query.encode(),
        "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        "server": ("localhost", 80),
        "client": ("127.0.0.1", 1),
    }
    parts, heard, unsent = [], asyncio.Event(), [order] if order else []

    async def receive():
        if unsent:
            return {"type": "http.request", "body": unsent.pop()}
        await heard.wait()
        return {"type": "http.disconnect"}

    async def send(message):
        if message["type"] == "http.response.start":
            parts.append(f"{message['status']} {message['headers']}\n".encode())
        elif not heard.is_set():
            parts.append(message["body"])
            heard.set()

    await app(scope, receive, send)
    return b"".join(parts)
