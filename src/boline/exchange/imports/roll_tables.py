"""A roll table that was read, kept in the campaign."""

from pathlib import PurePath

from boline.common.roll_tables import RollTable, built_in_name, built_in_table
from boline.engine.actions.table_rolls import ReplaceTable
from boline.errors import Refusal
from boline.exchange.imports.report import ImportReport, require_name
from boline.exchange.reading.tables.formats import ReadTable
from boline.text import count
from boline.world.world import World


def usual_die(world: World, name: str | None) -> str:
    """The die of the built-in table that `name` means, if it means one."""
    proper = built_in_name(world, name or "")
    return built_in_table(world, proper).die if proper else ""


def keep_table(
    world: World, report: ImportReport, read: ReadTable, chosen: str | None, filename: str, replace: str | None
) -> str:
    name = chosen or read.title or PurePath(filename).stem.strip("-") or replace
    if not name:
        raise Refusal("The table has no title. Give it one with --name.")
    require_name(name)
    stored = next(iter(world.records.all(RollTable, name=name)), None)
    report.read = f"a {read.die} table of {count(len(read.rows), 'row')}"
    if not stored:
        stored = world.records.add(RollTable(name=name, die=read.die, rows=read.rows))
        report.added.append(name)
    elif (stored.die, stored.rows) == (read.die, read.rows):
        report.unchanged.append(stored.name)
    elif not chosen:
        # Two pastes can both begin "Roll d20", so only a name that was typed may overwrite a table.
        raise Refusal(
            f'A different table is called {stored.name}. Give --name "{stored.name}" to update it, or a new name.'
        )
    else:
        new_rows = len(set(read.rows) - set(stored.rows))
        report.changed.append(
            f"{stored.name}: {count(new_rows, 'new row')}; it was {stored.die} with {len(stored.rows):,}."
        )
        stored.die, stored.rows = read.die, read.rows
    namesake = built_in_name(world, name)
    if replace:
        ReplaceTable(table=replace, replacement=stored.name).play(world)
    elif namesake and world.settings.replaced.get(namesake) != stored.id:
        report.assumed.append(
            f"The rules still roll on Boline's {namesake} table. To use this, give --replace {namesake}."
        )
    return stored.name
