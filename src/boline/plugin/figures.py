"""Chances and averages as text: percentages, bars and columns."""

from collections.abc import Sequence
from fractions import Fraction

BAR = 24


def percent(chance: Fraction | float) -> str:
    """Never 0% for what can happen, nor 100% for what can fail."""
    if chance in (0, 1):
        return f"{int(chance):.0%}"
    if float(chance) < 0.001:
        return "<0.1%"
    return ">99.9%" if float(chance) > 0.999 else f"{float(chance):.1%}"


def decimal_places(size: float) -> int:
    """How many are worth showing in a figure of this size."""
    if size >= 100:
        return 0
    return 1 if size >= 1 else 2


def bar(share: Fraction | float, width: int = BAR) -> str:
    whole, eighths = divmod(max(round(float(share) * width * 8), share > 0), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths]).strip().ljust(width)


def columns(rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """Indented lines, with one of < or > in `alignment` for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, alignment, widths, strict=True))
        for row in rows
    )
    return [f"  {line}".rstrip() for line in lines]


def average(number: Fraction | float) -> float:
    """An average as a plain number, to the hundredth that money is counted in."""
    return round(float(number), 2)
