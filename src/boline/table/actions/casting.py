"""Casting, by whichever way the caster follows."""

from typing import Annotated

from msgspec import field

from boline.world.action import Action, Result, SpellName, Who, about
from boline.world.lookup import find_actor, find_book, find_spell
from boline.world.schedule import stir
from boline.world.world import World


class Cast(Action, frozen=True):
    """Cast a spell."""

    usage = "cast NAME SPELL..."
    example = "cast Greta Sleep"
    players = True

    name: Who
    spell: SpellName
    source: Annotated[str, about("The book that a Maleficar reads from.", pick="book")] = field(default="", name="from")

    def play(self, world: World) -> Result:
        caster = find_actor(world, self.name)
        source = find_book(world, self.source, caster) if self.source else None
        spell = find_spell(world, self.spell)
        stir(world, caster)
        return world.way(caster).cast(world, caster, spell, source)


class Drop(Action, frozen=True):
    """Give up a held spell, or lose it to a disrupted casting."""

    usage = "drop NAME SPELL..."
    example = "drop Greta Light"
    players = True

    name: Who
    spell: SpellName

    def play(self, world: World) -> Result:
        caster, spell = find_actor(world, self.name), find_spell(world, self.spell)
        world.way(caster).drop(world, caster, spell)
        world.tell(caster, "dropped", f"{caster.name} lets {spell.name} go uncast.", spell=spell.name)
        return {"spell": spell.name}
