"""An act's odds, or the reason that it has none, ready to be charted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from boline.errors import Refusal
from boline.web.charts import Histogram, Segment, histogram, strip
from boline.world.odds import Odds


@dataclass(frozen=True)
class Quote:
    odds: Odds | None
    objection: str = ""

    def chance(self, *outcomes: str) -> Fraction:
        return self.odds.outcomes.chance(lambda outcome: outcome in outcomes) if self.odds else Fraction(0)

    @property
    def segments(self) -> Sequence[Segment]:
        return strip(self.odds.outcomes.chances()) if self.odds else ()

    @property
    def risks(self) -> dict[str, Fraction]:
        return {name: risk.chance(bool) for name, risk in self.odds.risks.items()} if self.odds else {}

    @property
    def charts(self) -> dict[str, Histogram]:
        return {name: histogram(spread) for name, spread in self.odds.spreads.items()} if self.odds else {}


def quoted(reckon: Callable[[], Odds]) -> Quote:
    try:
        return Quote(reckon())
    except Refusal as refusal:
        return Quote(None, str(refusal))
