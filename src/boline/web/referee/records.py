"""Pages to look things up in: the books, the journal, the ledger, the switches and the commands."""

from boline.table.views.briefing import switches
from boline.table.views.history import ledger, log
from boline.table.views.names import names_for
from boline.table.views.things import book_view, item_view
from boline.text import fold
from boline.web.forms import addresses
from boline.web.plain_form import offered_commands
from boline.web.referee.frame import framed
from boline.web.seats import Visit
from boline.world.books import Book
from boline.world.characters import Character
from boline.world.lookup import find_character, seen_things
from boline.world.things import Item
from boline.world.world import World

MOST_THINGS = 24
ENTRIES = 25
LEDGER_ENTRIES = 20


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
        (address, item) for address, item in held if isinstance(item, Item) and _mentions(wanted, item.name, item.spell)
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


def _whose(visit: Visit, world: World) -> Character | None:
    return find_character(world, visit.asked("name")) if visit.asked("name") else None


def journal(visit: Visit, world: World) -> str:
    skip = visit.number("skip")
    entries = log(world, visit.campaign.journal, _whose(visit, world), last=ENTRIES + 1, skip=skip)[::-1]
    return framed(
        "journal",
        visit,
        world,
        names=names_for(world, "character"),
        entries=entries[:ENTRIES],
        head=visit.campaign.journal.head,
        newer=max(0, skip - ENTRIES) if skip else None,
        older=skip + ENTRIES if len(entries) > ENTRIES else None,
    )


def purses(visit: Visit, world: World) -> str:
    last = visit.number("last") or LEDGER_ENTRIES
    rows = ledger(world, visit.campaign.journal, _whose(visit, world), last=last)[::-1]
    longer = last * 4 if len(rows) >= last else None
    return framed("ledger", visit, world, names=names_for(world, "character"), rows=rows, longer=longer)


def house_rules(visit: Visit, world: World) -> str:
    in_force = {switch.name: switch for switch in switches(world)}
    by_system = {
        system.title: [in_force[switch.name] for switch in system.switches] for system in world.rules.systems.values()
    }
    return framed("switches", visit, world, by_system=by_system)


def commands(visit: Visit, world: World) -> str:
    return framed("commands", visit, world, tasks=offered_commands(visit))
