"""A wizard's usual trappings, and the stock of them."""

from typing import Annotated

from msgspec import field

from boline.common.lookup import find_actor, find_character
from boline.common.requirements import require_way
from boline.errors import Misuse
from boline.plugin.commands import Action, Result, Who, about
from boline.systems.candle.casting import kit_words, stock_words
from boline.systems.candle.rite import DEVICE_BONUS, INCENSE_PER_LEVEL, MOST_CANDLES
from boline.systems.candle.state import Kit, state_of
from boline.world.characters import Character
from boline.world.world import World

Candles = Annotated[int, about("Candles lit: +1 each, and a minute for each beyond three.", 0, MOST_CANDLES)]
Consult = Annotated[bool, about("Consult a learnt page in a book to hand: +4.")]
Devices = Annotated[tuple[str, ...], about("Devices used: +1 each, or +2 for a focus.", pick="gear")]
Salt = Annotated[bool, about("Stand in a circle of salt: +2.")]
Incense = Annotated[bool, about(f"Burn incense, at {INCENSE_PER_LEVEL} coins a spell level: +1.")]


class KitOptions(Action, frozen=True, kw_only=True):
    candles: Candles | None = None
    book: Consult = False
    devices: Devices = field(default=(), name="with")
    salt: Salt = False
    incense: Incense = False

    def named_kit(self, world: World, caster: Character) -> Kit:
        for device in self.devices:
            if device not in DEVICE_BONUS:
                raise Misuse(f'No trapping is called "{device}".')
            if device not in caster.gear:
                world.forbid(f"{caster.name} has no {device}; the referee can give one with `character set --gear`.")
        return Kit(self.candles or 0, self.book, tuple(dict.fromkeys(self.devices)), self.salt, self.incense)


class SaveKit(KitOptions, frozen=True):
    """Save a wizard's usual trappings, for `prepare --kit`."""

    usage = "kit NAME"
    example = "kit Crispin --candles 3 --book --with athame --salt"
    players = True
    has_odds = False

    name: Who

    def play(self, world: World) -> Result:
        caster = find_actor(world, self.name)
        require_way(world, caster, "candle")
        kit = self.named_kit(world, caster)
        state_of(world, caster).kit = None if kit == Kit() else kit
        world.tell(caster, "kit", f"{caster.name}'s usual rite uses {kit_words(kit)}.")
        return {"kit": kit}


class SetStock(Action, frozen=True):
    """Start or stop counting a wizard's candles and salt."""

    usage = "stock NAME"
    example = "stock Crispin --candles 12 --salt 4"
    has_odds = False

    name: Who
    candles: Annotated[int, about("Candles in stock.", 0, 99_999)] | None = None
    salt: Annotated[int, about("Circles' worth of salt.", 0, 99_999)] | None = None
    uncounted: Annotated[bool, about("Stop counting both.")] = False

    def play(self, world: World) -> Result:
        caster = find_character(world, self.name)
        require_way(world, caster, "candle")
        given = {
            name: number for name, number in (("candles", self.candles), ("salt", self.salt)) if number is not None
        }
        if bool(given) == self.uncounted:
            raise Misuse("`stock` takes --candles or --salt, or else --uncounted.")
        state = state_of(world, caster)
        state.stock = {} if self.uncounted else state.stock | given
        has = f" has {stock_words(state.stock)}" if state.stock else "'s candles and salt are no longer counted"
        world.tell(caster, "stock", f"{caster.name}{has}.")
        return {"stock": state.stock}
