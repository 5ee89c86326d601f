"""The systems side by side, as a graph for each measure."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request

from boline.commands import command_named
from boline.engine.calculator import reckon
from boline.engine.compare.command import Compare
from boline.engine.registry import REGISTRY
from boline.errors import Refusal
from boline.plugin.fields import build
from boline.web.charts import graph
from boline.web.forms import controls
from boline.web.quotes import filled_in
from boline.web.rendering import render
from boline.web.wording import worded

USUAL_TOP_LEVEL = 13


def page(request: Request) -> str:
    asked = request.query_params
    switches = {name: asked.get(name) or switch.default for name, switch in REGISTRY.house_rules().items()}
    given = {"up_to": USUAL_TOP_LEVEL} | filled_in("compare", asked)
    try:
        command = build(Compare, given | {"set": [f"{name}={value}" for name, value in switches.items()]})
        survey, objection = reckon(command).result, ""
    except Refusal as refusal:
        survey, objection = None, worded(str(refusal), command="compare")
    return render(
        "calculator/compare.html",
        here="/compare/",
        controls=controls(command_named("compare"), values=given),
        switches=[(rule, switches[name]) for name, rule in REGISTRY.house_rules().items()],
        survey=survey,
        objection=objection,
        measures=[_measured(survey, measure) for measure in survey["measures"]] if survey else [],
    )


def _measured(survey: Mapping[str, Any], measure: dict[str, str]) -> dict[str, object]:
    series: dict[str, dict[int, float]] = {}
    for row in survey["rows"]:
        if (figure := row[measure["key"]]) is not None:
            series.setdefault(row["system"], {})[row["level"]] = figure
    levels = sorted({level for points in series.values() for level in points})
    chart = graph(series, chances=measure["unit"] == "chance") if len(levels) > 1 else None
    return {**measure, "series": series, "levels": levels, "graph": chart}
