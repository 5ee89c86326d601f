"""The referee's campaigns: starting, choosing, saving, removing and restoring one."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from boline.dice.source import REFEREE
from boline.engine.campaign import DEFAULT_DATE, Campaign, Unconfirmed
from boline.engine.recovery import remarks, restore_listed, versions_of
from boline.errors import Misuse, Refusal
from boline.exchange.archive import restore
from boline.game.characters.commands import AddCharacter
from boline.game.house_rules import SetSwitch
from boline.plugin.commands import Command, about
from boline.registry import Systems
from boline.storage.format import OPENING
from boline.storage.replacing import adopt
from boline.web.pages.forms import controls, from_form, last_of
from boline.web.pages.referee import Context, paged, referee_page, render_framed
from boline.web.pages.rendering import render
from boline.web.server.campaigns import Campaigns, key_of
from boline.web.server.requests import RequestContext, context_of, has_former_link, link_error, roles_held
from boline.web.server.site import site_of
from boline.web.submissions import json_response, long_job, posted, read_submission
from boline.world import World
from boline.world.characters import MAGIC_USER
from boline.world.world import BaseName

VERSIONS_PER_PAGE = 20
WARNING = "This puts the whole campaign back, for every player. The present is kept as a version."


class NewCampaign(Command, frozen=True):
    """A new campaign."""

    usage = "new NAME..."
    example = "new Magdeburg"

    name: str
    date: str = DEFAULT_DATE
    calendar: Literal["gregorian", "julian", "own"] = "gregorian"
    base: BaseName = "lotfp"
    magic: Systems = ()


class Upload(Command, frozen=True):
    """A campaign's own file, or its JSON, to become a new campaign file."""

    usage = "import campaign FILE"
    example = "import campaign magdeburg.json"

    file: Annotated[bytes, about("A .boline file, or what Export campaign gave.", largest=100 * 2**20)]
    filename: str = ""
    name: str = ""


def _create(campaigns: Campaigns, fields: dict[str, Any]) -> str:
    if not str(last_of(fields.get("name")) or "").strip():
        raise Misuse("Give the campaign a title.")
    asked = from_form(NewCampaign, fields)
    path = campaigns.new_path(asked.name)
    if asked.calendar == "own":  # the next page asks for the calendar and the date
        Campaign.create(path, asked.name, base=asked.base, magic=asked.magic).close()
    else:
        Campaign.create(path, asked.name, asked.date, asked.calendar, asked.base, asked.magic).close()
    return path


def _create_for_one_player(campaigns: Campaigns, fields: dict[str, Any]) -> str:
    """A campaign in solo play, which is named after its only character."""
    sheet = {key: value for key, value in fields.items() if key != "base"}
    wizard = from_form(AddCharacter, {"class": MAGIC_USER, **sheet})
    asked = from_form(NewCampaign, {key: fields[key] for key in ("name", "base", "magic") if key in fields})
    with Campaign.founding(path := campaigns.new_path(asked.name)) as campaign:
        campaign.begin(asked.name, asked.date, base=asked.base, magic=asked.magic)
        campaign.do(SetSwitch("common.solo", "on"))
        campaign.do(wizard)
    return path


def _restore(campaigns: Campaigns, fields: dict[str, Any]) -> str:
    upload = from_form(Upload, fields)
    named = upload.name and campaigns.named_path(upload.name)
    path_for = (lambda title: named) if named else campaigns.new_path
    if upload.file.startswith(OPENING):
        return adopt(upload.file, campaigns.folder, path_for)
    return restore(upload.file, path_for).path


def _path_chosen(campaigns: Campaigns, way: str, fields: dict[str, Any]) -> str:
    """Find or make the campaign that the form asks for."""
    if way == "open":
        return campaigns.path_of(str(last_of(fields.get("campaign"))))
    if make := {"new": _create, "solo": _create_for_one_player, "restore": _restore}.get(way):
        return make(campaigns, fields)
    if way != "sample":
        raise Misuse("A campaign is chosen in one of these ways: new, solo, sample, restore or open.")
    if not campaigns.build_sample:
        raise Misuse("This copy of Boline has no sample.")
    campaigns.build_sample(path := campaigns.new_path("sample"), str(last_of(fields.get("magic", ""))))
    return path


def _admit(request: Request) -> RequestContext:
    """A link to a campaign that was served earlier still opens this page, so no switch locks the referee out."""
    if any(role.refereeing for role in roles_held(request)) or has_former_link(request):
        return RequestContext(request, REFEREE)
    raise link_error(request)


