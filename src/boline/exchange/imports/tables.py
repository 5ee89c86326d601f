"""The `import table` command: finding the roll tables in a file, choosing among them, and keeping those chosen."""

import re
from collections import Counter
from pathlib import PurePath
from typing import Annotated

from msgspec import structs

from boline.dice.notation import parse
from boline.errors import Misuse, Refusal
from boline.exchange.imports.common import Import, Imported, ImportReport, require_name
from boline.exchange.reading import foundry
from boline.exchange.reading.cells import as_text, dig, keyword, leading_span, one_line, whole
from boline.exchange.reading.layouts import Line, add_titles, is_numbered, lines_of, tables_in_grid, tables_in_text
from boline.exchange.reading.markup import from_html
from boline.exchange.reading.notes import EVERY, MOST_ROWS, MOST_TABLES, choose, hold_to, quoted, refuse_any
from boline.exchange.reading.source import Grid, GridRow, Source, sheets_of
from boline.exchange.reading.tables import DIE, TEXT_HEADINGS, FoundTable, TableOptions, checked
from boline.game.tables import ReplaceTable, RollTable, built_in_name, built_in_table, other_die
from boline.plugin.commands import about
from boline.text import count, fold, say
from boline.world import World

# Foundry kept a result's wording in "text" until version 13, which has a "name" and a "description".
WORDING_KEYS = ("name", "text", "description")
WEIGHT_GAP = r" (?=[({x×]\d+[)}]?$)"
UNNAMED_SHEET = re.compile(r"(?:sheet|table|tabelle|feuil|feuille|hoja|foglio|list|blad|лист) ?\d*", re.IGNORECASE)


