"""A command on a page: its form and odds, carrying it out or downloading its file, and the reply to show."""

from collections.abc import Iterable
from typing import Any

from markupsafe import Markup
from msgspec import structs
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from boline.engine.campaign import Report, changes_campaign
from boline.engine.history import is_an_act
from boline.engine.long_reply import LongReply
from boline.engine.odds import fewer, summary
from boline.engine.reply import Reply
from boline.errors import Refusal
from boline.exchange.printing.commands import PAGE_POLICY
from boline.game.characters.rules import find_character, find_own, players
from boline.game.characters.view import card, sheet
from boline.game.choices import names_for
from boline.game.effects.view import seen_effects
from boline.game.renaming import Rename
from boline.game.spells.lookup import find_spell
from boline.game.spells.rules import spell_view
from boline.game.things.rules import THINGS, find_book, find_item
from boline.game.things.view import book_view, item_view
from boline.game.works.commands import SetWork
from boline.plugin.commands import Action, Calculation, Command, Result, as_plain
from boline.plugin.fields import fields_of
from boline.plugin.system import out_of_play
from boline.registry import COMMANDS, REGISTRY, by_task, command_named
from boline.storage.journal import MOST_EVENTS
from boline.text import join, lines_of, say
from boline.web.pages import forms, import_grid, orders
from boline.web.pages.forms import controls, from_form, from_query, has_odds, help_of, query_entries
from boline.web.pages.rendering import fragment, page, pages_of, render
from boline.web.pages.wording import Phrase, phrases, render_html
from boline.web.server import submissions
from boline.web.server.requests import NO_LINK, RequestContext, context_of, rules_of_browser
from boline.web.server.site import site_of
from boline.web.server.submissions import Submission, command_at, json_response, read_submission, reply_response
from boline.world import Character, World
from boline.world.calendar import DAY
from boline.world.classes import spell_list
from boline.world.events import SEASON, STANDSTILL, marked

LONGEST_REPORT = 200_000
LINES_IN_SIGHT = 8

_PRINT_POLICY = f"{PAGE_POLICY}; base-uri 'none'; frame-ancestors 'none'"
MOST_SHOWN, MOST_STRANGERS = 10, 4
SHOWN_BY_A_PAGE = ("log", "rules")
"""These commands' answers are written for a terminal, so their forms lead to pages that show the same."""
_SELDOM = (
    "aid_hours",
    "column",
    "encoding",
    "highest_level",
    "interrupted",
    "learning",
    "lines",
    "present",
    "sheet",
    "slotted",
)


async def do(request: Request) -> Response:
    """Carry out the command that a form has sent."""
    cls = command_at(request, context_of(request))
    submission = await read_submission(request, cls)
    command = from_form(cls, submission.fields)
    if isinstance(command, Report):
        reply = _start_of(await submissions.report(request, context_of, command))
    else:
        reply = await submissions.carry_out(request, context_of, command, submission)
    if changes_campaign(cls):
        renamed = {"renamed": [command.name, command.to]} if isinstance(command, Rename) else {}
        return _done(request, reply, version=request.state.version, **renamed)
    return reply_response(reply, phrases=phrases(reply.message, request.state.visit, cls.command()))


async def withdraw(request: Request) -> Response:
    """Say what became of a submission whose reply was lost, and make sure that it cannot arrive later."""
    command_at(request, context_of(request))
    reply, fate = await submissions.withdraw(request, context_of)
    return _done(request, reply, **fate) if reply else reply_response(None, **fate)


def _done(request: Request, reply: Reply, **further: object) -> Response:
    """A notice leads with its result. Whatever went wrong is given apart, to be shown first and in red."""
    visit = request.state.visit
    reply = _shortened(reply, "Journal" if visit.refereeing else "Story")
    failures, lines = _result_first(reply, command_at(request))
    if failures:
        further["failure"] = phrases(join("\n", failures), visit)
    if visit.name and visit.may_give("strike") and any(is_an_act(event.kind) for event in reply.events):
        further["offer"] = Phrase("Ask to take it back", link=visit.url("/take-back"))
    return reply_response(reply, phrases=phrases(join("\n", lines), visit), **further)


def _result_first(reply: Reply, command: type[Command]) -> tuple[list[str], list[str]]:
    """The lines that tell of failures, and then the others: any harm that came of those first, and bookkeeping last."""
    failed = {outcome for hooks in REGISTRY.all_hooks() for outcome in hooks.failures}
    failed.update(command.failures if issubclass(command, Action) else ())
    bookkeeping = _lines_about(reply, REGISTRY.bookkeeping)
    failures = [line for line in _lines_about(reply, failed) if line not in bookkeeping]
    harm = _lines_about(reply, REGISTRY.mishaps) if failures else []
    others = (line for line in lines_of(reply.message) if line not in failures)
    return failures, sorted(others, key=lambda line: (line not in harm, line in bookkeeping))


def _lines_about(reply: Reply, kinds: set[str]) -> list[str]:
    """The lines for events of these kinds or with these outcomes. A line may begin with a date or a secret's mark."""
    events = (event for event in reply.events if kinds & {event.kind, event.facts.get("outcome")})
    endings = tuple(filter(None, (line.strip() for event in events for line in event.text.splitlines())))
    return [line for line in lines_of(reply.message) if line.endswith(endings)]


