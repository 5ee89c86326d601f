"""How a magic system plugs in: what it declares, the registry of those installed, and which are in play."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct

from boline.dice.source import REFEREE
from boline.errors import NotInstalled, Refusal
from boline.plugin.commands import Action, Command, MissingCommand
from boline.plugin.fields import build, fields_of
from boline.text import alike, fold, listed, say, suggestion
from boline.world import Character, Proposal, Record, World
from boline.world.classes import class_table, is_arcane, spell_list
from boline.world.world import BASE_MAGIC

if TYPE_CHECKING:
    from boline.plugin.hooks import MagicSystem
    from boline.plugin.rulebook import HouseRule, Rulebook

ENTRY_POINTS = "boline.systems"
"""The group in which a package registers its `System`, under the system's name."""


class System(Struct, frozen=True, kw_only=True):
    """A system's index. It names everything by module, so that each part is imported only when it is needed.

    Its package must have a module `casting`, whose `HOOKS` is its `MagicSystem`. It may also have `rulebook` (with
    `RULEBOOK`), `pages` (with `PAGES`) and `odds` (with `COMPARISON`).
    """

    name: str
    title: str
    package: str
    """It is empty in the stand-in for a system that is not installed."""
    credit: str = ""
    arcane_only: bool = False
    """Whether it suits only casters who learn from books, so that a new cleric or fighter is given another system."""
    commands: dict[str, tuple[str, ...]] = {}
    """The commands that each module defines."""
    shared: tuple[str, ...] = ()
    """The shared commands, options and choices that it needs, like "resume", "--library" or "spell set --leave".

    Once any system lists one of these, it is offered only while such a system is in play.
    """
    tasks: dict[str, tuple[str, ...]] = {}
    """The first words of its commands that belong to each of `boline.registry.TASKS`. The rest go under its title."""
    other_words: dict[str, str] = {}
    """The command to suggest for a word that someone might try in its place."""
    labels: dict[str, str] = {}
    """What a page calls a command, or a command and one of its fields, where the name itself does not read well."""
    records: dict[str, str] = {}
    """The module that defines each kind of record."""
    orders: tuple[str, ...] = ()
    """Which of its commands can be queued."""
    works: tuple[str, ...] = ()
    """Which of its records are long works."""
    item_forms: tuple[str, ...] = ()
    """The forms of item that its `activate` hook handles."""
    rolls: dict[str, str] = {}
    """The name of each roll, and what it decides, for whoever is asked to make it."""
    secret_rolls: dict[str, str] = {}
    """The same, for the rolls that only the referee sees."""
    routine: tuple[str, ...] = ()
    """Kinds of event that recur by themselves. They never stop a wait, and recaps leave them out."""
    mishaps: tuple[str, ...] = ()
    """Kinds of event that the account of a character's season lists as setbacks."""
    bookkeeping: tuple[str, ...] = ()
    """Kinds of event that the party's recap leaves out."""
    tables: dict[str, tuple[str, str]] = {}
    """The die and the title of each roll table in its data folder."""

    @property
    def folder(self) -> str:
        return import_module(self.package).__path__[0]

    def module(self, name: str) -> str:
        return name if name.startswith("boline.") else f"{self.package}.{name}"

    def part(self, name: str) -> ModuleType | None:
        """One of the system's optional modules, if it has it."""
        return import_module(self.module(name)) if self.package and find_spec(self.module(name)) else None

    def command_modules(self) -> dict[str, str]:
        return {name: self.module(module) for module, names in self.commands.items() for name in names}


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
    records: list[type[Record]] = _classes_in(module, "kind")
    return next(each for each in records if each.kind == kind)


@cache
def _hooks_in(package: str) -> "MagicSystem":
    hooks: MagicSystem = import_module(f"{package}.casting").HOOKS
    return hooks


