"""Rolling on the tables of components, rituals and Complications."""

from boline.dice.notation import parse
from boline.dice.tables import row_for
from boline.systems.maleficar.abyss import Demand, Grasp
from boline.systems.maleficar.bands import Complication
from boline.world.characters import Character
from boline.world.tables import table_in_force
from boline.world.world import World

_RITUAL_ROLLS = {18: "cut", 20: "bones"}
_MOST_THROWS = 1000


def demand_at(world: World, kind: str, number: int) -> Demand:
    """The component or ritual at a number. Only Boline's own rituals are known to have dice."""
    table = table_in_force(world, f"{kind}s")
    offers = _RITUAL_ROLLS.get(number, "") if kind == "ritual" and not table.id else ""
    return Demand(number, row_for(table.rows, number).text, offers)


def draw_demands(world: World, learner: Character, kind: str, wanted: int) -> list[Demand]:
    """Roll components or rituals, re-rolling repeats."""
    table = table_in_force(world, f"{kind}s")
    die = parse(table.die)
    possible = {row.text for row in table.rows if row.high >= die.least and row.low <= die.most}
    drawn: dict[str, Demand] = {}
    for _ in range(_MOST_THROWS):  # a referee's table may have rows that hardly ever come up
        if len(drawn) == min(wanted, len(possible)):
            break
        demand = demand_at(world, kind, world.dice.total(learner.roll(kind), table.die).value)
        drawn.setdefault(demand.text, demand)
    return list(drawn.values())


def complicate(world: World, learner: Character, grasp: Grasp, complication: Complication, cause: str) -> None:
    table = table_in_force(world, complication)
    total = world.dice.total(learner.roll("complication"), table.die)
    grasp.complication, grasp.affliction = complication, f"{table.name}: {row_for(table.rows, total.value).text}"
    world.tell(learner, "complication", f"{learner.name}'s Complication ({cause}; {total}). {grasp.affliction}")
    if complication == "body-horror":
        world.refer(f"Part of {learner.name} has torn free. Does it attack now, or scheme? {grasp.affliction}", learner)
