"""The `strike` command, which takes back one old journal entry and leaves the later ones standing.

Each entry stores its changed records as they stood before it. Comparing those versions shows what each entry did, so
one entry's change can be taken out without running any rule again, unless a later entry depends on it.
"""

from collections.abc import Iterator
from copy import copy, deepcopy
from itertools import islice
from typing import Annotated, Any, Literal, TypedDict, cast

from msgspec import Raw, Struct, structs

from boline.dice.source import EVERYONE
from boline.engine.history import own_acts
from boline.errors import Misuse, Refusal
from boline.game.characters.health import follow_hit_points
from boline.game.spells.rules import users_of
from boline.game.tables import RollTable
from boline.game.things.rules import release_belongings
from boline.game.time.rules import RECOVERED, Recovery, is_recovering
from boline.game.works.rules import Work, downtime_works
from boline.plugin.commands import Action, about
from boline.registry import REGISTRY, system_of
from boline.storage.connection import counted
from boline.storage.journal import ABSENT, Bodies, Entry, Journal, Strike, struck_entries
from boline.storage.records import journal_of
from boline.text import count, lines_of, say
from boline.world import Character, Event, Named, Proposal, Record, Ruling, Spell, Thing, Timed, World
from boline.world.calendar import time_of
from boline.world.events import EFFECT_ENDED, seen_events
from boline.world.money import hundredths
from boline.world.records import Key, decode
from boline.world.spells import catalogued
from boline.world.world import Clock, Settings

Number = Annotated[
    int, about("The entry's number in the journal. A player counts back, from 1 for the last.", 1, 10**9)
]


class LaterEntryDepends(Exception):
    """The entry cannot be struck. The later entry's `number` is 0 if no single one can be named."""

    def __init__(self, number: int, how: str) -> None:
        self.number, self.how = number, how


class Conflict(Exception):
    """Two changes have each done something different to the same value."""


def merge(old: Any, new: Any, onto: Any, *, counted: bool = False) -> Any:
    """Apply to `onto` the change that turned `old` into `new`. None stands for a record or a key that is absent.

    A `counted` number, such as a purse, changes by the difference.
    """
    if old == new:
        return onto
    if onto == old:
        return new
    versions = (old, new, onto)
    if all(isinstance(each, dict) for each in versions):
        merged = {key: merge(*(each.get(key) for each in versions), counted=counted) for key in onto | old | new}
        return {key: value for key, value in merged.items() if value is not None}
    if counted:
        return (onto or 0) + (new or 0) - (old or 0)
    if all(isinstance(each, list) for each in versions):
        return _merge_members(old, new, onto)
    if isinstance(onto, Struct) and type(old) is type(new) is type(onto):
        return _merge_fields(old, new, onto)
    raise Conflict


def _merge_fields(old: Struct, new: Struct, onto: Struct) -> Struct:
    rules, merged = type(onto) if isinstance(onto, Record) else Record, {}
    for name in onto.__struct_fields__:
        was, became, present = (getattr(each, name) for each in (old, new, onto))
        if rules.indivisible or (name in rules.ordered and was not in (became, present)):
            raise Conflict
        merged[name] = merge(was, became, present, counted=name in rules.counted)
    return structs.replace(onto, **merged)


def _merge_members(old: list[Any], new: list[Any], onto: list[Any]) -> list[Any]:
    """Remove the members that left the list, and insert those that joined it, in the same places if possible."""
    joined, merged = list(enumerate(new)), list(onto)
    for member in old:
        if stayed := next((pair for pair in joined if pair[1] == member), None):
            joined.remove(stayed)
        elif member in merged:
            merged.remove(member)
        else:
            raise Conflict
    for place, member in joined:
        merged.insert(place, member)
    return merged


