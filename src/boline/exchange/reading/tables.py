"""A roll table as it was found in a file, and the checks that make it fit to roll on."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm

from msgspec import Struct

from boline.dice.exact import totals
from boline.dice.notation import Row, flat_die, parse
from boline.errors import Refusal
from boline.exchange.reading.cells import ERROR_CELL, OPEN, Span, cell_span, follows, keyword, one_line, undated
from boline.exchange.reading.entries import REFEREES, is_private
from boline.exchange.reading.notes import MOST_CELLS, quoted, refuse_any, some
from boline.exchange.reading.source import NO_HEADER, Grid, GridRow, Source
from boline.text import say

DIE = re.compile(
    r"(?<![\w.])(?:\d{0,2}d(?:\d{1,5}|%)|\d{1,2}df)(?:k[hl]?\d)?(?: ?[+-] ?(?:\d?d)?\d{1,3}){0,3}(?![\w%])(?! times)",
    re.IGNORECASE,
)
TEXT_HEADINGS = ("result", "text", "name", "description", "effect", "outcome", "entry", "details")

USUAL_SIDES = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100, 1000)
WEIGHT = re.compile(r"[({x×]?(\d{1,6}(?:[.,]\d{1,20}|/[1-9]\d{0,3}|(?:\.\d{1,20})?[eE][+-]0\d)?) ?[%x×)}]?")
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def die_in(heading: str) -> str:
    """The heading itself if it is dice notation, or else the die that it mentions."""
    with suppress(Refusal):
        if parse(heading).groups:
            return heading
    return mentioned[0] if (mentioned := DIE.search(heading)) else ""


class TableOptions(Struct, frozen=True):
    """What the referee has said about the table. `usual_die` is the die of the table that it replaces."""

    die: str = ""
    usual_die: str = ""
    column: str = ""
    lines: range | None = None

    def includes(self, number: int) -> bool:
        return self.lines is None or number in self.lines


class FoundTable(Struct, kw_only=True):
    """Rows of cells, and what each column holds. With neither rolls nor weights, it is a list that needs a die."""

    rows: list[GridRow]
    header: GridRow = NO_HEADER
    sheet: Grid = Grid([])
    roll: int | None = None
    weight: int | None = None
    results: list[int] = []
    title: str = ""
    mentioned: list[str] = []
    """The dice that are named just above the table."""
    problems: list[str] = []
    """These are reported only if this is the table that is wanted."""
    doubtful_lines: list[int] = []
    """The lines that may or may not belong to the table."""

    @property
    def columns(self) -> list[int]:
        return sorted({column for row in self.rows for column, cell in enumerate(row.cells) if cell})

    @property
    def numbers(self) -> set[int]:
        """The numbers of all the lines that the table takes up."""
        return {number for row in (self.header, *self.rows) for number in row.lines or [row.number]} - {0}

    @property
    def extent(self) -> str:
        numbers = [row.number for row in self.rows]
        return f"{self.sheet.unit}s {min(numbers)}-{max(numbers)}"

    @property
    def die(self) -> str:
        """The die that the header names."""
        return die_in(" ".join(self.header.filled) if self.roll is None else self.header.cell(self.roll))

    def named_die(self, options: TableOptions) -> str:
        """The die that the referee or the file names, as against one that the rows suggest."""
        return options.die or self.die or next(reversed(self.mentioned), options.usual_die)

    def likelihood(self, options: TableOptions) -> float:
        """2 for what is plainly a roll table, and 1 for what may be one. Other lists get less, by their length."""
        spans, die = self.spans(self.roll), self.named_die(options)
        is_in_order = sum(map(follows, spans, spans[1:])) * 2 >= len(self.rows)
        fits = bool(die) and len(totals_of(die)) == len(self.rows)
        if is_in_order or self.die or self.weight is not None or (fits and self.mentioned):
            return 2
        return 1 if spans or fits or self.problems else 1 - 1 / len(self.rows)

    def column_name(self, column: int) -> str:
        return quoted(self.header.cell(column)) if self.header.cell(column) else f"column {column + 1}"

    def spans(self, column: int | None) -> list[Span]:
        """The rolls in a column. A lone 0 after 9 or 99 is the die's highest result."""
        spans: list[Span] = []
        for span in filter(None, (cell_span(row.cell(column)) for row in self.rows if column is not None)):
            top = spans[-1].high + 1 if spans else 0
            spans.append(Span(top, top) if span == Span(0, 0) and top in (10, 100, 1000) else span)
        return spans


