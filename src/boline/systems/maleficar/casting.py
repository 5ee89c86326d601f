"""Casting with Cataclysm, and Casting the Bones."""

from itertools import pairwise
from typing import Annotated, Literal

from msgspec import structs

from boline.dice.notation import Row, parse, row_for
from boline.errors import Refusal
from boline.game.books.rules import open_at, readable_copy, require_reading
from boline.game.characters.health import hurt
from boline.game.characters.rules import find_actor, learning_of, require_voice
from boline.game.effects.rules import touch
from boline.game.spells.casting import fizzles
from boline.game.spells.rules import is_prayer, known_spells, knows, level_for
from boline.game.tables import table_in_force
from boline.plugin.commands import Action, Who, about
from boline.plugin.system import CastResult, Magic, MagicSystem, Pool, Ready, SpellFacts
from boline.systems.maleficar.rulebook import FAILED, FROM_MEMORY, MaleficarRules
from boline.systems.maleficar.state import Grasp, MaleficarState, Zone, maleficar_state, require_maleficar
from boline.text import join, listed, say
from boline.world import Book, Character, Spell, World
from boline.world.books import learnt_page
from boline.world.classes import spell_list
from boline.world.events import marked
from boline.world.spells import spell_called

_BONES_MEANINGS = {
    "works": "The spell works",
    "works-at-a-price": "The spell works, at a price",
    "fails": "The spell fails",
    "backlash": "The spell fails, and lashes back",
}
_QUESTIONS = {
    "works-at-a-price": "{}'s magic works at a price. What is the price?",
    "backlash": "{}'s magic lashes back. What does it do?",
}

_OWING = "owing for a failed study"
_HOW_CAST = dict.fromkeys(FROM_MEMORY, "from memory") | {"spontaneous": "at once, with no word or motion"}
_HOW_CAST_BRIEFLY = _HOW_CAST | {"spontaneous": "at will"}


class MaleficarMagic(Magic, kw_only=True):
    cataclysm: int


