"""How a magic system plugs in: the index that it declares, and the hooks through which shared code reaches it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import NotRequired, TypedDict, get_type_hints

from msgspec import Struct, defstruct

from boline.dice.notation import Row
from boline.errors import NotInstalled, Refusal
from boline.plugin.commands import Command
from boline.text import say
from boline.world import Book, Character, Item, Spell, World
from boline.world.characters import BY_REFEREE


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


class Ready(Struct, kw_only=True):
    """A spell that can be cast now."""

    spell: str
    level: int
    count: int = 1
    note: str = ""
    demands: list[str] = []
    """What the caster must have or do at every casting."""
    slotted: bool = False
    """Whether `cast` needs --slotted to choose it, since a copy that would be lost sooner is also held."""


class Slots(Struct):
    level: int
    total: int
    free: int
    held: list[str] = []
    """The spells in these slots, whatever their own levels."""


def slots_in_use(total: dict[int, int], held: list[tuple[int, str]], spent: Sequence[int] = ()) -> list[Slots]:
    """A sheet's slots, given each held spell with the level of its slot, and the levels of slots that are used up."""
    spells = {level: [spell for slot, spell in held if slot == level] for level in total}
    free = {level: max(0, total[level] - len(spells[level]) - spent.count(level)) for level in total}
    return [Slots(level, total[level], free[level], spells[level]) for level in total]


class Pool(Struct, omit_defaults=True):
    """Points that spells are paid for with."""

    name: str
    points: int
    option: str = ""
    """The option of `cast` that says how many to spend, if any. A page offers no more than are left."""


class CastResult(TypedDict):
    outcome: str
    spell: str
    cost: NotRequired[int]
    """The points paid, if the system pays for spells from a pool."""
    caster_level: NotRequired[int]
    """The level at which the spell takes effect, if that is not the caster's own. It sets the duration."""
    power: NotRequired[int]
    """How strong the casting was, by the system's own measure."""


class Activation(Struct, kw_only=True):
    works: bool
    level: int
    """The level at which its spell takes effect."""
    manner: str = ""
    """Words to follow "Jost uses Ward"."""


class Magic(Struct, kw_only=True):
    """A system's part of a character's sheet. The player sees all of it."""

    ready: list[Ready] = []
    prepared: list[str] = []
    slots: list[Slots] = []
    pool: Pool | None = None
    notes: list[str] = []
    lapsing: list[str] = []
    """Warnings about spells that will soon be lost."""
    wanting: list[str] = []
    """The spells that were readied last time, and are no longer held."""
    barred: list[str] = []
    """The spells that can never be learnt."""


class SpellFacts(Struct, frozen=True):
    """What a system adds to a spell's card. The player sees all of it."""

    values: dict[str, object] = {}
    lines: list[str] = []
    terms: list[tuple[str, str]] = []
    """The lines as they are printed, each as a label and its text."""


class MorningPlan(Struct, kw_only=True):
    """One caster's part in a morning, planned before any time passes."""

    perform: Callable[[], object]
    end: int
    """When it is expected to end."""
    helped: bool = False
    """Whether others take part."""


