"""Game time, which is counted in minutes from a fixed midnight, and the calendars that turn it into dates.

The Gregorian, the Julian and a referee's own calendar share one model.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Literal

from msgspec import Struct, structs

from boline.errors import Refusal
from boline.text import count, fold, listed, printable, suggestion

Date = tuple[int, int, int]
"""The year, the month's place in the year's list from 0, and the days since that month began."""

TURN = 10
HOUR = 60
DAY = 24 * HOUR
WEEK = 7 * DAY
DAWN = 6 * HOUR
LONGEST_WAIT = 36_525 * DAY

MINUTE = 60
"""In seconds, which are used for rounds and for spells in effect. Everything else is counted in minutes."""
SECONDS = {"second": 1, "minute": MINUTE, "turn": TURN * MINUTE, "hour": HOUR * MINUTE, "day": DAY * MINUTE}
SECONDS |= {"week": WEEK * MINUTE}

YEAR = "{year}"
EARLIEST_YEAR, LATEST_YEAR = -99_999, 999_999
LONGEST_YEAR = 5_000
MOST_MONTHS = MOST_WEEKDAYS = 99
LONGEST_NAME = 60
LONGEST_CYCLE = 10_000

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# A date with slashes or dots might begin with its day, so its year needs at least three digits.
_NUMERIC_DATE = r"(-?\d{1,6}(?=-\d+-)|-?\d{3,6})[-/.](\d{1,3})[-/.](\d{1,4})"
_ORDINAL_ENDING = "(?:st|nd|rd|th)?"


class Month(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    days: int
    leap_days: int | None = None
    """Its length in a leap year, if that differs."""
    festival: bool = False
    """Whether a count of months passes over it."""
    in_week: bool = True
    first_day: int = 1
    """The number of its first day."""
    starts_on: str = ""
    """The weekday of its first day, if that is the same in every year."""

    def length(self, leap: bool) -> int:
        return self.leap_days if leap and self.leap_days is not None else self.days

    @property
    def is_one_day(self) -> bool:
        return max(self.days, self.length(leap=True)) == 1


class CalendarRules(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True, kw_only=True):
    name: str
    months: tuple[Month, ...]
    weekdays: tuple[str, ...] = WEEKDAYS
    sunday: str = "Sunday"
    leap_every: tuple[int, ...] = ()
    """(4, 100, 400) is every 4th year, but not every 100th, but every 400th after all."""
    leap_from: int = 0
    """The year from which leap years are counted."""
    era: str = YEAR
    """How a year is written."""
    first_weekday: int = 0
    """The place in the week at which year 0 begins."""
    epoch: int = -EARLIEST_YEAR * LONGEST_YEAR + LONGEST_YEAR
    """The number of the day on which year 0 begins. No date comes before day 0."""
    earliest_year: int = EARLIEST_YEAR

    def validate(self) -> None:
        """Refuse a calendar that Boline cannot use, and say what it lacks."""
        for things, what, most in ((self.months, "months", MOST_MONTHS), (self.weekdays, "weekdays", MOST_WEEKDAYS)):
            _require(1 <= len(things) <= most, f"from 1 to {most} {what}, and this has {len(things):,}")
        for name in (self.name, self.era, *self.weekdays, *(month.name for month in self.months)):
            named = fold(name) and len(name) <= LONGEST_NAME and printable(name) == name
            _require(named, f'names of 1 to {LONGEST_NAME} characters, and "{printable(name[:80])}" is not one')
        _require(self.era.count(YEAR) == 1, f"{YEAR} once in its era")
        week = list(map(fold, self.weekdays))
        for name in self.weekdays:
            _require(week.count(fold(name)) == 1, f"a different name for each weekday, and this has {name} twice")
        for name in (self.sunday, *(month.starts_on for month in self.months if month.starts_on)):
            _require(name in self.weekdays, f'"{printable(name[:80])}" among its weekdays')
        for month in self.months:
            _require(min(month.days, month.length(leap=True)) >= 0, f"0 days or more in {month.name}")
            _require(0 <= month.first_day <= LONGEST_YEAR, f"a first day from 0 to {LONGEST_YEAR:,} in {month.name}")
        for leap in (False, True):
            days = sum(month.length(leap) for month in self.months)
            _require(days <= LONGEST_YEAR, f"a year of {LONGEST_YEAR:,} days at the most, and this has {days:,}")
            ordinary = any(month.length(leap) and month.in_week and not month.festival for month in self.months)
            _require(ordinary, "in every year a month that has days, is in the week and is no festival")
        steps = (1, *self.leap_every)
        nested = all(0 < step <= LONGEST_CYCLE and step % before == 0 for before, step in pairwise(steps[:5]))
        rule = "a leap rule like 4, or like [4, 100, 400]: up to three numbers, each a multiple of the one before"
        _require(nested and len(steps) <= 4, f"{rule}, from 1 to {LONGEST_CYCLE:,}")
        _require(abs(self.leap_from) <= LATEST_YEAR, f"leap years counted from no later than {LATEST_YEAR:,}")
        _require(abs(self.epoch) < 2**40, "an epoch within 2^40 days")

    def is_leap(self, year: int) -> bool:
        return self.leaps_before(year + 1) > self.leaps_before(year)

    def leaps_before(self, year: int) -> int:
        """The number of leap years since an arbitrary fixed year. Only the difference of two counts has meaning."""
        leaps, sign = 0, 1
        for every in self.leap_every:
            leaps += sign * ((year - self.leap_from - 1) // every)
            sign = -sign
        return leaps

    @cached_property
    def _days(self) -> "_RunningCount":
        return _RunningCount(self, Month.length)

    @cached_property
    def _week_days(self) -> "_RunningCount":
        return _RunningCount(self, lambda month, leap: month.length(leap) * month.in_week)

    @cached_property
    def _months(self) -> "_RunningCount":
        return _RunningCount(self, lambda month, leap: bool(month.length(leap)) and not month.festival)

    def date_of(self, day: int) -> Date:
        return self._days.place_of(day - self.epoch)

    def day_of(self, year: int, month: int, days_in: int) -> int:
        """The day number of a date. A day past the end of its month counts as that month's last day."""
        length = self.months[month].length(self.is_leap(year))
        return self.epoch + self._days.before(year, month) + min(days_in, length - 1)

    def new_year(self, year: int) -> int:
        return self.epoch + self._days.before(year, 0)

    def into_week(self, day: int) -> int:
        """The first day from this one on that has a weekday."""
        while not self.weekday(day):
            day += 1
        return day

    def with_weekday(self, day: int, name: str) -> "CalendarRules":
        """The same calendar with its week turned, so that the count of weekdays has reached `name` on that day."""
        year, place, days_in = self.date_of(day)
        passed = self._week_days.before(year, place) + days_in * self.months[place].in_week
        return structs.replace(self, first_weekday=(self.weekdays.index(name) - passed) % len(self.weekdays))

    def weekday(self, day: int) -> str:
        """The name of a day's weekday, or "" for a day outside the week."""
        year, place, days_in = self.date_of(day)
        month = self.months[place]
        if month.starts_on:
            first = self.weekdays.index(month.starts_on)
        else:
            first = self.first_weekday + self._week_days.before(year, place)
        return self.weekdays[(first + days_in) % len(self.weekdays)] if month.in_week else ""

    def months_after(self, day: int, months: int) -> int:
        """The same day of a later month. A festival stands for the last day of the month before it."""
        year, place, days_in = self.date_of(day)
        passed = self._months.before(year, place)
        if self.months[place].festival:
            passed, days_in = passed - 1, LONGEST_YEAR
        year, place, _ = self._months.place_of(passed + months)
        return self.day_of(year, place, days_in) if months else day

    def years_after(self, day: int, years: int) -> int:
        year, place, days_in = self.date_of(day)
        return self.day_of(year + years, place, days_in)

    def in_digits(self, day: int) -> str:
        year, place, days_in = self.date_of(day)
        return f"{'-' if year < 0 else ''}{abs(year):04}-{place + 1:02}-{days_in + self.months[place].first_day:02}"

    def in_words(self, day: int) -> str:
        """A date like "1 March 1632". A month that has only one day is written without a day number."""
        _, place, days_in = self.date_of(day)
        month = self.months[place]
        return ("" if month.is_one_day else f"{days_in + month.first_day} ") + self.month_and_year(day)

    def month_and_year(self, day: int) -> str:
        year, place, _ = self.date_of(day)
        return f"{self.months[place].name} {self.era.replace(YEAR, str(year))}"

    def read(self, typed: str, this_year: int | None = None) -> int:
        """The day number of a date in digits or in words. Given `this_year`, a date in words may leave out its year."""
        if digits := re.fullmatch(_NUMERIC_DATE, typed.strip()):
            year, place, number = int(digits[1]), int(digits[2]) - 1, int(digits[3])
        else:
            year, place, number = self._read_words(typed, this_year)
        missing = f"There is no {typed} in the {self.name} calendar"
        has_festivals = any(month.festival for month in self.months)
        if year < self.earliest_year:
            raise Refusal(f"{missing}: its years begin at {self.earliest_year}.")
        if not 0 <= place < len(self.months):
            months = count(len(self.months), "month") + (" and festivals" if has_festivals else "")
            raise Refusal(f"{missing}: its year has {months}.")
        month = self.months[place]
        length = month.length(self.is_leap(year))
        if not 0 <= number - month.first_day < length:
            which = f"month {place + 1}{', festivals counted,' if has_festivals else ''} is {month.name}, which"
            days = count(length, "day") + (f" from day {month.first_day}" if month.first_day != 1 else "")
            raise Refusal(f"{missing}: {which if digits else month.name} has {days} in {year}.")
        return self.day_of(year, place, number - month.first_day)

    def _read_words(self, typed: str, this_year: int | None) -> tuple[int, int, int]:
        """The year, month and day of a date like "1 March 1632", "March 1st, 1632" or "Midwinter 1492 DR"."""
        text = fold(typed)
        readings = self._readings(text) or (self._readings(f"{text} {this_year}") if this_year is not None else [])
        if len(readings) > 1:
            places = listed((str(place + 1) for _, place, _ in readings), "or")
            raise Refusal(f'"{typed}" could be in month {places}; write it as year-month-day.')
        if not readings:
            word, names = re.sub(r"-?\d+\w*", "", text).strip(), [month.name for month in self.months]
            hint = "" if any(fold(name) in text for name in names) else suggestion(word, names)
            example = self.months_after(self.new_year(1000 if this_year is None else this_year), 2)
            ways = f'{self.in_digits(example)} or "{self.in_words(example)}"'
            raise Refusal(f'"{typed}" is not a date; write it like {ways}.{hint}')
        return readings[0]

    def _readings(self, text: str) -> list[tuple[int, int, int]]:
        """Each year, month and day that a date in words could mean. Two months may have the same name."""
        before, after = (re.escape(fold(part)) for part in self.era.split(YEAR))
        weekday, day = "|".join(re.escape(fold(name)) for name in self.weekdays), rf"(\d{{1,4}}){_ORDINAL_ENDING}"
        readings = []
        for place, month in enumerate(self.months):
            named = rf"(?:{day} (?:of )?)?{re.escape(fold(month.name))}(?: {day})?"
            whole = rf"(?:(?:{weekday}) )??{named} (?:{before} ?)?(-?\d{{1,6}})(?: ?{after})?"
            if fold(month.name) in text and (found := re.fullmatch(whole, text)) and not (found[1] and found[2]):
                number = found[1] or found[2]
                if number or month.is_one_day:
                    readings.append((int(found[3]), place, int(number or month.first_day)))
        return readings


