"""Looking for damage in a campaign file, and saving what can be saved."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from boline.errors import Refusal
from boline.storage.file import plain_errors
from boline.storage.journal import ABSENT, Bodies, Entry
from boline.storage.seals import Damaged
from boline.table.campaign import Campaign
from boline.table.reply import Reply
from boline.table.rules import RULES
from boline.table.views.briefing import briefing
from boline.table.views.sheet import sheet
from boline.text import count
from boline.world.characters import Character
from boline.world.records import Change, Named, Record, change_to, decode
from boline.world.things import Thing

MOST_FAULTS = 10
_RESTORE = "Play no further on this file, and keep it as it is. Open the latest backup or copy with `boline open`."
_SALVAGE = "With none, `boline check --salvage NEW-FILE` saves all that can still be read."
_RECOVER = "With none, the sqlite3 program's `.recover` may save some of it."


def check(path: str) -> Reply:
    """Read all of a campaign, and refuse it if any part is damaged."""
    try:
        with Campaign(path) as campaign, campaign.file.transaction(writing=False):
            if faults := list(islice(faults_in(campaign), MOST_FAULTS)):
                raise Refusal("\n".join([f"{path} is damaged:", *(f"  {each}" for each in faults), _RESTORE, _SALVAGE]))
            records, entries = len(campaign.shelf.everything()), campaign.journal.head
    except Damaged as damage:
        raise Refusal(f"{path} is damaged: {damage.finding}.\n{_RESTORE}\n{_SALVAGE}") from None
    text = f"{path} is sound: {count(records, 'record')} and {count(entries, 'journal entry', 'journal entries')}."
    return Reply(text, {"records": records, "entries": entries})


def faults_in(campaign: Campaign) -> Iterator[str]:
    yield from campaign.file.faults()
    for stored in campaign.shelf.everything():
        try:
            wanted = change_to(_sound_record(campaign, stored))
        except Refusal:
            yield f"The {stored.kind} record {stored.name or stored.id} is not as it was written."
            continue
        if (wanted.name, wanted.owner, wanted.due) != (stored.name, stored.owner, stored.due):
            yield f"The {stored.kind} record {stored.id} is filed wrongly."
    try:
        yield from _journal_faults(campaign)
        with campaign.reading() as world:
            briefing(world)
            for character in world.records.all(Character):
                sheet(world, character)
    except Refusal as refusal:
        yield f"It cannot be played: {str(refusal).partition('; run')[0]}."


def _journal_faults(campaign: Campaign) -> Iterator[str]:
    filing, last = campaign.journal.filing(), max(campaign.journal.head, campaign.journal.last)
    for number in range(1, last + 1):
        try:
            entry, _ = _sound_entry(campaign, number)
        except Refusal:
            yield f"Journal entry {number} is missing, or not as it was written."
            continue
        if filing.get(number) != (entry.ended, entry.topics()):
            yield f"Journal entry {number} is filed wrongly."
    if len(filing) > last:
        yield "The journal's index names entries that are not there."


def _sound_record(campaign: Campaign, stored: Change) -> Record:
    found = campaign.shelf.record(stored.kind, stored.id)
    return decode(found[0][2] if found else b"", RULES.record_type(stored.kind))


def _sound_entry(campaign: Campaign, number: int) -> tuple[Entry, Bodies]:
    entry, bodies = campaign.journal.entry(number)
    for kind, _, body in bodies:
        if body != ABSENT:
            decode(bytes(body), RULES.record_type(kind))
    return entry, bodies


def salvage(path: str, target: str) -> Reply:
    """Copy what can be read of a damaged campaign to a new file, and say what is lost or in doubt."""
    try:
        with Campaign(path) as old, old.file.transaction(writing=False):
            entries = _unbroken_past(old)
            records, doubts = _readable_records(old, entries)
    except Damaged:
        raise Refusal(f"{path} is too badly damaged to salvage.\n{_RESTORE}\n{_RECOVER}") from None
    with Campaign.founding(target) as new:
        new.shelf.write(map(change_to, records))
        # Pages have ids too, and no id may be used twice, so the new file counts on from well beyond the old.
        new.shelf.set_last_id(max((record.id for record in records), default=0) + 1_000_000)
        for entry, bodies in entries:
            new.journal.append(entry, bodies)
        if any(faults_in(new)):
            raise Refusal(f"Too little of {path} is left to play on.\n{_RESTORE}\n{_RECOVER}")
    kept = f"{count(len(records), 'record')} and the last {count(len(entries), 'journal entry', 'journal entries')}"
    lines = [f"{target} holds {kept}.", *(f"  {doubt}" for doubt in doubts), "Look over the sheets before playing on."]
    return Reply("\n".join(lines), {"path": target, "records": len(records), "entries": len(entries), "doubts": doubts})


def _unbroken_past(campaign: Campaign) -> list[tuple[Entry, Bodies]]:
    """The entries since the last damaged one, oldest first: `undo` cannot cross a gap."""
    entries = []
    with suppress(Refusal), plain_errors(campaign.file.path):
        for number in range(min(campaign.journal.head, campaign.journal.last), 0, -1):
            entries.append(_sound_entry(campaign, number))
    return entries[::-1]


def _readable_records(campaign: Campaign, entries: list[tuple[Entry, Bodies]]) -> tuple[list[Record], list[str]]:
    earlier = {(kind, id): bytes(body) for _, bodies in entries for kind, id, body in bodies}
    records, doubts = [], []
    for stored in campaign.shelf.everything():
        try:
            records.append(_sound_record(campaign, stored))
        except Refusal:
            try:
                record = decode(earlier.get((stored.kind, stored.id), b""), RULES.record_type(stored.kind))
            except Refusal:
                doubts.append(f"The {stored.kind} {stored.name or stored.id} is lost.")
                continue
            records.append(record)
            name = record.name if isinstance(record, Named) else record.id
            doubts.append(f"The {stored.kind} {name} is as it was before its last change.")
    owners = {None, *(record.id for record in records if isinstance(record, Character))}
    for record in records:
        if isinstance(record, Thing) and record.owner not in owners:
            record.owner = None
    return [record for record in records if record.owner in owners], doubts
