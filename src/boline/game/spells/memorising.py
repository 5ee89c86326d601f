"""Memorising: the spells held in memory, what the systems that memorise have in common, and their command."""

from functools import partial
from typing import Annotated, Literal, TypedDict

from msgspec import Struct, structs

from boline.errors import Misuse, Refusal, TooSoon
from boline.game.books.rules import require_reading
from boline.game.characters.rules import find_actor, learning_of, require_voice
from boline.game.effects.rules import touch
from boline.game.rulebook import Common
from boline.game.spells.casting import fizzles
from boline.game.spells.rules import find_spells, is_prayer, known_to, level_for
from boline.game.time.morning import lacking, plan_each, ready_all, whole_party
from boline.game.time.rules import free_from, is_rested, occupy, rested_by
from boline.plugin.commands import Action, AidHours, about
from boline.plugin.system import CastResult, Magic, MagicSystem, MorningPlan, Ready, slots_in_use
from boline.registry import system_of
from boline.text import count, listed, ordinal, say, tallied
from boline.world import Book, Character, Record, Spell, World
from boline.world.books import learnt_page, missing_page
from boline.world.calendar import HOUR, span_words
from boline.world.classes import highest_slot, slots, spell_list
from boline.world.records import renamed
from boline.world.spells import catalogued, name_for_all, spell_called


class Held(Struct, frozen=True, omit_defaults=True):
    spell: str
    slot: int
    book: int | None = None
    page: int | None = None


class Memory(Record, kw_only=True):
    kind = "memory"
    one_each = True
    counted = ("tally",)
    ordered = ("usual",)

    held: list[Held] = []
    last_began: int | None = None
    usual: list[str] = []
    """All the spells that were held after the last memorising, which `memorise --same` restores."""
    tally: dict[str, int] = {}
    """The castings that the caster's system counts for the referee, by heading."""

    def rename_spell(self, old: str, new: str) -> None:
        self.held = [structs.replace(each, spell=renamed(each.spell, old, new)) for each in self.held]
        self.usual = [renamed(name, old, new) for name in self.usual]

    def release(self, spell: str) -> Held | None:
        """Take out one copy of a spell: the one in the highest slot, since that slot is the most useful when free."""
        held = max((each for each in self.held if each.spell == spell), key=lambda each: each.slot, default=None)
        if held:
            self.held.remove(held)
        return held


def memory_of(world: World, caster: Character) -> Memory:
    return world.records.kept_for(Memory, caster.id)


class MemorisedMagic(Magic, kw_only=True):
    exact_slots: bool