class ChangedRecord:
    """One record that the struck entry changed, as it stood `before` and `after` that entry, and its `latest` version.

    `without` is how the latest version would stand if the entry had never been made.
    """

    def __init__(self, key: Key, before: Record | None) -> None:
        self.key, self.before, self.without = key, before, before
        self.after: Record | None = None
        self.latest: Record | None = None
        self.excess_healing = 0
        """Hit points that later healing would have had no room for, so that a strike must not give them again."""
        self._changed_by = 0
        """The last later entry to change the record."""
        self._broken_by = 0
        """The later entry since which `without` has made no sense."""
        self._next_changed_by: int | None = None

    @property
    def is_passing(self) -> bool:
        """Whether the entry began something that comes and goes by itself, such as a spell's effect."""
        return bool(self.before is None and self.after and self.after.passing)

    @property
    def is_new_or_handed_over(self) -> bool:
        before, after = self.before, self.after
        return not before or bool(isinstance(before, Thing) and after and after.owner not in (None, before.owner))

    def advance(self, version: Record | None, next_changed_by: int) -> None:
        """Take in the record's next version, and the entry that then changed it: 0 if that entry does not count."""
        if self._next_changed_by is None:
            self.after = version
        elif self._next_changed_by and not self.is_passing and self.before != self.after and version != self.latest:
            self._changed_by = self._next_changed_by
            self.without = self._merged(self.latest, version, self.without)
            if isinstance(self.without, Character) and isinstance(version, Character):
                excess = max(0, self.without.hp - max(self.without.max_hp, version.hp))
                self.without.hp -= excess
                self.excess_healing += excess
            self._broken_by = (self._broken_by or self._changed_by) if self._fault(self.without) else 0
        self.latest, self._next_changed_by = version, next_changed_by

    def taken_back(self) -> Record | None:
        """The latest version, with the struck entry's change reversed."""
        record = None if self.is_passing else self._merged(self.after, self.before, self.latest)
        if fault := self._fault(record):
            raise LaterEntryDepends(self._broken_by, fault)
        return record

    def _merged(self, old: Record | None, new: Record | None, onto: Record | None) -> Record | None:
        try:
            return cast("Record | None", copy(merge(old, new, onto)))
        except Conflict:
            raise LaterEntryDepends(self._changed_by, "builds on it") from None

    def _fault(self, record: Record | None) -> str:
        """How a later entry depends on the struck one, if this record makes no sense without it."""
        if isinstance(record, Settings):
            try:
                record.validate()
                REGISTRY.changed(record.switches, {})
            except Refusal:
                return "would make no sense without it"
        return "spends what it brought" if record and record.is_overdrawn() else ""


