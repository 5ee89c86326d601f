"""What follows when a book or an item comes into someone's hands, or leaves them."""

from boline.common.curses import touch
from boline.common.works import question_work, works_of
from boline.world.books import write_waiting
from boline.world.characters import Character
from boline.world.things import Thing
from boline.world.world import World


def place(world: World, thing: Thing, owner: Character) -> None:
    """Put a thing that is new to the campaign in someone's hands."""
    thing.owner = owner.id
    world.tell(owner, "received", f"{owner.name} now holds {thing.name}.", thing=thing.name)
    received(world, owner)


def received(world: World, character: Character) -> None:
    """Nothing can be done with a thing before it arrives, but being handed one breaks no rest."""
    character.free_at = max(character.free_at, world.now)
    write_waiting(world, character)


def parted(world: World, holder: Character, thing: Thing) -> None:
    for work in works_of(world, holder):
        if thing.id in work.needs:
            question_work(world, work, f"{holder.name} no longer has {thing.name}.")


def hand_over(world: World, thing: Thing, taker: Character | None, *, stolen: bool = False) -> None:
    holder = world.records.get(Character, thing.owner)
    stays = bool(holder and taker and taker.abroad and not stolen and _is_at_home(holder, thing))
    for each in filter(None, [holder, taker]):
        each.left = [id for id in each.left if id != thing.id]
    thing.owner, thing.stolen = taker.id if taker else None, thing.stolen or stolen
    # Neither learns who the other is, unless it is a gift between people whom the players know.
    if holder and taker and not (stolen or holder.hidden or taker.hidden):
        gift = f"{thing.name} passes from {holder.name}" if holder.dead else f"{holder.name} gives {thing.name}"
        world.tell([taker, holder], "received", f"{gift} to {taker.name}.", openly=not thing.covert, thing=thing.name)
    else:
        if holder:
            world.tell(holder, "parted", f"{holder.name} no longer has {thing.name}.", thing=thing.name)
        if taker:
            verb = "steals" if stolen else "now holds"
            world.tell(taker, "received", f"{taker.name} {verb} {thing.name}.", thing=thing.name)
    if holder:
        parted(world, holder, thing)
    if taker and stays:
        taker.left.append(thing.id)
        world.tell(taker, "received", f"{thing.name} waits at home for {taker.name}.", thing=thing.name)
    elif taker:
        touch(world, thing, taker, "steals" if stolen else "handles")
        received(world, taker)


def _is_at_home(holder: Character, thing: Thing) -> bool:
    """The referee's own characters are met anywhere, and seldom made to `depart`."""
    return holder.has_left(thing) or not (holder.abroad or holder.npc)
