"""A screen for the whole table, holding only what every player knows."""

from starlette.routing import BaseRoute

from boline.common.lookup.things import seen_things
from boline.engine.registry import REGISTRY
from boline.engine.views.briefing import briefing
from boline.engine.views.history import excerpts
from boline.engine.views.things import book_view
from boline.web.pages.effects import in_effect
from boline.web.pages.rendering import render
from boline.web.pages.routing import page
from boline.web.server.seats import Visit
from boline.world.books import Book
from boline.world.events import EFFECT_ENDED
from boline.world.world import World

RECENT = 5
SEARCHED = 12
MOST_RUNNING = 8


def projector(visit: Visit, world: World) -> str:
    entries = excerpts(world, visit.campaign.journal, last=SEARCHED)
    # The clock and the effects are on the screen already, and a system's briefing has what holds of its bookkeeping.
    untold = REGISTRY.routine.union(
        ["effect", EFFECT_ENDED], *(system.bookkeeping for system in REGISTRY.systems.values())
    )
    news = [event for entry in entries for event in entry.events if event.kind not in untold]
    return render(
        "projector.html",
        visit,
        night=briefing(world),
        lasting=in_effect(visit, world, MOST_RUNNING),
        news=news[::-1][:RECENT],
        books=[book_view(world, book) for book in seen_things(world, Book)],
    )


ROUTES: list[BaseRoute] = [page("/", projector)]
