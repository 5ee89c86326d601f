"""The words inside HTML and Markdown, and a page of HTML rewritten as Markdown."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from boline.errors import Refusal
from boline.exchange.reading.cells import clean, whole
from boline.exchange.reading.notes import MOST_BYTES, MOST_COLUMNS, MOST_MARKS, hold_to, quoted

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


BLOCKS = {"p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "table", "blockquote", "section", "hr"}
BREAKS = {"br": "\n", "tr": "\n", "li": "\n- "} | {slash + tag: "\n\n" for tag in BLOCKS for slash in ("", "/")}
COMMENT = "!--"
MARKS = "*_`[\\&"
# Foundry's own notation, for which there is no parser.
FOUNDRY_LINK = re.compile(r"(?:@\w+\[[^\[\]]*\]|\[\[[^\[\]]*\]\])\{([^{}]*)\}")
FOUNDRY_ROLL = re.compile(r"\[\[(?:/\w+ )?([^\[\]]*)\]\]")
# A wiki's link, [[page]] or [[page|label]]. In a table its bar may have a backslash.
WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\](?!\()")
# Obsidian's pictures, and the marks round a highlight.
OBSIDIAN = re.compile(r"!\[\[[^\[\]]*\]\]|==(\w[^=]*)==")
# Its comment may hold lines and bars. One that begins a line and is never closed runs to the end.
OBSIDIAN_COMMENT = re.compile(r"(%%.*?%%|^%%.*)", re.DOTALL | re.MULTILINE)

NESTING = {"table": 1, "ol": 1, "ul": 1, "/table": -1, "/ol": -1, "/ul": -1}
# A <div> ends a line, unless the line has just ended. This mark stands for that until the text is whole.
LINE_END = "\0"
OPENINGS = BREAKS | {"div": LINE_END, "/div": LINE_END} | {f"h{n}": f"\n\n{'#' * n} " for n in range(1, 7)}


class Piece(Struct):
    """A tag, such as "p" or "/p", or else the words between two."""

    tag: str
    words: str = ""
    is_secret: bool = False
    written: str = ""
    attributes: dict[str, str | None] = {}


class ParsedHtml(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.pieces: list[Piece] = []
        self._starts: list[int] = []
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        try:
            self.feed(text)
            # What is never closed stays as words. `close` would try it again from each "<", which can take minutes.
            self._add(Piece("", unescape(self.rawdata)))
        except ValueError:
            raise Refusal(f"The HTML in {quoted(text)} has a character's number that is too long to read.") from None
        for piece, (start, end) in zip(self.pieces, pairwise([*self._starts, len(text)]), strict=True):
            piece.written = text[start:end]
            # Broken markup can swallow the tag that opens a secret.
            piece.is_secret |= piece.written.count("<") > 1 and "secret" in piece.written.lower()

    def _add(self, piece: Piece) -> None:
        line, column = self.getpos()
        self._starts.append(self._lines[line - 1] + column)
        self.pieces.append(piece)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = " ".join(value or "" for name, value in attrs if name == "class").lower().replace("-", " ").split()
        # People put other things in angle brackets too: <the caster's name>, <https://example.org>.
        is_tag = all(map(str.isalnum, tag.replace(":", "-").split("-")))
        words = "" if is_tag else self.get_starttag_text() or ""
        self._add(Piece(tag, words, "secret" in classes, attributes=dict(attrs)))

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self._add(Piece(f"/{tag}"))

    def handle_data(self, data: str) -> None:
        self._add(Piece("", "" if self.cdata_elem in ("script", "style") else data))

    def handle_comment(self, data: str) -> None:
        self._add(Piece(COMMENT))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As a browser takes "<![". Older Pythons fail an assertion on it."""
        return self.parse_bogus_comment(i)


