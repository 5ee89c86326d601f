"""Importing, exporting and changing the campaign's calendar.

A calendar comes from Boline's own TOML, from typed options, or from the JSON that Foundry's Simple Calendar 2 exports.
Each is turned into the TOML's keys, which `_from_keys` reads, and `_opening` then sets it to the first day of play.
"""

import datetime
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any, TypedDict

import msgspec
from msgspec import Struct, field, structs

from boline.engine.campaign import DEFAULT_DATE
from boline.engine.reply import Download, download
from boline.errors import Refusal
from boline.exchange.reading.notes import Notes, choose, quoted
from boline.exchange.reading.source import Source, toml_in
from boline.plugin.commands import Answer, Edit, Query, about
from boline.plugin.fields import given_fields
from boline.text import comma_parts, fold, join, listed, printable, say, suggestion, visible
from boline.world import World, calendar
from boline.world.calendar import DAY, WEEKDAYS, YEAR, CalendarRules, Month, full_date, rules_of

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
_HEADING = "# A calendar for Boline. `new --calendar FILE` and `import calendar FILE` read it."
_EXAMPLE = 'months = [{ name = "Thaw", days = 30 }]'
_TIME = {
    "hoursInDay": (24, "hours in a day"),
    "minutesInHour": (60, "minutes in an hour"),
    "secondsInMinute": (60, "seconds in a minute"),
}
_WANTED = {
    "list[dict": f"is written like {_EXAMPLE}",
    "list[str]": "takes a list of names",
    "int": "takes a whole number",
    "bool": "takes true or false",
    "str": "takes text in quotes",
}

LARGEST = 20 * 2**20
_KEYS = ("name", "months", "weekdays", "leap-every", "leap-from", "era")

Table = dict[str, Any]
Weekday = Annotated[str, about("That day's weekday, in a calendar of your own.")]
Sunday = Annotated[str, about("The weekday that stands for Sunday, in a calendar of your own.")]
Which = Annotated[str, about("Which calendar, if a Simple Calendar export holds several.")]
Encoding = Annotated[str, about("The calendar file's encoding, like cp1251, if its letters come out wrong.")]


class ReadCalendar(Struct, kw_only=True):
    """A calendar as it was read from a file or a form, before it is set to a date."""

    rules: CalendarRules
    date: str = ""
    sunday: str = ""
    weekday: str = ""
    """The weekday of `date`."""
    counted: str = ""
    """How the week was worked out, if the file does not name a weekday."""
    notes: Notes = field(default_factory=Notes)


class Opening(Struct, frozen=True):
    """A calendar that is ready for play, and the date on which play begins."""

    calendar: CalendarRules
    date: str
    notes: list[str]
    """What was assumed, and what was left out."""


class ExportCalendar(Query, frozen=True):
    """Export the calendar and today's date, as TOML that `import calendar` and `new` read."""

    usage = "export calendar"
    players = True

    def answer(self, world: World) -> Answer[Download]:
        text = msgspec.toml.encode(keys_of(world)).decode()
        # Curly quotes are escaped, or they would be read as straight ones.
        text = f"{_HEADING}\n\n" + re.sub("[“”„]", lambda mark: ascii(mark[0])[1:-1], text)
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
        opened = _opening(read, date, weekday, sunday)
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
        long_date, weekday = rules.in_words(today), rules.weekday(today)
        return CalendarRead(date=opened.date, long_date=long_date, weekday=weekday, notes=notes, preview=self.preview)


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
    advice = say("give today's date with --date.")
    raise Refusal(f"Today is {old.in_words(today)}, which that calendar does not have; " + advice)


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
        present = keys_of(world)
        keys = {key: value for key, value in present.items() if key in _KEYS and not self.replace} | given
        if self.months:
            keys["months"] = _read_months(self.months, present["months"])
            if not self.leap_every and not any(month["leap-days"] for month in keys["months"]):
                keys.pop("leap-every", None)
            if not self.name and isinstance(world.settings.calendar, str):
                keys.pop("name", None)
        return self.switch_to(world, _from_keys(keys, world.settings.title))


def month_lines(months: Iterable[Month]) -> str:
    """The months as a referee would type them, one to a line."""
    lines = []
    for month in months:
        leap = "" if month.leap_days is None else f"/{month.leap_days}"
        lines.append(f"{month.name} {month.days}{leap}{' festival' if month.festival else ''}")
    return "\n".join(lines)


