"""Commands, each described once: the record gives the terminal's command, the web's form and the reference page."""

from collections.abc import Generator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypedDict, TypeVar

from msgspec import Meta, Struct, to_builtins

from boline.dice.source import REFEREE, Dice
from boline.errors import Busy, Refusal
from boline.text import Example, message, say
from boline.world import ClassTable, World
from boline.world.calendar import dawn_on
from boline.world.money import MOST_COINS as MOST_COINS
from boline.world.records import MemoryStore, RecordTypes, change_to
from boline.world.world import THREE_POSTS, BaseName, Clock, Settings

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

Result = Mapping[Any, object]
"""Each command declares its own beside it: `dict[Literal["title"], str]` for one key, or a `TypedDict` for several.

A query may instead give a view (a `Struct`), or a list of views under one key. `as_plain` makes them plain data.
"""
R_co = TypeVar("R_co", covariant=True)

LONGEST_NAME = 200
LONGEST_TEXT = 20_000


def about(help: str, least: int | None = None, most: int | None = None, **hints: str | int) -> Meta:
    """A field's help and bounds.

    Hints: `pick` says what its value names, `money` that it is in coins, `prose` that it may run to many lines,
    `referee` that no player may give it, `option` what the terminal calls it if not by its key, `largest` the most
    bytes that a file may have, `path` that it is taken exactly as given, and `dice` that dice may stand for a number.
    """
    return Meta(description=help, ge=least, le=most, extra=hints)


def money(help: str) -> Meta:
    """For a field of the type `Sum`."""
    return about(help, 0, MOST_COINS, money=True)


Who = Annotated[str, about("The character.", pick="character")]
SpellName = Annotated[str, about("The spell.", pick="spell")]
ThingName = Annotated[str, about("The book or item.", pick="thing")]
Note = Annotated[str, about("The referee's private note.", prose=True)]
AidHours = Annotated[float, about("How many hours a magical reading aid lasts.", 0, 1000)]


class NoResult(TypedDict):
    """The result of a command that has only its text to give."""


def as_plain(result: object) -> dict[str, Any]:
    """A result or a view as the dicts and lists that `--json` prints. A fraction becomes text, like "7/10"."""
    plain: dict[str, Any] = to_builtins(result, enc_hook=str, str_keys=True)
    return plain


class Answer(Struct, Generic[R_co], frozen=True):
    text: str
    result: R_co


class Command(Struct, frozen=True):
    usage: ClassVar[str]
    """The command's words in lower case, then its positional fields in capitals."""
    example: ClassVar[str]
    """If a command gives none, it is the command's words alone."""
    phrase: ClassVar[str] = ""
    """What it does, to follow "Greta wants to", if its usage does not read well: "make a potion of {spell}".

    Pages make their sentences from this. Of alternatives with " | " between them, the first whose fields were all given
    is used. The character who acts becomes the subject, and any other field that was given follows in brackets.
    """
    players: ClassVar[bool] = False
    """Whether a player may use it, for the player's own character."""
    secret_rolls: ClassVar[tuple[str, ...]] = ()
    """Rolls that are secret here, though open elsewhere."""
    rehearses: ClassVar[bool] = False
    """Whether it is given a rehearsal of the world, as advice is, in which a player's world holds no secrets."""
    verbatim: ClassVar[bool] = False
    """Whether its text is for copying elsewhere, so that a terminal must not break its lines."""
    omits: ClassVar[tuple[str, ...]] = ()
    """Fields that it inherits, but does not take."""
    suggests: ClassVar[str] = ""
    """Which of its character's spells its form suggests: "known", "ready", "unlearnt" or "on-scrolls"."""

    def __init_subclass__(cls) -> None:
        if "usage" in vars(cls) and "example" not in vars(cls):
            cls.example = cls.command()

    @classmethod
    @cache
    def command(cls) -> str:
        return " ".join(word for word in cls.usage.split() if word.islower())

    @classmethod
    def for_example(cls) -> str:
        """The sentence with which a refusal shows how to type the command."""
        return message(Example(f" For example: {cls.example}"))

    def warning(self, world: World) -> str:
        """What a person should agree to first, if anything. It is given a rehearsal, so it can tell no secret."""
        return ""


