"""Looking for damage in a campaign file."""

from collections.abc import Iterator
from itertools import islice

from boline.engine.campaign import Campaign
from boline.engine.registry import REGISTRY
from boline.engine.reply import Reply
from boline.engine.views.briefing import briefing
from boline.engine.views.sheet import sheet
from boline.errors import Refusal
from boline.storage.checksums import Damaged
from boline.storage.journal import ABSENT, Bodies, Entry
from boline.storage.progress import counted
from boline.text import count
from boline.world.characters import Character
from boline.world.records import Change, Record, change_to, decode

MOST_FAULTS = 10
_RESTORE = (
    "Play no further on it. `boline versions` lists the copies that were kept, and `boline restore` puts back one of"
    " those or your latest backup. The damaged file is kept too."
)


def check(path: str) -> Reply:
    """Read all of a campaign, and refuse it if any part is damaged."""
    try:
        with Campaign(path) as campaign, campaign.file.transaction(writing=False):
            if faults := list(islice(faults_in(campaign), MOST_FAULTS)):
                raise Refusal("\n".join([f"{path} is damaged:", *(f"  {each}" for each in faults), _RESTORE]))
            records, entries = len(campaign.shelf.everything()), campaign.journal.head
    except Damaged as damage:
        raise Refusal(f"{path} is damaged: {damage.finding}.\n{_RESTORE}") from None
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
        if (wanted.name, wanted.owner, wanted.due, wanted.in_party) != (
            stored.name,
            stored.owner,
            stored.due,
            stored.in_party,
        ):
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
    journal, topics, all_read = campaign.journal, 0, True
    last = max(journal.head, journal.last)
    for number in counted(range(1, last + 1), "Checking the journal", last):
        try:
            entry, _ = _sound_entry(campaign, number)
        except Refusal:
            yield f"Journal entry {number} is missing, or not as it was written."
            all_read = False
            continue
        topics += len(entry.topics())
        if not journal.is_filed_as(number, entry):
            yield f"Journal entry {number} is filed wrongly."
    if all_read and journal.topics_filed() > topics:
        yield "The journal's index names entries that are not there."


def _sound_record(campaign: Campaign, stored: Change) -> Record:
    found = campaign.shelf.record(stored.kind, stored.id)
    return decode(found[0][2] if found else b"", REGISTRY.record_type(stored.kind))


def _sound_entry(campaign: Campaign, number: int) -> tuple[Entry, Bodies]:
    entry, bodies = campaign.journal.entry(number)
    for kind, _, body in bodies:
        if body != ABSENT:
            decode(bytes(body), REGISTRY.record_type(kind))
    return entry, bodies