def _start_of(long: LongReply) -> Reply:
    """As much of a report as a page can hold."""
    text = ""
    for piece in long.messages():
        text += piece
        if len(text) > LONGEST_REPORT:
            advice = "...This is too long for a page. Ask for less, or download the chronicle or ledger."
            return Reply(join("\n", [*lines_of(text)[: text.count("\n", 0, LONGEST_REPORT)], advice]), {})
    return Reply(text, {})


def _shortened(reply: Reply, history_page: str) -> Reply:
    """One wait can hold any number of events, and its last lines say where it ended."""
    most, lines = MOST_EVENTS, lines_of(reply.message)
    if lines[LINES_IN_SIGHT:] and any(event.kind == SEASON for event in reply.events):
        events = [event for event in reply.events if event.kind in ("time", STANDSTILL)][:most]
        pointer = f"The season's accounts are on the Orders page, and all that happened is in the {history_page}."
        text = join("\n", [*(marked(event.text, event.secret) for event in events), pointer])
        return structs.replace(reply, text=text, result={}, events=events, rolls=[])
    if len(reply.events) <= most:
        return reply
    notice = f"{len(lines) - most:,} earlier lines are left off; the chronicle has the story."
    text = join("\n", [notice, *lines[-most:]])
    return structs.replace(reply, text=text, result={}, events=reply.events[-most:], rolls=reply.rolls[-most:])


async def do_with_no_campaign(request: Request) -> Response:
    cls = command_at(request)
    if not issubclass(cls, Calculation):
        raise HTTPException(401, NO_LINK)
    submission = await read_submission(request, cls)
    command, rules = from_form(cls, submission.fields), rules_of_browser(request)
    reply = await submissions.calculate(request, command, submission, rules)
    return reply_response(reply, phrases=phrases(reply.message, command=cls.command()))


def text_response(text: str) -> Response:
    """A page's reply to a request that is not a command."""
    return json_response({"ok": True, "text": text, "phrases": phrases(text)})


def gives_a_file(cls: type[Command]) -> bool:
    return cls.command().startswith(("export ", "print "))


async def download(request: Request) -> Response:
    cls = command_at(request, context_of(request))
    if not gives_a_file(cls):
        raise HTTPException(404, say("`{}` gives no file.", cls.command()))
    command = from_query(cls, request.query_params)
    if isinstance(command, Report):
        long = await submissions.report(request, context_of, command)
        pieces = site_of(request).jobs.iterate(long.text_pieces())
        return StreamingResponse(pieces, 200, _file_headers(request, long.result), long.result["media_type"])
    reply = await submissions.carry_out(request, context_of, command, Submission())
    return Response(reply.text, 200, _file_headers(request, reply.result), reply.result["media_type"])


def _file_headers(request: Request, file: Result) -> dict[str, str]:
    """A page for printing opens in the browser, unless the user chose to download it."""
    name = f'filename="{file["filename"]}"'
    if file["media_type"] == "text/html" and not request.query_params.get("_save"):
        return {"content-disposition": f"inline; {name}", "content-security-policy": _PRINT_POLICY}
    return {"content-disposition": f"attachment; {name}"}


def form(visit: RequestContext, world: World) -> str:
    """A command's form. Fields that the address gives are fixed, and the rest are asked for."""
    cls = command_at(visit.request, visit)
    if cls.command() in SHOWN_BY_A_PAGE:
        return render("has_own_page.html", visit, command=cls.command())
    settled = query_entries(cls, visit.request.query_params)
    doers = (field.key for field in fields_of(cls) if field.key in ("name", "names") and field.pick == "character")
    settled |= {key: [visit.name] for key in doers if visit.name}
    if own := _systems_form(cls.command(), settled, visit, world):
        return own
    edits = cls.command().endswith(" set")
    kind = {"kind": settled["kind"][-1]} if "kind" in settled else {}
    if issubclass(cls, SetWork):
        values = _current_work_values(visit, world)
        offered = {key: each for key, each in controls(cls, world, values).items() if key in values or not values}
    else:
        values = _current_values(cls, settled, world) if edits else kind
        offered = controls(cls, world, values, forms.names_that_fit(cls, world, settled))
    asked = [control for key, control in offered.items() if key not in (*settled, "preview")]
    usual = [each for each in asked if each.field.required or each.field.key not in _SELDOM][:MOST_SHOWN]
    return render(
        "import_form.html" if cls.command() in ("import table", "import spells") else "form.html",
        visit,
        command=cls.command(),
        help=help_of(cls, world),
        settled=settled,
        offered=offered,
        usual=usual,
        further=[each for each in asked if each not in usual],
        previews="preview" in offered,
        gives_a_file=gives_a_file(cls),
        edits=edits,
        reads=not changes_campaign(cls),
        has_odds=has_odds(cls),
    )


