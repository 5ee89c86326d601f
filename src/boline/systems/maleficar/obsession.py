"""The weeks in which a spell is learnt, and the one roll at their end."""

from msgspec import structs

from boline.dice.chain import Pool, real_throws
from boline.dice.notation import parse
from boline.dice.tables import row_for
from boline.systems.maleficar.abyss import Demand, Grasp, abyss_of
from boline.systems.maleficar.bands import (
    DEMANDING,
    FAILED,
    MEANINGS,
    band_of,
    complication_of,
    demands_of,
    variance_of,
)
from boline.systems.maleficar.opposed import Aids, contest
from boline.systems.maleficar.zones import open_zone
from boline.text import count, listed
from boline.world.books import Book, books_of, inscribe
from boline.world.calendar import DAY, WEEK
from boline.world.characters import Character
from boline.world.spells import level_for, spell_called
from boline.world.tables import table_in_force
from boline.world.works import Work, WorkView
from boline.world.world import World

_RITUAL_ROLLS = {18: "cut", 20: "bones"}


class Obsession(Work, kw_only=True):
    """It goes on through adventures, and nothing interrupts it."""

    kind = "obsession"

    began: int
    aids: Aids

    @property
    def title(self) -> str:
        return f"study of {self.spell}"

    def schedule(self) -> None:
        self.due = self.began + self.aids.weeks * WEEK

    def aids_now(self, world: World) -> Aids:
        """A deciphered copy counts if it is in hand at the roll."""
        in_hand = deciphered_copy(world, world.character(self.owner), self.spell) is not None
        return structs.replace(self.aids, deciphered=in_hand)

    def view(self, world: World) -> WorkView:
        return WorkView(
            title=self.title,
            state="running",
            days_worked=(world.now - self.began) // DAY,
            days=self.aids.weeks * 7,
            ends=world.date(self.due or 0),
            note=aid_words(self.aids_now(world)),
        )

    def abandon(self, world: World) -> None:
        learner = world.character(self.owner)
        world.records.remove(self)
        world.tell(
            learner, "abandoned", f"{learner.name} gives up {self.spell}. No money comes back, but the shot is kept."
        )

    def fall_due(self, world: World) -> None:
        learner, aids = world.character(self.owner), self.aids_now(world)
        level = level_for(world, learner, spell_called(world, self.spell))
        world.records.remove(self)
        ((mine, theirs),) = contest(real_throws(world.dice, learner.roll), aids)
        own, opposing = mine.only(), theirs.only()
        variance = variance_of(sum(own), sum(opposing), learner.level, level)
        band = band_of(variance, void_ties=world.switch("maleficar.tie") == "void")
        working = f"{list(own)} + {learner.level} against {list(opposing)} + {level}, variance {variance:+}"
        text = f"{learner.name}'s study of {self.spell} ends ({aid_words(aids)}). {working}: {MEANINGS[band]}."
        gained = band != "void" and band not in FAILED
        world.tell(learner, "finished" if gained else "failed", text, spell=self.spell, band=band, variance=variance)
        if band != "void":
            grasp = abyss_of(world, learner).grasps[self.spell] = Grasp(band=band, variance=variance)
            (self._gain if gained else self._lose)(world, learner, grasp, own, level)

    def _lose(self, world: World, learner: Character, grasp: Grasp, own: Pool, level: int) -> None:
        abyss_of(world, learner).owed += level
        if grasp.band == "zone":
            open_zone(world, learner, self.spell, level)

    def _gain(self, world: World, learner: Character, grasp: Grasp, own: Pool, level: int) -> None:
        if grasp.band in DEMANDING:
            demands = demands_of(own, per_die=world.switch("maleficar.demands") == "per-die")
            grasp.drain = demands.drain
            grasp.components = _draw(world, learner, "component", demands.components)
            grasp.rituals = _draw(world, learner, "ritual", demands.rituals)
        drain = f", {grasp.drain} of it drained" if grasp.drain else ""
        cost = f"{self.spell} costs {grasp.cost(level)} Cataclysm{drain}; {inscribe(world, learner, self.spell)}."
        # The spell is known even if there is no book to write it in yet.
        learner.learnt.setdefault(self.spell, [])
        world.tell(learner, "learnt", "\n  ".join([cost, *grasp.demands()]), spell=self.spell)
        if grasp.band == "complication":
            _complicate(world, learner, grasp, own)
        if grasp.band == "spontaneous":
            world.refer(f"{self.spell} marks {learner.name} for good. What small signs of it show?", learner)


def deciphered_copy(world: World, learner: Character, spell: str) -> Book | None:
    """A book in hand with a page that the learner can read. A fault must not count, or the dice would betray it."""
    readable = (book for book in books_of(world, learner) if book.is_open_to(learner.id) and not book.otherworldly)
    return next((book for book in readable if (page := book.page(spell)) and learner.speaks(page.language)), None)


def aid_words(aids: Aids) -> str:
    money = "" if aids.spend == "none" else f"{aids.spend} money"
    return listed(
        filter(
            None, [count(aids.weeks, "week"), money, "a deciphered copy" * aids.deciphered, "induction" * aids.inducted]
        )
    )


def _draw(world: World, learner: Character, name: str, number: int) -> list[Demand]:
    """Roll components or rituals, re-rolling repeats."""
    table = table_in_force(world, f"{name}s")
    die = parse(table.die)
    possible = [row for row in table.rows if row.high >= die.least and row.low <= die.most]
    drawn: dict[str, Demand] = {}
    for _ in range(1000):  # a referee's table may have rows that hardly ever come up
        if len(drawn) == min(number, len(possible)):
            break
        total = world.dice.total(learner.roll(name), table.die).value
        offers = _RITUAL_ROLLS.get(total, "") if name == "ritual" and not table.id else ""
        text = row_for(table.rows, total).text
        drawn.setdefault(text, Demand(total, text, offers))
    return list(drawn.values())


def _complicate(world: World, learner: Character, grasp: Grasp, own: Pool) -> None:
    grasp.complication = complication_of(own)
    table = table_in_force(world, grasp.complication)
    total = world.dice.total(learner.roll("complication"), table.die)
    grasp.affliction = f"{table.name}: {row_for(table.rows, total.value).text}"
    world.tell(learner, "complication", f"The dice sum to {sum(own)}; {total}. {grasp.affliction}")
    if grasp.complication == "body-horror":
        world.refer(f"Part of {learner.name} has torn free. Does it attack now, or scheme? {grasp.affliction}", learner)