class TableFile:
    """The roll tables that a file holds, and its lines by the name of their sheet. Text is one sheet, with no name."""

    def __init__(self, source: Source, options: TableOptions) -> None:
        self.source, self.options = source, options
        self.lines: dict[str, list[Line]] = {}
        if source.is_json and (options.column or options.lines is not None):
            raise Refusal(say("A Foundry table has no columns or lines to choose, so leave out --column and --lines."))
        if source.is_workbook:
            sheets = sheets_of(source, lambda sheet: len(sheet.rows) - 1, every=True)
            found = [table for sheet in sheets for table in self._in_sheet(sheet)]
        else:
            found = _foundry_tables(source) if source.is_json else self._in_text()
        found = [table for table in found if table.rows[1:] or table.die or table.problems]
        if not found:
            raise Refusal("No roll table was found: each row needs a line of its own, with a roll such as 7 or 01-05.")
        best = max(table.likelihood(options) for table in found)
        self.tables = [table for table in found if table.likelihood(options) == best][: 1 if best < 1 else None]
        hold_to(MOST_TABLES, len(self.tables), "tables")
        _name_apart(self.tables, PurePath(source.name).stem.strip("-") or "Table")

    def _in_sheet(self, sheet: Grid) -> list[FoundTable]:
        """In a spreadsheet, only a row of one cell can be a title."""
        lines = [Line(row.number, one_line(" ".join(row.filled)), is_bullet=bool(row.filled[1:])) for row in sheet.rows]
        self.lines[sheet.name] = lines
        tables = tables_in_grid(sheet, self.options)
        for table in add_titles(tables, lines, {number for each in tables for number in each.numbers}):
            table.title = table.title or ("" if UNNAMED_SHEET.fullmatch(sheet.name) else sheet.name)
        return tables

    def _in_text(self) -> list[FoundTable]:
        lines = self.lines[""] = lines_of(self.source.lines)
        numbered = sum(bool(leading_span(line.words)) for line in lines if self.options.includes(line.number))
        [sheet] = sheets_of(self.source, lambda sheet: self._fit(sheet, numbered)) or [Grid([])]
        two_dice = any(len(words := line.words.split()) > 2 and all(map(DIE.fullmatch, words[:2])) for line in lines)
        if not sheet.rows and (two_dice or self.options.column):
            # Spaces set off the first words of each line as columns, or else a weight at its end: "A big bone (2)".
            gap = WEIGHT_GAP if any(re.search(WEIGHT_GAP, line.words) for line in lines) and not two_dice else " "
            rows = [GridRow(line.number, re.split(gap, line.words, maxsplit=1 + two_dice)) for line in lines]
            sheet = Grid(rows, separator=" ")
        if sheet.rows and sheet.separator != "|":
            return self._in_sheet(sheet)
        tables = tables_in_grid(sheet, self.options)
        taken = {number for row in sheet.rows for number in row.lines}
        tables += [] if self.options.column else tables_in_text(lines, taken, self.options)
        return sorted(add_titles(tables, lines, taken), key=lambda table: table.rows[0].number)

    def _fit(self, sheet: Grid, numbered: int) -> float:
        """How much better text with this many numbered lines reads as the grid `sheet` than as running text."""
        rows = [row for row in sheet.rows if self.options.includes(row.number)]
        # In "4,5 Wax" the comma is part of the roll.
        is_pair = (sheet.separator == "," and re.match(r"\d+,\d+\b\.? ", ",".join(row.cells)) for row in rows)
        rolls = sum(is_numbered(row) and not pair for row, pair in zip(rows, is_pair, strict=True))
        is_even = all(len(row.cells) == len(rows[0].cells) > 1 for row in rows)
        is_ruled = rolls > 1 and all(self.source.lines[row.number - 1].startswith("|") for row in rows)
        if is_ruled or any(row.is_header and (row.cells[1:] or numbered < 2) for row in sheet.rows):
            return len(self.lines[""]) + 1
        if rolls > max(1, numbered * 0.6):
            return rolls + is_even / 2
        return 0.1 + is_even / 2 if rows and self.source.is_csv and numbered < 2 else 0

    def chosen(self, which: str | None, name: str | None = None) -> list[FoundTable]:
        """The only table, or all of them, or the one that `which` or else `name` picks."""
        if fold(which or self.source.sheet or "") == EVERY:
            return self.tables
        titles = [table.title for table in self.tables]
        which = which or next((title for title in titles if fold(title) == fold(name or "")), "")
        advice = say("as in --table 1, or give --table all")
        return [self.tables[choose(titles, which, "table", advice, list(map(_where, self.tables)))]]

    def read(self, which: str | None = None, name: str | None = None) -> list[RollTable]:
        """The chosen tables, checked. Of several, those with faults are reported and left out."""
        chosen, read, faults, notes = self.chosen(which, name), [], [], self.source.notes
        for table in chosen:
            label = f"{table.title}: " if chosen[1:] else ""
            try:
                read.append(self._checked(table, label))
            except Refusal as refusal:
                faults.append(label + refusal.message)
                notes.skip(faults[-1])
        refuse_any([] if read else faults)
        others = [] if chosen[1:] else [table for table in self.tables if table is not chosen[0]]
        notes.skip("Other tables: {}.", [quoted(table.title) + _where(table) for table in others])
        used = {table.sheet.name for table in self.tables}
        notes.skip("Other sheets: {}.", [quoted(sheet) for sheet in self.lines if sheet not in used])
        titles = {fold(name if name and table is chosen[0] else table.title) for table in self.tables} - {""}
        for sheet in dict.fromkeys(table.sheet.name for table in chosen):
            for line in (line for line in self.skipped_lines(sheet) if fold(line.as_title) not in titles):
                place = f"Row {line.number} of {quoted(sheet)}" if sheet else f"Line {line.number}"
                notes.skip_at(place, line.words, "not a row")
        return read

    def skipped_lines(self, sheet: str) -> list[Line]:
        """The lines of a sheet that are in none of its tables."""
        taken = {number for table in self.tables if table.sheet.name == sheet for number in table.numbers}
        return [line for line in self.lines.get(sheet, []) if line.number not in taken]

    def _checked(self, table: FoundTable, label: str) -> RollTable:
        if table.doubtful_lines:
            line = next(line for line in self.lines[""] if line.number in table.doubtful_lines)
            first, last = table.rows[0].number, max(*table.doubtful_lines, *table.numbers)
            advice = say("If it is, give --lines {}-{}, or end at a later line. If not, ", first, last)
            advice += say("give --lines {}-{}.", first, last - 1) if line.number == last else "delete it."
            raise Refusal(f"Is line {line.number}, {quoted(line.words)}, part of the table? " + advice)
        notes: list[str] = []
        die, rows = checked(table, self.source, self.options, notes)
        for sentence in notes:
            self.source.notes.assume(label + sentence)
        return RollTable(name=table.title, die=die, rows=rows)


def _where(table: FoundTable) -> str:
    return f", at {table.extent}" + (f" of {quoted(table.sheet.name)}" if table.sheet.name else "")


def _name_apart(tables: list[FoundTable], stem: str) -> None:
    """Tables with no title of their own go by the heading of their results, or else are numbered."""
    shared = Counter(fold(table.title) for table in tables)
    for table in tables if tables[1:] else []:
        heading = table.header.cell(table.results[0]) if table.results else ""
        if not table.title or shared[fold(table.title)] > 1:
            table.title = ("" if keyword(heading) in TEXT_HEADINGS else heading) or table.title or stem
    shared = Counter(fold(table.title) for table in tables)
    for place, table in enumerate(tables, 1):
        table.title += f" {place}" if shared[fold(table.title)] > 1 else ""


