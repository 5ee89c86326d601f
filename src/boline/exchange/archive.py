"""A whole campaign as JSON, and a new campaign file from that JSON. See docs/contributing/file-format.md.

An import checks that Boline's own actions could have made every record. A fault is raised as a ValueError.
"""

import codecs
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count, islice, pairwise
from json import detect_encoding
from typing import IO, Annotated, Any, TypeVar, cast

from msgspec import Meta, Raw, Struct, ValidationError, convert, field, json
from msgspec.structs import astuple

from boline.dice.notation import parse
from boline.engine.campaign import Campaign
from boline.engine.recovery import faults_in
from boline.engine.reply import SECRETS, Download, LongReply, Report, Spool, joined, long_download
from boline.errors import Refusal
from boline.game.effects.rules import Effect
from boline.game.orders.rules import QueuedAct
from boline.game.tables import RollTable
from boline.game.works.rules import Work
from boline.plugin.commands import about
from boline.plugin.fields import build
from boline.registry import REGISTRY
from boline.storage.connection import counted
from boline.storage.damage import verify_file
from boline.storage.file import CampaignFile
from boline.storage.format import OPENING, current_version
from boline.storage.journal import ABSENT, LOST, Bodies, Entry, Journal, Strike
from boline.storage.records import StoredRecords, file_of
from boline.storage.upgrade import Upgrade
from boline.text import fold, printable, printable_lines, say
from boline.world import Book, Character, ClassTable, Item, Named, Record, Ruling, Spell, Thing, World
from boline.world.base import HIGHEST_SPELL_LEVEL, SAVES, built_in_classes
from boline.world.records import Key, change_to
from boline.world.spells import rulebook
from boline.world.world import Clock, Settings

S = TypeVar("S", bound=Struct)
R = TypeVar("R", bound=Record)

LARGEST_NUMBER = 10**15 - 1
HIGHEST_LEVEL = 99

_ONE_LINE = ("name", "title")
_ESCAPE_OR_HUGE_NUMBER = re.compile(r'\\[^"\\]|\d{16}')
_OF_EVERY_PURSE_EVENT: dict[str, Any] = {"character": str, "amount": int | float, "balance": int | float, "reason": str}

CHUNK = 2**18
LONGEST_VALUE = 512 * 2**20
# These are atomic groups, since Python before 3.11.5 can go wrong with a possessive repeat of a group.
_STRING = rb'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)"'
_NO_BRACKETS = rb'[^"\[\]{}]*+(?>(?:%b[^"\[\]{}]*+)*)' % _STRING
# Passing over each list or object that holds no other halves the number of pieces.
_TO_NEXT_BRACKET = re.compile(rb"%b(?>(?:[\[{]%b[\]}]%b)*)[\[\]{}]" % ((_NO_BRACKETS,) * 3))
_JOURNAL_OPENS = re.compile(rb'"journal"\s*:\s*\[$')
_OPENING_BRACKETS = (b"[", b"{")

FORMAT = "boline-campaign"
_WITHOUT_JOURNAL = ' With "head": 0 and "journal": [], as `--no-journal` exports it, it can come without its past.'

Count = Annotated[int, Meta(ge=0, le=LARGEST_NUMBER)]


class SavedRecord(Struct, forbid_unknown_fields=True):
    """A record with its kind and id. In the journal, null stands for a record that did not exist."""

    kind: str
    id: Count
    record: Raw


class SavedEntry(Struct, forbid_unknown_fields=True):
    entry: Raw
    changes: list[SavedRecord] | None
    """None if they were lost to damage, so that undo and redo stop here."""

    @property
    def bodies(self) -> Bodies:
        return [astuple(each) for each in self.changes or ()]


class Label(Struct):
    """The keys that every version of the format has."""

    format: str = ""
    version: int = 0


class Archive(Label, kw_only=True, forbid_unknown_fields=True):
    notice: str = ""
    last_id: Count
    head: Count
    records: list[SavedRecord]
    journal: list[SavedEntry]
    """Always empty here, because the journal is read separately, one entry at a time."""


class Restored(Struct):
    path: str
    title: str
    records: int
    entries: int