def _read_months(text: str, present: list[Table]) -> list[Table]:
    """The TOML keys of each typed month. Keys that cannot be typed are kept from the `present` month of that name."""
    kept, months = {fold(month["name"]): month for month in present}, []
    for line in filter(None, (" ".join(typed.split()) for typed in re.split(_BETWEEN_MONTHS, text))):
        if len(line) > 200 or not (found := re.fullmatch(_MONTH_LINE, line)):
            advice = "Write each like Thaw 30; Frost 28/29, if a leap year changes it; or Yule 1 festival."
            raise Refusal(f"{quoted(line)} is not a month and its days. {advice}")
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
    return _opening(_read_file(file, filename, which, encoding), date, weekday, sunday)


def _read_file(file: bytes, filename: str, which: str, encoding: str) -> ReadCalendar:
    source = Source(file, filename, encoding=encoding or None)
    words = re.findall(r"[^\W_]+", os.path.splitext(filename)[0])
    name = " ".join(word.capitalize() for word in words if word.lower() != "calendar") or "campaign's"
    if source.is_json:
        read = _from_export(source.json(), name, which)
    elif which:
        raise Refusal(say("--which is for a Simple Calendar export, and this file is not one."))
    else:
        read = _from_keys(toml_in(source, "calendar", _TOML_ADVICE), name)
    for sentence in source.notes.assumed:
        read.notes.assume(sentence)
    return read


def _opening(read: ReadCalendar, date: str, weekday: str, sunday: str) -> Opening:
    """Set a calendar to its first day of play. A date, weekday or Sunday given here overrides the file's."""
    rules, notes = read.rules, read.notes.assumed
    if not (date or read.date):
        notes.append(say("No date is given, so it is the first day of year 1; --date sets another."))
    files_day = rules.read(read.date) if read.date else rules.new_year(1)
    day = rules.read(date, this_year=rules.date_of(files_day)[0]) if date else files_day
    # The week is counted from the file's own date, so that one file gives one week on whatever day a campaign opens.
    anchor = files_day if read.date and not weekday else day
    if weekday or read.weekday:
        rules = _with_weekday(rules, anchor, weekday or read.weekday)
    else:
        if not (how := read.counted):
            year, _, _ = rules.date_of(anchor)
            rules = rules.with_weekday(rules.new_year(year), rules.weekdays[0])
            how = f"taking year {year} to begin with the week"
        first = rules.into_week(day)
        when, name = rules.in_words(first), rules.weekday(first)
        notes.append(say("The weekday of {} is {}, {}; --weekday sets another.", when, name, how))
    holy = sunday or read.sunday or next((name for name in rules.weekdays if fold(name) == "sunday"), "")
    if not holy:
        notes.append(say("The week's last day, {}, stands for Sunday; --sunday names another.", rules.sunday))
    rules = structs.replace(rules, sunday=_find_weekday(rules.weekdays, holy or rules.sunday))
    return Opening(rules, rules.in_digits(day), notes + read.notes.skipped)


def _find_weekday(weekdays: tuple[str, ...], typed: str) -> str:
    if name := next((name for name in weekdays if fold(name) == fold(typed)), ""):
        return name
    hint = suggestion(typed, weekdays) or f" The week is {listed(weekdays)}."
    raise Refusal(f"No weekday is called {quoted(typed)}.{hint}")


def _with_weekday(rules: CalendarRules, day: int, typed: str) -> CalendarRules:
    """Turn the week so that `day` has this weekday. On a festival outside the week, the next weekday is meant."""
    name, day = _find_weekday(rules.weekdays, typed), rules.into_week(day)
    rules = rules.with_weekday(day, name)
    if rules.weekday(day) != name:
        reason = f"its month always starts on the same weekday, which makes it {rules.weekday(day)}"
        raise Refusal(f"{rules.in_words(day)} cannot be {name}: {reason}.")
    return rules


class _WrittenCalendar(Struct, kw_only=True):
    name: str = ""
    era: str = ""
    date: str = ""
    weekday: str = ""
    weekdays: list[str] | str = []
    sunday: str = ""
    leap_every: list[int] | int = []
    leap_from: int = 0
    months: list[Table]


def _tidy_name(name: str) -> str:
    return printable(" ".join(visible(name).split()))


