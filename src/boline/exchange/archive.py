"""A whole campaign as JSON, and a new campaign file from that JSON. docs/exporting.md describes the format."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from json import detect_encoding
from typing import Annotated

from msgspec import Meta, Raw, Struct, json
from msgspec.structs import astuple

from boline.engine.campaign import Campaign
from boline.engine.checkup import faults_in
from boline.engine.registry import REGISTRY
from boline.errors import Refusal
from boline.exchange import vetting
from boline.exchange.exports.download import SECRETS
from boline.storage.checksums import Damaged
from boline.storage.format import current_version
from boline.storage.journal import ABSENT, Bodies, Entry
from boline.storage.upgrade import Walk, upgraded
from boline.text import printable
from boline.world.records import Record, change_to
from boline.world.world import Clock, Settings

FORMAT = "boline-campaign"
LARGEST = 512 * 2**20
_WITHOUT_JOURNAL = ' With "head": 0 and "journal": [], as `--no-journal` exports it, it can come without its past.'

Count = Annotated[int, Meta(ge=0, le=vetting.LARGEST_NUMBER)]
Progress = Callable[[int, int], None]
"""Told how many steps are done, and of how many."""


class Filed(Struct, forbid_unknown_fields=True):
    """A record under its kind and id. In the journal, null stands for one that did not exist."""

    kind: str
    id: Count
    record: Raw


class Step(Struct, forbid_unknown_fields=True):
    entry: Raw
    changes: list[Filed]


class Label(Struct):
    """What any version of the format starts with."""

    format: str = ""
    version: int = 0


class Archive(Label, kw_only=True, forbid_unknown_fields=True):
    notice: str = ""
    last_id: Count
    head: Count
    records: list[Filed]
    journal: list[Step]


class Restored(Struct):
    path: str
    title: str
    records: int
    entries: int


def archive_text(campaign: Campaign, *, journal: bool = True) -> str:
    """One record or entry a line, so that two archives can be compared. Call it inside a transaction."""
    # An import seals whatever it is given, so damage that got into an archive would never be found.
    if faults := campaign.file.faults():
        raise Damaged(faults[0].rstrip("."))
    keys = ((each.kind, each.id) for each in campaign.shelf.everything())
    records = (Filed(kind, id, Raw(body)) for key in keys for kind, id, body in campaign.shelf.record(*key))
    numbers = range(1, max(campaign.journal.head, campaign.journal.last) + 1) if journal else ()
    steps = (_step(campaign, number) for number in numbers)
    parts = {
        "format": json.encode(FORMAT),
        "version": json.encode(current_version()),
        "notice": json.encode(SECRETS),
        "last_id": json.encode(campaign.shelf.last_id()),
        "head": json.encode(campaign.journal.head if journal else 0),
        "records": _by_lines(records),
        "journal": _by_lines(steps),
    }
    return "{\n" + ",\n".join(f'"{key}": {value.decode()}' for key, value in parts.items()) + "\n}\n"


def _by_lines(things: Iterable[Struct]) -> bytes:
    return b"[\n" + b",\n".join(map(json.encode, things)) + b"\n]"


def _step(campaign: Campaign, number: int) -> Step:
    entry, bodies = campaign.journal.entry(number)
    return Step(Raw(json.encode(entry)), [Filed(*body) for body in bodies])


def restore(
    data: bytes, path_for: Callable[[str], str | os.PathLike[str]], progress: Progress | None = None
) -> Restored:
    """Make a new campaign file from an archive, at the path given for its title. If that fails, there is no file."""
    archive = _read(data)
    with _blaming("The records"):
        present = _present(archive)
    title = present.one(Settings).title
    path = os.fspath(path_for(title))
    with Campaign.founding(path) as campaign:
        campaign.shelf.write(map(change_to, present.records.values()))
        campaign.shelf.set_last_id(archive.last_id)
        _write_journal(campaign, archive, present, progress)
        with _blaming("The check of the new campaign"):
            _check(campaign)
    return Restored(path, title, len(archive.records), archive.head)


def _read(data: bytes) -> Archive:
    if len(data) > LARGEST:
        raise Refusal(f"The file is larger than the limit of {LARGEST // 2**20} MB.")
    if data.startswith(b"SQLite format 3"):
        raise Refusal("This is a campaign file already, and needs no import; `boline open FILE` opens it.")
    with _blaming("The JSON"):
        text = data.decode(detect_encoding(data))
        label = json.decode(text, type=Label) if text.lstrip().startswith("{") else Label()
    if label.format != FORMAT or label.version < 1:
        raise Refusal("This is not the JSON that `export campaign` writes.")
    if label.version > current_version():
        raise Refusal(f"The file is in format {label.version}, from a newer Boline; upgrade Boline to import it.")
    with _blaming("The JSON"):
        archive = json.decode(text, type=Archive)
        vetting.require(archive.head <= len(archive.journal), f"the head, {archive.head}, is past the last entry")
        if archive.version == 1:
            _upgrade(archive)
    return archive


def _upgrade(archive: Archive) -> None:
    present = [(filed.kind, filed.id, filed.record) for filed in archive.records]
    try:
        for back, steps in ((True, archive.journal[: archive.head][::-1]), (False, archive.journal[archive.head :])):
            walk = Walk(present, back=back)
            for step in steps:
                step.entry, bodies = walk.cross(step.entry, [astuple(filed) for filed in step.changes])
                step.changes = [Filed(*body) for body in bodies]
        for filed in archive.records:
            filed.record = upgraded(filed.kind, filed.record)
    except (LookupError, TypeError, AttributeError) as error:
        # Vetting comes afterwards, as it knows only the present format.
        raise ValueError(f"it is not as format 1 was written ({error!r})") from None


@contextmanager
def _blaming(place: str, way_out: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as fault:
        reason = printable(str(fault)[:300]).rstrip(".")
        raise Refusal(f"The campaign cannot be imported, and nothing was made. {place}: {reason}.{way_out}") from None


def _present(archive: Archive) -> vetting.State:
    state = vetting.State(archive.last_id)
    for filed in archive.records:
        with _blaming(f"The {printable(filed.kind[:40])} record {filed.id}"):
            vetting.require((filed.kind, filed.id) not in state.records, "it is there twice")
            vetting.require(filed.record != ABSENT, "it is null")
            state.swap(filed.kind, filed.id, _record(filed))
    state.one(Settings)
    state.one(Clock)
    for record in state.records.values():
        with _blaming(f"The {record.kind} record {record.id}"):
            state.vet(record)
    return state


def _record(filed: Filed) -> Record | None:
    vetting.require(filed.kind in REGISTRY.records, f'no kind of record is called "{filed.kind}"')
    if filed.record == ABSENT:
        return None
    record = vetting.read(filed.record, REGISTRY.record_type(filed.kind))
    vetting.require(record.id == filed.id, f"the record filed as {filed.id} has the id {record.id}")
    return record


def _write_journal(campaign: Campaign, archive: Archive, present: vetting.State, progress: Progress | None) -> None:
    """Undo and redo are rehearsed from the present, so that neither can later bring back an unsound record."""
    entries: dict[int, tuple[Entry, Bodies]] = {}
    total, tell = len(archive.journal), progress or (lambda done, steps: None)
    for numbers in (range(archive.head, 0, -1), range(archive.head + 1, total + 1)):
        state = present.copy()
        for number in numbers:
            with _blaming(f"Journal entry {number}", _WITHOUT_JOURNAL):
                entries[number] = _rehearse(archive.journal[number - 1], state, undoing=number <= archive.head)
            tell(len(entries), 2 * total)
    for number in range(1, total + 1):
        campaign.journal.append(*entries.pop(number))
        tell(total + number, 2 * total)
    campaign.journal.move_head(archive.head)


def _rehearse(step: Step, state: vetting.State, *, undoing: bool) -> tuple[Entry, Bodies]:
    entry = vetting.read(step.entry, Entry)
    vetting.vet_entry(entry)
    records, before = [_record(filed) for filed in step.changes], state.one(Clock).now
    for filed, record in zip(step.changes, records, strict=True):
        state.swap(filed.kind, filed.id, record)
    for record in filter(None, records):
        state.vet(record)
    began, ended = (state.one(Clock).now, before) if undoing else (before, state.one(Clock).now)
    vetting.require(began == entry.began <= entry.ended == ended, "its times do not agree with the clock")
    bodies = [Raw(json.encode(record)) for record in records]
    return entry, [(filed.kind, filed.id, body) for filed, body in zip(step.changes, bodies, strict=True)]


def _check(campaign: Campaign) -> None:
    try:
        fault = next(faults_in(campaign), "")
    except Refusal as refusal:
        fault = str(refusal)
    except (LookupError, ArithmeticError, TypeError) as error:
        # Each system's own figures are put to the test by drawing every sheet from them.
        fault = f"a sheet cannot be drawn from its records ({error!r})"
    vetting.require(not fault, fault)
