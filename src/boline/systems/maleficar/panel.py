"""This system's panel on the referee's printed screen."""

from itertools import groupby

from boline.common.roll_tables import table_in_force
from boline.plugin.panels import Block, printed_bonus
from boline.plugin.system import registry_of, switch_of
from boline.systems.maleficar.bands import (
    COMPONENT_FACES,
    DRAIN_FACES,
    MEANINGS,
    RITUAL_FACES,
    band_of,
    complication_of,
)
from boline.systems.maleficar.learning.opposed import PRICE_PER_LEVEL, USUAL_WEEKS, WEEKS, contest_words
from boline.world.world import World

MOST_BONES_ROWS, MOST_BONES_LETTERS = 6, 50


def panel(world: World) -> list[Block]:
    switch = {name: switch_of(world, name) for name in registry_of(world).house_rules()}
    return [_opposed_roll(world, switch), _bands(switch), _demands(switch), _bones(world, switch)]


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
    show = printed_bonus if signed else str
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
