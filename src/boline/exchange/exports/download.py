"""A file as a command's answer, and whom it is for."""

from collections.abc import Iterable
from typing import TypedDict

from boline.engine.long_reply import LongReply
from boline.engine.views.history import whose_knowledge
from boline.errors import Refusal
from boline.plugin.commands import Answer
from boline.text import slug
from boline.world.world import World

SECRETS = "Referee's copy: holds secrets"

MEDIA_TYPES = {
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "toml": "application/toml",
}


class Download(TypedDict):
    """The file itself is the reply's text."""

    filename: str
    media_type: str
    secrets: bool


def download(text: str, title: str, extension: str, *, secrets: bool) -> Answer[Download]:
    return long_download([text], title, extension, secrets=secrets).whole()


def long_download(text: Iterable[str], title: str, extension: str, *, secrets: bool) -> LongReply[Download]:
    """The name is plain ASCII, so that it is safe in any header and on any disk."""
    stem = slug(title.replace("'s ", " ")).encode("ascii", "ignore").decode().strip("-") or "boline"
    filename = f"{stem}{'-secrets' if secrets else ''}.{extension}"
    return LongReply(text, {"filename": filename, "media_type": MEDIA_TYPES[extension], "secrets": secrets})


def require_referee(world: World, flag: str, given: bool) -> None:
    if given and not world.refereeing:
        raise Refusal(f"{flag} is for the referee to give.")


def whose_copy(world: World) -> str:
    return SECRETS if world.refereeing else whose_knowledge(world)
