"""What the import commands share: the options for opening a file, and the report of what was read and changed."""

from typing import Annotated, Any, TypedDict, cast

from msgspec import Struct

from boline.errors import Refusal
from boline.exchange.reading.notes import MOST_BYTES, Notes, first_lines, quoted, some
from boline.exchange.reading.source import Source
from boline.game.names import require_findable
from boline.plugin.commands import LONGEST_NAME, Edit, about
from boline.text import capitalised, indented, join, listed, with_notes
from boline.world import World

ColumnChoices = Annotated[tuple[str, ...], about("What a column holds, as FIELD=HEADING, if its heading does not say.")]
# A record's "name" and other values, by their labels. A list is too long to share a line with the others.
Facts = dict[str, Any]


class Imported(TypedDict):
    """An import's report, with each list in full."""

    read: int
    names: list[str]
    name: str
    """The first of the `names` of the spells, tables, characters or classes that were read."""
    contents: list[str]
    """Each row, spell or character as it was read."""
    added: list[str]
    changed: list[str]
    unchanged: list[str]
    noted: list[str]
    skipped: list[str]
    preview: bool


class ImportReport(Struct):
    """What an import has read and changed so far."""

    notes: Notes
    preview: bool
    contents: list[str] = []
    added: list[str] = []
    changed: list[str] = []
    unchanged: list[str] = []

    def show(self, facts: Facts) -> None:
        """Describe a record in the preview."""
        brief, long = [], []
        for label, value in facts.items():
            if value and isinstance(value, list):
                long.append(f"{capitalised(label)}: {'; '.join(value)}")
            elif label != "name" and value not in ("", []):
                brief.append(_worded(label, "", value))
        self.contents += [with_notes(facts["name"], brief, ", "), *indented(long)]

    def compare(self, old: Facts, new: Facts) -> None:
        """List a record as added, as unchanged, or as changed in certain ways. A new record has no `old` facts."""
        if not old:
            self.added.append(new["name"])
        elif changes := [label for label in new | old if old.get(label) != new.get(label)]:
            words = [_worded(label, old.get(label, ""), new.get(label, "")) for label in changes]
            self.changed.append(f"{new['name']}: {some(words)}.")
        else:
            self.unchanged.append(new["name"])

    def tell(self, world: World, names: list[str], what: str) -> Imported:
        """Tell the referee `what` was read, such as "12 spells". Only a preview gives each list in full."""
        noted, skipped, preview = self.notes.assumed, self.notes.skipped, self.preview
        in_words = listed if preview else some

        def section(title: str, lines: list[str]) -> list[str]:
            return [f"{title}:", *indented(lines if preview else first_lines(lines))] if lines else []

        lines = [f"Read {what}.", *section("Noted", noted), *section("Skipped", skipped)]
        lines += section("As read", self.contents if preview else [])
        lines += [f"{'To be added' if preview else 'Added'}: {in_words(self.added)}."] if self.added else []
        lines += section("To be changed" if preview else "Changed", self.changed)
        lines += [f"Already as in the file: {in_words(self.unchanged)}."] if self.unchanged else []
        if preview:
            # Nobody has joined the campaign yet, and the lines above say who would.
            world.events[:] = [event for event in world.events if event.kind in ("ruling", "table")]
            lines.append("This was a preview, and nothing has changed.")
        world.tell_referee("import", join("\n", lines))
        own = {key: getattr(self, key) for key in ("contents", "added", "changed", "unchanged", "preview")}
        read = {"read": len(names), "names": names, "name": names[0], "noted": noted, "skipped": skipped}
        return cast("Imported", read | own)


def _worded(label: str, old: object, new: object) -> str:
    """A value like "level 4 (was 3)". A list is only named."""
    label = label.replace("_", " ")
    if isinstance(old, list) or isinstance(new, list):
        return label
    return (f"no {label}" if new == "" else f"{label} {new}") + ("" if old == "" else f" (was {old})")


class OnFile(Edit, frozen=True):
    """The field that Python may give by position."""

    file: Annotated[bytes, about("The file, or - for standard input.", largest=MOST_BYTES)]


class Import(OnFile, frozen=True, kw_only=True):
    filename: Annotated[str, about("What to call the file in the journal.")] = ""
    preview: Annotated[bool, about("Show all that is read, and change nothing.")] = False
    sheet: Annotated[str, about("Which sheet of a workbook, or all.")] | None = None
    encoding: Annotated[str, about("The text's encoding, like cp1251, if its letters come out wrong.")] | None = None

    def opened(self) -> tuple[Source, ImportReport]:
        source = Source(self.file, self.filename, sheet=self.sheet, encoding=self.encoding)
        return source, ImportReport(source.notes, self.preview)


def require_name(name: str) -> None:
    """Whatever is imported must be something that can be typed afterwards."""
    if len(name) > LONGEST_NAME:
        raise Refusal(f"{quoted(name)} is too long for a name; the limit is {LONGEST_NAME} characters.")
    require_findable(name)
