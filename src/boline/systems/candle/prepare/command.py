"""Preparing a spell."""

from typing import TYPE_CHECKING, Annotated, Any

from boline.common.lookup import find_actor, find_character, find_characters, find_spell, require_able
from boline.common.reading import require_reading
from boline.common.requirements import require_voice, require_way
from boline.common.saves import saving_throw
from boline.common.schedule import free_from, occupy
from boline.common.spell_lists import knows, level_for
from boline.errors import Refusal
from boline.plugin.commands import AidHours, Result, SpellName, Who, about
from boline.plugin.system import switch_of
from boline.systems.candle.kit import KitOptions
from boline.systems.candle.prepare.preparation import Preparation
from boline.systems.candle.rite import Rite, most_candles
from boline.systems.candle.stars import known_stars, stars_at
from boline.systems.candle.state import CandleState, Kit, state_of
from boline.text import count, ordinal
from boline.world.books import Book, Page, learnt_page, missing_page
from boline.world.calendar import last_dawn
from boline.world.characters import MAGIC_USER, Character
from boline.world.classes import highest_slot, slots, spell_list
from boline.world.inbox import AwaitsReferee
from boline.world.money import COIN
from boline.world.purse import pay
from boline.world.spells import Spell, name_for_all
from boline.world.things import touch
from boline.world.world import World

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

FARTHEST = 1_000_000
_FOR_THE_STORY = {"prepared": "succeeds", "failed": "fails", "backlash": "fails, and lashes back"}

Quiet = Annotated[bool, about("Keep quiet: -2, and 2 minutes a spell level.")]
HolyGround = Annotated[int, about("Feet to another faith's holy ground: -4 within 30 a level.", 0, FARTHEST)]
Foe = Annotated[int, about("Feet to a being of opposite alignment: -1 within 30 a level.", 0, FARTHEST)]
MagicalFoe = Annotated[int, about("Feet to a magical one: -3 within 100 a level.", 0, FARTHEST)]


