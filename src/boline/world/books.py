"""Books and their pages. A fault is kept on its page, and what has been learnt is kept on each reader."""

import itertools
from bisect import bisect_left
from collections.abc import Callable, Iterable

from msgspec import Struct

from boline.text import ordinal, say
from boline.world.characters import Character
from boline.world.events import Proposal
from boline.world.records import renamed
from boline.world.things import Thing
from boline.world.world import World

BOOKLESS = "bookless"


class Page(Struct, kw_only=True, omit_defaults=True):
    id: int
    spell: str
    language: str = ""
    faulty: bool = False
    exposed: bool = False
    """The fault is known to all who see the book."""
    slip: int = 0
    """The percent chance of a copyist's error, to be rolled at the first casting."""
    origin: int | None = None
    """For a copy, the page at the start of its chain of copies."""

    @property
    def original(self) -> int:
        return self.origin or self.id


class Book(Thing, kw_only=True):
    kind = "book"

    pages: list[Page] = []
    language: str = ""
    copies: int = 0
    lineage: str = ""
    author: int | None = None
    lock: str = ""
    """A cipher, a strange alphabet or a bad hand."""
    opened_for: list[int] = []
    otherworldly: bool = False

    def page(self, spell: str) -> Page | None:
        return next((page for page in self.pages if page.spell == spell), None)

    def number(self, page: Page) -> int:
        return self.pages.index(page) + 1

    def is_open_to(self, reader: int) -> bool:
        return not self.lock or reader in self.opened_for

    def write(self, page: Page) -> None:
        self.pages = [*(old for old in self.pages if old.spell != page.spell), page]

    def forget_secrets(self) -> None:
        super().forget_secrets()
        for page in self.pages:
            page.faulty = page.exposed

    def rename_spell(self, old: str, new: str) -> None:
        super().rename_spell(old, new)
        for page in self.pages:
            page.spell = renamed(page.spell, old, new)


def books_of(world: World, character: Character) -> list[Book]:
    """The books in a character's hands, the character's own writing first."""
    return [book for book in books_owned(world, character) if not character.has_left(book)]


def books_owned(world: World, character: Character) -> list[Book]:
    """All of a character's books, including any left at home, with the character's own writing first."""
    return sorted(world.records.all(Book, owner=character.id), key=lambda book: book.author != character.id)


def book_at_home(world: World, character: Character) -> Book | None:
    """The book that a character writes in, if it has been left behind."""
    book = world.records.get(Book, character.book)
    return book if book and character.has_left(book) else None


def missing_book(world: World, character: Character, purpose: str) -> str:
    """The refusal for a character who has no book to write in."""
    lack = f"{character.name} has no book {purpose}"
    if book := book_at_home(world, character):
        return say("{}: {} is at home, and out of reach until `return`.", lack, book.name)
    return say("{}; `book buy` gets a blank one, or the referee can `book add`.", lack)


def own_book(world: World, character: Character) -> Book | None:
    """The book to write in. Once a character has had one, only a book by that character or a blank one will do."""
    for book in books_of(world, character):
        will_do = character.book in (None, book.id) or book.author == character.id or not book.pages
        if will_do and book.is_open_to(character.id) and not book.otherworldly:
            # A travelling book does not take the place of the one at home.
            character.book = (book_at_home(world, character) or book).id
            return book
    return None


def has_learnt(character: Character, page: Page) -> bool:
    return page.id in character.learnt.get(page.spell, ()) and not page.exposed


def has_tried(character: Character, page: Page) -> bool:
    """Whether a character has failed to learn this page. A page and all its copies count as one."""
    return page.id in character.tried or page.original in character.tried + character.tried_origins


def fail_page(character: Character, page: Page) -> None:
    if page.id not in character.tried:
        character.tried.append(page.id)
        character.tried_origins += [page.origin] if page.origin else []


def learn_page(character: Character, page: Page) -> None:
    character.learnt.setdefault(page.spell, []).append(page.id)


def learnt_page(world: World, character: Character, spell: str) -> tuple[Book, Page] | None:
    """The best learnt page that a character holds: one that needs no reading aid, and then one already proven."""
    held = [
        (book, page)
        for book in books_of(world, character)
        if book.is_open_to(character.id) and (page := book.page(spell)) and has_learnt(character, page)
    ]
    return min(held, key=lambda pair: (not character.speaks(pair[1].language), pair[1].slip), default=None)


def spells_to_hand(character: Character, books: Iterable[Book]) -> set[str]:
    """The spells for which a character has a learnt page in these books."""
    opened = (book for book in books if book.is_open_to(character.id))
    return {page.spell for book in opened for page in book.pages if has_learnt(character, page)}


def missing_page(character: Character, spell: str) -> str:
    """The refusal for a character who has no learnt page of a spell to work from."""
    if spell in character.learnt and character.abroad and character.left:
        way_out = say("what was left at home must wait for `return`.")
        return f"{character.name} has no learnt page of {spell} to hand; " + way_out
    if spell in character.learnt:
        way_out = "get that book back, or learn another copy."
        return f"{character.name} holds no book with a learnt page of {spell}; {way_out}"
    return say("{} has not learnt {}; `show {}` lists what is known.", character.name, spell, character.name)


def write_page(world: World, character: Character, spell: str) -> str:
    """Write a sound, learnt page in a character's book, or keep the spell until there is a book. Says which."""
    book = own_book(world, character)
    if not book:
        character.unwritten.append(spell)
        if left := book_at_home(world, character):
            return f"remembered, to be written in {left.name} at home"
        if character.book is not None:
            question = f"{character.name} has lost the book that {spell} was to go in. Begin a new one? Yes or no?"
            blank = Proposal("book add", {"title": _title_for(world, character), "owner": character.name})
            world.ask_referee(question, character, blank, BOOKLESS)
        return "remembered until there is a book to write it in"
    old = book.page(spell)
    page = Page(id=world.records.new_id(), spell=spell)
    if old and not old.exposed:
        # Whoever had learnt the old page still has.
        page.id = old.id
    book.write(page)
    if not has_learnt(character, page):
        learn_page(character, page)
    return f"written in {book.name}"


def provide_book(world: World, character: Character) -> Book:
    """A character's own book, made now if there is none."""
    if book := own_book(world, character) or book_at_home(world, character):
        return book
    return world.records.add(Book(name=_title_for(world, character), owner=character.id, author=character.id))


def usual_title(character: Character, is_free: Callable[[str], bool]) -> str:
    """The first free title of "Greta's spellbook", "Greta's 2nd spellbook" and so on, found by binary search."""

    def title(number: int) -> str:
        return f"{character.name}'s {ordinal(number)} spellbook" if number > 1 else f"{character.name}'s spellbook"

    free = next(2**power for power in itertools.count() if is_free(title(2**power)))
    return title(bisect_left(range(free), True, lo=free // 2 + 1, key=lambda number: is_free(title(number))))


def _title_for(world: World, character: Character) -> str:
    return usual_title(character, lambda title: not world.records.all(Book, name=title))


def grant(world: World, character: Character, spell: str) -> None:
    """Write a spell, learnt, in a character's book."""
    provide_book(world, character)
    write_waiting(world, character)
    if not learnt_page(world, character, spell):
        write_page(world, character, spell)


def write_waiting(world: World, character: Character) -> None:
    while character.unwritten and own_book(world, character):
        spell = character.unwritten.pop(0)
        world.withdraw(character, BOOKLESS)
        world.tell(character, "learnt", f"{character.name}'s {spell} is now {write_page(world, character, spell)}.")
