"""Writing to the terminal: replies, refusals, line wrapping and progress bars, alike on every system.

Whatever a text holds, only Boline's own escape codes reach the terminal.
"""

import errno
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count, pairwise
from typing import Any, TextIO

from msgspec import json, structs

from boline.engine.reply import LongReply, Reply
from boline.errors import Misuse
from boline.storage.connection import watched
from boline.storage.drafts import new_file
from boline.text import Tag, parts_in, printable_lines

AnyReply = Reply | LongReply

_TAG_COLOURS = {"secret": "magenta", "inbox": "yellow"}
WHITE, BLACK = 231, 16
"""These come from the 256 colours, because a theme changes the first sixteen."""

# ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING, of Windows' SetConsoleMode.
_OBEY_ESCAPE_CODES = 0x1 | 0x4

NARROWEST = 24
"""With less room than this, the terminal's own folding reads no worse."""

_QUOTED_COMMAND = "`[^`]{1,40}`|“[^”]{1,40}”"
_BAR = "[\u2580-\u259f]"
# Two spaces end a column, unless they follow a sentence.
_COLUMNS = r".*[^\s.!?] {2,}(?=\S)"


class Unwritten(Exception):
    """A stream would not take all that it was given. The message is the system's reason."""


def show(reply: AnyReply, *, as_json: bool, verbatim: bool = False, saved: bool = False) -> None:
    """Print a reply. One that has been `saved` holds only a message saying so, and no longer the file."""
    file = reply.result if not saved and isinstance(reply.result, dict) and "media_type" in reply.result else None
    if as_json:
        _print_json([json.encode(reply.as_json())] if isinstance(reply, Reply) else reply.json_pieces())
    elif file and not sys.stdout.isatty():
        for piece in _text_pieces(reply):
            write(sys.stdout, _in_ascii(piece) if file["media_type"] == "application/json" else piece.encode())
    elif file and file["media_type"] == "text/html":
        raise Misuse(f"This is a page to open in a browser and print; add --output {file['filename']}.")
    else:
        for piece in filter(None, _text_pieces(reply)):
            _show_lines(piece, None if verbatim or file else terminal_width())


def _text_pieces(reply: AnyReply) -> Iterable[str]:
    return [reply.message] if isinstance(reply, Reply) else reply.messages()


def _show_lines(text: str, width: int | None) -> None:
    lines = printable_lines(text.removesuffix("\n")).split("\n")
    blocks = ["\n".join(rows) for rows in wrapped(lines, width)]
    styles = _styles(text, lines)
    # Importing click and asking a Windows console take time, which a plain answer is spared.
    if any(styles) and not os.environ.get("NO_COLOR") and obeys_escape_codes(sys.stdout):
        import click

        blocks = [click.style(block, **style) if style else block for block, style in zip(blocks, styles, strict=True)]
    write(sys.stdout, "\n".join(blocks) + "\n")


def show_qr_code(link: str) -> None:
    """Print a QR code in white on black. In a light terminal's own colours it would be inverted."""
    import click
    import segno

    picture = io.StringIO()
    segno.make_qr(link, error="L").terminal(picture, compact=True)
    rows = picture.getvalue().splitlines()
    rows = [click.style(row, WHITE, BLACK) for row in rows] if obeys_escape_codes(sys.stdout) else rows
    write(sys.stdout, "\n".join(rows) + "\n\n")


def show_refusal(message: str, *, as_json: bool) -> None:
    if as_json:
        with suppress(Unwritten):
            _print_json([json.encode({"ok": False, "error": printable_lines(message)})])
            return
    lines = wrapped(printable_lines(message).split("\n"), terminal_width(sys.stderr))
    remark("\n".join(row for rows in lines for row in rows))


def save(reply: AnyReply, path: str) -> AnyReply:
    """Write a reply's text to a new file, and return the reply to show in its place."""
    with new_file(path) as draft, open(draft, "w", encoding="utf-8", newline="") as file:
        piece = ""
        for piece in _text_pieces(reply):
            file.write(piece)
        file.write("" if piece.endswith("\n") else "\n")
    news = f"Written to {path}."
    return structs.replace(reply, text=news) if isinstance(reply, Reply) else LongReply([news], reply.result)


