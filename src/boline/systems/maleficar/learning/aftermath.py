"""Rolling on the tables of components, rituals and Complications."""

from boline.common.roll_tables import RollTable, table_in_force
from boline.dice.notation import parse
from boline.dice.rows import row_for
from boline.dice.source import Dice, Roll
from boline.systems.maleficar.bands import Complication
from boline.systems.maleficar.state import Demand, Grasp
from boline.world.characters import Character
from boline.world.world import World

_RITUAL_ROLLS = {18: "cut", 20: "bones"}
_MOST_THROWS = 1000


def demand_at(world: World, kind: str, number: int) -> Demand:
    return _demand_in(table_in_force(world, f"{kind}s"), kind, number)


def _demand_in(table: RollTable, kind: str, number: int) -> Demand:
    """The component or ritual at a number. Only Boline's own rituals are known to have dice."""
    offers = _RITUAL_ROLLS.get(number, "") if kind == "ritual" and not table.id else ""
    return Demand(number, row_for(table.rows, number).text, offers)


def draw_demands(world: World, learner: Character, kind: str, wanted: int) -> list[Demand]:
    return roll_demands(world.dice, learner.roll(kind), table_in_force(world, f"{kind}s"), wanted)


def roll_demands(dice: Dice, roll: Roll, table: RollTable, wanted: int) -> list[Demand]:
    """Roll components or rituals, as the roll is named, re-rolling repeats."""
    die = parse(table.die)
    possible = {row.text for row in table.rows if row.high >= die.least and row.low <= die.most}
    drawn: dict[str, Demand] = {}
    for _ in range(_MOST_THROWS):  # a referee's table may have rows that hardly ever come up
        if len(drawn) == min(wanted, len(possible)):
            break
        demand = _demand_in(table, roll.name, dice.total(roll, table.die).value)
        drawn.setdefault(demand.text, demand)
    return list(drawn.values())


def roll_affliction(dice: Dice, roll: Roll, table: RollTable) -> tuple[str, str]:
    """What a Complication does, and the dice in words."""
    total = dice.total(roll, table.die)
    return f"{table.name}: {row_for(table.rows, total.value).text}", str(total)


def complicate(world: World, learner: Character, grasp: Grasp, complication: Complication, cause: str) -> None:
    table = table_in_force(world, complication)
    grasp.complication = complication
    grasp.affliction, total = roll_affliction(world.dice, learner.roll("complication"), table)
    world.tell(learner, "complication", f"{learner.name}'s Complication ({cause}; {total}). {grasp.affliction}")
    if complication == "body-horror":
        world.refer(f"Part of {learner.name} has torn free. Does it attack now, or scheme? {grasp.affliction}", learner)