class Prepare(KitOptions, frozen=True, kw_only=True):
    """Prepare a spell by rite, in a safe and lighted place, with its components to hand."""

    usage = "prepare NAME SPELL..."
    example = "prepare Crispin Web --book --with athame --candles 1 --salt"
    players = True

    name: Who
    spell: SpellName
    kit: Annotated[bool, about("Add the trappings saved with `kit`.")] = False
    quiet: Quiet = False
    apprentice: Annotated[str, about("The apprentice: +1.", pick="character")] = ""
    fellows: Annotated[
        tuple[str, ...], about("Other helpers: +2 if one is a magic-user of half the level.", pick="character")
    ] = ()
    holy_ground: HolyGround | None = None
    foe: Foe | None = None
    magical_foe: MagicalFoe | None = None
    modifier: Annotated[int, about("For omens, spirits or bystanders.", -99, 99, referee=True)] = 0
    fleeting: Annotated[bool, about("Leave the slot free, and hold the spell only briefly.")] = False
    aid_hours: AidHours = 0
    interrupted: Annotated[bool, about("It is broken off: time and consumables are lost, with no roll.")] = False

    def play(self, world: World) -> Result:
        preparation = self.preparation(world)
        rite, caster, spell = preparation.rite, preparation.caster, preparation.spell
        _consume(world, preparation)
        if rite.book and preparation.source:
            touch(world, preparation.source[0], caster)
        moment, end = preparation.moment, preparation.start + rite.minutes
        stars = (known_stars(world, moment) or "neutral") if self.interrupted else stars_at(world, moment)
        day = preparation.state.day = preparation.state.day_of(moment)
        occupy(world, preparation.circle, preparation.start, rite.minutes)
        subject, minutes = f"{caster.name}'s rite for {spell.name}", count(rite.minutes, "minute")
        minutes += "" if end == world.now else f" to {world.when(end)}"
        result: dict[str, Any] = {"modifier": rite.save(stars).modifier, "minutes": rite.minutes, "fleeting": False}
        if self.interrupted:
            world.tell(preparation.circle, "interrupted", f"{subject} is broken off: {minutes} lost.")
            return {"outcome": "interrupted", **result}
        outcome, working = rite.resolve(world.dice, preparation.roll("save"), stars)
        if outcome == "prepared":
            result["fleeting"], after = preparation.fleeting, preparation.hold(world)
        else:
            day.locked.append(spell.name)
            after = " It cannot be tried again today." if day.dawn == last_dawn(world.now) else ""
        text = f"{subject} ({rite.itemised(stars)}). {working}: {outcome}, {minutes}.{after}"
        gist = f"{caster.name}'s rite for {name_for_all(world, spell.name)} {_FOR_THE_STORY[outcome]}."
        world.tell(preparation.circle, outcome, text, openly=gist, spell=spell.name)
        if outcome == "backlash":
            preparation.backlash(world)
        return {"outcome": outcome, **result}

    def odds(self, world: World) -> "Odds":
        from boline.systems.candle.prepare.odds import preparation_odds

        if self.interrupted:
            return super().odds(world)
        preparation = self.preparation(world)
        _consume(world, preparation)
        return preparation_odds(world, preparation)

    def preparation(self, world: World) -> Preparation:
        caster = find_actor(world, self.name)
        require_way(world, caster, "candle")
        spell, state = find_spell(world, self.spell), state_of(world, caster)
        level, allotment = level_for(world, caster, spell), slots(world, caster)
        _require_within_reach(world, caster, spell, level)
        source = learnt_page(world, caster, spell.name)
        kit = self._with_kit(world, caster, state, source)
        if kit.book and source:
            require_reading(world, caster, *source, level, self.aid_hours)
        elif kit.book:
            world.forbid(missing_page(caster, spell.name))
        apprentice, fellows = self._assistants(world, caster)

        def is_fleeting(start: int) -> bool:
            return self.fleeting or not state.free_slots(world, caster, min(start, world.now)).get(level)

        start = free_from(world, caster, *apprentice, *fellows)
        if is_fleeting(start):  # begun any earlier, it could be gone before it was rolled for
            start = max(start, world.now)
        fleeting, moment = is_fleeting(start), min(start, world.now)
        day = state.day_of(moment)
        if spell.name in day.locked:
            world.forbid(f"{caster.name} has failed at {spell.name} today, and cannot try again before dawn.")
        rite = Rite(
            level=level,
            target=saving_throw(world, caster).target,
            intelligence=caster.intelligence,
            lowest=level == min(allotment, default=0),
            highest=level == max(allotment, default=0),
            allotment_cast=day.cast.count(level) >= allotment.get(level, 0),
            safe=not fleeting and switch_of(world, "candle.safe-allotment") == "on",
            candles=kit.candles,
            book=kit.book,
            devices=kit.devices,
            salt=kit.salt,
            incense=kit.incense,
            quiet=self.quiet,
            apprentice=bool(apprentice),
            fellows=len(fellows),
            worthy_fellow=any(
                spell_list(world, each) == MAGIC_USER and 2 * each.level >= caster.level for each in fellows
            ),
            holy_ground=self.holy_ground,
            foe=self.foe,
            magical_foe=self.magical_foe,
            referee=self.modifier,
        )
        assistants = [*apprentice, *fellows]
        return Preparation(
            rite=rite,
            caster=caster,
            state=state,
            spell=spell,
            assistants=assistants,
            source=source,
            fleeting=fleeting,
            start=start,
            moment=moment,
        )

    def _with_kit(self, world: World, caster: Character, state: CandleState, source: tuple[Book, Page] | None) -> Kit:
        named = self.named_kit(world, caster)
        if not self.kit:
            return named
        if not (usual := state.kit):
            raise Refusal(f"{caster.name} has no kit yet; save one with `kit`.")
        # What has been lost or broken since the kit was saved is simply done without.
        devices = (*named.devices, *(device for device in usual.devices if device in caster.gear))
        return Kit(
            candles=usual.candles if self.candles is None else self.candles,
            book=named.book or (usual.book and source is not None),
            devices=tuple(dict.fromkeys(devices)),
            salt=named.salt or usual.salt,
            incense=named.incense or usual.incense,
        )

    def _assistants(self, world: World, caster: Character) -> tuple[list[Character], list[Character]]:
        apprentice = [find_character(world, self.apprentice)] if self.apprentice else []
        fellows = find_characters(world, self.fellows)
        for each in [*apprentice, *fellows]:
            if each is caster or (each in apprentice and each in fellows):
                raise Refusal(f"{each.name} can take only one part in the rite; name each person once.")
            if world.refereeing:
                require_able(world, each)
            else:
                _suppose_willing(world, each, caster)
        return apprentice, fellows


def _suppose_willing(world: World, helper: Character, caster: Character) -> None:
    """Assisting costs time and risks harm, so it is not one player's to decide for someone else.

    The helper's sheet is not this player's to read either, so the odds suppose the caster's equal.
    """
    if not world.rehearsal:
        raise AwaitsReferee(f"needs {helper.name} to assist")
    helper.class_name, helper.level, helper.free_at = caster.class_name, caster.level, 0


def _require_within_reach(world: World, caster: Character, spell: Spell, level: int) -> None:
    if not knows(world, caster, spell):
        world.forbid(missing_page(caster, spell.name))
    if level > highest_slot(world, caster):
        world.forbid(f"{spell.name} needs a {ordinal(level)}-level slot, which {caster.name} lacks; see `ritual`.")
    require_voice(world, caster, "perform a rite")


def _consume(world: World, preparation: Preparation) -> None:
    rite, caster, stock = preparation.rite, preparation.caster, preparation.state.stock
    most = most_candles(switch_of(world, "candle.max-candles"))
    if rite.candles > most:
        world.forbid(f"A rite may burn {count(most, 'candle')} here, not {rite.candles}; see candle.max-candles.")
    for name, used in (("candles", rite.candles), ("salt", int(rite.salt))):
        if name in stock:
            if used > stock[name]:
                world.forbid(f"{caster.name}'s stock of {name} is {stock[name]}, and this takes {used}; see `stock`.")
            stock[name] = max(0, stock[name] - used)
    if rite.incense:
        pay(world, caster, rite.price * COIN, "incense")
