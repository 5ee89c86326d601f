"""Game time: minutes from a fixed midnight, read as Gregorian or Julian dates."""

import re
from typing import Literal

from boline.errors import Refusal
from boline.text import count

Calendar = Literal["gregorian", "julian"]

TURN = 10
HOUR = 60
DAY = 24 * HOUR
WEEK = 7 * DAY
DAWN = 6 * HOUR
LONGEST_WAIT = 36_525 * DAY

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MINUTE = 60
"""In seconds, by which rounds and the spells in effect are counted. All else goes by the minute."""
SECONDS = {"second": 1, "minute": MINUTE, "turn": TURN * MINUTE, "hour": HOUR * MINUTE, "day": DAY * MINUTE}
SECONDS |= {"week": WEEK * MINUTE, "year": 365 * DAY * MINUTE}
_SHORT = {"second": "sec", "round": "rd rnd", "minute": "min", "hour": "hr", "week": "wk", "year": "yr"}
UNITS = {
    spelling: unit
    for unit in (*SECONDS, "round")
    for word in (unit, *_SHORT.get(unit, "").split())
    for spelling in (unit[0], word, f"{word}s")
}
"""Each unit of time, by every way of writing it."""


def _day_number(year: int, month: int, day: int, calendar: Calendar) -> int:
    """The Julian day number, which both calendars share. Years are counted from March, so leap days come last."""
    years, months = divmod(12 * (year + 4800) + month - 3, 12)
    days = day + (153 * months + 2) // 5 + 365 * years + years // 4 - 32083
    return days if calendar == "julian" else days - years // 100 + years // 400 + 38


def _date_of(number: int, calendar: Calendar) -> tuple[int, int, int]:
    if calendar == "julian":
        centuries, days = 0, number + 32082
    else:
        centuries = (4 * (number + 32044) + 3) // 146097
        days = number + 32044 - 146097 * centuries // 4
    years = (4 * days + 3) // 1461
    days -= 1461 * years // 4
    months = (5 * days + 2) // 153
    return 100 * centuries + years - 4800 + months // 10, (months + 2) % 12 + 1, days - (153 * months + 2) // 5 + 1


def dawn_on(date: str, calendar: Calendar) -> int:
    if written := re.fullmatch(r"(\d{1,4})-(\d\d?)-(\d\d?)", date.strip()):
        year, month, day = map(int, written.groups())
    elif (written := re.fullmatch(r"(\d\d?) +(\w+) +(\d{1,4})", date.strip())) and written[2].title() in MONTHS:
        year, month, day = int(written[3]), MONTHS.index(written[2].title()) + 1, int(written[1])
    else:
        raise Refusal(f'"{date}" is not a date; write it like 1632-03-01 or "1 March 1632".')
    number = _day_number(year, month, day, calendar)
    if not year or _date_of(number, calendar) != (year, month, day):
        raise Refusal(f"There is no {date} in the {calendar.title()} calendar.")
    return number * DAY + DAWN


def iso_date(moment: int, calendar: Calendar) -> str:
    return "{:04}-{:02}-{:02}".format(*_date_of(moment // DAY, calendar))


def long_date(moment: int, calendar: Calendar) -> str:
    year, month, day = _date_of(moment // DAY, calendar)
    return f"{day} {MONTHS[month - 1]} {year}"


def time_of(moment: int) -> str:
    return f"{moment % DAY // HOUR:02}:{moment % HOUR:02}"


def weekday(moment: int) -> str:
    return WEEKDAYS[moment // DAY % 7]


def last_dawn(moment: int) -> int:
    """When the game day began. It stands for that day in allotments, stars and lock-outs."""
    return moment - (moment - DAWN) % DAY


def seconds_in(unit: str, round: int) -> int:
    return round if unit == "round" else SECONDS[unit]


def parse_span(text: str, round: int) -> int:
    """In seconds, as a `round` is."""
    part = r"(\d{1,12}) *([a-z]+)[ ,]*"
    parts = re.findall(part, text.lower()) if re.fullmatch(f"(?:{part})+", text.strip().lower()) else []
    if "month" in text.lower():
        raise Refusal(f'Months differ, so "{text}" is not a span of time; write it like 30d or 4w, or --until a date.')
    if not parts or any(unit not in UNITS for _, unit in parts):
        raise Refusal(f'"{text}" is not a span of time; write it like 2r (rounds), 30m, 3t (turns), 6h, 12d, 4w or 1y.')
    return sum(int(number) * seconds_in(UNITS[unit], round) for number, unit in parts)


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