def _systems_form(command: str, settled: dict[str, list[str]], visit: RequestContext, world: World) -> str:
    """A system's own form, if it has one. It needs a sheet, so the referee is first asked to choose a character."""
    for system in REGISTRY.systems:
        if template := pages_of(system).forms.get(command):
            if "name" in settled:
                return render(template, visit, sheet=sheet(world, find_own(world, settled["name"][-1])))
            living = (each for each in world.records.all(Character) if not each.retired)
            names = [each.name for each in living if command in pages_of(each.magic).forms and spell_list(world, each)]
            return render("choose_character.html", visit, command=command, names=names)
    return ""


def _current_values(cls: type[Command], settled: dict[str, list[str]], world: World) -> dict[str, Any]:
    """The current values of whatever a `set` command is to change."""
    subject = next(field for field in fields_of(cls) if field.position == 0)
    if subject.pick == "installed":
        return {subject.key: world.settings.systems}
    if subject.key not in settled:
        return {}
    name = settled[subject.key][-1]
    if subject.pick == "character":
        character = find_character(world, name)
        values = as_plain(sheet(world, character))
        return {**values, "magic": values["system"], "note": character.note}
    if subject.pick == "book":
        return as_plain(book_view(world, find_book(world, name)))
    if subject.pick == "item":
        item = item_view(world, find_item(world, name))
        return {**as_plain(item), "spell": ", ".join(item.spells) or item.spell}
    if subject.pick == "spell":
        return as_plain(spell_view(world, find_spell(world, name)))
    return {}


def _current_work_values(visit: RequestContext, world: World) -> dict[str, Any]:
    """The values that this work has, or none if the address does not say which work is meant."""
    try:
        work = from_query(SetWork, visit.request.query_params).work(world)
    except Refusal:
        return {}
    view = work.referee_view(world)

    def counted(days: int, hours: int | None) -> str:
        units, over = divmod(days * DAY, work.unit) if hours is None else (hours, 0)
        return f"{days}d" if over else str(units)

    values = {"length": counted(view.days or 0, view.hours), "done": counted(view.days_worked, view.hours_worked)}
    return values if view.supplies_left is None else {**values, "supplies": view.supplies_left}


def odds(visit: RequestContext, world: World) -> str:
    cls = command_at(visit.request, visit)
    entries = query_entries(cls, visit.request.query_params)
    if any(field.required and field.key not in entries for field in fields_of(cls)):
        return ""
    found = visit.campaign.odds(from_query(cls, visit.request.query_params), viewer=visit.viewer)
    outcomes = fewer(found.labelled)
    return render(
        "odds.html",
        secret=found.secret,
        notes=[render_html(note, visit, cls.command()) for note in found.notes],
        outcomes=outcomes if len(outcomes) > 1 or (found.notes and "done" not in outcomes) else {},
        risks={name: risk.chance(bool) for name, risk in found.risks.items()},
        spreads={name: summary(spread) for name, spread in found.spreads.items()},
    )


def offered_commands(
    visit: RequestContext, world: World, among: Iterable[str] = COMMANDS
) -> dict[str, dict[str, Markup]]:
    """The commands that this role may give, by task, each with a sentence of help."""
    unused = out_of_play(world)
    tasks = by_task([name for name in among if visit.may_give(name) and name not in unused])
    return {
        task: {name: help_of(command_named(name), world, briefly=True) for name in names}
        for task, names in tasks.items()
    }


def aim(visit: RequestContext, world: World) -> str:
    """The form for casting a spell or using an item, with a button for each likely target."""
    actor = find_own(world, visit.name or visit.asked("name"))
    fields = {"name": actor.name} | {key: visit.asked(key) for key in ("item", "spell", "slotted") if visit.asked(key)}
    strangers = (target.name for each in seen_effects(world) for target in each.on if each.spell and not target.id)
    return render(
        "aim.html",
        visit,
        fields=fields,
        card=None if "item" in fields else card(world, actor, find_spell(world, visit.asked("spell"))),
        caster=None if "item" in fields else sheet(world, actor),
        friends=[name for name in world.store.party() if name != actor.name],
        strangers=list(dict.fromkeys(strangers))[:MOST_STRANGERS],
        names=names_for(world, "target"),
        allies_only=bool(visit.asked("ally")),
    )


def set_out(visit: RequestContext, world: World) -> str:
    """The form for leaving home, with a tick for each thing that could stay, ticked if it stayed last time."""
    named = forms.named_things(world, *THINGS)
    party = players(world) if world.refereeing else [world.character(world.viewer)]
    travellers = {
        each.name: [(address, thing.name, thing.id in each.left) for address, thing in named if thing.owner == each.id]
        for each in party
        if not each.abroad
    }
    return render("set_out.html", visit, travellers=travellers)


ROUTES = [
    Route("/do/{command:path}", do, methods=["POST"]),
    Route("/withdraw/{command:path}", withdraw, methods=["POST"]),
    Route("/grid/{command:path}", import_grid.preview, methods=["POST"]),
    Route("/odds/orders", orders.forecast_parts),
    Route("/download/{command:path}", download),
    page("/form/{command:path}", form, live=False),
    fragment("/odds/{command:path}", odds),
    page("/aim", aim, live=False),
    page("/set-out", set_out, live=False),
]
