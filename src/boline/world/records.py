"""The campaign's state as records, loaded only when asked for and compared afterwards to find what changed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from math import inf
from operator import attrgetter
from typing import Any, ClassVar, Protocol, Self, TypeVar, cast

from msgspec import Struct, json

from boline.errors import Damaged, NotInstalled
from boline.text import fold

Key = tuple[str, int]
Stored = tuple[str, int, bytes]

_ID = attrgetter("id")


class Record(Struct, kw_only=True, omit_defaults=True, repr_omit_defaults=True):
    """Anything that is stored in a campaign. Defaults are not stored, so changing one changes the file format."""

    kind: ClassVar[str]
    single: ClassVar[bool] = False
    """Whether a campaign has only one, with the id 0."""
    one_each: ClassVar[bool] = False
    """Whether each character has one, under the character's own id."""
    counted: ClassVar[tuple[str, ...]] = ()
    """Numeric fields. `strike` reverses the amount of a change to one, whatever has been added or spent since."""
    ordered: ClassVar[tuple[str, ...]] = ()
    """Lists in which position matters. From any other list, `strike` can remove a single member."""
    passing: ClassVar[bool] = False
    """Whether it comes and goes by itself, so that no later entry can be said to depend on it."""
    indivisible: ClassVar[bool] = False
    """Whether its fields depend on each other, so that `strike` cannot undo one change and keep a later one."""

    id: int = 0
    owner: int | None = None

    @classmethod
    def blank(cls, id: int) -> Self | None:
        """The empty record that is assumed while none is stored, for a type of which each character has one."""
        return cls(id=id, owner=id) if cls.one_each else None

    def forget_secrets(self) -> None:
        """Replace secret values with what a player would assume. This is only done to copies that are never saved."""

    def rename_spell(self, old: str, new: str) -> None:
        """Follow the renaming of a spell. Records refer to spells by name."""

    def validate(self) -> None:
        """Refuse values that play could not have produced. It is called on records that are imported."""

    def forget_times(self, now: int) -> None:
        """Clear the fields that `strike` does not reverse: time already spent, and values for a day that is over."""

    def keep_times(self, present: Self) -> None:
        """After a `strike`, copy back from the `present` record the fields that `forget_times` cleared."""

    def is_overdrawn(self) -> bool:
        """Whether a counted field is negative."""
        values = (getattr(self, name) for name in self.counted)
        return any(min(each.values(), default=0) < 0 if isinstance(each, dict) else each < 0 for each in values)

    def __repr__(self) -> str:
        return f"<{self.kind}>"


def renamed(name: str, old: str, new: str) -> str:
    return new if name == old else name


class Named(Record, kw_only=True):
    """A record that can be looked up by name. Only these may change their owner."""

    name: str

    @property
    def has_player(self) -> bool:
        return False


class Due(Record, kw_only=True):
    """A record that is indexed by the minute at which something next happens to it."""

    routine: ClassVar[bool] = False
    """Whether `wait --until next` passes over it."""

    due: int | None = None


class Change(Struct, frozen=True):
    """One record's new state, with the columns by which it is indexed. If `body` is None, the record is deleted."""

    kind: str
    id: int
    body: bytes | None
    before: bytes | None = None
    name: str | None = None
    owner: int | None = None
    due: int | None = None
    in_party: str | None = None
    """For a character who has a player, the name as it is written."""


RecordTypes = Callable[[str], type[Record]]
"""Gives the class of each kind of record."""


class RecordStore(Protocol):
    """Where records are kept. For `find`, None matches anything, and the name is folded."""

    type_of: RecordTypes

    def body(self, kind: str, id: int) -> bytes | None: ...
    def find(self, kind: str | None, name: str | None, owner: int | None) -> list[Stored]: ...
    def due_by(self, moment: int) -> list[Stored]: ...
    def party(self) -> list[str]: ...
    def last_id(self) -> int: ...


R = TypeVar("R", bound=Record)
S = TypeVar("S")


