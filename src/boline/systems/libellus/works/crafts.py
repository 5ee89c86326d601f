"""Talismans, potions and curses."""

from typing import Annotated, Literal, get_args

from boline.common.lookup.things import find_thing, things_called
from boline.common.spell_lists import knows, level_for
from boline.errors import Refusal
from boline.plugin.commands import about
from boline.systems.libellus.facilities import room_for
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.products import Charge, LaidCurse, usual_name
from boline.systems.libellus.works.start import StartLaboratoryWork, Task, require_caster
from boline.text import ordinal
from boline.world.books import Book, missing_page
from boline.world.characters import Character
from boline.world.classes import highest_slot
from boline.world.spells import Spell
from boline.world.things import Form, Item, Thing, Trigger, aim_curse, require_holding
from boline.world.world import World

Talisman = Literal["parchment", "charm"]
Bearer = Literal["parchment", "tablet", "poppet", "object"]

_USUAL_BEARER: dict[Trigger, Form] = {"threshold": "tablet", "poppet": "poppet"}


class MakeTalisman(StartLaboratoryWork, frozen=True, kw_only=True):
    """Enchant one charge into a talisman, new or already held. Its spell will affect only its wearer."""

    usage = "make talisman NAME SPELL..."
    example = "make talisman Greta Shield --material parchment --name Ward --supplies 400"

    item: Annotated[str, about("The talisman's name, if not after its spell.", option="name")] = ""
    material: Annotated[Talisman, about("Parchment, the usual, needs a library; a charm, a laboratory.")] | None = None

    def task(self, world: World, worker: Character, spell: Spell) -> Task:
        _require_knowledge(world, worker, spell)
        name = self.item or usual_name("charm", spell.name)
        held = _vessel(world, worker, name, spell, (self.material,) if self.material else get_args(Talisman))
        form = held.form if held else self.material or "parchment"
        product = Charge(name=name, form=form, item=held.id if held else None)
        return Task(product=product, rows=("talisman",), facility=room_for(form), needs=held)


class MakePotion(StartLaboratoryWork, frozen=True, kw_only=True):
    """Brew one dose, which will work at the brewer's level."""

    usage = "make potion NAME SPELL..."
    example = "make potion Greta Invisibility --name Draught --supplies 500"

    item: Annotated[str, about("The potion's name, if not after its spell.", option="name")] = ""

    def task(self, world: World, worker: Character, spell: Spell) -> Task:
        _require_knowledge(world, worker, spell)
        if (level := level_for(world, worker, spell)) > highest_slot(world, worker):
            world.forbid(f"{worker.name} cannot brew {spell.name} before having a {ordinal(level)}-level slot for it.")
        name = self.item or usual_name("potion", spell.name)
        held = _vessel(world, worker, name, spell, ("potion",))
        product = Charge(name=name, form="potion", item=held.id if held else None)
        return Task(product=product, rows=("potion",), facility="laboratory")


class MakeCurse(StartLaboratoryWork, frozen=True, kw_only=True):
    """Lay one curse on a book or item in hand, or on a new tablet or poppet."""

    usage = "make curse NAME SPELL..."
    example = 'make curse Anselm "Bestow Curse" --on Psalter --trigger thief --supplies 1500'

    on: Annotated[str, about("The thing that bears it.", pick="thing")]
    trigger: Annotated[Trigger, about("What sets it off. A poppet must bear some part of its victim.")]
    victim: Annotated[str, about("The one person that it is for.")] = ""
    material: Annotated[Bearer, about("What a new bearer is made as.")] | None = None

    def task(self, world: World, worker: Character, spell: Spell) -> Task:
        _require_knowledge(world, worker, spell)
        if spell.name != world.base.curse and LibellusRules.of(world).curse_spells != "any":
            world.forbid(f"A curse holds {world.base.curse}, not {spell.name}; see `set libellus.curse-spells any`.")
        curse = aim_curse(world, spell.name, self.trigger, self.victim, worker.level, worker.id)
        new_form = self.material or _USUAL_BEARER.get(self.trigger)
        thing = None
        if new_form and not _held_called(world, worker, self.on):
            product = LaidCurse(curse=curse, name=self.on, form=new_form)
        else:
            thing = self._bearer(world, worker)
            form = thing.form if isinstance(thing, Item) else "parchment"
            product = LaidCurse(curse=curse, name=thing.name, form=form, thing=thing.id)
        return Task(product=product, rows=("talisman",), facility=room_for(product.form), needs=thing)

    def _bearer(self, world: World, worker: Character) -> Thing:
        try:
            thing = find_thing(world, self.on, worker)
        except Refusal as miss:
            raise Refusal(f"{miss} To curse something new, give its --material.") from None
        require_holding(world, worker, thing)
        return thing


def _require_knowledge(world: World, worker: Character, spell: Spell) -> None:
    require_caster(world, worker, "enchant anything")
    if not knows(world, worker, spell):
        world.forbid(missing_page(worker, spell.name))


def _held_called(world: World, worker: Character, name: str) -> Thing | None:
    kinds: tuple[type[Thing], ...] = (Item, Book)
    return next((thing for thing in things_called(world, name, *kinds) if thing.owner == worker.id), None)


def _vessel(world: World, worker: Character, name: str, spell: Spell, forms: tuple[str, ...]) -> Item | None:
    """The item in hand that a charge will be added to, if there is one of that name."""
    held = _held_called(world, worker, name)
    if not held:
        return None
    if not isinstance(held, Item) or held.form not in forms or held.unidentified:
        raise Refusal(f"{worker.name} already holds something else called {held.name}; choose another name.")
    if held.charges and held.spell != spell.name:
        raise Refusal(f"{held.name} holds {held.spell}, and can take only more of the same; choose another name.")
    require_holding(world, worker, held)
    return held
