"""The `strike` command, and the checks that what it puts back still fits the campaign."""

from copy import deepcopy
from itertools import islice
from typing import Annotated, Literal, TypedDict, cast

from msgspec import structs

from boline.dice.source import EVERYONE
from boline.engine.history import own_acts
from boline.engine.strike.dependencies import Aftermath, ChangedRecord, LaterEntryDepends
from boline.errors import Misuse, Refusal
from boline.game.characters.health import follow_hit_points
from boline.game.spells.rules import users_of
from boline.game.tables import RollTable
from boline.game.things.rules import release_belongings
from boline.game.time.rules import RECOVERED, Recovery
from boline.game.works.rules import Work, downtime_works
from boline.plugin.commands import Action, about
from boline.plugin.system import system_of
from boline.storage.journal import Entry, Journal, Strike, struck_entries
from boline.storage.records import StoredRecords
from boline.text import count, lines_of, say
from boline.world import Character, Event, Named, Proposal, Record, Ruling, Spell, Thing, Timed, World
from boline.world.calendar import time_of
from boline.world.events import EFFECT_ENDED, seen_events
from boline.world.money import hundredths
from boline.world.purse import earn
from boline.world.spells import catalogued
from boline.world.world import Settings

Number = Annotated[
    int, about("The entry's number in the journal. A player counts back, from 1 for the last.", 1, 10**9)
]


class Struck(TypedDict, total=False):
    struck: int
    outcome: Literal["awaits-referee"]


class StrikeEntry(Action, frozen=True):
    """Take back one old action, without changing later actions or the clock. A player needs approval."""

    usage = "strike [NUMBER]"
    example = "strike 3"
    phrase = "strike an entry from the journal"
    players = True

    number: Number | None = None

    def play(self, world: World) -> Struck:
        assert isinstance(world.store, StoredRecords)
        journal = world.store.journal
        if not world.refereeing:
            return _ask(world, journal, self.number or 1)
        if not self.number:
            raise Misuse(say("`strike` needs an entry's number, which `log` shows; `undo` takes back the last."))
        try:
            _strike(world, journal, self.number)
        except LaterEntryDepends as later:
            raise Refusal(_refusal_text(journal, self.number, later)) from None
        return {"struck": self.number}


def _ask(world: World, journal: Journal, back: int) -> Struck:
    """Put a player's request to the referee. Nothing is checked yet, as what depends on the entry may be a secret."""
    player = world.character(world.viewer)
    acts = list(islice(own_acts(world, journal), back))
    if len(acts) < back:
        raise Refusal(f"{player.name}'s player has {count(len(acts), 'act')} to take back; ask the referee.")
    number, entry = acts[-1]
    deed = _headline(seen_events(entry.events, world.viewer))
    world.tell(player, "deferred", f"{player.name} asks to take back: " + deed)
    when = f"{world.date(entry.began)}, {time_of(entry.began)}"
    question = say("{} asks to take back entry {}, of {}: {} Yes or no?", player.name, number, when, deed)
    proposal = Proposal("strike", {"number": number})
    proposal.refuse_with(f"{player.name} may not take back: " + deed)
    world.ask_referee(question, player, proposal, _topic(number), asked=True)
    return {"outcome": "awaits-referee"}


def waiting_requests(world: World, journal: Journal) -> list[str]:
    """The acts that the viewing player has asked to take back, and about which the referee has not yet answered."""
    proposals = (ruling.proposal for ruling in world.records.all(Ruling, owner=world.viewer))
    numbers = (each.fields["number"] for each in proposals if each and each.command == "strike")
    return [_headline(seen_events(journal.whole(number).events, world.viewer)) for number in numbers]


def _topic(number: int) -> str:
    return f"strike {number}"