async def campaign_list(request: Request) -> Response:
    visit, site = _admit(request), site_of(request)
    listed, upload = site.campaigns.listed(), controls(Upload)["file"]
    context: Context = {"campaigns": listed, "playing": site.key, "date": DEFAULT_DATE, "upload": upload}
    holds_link = context["holds_link"] = site.has_campaign and any(role.refereeing for role in roles_held(request))
    # The referee's frame counts the questions in the inbox, which a lone player must not see.
    if not holds_link or visit.first_address() != visit.url():
        return HTMLResponse(render("referee/campaigns.html", visit, here="", **context))
    with site.campaign.reading() as world:
        return HTMLResponse(render_framed("campaigns", visit, world, context))


async def switch(request: Request) -> Response:
    way, site = _admit(request).asked("by"), site_of(request)
    submission = await read_submission(request, Upload)
    async with site.jobs.switching:
        visit, (key, path) = _admit(request), site.last_choice
        if not submission.key or submission.key != key:  # a request that is sent again makes no second campaign
            choose = partial(_path_chosen, site.campaigns, way, submission.fields)
            path = await site.jobs.exclusive(choose, lambda: _admit(request))
            site.last_choice = submission.key, path
        token = await site.switch(path)
    next_page = visit.url("/set-up") if way == "new" else visit.first_address()
    if way == "new" and (asked := from_form(NewCampaign, submission.fields)).calendar == "own":
        next_page = visit.url("/calendar", new="yes", date="" if asked.date == DEFAULT_DATE else asked.date)
    response = json_response(go=next_page)
    site.keyring.keep(request, response, token)
    return response


def _file_contents(campaign: Campaign) -> bytes:
    with TemporaryDirectory() as folder:
        campaign.file.backup(path := os.path.join(folder, "copy"))
        return Path(path).read_bytes()


def _named_file(visit: RequestContext) -> str:
    """The path of the campaign that the address names. It is offered only where Boline runs in a browser."""
    if not visit.site.in_browser:
        raise Refusal("Here a campaign is a file on the computer, to copy or remove as any other.")
    return visit.site.campaigns.path_of(visit.asked("campaign"))


async def whole_file(request: Request) -> Response:
    """Download a campaign's own file. One that the address names is not opened, since that might need free space."""
    visit = context_of(request)
    if visit.asked("campaign"):
        content = Path(path := _named_file(visit)).read_bytes()
    else:
        path = visit.campaign.file.path
        content = await long_job(request, _file_contents)
    disposition = f"attachment; filename*=UTF-8''{quote(os.fsencode(os.path.basename(path)))}"
    return Response(content, headers={"content-disposition": disposition}, media_type="application/octet-stream")


async def remove(request: Request) -> Response:
    visit, submission = await posted(request)
    name = os.path.basename(path := _named_file(visit))
    if key_of(path) == visit.site.key:
        raise Refusal(f"{name} is the current campaign. Switch to another campaign first.")
    warning = f"This removes {name} and all its versions for good.\nAny play that is not saved to a file is lost."
    if submission.agreed != warning:
        raise Unconfirmed(warning)
    visit.site.campaigns.remove(path)
    return json_response(go=visit.url("/campaigns"))


def versions(visit: RequestContext, world: World) -> Context:
    skip = visit.number("skip")
    found = versions_of(visit.campaign, slice(skip, skip + VERSIONS_PER_PAGE + 1), small_undos=bool(visit.asked("all")))
    return paged(found, skip, VERSIONS_PER_PAGE) | {"remarks": remarks(visit.campaign.file.path)}


async def restore_version(request: Request) -> Response:
    visit, submission = await posted(request)
    if not isinstance(key := last_of(submission.fields.get("version")), str):
        raise Misuse("Say which version to put back.")
    if submission.agreed not in (None, WARNING):
        raise Unconfirmed(WARNING)
    path = visit.campaign.file.path
    reply = await visit.site.jobs.exclusive(lambda: restore_listed(path, key), lambda: context_of(request))
    visit.site.changes.announce()
    return json_response(text=reply.text)


ROUTES = [
    Route("/campaigns", campaign_list),
    Route("/campaigns", switch, methods=["POST"]),
    Route("/campaigns/file", whole_file),
    Route("/campaigns/remove", remove, methods=["POST"]),
    referee_page("/versions", versions),
    Route("/versions/restore", restore_version, methods=["POST"]),
]
