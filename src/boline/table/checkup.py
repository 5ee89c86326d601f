"""Looking for damage in a campaign file."""

from collections.abc import Iterator

from boline.errors import Refusal
from boline.storage.journal import ABSENT
from boline.table.campaign import Campaign
from boline.table.reply import Reply
from boline.table.rules import RULES
from boline.table.views.briefing import briefing
from boline.table.views.sheet import sheet
from boline.text import count
from boline.world.characters import Character
from boline.world.records import change_to, decode

MOST_FAULTS = 10
_ADVICE = (
    "Play no further on this file, and keep it as it is. Open the latest backup or copy with `boline open`. "
    "With none, `boline export campaign` or the sqlite3 program's `.recover` may save what can still be read."
)


def check(path: str) -> Reply:
    """Read all of a campaign, and refuse it if any part is damaged."""
    with Campaign(path) as campaign:
        faults = []
        try:
            with campaign.file.transaction(writing=False):
                for fault in _faults(campaign):
                    faults.append(fault)
                    if len(faults) == MOST_FAULTS:
                        break
                records, entries = len(campaign.shelf.everything()), campaign.journal.head
        except Refusal as refusal:
            faults.append(str(refusal.__cause__ or refusal))
    if faults:
        raise Refusal("\n".join([f"{path} is damaged:", *(f"  {fault}" for fault in faults), _ADVICE]))
    text = f"{path} is sound: {count(records, 'record')} and {count(entries, 'journal entry', 'journal entries')}."
    return Reply(text, {"records": records, "entries": entries})


def _faults(campaign: Campaign) -> Iterator[str]:
    yield from campaign.file.faults()
    for stored in campaign.shelf.everything():
        try:
            wanted = change_to(decode(stored.body or b"", RULES.record_type(stored.kind)))
        except Refusal:
            yield f"The {stored.kind} record {stored.id} cannot be read."
            continue
        if (wanted.id, wanted.name, wanted.owner, wanted.due) != (stored.id, stored.name, stored.owner, stored.due):
            yield f"The {stored.kind} record {stored.id} is filed wrongly."
    for number in range(1, max(campaign.journal.head, campaign.journal.last) + 1):
        try:
            for kind, _, body in campaign.journal.entry(number)[1]:
                if body != ABSENT:
                    decode(bytes(body), RULES.record_type(kind))
        except Refusal:
            yield f"Journal entry {number} is missing or cannot be read."
    with campaign.reading() as world:
        briefing(world)
        for character in world.records.all(Character):
            sheet(world, character)
