"""What a reader tells the person besides the records, how much it will take, and how it refuses."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TypeVar

from boline.errors import Refusal
from boline.text import count, fold, indented, join, listed, say

# Each limit is far beyond a real game's needs, and is checked before the work that it bounds.
MOST_BYTES = 20 * 2**20
MOST_UNPACKED = 60_000_000
MOST_ROWS = 50_000
MOST_COLUMNS = 200
MOST_CELLS = 1_000_000
MOST_MARKS = 500_000
MOST_CHARACTERS = 500
MOST_CLASSES = 200
LONGEST_LIST = 1_000
MOST_TABLES = 1_000

MOST_SHOWN = 12
MOST_OFFERED = 50
EVERY = "all"

T = TypeVar("T")
R = TypeVar("R")


class Notes:
    """Sentences about an import: what was assumed on the way in, and what was left out.

    Each appears once. With `of`, the sentence is a template that gathers names at its "{}", and is left out if it
    has none.
    """

    def __init__(self) -> None:
        self._assumed: dict[str, list[str]] = {}
        self._skipped: dict[str, list[str]] = {}

    def assume(self, sentence: str, of: Sequence[str] | None = None) -> None:
        if of or of is None:
            self._assumed.setdefault(sentence, []).extend(of or ())

    def skip(self, sentence: str, of: Sequence[str] | None = None) -> None:
        if of or of is None:
            self._skipped.setdefault(sentence, []).extend(of or ())

    def skip_at(self, place: str, words: str, reason: str) -> None:
        self.skip(f"{place}, {quoted(words)}: {reason}.")

    @property
    def assumed(self) -> list[str]:
        return _filled_in(self._assumed)

    @property
    def skipped(self) -> list[str]:
        return _filled_in(self._skipped)


def _filled_in(sentences: dict[str, list[str]]) -> list[str]:
    return [say(each, some(list(dict.fromkeys(of)))) if of else each for each, of in sentences.items()]


def quoted(text: str) -> str:
    """A piece of the file, short enough to stand in a message."""
    line = " ".join(text[:200].split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def some(words: Sequence[str]) -> str:
    """A list in words that stays short however long the file is."""
    return listed([*words[:MOST_SHOWN], f"{len(words) - MOST_SHOWN:,} more"] if words[MOST_SHOWN:] else words)


def first_lines(lines: Sequence[str], most: int = MOST_SHOWN) -> list[str]:
    """The first of these lines, and one that counts the rest."""
    return [*lines[:most], f"And {len(lines) - most:,} more."] if lines[most:] else list(lines)


def choose(names: Sequence[str], typed: str, noun: str, advice: str, places: Sequence[str] = ()) -> int:
    """Which of the file's sheets, tables or the like is meant: the only one, or the one typed by name or number."""
    by_name = [place for place, name in enumerate(names) if typed and fold(name) == fold(typed)]
    meant = by_name or [place for place in range(len(names)) if typed.strip() in ("", str(place + 1))]
    if len(meant) == 1:
        return meant[0]
    opening = f"The file holds {len(names)} {noun}s" if meant else f"No {noun} is called {quoted(typed)}. The file has"
    offers = [f"{n}. {quoted(name or 'Untitled')}{places[n - 1] if places else ''}" for n, name in enumerate(names, 1)]
    choices = indented(first_lines(offers, MOST_OFFERED))
    raise Refusal(join("\n", [f"{opening}:", *choices, say("Choose one by its name or number, {}.", advice)]))


def hold_to(limit: int, found: int, things: str) -> None:
    if found > limit:
        raise Refusal(f"The file has more than {limit:,} {things}, which is the limit. Import it in smaller parts.")


def refuse_any(problems: Sequence[str], advice: str = "") -> None:
    """Name all the problems together, so that one round of editing mends the file."""
    opening = f"The file has {count(len(problems), 'problem')}:" if problems[1:] else ""
    if problems:
        raise Refusal(join("\n", filter(None, [opening, *first_lines(problems), advice])))


def try_each(things: Iterable[T], use: Callable[[T], R], place: Callable[[T], str] = attrgetter("place")) -> list[R]:
    """The result of using each thing, or one refusal that names the place of each thing at fault."""
    results, problems = [], []
    for thing in things:
        try:
            results.append(use(thing))
        except Refusal as refusal:
            problems.append(f"{place(thing)}: " + refusal.message)
    refuse_any(problems)
    return results
