"""Casting a spell by the caster's own system, or from a scroll. No post has scrolls, so those rules are Boline's."""

from typing import Annotated, Any, Literal, cast, get_args, get_origin

from msgspec import defstruct, field, structs

from boline.errors import Refusal
from boline.game.characters.rules import find_actor, learning_of, require_voice, systems_of
from boline.game.effects.rules import Whom, find_targets, take_effect, touch, warn_of_typos
from boline.game.spells.rules import find_spell, held_by, read_by, seen_spell
from boline.game.things.rules import find_thing
from boline.game.time.rules import end_overlap, mark_active
from boline.plugin.commands import Action, Command, SpellName, Who, about
from boline.plugin.fields import build, fields_of
from boline.plugin.system import CastResult
from boline.registry import REGISTRY, system_of
from boline.text import comma_parts, listed, say, tallied
from boline.world import Book, Character, Item, Spell, World
from boline.world.classes import spell_list
from boline.world.things import require_holding, require_identified, spend

Source = Annotated[str, about("A scroll to read it from, or a book, if the caster casts from books.", pick="thing")]


def fizzles(world: World, caster: Character, book_id: int | None, page_id: int | None) -> bool:
    """Whether a casting fails because its page is faulty. An unproven copy is tested at its first casting."""
    book = world.records.get(Book, book_id)
    page = next((page for page in book.pages if page.id == page_id), None) if book else None
    if not page:
        return False
    if page.slip:
        slipped, face = world.dice.within(caster.roll("error").of(page.spell), page.slip)
        verdict = "the copy has an error" if slipped else "the copy is true"
        text = f"First casting from an unproven copy: d100 {face} against {page.slip}%, {verdict}."
        world.tell(caster, "proof", text)
        page.slip = 0
        page.exposed |= slipped
        page.faulty |= slipped
    if page.exposed:
        if others := [id for id in caster.learnt.pop(page.spell, []) if id != page.id]:
            caster.learnt[page.spell] = others
        text = f"{caster.name}'s {page.spell} fizzles"
        world.tell(caster, "fizzled", f"{text}: its page is faulty.", openly=f"{text}.")
    return page.exposed


def read_scroll(
    world: World, reader: Character, scroll: Item, name: str, on: tuple[str, ...], *, disrupted: bool = False
) -> tuple[str, int, str]:
    """Cast one of a scroll's spells. Return the spell, the level at which it works, and the outcome."""
    if scroll.form != "scroll":
        raise Refusal(say("{} is not a book or scroll; `use` it instead.", scroll.name))
    require_holding(world, reader, scroll)
    if not spell_list(world, reader):
        world.forbid(say("{} is no spellcaster, and cannot read a scroll; `give` it to one who is.", reader.name))
    require_voice(world, reader, "read a scroll aloud")
    require_identified(world, scroll)
    spell, targets = _spell_on_scroll(world, scroll, name), find_targets(world, on)
    level = max(reader.level, *scroll.charges)
    mark_active(world, reader)
    end_overlap(world, reader)
    touch(world, scroll, reader)
    scroll.unidentified = False
    spend(world, scroll, spell.name)
    rest = f"it still holds {listed(tallied(scroll.spells))}" if scroll.spells else "the scroll is used up"
    gist = f"{reader.name} reads {spell.name} from {scroll.name}{', but is disrupted' if disrupted else ''}"
    text = f"{gist}; {rest}." if disrupted else f"{gist}, at level {level}; {rest}."
    world.tell(reader, "disrupted" if disrupted else "used", text, openly=f"{gist}.", spell=spell.name)
    outcomes = ["disrupted"] if disrupted else [it.cast_from_scroll(world, reader) for it in systems_of(world, reader)]
    outcome = next((each for each in outcomes if each != "cast"), "cast")
    if not disrupted and _takes_effect(world, reader, outcome):
        take_effect(world, reader, spell, level, targets)
        warn_of_typos(world, targets)
    system_of(world, reader).used_other_magic(world, reader)
    return spell.name, level, outcome


def _takes_effect(world: World, caster: Character, outcome: str) -> bool:
    return not any(outcome in system.failures for system in systems_of(world, caster))


def _spell_on_scroll(world: World, scroll: Item, name: str) -> Spell:
    held = list(dict.fromkeys(scroll.spells))
    if not name and len(held) != 1:
        raise Refusal(say("{} holds {}; say which spell, with --spell.", scroll.name, listed(held)))
    spell = find_spell(world, name or held[0], [held])
    if spell.name not in held:
        raise Refusal(f"{scroll.name} holds {listed(held)}, and not {spell.name}.")
    return spell


