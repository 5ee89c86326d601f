"""What a spell is to one character (its list, its level and its card), and finding a spell or a page by name."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import takewhile

from msgspec import Struct, structs

from boline.dice.source import EVERYONE
from boline.errors import Refusal, UnknownName
from boline.game.books.rules import can_read_page, open_at
from boline.game.characters.rules import learning_of, seen_characters
from boline.game.effects.rules import extent_for
from boline.game.names import BY_WORD, IN_FULL, INITIALS, MOST_WORDS_IN_A_NAME, TYPO_LIKENESS, matching, pick
from boline.game.rulebook import Common
from boline.game.things.rules import seen_things
from boline.game.works.rules import works_of
from boline.plugin.rulebook import BegunWork
from boline.registry import system_of
from boline.text import count, fold, indented, nearest
from boline.world import Book, Character, Item, Page, Spell, World
from boline.world.books import books_of
from boline.world.classes import is_prayer_list, list_for, prays, spell_list
from boline.world.events import marked
from boline.world.measures import worked_duration, worked_range
from boline.world.spells import catalogue, catalogued, extent_of, levels_words, rulebook_list, spell_called

MOST_WORDS_FROM_A_PLAYER = 150
"""Each word may be part of a short name, and those are slow to look for."""
Likely = Iterable[list[str]]
"""Groups of spells that a short name may stand for, the likeliest first. They are only read if a name is not exact."""


def level_list(world: World, on_list: str, level: int) -> list[str]:
    """The spells of one level of a list, without reversed forms, in the order of their numbers for rolling."""
    printed = rulebook_list(world.settings.base, on_list, level)
    of_level = (spell for spell in catalogue(world) if spell.levels.get(on_list) == level)
    names = [spell.name for spell in of_level if spell.open and not spell.reverse_of]
    return [name for name in dict.fromkeys([*printed, *names]) if name in names]


def spells_still_to_gain(world: World, character: Character, level: int) -> dict[int, str]:
    """The spells of one level of a character's own list that the character lacks, by their number on the list."""
    return {
        number: name
        for number, name in enumerate(level_list(world, spell_list(world, character), level), 1)
        if name not in character.unwritten and not knows(world, character, spell_called(world, name))
    }


def roll_spell(world: World, character: Character, level: int) -> str:
    """Roll on a character's own list, re-rolling spells already known."""
    sides = len(level_list(world, spell_list(world, character), level))
    lacking = spells_still_to_gain(world, character, level)
    return lacking[world.dice.among(character.roll("spell"), sides, lacking)]


def level_for(world: World, character: Character, spell: Spell, work: BegunWork | None = None) -> int:
    """The spell's level for this character. A spell from another list counts as some levels higher."""
    own = spell_list(world, character)
    if own in spell.levels:
        return spell.levels[own]
    more = learning_of(world, character).levels_off_list(world, character)
    usual = Common.of(world, work).other_list if own else 0
    return min(spell.levels.values()) + (usual if more is None else more)


def ability_for(world: World, character: Character, spell: Spell) -> tuple[str, int]:
    """The ability that works on a spell, and its modifier."""
    if is_prayer_list(world, list_for(world, character, spell)):
        return "WIS", world.base.modifier(character.wisdom)
    return "INT", world.base.modifier(character.intelligence)


def is_prayer(world: World, character: Character, spell: Spell) -> bool:
    """Whether it is one of the spells that a cleric knows and readies without any book."""
    level = spell.levels.get(spell_list(world, character)) if spell.open and prays(world, character) else None
    return level is not None and level <= system_of(world, character).bookless_level(world, character)


def knows(world: World, character: Character, spell: Spell) -> bool:
    return spell.name in character.learnt or is_prayer(world, character, spell)


def known_spells(world: World, character: Character) -> list[Spell]:
    prayers = [it for it in catalogue(world) if is_prayer(world, character, it)] if prays(world, character) else []
    known = {spell.name: spell for spell in [*prayers, *(spell_called(world, name) for name in character.learnt)]}
    return sorted(known.values(), key=lambda spell: (level_for(world, character, spell), spell.name))


class SpellView(Struct, kw_only=True):
    name: str
    levels: dict[str, int]
    reverse_of: str
    range: str
    duration: str
    page: int | None
    """Its page in the base game's rulebook."""
    description: str
    rulebook: bool

    def lines(self) -> list[str]:
        named = {"Reverse of": self.reverse_of, "Range": self.range, "Duration": self.duration, "Page": self.page}
        details = [f"{label}: {value}" for label, value in named.items() if value]
        details += [self.description, marked(self.note) if isinstance(self, SpellTruth) else ""]
        return [f"{self.name} ({levels_words(self.levels)})", *indented(filter(None, details))]


class SpellTruth(SpellView, kw_only=True):
    note: str


def spell_view(world: World, spell: Spell, caster: Character | None = None, on_list: str = "") -> SpellView:
    """If a caster is given, the range and duration are worked out for that caster's level."""
    extent = extent_for(world, caster, spell) if caster else extent_of(world, spell, on_list)
    caster = caster if caster and system_of(world, caster).fixed_level else None
    view = SpellView(
        name=spell.name,
        levels=spell.levels,
        reverse_of=spell.reverse_of,
        range=worked_range(extent.range, caster.level) if caster else extent.range,
        duration=worked_duration(extent.duration, caster.level) if caster else extent.duration,
        page=extent.page,
        description=spell.description,
        rulebook=spell.open,
    )
    return SpellTruth(**structs.asdict(view), note=spell.note) if world.refereeing else view


