"""A roll table in rows and columns: a spreadsheet's, or Markdown's."""

from contextlib import suppress

from boline.dice.notation import parse
from boline.errors import Refusal
from boline.exchange.reading import limits
from boline.exchange.reading.cells import keyword, one_line
from boline.exchange.reading.notes import Notes, quoted, refuse_any, some
from boline.exchange.reading.sheets import Grid, GridRow
from boline.exchange.reading.tables.draft import DIE, Draft
from boline.exchange.reading.tables.spans import Line, Span, cell_span, date_span, is_seamless, with_tens

ROLL_HEADINGS = ("roll", "die", "dice", "dieroll", "diceroll", "d")
LOW_HEADINGS = ("low", "min", "from", "start")
HIGH_HEADINGS = ("high", "max", "to", "end")
TEXT_HEADINGS = ("result", "text", "name", "description", "effect", "outcome", "entry", "details")


def rows_with_spans(sheet: Grid) -> int:
    return sum(_is_numbered(row) for row in sheet.rows)


def _is_numbered(row: GridRow) -> bool:
    filled = row.filled[: limits.COLUMNS]
    return len(filled) > 1 and any(map(cell_span, filled))


def gridded_draft(sheet: Grid, notes: Notes, chosen: str | None) -> Draft:
    refuse_any(sheet.flaws)
    limits.hold_to(limits.COLUMNS, max(len(row.cells) for row in sheet.rows), "columns")
    start = _first_row(sheet.rows)
    above, body = sheet.rows[:start], sheet.rows[start:]
    header = above.pop() if above and _heads_columns(above[-1]) else GridRow(0, [])
    header, body = _join_low_and_high(header, body)
    candidates = _roll_columns(header, body)
    rolls = _choose(header, body, candidates, chosen)
    width = max(len(row.cells) for row in body)
    lines: list[Line] = []
    for roll, end in zip(rolls, [*rolls[1:], width], strict=True):
        columns = [column for column in range(roll if len(rolls) > 1 else 0, end) if column not in candidates]
        lines += _lines(sheet, header, body, roll, columns)
        filled = [column for column in columns if any(row.cell(column) for row in body)]
        if len(joined := [quoted(header.cell(column)) for column in filled if header.cell(column)]) > 1:
            notes.assumed.append(f"Each result is made of the columns {some(joined)}.")
    used = {line.number for line in lines}
    for row in above + [row for row in body if row.number not in used]:
        notes.skipped.append(f"{sheet.unit.capitalize()} {row.number}, {quoted(' '.join(row.filled))}: not a row.")
    if any(date_span(row.cell(roll)) for row in body for roll in rolls):
        notes.assumed.append("The spreadsheet had turned some ranges into dates. They were read as ranges.")
    return Draft(
        lines=lines,
        unit=sheet.unit,
        title=above[0].filled[0] if above else "",
        die=_die_in(header.cell(rolls[0])),
        above=" ".join(cell for row in [*above[-2:], header] for cell in row.filled),
    )


def _die_in(heading: str) -> str:
    """The heading itself if it is dice notation, else the die that it mentions."""
    with suppress(Refusal):
        if parse(heading).handfuls:
            return heading
    mentioned = DIE.search(heading)
    return mentioned[0] if mentioned else ""


def _first_row(rows: list[GridRow]) -> int:
    """The first numbered row under a header that names a roll, or else the first of all."""
    numbered = [place for place, row in enumerate(rows) if _is_numbered(row)]
    for place in numbered:
        header = rows[place - 1] if place else GridRow(0, [])
        is_header = len(header.filled) > 1 and not _is_numbered(header)
        if is_header and any(len(heading) < 20 and _names_roll(heading) for heading in header.filled):
            return place
    return numbered[0]


def _heads_columns(row: GridRow) -> bool:
    return len(row.filled) > 1 or _names_roll(row.filled[0])


def _names_roll(heading: str) -> bool:
    return keyword(heading) in ROLL_HEADINGS or bool(_die_in(heading))


