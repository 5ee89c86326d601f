"""The weeks in which a spell is learnt, and the one roll at their end."""

from msgspec import structs

from boline.common.reading import readable_copy
from boline.common.spell_lists import level_for
from boline.common.works import Work, WorkView
from boline.dice.chain import Hand
from boline.errors import Refusal
from boline.plugin.system import switch_of
from boline.systems.maleficar.bands import DEMANDING, FAILED, complication_of, demands_of
from boline.systems.maleficar.learning.aftermath import complicate, draw_demands
from boline.systems.maleficar.learning.narration import roll_contest
from boline.systems.maleficar.learning.opposed import WEEKS, Aids
from boline.systems.maleficar.state import Grasp, maleficar_state
from boline.systems.maleficar.zones import open_zone
from boline.text import count, listed
from boline.world.books import inscribe
from boline.world.calendar import DAY, WEEK, span_words
from boline.world.characters import Character
from boline.world.spells import name_for_all, spell_called
from boline.world.world import World


class MaleficarStudy(Work, kw_only=True):
    """It goes on through adventures, and nothing interrupts it."""

    kind = "obsession"
    downtime = False

    began: int
    aids: Aids

    @property
    def title(self) -> str:
        return f"study of {self.spell}"

    def vet(self) -> None:
        if self.aids.weeks not in WEEKS:
            raise Refusal(f"its weeks are not from {WEEKS[0]} to {WEEKS[-1]}")

    def schedule(self) -> None:
        self.due = self.began + self.aids.weeks * WEEK

    def aids_now(self, world: World) -> Aids:
        """A deciphered copy counts if it is in hand at the roll, or if the referee has overruled the want of it."""
        in_hand = readable_copy(world, world.character(self.owner), self.spell) is not None
        return structs.replace(self.aids, deciphered=in_hand or self.aids.deciphered)

    def view(self, world: World) -> WorkView:
        return WorkView(
            title=self.title,
            state="running",
            days_worked=(world.now - self.began) // DAY,
            days=self.aids.days,
            ends=world.date(self.due or 0),
            note=aid_words(self.aids_now(world)),
        )

    @property
    def unit(self) -> int:
        return WEEK

    def amend(self, world: World, length: int | None, done: int | None, supplies: int | None) -> None:
        learner = world.character(self.owner)
        if supplies is not None:
            raise Refusal("A Maleficar's study uses no supplies; `aid` adds money.")
        if length is not None:
            if length % WEEK or length // WEEK not in WEEKS:
                raise Refusal(f"A study takes from {WEEKS[0]} to {WEEKS[-1]} whole weeks.")
            self.aids = structs.replace(self.aids, weeks=length // WEEK)
        self.began = self.began if done is None else world.now - done
        self.schedule()
        so_far = f"{span_words(world.now - self.began)} of {count(self.aids.weeks, 'week')}"
        world.tell(learner, "sheet", f"{learner.name}'s {self.title} stands at {so_far}.")
        if self.due and self.due <= world.now:
            self.fall_due(world)

    def abandon(self, world: World) -> None:
        learner = world.character(self.owner)
        world.records.remove(self)
        text = f"{learner.name} gives up the {self.title}. No money comes back, but the one shot is still to come."
        world.tell(learner, "abandoned", text)

    def fall_due(self, world: World) -> None:
        learner, aids = world.character(self.owner), self.aids_now(world)
        level = level_for(world, learner, spell_called(world, self.spell))
        world.records.remove(self)
        rolled = roll_contest(world.dice, learner.roll, aids)
        void_ties = switch_of(world, "maleficar.tie") == "void"
        variance, band, working = rolled.verdict(learner.level, level, void_ties=void_ties)
        text = "\n  ".join([f"{learner.name}'s {self.title} ends ({aid_words(aids)}).", *rolled.lines, working])
        kind = "failed" if band in FAILED else "finished"
        gist = f"{learner.name} {'fails to learn' if band in FAILED else 'learns'} {name_for_all(world, self.spell)}."
        world.tell(learner, kind, text, openly=gist, spell=self.spell, band=band, variance=variance)
        grasp = maleficar_state(world, learner).grasps[self.spell] = Grasp(band=band, variance=variance)
        if band in FAILED:
            self._lose(world, learner, grasp, level)
        else:
            self._gain(world, learner, grasp, rolled.own, level)

    def _lose(self, world: World, learner: Character, grasp: Grasp, level: int) -> None:
        maleficar_state(world, learner).owed += level
        if grasp.band == "zone":
            open_zone(world, learner, self.spell, level)

    def _gain(self, world: World, learner: Character, grasp: Grasp, own: Hand, level: int) -> None:
        if grasp.band in DEMANDING:
            demands = demands_of(own, per_die=switch_of(world, "maleficar.demands") == "per-die")
            grasp.drain = demands.drain
            grasp.components = draw_demands(world, learner, "component", demands.components)
            grasp.rituals = draw_demands(world, learner, "ritual", demands.rituals)
        text = f"{self.spell} is {inscribe(world, learner, self.spell)}, and costs {grasp.cost_words(level)}."
        # The spell is known even if there is no book to write it in yet.
        learner.learnt.setdefault(self.spell, [])
        world.tell(learner, "learnt", "\n  ".join([text, *grasp.demands()]), spell=self.spell)
        if grasp.band == "complication":
            complicate(world, learner, grasp, complication_of(own), f"own dice total {sum(own)}")
        if grasp.band == "spontaneous":
            world.refer(f"{self.spell} marks {learner.name} for good. What small signs of it show?", learner)


def aid_words(aids: Aids) -> str:
    used = {
        count(aids.weeks, "week"): True,
        "money": aids.spend == "single",
        "double money": aids.spend == "double",
        "a deciphered copy": aids.deciphered,
        "induction": aids.inducted,
    }
    return listed(words for words, is_used in used.items() if is_used)
