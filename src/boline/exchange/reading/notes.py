"""What a reader tells the person besides the records, and how it refuses."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from boline.errors import Refusal
from boline.text import count, listed

MOST_SHOWN = 12


class Placed(Protocol):
    @property
    def place(self) -> str: ...


P = TypeVar("P", bound=Placed)
R = TypeVar("R")


class Notes(Struct):
    """Sentences about an import: what was assumed on the way in, and what was left out."""

    assumed: list[str] = []
    skipped: list[str] = []


def quoted(text: str) -> str:
    """A piece of the file, short enough to stand in a message."""
    line = " ".join(text[:200].split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def some(words: Sequence[str], joint: str = "and") -> str:
    """A list in words that stays short however long the file is."""
    if len(words) <= MOST_SHOWN:
        return listed(words, joint)
    return listed([*words[:MOST_SHOWN], f"{len(words) - MOST_SHOWN:,} more"], joint)


def refuse_any(problems: Sequence[str], advice: str = "") -> None:
    """Name the problems together, so that one round of editing mends the file."""
    if not problems:
        return
    lines = list(problems[:MOST_SHOWN])
    if len(problems) > MOST_SHOWN:
        lines.append(f"And {len(problems) - MOST_SHOWN:,} more.")
    if len(problems) > 1:
        lines.insert(0, f"Nothing was imported. The file has {count(len(problems), 'problem')}:")
    raise Refusal("\n".join([*lines, advice]).strip())


def try_each(things: Iterable[P], use: Callable[[P], R]) -> list[R]:
    """What comes of each, or one refusal that names the place of each at fault."""
    results, problems = [], []
    for thing in things:
        try:
            results.append(use(thing))
        except Refusal as refusal:
            problems.append(f"{thing.place}: {refusal}")
    refuse_any(problems)
    return results
