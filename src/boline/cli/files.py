"""The commands that start, choose, copy, check and restore campaign files."""

import os
from typing import Annotated, cast

from msgspec import structs

from boline.cli.grammar import input_file, read_file
from boline.cli.perform import Call, FileCommand, campaign_path, make_current, named_path
from boline.engine.campaign import DEFAULT_DATE, Campaign
from boline.engine.recovery import check, remarks, restore, versions
from boline.engine.reply import Reply
from boline.errors import Misuse, Refusal
from boline.exchange.calendars import LARGEST, Encoding, Sunday, Weekday, Which, read_calendar
from boline.plugin.commands import about, as_plain
from boline.registry import Systems
from boline.text import capitalised, count, fold, printable, slug
from boline.world.calendar import BUILT_IN, Calendar, full_date
from boline.world.world import BaseName

Path = Annotated[str, about("The file.", path=True)]

MOST_LISTED = 20


def file_for(title: str) -> str:
    return f"{slug(title) or 'campaign'}.boline"


class New(FileCommand, frozen=True):
    """Start a campaign, in a file named after it unless --campaign says where. It never overwrites a file."""

    usage = "new NAME..."
    example = "new Magdeburg --date 1632-03-01"

    name: Annotated[str, about("The campaign's title.")]
    date: Annotated[str, about("The first day, as year-month-day; else the calendar file's, or 1632-01-01.")] = ""
    calendar: Annotated[str, about("gregorian, julian, or a file: TOML, or Simple Calendar's.", path=True)] = (
        "gregorian"
    )
    base: Annotated[BaseName, about("The base game, for its classes, spells and coin.")] = "lotfp"
    magic: Systems = ()
    weekday: Weekday = ""
    sunday: Sunday = ""
    which: Which = ""
    encoding: Encoding = ""

    def run(self, call: Call) -> Reply:
        path = named_path(call.path) or file_for(self.name)
        calendar, date, notes = self._calendar()
        with Campaign.create(path, self.name, date, calendar, self.base, self.magic) as made, made.reading() as world:
            opening = f"{self.name} opens on {full_date(world.now, world.settings.calendar)}, in {world.base.title}."
        return Reply("\n".join([opening, *notes, make_current(path)]), {"path": path, "notes": [*map(str, notes)]})

    def _calendar(self) -> tuple[Calendar, str, list[str]]:
        options = {key: value for key in ("weekday", "sunday", "which", "encoding") if (value := getattr(self, key))}
        if (name := fold(self.calendar)) in BUILT_IN:
            if options:
                raise Misuse(f"--{next(iter(options))} is for a calendar from a file.")
            return cast("Calendar", name), self.date or DEFAULT_DATE, []
        if self.calendar != "-" and not os.path.exists(self.calendar):
            typed = printable(self.calendar)
            raise Refusal(f'--calendar takes gregorian, julian or a file, and there is no "{typed}".')
        file = read_file(self.calendar, LARGEST)
        opened = read_calendar(file, os.path.basename(self.calendar), date=self.date, **options)
        return opened.calendar, opened.date, opened.notes


class Open(FileCommand, frozen=True):
    """Make a campaign the current one."""

    usage = "open FILE"
    example = "open magdeburg.boline"

    file: Path

    def run(self, call: Call) -> Reply:
        with Campaign(self.file) as campaign, campaign.reading() as world:
            standing = f"{world.settings.title} stands at {world.date(world.now)}."
        return Reply(f"{standing}\n{make_current(self.file)}", {"path": self.file})


class Backup(FileCommand, frozen=True):
    """Copy the campaign to a new file. It is safe during play, and never overwrites."""

    usage = "backup FILE"
    example = "backup before-the-siege.boline"

    file: Path

    def run(self, call: Call) -> Reply:
        with call.open("leave") as campaign:
            campaign.file.backup(self.file)
        return Reply(f"The campaign is copied to {self.file}, secrets and all.", {"path": self.file})


class Check(FileCommand, frozen=True):
    """Look for damage in the campaign file, and say what to do about any."""

    usage = "check"

    def run(self, call: Call) -> Reply:
        return check(campaign_path(call.path))


class ImportCampaign(FileCommand, frozen=True):
    """Make a new campaign file from what `export campaign` wrote. Name the file with --campaign."""

    usage = "import campaign FILE"
    example = "import campaign magdeburg.json --campaign restored.boline"

    file: Annotated[str, about("The JSON, or - for standard input.", path=True)]

    def run(self, call: Call) -> Reply:
        from boline.exchange import archive

        with input_file(self.file) as file:
            made = archive.restore(file, lambda title: named_path(call.path) or file_for(title))
        size = f"{count(made.records, 'record')} and {count(made.entries, 'journal entry', 'journal entries')}"
        text = f"{made.title} is restored to {made.path}, with {size}. `boline open` makes it the current campaign."
        return Reply(text, structs.asdict(made))


class Versions(FileCommand, frozen=True):
    """List the earlier states that `restore` can put back: undone play, and automatic copies."""

    usage = "versions"

    all: Annotated[bool, about(f"List them all, with small undos, and not only the latest {MOST_LISTED}.")] = False

    def run(self, call: Call) -> Reply:
        path = campaign_path(call.path)
        listed = versions(path, last=None if self.all else MOST_LISTED, small_undos=self.all)
        lines = []
        for each in listed:
            kind = "a copy" if each.kind == "copy" else "undone play"
            lines += [f"{each.number:2}. {each.when}. {each.occasion} ({kind})", f"    {capitalised(each.holds)}."]
            if each.last:
                lines.append(f"    The last was: {each.last}")
        if listed and not self.all:
            lines.append("--all lists any older ones too, and every small undo.")
        advice = "`boline restore N` puts one back, and keeps the present."
        lines.append(advice if listed else "None has been kept yet.")
        return Reply("\n".join([*lines, *remarks(path)]), as_plain({"versions": listed}))


class Restore(FileCommand, frozen=True):
    """Put back a version or a backup, and keep the present as a version. It is safe while the web app is running."""

    usage = "restore VERSION"
    example = "restore 1"

    version: Annotated[str, about("A number from `versions`, or a backup's file.", path=True)]

    def run(self, call: Call) -> Reply:
        numbered = self.version.isdecimal() and len(self.version) < 10
        return restore(campaign_path(call.path), int(self.version) if numbered else self.version)
