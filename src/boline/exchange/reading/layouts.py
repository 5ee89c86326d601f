"""Finding roll tables and their titles: in running text off a blog or a PDF, and in rows and columns."""

import re
from bisect import bisect_left
from itertools import groupby, pairwise, takewhile

from msgspec import Struct
from msgspec.structs import replace

from boline.dice.notation import flat_die
from boline.errors import Misuse
from boline.exchange.reading.cells import Span, cell_span, clean, follows, keyword, leading_span, one_line, runs
from boline.exchange.reading.entries import REFEREES, is_private
from boline.exchange.reading.markup import from_html, from_markdown
from boline.exchange.reading.notes import MOST_COLUMNS, MOST_ROWS, MOST_TABLES, hold_to, quoted, refuse_any, some
from boline.exchange.reading.source import NO_HEADER, Grid, GridRow, is_rule, joined_down
from boline.exchange.reading.tables import DIE, TEXT_HEADINGS, WEIGHT, FoundTable, TableOptions, die_in, totals_of
from boline.text import say

BULLET = re.compile(r"^[-*+•·◦‣] ")
HEADING = re.compile(r"^#+ ")
LABEL = re.compile(r"Table(?: [\d.-]*\d)? ?[-–—:.] ", re.IGNORECASE)
# A line all in bold, "Table 3: Omens", "d6 Omens" or "Omens (d6)".
CAPTION = re.compile(rf"([*_=]{{1,3}})[^*_=]+\1:?$|{LABEL.pattern}|\d*[dD]\d+(?:$| [A-Z][^.]*$)|[^.]*\(\d*d\d+\):?$")
COLUMN_HEADINGS = re.compile(rf"(?:die )?roll\b|{DIE.pattern}", re.IGNORECASE)

ROLL_HEADINGS = ("roll", "die", "dice", "dieroll", "diceroll", "d")
WEIGHT_HEADINGS = ("weight", "weights", "weighting", "chance", "odds", "probability", "frequency", "likelihood")
LOW_HEADINGS = ("low", "min", "from", "start")
HIGH_HEADINGS = ("high", "max", "to", "end")


class Line(Struct):
    """A line that holds any words, with its markup taken off."""

    number: int
    words: str
    is_caption: bool = False
    heading_level: int = 0
    indent: int = 0
    is_bullet: bool = False
    after_blank: bool = False

    @property
    def shape(self) -> tuple[bool, bool]:
        """Whether the line begins a paragraph, and whether it begins with a capital letter."""
        return self.after_blank, self.after_blank or self.words[0].isupper()

    @property
    def as_title(self) -> str:
        return LABEL.sub("", from_html(self.words).strip("#=: "), count=1)


class RowStart(Struct):
    """A line that begins with a roll, at `place` in the list of lines."""

    place: int
    line: Line
    span: Span
    mark: str
    rest: str

    @property
    def style(self) -> tuple[bool, ...]:
        """Whether the roll is in a heading, has punctuation after it, has words after it, and reads as prose."""
        is_prose = not self.mark and self.rest[:1].islower()
        return bool(self.line.heading_level), bool(self.mark), bool(self.rest), is_prose


def lines_of(text: list[str]) -> list[Line]:
    lines: list[Line] = []
    for number, raw in enumerate(text, 1):
        written = one_line(clean(raw.replace("|", " ") if raw.startswith("|") else raw)).strip("| ")
        after_blank = not lines or lines[-1].number < number - 1
        if is_rule(one_line(raw)) or re.fullmatch(r"[-_=*]{3,}", written):
            if not after_blank and "|" not in raw:
                lines[-1].is_caption = True
        elif words := from_markdown(BULLET.sub("", HEADING.sub("", written))):
            level = written.index(" ") if HEADING.match(written) else 0
            indent = len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
            is_caption = bool(level or CAPTION.match(written[:200]))
            lines.append(Line(number, words, is_caption, level, indent, bool(BULLET.match(written)), after_blank))
        hold_to(MOST_ROWS, len(lines), "lines")
    return lines


