"""The referee's screen. Its figures are read from the systems' data, or got by putting cases to their rules."""

from itertools import groupby
from typing import Any

from msgspec import Struct, structs

from boline.common.rest import REST
from boline.common.roll_tables import table_in_force
from boline.engine.views.briefing import switches
from boline.plugin.system import registry_of
from boline.systems.candle.rite import DEVICE_BONUS, HARM_DIE, INCENSE_PER_LEVEL, LESSER_ASSISTANT, STARS_BONUS, Rite
from boline.systems.libellus import holy_water
from boline.systems.libellus.laboratory import BLAST, WEAR
from boline.systems.libellus.labour import CURSE_CHANCE
from boline.systems.libellus.retainers import MONTH, WAGES
from boline.systems.libellus.study import FAMILIAR
from boline.systems.libellus.terms import Terms, activities
from boline.systems.libellus.transcribe import FEE_PER_LEVEL, SLIP, TRANSLATORS_SLIP
from boline.systems.maleficar.bands import (
    COMPONENT_FACES,
    DRAIN_FACES,
    MEANINGS,
    RITUAL_FACES,
    band_of,
    complication_of,
)
from boline.systems.maleficar.opposed import PRICE_PER_LEVEL, USUAL_WEEKS, WEEKS, contest_words
from boline.world.books import FAULT_CHANCE
from boline.world.calendar import DAY, span_words
from boline.world.money import COIN
from boline.world.world import World

MOST_BONES_ROWS, MOST_BONES_LETTERS = 6, 50
_PLAIN_RITE = Rite(level=1, target=0)


class Block(Struct):
    title: str
    rows: list[tuple[str, ...]] = []
    headings: tuple[str, ...] = ()
    notes: list[str] = []


def panels(world: World) -> dict[str, list[Block]]:
    """The blocks under each system's title."""
    switch = {each.name: each.value for each in switches(world)}
    blocks = {
        "libellus": [
            _time_and_cost(world, switch),
            _laboratory(world, switch),
            _retainers(world, switch),
            _books(world),
        ],
        "candle": [_modifiers(world, switch), _minutes(), _backlash(switch)],
        "maleficar": [_opposed_roll(world, switch), _bands(switch), _demands(switch), _bones(world, switch)],
    }
    return {registry_of(world).systems[name].title: each for name, each in blocks.items()}


def _signed(number: int) -> str:
    return f"{number:+}".replace("-", "−") if number else "0"


