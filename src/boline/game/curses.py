"""Curses in play: placing them, setting them off, and making them known."""

from typing import Annotated, ClassVar, Literal, TypedDict

from boline.errors import Refusal
from boline.game.characters.rules import find_character
from boline.game.effects.rules import Effect, touch
from boline.game.spells.rules import find_spell
from boline.game.things.rules import find_thing
from boline.plugin.commands import Action, Edit, ThingName, Who, about
from boline.text import count
from boline.world import Character, Thing, World
from boline.world.things import Contact, Trigger, aim_curse


class OnThing(Edit, frozen=True):
    thing: ThingName

    def cursed_thing(self, world: World) -> Thing:
        thing = find_thing(world, self.thing)
        if not thing.curses:
            raise Refusal(f"{thing.name} bears no curse.")
        return thing


class PlaceCurse(OnThing, frozen=True):
    """Lay a ready-made curse, in secret, on a book or an item."""

    usage = "curse place THING"
    example = "curse place Picatrix --trigger thief --level 7"
    phrase = "place a curse on {thing}"

    trigger: Annotated[Trigger, about("What sets it off.")] = "handler"
    spell: Annotated[str, about("The spell; Bestow Curse if not given.", pick="spell")] = ""
    victim: Annotated[str, about("The one person that it is for.")] = ""
    level: Annotated[int, about("Its maker's level.", 1, 36)] = 5
    charges: Annotated[int, about("How many victims it can strike.", 1, 99)] = 1

    def play(self, world: World) -> dict[Literal["thing"], str]:
        thing = find_thing(world, self.thing)
        spell = find_spell(world, self.spell or world.base.curse).name
        laid = [aim_curse(world, spell, self.trigger, self.victim, self.level, None) for _ in range(self.charges)]
        thing.curses += laid
        world.tell_referee("cursed", f"{thing.name} bears {count(self.charges, 'charge')} of {laid[0]}.")
        return {"thing": thing.name}


class RevealCurse(OnThing, frozen=True):
    """Reveal a book's or item's curses to everyone who can see it, and to their victims."""

    usage = "curse reveal THING"
    example = "curse reveal Picatrix"
    phrase = "reveal the curse on {thing}"

    def play(self, world: World) -> dict[Literal["thing"], str]:
        thing = self.cursed_thing(world)
        world.tell_referee("revealed", f"The curses on {thing.name} are now known to all who see it.")
        for curse in thing.curses:
            curse.revealed = True
            if victim := world.records.get(Character, curse.struck):
                world.tell(victim, "revealed", f"{victim.name} was struck by {curse.spell}, from {thing.name}.")
        for effect in _effects_from(world, thing):
            effect.known_to = [target.id for target in effect.on if target.id]
        if holder := world.records.get(Character, thing.owner):
            world.tell(holder, "revealed", f"{holder.name} learns that a curse was laid on {thing.name}.")
        return {"thing": thing.name}


class LiftCurse(OnThing, frozen=True):
    """End a book's or item's curses, including any that have struck. Only victims who knew are told."""

    usage = "curse lift THING"
    example = "curse lift Picatrix"
    phrase = "lift the curse on {thing}"

    waiting: Annotated[bool, about("End only the curses that have not yet struck.")] = False

    def play(self, world: World) -> dict[Literal["thing"], str]:
        thing = self.cursed_thing(world)
        for effect in [] if self.waiting else _effects_from(world, thing):
            effect.fall_due(world)
        for curse in thing.curses:
            curse.lifted = curse.struck is None
        world.tell_referee("lifted", f"No curse waits on {thing.name} now.")
        return {"thing": thing.name}


class CurseContact(TypedDict):
    struck: bool
    outcome: Literal["struck", "unharmed"]


class Handle(Action, frozen=True):
    """Touch a book or item without taking it, which may set off a curse."""

    usage = "handle NAME THING..."
    example = "handle Jost Picatrix"
    contact: ClassVar[Contact] = "handles"

    name: Who
    thing: ThingName

    def play(self, world: World) -> CurseContact:
        return expose(world, find_thing(world, self.thing), find_character(world, self.name), self.contact)


class Cross(Handle, frozen=True):
    """Cross the place where a curse tablet is buried."""

    usage = "cross NAME THING..."
    example = 'cross Jost "Lead tablet"'
    contact = "crosses"


def expose(world: World, thing: Thing, character: Character, contact: Contact) -> CurseContact:
    struck = touch(world, thing, character, contact)
    if not struck:
        world.tell_referee("unharmed", f"No curse on {thing.name} strikes {character.name}.", character)
    return {"struck": struck, "outcome": "struck" if struck else "unharmed"}


def _effects_from(world: World, thing: Thing) -> list[Effect]:
    return [effect for effect in world.records.all(Effect) if effect.source == thing.id]