def _strike(world: World, journal: Journal, number: int) -> None:
    if number > journal.head:
        raise Refusal(say("There is no entry {}; the journal has {:,}, and `log` lists them.", number, journal.head))
    if by := struck_entries(world).get(number):
        raise Refusal(f"Entry {number} is already struck, by entry {by}; strike that one to bring it back.")
    entry = journal.entry(number)[0]
    aftermath = Aftermath(world, journal, number, _bystanders(entry, number))
    changes = aftermath.follow()
    _tell(world, number, entry)
    sheets = {each.id: structs.replace(each) for each in _characters(world, changes)}
    records = [record for change in changes if (record := _put_back(world, change, entry))]
    for gone in (change.latest for change in changes if change.before is None):
        if isinstance(gone, Character):
            release_belongings(world, gone)
        elif isinstance(gone, Work) and (worker := world.records.get(Character, gone.owner)):
            world.withdraw(worker, gone.topic)
    for record in records:
        if world.records.get(type(record), record.id):
            _require_fit(world, record, aftermath)
    for spell in (change.latest for change in changes if isinstance(change.latest, Spell)):
        if not catalogued(world, spell.name) and users_of(world, spell.name):
            raise LaterEntryDepends(0, f"makes use of {spell.name}")
    for character in _characters(world, changes):
        old = sheets.get(character.id, character)
        _require_room(world, character, old, changes, aftermath)
        _settle_health(world, character, old.hp, aftermath)
        world.withdraw(character, _topic(number))
    world.records.add(Strike(entry=number, by=journal.head + 1))


def _bystanders(entry: Entry, number: int) -> set[int]:
    """The characters to whom something happened only because the entry took time. That stands, as the time does."""
    if any(event.kind == "time" for event in entry.events):
        raise Refusal(say("Entry {} lets time pass, and the clock goes back only by `undo`.", number))
    actors = {id for event in entry.events if not event.fell_due for id in (event.about, *event.audience)}
    fell_due = (event for event in entry.events if event.fell_due and event.kind not in (EFFECT_ENDED, RECOVERED))
    bystanders = {event.about for event in fell_due} - {None}
    if bystanders & actors:
        raise Refusal(
            f"Something else fell due for the same character during entry {number}, and the two cannot be told apart; "
            + say("`undo` back to it, or put the sheet right with `character set`.")
        )
    # A record with the id 0 is everyone's, like a daily roll. It stands, though this act happened to settle it.
    return {*filter(None, bystanders)} | ({0} if actors - {EVERYONE, None} else set())


def _put_back(world: World, change: ChangedRecord, entry: Entry) -> Record | None:
    """Replace a record with the version that lacks the entry's change, and return that version."""
    kind, id = change.key
    present, record = world.records.get(world.registry.record_type(kind), id), change.taken_back()
    if record and present:
        record.keep_times(present)
    if isinstance(record, Character) and isinstance(present, Character):
        record.hp = min(record.hp - change.excess_healing, max(record.max_hp, present.hp))
    if isinstance(character := record or present, Character):
        # Coins go back through the ledger, so that it still adds up to the purse.
        amounts = (event.facts["amount"] for event in entry.events if event.kind == "purse" and event.about == id)
        moved = sum(hundredths(cast("float", amount)) for amount in amounts)
        character.purse += moved if record else 0
        earn(world, character, -moved, "putting right a struck entry")
    if present:
        world.records.remove(present)
    return record and world.records.put(record)


def _require_fit(world: World, record: Record, aftermath: Aftermath) -> None:
    """Refuse to put back a record that has run out, refers to something that is gone, or has lost its name."""
    if isinstance(record, Timed) and record.instant is not None and record.instant <= world.instant:
        number = aftermath.entry_reaching(record.due or 0)
        raise LaterEntryDepends(number, "moves the clock past the end of what it would bring back")
    needs: list[tuple[type[Record], int]] = [(Character, record.owner)] if record.owner else []
    needs += [(RollTable, id) for id in record.replaced.values()] if isinstance(record, Settings) else []
    for cls, id in needs:
        if not world.records.get(cls, id):
            raise LaterEntryDepends(aftermath.last_change.get((cls.kind, id), 0), f"removes a {cls.kind} that it needs")
    for name, number in aftermath.spells.items():
        if not catalogued(world, name) and _refers_to_spell(record, name):
            raise LaterEntryDepends(number, f"renames or removes {name}")
    if isinstance(record, Named) and not isinstance(record, Thing):
        for other in world.records.of_kind(record.kind, name=record.name):
            if other is not record:
                number = aftermath.first_change.get((other.kind, other.id), 0)
                raise LaterEntryDepends(number, f"takes the name {record.name}")


