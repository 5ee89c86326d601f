"""Drawing pages: the templates, what each system adds to them, and the routes that serve and stream them."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, PrefixLoader, StrictUndefined
from msgspec import json, structs
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from boline.engine.history import EntryView, merge_rolls
from boline.errors import Refusal
from boline.game.characters.view import CharacterState
from boline.game.pages import SystemPages
from boline.game.things.view import unread_line
from boline.game.works.rules import progress_words
from boline.plugin.fields import Field, fields_of
from boline.plugin.odds import percent
from boline.plugin.rulebook import Rulebook
from boline.registry import REGISTRY, command_named
from boline.text import capitalised, count, lines_of, listed, ordinal, say, spaced, tallied
from boline.web.pages.wording import describe_act, label_for, particulars, render_html, render_text, spelt_out, title_of
from boline.web.server.requests import RequestContext, command_in_path, context_of, digest, player_base, stream
from boline.web.server.site import rooted
from boline.world import World
from boline.world.events import EventView
from boline.world.measures import is_at_hand
from boline.world.money import money_words
from boline.world.things import AIMED_FORMS, charges_words

Draw = Callable[[RequestContext, World], str]


@cache
def pages_of(system: str) -> SystemPages:
    """Learning by `referee` is not a system, so it has the default pages."""
    part = REGISTRY.systems[system].part("pages") if system in REGISTRY.systems else None
    return part.PAGES if part else SystemPages()


def own_commands(system: str) -> list[str]:
    """A system's commands that need a button, because the system has no pages for a phone."""
    commands = () if pages_of(system).phone else REGISTRY.system(system).command_modules()
    return [name for name in commands if command_named(name).players]


def cast_options(character: CharacterState) -> list[Field]:
    """The options that a character's system adds to `cast`. One that spends from the pool goes no higher than that."""
    pool, fields = character.magic.pool, fields_of(REGISTRY.hooks(character.system).options)
    return [
        structs.replace(each, most=min(pool.points, each.most or pool.points))
        if pool and pool.option == each.key
        else each
        for each in fields
    ]


def folder_of(system: str) -> Path:
    return Path(REGISTRY.systems[system].folder, "pages")


@cache
def parts_for(systems: tuple[str, ...], place: str) -> list[str]:
    """The templates that these systems have for this place in a shared page."""
    part, installed = f"parts/{place}.html", (system for system in systems if system in REGISTRY.systems)
    return [f"{system}/{part}" for system in installed if (folder_of(system) / "templates" / part).exists()]


@cache
def styles() -> bytes:
    """Every system's styles in one sheet, since any system's form may open over any page."""
    files = (folder_of(system) / "style.css" for system in REGISTRY.systems)
    return b"\n".join(file.read_bytes() for file in files if file.exists())


@cache
def words_json() -> bytes:
    """Each system's words.toml: the `terms` that pages explain, and the words that a search treats as `alike`."""
    files = {system.name: Path(system.folder, "words.toml") for system in REGISTRY.every}
    return json.encode({name: tomllib.loads(file.read_text("utf-8")) for name, file in files.items() if file.exists()})


def plain_amount(amount: float, sign: str = "") -> str:
    """A number with a true minus sign, and with two decimal places unless it is whole."""
    return f"{amount:{sign},.2f}".removesuffix(".00").replace("-", "\N{MINUS SIGN}")


def element_id(*parts: object) -> str:
    """A stable element id, so that the focus stays on the same thing after a live update."""
    return digest(parts)[:8]


def by_day(entries: list[EntryView]) -> dict[str, list[tuple[EntryView, list[EventView], bool]]]:
    """Entries and their events by date, newest first. A wait may span many days, and its last part is flagged."""
    days: dict[str, list[tuple[EntryView, list[EventView], bool]]] = {}
    for entry in entries:
        news = [event for event in entry.events if event.kind != "time"] or entry.events
        for date, run in groupby(news, lambda event: event.date):
            events = list(run)
            days.setdefault(date, []).insert(0, (entry, events, events[-1] is news[-1]))
    # As text, a year before 0 or after 9999 would sort out of its place.
    return dict(sorted(days.items(), key=lambda day: [*map(int, day[0].rsplit("-", 2))], reverse=True))


def by_level(levels: Mapping[str, int]) -> dict[int, list[str]]:
    return {level: sorted(name for name in levels if levels[name] == level) for level in sorted(set(levels.values()))}


def _by_name(*functions: Callable[..., object]) -> dict[str, Any]:
    return {function.__name__: function for function in functions}


_SYSTEMS_TEMPLATES = {system: FileSystemLoader(folder_of(system) / "templates") for system in REGISTRY.systems}
TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("boline.web"), PrefixLoader(_SYSTEMS_TEMPLATES)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= _by_name(by_day, by_level, merge_rolls, render_html, render_text, say)
TEMPLATES.filters |= _by_name(lines_of, listed, ordinal, percent, plain_amount, spaced, tallied)
TEMPLATES.filters |= {"amount": money_words, "counted": count, "long_date": spelt_out, "sentence": capitalised}
TEMPLATES.filters["signed"] = partial(plain_amount, sign="+")
TEMPLATES.globals |= _by_name(charges_words, describe_act, label_for, particulars, progress_words, title_of)
TEMPLATES.globals |= _by_name(cast_options, digest, element_id, player_base, rooted, unread_line)
TEMPLATES.globals |= {"aimed_forms": AIMED_FORMS, "systems": REGISTRY.systems, "system_named": REGISTRY.system}
TEMPLATES.tests["at_hand"] = is_at_hand
TEMPLATES.tests["under"] = lambda name, group: name.startswith(f"{group}.")


def rulebooks(world: World) -> dict[str, Rulebook]:
    """Every rulebook by its prefix, for a template to read numbers from."""
    return {rulebook.prefix: rulebook.of(world) for _, rulebook in REGISTRY.rulebooks()}


def render(template: str, visit: RequestContext | None = None, /, **context: object) -> str:
    return TEMPLATES.get_template(template).render(visit=visit, **context)


def page(path: str, draw: Draw, *, live: bool = True) -> Route:
    """A route for a page that is drawn from the world as the role knows it. A `live` page also streams updates."""

    def with_version(visit: RequestContext) -> tuple[str, str]:
        """A digest of all that the reader can see, and the page with that written in."""
        version = digest(html := _drawn(visit, draw))
        return version, html.replace('data-version=""', f'data-version="{version}" data-live', 1)

    async def endpoint(request: Request) -> Response:
        if live and request.headers.get("accept") == "text/event-stream":
            return stream(request, "page", with_version)
        visit = context_of(request)
        if not visit.site.has_campaign:
            has_others = visit.site.campaigns.listed()
            return RedirectResponse(visit.url("/campaigns") if has_others else rooted("/start/"), 303)
        return HTMLResponse(with_version(visit)[1] if live else _drawn(visit, draw))

    return Route(path, endpoint)


def fragment(path: str, draw: Draw) -> Route:
    """A route for part of a page, such as a form's preview. A refusal is shown as its content."""

    async def endpoint(request: Request) -> Response:
        visit = context_of(request)
        try:
            return HTMLResponse(_drawn(visit, draw))
        except Refusal as refusal:
            reason = render_html(refusal.message, visit, command_in_path(request))
            return HTMLResponse(render("refusal.html", reason=reason))

    return Route(path, endpoint)


def _drawn(visit: RequestContext, draw: Draw) -> str:
    with visit.campaign.reading(visit.viewer) as world:
        return draw(visit, world)