class Result(Span, frozen=True):
    """A row's rolls, with the number of its line in the file and its text."""

    number: int = 0
    text: str = ""


def totals_of(die: str) -> list[int] | range:
    """The totals that a die can give. A d66 skips 17 to 20."""
    notation = parse(die)
    skips = any(abs(group.times) > 1 for group in notation.groups)
    return sorted(totals(notation).weights) if skips else range(notation.least, notation.most + 1)


def checked(table: FoundTable, source: Source, options: TableOptions, notes: list[str]) -> tuple[str, list[Row]]:
    """The die and the rows in order, or one refusal that names every fault. Assumptions are added to `notes`."""
    refuse_any(table.problems)
    # A corrected grid comes with its columns chosen, and needs no word on them.
    notes += [] if source.separator and options.column else _column_notes(table)
    if joined := [f"{row.lines[0]}-{row.lines[-1]}" for row in table.rows if row.lines[1:]]:
        notes.append(f"Joined into one row: {table.sheet.unit}s {some(joined)}.")
    texts = [one_line(source.without_secrets(_result_text(table, row))) for row in table.rows]
    die = options.die or table.die
    if options.die and table.die and parse(die).groups != parse(table.die).groups:
        notes.append(say("It is rolled with {}, as --die says, and not with the file's {}.", die, table.die))
    if table.weight is not None:
        results = _weighted(table, table.weight, texts)
        die = options.die or flat_die(results[-1].high)
        notes.append(f"The weights under {table.column_name(table.weight)} make a {die}.")
    else:
        if table.roll is None:
            die = table.named_die(options)
            # Nothing shows whether a stray line has taken the place of a missing row, so the referee must look.
            ends = f"Check that {quoted(texts[0])} is the first result, and {quoted(texts[-1])} the last."
            notes.append(f"The results have no numbers, so they take the rolls of {die} in order. {ends}")
        each_row = zip(table.spans(table.roll) or _numbered(table, die), table.rows, texts, strict=False)
        results = [Result(span.low, span.high, row.number, text) for span, row, text in each_row]
    ordered = sorted((each for each in results if each.low <= each.high), key=lambda each: each.low)
    problems = _faults(results, table.sheet.unit)
    try:
        die = _die(results, die, table.mentioned, options.usual_die, notes)
        problems += _gaps_and_overlaps(ordered, die, table.sheet.unit)
    except Refusal as refusal:
        problems.append(refusal.message)
    refuse_any(problems)
    least, most, rows = parse(die).least, parse(die).most, []
    for each in ordered:
        low = min(least, each.high) if each.low == -OPEN else each.low
        rows.append(Row(low, max(most, low) if each.high == OPEN else each.high, each.text))
    if beyond := [row.span for row in rows if row.high < least or row.low > most]:
        notes.append(f"On {die}, only a modifier can reach {some(beyond)}.")
    return die, rows


def _result_text(table: FoundTable, row: GridRow) -> str:
    """A row's result cells as one text, with the heading of any that would make no sense alone."""
    text = ""
    for column in table.results:
        cell, heading = row.cell(column), table.header.cell(column)
        if keyword(heading) not in ("date", "day", "when") and table.sheet.rows and (pair := undated(cell)):
            cell = str(Span(*pair))
        if not text or not cell:
            text = text or cell
        elif not heading and table.sheet.separator in (",", ";"):
            text += f"{table.sheet.separator} {cell}"
        else:
            text += f" – {cell}" if keyword(heading) in ("", *TEXT_HEADINGS) else f" – {heading}: {cell}"
    return text


