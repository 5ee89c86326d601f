"""Markdown as plain text, with a line for each paragraph, so that the reader's own screen decides where they fold."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from boline.plugin.figures import columns

WIDEST_TABLE = 78


def plain_text(markdown: str) -> str:
    page = Node(MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown))
    return "\n\n".join("\n".join(_lines(block)) for block in page.children)


def _lines(block: Node) -> list[str]:
    match block.type:
        case "heading":
            return [_words(block).upper()]
        case "bullet_list":
            return [f"- {_words(item)}" for item in block.children]
        case "ordered_list":
            return [f"{number}. {_words(item)}" for number, item in enumerate(block.children, 1)]
        case "table":
            return _table([[_words(cell) for cell in row.children] for part in block.children for row in part.children])
        case "code_block" | "fence":
            return [f"    {line}" for line in block.content.splitlines()]
    return [_words(block)]


def _words(node: Node) -> str:
    if node.type == "softbreak":
        return " "
    if node.children:
        return "".join(map(_words, node.children))
    if node.type == "code_inline" and not node.content.startswith("--"):
        # Commands are plain words, like "rest" and "use", and would be lost in a sentence.
        return f"“{node.content}”"
    return node.content


def _table(rows: list[list[str]]) -> list[str]:
    """In columns if they fit a small screen, and otherwise as a point for each row."""
    headings, *body = rows
    lines = columns(rows, "<" * len(headings))
    if max(map(len, lines)) <= WIDEST_TABLE:
        return lines
    return [f"- {_labelled(headings, row)}" for row in body]


def _labelled(headings: list[str], row: list[str]) -> str:
    cells = [f"{heading}: {cell}" for heading, cell in zip(headings, row, strict=True) if cell]
    # A first heading like "Work" or "For" only names what its cell already says.
    first = row[0] if len(headings[0].split()) == 1 else cells[0]
    return ". ".join([first, *cells[1:]]) + "."
