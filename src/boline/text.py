"""Names as people type them, small pieces of English, and messages that are built from typed parts."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, cast

from msgspec import Struct, structs

# The patterns are compiled only when they are needed, as most commands need none.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_IGNORED = str.maketrans({",": " "} | dict.fromkeys("'‘’ʼ`´′"))
# Letters that Unicode does not split into a base and an accent.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
# On any other letter a mark makes another letter: ハ is not バ, nor И Й.
_ACCENTS = "(?<![^ a-zß-ʯ])[\u0300-\u036f]+"
_INVISIBLE = "[\xad\u034f\u061c\u115f\u1160\u200b\u200e\u200f\u2060-\u2064\u2800\u3164\ufeff\uffa0]"
# These cannot be seen either, but they shape the letters and emoji around them, so a name keeps them.
_SHAPING = "[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]"

_MARKUP = r"`([^`\s][^`\n]*)`|(?<![\w-])(--[a-z][a-z-]*(?: (?:[A-Z]{2,}|N)\b(?!=))?)"
_PLACEHOLDER = r"\{:?([^{}]*)\}"


class Marked(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    """A part of a message that is more than plain text. A terminal shows its `text`, and a page may do better."""

    text: str


class Option(Marked, frozen=True):
    """An option or a positional field, as a terminal names it. A page shows the field's label."""


class Date(Marked, frozen=True):
    """A date in digits. A page spells it out."""


class Tag(Marked, frozen=True):
    """A mark at the start of a line, such as "[referee]". A page shows the `label` as a badge."""

    label: str


class Term(Marked, frozen=True):
    """A name that is typed, such as a house rule's. A page shows the `label`."""

    label: str


class Example(Marked, frozen=True):
    """An example of what to type. A page leaves it out."""


class Hint(Marked, frozen=True):
    """A command that the reader might give. A page links to its form."""

    words: tuple[str | Option, ...]


class Act(Marked, frozen=True):
    """A command that was given or asked for. A page shows the command's sentence."""

    command: str
    fields: dict[str, Any]
    by: str = ""
    """The character whom the message has just named, as in "Greta wants to"."""

    def __hash__(self) -> int:
        return hash(self.text)


MessagePart = str | Option | Date | Tag | Term | Example | Hint | Act
Parts = tuple[MessagePart, ...]


class Message(str):
    """Text that remembers its parts. It is equal to what a terminal shows, and can go wherever a `str` can.

    `say`, `+` and the functions of this module keep the parts. An f-string or a `str` method gives plain text.
    """

    parts: Parts

    def __add__(self, other: str) -> str:
        return message(self, other)

    def __radd__(self, other: str) -> str:
        return message(other, self)


def message(*pieces: MessagePart) -> str:
    """Join plain text, parts and other messages. Nothing in them is read as markup."""
    if {str}.issuperset(map(type, pieces)):
        return "".join(cast("tuple[str, ...]", pieces))
    parts: list[MessagePart] = []
    for piece in pieces:
        for part in piece.parts if isinstance(piece, Message) else [piece]:
            if parts and isinstance(part, str) and isinstance(parts[-1], str):
                parts[-1] += part
            elif part:
                parts.append(part)
    text = "".join(part if isinstance(part, str) else part.text for part in parts)
    if all(isinstance(part, str) for part in parts):
        return text
    made = Message(text)
    made.parts = tuple(parts)
    return made


def parts_in(text: str) -> Parts:
    """A message's parts, for storing beside its text. Plain text has none."""
    return text.parts if isinstance(text, Message) else ()


def restored(text: str, parts: Sequence[MessagePart]) -> str:
    """The message that was stored as this text and these parts. If the text has since been edited, it wins."""
    return made if parts and (made := message(*parts)) == text else text


def say(template: str, *values: object) -> str:
    """A message from a template of ours, in which a `command` and an --option are marked as they are here.

    The values fill the placeholders in order, as in `str.format`. They are never read as markup, so users' words
    belong there and never in the template. A value that is a message or a part keeps its parts.
    """
    # A forecast meets the same few refusals thousands of times.
    return (_say_cached if all(type(value) is str for value in values) else _say)(template, *values)


def _say(template: str, *values: object) -> str:
    waiting = list(values)

    def filled(text: str) -> str:
        pieces: list[Any] = re.split(_PLACEHOLDER, text) if values else [text]
        for place in range(1, len(pieces), 2):
            value, spec = waiting.pop(0), pieces[place]
            pieces[place] = value if isinstance(value, Message | Marked) else format(value, spec)
        return message(*pieces)

    def in_backticks(command: str) -> Hint | Act:
        typed = [(ours, filled(ours)) for ours in command.split()]
        text = f"`{' '.join(word for _, word in typed)}`"
        match parts_in(typed[0][1]):
            case [Act() as act]:
                return structs.replace(act, text=text)
        # A word such as NAME only stands for a value.
        given = [(ours, str(word)) for ours, word in typed if not ours.isupper() and ours != "..."]
        return Hint(text, tuple(Option(word) if ours.startswith("--") else word for ours, word in given))

    text, *rest = re.split(_MARKUP, template)
    parts: list[MessagePart] = [filled(text)]
    for command, option, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [in_backticks(command) if command else Option(option), filled(text)]
    return message(*parts)


