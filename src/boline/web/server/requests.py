"""Who is asking: the links that a browser holds, the context of one request, and its stream of live updates."""

import hashlib
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cached_property
from operator import countOf
from typing import NamedTuple
from urllib.parse import urlencode

from msgspec import json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from boline.dice.source import EVERYONE, REFEREE, ActionDice
from boline.engine.campaign import Campaign
from boline.engine.history import entries_back
from boline.engine.permission import players_may_give
from boline.errors import Refusal
from boline.game.rulebook import Common
from boline.plugin.commands import CalculatorContext
from boline.registry import ALIASES, REGISTRY, command_named
from boline.text import fold
from boline.web.server.guards import client_of
from boline.web.server.site import PASS, Site, is_set_within, rooted, site_of
from boline.world import Character

CAMPAIGNS = "/referee/campaigns"
FORM_KEY = "_of"
NO_LINK = (
    "This browser has not opened a link to the campaign. Each browser needs the link itself, and the address of a page "
    "is not enough: if you came from a scanner or another browser, open your link or scan its code again."
)
DEAD_LINK = (
    "Your link does not work just now. The referee may have switched to another campaign or revoked the "
    "link, or its character may be out of play. Ask the referee."
)
OTHER_CAMPAIGN = "This form is from before the referee switched campaigns, so nothing was done. Reload the page."
WRONG_LINK = "Your link does not open that page."

HEARTBEAT = 15
MOST_STREAMS = 32
SAME = "event: same\ndata:\n\n"
GONE = "event: gone\ndata:\n\n"


class Role(NamedTuple):
    """What a link lets its holder be: the referee, the projector, or one character's player."""

    viewer: int
    name: str = ""
    """The character's name. It is empty for the referee and the projector."""

    @property
    def base(self) -> str:
        """The address that this role's pages are under."""
        return player_base(self.name) if self.name else rooted("/referee" if self.viewer == REFEREE else "/projector")


REFEREE_ROLE, PROJECTOR_ROLE = Role(REFEREE), Role(EVERYONE)


@dataclass(frozen=True)
class RequestContext:
    """One request, and the role in which it is made. Pages and templates call it `visit`."""

    request: Request
    site: Site
    role: Role
    borrowed: bool = False
    """Whether the referee is looking at another role's pages."""
    connection: Campaign | None = None
    """A long job's own connection to the campaign."""

    @property
    def viewer(self) -> int:
        return self.role.viewer

    @property
    def name(self) -> str:
        return self.role.name

    @property
    def refereeing(self) -> bool:
        return self.viewer == REFEREE

    @property
    def campaign(self) -> Campaign:
        return self.connection or self.site.campaign

    @cached_property
    def solo(self) -> bool:
        """Whether this is a player in solo play."""
        if not self.name:
            return False
        with self.campaign.reading(self.viewer) as world:
            return world.solo

    @cached_property
    def in_sample(self) -> bool:
        """Whether the referee is playing a sample campaign, in any role."""
        if not ((self.refereeing or self.borrowed) and self.site.has_campaign):
            return False
        with self.campaign.reading() as world:
            return world.settings.sample

    def asked(self, key: str, default: str = "") -> str:
        return self.request.query_params.get(key, default)

    def number(self, key: str) -> int:
        """A query parameter as a whole number, or 0 if it is anything else."""
        text = self.asked(key)
        return int(text) if text.isdecimal() and len(text) < 9 else 0

    def may_give(self, command: str) -> bool:
        return self.refereeing or (self.viewer != EVERYONE and players_may_give(command_named(command), solo=self.solo))

    def url(self, path: str = "/", /, **query: object) -> str:
        given = {key: value for key, value in query.items() if value not in (None, "")}
        return f"{self.role.base}{path}{'?' if given else ''}{urlencode(given, doseq=True)}"

    def command_url(self, verb: str, command: str, /, **query: object) -> str:
        """The address at which to `do` a command, or to get its `form`, `odds` or `download`."""
        return (self.post_url if verb == "do" else self.url)(f"/{verb}/{command.replace(' ', '/')}", **query)

    def post_url(self, path: str, /, **query: object) -> str:
        """The address for a form to post to. It fails if another campaign is being served by then."""
        return self.url(path, **query, **{FORM_KEY: self.site.form_key})

    def version(self, back: int = 0) -> str:
        """A digest of the last thing that this viewer was told, or of the player's act that is `back` acts ago.

        A change to a secret does not alter it.
        """
        with self.campaign.reading(self.viewer) as world:
            entries = entries_back(world, self.campaign.journal, last=-1 if back else 1, brief=True, routine=False)
            return digest(next((entry for entry in entries if not back or entry.back == back), None))


Admit = Callable[[Request], RequestContext]
"""Checks a request's link. It is called again after any wait, since the link may have been revoked meanwhile."""


def command_in_path(request: Request) -> str:
    name: str = request.path_params.get("command", "").replace("/", " ")
    return ALIASES.get(name, name)


def digest(value: object) -> str:
    return hashlib.sha256(json.encode(value, enc_hook=str)).hexdigest()[:16]


