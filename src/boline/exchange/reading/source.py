"""Opening a file or a paste: as text, TOML or JSON, or as rows of cells from a workbook or from separated text."""

import csv
import json
import re
import tomllib
from collections.abc import Callable
from functools import cached_property
from typing import Any

from msgspec import Struct, structs

from boline.errors import Refusal
from boline.exchange.reading import markup
from boline.exchange.reading.cells import LONGEST_CELL, clean, dig, keyword
from boline.exchange.reading.notes import EVERY, MOST_BYTES, MOST_CELLS, MOST_ROWS, Notes, choose, hold_to, quoted
from boline.text import fold, printable, say

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Excel and Notepad write in Europe and the Americas. The rest go by --encoding.
CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254"]
ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
FENCE = re.compile(r"^(?:```|~~~)\w*[ \t]*$", re.MULTILINE)
JSON_OPENING = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:["{\]]|\[(?![^\W\d])))')
# A page, or a table or list that begins a line outside any quoted cell.
HTML = re.compile(
    r'\s*(?=<).*<(?:table|ol|ul|p|h\d|div)\b|(?:(?:[^"\n]++|"[^"]*+")*+\n)*?[ \t]*+<(?:table|ol)\b',
    re.IGNORECASE | re.DOTALL,
)
FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---$", re.DOTALL | re.MULTILINE)
NOT_SPACE = re.compile(r"\S")

_AS_TYPED = str.maketrans("“”„‘’−–", '"""\'\'--')

QUOTED = re.compile(r"^[> ]+(?=\|)")
# An export puts an apostrophe before these, so that a spreadsheet will not take the text for a formula.
GUARDED = re.compile(r"^'(?='*[=+\-@])")


class Source:
    """One file or paste, with the options that say how to open it, and the notes taken while reading it."""

    def __init__(self, data: bytes, name: str = "", *, sheet: str | None = None, encoding: str | None = None) -> None:
        if len(data) > MOST_BYTES:
            raise Refusal(f"The file is over the limit of {MOST_BYTES // 2**20} MB.")
        if not data.strip():
            raise Refusal("The file is empty.")
        if data.startswith(OLD_OFFICE):
            raise Refusal("This is an old .xls file, or one with a password. Save it as .xlsx, .ods or CSV.")
        self.data, self.name, self.sheet, self.encoding = data, name, sheet, encoding
        self.notes = Notes()
        self.is_workbook = data.startswith(ZIP)
        self.separator = chr(found[1][0]) if (found := re.match(rb"sep=([,;\t])\r?\n", data)) else ""
        """The separator that a CSV file names on its first line, as Excel allows. Its next line is its header."""
        self.is_csv = bool(self.separator) or name.lower().endswith((".csv", ".tsv"))
        if sheet and not self.is_workbook:
            raise Refusal(say("--sheet is for an .xlsx or .ods workbook, and this file is not one."))
        if encoding and self.is_workbook:
            raise Refusal(say("--encoding is for text, and a workbook states its own."))

    @property
    def is_json(self) -> bool:
        is_text = not (self.is_workbook or self.separator)
        return is_text and (self.name.lower().endswith(".json") or bool(JSON_OPENING.match(self.text)))

    @cached_property
    def text(self) -> str:
        """The text, with one kind of line end. A code fence becomes an empty line, so lines keep their numbers."""
        text = self._decoded().removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return FENCE.sub("", text.replace("\0", "").removeprefix(f"sep={self.separator}\n"))

    @cached_property
    def lines(self) -> list[str]:
        """What a reader of the page sees: HTML as Markdown, and no comments."""
        text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), self.text)
        hold_to(MOST_ROWS * 10, text.count("\n"), "lines")
        if not self.separator and HTML.match(text):
            markup.hold_marks(text)
            text = markup.as_markdown(self.without_secrets(text))
        markup.hold_marks(text)
        # In a spreadsheet no comment runs from one cell to another.
        text, comments = (text, []) if self.is_csv else markup.without_comments(text)
        self.notes.skip("Comments: {}.", list(map(quoted, comments)))
        return text.split("\n")

    def without_secrets(self, text: str) -> str:
        """For text that has no private note to put them in, so that they are reported as left out."""
        text, secrets = markup.without_secrets(text)
        self.notes.skip("Secret sections: {}.", list(map(quoted, secrets)))
        return text

    def json(self) -> object:
        """The document, or a list of them where one follows another, as in a Foundry pack."""
        try:
            decoder, documents, place = json.JSONDecoder(strict=False), [], 0
            while following := NOT_SPACE.search(self.text, place):
                document, place = decoder.raw_decode(self.text, following.start())
                documents.append(document)
                hold_to(MOST_ROWS, len(documents), "entries")
            # A pack is only ever added to: a later line corrects or deletes an earlier one with its id.
            latest = {str(dig(each, "_id") or place): each for place, each in enumerate(documents)}.values()
            return documents[0] if len(documents) == 1 else [each for each in latest if not dig(each, "$$deleted")]
        except json.JSONDecodeError as error:
            raise Refusal(
                f"The file is not valid JSON at line {error.lineno}, column {error.colno}, "
                f"near {quoted(error.doc[max(error.pos - 20, 0) : error.pos + 20])}: {error.msg}."
            ) from None
        except (RecursionError, ValueError):
            raise Refusal("The JSON is nested too deeply, or holds a number too long to read.") from None

    def objects(self, *keys: str) -> list[object]:
        """The things in a JSON file: a list, alone or under one of `keys`, or else the one that it is."""
        document = self.json()
        under = [value for key, value in document.items() if keyword(key) in keys] if isinstance(document, dict) else []
        found = next((each for each in (document, *under) if each and isinstance(each, list)), [document])
        hold_to(MOST_ROWS, len(found), "entries")
        return found

    def _decoded(self) -> str:
        import chardet

        options: Any = {"include_encodings": [*UNICODE, *CODE_PAGES], "no_match_encoding": None, "compat_names": False}
        encoding = self.encoding or chardet.detect(self.data, max_bytes=2**30, **options)["encoding"] or "utf-8"
        if not self.encoding and encoding in CODE_PAGES:
            self.notes.assume(say("The text is read as Windows' {}. If letters look wrong, give --encoding.", encoding))
        try:
            return self.data.decode(encoding)
        except (LookupError, ValueError):
            advice = say("Save it as UTF-8, or name its encoding, as in --encoding cp1252.")
            raise Refusal(f"The file cannot be read as text in {quoted(encoding)}. " + advice) from None


