"""Reading a book: its lock, its languages, and what a reader knows of pages in a strange tongue."""

from boline.errors import Refusal
from boline.game.effects.rules import aid_left, touch
from boline.game.time.rules import free_from
from boline.text import count, listed, say
from boline.world import Book, Character, Page, World
from boline.world.books import books_of
from boline.world.calendar import HOUR, span_words
from boline.world.events import AwaitsReferee
from boline.world.things import require_holding


def can_read_page(reader: Character, page: Page) -> bool:
    """Whether a reader knows which spell is on a page."""
    met = (reader.glimpsed, reader.tried, reader.learnt.get(page.spell, ()))
    return reader.speaks(page.language) or any(page.id in pages for pages in met)


def unread_pages(reader: Character, book: Book) -> list[Page]:
    return [page for page in book.pages if not can_read_page(reader, page)]


def may_name(world: World, reader: Character, page: Page) -> bool:
    """Whether the viewer may be told which spell is on a page. A player is not, unless the reader knows."""
    return world.refereeing or can_read_page(reader, page)


def readable_copy(world: World, reader: Character, spell: str) -> Book | None:
    """A book in hand with a readable page of this spell. A faulty page counts too, or its fault would be betrayed."""
    books = (book for book in books_of(world, reader) if book.is_open_to(reader.id) and not book.otherworldly)
    return next((book for book in books if (page := book.page(spell)) and reader.speaks(page.language)), None)


def glimpse(world: World, reader: Character, book: Book) -> None:
    """Let a reader know which spells a book holds."""
    if unread := unread_pages(reader, book):
        reader.glimpsed += [page.id for page in unread]
        text = f"{reader.name} makes out what {book.name} holds: {listed(page.spell for page in unread)}."
        world.tell(reader, "shown", text, thing=book.name)


def require_open(world: World, reader: Character, book: Book, *, aided: bool = False) -> None:
    """Refuse unless the reader holds the book and can open it. A reading aid then shows which spells it holds."""
    require_holding(world, reader, book)
    if not book.is_open_to(reader.id):
        closed = f"{book.name} is closed to {reader.name} ({book.lock})"
        world.forbid(say("{}; the referee opens it with `book open`.", closed))
    if book.otherworldly:
        world.forbid(f"{book.name} is outside these rules; the referee decides what it does.")
    if not unread_pages(reader, book):
        return
    if aid_left(world, reader, free_from(world, reader)):
        glimpse(world, reader, book)
    elif aided and not world.rehearsal:
        _refer_to_referee(world)
        glimpse(world, reader, book)


def open_at(world: World, reader: Character, book: Book, spell: str, aid_hours: float = 0) -> Page:
    """Open a book at a spell's page, whatever its language. The reader handles the book, so a curse may strike."""
    require_open(world, reader, book, aided=aid_hours > 0)
    page = book.page(spell)
    if not page or not may_name(world, reader, page):
        held = [page.spell for page in book.pages if may_name(world, reader, page)]
        if not (unread := len(book.pages) - len(held)):
            raise Refusal(f"{book.name} has no page of {spell}; it has {listed(held)}.")
        held.append(f"{count(unread, 'page')} in a strange tongue")
        unknown = f"{reader.name} knows of no page of {spell} in {book.name}, which has {listed(held)}"
        raise Refusal(say("{}; read it with magic (`book read`), or have a page translated by its number.", unknown))
    touch(world, book, reader)
    return page


def require_reading(
    world: World, reader: Character, book: Book, page: Page, hours: int = 0, aid_hours: float = 0
) -> None:
    """Refuse unless the reader can read a page, or has a magical aid that lasts `hours`. If that is 0, no aid helps."""
    if reader.speaks(page.language):
        return
    named = may_name(world, reader, page)
    left = aid_left(world, reader, free_from(world, reader))
    if named and 0 < hours <= max(left, aid_hours):
        if hours > left:
            _refer_to_referee(world)
    elif named and hours and (left or aid_hours):
        lasts = span_words(int(max(left, aid_hours) * HOUR))
        world.forbid(f"A reading aid must last {count(hours, 'hour')} for {page.spell}, not {lasts}.")
    else:
        what = page.spell if named else f"Page {book.number(page)}"
        lasting = count(hours, "hour") if named else "long enough"
        by_magic = say(", or use magic that lasts {} (--aid-hours)", lasting) if hours else ""
        unreadable = f"{what} in {book.name} is in {page.language}, which {reader.name} cannot read"
        world.forbid(say("{}; have it translated{}.", unreadable, by_magic))
    if not can_read_page(reader, page):
        reader.glimpsed.append(page.id)


def _refer_to_referee(world: World) -> None:
    if world.must_ask:
        raise AwaitsReferee("needs a reading aid that only the referee can confirm")
