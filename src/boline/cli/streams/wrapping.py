"""Fitting lines to a terminal. What goes down a pipe is never wrapped."""

import os
import re
import sys
from typing import TextIO

NARROWEST = 24
"""With less room than this, the terminal's own folding reads no worse."""

_QUOTED_COMMAND = re.compile("`[^`]{1,40}`|“[^”]{1,40}”")
_BAR = re.compile("[\u2580-\u259f]")
# Two spaces end a column, unless they follow a sentence.
_COLUMNS = re.compile(r".*[^\s.!?] {2,}(?=\S)")


def terminal_width(stream: TextIO | None = None) -> int | None:
    """None unless the stream is a terminal that says."""
    try:
        return os.get_terminal_size((stream or sys.stdout).fileno()).columns or None
    except OSError:
        return None


def wrapped(lines: list[str], width: int | None) -> list[list[str]]:
    """Each line as the rows that it takes."""
    neighbours = zip(["", *lines], lines, [*lines[1:], ""], strict=False)
    return [_rows(line, width or len(line), alone=not (before or after)) for before, line, after in neighbours]


def _rows(line: str, width: int, *, alone: bool) -> list[str]:
    """A table's row wraps only in its last column. Among other lines, a sentence hangs, to show that it runs on."""
    if len(line) <= width:
        return [line]
    cells = _COLUMNS.match(line)
    lead = cells[0] if cells else line[: len(line) - len(line.lstrip())]
    rest = line[len(lead) :]
    hang = 0 if cells else 2 if rest.startswith("- ") else 0 if alone else 4
    indent = " " * (len(lead) + hang)
    if width - len(indent) < NARROWEST or _BAR.search(rest):
        return [line]
    from textwrap import wrap

    # Only spaces are folded at, so a command with none is kept in one piece.
    glued = _QUOTED_COMMAND.sub(lambda command: command[0].replace(" ", "\0"), rest)
    rows = wrap(
        glued, width, initial_indent=lead, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [row.replace("\0", " ") for row in rows] or [line]
