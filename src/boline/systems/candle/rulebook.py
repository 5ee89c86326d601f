"""Every figure of Book and Candle."""

from typing import Annotated

from boline.plugin.rulebook import Rulebook, rule


class CandleRules(Rulebook, frozen=True, kw_only=True, eq=False):
    prefix = "candle"

    safe_allotment: Annotated[bool, rule("A rite for a free slot is safe from backlash")] = False
    max_candles: Annotated[int | None, rule("The most candles that one rite may burn", 0, 999)] = None
    stars: Annotated[bool, rule("The day's stars help and hinder rites")] = True
    book_is_device: Annotated[bool, rule("Backlash can destroy the spellbook too")] = False


RULEBOOK = CandleRules