def player_base(name: str) -> str:
    """A plain ASCII path that is different for each name."""
    spelt = re.sub(r"[^a-z0-9 ]", lambda found: f"_{ord(found[0]):x}_", fold(name))
    return rooted(f"/player/{spelt.replace(' ', '-')}")


def role_of(site: Site, viewer: int | None) -> Role | None:
    """A viewer's role, or None for a character who is no longer in the campaign."""
    if viewer is None or viewer in (REFEREE, EVERYONE):
        return None if viewer is None else Role(viewer)
    with site.campaign.reading() as world:
        character = world.records.get(Character, viewer)
    return Role(viewer, character.name) if character else None


def first_address(site: Site, role: Role) -> str:
    """Where a role's link leads. In solo play the referee's leads to the lone player's pages, which show no secret."""
    if role == REFEREE_ROLE and site.has_campaign:
        with site.campaign.reading() as world:
            if Common.of(world).solo and len(party := world.store.party()) == 1:
                return f"{player_base(party[0])}/"
    return f"{role.base}/"


def roles_held(request: Request) -> list[Role]:
    """The roles whose links this browser has opened, with the referee first and the projector last."""
    site = site_of(request)
    roles = filter(None, (role_of(site, site.viewer_of(token)) for token in site.keyring.tokens(request)))
    return sorted(roles, key=lambda role: (role.viewer == EVERYONE, role.viewer))


def rules_for(site: Site, *, has_link: bool) -> CalculatorContext:
    """The base game and house rules. A stranger gets the published rules, and so learns nothing of the campaign."""
    if not (has_link and site.has_campaign):
        return CalculatorContext(REGISTRY, {}, ActionDice())
    with site.campaign.reading(EVERYONE) as world:
        return CalculatorContext.of(world)


def rules_of_browser(request: Request) -> CalculatorContext:
    return rules_for(site_of(request), has_link=bool(roles_held(request)))


def has_former_link(request: Request) -> bool:
    """Whether this browser has the referee's link to a campaign that was served before the current one."""
    site = site_of(request)
    return not site.former_tokens.isdisjoint(site.keyring.tokens(request))


def no_link_error(request: Request) -> HTTPException:
    """The response for a browser that has no working link."""
    if request.method == "GET" and has_former_link(request):
        return HTTPException(303, DEAD_LINK, {"location": rooted(CAMPAIGNS)})
    if site_of(request).keyring.tokens(request):
        return HTTPException(401, DEAD_LINK, {"refresh": "30"})  # the link may work again, so an open page retries
    return HTTPException(401, NO_LINK)


def context_of(request: Request) -> RequestContext:
    """The context for the role that the address names, if this browser may take that role."""
    site, held = site_of(request), roles_held(request)
    base, asked = request.scope["root_path"], request.query_params
    if held and request.method == "POST" and asked.get(FORM_KEY, "") not in (site.form_key, site.key):
        raise HTTPException(409, OTHER_CAMPAIGN)
    for role in held:
        if role.base == base:
            return RequestContext(request, site, role)
    if REFEREE_ROLE not in held:
        passed = site.passes.token_of(asked.get(PASS, ""), client_of(request.scope))
        if passed and passed not in site.keyring.tokens(request):
            raise HTTPException(303, NO_LINK, {"location": rooted(f"/pass/{asked[PASS]}")})
        raise HTTPException(403, WRONG_LINK) if held else no_link_error(request)
    with site.campaign.reading() as world:
        for role in (PROJECTOR_ROLE, *(Role(each.id, each.name) for each in world.records.all(Character))):
            if role.base == base:
                return RequestContext(request, site, role, borrowed=True)
    raise HTTPException(404, "No character has that page.")


def stream(request: Request, admit: Admit, state: Callable[[RequestContext], tuple[str, str]]) -> Response:
    """Server-sent events. `state` returns a version, and the event to send to a reader who lacks that version.

    With `_once`, the stream ends at once. That is how a page polls through a tunnel that holds an open stream back.
    """
    visit = admit(request)
    changes = visit.site.changes
    if countOf(changes.listeners.values(), visit.viewer) >= MOST_STREAMS:
        raise HTTPException(429, f"One link may keep {MOST_STREAMS} pages open at once. Close some.")

    async def events() -> AsyncIterator[str]:
        seen, heartbeat, woken = visit.asked("_seen"), time.monotonic(), True
        with changes.listener(visit.viewer) as listener:
            while not changes.closing:
                if woken:
                    try:
                        version, event = state(admit(request))
                    except (HTTPException, Refusal):
                        yield GONE
                        return
                    if version != seen:
                        seen = version
                        yield event
                # The heartbeat keeps its own time, so that it cannot reveal a change to a secret.
                if time.monotonic() >= heartbeat:
                    heartbeat = time.monotonic() + HEARTBEAT
                    yield SAME
                if visit.asked("_once"):
                    return
                woken = await is_set_within(listener, heartbeat - time.monotonic())

    return StreamingResponse(events(), media_type="text/event-stream")
