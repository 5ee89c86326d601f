"""Files in, by upload or paste, and out. No request ever names a path on this machine."""

import os
from typing import Annotated

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from boline.commands import COMMANDS, command_named
from boline.common.lookup.characters import players
from boline.exchange.archive import restore
from boline.plugin.commands import Command, about
from boline.text import slug
from boline.web.pages.acts import told
from boline.web.pages.forms import controls, from_form, help_of
from boline.web.pages.referee.frame import framed
from boline.web.server.orders import read_order
from boline.web.server.seats import Visit, visit_to
from boline.world.classes import spell_list
from boline.world.world import World


class Upload(Command, frozen=True):
    """A campaign's JSON, to become a new campaign file."""

    usage = "import campaign FILE"
    example = "import campaign magdeburg.json"

    file: Annotated[bytes, about("What Export campaign gave.", largest=100 * 2**20)]
    filename: str = ""


def files(visit: Visit, world: World) -> str:
    def starting(word: str) -> dict[str, str]:
        return {name: help_of(command_named(name), world) for name in COMMANDS if name.startswith(f"{word} ")}

    groups = {word: starting(word) for word in ("import", "print", "export")}
    party = {character.name: bool(spell_list(world, character)) for character in players(world)}
    return framed("files", visit, world, groups=groups, party=party, upload=controls(Upload)["file"])


async def restore_beside(request: Request) -> Response:
    """The campaign that is being served stays as it is."""
    folder = os.path.dirname(os.path.abspath(visit_to(request).campaign.file.path))

    def free_path(title: str) -> str:
        number = 1
        while os.path.lexists(path := os.path.join(folder, f"{slug(title) or 'campaign'}-restored-{number}.boline")):
            number += 1
        return path

    upload = from_form(Upload, (await read_order(request, Upload)).fields)
    made = await run_in_threadpool(restore, upload.file, free_path)
    text = f"{made.title} is restored to {made.path}.\nTo play it, run `boline open` on that file, then `boline serve`."
    return told(text)
