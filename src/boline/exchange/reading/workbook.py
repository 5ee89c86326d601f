"""The cells of an xlsx or ods workbook.

Calamine lays a sheet out as a full rectangle and ends the whole process if memory runs out, which one stray cell in
a far corner is enough to cause. So the workbook is measured first, and calamine sees only what was measured.
"""

import io
import re
import zipfile
import zlib
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from boline.errors import Refusal
from boline.exchange.reading.cells import as_text
from boline.exchange.reading.notes import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, MOST_UNPACKED, hold_to
from boline.text import fold

DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, ValueError, LookupError, EOFError, OSError)
ODS_CELLS = ("table-cell", "covered-table-cell")

# The rows and columns of a merged cell's first and last, counted from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]


def read_workbook(data: bytes, *, hidden_one: str) -> list[tuple[str, list[list[str]], list[Merge]]]:
    """Each sheet's name, rows and merged cells. Of the hidden sheets, only the one that is named is read."""
    sheets, check = [], SizeCheck()
    try:
        workbook = CalamineWorkbook.from_filelike(_measured(data, check))
        for about in workbook.sheets_metadata:
            is_wanted = about.visible == SheetVisibleEnum.Visible or fold(about.name) == fold(hidden_one)
            if about.typ == SheetTypeEnum.WorkSheet and is_wanted:
                merges = check.ods_merges.get(about.name)
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=merges is None)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                texts = [[as_text(getattr(cell, "value", cell)) for cell in row] for row in rows]
                sheets.append((about.name, texts, sheet.merged_cell_ranges if merges is None else merges))
    except (*DAMAGE, RuntimeError):  # zipfile raises RuntimeError for a password or an unknown compression
        raise Refusal("The file is not a valid .xlsx or .ods workbook. Save it again, or as CSV.") from None
    return sheets


def _measured(data: bytes, check: "SizeCheck") -> io.BytesIO:
    """A copy of the workbook's XML parts, each known to be within the limits."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(copy, "w") as packed:
        names = {name for name in original.namelist() if name.lower().endswith((".xml", ".rels", "mimetype"))}
        hold_to(2_000, len(names), "parts")
        hold_to(MOST_UNPACKED, sum(original.getinfo(name).file_size for name in names), "bytes unpacked")
        for name in sorted(names, key=lambda name: "sharedstrings" not in name.lower()):
            with original.open(name) as packed_part:
                part = packed_part.read(original.getinfo(name).file_size)
            if part and name != "mimetype":
                check.measure(part)
            packed.writestr(name, part)
    copy.seek(0)
    return copy


class SizeCheck:
    """Follows a workbook's XML, and refuses as soon as the cells or their text would pass a limit."""

    def __init__(self) -> None:
        self.shared_lengths: list[int] = []
        self.characters = self.elements = self.earlier_cells = 0
        self.row = self.column = self.height = self.width = self.length = 0
        self.rows_repeated = self.columns_repeated = 1
        self.has_value = self.is_shared = False
        self.value = self.sheet = ""
        self.ods_merges: dict[str, list[Merge]] = {}
        """Calamine reports only an xlsx file's."""

    def measure(self, part: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._open
        parser.EndElementHandler = self._close
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._doctype
        parser.Parse(part, True)

    def _doctype(self, name: str, system: str | None, public: str | None, declares_entities: int) -> None:
        if declares_entities:
            raise ValueError("no spreadsheet declares entities")

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self.elements += 1
        hold_to(MOST_CELLS * 3, self.elements, "pieces of XML")
        match tag.rpartition(":")[2]:
            case "sheetData" | "table":
                self.earlier_cells += self.height * self.width
                self.row = self.height = self.width = 0
                if "table:name" in attributes:
                    self.sheet = attributes["table:name"]
                    self.ods_merges[self.sheet] = []
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            case "c":
                self._move_to(attributes.get("r", ""))
                self.has_value, self.is_shared, self.length = False, attributes.get("t") == "s", 0
            case "table-row":
                self.rows_repeated = abs(int(attributes.get("table:number-rows-repeated", 1)))
                self.row, self.column = self.row + self.rows_repeated, 0
            case name if name in ODS_CELLS:
                self.columns_repeated = abs(int(attributes.get("table:number-columns-repeated", 1)))
                self.column += self.columns_repeated
                self.has_value = any("value" in key or "formula" in key for key in attributes)
                self.is_shared, self.length = False, len(attributes.get("office:string-value", ""))
                if (spanned := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                    row, column = self.row - 1, self.column - 1
                    self.ods_merges[self.sheet].append(((row, column), (row + spanned - 1, column)))
            case "s":
                self.length += abs(int(attributes.get("text:c", 1)))
            case "si":
                self.length = 0
            case "v" | "is":
                self.has_value, self.value = True, ""
            case "sst":
                hold_to(MOST_CELLS, int(attributes.get("uniqueCount", 0)), "cells")

    def _text(self, text: str) -> None:
        self.length += len(text)
        self.value = (self.value + text)[:20]

    def _close(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name == "si":
            self.shared_lengths.append(self.length)
        elif name == "v" and self.is_shared and self.value.strip():
            self.length += self.shared_lengths[int(self.value)]
        elif name == "c" or name in ODS_CELLS:
            self._end_cell()

    def _move_to(self, address: str) -> None:
        if not address:
            self.column += 1
        elif not (found := re.fullmatch(r"([A-Z]{1,7})([0-9]+)", address.upper())):
            raise ValueError("not a cell's address")
        else:
            self.row, self.column = int(found[2]), 0
            for letter in found[1]:
                self.column = self.column * 26 + ord(letter) - ord("A") + 1

    def _end_cell(self) -> None:
        self.characters += self.length * self.rows_repeated * self.columns_repeated
        hold_to(MOST_UNPACKED, self.characters, "characters unpacked")
        if not self.has_value:
            return
        if self.row > MOST_ROWS or self.column > MOST_COLUMNS:
            fault = f"A sheet has a value at row {self.row:,}, column {self.column:,}."
            limit = f"The limit is {MOST_ROWS:,} rows and {MOST_COLUMNS} columns."
            raise Refusal(f"{fault} {limit} Clear that cell, or copy the table to a new workbook.")
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        hold_to(MOST_CELLS, self.earlier_cells + self.height * self.width, "cells, empty ones included")
