"""Book and Candle: spells prepared by a rite and a saving throw."""

from boline.plugin.system import Switch, System, whole_number

SYSTEM = System(
    name="candle",
    title="Book and Candle",
    package=__name__,
    credit="Aeons & Augauries, 21 October 2013",
    comparison="comparison",
    commands={
        "advice": ("advise prepare",),
        "bare": ("try rite", "advise try rite"),
        "prepare": ("prepare",),
        "kit": ("kit", "stock"),
        "stars": ("stars",),
    },
    records={"conduit": "conduit", "sky": "sky"},
    rolls=("stars", "harm", "assistants", "devices"),
    switches=(
        Switch("candle.safe-allotment", "off", "Whether a rite for a free slot is safe from backlash.", ("off", "on")),
        Switch(
            "candle.max-candles",
            "none",
            "The most candles that one rite may burn, or none for no limit.",
            ("none",),
            tidy=whole_number(0, 999),
        ),
        Switch("candle.stars", "on", "Whether the day's stars help and hinder rites.", ("on", "off")),
        Switch("candle.book-is-device", "off", "Whether backlash can destroy the spellbook too.", ("off", "on")),
    ),
)
