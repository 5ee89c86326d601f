"""The Libellus as a magic system: memorising, casting, talismans, holy water, and the spells of a new level."""

from typing import Annotated, Literal, TypedDict, get_args

from boline.dice.source import Roll
from boline.errors import Refusal, TooSoon
from boline.game.books.rules import can_read_page
from boline.game.characters.rules import find_actor, require_learning, require_voice, saving_throw
from boline.game.spells.memorising import MemorisingSystem, memory_of
from boline.game.spells.rules import ability_for, find_spell, level_list, roll_spell, spells_still_to_gain
from boline.game.things.rules import seen_things
from boline.game.time.rules import free_from, occupy
from boline.game.works.rules import works_of
from boline.plugin.commands import Action, Who, about
from boline.plugin.system import Activation, CastResult
from boline.registry import system_of
from boline.systems.libellus.rulebook import LibellusRules
from boline.text import count, fold, listed, ordinal, say
from boline.world import Book, Character, Item, Page, Spell, World
from boline.world.books import has_learnt, has_tried, write_page
from boline.world.calendar import DAY, HOUR, LONGEST_YEAR, last_dawn, rules_of, weekday
from boline.world.characters import MAGIC_USER, Encumbrance
from boline.world.classes import highest_slot, is_prayer_list, list_for, prays, slots, spell_list
from boline.world.money import COIN
from boline.world.spells import catalogued, spell_called

GUESS = Roll("guess")
LOADS = get_args(Encumbrance)


class Libellus(MemorisingSystem):
    name = learns_by = "libellus"
    how_to_ready = say("follows the Libellus, and readies spells with `memorise`")
    how_to_learn = say("learns by the Libellus, with `study` or `research`")
    beyond_slots = say("; it can be cast only as a `ritual`")
    exact_slots = False

    def next_memorising(self, world: World, last_began: int) -> tuple[int, str]:
        hours = LibellusRules.of(world).memorising.hours_between
        return last_began + hours * HOUR, f"once in {count(hours, 'hour')}"

    def memorising_time(self, world: World, highest_slot: int) -> tuple[int, str]:
        return LibellusRules.of(world).memorising.minutes(highest_slot), f" for a {ordinal(highest_slot)}-level slot"

    def aid_hours(self, world: World, level: int) -> int:
        return level * LibellusRules.of(world).study.aid_hours

    def broken_off(self, world: World, caster: Character) -> None:
        if (rules := LibellusRules.of(world)).short_acts_curse:
            risk_curse(world, rules, caster, "memorising")

    def cast(self, world: World, caster: Character, spell: Spell, source: Book | None) -> CastResult:
        result = super().cast(world, caster, spell, source)
        if result["outcome"] == "cast":
            count_for_the_church(world, caster, spell)
        return result

    def require_conditions(self, world: World, caster: Character, spell: Spell) -> None:
        """Check the caster's voice, hands, holy symbol and load. These depend on the spell's list, not on the class."""
        require_voice(world, caster, "cast")
        prayer = is_prayer_list(world, list_for(world, caster, spell))
        if prayer and "holy-symbol" not in caster.gear:
            lack = f"{spell.name} is a prayer, and {caster.name} has no holy symbol"
            world.forbid(say("{}; see `character set --gear`.", lack))
        if not prayer and "hands-full" in caster.conditions:
            needs = f"{spell.name} needs both free of all but a staff, wand or consecrated blade"
            world.forbid(say("{}'s hands are full, and {}; see `character set --conditions`.", caster.name, needs))
        loads = LibellusRules.of(world).loads
        most = loads.cleric if prayer else loads.magic_user
        if LOADS.index(caster.encumbrance) > LOADS.index(most):
            reason = f"{caster.name}'s encumbrance is {caster.encumbrance}, and {spell.name} allows {most} at most"
            world.forbid(say("{}; see `character set --encumbrance`.", reason))

    def levels_off_list(self, world: World, character: Character) -> int | None:
        rules = LibellusRules.of(world)
        return rules.non_casters.levels_added if rules.lay_rituals and not spell_list(world, character) else None

    def starting_spells(self, world: World, character: Character) -> int | None:
        rules = LibellusRules.of(world).starting_spells
        return {"magic-user": rules.magic_user, "elf": rules.elf}.get(character.class_name)

    def gain_level(self, world: World, character: Character, spell_level: int | None) -> str | None:
        """Roll the new level's spells on the character's own list, at the highest level that has any left."""
        own, rules, gained = spell_list(world, character), LibellusRules.of(world).new_levels, list[str]()
        if not own or (prays(world, character) and character.level < rules.cleric_from):
            return None
        if spell_level and spell_level > highest_slot(world, character):
            lack = f"At level {character.level}, {character.name} has no slot for a level {spell_level} spell"
            world.forbid(say("{}; choose a lower --spell-level.", lack))
        if spell_level and not spells_still_to_gain(world, character, spell_level):
            raise Refusal(f"{character.name} has nothing left to learn at spell level {spell_level}; choose another.")
        for level in [spell_level] if spell_level else sorted(slots(world, character), reverse=True):
            while len(gained) < rules.spells and spells_still_to_gain(world, character, level):
                gained.append(spell := roll_spell(world, character, level))
                names = level_list(world, own, level)
                working = f"d{len(names)} {names.index(spell) + 1} on the {ordinal(level)}-level list"
                text = f"{character.name} gains {spell} ({working}), {write_page(world, character, spell)}."
                world.tell(character, "learnt", text, openly=f"{character.name} gains {spell}.", spell=spell)
                advice = say("If there was none, call it insight, or `forget` it.")
                world.tell_referee("level", say("That supposes time to research {}. {}", spell, advice), character)
        return listed(gained) if gained else None

    def book_enters(self, world: World, book: Book) -> None:
        """Give every page its chance of a fault for each copying behind the book."""
        for _ in range(book.copies):
            for page in book.pages:
                roll = Roll("fault").of(f"{page.spell}, in {book.name}")
                page.faulty |= world.dice.within(roll, LibellusRules.of(world).copy_fault)[0]

    def retire(self, world: World, character: Character) -> None:
        from boline.systems.libellus.facilities import Retainer

        for retainer in world.records.all(Retainer, owner=character.id):
            retainer.leave(world)

    def guess_secrets(self, world: World, character: Character) -> None:
        for book in seen_things(world, Book):
            if not book.is_open_to(character.id):
                book.pages = []  # even their number is a secret, and rolling for each would shift all later dice
            for number, page in enumerate(book.pages, 1):
                if not can_read_page(character, page):
                    page.spell = unknown_spell(world, character, f"page {number} of {book.name}").name
                if not (page.exposed or has_learnt(character, page)):
                    page.faulty = world.dice.within(GUESS, fault_chance(world, character, page))[0]
        for work in works_of(world, character):
            work.guess_secrets(world)

    def activate(self, world: World, user: Character, item: Item, ally: Character) -> Activation:
        """A spellcaster can always wake a talisman. Anyone else must save against magic."""
        require_voice(world, user, "wake a talisman, which needs a voice", gestures=False)
        if ally is not user and not spell_list(world, user):
            world.forbid(f"Only a spellcaster can work a talisman for another; give {item.name} to {ally.name}.")
        wakes = bool(spell_list(world, user))
        if not wakes:
            wakes, working = saving_throw(world, user).roll(world.dice, user.roll("save").of(f"waking {item.name}"))
            verdict = "it wakes" if wakes else "nothing happens, and nothing is spent; try again next round"
            world.tell(user, "save", f"{user.name} concentrates on {item.name}. {working}: {verdict}.")
        level = caster_level(world, LibellusRules.of(world), user)
        return Activation(works=wakes, level=level, manner=", standing still for a round")

    def notes_on(self, world: World, character: Character) -> list[str]:
        from boline.systems.libellus.facilities import facility_notes

        return facility_notes(world, character)

    def secrets(self, world: World, character: Character) -> list[str]:
        tally = [f"{what} x{times}" for what, times in sorted(memory_of(world, character).tally.items())]
        return [f"Castings that might interest the Church: {', '.join(tally)}."] if tally else []


