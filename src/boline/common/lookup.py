"""From a name as typed to the thing itself, among only what the viewer knows of.

What is hidden and what does not exist get the same refusal, and suggestions come from the same short list.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import takewhile
from typing import TypeVar

from boline.common.reading import makes_out, open_at
from boline.common.short_names import is_initials, names_begun, nearest_by_word, spells_meant
from boline.common.spell_lists import known_spells
from boline.common.works import works_of
from boline.dice.source import EVERYONE
from boline.errors import Refusal
from boline.plugin.system import registry_of, system_of
from boline.text import count, fold, listed, nearest, suggestion
from boline.world.books import Book, Page, books_of
from boline.world.characters import Character
from boline.world.records import Named
from boline.world.spells import Spell, catalogue, catalogued, spell_called
from boline.world.things import Item, Thing
from boline.world.world import World

T = TypeVar("T", bound=Thing)
N = TypeVar("N", bound=Named)

MOST_WORDS_IN_A_SPELL = 8
MOST_OFFERED = 5
SLIP = 0.8
"""How like a name some words must be, to be taken for that name misspelt."""

Likely = Callable[[], Iterable[list[str]]]
"""Lists of spells that a short name may stand for, the likeliest first. An exact name never needs them."""


def require_findable(name: str) -> None:
    """A new name must be one that can be typed in a list, where "none" stands for nothing."""
    if fold(name) in ("", "none"):
        raise Refusal(f'"{name}" will not do as a name; choose another.')


def _by_part(name: str, records: Iterable[N]) -> list[N]:
    """Those whose names have these whole words in them, as "Old Tomáš" has "tomas"."""
    wanted = f" {fold(name)} "
    return [record for record in records if wanted in f" {fold(record.name)} "] if wanted.strip() else []


def _the_only(name: str, meant: list[N]) -> N:
    if len(meant) > 1:
        names = [each.name for each in meant[:MOST_OFFERED]] + ["others"] * (len(meant) > MOST_OFFERED)
        raise Refusal(f'"{name}" could be {listed(names, "or")}; give more of the name, in quotes.')
    return meant[0]


def seen_characters(world: World, name: str | None = None) -> list[Character]:
    every = world.records.all(Character, name=name)
    return [each for each in every if world.refereeing or not each.hidden or each.id == world.viewer]


def players(world: World) -> list[Character]:
    return [each for each in world.records.all(Character) if each.has_player]


def find_character(world: World, name: str, *, whole: bool = False) -> Character:
    """A clear beginning will do, unless a slip would cost so much that `whole` words are wanted."""
    if found := seen_characters(world, name):
        return found[0]
    seen = {each.name: each for each in seen_characters(world)}
    begun = [] if whole else [seen[each] for each in names_begun(name, seen)]
    if meant := _by_part(name, seen.values()) or begun:
        return _the_only(name, meant)
    raise Refusal(f'No character is called "{name}".{suggestion(name, seen)}')


def find_characters(world: World, names: Iterable[str]) -> list[Character]:
    return list({character.id: character for character in (find_character(world, name) for name in names)}.values())


def find_own(world: World, name: str) -> Character:
    """A character whose sheet the viewer may read."""
    character = find_character(world, name)
    require_own(world, character)
    return character


def require_own(world: World, character: Character) -> None:
    if not world.refereeing and character.id != world.viewer:
        raise Refusal(f"That is for {character.name}'s own player, or the referee.")


def find_actor(world: World, name: str) -> Character:
    """A character for whom the viewer may act, and who is able to."""
    character = find_own(world, name)
    require_able(world, character)
    return character


def find_owner(world: World, name: str) -> Character:
    """A character whose purse, rooms and works the viewer may manage: for the referee, even a dead one."""
    return find_character(world, name) if world.refereeing else find_actor(world, name)


def require_able(world: World, character: Character) -> None:
    if character.retired:
        state = "is dead" if character.dead else "has retired"
        world.forbid(f"{character.name} {state}; the referee can bring a character back with `retire --back`.")
    elif character.hp <= 0:
        world.forbid(f"{character.name} is at {character.hp} hit points, and can do nothing; see `heal`.")


def kinds_of_gear(world: World) -> list[str]:
    return [gear for hooks in registry_of(world).all_hooks() for gear in hooks.gear(world)]


def find_gear(world: World, names: Iterable[str], owner: Character) -> list[str]:
    """What a character already has can be kept, even if a house rule no longer names it."""
    kinds, found = kinds_of_gear(world), {fold(name).replace(" ", "-"): name for name in names}
    for gear, name in found.items():
        if gear not in kinds and gear not in owner.gear:
            raise Refusal(f'Gear is {listed(kinds, "or")}, not "{name}"; a house rule can add more.')
    return list(found)


def _in_sight(world: World, things: Iterable[T]) -> list[T]:
    if world.refereeing:
        return list(things)
    readers = players(world) if world.viewer == EVERYONE else [world.character(world.viewer)]
    return [
        thing
        for thing in things
        if readers and all(thing.owner == reader.id or thing.id in reader.shown for reader in readers)
    ]


def seen_things(world: World, *kinds: type[T]) -> list[T]:
    if world.viewer <= EVERYONE:
        return _in_sight(world, (thing for kind in kinds for thing in world.records.all(kind)))
    held = [thing for kind in kinds for thing in world.records.all(kind, owner=world.viewer)]
    shown = (world.records.get(kind, id) for kind in kinds for id in world.character(world.viewer).shown)
    return held + [thing for thing in shown if thing and thing.owner != world.viewer]


def things_called(world: World, name: str, *kinds: type[T]) -> list[T]:
    return _in_sight(world, (thing for kind in kinds for thing in world.records.all(kind, name=name)))


def _find(world: World, name: str, holders: Iterable[Character | None], noun: str, *kinds: type[T]) -> T:
    """Things can share a name, since refusing a player's choice of name would tell of a hidden namesake."""
    found, ids = things_called(world, name, *kinds), {holder.id for holder in holders if holder}
    stem, _, number = name.rpartition("#")
    if not found and number.isdecimal() and len(number) < 5 and int(number):
        found = things_called(world, stem, *kinds)[int(number) - 1 :][:1]
    if not found and (meant := _by_part(name, seen_things(world, *kinds))):
        return _the_only(name, [thing for thing in meant if thing.owner in ids] or meant)
    if not found:
        raise Refusal(f'No {noun} is called "{name}".{suggestion(name, (t.name for t in seen_things(world, *kinds)))}')
    held = [thing for thing in found if thing.owner in ids]
    if len(held or found) > 1:
        raise Refusal(
            f'{len(found)} things are called "{name}"; say "{name}#1" for the oldest, "{name}#2" for the next.'
        )
    return (held or found)[0]