class Cast(Action, frozen=True):
    """Cast a spell."""

    usage = "cast NAME SPELL..."
    example = 'cast Greta Sleep --on "the guards"'
    players = True
    spreads = ("power", "caster_level", "cost")

    name: Who
    spell: SpellName
    source: Source = field(default="", name="from")
    disrupted: Annotated[bool, about("The caster is hit or thwarted: the spell is spent, and does nothing.")] = False
    on: Whom = ()
    slotted: Annotated[bool, about("Spend the slot's copy of the spell, and lose any temporary copy.")] = False

    def play(self, world: World) -> CastResult:
        caster = find_actor(world, self.name)
        typed, on = self._spell_and_targets(world)
        thing = find_thing(world, self.source, caster) if self.source else None
        options = self._options(world, caster, from_scroll=isinstance(thing, Item))
        if isinstance(thing, Item):
            name, _, outcome = read_scroll(world, caster, thing, typed, on, disrupted=self.disrupted)
            return {"outcome": outcome, "spell": name}
        source = thing if isinstance(thing, Book) else None
        spell = find_spell(world, typed, read_by(world, caster, source) if source else held_by(world, caster))
        system = system_of(world, caster)
        mark_active(world, caster)
        end_overlap(world, caster)
        if self.slotted:
            system.used_other_magic(world, caster)
        if not self.disrupted:
            result = system.cast(world, caster, spell, source, **options)
            if caster.learning != caster.magic and _takes_effect(world, caster, result["outcome"]):
                changed = learning_of(world, caster).after_casting(world, caster, spell)
                result["outcome"] = changed or result["outcome"]
            if _takes_effect(world, caster, result["outcome"]):
                targets = find_targets(world, on)
                take_effect(world, caster, spell, result.get("caster_level", caster.level), targets)
                warn_of_typos(world, targets)
            return result
        text = f"{caster.name}'s casting of {spell.name} is disrupted."
        world.tell(caster, "disrupted", text, openly=True, spell=spell.name)
        result = {"outcome": "disrupted", "spell": spell.name}
        wanted = type(system).waste.__kwdefaults__ or {}
        cost = system.waste(world, caster, spell, source, **{key: options[key] for key in options if key in wanted})
        return result if cost is None else {**result, "cost": cost}

    def _options(self, world: World, caster: Character, *, from_scroll: bool) -> dict[str, Any]:
        """The options that were given for the caster's system, checked by its own bounds. Any others are refused."""
        options = {}
        for each in fields_of(type(self))[len(Cast.__struct_fields__) :]:
            if (value := getattr(self, each.key)) is not None:
                own = system_of(world, caster).options
                if from_scroll or each.key not in own.__struct_fields__:
                    magic = "A scroll" if from_scroll else f"{caster.name}'s magic"
                    raise Refusal(say("{} takes no {}; leave it out.", magic, each.label))
                options[each.key] = getattr(build(own, {each.key: value}), each.key)
        return options

    def _spell_and_targets(self, world: World) -> tuple[str, tuple[str, ...]]:
        """Read "Sleep on the guards" as a spell and its targets, but "Walk on Water" as just a spell."""
        spell, _, whom = self.spell.rpartition(" on ")
        if self.on or not spell or seen_spell(world, self.spell):
            return self.spell, self.on
        return spell, comma_parts(whom)


class Drop(Action, frozen=True):
    """Give up a ready spell without casting it."""

    usage = "drop NAME SPELL..."
    example = "drop Greta Light"
    players = True
    suggests = "ready"

    name: Who
    spell: SpellName

    def play(self, world: World) -> dict[Literal["spell"], str]:
        caster = find_actor(world, self.name)
        spell = find_spell(world, self.spell, held_by(world, caster))
        system_of(world, caster).drop(world, caster, spell)
        world.tell(caster, "dropped", f"{caster.name} lets {spell.name} go uncast.", spell=spell.name)
        return {"spell": spell.name}


def make_command(name: str) -> type[Command]:
    """`drop`, or `cast` with the options of all the systems that are loaded."""
    if name == "drop":
        return Drop
    hints: dict[str, Any] = {}
    for system in REGISTRY.outside_hooks():
        for option in structs.fields(system.options):
            # Where two systems use one name, only its type is kept. The caster's own system checks the bounds.
            is_shared = option.name in hints and get_origin(option.type) is Annotated
            hints[option.name] = get_args(option.type)[0] if is_shared else option.type
    if not hints:
        return Cast
    added = [(key, hint | None, None) for key, hint in hints.items()]
    return cast("type[Command]", defstruct("Cast", added, bases=(Cast,), namespace={"__doc__": Cast.__doc__}))