class MagicSystem:
    """A system must define `cast` and `magic`. The other hooks are optional."""

    name: str
    learns_by: str = BY_REFEREE
    """The system by which its casters learn, unless the referee chooses another or that one is not in play."""
    how_to_ready: str
    how_to_learn: str
    """These two follow a character's name in a refusal, to say which commands to use instead."""
    beyond_slots: str = ""
    """Ends a refusal, to say how a character who learns by it can use a spell for which there is no slot."""
    failures: tuple[str, ...] = ("fizzled",)
    """The outcomes of `cast` in which the spell does not take effect."""
    fixed_level = True
    """Whether spells take effect at the caster's own level, so that ranges and durations can be shown in advance."""

    def admit(self, world: World, character: Character) -> None:
        """Refuse a character who cannot use this system."""

    def begin(self, world: World, character: Character) -> None:
        """A character starts using this system: when created, later, or on coming back from retirement."""

    def end(self, world: World, character: Character) -> None:
        """A character leaves this system for another. Keep its records, so that coming back loses nothing."""

    def retire(self, world: World, character: Character) -> None:
        """Any character retires, whatever the system. Stop anything of this system that runs by the clock."""

    def cast(self, world: World, caster: Character, spell: Spell, source: Book | None) -> CastResult:
        """Spend what the spell costs. Shared code starts any effect afterwards.

        A keyword-only parameter, like `dice: Annotated[int, about("How many.", 1, 4)] = 1`, is an option of `cast`.
        """
        raise NotImplementedError

    @cached_property
    def options(self) -> type[Command]:
        """The options that `cast` declares, as a record that can be read and checked like any command."""
        defaults = type(self).cast.__kwdefaults__ or {}
        hints = get_type_hints(self.cast, include_extras=True) if defaults else {}
        fields = [(name, hints[name], default) for name, default in defaults.items()]
        return defstruct("Options", fields, bases=(Command,), namespace={"usage": "cast"})  # type: ignore[return-value]

    def waste(self, world: World, caster: Character, spell: Spell, source: Book | None) -> int | None:
        """Spend all that a disrupted casting would have cost. Returns the points paid from a pool, if any.

        It is given those options of `cast` that it too has as keyword-only parameters.
        """
        self.drop(world, caster, spell)
        return None

    def drop(self, world: World, caster: Character, spell: Spell) -> None:
        raise Refusal(say("{} {}, so there is nothing to drop.", caster.name, self.how_to_ready))

    def cast_from_scroll(self, world: World, reader: Character) -> str:
        """The outcome of reading a scroll's spell, as `cast` would give it."""
        return "cast"

    def bookless_level(self, world: World, cleric: Character) -> int:
        """The highest level of the spells that a cleric who casts by this system has without any book."""
        return 1

    def casts_at_will(self, world: World, caster: Character, spell: Spell) -> bool:
        """Whether a character who learns by this system casts a spell with no word or motion."""
        return False

    def after_casting(self, world: World, caster: Character, spell: Spell) -> str | None:
        """A character who learns by this system has cast a spell by another. Returns a new outcome, if any."""
        return None

    def add_to_sheet(self, world: World, character: Character, magic: Magic) -> None:
        """Add to the sheet of a character who learns by this system, and casts by another."""

    def activate(self, world: World, user: Character, item: Item, ally: Character) -> Activation:
        """A character of any system tries to use an item whose form belongs to this system."""
        raise NotImplementedError

    def used_other_magic(self, world: World, character: Character) -> None:
        """The character has used a magic item, or finished a ritual."""

    def hold(self, world: World, caster: Character, spells: list[Spell]) -> None:
        """Replace the spells that a caster holds with these, with no time or rolls."""
        raise Refusal(say("{} {}, so the spells held cannot be set.", caster.name, self.how_to_ready))

    def set_pool(self, world: World, character: Character, points: int) -> None:
        raise Refusal(say("{} {}, and has no pool of points.", character.name, self.how_to_ready))

    def refit(self, world: World, character: Character) -> list[str]:
        """The character has fewer slots than before. Drop the spells that no longer fit, and return their names."""
        return []

    def ready_again(self, world: World, caster: Character) -> MorningPlan | str:
        """Plan to ready the same spells as last time, or return a message if there is no need.

        Tell of any spells that must be left out. If that is all of them, refuse and change nothing.
        """
        return ""

    def ready_from(self, world: World, caster: Character) -> int:
        """The earliest time at which the caster, resting from now, can ready everything that was cast."""
        return world.now

    def rested(self, world: World, character: Character) -> None:
        """A character who casts by this system has had a full rest. A wait of many nights counts as one."""

    def starting_spells(self, world: World, character: Character) -> int | None:
        """How many spells to roll for a new character who learns by this system, or None for the base game's."""
        return None

    def gain_level(self, world: World, character: Character, spell_level: int | None) -> str | None:
        """Give a character who learns by this system what a new level brings. Returns any spell gained."""
        return None

    def forget(self, world: World, character: Character, spell: Spell) -> bool:
        """Erase what this system knows of how a character learnt a spell. Returns whether there was anything."""
        return False

    def levels_off_list(self, world: World, character: Character) -> int | None:
        """How many levels higher a spell from another class's list counts, or None for the shared rule."""
        return None

    def book_enters(self, world: World, book: Book) -> None:
        """A book is put into play, whoever holds it."""

    def magic(self, world: World, character: Character) -> Magic:
        raise NotImplementedError

    def notes_on(self, world: World, character: Character) -> list[str]:
        """Lines for the sheet of any character, whatever the system. The player sees them."""
        return []

    def secrets(self, world: World, character: Character) -> list[str]:
        """Lines of the sheet for the referee alone."""
        return []

    def spell_facts(self, world: World, character: Character, spell: Spell) -> SpellFacts:
        return SpellFacts()

    def briefing(self, world: World) -> list[str]:
        """Lines for the briefing of the world's viewer."""
        return []

    def gear(self, world: World) -> list[str]:
        """The kinds of gear that this system uses."""
        return []

    def ruled_table(self, world: World, name: str) -> tuple[str, list[Row]] | None:
        """The die and the rows of one of this system's tables, if they come from house rules and not from a file."""
        return None

    def guess_secrets(self, world: World, character: Character) -> None:
        """In a player's rehearsal, roll new values for the secrets that `forget_secrets` has erased."""


class MissingSystem(MagicSystem):
    """Takes the place of a system that is not installed, so that the rest of the campaign plays on."""

    def __init__(self, name: str, why: str) -> None:
        self.name = name
        self.how_to_ready = self.how_to_learn = f"uses {name}, which is not installed"
        self.why = why

    def admit(self, world: World, character: Character) -> None:
        world.forbid(self.why)

    def cast(self, world: World, caster: Character, spell: Spell, source: Book | None) -> CastResult:
        raise NotInstalled(self.why)

    def magic(self, world: World, character: Character) -> Magic:
        return Magic(notes=[self.why])

    def briefing(self, world: World) -> list[str]:
        return [self.why]