class MaleficarCasting(MagicSystem):
    name = learns_by = "maleficar"
    how_to_ready = say("is a Maleficar, who prepares nothing and needs only `cast`")
    how_to_learn = say("learns as a Maleficar, with `learn`, and has no other study or craft")
    failures = ("fizzled", "fails", "backlash")

    def ruled_table(self, world: World, name: str) -> tuple[str, list[Row]] | None:
        """Boline's own table for Casting the Bones comes from the rulebook."""
        if name != "bones":
            return None
        rules = MaleficarRules.of(world)
        dice, floors = parse(rules.bones_dice), sorted(rules.bones.floors.values())
        edges = [min(dice.least, floors[0] - 1), *floors, max(dice.most, floors[-1]) + 1]
        return dice.text, [Row(low, high - 1, rules.bones.read(low)) for low, high in pairwise(edges) if low < high]

    def admit(self, world: World, character: Character) -> None:
        if not spell_list(world, character):
            who = f"{character.name} is a {'' if character.level else 'level 0 '}{character.class_name}"
            world.forbid(say("A Maleficar is a spellcaster, and {}; choose another --magic or --learning.", who))

    def begin(self, world: World, character: Character) -> None:
        maleficar_state(world, character).fall_due(world)

    def retire(self, world: World, character: Character) -> None:
        # The grasps are kept, so that changing systems and back gives no second try at a spell.
        if state := world.records.get(MaleficarState, character.id):
            state.due = None

    end = retire

    def forget(self, world: World, character: Character, spell: Spell) -> bool:
        return maleficar_state(world, character).grasps.pop(spell.name, None) is not None

    def set_pool(self, world: World, character: Character, points: int) -> None:
        maleficar_state(world, character).cataclysm = points

    def ready_again(self, world: World, caster: Character) -> str:
        return f"{caster.name} has {maleficar_state(world, caster).cataclysm} Cataclysm, and needs to ready nothing."

    def cast(self, world: World, caster: Character, spell: Spell, source: Book | None) -> CastResult:
        """Pay the spell's cost in Cataclysm. Any of three causes means that the caster must Cast the Bones."""
        state, level = maleficar_state(world, caster), level_for(world, caster, spell)
        known = _castable(world, caster, spell, source)
        if not known or known.band != "spontaneous":
            require_voice(world, caster, "cast")
        grasp = known or Grasp()
        cost = grasp.cost(world, level)
        causes = {
            "reading a spell not yet learnt": not known,
            "being short of Cataclysm": cost > state.cataclysm,
            _OWING: state.owed,
        }
        penalty, left = state.owed, max(0, state.cataclysm - cost)
        state.owed, state.cataclysm = 0, left
        manner = _manner(world, grasp)
        text = f"{caster.name} casts {spell.name} {manner}: {grasp.cost_words(world, level)}, leaving {left}."
        public = f"{caster.name} casts {spell.name}."
        world.tell(caster, "cast", join("\n  ", [text, *grasp.demands()]), openly=public, spell=spell.name)
        outcome, page = "cast", None if source else learnt_page(world, caster, spell.name)
        if page and fizzles(world, caster, *(at.id for at in page)):
            outcome, state.owed = "fizzled", penalty
        elif any(causes.values()):
            outcome = cast_the_bones(world, caster, listed(cause for cause, holds in causes.items() if holds), penalty)
        return {"outcome": outcome, "cost": cost, "spell": spell.name}

    def cast_from_scroll(self, world: World, reader: Character) -> str:
        return _roll_owed_bones(world, reader) or "cast"

    def casts_at_will(self, world: World, caster: Character, spell: Spell) -> bool:
        return (_grasp(world, caster, spell) or Grasp()).band == "spontaneous"

    def after_casting(self, world: World, caster: Character, spell: Spell) -> str | None:
        grasp = _castable(world, caster, spell, None) or Grasp()
        text = f"{caster.name}'s {spell.name} is cast {_manner(world, grasp)}."
        world.tell(caster, "demands", join("\n  ", [text, *grasp.demands()]), spell=spell.name)
        return _roll_owed_bones(world, caster)

    def waste(self, world: World, caster: Character, spell: Spell, source: Book | None) -> int:
        state, level = maleficar_state(world, caster), level_for(world, caster, spell)
        grasp = _castable(world, caster, spell, source) or Grasp()
        state.cataclysm, cost = max(0, state.cataclysm - grasp.cost(world, level)), grasp.cost_words(world, level)
        world.tell(caster, "spent", f"It costs {caster.name} {cost}, leaving {state.cataclysm}.")
        return grasp.cost(world, level)

    def magic(self, world: World, character: Character) -> Magic:
        state, ready, bookless = maleficar_state(world, character), [], []
        for spell in known_spells(world, character):
            grasp, level = _grasp(world, character, spell) or Grasp(), level_for(world, character, spell)
            if grasp.band not in FROM_MEMORY and not _book_for(world, character, spell):
                bookless.append(spell.name)
                continue
            short = ", so Casts the Bones" if grasp.cost(world, level) > state.cataclysm else ""
            short = f"; Casts the Bones, at -{state.owed}" if state.owed else short
            note = f"{_HOW_CAST_BRIEFLY.get(grasp.band, 'book')}; costs {grasp.cost(world, level)}{short}"
            ready.append(Ready(spell=spell.name, level=level, note=note, demands=grasp.demands()))
        magic = MaleficarMagic(ready=ready, pool=Pool("Cataclysm", state.cataclysm), cataclysm=state.cataclysm)
        magic.notes += [f"Cannot be cast without the book: {listed(bookless)}."] if bookless else []
        _note_consequences(world, character, magic)
        return magic

    def add_to_sheet(self, world: World, character: Character, magic: Magic) -> None:
        for ready in magic.ready:
            grasp = _grasp(world, character, spell_called(world, ready.spell)) or Grasp()
            if grasp.band not in FROM_MEMORY:
                ready.demands.append(f"Needs the book and {MaleficarRules.of(world).delay}.")
            ready.demands += grasp.demands()
        for name, grasp in maleficar_state(world, character).grasps.items():
            lines = [] if any(each.spell == name for each in magic.ready) else grasp.demands()
            magic.notes += [say("{}. {}", name, line) for line in lines + grasp.without_cataclysm()]
        _note_consequences(world, character, magic)

    def spell_facts(self, world: World, character: Character, spell: Spell) -> SpellFacts:
        grasp = _grasp(world, character, spell) or maleficar_state(world, character).grasps.get(spell.name)
        level, pays = level_for(world, character, spell), character.magic == self.name
        facts = {**structs.asdict(grasp or Grasp()), "cost": (grasp or Grasp()).cost(world, level) if pays else None}
        if not grasp:
            to_come = ["The roll to learn it has not been made yet."] if character.learning == self.name else []
            return SpellFacts(facts | {"band": None}, to_come)
        rolled = "" if grasp.variance is None else f" (variance {grasp.variance:+})"
        lines = [f"Band {grasp.band}{rolled}: {MaleficarRules.of(world).meanings[grasp.band]}."]
        if grasp.band not in FAILED:
            lines += grasp.cost_lines(world, character, level)
            lines += dict.fromkeys(filter(None, [*grasp.demands(), grasp.affliction]))
        terms = [("Casting", MaleficarRules.of(world).meanings[grasp.band])]
        terms += [("Cost", grasp.cost_words(world, level))] if pays else []
        terms += [("Component", it.text) for it in grasp.components] + [("Ritual", it.text) for it in grasp.rituals]
        terms.append(("Complication", grasp.affliction))
        return SpellFacts(facts, lines, terms[:1] if grasp.band in FAILED else terms)

    def briefing(self, world: World) -> list[str]:
        zones = [zone for zone in world.records.all(Zone) if world.refereeing or zone.owner == world.viewer]
        return [marked(f"{zone.describe(world)}.", world.character(zone.owner).npc) for zone in zones]


