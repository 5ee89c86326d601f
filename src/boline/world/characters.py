"""The stored record of a character."""

from typing import Literal, Self

from boline.dice.source import Roll
from boline.text import fold
from boline.world.records import Named, renamed

Encumbrance = Literal["none", "light", "heavy", "severe"]
Condition = Literal["bound", "gagged", "silenced", "hands-full"]
Facility = Literal["library", "laboratory"]

CLERIC = "cleric"
MAGIC_USER = "magic-user"
BY_REFEREE = "referee"


class Character(Named, kw_only=True):
    """A player character or an NPC. All money is in hundredths of the standard coin."""

    kind = "character"
    counted = ("hp", "max_hp", "purse", "supplies", "facilities")
    ordered = ("slots",)

    class_name: str
    magic: str
    learning: str = BY_REFEREE
    """`magic` names the system by which the character casts, and `learning` the one by which new spells are gained."""
    level: int = 1
    highest_level: int = 0
    """The highest level that the character has lost. Regaining levels up to it brings nothing new."""
    intelligence: int = 10
    wisdom: int = 10
    hp: int = 1
    max_hp: int = 1
    purse: int = 0
    supplies: int = 0
    faith: str = ""
    languages: list[str] = []
    gear: list[str] = []
    encumbrance: Encumbrance = "none"
    conditions: list[Condition] = []
    facilities: dict[Facility, int] = {}
    borrows: dict[Facility, list[int]] = {}
    """Whose facilities are open to this character."""
    saves: dict[str, int] = {}
    slots: list[int] | None = None
    """Saves and slots set by the referee, in place of the class's."""

    learnt: dict[str, list[int]] = {}
    """The pages from which each spell was learnt."""
    tried: list[int] = []
    """The pages that were studied in vain."""
    tried_origins: list[int] = []
    """The originals of which those pages are copies. This character may never have seen them."""
    glimpsed: list[int] = []
    """Pages in a language that the character cannot read, but whose spells the character has identified."""
    book: int | None = None
    """The book that this character writes in. Once it is set, a book by someone else never replaces it."""
    unwritten: list[str] = []
    """Spells that wait for a book to be written in."""
    shown: list[int] = []
    abroad: bool = False
    left: list[int] = []
    """The books and items left at home: now, or on the last journey."""

    free_at: int = 0
    woke: int = 0
    waited: int = 0
    """`woke` is when the last full rest ended, and `waited` is `Clock.waited` when the rest was last broken."""

    npc: bool = False
    hidden: bool = False
    retired: bool = False
    dead: bool = False
    """The dead count as retired too."""
    note: str = ""

    def rename_spell(self, old: str, new: str) -> None:
        self.learnt = {renamed(name, old, new): pages for name, pages in self.learnt.items()}
        self.unwritten = [renamed(name, old, new) for name in self.unwritten]

    def forget_times(self, now: int) -> None:
        self.free_at = self.woke = self.waited = 0

    def keep_times(self, present: Self) -> None:
        self.free_at, self.woke, self.waited = present.free_at, present.woke, present.waited

    def is_overdrawn(self) -> bool:
        return min(self.max_hp - 1, self.purse, self.supplies, *self.facilities.values()) < 0

    @property
    def has_player(self) -> bool:
        return not (self.npc or self.hidden or self.retired)

    @property
    def role(self) -> str:
        return "hidden" if self.hidden else "npc" if self.npc else "player"

    @role.setter
    def role(self, role: str) -> None:
        self.npc, self.hidden = role != "player", role == "hidden"

    @property
    def systems(self) -> tuple[str, ...]:
        """The magic systems that this character uses."""
        return (self.magic,) if self.learning in (self.magic, BY_REFEREE) else (self.magic, self.learning)

    @property
    def can_act(self) -> bool:
        return self.hp > 0 and not self.retired

    @property
    def fate(self) -> str:
        """Why this character is out of play, if so."""
        return "dead" if self.dead else "retired" if self.retired else ""

    def roll(self, name: str, *witnesses: "Character") -> Roll:
        return Roll(name, self.name, (self.id, *(witness.id for witness in witnesses)))

    def secret_roll(self, name: str) -> Roll:
        return Roll(name, self.name)

    def has_left(self, thing: Named) -> bool:
        """Whether one of this character's things is at home, and out of reach."""
        return self.abroad and thing.owner == self.id and thing.id in self.left

    def speaks(self, language: str) -> bool:
        return not language or fold(language) in map(fold, self.languages)
