"""One command as it was typed, and the commands that only a terminal has."""

import os

from msgspec import Struct

from boline.dice.source import REFEREE
from boline.engine.campaign import Campaign, Viewer
from boline.engine.reply import Reply
from boline.plugin.commands import Command

FILE_COMMANDS = {
    "new": "boline.cli.files",
    "open": "boline.cli.files",
    "backup": "boline.cli.files",
    "versions": "boline.cli.versions",
    "restore": "boline.cli.versions",
    "check": "boline.cli.files",
    "import campaign": "boline.cli.restore",
    "run": "boline.cli.script",
    "demo": "boline.cli.demo",
    "serve": "boline.cli.serve",
    "completion": "boline.cli.completion",
}


class Call(Struct, kw_only=True):
    command: Command
    odds: bool = False
    path: str = ""
    """The campaign file, if one was named."""
    viewer: Viewer = REFEREE
    force: bool = False
    faces: dict[str, list[int]] = {}
    ask: bool = False
    json: bool = False
    output: str = ""

    def has_campaign(self) -> bool:
        from boline.cli.current import named_path, remembered_path

        return bool(self.path) or os.path.isfile(named_path("") or remembered_path())

    def open(self) -> Campaign:
        from boline.cli.current import campaign_path

        return Campaign(campaign_path(self.path))


class FileCommand(Command, frozen=True):
    """Works on files of this machine, and so is never offered on the web."""

    def run(self, call: Call) -> Reply | None:
        """Gives nothing if it has done its own printing."""
        raise NotImplementedError