class ExportCampaign(Report, frozen=True):
    """Export the whole campaign, including its secrets, as JSON that `import campaign` reads back."""

    usage = "export campaign"

    journal: Annotated[bool, about("Include the history: the log, the ledger, undo and redo.")] = True

    def report(self, world: World) -> LongReply[Download]:
        pieces = archive_pieces(file_of(world), history=self.journal)
        return long_download(pieces, world.settings.title, "json", secrets=True)


def archive_pieces(file: CampaignFile, *, history: bool = True) -> Iterator[str]:
    """The JSON, with one record or entry a line so that two exports can be compared. Call it inside a transaction."""
    # An import gives new checksums to whatever it reads, so damage that was exported would never be found.
    verify_file(file.db)
    journal, store = Journal(file), StoredRecords(file)
    head, last = (journal.head, max(journal.head, journal.last)) if history else (0, 0)
    records = (SavedRecord(each.kind, each.id, Raw(each.body or b"")) for each in store.everything())
    entries = (_saved_entry(journal, number) for number in counted(range(1, last + 1), "Reading the journal", last))
    label = {"format": FORMAT, "version": current_version(), "notice": SECRETS}
    yield "{\n"
    for key, value in (label | {"last_id": store.last_id(), "head": head}).items():
        yield f'"{key}": {json.encode(value).decode()},\n'
    for key, items, closing in (("records", records, "],\n"), ("journal", entries, "]\n}\n")):
        yield f'"{key}": [\n'
        yield from (line + "\n" for line in joined((json.encode(item).decode() for item in items), ","))
        yield closing


def _saved_entry(journal: Journal, number: int) -> SavedEntry:
    entry, bodies = journal.whole(number), journal.bodies(number)
    return SavedEntry(Raw(json.encode(entry)), None if bodies is None else [SavedRecord(*body) for body in bodies])


def restore(source: bytes | IO[bytes], path_for: Callable[[str], str | os.PathLike[str]]) -> Restored:
    """Make a new campaign file from an export, at the path given for its title. If that fails, there is no file."""
    with _refusing("The JSON"):
        archive, entries = _read(io.BytesIO(source) if isinstance(source, bytes) else source)
    with _refusing("The records"):
        records = [astuple(each) for each in archive.records]
        history = (json.decode(raw, type=SavedEntry).bodies for raw in reversed(entries))
        upgrade = Upgrade(archive.version, records, history)
        present = _present_state(records, archive.last_id, upgrade)
    title = present.one(Settings).title
    path = os.fspath(path_for(title))
    with Campaign.founding(path) as campaign:
        campaign.store.write(map(change_to, present.records.values()))
        campaign.store.set_last_id(archive.last_id)
        _write_journal(campaign, archive.head, entries, upgrade, present)
        # Building every character sheet tests each magic system's own records.
        with _refusing("The check of the new campaign", unexpected="a sheet cannot be drawn from its records"):
            if fault := next(faults_in(campaign), ""):
                raise ValueError(fault)
    return Restored(path, title, len(archive.records), archive.head)


@contextmanager
def _refusing(place: str, advice: str = "", unexpected: str = "it is not as its format was written") -> Iterator[None]:
    """Turn a fault in the data into a refusal that names the place. Only a ValueError explains itself."""
    try:
        yield
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        reason = str(error) if isinstance(error, ValueError | RecursionError) else f"{unexpected} ({error!r})"
        reason = printable(reason[:300]).rstrip(".")
        raise Refusal(f"The campaign cannot be imported, and nothing was made. {place}: {reason}." + advice) from None


def _read(file: IO[bytes]) -> tuple[Archive, Spool[bytes]]:
    """Everything but the journal, and the journal's entries, which are not yet decoded."""
    opening = file.read(len(OPENING))
    if opening == OPENING:
        raise Refusal(say("This is a campaign file already, and needs no import; `boline open FILE` opens it."))
    outline = bytearray()
    try:
        entries = Spool(counted(_cut_out_journal(_pieces(opening, file), outline), "Reading the journal"))
        label = json.decode(outline, type=Label) if outline else Label()
    except UnicodeError:
        raise ValueError("it is not text in UTF-8, so this may be the wrong file") from None
    except ValidationError:  # another program's format or version
        label = Label()
    if label.format != FORMAT or label.version < 1:
        raise Refusal(say("This is not the JSON that `export campaign` writes."))
    if label.version > current_version():
        raise Refusal(f"The file is in format {label.version}, from a newer Boline; upgrade Boline to import it.")
    archive = json.decode(outline, type=Archive)
    require(not archive.journal, "the journal holds something that is not an entry")
    require(archive.head <= len(entries), f"the head, {archive.head}, is past the last entry")
    return archive, entries


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _checked(raw: Raw, shape: type[S]) -> S:
    """A record or an entry, with its text made printable. Most are just as Boline wrote them, and so are quick."""
    value = json.decode(raw, type=shape)
    written = json.encode(value)
    text = written.decode()
    if written == bytes(raw) and text.isprintable() and not _ESCAPE_OR_HUGE_NUMBER.search(text):
        return value
    given = json.decode(raw)
    _refuse_unknown_keys(given, value)
    return convert(_printable(given), shape, str_keys=True)


