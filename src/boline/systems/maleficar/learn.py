"""The commands that start a study and add aids to it, and the referee's commands that set its results by hand."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from msgspec import field, structs

from boline.dice.notation import parse
from boline.errors import Busy, Refusal
from boline.game.books.rules import open_at, require_reading
from boline.game.characters.rules import find_actor, find_character, require_learning
from boline.game.spells.rules import find_spell, known_to, knows, level_for, read_by
from boline.game.tables import table_in_force
from boline.game.things.rules import find_thing
from boline.game.works.commands import StartsWork
from boline.plugin.commands import Action, Edit, NoResult, SpellName, Who, about
from boline.systems.maleficar.opposed import Aids, Spend, band_odds
from boline.systems.maleficar.rulebook import CLEAN, FAILED, LONGEST_STUDY, Band, Complication, MaleficarRules
from boline.systems.maleficar.state import Demand, Grasp, Zone, maleficar_state, require_maleficar
from boline.systems.maleficar.study import MaleficarStudy, demand_in, roll_complication, scrolls_of
from boline.text import join, listed, say
from boline.world import Book, Character, Spell, World
from boline.world.books import grant
from boline.world.calendar import WEEK
from boline.world.money import as_number

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


_WEEKS = "Weeks of study, {maleficar.fewest_weeks} to {maleficar.most_weeks}; each one more or less than the usual "
_SPEND = "{maleficar.single_price:,} or {maleficar.double_price:,} coins a spell level, on rare materials from cities "
Weeks = Annotated[int, about(_WEEKS + "{maleficar.weeks} re-rolls a die.", 1, LONGEST_STUDY)]
Spending = Annotated[Spend, about(_SPEND + "or odd communes.")]
EveryPlan = Annotated[bool, about("Show every plan, not only the short list.")]
Inducted = Annotated[bool, about("The learner has made a pilgrimage or performed a ceremony for this spell.")]
Numbers = Annotated[tuple[int, ...], about("Their numbers on the table.", 1, 10_000)]


class LearnResult(TypedDict):
    days: int


class Learn(StartsWork, frozen=True):
    """Begin a Maleficar's one attempt at a spell. The roll comes when the weeks are up."""

    usage = "learn NAME SPELL..."
    example = "learn Vesna Knock --weeks 5 --spend single"
    players = True
    omits = ("length",)

    name: Who
    spell: SpellName
    weeks: Weeks | None = None
    spend: Spending = "none"
    source: Annotated[str, about("A deciphered book or scroll. A carried copy always counts.", pick="thing")] = field(
        default="", name="from"
    )
    inducted: Inducted = False

    def play(self, world: World) -> LearnResult:
        study = self.planned(world)
        if self.done:
            self.take_from_paper(world, world.records.add(study))
            return {"days": study.aids.days}
        return _commit(world, study, study.price(world))

    def odds(self, world: World) -> "Odds":
        self.require_new()
        study = self.planned(world)
        return _odds(world, study, study.price(world))

    def planned(self, world: World) -> MaleficarStudy:
        """The study as it would be, under today's rules."""
        learner = find_actor(world, self.name)
        require_learning(world, learner, "maleficar")
        spell, rules = find_spell(world, self.spell, read_by(world, learner)), MaleficarRules.of(world)
        aids = Aids(rules.allowed_weeks(self.weeks or rules.weeks), self.spend, inducted=self.inducted)
        study = MaleficarStudy(owner=learner.id, spell=spell.name, began=world.now, aids=aids)
        study.rules = dict(world.settings.switches)
        if self.source:
            copy = find_thing(world, self.source, learner)
            if isinstance(copy, Book):
                require_reading(world, learner, copy, open_at(world, learner, copy, spell.name))
            elif copy not in scrolls_of(world, learner, spell.name):
                world.forbid(f"{copy.name} is not an identified scroll of {spell.name} in {learner.name}'s hands.")
            if not study.aids_now(world).deciphered:  # the referee has allowed a copy that would not count
                study.aids = structs.replace(study.aids, deciphered=True)
        _require_first_try(world, learner, spell, study)
        return study


