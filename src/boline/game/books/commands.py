"""The commands that add, buy, change and read books."""

from typing import Annotated, Literal, NotRequired, TypedDict

from boline.errors import Refusal
from boline.game.books.rules import require_open, unread_pages
from boline.game.characters.rules import find_actor, find_character, find_characters
from boline.game.effects.rules import touch
from boline.game.names import require_findable, require_new_name
from boline.game.rulebook import Common
from boline.game.spells.rules import find_spells
from boline.game.things.rules import THINGS, find_book, place, things_called
from boline.plugin.commands import Edit, Note, Who, about
from boline.plugin.fields import set_given
from boline.registry import REGISTRY
from boline.text import count, listed, say
from boline.world import Book, Character, Page, World
from boline.world.books import has_learnt, learn_page, usual_title, write_waiting
from boline.world.money import COIN, Sum

Title = Annotated[str, about("The book.", pick="book")]
Spells = Annotated[tuple[str, ...], about("Spells to write in it.", pick="spell")]
Faulty = Annotated[tuple[str, ...], about("Pages that are faulty, whatever the dice say.", pick="spell")]
Owner = Annotated[str, about("Who holds it. With no one, it waits to be found.", pick="character")]
Lock = Annotated[str, about("A cipher or bad handwriting that stops it being read until you open it.")]
Lineage = Annotated[str, about("What its holder can learn of its history.", prose=True)]
Learnt = Annotated[tuple[str, ...], about("Pages that its holder has already learnt.", pick="spell")]
Otherworldly = Annotated[bool, about("A tome from another world, outside these rules.")]


def first_holder(world: World, name: str) -> Character | None:
    """Who gets a thing that is new to the campaign. What a lone player adds is that player's own."""
    return find_character(world, name) if name else world.records.get(Character, world.viewer)


class NewBook(TypedDict):
    title: str
    faulty: NotRequired[list[str]]
    """Only the referee is given this."""


class AddBook(Edit, frozen=True):
    """Add a book. Each time that it was copied gives each page a secret chance of a fault."""

    usage = "book add TITLE"
    example = "book add Picatrix --owner Greta --spells Knock,Web --copies 1"

    title: Annotated[str, about("The new book's title.")]
    owner: Owner = ""
    spells: Spells = ()
    language: Annotated[str, about("Its language. With none, everyone can read it.")] = ""
    copies: Annotated[int, about("How many times it has been copied.", 0, 20)] = 0
    faulty: Faulty = ()
    lock: Lock = ""
    lineage: Lineage = ""
    otherworldly: Otherworldly = False
    note: Note = ""
    learnt: Learnt = ()

    def play(self, world: World) -> NewBook:
        book = self.create(world)
        world.secret_results["faulty"] = [page.spell for page in book.pages if page.faulty]
        return {"title": book.name}

    def create(self, world: World) -> Book:
        require_new_name(world, self.title, Book)
        owner = first_holder(world, self.owner)
        book = Book(name=self.title, language=self.language, copies=self.copies, lock=self.lock, note=self.note)
        book.lineage, book.otherworldly = self.lineage, self.otherworldly
        _write_pages(world, world.records.add(book), self.spells)
        for hooks in REGISTRY.all_hooks():
            hooks.book_enters(world, book)
        for page in _pages_named(world, book, self.faulty):
            page.faulty = True
        if owner:
            place(world, book, owner)
        _mark_learnt(world, book, self.learnt)
        faults = [page.spell for page in book.pages if page.faulty]
        truth = f"faulty: {listed(faults)}" if faults else "no faults"
        world.tell_referee("book", f"{book.name} has {count(len(book.pages), 'spell')}; {truth}.", owner)
        return book


class SetBook(Edit, frozen=True):
    """Change a book, or say which of its pages are faulty."""

    usage = "book set TITLE"
    example = "book set Picatrix --faulty Web"

    title: Title
    spells: Spells = ()
    tear_out: Annotated[tuple[str, ...], about("Pages to remove.", pick="spell")] = ()
    faulty: Faulty = ()
    sound: Annotated[tuple[str, ...], about("Pages that are sound after all.", pick="spell")] = ()
    expose: Annotated[tuple[str, ...], about("Pages whose fault becomes known to their readers.", pick="spell")] = ()
    language: Annotated[str, about("The language of all its pages; empty for one that everyone reads.")] | None = None
    lock: Lock | None = None
    lineage: Lineage | None = None
    otherworldly: Otherworldly | None = None
    note: Note | None = None
    learnt: Learnt = ()
    author: Annotated[str, about("The character whose new spells are written in it.", pick="character")] = ""

    def play(self, world: World) -> dict[Literal["title"], str]:
        book = find_book(world, self.title)
        set_given(self, book, "language", "lock", "lineage", "otherworldly", "note")
        if self.author:
            book.author = find_character(world, self.author).id
        if self.language is not None:
            for page in book.pages:
                page.language = self.language
        _write_pages(world, book, self.spells)
        for page in _pages_named(world, book, self.faulty):
            page.faulty = True
        for page in _pages_named(world, book, self.expose):
            page.faulty = page.exposed = True
        for page in _pages_named(world, book, self.sound):
            page.faulty, page.exposed, page.slip = False, False, 0
        for page in _pages_named(world, book, self.tear_out):
            book.pages.remove(page)
        _mark_learnt(world, book, self.learnt)
        if holder := world.records.get(Character, book.owner):
            write_waiting(world, holder)
        pages = listed(page.spell + (" (faulty)" if page.faulty else "") for page in book.pages)
        world.tell_referee("book", f"{book.name} is changed. It holds {pages}.")
        return {"title": book.name}


