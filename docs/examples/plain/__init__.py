"""Memorising by the book: an example of a fourth system."""

from boline.plugin.system import System

SYSTEM = System(
    name="plain",
    title="By the book",
    package=__name__,
    commands={"casting": ("ready",)},
    records={"mind": "casting"},
    routine=("refreshed",),
)