def _refers_to_spell(record: Record, name: str) -> bool:
    renamed = deepcopy(record)
    renamed.rename_spell(name, "")
    return renamed != record


def _require_room(
    world: World, character: Character, old: Character, changes: list[ChangedRecord], aftermath: Aftermath
) -> None:
    """Refuse if a spell that is unlearnt is now held ready, or a slot or the days for a work are now used otherwise."""
    system, last_change = system_of(world, character), aftermath.last_change
    held = (number for (kind, id), number in last_change.items() if id == character.id and kind != character.kind)
    if any(change.key[1] == character.id for change in changes) and system.refit(world, character):
        raise LaterEntryDepends(max(held, default=0), "fills the slot")
    for spell in old.learnt.keys() - character.learnt.keys():
        if spell in system.magic(world, character).prepared:
            raise LaterEntryDepends(max(held, default=0), f"makes use of {spell}")
    works = [(work.kind, work.id) for work in downtime_works(world, character)]
    if len(works) > 1 and any(change.key in works for change in changes):
        raise LaterEntryDepends(max(aftermath.first_change.get(work, 0) for work in works), "begins another work")


def _settle_health(world: World, character: Character, old_hp: int, aftermath: Aftermath) -> None:
    """Count rest and healing as if the entry had never broken them, and follow up the new hit points."""
    character.woke, character.waited = aftermath.unbroken_rest(character)
    if recovery := aftermath.unbroken_recovery(character):
        for later in world.records.all(Recovery, owner=character.id):
            world.records.remove(later)
        world.records.put(recovery).fall_due(world)
    if old_hp != character.hp:
        world.tell(character, "sheet", f"{character.name} is at {character.hp}/{character.max_hp} hp.")
    follow_hit_points(world, character, old_hp)


def _characters(world: World, changes: list[ChangedRecord]) -> list[Character]:
    """The characters whose sheets, or other records of their own, are among the changes."""
    records = (each for change in changes for each in (change.before, change.latest) if each)
    ids = {each.id if isinstance(each, Character) else each.owner for each in records}
    return [character for id in sorted(filter(None, ids)) if (character := world.records.get(Character, id))]


def _tell(world: World, number: int, entry: Entry) -> None:
    """Tell each player who knew of the entry that it is struck, in the words which that player first heard."""
    events = [event for event in entry.events if not event.fell_due]
    world.tell_referee("struck", say("Entry {} is struck: `{}`", number, entry.act()), entry=number)
    for id in dict.fromkeys(id for event in events for id in event.audience):
        told = [event for event in events if id in event.audience]
        deed = told[0].fact_message("deed") if told[0].kind == "struck" else _headline(told)
        stands = int(told[0].kind == "struck" and not told[0].facts["stands"])
        news = f"{'Standing again' if stands else 'Struck'}: " + deed
        if character := world.records.get(Character, id):
            world.tell(character, "struck", news, deed=deed, stands=stands)
        elif id == EVERYONE and len(told) == len([event for event in events if event.audience]):
            world.announce("struck", news, deed=deed, stands=stands)


def _headline(events: list[Event]) -> str:
    """The first line about the act itself, not about its price or something that everyone is told."""
    deeds = [event for event in events if event.kind != "purse" and EVERYONE not in event.audience]
    return lines_of((deeds or events)[0].message)[0]


def _refusal_text(journal: Journal, number: int, later: LaterEntryDepends) -> str:
    culprit, way_out = "a later entry", say("put it right by hand, or `undo` back to it")
    if later.number > number:
        entry = journal.entry(later.number)[0]
        culprit = say("entry {} (`{}`)", later.number, entry.act(briefly=True))
        if not any(event.kind == "time" for event in entry.events):
            way_out = f"strike {later.number} first, if it should go"
    return say("Entry {} stays, as {} {}; {}.", number, culprit, later.how, way_out)
