"""The `prepare` command: one rite, several in a row, or the usual rites again."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Annotated, NotRequired, TypeVar, cast

from msgspec.structs import asdict, replace

from boline.dice.source import ActionDice
from boline.errors import Misuse, Refusal, TooSoon
from boline.game.books.rules import require_reading
from boline.game.characters.rules import find_actor, learning_of, require_system, require_voice, saving_throw
from boline.game.spells.rules import find_spells, known_to, knows, level_for, seen_spell
from boline.game.time.morning import plan_each, skip, skipped
from boline.game.time.rules import ask_if_it_delays_others, free_from, not_hidden
from boline.plugin.commands import Action, AidHours, Who, about
from boline.plugin.fields import as_act
from boline.plugin.system import MorningPlan
from boline.systems.candle.kit import RiteOptions, available_kit
from boline.systems.candle.rite import Preparation, Rite, RiteResult, find_assistants
from boline.systems.candle.rulebook import CandleRules
from boline.systems.candle.stars import known_stars
from boline.systems.candle.state import Kit, UsualRite, candle_state, trappings_of
from boline.text import listed, ordinal, say, tallied
from boline.world import Character, Spell, World
from boline.world.books import learnt_page, missing_page
from boline.world.calendar import DAY, last_dawn
from boline.world.classes import is_arcane, slots, spell_list
from boline.world.events import AwaitsReferee
from boline.world.spells import catalogued

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


T = TypeVar("T")

_WORST_FIRST = ("backlash", "failed", "prepared")
_FELLOWS = "Other helpers: {candle.modifiers.fellow:+} for a magic-user of {candle.fellow_share}% of the level."


class NamedRiteResult(RiteResult):
    spell: str


class PrepareResult(RiteResult):
    """For several rites, this has the worst outcome with its modifier, and the minutes of them all."""

    rites: NotRequired[list[NamedRiteResult]]
    skipped: NotRequired[list[str]]


class _PrepareOptions(RiteOptions, frozen=True, kw_only=True):
    kit: Annotated[bool, about("Add what was saved with `kit`.")] = False
    apprentice: Annotated[str, about("The apprentice: {candle.modifiers.apprentice:+}.", pick="character")] = ""
    fellows: Annotated[tuple[str, ...], about(_FELLOWS, pick="character")] = ()
    modifier: Annotated[int, about("For omens, spirits or bystanders.", -99, 99, referee=True)] = 0
    fleeting: Annotated[bool, about("Leave the slot free, and hold the spell only briefly.")] = False
    aid_hours: AidHours = 0
    interrupted: Annotated[bool, about("It is interrupted: time and consumables are lost, with no roll.")] = False


class Prepare(_PrepareOptions, Action, frozen=True):
    """Prepare spells, each by its own rite, in a safe and lighted place, with the components to hand."""

    usage = "prepare NAME [SPELL...]"
    example = "prepare Crispin Web --book --with athame --candles 1 --salt"
    phrase = "prepare the same spells again{same} | prepare {spell}"
    players = True
    suggests = "known"
    failures = {"failed": "The rite fails.", "backlash": "The rite lashes back."}

    name: Who
    spell: Annotated[str, about("The spell, or several.", pick="spell")] = ""
    same: Annotated[bool, about("The same rites as last time, for the spells that are no longer held.")] = False

    def play(self, world: World) -> PrepareResult:
        caster, spells = self._named(world)
        if len(spells) == 1:
            only = self._prepare(world, caster, spells[0])
            return cast("PrepareResult", only.perform(world, interrupted=self.interrupted))
        if self.interrupted or (self.same and self.fleeting):
            raise Misuse(f"{'--interrupted' if self.interrupted else '--fleeting'} needs the name of one spell.")
        if self.same:
            plan = self.again(world, caster)
        else:
            plan = _plan_rites(world, caster, spells, partial(self._prepare, world, caster), strict=True)
        if isinstance(plan, str):
            raise Refusal(plan)
        rites = cast("list[NamedRiteResult]", plan.perform())
        worst = min(rites, key=lambda each: _WORST_FIRST.index(each["outcome"]))
        minutes, fleeting = sum(each["minutes"] for each in rites), any(each["fleeting"] for each in rites)
        totals = {"minutes": minutes, "fleeting": fleeting, "rites": rites, "skipped": skipped(world)}
        return cast("PrepareResult", {key: value for key, value in worst.items() if key != "spell"} | totals)

    def again(self, world: World, caster: Character) -> MorningPlan | str:
        """Plan the usual rites for the spells that are no longer held, or say that there are none."""
        state = candle_state(world, caster)
        if not state.usual:
            raise Refusal(say("{} has not prepared before; name the spells, with `prepare`.", caster.name))
        if not state.wanting():
            return f"{caster.name} still holds all the same spells."
        return _plan_rites(world, caster, state.wanting(), partial(self._repeat, world, caster), strict=False)

    def odds(self, world: World) -> "Odds":
        from boline.systems.candle.odds import preparation_odds

        if self.interrupted:
            return super().odds(world)
        preparation = self.preparation(world)
        preparation.consume(world)
        return preparation_odds(world, preparation)

    def preparation(self, world: World) -> Preparation:
        caster, spells = self._named(world)
        if len(spells) != 1:
            raise Refusal("Odds and advice are for one rite at a time; name one spell.")
        return self._prepare(world, caster, spells[0])

    def _named(self, world: World) -> tuple[Character, list[Spell]]:
        words = self.spell.replace(",", " ").split()
        if self.same == bool(words):
            raise Misuse(say("`prepare` needs SPELL, or else --same.") + self.for_example())
        caster = find_actor(world, self.name)
        require_system(world, caster, "candle")
        whole = seen_spell(world, self.spell) if words else None
        return caster, [whole] if whole else find_spells(world, words, known_to(world, caster))

    def _repeat(self, world: World, caster: Character, usual: UsualRite) -> Preparation:
        """A usual rite with the kit and the helpers that are available today, and whatever this command adds."""
        if not (spell := catalogued(world, usual.spell)):
            raise Refusal(f"{usual.spell} is no longer in the campaign.")
        if world.must_ask and (usual.apprentice or usual.fellows):
            raise AwaitsReferee("needs the same helpers as before")
        wanted = usual.kit or candle_state(world, caster).kit or Kit()
        given = Kit(0, self.book, self.devices, self.salt, self.incense)
        kit = given.plus(available_kit(world, caster, spell, wanted, self.aid_hours))
        options = asdict(kit) | {"candles": (kit.candles or None) if self.candles is None else self.candles}
        if not (self.apprentice or self.fellows):
            options["apprentice"] = "".join(_able_helpers(world, [usual.apprentice]))
            options["fellows"] = _able_helpers(world, usual.fellows)
        act = replace(self, spell=spell.name, same=False, quiet=self.quiet or usual.quiet, **options)
        return _checked_repeat(world, act._prepare(world, caster, spell), usual, wanted, as_act(act, by=caster.name))

    def _prepare(self, world: World, caster: Character, spell: Spell) -> Preparation:
        """Check that the wizard may perform the rite for a spell, and gather all that bears on it."""
        state = candle_state(world, caster)
        level, allotment = level_for(world, caster, spell), slots(world, caster)
        if not knows(world, caster, spell):
            world.forbid(missing_page(caster, spell.name))
        if level > max(allotment, default=0):
            lack = f"{spell.name} needs a {ordinal(level)}-level slot, which {caster.name} lacks"
            world.forbid(say("{}{}.", lack, learning_of(world, caster).beyond_slots))
        require_voice(world, caster, "perform a rite")
        source = learnt_page(world, caster, spell.name)
        kit = self.named_kit(world, caster)
        if self.kit:
            if not state.kit:
                raise Refusal(say("{} has no kit yet; save one with `kit`.", caster.name))
            # Anything that has been lost, broken or ruled out since the kit was saved is left out.
            saved = replace(state.kit, book=state.kit.book and source is not None).only(trappings_of(world, caster))
            kit = kit.plus(saved if self.candles is None else replace(saved, candles=0))
        if kit.book and source:
            require_reading(world, caster, *source, level, self.aid_hours)
        elif kit.book:
            world.forbid(missing_page(caster, spell.name))
        assistants = find_assistants(world, caster, self.apprentice, self.fellows)
        fellows = assistants[1:] if self.apprentice else assistants

        def is_fleeting(start: int) -> bool:
            taken = state.day_of(min(start, world.now)).spent + [it.level for it in state.held if it.until is None]
            return self.fleeting or taken.count(level) >= allotment.get(level, 0)

        start = free_from(world, caster, *assistants)
        if is_fleeting(start):  # if it began any earlier, the spell could expire before the roll
            start = max(start, world.now)
        rules, moment = CandleRules.of(world), min(start, world.now)
        day = state.day_of(moment)
        if spell.name in day.locked:
            reason = f"{caster.name} has failed at {spell.name} today, and cannot try again before dawn."
            world.forbid(TooSoon(reason, last_dawn(world.now) + DAY))
        wizards = [each for each in fellows if is_arcane(world, spell_list(world, each))]
        rite = Rite(
            rules=rules,
            level=level,
            target=saving_throw(world, caster).target,
            intelligence=caster.intelligence,
            slot_levels=tuple(allotment),
            kit=kit,
            allotment_cast=day.cast.count(level) >= allotment.get(level, 0),
            fleeting=is_fleeting(start),
            quiet=self.quiet,
            apprentice=bool(self.apprentice),
            fellows=len(fellows),
            worthy_fellows=sum(100 * each.level >= rules.fellow_share * caster.level for each in wizards),
            holy_ground=self.holy_ground,
            foe=self.foe,
            magical_foe=self.magical_foe,
            referee=self.modifier,
        )
        helpers = assistants[0].id if self.apprentice else None, tuple(each.id for each in fellows)
        usual = UsualRite(spell.name, level, kit, self.quiet, *helpers)
        return Preparation(rite, caster, spell.name, assistants, source, start, moment, usual)


def _able_helpers(world: World, ids: Iterable[int | None]) -> tuple[str, ...]:
    return tuple(helper.name for id in ids if (helper := world.records.get(Character, id)) and helper.can_act)


def _checked_repeat(world: World, preparation: Preparation, usual: UsualRite, kit: Kit, command: str) -> Preparation:
    """Refuse a repeat that nobody chose: one that gives a fleeting spell, or is more dangerous than it was before."""
    rite, caster = preparation.rite, preparation.caster
    if rite.fleeting:
        raise Refusal(f"{caster.name} has no {ordinal(rite.level)}-level slot left today for {usual.spell}.")
    preparation.stock_left(world)  # refuses what the wizard cannot burn
    absent = {"the apprentice": usual.apprentice and not rite.apprentice, "a fellow": len(usual.fellows) > rite.fellows}
    if not (missing := kit.minus(rite.kit).parts() + [helper for helper in absent if absent[helper]]):
        return replace(preparation, usual=None)
    from boline.systems.candle.odds import chance_of

    apprentice, fellows = rite.apprentice or bool(usual.apprentice), rite.worthy_fellows or absent["a fellow"]
    before = replace(rite, kit=kit.only(rite.rules.trappings), apprentice=apprentice, worthy_fellows=fellows)
    stars, lacks = known_stars(world, preparation.moment), listed(missing)
    if chance_of("backlash", rite, stars) > chance_of("backlash", before, stars):
        danger = f"Without {lacks}, {caster.name}'s rite for {usual.spell} is likelier to lash back"
        world.forbid(say("{}; `{}` risks it.", danger, command))
    return replace(preparation, usual=None, lacks=lacks)


def _plan_rites(
    world: World, caster: Character, wanted: list[T], prepare: Callable[[T], Preparation], *, strict: bool
) -> MorningPlan:
    """Plan several rites in a row, so that any refusal or question for the referee comes before the first roll."""
    plans = plan_each(world, caster, wanted, prepare, strict=strict)
    planned = [preparation for _, preparation in plans]
    if strict and any(each.rite.price or each.rite.kit.candles or each.rite.kit.salt for each in planned):
        trial = world.copy(ActionDice())
        for each in planned:
            replace(each, caster=trial.character(caster.id)).consume(trial)
    minutes = sum(each.rite.minutes for each in planned)
    end = max(each.start for each in planned) + minutes
    if world.must_ask and not_hidden([caster]):
        ask_if_it_delays_others(world, end, minutes)

    def perform() -> list[NamedRiteResult]:
        rites: list[NamedRiteResult] = []
        for place, (each, _) in enumerate(plans):
            # The player decides whether to go on after being hurt.
            if rites and (rites[-1]["outcome"] == "backlash" or (caster.hp <= 0 and not world.force)):
                left = listed(tallied(later.spell for later in planned[place:]))
                skip(world, caster, say("{} is hurt, and stops before {}; `prepare` goes on.", caster.name, left))
                break
            try:
                preparation = prepare(each)  # again, as the earlier rites have used things up or locked a spell
            except Refusal as excuse:
                skip(world, caster, excuse.message)
            else:
                rites.append({"spell": preparation.spell, **preparation.perform(world)})
        return rites

    return MorningPlan(perform=perform, end=end, helped=any(each.assistants for each in planned))