def spells_about(world: World, character: Character) -> list[str]:
    """Every spell that a character has learnt, holds ready or is working on."""
    working = [spell for work in works_of(world, character) for spell in work.known_as()]
    prepared = system_of(world, character).magic(world, character).prepared
    return [*character.learnt, *character.unwritten, *prepared, *working]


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
    """The spells that the viewing player has come across, on the sheet or in books and items in sight."""
    if world.viewer == EVERYONE:
        return set()
    viewer = world.character(world.viewer)
    books = [book for book in seen_things(world, Book) if book.is_open_to(viewer.id)]
    return {
        *spells_about(world, viewer),
        *(page.spell for book in books for page in book.pages if can_read_page(viewer, page)),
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
    yield [spell.name for spell in known_spells(world, character)]
    yield [name for name in spells_about(world, character) if seen_spell(world, name)]
    yield from _on_pages(world, character, books_of(world, character))


def held_by(world: World, caster: Character) -> Likely:
    yield [each.spell for each in system_of(world, caster).magic(world, caster).ready]
    yield from known_to(world, caster)


def read_by(world: World, reader: Character, book: Book | None = None) -> Likely:
    """The spells in one book, or else those that the reader has yet to learn from any book in hand."""
    for names in _on_pages(world, reader, [book] if book else books_of(world, reader)):
        yield [name for name in names if book or name not in reader.learnt]
    yield from known_to(world, reader)


def _on_pages(world: World, reader: Character, books: list[Book]) -> Likely:
    """Pages that the reader can read come first, so that a short name means the same to the player and the referee."""
    open_books = [book for book in books if book.is_open_to(reader.id)]
    yield [page.spell for book in open_books for page in book.pages if can_read_page(reader, page)]
    if world.refereeing:
        yield [page.spell for book in books for page in book.pages]


def find_spell(world: World, name: str, likely: Likely = ()) -> Spell:
    """Any spell that the viewer knows of by its full name, or one of the `likely` spells by a short name."""
    return _pick_spell(world, name, cache(lambda: list(likely)))


def _pick_spell(world: World, name: str, likely: Callable[[], Likely]) -> Spell:
    def yields_to_normal_form(spell: Spell) -> bool:
        """A reverse often has its spell's initials, but CLW always means the cure."""
        return len(matching(name, [spell.name, spell.reverse_of], INITIALS, str)) == 2

    def groups() -> Iterator[list[Spell]]:
        for names in likely():
            spells = filter(None, (catalogued(world, each) for each in dict.fromkeys(names)))
            yield [spell for spell in spells if not (spell.reverse_of in names and yields_to_normal_form(spell))]

    def called(name: str) -> list[Spell]:
        return [spell] if (spell := seen_spell(world, name)) else []

    if name.casefold() == "read magic" and not called(name):
        raise Refusal("There is no Read Magic in these rules: spellbooks are written in natural languages.")
    try:
        return pick(world, name, "spell", lambda: seen_spells(world), called=called, likely=groups, ways=IN_FULL)
    except UnknownName as unknown:
        # An unquoted name of several words leaves its later words in front of the spell's.
        for each in matching(name.partition(" ")[0], seen_characters(world), BY_WORD):
            if " " in each.name:
                advice = f"Put quotes round {each.name}, or give just one word of that name."
                raise UnknownName(f"{unknown} {advice}") from None
        raise


def _length_of_name(world: World, parts: list[str], likely: Callable[[], Likely]) -> int:
    """How many of these entries, from the first, make up one spell's name."""

    def is_spell(part: str) -> bool:
        return seen_spell(world, part) is not None

    @cache
    def is_short(words: str) -> bool:
        return any(matching(words, names, name_of=str) for names in likely())

    for length in range(len(parts), 1, -1):
        words, apart = " ".join(parts[:length]), all(map(is_spell, parts[:length]))
        joined = seen_spell(world, words)
        # "Fire" and "Shield" are two spells, if there are both; "Light" and "Continual" never are.
        if joined and ("," in joined.name or not apart):
            return length
        # If two words are short for no spell, then nor are three.
        if not apart and is_short(" ".join(parts[:2])) and is_short(words):
            return length
    # A misspelt name is refused whole, so that the right one can be suggested.
    strays = list(takewhile(lambda part: " " not in part and not is_spell(part), parts))
    if strays[1:] and (is_short(parts[0]) or bool(matching(parts[0], seen_spells(world), IN_FULL))):
        own = [each for names in likely() for each in names]
        return 2 if not is_short(parts[1]) and nearest(" ".join(strays[:2]), own, TYPO_LIKENESS) else 1
    return len(strays) or 1


def find_spells(world: World, names: Iterable[str], likely: Likely = ()) -> list[Spell]:
    """The spells in a list. A name may be spread over several entries, if it has a comma or was not in quotes."""
    parts, spells, lists = list(names), [], cache(lambda: list(likely))
    if len(parts) > MOST_WORDS_FROM_A_PLAYER and not world.refereeing:
        raise Refusal(f"A list of spells may have {MOST_WORDS_FROM_A_PLAYER} words, and this has {len(parts):,}.")
    while parts:
        length = _length_of_name(world, parts[:MOST_WORDS_IN_A_NAME], lists)
        spells.append(_pick_spell(world, " ".join(parts[:length]), lists))
        del parts[:length]
    return spells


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
    for spell in find_spells(world, spells, read_by(world, reader, book)):
        pages.append(open_at(world, reader, book, spell.name))
    return list({page.id: page for page in pages}.values())
