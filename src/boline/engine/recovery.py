"""Getting a campaign back: checking it for damage, repairing it, and listing and restoring its earlier versions."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Literal

from msgspec import Struct

from boline.dice.source import REFEREE, ActionDice
from boline.engine.campaign import Campaign
from boline.engine.reply import JournalCommand, Reply
from boline.engine.undo import MOST_WITHOUT_WARNING, return_to
from boline.errors import Damaged, Refusal
from boline.game.briefing import briefing
from boline.game.characters.view import sheet
from boline.plugin.commands import Answer
from boline.storage.connection import NoCampaign, on_disk, plain_errors
from boline.storage.copies import MOST_BYTES, Copies, Copy
from boline.storage.damage import damaged_entries, verify_file
from boline.storage.journal import Entry, Journal, Mark
from boline.storage.records import StoredRecords, file_of
from boline.storage.replacing import replace
from boline.text import capitalised, count, join, say
from boline.world import Character, World
from boline.world.calendar import time_of

Path = str | os.PathLike[str]

MOST_FAULTS = 10
_RESTORE = say(
    "Stop playing on it. `boline versions` lists the copies that were kept, and `boline restore` puts back one of"
    " those or your latest backup. The damaged file is kept too."
)
_REPAIR = say(
    "The rest is fine, so play can go on. `boline repair` takes each damaged entry from a copy that has it whole, or"
    " else marks it as lost."
)
_OCCASIONS = {
    "undo": "Before an undo",
    "restore": "Before a restore",
    "day": "Before the day's play",
    "import": "Before an import",
    "script": "Before a script",
    "migration": "Before an upgrade of the format",
    "repair": "Before a repair",
    "gone": "When the file was moved, removed or replaced",
    "damaged": "The damaged file that a restore replaced",
}


def check(path: str) -> Reply:
    """Read all of a campaign without changing it, and raise a refusal if any part is damaged."""
    try:
        with Campaign(path, older="read") as campaign, campaign.file.transaction(writing=False):
            if faults := list(faults_in(campaign)):
                raise _damage_report(path, faults, _RESTORE)
            upgraded = campaign.file.repaired_in_upgrade
            if damaged := upgraded.damaged if upgraded else damaged_entries(campaign.file.db):
                faults = [f"Journal entry {number} is not as it was written" for number in damaged[:MOST_FAULTS]]
                raise _damage_report(path, faults, _REPAIR)
            records, entries = len(campaign.store.everything()), campaign.journal.head
    except Damaged as damage:
        raise _damage_report(path, [damage.finding], _RESTORE) from None
    text = f"{path} is sound: {count(records, 'record')} and {count(entries, 'journal entry', 'journal entries')}."
    return Reply(text, {"records": records, "entries": entries})


def _damage_report(path: str, faults: list[str], advice: str) -> Refusal:
    lines = [f"  {capitalised(fault)}." for fault in dict.fromkeys(faults)]
    return Refusal(join("\n", [f"{path} is damaged:", *lines, advice]))


def faults_in(campaign: Campaign) -> Iterator[str]:
    """The first fault in the file, in its records, in its journal and in its views, apart from what `repair` fixes."""
    db, journal = campaign.file.db, campaign.journal
    tests: list[Callable[[], None]] = [
        lambda: verify_file(db),
        campaign.store.verify,
        lambda: journal.verify(damaged_entries(db)),
        journal.verify_bodies,
        lambda: _build_every_view(campaign),
    ]
    for test in tests:
        try:
            with plain_errors(campaign.file.path):
                test()
        except Damaged as damage:
            yield damage.finding
        except Refusal as refusal:
            yield f"it cannot be played: {str(refusal).rstrip('.')}"


def _build_every_view(campaign: Campaign) -> None:
    with campaign.reading() as world:
        briefing(world)
        for character in world.records.all(Character):
            sheet(world, character)


class Repair(JournalCommand, frozen=True):
    """Repair damaged journal entries from the automatic copies, or mark them as lost. Nothing is undone."""

    usage = "repair"
    writes = True

    def recall(self, world: World) -> Answer[dict[Literal["damaged", "lost"], list[int]]]:
        repairs = file_of(world).repair()
        repaired = f"The journal is repaired. {repairs.loss or 'Nothing was lost.'}"
        text = repaired if repairs.damaged else "No journal entry is damaged."
        return Answer(text, {"damaged": repairs.damaged, "lost": repairs.lost})


class Version(Struct, frozen=True):
    """An earlier state of a campaign: either play that was undone, or an automatic copy."""

    number: int
    """Its place in the list, which moves down as others are kept."""
    key: str
    """A name for it that never changes."""
    kind: Literal["undone", "copy"]
    kept: datetime
    occasion: str
    holds: str
    """How far play had got."""
    last: str
    """The last command that it holds."""
    path: str
    """A copy's file."""

    @property
    def when(self) -> str:
        return f"{self.kept:%a} {self.kept.day} {self.kept:%b %Y, %H:%M}"