def add_titles(tables: list[FoundTable], lines: list[Line], taken: set[int]) -> list[FoundTable]:
    """Give each table its title and the dice that are named above it, looking back no further than a `taken` line."""
    numbers = [line.number for line in lines]
    for table in tables:
        place = bisect_left(numbers, min(table.numbers))
        above = list(takewhile(lambda line: line.number not in taken, reversed(lines[max(place - 50, 0) : place])))
        table.title = _title(above)
        nearest = " ".join([*(line.words for line in reversed(above[:2])), *table.header.filled])
        table.mentioned = DIE.findall(nearest) or DIE.findall(table.title)
    return tables


def _title(above: list[Line]) -> str:
    """The nearest caption, or a short line close above. Column headings serve only if there is nothing else."""
    headings = ""
    for distance, line in enumerate(above):
        words = line.as_title
        if len(words) > 60 or keyword(words) in ("", "contents", *TEXT_HEADINGS) or DIE.fullmatch(words):
            continue
        is_plain = not (line.is_bullet or words.endswith((".", "!")) or ": " in words or "|" in words)
        if not distance and is_plain and not line.heading_level and COLUMN_HEADINGS.match(words):
            headings = words
        elif (line.is_caption and not headings) or (is_plain and distance < (2 if headings else 3)):
            return words
    return headings


def tables_in_text(lines: list[Line], taken: set[int], options: TableOptions) -> list[FoundTable]:
    """The numbered tables in the chosen lines that are not `taken`, and the lists that could be tables.

    The lines of each numbered table are added to `taken`.
    """
    chosen = [line for line in lines if options.includes(line.number) and line.number not in taken]
    starts, tables = _row_starts(chosen), list[FoundTable]()
    for run in runs([start.span for start in starts]):
        end = starts[run.stop].place if run.stop < len(starts) else len(chosen)
        hold_to(MOST_TABLES, len(tables), "tables")
        if len(starts[run]) > 1:
            is_exact = options.lines is not None and end == len(chosen)
            table = _numbered_table(starts[run], chosen[:end], is_exact=is_exact)
            [table] = add_titles([table], lines, taken)
            if not _may_be_a_list(table, starts[run], chosen[:end], options):
                tables.append(table)
                taken |= table.numbers
    rest = [line for line in chosen if line.number not in taken]
    lists = _lists(rest, options)
    # Bullets with nothing but a title are plainly a list, and need no die to be named.
    is_plain = len(lists) == 1 and all(line.is_bullet for line in chosen[1:]) and not taken
    if is_plain and not add_titles(lists, lines, taken)[0].named_die(options):
        lists[0].header = GridRow(0, [flat_die(len(lists[0].rows))])
    return tables + lists


def _row_starts(lines: list[Line]) -> list[RowStart]:
    """Every numbered line begins a row, unless it is indented, or is unlike the rows and they do without it."""
    found = [RowStart(place, line, *parts) for place, line in enumerate(lines) if (parts := leading_span(line.words))]
    if len(found) > 2 and all(each.span == Span(1, 1) and each.mark for each in found):
        # Markdown numbers a list for itself, so people write 1 on every line.
        return [RowStart(each.place, each.line, Span(n, n), each.mark, each.rest) for n, each in enumerate(found, 1)]
    starts, nested = found[:1], False
    for place, start in enumerate(found[1:], 2):
        last, ahead = starts[-1], found[place : place + 30]
        # After "2 - a goat", the line "3 - 12 wolves" is row 3, and so is "3 -1 to hit" after "2 a goat".
        may_be_single = last.span.low == last.span.high and start.span.low != start.span.high
        single = leading_span(start.line.words, single=True) if may_be_single else None
        if single and single[1] == last.mark and start.mark != "-" and "-" in (last.mark, single[2][:1]):
            start = RowStart(start.place, start.line, *single)
        is_next, is_unlike = follows(last.span, start.span), start.style != last.style
        resumes = next((follows(last.span, later.span) for later in ahead if later.style == last.style), False)
        leads = any(follows(start.span, other.span) for other in (last, *ahead[:1]))
        nested = start.line.indent >= last.line.indent + 2 and (nested or start.mark != last.mark or not is_next)
        if not nested and not (is_unlike and (resumes or not (is_next or leads))):
            starts.append(start)
    return starts