def _column_notes(table: FoundTable) -> list[str]:
    """What the referee should know about how the table's columns were read."""
    name, notes = table.column_name, []
    if table.roll is not None and table.sheet.rows:
        results = some([name(column) for column in table.results])
        notes.append(say("The roll is {}, and each result is {}. --column changes that.", name(table.roll), results))
    if table.sheet.rows and any(undated(cell) for row in table.rows for cell in row.cells):
        notes.append("The spreadsheet had turned some ranges into dates. They were read as ranges.")
    private = [each for each in table.columns if is_private(table.header.cell(each), REFEREES)]
    if withheld := [name(column) for column in private if column not in table.results]:
        notes.append(say("Left out, as players may see a result: {}. --column can name it as one.", some(withheld)))
    return notes


def _numbered(table: FoundTable, die: str) -> list[Span]:
    """The rolls for a list without numbers, which must have exactly one result for each total of its die."""
    size = len(table.rows)
    if not die or size != len(totals_of(die)):
        fault = f"A {die} table needs {len(totals_of(die)):,} rows" if die else "No roll table was found"
        advice = "If each is a result, give --die {}. If not, give --lines, or for weights --column weight=PLACE."
        raise Refusal(f"{fault}, but {table.extent} hold {size:,} unnumbered entries. " + say(advice, flat_die(size)))
    return [Span(total, total) for total in totals_of(die)]


def _weighted(table: FoundTable, column: int, texts: list[str]) -> list[Result]:
    """Each result takes as many of the die's sides as its weight."""
    # If every weight has a comma or a point, what that means makes no difference to their shares.
    shares, problems, has_whole = [], [], any(row.cell(column).isdigit() for row in table.rows)
    for row, text in zip(table.rows, texts, strict=True):
        found, place = WEIGHT.fullmatch(row.cell(column)), f"{table.sheet.unit.capitalize()} {row.number}"
        if not text or keyword(text) in ("total", "totals"):
            continue
        if not found:
            problems.append(f"{place}: {quoted(text)} has no weight.")
        elif has_whole and THOUSANDS.fullmatch(found[1]):
            problems.append(f"{place}: {found[1]} may be in thousands or have decimals. Write it as 1000 or 1.5.")
        elif weight := Fraction(found[1].replace(",", ".")).limit_denominator(10_000):
            shares.append((row.number, weight, text))
    refuse_any(problems if shares else [f"There are no weights, such as 3 or 25%, under {table.column_name(column)}."])
    parts = lcm(*{weight.denominator for _, weight, _ in shares})
    scale = Fraction(parts, gcd(*(int(weight * parts) for _, weight, _ in shares)) if 1 < parts <= MOST_CELLS else 1)
    reached, results = 0, []
    for number, weight, text in shares:
        results.append(Result(reached + 1, reached := reached + int(weight * scale), number, text))
        if reached > MOST_CELLS:
            raise Refusal(f"The weights need a die of more than {MOST_CELLS:,} sides. Round them.")
    return results


def _die(spans: list[Result], declared: str, mentioned: list[str], usual: str, notes: list[str]) -> str:
    """The declared die, or else one mentioned above, or else `usual` if it fits, or else what the rows suggest."""
    low, high = min(span.low for span in spans), max(max(span.low, span.high) for span in spans)
    candidates = (each for each in (*mentioned, usual) if each)
    fitting = (each for each in candidates if low in (parse(each).least, -OPEN) and high in (parse(each).most, OPEN))
    die = declared or next(fitting, "")
    # Rows that stop short of the die above them were cut off in copying. Signed rows are there for modifiers.
    if not die and mentioned and (high < parse(mentioned[-1]).most or low < 1 or high == OPEN):
        die = mentioned[-1]
    if die:
        return _as_rolled(die, low, high, notes)
    die = "" if mentioned else _suggested(low, high, spans)
    if all(span.low == span.high for span in spans) and any(a.low > b.low for a, b in pairwise(spans)):
        advice = say("For rolls give --die {}, and for weights --column weight=PLACE.", die or "DICE")
        raise Refusal("The table names no die and its numbers do not rise, so they may be rolls or weights. " + advice)
    if not die:
        reach = "have no ends" if (low, high) == (-OPEN, OPEN) else f"cover {Span(low, high)}"
        reach += f", and {mentioned[-1]} is named above them" if mentioned else ""
        raise Refusal(say("The table's rows {}, which does not settle its die. Name it, as in --die 2d6.", reach))
    if usual and low == 1 and high not in USUAL_SIDES:
        advice = say("If none is missing, give --die {}.", die)
        raise Refusal(f"The table that this replaces is a {usual}, and these rows end at {high}. " + advice)
    notes.append(say("The table names no die, so it is rolled with {}. For another, give --die.", die))
    return die