def _print_json(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        write(sys.stdout, piece if piece.isascii() else _in_ascii(piece.decode()))
    write(sys.stdout, b"\n")


def _in_ascii(document: str) -> bytes:
    """The same JSON, with escapes. Windows PowerShell decodes what it redirects by the console's code page."""

    def escaped(letters: re.Match[str]) -> str:
        # Importing `json` for this would add 2% to a command's time.
        return "".join(f"\\u{unit}" for unit in letters[0].encode("utf-16-be").hex(" ", 2).split())

    return re.sub(r"[^\x00-\x7f]+", escaped, document).encode()


def _styles(text: str, lines: list[str]) -> list[dict[str, Any]]:
    """A heading is bold, and a tagged line has its tag's colour. Users' words cannot pass for a tag."""
    is_heading = (line[:1].strip() and following.startswith("  ") for line, following in pairwise([*lines, ""]))
    styles: list[dict[str, Any]] = [{"bold": True} if each else {} for each in is_heading]
    number = 0
    for part in parts_in(text):
        if isinstance(part, Tag) and part.label in _TAG_COLOURS:
            styles[number] = {"fg": _TAG_COLOURS[part.label]}
        number += (part if isinstance(part, str) else part.text).count("\n")
    return styles


def prepare_streams() -> None:
    """Pipes and files are UTF-8 whatever the code page. A terminal keeps the encoding that it can show."""
    sys.stdin = _reopened(sys.stdin, "r")
    sys.stdout = _reopened(sys.stdout, "w")
    sys.stderr = _reopened(sys.stderr, "w")


def _reopened(stream: TextIO | None, mode: str) -> TextIO:
    # Python gives None for a stream that the shell has closed.
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_RDWR)
    encoding = stream.encoding if stream and stream.isatty() else "utf-8"
    # A buffer finishes a short write or raises. Without one, as under PYTHONUNBUFFERED, the rest is silently lost.
    return io.TextIOWrapper(open(descriptor, f"{mode}b", closefd=False), encoding, "replace", line_buffering=True)


def write(stream: TextIO, content: str | bytes) -> None:
    """Write and flush. Bytes keep their line endings. A reader that stops reading, as `head` does, is no error."""
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as fault:
        # Windows reports EINVAL for a closed pipe, but also for some disk errors.
        closed_on_windows = fault.errno == errno.EINVAL and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
        # What is left in the buffer would fail again when Python exits.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if fault.errno != errno.EPIPE and not closed_on_windows:
            raise Unwritten(fault.strerror) from None


def remark(text: str, end: str = "\n") -> None:
    """Write to standard error. If that fails, there is nowhere left to say so."""
    with suppress(Unwritten):
        write(sys.stderr, text + end)


def obeys_escape_codes(stream: TextIO) -> bool:
    """Whether the stream can show colours. A Windows console must be asked to, and an old one refuses."""
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        is_console = kernel.GetConsoleMode(console, ctypes.pointer(mode))
        return bool(is_console and kernel.SetConsoleMode(console, mode.value | _OBEY_ESCAPE_CODES))
    return True


def terminal_width(stream: TextIO | None = None) -> int | None:
    """The width in columns, or None if the stream is not a terminal that reports one."""
    try:
        return os.get_terminal_size((stream or sys.stdout).fileno()).columns or None
    except OSError:
        return None


def wrapped(lines: list[str], width: int | None) -> list[list[str]]:
    """Wrap each line into a list of rows."""
    neighbours = zip(["", *lines], lines, [*lines[1:], ""], strict=False)
    return [_rows(line, width or len(line), alone=not (before or after)) for before, line, after in neighbours]


def _rows(line: str, width: int, *, alone: bool) -> list[str]:
    """A table's row wraps only in its last column. A sentence among other lines gets a hanging indent."""
    if len(line) <= width:
        return [line]
    cells = re.match(_COLUMNS, line)
    lead = cells[0] if cells else line[: len(line) - len(line.lstrip())]
    rest = line[len(lead) :]
    hang = 0 if cells else 2 if rest.startswith("- ") else 0 if alone else 4
    indent = " " * (len(lead) + hang)
    if width - len(indent) < NARROWEST or re.search(_BAR, rest):
        return [line]
    from textwrap import wrap

    # Lines break only at spaces, so hiding a quoted command's spaces keeps it in one piece.
    glued = re.sub(_QUOTED_COMMAND, lambda command: command[0].replace(" ", "\0"), rest)
    rows = wrap(
        glued, width, initial_indent=lead, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [row.replace("\0", " ") for row in rows] or [line]


@contextmanager
def progress_shown() -> Iterator[None]:
    """Show long jobs' progress. We draw click's bar, which would otherwise stay on screen and send escape codes."""

    @cache
    def bar_for(doing: str, total: int) -> Any:
        import click

        return click.progressbar(count(), total or None, f"{doing}:", show_pos=not total, width=20, file=sys.stderr)

    def advance(doing: str, done: int, total: int) -> None:
        bar = bar_for(doing, total)
        bar.make_step(done - bar.pos)
        _draw(bar.format_progress_line())

    try:
        with watched(advance if sys.stderr.isatty() else None):
            yield
    finally:
        if bar_for.cache_info().currsize:
            _draw("")


def _draw(line: str) -> None:
    width = (terminal_width(sys.stderr) or 80) - 1
    remark(line.ljust(width)[:width], end="\r")
