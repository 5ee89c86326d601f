"""Long works, such as research and crafting: the record that each system extends, and how players see it."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

from msgspec import Struct

from boline.errors import Busy, Refusal
from boline.registry import REGISTRY
from boline.text import capitalised, count, fold, say
from boline.world import Character, Proposal, Timed, World
from boline.world.events import marked
from boline.world.money import money_words
from boline.world.records import renamed

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


class WorkView(Struct, kw_only=True):
    """A work as its player knows it."""

    title: str
    state: Literal["running", "interrupted"]
    days_worked: int
    spell: str = ""
    """The name by which `interrupt`, `resume` and `abandon` find it."""
    supplies_left: float | None = None
    by_scholar: bool = False
    downtime: bool = True
    days: int | None = None
    """The whole length, where that is no secret."""
    hours_worked: int | None = None
    hours: int | None = None
    """This and `hours_worked` are for a work that is counted by the hour."""
    ends: str | None = None
    note: str = ""
    secret: bool = False
    """In the referee's view, whether it says more than any player knows."""


class Work(Timed, kw_only=True):
    """A long work. Its owner is the character that it is for. It is interrupted while `due` is None."""

    indivisible = True
    downtime: ClassVar[bool] = True
    """Whether it takes up its worker's days. One that does not runs beside any other, and nothing interrupts it."""

    spell: str
    scholar: int | None = None
    """The retainer who does it, leaving the owner free."""
    rules: dict[str, str] | None = None
    """The house rules under which it began. One from format 1 has no note of them, and follows those in force."""
    needs: list[int] = []
    """The books and items that it is done from, into or upon."""
    covert: bool = False
    """Whether it began with a stolen thing, so that none of it is told to the party."""

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def topic(self) -> str:
        """The topic of the referee's question about whether it is interrupted."""
        return f"work {self.id}"

    def continuing_act(self, world: World) -> AbstractContextManager[None]:
        """A context in which events are as covert as the act that began the work."""
        return world.separate_act([self.owner] if self.covert and self.owner else [])

    def view(self, world: World) -> WorkView:
        raise NotImplementedError

    def referee_view(self, world: World) -> WorkView:
        return self.view(world)

    def interrupt(self, world: World) -> None:
        raise Refusal(say("Nothing interrupts the {}; `abandon` gives it up.", self.title))

    def cost_of_interrupting(self, world: World) -> str:
        """What interrupting it now would cost, as far as its player knows. The words follow "It costs"."""
        raise NotImplementedError

    def resume(self, world: World, supplies: int) -> None:
        raise Refusal(f"There is nothing to resume: the {self.title} is running.")

    def abandon(self, world: World) -> None:
        raise NotImplementedError

    @property
    def unit(self) -> int:
        """The length, in minutes, of the unit in which it is counted: an hour, a day or a week."""
        raise NotImplementedError

    def amend(self, world: World, length: int | None, done: int | None, supplies: int | None) -> None:
        """Set any of these values, in minutes and hundredths of a coin. If its time is then up, it ends."""
        raise NotImplementedError

    def odds_of_resuming(self, world: World, supplies: int) -> "Odds | None":
        """This and `odds_of_stopping` return None if rehearsing the command gives the right odds."""
        return None

    def odds_of_stopping(self, world: World, *, for_good: bool) -> "Odds | None":
        return None

    @property
    def ran_out(self) -> bool:
        """Whether it is interrupted and lacks the supplies to go on."""
        return False

    def advised_supplies(self, world: World) -> int:
        """The supplies to buy on resuming it, for the usual confidence, going by what its player knows."""
        return 0

    def guess_secrets(self, world: World) -> None:
        """For a player's forecast, roll plausible values for whatever `forget_secrets` has erased."""

    def release(self, world: World) -> None:
        """Stop the character's orders from resuming it automatically."""
        for upkeep in world.records.of_kind("upkeep", owner=self.owner):
            if cast("Any", upkeep).work == self.id:
                world.records.remove(upkeep)

    def relies_on(self) -> list[int | None]:
        """The ids of the things and the people that it is done with."""
        return [self.scholar, *self.needs]

    def spells(self) -> list[str]:
        return [self.spell]

    def known_as(self) -> list[str]:
        """The names of its spells as its player knows them. A page that is unread has no true name yet."""
        return self.spells()

    def rename_spell(self, old: str, new: str) -> None:
        self.spell = renamed(self.spell, old, new)


def works_of(world: World, character: Character) -> list[Work]:
    found = [work for kind in REGISTRY.work_kinds for work in world.records.of_kind(kind, owner=character.id)]
    return cast("list[Work]", found)


def namesakes(works: list[Work], name: str) -> list[Work]:
    """The works whose spell the player knows by this name, oldest first."""
    return sorted((work for work in works if fold(name) in map(fold, work.known_as())), key=lambda work: work.id)


def address_of(world: World, work: Work) -> str:
    """What names this work and no other: "Fly", or "Fly#2" where two retainers are at the same spell."""
    name, by_scholar = work.known_as()[0], work.scholar is not None
    alike = [each for each in works_of(world, world.character(work.owner)) if (each.scholar is not None) == by_scholar]
    ids = [each.id for each in namesakes(alike, name)]
    return f"{name}#{ids.index(work.id) + 1}" if ids[1:] else name


def downtime_works(world: World, character: Character) -> list[Work]:
    return [work for work in works_of(world, character) if work.downtime and work.scholar is None]


def require_free(world: World, character: Character) -> None:
    for work in downtime_works(world, character):
        way_out = "wait for it to end" if work.due else say("`resume` it")
        world.forbid(Busy(say("{} is busy with the {}; {}, or `abandon` it.", character.name, work.title, way_out)))


def ask_if_interrupted(world: World, work: Work, news: str) -> None:
    """Ask the referee whether some event interrupts a work, since only the referee decides that."""
    if work.due and work.downtime:
        worker = world.character(work.owner)
        fields = {"name": worker.name, "spell": address_of(world, work), "scholar": work.scholar is not None}
        question = f"{news} Does that interrupt the {work.title}? Yes or no?"
        world.ask_referee(question, worker, Proposal("interrupt", fields), work.topic)


def progress_words(work: WorkView) -> str:
    by_day = work.hours_worked is None
    done, whole, unit = (work.days_worked, work.days, "day") if by_day else (work.hours_worked, work.hours, "hour")
    return f"{done} of {count(whole, unit)}" if whole else count(done or 0, unit)


def work_line(work: WorkView, coin: str) -> str:
    parts = [f"{progress_words(work)} done", "interrupted" if work.state == "interrupted" else ""]
    if work.supplies_left is not None:
        parts.append(f"{money_words(work.supplies_left, coin)} of supplies left")
    parts += [f"ends {work.ends}" if work.ends else "", work.note]
    return marked(f"{capitalised(work.title)}: {'; '.join(filter(None, parts))}", work.secret)