HOOKS = MaleficarCasting()


def _grasp(world: World, caster: Character, spell: Spell) -> Grasp | None:
    """How a caster holds a spell, or None if the spell is not known."""
    if not knows(world, caster, spell):
        return None
    rolled = maleficar_state(world, caster).grasps.get(spell.name)
    if rolled and rolled.band not in FAILED:
        return rolled
    return Grasp(band="memory" if is_prayer(world, caster, spell) else "book")


def _manner(world: World, grasp: Grasp) -> str:
    return _HOW_CAST.get(grasp.band, f"from the book, taking {MaleficarRules.of(world).delay}")


def _note_consequences(world: World, character: Character, magic: Magic) -> None:
    """Put on a sheet what past studies have left behind: afflictions, spells lost for good, and Bones owed."""
    state = maleficar_state(world, character)
    magic.notes += [each.affliction for each in state.grasps.values() if each.complication not in (None, "side-effect")]
    failed = [name for name, grasp in state.grasps.items() if grasp.band in FAILED and name not in character.learnt]
    if failed and character.learning == "maleficar":
        magic.barred += failed
        magic.notes.append(f"Failed, and lost for good: {listed(failed)}.")
    if state.owed:
        magic.lapsing.append(f"The next casting must Cast the Bones, at -{state.owed}.")
        magic.notes.append(magic.lapsing[-1])


def _roll_owed_bones(world: World, caster: Character) -> str | None:
    state = maleficar_state(world, caster)
    penalty, state.owed = state.owed, 0
    return cast_the_bones(world, caster, _OWING, penalty) if penalty else None


