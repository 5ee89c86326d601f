"""Each system's rules, from its Markdown."""

import re
from dataclasses import dataclass
from functools import cache

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request

from boline.engine.registry import REGISTRY
from boline.text import fold
from boline.web.rendering import render


@dataclass(frozen=True)
class Chapter:
    html: Markup
    sections: dict[str, str]
    """Each section's heading, by its anchor."""


def typeset(markdown: str) -> Chapter:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
    tokens, sections = parser.parse(markdown), {}
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            heading = tokens[index + 1].content
            anchor = re.sub(r"\W+", "-", fold(heading))
            token.attrSet("id", anchor)
            sections[anchor] = heading
        # A column's alignment comes as an inline style, which the pages' policy forbids.
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "number")
    html: str = parser.renderer.render(tokens, parser.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
    return Chapter(Markup(html), sections)


@cache
def _chapter(system: str) -> Chapter:
    return typeset(REGISTRY.rules_page(REGISTRY.systems[system]))


def contents(request: Request) -> str:
    return render(
        "calculator/contents.html", here="/rules/", chapters={name: _chapter(name) for name in REGISTRY.systems}
    )


def page(request: Request) -> str:
    name = request.path_params["system"]
    if name not in REGISTRY.systems:
        raise HTTPException(404, "No system of magic has that page.")
    return render("calculator/rules.html", here="/rules/", system=REGISTRY.systems[name], chapter=_chapter(name))
