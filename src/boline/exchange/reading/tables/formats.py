"""Roll tables: pasted, in Markdown, in a spreadsheet, or from Foundry."""

import re

from msgspec import Struct

from boline.dice.notation import parse
from boline.dice.rows import Row
from boline.errors import Misuse, Refusal
from boline.exchange.reading import foundry, limits
from boline.exchange.reading.cells import as_text, one_line, whole
from boline.exchange.reading.markup import from_html
from boline.exchange.reading.notes import quoted, refuse_any
from boline.exchange.reading.sheets import Grid, sheets_of
from boline.exchange.reading.source import Source
from boline.exchange.reading.tables.draft import Draft, settle
from boline.exchange.reading.tables.gridded import gridded_draft, rows_with_spans
from boline.exchange.reading.tables.pasted import pasted_draft, texts_in, title_of
from boline.exchange.reading.tables.spans import Line, Span, leading_span, with_tens


class ReadTable(Struct, frozen=True):
    title: str
    die: str
    rows: list[Row]


def read_table(
    source: Source, *, die: str | None = None, column: str | None = None, lines: str | None = None, usual_die: str = ""
) -> ReadTable:
    """The one table in the file. `usual_die` serves if the file names none and the rows suit it."""
    faces = parse(die).most if die else None
    if source.is_json:
        draft = _foundry_draft(source.json())
    elif source.is_workbook:
        draft = _workbook_draft(source, column, _extent(lines))
    else:
        draft = _text_draft(source, column, _extent(lines), faces)
    draft.lines = with_tens(draft.lines)
    draft.die = die or draft.die
    return ReadTable(draft.title, *settle(draft, source.notes, usual_die))


def _extent(lines: str | None) -> range:
    if not lines:
        return range(1, limits.FILE_BYTES)
    found = re.fullmatch(r"(\d{1,9}) ?[-–] ?(\d{1,9})", lines.strip())
    if not found:
        raise Misuse(f"--lines takes the first and the last line, as in 3-20, not {quoted(lines)}.")
    return range(int(found[1]), int(found[2]) + 1)


def _within(sheet: Grid, extent: range) -> Grid:
    """The chosen rows, and the header above them, which names the die."""
    before = [row for row in sheet.rows if row.number < extent.start][-1:]
    header = [] if rows_with_spans(Grid(before)) else before
    rows = header + [row for row in sheet.rows if row.number in extent]
    return Grid(rows, sheet.name, sheet.separator, sheet.flaws)


def _workbook_draft(source: Source, column: str | None, extent: range) -> Draft:
    sheets = sheets_of(source, lambda sheet: rows_with_spans(_within(sheet, extent)) - 1)
    if not sheets:
        raise Refusal("No roll table was found: it needs a column of rolls, such as 7 or 01-05, and one of results.")
    if len(sheets) > 1:
        raise Refusal("A roll table comes from one sheet. Name it with --sheet.")
    return gridded_draft(_within(sheets[0], extent), source.notes, column)


def _text_draft(source: Source, column: str | None, extent: range, faces: int | None) -> Draft:
    texts = [text for text in texts_in(source.lines) if text.number < extent.stop]
    chosen = [text for text in texts if text.number in extent]
    numbered = sum(bool(leading_span(text.words)) for text in chosen)
    # A pasted row may hold a comma and a number. In a grid, most rows split that way.
    sheets = sheets_of(source, lambda sheet: rows_with_spans(_within(sheet, extent)) - max(1, numbered * 0.6))
    if not sheets:
        before = [text for text in texts if text.number < extent.start][-1:]
        heading = [text for text in before if not leading_span(text.words)]
        return pasted_draft(heading + chosen, source.notes, faces)
    draft = gridded_draft(_within(sheets[0], extent), source.notes, column)
    if sheets[0].separator == "|":
        gridded = {row.number for row in sheets[0].rows}
        prose = [text for text in texts if text.number not in gridded and "|" not in text.words]
        above = [text for text in prose if text.number < draft.lines[0].number]
        draft.title = title_of(above)
        draft.above = " ".join([*(text.words for text in above[-2:]), draft.above])
        if prose:
            source.notes.skipped.append(f"Lines of prose around the table: {len(prose):,}.")
    return draft


def _foundry_draft(document: object) -> Draft:
    if isinstance(document, list) and len(document) == 1:
        document = document[0]
    results = foundry.dig(document, "results")
    if not isinstance(results, list) or not results:
        raise Refusal('This JSON is not one Foundry RollTable, which has a list of "results".')
    limits.hold_to(limits.ROWS, len(results), "rows")
    lines = []
    problems = []
    for number, result in enumerate(results, 1):
        ends = foundry.dig(result, "range")
        match [whole(as_text(end)) for end in ends] if isinstance(ends, list) else []:
            case [int(low), int(high)]:
                lines.append(Line(number, Span(low, high), _wording(result)))
            case _:
                problems.append(f'Result {number} needs a "range" of two whole numbers.')
    refuse_any(problems)
    formula = as_text(foundry.dig(document, "formula"))
    lines.sort(key=lambda line: line.span.low)
    return Draft(lines=lines, unit="result", title=one_line(as_text(foundry.dig(document, "name"))), die=formula)


def _wording(result: object) -> str:
    """Foundry kept it in "text" until version 13, which has a "name" and a "description"."""
    parts = [one_line(from_html(as_text(foundry.dig(result, key)))) for key in ("name", "text", "description")]
    return ": ".join(dict.fromkeys(filter(None, parts)))
