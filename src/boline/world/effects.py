"""What is in effect: spells, curses that have struck, and the referee's own timers. Its times are in seconds."""

from msgspec import Struct

from boline.errors import Refusal
from boline.text import listed
from boline.world.calendar import MINUTE
from boline.world.characters import Character
from boline.world.events import EFFECT_ENDED
from boline.world.records import renamed
from boline.world.timed import Timed
from boline.world.world import World


class Target(Struct, frozen=True, omit_defaults=True):
    """A character, or whatever words were given."""

    name: str
    id: int | None = None
    hidden: bool = False
    """At the time. To meet a stranger later is not to learn what the stranger did."""

    def called(self, world: World, *, truly: bool) -> str:
        character = world.records.get(Character, self.id)
        if not truly and (self.hidden or (character and character.hidden)):
            return "someone"
        return character.name if character else self.name


class Effect(Timed, kw_only=True):
    """Owned by whoever cast it, if anyone did."""

    kind = "effect"
    passing = True

    title: str
    spell: bool = False
    """Whether its title is a spell's name."""
    by: Target | None = None
    on: list[Target] = []
    ends: int | None = None
    expected: tuple[int, int] | None = None
    """The earliest and the latest that it can end, as far as the players know."""
    lasts: str = ""
    """Its duration in words, where that has no end that can be worked out."""
    known_to: list[int] = []
    seen_by_all: bool = False
    """Every player is told of it."""
    open: bool = False
    """It was done before the party, and so may be shown to the room."""
    away: bool = False
    """Kept on the sheets, and out of the night's list."""
    source: int | None = None
    """For a curse, the thing that bore it."""
    ruling: str = ""
    ruling_told: bool = False

    @property
    def instant(self) -> int | None:
        return self.ends

    def end_at(self, instant: int | None) -> None:
        self.ends, self.due = instant, None if instant is None else instant // MINUTE

    def is_on(self, character: Character) -> bool:
        return any(target.id == character.id for target in self.on)

    def subject(self, world: World, *, truly: bool) -> str:
        """ "Light on Jost", or "Greta's Web"."""
        if self.on:
            return f"{self.title} on {listed(target.called(world, truly=truly) for target in self.on)}"
        return f"{self.by.called(world, truly=truly)}'s {self.title}" if self.by else self.title

    def report(self, world: World, kind: str, news: str) -> None:
        """Tell those who know of it."""
        told = [each for id in self.known_to if (each := world.records.get(Character, id))]
        truly = not self.seen_by_all and all(each.hidden for each in told)
        subject = self.subject(world, truly=truly)
        text = f"{subject[0].upper()}{subject[1:]} {news}."
        if self.seen_by_all:
            world.announce(kind, text, effect=self.title)
        elif told:
            world.tell(told, kind, text, openly=self.open, effect=self.title)
        else:
            world.confide(
                kind, text, world.records.get(Character, self.on[0].id) if self.on else None, effect=self.title
            )

    def fall_due(self, world: World) -> None:
        world.records.remove(self)
        self.report(world, EFFECT_ENDED, "ends")

    def forget_secrets(self) -> None:
        self.end_at(self.expected[0] if self.expected else None)

    def rename_spell(self, old: str, new: str) -> None:
        self.title = renamed(self.title, old, new) if self.spell else self.title

    def vet(self) -> None:
        if self.due != (None if self.ends is None else self.ends // MINUTE):
            raise Refusal("it is not due in the minute in which it ends")