class MemorisingSystem(MagicSystem):
    """A system whose casters fill slots with `memorise` after a rest, and lose each spell as they cast it."""

    exact_slots: bool
    """Whether a slot takes only a spell of its own level. If not, it takes a lower one too."""

    def next_memorising(self, world: World, last_began: int) -> tuple[int, str]:
        """When the next memorising may begin, and how often that is, like "once a day"."""
        raise NotImplementedError

    def memorising_time(self, world: World, highest_slot: int) -> tuple[int, str]:
        """The minutes that it takes, and any words to follow that time and explain it."""
        raise NotImplementedError

    def aid_hours(self, world: World, level: int) -> int:
        """How long a magical reading aid must last, to memorise a spell of this level."""
        return 1

    def check_choice(self, world: World, caster: Character, spells: list[Spell]) -> None:
        """Refuse spells that could not be memorised together however long the caster waited."""

    def broken_off(self, world: World, caster: Character) -> None:
        """A memorising has been interrupted."""

    def require_conditions(self, world: World, caster: Character, spell: Spell) -> None:
        require_voice(world, caster, "cast")

    def begin(self, world: World, character: Character) -> None:
        """Spells that were set aside at a change of system come back, unless they have been removed meanwhile."""
        memory = memory_of(world, character)
        memory.held = [each for each in memory.held if catalogued(world, each.spell)]

    def gear(self, world: World) -> list[str]:
        return ["holy-symbol"]

    def allowed_from(self, world: World, memory: Memory) -> tuple[int, str]:
        return (0, "") if memory.last_began is None else self.next_memorising(world, memory.last_began)

    def free_slot(self, world: World, caster: Character, held: list[Held], level: int) -> int | None:
        """The slot that a spell of this level would go into, or None if there is no room for it."""
        taken, total = [each.slot for each in held], slots(world, caster)
        fitting = (slot for slot in total if slot == level or (slot > level and not self.exact_slots))
        return min((slot for slot in fitting if taken.count(slot) < total[slot]), default=None)

    def cast(self, world: World, caster: Character, spell: Spell, source: Book | None) -> CastResult:
        held = _take(world, caster, spell, source)
        if not learning_of(world, caster).casts_at_will(world, caster, spell):
            self.require_conditions(world, caster, spell)
        if held and fizzles(world, caster, held.book, held.page):
            return {"outcome": "fizzled", "spell": spell.name}
        left = sum(each.spell == spell.name for each in memory_of(world, caster).held)
        text = f"{caster.name} casts {spell.name}, at level {caster.level}{f'; {left} more held' if left else ''}."
        world.tell(caster, "cast", text, openly=True, spell=spell.name)
        return {"outcome": "cast", "spell": spell.name}

    def waste(self, world: World, caster: Character, spell: Spell, source: Book | None) -> None:
        _take(world, caster, spell, source)

    def drop(self, world: World, caster: Character, spell: Spell) -> None:
        if not memory_of(world, caster).release(spell.name):
            raise Refusal(f"{caster.name} has not memorised {spell.name}, so there is nothing to drop.")

    def hold(self, world: World, caster: Character, spells: list[Spell]) -> None:
        memory = memory_of(world, caster)
        memory.held, memory.usual = [], [spell.name for spell in spells] or memory.usual
        for spell in sorted(spells, key=lambda spell: level_for(world, caster, spell)):
            level, source = level_for(world, caster, spell), learnt_page(world, caster, spell.name)
            if not (slot := self.free_slot(world, caster, memory.held, level)):
                world.forbid(f"{caster.name} has no slot left for {spell.name}; name fewer spells.")
            memory.held.append(Held(spell.name, slot or level, *(at.id for at in source or ())))

    def ready_again(self, world: World, caster: Character) -> MorningPlan | str:
        return Memorise(same=True).again(world, caster)

    def ready_from(self, world: World, caster: Character) -> int:
        memory = memory_of(world, caster)
        if not lacking(memory.usual, (each.spell for each in memory.held)):
            return world.now
        rest = 0 if is_rested(world, caster, free_from(world, caster)) else Common.of(world).rest_hours * HOUR
        return max(world.now + rest, self.allowed_from(world, memory)[0])

    def refit(self, world: World, character: Character) -> list[str]:
        memory, total = memory_of(world, character), slots(world, character)
        taken = [each.slot for each in memory.held]
        if all(taken.count(slot) <= total.get(slot, 0) for slot in taken):
            return []
        levels = {each.spell: level_for(world, character, spell_called(world, each.spell)) for each in memory.held}
        lowest_first, memory.held, lost = sorted(memory.held, key=lambda each: levels[each.spell]), [], []
        for each in lowest_first:
            if slot := self.free_slot(world, character, memory.held, levels[each.spell]):
                memory.held.append(structs.replace(each, slot=slot))
            else:
                lost.append(each.spell)
        return lost[::-1]

    def magic(self, world: World, character: Character) -> Magic:
        memory = memory_of(world, character)
        names = [each.spell for each in memory.held]
        ready = [
            Ready(spell=name, level=level_for(world, character, spell_called(world, name)), count=names.count(name))
            for name in dict.fromkeys(names)
        ]
        total = slots(world, character)
        return MemorisedMagic(
            ready=ready,
            prepared=names,
            slots=slots_in_use(total, [(each.slot, each.spell) for each in memory.held]),
            notes=[self._when_to_memorise(world, character, memory)] if total else [],
            wanting=lacking(memory.usual, names),
            exact_slots=self.exact_slots,
        )

    def _when_to_memorise(self, world: World, caster: Character, memory: Memory) -> str:
        allowed, hours = self.allowed_from(world, memory)[0], Common.of(world).rest_hours
        rest = f"{hours} hours'" if hours > 1 else "an hour's"
        waits = [] if is_rested(world, caster, max(allowed, free_from(world, caster))) else [f"after {rest} rest"]
        if allowed > world.now:
            waits.append(f"from {world.when(allowed)}")
        return f"May memorise {', '.join(waits) or 'now'}."