class Aid(Action, frozen=True):
    """Change a study's weeks, or add money or induction, at any time before its roll."""

    usage = "aid NAME [SPELL...]"
    example = "aid Vesna --spend double"
    phrase = "change the plan for learning {spell} | change the plan of study"
    players = True

    name: Who
    spell: Annotated[str, about("Which study, if there are several.", pick="spell")] = ""
    weeks: Weeks | None = None
    spend: Spending | None = None
    inducted: Inducted = False

    def play(self, world: World) -> LearnResult:
        return _commit(world, *self._changed(world))

    def odds(self, world: World) -> "Odds":
        return _odds(world, *self._changed(world))

    def _changed(self, world: World) -> tuple[MaleficarStudy, int]:
        """The study with this command's changes made, and the extra money that they cost."""
        learner = find_actor(world, self.name)
        wanted = find_spell(world, self.spell, known_to(world, learner)).name if self.spell else None
        studies = [each for each in world.records.all(MaleficarStudy, owner=learner.id) if wanted in (None, each.spell)]
        if not studies:
            raise Refusal(say("{} is not studying {}; `learn` begins a study.", learner.name, wanted or "anything"))
        if len(studies) > 1:
            raise Refusal(f"{learner.name} is studying {listed(each.spell for each in studies)}; say which.")
        (study,) = studies
        old, paid = study.aids, study.price(world)
        weeks = study.rulebook(world).allowed_weeks(self.weeks or old.weeks)
        study.aids = Aids(weeks, self.spend or old.spend, old.deciphered, old.inducted or self.inducted)
        if study.price(world) < paid:
            world.forbid(say("The {} money is already spent, and cannot be taken back; leave out --spend.", old.spend))
        if study.began + weeks * WEEK <= world.now:
            raise Refusal(f"Week {weeks} of the study is already over; choose a later one.")
        return study, study.price(world) - paid


def _odds(world: World, study: MaleficarStudy, price: int) -> "Odds":
    from boline.plugin.odds import Odds

    learner, aids = world.character(study.owner), study.aids_now(world)
    rules, level = study.rulebook(world), study.level(world)
    notes = [f"{rules.contest_words(learner.level, level)}, with {aids}, for {world.coins(price)}."]
    if price > learner.purse:
        notes.append(f"The purse holds only {world.coins(learner.purse)}.")
    weeks = {"weeks": aids.weeks, "usual_weeks": rules.weeks, "week_range": (rules.fewest_weeks, rules.most_weeks)}
    facts = {"days": aids.days, "cost": as_number(price), **weeks, "meanings": rules.meanings, "clean_bands": CLEAN}
    return Odds(outcomes=band_odds(rules, learner.level, level, aids), notes=notes, facts=facts)


def _require_first_try(world: World, learner: Character, spell: Spell, planned: MaleficarStudy) -> None:
    if knows(world, learner, spell):
        world.forbid(f"{learner.name} already knows {spell.name}.")
    elif spell.name in maleficar_state(world, learner).grasps:
        world.forbid(f"{learner.name} has already rolled to learn {spell.name}, and cannot try again.")
    for study in world.records.all(MaleficarStudy, owner=learner.id):
        if study.spell == spell.name:
            raise Refusal(say("{} is already studying {}; `aid` changes the plan.", learner.name, spell.name))
        if not MaleficarRules.of(world).parallel_study:
            busy = f"{learner.name} is busy with the {study.title}"
            world.forbid(Busy(say("{}; wait for it to end, or `abandon` it.", busy)))
    if not (spell.open or learner.id in spell.leave or planned.aids_now(world).deciphered):
        needs = "a copy or the referee's permission"
        world.forbid(say("{} is no rulebook spell, so it needs {}; see `spell propose`.", spell.name, needs))


