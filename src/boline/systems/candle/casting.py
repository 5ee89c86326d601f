"""Book and Candle as a magic system: holding and casting the spells that rites have prepared."""

from boline.errors import Refusal
from boline.game.characters.rules import learning_of, require_voice
from boline.game.spells.casting import fizzles
from boline.game.spells.rules import level_for
from boline.plugin.system import CastResult, Magic, MagicSystem, MorningPlan, Ready, slots_in_use
from boline.systems.candle.rulebook import CandleRules
from boline.systems.candle.stars import known_stars, stars_notes
from boline.systems.candle.state import Kit, Prepared, UsualRite, candle_state, trappings_of
from boline.text import listed, say
from boline.world import Book, Character, Spell, World
from boline.world.books import learnt_page
from boline.world.calendar import DAY
from boline.world.classes import class_table, is_arcane, slots


class CandleMagic(Magic, kw_only=True):
    locked: list[str]
    kit: Kit | None
    stock: dict[str, int]
    trappings: dict[str, int]
    """The trappings that the wizard carries, each with its bonus."""
    stars_unread: bool
    """Whether the stars count, and today's are still to be read."""


class BookAndCandle(MagicSystem):
    name = "candle"
    learns_by = "libellus"
    how_to_ready = say("follows Book and Candle, and readies spells with `prepare`")
    failures = ("fizzled", "failed", "backlash")

    def admit(self, world: World, character: Character) -> None:
        if not is_arcane(world, class_table(world, character.class_name).spell_list):
            who = f"{character.name} is a {character.class_name}"
            world.forbid(say("Book and Candle is for magic-users, and {}; choose --magic vancian.", who))

    def gear(self, world: World) -> list[str]:
        return list(CandleRules.of(world).trappings)

    def cast(self, world: World, caster: Character, spell: Spell, source: Book | None) -> CastResult:
        held = _spend(world, caster, spell, source)
        if not learning_of(world, caster).casts_at_will(world, caster, spell):
            require_voice(world, caster, "cast")
        fizzled = held and fizzles(world, caster, held.book, held.page)
        if not fizzled:
            text = f"{caster.name} casts {spell.name}, at level {caster.level}."
            world.tell(caster, "cast", text, openly=True, spell=spell.name)
        self.used_other_magic(world, caster)
        return {"outcome": "fizzled" if fizzled else "cast", "spell": spell.name}

    def waste(self, world: World, caster: Character, spell: Spell, source: Book | None) -> None:
        _spend(world, caster, spell, source)
        self.used_other_magic(world, caster)

    def hold(self, world: World, caster: Character, spells: list[Spell]) -> None:
        held, free_slots = [], slots(world, caster)
        for spell in spells:
            level, source = level_for(world, caster, spell), learnt_page(world, caster, spell.name)
            free_slots[level] = free_slots.get(level, 0) - 1
            if free_slots[level] < 0:
                world.forbid(f"{caster.name} has no slot left for {spell.name}; name fewer spells.")
            held.append(Prepared(spell.name, level, None, *(at.id for at in source or ())))
        state = candle_state(world, caster)
        state.set_held(held)
        before = {each.spell: each for each in state.usual}
        usual = [before.get(each.spell) or UsualRite(each.spell, each.level) for each in held]
        state.usual = usual or state.usual

    def ready_again(self, world: World, caster: Character) -> MorningPlan | str:
        from boline.systems.candle.prepare import Prepare

        if (dawn := self.ready_from(world, caster)) > world.now:
            wait = f"{caster.name}'s new day begins at {world.when(dawn)}"
            world.forbid(say("{}; until then, `prepare --same` does what it can.", wait))
        return Prepare(caster.name, same=True).again(world, caster)

    def ready_from(self, world: World, caster: Character) -> int:
        state = candle_state(world, caster)
        day = state.day_of(world.now)
        return day.dawn + DAY if state.wanting() and (day.spent or day.locked) else world.now

    def refit(self, world: World, character: Character) -> list[str]:
        state, free_slots = candle_state(world, character), slots(world, character)
        highest, kept, lost = max(free_slots, default=0), list[Prepared](), list[Prepared]()
        for each in state.held:
            if each.until is None:
                free_slots[each.level] = free_slots.get(each.level, 0) - 1
            fits = free_slots[each.level] >= 0 if each.until is None else each.level <= highest
            (kept if fits else lost).append(each)
        state.set_held(kept)
        return [each.spell for each in sorted(lost, key=lambda each: -each.level)]

    def drop(self, world: World, caster: Character, spell: Spell) -> None:
        if not candle_state(world, caster).release(spell.name):
            raise Refusal(f"{caster.name} has no {spell.name} ready, so there is nothing to drop.")

    def used_other_magic(self, world: World, character: Character) -> None:
        candle_state(world, character).lose_fleeting(world, "other magic was used first")

    def magic(self, world: World, character: Character) -> Magic:
        state = candle_state(world, character)
        ready: dict[tuple[str, int | None], Ready] = {}
        for each in sorted(state.held, key=lambda each: (each.until is None, each.until)):
            note = "" if each.until is None else f"fleeting, good through {world.when(each.until)}"
            slotted = not note and any(spell == each.spell and until for spell, until in ready)
            alike = Ready(spell=each.spell, level=each.level, count=0, note=note, slotted=slotted)
            ready.setdefault((each.spell, each.until), alike).count += 1
        in_slots = [(each.level, each.spell) for each in state.held if each.until is None]
        day = state.day_of(world.now)
        notes = {"Failed today, and locked until dawn": day.locked and listed(day.locked), "Kit": state.kit}
        notes["In stock"] = state.stock_words() if state.stock else ""
        return CandleMagic(
            ready=list(ready.values()),
            prepared=[each.spell for each in state.held],
            slots=slots_in_use(slots(world, character), in_slots, day.spent),
            notes=[f"{label}: {words}." for label, words in notes.items() if words],
            lapsing=[f"{each.spell} is {each.note}" for each in ready.values() if each.note],
            wanting=[each.spell for each in state.wanting()],
            locked=day.locked,
            kit=state.kit,
            stock=state.stock,
            trappings=trappings_of(world, character),
            stars_unread=known_stars(world, world.now) is None,
        )

    def briefing(self, world: World) -> list[str]:
        return stars_notes(world)


def _spend(world: World, caster: Character, spell: Spell, source: Book | None) -> Prepared | None:
    """Take a spell out to cast it, and count it against the day. Returns None if it is not ready, but is allowed."""
    if source:
        raise Refusal(say("{} does not cast from a book; `prepare` the spell first.", caster.name))
    state = candle_state(world, caster)
    held = state.release(spell.name)
    if not held:
        world.forbid(say("{} has no {} ready; `prepare` it first.", caster.name, spell.name))
    day = state.day = state.day_of(world.now)
    day.cast.append(held.level if held else level_for(world, caster, spell))
    if held and held.until is None:
        day.spent.append(held.level)
    return held


HOOKS = BookAndCandle()
