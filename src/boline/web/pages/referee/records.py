"""Pages to look things up in: the journal, the ledger and the commands."""

from itertools import islice

from boline.common.lookup.characters import find_character
from boline.engine.views.history import excerpts, rows_back
from boline.engine.views.names import names_for
from boline.web.pages.plain_form import offered_commands
from boline.web.pages.referee.frame import framed
from boline.web.server.seats import Visit
from boline.world.characters import Character
from boline.world.world import World

ENTRIES = 25
LEDGER_ROWS = 50


def _whose(visit: Visit, world: World) -> Character | None:
    return find_character(world, visit.asked("name")) if visit.asked("name") else None


def journal(visit: Visit, world: World) -> str:
    skip = visit.number("skip")
    entries = excerpts(world, visit.campaign.journal, _whose(visit, world), last=ENTRIES + 1, skip=skip)[::-1]
    return framed(
        "journal",
        visit,
        world,
        names=names_for(world, "anyone"),
        entries=entries[:ENTRIES],
        head=visit.campaign.journal.head,
        newer=max(0, skip - ENTRIES) if skip else None,
        older=skip + ENTRIES if len(entries) > ENTRIES else None,
    )


def purses(visit: Visit, world: World) -> str:
    skip = visit.number("skip")
    rows = list(islice(rows_back(world, visit.campaign.journal, _whose(visit, world)), skip, skip + LEDGER_ROWS + 1))
    return framed(
        "ledger",
        visit,
        world,
        names=names_for(world, "anyone"),
        rows=rows[:LEDGER_ROWS],
        newer=max(0, skip - LEDGER_ROWS) if skip else None,
        older=skip + LEDGER_ROWS if len(rows) > LEDGER_ROWS else None,
    )


def commands(visit: Visit, world: World) -> str:
    return framed("commands", visit, world, tasks=offered_commands(visit, world))