def _join_low_and_high(header: GridRow, body: list[GridRow]) -> tuple[GridRow, list[GridRow]]:
    """A Min column and a Max column, as one column of ranges."""
    words = [keyword(heading) for heading in header.cells]
    low = next((column for column, word in enumerate(words) if word in LOW_HEADINGS), None)
    high = next((column for column, word in enumerate(words) if word in HIGH_HEADINGS), None)
    if low is None or high is None:
        return header, body

    def joined(row: GridRow, text: str) -> GridRow:
        return GridRow(row.number, [{low: text, high: ""}.get(column, cell) for column, cell in enumerate(row.cells)])

    def both(row: GridRow) -> str:
        ends = [str(cell_span(cell) or cell) for cell in (row.cell(low), row.cell(high)) if cell]
        return " to ".join(ends)

    return joined(header, "Roll"), [joined(row, both(row)) for row in body]


def _spans(body: list[GridRow], column: int) -> list[Span]:
    found = [Line(row.number, span, "") for row in body if (span := cell_span(row.cell(column)))]
    return [line.span for line in with_tens(found)]


def _roll_columns(header: GridRow, body: list[GridRow]) -> list[int]:
    """The columns that could be the roll. Prices and page numbers are numbers too, but do not run on unbroken."""
    width = max(len(row.cells) for row in body)
    numbered = {column: spans for column in range(width) if (spans := _spans(body, column))}
    headed = [column for column in numbered if _names_roll(header.cell(column))]
    unbroken = [column for column, spans in numbered.items() if len(spans) > 1 and is_seamless(spans)]
    if not numbered:
        raise Refusal("No column holds rolls, such as 7 or 01-05.")
    fullest = max(numbered, key=lambda column: len(numbered[column]))
    return headed or sorted({fullest, *unbroken} if not unbroken or fullest < unbroken[0] else unbroken)


def _choose(header: GridRow, body: list[GridRow], candidates: list[int], chosen: str | None) -> list[int]:
    names = {column: header.cell(column) or str(column + 1) for column in candidates}
    options = some([quoted(name) for name in names.values()])
    if chosen:
        wanted = keyword(chosen)
        exact = [column for column, name in names.items() if keyword(name) == wanted]
        placed = [column for column in candidates if str(column + 1) == chosen]
        partial = [column for column, name in names.items() if chosen.lower() in name.lower().replace(":", " ").split()]
        found = exact or placed or partial
        if len(found) != 1:
            raise Refusal(f"--column {quoted(chosen)} does not pick one of the roll columns, which are {options}.")
        return found
    # A long table is often set in panels side by side, each taking up where the last left off.
    panels = [_spans(body, column) for column in candidates]
    if all(panels[place][0].low > panels[place - 1][-1].low for place in range(1, len(panels))):
        return candidates
    raise Refusal(
        f"The table has {len(candidates)} roll columns, {options}. "
        f"Choose one by its heading or its place, as in --column {candidates[-1] + 1}."
    )


def _lines(sheet: Grid, header: GridRow, body: list[GridRow], roll: int, columns: list[int]) -> list[Line]:
    lines: list[Line] = []
    problems = []
    for row in body:
        cell, text = row.cell(roll), _text(sheet, header, row, columns)
        if span := cell_span(cell):
            lines.append(Line(row.number, span, one_line(text)))
        elif text and cell[:1].isdigit() and not DIE.search(cell):
            problems.append(f"{sheet.unit.capitalize()} {row.number}: {quoted(cell)} is not a number or a range.")
    refuse_any(problems)
    return lines


def _text(sheet: Grid, header: GridRow, row: GridRow, columns: list[int]) -> str:
    """A row's other cells as one result, with the heading of any that would make no sense alone."""
    text = ""
    for column in columns:
        cell, heading = row.cell(column), header.cell(column)
        if not text or not cell:
            text = text or cell
        elif not heading and sheet.separator in (",", ";"):
            text += f"{sheet.separator} {cell}"
        elif not heading or keyword(heading) in TEXT_HEADINGS:
            text += f" – {cell}"
        else:
            text += f" – {heading}: {cell}"
    return text
