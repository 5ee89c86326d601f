"""Who is asking: the links that a browser holds, the context of one request, and its stream of live updates."""

import hashlib
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cached_property
from operator import countOf
from urllib.parse import urlencode

from msgspec import json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from boline.dice.source import EVERYONE, REFEREE
from boline.engine.campaign import Campaign
from boline.engine.history import entries_back
from boline.engine.permission import players_may_give
from boline.errors import Refusal
from boline.game.rulebook import Common
from boline.plugin.commands import Calculation, CalculatorContext, Command
from boline.registry import ALIASES, COMMANDS, calculator_rules, command_named
from boline.text import fold, printable, say, suggestion
from boline.web.server.guards import client_of, is_for_api
from boline.web.server.site import PASS, Site, is_set_within, own_path, rooted, site_of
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
NO_TOKEN = 'This needs the header "Authorization: Bearer TOKEN", with the last part of a link that is not revoked.'
WRONG_LINK = "Your link does not open that page."

HEARTBEAT = 15
MOST_STREAMS = 32
SAME = "event: same\ndata:\n\n"
GONE = "event: gone\ndata:\n\n"


@dataclass(frozen=True)
class RequestContext:
    """One request in one role: the referee, the projector or a character's player. Pages call it `visit`."""

    request: Request
    viewer: int
    name: str = ""
    """The character's name. It is empty for the referee and the projector."""
    borrowed: bool = False
    """Whether the referee is looking at another role's pages."""
    connection: Campaign | None = None
    """A long job's own connection to the campaign."""

    @property
    def site(self) -> Site:
        return site_of(self.request)

    @property
    def base(self) -> str:
        """The address that this role's pages are under."""
        return player_base(self.name) if self.name else rooted("/referee" if self.refereeing else "/projector")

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
        return f"{self.base}{path}{'?' if given else ''}{urlencode(given, doseq=True)}"

    def command_url(self, verb: str, command: str, /, **query: object) -> str:
        """The address at which to `do` a command, or to get its `form`, `odds` or `download`."""
        return (self.post_url if verb == "do" else self.url)(f"/{verb}/{command.replace(' ', '/')}", **query)

    def post_url(self, path: str, /, **query: object) -> str:
        """The address for a form to post to. It fails if another campaign is being served by then."""
        return self.url(path, **query, **{FORM_KEY: self.site.form_key})

    def first_address(self) -> str:
        """Where the link leads. In solo play the referee's leads to the lone player's pages, which show no secret."""
        if self.refereeing and self.site.has_campaign:
            with self.campaign.reading() as world:
                if Common.of(world).solo and len(party := world.store.party()) == 1:
                    return f"{player_base(party[0])}/"
        return self.url()

    def version(self, back: int = 0) -> str:
        """A digest of the last thing that this viewer was told, or of the player's act that is `back` acts ago.

        A change to a secret does not alter it.
        """
        with self.campaign.reading(self.viewer) as world:
            entries = entries_back(world, last=-1 if back else 1, brief=True, routine=False)
            return digest(next((entry for entry in entries if not back or entry.back == back), None))


def command_in_path(request: Request) -> str:
    name: str = request.path_params.get("command", "").replace("/", " ")
    return ALIASES.get(name, name)


def command_at(request: Request, visit: RequestContext | None = None) -> type[Command]:
    """The command that the address names, if the sender may give it. Outside a role's pages, anyone may calculate."""
    name = command_in_path(request)
    if name not in COMMANDS:
        raise HTTPException(404, f'There is no command "{printable(name[:60])}".{suggestion(name[:60], COMMANDS)}')
    cls = command_named(name)
    if issubclass(cls, Calculation) and own_path(request.scope).startswith(("/api/", "/do/")):
        return cls
    visit = visit or context_of(request)
    if not (visit.refereeing or players_may_give(cls, solo=visit.solo)):
        raise HTTPException(403, say("`{}` is for the referee.", name))
    return cls


def digest(value: object) -> str:
    return hashlib.sha256(json.encode(value, enc_hook=str)).hexdigest()[:16]


def player_base(name: str) -> str:
    """A plain ASCII path that is different for each name."""
    spelt = re.sub(r"[^a-z0-9 ]", lambda found: f"_{ord(found[0]):x}_", fold(name))
    return rooted(f"/player/{spelt.replace(' ', '-')}")


def role_of(request: Request, token: str) -> RequestContext | None:
    """The role that a link's token gives, if it works."""
    holder = site_of(request).holder_of(token)
    return RequestContext(request, *holder) if holder else None


def roles_held(request: Request) -> list[RequestContext]:
    """The roles whose links this browser has opened, with the referee first and the projector last."""
    roles = filter(None, (role_of(request, token) for token in site_of(request).keyring.tokens(request)))
    return sorted(roles, key=lambda role: (role.viewer == EVERYONE, role.viewer))


