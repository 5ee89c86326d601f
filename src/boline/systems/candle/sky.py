"""The day's stars, the same for everyone."""

from boline.dice.source import EVERYONE, Roll
from boline.plugin.system import switch_of
from boline.systems.candle.rite import Stars, read_stars
from boline.world.calendar import last_dawn
from boline.world.records import Record
from boline.world.world import World

STARS_ROLL = Roll("stars", seen_by=(EVERYONE,))


class Sky(Record, kw_only=True):
    kind = "sky"

    days: dict[int, Stars] = {}
    """By each day's dawn, for as long as a rite can still start in it."""


def known_stars(world: World, moment: int) -> Stars | None:
    """The stars of a moment's day, or None while they are unread."""
    if switch_of(world, "candle.stars") == "off":
        return "neutral"
    sky = world.records.get(Sky, 0)
    return sky.days.get(last_dawn(moment)) if sky else None


def set_stars(world: World, moment: int, stars: Stars, working: str = "") -> Stars:
    sky, dawn = world.records.get(Sky, 0) or world.records.put(Sky()), last_dawn(moment)
    sky.days = {day: each for day, each in sky.days.items() if day >= last_dawn(world.clock.settled)} | {dawn: stars}
    verdict = f"are {stars} today" if dawn == last_dawn(world.now) else f"were {stars} before dawn"
    world.announce("stars", f"{working}The stars {verdict}.", stars=stars)
    return stars


def stars_at(world: World, moment: int) -> Stars:
    if known := known_stars(world, moment):
        return known
    stars, face = read_stars(world.dice, STARS_ROLL)
    return set_stars(world, moment, stars, f"d12 {face}. ")
