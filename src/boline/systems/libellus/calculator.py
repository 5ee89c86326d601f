"""`try research` and `try work`: each plays the real command, for a made-up caster in a temporary campaign."""

from typing import Annotated, Literal, NotRequired, TypedDict, cast, get_args

from msgspec import field, structs

from boline.errors import Refusal
from boline.game.calculator import USUAL_CONFIDENCE, BaseGame, Confidence, Level, SpellLevel, Target
from boline.game.time.rules import advance
from boline.plugin.commands import Answer, Calculation, CalculatorContext, about, money
from boline.plugin.odds import Odds
from boline.systems.libellus.advice import SupplyAdvice, advise_on
from boline.systems.libellus.facilities import Retainer, Trade
from boline.systems.libellus.transcribe import Transcribe
from boline.systems.libellus.works.commands import MakeCurse, MakePotion, MakeTalisman, Research, Ritual, StartWork
from boline.systems.libellus.works.duration import NO_SUPPLIES
from boline.text import Option, capitalised, count, join, say
from boline.world import Book, Character, Item, Page, Spell, World
from boline.world.books import grant
from boline.world.characters import MAGIC_USER, Facility
from boline.world.money import COIN, MOST_COINS, Sum, as_number

Source = Literal["scratch", "good-copy", "faulty-copy", "item"]
Craft = Literal["ritual", "talisman", "potion", "curse", "transcription"]
Supplies = Annotated[Sum, money("Coins of supplies bought. By default, there are enough.")]
Library = Annotated[Sum, money("The library's value. If you give no library or laboratory, it is good enough.")]

_CASTER, _SPELL, _PLENTY = "the caster", "the spell", 1000 * MOST_COINS * COIN


class TryWorkResult(TypedDict):
    outcome: str
    days: int
    cost: float
    wear: NotRequired[float]
    damage: NotRequired[int]
    curse: NotRequired[bool]
    kept: NotRequired[float]
    hours: NotRequired[int]
    faulty: NotRequired[bool]
    slip: NotRequired[int]


class WorkNumbers(Calculation, frozen=True, kw_only=True):
    level: Level = 1
    spell_level: SpellLevel = 1
    score: Annotated[int, about("Intelligence, or Wisdom for a cleric's spell.", 3, 25)] = field(default=10, name="int")
    supplies: Supplies | None = None
    library: Library | None = None
    laboratory: Annotated[Sum, money("The laboratory's value, for work that is done in one.")] | None = None
    helped: Annotated[bool, about("A scholar or an alchemist helps, whichever suits the work.")] = False
    save: Target | None = None
    base: BaseGame | None = None

    def act(self, world: World, caster: Character) -> StartWork | Transcribe:
        """Give the caster whatever the work is done from, and return the command that starts it."""
        raise NotImplementedError

    def staged(self, context: CalculatorContext) -> tuple[World, StartWork | Transcribe, list[str]]:
        """A temporary campaign with a caster who has these numbers, the command to play, and what was assumed."""
        world, facilities = context.scratch(self.base), get_args(Facility)
        given = {each: world.money(value) for each in facilities if (value := getattr(self, each)) is not None}
        caster = world.records.add(
            Character(name=_CASTER, class_name=MAGIC_USER, magic="libellus", learning="libellus", level=self.level)
        )
        caster.intelligence, caster.saves = self.score, {"magic": self.save} if self.save else {}
        caster.hp = caster.max_hp = world.base.traits[MAGIC_USER].usual_hp(self.level)
        caster.purse = _PLENTY
        caster.slots, caster.facilities = [1] * self.spell_level, dict.fromkeys(facilities, _PLENTY) | given
        for name in (_SPELL, world.base.curse):
            world.records.add(Spell(name=name, levels={MAGIC_USER: self.spell_level}, open=True))
        world.records.add(Book(name="a spellbook", owner=caster.id, author=caster.id))
        for trade in get_args(Trade) if self.helped else ():
            world.records.add(Retainer(owner=caster.id, trade=trade))
        act, supposed = self.act(world, caster), []
        plan = act.plan(world)
        if unused := [each for each in given if each != plan.facility]:
            raise Refusal(say("This work has no use for a {}; leave out {}.", unused[0], Option(f"--{unused[0]}")))
        if (facility := plan.facility) and not given:
            caster.facilities[facility] = needed = plan.duration.facility_needed
            worth, option = world.coins(needed), Option(f"--{facility}")
            supposed.append(say("This supposes a {} worth {}; {} gives another.", facility, worth, option))
        if self.helped and not plan.helper:
            raise Refusal("A scholar helps only with research in a library, and an alchemist only in a laboratory.")
        if isinstance(act, Transcribe):
            supposed.append("This supposes a sound page that the copyist has not learnt.")
        return world, act, supposed


class ResearchNumbers(WorkNumbers, frozen=True, kw_only=True):
    source: Annotated[Source, about("What it starts from.")] = field(default="scratch", name="from")

    def act(self, world: World, caster: Character) -> StartWork:
        source = ""
        if self.source == "item":
            item = Item(name="an item", owner=caster.id, spell=_SPELL, charges=[1])
            item.form, source = "parchment" if self.laboratory is None else "charm", world.records.add(item).name
        elif self.source != "scratch":
            source = _found_book(world, caster, faulty=self.source == "faulty-copy")
        return Research(_CASTER, _SPELL, self.supplies or 0, source=source)


