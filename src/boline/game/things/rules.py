"""Finding a book, an item or a piece of gear, and what follows when one changes hands."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal, TypeVar, cast

from msgspec import structs

from boline.dice.source import EVERYONE
from boline.errors import Refusal
from boline.game.characters.rules import players
from boline.game.effects.rules import touch
from boline.game.names import addresses, pick, whole_names
from boline.game.works.rules import ask_if_interrupted, works_of
from boline.plugin.commands import about
from boline.registry import REGISTRY, systems_in_play
from boline.text import alike, fold, listed, say
from boline.world import Book, Character, Item, Thing, World
from boline.world.books import write_waiting
from boline.world.things import charges_words, require_identified

T = TypeVar("T", bound=Thing)
THINGS: tuple[type[Thing], ...] = (Book, Item)
DIVISIBLE = ("potion", "holy-water")

Verb = Literal["gives", "sells", "steals"]
Doses = Annotated[int, about("Only this many of its doses or vials.", 1, 999)]


def kinds_of_gear(world: World) -> list[str]:
    systems = map(REGISTRY.hooks, systems_in_play(world))
    return list(dict.fromkeys(gear for hooks in systems for gear in hooks.gear(world)))


def find_gear(world: World, names: Iterable[str], owner: Character) -> list[str]:
    """The kinds of gear that were typed. A character can keep gear that the house rules no longer list."""
    kinds, found = kinds_of_gear(world), []
    for name in names:
        if not (gear := alike(name, kinds) or alike(name, owner.gear)):
            raise Refusal(f'Gear is {listed(kinds, "or")}, not "{name}"; a house rule can add more.')
        found.append(gear)
    return list(dict.fromkeys(found))


def _in_sight(world: World, things: Iterable[T]) -> list[T]:
    if world.refereeing:
        return list(things)
    readers = players(world) if world.viewer == EVERYONE else [world.character(world.viewer)]
    return [it for it in things if readers and all(it.owner == each.id or it.id in each.shown for each in readers)]


def seen_things(world: World, *kinds: type[T]) -> list[T]:
    if world.viewer <= EVERYONE:
        return _in_sight(world, (thing for kind in kinds for thing in world.records.all(kind)))
    held = [thing for kind in kinds for thing in world.records.all(kind, owner=world.viewer)]
    shown = (world.records.get(kind, id) for kind in kinds for id in world.character(world.viewer).shown)
    return held + [thing for thing in shown if thing and thing.owner != world.viewer]


def named_things(world: World, *kinds: type[T]) -> list[tuple[str, T]]:
    """The things in sight, each with its name in a command. Books and items that share a name are numbered together."""
    things = sorted(seen_things(world, *THINGS), key=lambda thing: thing.id)
    named = list(zip(addresses([thing.name for thing in things]), things, strict=True))
    return [(name, thing) for kind in kinds for name, thing in named if isinstance(thing, kind)]


def things_called(world: World, name: str, kinds: Iterable[type[T]]) -> list[T]:
    return _in_sight(world, (thing for kind in kinds for thing in world.records.all(kind, name=name)))


def _find(world: World, name: str, holders: Iterable[Character | None], kind: str, *types: type[T]) -> T:
    """Things can share a name, since refusing a player's choice of name would tell of a hidden namesake.

    What these holders have is preferred, and only its name can be shortened.
    """
    known, ids = partial(seen_things, world, *types), {holder.id for holder in holders if holder}

    def called(words: str) -> list[T]:
        if name in world.numbered:
            return [thing for thing in known() if thing.id == world.numbered[name]]
        return cast("list[T]", sorted(things_called(world, words, THINGS), key=lambda thing: thing.id))

    found = pick(world, name, kind, known, called=called, likely=lambda: [[it for it in known() if it.owner in ids]])
    if "#" in name:
        world.numbered[name] = found.id
    return found


def find_book(world: World, name: str, holder: Character | None = None) -> Book:
    return _find(world, name, [holder], "book", Book)


def find_item(world: World, name: str, holder: Character | None = None) -> Item:
    return _find(world, name, [holder], "item", Item)


def find_thing(world: World, name: str, *holders: Character | None) -> Thing:
    return _find(world, name, holders, "thing", *THINGS)


def find_things(world: World, names: Iterable[str], *holders: Character) -> list[Thing]:
    names = whole_names(names, partial(things_called, world, kinds=THINGS))
    return [find_thing(world, name, *holders) for name in names]


def thing_by_id(world: World, id: int | None) -> Thing | None:
    return world.records.get(Book, id) or world.records.get(Item, id)


def place(world: World, thing: Thing, owner: Character) -> None:
    """Put a thing that is new to the campaign in someone's hands."""
    thing.owner = owner.id
    world.tell(owner, "received", f"{owner.name} now holds {thing.name}.", thing=thing.name)
    received(world, owner)
    _pour_together(world, thing, owner)