def _refuse_unknown_keys(given: Any, value: object) -> None:
    """Refuse a key in `given` that `value` has no field for. A misspelt key would otherwise be lost."""
    if isinstance(value, Struct):
        attributes = dict(zip(value.__struct_encode_fields__, value.__struct_fields__, strict=True))
        for key in given:
            if key != value.__struct_config__.tag_field:
                require(key in attributes, f'"{key}" is not a key that Boline knows here')
                _refuse_unknown_keys(given[key], getattr(value, attributes[key]))
    elif isinstance(value, dict):
        _refuse_unknown_keys(list(given.values()), list(value.values()))
    elif isinstance(value, list | tuple):
        for part_given, part in zip(given, value, strict=True):
            _refuse_unknown_keys(part_given, part)


def _printable(given: object, key: str = "") -> object:
    """A JSON value without control characters in its text. Numbers that are too large are refused."""
    if isinstance(given, str):
        return printable(given) if key in _ONE_LINE else printable_lines(given)
    if isinstance(given, list):
        return [_printable(part, key) for part in given]
    if isinstance(given, dict):
        return {printable(name): _printable(part, name) for name, part in given.items()}
    if isinstance(given, int | float):
        require(abs(given) <= LARGEST_NUMBER, f'the number under "{key}" is too large')
    return given


def _validate_entry(entry: Entry) -> None:
    for event in entry.events:
        require(entry.began <= event.at <= entry.ended, "one of its events lies outside its time")
        require(event.kind != "ruling" or "number" in event.facts, "a ruling has no number")
        if event.kind == "purse":
            for fact, kind in _OF_EVERY_PURSE_EVENT.items():
                require(isinstance(event.facts.get(fact), kind), f"a purse event has no sound {fact}")