class Aftermath:
    """All that has happened since the entry that is to be struck. No earlier entry is read."""

    def __init__(self, world: World, journal: Journal, number: int, left_alone: set[int]) -> None:
        """The records with the ids in `left_alone`, and the records that those own, stay as they are."""
        self._world, self._journal, self._number = world, journal, number
        self._entry, self._bodies = journal.entry(number)
        self._void = {each for pair in struck_entries(world).items() if pair[0] > number for each in pair}
        """Later entries that have been struck, and those that struck them. Each pair cancels out."""
        self.first_change: dict[Key, int] = {}
        self.last_change: dict[Key, int] = {}
        """The first and the last later entry to change each record."""
        self.spells: dict[str, int] = {}
        """The last later entry to change the spell of each name."""
        self._first_work: dict[int | None, int] = {}
        """The first later entry to start a work that relies on each thing or person."""
        changes = (ChangedRecord((kind, id), self._version(kind, id, body)) for kind, id, body in self._bodies)
        self._changes = {change.key: change for change in changes if not self._stays(change, left_alone)}
        for event in self._entry.events:
            # Healing came with the time that the entry took, so it stands as that time does.
            if event.kind == RECOVERED and (change := self._changes.get((Character.kind, event.about or 0))):
                cast("Character", change.before).hp += cast("int", event.facts["points"])

    def follow(self) -> list[ChangedRecord]:
        """Bring each record that the entry changed up to the present, or raise `LaterEntryDepends`."""
        for number, _, bodies in self._entries_since():
            counts = number not in self._void
            for kind, id, body in bodies:
                if counts:
                    self.first_change.setdefault((kind, id), number)
                    self.last_change[kind, id] = number
                if change := self._changes.get((kind, id)):
                    change.advance(self._version(kind, id, body), number if counts else 0)
                elif counts and (kind == Spell.kind or kind in REGISTRY.work_kinds):
                    self._note(self._version(kind, id, body), number)
        for key, change in self._changes.items():
            change.advance(self._present(key), 0)
        for key, number in self.first_change.items():
            if key[0] in REGISTRY.work_kinds:
                self._note(self._present(key), number)
        changes = [change for change in self._changes.values() if change.before != change.after]
        self._require_unused(changes)
        return changes

    def entry_reaching(self, moment: int) -> int:
        """The later entry that took the clock to this moment."""
        return next((number for number, entry in self._later() if entry.ended >= moment), 0)

    def unbroken_rest(self, character: Character) -> tuple[int, int]:
        """The character's `woke` and `waited` from before the entry, unless the rest may have been broken since."""
        body = next((body for kind, id, body in self._bodies if (kind, id) == (character.kind, character.id)), ABSENT)
        since = (event for _, entry in self._later() for event in entry.events if not event.fell_due)
        if body != ABSENT and not any(event.about == character.id and event.kind != "purse" for event in since):
            character = decode(bytes(body), Character)
        return character.woke, character.waited

    def unbroken_recovery(self, character: Character) -> Recovery | None:
        """The healing at home that the entry stopped or delayed, unless something since has taken its place."""
        change = self._changes.get((character.kind, character.id))
        before, after = (change.before, change.after) if change else (None, None)
        if not (isinstance(before, Character) and isinstance(after, Character)):
            return None
        if (before.hp, before.max_hp, is_recovering(before)) == (after.hp, after.max_hp, is_recovering(after)):
            return None
        stored = (self._version(kind, id, body) for kind, id, body in self._bodies if kind == Recovery.kind)
        earlier = next((each for each in stored if isinstance(each, Recovery) and each.owner == character.id), None)
        wound_lessened = after.max_hp - after.hp < before.max_hp - before.hp
        unbroken, healed_in = True, 0
        for number, later in self._later():
            for event in later.events:
                if event.about != character.id or event.kind not in (RECOVERED, "hurt", "departed", "returned"):
                    continue
                unbroken = False
                if event.kind == RECOVERED:
                    healed_in = number
                    depends = before.abroad or before.hp <= 0 or (wound_lessened and not event.facts["wound"])
                else:
                    depends = bool(earlier and not is_recovering(after) and event.at >= (earlier.due or 0))
                # An entry's healing and its harm are stored as one change, so the healing cannot be set aside.
                if depends or (event.kind == "hurt" and healed_in == number):
                    how = f"follows days in which {character.name} would have healed differently"
                    raise LaterEntryDepends(number, how)
        return earlier if unbroken and self._entry.ended == self._entry.began else None

    def _require_unused(self, changes: list[ChangedRecord]) -> None:
        """A later entry can rely on a thing without changing it, as a study relies on its book."""
        lost = {change.key[1] for change in changes if change.is_new_or_handed_over}
        users = [(self._first_work[id], "works with what it brought") for id in lost if id in self._first_work]
        gains = [gain for change in changes for gain in _gains(change)]
        for number, entry in self._later() if gains else ():
            if gain := next((gain for gain in gains if gain.is_used_by(entry)), None):
                users.append((number, f"makes use of {gain.name}"))
                break
        if users:
            raise LaterEntryDepends(*min(users))

    def _note(self, record: Record | None, number: int) -> None:
        """Note a spell or a work that a later entry changed."""
        if isinstance(record, Spell):
            self.spells[record.name] = number
        elif isinstance(record, Work):
            started = self.first_change[record.kind, record.id]
            for id in record.relies_on():
                self._first_work[id] = min(started, self._first_work.get(id, started))

    def _stays(self, change: ChangedRecord, left_alone: set[int]) -> bool:
        """Whether a change stands, because it came with the time that the entry took or is a bystander's."""
        (kind, id), entry = change.key, self._entry
        record = change.before or self._present(change.key)
        if isinstance(record, Timed) and record.passing and record.due and entry.began < entry.ended >= record.due:
            return True
        return kind in (Clock.kind, Recovery.kind) or id in left_alone or bool(record and record.owner in left_alone)

    def _version(self, kind: str, id: int, body: Raw | bytes) -> Record | None:
        """A stored version of a record, without the times, which a strike never takes back."""
        shape = REGISTRY.record_type(kind)
        record = shape.blank(id) if body == ABSENT else decode(bytes(body), shape)
        if record:
            record.forget_times(self._world.now)
        return record

    def _present(self, key: Key) -> Record | None:
        return self._version(*key, self._world.records.store.body(*key) or ABSENT)

    def _entries_since(self) -> Iterator[tuple[int, Entry, Bodies]]:
        numbers = range(self._number + 1, self._journal.head + 1)
        for number in counted(numbers, "Reading the later entries", len(numbers)):
            yield number, *self._journal.entry(number)

    def _later(self) -> Iterator[tuple[int, Entry]]:
        """The later entries that stand, and that did more than write a note or ask a question."""
        for number, entry, bodies in self._entries_since():
            changed = {kind for kind, _, _ in bodies} - {Clock.kind, Ruling.kind}
            if number not in self._void and (entry.ended > entry.began or changed):
                yield number, entry


