"""A submission is one command from a page or from the API. This reads it, carries it out and words the reply."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, json, structs
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from boline.dice.source import REFEREE, FacesWanted
from boline.engine import unused_dice
from boline.engine.campaign import Campaign, Undone, changes_campaign, reckon
from boline.engine.history import is_an_act
from boline.engine.reply import JournalCommand, LongReply, Reply, Report
from boline.engine.strike import StrikeEntry
from boline.engine.unused_dice import MOST_ANSWERS, answers_of
from boline.errors import Misuse, Refusal
from boline.exchange.printing import PAGE_POLICY
from boline.game.renaming import Rename
from boline.plugin.commands import Action, Calculation, Command, QueryWithOdds, Result
from boline.plugin.fields import build, fields_of
from boline.plugin.odds import Odds
from boline.registry import REGISTRY
from boline.storage.journal import MOST_EVENTS
from boline.text import join, lines_of, say
from boline.web.pages.forms import filled_in, from_form, gives_a_file
from boline.web.pages.wording import Phrase, phrases
from boline.web.server.guards import body_of, is_for_api
from boline.web.server.requests import RequestContext, command_at, context_of, rules_for
from boline.web.server.site import Site, in_slices, site_of
from boline.world.events import SEASON, STANDSTILL, marked

T = TypeVar("T")

LARGEST_SUBMISSION = 256_000
LONGEST_REPORT = 200_000
LINES_IN_SIGHT = 8

_PRINT_POLICY = f"{PAGE_POLICY}; base-uri 'none'; frame-ancestors 'none'"


class Submission(Struct, forbid_unknown_fields=True):
    fields: Annotated[dict[str, Any], Meta(description="The command's own fields.")] = {}
    key: Annotated[str, Meta(max_length=200, description="Your name for it. Sent again, it acts only once.")] = ""
    force: Annotated[bool, Meta(description="The referee overrules a rule's refusal.")] = False
    rolls: Annotated[dict[str, list[int]], Meta(description="Real dice, by roll name.")] = {}
    ask: Annotated[bool, Meta(description="Be asked for each open roll. It needs a key.")] = False
    answers: Annotated[
        list[list[int] | None],
        Meta(max_length=MOST_ANSWERS, description="The dice results so far. Null leaves the rest to Boline."),
    ] = []
    agreed: Annotated[str | None, Meta(description="Be warned first: empty, and then the warning's words.")] = None
    seen: Annotated[str, Meta(description="Act only if this is still the viewer's version of the campaign.")] = ""


class Stale(Refusal):
    """The campaign has changed since the sender of the submission last saw it."""


async def read_submission(request: Request, cls: type[Command] | None = None) -> Submission:
    files = sum(field.largest for field in fields_of(cls)) if cls else 0
    body = await body_of(request, LARGEST_SUBMISSION + files * 4 // 3)  # base64 is a third longer
    try:
        return json.decode(body or b"{}", type=Submission)
    except (ValueError, RecursionError) as fault:
        raise Misuse(f"That is not a submission that Boline can read: {fault}.") from None


async def posted(request: Request) -> tuple[RequestContext, Submission]:
    """A page's submission. Its link is checked before the wait for the body, and again after it."""
    context_of(request)
    submission = await read_submission(request)
    return context_of(request), submission


async def read_command(request: Request) -> tuple[Command, Submission]:
    """The command that the address names, with its fields from the body of a POST or else from the query."""
    cls = command_at(request)
    if request.method == "POST":
        submission = await read_submission(request, cls)
        return (build if is_for_api(request.scope) else from_form)(cls, submission.fields), submission
    # Every key is passed on, so that a misspelt one is refused.
    keys = (key for key in request.query_params if key != "as" and not key.startswith("_"))
    return build(cls, dict.fromkeys(keys) | filled_in(cls, request.query_params)), Submission()


async def write(request: Request, job: Callable[[RequestContext], T]) -> T:
    """Change the campaign in one transaction, if the request's link still works when its turn comes."""
    site = site_of(request)
    result = await site.jobs.write(site.campaign, lambda: job(context_of(request)))
    site.changes.announce()
    return result


async def long_job(request: Request, job: Callable[[Campaign], T]) -> T:
    """Run a job on a connection of its own, if the request's link still works when its turn comes."""
    site = site_of(request)
    return await site.jobs.with_own_connection(site.campaign, job, lambda: context_of(request))


async def carry_out(request: Request, command: Command, submission: Submission) -> Reply:
    """Run a command in whichever way keeps it from blocking other requests."""
    site, cls, key, writes = site_of(request), type(command), submission.key, changes_campaign(type(command))
    if isinstance(command, Calculation):
        rules, dice = rules_for(request), _dice(site, REFEREE, command, submission)
        return await site.jobs.calculate(lambda: reckon(command, rules=rules, **dice))
    visit, act = context_of(request), partial(_do, command, submission)
    reads_the_journal = issubclass(cls, JournalCommand) and not writes
    if reads_the_journal or gives_a_file(cls) or cls.command().startswith("import "):
        reply = await long_job(request, lambda own: act(replace(visit, connection=own)))
        if writes:
            site.changes.announce()
        return reply
    try:
        return await write(request, act) if writes else act(visit)
    except FacesWanted as wanted:
        if writes and (typed := wanted.typed) and not visit.refereeing:
            await write(request, lambda visit: unused_dice.note(visit.campaign, visit.viewer, command, key, typed))
        raise


