"""The running table: its campaign, its address, and the links that lead to it."""

import hmac
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from boline.common.lookup.characters import players
from boline.dice.source import EVERYONE, REFEREE
from boline.engine.campaign import Campaign
from boline.engine.links import character_in, is_served
from boline.errors import Refusal
from boline.web.server.changes import Changes
from boline.web.server.turns import Turns

Founder = Callable[[str, dict[str, Any]], Campaign]
"""Makes a campaign by `new`, `demo` or `import campaign`, from that command's fields, where it sees fit."""


class Site:
    def __init__(self, campaign: Campaign | None, origin: str, *, lan: bool = False, founder: Founder | None = None):
        self.origin = origin
        self.lan = lan
        self.founder = founder
        self.changes = Changes(lambda: self._campaign.file.revision() if self._campaign else 0)
        self.turns = Turns()
        self._campaign = campaign
        self._first_token = secrets.token_hex(16)
        """The referee's, until there is a campaign to keep it."""
        self._in_use: dict[int, tuple[str, str]] = {}
        """Each viewer's token and whose it is, for when a file that lacks them is put in the campaign's place."""
        self._secret = os.urandom(32)

    @property
    def founded(self) -> bool:
        return self._campaign is not None

    @property
    def campaign(self) -> Campaign:
        if not self._campaign:
            raise HTTPException(409, "There is no campaign yet. The referee's link offers to start one.")
        return self._campaign

    def adopt(self, campaign: Campaign) -> None:
        with campaign.together():
            campaign.access.issue(REFEREE, self._first_token)
        self._campaign = campaign

    def close(self) -> None:
        if self._campaign:
            with suppress(Refusal):
                self._campaign.file.revision()  # keeps the last copy of a file that has only just gone
            self._campaign.close()

    def viewer_of(self, token: str) -> int | None:
        if not (token.isascii() and token.isalnum()):
            return None
        if not self._campaign:
            return REFEREE if hmac.compare_digest(token, self._first_token) else None
        viewer = self._holder(token)
        for known, (its_token, _) in list(self._in_use.items()) if viewer is None else ():
            if hmac.compare_digest(token, its_token) and self._token(known) == token:
                return self._holder(token)
        return viewer

    def link(self, viewer: int) -> str:
        return f"{self.origin}/join/{self._token(viewer)}"

    def player_links(self) -> dict[str, str]:
        if not self._campaign:
            return {}
        with self._campaign.reading() as world:
            party = players(world)
        return {character.name: self.link(character.id) for character in party}

    def projector_link(self) -> str | None:
        return self.link(EVERYONE) if self._campaign else None

    def revoke(self, viewer: int) -> str:
        """End a viewer's link, and give the token of the one that replaces it."""
        with self.campaign.together():
            token = self.campaign.access.revoke(viewer)
        self.changes.announce()
        return token

    def seed(self, order: str) -> str:
        """The same dice for each replay of one order, which whoever chose its key cannot foresee."""
        return hmac.new(self._secret, order.encode(), "sha256").hexdigest()

    def _holder(self, token: str) -> int | None:
        with self.campaign.file.transaction(writing=False):
            viewer = self.campaign.access.viewer_of(token)
            if viewer is None or not is_served(self.campaign.shelf, viewer):
                return None
            self._in_use[viewer] = token, self._whose(viewer)
            return viewer

    def _whose(self, viewer: int) -> str:
        """In another file, a character's id may be a stranger's."""
        character = character_in(self.campaign.shelf, viewer)
        return f"{self.campaign.file.identity} {character.name}" if character else ""

    def _token(self, viewer: int) -> str:
        if not self._campaign:
            return self._first_token
        access = self._campaign.access
        with self._campaign.file.transaction(writing=False):
            token, whose = access.token_of(viewer), self._whose(viewer)
        if not token:
            earlier, was_whose = self._in_use.get(viewer, ("", ""))
            still_good = was_whose == whose and not access.is_revoked(earlier)
            with self._campaign.together():
                token = access.token_of(viewer) or access.issue(viewer, earlier if still_good else "")
        self._in_use[viewer] = token, whose
        return token


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
