"""A file's bytes, as text or as JSON."""

import json
import re
from functools import cached_property

from charset_normalizer import from_bytes

from boline.errors import Refusal
from boline.exchange.reading import limits
from boline.exchange.reading.notes import Notes, quoted

# Offered every code page, the library takes a short Western file for Big5 or Baltic. The rest go by --encoding.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
FENCE = re.compile(r"^(?:```|~~~)\w*[ \t]*$", re.MULTILINE)
JSON_OPENING = re.compile(r'\s*(?:\{\s*["}]|\[\s*["{\[\]])')


class Source:
    """One file or paste, with the options that say how to open it, and the notes taken while reading it."""

    def __init__(self, data: bytes, name: str = "", *, sheet: str | None = None, encoding: str | None = None) -> None:
        if len(data) > limits.FILE_BYTES:
            raise Refusal(f"The file is over the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB.")
        if not data.strip():
            raise Refusal("The file is empty.")
        if data.startswith(OLD_OFFICE):
            raise Refusal("This is an old .xls file, or one with a password. Save it as .xlsx, .ods or CSV.")
        self.data = data
        self.name = name
        self.sheet = sheet
        self.encoding = encoding
        self.notes = Notes()

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(ZIP)

    @property
    def is_json(self) -> bool:
        if self.is_workbook:
            return False
        return self.name.lower().endswith(".json") or bool(JSON_OPENING.match(self.text))

    @cached_property
    def text(self) -> str:
        """The text, with one kind of line end. A code fence becomes an empty line, so lines keep their numbers."""
        text = self._decoded().removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return FENCE.sub("", text.replace("\0", ""))

    @cached_property
    def lines(self) -> list[str]:
        limits.hold_to(limits.ROWS * 10, self.text.count("\n"), "lines")
        return self.text.split("\n")

    def json(self) -> object:
        try:
            if self.name.lower().endswith((".jsonl", ".db")):
                return [json.loads(line) for line in self.lines if line.strip()]
            return json.loads(self.text, strict=False)
        except json.JSONDecodeError as error:
            raise Refusal(
                f"The file is not sound JSON at line {error.lineno}, column {error.colno}, "
                f"near {quoted(error.doc[max(error.pos - 20, 0) : error.pos + 20])}: {error.msg}."
            ) from None
        except (RecursionError, ValueError):
            raise Refusal("The JSON is nested too deeply, or holds a number too long to read.") from None

    def _decoded(self) -> str:
        if self.encoding:
            try:
                return self.data.decode(self.encoding)
            except (LookupError, ValueError):
                raise Refusal(f"The file cannot be read as {quoted(self.encoding)}. Try another --encoding.") from None
        # Left to judge by looks, the library takes UTF-8 that is thick with dashes and signs for Western text.
        # With next to no sample and no threshold, it goes by which encodings can decode the whole file.
        best = from_bytes(
            self.data, steps=1, chunk_size=1, threshold=10, cp_isolation=ENCODINGS, preemptive_behaviour=False
        ).best()
        if best is None:
            raise Refusal(
                "The file is not text in an encoding that Boline recognises. Save it as UTF-8, "
                "or name the encoding: --encoding cp1252 (Western), cp1250 (Central European), cp1251 (Cyrillic)..."
            )
        if best.encoding == "cp1252":
            self.notes.assumed.append(
                "The text is in Windows' Western encoding. If letters look wrong, give --encoding."
            )
        return str(best)
