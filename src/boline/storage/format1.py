"""What became of format 1's records and entries. The file's migration and the JSON import both apply this."""

from collections.abc import Callable
from typing import Any

Body = dict[str, Any]
"""Decoded JSON, in which a field that had its default is absent."""


def upgrade_record(kind: str, body: Body) -> Body:
    """A present record, or one that the journal keeps for undo or redo."""
    return body


def upgrade_entry(entry: Body, character: Callable[[int], Body | None]) -> Body:
    """`character` gives her format 1 body just after this entry, or just before it if the entry removed her."""
    return entry
