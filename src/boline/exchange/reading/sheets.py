"""Rows of cells, from a workbook or from text with separators."""

import csv
import re
from collections.abc import Callable

from msgspec import Struct

from boline.errors import Refusal
from boline.exchange.reading import limits
from boline.exchange.reading.cells import clean
from boline.exchange.reading.markup import from_markdown, hold_marks
from boline.exchange.reading.notes import quoted, some
from boline.exchange.reading.source import Source
from boline.text import fold

SEPARATORS = "\t,;|"
EVERY_SHEET = "all"
# An export puts an apostrophe before these, so that a spreadsheet will not take the text for a formula.
GUARDED = re.compile(r"^'(?='*[=+\-@])")


class GridRow(Struct, frozen=True):
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Grid(Struct, frozen=True):
    """The rows that hold anything. A workbook's sheet has a name; text has a separator, and may have flaws."""

    rows: list[GridRow]
    name: str = ""
    separator: str = ""
    flaws: list[str] = []

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"


def sheets_of(source: Source, fit: Callable[[Grid], float], *, every: bool = False) -> list[Grid]:
    """The sheets that hold what the caller wants, which `fit` scores above zero.

    Text is split on whichever separator fits best. Of a workbook's sheets only one may fit, unless `every` is set or
    the person has chosen.
    """
    if not source.is_workbook:
        splits = [_split(source, separator) for separator in SEPARATORS]
        best = max(splits, key=fit)
        return [best] if fit(best) > 0 else []
    from boline.exchange.reading.workbook import read_workbook

    chosen = fold(source.sheet or "")
    workbook = read_workbook(source.data, hidden_too=chosen not in ("", EVERY_SHEET))
    sheets = [
        Grid([GridRow(number, cells) for number, cells in enumerate(rows, 1) if any(cells)], name=clean(name))
        for name, rows in workbook.items()
    ]
    if named := [sheet for sheet in sheets if fold(sheet.name) == chosen]:
        return [sheet for sheet in named if fit(sheet) > 0]
    if chosen not in ("", EVERY_SHEET):
        raise Refusal(f"The workbook has no sheet {quoted(source.sheet or '')}. It has {_names(sheets)}.")
    fitting = [sheet for sheet in sheets if fit(sheet) > 0]
    if len(fitting) > 1 and not (every or chosen):
        raise Refusal(f"More than one sheet could be meant: {_names(fitting)}. Choose one with --sheet NAME.")
    if others := [sheet for sheet in sheets if sheet.rows and sheet not in fitting]:
        source.notes.skipped.append(f"Other sheets: {_names(others)}.")
    return fitting


def _names(sheets: list[Grid]) -> str:
    return some([quoted(sheet.name) for sheet in sheets])


def _split(source: Source, separator: str) -> Grid:
    if separator == "|":
        return _split_markdown(source.lines)
    rows: list[GridRow] = []
    flaws = []
    cell_count = 0
    start = 0
    reader = csv.reader((line + "\n" for line in source.lines), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num > start + 1 and not _quotes_close(source.lines[start : reader.line_num], separator):
                flaws.append(f"Line {start + 1} opens a quotation mark that is never closed.")
            cell_count += len(cells)
            if len(rows) >= limits.ROWS or cell_count > limits.CELLS:
                flaws.append(f"The file is over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells.")
                break
            if any(cell.strip() for cell in cells):
                rows.append(GridRow(start + 1, [GUARDED.sub("", clean(cell)) for cell in cells]))
            start = reader.line_num
    except (csv.Error, Refusal):
        flaws.append(
            f"Line {start + 1} has a cell of over {limits.CELL_CHARACTERS:,} characters, which is the limit, "
            "or a quotation mark that is never closed."
        )
    return Grid(rows, separator=separator, flaws=flaws)


def _quotes_close(lines: list[str], separator: str) -> bool:
    """Whether lines read as one row really are one. A lone quotation mark would swallow the rows below it."""
    try:
        list(csv.reader((line.rstrip() for line in lines), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _split_markdown(lines: list[str]) -> Grid:
    hold_marks(line for line in lines if "|" in line)
    rows: list[GridRow] = []
    cell_count = 0
    for number, line in enumerate(lines, 1):
        if "|" not in line or len(line) > limits.CELL_CHARACTERS or ("--" in line and not line.strip("-:|+ \t")):
            continue
        from markdown_it.rules_block.table import escapedSplit

        cells = escapedSplit(line.strip().removeprefix("|"))
        cell_count += len(cells)
        limits.hold_to(limits.ROWS, len(rows), "rows")
        limits.hold_to(limits.CELLS, cell_count, "cells")
        row = GridRow(number, [from_markdown(cell) for cell in cells])
        if row.filled:
            rows.append(row)
    return Grid(rows, separator="|")
