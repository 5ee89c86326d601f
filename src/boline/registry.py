"""The index of every system, command and kind of record, each imported only when needed; and which are in play."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Annotated, Any, cast

from boline.dice.source import REFEREE, ActionDice
from boline.errors import NotInstalled, Refusal
from boline.plugin.commands import Action, CalculatorContext, Command, MissingCommand, about
from boline.plugin.fields import build, fields_of
from boline.plugin.rulebook import HouseRule, Rulebook, RuleFormatter, open_tables, rules_in
from boline.plugin.system import MagicSystem, MissingSystem, System
from boline.text import alike, fold, listed, say, suggestion
from boline.world import Character, ClassTable, Proposal, Record, World
from boline.world.characters import MAGIC_USER
from boline.world.classes import class_table, is_arcane, spell_list
from boline.world.events import EFFECT_ENDED, SEASON, STANDSTILL
from boline.world.world import BASE_MAGIC, THREE_POSTS

ENTRY_POINTS = "boline.systems"
"""The group in which a package registers its `System`, under the system's name."""
BUILT_IN = (*THREE_POSTS, BASE_MAGIC)
"""The systems that come with Boline, each by the name of its folder."""

Systems = Annotated[
    tuple[str, ...], about("The magic systems; a new caster gets the first that suits.", pick="installed")
]

_ORDERING = "boline.game.orders.queueing"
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
    "boline.engine.history": ("log", "ledger", "recap"),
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


def _classes_in(module: str, attribute: str) -> list[Any]:
    """The classes in a module that set this attribute themselves."""
    return [each for each in vars(import_module(module)).values() if isinstance(each, type) and attribute in vars(each)]


@cache
def command_in(module: str, name: str) -> type[Command]:
    """Import a command. A module either defines its commands, or has `make_command` to build them."""
    make: Callable[[str], type[Command]] | None = getattr(import_module(module), "make_command", None)
    commands: list[type[Command]] = [make(name)] if make else _classes_in(module, "usage")
    return next(each for each in commands if each.command() == name)


@cache
def _record_in(module: str, kind: str) -> type[Record]:
    return cast("type[Record]", next(each for each in _classes_in(module, "kind") if each.kind == kind))


@cache
def _hooks_in(package: str) -> MagicSystem:
    return cast("MagicSystem", import_module(f"{package}.casting").HOOKS)


