"""The pages that need no campaign and no link: the first page, the calculator, the comparison and the rules."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from boline.engine.campaign import reckon
from boline.errors import Refusal
from boline.game.compare import Compare
from boline.game.house_rules import house_rules
from boline.game.pages import Asker, Given, WebPage
from boline.plugin.fields import build
from boline.plugin.odds import graph, histogram
from boline.plugin.system import System
from boline.registry import CORE, REGISTRY, calculator_rules, command_named, systems_in_play
from boline.text import fold, say
from boline.web.pages.forms import CalculatorUser, controls, filled_in
from boline.web.pages.rendering import pages_of, render, rulebooks
from boline.web.pages.wording import render_html
from boline.web.server.requests import rules_for
from boline.web.server.site import site_of
from boline.world import World

USUAL_TOP_LEVEL = 13


class DicePage(WebPage[Asker]):
    def figures(self, asker: Asker, given: Given) -> dict[str, object]:
        quote = asker.quote(self.command, given)
        return {"quote": quote, "totals": quote.odds and histogram(quote.odds.outcomes.map(int))}


_DICE = DicePage(
    "/dice", "calculator/dice.html", "roll", "calculator/dice_quote.html", "Dice", defaults={"dice": "3d6"}
)


def calculators(systems: Iterable[str]) -> list[WebPage[Asker]]:
    pages = [page for system in systems for page in pages_of(system).calculator]
    return [*sorted(pages, key=lambda page: page.path != "/"), _DICE]


def render_framed(template: str, world: World, here: str, /, **context: object) -> str:
    changed = [rule for rule in house_rules(world) if rule.changed]
    tabs = {f"/calculator{page.path}": page.tab for page in calculators(world.settings.systems)}
    tabs |= {"/compare/": "Compare", "/rules/": "Rules"}
    context["in_play"] = systems_in_play(world)
    return render(template, here=here, tabs=tabs, changed=changed, rules=rulebooks(world), **context)


def form(page: WebPage[Asker], request: Request, world: World) -> str:
    page = calculators(world.settings.systems)[0] if page.path == "/" and not request.query_params else page
    visitor, shared = CalculatorUser(world), filled_in(command_named(page.command), request.query_params)
    # An address holds all of its sender's entries, so a box that it leaves out was empty, and gets no default.
    given = shared or page.opening(visitor, {})
    offered = controls(command_named(page.command), world, {"base": world.settings.base, **given})
    figures = page.figures(visitor, given) | {"shared": bool(shared)}
    return render_framed(page.template, world, f"/calculator{page.path}", form=page, controls=offered, **figures)


def preview(page: WebPage[Asker], request: Request, world: World) -> str:
    figures = page.figures(CalculatorUser(world), filled_in(command_named(page.command), request.query_params))
    return render(page.quoting, rules=rulebooks(world), **figures)


def comparison_page(request: Request, world: World) -> str:
    """The comparison of the systems. The address holds only the rules being tried, since all would not fit."""
    asked = request.query_params
    rules = {rule.name: rule for rule in house_rules(world)}
    tried = {name: value for name, value in asked.items() if name in rules and value.strip()}
    if added := rules.get(asked.get("try", "")):
        tried.setdefault(added.name, added.value)
    given = {"up_to": USUAL_TOP_LEVEL, "base": world.settings.base} | filled_in(Compare, asked)
    context: dict[str, object] = {"controls": controls(Compare, world, given), "every_rule": rules, "tried": tried}
    try:
        command = build(Compare, given | {"set": [f"{name}={value}" for name, value in tried.items()]})
        survey = reckon(command, rules=calculator_rules(world)).result
        measures = [_measure_chart(survey, measure) for measure in survey["measures"]]
        context |= {"survey": survey, "measures": measures, "differing": [rules[name] for name in survey["matters"]]}
    except Refusal as refusal:
        context["objection"] = render_html(refusal.message, command="compare")
    return render_framed("calculator/compare.html", world, "/compare/", **context)


def _measure_chart(survey: Any, measure: Mapping[str, Any]) -> dict[str, object]:
    """A measure with a line for each system, and a second line for its published rules if the house rules differ."""
    series: dict[tuple[str, bool], dict[int, float]] = {}
    for system in survey["systems"]:
        in_force, published = (
            {row["level"]: row[measure["key"]] for row in rows if row["system"] == system}
            for rows in (survey["rows"], survey["published"])
        )
        for was, figures in ((False, in_force), (True, published if published != in_force else {})):
            if points := {level: figure for level, figure in figures.items() if figure is not None}:
                series[system, was] = points
    levels = sorted({level for points in series.values() for level in points})
    chart = graph(series, chances=measure["unit"] == "chance") if len(levels) > 1 else None
    return {**measure, "series": series, "levels": levels, "graph": chart}


class Chapter(NamedTuple):
    html: Markup
    sections: dict[str, str]
    """Each section's heading, by its anchor."""