class Registry:
    """The installed systems, and the commands, records and rules that they share."""

    def __init__(self, core: System, packages: list[str], ordering: str) -> None:
        """`packages` are the built-in systems, and `ordering` is the module that makes the `order` commands."""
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
        self._ordering, self._has_outside = ordering, False
        self._index(core)
        for package in packages:
            self.add(import_module(package).SYSTEM)

    def add(self, system: System) -> None:
        self.systems[system.name] = system
        command_in.cache_clear()  # `cast` is made afresh, with this system's options
        self.owners |= {name: "" if name in self.owners else system.name for name in system.command_modules()}
        self._index(system)

    def _index(self, system: System) -> None:
        self.every.append(system)
        self.commands |= system.command_modules() | {f"order {name}": self._ordering for name in system.orders}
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

    def hooks(self, name: str) -> "MagicSystem":
        if package := self.system(name).package:
            return _hooks_in(package)
        from boline.plugin.hooks import MissingSystem

        return MissingSystem(name, self.why_missing(name))

    def in_play(self, world: World) -> tuple[str, ...]:
        return tuple(systems_in_play(world))

    def out_of_play(self, in_play: Collection[str]) -> set[str]:
        """The commands, options and choices to leave out of help, menus and forms while these systems are in play."""
        terms = {name: {*each.command_modules(), *each.shared, *each.item_forms} for name, each in self.systems.items()}
        for hooks in self.outside_hooks():
            terms[hooks.name] |= {f"cast {option.flag}" for option in fields_of(hooks.options)}
        unused = set().union(*terms.values()).difference(*(terms.get(name, ()) for name in in_play))
        return unused | {f"order {term}" for term in unused}

    def all_hooks(self) -> "list[MagicSystem]":
        return [self.hooks(name) for name in self.systems]

    def outside_hooks(self) -> "list[MagicSystem]":
        """Only other packages add options to `cast`, so that a casting need not import every built-in system."""
        return [self.hooks(name) for name, each in self.systems.items() if not each.package.startswith("boline.")]

    def rulebooks(self, names: Iterable[str] | None = None) -> "Iterator[tuple[System, type[Rulebook]]]":
        """The rulebook of each of these systems, or of every system, and then the shared one."""
        for system in [*map(self.system, self.systems if names is None else names), self.every[0]]:
            if part := system.part("rulebook"):
                yield system, part.RULEBOOK

    def house_rules(self, changes: Mapping[str, str] = {}, only: Iterable[str] | None = None) -> "dict[str, HouseRule]":
        """The rules of every system, or `only` of these, and the shared ones, each with its value under `changes`."""
        from boline.plugin.rulebook import rules_in

        books = (rules_in(cls, changes, system.title) for system, cls in self.rulebooks(only))
        return {name: each for rules in books for name, each in rules.items()}

    def house_rule(self, typed: str, changes: Mapping[str, str] = {}) -> "HouseRule":
        """The rule that a typed name means. It may be a new row, in a table that allows new rows."""
        from boline.plugin.rulebook import open_tables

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
        from boline.plugin.rulebook import RuleFormatter

        rulebooks = self.rulebooks(name for name in self.systems if "{" + name in text)
        return RuleFormatter().vformat(text, (), {cls.prefix: cls.under(changes) for _, cls in rulebooks})

    def rules_page(self, system: System, changes: Mapping[str, str] = {}) -> str:
        """A system's rules, as Markdown."""
        if not system.package or not os.path.exists(path := os.path.join(system.folder, "rules.md")):
            return f"# {system.title}\n\n{system.credit if system.package else self.why_missing(system.name)}"
        with open(path, encoding="utf-8") as file:
            return self.filled(file.read(), changes)


def registry_of(world: World) -> Registry:
    return cast("Registry", world.registry)


def systems_in_play(world: World, viewer: int | None = None) -> dict[str, System]:
    """The systems that the campaign names, and then those of the characters whom the viewer knows of.

    The viewer is the world's own unless another is given. This reads every character, so keep it out of common acts.
    """
    viewer, names = world.viewer if viewer is None else viewer, list(world.settings.systems)
    for character in world.records.all(Character):
        if not character.retired and (not character.hidden or viewer in (REFEREE, character.id)):
            # A character who casts nothing has the base game's magic only for want of another.
            names += [name for name in character.systems if name != BASE_MAGIC or spell_list(world, character)]
    return {name: registry_of(world).system(name) for name in names}


def out_of_play(world: World) -> set[str]:
    """The commands, options and choices that this world's viewer has no use for."""
    return registry_of(world).out_of_play(systems_in_play(world))


def require_in_play(world: World, name: str | None, what: str) -> None:
    """Refuse something that belongs to the named system, unless that system is in play."""
    if name and name not in world.settings.systems and name not in systems_in_play(world):
        title, names = registry_of(world).system(name).title, ",".join([*world.settings.systems, name])
        who = "Bring it in" if world.refereeing else "The referee can bring it in"
        world.forbid(say("{} belongs to {}, which is not in play. {} with `systems set {}`.", what, title, who, names))


def require_installed(world: World, characters: Iterable[Character]) -> None:
    """Refuse a change that would have to reach the records of a missing system."""
    for name in (name for character in characters for name in character.systems):
        if not registry_of(world).system(name).package:
            raise NotInstalled(registry_of(world).why_missing(name))


def default_system(world: World, character: Character) -> str:
    """The first of the campaign's systems that suits a character's class."""
    arcane = is_arcane(world, class_table(world, character.class_name).spell_list)
    suitable = (name for name in world.settings.systems if arcane or not registry_of(world).system(name).arcane_only)
    return next(suitable, BASE_MAGIC)


def system_of(world: World, character: Character) -> "MagicSystem":
    return registry_of(world).hooks(character.magic)


def begin_magic(world: World, character: Character) -> None:
    """Start a character on a magic system. The clock notes whose rests to report, so a wait reads nobody else."""
    system = system_of(world, character)
    if system.hears_of_rests:
        world.clock.rests_reported[character.id] = world.now
    system.begin(world, character)


def action_of(world: World, proposal: Proposal) -> Action:
    """The action that a stored proposal stands for."""
    command = registry_of(world).command(proposal.command)
    action = build(command, proposal.fields if fields_of(command) else {})
    assert isinstance(action, Action)
    return action
