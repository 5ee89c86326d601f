"""Setting out to learn a spell, and adding aids before the roll."""

from typing import TYPE_CHECKING, Annotated

from msgspec import field, structs

from boline.common.lookup import find_actor, find_book, find_spell
from boline.common.reading import open_at, require_reading
from boline.common.requirements import require_learning
from boline.common.spell_lists import knows, level_for
from boline.common.works import begin
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, SpellName, Who, about
from boline.plugin.system import switch_of
from boline.systems.maleficar.learning.opposed import USUAL_WEEKS, Aids, Spend, contest_words
from boline.systems.maleficar.learning.study import MaleficarStudy, aid_words
from boline.systems.maleficar.state import maleficar_state
from boline.text import listed
from boline.world.calendar import WEEK
from boline.world.characters import Character
from boline.world.money import COIN, as_number
from boline.world.purse import pay
from boline.world.spells import Spell, spell_called
from boline.world.world import World

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

Weeks = Annotated[int, about("Weeks of study; each one more or less than four re-rolls a die.", 1, 7)]
Money = Annotated[Spend, about("100 or 200 coins a spell level, on stuff found only in cities and strange communes.")]
EveryPlan = Annotated[bool, about("Show every plan, not only the short list.")]
Inducted = Annotated[bool, about("A journey or a rite proper to the spell has been made.")]


class Learn(Action, frozen=True):
    """Begin a Maleficar's one attempt at a spell. The roll comes when the weeks are up."""

    usage = "learn NAME SPELL..."
    example = "learn Vesna Knock --weeks 5 --spend single"
    players = True

    name: Who
    spell: SpellName
    weeks: Weeks = USUAL_WEEKS
    spend: Money = "none"
    source: Annotated[str, about("A deciphered copy. One in hand counts anyway.", pick="book")] = field(
        default="", name="from"
    )
    inducted: Inducted = False

    def play(self, world: World) -> Result:
        study, price = self.planned(world)
        return _commit(world, begin(world, study), price, "begins")

    def odds(self, world: World) -> "Odds":
        return _odds(world, *self.planned(world))

    def planned(self, world: World) -> tuple[MaleficarStudy, int]:
        """The study as it would be, and its price."""
        learner = find_actor(world, self.name)
        require_learning(world, learner, "maleficar")
        spell = find_spell(world, self.spell)
        study = MaleficarStudy(owner=learner.id, spell=spell.name, began=world.now, aids=self._aids())
        if self.source:
            book = find_book(world, self.source, learner)
            require_reading(world, learner, book, open_at(world, learner, book, spell.name))
            if not study.aids_now(world).deciphered:  # the referee has overruled the want of it
                study.aids = structs.replace(study.aids, deciphered=True)
        _require_shot(world, learner, spell, study.aids_now(world).deciphered)
        return study, _price(world, study)

    def _aids(self) -> Aids:
        return Aids(weeks=self.weeks, spend=self.spend, inducted=self.inducted)


class Aid(Action, frozen=True):
    """Change a study's weeks, or add money or induction, at any time before its roll."""

    usage = "aid NAME [SPELL...]"
    example = "aid Vesna --spend double"
    players = True

    name: Who
    spell: Annotated[str, about("Which study, if there are several.", pick="spell")] = ""
    weeks: Weeks | None = None
    spend: Money | None = None
    inducted: Inducted = False

    def play(self, world: World) -> Result:
        return _commit(world, *self._changed(world), "goes on")

    def odds(self, world: World) -> "Odds":
        return _odds(world, *self._changed(world))

    def _changed(self, world: World) -> tuple[MaleficarStudy, int]:
        learner = find_actor(world, self.name)
        wanted = find_spell(world, self.spell).name if self.spell else None
        studies = [each for each in world.records.all(MaleficarStudy, owner=learner.id) if wanted in (None, each.spell)]
        if not studies:
            raise Refusal(f"{learner.name} is not studying {wanted or 'anything'}; `learn` begins a study.")
        if len(studies) > 1:
            raise Refusal(f"{learner.name} is studying {listed(each.spell for each in studies)}; say which.")
        (study,) = studies
        old, paid = study.aids, _price(world, study)
        new = structs.replace(old, weeks=self.weeks or old.weeks, spend=self.spend or old.spend)
        study.aids = structs.replace(new, inducted=old.inducted or self.inducted)
        if _price(world, study) < paid:
            world.forbid(f"The {old.spend} money is already spent, and cannot be taken back; leave out --spend.")
        if study.began + new.weeks * WEEK <= world.now:
            raise Refusal(f"Week {new.weeks} of the study is already over; choose a later one.")
        return study, _price(world, study) - paid


def _require_shot(world: World, learner: Character, spell: Spell, in_hand: bool) -> None:
    if knows(world, learner, spell):
        world.forbid(f"{learner.name} already knows {spell.name}, and needs only `cast`.")
    elif spell.name in maleficar_state(world, learner).grasps:
        world.forbid(f"{learner.name} has had the one shot at {spell.name}, and there is no second.")
    for study in world.records.all(MaleficarStudy, owner=learner.id):
        if study.spell == spell.name:
            raise Refusal(f"{learner.name} is already studying {spell.name}; `aid` changes the plan.")
        if switch_of(world, "maleficar.parallel-study") == "off":
            world.forbid(f"{learner.name} is busy with the {study.title}; wait for it to end, or `abandon` it.")
    if not (spell.open or in_hand or learner.id in spell.leave):
        world.forbid(
            f"{spell.name} is no rulebook spell, so it needs a copy or the referee's leave; see `spell propose`."
        )


def _price(world: World, study: MaleficarStudy) -> int:
    level = level_for(world, world.character(study.owner), spell_called(world, study.spell))
    return study.aids.price(level) * COIN


def _commit(world: World, study: MaleficarStudy, price: int, verb: str) -> Result:
    learner = world.character(study.owner)
    pay(world, learner, price, f"materials for {study.spell}")
    study.schedule()
    plan, ends = aid_words(study.aids_now(world)), world.date(study.due or 0)
    world.tell(learner, "began", f"{learner.name}'s {study.title} {verb} ({plan}). The roll comes on {ends}.")
    return {"days": study.aids.days}


def _odds(world: World, study: MaleficarStudy, price: int) -> "Odds":
    from boline.plugin.odds import Odds
    from boline.systems.maleficar.learning.odds import band_odds

    learner, aids = world.character(study.owner), study.aids_now(world)
    level = level_for(world, learner, spell_called(world, study.spell))
    outcomes = band_odds(learner.level, level, aids, void_ties=switch_of(world, "maleficar.tie") == "void")
    notes = [f"{contest_words(learner.level, level)}, with {aid_words(aids)}, for {world.coins(price)}."]
    if price > learner.purse:
        notes.append(f"The purse holds only {world.coins(learner.purse)}.")
    return Odds(outcomes=outcomes, notes=notes, facts={"days": aids.days, "cost": as_number(price)})
