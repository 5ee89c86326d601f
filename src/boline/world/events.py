"""What happened, and who was told."""

from msgspec import Struct

Fact = str | int | float | None


class Event(Struct, frozen=True, omit_defaults=True):
    """The words are kept as they were told: wording them again from later knowledge could give a secret away."""

    kind: str
    text: str
    at: int
    audience: tuple[int, ...] = ()
    """The characters whose players were told. With none, it is the referee's secret."""
    about: int | None = None
    fell_due: bool = False
    facts: dict[str, Fact] = {}

    @property
    def mark(self) -> str:
        """What stands before a secret, so that it is not read aloud."""
        return "" if self.audience else "[referee] "