_say_cached: Callable[..., str] = lru_cache(maxsize=256)(_say)


def join(separator: str, texts: Iterable[str]) -> str:
    """Like `str.join`, but messages keep their parts."""
    return message(*[piece for text in texts for piece in (separator, text)][1:])


def on_one_line(text: str) -> str:
    """With each run of spaces or line breaks as one space."""
    return message(*(re.sub(r"\s+", " ", part) if isinstance(part, str) else part for part in parts_in(text) or [text]))


def capitalised(text: str) -> str:
    """With its first letter as a capital, and the rest unchanged."""
    first, *rest = parts_in(text) or [text]
    return message(first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest)


def lines_of(text: str) -> list[str]:
    """Like `text.split("\\n")`, but a message keeps its parts."""
    if "\n" not in text:
        return [text]
    lines: list[list[MessagePart]] = [[]]
    for part in parts_in(text) or [text]:
        first, *others = part.split("\n") if isinstance(part, str) else [part]
        lines[-1].append(first)
        lines += [[line] for line in others]
    return [message(*line) for line in lines]


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """The form in which names are compared: no case, Latin accents, invisible marks, commas or apostrophes."""
    name = name.translate(_IGNORED).casefold()
    if not name.isascii():
        from unicodedata import normalize

        letters = normalize("NFKD", re.sub(_SHAPING, "", visible(name))).casefold()
        name = normalize("NFC", re.sub(_ACCENTS, "", letters).translate(_STROKED))
    return " ".join(name.split())


def visible(text: str) -> str:
    """Text without the unseen marks that come along when it is pasted."""
    return text if text.isascii() else re.sub(_INVISIBLE, "", text)


def plain_sum(figures: str) -> str | None:
    """Digits with marks among them, like 1,500 or 1.500 or 12,50, as a plain decimal. None if that is not clear."""
    # Money is exact to a hundredth, so a mark before three digits groups thousands, whichever mark it is.
    found = re.fullmatch(r"(\d+|[1-9]\d{0,2}(?:[.,' ]\d{3})+)(?:[.,](\d{1,2}))?", figures)
    # Nobody writes 1.200 for 1.2, but 1.234 may be a formula's result.
    if not found or re.fullmatch(r"\d+\.\d\d[1-9]", figures):
        return None
    return re.sub(r"\D", "", found[1]) + (f".{found[2]}" if found[2] else "")


def squeeze(name: str) -> str:
    """A looser form than `fold`, with only letters and digits: "Magic-User" and "magic user" are alike in it."""
    return "".join(filter(str.isalnum, fold(name)))


def alike(typed: str, names: Iterable[str]) -> str | None:
    """The name that has the same letters and digits as a typed one, if any has."""
    return min((name for name in names if squeeze(name) == squeeze(typed)), key=typed.__ne__, default=None)


def spaced(name: str) -> str:
    """A name like "holy-symbol" as words. One that already has a capital or a space is left as it was typed."""
    return name.replace("-", " ") if name.islower() and " " not in name else name


def slug(name: str) -> str:
    """A name as part of a file's name."""
    return "-".join(re.findall(r"\w+", fold(name)))[:60]


def printable(text: str) -> str:
    """One line of text with its control characters spelt out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").replace("\t", " ").split("\n")))


def nearest(name: str, names: Iterable[str], least: float = 0.6) -> str:
    """The nearest of `names`, or nothing if none is near."""
    from difflib import get_close_matches

    folded = {fold(known): known for known in names}
    wanted = fold(name)
    near = get_close_matches(wanted, folded, 1, least) or [key for key in sorted(folded) if wanted and wanted in key]
    return folded[near[0]] if near else ""


def suggestion(name: str, names: Iterable[str]) -> str:
    """A sentence offering the nearest of `names`, or nothing."""
    near = nearest(name, names)
    return f" Did you mean {near}?" if near else ""


def count(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Iterable[str], joint: str = "and") -> str:
    *most, last = list(words) or ["nothing"]
    return join(", ", most) + f" {joint} " + last if most else last


def with_notes(text: str, notes: Iterable[str], separator: str = "; ") -> str:
    """Text followed by its notes in brackets. Empty notes are left out, and so are empty brackets."""
    kept = separator.join(filter(None, notes))
    return f"{text} ({kept})" if kept else text


def tallied(names: Iterable[str]) -> list[str]:
    """Repeats gathered: "Sleep x2"."""
    every = list(names)
    return [name if every.count(name) == 1 else f"{name} x{every.count(name)}" for name in dict.fromkeys(every)]


def signed(number: int) -> str:
    """A term to follow another in a sum: " + 2", " - 1", or nothing for zero."""
    return f" {'+' if number > 0 else '-'} {abs(number)}" if number else ""


def printed_bonus(number: int) -> str:
    """A modifier as it is printed in a table: "+2", "0", or a penalty with a true minus sign."""
    return f"{number:+}".replace("-", "−") if number else "0"


def ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def comma_parts(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def section(title: str, lines: Iterable[str]) -> list[str]:
    return ["", title, *body] if (body := indented(lines)) else []


def indented(lines: Iterable[str]) -> list[str]:
    return ["  " + part for line in lines for part in lines_of(line)]
