"""The index of every system, command and kind of record. Each is imported only when it is needed."""

from typing import Annotated

from boline.plugin.commands import about
from boline.plugin.system import Registry, System
from boline.world.events import EFFECT_ENDED, SEASON, STANDSTILL
from boline.world.world import BASE_MAGIC, THREE_POSTS

BUILT_IN = (*THREE_POSTS, BASE_MAGIC)
"""The systems that come with Boline, each by the name of its folder."""

Systems = Annotated[
    tuple[str, ...], about("The magic systems; a new caster gets the first that suits.", pick="installed")
]

_EXPORTS = ("export chronicle", "export sheet", "export ledger", "export spells", "export base", "export table")
_COMMANDS = {
    "boline.game.briefing": ("show", "inbox"),
    "boline.game.effects.commands": ("effects", "effect add", "effect set", "effect end"),
    "boline.game.things.view": ("books", "book show", "items"),
    "boline.game.books.commands": ("book buy", "book add", "book set", "book open", "book read"),
    "boline.game.things.commands": ("item add", "item set", "treasure", "give", "use"),
    "boline.game.spells.commands": ("spells", "spell show", "spell add", "spell set", "spell propose", "spell learn"),
    "boline.game.house_rules": ("systems", "systems set", "rules", "set"),
    "boline.game.tables": ("tables", "table show", "roll", "table roll", "table replace", "table restore"),
    "boline.game.compare": ("compare",),
    "boline.game.time.commands": ("wait", "rest", "morning"),
    "boline.game.travel": ("depart", "return"),
    "boline.game.inbox": ("answer", "note", "reveal"),
    "boline.game.renaming": ("rename", "remove"),
    "boline.game.characters.commands": ("character add", "character set", "level-up", "retire", "forget"),
    "boline.game.characters.health": ("hurt", "heal"),
    "boline.game.money": ("earn", "pay", "sell", "split"),
    "boline.game.curses": ("curse place", "curse reveal", "curse lift", "handle", "cross"),
    "boline.game.spells.casting": ("cast", "drop"),
    "boline.game.works.commands": ("interrupt", "resume", "abandon", "work set"),
    "boline.game.orders.commands": ("orders", "orders approve", "orders move", "orders withdraw", "orders acknowledge"),
    "boline.game.generate": ("generate grimoire", "generate caster"),
    "boline.engine.reports": ("log", "ledger", "recap"),
    "boline.engine.undo": ("undo", "redo"),
    "boline.engine.recovery": ("repair",),
    "boline.engine.strike": ("strike",),
    "boline.exchange.imports.spells": ("import spells",),
    "boline.exchange.imports.tables": ("import table",),
    "boline.exchange.imports.characters": ("import character", "import party"),
    "boline.exchange.imports.classes": ("import base",),
    "boline.exchange.exports": _EXPORTS,
    "boline.exchange.house_rules": ("import rules", "export rules"),
    "boline.exchange.calendars": ("import calendar", "export calendar", "calendar change"),
    "boline.exchange.archive": ("export campaign",),
    "boline.exchange.printing": ("print grimoire", "print cards", "print handout", "print screen"),
}

_OF_ORDERS = ("ordered", "approved", "withdrawn", "order-started", "order-skipped", "stalled", SEASON, STANDSTILL)

CORE = System(
    name="common",
    title="All systems",
    package="boline.game",
    commands=_COMMANDS,
    orders=("resume", "book buy", "spell learn"),
    records={
        "settings": "boline.world.world",
        "clock": "boline.world.world",
        "character": "boline.world.characters",
        "class": "boline.world.base",
        "spell": "boline.world.spells",
        "book": "boline.world.books",
        "item": "boline.world.things",
        "effect": "boline.game.effects.rules",
        "memory": "boline.game.spells.memorising",
        "ruling": "boline.world.events",
        "table": "boline.game.tables",
        "recovery": "boline.game.time.rules",
        "order": "boline.game.orders.rules",
        "upkeep": "boline.game.orders.rules",
        "account": "boline.game.orders.view",
        "declined": "boline.game.orders.view",
        "strike": "boline.storage.journal",
    },
    rolls={
        "dice": "the roll",
        "table": "a table's row",
        "spell": "which spell is gained",
        "save": "the save vs magic",
        "error": "whether an unproven copy has an error",
        "generate": "what is generated",
        "points": "the hit points",
    },
    secret_rolls={"duration": "how long it lasts"},
    mishaps=("hurt",),
    routine=("time", "recovered"),
    bookkeeping=("purse", "sheet", "book", "deferred", "awake", "recovered", "effect", EFFECT_ENDED, *_OF_ORDERS),
)

REGISTRY = Registry(CORE, [f"boline.systems.{name}" for name in BUILT_IN], "boline.game.orders.queueing")

COMMANDS = REGISTRY.commands
"""The module that defines each command."""

command_named = REGISTRY.command

ALIASES = {"memorize": "memorise"}

TASKS = {
    "night": ("The night", "show wait rest morning depart return inbox answer note log recap undo redo strike roll"),
    "casting": ("Casting", "cast drop use effects effect"),
    "downtime": ("Learning and downtime", "interrupt resume abandon work"),
    "between": ("Between nights", "orders order"),
    "advice": ("Odds and advice", "odds advise compare try"),
    "characters": ("Characters", "character level-up hurt heal forget retire"),
    "money": ("Money and means", "earn pay treasure split sell ledger"),
    "things": ("Books, items and spells", "books book items item spells spell give reveal"),
    "referee": ("The referee's preparation", "generate curse handle cross rename remove"),
    "house": ("Rules and tables", "systems rules set calendar tables table"),
    "files": ("In and out", "import export print"),
    "campaign": ("The campaign file", "new open demo serve run backup versions restore check repair completion"),
}
"""Each task's title, and the first words of its commands. A system adds its own, in `System.tasks`."""


def topics(names: list[str]) -> dict[str, tuple[str, list[str]]]:
    """The title of each task and each system, with those of these commands that belong to it."""
    found, first_words = {}, {name: name.split()[0] for name in names}
    for task, (title, shared) in TASKS.items():
        words = [*(word for system in REGISTRY.every for word in system.tasks.get(task, ())), *shared.split()]
        found[task] = title, [name for word in dict.fromkeys(words) for name in names if first_words[name] == word]
    for system in REGISTRY.systems.values():
        found[system.name] = system.title, [name for name in system.command_modules() or ["cast"] if name in names]
    return found


def by_task(names: list[str]) -> dict[str, list[str]]:
    """Group commands under the titles of their tasks. Those in no task go under their system's title."""
    groups, claimed = {}, set[str]()
    for title, group in topics(names).values():
        groups[title] = [name for name in group if name not in claimed]
        claimed.update(group)
    return {title: group for title, group in groups.items() if group}
