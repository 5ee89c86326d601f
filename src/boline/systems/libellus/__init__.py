"""The Libellus de magia veridica: memorising from books, study, research and crafting."""

from boline.plugin.system import System

SYSTEM = System(
    name="libellus",
    title="Libellus de magia veridica",
    package=__name__,
    credit="Alea Iactanda Est, 29 May 2017",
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
    secret_rolls=("fault", "time", "help", "curse"),
    item_forms=("parchment", "charm"),
    bookkeeping=("surplus", "skipped", "length"),
)