@lru_cache(maxsize=16)
def render_chapter(markdown: str) -> Chapter:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
    tokens, sections = parser.parse(markdown), {}
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            heading = tokens[index + 1].content
            anchor = re.sub(r"\W+", "-", fold(heading))
            token.attrSet("id", anchor)
            sections[anchor] = heading
        for child in token.children or ():
            if child.type == "code_inline":
                child.type, child.content = "html_inline", render_html(_code_as_message(child.content))
            elif child.type == "link_open" and "://" in str(child.attrs["href"]):
                child.attrSet("target", "_blank")  # in the static site, a blog could not load inside the frame
        # A column's alignment comes as an inline style, which the pages' policy forbids.
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "number")
    html: str = parser.renderer.render(tokens, parser.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
    return Chapter(Markup(html), sections)


def _code_as_message(code: str) -> str:
    """The rules put options in backticks, as well as commands. On a page, `--spend single` is "Spend: single"."""
    is_option = code.startswith("--")
    return say(re.sub(r" (?=[a-z])", ": ", code).replace(" --", ", --") if is_option else f"`{code}`")


def _chapter(system: System, world: World) -> Chapter:
    return render_chapter(REGISTRY.rules_page(system, world.settings.switches))


def contents(request: Request, world: World) -> str:
    chapters = [(each, _chapter(each, world)) for each in (*systems_in_play(world).values(), CORE)]
    return render_framed("calculator/contents.html", world, "/rules/", chapters=chapters)


def rules_page(request: Request, world: World) -> str:
    systems = {each.name: each for each in (*REGISTRY.every, *systems_in_play(world).values())}
    if not (system := systems.get(request.path_params["system"])):
        raise HTTPException(404, "No magic system has that page.")
    return render_framed("calculator/rules.html", world, "/rules/", system=system, chapter=_chapter(system, world))


def first_page(chosen: str = "", *, in_browser: bool = False) -> str:
    """What a newcomer sees, perhaps with one magic system chosen. It needs no campaign and no request."""
    if chosen and chosen not in REGISTRY.systems:
        raise HTTPException(404, "No magic system has that page.")
    # The example is the chosen system's own calculator, or else the one that the calculator opens with.
    calculators = {name: pages[0].path for name in REGISTRY.systems if (pages := pages_of(name).calculator)}
    example = chosen or min(calculators, key=calculators.__getitem__)
    asker = CalculatorUser(calculator_rules().scratch())
    context = {"example": example, "calculator": calculators.get(example, "/dice"), "asker": asker}
    return render("start.html", chosen=chosen, in_browser=in_browser, **context)


async def start(request: Request) -> Response:
    site, chosen = site_of(request), request.path_params.get("system", "")
    return HTMLResponse(await site.jobs.calculate(lambda: first_page(chosen, in_browser=site.in_browser)))


def open_page(path: str, draw: Callable[[Request, World], str]) -> Route:
    """A route that needs no link. Its world is empty, but has the house rules if the browser holds a link."""

    async def endpoint(request: Request) -> Response:
        rules = rules_for(request)
        return HTMLResponse(await site_of(request).jobs.calculate(lambda: draw(request, rules.scratch())))

    return Route(path, endpoint)


ROUTES = [
    *(open_page(f"/calculator{each.path}", partial(form, each)) for each in calculators(REGISTRY.systems)),
    *(open_page(f"/calculator{each.quoted_at}", partial(preview, each)) for each in calculators(REGISTRY.systems)),
    open_page("/compare/", comparison_page),
    open_page("/rules/", contents),
    open_page("/rules/{system}", rules_page),
]
START_ROUTES = [Route("/start/", start), Route("/start/{system}", start)]
