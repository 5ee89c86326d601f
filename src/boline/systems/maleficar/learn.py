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
from boline.systems.maleficar.abyss import abyss_of
from boline.systems.maleficar.obsession import Obsession, aid_words
from boline.systems.maleficar.opposed import USUAL_WEEKS, Aids, Spend, contest_words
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
        obsession, price = self.obsession(world)
        return _commit(world, begin(world, obsession), price, "begins")

    def odds(self, world: World) -> "Odds":
        return _odds(world, *self.obsession(world))

    def obsession(self, world: World) -> tuple[Obsession, int]:
        """The study as it would be, and its price."""
        learner = find_actor(world, self.name)
        require_learning(world, learner, "maleficar")
        spell = find_spell(world, self.spell)
        obsession = Obsession(owner=learner.id, spell=spell.name, began=world.now, aids=self._aids())
        if self.source:
            book = find_book(world, self.source, learner)
            require_reading(world, learner, book, open_at(world, learner, book, spell.name))
            if not obsession.aids_now(world).deciphered:  # the referee has overruled the want of it
                obsession.aids = structs.replace(obsession.aids, deciphered=True)
        _require_shot(world, learner, spell, obsession.aids_now(world).deciphered)
        return obsession, _price(world, obsession)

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

    def _changed(self, world: World) -> tuple[Obsession, int]:
        learner = find_actor(world, self.name)
        wanted = find_spell(world, self.spell).name if self.spell else None
        studies = [each for each in world.records.all(Obsession, owner=learner.id) if wanted in (None, each.spell)]
        if not studies:
            raise Refusal(f"{learner.name} is not studying {wanted or 'anything'}; `learn` begins a study.")
        if len(studies) > 1:
            raise Refusal(f"{learner.name} is studying {listed(each.spell for each in studies)}; say which.")
        (obsession,) = studies
        old, paid = obsession.aids, _price(world, obsession)
        new = structs.replace(old, weeks=self.weeks or old.weeks, spend=self.spend or old.spend)
        obsession.aids = structs.replace(new, inducted=old.inducted or self.inducted)
        if _price(world, obsession) < paid:
            world.forbid(f"The {old.spend} money is already spent, and cannot be taken back; leave out --spend.")
        if obsession.began + new.weeks * WEEK <= world.now:
            raise Refusal(f"Week {new.weeks} of the study is already over; choose a later one.")
        return obsession, _price(world, obsession) - paid


def _require_shot(world: World, learner: Character, spell: Spell, in_hand: bool) -> None:
    if knows(world, learner, spell):
        world.forbid(f"{learner.name} already knows {spell.name}, and needs only `cast`.")
    elif spell.name in abyss_of(world, learner).grasps:
        world.forbid(f"{learner.name} has had the one shot at {spell.name}, and there is no second.")
    for study in world.records.all(Obsession, owner=learner.id):
        if study.spell == spell.name:
            raise Refusal(f"{learner.name} is already studying {spell.name}; `aid` changes the plan.")
        if switch_of(world, "maleficar.parallel-study") == "off":
            world.forbid(f"{learner.name} is busy with the {study.title}; wait for it to end, or `abandon` it.")
    if not (spell.open or in_hand or learner.id in spell.leave):
        world.forbid(
            f"{spell.name} is no rulebook spell, so it needs a copy or the referee's leave; see `spell propose`."
        )


def _price(world: World, obsession: Obsession) -> int:
    level = level_for(world, world.character(obsession.owner), spell_called(world, obsession.spell))
    return obsession.aids.price(level) * COIN


def _commit(world: World, obsession: Obsession, price: int, verb: str) -> Result:
    learner = world.character(obsession.owner)
    pay(world, learner, price, f"materials for {obsession.spell}")
    obsession.schedule()
    plan, ends = aid_words(obsession.aids_now(world)), world.date(obsession.due or 0)
    world.tell(learner, "began", f"{learner.name}'s {obsession.title} {verb} ({plan}). The roll comes on {ends}.")
    return {"days": obsession.aids.days}


def _odds(world: World, obsession: Obsession, price: int) -> "Odds":
    from boline.plugin.odds import Odds
    from boline.systems.maleficar.odds import band_odds

    learner, aids = world.character(obsession.owner), obsession.aids_now(world)
    level = level_for(world, learner, spell_called(world, obsession.spell))
    outcomes = band_odds(learner.level, level, aids, void_ties=switch_of(world, "maleficar.tie") == "void")
    notes = [f"{contest_words(learner.level, level)}, with {aid_words(aids)}, for {world.coins(price)}."]
    if price > learner.purse:
        notes.append(f"The purse holds only {world.coins(learner.purse)}.")
    return Odds(outcomes=outcomes, notes=notes, facts={"days": aids.days, "cost": as_number(price)})
