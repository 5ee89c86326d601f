"""What every seat has for every command that it may give: a form, its odds, and the place to send it."""

from typing import Any

from msgspec import to_builtins
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from boline.commands import COMMANDS, by_task, command_named
from boline.table.campaign import changes_campaign
from boline.table.chances import fewer, summary
from boline.table.views.sheet import sheet
from boline.table.views.things import book_view, item_view, spell_view
from boline.web.downloads import download, gives_a_file
from boline.web.forms import Control, controls, from_form, from_query, help_of, query_entries
from boline.web.orders import carry_out, command_at, read_order, replied
from boline.web.pages import fragment, page
from boline.web.rendering import render
from boline.web.seats import NO_LINK, Visit, visit_to
from boline.world.action import Action, Command, Reckoning
from boline.world.fields import fields_of
from boline.world.lookup import find_book, find_character, find_item, find_spell
from boline.world.world import World

MOST_SHOWN = 10
_SELDOM = ("aid_hours", "column", "encoding", "interrupted", "lines", "present", "sheet")


async def do(request: Request) -> Response:
    cls = command_at(request, visit_to(request))
    order = await read_order(request, cls)
    # The link may have been revoked while the order was on its way.
    return replied(carry_out(request, visit_to(request), from_form(cls, order.fields), order))


async def do_with_no_campaign(request: Request) -> Response:
    cls = command_at(request)
    if not issubclass(cls, Reckoning):
        raise HTTPException(401, NO_LINK)
    order = await read_order(request, cls)
    return replied(carry_out(request, None, from_form(cls, order.fields), order))


def form(visit: Visit, world: World) -> str:
    """Fields that the address gives are settled, and the rest are asked for."""
    cls = command_at(visit.request, visit)
    settled = query_entries(cls, visit.request.query_params)
    if visit.name and any(field.key == "name" and field.pick == "character" for field in fields_of(cls)):
        settled["name"] = [visit.name]
    edits = cls.command().endswith(" set")
    offered = controls(cls, world, _as_it_stands(cls, settled, world) if edits else {})
    usual, further = _arranged([control for key, control in offered.items() if key not in (*settled, "preview")])
    return render(
        "form.html",
        visit,
        command=cls.command(),
        help=help_of(cls),
        settled=settled,
        usual=usual,
        further=further,
        previews="preview" in offered,
        gives_a_file=gives_a_file(cls),
        edits=edits,
        reads=not changes_campaign(cls),
        has_odds=issubclass(cls, Action) and cls.has_odds and changes_campaign(cls),
    )


def _arranged(asked: list[Control]) -> tuple[list[Control], list[Control]]:
    """Those to show at once, and those to fold away."""
    usual = [each for each in asked if each.field.required or each.field.key not in _SELDOM][:MOST_SHOWN]
    return usual, [each for each in asked if each not in usual]


def _as_it_stands(cls: type[Command], settled: dict[str, list[str]], world: World) -> dict[str, Any]:
    """The present figures of the thing to be changed."""
    subject = next(field for field in fields_of(cls) if field.position == 0)
    if subject.key not in settled:
        return {}
    name = settled[subject.key][-1]
    if subject.pick == "character":
        character = find_character(world, name)
        figures = to_builtins(sheet(world, character))
        return {**figures, "magic": figures["system"], "note": character.note}
    if subject.pick == "book":
        return dict(to_builtins(book_view(world, find_book(world, name))))
    if subject.pick == "item":
        return dict(to_builtins(item_view(world, find_item(world, name))))
    return dict(to_builtins(spell_view(find_spell(world, name))))


def odds(visit: Visit, world: World) -> str:
    cls = command_at(visit.request, visit)
    entries = query_entries(cls, visit.request.query_params)
    if any(field.required and field.key not in entries for field in fields_of(cls)):
        return ""
    found = visit.campaign.odds(from_query(cls, visit.request.query_params), viewer=visit.viewer)
    outcomes = fewer(found.outcomes)
    return render(
        "odds.html",
        notes=found.notes,
        outcomes=outcomes if len(outcomes) > 1 or (found.notes and "done" not in outcomes) else {},
        risks={name: risk.chance(bool) for name, risk in found.risks.items()},
        spreads={name: summary(spread) for name, spread in found.spreads.items()},
    )


def offered_commands(visit: Visit) -> dict[str, dict[str, str]]:
    """Each task's commands that this seat may give, with what they do."""
    names = [name for name in COMMANDS if visit.refereeing or command_named(name).players]
    return {task: {name: help_of(command_named(name)) for name in group} for task, group in by_task(names).items()}


ROUTES: list[BaseRoute] = [
    Route("/do/{command:path}", do, methods=["POST"]),
    Route("/download/{command:path}", download),
    page("/form/{command:path}", form, live=False),
    fragment("/odds/{command:path}", odds),
]
