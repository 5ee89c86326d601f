"""The systems in play, and the commands and records that they all share."""

from boline.plugin.system import Registry, System

SYSTEMS = [
    "boline.systems.libellus",
    "boline.systems.candle",
    "boline.systems.maleficar",
]

_COMMANDS = {
    "engine.queries.show": ("show", "inbox"),
    "engine.queries.shelves": ("books", "book show", "items", "spells", "spell show"),
    "engine.queries.rules": ("rules",),
    "engine.queries.table_lists": ("tables", "table show"),
    "engine.queries.history": ("log", "ledger"),
    "engine.queries.recap": ("recap",),
    "engine.undo": ("undo", "redo"),
    "engine.striking.command": ("strike",),
    "engine.roll": ("roll",),
    "engine.compare.command": ("compare",),
    "engine.actions.time": ("wait", "rest"),
    "engine.actions.referee": ("set", "answer", "note", "reveal"),
    "engine.actions.tidying": ("rename", "remove"),
    "engine.actions.sheets": ("character add", "character set"),
    "engine.actions.characters": ("level-up", "retire", "forget", "hurt", "heal"),
    "engine.actions.money": ("earn", "pay"),
    "engine.actions.books": ("book add", "book set", "book open", "book read"),
    "engine.actions.things": ("item add", "item set", "give", "use"),
    "engine.actions.curses": (
        "curse place",
        "curse reveal",
        "curse lift",
        "curse send",
        "curse strike",
        "handle",
        "cross",
    ),
    "engine.actions.spells": ("spell add", "spell set", "spell propose"),
    "engine.actions.casting": ("cast", "drop"),
    "engine.actions.works": ("interrupt", "resume", "abandon", "work set"),
    "engine.actions.table_rolls": ("table roll", "table replace", "table restore"),
    "engine.actions.generate": ("generate grimoire", "generate caster"),
}

CORE = System(
    name="core",
    title="The campaign",
    package="boline",
    commands=_COMMANDS,
    records={
        "settings": "world.world",
        "clock": "world.world",
        "character": "world.characters",
        "class": "world.base",
        "spell": "world.spells",
        "book": "world.books",
        "item": "world.things",
        "ruling": "world.inbox",
        "table": "common.roll_tables",
        "strike": "world.strikes",
    },
    rolls=("dice", "table", "spell", "save", "error", "generate", "points"),
    secret_rolls=("fault",),
)

REGISTRY = Registry(CORE, SYSTEMS)