def find_book(world: World, name: str, holder: Character | None = None) -> Book:
    return _find(world, name, [holder], "book", Book)


def find_item(world: World, name: str, holder: Character | None = None) -> Item:
    return _find(world, name, [holder], "item", Item)


def find_thing(world: World, name: str, *holders: Character | None) -> Thing:
    kinds: tuple[type[Thing], ...] = (Book, Item)
    return _find(world, name, holders, "book or item", *kinds)


def thing_by_id(world: World, id: int | None) -> Thing | None:
    return world.records.get(Book, id) or world.records.get(Item, id)


def spells_about(world: World, character: Character) -> list[str]:
    """Every spell that a character has learnt, holds ready or is working on."""
    working = [spell for work in works_of(world, character) for spell in work.known_as()]
    return [
        *character.learnt,
        *character.unwritten,
        *system_of(world, character).magic(world, character).prepared,
        *working,
    ]


def users_of(world: World, spell: str) -> list[str]:
    """The names of all the books, items and characters that have anything to do with a spell."""
    books, items = world.records.all(Book), world.records.all(Item)
    users = [book.name for book in books if book.page(spell)] + [item.name for item in items if spell in item.contents]
    users += [thing.name for thing in (*books, *items) if any(curse.spell == spell for curse in thing.curses)]
    for character in world.records.all(Character):
        in_work = [name for work in works_of(world, character) for name in work.spells()]
        if spell in [*spells_about(world, character), *in_work]:
            users.append(character.name)
    return users


def _spells_met(world: World) -> set[str]:
    if world.viewer == EVERYONE:
        return set()
    viewer = world.character(world.viewer)
    books = [book for book in seen_things(world, Book) if book.is_open_to(viewer.id)]
    return {
        *spells_about(world, viewer),
        *(page.spell for book in books for page in book.pages if makes_out(viewer, page)),
        *(spell for item in seen_things(world, Item) if not item.unidentified for spell in item.contents),
    }


def _heard_of(world: World, spells: list[Spell]) -> list[Spell]:
    if world.refereeing or all(spell.open for spell in spells):
        return spells
    met = _spells_met(world)
    return [spell for spell in spells if spell.open or world.viewer in spell.leave or spell.name in met]


def seen_spells(world: World) -> list[Spell]:
    return _heard_of(world, catalogue(world))


def seen_spell(world: World, name: str) -> Spell | None:
    spell = catalogued(world, name)
    return spell if spell and _heard_of(world, [spell]) else None


def known_to(world: World, character: Character) -> Likely:
    def lists() -> Iterator[list[str]]:
        yield [spell.name for spell in known_spells(world, character)]
        yield [name for name in spells_about(world, character) if seen_spell(world, name)]
        yield from _on_pages(world, character, books_of(world, character))

    return lists


