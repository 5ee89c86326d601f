"""What all of a player's pages have: the sheet, the date, and the tabs that suit the character."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from boline.commands import command_named
from boline.common.lookup import seen_things
from boline.engine.views.briefing import today
from boline.engine.views.sheet import Sheet, sheet
from boline.engine.views.things import BookView, ItemView, book_view, item_view
from boline.plugin.system import registry_of, switch_of
from boline.text import ordinal
from boline.web.forms import addresses
from boline.web.rendering import render
from boline.web.seats import Visit, digest
from boline.world.books import Book
from boline.world.things import Item, Thing
from boline.world.world import World

T = TypeVar("T", bound=Thing)

_READYING = {"libellus": {"/memorise": "Memorise"}, "candle": {"/rite": "Rite"}, "maleficar": {}}
"""The systems that these pages are laid out for. Any other's commands get plain forms."""


def own_sheet(world: World) -> Sheet:
    return sheet(world, world.character(world.viewer))


def draw(template: str, visit: Visit, world: World, mine: Sheet, /, **context: object) -> str:
    learning, own_commands = _learning(world, mine), _own_commands(world, mine)
    tabs = {"/": "Cast" if mine.caster else "Tonight"}
    if mine.caster:
        tabs |= _READYING.get(mine.system, {})
    if learning or own_commands or mine.works:
        tabs["/works"] = "Study" if learning == "maleficar" else "Works"
    tabs |= {"/books": "Books", "/goods": "Goods", "/story": "Story"}
    return render(
        f"player/{template}.html",
        visit,
        sheet=mine,
        today=today(world),
        tabs=tabs,
        learning=learning,
        own_commands=own_commands,
        mark=mark,
        **context,
    )


def _learning(world: World, mine: Sheet) -> str:
    """The system by which the character can learn spells, if it is one that has pages here."""
    learns_by = registry_of(world).hooks(mine.system).learns_by
    may_learn = mine.caster or switch_of(world, "libellus.lay-rituals") == "on"
    return learns_by if may_learn and learns_by in _READYING else ""


def _own_commands(world: World, mine: Sheet) -> list[str]:
    if mine.system in _READYING:
        return []
    return [name for name in registry_of(world).systems[mine.system].command_modules() if command_named(name).players]


def mark(*parts: object) -> str:
    """An id by which a live update knows an element again, so that focus stays on the same thing."""
    return digest(repr(parts).encode())[:8]


def others(world: World, mine: Sheet) -> list[str]:
    return [name for name in world.shelf.party() if name != mine.name]


def books_seen(world: World) -> dict[str, BookView]:
    """Each by the name that a command would know it by, which tells namesakes apart."""
    books = _oldest_first(world, Book)
    return {name: book_view(world, book) for name, book in zip(_names(books), books, strict=True)}


def items_seen(world: World) -> list[tuple[ItemView, str, str]]:
    """Each with its name among items, and its name among books and items together."""
    books, items = _oldest_first(world, Book), _oldest_first(world, Item)
    views = (item_view(world, item) for item in items)
    return list(zip(views, _names(items), _names([*books, *items])[len(books) :], strict=True))


def _oldest_first(world: World, kind: type[T]) -> list[T]:
    return sorted(seen_things(world, kind), key=lambda thing: thing.id)


def _names(things: Iterable[Thing]) -> list[str]:
    return addresses(thing.name for thing in things)


def by_level(levels: Mapping[str, int], among: Iterable[int] | None = None) -> dict[str, list[str]]:
    """Spells under a heading for each level, or for each of those given."""
    groups = {
        f"{ordinal(level)} level": [name for name in levels if levels[name] == level]
        for level in (sorted(set(levels.values())) if among is None else among)
    }
    return {heading: names for heading, names in groups.items() if names}