def from_html(text: str) -> str:
    """Paragraphs of plain text, with Foundry's links and inline rolls reduced to their labels."""
    pieces = ParsedHtml(FOUNDRY_ROLL.sub(r"\1", FOUNDRY_LINK.sub(r"\1", text))).pieces
    # Without paragraphs it may be plain text, whose own line ends count.
    flows = any(piece.tag.lstrip("/") in BLOCKS for piece in pieces)
    words, after_cell, item = [], False, 0
    for piece in pieces:
        item = {"ol": 1, "ul": 0, "/ol": 0}.get(piece.tag, item + bool(item and piece.tag == "li"))
        mark = f"\n{item - 1}. " if item and piece.tag == "li" else BREAKS.get(piece.tag, "")
        words.append(" | " if after_cell and piece.tag in ("td", "th") else mark)
        words.append(" ".join(f"{piece.words} ".splitlines())[:-1] if flows else piece.words)
        after_cell = piece.tag in ("td", "th") or (after_cell and piece.tag not in ("tr", "/tr", "/table"))
    return clean("".join(words))


def without_comments(text: str) -> tuple[str, list[str]]:
    """Markdown without Obsidian's comments and HTML's, and those comments. Lines keep their numbers."""
    comments = OBSIDIAN_COMMENT.findall(text)
    text = OBSIDIAN_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    if "<!--" in text:
        pieces = ParsedHtml(text).pieces
        comments += [each.written for each in pieces if each.tag == COMMENT]
        text = "".join("\n" * each.written.count("\n") if each.tag == COMMENT else each.written for each in pieces)
    return text, comments


def without_secrets(text: str) -> tuple[str, list[str]]:
    """Text without Obsidian's comments and Foundry's secret sections, and the words in those.

    A section that is never closed runs to the end.
    """
    secrets = [comment.strip("% \n") for comment in OBSIDIAN_COMMENT.findall(text)]
    text = OBSIDIAN_COMMENT.sub("", text)
    if "<" not in text or "secret" not in text.lower():
        return text, secrets
    kept, pieces = [], iter(ParsedHtml(text).pieces)
    for piece in pieces:
        kept.append(" " if piece.is_secret else piece.written)
        if piece.is_secret and not (piece.tag == COMMENT and piece.written.endswith("-->")):
            secrets.append(from_html("".join(each.written for each in element(piece, pieces))))
    return "".join(kept).strip(), secrets


def element(opening: Piece, following: Iterator[Piece]) -> Iterator[Piece]:
    depth = 0
    for piece in chain([opening], following):
        yield piece
        depth += (piece.tag == opening.tag) - (piece.tag == f"/{opening.tag}")
        if not depth:
            return


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    rules = ["emphasis", "backticks", "link", "image", "escape", "entity"]
    return MarkdownIt("zero", {"maxNesting": 6}).enable(rules)


def hold_marks(text: str) -> None:
    """The parser's time goes by the marks that it meets."""
    hold_to(MOST_MARKS, sum(map(text.count, f"{MARKS}<")), "marks of Markdown")


def without_wiki_links(line: str) -> str:
    return WIKI_LINK.sub(r"\1", OBSIDIAN.sub(r"\1", line))


def from_markdown(line: str, line_end: str = " ") -> str:
    """One line's words. Of its HTML only line breaks and comments go, as a result may well say <name>."""
    line = without_wiki_links(line)
    if "<" in line:
        line = "".join({"br": "\n", COMMENT: " "}.get(piece.tag, piece.written) for piece in ParsedHtml(line).pieces)
    # Most lines have no mark, and need not wait for the parser to load.
    if any(mark in line for mark in MARKS):
        line = _words(_markdown().parseInline(line)[0].children or [])
    return clean(line).replace("\n", line_end)


def _words(tokens: "list[Token]") -> str:
    """Marks that touch a word from outside are kept: 1d6*10 and 2d4*5 are products, and 10` by 5` is in feet."""
    words = ["", *(_words(token.children) if token.children else token.content for token in tokens), ""]
    opened = []
    for place, token in enumerate(tokens, 1):
        if token.nesting > 0:
            opened.append(place)
        elif token.nesting < 0 or token.type == "code_inline":
            start = opened.pop() if token.nesting else place
            if words[start - 1][-1:].isalnum() or words[place + 1][:1].isalnum():
                words[start] = token.markup + words[start]
                words[place] += token.markup
    return "".join(words)


