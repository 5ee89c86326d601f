"""Writing Markdown in which people's words stay words."""

import re
from collections.abc import Iterable, Iterator

# Every dialect honours these backslashes. The other marks need entities: they are HTML, bare links, a blog's
# templates, or Obsidian's mathematics, comments, highlights and block names.
_BACKSLASHED = re.compile(r"[\\`*_\[\]#]|^[-+]|(?<=www)\.", re.IGNORECASE)
_AS_ENTITY = re.compile(r"[&<>{}|~$^@]|%(?=%)|=(?==)|:(?=//|:)|^[=:]")
_MARKS = re.compile(f"(?P<plain>{_BACKSLASHED.pattern})|{_AS_ENTITY.pattern}", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escaped(line: str) -> str:
    """One line that will read as it was written, and start no link, heading, list or tag."""
    text = _MARKS.sub(lambda mark: f"\\{mark[0]}" if mark["plain"] else f"&#{ord(mark[0])};", " ".join(line.split()))
    return _LIST_NUMBER.sub(r"\1\\\2", text)


def bullet(text: str, lead: str = "") -> str:
    """A list item that keeps its line breaks. `lead` is Boline's own Markdown."""
    lines = [escaped(line) for line in text.split("\n") if line.strip()]
    return f"- {lead}" + "  \n  ".join(lines)


def outline(lines: list[str], heading: str) -> list[str]:
    """Indented plain text as sections of nested lists."""
    blocks, depth = [], 0
    for line in filter(str.strip, lines):
        indent = (len(line) - len(line.lstrip(" "))) // 2
        depth = min(indent, depth + 1)
        blocks += ["  " * (depth - 1) + bullet(line)] if depth else ["", f"{heading} {escaped(line)}", ""]
    return blocks


def table(figures: dict[str, object]) -> list[str]:
    """One row of figures under their headings."""
    rows = (map(escaped, figures), ["---"] * len(figures), (escaped(str(figure)) for figure in figures.values()))
    return [f"| {' | '.join(row)} |" for row in rows]


def document(title: str, notice: str, lines: Iterable[str]) -> Iterator[str]:
    """In pieces, with no two blank lines together and none at the end."""
    yield f"# {escaped(title)}\n\n"
    held, gap = f"> **{escaped(notice)}.**", True
    for line in lines:
        if line:
            yield held + "\n" * (1 + gap)
            held = line
        gap = not line
    yield held.rstrip() + "\n"