def toml_in(source: Source, what: str, how: str) -> dict[str, Any]:
    """`how` says how `what` is written, for a file that cannot be read."""
    if source.is_workbook:
        raise Refusal(f"This is a word processor's file or a spreadsheet; save the {what} as plain text.")
    # It is copied from blogs, which set their own spaces, quotation marks and dashes.
    text = "\n".join(map(clean, source.text.split("\n"))).translate(_AS_TYPED)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as fault:
        raise Refusal(f"The {what} cannot be read as TOML: {printable(str(fault))[:200]}. {how}") from None


class GridRow(Struct, frozen=True):
    number: int
    cells: list[str]
    merged: frozenset[int] = frozenset()
    """The columns whose cell is one with the cell above, and has its text."""
    is_header: bool = False
    """Markdown marks its headers."""
    lines: range = range(0)
    """All the lines that it takes up, if it may take several."""
    is_prose: bool = False
    """A line beside Markdown's tables."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


NO_HEADER = GridRow(0, [])


class Grid(Struct, frozen=True):
    """The rows that hold anything. A workbook's sheet has a name; text has a separator, and may have flaws."""

    rows: list[GridRow]
    name: str = ""
    separator: str = ""
    flaws: list[str] = []
    prose: list[GridRow] = []

    @property
    def unit(self) -> str:
        return "row" if self.name else "line"


def sheets_of(source: Source, fit: Callable[[Grid], float], *, every: bool = False) -> list[Grid]:
    """The sheets that hold what the caller wants, which `fit` scores above zero.

    Text is split on whichever separator fits best. Of a workbook's sheets only one may fit, unless `every` is set or
    the person has chosen.
    """
    if not source.is_workbook:
        grids = [_split(source, separator) for separator in source.separator or "\t,;"]
        grids += [] if source.separator else [_split_markdown(source.lines)]
        # One column fits any separator, and then Markdown's rule under the header tells.
        best = max(grids, key=lambda grid: (fit(grid), any(row.is_header for row in grid.rows)))
        return [best] if fit(best) > 0 else []
    from boline.exchange.reading.workbook import read_workbook

    typed = source.sheet or (EVERY if every else "")
    workbook = read_workbook(source.data, hidden_one=source.sheet or "")
    sheets = [Grid(_unmerged(rows, merges), clean(name)) for name, rows, merges in workbook]
    named = [sheet for sheet in sheets if fold(sheet.name) == fold(source.sheet or "")]
    wanted = [sheet for sheet in named or sheets if fit(sheet) > 0]
    if wanted and fold(typed) != EVERY:
        advice = say("as in --sheet 1, or give --sheet all")
        wanted = [wanted[choose([sheet.name for sheet in wanted], typed, "sheet", advice)]]
    source.notes.skip("Other sheets: {}.", [quoted(each.name) for each in sheets if each.rows and each not in wanted])
    return wanted