def change_to(record: Record, before: bytes | None = None) -> Change:
    name = fold(record.name) if isinstance(record, Named) else None
    due = record.due if isinstance(record, Due) else None
    in_party = record.name if isinstance(record, Named) and record.has_player else None
    return Change(record.kind, record.id, json.encode(record), before, name, record.owner, due, in_party)


class Records:
    """The records that one command has loaded or added. With `forgetful`, each forgets its secrets as it is loaded."""

    def __init__(self, store: RecordStore, *, forgetful: bool = False) -> None:
        self.last_id: int | None = None
        self.arrivals: list[Due] = []
        """The things that fall due, in the order in which they were loaded or added."""
        self.store = store
        self._forgetful = forgetful
        self._before: dict[Key, bytes] = {}
        self._kinds = defaultdict[str, dict[int, Record]](dict)
        self._named: dict[tuple[str, str], dict[int, Record]] = {}
        self._owned: dict[tuple[str, int | None], dict[int, Record]] = {}
        self._timed: dict[Key, Due] = {}
        self._timed_until = -inf
        self._asked: set[tuple[str, str | None, int | None]] = set()

    def get(self, cls: type[R], id: int | None) -> R | None:
        if id is None:
            return None
        if id not in self._kinds[cls.kind] and (body := self.store.body(cls.kind, id)):
            self._load([(cls.kind, id, body)])
        return cast("R | None", self._kinds[cls.kind].get(id))

    def kept_for(self, cls: type[R], owner: int) -> R:
        """The one record of this type that a character has, under the character's id. It starts blank."""
        return self.get(cls, owner) or self.put(cls(id=owner, owner=owner))

    def all(self, cls: type[R], *, name: str | None = None, owner: int | None = None) -> list[R]:
        """Records of one type, oldest first."""
        return cast("list[R]", self.of_kind(cls.kind, name=name, owner=owner))

    def of_kind(self, kind: str, *, name: str | None = None, owner: int | None = None) -> list[Record]:
        name = None if name is None else fold(name)
        if (kind, name, owner) not in self._asked and (kind, None, None) not in self._asked:
            self._asked.add((kind, name, owner))
            self._load(self.store.find(kind, name, owner))
        if not (loaded := self._kinds[kind] if name is None else self._named.get((kind, name))):
            return []
        if owner is None:
            return sorted(loaded.values(), key=_ID)
        if owned := self._owned.get((kind, owner)):
            return sorted(owned.values(), key=_ID)
        # A named record may change its owner, so it is not indexed by owner.
        is_named = isinstance(next(iter(loaded.values())), Named)
        return sorted([record for record in loaded.values() if record.owner == owner], key=_ID) if is_named else []

    def owned_by(self, owner: int | None) -> list[Record]:
        self._load(self.store.find(None, None, owner))
        return [record for kind in self._kinds.values() for record in kind.values() if record.owner == owner]

    def timed(self, until: int) -> Mapping[Key, Due]:
        """A live view of the things that fall due, sure to hold all that do so by `until`."""
        if until > self._timed_until:
            self._timed_until = until
            self._load(self.store.due_by(until))
        return self._timed

    def not_due(self, kinds: Collection[str]) -> list[Due]:
        """The records of these kinds that have no `due`. The rest stay unloaded, as loading one imports its module."""
        for kind in kinds:
            self._load([row for row in self.store.find(kind, None, None) if decode(row[2], Due).due is None])
        return [record for record in self._timed.values() if record.kind in kinds and record.due is None]

    def timed_for(self, owner: int) -> list[Due]:
        """One character's loaded records that fall due, apart from the routine ones."""
        found: list[Any] = []
        for kind in self._kinds:
            owned = self._owned.get((kind, owner))
            if owned and isinstance(first := next(iter(owned.values())), Due) and not first.routine:
                found += owned.values()
        return found

    def new_id(self) -> int:
        """A new id. Ids are never reused, even after an undo, so a link or an old entry cannot point to a stranger."""
        self.last_id = (self.store.last_id() if self.last_id is None else self.last_id) + 1
        return self.last_id

    def add(self, record: R) -> R:
        record.id = self.new_id()
        return self.put(record)

    def put(self, record: R) -> R:
        """Keep a record under the id that it already has."""
        self._kinds[record.kind][record.id] = record
        if isinstance(record, Named):
            self._named.setdefault((record.kind, fold(record.name)), {})[record.id] = record
        else:
            self._owned.setdefault((record.kind, record.owner), {})[record.id] = record
        if isinstance(record, Due):
            self._timed[record.kind, record.id] = record
            self.arrivals.append(record)
        return record

    def remove(self, record: Record) -> None:
        del self._kinds[record.kind][record.id]
        self._timed.pop((record.kind, record.id), None)
        if isinstance(record, Named):
            del self._named[record.kind, fold(record.name)][record.id]
        else:
            del self._owned[record.kind, record.owner][record.id]

    def rename(self, record: Named, name: str) -> None:
        self.remove(record)
        record.name = name
        self.put(record)

    def changes(self) -> list[Change]:
        gone = [Change(*key, None, body) for key, body in self._before.items() if key[1] not in self._kinds[key[0]]]
        return gone + [
            change_to(record, before)
            for kind, records in self._kinds.items()
            for record in records.values()
            if (before := self._before.get((kind, record.id))) != json.encode(record)
        ]

    def _load(self, rows: list[Stored]) -> None:
        for kind, id, body in rows:
            if (kind, id) not in self._before:
                try:
                    record = self.put(decode(body, self.store.type_of(kind)))
                except NotInstalled:
                    continue  # a missing system's record stays as it is stored
                self._before[kind, id] = body
                if self._forgetful:
                    record.forget_secrets()


