"""The Libellus de magia veridica: memorising from books, study, research and crafting."""

from boline.errors import Refusal
from boline.plugin.system import Switch, System, whole_number


def _help_dice(value: str) -> str:
    from boline.dice.notation import parse
    from boline.dice.totals import totals

    dice, _, unit = value.strip().lower().rpartition(" ")
    if unit.removesuffix("s") not in ("day", "week") or not dice or parse(dice).least < 0:
        raise Refusal(f'Help is dice and a unit, like "1d4 weeks" or "1d6 days", not "{value}".')
    if len(totals(parse(dice)).weights) > 100:
        raise Refusal(f"Help may have 100 different results at the most, and {dice} has more.")
    return f"{parse(dice).text} {unit.removesuffix('s')}s"


SYSTEM = System(
    name="libellus",
    title="Libellus de magia veridica",
    package=__name__,
    credit="Alea Iactanda Est, 29 May 2017",
    comparison="comparison",
    commands={
        "memorise": ("memorise",),
        "study": ("study",),
        "research": ("research",),
        "transcribe": ("transcribe",),
        "ritual": ("ritual",),
        "crafts": ("make talisman", "make potion", "make curse"),
        "holy_water": ("make holy-water",),
        "facilities": ("buy", "loot", "share", "attend"),
        "hiring": ("hire", "dismiss"),
        "advice": (
            "advise research",
            "advise resume",
            "advise ritual",
            "advise make talisman",
            "advise make potion",
            "advise make curse",
        ),
        "bare": ("try research", "try work", "advise try research", "advise try work"),
    },
    records={"memory": "memory", "labour": "labour", "retainer": "retainers"},
    works=("labour",),
    rolls=("surplus", "laboratory", "wear", "blast", "breath", "loot"),
    secret_rolls=("time", "help", "curse"),
    switches=(
        Switch(
            "libellus.facility",
            "doubles",
            "Whether work without a good enough library or laboratory takes twice as long, or is refused.",
            ("doubles", "required"),
        ),
        Switch("libellus.show-durations", "off", "Whether players are told how long a work will take.", ("off", "on")),
        Switch("libellus.working-day", "8", "How many hours of copying fit in a day.", tidy=whole_number(1, 24)),
        Switch(
            "libellus.scholar-help",
            "1d4 weeks",
            "What a scholar takes off library research; some readers take the rulebook's weeks for a misprint of days.",
            tidy=_help_dice,
        ),
        Switch("libellus.alchemist-help", "1d6 days", "What an alchemist takes off laboratory work.", tidy=_help_dice),
        Switch(
            "libellus.laboratory-wear",
            "100",
            "The coins of value that a laboratory loses for each point on its wear dice.",
            tidy=whole_number(0, 10_000),
        ),
        Switch(
            "libellus.lay-rituals", "off", "Whether non-casters may study spells and attempt rituals.", ("off", "on")
        ),
        Switch(
            "libellus.curse-spells",
            "bestow-curse",
            "Whether a curse can hold only Bestow Curse, or any spell that its maker has learnt.",
            ("bestow-curse", "any"),
        ),
    ),
)
