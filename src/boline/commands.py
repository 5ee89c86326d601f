"""Every command that any door offers, by name and by task. Each is imported only when it is asked for."""

from boline.engine.registry import REGISTRY
from boline.plugin.commands import Command
from boline.plugin.system import command_in

COMMANDS = {
    **REGISTRY.commands,
    **dict.fromkeys(
        ("import spells", "import table", "import character", "import party", "import base"),
        "boline.exchange.imports.actions",
    ),
    **dict.fromkeys(("export chronicle", "export sheet"), "boline.exchange.exports.writings"),
    **dict.fromkeys(
        ("export ledger", "export spells", "export base", "export table"), "boline.exchange.exports.spreadsheets"
    ),
    **dict.fromkeys(("import rules", "export rules"), "boline.exchange.house_rules"),
    "export campaign": "boline.exchange.exports.campaign",
    **dict.fromkeys(
        ("print grimoire", "print cards", "print handout", "print screen"), "boline.exchange.printing.commands"
    ),
}
"""The module that defines each command."""

ALIASES = {"memorize": "memorise"}

_TASKS = {
    "The night": ("show", "wait", "rest", "inbox", "answer", "note", "log", "recap", "undo", "redo", "strike", "roll"),
    "Casting": ("memorise", "prepare", "kit", "stock", "stars", "cast", "drop", "use", "bones", "cut", "zone"),
    "Learning and downtime": (
        *("study", "research", "transcribe", "learn", "aid", "ritual", "make"),
        *("interrupt", "resume", "abandon", "work", "attend"),
    ),
    "Odds and advice": ("odds", "advise", "compare", "try"),
    "Characters": ("character", "level-up", "hurt", "heal", "forget", "grasp", "owe", "retire"),
    "Money and means": ("earn", "pay", "ledger", "buy", "loot", "share", "hire", "dismiss"),
    "Books, items and spells": ("books", "book", "items", "item", "spells", "spell", "give", "reveal"),
    "The referee's preparation": ("generate", "curse", "handle", "cross", "rename", "remove"),
    "Rules and tables": ("rules", "set", "tables", "table"),
    "In and out": ("import", "export", "print"),
    "The campaign file": (
        *("new", "open", "demo", "serve", "run"),
        *("backup", "versions", "restore", "check", "completion"),
    ),
}


def command_named(name: str) -> type[Command]:
    return command_in(COMMANDS[name], name)


def by_task(names: list[str]) -> dict[str, list[str]]:
    """Commands grouped by their first word's task. A system's commands that no task claims go under its title."""
    groups = {
        task: [name for word in words for name in names if name.split()[0] == word] for task, words in _TASKS.items()
    }
    claimed = {name for group in groups.values() for name in group}
    for system in REGISTRY.systems.values():
        groups[system.title] = [name for name in system.command_modules() if name in names and name not in claimed]
    return {task: group for task, group in groups.items() if group}
