"""Listing a campaign's earlier states, and putting one back."""

from typing import Annotated

from msgspec import to_builtins

from boline.cli.call import Call, FileCommand
from boline.cli.current import campaign_path
from boline.engine.reply import Reply
from boline.engine.versions import Version, remarks, restore, versions
from boline.plugin.commands import about

MOST_LISTED = 20


class Versions(FileCommand, frozen=True):
    """List the earlier states that `restore` can put back: undone play, and automatic copies."""

    usage = "versions"
    example = "versions"

    all: Annotated[bool, about(f"Every one, and not only the latest {MOST_LISTED}.")] = False

    def run(self, call: Call) -> Reply:
        path = campaign_path(call.path)
        found = versions(path, last=None if self.all else MOST_LISTED + 1)
        listed = found if self.all else found[:MOST_LISTED]
        lines = [line for version in listed for line in _lines(version)]
        if len(found) > len(listed):
            lines.append("--all lists the older ones too.")
        lines.append("`boline restore N` puts one back, and keeps the present." if found else "None has been kept yet.")
        return Reply("\n".join([*lines, *remarks(path)]), {"versions": to_builtins(listed)})


def _lines(version: Version) -> list[str]:
    kind = "a copy" if version.kind == "copy" else "undone play"
    last = [f"    The last was: {version.last}"] if version.last else []
    holds = version.holds[0].upper() + version.holds[1:]
    return [f"{version.number:2}. {version.when}. {version.occasion} ({kind})", f"    {holds}.", *last]


class Restore(FileCommand, frozen=True):
    """Put back a version or a backup, and keep the present as a version. It is safe while the table is served."""

    usage = "restore VERSION"
    example = "restore 1"

    version: Annotated[str, about("A number from `versions`, or a backup's file.", path=True)]

    def run(self, call: Call) -> Reply:
        numbered = self.version.isdecimal() and len(self.version) < 10
        return restore(campaign_path(call.path), int(self.version) if numbered else self.version)