def _commit(world: World, study: MaleficarStudy, price: int) -> LearnResult:
    """Pay for a new or changed study, and schedule its roll."""
    learner, verb = world.character(study.owner), "goes on" if study.id else "begins"
    world.pay(learner, price, f"materials for {study.spell}")
    if not study.id:
        world.records.add(study)
    study.schedule()
    plan, ends = study.aids_now(world), world.date(study.due or 0)
    world.tell(learner, "began", f"{learner.name}'s {study.title} {verb} ({plan}). The roll comes on {ends}.")
    return {"days": study.aids.days}


class SetGrasp(Edit, frozen=True):
    """Set a spell's band and Demands for a Maleficar, replacing the result of the roll."""

    usage = "grasp NAME SPELL..."
    example = "grasp Vesna Knock --band demands --drain 2 --rituals 19"
    phrase = "change {name}'s grasp of {spell}"

    name: Who
    spell: SpellName
    band: Annotated[Band, about("The band.")]
    drain: Annotated[int, about("Extra Cataclysm at each casting.", 0, 10_000)] = 0
    components: Numbers = ()
    rituals: Numbers = ()
    complication: Annotated[Complication, about("The table on which to roll a Complication.")] | None = None

    def play(self, world: World) -> dict[Literal["band"], Band]:
        caster, spell = find_character(world, self.name), find_spell(world, self.spell)
        require_maleficar(world, caster)
        grasp = maleficar_state(world, caster).grasps[spell.name] = Grasp(band=self.band, drain=self.drain)
        grasp.components = _demands(world, "component", self.components)
        grasp.rituals = _demands(world, "ritual", self.rituals)
        lines = [f"{caster.name}'s {spell.name} is in band {self.band}."]
        if self.band in FAILED:
            caster.learnt.pop(spell.name, None)
            lines.append("It is lost for good.")
        else:
            grant(world, caster, spell.name)
            lines += grasp.cost_lines(world, caster, level_for(world, caster, spell)) + grasp.demands()
        world.tell(caster, "grasp", join("\n  ", lines), spell=spell.name, band=self.band)
        if self.complication:
            roll_complication(world, caster, grasp, self.complication, "by the referee's word")
        return {"band": self.band}


class Owe(Edit, frozen=True):
    """Set the penalty on a Maleficar's next Bones roll for failed studies. With 0, no roll is owed."""

    usage = "owe NAME PENALTY"
    example = "owe Vesna 0"
    phrase = "owe the Bones a penalty of {penalty}"

    name: Who
    penalty: Annotated[int, about("Subtracted from the next Bones roll.", 0, 10_000)]

    def play(self, world: World) -> dict[Literal["penalty"], int]:
        caster = find_character(world, self.name)
        require_maleficar(world, caster)
        maleficar_state(world, caster).owed = self.penalty
        owed = f"must Cast the Bones at the next casting, at -{self.penalty}" if self.penalty else "owes no Bones"
        world.tell(caster, "owed", f"{caster.name} {owed}.")
        return {"penalty": self.penalty}


class EndZone(Edit, frozen=True):
    """End a zone of madness before its time."""

    usage = "zone end NAME SPELL..."
    example = "zone end Vesna Knock"
    phrase = "end the zone of {spell}"

    name: Annotated[str, about("The Maleficar who caused it.", pick="character")]
    spell: Annotated[str, about("The spell whose study went wrong.", pick="spell")]

    def play(self, world: World) -> NoResult:
        caster, spell = find_character(world, self.name), find_spell(world, self.spell)
        zones = [zone for zone in world.records.all(Zone, owner=caster.id) if zone.spell == spell.name]
        if not zones:
            raise Refusal(say("{} has no zone from {}; `show` lists the zones.", caster.name, spell.name))
        zones[0].fall_due(world)
        return {}


def _demands(world: World, kind: str, numbers: tuple[int, ...]) -> list[Demand]:
    table = table_in_force(world, f"{kind}s")
    for number in numbers:
        if not parse(table.die).least <= number <= parse(table.die).most:
            raise Refusal(say("There is no {} {}; `table show {}s` lists them.", kind, number, kind))
    return [demand_in(table, kind, number) for number in dict.fromkeys(numbers)]