def received(world: World, character: Character) -> None:
    """Follow up a thing's arrival. No act with it can start earlier than now, but no rest is broken."""
    character.free_at = max(character.free_at, world.now)
    write_waiting(world, character)


def parted(world: World, holder: Character, thing: Thing) -> None:
    """Ask the referee about any long work that needs a thing which its holder has just lost."""
    for work in works_of(world, holder):
        if thing.id in work.needs:
            ask_if_interrupted(world, work, f"{holder.name} no longer has {thing.name}.")


def release_belongings(world: World, character: Character) -> None:
    """When a character is removed, the books and items stay, held by no one. The character's other records go."""
    for belonging in world.records.owned_by(character.id):
        if isinstance(belonging, Thing):
            belonging.owner = None
        else:
            world.records.remove(belonging)


def portion(world: World, thing: Thing, doses: int | None) -> Thing:
    """Pour some doses into a new item with the same holder, or else return the whole. A curse stays in the bottle."""
    if doses is None:
        return thing
    if not isinstance(thing, Item) or thing.form not in DIVISIBLE:
        raise Refusal(say("Only a potion or holy water can be divided; leave out --doses for {}.", thing.name))
    if not world.refereeing:
        require_identified(world, thing)
    if doses > len(thing.charges):
        raise Refusal(f"{thing.name} has {charges_words(thing.form, len(thing.charges))}, and not {doses}.")
    if doses == len(thing.charges):
        return thing
    part = world.records.add(structs.replace(thing, charges=thing.charges[:doses], curses=[]))
    del thing.charges[:doses]
    if (holder := world.records.get(Character, thing.owner)) and holder.has_left(thing):
        holder.left.append(part.id)
    return part


def called(thing: Thing, *, part: bool) -> str:
    """What a message calls a thing, or a `part` that was poured from it."""
    if part and isinstance(thing, Item) and not thing.unidentified:
        return f"{charges_words(thing.form, len(thing.charges))} of {thing.name}"
    return f"some of {thing.name}" if part else thing.name


def hand_over(world: World, thing: Thing, taker: Character | None, verb: Verb = "gives", *, part: bool = False) -> None:
    """Give a thing to a new holder, or to no one, and tell both. A `part` is a portion that was just poured out."""
    holder, what = world.records.get(Character, thing.owner), called(thing, part=part)
    stolen = verb == "steals"
    # An NPC never counts as at home: NPCs are met anywhere, and are seldom made to `depart`.
    at_home = holder and (holder.has_left(thing) or not (holder.abroad or holder.npc))
    for each in filter(None, [holder, taker]):
        each.left = [id for id in each.left if id != thing.id]
    thing.owner, thing.stolen = taker.id if taker else None, thing.stolen or stolen
    thing.sold = False
    # Neither learns who the other is, unless it is a gift between people whom the players know.
    if holder and taker and not (stolen or holder.hidden or taker.hidden):
        gift = f"{what} passes from {holder.name}" if holder.dead else f"{holder.name} {verb} {what}"
        thing.note_use(world, taker)
        world.tell([taker, holder], "received", f"{gift} to {taker.name}.", openly=True, thing=thing.name)
    else:
        if holder:
            loses = "parts with" if part else "no longer has"
            world.tell(holder, "parted", f"{holder.name} {loses} {what}.", thing=thing.name)
        if taker:
            gets = "steals" if stolen else "now holds"
            world.tell(taker, "received", f"{taker.name} {gets} {what}.", thing=thing.name)
    if holder:
        parted(world, holder, thing)
    if taker and taker.abroad and at_home and not stolen:
        taker.left.append(thing.id)
        world.tell(taker, "received", f"{thing.name} waits at home for {taker.name}.", thing=thing.name)
    elif taker:
        touch(world, thing, taker, "steals" if stolen else "handles")
        received(world, taker)
    if part and taker:
        _pour_together(world, thing, taker)
    elif part:
        world.records.remove(thing)  # doses that are given to no one are gone


def _pour_together(world: World, item: Thing, holder: Character) -> None:
    """Pour doses that have just arrived into the same potion or holy water, if their holder already has some."""
    if not isinstance(item, Item) or item.form not in DIVISIBLE or item.unidentified:
        return

    def traits(each: Item) -> tuple[object, ...]:
        return fold(each.name), each.form, each.spell, each.stolen, each.unidentified, holder.has_left(each)

    alike = [it for it in world.records.all(Item, owner=holder.id) if it is not item and traits(it) == traits(item)]
    if alike:
        alike[0].charges += item.charges
        alike[0].note = "\n".join(dict.fromkeys(filter(None, [alike[0].note, item.note])))
        world.records.remove(item)
