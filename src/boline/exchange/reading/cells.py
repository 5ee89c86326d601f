"""One value as people type it: text, a number, a class, or the rolls that a table's row covers."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from msgspec import Struct

from boline.errors import Refusal
from boline.exchange.reading.notes import hold_to, quoted
from boline.text import squeeze
from boline.world.money import METALS

LONGEST_CELL = 50_000
UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
# A PDF sets "fi" and its like as one sign, which nobody types.
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
ERROR_CELL = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)")
NOTHING = {"", "-", "--", "–", "—", "n/a", "none", "null", "nil"}
YES = {"yes", "y", "true", "x", "1", "✓", "✔"}
NO = {"no", "n", "false", "0", *NOTHING}
NUMBER = re.compile(r"[+-]?\d{1,12}(?:\.\d{1,20})?(?:e[+-]?\d)?|\d(?:\.\d{1,20})?e[+-]?0\d")
LEVEL_WORDS = re.compile(r"\b(?:level|lvl|lv|l)(?![a-z])\.?|(?<=\d)(?:st|nd|rd|th)\b|[-:]$")
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
CARDINALS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
CLASSES = {
    "magic-user": ("magicuser", "magicusers", "mu", "m", "mage", "wizard", "arcane"),
    "cleric": ("cleric", "clerics", "clerical", "c", "cl", "clr", "priest", "divine"),
}
COIN = rf"(?P<coin>[pgesc]p|{'|'.join(METALS)})(?: pieces?| coins?)?"
# As spreadsheets shorten them in English, German, French, Spanish, Italian, Portuguese, Dutch and Polish.
MONTH_NAMES = (
    "jan jän janv ene gen sty, feb févr fev lut, mar mär mrz mars mrt, apr avr abr kwi, may mai mag mei maj, "
    "jun juin giu cze, jul juil lug lip, aug août ago sie, sep sept set wrz, oct okt ott out paź, nov lis, "
    "dec dez déc dic gru"
)
MONTHS = {name: month for month, names in enumerate(MONTH_NAMES.split(","), 1) for name in names.split()}
DATES = [
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:[ t]00:00(?::00)?)?"),
    re.compile(r"(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2(?P<year>\d{4}|\d\d)"),
    re.compile(rf"(?P<day>\d\d?)(?:-|\. ?| )(?P<month>{'|'.join(MONTHS)})\.?(?:-\d\d)?"),
    re.compile(rf"(?P<month>{'|'.join(MONTHS)})[- ](?P<day>\d\d?)"),
]

OPEN = 10**9
"""Stands for the missing end of "14 or more", and its negative for that of "7 or less"."""

DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))
ROLL = r"[+-]?\d{1,7}"
# 7, 01-05, 97-00, "7 or less", 14+ and so on.
FORMS = [
    rf"(?P<low>{ROLL}) ?(?:-|--(?= )|to|through|\.\.\.?|…|~) ?(?P<high>{ROLL})",
    rf"(?P<below>{ROLL}) ?(?:or|and|&) (?:less|lower|below|under|down|fewer)",
    rf"(?:≤|<=|up to) ?(?P<below>{ROLL})",
    rf"(?:<|less than|under|below) ?(?P<under>{ROLL})",
    rf"(?P<above>{ROLL})(?:\+| ?(?:or|and|&) (?:more|higher|above|over|up|greater|better))",
    rf"(?:≥|>=) ?(?P<above>{ROLL})",
    rf"(?:>|more than|over|above) ?(?P<over>{ROLL})",
    r"(?P<several>\d{1,7}(?: ?(?:,|/|or|&) ?\d{1,7}){1,9})",
    rf"(?P<only>{ROLL})",
]
AFTER_ROLL = r"%?(?:$|(?P<mark>\.\)|(?: ?[.…]){4,}|[.,](?!\d)|[:)\]]| ?- | ?-(?=[a-z])| = |;) ?| )"
# These are compiled only when they are needed, as only roll tables need them.
LEADING = [rf"(?i)[(\[#]?{form}{AFTER_ROLL}" for form in FORMS]


def clean(text: str) -> str:
    """Text without what nobody can see: odd spaces, control characters, accents stored apart from their letters."""
    hold_to(LONGEST_CELL, len(text), "characters in one cell or line")
    text = unicodedata.normalize("NFC", UNSEEN.sub("", text).translate(LIGATURES))
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_text(value: object, depth: int = 0) -> str:
    """A JSON value or a workbook's cell, as it would stand in a CSV file."""
    if value is None or depth > 3:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, list):
        return clean("\n\n".join(as_text(part, depth + 1) for part in value))
    if isinstance(value, dict):
        return clean("\n".join(f"{key} {as_text(part, depth + 1)}" for key, part in value.items() if part is not None))
    return clean(str(value))


