"""The commands that import, export and change the campaign's calendar, and the readers of files and typed months."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from msgspec import structs

from boline.engine.campaign import DEFAULT_DATE
from boline.errors import Refusal
from boline.exchange.calendars.formats import Opening, ReadCalendar, as_toml, from_export, from_keys, keys_of, opening
from boline.exchange.exports.files import Download, download
from boline.exchange.reading.notes import quoted
from boline.exchange.reading.source import Source, toml_in
from boline.plugin.commands import Answer, Edit, Query, about
from boline.plugin.fields import given_fields
from boline.text import fold, join, say
from boline.world import World
from boline.world.calendar import DAY, LONGEST_NAME, YEAR, CalendarRules, Month, full_date, rules_of

_MONTH_LINE = r"""(?ix)
    (?:[-*•]\ | \d+[.)]\ ?)?              # a bullet, or a number in a list
    (.*?[^\s,:(=–—-])                     # the name
    (?!(?<=\d)(?:[-–—]|\ ?\(\d+\)))       # "Thaw 28-29" and "Thaw 28 (29)" are not months called "Thaw 28"
    [\s,:(=–—-]+ (\d{1,9}) (?:\ ?/\ ?(\d{1,9}))? (?:\ days?)? \)?
    (?:[\s,(–—-]+ (festival) \)?)? [.,;]?"""
_BETWEEN_MONTHS = r"""(?ix)
    \n | (?:(?<=[\d)])|(?<=day)|(?<=days)|(?<=festival)) [,;]\ * (?=[^\W\d]|\d+[.)]\ ?[^\W\d])
    (?!festival\W*(?:[,;\n]|$))"""
_FILE_ONLY_KEYS = ("in-week", "first-day", "starts-on")
_TOML_ADVICE = 'Words and dates go in quotes, like date = "1492-01-30", and each month has a comma after its {braces}.'

LARGEST = 20 * 2**20
_KEYS = ("name", "months", "weekdays", "leap-every", "leap-from", "era")

Weekday = Annotated[str, about("That day's weekday, in a calendar of your own.")]
Sunday = Annotated[str, about("The weekday that stands for Sunday, in a calendar of your own.")]
Which = Annotated[str, about("Which calendar, if a Simple Calendar export holds several.")]
Encoding = Annotated[str, about("The calendar file's encoding, like cp1251, if its letters come out wrong.")]


def month_lines(months: Iterable[Month]) -> str:
    """The months as a referee would type them, one to a line."""
    lines = []
    for month in months:
        leap = "" if month.leap_days is None else f"/{month.leap_days}"
        lines.append(f"{month.name} {month.days}{leap}{' festival' if month.festival else ''}")
    return join("\n", lines)


def _read_months(text: str, present: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The TOML keys of each typed month. Keys that cannot be typed are kept from the `present` month of that name."""
    kept, months = {fold(month["name"]): month for month in present}, []
    for line in filter(None, (" ".join(typed.split()) for typed in re.split(_BETWEEN_MONTHS, text))):
        if len(line) > 200 or not (found := re.fullmatch(_MONTH_LINE, line)):
            raise Refusal(
                f"{quoted(line)} is not a month and its days. Write each like Thaw 30; Frost 28/29, if a leap year "
                "changes it; or Yule 1 festival."
            )
        name, days, leap_days, festival = found.groups()
        month = {key: value for key, value in kept.get(fold(name), {}).items() if key in _FILE_ONLY_KEYS}
        months.append(month | {"name": name, "days": days, "leap-days": leap_days, "festival": bool(festival)})
    return months


def read_calendar(
    file: bytes,
    filename: str = "",
    *,
    date: str = "",
    weekday: str = "",
    sunday: str = "",
    which: str = "",
    encoding: str = "",
) -> Opening:
    """Boline's own TOML or a Simple Calendar export, with the date on which it opens, for `Campaign.create`."""
    return opening(_read_file(file, filename, which, encoding), date, weekday, sunday)


def _read_file(file: bytes, filename: str, which: str, encoding: str) -> ReadCalendar:
    source = Source(file, filename, encoding=encoding or None)
    words = re.findall(r"[^\W_]+", os.path.splitext(filename)[0])
    name = " ".join(word.capitalize() for word in words if word.lower() != "calendar")[:60] or "campaign's"
    if source.is_json:
        read = from_export(source.json(), name, which)
    elif which:
        raise Refusal(say("--which is for a Simple Calendar export, and this file is not one."))
    else:
        read = from_keys(toml_in(source, "calendar", _TOML_ADVICE), name)
    for sentence in source.notes.assumed:
        read.notes.assume(sentence)
    return read


