"""The night as it stands: the clock, the party and its long works."""

from msgspec import Struct

from boline.common.lookup.characters import find_character
from boline.common.rulebook import Common
from boline.common.works import WorkView
from boline.engine.registry import REGISTRY
from boline.engine.views.briefing import BriefingTruth, Glance, briefing
from boline.engine.views.history import excerpts
from boline.engine.views.sheet import Sheet, sheet
from boline.web.pages.effects import borne_by, in_effect, matching, rows
from boline.web.pages.referee.frame import framed
from boline.web.pages.referee.shelves import shelves
from boline.web.pages.systems import all_pages, own_commands
from boline.web.server.seats import Visit
from boline.world.world import World

RECENT = 6
SEARCHED = 16
MOST_RUNNING = 8
MOST_FOUND = 50


class Stretch(Struct):
    """A work's place on the timeline, in percentages of its width."""

    who: str
    work: WorkView
    start: float
    today: float
    end: float


def timeline(glances: list[Glance]) -> list[Stretch]:
    """Every work on one scale, with today at the same place in each."""
    works = [(glance.name, work) for glance in glances for work in glance.works]
    past = max((work.days_worked for _, work in works), default=0)
    day = 100 / max(1, past + max((_days_left(work) for _, work in works), default=0))
    return [
        Stretch(name, work, (past - work.days_worked) * day, past * day, (past + _days_left(work)) * day)
        for name, work in sorted(works, key=lambda each: _days_left(each[1]))
    ]


def _days_left(work: WorkView) -> int:
    return max(0, (work.days or 0) - work.days_worked)


def screen(visit: Visit, world: World) -> str:
    night = briefing(world)
    entries = excerpts(world, visit.campaign.journal, last=SEARCHED)[::-1]
    # A fight's rounds would crowd out its deeds. The newest entry stays, being what Undo takes back.
    entries[1:] = [each for each in entries[1:] if {event.kind for event in each.events} != {"time"}][: RECENT - 1]
    return framed(
        "screen",
        visit,
        world,
        night=night,
        stretches=timeline(night.glances),
        entries=entries,
        lasting=in_effect(visit, world, MOST_RUNNING),
        lights={"Torch": Common.of(world).torch_turns, "Lantern": Common.of(world).lantern_turns},
    )


def effects(visit: Visit, world: World) -> str:
    found = matching(world, visit.asked("find"))
    return framed("effects", visit, world, running=rows(world, found[:MOST_FOUND]), more=len(found[MOST_FOUND:]))


def party(visit: Visit, world: World) -> str:
    night = briefing(world)
    assert isinstance(night, BriefingTruth)
    return framed("party", visit, world, night=night)


def character(visit: Visit, world: World) -> str:
    found = find_character(world, visit.asked("name"))
    entries = excerpts(world, visit.campaign.journal, found, last=RECENT)[::-1]
    things = shelves(world, holder=found)
    view, running = sheet(world, found), borne_by(world, found)
    return framed("character", visit, world, sheet=view, acts=_acts(view), entries=entries, running=running, **things)


def _acts(view: Sheet) -> dict[str, list[str]]:
    acts = {
        "Magic": [*own_commands(view.system), *["cast"] * view.caster, "use"],
        "Works": [],
        "Means": ["earn", "pay", "sell", *["book buy"] * view.caster],
    }
    for pages in all_pages():
        for heading, commands in pages.acts(view, REGISTRY.hooks(view.system).learns_by).items():
            acts.setdefault(heading, []).extend(commands)
    return acts | {"Fortunes": ["hurt", "heal", "level-up", "handle", "forget", "retire"]}
