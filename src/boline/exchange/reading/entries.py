"""Entries with named fields, whether they are rows under a header or objects in a JSON list."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from msgspec import Struct, structs

from boline.engine.reply import SECRETS
from boline.errors import Misuse, Refusal
from boline.exchange.reading.cells import ERROR_CELL, NO, YES, as_text, keyword, undated, whole
from boline.exchange.reading.notes import MOST_COLUMNS, hold_to, quoted, refuse_any
from boline.exchange.reading.source import Grid, GridRow, Source, joined_down, sheets_of
from boline.text import listed, say

HEADER_WITHIN = 50
# Fields in which people write 5/8 or 2-3, with the mark that belongs between the numbers.
PAIRS = {"hp": "/", "level": "-", "range": "-", "duration": "-"}
# The referee's field. Unlike the others it takes every column that is meant for it.
NOTES = "notes"
REFEREES = re.compile(r"\b(?:[gd]m|ref|referee|secret|private|hidden|spoiler)s?\b")
PRIVATE = re.compile(rf"^[^(]*\b(?:note|comment|remark)s?\b|{REFEREES.pattern}")


class FileEntry(Struct, frozen=True):
    """A row or a JSON object. `alone` is its text if it has just one value, as a heading does."""

    place: str
    fields: dict[str, str]
    alone: str = ""
    sheet: str = ""
    others: dict[str, str] = {}
    """By heading, the notes and the columns that have no field."""
    headings: dict[str, str] = {}
    """The heading of each field's column."""
    above: dict[str, str] = {}
    """The fields that the headings or cells above it give."""
    spells: "list[FileEntry]" = []
    """The spells that a Foundry actor carries."""
    things: list[str] = []
    """The names of its other items, apart from coins. A name may hold a comma or a price."""

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")