def _numbered_table(starts: list[RowStart], lines: list[Line], *, is_exact: bool) -> FoundTable:
    """Each row takes the lines down to the next row. `is_exact` says that the referee has chosen the last line."""
    bodies = []
    for start, end in zip(starts, [*(each.place for each in starts[1:]), len(lines)], strict=True):
        below = lines[start.place + 1 : end]
        breaks = (n for n, line in enumerate(below) if 0 < line.heading_level <= (start.line.heading_level or 6))
        bodies.append(below[: next(breaks, None)])
    doubtful: list[Line] = []
    if not is_exact:
        # Where few rows have a second paragraph, one between two rows may be a remark or a subheading.
        extra = [[line for line in body if line.after_blank and not line.indent] for body in bodies[:-1]]
        is_rare = sum(map(bool, extra)) * 2 < len(starts) and all(start.rest for start in starts)
        doubtful = [found[0] for found in extra if found and is_rare]
        bodies = [list(takewhile(lambda line: line not in doubtful, body)) for body in bodies]
        bodies[-1], last = _last_row(starts, bodies)
        doubtful += [last] if last else []
    # Where every row is a name with a sentence below it, the two need something between them.
    sentences = [body and not body[0].words[0].islower() and body[-1].words[-1] in ".!?" for body in bodies[:-1]]
    are_named = all(sentences) and all(start.rest[-1:].isalnum() for start in starts)
    rows = []
    for start, body in zip(starts, bodies, strict=True):
        further = (f"- {line.words}" if line.is_bullet else line.words for line in body)
        text = "\n".join([f"{start.rest} –" if are_named and body else start.rest, *further])
        numbers = range(start.line.number, (body or [start.line])[-1].number + 1)
        text = re.sub(r"(?<=\w-)\n", "", text).replace("\n", " ").strip()
        rows.append(GridRow(numbers[0], [str(start.span), text], lines=numbers))
    rows = _side_by_side(rows, starts[-1].span.high)
    return FoundTable(rows=rows, roll=0, results=[1], doubtful_lines=[line.number for line in doubtful])


def _last_row(starts: list[RowStart], bodies: list[list[Line]]) -> tuple[list[Line], Line | None]:
    """The lines below the last roll that are laid out as the other rows' are, and the first line in doubt, if any."""
    *others, below = bodies
    *earlier, last = starts
    is_apart = last.line.after_blank and not any(start.line.after_blank for start in earlier[1:])
    is_unlike = all(start.style != last.style for start in earlier)
    if earlier[1:] and last.span.low == last.span.high and (is_apart or is_unlike):
        return [], last.line
    shapes = {line.shape for body in others for line in body}
    alike = list(takewhile(lambda line: line.shape in shapes, below))
    usual = max(len(alike) if len(alike) <= min(map(len, others)) else 0, not last.rest)
    are_phrases = last.line.words[-1] not in ".!?,:;-" and (others[0] or [starts[0].line])[-1].words[-1] != "."
    for place, (before, line) in enumerate(pairwise([last.line, *below])):
        is_wrapped = place < len(alike) and line.shape == (False, False) and before.words[-1] not in ".!?"
        if not (place < usual or is_wrapped or line.indent >= last.line.indent + 2):
            # Only after a bare phrase is a line with a capital letter plainly something else.
            is_new = line.after_blank or line.is_caption or (are_phrases and line.words[0].isupper())
            may_belong = place < len(alike) or line.is_bullet or before.words.endswith(":")
            return below[:place], line if may_belong or not is_new else None
    return below, None