class Snapshot(Struct):
    """Every record of a campaign at one point in its journal."""

    last_id: int
    records: dict[Key, Record] = {}
    names: Counter[tuple[str, str]] = field(default_factory=Counter)

    def copy(self) -> "Snapshot":
        return Snapshot(self.last_id, self.records.copy(), self.names.copy())

    def one(self, cls: type[R]) -> R:
        require((cls.kind, 0) in self.records, f"there is no {cls.kind} record")
        return cast("R", self.records[cls.kind, 0])

    def swap(self, kind: str, id: int, record: Record | None) -> None:
        if isinstance(old := self.records.pop((kind, id), None), Named):
            self.names[kind, fold(old.name)] -= 1
        if isinstance(record, Named):
            self.names[kind, fold(record.name)] += 1
        if record:
            self.records[kind, id] = record

    def cross(self, entry: Entry, records: list[tuple[str, int, Record | None]], *, undoing: bool) -> None:
        """Undo or redo an entry, and check the records that it brings back."""
        before = self.one(Clock).now
        for kind, id, record in records:
            self.swap(kind, id, record)
        for record in filter(None, (record for _, _, record in records)):
            self.validate(record)
        began, ended = (self.one(Clock).now, before) if undoing else (before, self.one(Clock).now)
        agrees = began <= entry.ended == ended and (entry.began == began or entry.command == LOST)
        require(agrees, "its times do not agree with the clock")

    def validate(self, record: Record) -> None:
        """Check one record against the others. Ids of what may be gone, like a curse's maker, are not checked."""
        if record.single:
            require(record.id == 0, "there can be only one, with the id 0")
        else:
            for id in (record.id, *(page.id for page in (record.pages if isinstance(record, Book) else ()))):
                require(0 < id <= self.last_id, f"the id {id} is not from 1 to last_id, {self.last_id}")
        if record.owner is not None or not (record.single or isinstance(record, Named | Ruling | Strike | Effect)):
            require((Character.kind, record.owner) in self.records, f"its owner, {record.owner}, is not a character")
        if isinstance(record, Named):
            require(record.name.strip(), "it has no name")
            namesakes = self.names[record.kind, fold(record.name)]
            require(namesakes == 1 or isinstance(record, Thing), f'another is also called "{record.name}"')
        rulebook_spells = rulebook(self.one(Settings).base)
        for spell in _spells_named_by(record):
            known = spell in rulebook_spells or self.names[Spell.kind, fold(spell)]
            require(known, f'no spell is called "{spell}"')
        try:
            self._validate_values(record)
            record.validate()
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None

    def _validate_values(self, record: Record) -> None:
        match record:
            case Settings():
                _validate_systems(record.systems)
                _validate_rules(record.switches)
                for name, id in record.replaced.items():
                    there = name in REGISTRY.tables and (RollTable.kind, id) in self.records
                    require(there, f'"{name}" cannot be replaced by table {id}')
            case Clock():
                require(0 <= record.settled <= record.now, "the clock is set before its last wait, or before 0")
            case Character():
                self._validate_character(record)
            case Work():
                _validate_rules(record.rules or {})
            case QueuedAct():
                require(f"order {record.act.command}" in REGISTRY.commands, f'"{record.act.command}" cannot be ordered')
                build(REGISTRY.command(record.act.command), record.act.fields)
            case Spell():
                levels = set(record.levels.values())
                require(levels and levels <= set(range(1, HIGHEST_SPELL_LEVEL + 1)), "its levels are not from 1 to 9")
            case ClassTable():
                whole = all(set(level.saves) == set(SAVES) for level in record.levels)
                require(record.levels and whole, f"it needs levels, each with the saves {', '.join(SAVES)}")
            case RollTable():
                parse(record.die)
                require(record.rows and all(row.low <= row.high for row in record.rows), "a row is missing or empty")
                require(all(a.high < b.low for a, b in pairwise(record.rows)), "its rows are out of order")

    def _validate_character(self, character: Character) -> None:
        built_in = character.class_name in built_in_classes(self.one(Settings).base)
        stored = self.names[ClassTable.kind, fold(character.class_name)]
        require(built_in or stored, f'no class is called "{character.class_name}"')
        _validate_systems(character.systems)
        require(0 <= character.level <= HIGHEST_LEVEL, f"the level is not from 0 to {HIGHEST_LEVEL}")
        require(min(character.intelligence, character.wisdom) >= 3, "an ability score is below 3")
        require(min(character.purse, character.supplies, *character.facilities.values()) >= 0, "a sum is below 0")


def _validate_systems(names: tuple[str, ...]) -> None:
    require(names, "it names no magic system")
    for name in names:
        require(REGISTRY.system(name).package, f'no magic system is called "{name}"; install its package first')


def _validate_rules(changes: dict[str, str]) -> None:
    for name, value in changes.items():
        rule = REGISTRY.house_rule(name, changes)
        require((rule.name, rule.read(value)) == (name, value), f'{name} is not written as "{value}"')
    REGISTRY.changed(changes, {})


def _spells_named_by(record: Record) -> list[str]:
    match record:
        case Character():
            return [*record.learnt, *record.unwritten]
        case Book():
            return [each.spell for each in record.pages] + [curse.spell for curse in record.curses]
        case Item():
            return [*record.contents, *(curse.spell for curse in record.curses)]
        case Work():
            return record.spells()
    return []


def _present_state(records: Bodies, last_id: int, upgrade: Upgrade) -> Snapshot:
    state = Snapshot(last_id)
    for kind, id, body in records:
        with _refusing(f"The {printable(kind[:40])} record {id}"):
            require((kind, id) not in state.records, "it is there twice")
            require(body != ABSENT, "it is null")
            state.swap(kind, id, _record(kind, id, upgrade.record(kind, body)))
    state.one(Settings)
    state.one(Clock)
    for record in state.records.values():
        with _refusing(f"The {record.kind} record {record.id}"):
            state.validate(record)
    return state


