"""Looking at the roll tables."""

from typing import Annotated

from boline.common.roll_tables import RollTable, find_table, table_in_force
from boline.engine.results import TableList, TableRows, plain
from boline.plugin.commands import Answer, Query, about
from boline.plugin.figures import columns
from boline.plugin.system import registry_of
from boline.world.world import World


class Tables(Query, frozen=True):
    """The roll tables: Boline's, and those imported."""

    usage = "tables"
    example = "tables"

    def answer(self, world: World) -> Answer[TableList]:
        tables = {name: table_in_force(world, name) for name in registry_of(world).tables}
        tables |= {table.name: table for table in world.records.all(RollTable) if table.name not in tables}
        rows = [
            {"name": name, "title": each.name, "die": each.die, "rows": len(each.rows)} for name, each in tables.items()
        ]
        lines = [f"{name}: {each.name}, {each.die}, {len(each.rows)} rows" for name, each in tables.items()]
        return Answer("\n".join(lines), {"tables": rows})


class ShowTable(Query, frozen=True):
    """One roll table, row by row."""

    usage = "table show TABLE..."
    example = "table show bones"

    table: Annotated[str, about("The table.", pick="table")]

    def answer(self, world: World) -> Answer[TableRows]:
        table = find_table(world, self.table)
        lines = [f"{table.name}, {table.die}", *columns([(row.span, row.text) for row in table.rows], "><")]
        return Answer("\n".join(lines), {"name": table.name, "die": table.die, "rows": [*map(plain, table.rows)]})
