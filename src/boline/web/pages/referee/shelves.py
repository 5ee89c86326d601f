"""Books and items, with the truth of each."""

from boline.common.lookup.things import seen_things
from boline.engine.views.things import book_view, item_view
from boline.text import fold
from boline.web.pages.forms import addresses
from boline.web.pages.referee.frame import framed
from boline.web.server.seats import Visit
from boline.world.books import Book
from boline.world.characters import Character
from boline.world.things import Item
from boline.world.world import World

MOST_THINGS = 24


def shelves(world: World, wanted: str = "", holder: Character | None = None) -> dict[str, object]:
    """Books and items, each with the name to give it in a command. The newest come first; a search finds the rest."""
    things = [*seen_things(world, Book), *seen_things(world, Item)]
    named = zip(addresses(thing.name for thing in things), things, strict=True)
    held = [(address, thing) for address, thing in named if not holder or thing.owner == holder.id][::-1]
    books = [
        (address, book)
        for address, book in held
        if isinstance(book, Book) and _mentions(wanted, book.name, *(page.spell for page in book.pages))
    ]
    items = [
        (address, item)
        for address, item in held
        if isinstance(item, Item) and _mentions(wanted, item.name, *item.contents)
    ]
    most = len(held) if holder else MOST_THINGS
    return {
        "books": [(address, book_view(world, book)) for address, book in books[:most]],
        "items": [(address, item_view(world, item)) for address, item in items[:most]],
        "more_books": len(books[most:]),
        "more_items": len(items[most:]),
    }


def books(visit: Visit, world: World) -> str:
    return framed("books", visit, world, **shelves(world, fold(visit.asked("find"))))


def _mentions(wanted: str, *names: str) -> bool:
    return not wanted or any(wanted in fold(name) for name in names)
