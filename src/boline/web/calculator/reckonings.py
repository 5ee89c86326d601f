"""Odds and rolls from bare numbers."""

from dataclasses import dataclass, field
from typing import cast

from starlette.requests import Request

from boline.commands import command_named
from boline.engine.calculator import reckon, reckon_odds
from boline.plugin.commands import Calculation
from boline.web.calculator.frame import framed
from boline.web.charts import histogram
from boline.web.forms import controls
from boline.web.quotes import Given, Quote, advice, filled_in, quote, study
from boline.web.rendering import render
from boline.web.supplies import supply
from boline.world.world import World


@dataclass(frozen=True)
class Reckoner:
    """A form for one command, beside the odds of what it now holds."""

    path: str
    command: str
    template: str
    opening: Given = field(default_factory=dict)

    @property
    def quoted_at(self) -> str:
        return f"{self.path.rstrip('/')}/quote"

    def page(self, request: Request, world: World) -> str:
        offered = controls(command_named(self.command), world, self.opening)
        figures = self.figures(self.opening, world)
        return framed(f"calculator/{self.template}.html", world, self.path, reckoner=self, controls=offered, **figures)

    def preview(self, request: Request, world: World) -> str:
        given = filled_in(self.command, request.query_params)
        return render(f"calculator/{self.template}_quote.html", **self.figures(given, world))

    def figures(self, given: Given, world: World) -> dict[str, object]:
        rules = world.settings.switches
        advised = advice(self.command, given, lambda command: reckon(cast("Calculation", command), rules=rules))
        return {"quote": self.quote(given, world), "advice": advised}

    def quote(self, given: Given, world: World) -> Quote:
        rules = world.settings.switches
        return quote(self.command, given, lambda command: reckon_odds(cast("Calculation", command), rules=rules))


class Work(Reckoner):
    def figures(self, given: Given, world: World) -> dict[str, object]:
        figures = super().figures(given, world)
        odds = cast("Quote", figures["quote"]).odds
        return figures | {"supply": odds and supply(odds, 0, cast("float", odds.facts["stock"]))}


class Study(Reckoner):
    def figures(self, given: Given, world: World) -> dict[str, object]:
        return {"study": study(given, lambda plan: self.quote(plan, world))}


class Dice(Reckoner):
    def figures(self, given: Given, world: World) -> dict[str, object]:
        quoted = self.quote(given, world)
        return {"quote": quoted, "totals": quoted.odds and histogram(quoted.odds.outcomes.map(int))}


_CASTER = {"level": 3, "spell_level": 2}

RECKONERS = (
    Reckoner("/calculator/", "try rite", "rite", {**_CASTER, "book": True}),
    Work("/calculator/research", "try research", "work", {**_CASTER, "supplies": 720}),
    Work("/calculator/crafts", "try work", "work", {**_CASTER, "activity": "potion", "supplies": 500}),
    Study("/calculator/study", "try learn", "study", _CASTER),
    Dice("/calculator/dice", "roll", "dice", {"dice": "3d6"}),
)
