"""This system's panel on the referee's printed screen."""

from boline.common.rulebook import Common
from boline.plugin.panels import Block, printed_bonus
from boline.plugin.system import registry_of, switch_of
from boline.systems.libellus import holy_water
from boline.systems.libellus.learning.study import FAMILIAR
from boline.systems.libellus.learning.transcribe import FAULT_CHANCE, FEE_PER_LEVEL, SLIP, TRANSLATORS_SLIP
from boline.systems.libellus.retainers import MONTH, WAGES
from boline.systems.libellus.works.duration import Duration, activities
from boline.systems.libellus.works.laboratory import BLAST, WEAR
from boline.systems.libellus.works.progress import CURSE_CHANCE
from boline.text import count
from boline.world.calendar import DAY, span_words
from boline.world.money import COIN
from boline.world.world import World


def panel(world: World) -> list[Block]:
    switch = {name: switch_of(world, name) for name in registry_of(world).house_rules()}
    return [_time_and_cost(world, switch), _laboratory(world, switch), _retainers(world, switch), _books(world)]


def _time_and_cost(world: World, switch: dict[str, str]) -> Block:
    rows: list[tuple[str, ...]] = [
        (
            each.title.capitalize(),
            f"{each.dice} {Duration(activity=each, level=1).unit}s",
            f"{each.daily_cost // COIN or '–'}",
            f"{each.facility_per_level // COIN:,}" if each.facility_per_level else "–",
            "resumes" if each.resumes else "fails",
        )
        for each in activities().values()
    ]
    short = "doubles it" if switch["libellus.facility"] == "doubles" else "forbids the work"
    told = "Players are told the length." if switch["libellus.show-durations"] == "on" else "The length is secret."
    lay = ["Those who cast no spells may attempt rituals."] if switch["libellus.lay-rituals"] == "on" else []
    notes = [
        f"Length: the dice less INT or WIS (at least 1), × SL. A lesser library or laboratory {short}. {told}",
        f"Each stop adds a day per SL. A day holds {switch['libellus.working-day']} hours of copying.",
        f"A work that fails brings a curse {CURSE_CHANCE}% of the time.",
    ]
    headings = ("Work or research", "Dice", f"{world.base.coin} a day", "Facility per SL", "If stopped")
    return Block("Time and cost", rows, headings, notes + lay)


def _laboratory(world: World, switch: dict[str, str]) -> Block:
    fates = {"saved": "Saved", "failed": "Failed", "explosion": "A natural 1"}
    wear = f"× {int(switch['libellus.laboratory-wear']):,} {world.base.coin}"
    return Block(
        "Laboratory: a save at each use",
        [(fates[fate], f"loses {dice} {wear}") for fate, dice in WEAR.items()],
        notes=[f"On a 1 the work fails, and all present take {BLAST}; a save against breath halves it."],
    )


def _retainers(world: World, switch: dict[str, str]) -> Block:
    rows: list[tuple[str, ...]] = [
        (trade.title(), f"{world.coins(wage)} for {MONTH // DAY} days", f"saves {switch[f'libellus.{trade}-help']}")
        for trade, wage in WAGES.items()
    ]
    return Block("Retainers", rows, notes=["Help never brings a work below a day per SL."])


def _books(world: World) -> Block:
    water = f"{span_words(holy_water.MINUTES)}, {world.coins(holy_water.PRICE)} and a Bless"
    rows: list[tuple[str, ...]] = [
        (
            "Memorising",
            f"after {count(Common.of(world).rest_hours, 'hour')} of rest; an hour a level of the highest slot filled",
        ),
        ("Study", f"an hour per SL and a secret save, once a page; {printed_bonus(FAMILIAR)} if known or taught"),
        ("Copying", f"{world.coins(FEE_PER_LEVEL)} per SL; each copying spoils {FAULT_CHANCE}% of pages"),
        ("By a scholar", f"{SLIP}% error, or {TRANSLATORS_SLIP}% translating, rolled at the first casting"),
        ("Holy water", f"{water}; a Catholic, on a Sunday"),
    ]
    return Block("Books and prayers", rows)
