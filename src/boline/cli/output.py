"""Printing. Whatever a text holds, only Boline's own escape codes reach the terminal."""

import os
import sys

from msgspec import json, structs

from boline.cli.call import Call, Errand
from boline.cli.wrapping import terminal_width, wrapped
from boline.errors import Misuse
from boline.storage.drafts import new_file
from boline.table.campaign import changes_campaign
from boline.table.reply import Reply
from boline.text import printable_lines

BOLD, SECRET, RULING, PLAIN = "\x1b[1m", "\x1b[35m", "\x1b[33m", "\x1b[0m"


def show(reply: Reply, *, as_json: bool, verbatim: bool = False, saved: bool = False) -> None:
    """A reply that has been `saved` holds only the news of that, and no longer the file."""
    file = reply.result if not saved and isinstance(reply.result, dict) and "media_type" in reply.result else None
    if as_json:
        _print_json({"ok": True, **structs.asdict(reply)})
    elif file and not sys.stdout.isatty():
        # A file sent down a pipe is still UTF-8; the local encoding would turn some of its letters into "?".
        sys.stdout.buffer.write(reply.text.encode())
        sys.stdout.buffer.flush()
    elif file and file["media_type"] == "text/html":
        raise Misuse(f"This is a page to open in a browser and print; add --output {file['filename']}.")
    elif reply.text:
        lines = printable_lines(reply.text.removesuffix("\n")).split("\n")
        blocks = ["\n".join(rows) for rows in wrapped(lines, None if verbatim or file else terminal_width())]
        if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            blocks = _coloured(blocks)
        print("\n".join(blocks), flush=True)


def show_refusal(message: str, *, as_json: bool) -> None:
    if as_json:
        _print_json({"ok": False, "error": printable_lines(message)})
    else:
        lines = wrapped(printable_lines(message).split("\n"), terminal_width(sys.stderr))
        print("\n".join(row for rows in lines for row in rows), file=sys.stderr)


def require_savable(call: Call) -> None:
    """A failure to write the file must not come after a change to the campaign."""
    if not call.odds and (isinstance(call.command, Errand) or changes_campaign(type(call.command))):
        raise Misuse(f"--output is for commands that only read, and `{call.command.command()}` is not one.")


def save(reply: Reply, path: str) -> Reply:
    """Write a reply's text to a new file, and give the reply to show in its place."""
    with new_file(path) as draft, open(draft, "w", encoding="utf-8", newline="") as file:
        file.write(reply.text if reply.text.endswith("\n") else reply.text + "\n")
    return structs.replace(reply, text=f"Written to {path}.")


def _print_json(value: object) -> None:
    sys.stdout.buffer.write(json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def _coloured(lines: list[str]) -> list[str]:
    def style(line: str, following: str) -> str:
        if line.lstrip().startswith("[referee]"):
            return SECRET
        if line.lstrip().startswith("[ruling"):
            return RULING
        return BOLD if line[:1].strip() and following.startswith("  ") else ""

    styled = ((style(line, following), line) for line, following in zip(lines, [*lines[1:], ""], strict=True))
    return [f"{code}{line}{PLAIN}" if code else line for code, line in styled]