def _side_by_side(rows: list[GridRow], last: int) -> list[GridRow]:
    """A page in two columns is copied as "1 a toad 11 a newt", and its rows are taken apart."""
    left, right = [], []
    for roll, row in enumerate(rows, last + 1):
        first, *second = re.split(rf" {roll}(?:[.:)] | (?=[A-Z][a-z]))", row.cells[1], maxsplit=1)
        if not second:
            return rows
        left.append(GridRow(row.number, [row.cells[0], first], lines=row.lines))
        right.append(GridRow(row.number, [str(roll), *second]))
    return left + right


def _may_be_a_list(table: FoundTable, starts: list[RowStart], lines: list[Line], options: TableOptions) -> bool:
    """Whether bare numbers begin so few lines that they may be part of results, as in "2 rats crawl out"."""
    die = table.named_die(options)
    covers_die = die and totals_of(die)[-1] == starts[-1].span.high
    if covers_die or any(start.mark or not start.rest for start in starts):
        return False
    following = takewhile(lambda line: not line.after_blank, lines[starts[-1].place + 1 :])
    capitals = [line for line in (*lines[starts[0].place : starts[-1].place], *following) if line.words[0].isupper()]
    return len(capitals) >= len(starts)


def _lists(lines: list[Line], options: TableOptions) -> list[FoundTable]:
    """Each set of bullets, paragraph of several lines, or run of one-line paragraphs, as a list without rolls."""
    kinds, paragraph = {}, 0
    for line, following in pairwise([*lines, Line(0, "", after_blank=True)]):
        paragraph += line.after_blank
        is_alone = line.after_blank and following.after_blank
        # A browser may indent the items of a list, and so tell them from the lines around it.
        layout = (0, 0) if line.is_bullet else (0 if is_alone else paragraph, line.indent > 1)
        kinds[line.number] = line.is_caption, line.is_bullet, layout
    blocks = [list(block) for kind, block in groupby(lines, lambda line: kinds[line.number]) if not kind[0]]
    blocks = blocks if options.lines is None else [lines]
    rows = ([GridRow(line.number, [line.words]) for line in block] for block in blocks if block[1:])
    return [FoundTable(rows=each, results=[0]) for each in rows]


def is_numbered(row: GridRow) -> bool:
    """Whether a row has something that could be a roll or a weight, and something beside it."""
    filled = row.filled[:MOST_COLUMNS]
    return len(filled) > 1 and any(cell_span(cell) or WEIGHT.fullmatch(cell) for cell in filled)


def tables_in_grid(sheet: Grid, options: TableOptions) -> list[FoundTable]:
    """Each header begins a table. One whose rolls carry on from the last, as after a page break, is part of it."""
    refuse_any(sheet.flaws)
    rows = sheet.rows
    hold_to(MOST_COLUMNS, max((len(row.cells) for row in rows), default=0), "columns")
    starts = [place for place, row in enumerate(rows) if _is_header(row, rows[place + 1 : place + 4])]
    first = next((place for place, row in enumerate(rows) if is_numbered(row)), 0)
    if not starts and first and len(rows[first - 1].filled) > 1:
        starts = [first - 1]
    tables: list[FoundTable] = []
    for start, end in pairwise([*(starts or [-1]), len(rows)]):
        body = [row for row in rows[start + 1 : end] if options.includes(row.number)]
        block = FoundTable(rows=body, header=rows[start] if starts else NO_HEADER, sheet=sheet)
        for table in _with_columns(_with_ranges(block), options.column) if body else []:
            before = tables and tables[-1].roll is not None and cell_span(tables[-1].rows[-1].cell(tables[-1].roll))
            if before and any(follows(before, span) for span in table.spans(table.roll)[:1]):
                shift = (table.roll or 0) - (tables[-1].roll or 0)
                for row in table.rows:
                    tables[-1].rows.append(replace(row, cells=[""] * -shift + row.cells[max(shift, 0) :]))
                tables[-1].problems += table.problems
            else:
                tables.append(table)
    return tables


