"""The `compare` command, which sets the systems side by side at each level."""

import csv
import io
from functools import partial
from typing import Annotated, Literal, TypedDict

from msgspec import field, structs

from boline.errors import Misuse, Refusal
from boline.game.calculator import BaseGame, Caster, Casting, Comparison, Gaining, Means, Score
from boline.plugin.commands import Answer, Calculation, CalculatorContext, about
from boline.plugin.odds import bar, columns, decimal_places, percent
from boline.registry import REGISTRY
from boline.text import indented, listed, ordinal, say
from boline.world import World
from boline.world.base import HIGHEST_SPELL_LEVEL, by_spell_level
from boline.world.characters import MAGIC_USER
from boline.world.classes import class_table

Row = dict[str, str | float | None]

USUAL_LEVELS = (1, 3, 5, 7, 9, 13)
BAR = 12

SpellLevel = Annotated[int, about("The spell to gain or cast as an extra, if not the highest.", 1, HIGHEST_SPELL_LEVEL)]


class Measure(TypedDict):
    key: str
    title: str
    unit: Literal["number", "chance", "coins"]


MEASURES = [
    Measure(key=each.name, title=meta.description, unit=meta.extra.get("unit", "number"))
    for each in (*structs.fields(Casting), *structs.fields(Gaining))
    for meta in each.type.__metadata__
]


def _magic_user(world: World, level: int, intelligence: int) -> Caster:
    stats, modifier = class_table(world, MAGIC_USER).at(level), world.base.modifier(intelligence)
    if not (slots := by_spell_level(stats.slots)):
        raise Refusal(say("A magic-user of level {} has no slots in this campaign; give other --levels.", level))
    return Caster(level, intelligence, modifier, slots, stats.saves["magic"])


class Compared(TypedDict):
    systems: dict[str, str]
    measures: list[Measure]
    rows: list[Row]
    published: list[Row]
    """The rows that house rules have changed, as they would be under the published rules."""
    coin: str
    switches: dict[str, str]
    matters: dict[str, bool]
    """For each rule that differs from the published one, whether it changes any of these numbers."""
    assumptions: list[str]


