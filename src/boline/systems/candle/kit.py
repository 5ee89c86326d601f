"""The options that say what is brought to a rite, the usual kit, and the stock of candles and salt."""

from typing import Annotated, Literal

from msgspec import Meta, field

from boline.errors import Misuse, Refusal
from boline.game.books.rules import require_reading
from boline.game.characters.rules import find_actor, find_character, require_system
from boline.game.spells.rules import level_for
from boline.plugin.commands import Command, Edit, Who, about
from boline.systems.candle.rulebook import MOST_CANDLES, CandleRules
from boline.systems.candle.state import Kit, candle_state, trappings_of
from boline.text import alike, listed, say
from boline.world import Character, Spell, World
from boline.world.books import learnt_page
from boline.world.money import hundredths

Devices = Annotated[tuple[str, ...], about("Trappings used: {candle.trapping_words}.", pick="gear")]
_CANDLES = "Candles lit: {candle.modifiers.candle:+} each. Beyond {candle.extra_minutes.free_candles} they take time."
_INCENSE = "Burn incense, at {candle.incense_price:coin} per spell level: {candle.modifiers.incense:+}."
_QUIET = "Keep quiet: {candle.modifiers.quiet:+}. Minutes added for each spell level: {candle.extra_minutes.quiet}."


class KitOptions(Command, frozen=True, kw_only=True):
    candles: Annotated[int, about(_CANDLES, 0, MOST_CANDLES)] | None = None
    book: Annotated[bool, about("Consult a learnt page in a carried book: {candle.modifiers.book:+}.")] = False
    devices: Devices = field(default=(), name="with")
    salt: Annotated[bool, about("Stand in a circle of salt: {candle.modifiers.salt:+}.")] = False
    incense: Annotated[bool, about(_INCENSE)] = False

    def named_kit(self, world: World, caster: Character) -> Kit:
        known = CandleRules.of(world).trappings
        named = {name if name in known else alike(name, known) or name: name for name in self.devices}
        for device, typed in named.items():
            if device not in known:
                raise Refusal(say('--with takes {}, not "{}"; a house rule can add more.', listed(known, "or"), typed))
            if device not in caster.gear:
                remedy = say("the referee can give one with `character set --gear`")
                world.forbid(say("{} has no {}; {}.", caster.name, device, remedy))
        candles = CandleRules.of(world).min_candles if self.candles is None else self.candles
        return Kit(candles, self.book, tuple(named), self.salt, self.incense)


def _feet(what: str, rule: str) -> Meta:
    effect = f"{{candle.modifiers.{rule}:+}} within {{candle.distances.{rule}:,}} ft per spell level"
    return about(f"Feet to {what}: {effect}.", 0, 1_000_000)


class RiteOptions(KitOptions, frozen=True, kw_only=True):
    """The options of a rite that `prepare` shares with `try rite`."""

    quiet: Annotated[bool, about(_QUIET)] = False
    holy_ground: Annotated[int, _feet("another faith's holy ground", "holy_ground")] | None = None
    foe: Annotated[int, _feet("a being of opposite alignment", "foe")] | None = None
    magical_foe: Annotated[int, _feet("a magical one", "magical_foe")] | None = None


def available_kit(world: World, caster: Character, spell: Spell, kit: Kit, aid_hours: float) -> Kit:
    """As much of a kit as the wizard can use today, given the stock, the purse and the books in hand."""
    rules, stock, level = CandleRules.of(world), candle_state(world, caster).stock, level_for(world, caster, spell)
    source = learnt_page(world, caster, spell.name) if kit.book else None
    try:
        if source:
            require_reading(world, caster, *source, level, aid_hours)
    except Refusal:
        source = None
    candles = min(max(kit.candles, rules.min_candles), rules.most_candles, stock.get("candles", rules.most_candles))
    salt = kit.salt and stock.get("salt") != 0
    incense = kit.incense and caster.purse >= hundredths(rules.incense_price) * level
    return Kit(candles, source is not None, kit.devices, salt, incense).only(trappings_of(world, caster))


class SaveKit(KitOptions, Edit, frozen=True):
    """Save what a wizard usually brings to a rite, for `prepare --kit`."""

    usage = "kit NAME"
    example = "kit Crispin --candles 3 --book --with athame --salt"
    phrase = "save a kit"
    players = True

    name: Who

    def play(self, world: World) -> dict[Literal["kit"], Kit]:
        caster = find_actor(world, self.name)
        require_system(world, caster, "candle")
        kit = self.named_kit(world, caster)
        candle_state(world, caster).kit = None if kit == Kit() else kit
        world.tell(caster, "kit", f"{caster.name}'s usual rite uses {kit}.")
        return {"kit": kit}


class SetStock(Edit, frozen=True):
    """Start or stop counting a wizard's candles and salt."""

    usage = "stock NAME"
    example = "stock Crispin --candles 12 --salt 4"
    phrase = "change the stock of {name}"

    name: Who
    candles: Annotated[int, about("Candles in stock.", 0, 99_999)] | None = None
    salt: Annotated[int, about("Circles' worth of salt.", 0, 99_999)] | None = None
    uncounted: Annotated[bool, about("Stop counting both.")] = False

    def play(self, world: World) -> dict[Literal["stock"], dict[str, int]]:
        caster = find_character(world, self.name)
        require_system(world, caster, "candle")
        given = {name: has for name, has in (("candles", self.candles), ("salt", self.salt)) if has is not None}
        if bool(given) == self.uncounted:
            raise Misuse(say("`stock` takes --candles or --salt, or else --uncounted."))
        state = candle_state(world, caster)
        state.stock = {} if self.uncounted else state.stock | given
        news = f" has {state.stock_words()}" if state.stock else "'s candles and salt are no longer counted"
        world.tell(caster, "stock", f"{caster.name}{news}.")
        return {"stock": state.stock}
