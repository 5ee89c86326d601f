"""What follows when a book or an item comes into someone's hands, or leaves them."""

from boline.world.books import write_waiting
from boline.world.characters import Character
from boline.world.inbox import Proposal
from boline.world.things import Thing
from boline.world.works import works_of
from boline.world.world import World


def place(world: World, thing: Thing, owner: Character) -> None:
    """Put a thing that is new to the campaign in someone's hands."""
    thing.owner = owner.id
    world.tell(owner, "received", f"{owner.name} now holds {thing.name}.", thing=thing.name)
    received(world, owner)


def received(world: World, character: Character) -> None:
    """Nothing can be done with a thing before it arrives, but being handed one breaks no rest."""
    character.free_at = world.now
    write_waiting(world, character)


def parted(world: World, holder: Character, thing: Thing) -> None:
    """Only the referee interrupts a work, so the loss of what it needs is put as a question."""
    for work in works_of(world, holder):
        if work.due and thing.id in work.needs:
            fields = {"name": holder.name, "spell": work.spell, "scholar": work.scholar is not None}
            question = f"{holder.name} no longer has {thing.name}. Does that interrupt the {work.title}? Yes or no?"
            world.refer(question, holder, Proposal("interrupt", fields))