class CraftNumbers(WorkNumbers, frozen=True):
    activity: Annotated[Craft, about("The work.")]

    def act(self, world: World, caster: Character) -> StartWork | Transcribe:
        bought, written = self.supplies or 0, self.laboratory is None
        if self.activity == "transcription":
            if bought:
                raise Refusal(NO_SUPPLIES)
            return Transcribe(_CASTER, (_SPELL,), source=_found_book(world, caster), scholar=self.helped)
        grant(world, caster, spell := world.base.curse if self.activity == "curse" else _SPELL)
        if self.activity == "curse":
            bearer: Literal["parchment", "tablet"] = "parchment" if written else "tablet"
            return MakeCurse(_CASTER, spell, bought, on=f"a {bearer}", trigger="handler", material=bearer)
        if self.activity == "talisman":
            return MakeTalisman(_CASTER, spell, bought, material="parchment" if written else "charm")
        return (MakePotion if self.activity == "potion" else Ritual)(_CASTER, spell, bought)


def _found_book(world: World, caster: Character, *, faulty: bool = False) -> str:
    page = Page(id=world.records.new_id(), spell=_SPELL, faulty=faulty, exposed=faulty)
    return world.records.add(Book(name="a book", owner=caster.id, pages=[page])).name


class RolledWork(WorkNumbers, frozen=True):
    def calculate(self, context: CalculatorContext) -> Answer[TryWorkResult]:
        world, act, supposed = self.staged(context)
        if isinstance(act, Transcribe):
            return _copied(world, act, supposed)
        plan = act.plan(world)
        caster, (work, working) = plan.worker, act.start(world, plan)
        cost, laboratory, told = work.length * work.daily_cost, caster.facilities["laboratory"], len(world.events)
        if self.supplies is None:
            work.supplies = cost
        result = TryWorkResult(outcome="", days=work.length, cost=as_number(cost))
        lines = [*supposed, f"{working}, using {world.coins(cost)} of supplies."]
        advance(world, work.instant or 0)
        for event in world.events[told:]:
            if event.kind in ("finished", "interrupted", "failed"):
                result["outcome"] = event.kind
            elif event.kind in ("wear", "explosion"):
                result["wear"] = as_number(laboratory - caster.facilities["laboratory"])
            elif event.kind in ("curse", "spared"):
                result["curse"] = event.kind == "curse"
            elif event.kind == "surplus":
                result["kept"] = as_number(caster.supplies)
            elif event.kind == "hurt":
                result["damage"] = caster.max_hp - caster.hp
        lines += [capitalised(event.message) for event in world.events[told:] if event.kind != "ruling"]
        return Answer(join("\n", lines), result)

    def odds(self, context: CalculatorContext) -> Odds:
        world, act, supposed = self.staged(context)
        odds = act.odds(world)
        odds.notes[:0] = supposed
        odds.risks = {name.removeprefix(f"{_SPELL} "): risk for name, risk in odds.risks.items()}
        odds.facts = {"daily_cost": 0, "stock": 0, "carried": 0} | odds.facts
        return odds

    def staged(self, context: CalculatorContext) -> tuple[World, StartWork | Transcribe, list[str]]:
        """If no supplies were given, the caster buys enough for the longest that the work could take."""
        world, act, supposed = super().staged(context)
        if self.supplies is None and isinstance(act, StartWork):
            (model,) = act.plan(world).models(world)
            act = structs.replace(act, supplies=as_number(max(model.days.weights) * model.daily_cost))
        return world, act, supposed


def _copied(world: World, act: Transcribe, supposed: list[str]) -> Answer[TryWorkResult]:
    plan = act.plan(world)
    work, ((page, working),) = act.start(world, plan)
    days = work.referee_view(world).days or 0
    fate = f"The copy is {'faulty' if page.faulty else 'sound'}."
    if page.slip and not page.faulty:
        fate = f"The copy has no ordinary fault. The scholar's own error, {page.slip}%, is rolled at its first casting."
    time = f"{working}, within {count(days, 'day')}, for a fee of {world.coins(plan.fee)}."
    result = TryWorkResult(outcome="finished", hours=work.length, days=days, cost=as_number(plan.fee))
    return Answer(join("\n", [*supposed, time, fate]), {**result, "faulty": page.faulty, "slip": page.slip})


class AdvisedWork(WorkNumbers, frozen=True):
    """Only one base class may have fields, so each command declares its own `confidence`."""

    def calculate(self, context: CalculatorContext) -> Answer[SupplyAdvice]:
        world, act, supposed = self.staged(context)
        if isinstance(act, Transcribe):
            raise Refusal(say("Copying uses no supplies, so there is no advice; `odds` gives its time and risk."))
        return advise_on(world, act, cast("AdviseTryWork", self).confidence, supposed)


class TryResearch(ResearchNumbers, RolledWork, frozen=True):
    """Roll the Libellus's research without a campaign."""

    usage = "try research"
    example = "try research --spell-level 2 --int 13 --library 2000 --supplies 540"


class TryWork(CraftNumbers, RolledWork, frozen=True):
    """Roll one of the Libellus's other works without a campaign."""

    usage = "try work ACTIVITY"
    example = "try work potion --level 5 --spell-level 2 --laboratory 4000 --supplies 500"


class AdviseTryResearch(ResearchNumbers, AdvisedWork, frozen=True, kw_only=True):
    """Say what supplies to buy for research, without a campaign."""

    usage = "advise try research"
    example = "advise try research --spell-level 2 --int 13 --library 1500"

    confidence: Confidence = USUAL_CONFIDENCE


class AdviseTryWork(CraftNumbers, AdvisedWork, frozen=True, kw_only=True):
    """Say what supplies to buy for another work, without a campaign."""

    usage = "advise try work ACTIVITY"
    example = "advise try work potion --spell-level 2 --laboratory 4000"

    confidence: Confidence = USUAL_CONFIDENCE