def _foundry_tables(source: Source) -> list[FoundTable]:
    """One RollTable, or the tables of a pack."""
    tables, row_count = [], 0
    for document in source.objects("tables", "items", "entries"):
        title, formula = (one_line(as_text(dig(document, key))) for key in ("name", "formula"))
        table = FoundTable(rows=[], header=GridRow(0, [formula]), roll=0, results=[1], title=title)
        for number, result in enumerate(foundry.listed_under(document, "results"), 1):
            hold_to(MOST_ROWS, row_count := row_count + 1, "rows")
            ends = [whole(as_text(end)) for end in foundry.listed_under(result, "range")]
            if len(ends) != 2 or None in ends:
                table.problems.append(f'Result {number} needs a "range" of two whole numbers.')
            texts = [source.without_secrets(as_text(dig(result, key))) for key in WORDING_KEYS]
            wording = ": ".join(dict.fromkeys(filter(None, (one_line(from_html(text)) for text in texts))))
            table.rows.append(GridRow(number, [" to ".join(map(str, ends)), wording]))
        tables += [table] if table.rows else []
    if not tables:
        raise Refusal('This JSON holds no Foundry RollTable, which has a list of "results".')
    return tables


class TableImported(Imported):
    die: str
    rows: int
    """These two are of the first table, if there are several."""


class ImportTable(Import, frozen=True, kw_only=True):
    """Bring in a roll table: pasted text, Markdown, a spreadsheet or a Foundry RollTable."""

    usage = "import table FILE"
    example = "import table madness.txt --name Madness"
    phrase = "import a table"

    name: Annotated[str, about("What to call it. By default, its title or the file's name.")] | None = None
    table: Annotated[str, about("Which of several tables, by its name or number, or all.")] | None = None
    die: Annotated[str, about("What is rolled on it, like d100 or 2d6.")] | None = None
    column: Annotated[str, about("The column of rolls, weights or results, by its heading or its place.")] | None = None
    lines: Annotated[str, about("Read only these lines or rows, like 12-31.")] | None = None
    replace: Annotated[str, about("The built-in table that it replaces.", pick="built-in-table")] | None = None

    def options(self, world: World) -> TableOptions:
        ends = re.fullmatch(r"(\d{1,9}) ?[-–] ?(\d{1,9})", (self.lines or "").strip())
        if self.lines and not ends:
            raise Misuse(say('--lines takes the first and the last line, as in 3-20, not "{}".', self.lines))
        replaced = built_in_name(self.replace or self.name or "")
        die, usual = parse(self.die).text if self.die else "", built_in_table(world, replaced).die if replaced else ""
        return TableOptions(die, usual, self.column or "", range(int(ends[1]), int(ends[2]) + 1) if ends else None)

    def play(self, world: World) -> TableImported:
        source, report = self.opened()
        tables = TableFile(source, self.options(world)).read(self.table, self.name)
        if tables[1:] and (self.name or self.replace):
            raise Refusal(say("--name and --replace are for one table. Choose it with --table."))
        die, size = tables[0].die, len(tables[0].rows)
        what = count(len(tables), "table") if tables[1:] else f"a {die} table of {count(size, 'row')}"
        names = [_keep(world, report, table, self) for table in tables]
        return {"die": die, "rows": size, **report.tell(world, names, what)}


def _keep(world: World, report: ImportReport, read: RollTable, command: ImportTable) -> str:
    """Add a table to the campaign, or update the one that has its name, and return that name."""
    chosen, replace = command.name, command.replace
    if not (name := chosen or read.name or PurePath(command.filename).stem.strip("-") or replace):
        raise Refusal(say("The table has no title. Give it one with --name."))
    if replace and not chosen and built_in_name(name):
        # Under the same name, nobody could say which of the two tables was meant.
        name = chosen = f"Our {name}"
    require_name(name)
    stored = next(iter(world.records.all(RollTable, name=name)), None)
    if not stored:
        stored = world.records.add(structs.replace(read, name=name))
        report.added.append(name)
    elif (stored.die, stored.rows) == (read.die, read.rows):
        report.unchanged.append(stored.name)
    elif not chosen:
        # Two pastes can both begin "Roll d20", so only a name that was typed may overwrite a table.
        raise Refusal(say("A different table is called {}. Give that as --name to update it, or a new name.", name))
    else:
        new_rows = count(len(set(read.rows) - set(stored.rows)), "new row")
        report.changed.append(f"{stored.name}: {new_rows}; it was {stored.die} with {len(stored.rows):,}.")
        stored.die, stored.rows = read.die, read.rows
    namesake = built_in_name(name)
    if replace:
        ReplaceTable(table=replace, replacement=stored.name).put_in_force(world)
    elif namesake and world.settings.replaced.get(namesake) != stored.id:
        report.notes.assume("The rules still roll on Boline's {} table. To use this one, give --replace.", [namesake])
    replaced = [each for each, its in world.settings.replaced.items() if its == stored.id]
    for warning in filter(None, (other_die(world, each, stored) for each in replaced)):
        report.notes.assume(warning)
    width = max(len(row.span) for row in read.rows)
    report.contents += [f"{stored.name}, {read.die}", *(f"  {row.span:>{width}}  {row.text}" for row in read.rows)]
    return stored.name