def held_by(world: World, caster: Character, source: Book | None = None) -> Likely:
    def lists() -> Iterator[list[str]]:
        yield [each.spell for each in system_of(world, caster).magic(world, caster).ready]
        yield from known_to(world, caster)()

    return read_by(world, caster, source) if source else lists


def read_by(world: World, reader: Character, book: Book | None = None) -> Likely:
    """The pages of one book, or else those still to be learnt in any of the reader's."""

    def lists() -> Iterator[list[str]]:
        for names in _on_pages(world, reader, [book] if book else books_of(world, reader)):
            yield [name for name in names if book or name not in reader.learnt]
        yield from known_to(world, reader)()

    return lists


def _on_pages(world: World, reader: Character, books: list[Book]) -> Iterator[list[str]]:
    """What the reader makes out comes first, so that a short name means the same to the player and the referee."""
    yield [page.spell for book in books if book.is_open_to(reader.id) for page in book.pages if makes_out(reader, page)]
    if world.refereeing:
        yield [page.spell for book in books for page in book.pages]


def _short_for(name: str, likely: Likely) -> list[str]:
    return next(filter(None, (spells_meant(name, names) for names in likely())), [])


def find_spell(world: World, name: str, likely: Likely = tuple) -> Spell:
    if spell := seen_spell(world, name):
        return spell
    if name.casefold() == "read magic":
        raise Refusal("There is no Read Magic in these rules: spellbooks are written in natural languages.")
    if meant := _short_for(name, likely):
        spells = [spell_called(world, each) for each in meant]
        # A reverse often has its spell's initials, and at any table CLW is the cure.
        normal = [spell for spell in spells if not (spell.reverse_of in meant and is_initials(name, spell.name))]
        return _the_only(name, normal or spells)
    own, every = [each for names in likely() for each in names], [spell.name for spell in seen_spells(world)]
    # One of the character's own is offered first, unless this is plainly another spell misspelt.
    plainly = not nearest(name, own, SLIP) and nearest(name, every, SLIP)
    near = "" if plainly else nearest(name, own) or nearest_by_word(name, own)
    hint = f" Did you mean {near}?" if near else suggestion(name, every)
    first = name.partition(" ")[0]
    if split := [each for each in _by_part(first, seen_characters(world)) if " " in each.name]:
        hint += f" Put quotes round {split[0].name}, or give just one word of that name."
    raise Refusal(f'No spell is called "{name}".{hint}')


def find_pages(world: World, reader: Character, book: Book, names: Iterable[str]) -> list[Page]:
    """Pages of an open book, each by its spell or by its number: 2, or "page 2"."""
    pages, spells = [], []
    for name in names:
        if not (numbered := re.fullmatch(r"(?:pages? ?|#)?([0-9]{1,9})?", fold(name))):
            spells.append(name)
        elif numbered[1]:
            if not 1 <= int(numbered[1]) <= len(book.pages):
                raise Refusal(f"{book.name} has {count(len(book.pages), 'page')}, and so no page {numbered[1]}.")
            pages.append(book.pages[int(numbered[1]) - 1])
    pages += [
        open_at(world, reader, book, spell.name) for spell in find_spells(world, spells, read_by(world, reader, book))
    ]
    return list({page.id: page for page in pages}.values())


def _length_of_name(world: World, parts: list[str], likely: Likely) -> int:
    """How many of these parts make the first spell's name."""

    def is_spell(part: str) -> bool:
        return seen_spell(world, part) is not None

    for length in range(len(parts), 1, -1):
        words, apart = " ".join(parts[:length]), all(map(is_spell, parts[:length]))
        joined = seen_spell(world, words)
        # "Fire" and "Shield" are two spells, if there are both; "Light" and "Continual" never are.
        if (joined and "," in joined.name) or (not apart and (joined or _short_for(words, likely))):
            return length
    # A misspelt name is refused whole, so that the right one can be suggested.
    strays = list(takewhile(lambda part: " " not in part and not is_spell(part), parts))
    if strays[1:] and _short_for(parts[0], likely):
        own = [each for names in likely() for each in names]
        return 2 if not _short_for(parts[1], likely) and nearest(" ".join(strays[:2]), own, SLIP) else 1
    return len(strays) or 1


def find_spells(world: World, names: Iterable[str], likely: Likely = tuple) -> list[Spell]:
    """Spells from a list in which names may have come apart, at a comma or for want of quotes."""
    parts, spells, lists = list(names), [], cache(lambda: list(likely()))
    while parts:
        length = _length_of_name(world, parts[:MOST_WORDS_IN_A_SPELL], lists)
        spells.append(find_spell(world, " ".join(parts[:length]), lists))
        del parts[:length]
    return spells