def dig(document: object, *keys: str) -> object:
    """The value at a path of keys in JSON, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def keyword(text: str) -> str:
    """The form in which headings and keywords are compared: letters and digits only."""
    return squeeze(text[:100])


def plain_digits(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("−", "-").strip()


def is_blank(text: str) -> bool:
    return text.lower() in NOTHING


def whole(text: str) -> int | None:
    """12, 12.0 or 1.2E+01 as 12; None for anything else."""
    text = plain_digits(text).removesuffix(".")
    if not NUMBER.fullmatch(text):
        return None
    number = Decimal(text)
    return int(number) if number == int(number) else None


def level(text: str) -> int | None:
    """3, "3rd", "Level 3", "third" or "III" as 3; None for anything else."""
    word = LEVEL_WORDS.sub("", plain_digits(text).replace("-level", " level")).strip(" :")
    for names in (ORDINALS, CARDINALS, ROMAN):
        if word in names:
            return names.index(word) + 1
    return whole(word)


def undated(text: str) -> tuple[int, int] | None:
    """The two numbers that a spreadsheet took for a date, the lower first: 3-5 becomes 3 May or March 5."""
    found = next(filter(None, (form.fullmatch(text.lower()) for form in DATES)), None) if len(text) < 20 else None
    if not found:
        return None
    month = MONTHS.get(found["month"]) or int(found["month"])
    low, high = sorted([month, int(found["day"])])
    # No month has a 45th, so 11-45 becomes the first of November 1945.
    year = found.groupdict().get("year", "00")
    return (high, int(year[-2:])) if low == 1 and (int(year[-2:]) > 31 or year[:-2] == "19") else (low, high)


def bounded(number: int | None, text: str, what: str, least: int, most: int) -> int:
    """The number read from `text`, or a refusal that says what was wanted there."""
    if number is None or not least <= number <= most:
        raise Refusal(f"{what} should be a whole number from {least} to {most:,}, not {quoted(text)}.")
    return number


def usual_class(text: str) -> str | None:
    word = keyword(text)
    return next((name for name, spellings in CLASSES.items() if word in spellings), None)


def class_name(text: str) -> str:
    """A class or spell list in lower case, with the many spellings of the usual two made one."""
    return usual_class(text) or one_line(unicodedata.normalize("NFKC", text)).lower().strip("*_`. ")


def parts(text: str, separators: str = ",;\n") -> list[str]:
    pieces = (piece.strip() for piece in re.split(f"[{separators}]", text))
    return [piece for piece in pieces if not is_blank(piece)]


def written_out(text: str) -> str:
    """With plain digits, and with a spreadsheet's 1.2E+03 as 1200."""
    text = plain_digits(text)
    return f"{Decimal(text).normalize():f}" if "e" in text and NUMBER.fullmatch(text) else text


class Span(Struct, frozen=True):
    """The rolls that one row covers."""

    low: int
    high: int

    def __str__(self) -> str:
        if self.low == -OPEN:
            return f"{self.high} or less"
        if self.high == OPEN:
            return f"{self.low} or more"
        if self.low == self.high:
            return str(self.low)
        return f"{self.low}{' to ' if self.low < 0 else '-'}{self.high}"


def leading_span(text: str, *, single: bool = False) -> tuple[Span, str, str] | None:
    """The span at the start of `text`, the punctuation after it, and the rest. `single` reads just one number."""
    if not re.match(r"\D{0,12}\d", text):
        return None
    # Each character maps to one, so that places in the copy are places in the text.
    head = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text[:60]).translate(DASHES)
    for form in LEADING[-1:] if single else LEADING:
        if (found := re.match(form, head)) and (span := _span(found.groupdict())):
            return span, (found["mark"] or "").strip(), text[found.end() :].strip()
    return None


def _span(parts: dict[str, str]) -> Span | None:
    if "several" in parts:
        first, *rest = map(int, re.findall(r"\d+", parts["several"]))
        return Span(first, rest[-1]) if rest == list(range(first + 1, first + 1 + len(rest))) else None
    if "low" in parts:
        low, high = int(parts["low"]), int(parts["high"])
        # On percentile dice 00 is 100, and on a d10 0 is 10.
        if low > 0 and not parts["high"].strip("0"):
            high = 10 ** len(parts["high"])
        return Span(low, high)
    if "only" in parts:
        number = 10 ** len(parts["only"]) if parts["only"] in ("00", "000") else int(parts["only"])
        return Span(number, number)
    if "below" in parts or "under" in parts:
        return Span(-OPEN, int(parts["below"]) if "below" in parts else int(parts["under"]) - 1)
    return Span(int(parts["above"]) if "above" in parts else int(parts["over"]) + 1, OPEN)


def cell_span(text: str) -> Span | None:
    """The span in a cell that holds nothing else. A spreadsheet may have turned it into 3.0, or into a date."""
    if len(text) > 40:
        return None
    if text.isdecimal() and 0 < int(text) < OPEN:
        return Span(int(text), int(text))
    if (found := leading_span(text)) and not found[2]:
        return found[0]
    if (number := whole(text.rstrip("-–"))) is not None:
        return Span(-OPEN if text[-1] in "-–" else number, number)
    return Span(*pair) if (pair := undated(text)) else None


def follows(before: Span, after: Span) -> bool:
    """Whether a span takes up where another left off. On a d66, 21 follows 16."""
    step = after.low - before.high
    return step == 1 or (step == 5 and before.high > 10 and before.high % 10 == 6)


def runs(spans: Sequence[Span]) -> list[slice]:
    """Where each table lies among these rolls. Another begins wherever the numbering starts again."""
    starts = [0]
    for place, (last, span) in enumerate(pairwise(spans), 1):
        if follows(last, span):
            continue
        # Tables begin at 1, or at the least of 2d6, 3d6 or a d66. Any other step back is a mistake, to be reported.
        is_first = span.low < last.low and (span.low <= max(spans[starts[-1]].low, 3) or span.low == 11)
        if is_first and any(follows(span, following) for following in spans[place + 1 : place + 2]):
            starts.append(place)
        elif starts[-1] > 1 and span.low > max(spans[starts[-1] - 1].high, last.high + 2):
            starts.pop()  # The earlier table carries on, so the later one was inside it.
    return [slice(start, end) for start, end in pairwise([*starts, len(spans)])]
