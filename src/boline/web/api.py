"""The JSON API, which offers the same commands and views to other programs, and its OpenAPI description."""

from functools import lru_cache
from importlib.metadata import version
from typing import Any

from msgspec import Struct, json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from boline.engine.campaign import changes_campaign, reckon_odds
from boline.engine.reply import Reply, Report, odds_reply
from boline.game.briefing import Briefing, BriefingTruth, briefing
from boline.plugin.commands import Calculation, Command, QueryWithOdds
from boline.plugin.fields import Field, description_of, fields_of
from boline.registry import COMMANDS, REGISTRY, by_task, command_named
from boline.web.pages.forms import has_odds
from boline.web.pages.wording import title_of
from boline.web.server.requests import RequestContext, context_of, digest, rules_for, stream
from boline.web.server.site import rooted, site_of
from boline.web.submissions import Submission, carry_out, forecast, json_response, read_command, report, withdraw

Schema = dict[str, Any]

_TYPES: dict[type, str] = {int: "integer", float: "number", bool: "boolean", str: "string", bytes: "string"}
_TEXT = {"type": "string"}
_AS = {"name": "as", "in": "query", "schema": _TEXT, "description": "For the referee: the character to act as."}
_FAILURES = (
    "400 malformed; 401 no link; 403 not for this link; 409 stale; 413 too large; 422 refused by a rule; "
    "428 real dice or agreement are wanted; 429 too many requests. Nothing has changed."
)
_WITHDRAWAL = "What became of the submission with this key, and its reply if it was done. If not, it never will be."


class Wanted(Struct):
    """A roll for a person to make."""

    name: str
    whose: str
    count: int
    sides: int
    purpose: str
    subject: str


class Failure(Struct, omit_defaults=True):
    ok: bool
    error: str
    overrulable: bool = False
    stale: bool = False
    unconfirmed: bool = False
    wanted: Wanted | None = None
    version: str = ""


async def do(request: Request) -> Response:
    command, submission = await read_command(request)
    if request.method != "POST" and changes_campaign(type(command)):
        raise HTTPException(405, f"`{command.command()}` changes the campaign, so it takes a POST.", {"allow": "POST"})
    if isinstance(command, Report) and not (submission.seen or submission.force or submission.rolls or submission.ask):
        long = await report(request, command)
        return StreamingResponse(site_of(request).jobs.iterate(long.json_pieces()), media_type="application/json")
    return json_response((await carry_out(request, command, submission)).as_json())


async def odds(request: Request) -> Response:
    command, submission = await read_command(request)
    if isinstance(command, Calculation):
        rules = rules_for(request)
        reply = await site_of(request).jobs.calculate(lambda: odds_reply(reckon_odds(command, rules=rules)))
    elif isinstance(command, QueryWithOdds):
        reply = odds_reply(await forecast(request, command))
    else:
        visit = context_of(request)
        reply = odds_reply(visit.campaign.odds(command, viewer=visit.viewer, force=submission.force))
    return json_response(reply.as_json())


def _state(visit: RequestContext) -> tuple[str, dict[str, object]]:
    """A digest of the viewer's state, and that state."""
    with visit.campaign.reading(visit.viewer) as world:
        body = {"ok": True, "version": visit.version(), "briefing": briefing(world)}
    return digest(body), body


async def state(request: Request) -> Response:
    return json_response(_state(context_of(request))[1])


async def state_stream(request: Request) -> Response:
    return stream(request, "state", _state)


async def openapi(request: Request) -> Response:
    changes = tuple(rules_for(request).changes.items())
    described = await site_of(request).jobs.calculate(lambda: description(changes))
    return json_response(described, servers=[{"url": rooted("") or "/"}])


@lru_cache(maxsize=4)
def description(changes: tuple[tuple[str, str], ...]) -> Schema:
    shapes = (Submission, Reply, Failure, Briefing, BriefingTruth)
    _, schemas = json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    schemas["Reply"]["properties"]["ok"] = {"const": True}
    del schemas["Reply"]["properties"]["parts"]
    paths = _other_paths()
    for task, names in by_task(list(COMMANDS)).items():
        for cls in map(command_named, names):
            paths |= _command_paths(cls, task, dict(changes))
    token = {"type": "http", "scheme": "bearer", "description": "The last part of a referee's or a player's link."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Boline", "version": version("boline")},
        "security": [{"link": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"link": token}},
    }


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _body(schema: Schema, media: str = "application/json") -> Schema:
    return {"content": {media: {"schema": schema}}}


