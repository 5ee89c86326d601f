"""The systems in play, and the commands and records that they all share."""

from boline.world.systems import Rules, System

SYSTEMS = [
    "boline.systems.libellus",
    "boline.systems.candle",
    "boline.systems.maleficar",
]

_COMMANDS = {
    "table.queries.show": ("show", "inbox"),
    "table.queries.shelves": ("books", "book show", "items", "spells", "spell show"),
    "table.queries.rules": ("rules",),
    "table.queries.tables": ("tables", "table show"),
    "table.queries.history": ("log", "ledger"),
    "table.queries.recap": ("recap",),
    "table.undo": ("undo", "redo"),
    "table.striking.command": ("strike",),
    "table.roll": ("roll",),
    "table.compare.command": ("compare",),
    "table.actions.time": ("wait", "rest"),
    "table.actions.referee": ("set", "answer", "note", "reveal"),
    "table.actions.tidying": ("rename", "remove"),
    "table.actions.sheets": ("character add", "character set"),
    "table.actions.characters": ("level-up", "retire", "forget", "hurt", "heal"),
    "table.actions.money": ("earn", "pay"),
    "table.actions.books": ("book add", "book set", "book open", "book read"),
    "table.actions.things": ("item add", "item set", "give", "use"),
    "table.actions.curses": (
        "curse place",
        "curse reveal",
        "curse lift",
        "curse send",
        "curse strike",
        "handle",
        "cross",
    ),
    "table.actions.spells": ("spell add", "spell set", "spell propose"),
    "table.actions.casting": ("cast", "drop"),
    "table.actions.works": ("interrupt", "resume", "abandon", "work set"),
    "table.actions.tables": ("table roll", "table replace", "table restore"),
    "table.actions.generate": ("generate grimoire", "generate caster"),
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
        "table": "world.tables",
        "strike": "world.strikes",
    },
    rolls=("dice", "table", "spell", "save", "error", "generate", "points"),
    secret_rolls=("fault",),
)

RULES = Rules(CORE, SYSTEMS)