def _from_keys(keys: Table, name: str) -> ReadCalendar:
    """Read a calendar from the keys of Boline's TOML format. `name` is used if the calendar has none."""
    written = _WrittenCalendar(**_checked(_WrittenCalendar, keys, "The calendar"))
    typed_week = comma_parts(written.weekdays) if isinstance(written.weekdays, str) else written.weekdays
    weekdays, era = tuple(map(_tidy_name, typed_week)) or WEEKDAYS, _tidy_name(written.era)
    rules = CalendarRules(
        name=_tidy_name(written.name or name[: calendar.LONGEST_NAME]),
        months=tuple(_month(each, place, weekdays) for place, each in enumerate(written.months, 1)),
        weekdays=weekdays,
        sunday=weekdays[-1],
        leap_every=(written.leap_every,) if isinstance(written.leap_every, int) else tuple(written.leap_every),
        leap_from=written.leap_from,
        era=era if YEAR in era else f"{YEAR} {era}".strip(),
    )
    rules.validate()
    longer = [month.name for month in rules.months if month.length(leap=True) != month.days]
    if longer and not rules.leap_every:
        raise Refusal(f"{longer[0]} has leap days, but no year is a leap year; say every how many years one comes.")
    if rules.leap_every and not longer:
        raise Refusal("There are leap years, but no month differs in them; give one its length in a leap year.")
    read = ReadCalendar(rules=rules, date=written.date, sunday=written.sunday, weekday=written.weekday)
    if not typed_week:
        read.notes.assume("No weekdays are given, so the week is Monday to Sunday.")
    return read


def _month(keys: Table, place: int, weekdays: tuple[str, ...]) -> Month:
    given = _checked(Month, keys, f"Month {place}")
    given.setdefault("in_week", not given.get("festival"))
    month = Month(**given)
    starts_on = month.starts_on and _find_weekday(weekdays, month.starts_on)
    return structs.replace(month, name=_tidy_name(month.name), starts_on=starts_on)


def _checked(shape: type[Struct], keys: Table, whose: str) -> Table:
    """A TOML table as arguments for a struct. Each refusal names the key that is wrong."""
    fields, given = {each.name.replace("_", "-"): each for each in structs.fields(shape)}, {}
    for typed, value in keys.items():
        if not (described := fields.get(key := re.sub("[ _]", "-", fold(typed)))):
            hint = suggestion(key, fields) or f" The keys are {listed(fields)}."
            raise Refusal(f"{whose} has {quoted(key)}, which Boline cannot keep.{hint}")
        try:
            # TOML reads a date without quotes as a Gregorian date, so turn it back into text.
            plain = value.isoformat() if isinstance(value, datetime.date) else value
            given[described.name] = msgspec.convert(plain, described.type, strict=False)
        except msgspec.ValidationError:
            wanted = next(words for type_name, words in _WANTED.items() if type_name in str(described.type))
            raise Refusal(f"{whose}: {key} {wanted}, not {quoted(str(value))}.") from None
    if missing := [key for key, each in fields.items() if each.required and each.name not in given]:
        raise Refusal(f"{whose} needs its {missing[0]}, as in {_EXAMPLE}.")
    return given


def keys_of(world: World) -> Table:
    """The campaign's calendar and date as the keys of Boline's TOML format."""
    rules, today = rules_of(world.settings.calendar), world.now // DAY
    keys = {
        "name": rules.name,
        "era": rules.era.removeprefix(f"{YEAR} ") if rules.era != YEAR else "",
        "date": rules.in_digits(today),
        "weekday": rules.weekday(rules.into_week(today)),
        "weekdays": rules.weekdays,
        "sunday": rules.sunday,
        "leap-every": rules.leap_every[0] if len(rules.leap_every) == 1 else rules.leap_every,
        "leap-from": rules.leap_from,
        "months": [_month_keys(month) for month in rules.months],
    }
    return {key: value for key, value in keys.items() if value}


def _month_keys(month: Month) -> Table:
    keys = msgspec.to_builtins(month)
    keys.pop("in_week", None)
    if month.in_week == month.festival:
        keys["in_week"] = month.in_week
    return {key.replace("_", "-"): value for key, value in keys.items()}


def _from_export(export: Any, name: str, which: str) -> ReadCalendar:
    """Read Simple Calendar's JSON. `name` is used if the calendar has none, and `which` chooses among several."""
    try:
        if not (calendars := [export["calendar"]] if export.get("calendar") else export.get("calendars")):
            raise Refusal("This JSON holds no calendar. Boline reads what Simple Calendar 2 exports, or its own TOML.")
        found = calendars[choose([each.get("name", "") for each in calendars], which, "calendar", say("with --which"))]
        read = _from_keys(_foundry_keys(found), name)
        _set_foundry_date(read, year := found.get("year", {}), found.get("currentDate"))
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as fault:
        reason = f"it lacks {fault}" if isinstance(fault, KeyError) else "a value is of the wrong kind"
        raise Refusal(f"This is not as Simple Calendar writes its files: {reason}.") from None
    extras = found | {"year names": year.get("yearNames"), "notes": export.get("notes")}
    read.notes.skip("Left out: its {}.", list(filter(extras.get, ("moons", "seasons", "year names", "notes"))))
    return read