def _require(holds: object, what: str) -> None:
    if not holds:
        raise Refusal(f"A calendar needs {what}.")


class _RunningCount:
    """Counts days, weekdays or months from the start of year 0, given how many of them each month has."""

    def __init__(self, rules: CalendarRules, in_month: Callable[[Month, bool], int]) -> None:
        self._rules = rules
        self._starts = [[0, *accumulate(in_month(month, leap) for month in rules.months)] for leap in (False, True)]
        self._leaps_at_zero = rules.leaps_before(0)
        self._cycle = max(rules.leap_every, default=1)
        self._in_cycle = self._before_year(self._cycle)
        self.place_of = lru_cache(maxsize=1024)(self._place_of)

    def _before_year(self, year: int) -> int:
        common, leap = self._starts[False][-1], self._starts[True][-1]
        return year * common + (self._rules.leaps_before(year) - self._leaps_at_zero) * (leap - common)

    def before(self, year: int, month: int) -> int:
        return self._before_year(year) + self._starts[self._rules.is_leap(year)][month]

    def _place_of(self, number: int) -> Date:
        # The mean year gives a guess, which is out by no more than the leap years have drifted.
        year = number * self._cycle // self._in_cycle
        while self._before_year(year + 1) <= number:
            year += 1
        while (into := number - self._before_year(year)) < 0:
            year -= 1
        starts = self._starts[self._rules.is_leap(year)]
        month = bisect_right(starts, into) - 1
        return year, month, into - starts[month]