HOOKS = Libellus()


def caster_level(world: World, rules: LibellusRules, character: Character) -> int:
    """The level at which a ritual or a talisman works. A character who is no spellcaster counts as lower."""
    lay = rules.non_casters
    return character.level if spell_list(world, character) else max(lay.least_level, character.level // lay.divisor)


def count_for_the_church(world: World, caster: Character, spell: Spell) -> None:
    """Tally a cleric's casting of anything but a first-level spell of the cleric's own list."""
    on_list = list_for(world, caster, spell)
    if prays(world, caster) and (on_list, spell.levels[on_list]) != (spell_list(world, caster), 1):
        tally, heading = memory_of(world, caster).tally, f"{on_list} level {spell.levels[on_list]}"
        tally[heading] = tally.get(heading, 0) + 1


def risk_curse(world: World, rules: LibellusRules, worker: Character, operation: str, **facts: str) -> None:
    """Roll in secret for the curse that a failed operation may bring."""
    cursed, rolled = world.dice.within(worker.secret_roll("curse"), rules.curse_chance)
    working = f"Curse roll, d100 {rolled} against {rules.curse_chance}%"
    if cursed:
        world.tell_referee("curse", f"{working}: the failure brings a curse.", worker, **facts)
        world.ask_referee(f"{worker.name}'s failed {operation} brings a curse of your devising. What is it?", worker)
    else:
        world.tell_referee("spared", f"{working}: no curse follows.", worker)


def require_caster_or_lay_rituals(world: World, character: Character) -> None:
    if not spell_list(world, character) and not LibellusRules.of(world).lay_rituals:
        remedy = say("the referee can allow it with `set libellus.lay-rituals on`")
        world.forbid(say("{} is no spellcaster; {}.", character.name, remedy))


def unknown_spell(world: World, reader: Character, name: str) -> Spell:
    """A made-up spell of a random level, for a page that has not been read."""
    level = world.dice.die(GUESS, max(1, highest_slot(world, reader)))
    levels = {spell_list(world, reader) or MAGIC_USER: level}
    return catalogued(world, name) or world.records.add(Spell(name=name, levels=levels))


def fault_chance(world: World, reader: Character, page: Page) -> int:
    """The percent chance that a page is faulty, as far as the reader knows. A failed study makes it likelier."""
    usual = LibellusRules.of(world).copy_fault
    if not (usual and has_tried(reader, page)):
        return usual
    save = saving_throw(world, reader, modifier=ability_for(world, reader, spell_called(world, page.spell))[1])
    missed = sum(not save.passes(face) for face in range(1, 21)) / 20
    return round(100 * usual / (usual + (100 - usual) * missed))


class HolyWaterResult(TypedDict):
    outcome: Literal["blessed", "failed", "interrupted"]
    minutes: int


class MakeHolyWater(Action, frozen=True):
    """Bless one vial. It needs a Catholic with Bless ready, in a church or sacristy on a Sunday."""

    usage = "make holy-water NAME"
    example = "make holy-water Anselm"
    players = True
    failures = {"failed": "The Bless fails."}

    name: Who
    interrupted: Annotated[bool, about("It is interrupted: the time and the coins are spent for nothing.")] = False

    def play(self, world: World) -> HolyWaterResult:
        priest, rules = find_actor(world, self.name), LibellusRules.of(world)
        require_learning(world, priest, "libellus")
        if "catholic" not in fold(priest.faith).split():
            faith = f"{priest.name}'s faith is {priest.faith or 'not set'}"
            world.forbid(say("Only a Catholic blesses holy water, and {}; see `character set --faith`.", faith))
        start, bless = _start_on_sunday(world, priest), find_spell(world, "Bless")
        was_ready = _is_ready(world, priest, bless)
        if not was_ready:
            world.forbid(f"{priest.name} has no Bless ready to cast over the vial; memorise or prepare one first.")
        HOOKS.require_conditions(world, priest, bless)
        world.pay(priest, rules.holy_water.cost * COIN, "the rite of holy water")
        occupy(world, [priest], start, minutes := rules.holy_water.hours * HOUR)
        if self.interrupted or (was_ready and not _casts_bless(world, priest, bless)):
            outcome: Literal["interrupted", "failed"] = "interrupted" if self.interrupted else "failed"
            how = "is broken off, and fails" if self.interrupted else "fails, for want of its Bless"
            world.tell(priest, outcome, f"{priest.name}'s blessing {how}.")
            if rules.short_acts_curse:
                risk_curse(world, rules, priest, "blessing of holy water")
            return {"outcome": outcome, "minutes": minutes}
        held = (item for item in world.records.all(Item, owner=priest.id) if not item.unidentified)
        water = next((item for item in held if item.form == "holy-water" and not priest.has_left(item)), None)
        water = water or world.records.add(Item(name="Holy water", owner=priest.id, form="holy-water"))
        water.charges.append(priest.level)
        vials = count(len(water.charges), "vial")
        text = f"After {count(rules.holy_water.hours, 'hour')} in church, {priest.name} has {vials} of holy water."
        world.tell(priest, "made", f"{text} What stays in the font is holy only there.", openly=text)
        return {"outcome": "blessed", "minutes": minutes}


def _start_on_sunday(world: World, priest: Character) -> int:
    """When the blessing begins: when the priest was last free, if that was on a Sunday, and otherwise now."""
    start, calendar = free_from(world, priest), world.settings.calendar
    sunday = rules_of(calendar).sunday
    if weekday(start, calendar) != sunday:
        start = world.now
    if (today := weekday(start, calendar) or world.date(start)) != sunday:
        called = "" if sunday == "Sunday" else f" ({sunday}, in this calendar)"
        reason = say("Holy water is blessed on a Sunday{}, and this is {}; `wait` until then.", called, today)
        dawns = (last_dawn(world.now) + days * DAY for days in range(1, LONGEST_YEAR))
        dawn = next((each for each in dawns if weekday(each, calendar) == sunday), None)
        world.forbid(TooSoon(reason, dawn) if dawn else reason)
    return start


def _is_ready(world: World, priest: Character, bless: Spell) -> bool:
    return any(each.spell == bless.name for each in system_of(world, priest).magic(world, priest).ready)


def _casts_bless(world: World, priest: Character, bless: Spell) -> bool:
    """Cast Bless over the vial. By now a fleeting one may have expired, and one from a scholar's copy may fizzle."""
    system = system_of(world, priest)
    return _is_ready(world, priest, bless) and system.cast(world, priest, bless, None)["outcome"] not in system.failures
