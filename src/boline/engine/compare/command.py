"""Comparing the systems."""

import csv
import io
from typing import Annotated

from msgspec import field

from boline.common.calculator import BaseGame, Score, magic_user
from boline.common.comparison import Means, Supposing
from boline.dice.source import Dice
from boline.engine.compare.survey import MEASURES, Measure, Row, comparisons, read_switches, survey
from boline.engine.registry import REGISTRY
from boline.plugin.commands import Answer, Calculation, about
from boline.plugin.figures import bar, columns, decimal_places, percent
from boline.text import listed, ordinal
from boline.world.base import HIGHEST_SPELL_LEVEL

USUAL_LEVELS = (1, 3, 5, 7, 9, 13)
BAR = 12

SpellLevel = Annotated[
    int, about("The spell to gain or to cast as an extra, if not the caster's highest.", 1, HIGHEST_SPELL_LEVEL)
]


class Compare(Calculation, frozen=True, kw_only=True):
    """Set the systems side by side, level by level. It needs no campaign."""

    usage = "compare"
    example = "compare --means poor --set candle.max-candles=3"

    levels: Annotated[tuple[int, ...], about("The casters' levels; 1, 3, 5, 7, 9 and 13 unless given.", 1, 36)] = ()
    up_to: Annotated[int, about("Every level from the first to this one.", 1, 36)] | None = None
    spell_level: SpellLevel | None = None
    intelligence: Score = field(default=13, name="int")
    means: Annotated[Means, about("What the caster has to spend on gear, rooms and help.")] = "usual"
    base: BaseGame = "lotfp"
    switches: Annotated[tuple[str, ...], about("Switches to try, each as NAME=VALUE.")] = field(default=(), name="set")
    csv: Annotated[bool, about("Give the figures as CSV.")] = False

    def reckon(self, dice: Dice) -> Answer:
        levels = sorted({*self.levels, *range(1, (self.up_to or 0) + 1)}) or USUAL_LEVELS
        casters = [magic_user(self.base, level, self.intelligence) for level in levels]
        supposing = Supposing(self.means, read_switches(REGISTRY, self.switches))
        rows = survey(REGISTRY, casters, self.spell_level, supposing)
        titles = {name: REGISTRY.systems[name].title for name in comparisons(REGISTRY)}
        assumptions = self._assumptions(casters[0].base.title, supposing)
        coin = casters[0].base.coin
        result = {
            "systems": titles,
            "measures": MEASURES,
            "rows": rows,
            "coin": coin,
            "switches": supposing.switches,
            "assumptions": assumptions,
        }
        if self.csv:
            return Answer(_as_csv(rows), result)
        tables = [line for measure in MEASURES for line in _table(measure, rows, list(titles), coin)]
        return Answer("\n".join([*tables, "Assumptions", *(f"  {line}" for line in assumptions)]), result)

    def _assumptions(self, base: str, supposing: Supposing) -> list[str]:
        level = f"{ordinal(self.spell_level)} level" if self.spell_level else "the highest level that has a slot"
        lines = [
            f"A magic-user of {base}, with INT {self.intelligence} and {self.means} means. Figures are averages.",
            f"The spell gained, and the one cast after the day's own, are of {level}.",
        ]
        changed = [
            f"{name} {value}" for name, value in supposing.switches.items() if value != REGISTRY.switches[name].default
        ]
        lines += [f"Switches changed: {listed(changed)}."] if changed else []
        for name, part in comparisons(REGISTRY).items():
            lines += [f"{name.capitalize()}: {line}" for line in part.assumptions(supposing)]
        return lines


def _as_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _table(measure: Measure, rows: list[Row], systems: list[str], coin: str) -> list[str]:
    figures = [figure for row in rows if isinstance(figure := row[measure.key], float)]
    title = f"{measure.title}, in {coin}" if measure.unit == "coins" else measure.title
    if not any(figures):
        return [f"{title}: none under any system.", ""]
    full = 1 if measure.unit == "chance" else max(figures)
    places = decimal_places(max(figures))
    by_level: dict[str, list[str]] = {}
    for row in rows:
        figure, cells = row[measure.key], by_level.setdefault(str(row["level"]), [])
        if isinstance(figure, float):
            cells += [percent(figure) if measure.unit == "chance" else f"{figure:,.{places}f}", bar(figure / full, BAR)]
        else:
            cells += ["-", ""]
    heading = ["level", *(cell for name in systems for cell in ("", name))]
    table = [heading, *([level, *cells] for level, cells in by_level.items())]
    return [title, *columns(table, ">" + "><" * len(systems)), ""]