_MONTHS = (
    *(Month("January", 31), Month("February", 28, 29), Month("March", 31), Month("April", 30)),
    *(Month("May", 31), Month("June", 30), Month("July", 31), Month("August", 31)),
    *(Month("September", 30), Month("October", 31), Month("November", 30), Month("December", 31)),
)


# The epochs are Julian day numbers, in which day 0 is a Monday.
BUILT_IN = {
    name.lower(): CalendarRules(
        name=name, months=_MONTHS, leap_every=leap_every, first_weekday=epoch % 7, epoch=epoch, earliest_year=1
    )
    for name, leap_every, epoch in (("Gregorian", (4, 100, 400), 1_721_060), ("Julian", (4,), 1_721_058))
}


Calendar = Literal["gregorian", "julian"] | CalendarRules


@lru_cache(maxsize=8)  # each command reads its calendar afresh, and an equal one has already counted its days
def rules_of(calendar: Calendar) -> CalendarRules:
    return BUILT_IN[calendar] if isinstance(calendar, str) else calendar


def dawn_on(date: str, calendar: Calendar) -> int:
    return rules_of(calendar).read(date) * DAY + DAWN


def iso_date(moment: int, calendar: Calendar) -> str:
    return rules_of(calendar).in_digits(moment // DAY)


def long_date(moment: int, calendar: Calendar) -> str:
    return rules_of(calendar).in_words(moment // DAY)


def weekday(moment: int, calendar: Calendar) -> str:
    """The name of a moment's weekday, or "" on a festival outside the week."""
    return rules_of(calendar).weekday(moment // DAY)


def full_date(moment: int, calendar: Calendar) -> str:
    name = weekday(moment, calendar)
    # A weekday such as "3rd" would pass for the day of the month.
    return f"{name}{' day,' if name[:1].isdigit() else ''} {long_date(moment, calendar)}".lstrip()


def time_of(moment: int) -> str:
    return f"{moment % DAY // HOUR:02}:{moment % HOUR:02}"


def last_dawn(moment: int) -> int:
    """When the game day began. Rules that apply once a day use it to identify that day."""
    return moment - (moment - DAWN) % DAY


def span_words(minutes: int) -> str:
    days, rest = divmod(minutes, DAY)
    parts = zip((days, *divmod(rest, HOUR)), ("day", "hour", "minute"), strict=True)
    return " ".join(count(number, unit) for number, unit in parts if number) or "no time"


def table_words(seconds: int, round: int) -> str:
    """A span as it is counted in play: rounds in a fight, turns in a dungeon, and then hours and days.

    Beyond the rounds, an odd part of a minute is left off.
    """
    minutes = seconds // MINUTE
    if 0 < seconds < 5 * MINUTE:
        return count(-(-seconds // round), "round")
    if TURN <= minutes <= 3 * HOUR:
        return count(minutes // TURN, "turn") + (f" {span_words(minutes % TURN)}" if minutes % TURN else "")
    return span_words(minutes)
