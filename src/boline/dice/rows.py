"""Roll tables."""

from msgspec import Struct


class Row(Struct, frozen=True):
    low: int
    high: int
    text: str

    @property
    def span(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


def row_for(rows: list[Row], total: int) -> Row:
    """The row that a total reads, from rows in order. A total beyond either end reads the end row."""
    return next((row for row in rows if total <= row.high), rows[-1])