def _time_and_cost(world: World, switch: dict[str, str]) -> Block:
    rows: list[tuple[str, ...]] = [
        (
            each.title.capitalize(),
            f"{each.dice} {Terms(activity=each, level=1).unit}s",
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
        ("Memorising", f"after {span_words(REST)} of rest; an hour a level of the highest slot filled"),
        ("Study", f"an hour per SL and a secret save, once a page; {_signed(FAMILIAR)} if known or taught"),
        ("Copying", f"{world.coins(FEE_PER_LEVEL)} per SL; each copying spoils {FAULT_CHANCE}% of pages"),
        ("By a scholar", f"{SLIP}% error, or {TRANSLATORS_SLIP}% translating, rolled at the first casting"),
        ("Holy water", f"{water}; a Catholic, on a Sunday"),
    ]
    return Block("Books and prayers", rows)


def _bonus(**change: Any) -> int:
    return structs.replace(_PLAIN_RITE, **change).save("neutral").modifier


def _reach(opponent: str) -> int:
    return max(feet for feet in range(0, 1001, 5) if _bonus(**{opponent: feet}))


def _modifiers(world: World, switch: dict[str, str]) -> Block:
    most = switch["candle.max-candles"]
    bonuses = {
        "Each candle" + ("" if most == "none" else f", up to {most}"): _bonus(candles=1),
        "A learnt page, in hand": _bonus(book=True),
        "An apprentice": _bonus(apprentice=True),
        "A fellow of half the level or more": _bonus(worthy_fellow=True),
    }
    for bonus, devices in groupby(DEVICE_BONUS, DEVICE_BONUS.__getitem__):
        bonuses[", ".join(devices).capitalize()] = bonus
    bonuses["A ring of salt"] = _bonus(salt=True)
    bonuses[f"Incense, {INCENSE_PER_LEVEL} {world.base.coin} per SL"] = _bonus(incense=True)
    if switch["candle.stars"] == "on":
        bonuses |= {f"{stars.title()} stars": bonus for stars, bonus in STARS_BONUS.items() if bonus}
    for score in range(4, 26):
        if _bonus(intelligence=score) != _bonus(intelligence=score - 1):
            bonuses[f"INT {score} or more"] = _bonus(intelligence=score)
    bonuses["The caster's lowest spell level"] = _bonus(lowest=True)
    bonuses["The caster's highest"] = _bonus(highest=True)
    bonuses["Hushed voices"] = _bonus(quiet=True)
    for opponent, words in (("holy_ground", "Hostile holy ground"), ("foe", "A foe"), ("magical_foe", "A magical foe")):
        bonuses[f"{words}, {_reach(opponent)} ft per SL"] = _bonus(**{opponent: 0})
    rows: list[tuple[str, ...]] = [(words, _signed(bonus)) for words, bonus in bonuses.items()]
    spent = _signed(_bonus(allotment_cast=True))
    return Block("The rite: save against magic", [*rows, ("That level's allotment is cast, per SL", spent)])


def _minutes() -> Block:
    def added(**change: Any) -> int:
        return structs.replace(_PLAIN_RITE, **change).minutes - _PLAIN_RITE.minutes

    def crowding(people: int) -> int:
        return added(fellows=people - 1, salt=True) - added(fellows=people - 1)

    room = max(people for people in range(1, 100) if not crowding(people))
    free = max(candles for candles in range(100) if not added(candles=candles))
    rows: list[tuple[str, ...]] = [
        ("The rite, per SL", str(_PLAIN_RITE.minutes)),
        (f"Each candle beyond {free}", _signed(added(candles=free + 1))),
        ("Each helper but the apprentice", _signed(added(fellows=1))),
        (f"In salt, each person beyond {room}", _signed(crowding(room + 1))),
        ("Hushed voices, per SL", _signed(added(quiet=True))),
    ]
    return Block("Minutes", rows)


def _backlash(switch: dict[str, str]) -> Block:
    safe = ", unless the rite is for a free slot" if switch["candle.safe-allotment"] == "on" else ""
    book = ", and the book," if switch["candle.book-is-device"] == "on" else ""
    notes = [
        f"A miss bars the spell until dawn. If the die shows SL or less it also deals 1{HARM_DIE} per SL{safe}.",
        f"Helpers save to escape it ({_signed(LESSER_ASSISTANT)} if of lower level).",
        f"Each device{book} saves or is lost.",
    ]
    return Block("Failure and backlash", notes=notes)


def _opposed_roll(world: World, switch: dict[str, str]) -> Block:
    single, double = (f"{PRICE_PER_LEVEL[spend]} {world.base.coin} per SL" for spend in ("single", "double"))
    rows: list[tuple[str, ...]] = [
        (f"{WEEKS[0]} to {WEEKS[-1]} weeks", f"each over {USUAL_WEEKS} re-rolls the lowest die; under, the highest"),
        (single, "re-rolls dice below the opposing lowest"),
        (double, "also adds a die to doubles"),
        ("A readable copy", "takes away the highest opposing die"),
        ("Induction", "re-rolls the opposing dice, for the lower"),
    ]
    several = "Several spells may be studied at once." if switch["maleficar.parallel-study"] == "on" else ""
    return Block(f"Learning: {contest_words('level', 'SL')}", rows, notes=[several] if several else [])


def _runs(results: dict[int, str], *, signed: bool) -> list[tuple[str, str]]:
    """Each run of like results with its span, from the highest down. The end runs are open."""
    show = _signed if signed else str
    runs = []
    for result, numbers in groupby(sorted(results, reverse=True), results.__getitem__):
        high, *others = numbers
        low = min(others, default=high)
        if high == max(results):
            runs.append((f"{show(low)} and up", result))
        elif low == min(results):
            runs.append((f"{show(high)} and down", result))
        else:
            near, far = sorted((low, high), key=abs)
            runs.append((f"{show(near)} to {show(far)}" if others else show(high), result))
    return runs


def _bands(switch: dict[str, str]) -> Block:
    void = switch["maleficar.tie"] == "void"
    meanings = {variance: MEANINGS[band_of(variance, void_ties=void)] for variance in range(-50, 51)}
    return Block("The variance", list(_runs(meanings, signed=True)))


def _demands(switch: dict[str, str]) -> Block:
    complications = {total: complication_of((total,)).replace("-", " ") for total in range(3, 19)}
    drain, component, ritual = (f"{low} or {high}" for low, high in (DRAIN_FACES, COMPONENT_FACES, RITUAL_FACES))
    counted = (
        "Every die counts."
        if switch["maleficar.demands"] == "per-die"
        else "Of each pair, only the commoner face counts."
    )
    notes = [
        f"The learner's dice: a {drain} drains as much; a {component} is a component; a {ritual}, a ritual. {counted}",
        f"Their sum: {'; '.join(f'{span}, {name}' for span, name in _runs(complications, signed=False))}.",
    ]
    return Block("Demands and Complications", notes=notes)


def _bones(world: World, switch: dict[str, str]) -> Block:
    table = table_in_force(world, "bones")
    pool = f"Cataclysm is {switch['maleficar.cataclysm']} a level each day. A spell costs SL, plus any drain."
    title = f"Cast the Bones: {table.die}"
    if len(table.rows) > MOST_BONES_ROWS or any(len(row.text) > MOST_BONES_LETTERS for row in table.rows):
        return Block(title, notes=["Your own table is too long for this page; “table show bones” gives it.", pool])
    rows: list[tuple[str, ...]] = [
        (row.span, row.text if table.id else row.text.replace("-", " ")) for row in table.rows
    ]
    return Block(title, rows, notes=[pool] if table.id else [pool, "This table and the pool are Boline's stand-ins."])