class Gain(Struct, frozen=True):
    """Something that the struck entry brought into play, or into someone's reach."""

    name: str
    key: int | str
    """What stands for it in `Entry.named`."""
    learner: int | None = None
    """For a spell that was learnt, the only character whose use of it counts."""

    def is_used_by(self, entry: Entry) -> bool:
        """The events are consulted too. An act can involve what it did not name, and old entries name nothing."""
        events = [event for event in entry.events if self.learner in (None, event.about) and event.kind != "purse"]
        involved = (key for event in events for key in (event.about, *event.audience, event.facts.get("spell")))
        return bool(events) and (self.key in entry.named or self.key in involved)


def _gains(change: ChangedRecord) -> list[Gain]:
    before, after = change.before, change.after
    if isinstance(after, Spell):
        return [] if isinstance(before, Spell) and before.name == after.name else [Gain(after.name, after.name)]
    if isinstance(after, Named) and change.is_new_or_handed_over:
        return [Gain(after.name, after.id)]
    if isinstance(before, Character) and isinstance(after, Character):
        return [Gain(spell, spell, after.id) for spell in after.learnt if spell not in before.learnt]
    return []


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
        journal = journal_of(world)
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
    acts = list(islice(own_acts(world), back))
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


def waiting_requests(world: World) -> list[str]:
    """The acts that the viewing player has asked to take back, and about which the referee has not yet answered."""
    proposals = (ruling.proposal for ruling in world.records.all(Ruling, owner=world.viewer))
    numbers = (each.fields["number"] for each in proposals if each and each.command == "strike")
    return [_headline(seen_events(journal_of(world).whole(number).events, world.viewer)) for number in numbers]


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
        why = f"Something else fell due for the same character during entry {number}, and the two cannot be told apart"
        raise Refusal(say("{}; `undo` back to it, or put the sheet right with `character set`.", why))
    # A record with the id 0 is everyone's, like a daily roll. It stands, though this act happened to settle it.
    return {*filter(None, bystanders)} | ({0} if actors - {EVERYONE, None} else set())


def _put_back(world: World, change: ChangedRecord, entry: Entry) -> Record | None:
    """Replace a record with the version that lacks the entry's change, and return that version."""
    kind, id = change.key
    present, record = world.records.get(REGISTRY.record_type(kind), id), change.taken_back()
    if record and present:
        record.keep_times(present)
    if isinstance(record, Character) and isinstance(present, Character):
        record.hp = min(record.hp - change.excess_healing, max(record.max_hp, present.hp))
    if isinstance(character := record or present, Character):
        # Coins go back through the ledger, so that it still adds up to the purse.
        amounts = (event.facts["amount"] for event in entry.events if event.kind == "purse" and event.about == id)
        moved = sum(hundredths(cast("float", amount)) for amount in amounts)
        character.purse += moved if record else 0
        world.earn(character, -moved, "putting right a struck entry")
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