class Action(Command, frozen=True):
    """Changes the campaign, as one entry in the journal."""

    has_odds: ClassVar[bool] = True
    failures: ClassVar[Mapping[str, str]] = {}
    """For an act that can be queued: the outcomes in which it comes to nothing, each with a sentence that says so."""
    spreads: ClassVar[tuple[str, ...]] = ()
    """The numbers in its result whose distributions its odds show."""

    def play(self, world: World) -> Result:
        """The result goes to whoever acted. Keys for the referee alone belong in `world.secret_results`."""
        raise NotImplementedError

    def odds(self, world: World) -> "Odds":
        """Rehearse the whole act for each way that its dice can fall. An act with many dice does better than this."""
        from boline.plugin.odds import rehearsed

        def play(rehearsal: World) -> tuple[str, dict[str, object]]:
            result = self.play(rehearsal)
            return self.outcome(result), {key.replace("_", " "): result[key] for key in self.spreads if key in result}

        return rehearsed(world, play)

    def previews(self) -> bool:
        """Whether to say what would happen, and keep none of it. An action offers that with a `preview` field."""
        return bool(getattr(self, "preview", False))

    def outcome(self, result: Result) -> str:
        return str(result.get("outcome", "done"))


class Edit(Action, frozen=True):
    """An action that only changes the campaign's records or set-up, and so has no odds."""

    has_odds = False


class MissingCommand(Action, frozen=True):
    """This command belongs to a magic system that is not installed."""

    def play(self, world: World) -> Result:
        # As this is `Busy`, an order keeps its place in the queue.
        raise Busy(f'"{self.usage}" belongs to a magic system that is not installed.')


class Query(Command, frozen=True):
    """Reads the campaign."""

    def answer(self, world: World) -> Answer[Any]:
        raise NotImplementedError


class QueryWithOdds(Query, frozen=True):
    """Reads something that is still to come, and so has odds."""

    def forecast(self, world: World) -> Generator[None, None, "Odds"]:
        """This takes long, so it yields at every step, and returns the odds at the end."""
        raise NotImplementedError


class CalculatorContext(Struct, frozen=True):
    """What a calculation has in place of a campaign: house rules, dice, and an empty campaign to play an act in."""

    record_type: RecordTypes
    changes: dict[str, str]
    """The house rules in force: give them to a rulebook's `under`."""
    dice: Dice
    base: BaseName = "lotfp"
    classes: list[ClassTable] = []
    """The magic-user's table, if the campaign has replaced the base game's."""
    systems: tuple[str, ...] = THREE_POSTS
    """The magic systems in play."""

    def scratch(self, base: BaseName | None = None) -> World:
        """An empty campaign under these rules, or with another base game. It is the referee's and is never saved."""
        base = base or self.base
        classes = self.classes if base == self.base else []
        dawn = dawn_on("1632-01-01", "gregorian")
        settings = Settings(title="", calendar="gregorian", base=base, systems=self.systems, switches=self.changes)
        store = MemoryStore(map(change_to, (settings, Clock(now=dawn, settled=dawn), *classes)), self.record_type)
        return World(store, REFEREE, self.dice)


class Calculation(Command, frozen=True):
    """Needs no campaign. Where there is one, it follows that campaign's house rules."""

    players = True
    follows_rules: ClassVar[bool] = True

    def calculate(self, context: CalculatorContext) -> Answer[Any]:
        raise NotImplementedError

    def odds(self, context: CalculatorContext) -> "Odds":
        raise Refusal(say("`{}` rolls no dice, so it has no odds.", self.command()))
