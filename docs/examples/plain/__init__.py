"""Memorising by the book: an example of a fourth system."""

from boline.world.systems import Switch, System

SYSTEM = System(
    name="plain",
    title="By the book",
    package=__name__,
    commands={"way": ("ready",)},
    records={"mind": "way"},
    switches=(Switch("plain.needs-book", "on", "Whether a spell is readied only from a book in hand.", ("on", "off")),),
)
