"""The preview of a roll table or a spell list, as a grid that the referee can correct before importing it.

The page sends the corrected grid back as a CSV file, so the import commands need to know nothing about grids.
"""

from contextlib import suppress

from msgspec import Struct, structs
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse

from boline.dice.notation import parse
from boline.engine.campaign import Campaign
from boline.errors import Refusal
from boline.exchange.imports.spells import ImportSpells, SpellImport
from boline.exchange.imports.tables import ImportTable, TableFile
from boline.exchange.reading.entries import EntryReader, is_private
from boline.exchange.reading.source import Source, sheets_of
from boline.exchange.reading.spells import COLUMNS, read_spells, spell_entries
from boline.exchange.reading.tables import FoundTable
from boline.game.tables import RollTable, built_in_name
from boline.text import Tag, message
from boline.web.pages.rendering import render
from boline.web.server.requests import context_of
from boline.web.submissions import long_job, read_command
from boline.world import World

MOST_CELLS = 6_000
"""A larger grid would make the page too slow, so such a file is previewed only in words."""


class EditableRow(Struct):
    cells: list[str]
    is_skipped: bool = False
    is_doubtful: bool = False
    """Whether the referee must say if it belongs to the table."""


class EditableGrid(Struct):
    """`uses` says what each column holds: one of `choices`, or "" for nothing. Joined lines go to the `text` column."""

    headings: list[str]
    uses: list[str]
    choices: list[str]
    rows: list[EditableRow]
    text: int = 0
    options: dict[str, str] = {}
    """What the file says outside the grid, as the command's options."""


async def preview(request: Request) -> HTMLResponse:
    """The grid for a file, the questions about its rows, and what importing it would do."""
    command, _ = await read_command(request)
    visit = context_of(request)
    if not isinstance(command, ImportTable | ImportSpells):
        raise HTTPException(404, "Only roll tables and spells are previewed as a grid.")

    def draw(campaign: Campaign) -> str:
        shown: dict[str, object] = {"grid": None, "tables": [], "near_misses": {}, "notes": []}
        # Whatever stops the grid from being made also stops the import, and is reported below.
        with campaign.reading(visit.viewer) as world, suppress(Refusal):
            source, report = command.opened()
            if isinstance(command, ImportTable):
                file = TableFile(source, command.options(world))
                shown["tables"] = [table.title for table in file.tables]
                chosen = file.chosen(command.table)
                grid = None if chosen[1:] else _table_grid(world, file, chosen[0])
            else:
                importer = SpellImport(world, report, command)
                grid = _spell_grid(source, command, importer.lists)
            if grid and len(grid.rows) * len(grid.uses) <= MOST_CELLS:
                shown |= {"grid": grid, "notes": source.notes.assumed + source.notes.skipped}
            if isinstance(command, ImportSpells) and not command.near:
                spells = read_spells(source, command.column, importer.lists, fill_down=command.fill_down)
                misses = ((spell, importer.near_miss(spell)) for spell in spells)
                shown["near_misses"] = {spell.place: (spell.name, known) for spell, known in misses if known}
        try:
            reply = campaign.do(structs.replace(command, preview=True), viewer=visit.viewer)
            # Every line is tagged as the referee's alone, which goes without saying here.
            shown["answer"] = message(*(part for part in reply.parts or [reply.text] if not isinstance(part, Tag)))
        except Refusal as refusal:
            shown["refusal"] = refusal.message
        return render("import_grid.html", visit, command=command, **shown)

    return HTMLResponse(await long_job(request, draw))


def _table_grid(world: World, file: TableFile, table: FoundTable) -> EditableGrid:
    """The table's rows, with the file's skipped lines in their places among them."""
    columns, text = table.columns, (table.results or table.columns)[-1]
    uses = {table.roll: "roll", table.weight: "weight"} | dict.fromkeys(table.results, "result")
    rows = [(row.number, EditableRow([row.cell(column) for column in columns])) for row in table.rows]
    for line in file.skipped_lines(table.sheet.name):
        rows.append((line.number, EditableRow([line.words if each == text else "" for each in columns], True)))
    if len(rows) > len(table.rows):
        rows.sort(key=lambda row: row[0])
    for number, row in rows:
        row.is_doubtful = number in table.doubtful_lines
    # Only a name that the referee types may replace a table.
    is_taken = built_in_name(table.title) or world.records.all(RollTable, name=table.title)
    highest = max((span.low for span in table.spans(table.roll)), default=0)
    mentioned = table.mentioned if not table.die and table.weight is None else []
    dice = [die for die in mentioned if parse(die).most >= highest]
    return EditableGrid(
        headings=[table.header.cell(column) for column in columns],
        uses=[uses.get(column, "") for column in columns],
        choices=["roll", "weight", "result"],
        rows=[row for _, row in rows],
        text=columns.index(text),
        options={"name": "" if is_taken else table.title, "die": dice[-1] if dice else ""},
    )


def _spell_grid(source: Source, command: ImportSpells, lists: set[str]) -> EditableGrid | None:
    """A column for each field and each unused heading. If the header is not understood, the cells as they are."""
    reader = EntryReader(source, COLUMNS, command.column)
    try:
        entries = spell_entries(reader, lists, fill_down=command.fill_down)
    except Refusal:
        sheets = [] if source.is_json else sheets_of(source, lambda sheet: sum(len(r.cells) for r in sheet.rows[:1]))
        if not sheets or sheets[0].flaws:
            return None
        header, *body = sheets[0].rows
        width = range(max(len(row.cells) for row in sheets[0].rows))
        uses = [next(iter(reader.match([header.cell(column)])), "") for column in width]
        rows = [EditableRow(list(map(row.cell, width))) for row in body]
        return EditableGrid(list(map(header.cell, width)), uses, list(COLUMNS), rows)
    fields = [field for field in COLUMNS if field == "name" or any(entry[field] for entry in entries)]
    unused = [heading for heading, field in reader.uses.items() if not field and not is_private(heading)]
    rows = []
    for entry in entries:
        cells = [entry["name"] or entry.alone, *(entry[field] for field in fields[1:])]
        rows.append(EditableRow(cells + [entry.others.get(heading, "") for heading in unused], not entry["name"]))
    headings = {field: heading for heading, field in reader.uses.items()}
    return EditableGrid(
        headings=[headings.get(field, "") for field in fields] + unused,
        uses=fields + [""] * len(unused),
        choices=list(COLUMNS),
        rows=rows,
        text=fields.index("description") if "description" in fields else 0,
    )
