"""Making spells ready: the slots of the Libellus, and the rite of Book and Candle."""

from dataclasses import dataclass

from starlette.exceptions import HTTPException

from boline.plugin.hooks import Magic
from boline.systems.candle.casting import CandleMagic
from boline.systems.candle.state import Kit
from boline.web.player.asking import advice, filled_in, quote
from boline.web.player.frame import by_level, draw, others, own_sheet
from boline.web.quotes import Given, fields
from boline.web.seats import Visit
from boline.world.world import World


@dataclass(frozen=True)
class Rank:
    """The slots of one level."""

    level: int
    held: list[str]
    free: range
    fitting: dict[str, list[str]]


def memorise(visit: Visit, world: World) -> str:
    mine, afresh = own_sheet(world), bool(visit.asked("afresh"))
    if mine.system != "libellus":
        raise HTTPException(404, f"{mine.name} does not memorise spells.")
    ranks = []
    for slots in mine.magic.slots:
        held = [] if afresh else slots.held
        fitting = by_level(mine.levels, range(slots.level, 0, -1))
        ranks.append(Rank(slots.level, held, range(len(held) + 1, slots.total + 1), fitting))
    return draw("memorise", visit, world, mine, ranks=ranks, afresh=afresh)


def rite(visit: Visit, world: World) -> str:
    mine = own_sheet(world)
    if not isinstance(mine.magic, CandleMagic):
        raise HTTPException(404, f"{mine.name} does not follow Book and Candle.")
    kit = mine.magic.kit or Kit()
    given = {
        "name": mine.name,
        "spell": next(iter(mine.known), ""),
        "candles": kit.candles,
        "book": kit.book,
        "with": [device for device in kit.devices if device in mine.magic.trappings],
        "salt": kit.salt,
        "incense": kit.incense,
    }
    devices = list(mine.magic.trappings)
    context = _rite_context(visit, mine.magic, given)
    return draw("rite", visit, world, mine, given=given, devices=devices, others=others(world, mine), **context)


def rite_quote(visit: Visit, world: World) -> str:
    mine = own_sheet(world)
    context = _rite_context(visit, mine.magic, filled_in(visit, "prepare"))
    return draw("rite_quote", visit, world, mine, **context)


def _rite_context(visit: Visit, magic: Magic, given: Given) -> dict[str, object]:
    kit = {key: given[key] for key in fields("kit") if key in given}
    stars_unread = isinstance(magic, CandleMagic) and magic.stars_unread
    quoted, advised = quote(visit, "prepare", given), advice(visit, "prepare", given)
    return {"quote": quoted, "advice": advised, "kit": kit, "stars_unread": stars_unread}
