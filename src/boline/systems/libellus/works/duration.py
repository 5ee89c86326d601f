"""How long a work takes: the table of time and cost, and the one rule that reads it."""

import os
from functools import cache

from msgspec import Struct

from boline.dice.notation import parse
from boline.dice.source import Dice, Roll
from boline.text import count, signed
from boline.world.base import read_rows
from boline.world.money import COIN


class Activity(Struct, frozen=True):
    name: str
    title: str
    dice: str
    daily_cost: int
    facility_per_level: int
    resumes: bool


@cache
def activities() -> dict[str, Activity]:
    rows = read_rows(os.path.join(os.path.dirname(__file__), "data"), "activities.csv")
    return {
        name: Activity(name, title, dice, int(cost) * COIN, int(facility) * COIN, fate == "resumes")
        for name, title, dice, cost, facility, fate in rows
    }


class Duration(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that decides a work's length. They are the same in a campaign and from bare numbers."""

    activity: Activity
    level: int
    modifier: int = 0
    ability: str = ""
    """The ability that gives the modifier, for the working."""
    facility: int = 0
    """The value of the library or laboratory in which it is done."""
    translating: bool = False
    help: str = ""
    """A retainer's help, like "1d4 weeks"."""

    @property
    def facility_needed(self) -> int:
        return self.activity.facility_per_level * self.level

    @property
    def doubled(self) -> bool:
        return self.translating or self.facility < self.facility_needed

    @property
    def unit(self) -> str:
        return "hour" if self.activity.name == "transcription" else "day"

    def length(self, rolled: int, helped: int = 0) -> int:
        return max(self.level, self._unaided(rolled) - helped * self._days_per_help)

    def roll(self, dice: Dice, whose: str = "", seen_by: tuple[int, ...] = ()) -> tuple[int, str]:
        """The length, and its working."""
        time = dice.total(Roll("time", whose, seen_by), self.activity.dice)
        help = dice.total(Roll("help", whose, seen_by), self.help.split()[0]) if self.help else None
        length = self.length(time.value, help.value if help else 0)
        rolls = f"Time {time}, help {help}" if help else f"Time {time}"
        floor = ", counting as 1" if time.value - self.modifier < 1 else ""
        days_off = help.value * self._days_per_help if help else 0
        formula = self._formula(str(time.value), count(days_off, "day") if help else "", floor)
        least = ", the least allowed" if self._unaided(time.value) - days_off < length else ""
        return length, f"{rolls}; {formula} = {count(length, self.unit)}{least}"

    def quote(self) -> str:
        """What can be said before the dice are thrown."""
        time, help = parse(self.activity.dice), parse(self.help.split()[0] if self.help else "0")
        least, most = self.length(time.least, help.most), self.length(time.most, help.least)
        span = count(most, self.unit) if least == most else f"{least} to {count(most, self.unit)}"
        return f"{self._formula(time.text, self.help)} = {span}"

    @property
    def _days_per_help(self) -> int:
        return 7 if self.help.endswith("weeks") else 1

    def _unaided(self, rolled: int) -> int:
        return max(1, rolled - self.modifier) * self.level * (2 if self.doubled else 1)

    def _formula(self, time: str, help: str, floor: str = "") -> str:
        reason = f" for {self.ability}" if self.ability else ""
        rolled = f"({time}{signed(-self.modifier)}{reason}{floor})" if self.modifier else time
        return f"{rolled} x level {self.level}{' x 2' if self.doubled else ''}{f' - {help} of help' if help else ''}"