class OverlayStore:
    """A store that reads another world's records as they now stand, saved or not. `World.copy` uses it.

    Each record is copied only when it is asked for, so trying something out costs only as much as it touches.
    """

    def __init__(self, records: Records, only: int | None) -> None:
        self._records, self._only = records, only
        self.party, self.type_of = records.store.party, records.store.type_of

    def body(self, kind: str, id: int) -> bytes | None:
        return json.encode(record) if (record := self._records.get(self.type_of(kind), id)) else None

    def find(self, kind: str | None, name: str | None, owner: int | None) -> list[Stored]:
        records = self._records
        return _encoded(records.of_kind(kind, name=name, owner=owner) if kind else records.owned_by(owner))

    def due_by(self, moment: int) -> list[Stored]:
        return self.find(None, None, self._only) if self._only else _encoded(self._records.timed(moment).values())

    def last_id(self) -> int:
        return self._records.last_id or self._records.store.last_id()


def _encoded(records: Iterable[Record]) -> list[Stored]:
    return [(record.kind, record.id, json.encode(record)) for record in records]


class MemoryStore:
    """A read-only store of records in memory, for a calculator or a forecast."""

    def __init__(self, records: Iterable[Change], type_of: RecordTypes, last_id: int = 0) -> None:
        self._kept = {(record.kind, record.id): record for record in records}
        self.type_of, self._last_id = type_of, last_id

    def body(self, kind: str, id: int) -> bytes | None:
        return found.body if (found := self._kept.get((kind, id))) else None

    def find(self, kind: str | None, name: str | None, owner: int | None) -> list[Stored]:
        return self._where(lambda it: kind in (None, it.kind) and name in (None, it.name) and owner in (None, it.owner))

    def due_by(self, moment: int) -> list[Stored]:
        return self._where(lambda each: each.due is not None and each.due <= moment)

    def party(self) -> list[str]:
        return [each.in_party for each in self._kept.values() if each.in_party]

    def last_id(self) -> int:
        return self._last_id

    def _where(self, wanted: Callable[[Change], bool]) -> list[Stored]:
        return [(each.kind, each.id, each.body) for each in self._kept.values() if each.body and wanted(each)]


def decode(body: bytes, shape: type[S]) -> S:
    try:
        return json.decode(body, type=shape)
    except ValueError as fault:
        raise Damaged(str(fault)) from None