class Registry:
    """The installed systems, and the commands, records and rules that they share."""

    def __init__(self) -> None:
        self.systems: dict[str, System] = {}
        self.every: list[System] = []
        self.commands: dict[str, str] = {}
        self.owners: dict[str, str] = {}
        """The system to which each of the systems' commands belongs, or "" if it belongs to several."""
        self.records: dict[str, str] = {}
        self.work_kinds: list[str] = []
        self.item_forms: dict[str, str] = {}
        self.rolls: dict[str, str] = {}
        self.tables: dict[str, System] = {}
        self.secret_rolls, self.routine, self.mishaps, self.bookkeeping = (set[str]() for _ in range(4))
        self.faults: dict[str, str] = {}
        """Why each outside system that is installed could not be loaded."""
        self._has_outside = False
        self._index(CORE)
        for name in BUILT_IN:
            self.add(import_module(f"boline.systems.{name}").SYSTEM)

    def add(self, system: System) -> None:
        self.systems[system.name] = system
        command_in.cache_clear()  # `cast` is made afresh, with this system's options
        self.owners |= {name: "" if name in self.owners else system.name for name in system.command_modules()}
        self._index(system)

    def _index(self, system: System) -> None:
        self.every.append(system)
        self.commands |= system.command_modules() | {f"order {name}": _ORDERING for name in system.orders}
        self.records |= {kind: system.module(module) for kind, module in system.records.items()}
        self.work_kinds += system.works
        self.item_forms |= dict.fromkeys(system.item_forms, system.name)
        self.rolls |= system.rolls | system.secret_rolls
        self.tables |= dict.fromkeys(system.tables, system)
        self.secret_rolls |= set(system.secret_rolls)
        self.routine |= set(system.routine)
        self.mishaps |= set(system.mishaps)
        self.bookkeeping |= set(system.bookkeeping)

    def load_outside(self) -> bool:
        """Add the systems of other packages, and say whether this added any.

        Reading entry points is slow, so it waits until a name turns out not to be built in.
        """
        if self._has_outside:
            return False
        from importlib.metadata import entry_points

        self._has_outside, before = True, len(self.systems)
        for entry in entry_points(group=ENTRY_POINTS):
            try:
                self.add(self._checked(entry.name, entry.load()))
            except Exception as fault:  # one broken package must not stop campaigns that do not use it
                self.faults[entry.name] = str(fault)
        return len(self.systems) > before

    def _checked(self, name: str, system: object) -> System:
        if not isinstance(system, System) or system.name != name:
            raise Refusal(f'its entry point must give a System with the name "{name}"')
        taken = [name] if name in (each.name for each in self.every) else []
        taken += [each for each, home in system.command_modules().items() if self.commands.get(each, home) != home]
        taken += [kind for kind in system.records if kind in self.records]
        taken += [table for table in system.tables if table in self.tables]
        if taken:
            raise Refusal(f"another system already has {listed(taken)}")
        for part in ("casting", "rulebook", "pages"):
            system.part(part)  # a fault in one would otherwise stop every campaign's pages, or `cast`
        return system

    def command(self, name: str) -> type[Command]:
        if name not in self.commands:
            self.load_outside()
        if name not in self.commands:
            return type("Missing", (MissingCommand,), {"usage": name})
        return command_in(self.commands[name], name)

    def record_type(self, kind: str) -> type[Record]:
        if kind not in self.records:
            self.load_outside()
        if kind not in self.records:
            raise NotInstalled(f'That needs the magic system of the "{kind}" records, which is not installed.')
        return _record_in(self.records[kind], kind)

    def system(self, name: str) -> System:
        if name not in self.systems:
            self.load_outside()
        return self.systems.get(name) or System(name=name, title=name, package="", arcane_only=True)

    def why_missing(self, name: str) -> str:
        fault = f"cannot be loaded ({self.faults[name]})" if name in self.faults else "is not installed"
        return f'The magic system "{name}" {fault}. Its part of the campaign is kept until you install its package.'

    def system_names(self, typed: Iterable[str]) -> tuple[str, ...]:
        """The names of the installed systems that someone has typed, each by its name or its title."""
        return tuple(dict.fromkeys(map(self._system_name, typed)))

    def _system_name(self, typed: str) -> str:
        for name, system in self.systems.items():
            if fold(typed) in (name, fold(system.title)):
                return name
        if self.load_outside():
            return self._system_name(typed)
        if fold(typed) in self.faults:
            raise NotInstalled(self.why_missing(fold(typed)))
        hint = suggestion(typed, self.systems) or f" Those installed are {listed(self.systems)}."
        raise Refusal(f'No magic system is called "{typed}".{hint}')

    def hooks(self, name: str) -> MagicSystem:
        package = self.system(name).package
        return _hooks_in(package) if package else MissingSystem(name, self.why_missing(name))

    def out_of_play(self, in_play: Collection[str]) -> set[str]:
        """The commands, options and choices to leave out of help, menus and forms while these systems are in play."""
        terms = {name: {*each.command_modules(), *each.shared, *each.item_forms} for name, each in self.systems.items()}
        for hooks in self.outside_hooks():
            terms[hooks.name] |= {f"cast {option.flag}" for option in fields_of(hooks.options)}
        unused = set().union(*terms.values()).difference(*(terms.get(name, ()) for name in in_play))
        return unused | {f"order {term}" for term in unused}

    def all_hooks(self) -> list[MagicSystem]:
        return [self.hooks(name) for name in self.systems]

    def outside_hooks(self) -> list[MagicSystem]:
        """Only other packages add options to `cast`, so that a casting need not import every built-in system."""
        return [self.hooks(name) for name, each in self.systems.items() if not each.package.startswith("boline.")]

    def rulebooks(self, names: Iterable[str] | None = None) -> Iterator[tuple[System, type[Rulebook]]]:
        """The rulebook of each of these systems, or of every system, and then the shared one."""
        for system in [*map(self.system, self.systems if names is None else names), CORE]:
            if part := system.part("rulebook"):
                yield system, part.RULEBOOK

    def house_rules(self, changes: Mapping[str, str] = {}, only: Iterable[str] | None = None) -> dict[str, HouseRule]:
        """The rules of every system, or `only` of these, and the shared ones, each with its value under `changes`."""
        books = (rules_in(cls, changes, system.title) for system, cls in self.rulebooks(only))
        return {name: each for rules in books for name, each in rules.items()}

    def house_rule(self, typed: str, changes: Mapping[str, str] = {}) -> HouseRule:
        """The rule that a typed name means. It may be a new row, in a table that allows new rows."""
        name, rules = fold(typed).replace("_", "-").replace(" ", "-"), self.house_rules(changes)
        if name in rules:
            return rules[name]
        if name.partition(".")[0] not in self.systems and self.load_outside():
            return self.house_rule(typed, changes)
        for table in (each for _, cls in self.rulebooks() for each in open_tables(cls)):
            if name.startswith(f"{table.name}."):
                rows = {each.path[-1]: each for each in rules.values() if each.name.startswith(f"{table.name}.")}
                key = typed.split(".", len(table.dotted))[-1]
                return rows[known] if (known := alike(key, rows)) else table.row(key)
        hint = suggestion(typed, rules) or say(" `rules all` lists them.")
        raise Refusal(say('No house rule is called "{}".{}', typed, hint))

    def changed(self, changes: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, str]:
        """Add typed house rules to `changes`. The value "default" resets a rule, a group of rules, or "all"."""
        changes = dict(changes)
        for name, value in typed.items():
            if fold(value) == "default":
                group = [each for each in self.house_rules(changes) if f"{each}.".startswith(f"{fold(name)}.")]
                for each in changes.copy() if fold(name) == "all" else group or [self.house_rule(name, changes).name]:
                    changes.pop(each, None)
                continue
            rule = self.house_rule(name, changes)
            changes[rule.name] = rule.read(value)
            if changes[rule.name] == rule.default:
                del changes[rule.name]
        for _, cls in self.rulebooks():
            cls.under(changes).check()
        return changes

    def filled(self, text: str, changes: Mapping[str, str] = {}) -> str:
        """Fill in the house rules that Boline's help and rules pages name in braces, like {common.rest_hours}."""
        if "{" not in text:
            return text
        rulebooks = self.rulebooks(name for name in self.systems if name not in BUILT_IN or "{" + name in text)
        return RuleFormatter().vformat(text, (), {cls.prefix: cls.under(changes) for _, cls in rulebooks})

    def rules_page(self, system: System, changes: Mapping[str, str] = {}) -> str:
        """A system's rules, as Markdown."""
        if not system.package or not os.path.exists(path := os.path.join(system.folder, "rules.md")):
            return f"# {system.title}\n\n{system.credit if system.package else self.why_missing(system.name)}"
        with open(path, encoding="utf-8") as file:
            return self.filled(file.read(), changes)