def _book_for(world: World, caster: Character, spell: Spell) -> Book | None:
    """A book in hand from which a learnt spell can be cast."""
    if MaleficarRules.of(world).book == "any-copy":
        return readable_copy(world, caster, spell.name)
    learnt = learnt_page(world, caster, spell.name)
    return learnt[0] if learnt else None


def _castable(world: World, caster: Character, spell: Spell, source: Book | None) -> Grasp | None:
    """Check that a spell can be cast, and open the book if it needs one. Returns the grasp, if it is known."""
    known, own_only = _grasp(world, caster, spell), MaleficarRules.of(world).book == "own"
    if source:
        require_reading(world, caster, source, open_at(world, caster, source, spell.name))
    if known and known.band not in FROM_MEMORY and (own_only or not source):
        if book := _book_for(world, caster, spell):
            touch(world, book, caster)
        elif own_only:
            world.forbid(f"{caster.name} needs their own book with {spell.name} in it; see maleficar.book.")
        else:
            world.forbid(f"{caster.name} needs a book with {spell.name} in it; any readable copy will do.")
    if not known and spell.name in maleficar_state(world, caster).grasps:
        world.forbid(f"{caster.name} failed to learn {spell.name}, and can never cast it, even from a copy.")
    elif not known and not source:
        unknown = say("{} has not learnt {}; read it from a copy with --from", caster.name, spell.name)
        way = learning_of(world, caster).how_to_learn
        world.forbid(say("{}, or learn it first. {} {}.", unknown, caster.name, way))
    return known


def cast_the_bones(world: World, caster: Character, cause: str, penalty: int = 0) -> str:
    """Roll on the table for Casting the Bones, tell the result and return it."""
    table = table_in_force(world, "bones")
    total = world.dice.total(caster.roll("bones"), table.die)
    result = row_for(table.rows, total.value - penalty).text
    working = f"{total}, less {penalty} = {total.value - penalty}" if penalty else str(total)
    meaning = result.rstrip(".") if table.id else f"{_BONES_MEANINGS[result]} (Boline's own table)"
    public, why = f"{caster.name} Casts the Bones. {meaning}.", f", for {cause}" if cause else ""
    world.tell(caster, "bones", f"{public}\n  Rolled {working}{why}.", openly=public, outcome=result)
    if not table.id and result in _QUESTIONS:
        world.ask_referee(_QUESTIONS[result].format(caster.name), caster)
    return result


class CastBones(Action, frozen=True):
    """Cast the Bones without casting a spell, such as for a wound seen during a bloodless ritual."""

    usage = "bones NAME"
    example = "bones Vesna"
    phrase = "cast the Bones"
    players = True

    name: Who
    penalty: Annotated[int, about("Subtracted from the roll.", 0, 10_000)] = 0

    def play(self, world: World) -> dict[Literal["outcome"], str]:
        caster = find_actor(world, self.name)
        require_maleficar(world, caster)
        return {"outcome": cast_the_bones(world, caster, "", self.penalty)}


class Cut(Action, frozen=True):
    """Roll the blade for the ritual of the opened belly. The wound closes unless the damage is the most possible."""

    usage = "cut NAME"
    example = "cut Vesna --blade 1d4"
    phrase = "roll the blade"
    players = True

    name: Who
    blade: Annotated[str, about("The blade's damage dice.")] = "1d4"

    def play(self, world: World) -> dict[Literal["outcome"], Literal["closes", "remains"]]:
        caster = find_actor(world, self.name)
        require_maleficar(world, caster)
        if not 1 <= parse(self.blade).least <= parse(self.blade).most <= 100:
            raise Refusal(f"A blade does from 1 to 100 damage, and {self.blade} does not.")
        damage = world.dice.total(caster.roll("cut"), self.blade)
        if damage.value < parse(self.blade).most:
            world.tell(caster, "cut", f"{caster.name} cuts ({damage}), and the wound closes with the casting.")
            return {"outcome": "closes"}
        hurt(world, caster, damage.value, f" from a cut too deep to close ({damage})")
        return {"outcome": "remains"}
