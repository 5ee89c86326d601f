"""A whole campaign as JSON, and a new campaign file from that JSON. See docs/contributing/file-format.md."""

import codecs
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from json import detect_encoding
from typing import IO, Annotated

from msgspec import Meta, Raw, Struct, ValidationError, json
from msgspec.structs import astuple

from boline.engine.campaign import Campaign, Report
from boline.engine.long_reply import LongReply, Spool, joined
from boline.engine.recovery import faults_in
from boline.errors import Refusal
from boline.exchange import validation
from boline.exchange.exports.files import SECRETS, Download, long_download
from boline.exchange.validation import Snapshot, require
from boline.plugin.commands import about
from boline.registry import REGISTRY
from boline.storage.connection import counted
from boline.storage.damage import verify_file
from boline.storage.format import OPENING, current_version
from boline.storage.journal import ABSENT, LOST, Bodies, Entry
from boline.storage.upgrade import Upgrade
from boline.text import printable, say
from boline.world import Record, World
from boline.world.records import change_to
from boline.world.world import Clock, Settings

CHUNK = 2**18
LONGEST_VALUE = 512 * 2**20
_TO_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+[\[\]{}]')
_JOURNAL_OPENS = re.compile(rb'"journal"\s*:\s*\[$')
_OPENING_BRACKETS = (b"[", b"{")

FORMAT = "boline-campaign"
_WITHOUT_JOURNAL = ' With "head": 0 and "journal": [], as `--no-journal` exports it, it can come without its past.'

Count = Annotated[int, Meta(ge=0, le=validation.LARGEST_NUMBER)]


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

    def report(self, world: World, campaign: Campaign) -> LongReply[Download]:
        return long_download(archive_pieces(campaign, journal=self.journal), world.settings.title, "json", secrets=True)


def archive_pieces(campaign: Campaign, *, journal: bool = True) -> Iterator[str]:
    """The JSON, with one record or entry a line so that two exports can be compared. Call it inside a transaction."""
    # An import gives new checksums to whatever it reads, so damage that was exported would never be found.
    verify_file(campaign.file.db)
    head, last = (campaign.journal.head, max(campaign.journal.head, campaign.journal.last)) if journal else (0, 0)
    records = (SavedRecord(each.kind, each.id, Raw(each.body or b"")) for each in campaign.store.everything())
    entries = (_saved_entry(campaign, number) for number in counted(range(1, last + 1), "Reading the journal", last))
    label = {"format": FORMAT, "version": current_version(), "notice": SECRETS}
    yield "{\n"
    for key, value in (label | {"last_id": campaign.store.last_id(), "head": head}).items():
        yield f'"{key}": {json.encode(value).decode()},\n'
    for key, items, closing in (("records", records, "],\n"), ("journal", entries, "]\n}\n")):
        yield f'"{key}": [\n'
        yield from (line + "\n" for line in joined((json.encode(item).decode() for item in items), ","))
        yield closing


def _saved_entry(campaign: Campaign, number: int) -> SavedEntry:
    entry, bodies = campaign.journal.whole(number), campaign.journal.bodies(number)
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
        entries = Spool[bytes](counted(_cut_out_journal(_pieces(opening, file), outline), "Reading the journal"), bytes)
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
    require(archive.head <= len(entries), f"the head, {archive.head}, is past the last entry")
    return archive, entries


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
    record = validation.read(body, REGISTRY.record_type(kind))
    require(record.id == id, f"the record filed as {id} has the id {record.id}")
    return record


def _write_journal(campaign: Campaign, head: int, entries: Spool[bytes], upgrade: Upgrade, present: Snapshot) -> None:
    """Try every undo and redo from the present first, so that none of them can later bring back a faulty record."""
    total = len(entries)
    back = zip(range(head, 0, -1), islice(reversed(entries), total - head, None), strict=True)
    standing = _validated(counted(back, "Checking the journal", head), upgrade, present.copy(), undoing=True)
    undone = _validated(enumerate(islice(entries, head, None), head + 1), upgrade, present.copy(), undoing=False)
    in_order = chain(reversed(Spool(standing, tuple[Entry, Bodies | None])), undone)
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
            validation.validate_entry(entry := validation.read(body, Entry))
            records = [(kind, id, _record(kind, id, body)) for kind, id, body in bodies]
            # Undo and redo stop at lost changes, so the entries beyond them cannot be tried.
            if state := None if is_lost else state:
                _try_entry(entry, records, state, undoing=undoing)
        yield entry, None if is_lost else [(kind, id, Raw(json.encode(record))) for kind, id, record in records]


def _try_entry(entry: Entry, records: list[tuple[str, int, Record | None]], state: Snapshot, *, undoing: bool) -> None:
    before = state.one(Clock).now
    for kind, id, record in records:
        state.swap(kind, id, record)
    for record in filter(None, (record for _, _, record in records)):
        state.validate(record)
    began, ended = (state.one(Clock).now, before) if undoing else (before, state.one(Clock).now)
    agrees = began <= entry.ended == ended and (entry.began == began or entry.command == LOST)
    require(agrees, "its times do not agree with the clock")


def _pieces(opening: bytes, file: IO[bytes]) -> Iterator[bytes]:
    """JSON as UTF-8, cut after each bracket that is not in a string. `opening` has already been read from the file."""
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
    for piece in pieces:
        outline += piece
        if _JOURNAL_OPENS.search(piece):
            while (between := next(pieces, b"").lstrip(b", \t\r\n")) == b"{":
                yield b"{" + _until_closed(pieces)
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
