"""The day's stars, the same for everyone."""

from typing import Annotated

from boline.dice.source import EVERYONE, Roll
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, about
from boline.plugin.system import switch_of
from boline.systems.candle.rite import Stars, read_stars
from boline.world.calendar import last_dawn
from boline.world.records import Record
from boline.world.world import World

STARS_ROLL = Roll("stars", seen_by=(EVERYONE,))


class DailyStars(Record, kw_only=True):
    kind = "sky"

    days: dict[int, Stars] = {}
    """By each day's dawn, for as long as a rite can still start in it."""


def known_stars(world: World, moment: int) -> Stars | None:
    """The stars of a moment's day, or None while they are unread."""
    if switch_of(world, "candle.stars") == "off":
        return "neutral"
    read = world.records.get(DailyStars, 0)
    return read.days.get(last_dawn(moment)) if read else None


def set_stars(world: World, moment: int, stars: Stars, working: str = "") -> Stars:
    read, dawn = world.records.get(DailyStars, 0) or world.records.put(DailyStars()), last_dawn(moment)
    read.days = {day: each for day, each in read.days.items() if day >= last_dawn(world.clock.settled)} | {dawn: stars}
    verdict = f"are {stars} today" if dawn == last_dawn(world.now) else f"were {stars} before dawn"
    world.announce("stars", f"{working}The stars {verdict}.", stars=stars)
    return stars


def stars_at(world: World, moment: int) -> Stars:
    if known := known_stars(world, moment):
        return known
    stars, face = read_stars(world.dice, STARS_ROLL)
    return set_stars(world, moment, stars, f"d12 {face}. ")


class ReadStars(Action, frozen=True):
    """Forecast today's stars, or say what they are."""

    usage = "stars [OMEN]"
    example = "stars"
    players = True

    omen: Annotated[Stars, about("What they are. With no word, they are rolled.", referee=True)] | None = None

    def play(self, world: World) -> Result:
        if switch_of(world, "candle.stars") == "off":
            raise Refusal("The stars play no part in this campaign; `set candle.stars on` brings them in.")
        stars = self.omen or known_stars(world, world.now)
        return {"stars": set_stars(world, world.now, stars) if stars else stars_at(world, world.now)}

    def outcome(self, result: Result) -> str:
        return str(result["stars"])