class EntryReader:
    """Reads a file's entries. `headings` gives the headings that each field goes by, the likeliest first.

    The first field is the needed one. `mentions` has a pattern for any field that has too many headings to list.
    """

    def __init__(
        self, source: Source, headings: Mapping[str, str], chosen: Sequence[str], mentions: Mapping[str, str] = {}
    ) -> None:
        self.source, self.notes, self.needed, self.mentions = source, source.notes, next(iter(headings)), mentions
        self.ranks = {word: (rank, field) for field in headings for rank, word in enumerate(headings[field].split())}
        self.rank = cache(self._rank)
        self.uses: dict[str, str] = {}
        """The field that each column with any text went to, or "" for none."""
        self.unmet: dict[str, str] = {}
        """The headings that the referee has named, and that have not yet been found."""
        for choice in chosen:
            field, _, heading = (part.strip() for part in choice.partition("="))
            if field.lower() not in headings or not heading:
                fields = f"The fields are {listed(headings)}."
                raise Misuse(say("--column takes FIELD=HEADING, not {}. ", quoted(choice)) + fields)
            self.ranks[keyword(heading)] = (-1, field.lower())
            self.unmet[keyword(heading)] = heading

    def _rank(self, heading: str) -> tuple[int, str] | None:
        """How likely a heading is for its field, and that field."""
        if found := self.ranks.get(str(whole(heading) or keyword(heading))):
            return found
        # This comes first, or "Effect (GM only)" would pass for an effect.
        if NOTES in self.ranks and is_private(heading):
            return 0, NOTES
        mentioned = ((99, field) for field, words in self.mentions.items() if re.search(words, keyword(heading)))
        return self.ranks.get(keyword(re.split(r"[(\[]", heading)[0])) or next(mentioned, None)

    def match(self, headings: Iterable[str]) -> dict[str, str]:
        """The likeliest of `headings` for each field."""
        known = [(rank, heading) for heading in headings if (rank := self.rank(heading))]
        return {field: heading for (_, field), heading in sorted(known, reverse=True)}

    def entry(self, place: str, cells: dict[str, str]) -> FileEntry:
        """The entry for these texts, which are keyed by their headings."""
        hold_to(MOST_COLUMNS, len(cells), "columns")
        headings = {field: heading for field, heading in self.match(cells).items() if field != NOTES}
        fields = {field: cells[heading] for field, heading in headings.items()}
        others = {heading: text for heading, text in cells.items() if text and heading not in headings.values()}
        # A tick under "Secret" is no note.
        private = (key for key in others if NOTES in (self.rank(key) or ()))
        notes = {key: others[key] for key in private if others[key].lower() not in YES | NO}
        if notes:
            fields[NOTES] = "\n".join(f"{key}: {text}" if len(notes) > 1 else text for key, text in notes.items())
        self.uses |= {heading: NOTES if heading in notes else self.uses.get(heading, "") for heading in others}
        self.uses |= {heading: field for field, heading in headings.items() if cells[heading]}
        self.unmet = {word: heading for word, heading in self.unmet.items() if word not in map(keyword, cells)}
        return FileEntry(place, fields, others=others, headings=headings)

    def report(self) -> None:
        """Say which field each column went to, unless its heading says so, and which columns went to none."""
        refuse_any([f"No column is headed {quoted(heading)}." for heading in self.unmet.values()])
        read = [f"{quoted(key)} as {use}" for key, use in self.uses.items() if use and keyword(key) != keyword(use)]
        self.notes.assume("Columns read: {}. --column FIELD=HEADING changes one.", read)
        self.notes.skip("Unused columns: {}. To use one, give --column FIELD=HEADING.", self.headings_of(""))

    def headings_of(self, *fields: str) -> list[str]:
        return [quoted(as_text(heading)) for heading, field in self.uses.items() if field in fields]

    def header(self, sheet: Grid) -> GridRow | None:
        """The row near the top that names the most fields, the needed one among them."""
        rows = (row for row in sheet.rows[:HEADER_WITHIN] if self.needed in self.match(row.cells[:MOST_COLUMNS]))
        return max(rows, key=lambda row: len(self.match(row.cells[:MOST_COLUMNS])), default=None)

    def is_another_header(self, row: GridRow, header: list[str]) -> bool:
        """Whether a row repeats the heading of the needed column, or else holds nothing but headings."""
        fields = self.match(header)
        is_repeat = self.needed in self.match([row.cell(header.index(fields[self.needed]))])
        if not (is_repeat or all(map(self.rank, row.filled))):
            return False
        return self.needed in self.match(row.cells) and len(self.match(row.cells)) >= min(len(fields), 2)

    def fit(self, sheet: Grid) -> float:
        """How well the sheet suits these columns: 0 if it has no header for them."""
        header = self.header(sheet)
        if header is None:
            return 0
        # With one column, the separator that splits nothing is the right one: "Light, Continual" is one name.
        overflows = any(any(row.cells[len(header.cells) :]) for row in sheet.rows)
        return len(self.match(header.cells)) - (0.5 if overflows else 0)

    def from_sheets(self, *, every: bool = False) -> list[FileEntry]:
        """An entry for each row of the one sheet that has a header, or of `every` such sheet."""
        sheets = sheets_of(self.source, self.fit, every=every)
        if not sheets:
            advice = say("Add a header row, or name the column with --column {}=HEADING.", self.needed)
            raise Refusal(f'None of the first {HEADER_WITHIN} rows has a column headed "{self.needed}". ' + advice)
        entries = [entry for sheet in sheets for entry in self._rows(sheet, named=len(sheets) > 1)]
        self.report()
        return entries

    def _rows(self, sheet: Grid, *, named: bool) -> list[FileEntry]:
        """An entry for every row. A row that is under no header has no fields, but only its words."""
        top, header, entries, problems = self.header(sheet), list[str](), [], list(sheet.flaws)
        assert top
        name = next((place for place, cell in enumerate(top.cells) if "name" in self.match([cell])), None)
        groups: list[list[GridRow]] = []
        for row in sorted([*sheet.rows, *sheet.prose], key=lambda row: row.number):
            if not (groups and name in row.merged and groups[-1][0].number > top.number):
                groups.append([])
            groups[-1].append(row)
        for row in map(joined_down, groups):
            place = f"{sheet.unit.capitalize()} {row.number}" + (f" of {quoted(sheet.name)}" if named else "")
            if not row.is_prose and (row == top or row.is_header or self.is_another_header(row, header or top.cells)):
                hold_to(MOST_COLUMNS, len(row.cells), "columns")
                header = [cell or f"column {column}" for column, cell in enumerate(row.cells, 1)]
                if self.needed in self.match(header):
                    twice = sorted({each for each in header if self.rank(each) and header.count(each) > 1})
                    problems += [f"Two columns are headed {quoted(each)}. Rename or remove one." for each in twice]
                    continue
                header = []
            if not header or row.is_prose or keyword(row.filled[0]) in ("total", "totals"):
                entries.append(FileEntry(place, {}, " ".join(row.filled), sheet.name))
                continue
            if any(row.cells[len(header) :]):
                problems.append(f'{place} has more cells than the header. Put "quotation marks" around split text.')
            entry = self.entry(place, {heading: row.cell(column) for column, heading in enumerate(header)})
            for field, text in entry.fields.items():
                if ERROR_CELL.fullmatch(text):
                    problems.append(f"{place} holds the spreadsheet error {text}.")
                elif field in PAIRS and (pair := undated(text)):
                    entry.fields[field] = mended = PAIRS[field].join(map(str, pair))
                    self.notes.assume(f"{place}: the spreadsheet had turned {mended} into the date {text}.")
            entries.append(structs.replace(entry, alone="" if row.filled[1:] else row.filled[0], sheet=sheet.name))
        refuse_any(problems)
        return entries

    def from_json(self, objects: Sequence[object]) -> list[FileEntry]:
        """An entry for each object. A private part of a value, like a description's "gm", gets its own key."""
        entries = []
        for number, found in enumerate(objects, 1):
            values: Any = found if isinstance(found, dict) else {self.needed: found if isinstance(found, str) else ""}
            texts: dict[str, str] = {}
            for key, value in values.items():
                private = list(filter(is_private, value)) if isinstance(value, dict) else []
                texts |= {f"{key} {inner}": as_text(value.pop(inner)) for inner in private} | {key: as_text(value)}
            entries.append(self.entry(f"Entry {number}", texts))
        self.report()
        return entries

    def under_headings(
        self, entries: list[FileEntry], heading: Callable[[str], dict[str, str]], written_once: Sequence[str] = ()
    ) -> Iterator[FileEntry]:
        """The entries that are not headings, each with what the headings above it say.

        `heading` gives the fields that a sheet's name or a lone cell says, if any. A field that is `written_once`
        holds for the blanks below it, as a merged cell did before it was saved as text.
        """
        for sheet, rows in groupby(entries, lambda entry: entry.sheet):
            above = heading(sheet)
            for entry in rows:
                said = heading(entry.alone)
                above = above | (said or {field: entry[field] for field in written_once if entry[field]})
                if said:
                    self.notes.assume("Taken as headings for the rows below them: {}.", [quoted(entry.alone)])
                else:
                    yield structs.replace(entry, above=above)

    def named(self, entries: Iterable[FileEntry], noun: str) -> Iterator[FileEntry]:
        """The entries that have names. The others are reported as skipped."""
        for entry in entries:
            if entry["name"]:
                yield entry
            else:
                self.notes.skip_at(entry.place, entry.alone or " ".join(entry.fields.values()), f"it names no {noun}")


def is_private(heading: str, words: re.Pattern[str] = PRIVATE) -> bool:
    """Whether a heading such as "GM notes" or "gmNotes" keeps its column from the players."""
    spaced = re.sub(r"_|(?<=[a-z])(?=[A-Z])|(?i:(?=notes?$))", " ", heading[:100]).lower()
    return heading != SECRETS and bool(words.search(spaced))
