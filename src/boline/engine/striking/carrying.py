"""Carrying a change over to another version of the same record. No rule is run: it goes by the stored figures."""

from typing import Any

from msgspec import Struct, structs

from boline.world.records import Record


class Clash(Exception):
    """The change and the version have each done something else with the same figure."""


def carry(old: Record | None, new: Record | None, onto: Record | None) -> Record | None:
    """`onto`, with the change that made `old` into `new`. None is a record that is not there."""
    if old is None or new is None or onto is None or onto.indivisible:
        carried: Record | None = _replace(old, new, onto)
        return carried
    fields = {name: [getattr(each, name) for each in (old, new, onto)] for name in onto.__struct_fields__}
    return structs.replace(
        onto,
        **{
            name: _replace(*values) if name in onto.ordered else _carry(*values, counted=name in onto.counted)
            for name, values in fields.items()
        },
    )


def _replace(old: Any, new: Any, onto: Any) -> Any:
    if old == new:
        return onto
    if onto == old:
        return new
    raise Clash


def _carry(old: Any, new: Any, onto: Any, *, counted: bool) -> Any:
    if old == new or onto == old:
        return _replace(old, new, onto)
    versions = (old, new, onto)
    if all(isinstance(each, dict) for each in versions):
        keys = onto | old | new
        carried = {key: _carry(*(each.get(key) for each in versions), counted=counted) for key in keys}
        return {key: value for key, value in carried.items() if value is not None}
    if counted:
        return (onto or 0) + (new or 0) - (old or 0)
    if all(isinstance(each, list) for each in versions):
        return _carry_members(old, new, onto)
    if isinstance(onto, Struct) and type(old) is type(new) is type(onto):
        fields = zip(*map(structs.astuple, versions), strict=True)
        values = (_carry(*field, counted=False) for field in fields)
        return structs.replace(onto, **dict(zip(onto.__struct_fields__, values, strict=True)))
    raise Clash


def _carry_members(old: list[Any], new: list[Any], onto: list[Any]) -> list[Any]:
    """What left the list leaves this one, and what joined it joins, in the same place where that can be."""
    joined, carried = list(enumerate(new)), list(onto)
    for member in old:
        stayed = next((pair for pair in joined if pair[1] == member), None)
        if stayed:
            joined.remove(stayed)
        elif member in carried:
            carried.remove(member)
        else:
            raise Clash
    for place, member in joined:
        carried.insert(place, member)
    return carried