def as_markdown(html: str) -> str:
    """A page as the text that its reader sees. Markdown with some HTML inside it keeps its own line ends."""
    parts, length, pieces = list[str](), 0, iter(ParsedHtml(html).pieces)
    is_page = flows = html.lstrip().startswith("<")
    for piece in pieces:
        flows = {"pre": False, "/pre": is_page}.get(piece.tag, flows)
        words = re.sub(r"\s+", " ", piece.words) if flows else piece.words
        words = words.lstrip() if flows and parts and parts[-1].endswith(("\n", " ", LINE_END)) else words
        rewrite = {"table": _table, "ol": _list, "ul": _list}.get(piece.tag)
        made = rewrite(list(element(piece, pieces))) if rewrite else [OPENINGS.get(piece.tag, words)]
        for part in filter(None, made):
            parts.append(part)
            hold_to(MOST_BYTES, length := length + len(part), "characters, with merged cells repeated")
    return re.sub(r"\n{3,}", "\n\n", re.sub(f"\n?{LINE_END}+", "\n", "".join(parts))).strip()


def _list(pieces: list[Piece]) -> Iterator[str]:
    """Each item's further lines are indented, so that nothing else can be taken for part of it."""
    yield "\n"
    number = _number(pieces[0], "start") - 1
    for item in _split(pieces[1:], "li"):
        number = _number(item[0], "value") if "value" in item[0].attributes else number + 1
        words = re.sub("(<br>)+", "\n    " if pieces[0].tag == "ol" else " ", _text_of(item))
        yield f"\n{number}. {words}" if pieces[0].tag == "ol" else f"\n- {words}"
    yield "\n\n"


def _table(pieces: list[Piece]) -> Iterator[str]:
    # By column, the words of a cell that spans rows, and the first row that it does not reach.
    spanning: dict[int, tuple[str, int]] = {}
    yield "\n\n"
    for place, row in enumerate(_split(pieces[1:], "caption", "tr")):
        cells = _split(row, "td", "th")
        texts = {column: words for column, (words, end) in spanning.items() if place < end}
        column = 0
        for cell in cells:
            while column in texts:
                column += 1
            texts[column] = _text_of(cell)
            spanning[column] = texts[column], place + _number(cell[0], "rowspan")
            hold_to(MOST_COLUMNS, column := column + _number(cell[0], "colspan"), "columns")
        if not cells or len(texts) == 1 < column:
            # A cell across the whole table is a caption if it comes first, and otherwise more of the row above.
            is_more = place and cells and cells[0][0].tag == "td"
            yield f"||{_text_of(row)}|\n" if is_more else f"# {_text_of(row)}\n"
        else:
            yield f"|{'|'.join(texts.get(each, '') for each in range(max(texts) + 1))}|\n"
            yield f"|{'---|' * (max(texts) + 1)}\n" if all(cell[0].tag == "th" for cell in cells) else ""
    yield "\n"


def _split(pieces: Iterable[Piece], *tags: str) -> list[list[Piece]]:
    """A part from each of these tags to the next, since their end tags may be left out."""
    parts: list[list[Piece]] = [[]]
    depth = 0
    for piece in pieces:
        if piece.tag in tags and not depth:
            parts.append([])
        depth += NESTING.get(piece.tag, 0)
        parts[-1].append(piece)
    return parts[1:]


def _text_of(part: list[Piece]) -> str:
    """The words inside an element, as one line of Markdown."""
    words = from_html("".join(piece.written for piece in part[1:]))
    return re.sub(r"[\\|*_`\[&]", r"\\\g<0>", words).replace("\n", "<br>")


def _number(piece: Piece, attribute: str) -> int:
    return max(whole(piece.attributes.get(attribute) or "") or 1, 1)
