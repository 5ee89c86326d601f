"""Entries that have been struck. They stay in the journal, and are shown so."""

from boline.world.records import Record
from boline.world.world import World


class Strike(Record, kw_only=True):
    kind = "strike"

    entry: int
    by: int
    """The entry that struck it."""


def struck_entries(world: World) -> dict[int, int]:
    """Each with the entry that struck it."""
    return {strike.entry: strike.by for strike in world.records.all(Strike)}
