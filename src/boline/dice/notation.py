"""Dice as people write them: 3d6+2, 3D6, d%, 1d20x100, 4d6kh3, (1d4+1)x10."""

import re
from functools import lru_cache

from msgspec import Struct

from boline.errors import Refusal

MOST_DICE = 1_000
MOST_SIDES = 1_000_000
LONGEST = 200

_SPELLINGS = str.maketrans({"×": "x", "*": "x", "−": "-", "–": "-"})
_BRACKETED = r"\(([^()]+)\)x(\d{1,9})"
_TERM = r"([+-])(?:(\d{0,9})d(\d{1,9}|%)(?:(kh|kl|k|dh|dl)(\d{0,9}))?|(\d{1,9}))(?:x(\d{1,9}))?(?=[+-]|$)"


class Handful(Struct, frozen=True):
    """Like dice thrown together, of which `keep` count, each `times` over."""

    count: int
    sides: int
    keep: int
    lowest: bool = False
    times: int = 1

    def total(self, faces: tuple[int, ...]) -> int:
        return self.times * sum(sorted(faces, reverse=not self.lowest)[: self.keep])


class Notation(Struct, frozen=True):
    text: str
    handfuls: tuple[Handful, ...]
    bonus: int

    @property
    def least(self) -> int:
        return self.bonus + sum(each.keep * min(each.times, each.times * each.sides) for each in self.handfuls)

    @property
    def most(self) -> int:
        return self.bonus + sum(each.keep * max(each.times, each.times * each.sides) for each in self.handfuls)


@lru_cache(maxsize=256)
def parse(text: str) -> Notation:
    if len(text) > LONGEST:
        raise Refusal(f"Dice notation may be {LONGEST} characters long, and this is {len(text):,}.")
    # Spaces between digits stay, so that "1d6 2" is refused and not read as 1d62.
    tidy = re.sub(r"(?<![\d\s])\s+|\s+(?![\d\s])", "", text.lower().translate(_SPELLINGS))
    bracketed = re.fullmatch(_BRACKETED, tidy) if tidy.startswith("(") else None
    rest, scale = (bracketed[1], int(bracketed[2])) if bracketed else (tidy, 1)
    rest = rest if rest.startswith(("+", "-")) else f"+{rest}"
    handfuls, bonus = [], 0
    while rest:
        term = re.match(_TERM, rest)
        if not term:
            raise Refusal(f'"{text}" is not dice notation; write it like 3d6+2, d%, 1d20x100 or 4d6kh3.')
        sign, count, sides, rule, some, number, times = term.groups()
        factor = scale * int(sign + (times or "1"))
        if number:
            bonus += factor * int(number)
        else:
            faces = 100 if sides in ("%", "00") else int(sides)
            handfuls.append(_handful(text, int(count or 1), faces, rule or "", int(some or 1), factor))
        rest = rest[term.end() :]
    if sum(handful.count for handful in handfuls) > MOST_DICE:
        raise Refusal(f"{text} is too many dice; the limit is {MOST_DICE:,}.")
    return Notation(tidy, tuple(handfuls), bonus)


def _handful(text: str, count: int, sides: int, rule: str, some: int, times: int) -> Handful:
    if not 1 <= sides <= MOST_SIDES:
        raise Refusal(f"{text} needs a die of {sides:,} sides; a die has from 1 to {MOST_SIDES:,}.")
    keep = count
    if rule:
        keep = count - some if rule.startswith("d") else some
    if not 1 <= keep <= count:
        raise Refusal(f"{text} keeps {keep:,} of {count:,} dice; keep at least one, and no more than are thrown.")
    return Handful(count, sides, keep, rule in ("kl", "dh"), times)