def _take(world: World, caster: Character, spell: Spell, source: Book | None) -> Held | None:
    """Take a spell out of memory to cast it. Returns None if it is not memorised, but the referee allows it."""
    if source:
        raise Refusal(say("{} casts from memory and not from a book; see `memorise`.", caster.name))
    memory = memory_of(world, caster)
    held = memory.release(spell.name)
    if not held and not spell_list(world, caster):
        world.forbid(say("{} is no spellcaster, but can `use` a magic item.", caster.name))
    elif not held:
        holds = listed(dict.fromkeys(each.spell for each in memory.held))
        world.forbid(say("{} has not memorised {}, and holds {}; see `memorise`.", caster.name, spell.name, holds))
    return held


def _system(world: World, caster: Character) -> MemorisingSystem:
    if not isinstance(system := system_of(world, caster), MemorisingSystem):
        raise Refusal(say("{} {}.", caster.name, system.how_to_ready))
    return system


class Memorised(TypedDict):
    outcome: Literal["memorised", "interrupted"]
    minutes: int


class Memorise(Action, frozen=True):
    """Memorise spells, each into the lowest free slot that fits."""

    usage = "memorise [NAME] [SPELLS...]"
    example = "memorise Greta Sleep Sleep Invisibility"
    phrase = "memorise the same spells again{same} | memorise {spells}"
    players = True

    name: Annotated[str, about("The caster. With none and --same, the whole party.", pick="character")] = ""
    spells: Annotated[tuple[str, ...], about("The spells, once for each casting.", pick="spell")] = ()
    replace: Annotated[bool, about("Empty the slots first.")] = False
    same: Annotated[bool, about("Memorise the same spells as last time, wherever possible.")] = False
    aid_hours: AidHours = 0
    interrupted: Annotated[bool, about("It is interrupted: the time is spent, and nothing is gained.")] = False

    def play(self, world: World) -> Memorised:
        if self.same == bool(self.spells) or not (self.name or self.same):
            raise Misuse(say(f"`memorise` takes a name and spells, like `{self.example}`, or else --same."))
        if not self.name:
            casters = [each for each in whole_party(world) if isinstance(system_of(world, each), MemorisingSystem)]
            ready_all(world, casters, self.again)
        elif self.same:
            caster = find_actor(world, self.name)
            if isinstance(plan := self.again(world, caster), str):
                raise Refusal(plan)
            plan.perform()
        else:
            self._plan(world, find_actor(world, self.name)).perform()
        own = (event for event in world.events if not event.fell_due)
        spent = (event.facts.get("minutes") for event in own if event.kind in ("memorised", "interrupted"))
        minutes = max((each for each in spent if isinstance(each, int)), default=0)
        return {"outcome": "interrupted" if self.interrupted else "memorised", "minutes": minutes}

    def again(self, world: World, caster: Character) -> MorningPlan | str:
        """Plan to memorise the same spells as last time, or say that they are all still held."""
        _system(world, caster)
        memory = memory_of(world, caster)
        if not memory.usual:
            raise Refusal(say("{} has not memorised before; name the spells, with `memorise`.", caster.name))
        if not self.replace and not lacking(memory.usual, (each.spell for each in memory.held)):
            return f"{caster.name} still holds all the same spells."
        return self._plan(world, caster)

    def _plan(self, world: World, caster: Character) -> MorningPlan:
        """Check that the rules allow it, without yet taking any time."""
        system, memory, common = _system(world, caster), memory_of(world, caster), Common.of(world)
        kept = [] if self.replace else memory.held
        spells = find_spells(world, self.spells, known_to(world, caster))
        if self.same:
            missing = lacking(memory.usual, (each.spell for each in kept))
            spells = [spell for name in missing if (spell := catalogued(world, name))]
        else:
            system.check_choice(world, caster, spells)
        start = free_from(world, caster)
        allowed, how_often = system.allowed_from(world, memory)
        if allowed > max(world.now, start):
            reason = f"{caster.name} can memorise {how_often}, so not before {world.when(allowed)}."
            world.forbid(TooSoon(reason, allowed))
        else:
            start = max(start, allowed)
        if not is_rested(world, caster, start):
            rest, keeps = count(common.rest_hours, "hour"), count(common.rest_keeps, "hour")
            reason = f"{caster.name} needs {rest} of unbroken rest, ended within the last {keeps}"
            world.forbid(TooSoon(say("{}; see `rest`.", reason), rested_by(world, caster)))
        new: list[Held] = []

        def add(spell: Spell) -> None:
            new.append(self._hold(world, caster, spell, kept + new))

        plan_each(world, caster, spells, add, strict=not self.same)
        minutes, _ = system.memorising_time(world, max(each.slot for each in new))
        return MorningPlan(perform=partial(self._memorise, world, caster, start, new), end=start + minutes)

    def _hold(self, world: World, caster: Character, spell: Spell, held: list[Held]) -> Held:
        """Check that the caster can read the spell, and find it a slot beside those already held."""
        system, level = _system(world, caster), level_for(world, caster, spell)
        source = None if is_prayer(world, caster, spell) else learnt_page(world, caster, spell.name)
        if source:
            require_reading(world, caster, *source, system.aid_hours(world, level), self.aid_hours)
        elif not is_prayer(world, caster, spell):
            world.forbid(missing_page(caster, spell.name))
        slot = system.free_slot(world, caster, held, level)
        if not slot:
            wanted = f"slot of {ordinal(level)} level{'' if system.exact_slots else ' or higher'} for {spell.name}"
            if level > highest_slot(world, caster):
                world.forbid(say("{} has no {}{}.", caster.name, wanted, learning_of(world, caster).beyond_slots))
            elif memory_of(world, caster).held and not self.replace:
                world.forbid(say("{} has no free {}; --replace empties the slots first.", caster.name, wanted))
            else:
                world.forbid(f"{caster.name} has no free {wanted}; name fewer spells.")
        return Held(spell.name, slot or level, *(at.id for at in source or ()))

    def _memorise(self, world: World, caster: Character, start: int, new: list[Held]) -> None:
        minutes, reason = _system(world, caster).memorising_time(world, max(each.slot for each in new))
        for each in new:
            if book := world.records.get(Book, each.book):
                touch(world, book, caster)
        start = max(start, free_from(world, caster))  # there may have been someone to help first
        occupy(world, [caster], start, minutes)
        if self.interrupted:
            text = f"{caster.name}'s memorising is broken off: {span_words(minutes)} lost."
            world.tell(caster, "interrupted", text, minutes=minutes)
            _system(world, caster).broken_off(world, caster)
            return
        memory = memory_of(world, caster)
        memory.held = new if self.replace else memory.held + new
        if not self.same:  # with --same, a spell that had to be left out today is still wanted tomorrow
            memory.usual = [each.spell for each in memory.held]
        memory.last_began = start
        spells = listed(tallied(each.spell for each in new))
        text = f"{caster.name} memorises {spells}: {span_words(minutes)}{reason}, done at {world.when(caster.free_at)}."
        public = f"{caster.name} memorises {listed(tallied(name_for_all(world, each.spell) for each in new))}."
        world.tell(caster, "memorised", text, openly=public, minutes=minutes)
