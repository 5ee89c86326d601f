"""How a system of magic plugs in: what it declares, and the way of magic that it gives a character."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct

from boline.errors import Refusal
from boline.text import fold, listed, suggestion
from boline.world.characters import Character
from boline.world.world import World

if TYPE_CHECKING:
    from boline.plugin.commands import Command
    from boline.plugin.hooks import MagicSystem
    from boline.world.records import Record


class Switch(Struct, frozen=True):
    name: str
    default: str
    help: str
    choices: tuple[str, ...] = ()
    tidy: Callable[[str], str] | None = None
    """Checks a value that is not one of a few choices, and gives it in its standard form."""

    def read(self, value: str) -> str:
        if fold(value) in self.choices:
            return fold(value)
        if self.tidy:
            return self.tidy(value)
        raise Refusal(f'{self.name} is {listed(self.choices, "or")}, not "{value}".')


def whole_number(least: int, most: int) -> Callable[[str], str]:
    def tidy(value: str) -> str:
        if not (value.isdecimal() and len(value) < 10 and least <= int(value) <= most):
            raise Refusal(f'That switch takes a whole number from {least} to {most:,}, not "{value}".')
        return str(int(value))

    return tidy


class System(Struct, frozen=True, kw_only=True):
    """Everything is named by module, and imported only when it is needed."""

    name: str
    title: str
    package: str
    hooks: str = "casting"
    """The module whose `HOOKS` is this system's way of magic."""
    comparison: str = ""
    """The module whose `COMPARISON` is this system's part in `compare`, if it has one."""
    credit: str = ""
    commands: dict[str, tuple[str, ...]] = {}
    """The commands that each module defines."""
    records: dict[str, str] = {}
    """The module that defines each kind of record."""
    works: tuple[str, ...] = ()
    """Which of its records are long works."""
    switches: tuple[Switch, ...] = ()
    rolls: tuple[str, ...] = ()
    secret_rolls: tuple[str, ...] = ()
    tables: dict[str, tuple[str, str]] = {}
    """The die and the title of each roll table in its data folder."""

    def command_modules(self) -> dict[str, str]:
        return {name: f"{self.package}.{module}" for module, names in self.commands.items() for name in names}


def _classes_in(module: str, marked: str) -> list[Any]:
    return [each for each in vars(import_module(module)).values() if isinstance(each, type) and marked in vars(each)]


@cache
def command_in(module: str, name: str) -> "type[Command]":
    commands: list[type[Command]] = _classes_in(module, "usage")
    return next(each for each in commands if each.command() == name)


@cache
def _record_in(module: str, kind: str) -> "type[Record]":
    records: list[type[Record]] = _classes_in(module, "kind")
    return next(each for each in records if each.kind == kind)


class Registry:
    """The systems in play, and the commands and records that they share."""

    def __init__(self, core: System, packages: list[str]) -> None:
        systems: list[System] = [import_module(package).SYSTEM for package in packages]
        self.systems = {system.name: system for system in systems}
        self.every = every = [core, *systems]
        self.commands = {name: module for each in every for name, module in each.command_modules().items()}
        self.records = {kind: f"{each.package}.{module}" for each in every for kind, module in each.records.items()}
        self.work_kinds = [kind for each in every for kind in each.works]
        self.switches = {switch.name: switch for each in every for switch in each.switches}
        self.secret_rolls = {name for each in every for name in each.secret_rolls}
        self.rolls = {name for each in every for name in each.rolls} | self.secret_rolls
        self.tables = {name: each for each in every for name in each.tables}

    def command(self, name: str) -> "type[Command]":
        return command_in(self.commands[name], name)

    def switch(self, name: str) -> Switch:
        """The switch that a typed name means."""
        if fold(name) not in self.switches:
            hint = suggestion(name, self.switches) or " `rules` lists them."
            raise Refusal(f'No switch is called "{name}".{hint}')
        return self.switches[fold(name)]

    def record_type(self, kind: str) -> "type[Record]":
        if kind not in self.records:
            raise Refusal(f'This campaign holds a "{kind}" record, which this Boline does not know; upgrade Boline.')
        return _record_in(self.records[kind], kind)

    def hooks(self, name: str) -> "MagicSystem":
        return _hooks_in(f"{self.systems[name].package}.{self.systems[name].hooks}")


@cache
def _hooks_in(module: str) -> "MagicSystem":
    hooks: MagicSystem = import_module(module).HOOKS
    return hooks


def registry_of(world: World) -> Registry:
    return cast("Registry", world.registry)


def system_of(world: World, character: Character) -> "MagicSystem":
    return registry_of(world).hooks(character.magic)


def switch_of(world: World, name: str) -> str:
    return world.settings.switches.get(name, registry_of(world).switches[name].default)
