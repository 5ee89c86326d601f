"""A system's panel on the referee's printed screen."""

from msgspec import Struct


class Block(Struct):
    title: str
    rows: list[tuple[str, ...]] = []
    headings: tuple[str, ...] = ()
    notes: list[str] = []


def printed_bonus(number: int) -> str:
    return f"{number:+}".replace("-", "−") if number else "0"