def _write_pages(world: World, book: Book, names: tuple[str, ...]) -> None:
    for spell in find_spells(world, names):
        if not book.page(spell.name):
            book.pages.append(Page(id=world.records.new_id(), spell=spell.name, language=book.language))


def _mark_learnt(world: World, book: Book, names: tuple[str, ...]) -> None:
    if not (pages := _pages_named(world, book, names)):
        return
    if not (holder := world.records.get(Character, book.owner)):
        raise Refusal(say("No one holds {}, so no one can have learnt from it; `give` it first.", book.name))
    for page in pages:
        if page.exposed:
            raise Refusal(say("{} in {} is known to be faulty; mend it with --sound.", page.spell, book.name))
        # Only a sound page can have been learnt, whatever the dice have just said of it.
        page.faulty = False
        if not has_learnt(holder, page):
            learn_page(holder, page)
    world.tell(holder, "sheet", f"{holder.name} has learnt {listed(page.spell for page in pages)} from {book.name}.")


def _pages_named(world: World, book: Book, names: tuple[str, ...]) -> list[Page]:
    pages = {}
    for spell in find_spells(world, names, [[page.spell for page in book.pages]]):
        if not (page := book.page(spell.name)):
            raise Refusal(say("{} has no page of {}; write one with --spells.", book.name, spell.name))
        pages[page.id] = page
    return list(pages.values())


class OpenBook(Edit, frozen=True):
    """Let characters read a book that is in cipher or bad handwriting."""

    usage = "book open TITLE"
    example = "book open Steganographia --to Greta"

    title: Title
    to: Annotated[tuple[str, ...], about("The readers. With none, its holder.", pick="character")] = ()

    def play(self, world: World) -> dict[Literal["title"], str]:
        book = find_book(world, self.title)
        if not book.lock:
            raise Refusal(say("{} has no lock to open; a language is set with `character set --languages`.", book.name))
        if not self.to and book.owner is None:
            raise Refusal(say("No one holds {}; name its readers with --to.", book.name))
        for reader in find_characters(world, self.to) or [world.character(book.owner)]:
            if reader.id not in book.opened_for:
                book.opened_for.append(reader.id)
            world.tell(reader, "opened", f"{reader.name} can now make out {book.name}.", thing=book.name)
            write_waiting(world, reader)
        return {"title": book.name}


class ReadBook(Edit, frozen=True):
    """Use magic to find out which spells are in a book in a foreign language."""

    usage = "book read NAME TITLE..."
    example = "book read Greta Picatrix"
    phrase = "read {title} with magic"
    players = True

    name: Who
    title: Title

    def play(self, world: World) -> dict[Literal["title"], str]:
        reader = find_actor(world, self.name)
        book = find_book(world, self.title, reader)
        unread = unread_pages(reader, book)
        require_open(world, reader, book, aided=True)
        if not unread:
            raise Refusal(say("{} already knows what {} holds; `book show` lists it.", reader.name, book.name))
        touch(world, book, reader)
        return {"title": book.name}


class BuyBook(Edit, frozen=True):
    """Buy a blank book to write spells in, for {common.blank_book:coin}."""

    usage = "book buy NAME [TITLE...]"
    example = 'book buy Greta "Travelling book"'
    phrase = "buy a blank book called {title} | buy a blank book"
    players = True

    name: Who
    title: Annotated[str, about("A title for the book.")] = ""
    price: Annotated[Sum, about("What it costs here.", 0, 1_000_000, money=True, referee=True)] | None = None

    def play(self, world: World) -> dict[Literal["title"], str]:
        buyer = find_actor(world, self.name)

        def is_free(title: str) -> bool:
            """Only what the viewer knows of counts, so that a refusal cannot betray a hidden namesake."""
            return not things_called(world, title, THINGS)

        title = self.title or usual_title(buyer, is_free)
        require_findable(title)
        if not is_free(title):
            raise Refusal(f"There is already something called {title}; choose another title.")
        price = Common.of(world).blank_book * COIN if self.price is None else world.money(self.price)
        world.pay(buyer, price, "a blank book")
        place(world, world.records.add(Book(name=title, author=buyer.id)), buyer)
        return {"title": title}
