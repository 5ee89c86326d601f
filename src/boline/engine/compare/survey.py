"""Each system's figures at each level."""

from msgspec import Struct, structs

from boline.common.calculator import Caster
from boline.common.comparison import Comparison, Supposing
from boline.plugin.system import Registry

Row = dict[str, str | float | None]


class Measure(Struct, frozen=True):
    key: str
    title: str
    unit: str
    """One of number, chance or coins."""


MEASURES = (
    Measure("spells", "Spells cast in a day", "number"),
    Measure("spell_levels", "Levels of spells cast in a day", "number"),
    Measure("minutes", "Minutes spent readying them", "number"),
    Measure("damage", "Damage taken in a day", "number"),
    Measure("backlash", "Chance of a backlash in a day", "chance"),
    Measure("extra", "Chance of casting one spell more", "chance"),
    Measure("extra_backlash", "Chance of a backlash from that one more", "chance"),
    Measure("days", "Days to gain a spell", "number"),
    Measure("cost", "Money to gain a spell", "coins"),
    Measure("gained", "Chance of gaining it", "chance"),
)


def comparisons(rules: Registry) -> dict[str, Comparison]:
    parts = {name: system.part("comparison") for name, system in rules.systems.items()}
    return {name: part.COMPARISON if part else Comparison() for name, part in parts.items()}


def survey(rules: Registry, casters: list[Caster], spell_level: int | None, supposing: Supposing) -> list[Row]:
    every, rows = comparisons(rules), []
    for caster in casters:
        level = spell_level or max(caster.slots)
        gaining = {name: part.gaining(caster, level, supposing) for name, part in every.items()}
        for name, part in every.items():
            row: Row = {"system": name, "level": caster.level, "spell_level": level}
            row |= dict.fromkeys(measure.key for measure in MEASURES)
            casting = part.casting(caster, level, supposing)
            for figures in filter(None, (casting, gaining.get(rules.hooks(name).learns_by))):
                row |= {key: float(f"{float(figure):.6g}") for key, figure in structs.asdict(figures).items()}
            rows.append(row)
    return rows