def rules_for(request: Request) -> CalculatorContext:
    """The base game and house rules. A stranger gets the published rules, and so learns nothing of the campaign."""
    site, is_bot = site_of(request), is_for_api(request.scope)
    # A dead token is refused, so that a bot cannot mistake the published rules for its campaign's.
    has_link = ("authorization" in request.headers and context_of(request)) if is_bot else roles_held(request)
    if not (has_link and site.has_campaign):
        return calculator_rules()
    with site.campaign.reading(EVERYONE) as world:
        return calculator_rules(world)


def has_former_link(request: Request) -> bool:
    """Whether this browser has the referee's link to a campaign that was served before the current one."""
    site = site_of(request)
    return not site.former_tokens.isdisjoint(site.keyring.tokens(request))


def link_error(request: Request) -> HTTPException:
    """The response for a browser that has no link to the page that it asks for."""
    if roles_held(request):
        return HTTPException(403, WRONG_LINK)
    if request.method == "GET" and has_former_link(request):
        return HTTPException(303, DEAD_LINK, {"location": rooted(CAMPAIGNS)})
    if site_of(request).keyring.tokens(request):
        return HTTPException(401, DEAD_LINK, {"refresh": "30"})  # the link may work again, so an open page retries
    return HTTPException(401, NO_LINK)


def context_of(request: Request) -> RequestContext:
    """Check a request's link. Call it again after any wait, since the link may have been revoked meanwhile."""
    visit = _context_of_bot(request) if is_for_api(request.scope) else _context_of_browser(request)
    request.scope["visit"] = visit  # so that a reply or an error can be worded for this role
    return visit


def _context_of_bot(request: Request) -> RequestContext:
    """The context for the link whose token is in the Authorization header."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if not (visit := role_of(request, token.strip()) if scheme.lower() == "bearer" else None):
        raise HTTPException(401, NO_TOKEN, {"www-authenticate": "Bearer"})
    if not (name := visit.asked("as")):
        return visit
    if not visit.refereeing:
        raise HTTPException(403, '"as" is for the referee.')
    with visit.campaign.reading(name) as world:
        return RequestContext(request, world.viewer, world.character(world.viewer).name, borrowed=True)


def _context_of_browser(request: Request) -> RequestContext:
    """The context for the role that the address names, if this browser may take that role."""
    site, held = site_of(request), roles_held(request)
    base, asked = request.scope["root_path"], request.query_params
    if held and request.method == "POST" and asked.get(FORM_KEY, "") not in (site.form_key, site.key):
        raise HTTPException(409, OTHER_CAMPAIGN)
    for role in held:
        if role.base == base:
            return role
    if not any(role.refereeing for role in held):
        passed = site.passes.token_of(asked.get(PASS, ""), client_of(request.scope))
        if passed and passed not in site.keyring.tokens(request):
            raise HTTPException(303, NO_LINK, {"location": rooted(f"/pass/{asked[PASS]}")})
        raise link_error(request)
    with site.campaign.reading() as world:
        for viewer, name in [(EVERYONE, ""), *((each.id, each.name) for each in world.records.all(Character))]:
            if (role := RequestContext(request, viewer, name, borrowed=True)).base == base:
                return role
    raise HTTPException(404, "No character has that page.")


def stream(request: Request, kind: str, state: Callable[[RequestContext], tuple[str, object]]) -> Response:
    """Server-sent events of one kind. `state` returns a version, and the data for a reader who lacks that version.

    With `_once`, the stream ends at once. That is how a page polls through a tunnel that holds an open stream back.
    """
    try:
        visit = context_of(request)
    except HTTPException:
        if "_seen" not in request.query_params:
            raise
        # A page's script cannot read the status of a stream, so it is told within one.
        return Response(GONE, media_type="text/event-stream")
    changes = visit.site.changes
    if countOf(changes.listeners.values(), visit.viewer) >= MOST_STREAMS:
        raise HTTPException(429, f"One link may keep {MOST_STREAMS} pages open at once. Close some.")

    async def events() -> AsyncIterator[str]:
        seen, heartbeat, woken = visit.asked("_seen"), time.monotonic(), True
        with changes.listener(visit.viewer) as listener:
            while not changes.closing:
                if woken:
                    try:
                        version, data = state(context_of(request))
                    except (HTTPException, Refusal):
                        yield GONE
                        return
                    if version != seen:
                        seen = version
                        yield f"event: {kind}\ndata: {json.encode(data, enc_hook=str).decode()}\n\n"
                # The heartbeat keeps its own time, so that it cannot reveal a change to a secret.
                if time.monotonic() >= heartbeat:
                    heartbeat = time.monotonic() + HEARTBEAT
                    yield SAME
                if visit.asked("_once"):
                    return
                woken = await is_set_within(listener, heartbeat - time.monotonic())

    return StreamingResponse(events(), media_type="text/event-stream")
