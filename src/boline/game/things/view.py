"""Books and items, as a viewer knows them, and the commands that show them. A `Truth` view is the referee's."""

from typing import Annotated, Any, Literal

from msgspec import Struct, structs

from boline.dice.source import EVERYONE
from boline.game.books.rules import can_read_page
from boline.game.characters.rules import players
from boline.game.spells.rules import level_for
from boline.game.things.rules import find_book, named_things
from boline.plugin.commands import Answer, Query, about
from boline.text import count, indented, join, listed, ordinal, tallied, with_notes
from boline.world import Book, Character, Item, Page, Thing, World
from boline.world.books import has_learnt, has_tried
from boline.world.events import MARK, marked
from boline.world.spells import spell_called
from boline.world.things import Curse, charges_words

Standing = Literal["unstudied", "learnt", "eludes", "faulty"]


class PageView(Struct, kw_only=True):
    spell: str
    level: int
    """The spell's level for the reader, who is the player's own character, or for the referee the book's holder."""
    language: str
    readable: bool
    standing: Standing
    unproven: bool
    """Whether it is a copy that may hold an error, which its first casting will show."""


class PageTruth(PageView, kw_only=True):
    faulty: bool


class UnreadPage(Struct):
    """All that can be seen of a page in a language that the reader does not know."""

    number: int
    language: str


class BookView(Struct, kw_only=True):
    title: str
    held: bool
    """Whether the reader holds it."""
    at_home: bool
    """Whether the reader is away from home, and left it behind."""
    language: str
    lineage: str
    lock: str
    """The lock, if the reader has not opened it. Until then, a player sees no pages."""
    pages: list[PageView]
    unread: list[UnreadPage]
    curses: list[str]


class BookTruth(BookView, kw_only=True):
    holder: str | None
    sold: bool
    copies: int
    otherworldly: bool
    note: str
    secret: bool
    """Whether it is unknown to the players: none of them holds it or has been shown it."""


def book_view(world: World, book: Book) -> BookView:
    reader = _reader(world, book)
    readers = players(world) if world.viewer == EVERYONE else [reader] if reader else []
    is_open = not book.lock or (bool(readers) and all(book.is_open_to(each.id) for each in readers))
    pages, unread = [], []
    for number, page in enumerate(book.pages if is_open or world.refereeing else [], 1):
        if world.refereeing or not page.language or (readers and all(can_read_page(each, page) for each in readers)):
            pages.append(_page_view(world, page, reader))
        else:
            unread.append(UnreadPage(number, page.language))
    view = BookView(
        title=book.name,
        held=reader is not None and book.owner == reader.id,
        at_home=reader is not None and reader.has_left(book),
        language=book.language,
        lineage=book.lineage,
        lock="" if is_open else book.lock,
        pages=pages,
        unread=unread,
        curses=_curses(world, book),
    )
    if not world.refereeing:
        return view
    return BookTruth(**structs.asdict(view), **_truth(world, book), copies=book.copies, otherworldly=book.otherworldly)


def _page_view(world: World, page: Page, reader: Character | None) -> PageView:
    spell = spell_called(world, page.spell)
    view = PageView(
        spell=page.spell,
        level=level_for(world, reader, spell) if reader else min(spell.levels.values()),
        language=page.language,
        readable=reader.speaks(page.language) if reader else not page.language,
        standing=_standing(page, reader),
        unproven=bool(page.slip),
    )
    return PageTruth(**structs.asdict(view), faulty=page.faulty) if world.refereeing else view


def _standing(page: Page, reader: Character | None) -> Standing:
    if page.exposed:
        return "faulty"
    if reader and has_learnt(reader, page):
        return "learnt"
    return "eludes" if reader and has_tried(reader, page) else "unstudied"


def book_lines(book: BookView, *, briefly: bool = False) -> list[str]:
    """`briefly` leaves out the holder and the lineage, and only counts the pages that are simply learnt."""
    notes = [book.language and f"in {book.language}", book.lock and f"locked: {book.lock}"]
    notes.append("left at home" if book.at_home else "")
    asides, for_referee = [f"Curse: {curse}" for curse in book.curses], isinstance(book, BookTruth)
    if isinstance(book, BookTruth):
        notes.append("" if briefly else _held_by(book))
        copies = f"{count(book.copies, 'copying')} behind it" if book.copies else ""
        asides = [*map(marked, [*asides, "Otherworldly" if book.otherworldly else "", book.note, copies])]
    shown = [page for page in book.pages if not briefly or _page_notes(page, book) != ["learnt"]]
    details = [] if briefly else [book.lineage]
    if learnt := len(book.pages) - len(shown):
        details.append(f"{count(learnt, 'spell')} learnt")
    for page in shown:
        line = f"{page.spell} ({ordinal(page.level)}): " + join(", ", _page_notes(page, book))
        details.append(marked(line, for_referee and (book.lock or not page.readable)))
    lines = [with_notes(book.title, notes), *indented([*filter(None, [*details, unread_line(book), *asides])])]
    return [marked(line, isinstance(book, BookTruth) and book.secret) for line in lines]


def unread_line(book: BookView) -> str:
    if not book.unread:
        return ""
    languages = listed(dict.fromkeys(page.language for page in book.unread))
    numbers = [str(page.number) for page in book.unread]
    which = listed(numbers) if book.pages or len(numbers) < 3 else f"1 to {len(numbers)}"
    return f"{count(len(numbers), 'spell')} in {languages}, unread: {'pages' if numbers[1:] else 'page'} {which}"


