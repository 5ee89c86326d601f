"""A roll table in running text, as it comes off a blog."""

import re

from msgspec import Struct, structs

from boline.errors import Refusal
from boline.exchange.reading import limits
from boline.exchange.reading.cells import clean
from boline.exchange.reading.markup import from_markdown, hold_marks
from boline.exchange.reading.notes import Notes, quoted
from boline.exchange.reading.tables.draft import Draft
from boline.exchange.reading.tables.spans import Line, Span, is_seamless, leading_span

BULLET = re.compile(r"^[-*+•·◦‣] ")
ASIDE = re.compile(r"[*†‡]|#+ |[-_=]{3,}$")


class Text(Struct, frozen=True):
    """A line that holds anything, with its markup taken off."""

    number: int
    words: str
    indent: int
    is_bullet: bool
    is_aside: bool
    """A heading, a rule or a footnote."""


def texts_in(lines: list[str]) -> list[Text]:
    hold_marks(lines)
    texts = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or not (words := clean(line).replace("\n", " ")):
            continue
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        bare = from_markdown(BULLET.sub("", words))
        texts.append(Text(number, bare, indent, bool(BULLET.match(words)), bool(ASIDE.match(bare))))
        limits.hold_to(limits.ROWS, len(texts), "lines")
    return texts


def pasted_draft(texts: list[Text], notes: Notes, faces: int | None) -> Draft:
    """The numbered rows, each with the lines that carry it on. `faces` is how many an unnumbered list should have."""
    heads = _heads(texts)
    if len(heads) < 2:
        heads = _numbered_here(texts, faces)
    first, last = min(heads), max(heads)
    above = [text for text in texts if text.number < first]
    wraps = any(first < text.number < last and text.number not in heads for text in texts)
    parts = {number: [head.text] if head.text else [] for number, head in heads.items()}
    current, previous = first, first
    for text in texts:
        if text.number in heads:
            current = previous = text.number
        elif first < text.number and _carries_on(text, parts[current], text.number < last, wraps, previous):
            parts[current].append(text.words)
            previous = text.number
        else:
            notes.skipped.append(f"Line {text.number}, {quoted(text.words)}: not a row.")
    lines = [structs.replace(head, text=" ".join(parts[number])) for number, head in heads.items()]
    return Draft(lines=lines, title=title_of(above), above=" ".join(text.words for text in above[-2:]))


def _carries_on(text: Text, so_far: list[str], amid_rows: bool, wraps: bool, previous: int) -> bool:
    if text.is_aside:
        return False
    if amid_rows or not so_far:
        return True
    # Below the last row, the table has to be told from the prose that follows it.
    return text.number == previous + 1 and (wraps or text.indent > 1 or text.words[:1].islower())


def title_of(above: list[Text]) -> str:
    headings = [text for text in above if text.words.startswith("#")]
    title = (headings[-1] if headings else above[0]).words.strip("#: ") if above else ""
    return title if len(title) <= 60 else ""


def _heads(texts: list[Text]) -> dict[int, Line]:
    """The lines that begin rows, by line number."""
    heads: list[Line] = []
    starts: list[Text] = []
    nested = False
    for place, text in enumerate(texts):
        found = leading_span(text.words)
        if not found:
            continue
        if heads and not heads[-1].text and found[2] and not found[1] and texts[place - 1] is starts[-1]:
            continue  # Below a range on a line of its own, "3 goblins" is the result.
        # An indented list belongs to the row above, but numbers set flush right are indented too.
        indented = bool(starts) and text.indent >= starts[-1].indent + 2
        nested = indented and (nested or found[0].low != heads[-1].span.high + 1)
        if not nested:
            heads.append(Line(text.number, found[0], found[2]))
            starts.append(text)
    if _begins_with_title(heads):
        heads, starts = heads[1:], starts[1:]
    if len(heads) > 2 and all(head.span == Span(1, 1) for head in heads):
        # Markdown numbers a list for itself, so people write 1 on every line.
        heads = [Line(head.number, Span(place, place), head.text) for place, head in enumerate(heads, 1)]
    return {head.number: head for head in _one_to_a_row(starts, heads) or heads}


def _begins_with_title(heads: list[Line]) -> bool:
    """As "20 things in a pocket" does, above a row 1."""
    if len(heads) < 3 or heads[0].span.low != heads[0].span.high:
        return False
    return heads[0].span.low > max(heads[1].span.low, 1) and heads[1].span.low < heads[2].span.low <= heads[0].span.low


def _one_to_a_row(starts: list[Text], heads: list[Line]) -> list[Line]:
    """The rows of a list such as "1 - a goat", in which "2 - 3 wolves" is no range. Empty for any other list."""
    singles = []
    marks = set()
    for text in starts:
        found = leading_span(text.words, single=True)
        if not found:
            return []
        singles.append(Line(text.number, found[0], found[2]))
        marks.add(found[1])
    has_plain_row = any(head.span.low == head.span.high for head in heads)
    ranges_fit = is_seamless([head.span for head in heads]) and marks != {"-"}
    fits = len(marks) == 1 and is_seamless([line.span for line in singles])
    return singles if has_plain_row and fits and not ranges_fit else []


def _numbered_here(texts: list[Text], faces: int | None) -> dict[int, Line]:
    """Copying a web page's list often loses its numbers."""
    bullets = [text for text in texts if text.is_bullet]
    results = bullets if len(bullets) > 1 else [text for text in texts if not text.is_aside]
    if results is not bullets and faces == len(results) - 1:
        results = results[1:]
    if not results or (results is not bullets and faces != len(results)):
        hint = f" If each of its lines is a result, give --die d{len(results)}." if len(results) > 1 else ""
        raise Refusal(f"No roll table was found: no rows begin with a number or a range, such as 7 or 01-05.{hint}")
    return {text.number: Line(text.number, Span(place, place), text.words) for place, text in enumerate(results, 1)}