def _record(kind: str, id: int, body: Raw) -> Record | None:
    known = kind in REGISTRY.records or (REGISTRY.load_outside() and kind in REGISTRY.records)
    require(known, f'no kind of record is called "{kind}"; if it belongs to a magic system, install that first')
    if body == ABSENT:
        return None
    record = _checked(body, REGISTRY.record_type(kind))
    require(record.id == id, f"the record filed as {id} has the id {record.id}")
    return record


def _write_journal(campaign: Campaign, head: int, entries: Spool[bytes], upgrade: Upgrade, present: Snapshot) -> None:
    """Try every undo and redo from the present first, so that none of them can later bring back a faulty record."""
    total = len(entries)
    back = zip(range(head, 0, -1), islice(reversed(entries), total - head, None), strict=True)
    standing = _validated(counted(back, "Checking the journal", head), upgrade, present.copy(), undoing=True)
    undone = _validated(enumerate(islice(entries, head, None), head + 1), upgrade, present.copy(), undoing=False)
    in_order = chain(reversed(Spool(standing)), undone)
    for entry, bodies in counted(in_order, "Importing the journal", total):
        campaign.journal.append(entry, bodies)
    campaign.journal.move_head(head)


def _validated(
    entries: Iterable[tuple[int, bytes]], upgrade: Upgrade, state: Snapshot | None, *, undoing: bool
) -> Iterator[tuple[Entry, Bodies | None]]:
    """Upgrade and validate each entry, while undoing or redoing it in `state`."""
    for number, raw in entries:
        with _refusing(f"Journal entry {number}", _WITHOUT_JOURNAL):
            saved = json.decode(raw, type=SavedEntry)
            body, bodies = upgrade.entry(saved.entry, saved.bodies, undoing=undoing)
            is_lost = saved.changes is None
            _validate_entry(entry := _checked(body, Entry))
            records = [(kind, id, _record(kind, id, body)) for kind, id, body in bodies]
            # Undo and redo stop at lost changes, so the entries beyond them cannot be tried.
            if state := None if is_lost else state:
                state.cross(entry, records, undoing=undoing)
        yield entry, None if is_lost else [(kind, id, Raw(json.encode(record))) for kind, id, record in records]


def _pieces(opening: bytes, file: IO[bytes]) -> Iterator[bytes]:
    """JSON as UTF-8, cut after brackets that are not in a string. `opening` has already been read from the file."""
    chunks = codecs.iterdecode(chain([opening], iter(lambda: file.read(CHUNK), b"")), detect_encoding(opening))
    rest = b""
    # What is read doubles while no bracket comes, so that a long string is not searched many times.
    while more := "".join(islice(chunks, 1 + len(rest) // CHUNK)):
        text, at = rest + more.encode(), 0
        while found := _TO_NEXT_BRACKET.match(text, at):
            yield found[0]
            at = found.end()
        _require_within_limit(rest := text[at:])
    yield rest


def _cut_out_journal(pieces: Iterator[bytes], outline: bytearray) -> Iterator[bytes]:
    """Yield the journal's entries, and add all the rest to `outline`. JSON that is not an object adds nothing."""
    if (first := next(pieces)).strip() != b"{":
        return
    outline += first
    numbers = count(1)
    for piece in pieces:
        outline += piece
        if _JOURNAL_OPENS.search(piece):
            while (between := next(pieces, b"").lstrip(b", \t\r\n")) == b"{":
                # A stray quote or bracket spoils all the cutting after it, so it must be found in its own entry.
                with _refusing(f"Journal entry {next(numbers)}"):
                    json.decode(entry := b"{" + _until_closed(pieces), type=Raw)
                yield entry
            outline += between
        elif piece.endswith(_OPENING_BRACKETS):
            outline += _until_closed(pieces)
        _require_within_limit(outline)


def _until_closed(pieces: Iterator[bytes]) -> bytearray:
    """The rest of a list or an object whose opening bracket has just been read."""
    value, depth = bytearray(), 1
    while depth and (piece := next(pieces, b"")):
        value += piece
        depth += 1 if piece.endswith(_OPENING_BRACKETS) else -1
        _require_within_limit(value)
    return value


def _require_within_limit(part: bytes | bytearray) -> None:
    if len(part) > LONGEST_VALUE:
        raise ValueError(f"one part of it is larger than the limit of {LONGEST_VALUE // 2**20} MB")