def _page_notes(page: PageView, book: BookView) -> list[str]:
    notes = [{"eludes": "not understood", "faulty": "known to be faulty"}.get(page.standing, page.standing)]
    if page.language != book.language:
        notes.append(f"in {page.language or 'a common tongue'}")
    if page.unproven:
        notes.append("an unproven copy, not yet cast from")
    if isinstance(page, PageTruth) and page.faulty and page.standing != "faulty":
        notes.append(MARK + "faulty")
    return notes


class ItemView(Struct, kw_only=True):
    name: str
    held: bool
    at_home: bool
    form: str
    spell: str | None
    spells: list[str]
    """A scroll's spells, each listed as many times as it can be cast."""
    charges: int | None
    """This and the spell are None until the item is identified."""
    curses: list[str]


class ItemTruth(ItemView, kw_only=True):
    holder: str | None
    sold: bool
    unidentified: bool
    levels: list[int]
    note: str
    secret: bool


def item_view(world: World, item: Item) -> ItemView:
    reader = _reader(world, item)
    known = world.refereeing or not item.unidentified
    view = ItemView(
        name=item.name,
        held=reader is not None and item.owner == reader.id,
        at_home=reader is not None and reader.has_left(item),
        form=item.form,
        spell=item.spell if known else None,
        spells=item.spells if known else [],
        charges=len(item.charges) if known else None,
        curses=_curses(world, item),
    )
    if not world.refereeing:
        return view
    return ItemTruth(**structs.asdict(view), **_truth(world, item), unidentified=item.unidentified, levels=item.charges)


def item_lines(item: ItemView) -> list[str]:
    notes = [item.form.replace("-", " "), item.spell or "", "unidentified" if item.charges is None else ""]
    if item.spells:
        notes.append(listed(tallied(item.spells)))
    elif item.charges or (item.spell and item.charges == 0):
        notes.append(charges_words(item.form, item.charges))
    notes.append("left at home" if item.at_home else "")
    asides = [f"Curse: {curse}" for curse in item.curses]
    secret = isinstance(item, ItemTruth) and (item.secret or item.unidentified)
    if isinstance(item, ItemTruth):
        notes += ["unidentified" if item.unidentified else "", _held_by(item)]
        asides = [marked(aside) for aside in (*asides, item.note) if aside]
    return [marked(with_notes(item.name, notes, ", "), secret), *indented(asides)]


def _held_by(thing: BookTruth | ItemTruth) -> str:
    return "sold" if thing.sold else f"held by {thing.holder or 'no one'}"


def _reader(world: World, thing: Thing) -> Character | None:
    """The character from whose point of view a thing is described."""
    return world.records.get(Character, thing.owner if world.refereeing else world.viewer)


def _truth(world: World, thing: Thing) -> dict[str, Any]:
    """The fields that the referee's views of a book and of an item both have."""
    holder = world.records.get(Character, thing.owner)
    secret = (not holder or holder.npc) and not any(thing.id in each.shown for each in players(world))
    return {"holder": holder.name if holder else None, "sold": thing.sold, "note": thing.note, "secret": secret}


def _curses(world: World, thing: Thing) -> list[str]:
    """The curses that the viewer knows of. A curse's maker knows that it was laid, but not whether it has struck."""
    if world.refereeing:
        return [with_notes(str(each), _curse_notes(world, each)) for each in thing.curses]
    return [str(curse) for curse in thing.curses if curse.revealed or curse.maker == world.viewer]


def _curse_notes(world: World, curse: Curse) -> list[str]:
    known = "known" if curse.revealed else "secret"
    if curse.struck is None:
        return ["lifted" if curse.lifted else "waiting", known]
    victim = world.records.get(Character, curse.struck)
    return [f"struck {victim.name}" if victim else "spent", known]


class Books(Query, frozen=True):
    """List every book that you can see, with its pages."""

    usage = "books"
    players = True

    def answer(self, world: World) -> Answer[dict[Literal["books"], list[BookView]]]:
        books = [(title, book_view(world, book)) for title, book in named_things(world, Book)]
        texts = (join("\n", book_lines(structs.replace(book, title=title))) for title, book in books)
        return Answer(join("\n\n", texts) or "No books.", {"books": [book for _, book in books]})


class ShowBook(Query, frozen=True):
    """Show one book and its pages."""

    usage = "book show TITLE..."
    example = "book show Picatrix"
    players = True

    title: Annotated[str, about("The book.", pick="book")]

    def answer(self, world: World) -> Answer[BookView]:
        book = book_view(world, find_book(world, self.title))
        return Answer(join("\n", book_lines(book)), book)


def items_seen(world: World) -> list[tuple[str, ItemView]]:
    """Each item in sight, with its name in a command."""
    return [(name, item_view(world, item)) for name, item in named_things(world, Item)]


class Items(Query, frozen=True):
    """List every item that you can see."""

    usage = "items"
    players = True

    def answer(self, world: World) -> Answer[dict[Literal["items"], list[ItemView]]]:
        items = items_seen(world)
        lines = [line for name, item in items for line in item_lines(structs.replace(item, name=name))]
        return Answer(join("\n", lines) or "No items.", {"items": [item for _, item in items]})