def _object(properties: Schema, **more: object) -> Schema:
    return {"type": "object", "properties": properties, **more}


def _operation(name: str, summary: str, success: Schema, **more: object) -> Schema:
    failure = {"description": _FAILURES, **_body(_named("Failure"))}
    responses = {"200": {"description": "Done.", **success}, "4XX": failure}
    return {"operationId": name, "summary": summary, "parameters": [_AS], "responses": responses, **more}


def _other_paths() -> Schema:
    """The paths that belong to no command."""
    state = _body(_object({"version": _TEXT, "briefing": {"anyOf": [_named("Briefing"), _named("BriefingTruth")]}}))
    events, key = _body(_TEXT, "text/event-stream"), _body(_object({"key": _TEXT}, required=["key"]))
    fate = _body(_object({"fate": {"enum": ["done", "undone", "not done"]}}))
    return {
        "/api/state": {"get": _operation("state", "The viewer's briefing and version.", state)},
        "/api/stream": {"get": _operation("stream", "A `state` event now, and whenever it changes.", events)},
        "/api/withdraw": {"post": _operation("withdraw", _WITHDRAWAL, fate, requestBody=key)},
    }


def _command_paths(cls: type[Command], task: str, changes: dict[str, str]) -> Schema:
    name, needs_no_link = cls.command(), issubclass(cls, Calculation)
    path, viewer = name.replace(" ", "/"), [] if needs_no_link else [_AS]
    about = REGISTRY.filled(description_of(cls), changes) + ("" if cls.players else " For the referee only.")
    common = {"tags": [task], "description": about, **({"security": [{}, {"link": []}]} if needs_no_link else {})}

    def operation(verb: str, summary: str, **more: object) -> Schema:
        identifier = f"{verb} {name}".replace(" ", "_").replace("-", "_")
        return _operation(identifier, summary, _body(_named("Reply")), **common, **more)

    schemas = {field.key: _field_schema(field, changes) for field in fields_of(cls)}
    required = [field.key for field in fields_of(cls) if field.required]
    query = [{"name": key, "in": "query", "required": key in required, "schema": each} for key, each in schemas.items()]
    fields = _object(schemas, required=required, additionalProperties=False)
    submission = _body({"allOf": [_named("Submission"), {"properties": {"fields": fields}}]})
    methods = {"post": operation("do", title_of(name), parameters=viewer, requestBody=submission)}
    if not changes_campaign(cls):
        methods["get"] = operation("get", title_of(name), parameters=query + viewer)
    paths = {f"/api/commands/{path}": methods}
    if has_odds(cls) or (issubclass(cls, Calculation) and cls.odds is not Calculation.odds):
        paths[f"/api/odds/{path}"] = {"get": operation("odds", f"The odds of {name}", parameters=query + viewer)}
    return paths


def _field_schema(field: Field, changes: dict[str, str]) -> Schema:
    may_be_text = field.dice or field.any_coin
    facets = {
        "type": ["string", _TYPES[field.type] if field.any_coin else "integer"] if may_be_text else _TYPES[field.type],
        "enum": field.choices or None,
        "minimum": field.least,
        "maximum": field.most,
        "contentEncoding": "base64" if field.type is bytes else None,
    }
    one = {name: value for name, value in facets.items() if value is not None}
    schema = {"type": "array", "items": one} if field.many else one
    default = {"default": field.default} if field.default else {}
    return {**schema, **default, "description": REGISTRY.filled(field.help, changes)}


ROUTES = [
    Route("/openapi.json", openapi),
    Route("/state", state),
    Route("/stream", state_stream),
    Route("/withdraw", withdraw, methods=["POST"]),
    Route("/commands/{command:path}", do, methods=["GET", "POST"]),
    Route("/odds/{command:path}", odds, methods=["GET", "POST"]),
]
