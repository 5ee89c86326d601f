"""Memorising by the book: an example of a fourth system."""

from boline.plugin.system import Switch, System

SYSTEM = System(
    name="plain",
    title="By the book",
    package=__name__,
    commands={"casting": ("ready",)},
    records={"mind": "casting"},
    switches=(Switch("plain.needs-book", "on", "Whether a spell is readied only from a book in hand.", ("on", "off")),),
)
