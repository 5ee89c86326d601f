"""What an import read, changed and skipped."""

from typing import TypedDict

from boline.common.lookup.names import require_findable
from boline.errors import Refusal
from boline.exchange.reading.notes import MOST_SHOWN, Notes, quoted, some
from boline.plugin.commands import LONGEST_NAME
from boline.world.world import World


class Imported(TypedDict):
    """The lists in full, where the words give only their beginnings."""

    added: list[str]
    changed: list[str]
    unchanged: list[str]
    noted: list[str]
    skipped: list[str]
    preview: bool


class ImportReport:
    def __init__(self, notes: Notes) -> None:
        self.read = ""
        self.added: list[str] = []
        self.changed: list[str] = []
        self.unchanged: list[str] = []
        self.assumed = notes.assumed
        self.skipped = notes.skipped

    def tell(self, world: World, *, preview: bool) -> Imported:
        lines = [f"Read {self.read}."]
        if self.added:
            lines.append(f"Added: {some(self.added)}.")
        lines += _section("Changed", self.changed)
        if self.unchanged:
            lines.append(f"Already as in the file: {some(self.unchanged)}.")
        lines += _section("Noted", self.assumed) + _section("Skipped", self.skipped)
        if preview:
            lines.append("This was a preview, and nothing has changed.")
        world.confide("import", "\n".join(lines))
        return Imported(
            added=self.added,
            changed=self.changed,
            unchanged=self.unchanged,
            noted=self.assumed,
            skipped=self.skipped,
            preview=preview,
        )


def _section(title: str, sentences: list[str]) -> list[str]:
    lines = [f"  {sentence}" for sentence in sentences[:MOST_SHOWN]]
    if len(sentences) > MOST_SHOWN:
        lines.append(f"  And {len(sentences) - MOST_SHOWN:,} more, which --json lists.")
    return [f"{title}:", *lines] if lines else []


def require_name(name: str) -> None:
    """Whatever is imported must be something that can be typed afterwards."""
    if len(name) > LONGEST_NAME:
        raise Refusal(f"{quoted(name)} is too long for a name; the limit is {LONGEST_NAME} characters.")
    require_findable(name)