class ExportCalendar(Query, frozen=True):
    """Export the calendar and today's date, as TOML that `import calendar` and `new` read."""

    usage = "export calendar"
    players = True

    def answer(self, world: World) -> Answer[Download]:
        text = as_toml(rules_of(world.settings.calendar), world.now // DAY)
        return download(text, f"{world.settings.title} calendar", "toml", secrets=False)


class CalendarRead(TypedDict):
    date: str
    long_date: str
    weekday: str
    notes: list[str]
    preview: bool


class CalendarEdit(Edit, frozen=True, kw_only=True):
    date: Annotated[str, about("Today's date in the new calendar, if it should change.")] = ""
    weekday: Weekday = ""
    sunday: Sunday = ""
    preview: Annotated[bool, about("Say what would change, and change nothing.")] = False

    def switch_to(self, world: World, read: ReadCalendar) -> CalendarRead:
        """Make this the campaign's calendar. A correction keeps today's date and weekday, unless others are given."""
        old, today, new = rules_of(world.settings.calendar), world.now // DAY, read.rules
        was, is_first = full_date(world.now, old), _is_first_calendar(world, new)
        is_another = is_first or (bool(read.date) and old.name != new.name)
        date = self.date or (read.date if is_first else _date_kept(old, today, read, is_another))
        weekday, sunday = self.weekday, self.sunday
        if not is_another:
            day = new.read(date, this_year=old.date_of(today)[0])
            date, is_files_day = new.in_digits(day), bool(read.date) and new.read(read.date) == day
            sunday = sunday or read.sunday or _same_weekday(old, old.sunday, new)
            # A file that is dated today may say what today's weekday is, and so may a month that always starts on one.
            month = new.months[new.date_of(new.into_week(day))[1]]
            if not ((is_files_day and (read.weekday or read.counted)) or month.starts_on):
                weekday = weekday or _same_weekday(old, old.weekday(old.into_week(today)), new)
        opened = opening(read, date, weekday, sunday)
        rules, notes = opened.calendar, opened.notes
        if not self.date and read.date and new.read(read.date) != new.read(date):
            notes.insert(0, say("Today keeps its date; for the file's, give --date {}.", read.date))
        # Today keeps its day number, so that everything under way still has as long to run.
        rules = world.settings.calendar = structs.replace(rules, epoch=rules.epoch + today - rules.read(opened.date))
        now = full_date(world.now, rules)
        before = "" if is_first or was == now else f"; it was {was}"
        world.announce("calendar", f"By the {rules.name} calendar, today is {now}{before}.")
        if lines := [*notes, "This is a preview, and nothing is kept."] if self.preview else notes:
            world.tell_referee("import", join("\n", lines))
        return CalendarRead(
            date=opened.date,
            long_date=rules.in_words(today),
            weekday=rules.weekday(today),
            notes=notes,
            preview=self.preview,
        )


def _is_first_calendar(world: World, new: CalendarRules) -> bool:
    """Whether a campaign that was started with no date, and has not been played, is being given months of its own."""
    old = rules_of(world.settings.calendar)
    is_unplayed = old.in_digits(world.now // DAY) == DEFAULT_DATE and not (world.clock.waited or world.store.last_id())
    return is_unplayed and isinstance(world.settings.calendar, str) and new.months != old.months


def _date_kept(old: CalendarRules, today: int, read: ReadCalendar, is_another: bool) -> str:
    """Today's date in the new calendar: by its month's name, or by its place if the months were only renamed."""
    new = read.rules
    # The era is left off, for that may be what was corrected.
    dates = [structs.replace(old, era=YEAR).in_words(today)]
    if not is_another and [month.days for month in old.months] == [month.days for month in new.months]:
        dates.append(old.in_digits(today))
    for date in dates:
        with suppress(Refusal):
            return new.in_digits(new.read(date))
    if is_another:
        return read.date
    raise Refusal(
        say("Today is {}, which that calendar does not have; give today's date with --date.", old.in_words(today))
    )


def _same_weekday(old: CalendarRules, name: str, new: CalendarRules) -> str:
    """The new calendar's weekday of the same name, or in the same place if the days were only renamed; or else ""."""
    if name in new.weekdays:
        return name
    return new.weekdays[old.weekdays.index(name)] if len(old.weekdays) == len(new.weekdays) else ""


class ImportCalendar(CalendarEdit, frozen=True):
    """Switch to another calendar, or a corrected one, from TOML or a Simple Calendar export. No time passes."""

    usage = "import calendar FILE"
    example = "import calendar realm.toml"
    phrase = "import a calendar"

    file: Annotated[bytes, about("The file, or - for standard input.", largest=LARGEST)]
    filename: Annotated[str, about("What to call the file in the journal.")] = ""
    which: Which = ""
    encoding: Encoding = ""

    def play(self, world: World) -> CalendarRead:
        return self.switch_to(world, _read_file(self.file, self.filename, self.which, self.encoding))


class ChangeCalendar(CalendarEdit, frozen=True, kw_only=True):
    """Correct the campaign's calendar, or write one of your own. Anything not given stays, and no time passes."""

    usage = "calendar change"
    example = 'calendar change --months "Thaw 30, Yule 1/2 festival, Frost 30" --leap-every 4 --date 812-01-01'

    name: Annotated[str, about("What the calendar is called.")] = ""
    months: Annotated[str, about("In order, like Thaw 30, Frost 28/29 or Yule 1 festival.", prose=True)] = ""
    weekdays: Annotated[tuple[str, ...], about("The days of the week, in order.")] = ()
    leap_every: Annotated[tuple[int, ...], about("Years between leap years, like 4 or 4,100,400.", 1, 10_000)] = ()
    leap_from: Annotated[int, about("A year that is a leap year, if 0 is not.", -99_999, 999_999)] | None = None
    era: Annotated[str, about("What follows the year, like AR.")] = ""
    replace: Annotated[bool, about("Start afresh, without the old name, week, leap rule or era.")] = False

    def play(self, world: World) -> CalendarRead:
        typed = {key.replace("_", "-"): value for key, value in given_fields(self).items()}
        given = {key: value for key, value in typed.items() if key in _KEYS}
        if not (given or self.date or self.weekday or self.sunday) or (self.replace and not self.months):
            raise Refusal(say("Give the calendar's --months, or say what to change.") + self.for_example())
        present = keys_of(rules_of(world.settings.calendar), world.now // DAY)
        keys = {key: value for key, value in present.items() if key in _KEYS and not self.replace} | given
        if self.months:
            keys["months"] = _read_months(self.months, present["months"])
            if not self.leap_every and not any(month["leap-days"] for month in keys["months"]):
                keys.pop("leap-every", None)
            if not self.name and isinstance(world.settings.calendar, str):
                keys.pop("name", None)
        return self.switch_to(world, from_keys(keys, world.settings.title[:LONGEST_NAME]))
