"""Roll tables, both the systems' and the referee's own, and the commands that roll on them or roll plain dice."""

import os
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from msgspec import Struct, field

from boline.dice.notation import Row, dice_in, parse, row_for
from boline.dice.source import EVERYONE, Roll
from boline.errors import Refusal
from boline.game.names import pick
from boline.plugin.commands import Action, Answer, Calculation, CalculatorContext, Edit, Query, about
from boline.registry import REGISTRY, systems_in_play
from boline.text import count, fold, listed, say, signed
from boline.world import Character, Named, World
from boline.world.base import read_rows

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

BuiltIn = Annotated[str, about("One of Boline's tables.", pick="built-in-table")]


class RollTable(Named, kw_only=True):
    """Rows are in order and leave no gaps. A built-in table has no id."""

    kind = "table"
    indivisible = True

    die: str
    rows: list[Row]


def built_in_tables(world: World) -> list[str]:
    """The names of the tables that the systems in play bring."""
    return [name for system in systems_in_play(world).values() for name in system.tables]


def built_in_table(world: World, name: str) -> RollTable:
    system = REGISTRY.tables[name]
    die, title = system.tables[name]
    die, rows = REGISTRY.hooks(system.name).ruled_table(world, name) or (die, _rows(system.folder, name))
    return RollTable(name=title, die=die, rows=rows)


@cache
def _rows(system_folder: str, name: str) -> list[Row]:
    folder = os.path.join(system_folder, "data")
    return [Row(int(low), int(high), text) for low, high, text in read_rows(folder, f"{name}.csv")]


def table_in_force(world: World, name: str) -> RollTable:
    """A built-in table, or the referee's replacement for it."""
    replacement = world.records.get(RollTable, world.settings.replaced.get(name))
    return replacement or built_in_table(world, name)


def roll_on_table(world: World, character: Character, name: str) -> str:
    """Roll on one of a system's tables, and give the row's text with the dice. For odds, the table is not rolled."""
    table = table_in_force(world, name)
    if world.rehearsal:
        return f"Roll on the table {table.name}."
    total = world.dice.total(character.roll("table").of(table.name), table.die)
    return f"{row_for(table.rows, total.value).text} ({total})"


def other_die(world: World, name: str, replacement: RollTable) -> str:
    """A warning if a replacement table has a different range from the built-in one, or else ""."""
    usual = built_in_table(world, name).die
    if (parse(usual).least, parse(usual).most) == (parse(replacement.die).least, parse(replacement.die).most):
        return ""
    return (
        f"The {name} table is a {usual}, and this is a {replacement.die} of {count(len(replacement.rows), 'row')}, "
        f"so the rules will roll {replacement.die}. Check that no row is missing."
    )


def built_in_name(name: str) -> str | None:
    """The proper name of the built-in table that `name` means, by its name or its title."""
    wanted = fold(name).replace("-", " ")
    for known, system in REGISTRY.tables.items():
        title = system.tables[known][1].partition(" (")[0]
        if wanted in (known.replace("-", " "), fold(title).replace("-", " ")):
            return known
    return None


def _find_built_in(name: str) -> str:
    if proper := built_in_name(name):
        return proper
    raise Refusal(f'Boline has no table called "{name}"; its tables are {listed(REGISTRY.tables)}.')


def tables_called(world: World, name: str) -> list[RollTable]:
    proper = built_in_name(name)
    return world.records.all(RollTable, name=name) or ([table_in_force(world, proper)] if proper else [])


def find_table(world: World, name: str) -> RollTable:
    def known() -> list[RollTable]:
        return [*world.records.all(RollTable), *(built_in_table(world, each) for each in built_in_tables(world))]

    advice = say(" `tables` lists them.")
    return pick(world, name, "table", known, called=partial(tables_called, world), ways=(), advice=advice)


class DiceInRow(TypedDict):
    dice: str
    total: int


class RolledRow(TypedDict):
    text: str
    total: int
    dice: list[DiceInRow]


class RolledRows(RolledRow):
    """The first roll's keys, and `rows`, which lists every roll."""

    rows: list[RolledRow]


def roll_row(world: World, table: RollTable, roll: Roll, modifier: int = 0) -> tuple[RolledRow, str]:
    """Roll on a table, and then any dice that the row names. Returns the result, and a line that tells of it."""
    total = world.dice.total(roll.of(table.name), table.die)
    row = row_for(table.rows, total.value + modifier)
    named = [world.dice.total(Roll("dice", roll.whose, roll.seen_by), each.text) for each in dice_in(row.text)]
    working = f" [{'; '.join(f'{each.notation} = {each.value:,}' for each in named)}]" if named else ""
    dice = [DiceInRow(dice=each.notation, total=each.value) for each in named]
    line = f"{table.name}, {total}{signed(modifier)}: {row.text}{working}"
    return {"text": row.text, "total": total.value + modifier, "dice": dice}, line


