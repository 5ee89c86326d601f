"""Memorising."""

from typing import Annotated

from msgspec import Struct

from boline.common.lookup import find_actor, find_spells, players, require_able
from boline.common.reading import require_reading
from boline.common.requirements import require_way
from boline.common.rest import is_rested
from boline.common.schedule import free_from, occupy
from boline.common.spell_lists import is_prayer, level_for
from boline.errors import Misuse, Refusal
from boline.plugin.commands import Action, AidHours, Result, about
from boline.systems.libellus.state import Held, lowest_free_slot, memory_of
from boline.text import count, listed, ordinal, tallied
from boline.world.books import Book, learnt_page, missing_page
from boline.world.calendar import DAY, HOUR
from boline.world.characters import Character
from boline.world.classes import highest_slot, slots
from boline.world.spells import Spell, catalogued, name_for_all
from boline.world.things import touch
from boline.world.world import World


class Memorising(Struct):
    """A memorising that the rules allow, and that has not yet taken its time."""

    caster: Character
    start: int
    kept: list[Held]
    new: list[Held]

    @property
    def minutes(self) -> int:
        return max(each.slot for each in self.new) * HOUR


class Memorise(Action, frozen=True):
    """Memorise spells, each into the lowest free slot that fits."""

    usage = "memorise [NAME] [SPELLS...]"
    example = "memorise Greta Sleep Sleep Invisibility"
    players = True

    name: Annotated[str, about("The caster. With none and --same, the whole party.", pick="character")] = ""
    spells: Annotated[tuple[str, ...], about("The spells, once for each casting.", pick="spell")] = ()
    replace: Annotated[bool, about("Let go of all that is held first.")] = False
    same: Annotated[bool, about("The same as last time: fill up what has been cast since.")] = False
    aid_hours: AidHours = 0
    interrupted: Annotated[bool, about("It is broken off: the time is spent, and nothing is gained.")] = False

    def play(self, world: World) -> Result:
        if self.same == bool(self.spells) or not (self.name or self.same):
            raise Misuse(f"`memorise` takes a name and spells, like `{self.example}`, or else --same.")
        sittings = [self._sitting(world, find_actor(world, self.name))] if self.name else self._party(world)
        for sitting in sorted(sittings, key=lambda sitting: sitting.start + sitting.minutes):
            self._sit(world, sitting)
        minutes = max(sitting.minutes for sitting in sittings)
        return {"outcome": "interrupted" if self.interrupted else "memorised", "minutes": minutes}

    def _party(self, world: World) -> list[Memorising]:
        if not world.refereeing:
            raise Refusal("Only the referee memorises for the whole party; give your character's name.")
        sittings, excuses = [], []
        for caster in players(world):
            if caster.magic == "libellus" and slots(world, caster):
                try:
                    require_able(world, caster)
                    sittings.append(self._sitting(world, caster))
                except Refusal as excuse:
                    excuses.append(str(excuse))
                    world.tell(caster, "skipped", str(excuse))
        if not sittings:
            raise Refusal(" ".join(["No one can memorise the same again.", *excuses]))
        return sittings

    def _sitting(self, world: World, caster: Character) -> Memorising:
        require_way(world, caster, "libellus")
        memory = memory_of(world, caster)
        kept = [] if self.replace else memory.held
        spells = _missing(world, caster, memory.usual, kept) if self.same else find_spells(world, self.spells)
        start = free_from(world, caster)
        if memory.last_began is not None:
            if (allowed := memory.last_began + DAY) > max(world.now, start):
                world.forbid(f"{caster.name} can memorise once in 24 hours, so not before {world.when(allowed)}.")
            else:
                start = max(start, allowed)
        if not is_rested(world, caster, start):
            world.forbid(f"{caster.name} needs six hours of unbroken rest, ended within the last twelve; see `rest`.")
        new: list[Held] = []
        for spell in spells:
            new.append(self._hold(world, caster, spell, kept + new))
        return Memorising(caster, start, kept, new)

    def _hold(self, world: World, caster: Character, spell: Spell, held: list[Held]) -> Held:
        level = level_for(world, caster, spell)
        source = None if is_prayer(world, caster, spell) else learnt_page(world, caster, spell.name)
        if source:
            require_reading(world, caster, *source, level, self.aid_hours)
        elif not is_prayer(world, caster, spell):
            world.forbid(missing_page(caster, spell.name))
        slot = lowest_free_slot(world, caster, held, level)
        if not slot:
            wanted = f"slot of {ordinal(level)} level or higher for {spell.name}"
            if level > highest_slot(world, caster):
                world.forbid(f"{caster.name} has no {wanted}; it can be cast only as a `ritual`.")
            elif memory_of(world, caster).held and not self.replace:
                world.forbid(f"{caster.name} has no free {wanted}; --replace lets go of what is held.")
            else:
                world.forbid(f"{caster.name} has no free {wanted}; name fewer spells.")
            slot = level
        return Held(spell.name, slot, source[0].id, source[1].id) if source else Held(spell.name, slot)

    def _sit(self, world: World, sitting: Memorising) -> None:
        caster, hours = sitting.caster, count(sitting.minutes // HOUR, "hour")
        for each in sitting.new:
            if book := world.records.get(Book, each.book):
                touch(world, book, caster)
        occupy(world, [caster], sitting.start, sitting.minutes)
        if self.interrupted:
            world.tell(caster, "interrupted", f"{caster.name}'s memorising is broken off: {hours} lost.")
            return
        memory = memory_of(world, caster)
        memory.held = sitting.kept + sitting.new
        memory.usual = [each.spell for each in memory.held]
        memory.last_began = sitting.start
        spells = listed(tallied(each.spell for each in sitting.new))
        time = f"{hours} for a {ordinal(sitting.minutes // HOUR)}-level slot, done at {world.when(caster.free_at)}"
        text = f"{caster.name} memorises {spells}: {time}."
        gist = f"{caster.name} memorises {listed(tallied(name_for_all(world, each.spell) for each in sitting.new))}."
        world.tell(caster, "memorised", text, openly=gist, minutes=sitting.minutes)


def _missing(world: World, caster: Character, usual: list[str], held: list[Held]) -> list[Spell]:
    if not usual:
        raise Refusal(f"{caster.name} has not memorised before, so --same means nothing yet; name the spells.")
    missing = [spell for name in usual if (spell := catalogued(world, name))]
    for each in held:
        if (spell := catalogued(world, each.spell)) in missing:
            missing.remove(spell)
    if not missing:
        raise Refusal(f"{caster.name} still holds all the same spells, and has nothing to fill up.")
    return missing