def _is_header(row: GridRow, below: list[GridRow]) -> bool:
    """A heading such as d20, Roll or Weight stands over numbers. Markdown makes a header even of a table's row 1."""
    if row.is_header:
        return not (cell_span(row.cells[0]) and is_numbered(row))
    is_named = any(len(cell) < 30 and (_is_roll(cell) or _is_weight(cell)) for cell in row.cells)
    return is_named and len(row.cells) > 1 and not is_numbered(row) and any(map(is_numbered, below))


def _is_roll(heading: str) -> bool:
    return keyword(heading) in ROLL_HEADINGS or bool(die_in(heading))


def _is_weight(heading: str) -> bool:
    return keyword(heading) in WEIGHT_HEADINGS or heading == "%"


def _with_ranges(table: FoundTable) -> FoundTable:
    """The table with its Min and Max columns, if it has them, as one column of ranges."""
    words = [keyword(heading) for heading in table.header.cells]
    low = next((column for column, word in enumerate(words) if word in LOW_HEADINGS), None)
    high = next((column for column, word in enumerate(words) if word in HIGH_HEADINGS), None)
    if low is None or high is None:
        return table

    def joined(row: GridRow, heading: str = "") -> GridRow:
        both = heading or " to ".join(str(cell_span(cell) or cell) for cell in (row.cell(low), row.cell(high)) if cell)
        return replace(row, cells=[{low: both, high: ""}.get(column, cell) for column, cell in enumerate(row.cells)])

    return replace(table, header=joined(table.header, "Roll"), rows=list(map(joined, table.rows)))


def _with_columns(table: FoundTable, option: str) -> list[FoundTable]:
    """The tables under one header, each knowing which columns it uses. `option` is the text of --column."""
    columns, heading = table.columns, table.header.cell
    # A column headed Chance may hold ranges instead.
    ranges = {n for row in table.rows for n, c in enumerate(row.cells) if not WEIGHT.fullmatch(c) and cell_span(c)}
    weights = [column for column in columns if _is_weight(heading(column)) and column not in ranges]
    rolls = _roll_columns(table, [column for column in columns if column not in weights])
    chosen = _chosen_columns(table, option, rolls, weights)
    if "weight" in chosen or not (rolls or "roll" in chosen):
        table.weight = next(iter(chosen.get("weight", weights)), None)
        table.results = chosen.get("result") or _public(table, [each for each in columns if each != table.weight])
        return [table]
    others = [column for column in columns if column not in (*rolls, *chosen.get("roll", []))]
    # Words come before numbers, which make no sense without their heading.
    others.sort(key=lambda column: len(table.spans(column)) == len(table.rows))
    # Tables set side by side each have results of their own. Roll columns that share their results are a choice.
    panels = {roll: [each for each in others if roll < each < end] for roll, end in pairwise([*rolls, MOST_COLUMNS])}
    if len(rolls) < 2 or not all(panels.values()):
        panels = {}
    if len(rolls) > 1 and not panels and "roll" not in chosen:
        advice = say("Choose one by its heading or its place, as in --column {}.", rolls[-1] + 1)
        names = some([table.column_name(roll) for roll in rolls])
        table.problems.append(f"The table has {len(rolls)} roll columns, {names}. " + advice)
        return [replace(table, results=_public(table, columns))]
    tables = []
    for roll in chosen.get("roll", rolls):
        panel = replace(table, results=chosen.get("result") or _public(table, panels.get(roll, others)))
        tables += _rolled(panel, roll, rivals=[] if panels else rolls)
    return tables