class Compare(Calculation, frozen=True, kw_only=True):
    """Compare the magic systems level by level, and your house rules with the published rules."""

    usage = "compare"
    example = "compare --means poor --levels 1,5,9"

    levels: Annotated[tuple[int, ...], about("The casters' levels; 1, 3, 5, 7, 9 and 13 unless given.", 1, 36)] = ()
    up_to: Annotated[int, about("Every level from the first to this one.", 1, 36)] | None = None
    spell_level: SpellLevel | None = None
    intelligence: Score = field(default=13, name="int")
    means: Annotated[Means, about("What the caster has to spend on gear, books and helpers.")] = "usual"
    base: BaseGame | None = None
    switches: Annotated[tuple[str, ...], about("House rules to try, each like common.rest-hours=8.")] = field(
        default=(), name="set"
    )
    magic: Annotated[tuple[str, ...], about("The systems to compare, if not those in play.")] = ()
    csv: Annotated[bool, about("Give the numbers as CSV.")] = False

    def calculate(self, context: CalculatorContext) -> Answer[Compared]:
        levels = sorted({*self.levels, *range(1, (self.up_to or 0) + 1)}) or USUAL_LEVELS
        systems = REGISTRY.system_names(self.magic) or context.systems
        relevant = REGISTRY.house_rules(context.changes, systems)
        in_force = {name: value for name, value in context.changes.items() if name in relevant}
        changes = REGISTRY.changed(in_force, dict(map(_setting, self.switches)))
        world = structs.replace(context, changes=changes).scratch(self.base)
        survey = partial(self._survey, systems, [_magic_user(world, level, self.intelligence) for level in levels])
        rows = survey(changes)
        usual = survey({}) if changes else rows
        moved = {row["system"] for row, other in zip(rows, usual, strict=True) if row != other}

        def matters(name: str) -> bool:
            try:
                others = REGISTRY.changed(changes, {name: "default"})
            except Refusal:  # the other changes need it
                return True
            return survey(others) != rows

        result: Compared = {
            "systems": {name: REGISTRY.system(name).title for name in systems},
            "measures": MEASURES,
            "rows": rows,
            "published": [row for row in usual if row["system"] in moved],
            "coin": world.base.coin,
            "switches": {name: rule.default for name, rule in REGISTRY.house_rules(only=systems).items()} | changes,
            "matters": {name: matters(name) for name in changes},
            "assumptions": self._assumptions(systems, world.base.title, changes),
        }
        shown = []
        for row, other in zip(rows, usual, strict=True):
            shown += [row, other | {"system": f"{row['system']} as published"}] if row["system"] in moved else [row]
        if self.csv:
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows([rows[0].keys(), *(row.values() for row in shown)])
            return Answer(text.getvalue(), result)
        notes = [f"House rules: {listed(f'{name} {value}' for name, value in changes.items())}."] if changes else []
        if idle := [name for name in changes if not result["matters"][name]]:
            notes.append(f"No number here would differ without {listed(idle, 'or')}.")
        tables = [line for measure in MEASURES for line in _table(measure, shown, world.base.coin)]
        return Answer("\n".join([*tables, "Assumptions", *indented(result["assumptions"] + notes)]), result)

    def _comparison(self, system: str, changes: dict[str, str]) -> Comparison:
        return getattr(REGISTRY.system(system).part("odds"), "COMPARISON", Comparison)(self.means, changes)

    def _survey(self, systems: tuple[str, ...], casters: list[Caster], changes: dict[str, str]) -> list[Row]:
        """One row of measures for each system at each level."""
        rows, parts = [], {name: self._comparison(name, changes) for name in systems}
        for caster in casters:
            level = self.spell_level or max(caster.slots)
            gaining = {name: part.gaining(caster, level) for name, part in parts.items()}
            for name, part in parts.items():
                row: Row = {"system": name, "level": caster.level, "spell_level": level}
                row |= dict.fromkeys(measure["key"] for measure in MEASURES)
                for values in filter(None, (part.casting(caster, level), gaining.get(REGISTRY.hooks(name).learns_by))):
                    row |= {key: float(f"{float(value):.6g}") for key, value in structs.asdict(values).items()}
                rows.append(row)
        return rows

    def _assumptions(self, systems: tuple[str, ...], base: str, changes: dict[str, str]) -> list[str]:
        level = f"{ordinal(self.spell_level)} level" if self.spell_level else "the highest level that has a slot"
        lines = [
            f"A magic-user of {base}, with INT {self.intelligence} and {self.means} means. The numbers are averages.",
            f"The spell gained, and the one cast after the day's own, are of {level}.",
        ]
        for name in systems:
            lines += [f"{name.capitalize()}: {line}" for line in self._comparison(name, changes).assumptions()]
            if (teacher := REGISTRY.hooks(name).learns_by) != name and teacher in systems:
                lines.append(f"{name.capitalize()}: spells are gained as under the {teacher.capitalize()}.")
        return lines


def _setting(typed: str) -> tuple[str, str]:
    name, _, value = typed.partition("=")
    if not value.strip():
        raise Misuse(say('--set takes a house rule and its value, like common.other-list=2, not "{}".', typed))
    return name.strip(), value.strip()


def _table(measure: Measure, rows: list[Row], coin: str) -> list[str]:
    systems = list(dict.fromkeys(str(row["system"]) for row in rows))
    values = [value for row in rows if isinstance(value := row[measure["key"]], float)]
    title = f"{measure['title']}, in {coin}" if measure["unit"] == "coins" else measure["title"]
    if not any(values):
        return [f"{title}: none under any system.", ""]
    is_chance = measure["unit"] == "chance"
    full, places = 1 if is_chance else max(values), decimal_places(max(values))
    by_level: dict[str, list[str]] = {}
    for row in rows:
        value, cells = row[measure["key"]], by_level.setdefault(str(row["level"]), [])
        if isinstance(value, float):
            cells += [percent(value) if is_chance else f"{value:,.{places}f}", bar(value / full, BAR)]
        else:
            cells += ["-", ""]
    heading = ["level", *(cell for name in systems for cell in ("", name))]
    table = [heading, *([level, *cells] for level, cells in by_level.items())]
    return [title, *columns(table, ">" + "><" * len(systems)), ""]
