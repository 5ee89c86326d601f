"""An order: one command and how to carry it out, from a page or from the API."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct, json, structs
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from boline.commands import ALIASES, COMMANDS, command_named
from boline.errors import Misuse, Refusal
from boline.table.campaign import changes_campaign
from boline.table.reckon import reckon
from boline.table.reply import Reply
from boline.text import printable, suggestion
from boline.web.guards import body_of
from boline.web.seats import Visit
from boline.web.site import site_of
from boline.world.action import Command, Reckoning
from boline.world.fields import fields_of

LARGEST_ORDER = 256_000
MOST_ANSWERS = 10_000

Answers = list[list[int] | None]


class Order(Struct, forbid_unknown_fields=True):
    fields: Annotated[dict[str, Any], Meta(description="The command's own fields.")] = {}
    key: Annotated[str, Meta(max_length=200, description="Your name for this order. Sent again, it acts once.")] = ""
    force: Annotated[bool, Meta(description="The referee overrules a rule's refusal.")] = False
    rolls: Annotated[dict[str, list[int]], Meta(description="Real dice, by roll name.")] = {}
    ask: Annotated[bool, Meta(description="Be asked for each open roll. It needs a key.")] = False
    answers: Annotated[
        Answers,
        Meta(max_length=MOST_ANSWERS, description="The faces asked for so far. Null leaves the rest to Boline."),
    ] = []
    seen: Annotated[str, Meta(description="Act only if this is still the viewer's version of the campaign.")] = ""


class Stale(Refusal):
    """The order was given in sight of a campaign that has since moved on."""


def command_at(request: Request, visit: Visit | None = None) -> type[Command]:
    """The command that the address names."""
    name = request.path_params["command"].replace("/", " ")
    name = ALIASES.get(name, name)
    if name not in COMMANDS:
        raise HTTPException(404, f'There is no command "{printable(name[:60])}".{suggestion(name[:60], COMMANDS)}')
    cls = command_named(name)
    if visit and not (visit.refereeing or cls.players):
        raise HTTPException(403, f"`{name}` is for the referee.")
    return cls


async def read_order(request: Request, cls: type[Command] | None = None) -> Order:
    files = sum(field.largest for field in fields_of(cls)) if cls else 0
    body = await body_of(request, LARGEST_ORDER + files * 4 // 3)  # base64 is a third longer
    try:
        return json.decode(body or b"{}", type=Order)
    except (ValueError, RecursionError) as fault:
        raise Misuse(f"That is not an order that Boline can read: {fault}.") from None


def carry_out(request: Request, visit: Visit | None, command: Command, order: Order) -> Reply:
    """Only a command that needs no campaign can be carried out with no visit."""
    if order.ask and not order.key:
        raise Misuse('An order with "ask" needs a "key", so that each replay meets the same dice.')
    site = site_of(request)
    seed = site.seed(f"{visit and visit.viewer} {command.command()} {order.key}") if order.ask else None
    answers = _answers(order.answers, refereeing=visit is None or visit.refereeing)
    if not visit:
        assert isinstance(command, Reckoning)
        return reckon(command, faces=order.rolls, ask=order.ask, answers=answers, seed=seed)
    request.state.visit = visit
    writes = changes_campaign(type(command))
    with visit.campaign.file.transaction(writing=writes):
        if order.seen and order.seen != visit.version() and not visit.campaign.answered(visit.viewer, order.key):
            raise Stale("Something else has happened since you looked, so nothing was done. Look again, and retry.")
        reply = visit.campaign.do(
            command,
            viewer=visit.viewer,
            force=order.force,
            faces=order.rolls,
            ask=order.ask,
            answers=answers,
            seed=seed,
            key=order.key,
        )
    if writes:
        site.changes.announce()
    return reply


def _answers(given: Answers, *, refereeing: bool) -> list[list[int]]:
    """A player who leaves one roll to Boline leaves it the rest: a further prompt would be a chance to back out."""
    answers: list[list[int]] = []
    for faces in given:
        if faces is None or not (faces or refereeing):
            return answers + [[]] * MOST_ANSWERS
        answers.append(faces)
    return answers


def json_response(body: Mapping[str, Any], status: int = 200) -> Response:
    return Response(json.encode(body), status, media_type="application/json")


def replied(reply: Reply) -> Response:
    return json_response({"ok": True, **structs.asdict(reply)})