def _roll_columns(table: FoundTable, columns: list[int]) -> list[int]:
    """Prices and page numbers are numbers too, but are not headed as rolls, do not come first and do not run on."""
    numbered = {column: spans for column in columns if (spans := table.spans(column))}
    headed = [column for column in numbered if _is_roll(table.header.cell(column))]
    unbroken = [each for each, spans in numbered.items() if spans[1:] and all(map(follows, spans, spans[1:]))]
    first = [column for column in table.columns[:1] if len(numbered.get(column, ())) * 2 > len(table.rows)]
    return headed or sorted({*first, *unbroken})


def _chosen_columns(table: FoundTable, option: str, rolls: list[int], weights: list[int]) -> dict[str, list[int]]:
    """The columns that --column names, by what they hold: "roll", "weight" or "result"."""
    chosen: dict[str, list[int]] = {}
    headings = {column: table.header.cell(column) for column in {*table.columns, *range(len(table.header.cells))}}
    for choice in filter(None, [option] if option in headings.values() else option.split(",")):
        part, _, name = (word.strip().lower() for word in choice.rpartition("="))
        if part not in ("", "roll", "weight", "result"):
            raise Misuse(say("--column takes a heading or a place, alone or after roll=, weight= or result=."))
        found = (
            [column for column, heading in headings.items() if heading and keyword(heading) == keyword(name)]
            or [column for column in headings if str(column + 1) == name]
            or [column for column, heading in headings.items() if name in re.split("[: ]", heading.lower())]
        )
        if len(found) != 1:
            names = some([table.column_name(column) for column in headings])
            table.problems.append(say("--column {} does not pick one of the columns: {}.", quoted(choice), names))
            return {}
        is_roll = found[0] in rolls or len(table.spans(found[0])) == len(table.rows)
        usual = "weight" if found[0] in weights else "roll" if is_roll else "result"
        chosen.setdefault(part or usual, []).append(found[0])
    return chosen


def _public(table: FoundTable, columns: list[int]) -> list[int]:
    """Players may be shown a result, so it leaves out the referee's own columns, unless there are no others."""
    return [column for column in columns if not is_private(table.header.cell(column), REFEREES)] or columns[:1]


def _rolled(table: FoundTable, roll: int, rivals: list[int]) -> list[FoundTable]:
    """The tables in a column of rolls. A row with no roll, between two that follow on, is part of the upper one."""
    groups: list[list[GridRow]] = []
    problems = list(table.problems)
    rolled = [(row.number, span) for row in table.rows if (span := cell_span(row.cell(roll)))]
    between = {n for (top, a), (end, b) in pairwise(rolled) if follows(a, b) for n in range(top + 1, end)}
    for row in table.rows:
        # A wrapped line has no tabs in it, and so falls in the first column.
        is_wrapped = table.sheet.separator == "\t" and not row.cells[1:] and not cell_span(row.cells[0])
        if is_wrapped and groups and table.results and (row.number in between or row.cells[0][:1].islower()):
            groups[-1].append(replace(row, cells=[""] * table.results[-1] + row.cells))
            continue
        cell, place = row.cell(roll), f"{table.sheet.unit.capitalize()} {row.number}"
        has_text = any(map(row.cell, table.results))
        is_unrolled = has_text and not any(map(row.cell, [roll, *rivals]))
        if groups and (roll in row.merged or (is_unrolled and row.number in between)):
            groups[-1].append(row)
        elif cell_span(cell):
            groups.append([row])
        elif has_text and ((cell[:1].isdigit() and not die_in(cell)) or is_unrolled):
            fault = f"{quoted(cell)} is not a number or a range" if cell else "the row has no roll"
            problems.append(say("{}: {}. Correct it, or leave it out with --lines.", place, fault))
            groups.append([row])
    if not rolled:
        problems = [f"There are no rolls, such as 7 or 01-05, under {table.column_name(roll)}."]
    table = replace(table, rows=list(map(joined_down, groups)) or table.rows, roll=roll, problems=problems)
    if problems:
        return [table]
    parts = [replace(table, rows=table.rows[run], problems=[]) for run in runs(table.spans(roll))]
    return [parts[0], *(replace(part, header=NO_HEADER) for part in parts[1:])]
