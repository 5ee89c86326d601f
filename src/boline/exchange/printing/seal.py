"""A printer's device for a title page: a name's sigil, traced from letter to letter round a wheel."""

from math import cos, sin, tau

from msgspec import Struct

from boline.text import fold

ALPHABET = "abcdefghiklmnopqrstvxyz"
_AS_THEN_WRITTEN = str.maketrans("juw", "ivv")
MOST_STROKES = 9

Point = tuple[float, float]


class Seal(Struct):
    letters: list[tuple[str, float]]
    """Each with its angle, in degrees."""
    sigil: list[Point]


def seal(name: str) -> Seal:
    letters = dict.fromkeys(filter(str.isalnum, fold(name).translate(_AS_THEN_WRITTEN)))
    places = [ALPHABET.index(each) if each in ALPHABET else ord(each) % len(ALPHABET) for each in letters]
    wheel = [(letter.upper(), round(360 * place / len(ALPHABET), 1)) for place, letter in enumerate(ALPHABET)]
    return Seal(wheel, [_point(place) for place in places[:MOST_STROKES]])


def _point(place: int, radius: float = 62) -> Point:
    angle = tau * place / len(ALPHABET)
    return round(radius * sin(angle), 1), round(-radius * cos(angle), 1)
