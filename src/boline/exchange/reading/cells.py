"""One value as people type it: text, a number, a class, a sum of money."""

import re
import unicodedata
from decimal import Decimal

from boline.errors import Refusal
from boline.exchange.reading import limits
from boline.exchange.reading.notes import quoted
from boline.text import plain_sum, squeeze

UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
NOTHING = {"", "-", "--", "–", "—", "n/a", "none", "null", "nil"}
YES = {"yes", "y", "true", "x", "1", "✓", "✔"}
NO = {"no", "n", "false", "0", *NOTHING}
NUMBER = re.compile(r"[+-]?\d{1,12}(?:\.\d{1,20})?(?:e[+-]?\d)?|\d(?:\.\d{1,20})?e[+-]?0\d")
LEVEL_WORDS = re.compile(r"\b(?:level|lvl|lv|l)(?![a-z])\.?|(?<=\d)(?:st|nd|rd|th)\b|[-:]$")
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
CLASSES = {
    "magic-user": ("magicuser", "magicusers", "mu", "m", "mage", "wizard", "arcane"),
    "cleric": ("cleric", "clerics", "clerical", "c", "cl", "clr", "priest", "divine"),
}
COINS = {"platinum": "pp", "gold": "gp", "electrum": "ep", "silver": "sp", "copper": "cp"}
COIN = rf"(?P<coin>[pgesc]p|{'|'.join(COINS)})(?: pieces?| coins?)?"
SUM = re.compile(rf"(?P<amount>\d(?:[\d.,' ]{{0,20}}\d)?) ?(?:{COIN})?\.?(?:[,;+ ]+(?:and )?|$)")

# Sums by coin: "gp", "sp" and so on, or "" for the base game's standard coin.
Coins = dict[str, Decimal]


def clean(text: str) -> str:
    """Text without what nobody can see: odd spaces, control characters, accents stored apart from their letters."""
    limits.hold_to(limits.CELL_CHARACTERS, len(text), "characters in one cell or line")
    text = unicodedata.normalize("NFC", UNSEEN.sub("", text))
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
    for names in (ORDINALS, ROMAN):
        if word in names:
            return names.index(word) + 1
    return whole(word)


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
    return usual_class(text) or one_line(text).lower().rstrip(".")


def parts(text: str, separators: str = ",;\n") -> list[str]:
    pieces = (piece.strip() for piece in re.split(f"[{separators}]", text))
    return [piece for piece in pieces if not is_blank(piece)]


def coins(text: str, coin: str = "") -> Coins | None:
    """A sum such as "1,200", "12,50" or "3 gp, 14 sp"; None if it is not one. A bare number is in `coin`."""
    text = one_line(plain_digits(text))
    if "e" in text and NUMBER.fullmatch(text):
        text = f"{Decimal(text).normalize():f}"
    purse: Coins = {}
    position = 0
    while position < len(text):
        found = SUM.match(text, position)
        if not found:
            return None
        kind = COINS.get(found["coin"], found["coin"]) or coin
        purse[kind] = purse.get(kind, Decimal(0)) + _amount(found["amount"])
        position = found.end()
    return purse


def _amount(text: str) -> Decimal:
    if not (plain := plain_sum(text)):
        raise Refusal(f"{quoted(text)} is not clear as a sum of money. Write it as 1234 or 12.50.")
    return Decimal(plain)
