"""What a calculation has in place of a campaign: house rules, dice, and a scratch campaign to play the real act in."""

from collections.abc import Iterable

from msgspec import Struct

from boline.dice.source import REFEREE, Dice
from boline.world.calendar import dawn_on
from boline.world.records import Change, Stored, change_to
from boline.world.world import BaseName, Clock, RecordTypes, Settings, World


class House(Struct, frozen=True):
    registry: RecordTypes
    changes: dict[str, str]
    """The house rules in force: give them to a rulebook's `under`."""
    dice: Dice

    def scratch(self, base: BaseName = "lotfp") -> World:
        """An empty campaign under these rules, which is the referee's and is never saved."""
        dawn, shelf = dawn_on("1632-01-01", "gregorian"), _Memory()
        settings = Settings(title="", calendar="gregorian", base=base, switches=self.changes)
        shelf.write(map(change_to, (settings, Clock(now=dawn, settled=dawn))))
        return World(shelf, self.registry, REFEREE, self.dice)


def rehearsal(scratch: World) -> World:
    """A scratch campaign as it now stands, for odds or advice."""
    shelf = scratch.shelf
    assert isinstance(shelf, _Memory)
    shelf.write(scratch.records.changes())
    shelf.last = scratch.records.last_id or shelf.last
    return scratch.afresh(scratch.dice)


class _Memory:
    """A shelf with no file."""

    def __init__(self) -> None:
        self.last = 0
        self._kept: dict[tuple[str, int], Change] = {}

    def write(self, changes: Iterable[Change]) -> None:
        self._kept |= {(change.kind, change.id): change for change in changes}

    def record(self, kind: str, id: int) -> list[Stored]:
        return _stored(filter(None, [self._kept.get((kind, id))]))

    def records(self, kind: str, name: str | None, owner: int | None) -> list[Stored]:
        of_kind = (each for each in self._kept.values() if each.kind == kind)
        return _stored(each for each in of_kind if name in (None, each.name) and owner in (None, each.owner))

    def owned_by(self, owner: int) -> list[Stored]:
        return _stored(each for each in self._kept.values() if each.owner == owner)

    def due_by(self, moment: int) -> list[Stored]:
        return _stored(each for each in self._kept.values() if each.due is not None and each.due <= moment)

    def party(self) -> list[str]:
        return [each.in_party for each in self._kept.values() if each.in_party]

    def last_id(self) -> int:
        return self.last


def _stored(changes: Iterable[Change]) -> list[Stored]:
    return [(each.kind, each.id, each.body) for each in changes if each.body is not None]