class RollOnTable(Action, frozen=True):
    """Roll on a table, and roll any dice that the result names."""

    usage = "table roll TABLE..."
    example = "table roll Weather"
    phrase = "roll on the table {table}"

    table: Annotated[str, about("The table.", pick="table")]
    modifier: Annotated[int, about("Added to the roll.", -1000, 1000)] = 0
    times: Annotated[int, about("How many rolls.", 1, 100)] = 1

    def play(self, world: World) -> RolledRows:
        table = find_table(world, self.table)
        rows = []
        for _ in range(self.times):
            row, line = roll_row(world, table, Roll("table"), self.modifier)
            world.tell_referee("table", line)
            rows.append(row)
        return {**rows[0], "rows": rows}

    def odds(self, world: World) -> "Odds":
        from boline.dice.exact import totals
        from boline.plugin.odds import Odds

        table = find_table(world, self.table)
        outcomes = totals(parse(table.die)).map(lambda total: row_for(table.rows, total + self.modifier).text)
        notes = [f"This is for each of the {self.times} rolls."] if self.times > 1 else []
        return Odds(outcomes=outcomes, notes=notes)


class ReplaceTable(Edit, frozen=True):
    """Use an imported table in place of one of Boline's."""

    usage = "table replace TABLE"
    example = "table replace insanity --with Madness"
    phrase = "replace the table {table} with {with}"

    table: BuiltIn
    replacement: Annotated[str, about("The imported table.", pick="table")] = field(name="with")

    def play(self, world: World) -> dict[Literal["table"], str]:
        name, replacement = self.put_in_force(world)
        if warning := other_die(world, name, replacement):
            world.tell_referee("table", warning)
        return {"table": name}

    def put_in_force(self, world: World) -> tuple[str, RollTable]:
        name, replacement = _find_built_in(self.table), find_table(world, self.replacement)
        if not replacement.id:
            raise Refusal(say("{} is one of Boline's own; bring yours in with `import table`.", replacement.name))
        world.settings.replaced[name] = replacement.id
        world.tell_referee("table", f"{replacement.name} now replaces the {name} table.")
        return name, replacement


class RestoreTable(Edit, frozen=True):
    """Put one of Boline's tables back."""

    usage = "table restore TABLE"
    example = "table restore insanity"

    table: BuiltIn

    def play(self, world: World) -> dict[Literal["table"], str]:
        name = _find_built_in(self.table)
        if world.settings.replaced.pop(name, None) is None:
            raise Refusal(f"The {name} table has not been replaced.")
        world.tell_referee("table", f"The {name} table is Boline's again.")
        return {"table": name}


class TableSummary(Struct):
    name: str
    title: str
    die: str
    rows: int


class Tables(Query, frozen=True):
    """List the roll tables, both built in and imported."""

    usage = "tables"

    def answer(self, world: World) -> Answer[dict[Literal["tables"], list[TableSummary]]]:
        tables = {name: table_in_force(world, name) for name in built_in_tables(world)}
        tables |= {table.name: table for table in world.records.all(RollTable) if table.name not in tables}
        rows = [TableSummary(name, each.name, each.die, len(each.rows)) for name, each in tables.items()]
        lines = [f"{each.name}: {each.title}, {each.die}, {each.rows} rows" for each in rows]
        text = "\n".join(lines) or say("There are no tables yet; `import table` brings one in.")
        return Answer(text, {"tables": rows})


class TableRows(Struct):
    name: str
    die: str
    rows: list[Row]


class ShowTable(Query, frozen=True):
    """Show one roll table."""

    usage = "table show TABLE..."
    example = "table show Weather"

    table: Annotated[str, about("The table.", pick="table")]

    def answer(self, world: World) -> Answer[TableRows]:
        from boline.plugin.odds import columns

        table = find_table(world, self.table)
        lines = [f"{table.name}, {table.die}", *columns([(row.span, row.text) for row in table.rows], "><")]
        return Answer("\n".join(lines), TableRows(table.name, table.die, table.rows))


class RollDice(Calculation, frozen=True):
    """Roll any dice. It needs no campaign."""

    usage = "roll DICE..."
    example = "roll 3d6+2"
    follows_rules = False

    dice: Annotated[str, about("Like 3d6+2, d%, d66, 1d20x100, 1d6/2 or 4d6kh3.")]

    def calculate(self, context: CalculatorContext) -> Answer[dict[Literal["total"], int]]:
        total = context.dice.total(Roll("dice", seen_by=(EVERYONE,)), self.dice)
        faces = "" if total.faces in ((), (total.value,)) else f" {list(total.faces)}"
        return Answer(f"{total.notation}{faces} = {total.value:,}", {"total": total.value})

    def odds(self, context: CalculatorContext) -> "Odds":
        from boline.dice.exact import totals
        from boline.plugin.odds import Odds, in_order

        spread = totals(parse(self.dice))
        outcomes = in_order(spread.map(str), tuple(map(str, sorted(spread.weights))))
        return Odds(outcomes=outcomes, notes=[f"{parse(self.dice).text}: {float(spread.mean()):,.2f} on average."])