def versions(path: Path, *, last: int | None = None, small_undos: bool = True) -> list[Version]:
    """The states that can be put back, most recently kept first. The campaign may be damaged or missing.

    Without `small_undos`, an undo of a few actions is listed only while it is the newest version. No number changes.
    """
    try:
        with Campaign(path) as campaign, campaign.file.transaction(writing=False):
            return versions_of(campaign, slice(last), small_undos=small_undos)
    except (Damaged, NoCampaign):
        copies = Copies(os.fspath(path))
        if not (named := copies.under_this_name()):
            raise
        return [_version(number, copy, None) for number, copy in enumerate(copies.of(named[0].identity)[:last], 1)]


def versions_of(campaign: Campaign, wanted: slice, *, small_undos: bool) -> list[Version]:
    marks = [] if campaign.file.is_gone else campaign.journal.marks()
    kept: list[Mark | Copy] = [*marks, *campaign.file.copies.of(campaign.file.identity)]
    kept.sort(key=lambda each: (each.number, each.kept), reverse=True)
    small = (mark for mark in marks if mark.why == "undo" and _absent(campaign.journal, mark) <= MOST_WITHOUT_WARNING)
    hidden = set() if small_undos else set(small)
    listed = [(number, each) for number, each in enumerate(kept, 1) if number == 1 or each not in hidden]
    return [_version(number, each, campaign) for number, each in listed[wanted]]


def _absent(journal: Journal, mark: Mark) -> int:
    """How many of the marked play's actions are not in the present."""
    return mark.entry - min(journal.fork_for(mark), journal.head)


def _version(number: int, kept: Mark | Copy, campaign: Campaign | None) -> Version:
    """A version that cannot be read keeps its place, so that the numbers of the others do not change."""
    holds, last = "it cannot be read as it is", ""
    when, occasion = datetime.fromtimestamp(kept.kept).astimezone(), _OCCASIONS.get(kept.why, kept.why)
    if isinstance(kept, Copy):
        with suppress(Refusal), on_disk(kept.path) as db:
            head = Journal(db).head
            holds, last = _how_far(StoredRecords(db), head, Journal(db).whole(head) if head else None)
        return Version(number, os.path.basename(kept.path), "copy", when, occasion, holds, last, kept.path)
    assert campaign
    with suppress(Refusal), plain_errors(campaign.file.path):
        holds, last = _how_far(campaign.store, kept.entry, campaign.journal.entry_at(kept))
        if absent := _absent(campaign.journal, kept):
            holds += f", {absent:,} of them not in the present"
    return Version(number, kept.key, "undone", when, occasion, holds, last, "")


def _how_far(store: StoredRecords, entries: int, last: Entry | None) -> tuple[str, str]:
    """How far play had got at an entry, and that entry's command."""
    if not last:
        return "nothing had happened yet", ""
    date = World(store, REFEREE, ActionDice()).date(last.ended)
    return f"{date}, {time_of(last.ended)}, after {count(entries, 'action')}", last.act(briefly=True)


def remarks(path: str) -> list[str]:
    """Sentences that say where the copies are, and anything that is wrong with them."""
    copies = Copies(path)
    kept = copies.under_this_name()
    lines = [f"The copies are in {copies.folder}."] if kept else []
    if len({copy.identity for copy in kept}) > 1:
        lines.append(say("Some belong to another campaign that had this name; `boline restore FILE` takes those too."))
    if (size := sum(os.path.getsize(copy.path) for copy in kept)) > MOST_BYTES:
        never = "Boline never deletes the latest three, or a copy with play that no other has."
        lines.append(f"They take {size // 2**20:,} MB. {never}")
    obstacle = copies.obstacle(os.path.getsize(path) if os.path.isfile(path) else 0)
    return [*lines, obstacle] if obstacle else lines


def restore(path: Path, version: int | Path) -> Reply:
    """Put back a version, by its number, or a backup file. The present is kept as a version."""
    if not isinstance(version, int):
        return _put_back(os.fspath(path), file=os.fspath(version))
    kept = versions(path, last=version if version > 0 else None)
    if not 1 <= version <= len(kept):
        have = say("`boline versions` lists {:,}", len(kept)) if kept else "none has been kept yet"
        raise Refusal(say("There is no version {}; {}.", version, have))
    return _put_back(os.fspath(path), kept[-1].path, kept[-1].key)


def restore_listed(path: str, key: str) -> Reply:
    """Put back the version with this key. The key is only compared with the list, so it can name no other file."""
    if not (found := next((each for each in versions(path) if each.key == key), None)):
        raise Refusal("That version is no longer in the list; look again.")
    return _put_back(path, found.path, key)


def _put_back(path: str, file: str, key: str = "") -> Reply:
    """Restore a file, or else the undone play that has this key."""
    had_a_present, loss = True, ""
    if key and not file:
        with Campaign(path) as campaign, campaign.together():
            return_to(campaign.file, key)
    elif os.path.realpath(file) == os.path.realpath(path):
        raise Refusal(say("{} is the campaign itself; name a backup, or a number from `boline versions`.", file))
    else:
        had_a_present, loss = replace(path, file)
    with Campaign(path) as campaign, campaign.reading() as world:
        head = campaign.journal.head
        lines = [f"{world.settings.title} is put back to {world.date_and_time()}, after {count(head, 'action')}."]
        lines += ["The last was: " + campaign.journal.whole(head).act(briefly=True)] if head else []
    lines += [loss] if loss else []
    lines += ["What it replaced is kept, as version 1."] if had_a_present else []
    return Reply(join("\n", lines), {"path": path, "entries": head})