def _foundry_keys(found: Table) -> Table:
    """One of Simple Calendar's calendars as the keys of Boline's TOML format."""
    for key, (ours, what) in _TIME.items():
        if (given := float(found.get("time", {}).get(key, ours))) != ours:
            raise Refusal(f"This calendar has {given:g} {what}, and Boline can keep only {ours}.")
    leap, year = found.get("leapYear", {}), found.get("year", {})
    rule, every = leap.get("rule", "none"), int(leap.get("customMod", 0))
    rules = {"none": [], "gregorian": [4, 100, 400], "custom": [every] if every > 0 else []}
    if rule not in rules:
        raise Refusal(f"This calendar's leap rule is {quoted(rule)}, and Boline knows only {listed(rules)}.")
    weekdays = [day["name"] for day in found.get("weekdays", [])]
    months = [_foundry_month(month, weekdays or WEEKDAYS, leaps=bool(rules[rule])) for month in found["months"]]
    return {
        "name": found.get("name", ""),
        "era": year.get("prefix", "") + YEAR + year.get("postfix", ""),
        "weekdays": weekdays,
        "leap-every": rules[rule] if any(month["leap-days"] is not None for month in months) else [],
        "leap-from": leap.get("startingYear", 0),
        "months": months,
    }


def _foundry_value(table: Table, key: str, kind: type[int]) -> int | None:
    """A whole number or a truth value, which may be written as text. It is None if the file leaves it out."""
    try:
        return None if table.get(key) is None else msgspec.convert(table[key], kind, strict=False)
    except msgspec.ValidationError:
        raise Refusal(f"The file's {key} {_WANTED[kind.__name__]}, not {quoted(str(table[key]))}.") from None


def _foundry_month(month: Table, weekdays: Sequence[str], *, leaps: bool) -> Table:
    days, leap_days = _foundry_value(month, "numberOfDays", int), _foundry_value(month, "numberOfLeapYearDays", int)
    start, is_festival = _foundry_value(month, "startingWeekday", int), bool(_foundry_value(month, "intercalary", bool))
    if days is None:
        raise Refusal(f"The file's month {quoted(month['name'])} has no numberOfDays.")
    return {
        "name": month["name"],
        "days": days,
        "leap-days": leap_days if leaps and leap_days != days else None,
        "festival": is_festival,
        "in-week": _foundry_value(month, "intercalaryInclude", bool) or not is_festival,
        "first-day": (_foundry_value(month, "numericRepresentationOffset", int) or 0) + 1,
        "starts-on": "" if start is None else weekdays[(start - 1) % len(weekdays)],
    }


def _set_foundry_date(read: ReadCalendar, year: Table, today: Table | None) -> None:
    """Take the file's week and date. Its months and days, and its first year's first weekday, count from 0."""
    rules, zero = read.rules, int(year.get("yearZero", 0))
    this_year = int(today["year"]) if today else calendar.LATEST_YEAR
    first = int(year.get("firstWeekday", 0)) + _miscounted_days(rules, zero, this_year)
    read.rules = rules.with_weekday(rules.new_year(zero), rules.weekdays[first % len(rules.weekdays)])
    # Some of Foundry's game systems replace the file's count of the week with their own.
    read.counted = f"counting from the file's year {zero}, which Foundry does not do in every game"
    if today and 0 <= (month := int(today.get("month", 0))) < len(rules.months):
        read.date = f"{this_year}-{month + 1:02}-{int(today.get('day', 0)) + rules.months[month].first_day:02}"


def _miscounted_days(rules: CalendarRules, zero: int, year: int) -> int:
    """How far Simple Calendar's weekdays in `year` are ahead of a true count of the days since the year `zero`.

    Its `dateToDays` assumes that a year 0 is a leap year. It also counts a leap year as already past if that year is no
    later than the one from which leap years are counted. The two errors cancel when both years are 0.
    """
    now_early, zero_early = (rules.is_leap(each) and each <= rules.leap_from for each in (year, zero))
    leap_years = (zero == 0 < year) + now_early - zero_early if year >= zero else 0
    return leap_years * sum(month.length(leap=True) - month.days for month in rules.months if month.in_week)
