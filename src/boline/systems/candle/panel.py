"""This system's panel on the referee's printed screen."""

from itertools import groupby
from typing import Any

from msgspec import structs

from boline.plugin.panels import Block, printed_bonus
from boline.plugin.system import registry_of, switch_of
from boline.systems.candle.rite import DEVICE_BONUS, HARM_DIE, INCENSE_PER_LEVEL, LESSER_ASSISTANT, STARS_BONUS, Rite
from boline.world.world import World

_PLAIN_RITE = Rite(level=1, target=0)


def panel(world: World) -> list[Block]:
    switch = {name: switch_of(world, name) for name in registry_of(world).house_rules()}
    return [_modifiers(world, switch), _minutes(), _backlash(switch)]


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
    rows: list[tuple[str, ...]] = [(words, printed_bonus(bonus)) for words, bonus in bonuses.items()]
    spent = printed_bonus(_bonus(allotment_cast=True))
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
        (f"Each candle beyond {free}", printed_bonus(added(candles=free + 1))),
        ("Each helper but the apprentice", printed_bonus(added(fellows=1))),
        (f"In salt, each person beyond {room}", printed_bonus(crowding(room + 1))),
        ("Hushed voices, per SL", printed_bonus(added(quiet=True))),
    ]
    return Block("Minutes", rows)


def _backlash(switch: dict[str, str]) -> Block:
    safe = ", unless the rite is for a free slot" if switch["candle.safe-allotment"] == "on" else ""
    book = ", and the book," if switch["candle.book-is-device"] == "on" else ""
    notes = [
        f"A miss bars the spell until dawn. If the die shows SL or less it also deals 1{HARM_DIE} per SL{safe}.",
        f"Helpers save to escape it ({printed_bonus(LESSER_ASSISTANT)} if of lower level).",
        f"Each device{book} saves or is lost.",
    ]
    return Block("Failure and backlash", notes=notes)
