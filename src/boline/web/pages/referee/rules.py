"""Every house rule, beside the published one."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from boline.engine.registry import REGISTRY
from boline.engine.views.house_rules import RuleView, house_rules
from boline.plugin.rulebook import open_tables
from boline.text import fold
from boline.web.pages.referee.frame import framed
from boline.web.server.seats import Visit, visit_to
from boline.world.world import World


def rules(visit: Visit, world: World) -> str:
    wanted, only_changed, every = fold(visit.asked("find")).split(), visit.asked("changed"), house_rules(world)
    # By system, and then by group, with the rules that are in no group first.
    books: dict[str, dict[str, list[RuleView]]] = {}
    for rule in every:
        text = fold(f"{rule.name} {rule.system} {rule.group} {rule.label}")
        if all(word in text for word in wanted) and (rule.changed or not only_changed):
            book, group = rule.name.partition(".")[0], rule.name.rpartition(".")[0]
            books.setdefault(book, {book: []}).setdefault(group, []).append(rule)
    return framed(
        "rules",
        visit,
        world,
        books=books,
        changed=[rule.name for rule in every if rule.changed],
        narrowed=bool(wanted or only_changed),
        tables={table.name: table for _, rulebook in REGISTRY.rulebooks() for table in open_tables(rulebook)},
    )


async def former_address(request: Request) -> Response:
    return RedirectResponse(visit_to(request).url("/rules"), 303)
