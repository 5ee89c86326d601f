"""How long a work takes, how fast its time passes, and the supplies that it uses."""

from functools import lru_cache
from typing import Self

from msgspec import Struct

from boline.dice.notation import parse
from boline.dice.source import Dice, Roll
from boline.errors import Refusal, Unaffordable
from boline.game.spells.rules import ability_for, level_for
from boline.systems.libellus.rulebook import LibellusRules
from boline.text import count, say, signed
from boline.world import Character, Spell, World
from boline.world.calendar import DAY, WEEK
from boline.world.characters import Facility
from boline.world.money import COIN

ROW_TITLES = {
    "ritual": "a ritual",
    "scratch": "from scratch",
    "item": "from an item",
    "faulty-copy": "from a faulty copy",
    "good-copy": "from a sound copy",
    "transcription": "copying",
    "talisman": "a talisman",
    "potion": "a potion",
}

NO_SUPPLIES = say("This work uses no supplies; leave out --supplies.")


class Activity(Struct, frozen=True):
    """A row of the table of time and cost, as a work stores it. Money is in hundredths of a coin."""

    name: str
    title: str
    dice: str
    daily_cost: int
    facility_per_level: int
    resumes: bool

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, rules: LibellusRules, name: str) -> Self:
        row = rules.row(name)
        daily_cost = 0 if name == "transcription" else row.cost * COIN
        return cls(name, ROW_TITLES[name], row.dice, daily_cost, row.facility * COIN, row.resumes)

    @property
    def unit(self) -> str:
        return "hour" if self.name == "transcription" else "day"


class Duration(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that decides a work's length, apart from the house rules and the dice."""

    activity: Activity
    level: int
    modifier: int = 0
    ability: str = ""
    """The ability that gives the modifier: "INT" or "WIS"."""
    facility: int = 0
    """The value of the library or laboratory in which it is done."""
    translating: bool = False
    help: str = ""
    """A retainer's help, like "1d4 weeks"."""

    @property
    def facility_needed(self) -> int:
        return self.activity.facility_per_level * self.level

    @property
    def lacks_facility(self) -> bool:
        return self.facility < self.facility_needed

    @property
    def help_dice(self) -> str:
        return self.help.partition(" ")[0] or "0"

    def length(self, rules: LibellusRules, rolled: int, helped: int) -> int:
        """The length for a time roll and a help roll. Help cannot bring it below a minimum for each spell level."""
        unaided = self._unaided(rules, rolled)
        return min(unaided, max(self.level * rules.help_leaves, unaided - self._days_off(helped)))

    def roll(self, rules: LibellusRules, dice: Dice, whose: str, what: str) -> tuple[int, str]:
        """Roll the length in secret. Returns it, with the dice and the sum in words."""
        time = dice.total(Roll("time", whose, subject=what), self.activity.dice)
        help = dice.total(Roll("help", whose, subject=what), self.help_dice)
        length, days_off = self.length(rules, time.value, help.value), self._days_off(help.value)
        rolls = f"Time {time}, help {help}" if self.help else f"Time {time}"
        floor = f", counting as {rules.least_roll}" if time.value - self.modifier < rules.least_roll else ""
        formula = self._formula(rules, str(time.value), self.help and count(days_off, "day"), floor)
        least = ", the least allowed" if self._unaided(rules, time.value) - days_off < length else ""
        return length, f"{rolls}; {formula} = {count(length, self.activity.unit)}{least}"

    @lru_cache(maxsize=256)  # noqa: B019 - a duration is a small value
    def quote(self, rules: LibellusRules) -> str:
        """The formula for the length and its range, which a player may know before the roll."""
        time, help = parse(self.activity.dice), parse(self.help_dice)
        least, most = self.length(rules, time.least, help.most), self.length(rules, time.most, help.least)
        span = (f"{least} to " if least != most else "") + count(most, self.activity.unit)
        return f"{self._formula(rules, time.text, self.help)} = {span}"

    def _days_off(self, helped: int) -> int:
        return helped * WEEK // DAY if self.help.endswith("weeks") else helped

    def _multiplier(self, rules: LibellusRules) -> int:
        return rules.scholar.translation_time if self.translating else rules.doubling if self.lacks_facility else 1

    def _unaided(self, rules: LibellusRules, rolled: int) -> int:
        return max(rules.least_roll, rolled - self.modifier) * self.level * self._multiplier(rules)

    def _formula(self, rules: LibellusRules, time: str, help: str, floor: str = "") -> str:
        reason, times = f" for {self.ability}" if self.ability and self.modifier else "", self._multiplier(rules)
        if self.modifier or floor or not time.isalnum():
            time = f"({time}{signed(-self.modifier)}{reason}{floor})"
        return f"{time} x level {self.level}{f' x {times}' if times > 1 else ''}{help and f' - {help} of help'}"


def days_paid(days: int, stock: int, daily_cost: int) -> int:
    """How many of these days are worked before the supplies run out."""
    return days if days * daily_cost <= stock else stock // daily_cost


def carried_over(left: int, percent: int) -> int:
    """What leftover supplies are worth to the next work, in whole coins."""
    return left * percent // (100 * COIN) * COIN


def stock_up(world: World, worker: Character, bought: int, daily_cost: int, in_hand: int = 0) -> int:
    """Pay for supplies. Returns all the supplies that are added to the work, including any carried over."""
    if not daily_cost:
        if bought:
            raise Refusal(NO_SUPPLIES)
        return 0
    stock = worker.supplies + bought
    if in_hand + stock < daily_cost:
        lack = f"The work uses {world.coins(daily_cost)} of supplies a day, and {worker.name} would have"
        reason = say("{} {}; buy more with --supplies (`advise` says how much).", lack, world.coins(in_hand + stock))
        world.forbid(Unaffordable(reason) if bought >= world.spare(worker) else reason)
    world.pay(worker, bought, "supplies")
    worker.supplies = 0
    # If the referee allows a work that is short of supplies, it is given enough for one day.
    return max(stock, daily_cost - in_hand)


def duration_for(world: World, worker: Character, spell: Spell, row: str, facility: int, help: str = "") -> Duration:
    activity, level = Activity.of(LibellusRules.of(world), row), level_for(world, worker, spell)
    ability, modifier = ability_for(world, worker, spell)
    return Duration(activity=activity, level=level, modifier=modifier, ability=ability, facility=facility, help=help)


def require_facility(world: World, worker: Character, duration: Duration, facility: Facility | None) -> None:
    """Under the house rule that makes it required, refuse a work whose library or laboratory is too poor."""
    if not duration.lacks_facility or LibellusRules.of(world).facility != "required":
        return
    if worker.abroad:
        lack, remedy = f"{facility}, and {worker.name} has none away from home", say("`return` comes first")
    else:
        needed, used = world.coins(duration.facility_needed), world.coins(duration.facility)
        lack = f"{facility} worth {needed}, and {worker.name} would be using {used} of one"
        remedy = say("`buy` more, or have a better one opened with `share`")
    world.forbid(say("This needs a {}; {}.", lack, remedy))