def _unmerged(rows: list[list[str]], merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> list[GridRow]:
    """A cell that spans rows holds for each of them."""
    hold_to(MOST_CELLS, sum(max(min(last, len(rows)) - top, 0) for (top, _), (last, _) in merges), "cells")
    filled = {place: set[int]() for place, cells in enumerate(rows) if any(cells)}
    for (top, column), (last, _) in merges:
        for place in range(top + 1, min(last + 1, len(rows))):
            if place in filled and column < len(rows[place]):
                rows[place][column] = rows[top][column]
                filled[place].add(column)
    return [GridRow(place + 1, rows[place], frozenset(columns)) for place, columns in filled.items()]


def joined_down(rows: list[GridRow]) -> GridRow:
    """Rows that are one entry, as where its name or its roll is a cell that spans them."""
    if len(rows) == 1:
        return rows[0]
    first, width = rows[0], max(len(row.cells) for row in rows)
    lines = range(first.number, rows[-1].number + 1)
    columns = ([row.cell(place) for row in rows if row is first or place not in row.merged] for place in range(width))
    return GridRow(first.number, [clean("\n".join(filter(None, cells))) for cells in columns], lines=lines)


def _split(source: Source, separator: str) -> Grid:
    """What is wrong is kept as a flaw, since another separator may split the same text soundly."""
    grid, cell_count, start = Grid([], separator=separator), 0, 1
    reader = csv.reader((line + "\n" for line in source.lines), delimiter=separator, skipinitialspace=True)
    try:
        for count, cells in enumerate(reader, 1):
            if reader.line_num > start and not _quotes_close(source.lines[start - 1 : reader.line_num], separator):
                grid.flaws.append(f"Line {start} opens a quotation mark that is never closed.")
            if len(grid.rows) >= MOST_ROWS or (cell_count := cell_count + len(cells)) > MOST_CELLS:
                grid.flaws.append(f"The file is over the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells.")
                break
            if any(cell.strip() for cell in cells):
                texts = [GUARDED.sub("", clean(cell)) for cell in cells]
                # A file that names its separator is a spreadsheet, whose rows are counted in place of its lines.
                number = count if source.separator else start
                grid.rows.append(GridRow(number, texts, is_header=bool(source.separator) and number == 1))
            start = reader.line_num + 1
    except (csv.Error, Refusal):
        too_long = f"a cell of over {LONGEST_CELL:,} characters, which is the limit"
        grid.flaws.append(f"Line {start} has {too_long}, or a quotation mark that is never closed.")
    return grid


def _quotes_close(lines: list[str], separator: str) -> bool:
    """Whether lines read as one row really are one. A lone quotation mark would swallow the rows below it."""
    try:
        list(csv.reader((line.rstrip() for line in lines), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def is_rule(line: str) -> bool:
    """The line under a header."""
    return "-" in line and not line.strip("-:|+> \t") and ("--" in line or ":" in line or "|-" in line)


def _split_markdown(lines: list[str]) -> Grid:
    """Markdown's tables, and the prose beside them. A rule makes the row above it a header."""
    grid, cell_count = Grid([], separator="|"), 0
    if not any("|" in line for line in lines):
        return grid
    from markdown_it.rules_block.table import escapedSplit

    texts = [QUOTED.sub("", markup.without_wiki_links(line)).strip() for line in lines]
    for numbers, text in _whole_rows(texts):
        if is_rule(text):
            if "|" in text and grid.rows and not any(texts[grid.rows[-1].lines[-1] : numbers[0] - 1]):
                grid.rows[-1] = structs.replace(grid.rows[-1], is_header=True)
        elif "|" not in text:
            words = markup.from_markdown(text.strip("#>:-= "))
            grid.prose.extend([GridRow(numbers[0], [words], is_prose=True)] if keyword(words) else [])
        elif any(cells := [markup.from_markdown(cell, line_end="\n") for cell in escapedSplit(text.removeprefix("|"))]):
            hold_to(MOST_ROWS, len(grid.rows), "rows")
            hold_to(MOST_CELLS, cell_count := cell_count + len(cells), "cells")
            grid.rows.append(GridRow(numbers[0], cells, lines=numbers))
    return grid


def _whole_rows(texts: list[str]) -> list[tuple[range, str]]:
    """Each line with its number. Converters break rows over lines, so a row that lacks its last bar takes more."""
    width = next((text.count("|") for text in texts if is_rule(text) and text[0] == text[-1] == "|"), 0)
    rows: list[tuple[range, str]] = []
    for number, text in filter(lambda each: each[1], enumerate(texts, 1)):
        numbers, row = rows[-1] if rows else (range(0), "")
        is_short = (len(numbers) > 1 or row == "|") and row.count("|") < width
        is_open = width and row[:1] == "|" and (row[-1] != "|" or is_short) and len(row) < LONGEST_CELL
        if is_open and not is_rule(text) and not (text[0] == "|" and text[1:]):
            rows[-1] = range(numbers[0], number + 1), f"{row} {text}"
        else:
            rows.append((range(number, number + 1), text))
    return rows
