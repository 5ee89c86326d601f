"""The figures of memorising by the book."""

from typing import Annotated

from boline.plugin.rulebook import Rulebook, rule


class PlainRules(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "plain"

    minutes: Annotated[int, rule("Minutes that choosing the day's spells takes", 1, 600)] = 60
    needs_book: Annotated[bool, rule("A spell is readied only from a book in hand")] = True


RULEBOOK = PlainRules
