"""The day's stars, the same for everyone."""

from boline.dice.source import EVERYONE, Roll
from boline.systems.candle.rite import Stars, read_stars
from boline.world.calendar import last_dawn
from boline.world.records import Record
from boline.world.world import World

STARS_ROLL = Roll("stars", seen_by=(EVERYONE,))


class Sky(Record, kw_only=True):
    kind = "sky"

    day: int
    stars: Stars


def known_stars(world: World) -> Stars | None:
    """Today's stars, or None while they are unread."""
    if world.switch("candle.stars") == "off":
        return "neutral"
    sky = world.records.get(Sky, 0)
    return sky.stars if sky and sky.day == last_dawn(world.now) else None


def set_stars(world: World, stars: Stars, working: str = "") -> Stars:
    sky = world.records.get(Sky, 0) or world.records.put(Sky(day=0, stars=stars))
    sky.day, sky.stars = last_dawn(world.now), stars
    world.announce("stars", f"{working}The stars are {stars} today.", stars=stars)
    return stars


def todays_stars(world: World) -> Stars:
    if known := known_stars(world):
        return known
    stars, face = read_stars(world.dice, STARS_ROLL)
    return set_stars(world, stars, f"d12 {face}. ")
