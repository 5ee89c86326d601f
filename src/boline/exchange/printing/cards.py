"""Dealing spells on to cards. One that will not fit is set smaller, and then runs on to further cards."""

from math import ceil
from unicodedata import east_asian_width

from msgspec import Struct

from boline.exchange.printing.printed_spell import Paragraph, PrintedSpell

PER_SHEET = 9

# The room on a card in cards.css, in points, and the sizes of its type.
_WIDTH, _HEIGHT = 146, 200
_NAME_SIZE, _LONG_NAME_SIZE, _LONG_NAME = 13, 9, 40
_SIZES = (9.5, 8.5, 7.5)
_LEADING, _GAP = 1.15, 0.25


class Face(Struct, kw_only=True):
    leaf: PrintedSpell
    lines: list[Paragraph]
    size: float
    name_size: float
    part: int
    parts: int


def faces(leaf: PrintedSpell) -> list[Face]:
    name_size = _NAME_SIZE if len(leaf.name) <= _LONG_NAME else _LONG_NAME_SIZE
    room = _HEIGHT - len(_rows(leaf.name, _WIDTH / name_size / 1.25)) * name_size * _LEADING
    lines = [*leaf.terms, *leaf.own, *map(Paragraph, leaf.paragraphs)]
    for size in _SIZES:
        parts = _dealt(lines, _WIDTH / size, room / size)
        if len(parts) == 1:
            break
    return [
        Face(leaf=leaf, lines=part, size=size, name_size=name_size, part=number, parts=len(parts))
        for number, part in enumerate(parts, 1)
    ]


def _dealt(lines: list[Paragraph], width: float, height: float) -> list[list[Paragraph]]:
    """The lines for each card. The room is in ems."""
    parts: list[list[Paragraph]] = [[]]
    left = height
    for line in lines:
        label, rows = line.label, _rows(line.text, width, 1.4 * _ems(f"{line.label} "))
        while rows:
            if left < _LEADING * min(2, len(rows)) and parts[-1]:
                parts.append([])
                left = height
            fitting = max(1, int(left / _LEADING))
            parts[-1].append(Paragraph("".join(rows[:fitting]).strip(), label))
            left -= len(rows[:fitting]) * _LEADING + _GAP
            label, rows = "", rows[fitting:]
    return parts


def _rows(text: str, width: float, used: float = 0) -> list[str]:
    """Where a browser would break the text, erring towards more rows."""
    rows = [""]
    for word in text.split():
        pieces = ceil(_ems(word) / width)
        for piece in [word] if pieces < 2 else word:
            if used + _ems(piece) > width:
                rows.append("")
                used = 0
            rows[-1] += piece
            used += _ems(piece)
        rows[-1] += " "
        used += _ems(" ")
    return rows


def _ems(text: str) -> float:
    return sum(map(_letter_ems, text))


def _letter_ems(letter: str) -> float:
    """EB Garamond's widths, roughly and generously. A letter that it lacks comes from a wider face."""
    if letter in " .,;:!'ijlft()-":
        return 0.27
    if letter in "MW@%—&" or east_asian_width(letter) in "WF":
        return 1.05
    if letter.isupper() or letter in "mw" or letter > "\u0250":
        return 0.75
    return 0.41 if letter in "acersz" else 0.51
