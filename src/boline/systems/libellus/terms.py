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


class Terms(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that decides a work's length. They are the same in a campaign and from bare numbers."""

    activity: Activity
    level: int
    modifier: int = 0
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
        unaided = max(1, rolled - self.modifier) * self.level * (2 if self.doubled else 1)
        return max(self.level, unaided - helped * (7 if self.help.endswith("weeks") else 1))

    def roll(self, dice: Dice, whose: str = "", seen_by: tuple[int, ...] = ()) -> tuple[int, str]:
        """The length, and its working."""
        time = dice.total(Roll("time", whose, seen_by), self.activity.dice)
        help = dice.total(Roll("help", whose, seen_by), self.help.split()[0]) if self.help else None
        length = self.length(time.value, help.value if help else 0)
        formula = self._formula(str(time), f"{help} {self.help.split()[1]}" if help else "")
        return length, f"{formula} = {count(length, self.unit)}"

    def quote(self) -> str:
        """What can be said before the dice are thrown."""
        time, help = parse(self.activity.dice), parse(self.help.split()[0] if self.help else "0")
        least, most = self.length(time.least, help.most), self.length(time.most, help.least)
        span = count(most, self.unit) if least == most else f"{least} to {count(most, self.unit)}"
        return f"{self._formula(time.text, self.help)} = {span}"

    def _formula(self, time: str, help: str) -> str:
        rolled = f"({time}{signed(-self.modifier)})" if self.modifier else time
        return f"{rolled} x level {self.level}{' x 2' if self.doubled else ''}{f' - help {help}' if help else ''}"