def _as_rolled(die: str, low: int, high: int, notes: list[str]) -> str:
    """The notation for a named die that gives the totals from `low` to `high`."""
    die = parse(die).text.replace("d%", "d100").replace("d00", "d100")
    if not (one := re.fullmatch(r"1?d(\d+)", die)):
        return die
    sides = int(one[1])
    if (low, high) == (0, sides - 1):
        notes.append(f"The rows count from 0, so the d{sides} is rolled as d{sides}-1.")
        return f"{flat_die(sides)}-1"
    if (low, high) == (1, sides) and parse(die).least > 1:
        notes.append(f"The rows count from 1, so the d{sides} is one die of {sides} sides.")
        return flat_die(sides)
    return f"d{one[1]}"


def _suggested(low: int, high: int, spans: list[Result]) -> str:
    """The only likely die for these rolls, if there is one."""
    if low == 1 < high < OPEN:
        return flat_die(high)
    if low == 0 and high in (9, 99):
        return f"d{high + 1}-1"
    if (low, high) == (11, 66) and not any(span.low <= 20 <= span.high for span in spans):
        return "d66"
    # 2 to 20 is as likely a d20 that has lost its first row.
    return f"{low}d{high // low}" if 1 < low <= 4 and high % low == 0 and high // low in (4, 6, 8) else ""


def _faults(results: list[Result], unit: str) -> list[str]:
    """What is wrong whatever the die: rows that run backwards, are empty or hold an error."""
    faults = []
    for each in results:
        place = f"{unit.capitalize()} {each.number}"
        if each.low > each.high:
            faults.append(f"{place}: {each.low}-{each.high} runs backwards.")
        elif not each.text:
            faults.append(f"{place}: {each} has no result.")
        elif error := ERROR_CELL.search(each.text):
            faults.append(f"{place}: {each} holds the spreadsheet error {error[0]}.")
        elif each is not results[0] and each.low == results[0].low:
            faults.append(f"{place} starts the numbering again. If a table sits inside this one, indent it.")
    return faults


def _gaps_and_overlaps(ordered: list[Result], die: str, unit: str) -> list[str]:
    """A sentence for each run of the die's totals that is in no row, or in two."""
    rolls, faults = totals_of(die), []
    last = Result(-OPEN - 1, min([rolls[0], *(each.low for each in ordered)]) - 1)
    for each in [*ordered, Result(rolls[-1] + 1, OPEN)]:
        gap = Span(last.high + 1, each.low - 1)
        shared = Span(each.low, min(each.high, last.high))
        if gap.low <= gap.high and (isinstance(rolls, range) or any(gap.low <= total <= gap.high for total in rolls)):
            where = f"after {unit} {last.number}" if last.number else f"before {unit} {each.number}"
            faults.append(f"No row has {gap}, {where}" + ("." if each.number else f", and the die is {die}."))
        elif shared.low <= shared.high and each.number:
            where = f"{unit.capitalize()}s {min(last.number, each.number)} and {max(last.number, each.number)}"
            faults.append(f"{where}: {shared} is in two rows, {last} and {each}.")
        last = each if each.high > last.high else last
    return faults
