"""Stopping, restarting and correcting long works."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_actor, find_owner
from boline.game.names import with_name
from boline.game.spells.rules import find_spell
from boline.game.works.rules import Work, namesakes, works_of
from boline.plugin.commands import Action, Who, about, money
from boline.text import listed, say
from boline.world import World
from boline.world.calendar import DAY, HOUR, LONGEST_WAIT, MINUTE, span_words
from boline.world.money import Sum

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

_BEGUN = "If it was begun on paper: the days, hours of copying or weeks of study done. Nothing is charged."


class OnWork(Action, frozen=True):
    """The base of the commands that act on one of a character's long works."""

    players = True
    otherwise: ClassVar[str] = ""
    """Advice to add to the refusal if there is no such work."""

    name: Who
    scholar: Annotated[bool, about("The scholar's copying, not the character's own work.")] = False
    spell: Annotated[str, about("Which work, if there are several. Fly#2 is the second of Fly.", pick="spell")] = ""

    def work(self, world: World) -> Work:
        worker = find_owner(world, self.name)
        every = works_of(world, worker)
        if self.spell:
            every = self._named(world, every)
        works = [work for work in every if (work.scholar is not None) == self.scholar]
        if not works and every and not self.scholar and "scholar" not in self.omits:
            raise Refusal(say("{}'s only work is a scholar's; add --scholar.", worker.name))
        if not works:
            raise Refusal(say("{} has no such long work{}.", worker.name, self.otherwise))
        works = [work for work in works if self.suits(work)] or works
        if len(works) > 1 and not self.spell:
            titles = listed(work.title for work in works)
            raise Refusal(say("{} has several works ({}); say which with --spell.", worker.name, titles))
        return works[0]

    def suits(self, work: Work) -> bool:
        """Among several works, whether this is one that the command could mean."""
        return True

    def _named(self, world: World, works: list[Work]) -> list[Work]:
        alike = [work for work in works if (work.scholar is not None) == self.scholar]
        if called := namesakes(works, self.spell) or with_name(self.spell, lambda stem: namesakes(alike, stem)):
            return called
        spell = find_spell(world, self.spell, [[spell for work in works for spell in work.known_as()]]).name
        return [work for work in works if spell in (work.spells() if world.refereeing else work.known_as())]


class Interrupt(OnWork, frozen=True):
    """Interrupt a long work. Some kinds can be resumed, and the rest fail; `rules interrupt` says which."""

    usage = "interrupt NAME"
    example = "interrupt Greta"
    phrase = "interrupt a work"
    otherwise = say("; to interrupt a short act, give it --interrupted")

    def suits(self, work: Work) -> bool:
        return work.due is not None and work.downtime

    def play(self, world: World) -> dict[Literal["outcome"], str]:
        work = self.work(world)
        work.interrupt(world)
        work.release(world)
        return {"outcome": "interrupted" if world.records.get(type(work), work.id) else "failed"}

    def odds(self, world: World) -> "Odds":
        return self.work(world).odds_of_stopping(world, for_good=False) or super().odds(world)


class Resume(OnWork, frozen=True):
    """Continue an interrupted work."""

    usage = "resume NAME"
    example = "resume Greta"
    phrase = "resume a work"

    supplies: Annotated[Sum, money("Coins to spend on more supplies.")] = 0

    def suits(self, work: Work) -> bool:
        return work.due is None

    def play(self, world: World) -> dict[Literal["outcome"], str]:
        if not self.scholar:
            find_actor(world, self.name)
        work = self.work(world)
        work.resume(world, self._bought(world, work))
        return {"outcome": "resumed"}

    def odds(self, world: World) -> "Odds":
        work = self.work(world)
        return work.odds_of_resuming(world, self._bought(world, work)) or super().odds(world)

    def _bought(self, world: World, work: Work) -> int:
        if self.supplies or not world.on_order:
            return world.money(self.supplies)
        return min(work.advised_supplies(world), world.spare(world.character(work.owner)))


class Abandon(OnWork, frozen=True):
    """Give up a long work for good."""

    usage = "abandon NAME"
    example = "abandon Greta"
    phrase = "abandon a work"

    def play(self, world: World) -> dict[Literal["outcome"], str]:
        work = self.work(world)
        work.abandon(world)
        work.release(world)
        return {"outcome": "abandoned"}

    def odds(self, world: World) -> "Odds":
        return self.work(world).odds_of_stopping(world, for_good=True) or super().odds(world)


class SetWork(OnWork, frozen=True):
    """Correct a long work, or enter progress that was made on paper. No time passes. A completed work ends."""

    usage = "work set NAME"
    example = "work set Greta --length 12 --done 5"
    phrase = "change the work of {name}"
    otherwise = say("; for one that was begun on paper, add --done to the command that starts it")
    players = False
    has_odds = False

    length: Annotated[str, about("Its total length, in days, hours of copying or weeks of study, or like 3w.")] = ""
    done: Annotated[str, about("How much of it is done, counted in the same way.")] = ""
    supplies: Annotated[Sum, money("Supplies left. The purse is not touched.")] | None = None

    def play(self, world: World) -> dict[Literal["outcome"], str]:
        if not (self.length or self.done) and self.supplies is None:
            raise Misuse(say(f"Say what to change, like `{self.example}`."))
        work = self.work(world)
        _amend(world, work, self.length, self.done, None if self.supplies is None else world.money(self.supplies))
        return {"outcome": "changed" if world.records.get(type(work), work.id) else "ended"}


class StartsWork(Action, frozen=True, kw_only=True):
    """The base of the commands that start a long work, which may already have been begun on paper."""

    done: Annotated[str, about(_BEGUN, referee=True)] = ""
    length: Annotated[str, about("With --done: its whole length, if that is already known.", referee=True)] = ""

    def __post_init__(self) -> None:
        if self.length and not self.done:
            raise Misuse(say("--length is for a work that was begun on paper; give --done too, even if it is 0."))

    def require_new(self) -> None:
        if self.done:
            raise Refusal("A work that was begun on paper is entered as it stands, and has no odds.")

    def take_from_paper(self, world: World, work: Work) -> None:
        _amend(world, work, self.length, self.done, None)


def _amend(world: World, work: Work, typed_length: str, typed_done: str, supplies: int | None) -> None:
    length, done = (_minutes(world, span, work) if span else None for span in (typed_length, typed_done))
    if length == 0:
        raise Refusal(say("The {} must take some time; to end it now, give --length 1 --done 1.", work.title))
    truth = work.referee_view(world)
    whole = length or (truth.hours * HOUR if truth.hours else (truth.days or 0) * DAY)
    if done and done > whole:
        raise Refusal(say("The {} takes only {}; give a longer --length with --done.", work.title, span_words(whole)))
    work.amend(world, length, done, supplies)


def _minutes(world: World, span: str, work: Work) -> int:
    minutes = int(span) * work.unit if span.isdecimal() else (world.after(span) - world.instant) // MINUTE
    if minutes > LONGEST_WAIT:
        raise Refusal(f"A work may take 100 years at the most, and {span} is more.")
    return minutes
