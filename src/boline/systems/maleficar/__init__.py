"""Maleficar research: an opposed roll with lasting quirks, and casting from a daily pool."""

from boline.errors import Refusal
from boline.plugin.system import Switch, System


def _pool_dice(value: str) -> str:
    from boline.dice.notation import parse

    notation = parse(value)
    if notation.least < 0 or notation.most > 100 or sum(each.count for each in notation.handfuls) > 10:
        raise Refusal(f"The pool for each level is at most 10 dice that give from 0 to 100, not {value}.")
    return notation.text


SYSTEM = System(
    name="maleficar",
    title="Maleficar",
    package=__name__,
    credit="Last Gasp Grimoire, 28 July 2014",
    comparison="comparison",
    commands={
        "advice": ("advise learn",),
        "bare": ("try learn", "advise try learn"),
        "learn": ("learn", "aid"),
        "perils": ("bones", "cut", "zone end"),
        "decrees": ("grasp", "owe"),
    },
    records={"abyss": "abyss", "obsession": "obsession", "zone": "zones"},
    works=("obsession",),
    rolls=(
        *("own", "opposing", "study", "money", "extra", "induction"),
        *("component", "ritual", "complication", "zone", "cataclysm", "bones", "cut"),
    ),
    switches=(
        Switch(
            "maleficar.cataclysm",
            "1d4",
            "The dice rolled for each level to fill the day's Cataclysm; the default is Boline's own stand-in.",
            tidy=_pool_dice,
        ),
        Switch(
            "maleficar.tie",
            "learner",
            "Whether a variance of zero goes to the learner (the book band) or to the Void (the demands band).",
            ("learner", "void"),
        ),
        Switch(
            "maleficar.demands",
            "per-kind",
            "Whether each kind of Demand counts only its most repeated face, or every die makes one.",
            ("per-kind", "per-die"),
        ),
        Switch("maleficar.parallel-study", "off", "Whether several spells may be studied at once.", ("off", "on")),
    ),
    tables={
        "bones": ("3d6", "Cast the Bones (Boline's own stand-in)"),
        "components": ("d20", "Components"),
        "rituals": ("d20", "Rituals"),
        "side-effect": ("d20", "Abyssal Side-Effect (Boline's own stand-in)"),
        "insanity": ("d20", "Insanity (Boline's own stand-in)"),
        "transmutation": ("d20", "Transmutation (Boline's own stand-in)"),
        "body-horror": ("d20", "Body Horror (Boline's own stand-in)"),
    },
)
