"""Advice on a rite."""

from typing import Any

from msgspec import structs

from boline.common.advice import USUAL_CONFIDENCE, Confidence
from boline.errors import Refusal
from boline.plugin.commands import Answer, Query
from boline.plugin.fields import spoken
from boline.plugin.system import switch_of
from boline.systems.candle.advice.choices import Chooser, Cupboard
from boline.systems.candle.prepare.command import Prepare
from boline.systems.candle.prepare.preparation import Preparation
from boline.systems.candle.rite import DEVICE_BONUS, MOST_CANDLES, Rite, most_candles
from boline.systems.candle.stars import known_stars
from boline.text import count
from boline.world.money import COIN
from boline.world.world import World


class AdvisePrepare(Prepare, Query, frozen=True, kw_only=True):
    """Find the quickest and the cheapest rite that reach a chance. Trappings that are named are kept."""

    usage = "advise prepare NAME SPELL..."
    example = "advise prepare Crispin Web --confidence 95"
    rehearses = True

    confidence: Confidence = USUAL_CONFIDENCE

    def answer(self, world: World) -> Answer[Any]:
        if self.interrupted:
            raise Refusal("A rite that is broken off has no chance to better; leave out --interrupted.")
        preparation = self.preparation(world)
        # What is named must itself be possible, and a rehearsal of its own leaves the stock and the purse whole.
        self.odds(world.afresh(world.dice))
        cupboard, notes = self._cupboard(world, preparation), []
        if cupboard.candles < MOST_CANDLES:
            notes.append(f"At most {count(cupboard.candles, 'candle')} can be lit.")
        if preparation.fleeting:
            notes.append("The spell would be fleeting.")
        chooser = Chooser(preparation.rite, known_stars(world, preparation.moment), cupboard)
        return chooser.advise(self.confidence, world.base.coin, self._command, notes)

    def _cupboard(self, world: World, preparation: Preparation) -> Cupboard:
        caster, stock = preparation.caster, preparation.state.stock
        return Cupboard(
            candles=min(stock.get("candles", MOST_CANDLES), most_candles(switch_of(world, "candle.max-candles"))),
            book=preparation.source is not None and self._can_consult(world),
            devices=tuple(device for device in DEVICE_BONUS if device in caster.gear),
            salt=stock.get("salt") != 0,
            incense=caster.purse >= structs.replace(preparation.rite, incense=True).price * COIN,
        )

    def _can_consult(self, world: World) -> bool:
        try:
            structs.replace(self, book=True).preparation(world)
        except Refusal:
            return False
        return True

    def _command(self, rite: Rite) -> str:
        given = {name: getattr(self, name) for name in Prepare.__struct_fields__}
        chosen = {name: getattr(rite, name) for name in ("book", "devices", "salt", "incense")}
        return spoken(structs.replace(Prepare(**given | chosen), candles=rite.candles or None, kit=False))
