"""What happened, and who was told."""

from typing import Literal

from msgspec import Struct

Fact = str | int | float | None
Reach = Literal["", "player", "party"]
EFFECT_ENDED = "effect-ended"
"""A kind of event that the journal indexes, and that the pages list apart."""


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
    reach: Reach = ""
    """Whether a player was told, or it was done before the whole party. Roles may change later, and this does not."""
    gist: str = ""
    """How the party's story tells it, if not in the same words."""

    @property
    def mark(self) -> str:
        """What stands before a secret, so that it is not read aloud."""
        return "" if self.audience else "[referee] "