def _do(command: Command, submission: Submission, visit: RequestContext) -> Reply:
    campaign, viewer, key, seen = visit.campaign, visit.viewer, submission.key, submission.seen
    with campaign.file.transaction(writing=(writes := changes_campaign(type(command)))):
        # A player's request to take an act back holds for as long as its number still names that act.
        back = (command.number or 1) if isinstance(command, StrikeEntry) and visit.name else 0
        if seen and seen not in map(visit.version, {0, back}) and not campaign.answered(viewer, key):
            raise Stale("Something else has happened since you looked, so nothing was done. Look again, and retry.")
        dice = _dice(visit.site, viewer, command, submission)
        options = {"viewer": viewer, "force": submission.force, "key": key, "agreed": submission.agreed, **dice}
        act = partial(campaign.do, command, **options)
        reply: Reply = unused_dice.play(campaign, viewer, key, act) if writes else act()
        visit.request.state.version = visit.version() if seen else ""
        return reply


def _dice(site: Site, viewer: int, command: Command, submission: Submission) -> dict[str, Any]:
    if submission.ask and not submission.key:
        raise Misuse('A submission with "ask" needs a "key", so that each replay meets the same dice.')
    return {
        "faces": submission.rolls,
        "ask": submission.ask,
        "answers": answers_of(submission.answers, refereeing=viewer == REFEREE),
        "seed": site.seed(f"{viewer} {command.command()} {submission.key}") if submission.ask else None,
    }


async def forecast(request: Request, query: QueryWithOdds) -> Odds:
    """Run a forecast, unless the request was given up while it waited for its turn."""
    viewer = context_of(request).viewer
    async with site_of(request).jobs.forecasting[viewer]:
        if await request.is_disconnected():
            raise ClientDisconnect
        return await in_slices(query.forecast(context_of(request).campaign.snapshot(query, viewer)))


async def report(request: Request, command: Report) -> LongReply:
    viewer = context_of(request).viewer
    return await long_job(request, lambda own: own.stream(command, viewer=viewer))


async def do(request: Request) -> Response:
    """Carry out the command that a form has sent."""
    command, submission = await read_command(request)
    if isinstance(command, Report):
        reply = _start_of(await report(request, command))
    else:
        reply = await carry_out(request, command, submission)
    cls, visit = type(command), request.scope.get("visit")  # the calculator has no link
    if visit and changes_campaign(cls):
        renamed = {"renamed": [command.name, command.to]} if isinstance(command, Rename) else {}
        return _notice(visit, cls, reply, version=request.state.version, **renamed)
    return json_response(reply.as_json(), phrases=phrases(reply.message, visit, cls.command()))


async def withdraw(request: Request) -> Response:
    """Say what became of a submission whose reply was lost, and make sure that it cannot arrive later."""
    cls = None if is_for_api(request.scope) else command_at(request)
    if not (key := (await posted(request))[1].key):
        raise Misuse('Give the "key" of the submission to withdraw.')

    def settle(visit: RequestContext) -> Response:
        try:
            reply = visit.campaign.withdraw(visit.viewer, key)
        except Undone:
            return json_response(ok=False, fate="undone")
        if not reply:
            told = unused_dice.call_off(visit.campaign, visit.viewer, key)
            return json_response(ok=False, fate="not done", told=told)
        return _notice(visit, cls, reply, fate="done") if cls else json_response(reply.as_json(), fate="done")

    return await write(request, settle)


def _notice(visit: RequestContext, cls: type[Command], reply: Reply, **further: object) -> Response:
    """A notice leads with its result. Whatever went wrong is given apart, to be shown first and in red."""
    reply = _shortened(reply, "Journal" if visit.refereeing else "Story")
    failures, lines = _result_first(reply, cls)
    if failures:
        further["failure"] = phrases(join("\n", failures), visit)
    if visit.name and visit.may_give("strike") and any(is_an_act(event.kind) for event in reply.events):
        further["offer"] = Phrase("Ask to take it back", link=visit.url("/take-back"))
    return json_response(reply.as_json(), phrases=phrases(join("\n", lines), visit), **further)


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


async def download(request: Request) -> Response:
    if not gives_a_file(cls := command_at(request)):
        raise HTTPException(404, say("`{}` gives no file.", cls.command()))
    command, submission = await read_command(request)
    if isinstance(command, Report):
        long = await report(request, command)
        pieces = site_of(request).jobs.iterate(long.text_pieces())
        return StreamingResponse(pieces, 200, _file_headers(request, long.result), long.result["media_type"])
    reply = await carry_out(request, command, submission)
    return Response(reply.text, 200, _file_headers(request, reply.result), reply.result["media_type"])


def _file_headers(request: Request, file: Result) -> dict[str, str]:
    """A page for printing opens in the browser, unless the user chose to download it."""
    name = f'filename="{file["filename"]}"'
    if file["media_type"] == "text/html" and not request.query_params.get("_save"):
        return {"content-disposition": f"inline; {name}", "content-security-policy": _PRINT_POLICY}
    return {"content-disposition": f"attachment; {name}"}


def json_response(body: Mapping[str, object] = {"ok": True}, status: int = 200, /, **further: object) -> Response:
    return Response(json.encode({**body, **further}, enc_hook=str), status, media_type="application/json")