REGISTRY = Registry()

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


def systems_in_play(world: World, viewer: int | None = None) -> dict[str, System]:
    """The systems that the campaign names, and then those of the characters whom the viewer knows of.

    The viewer is the world's own unless another is given. This reads every character, so keep it out of common acts.
    """
    viewer, names = world.viewer if viewer is None else viewer, list(world.settings.systems)
    for character in world.records.all(Character):
        if not character.retired and (not character.hidden or viewer in (REFEREE, character.id)):
            # A character who casts nothing has the base game's magic only for want of another.
            names += [name for name in character.systems if name != BASE_MAGIC or spell_list(world, character)]
    return {name: REGISTRY.system(name) for name in names}


def out_of_play(world: World) -> set[str]:
    """The commands, options and choices that this world's viewer has no use for."""
    return REGISTRY.out_of_play(systems_in_play(world))


def require_in_play(world: World, name: str | None, what: str) -> None:
    """Refuse something that belongs to the named system, unless that system is in play."""
    if name and name not in world.settings.systems and name not in systems_in_play(world):
        title, names = REGISTRY.system(name).title, ",".join([*world.settings.systems, name])
        who = "Bring it in" if world.refereeing else "The referee can bring it in"
        world.forbid(say("{} belongs to {}, which is not in play. {} with `systems set {}`.", what, title, who, names))


def require_installed(world: World, characters: Iterable[Character]) -> None:
    """Refuse a change that would have to reach the records of a missing system."""
    for name in (name for character in characters for name in character.systems):
        if not REGISTRY.system(name).package:
            raise NotInstalled(REGISTRY.why_missing(name))


def default_system(world: World, character: Character) -> str:
    """The first of the campaign's systems that suits a character's class."""
    arcane = is_arcane(world, class_table(world, character.class_name).spell_list)
    suitable = (name for name in world.settings.systems if arcane or not REGISTRY.system(name).arcane_only)
    return next(suitable, BASE_MAGIC)


def system_of(world: World, character: Character) -> MagicSystem:
    return REGISTRY.hooks(character.magic)


def begin_magic(world: World, character: Character) -> None:
    """Start a character on a system. If it has a `rested` hook, the clock notes that, so a wait reads nobody else."""
    system = system_of(world, character)
    if type(system).rested is not MagicSystem.rested:
        world.clock.rests_reported[character.id] = world.now
    system.begin(world, character)


def action_of(world: World, proposal: Proposal) -> Action:
    """The action that a stored proposal stands for."""
    command = REGISTRY.command(proposal.command)
    action = build(command, proposal.fields if fields_of(command) else {})
    assert isinstance(action, Action)
    return action


def calculator_rules(world: World | None = None) -> CalculatorContext:
    """Only a campaign's rules, which every player may know. With no campaign, the published rules."""
    if not world:
        return CalculatorContext(REGISTRY.record_type, {}, ActionDice())
    classes, systems = world.records.all(ClassTable, name=MAGIC_USER), tuple(systems_in_play(world))
    settings = world.settings
    return CalculatorContext(REGISTRY.record_type, settings.switches, ActionDice(), settings.base, classes, systems)
