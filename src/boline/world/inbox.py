"""Questions that wait for the referee."""

from typing import Any

from msgspec import Struct

from boline.world.records import Record


class AwaitsReferee(Exception):
    """A player's act touches someone else, so it is put to the referee. The message finishes "It ..."."""


class Proposal(Struct, omit_defaults=True):
    """An action that a yes carries out."""

    command: str
    fields: dict[str, Any]
    faces: dict[str, list[int]] = {}


class Ruling(Record, kw_only=True):
    kind = "ruling"

    number: int
    at: int
    text: str
    proposal: Proposal | None = None
    asked: bool = False
    """A player asked, and so hears the answer."""
