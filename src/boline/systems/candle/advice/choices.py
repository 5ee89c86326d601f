"""Choosing the trappings of a rite."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import Any

from msgspec import Struct, structs

from boline.common.advice import wanted_chance
from boline.plugin.commands import Answer
from boline.plugin.figures import percent
from boline.systems.candle.prepare.odds import rite_outcomes
from boline.systems.candle.rite import MOST_CANDLES, Rite, Stars
from boline.text import count

_EXTRAS = ("book", "salt", "incense")


class Cupboard(Struct, frozen=True, kw_only=True):
    """What can be brought to a rite."""

    candles: int = MOST_CANDLES
    book: bool = True
    devices: tuple[str, ...] = ()
    salt: bool = True
    incense: bool = True


class Chooser:
    """Adds to a rite from a cupboard. What the rite already has, it keeps."""

    def __init__(self, rite: Rite, stars: Stars | None, cupboard: Cupboard) -> None:
        self.rite, self.stars, self.cupboard = rite, stars, cupboard
        self._chances: dict[int, Fraction] = {}

    def chance(self, rite: Rite) -> Fraction:
        # Trappings reach the dice only through the modifier.
        modifier = rite.save("neutral").modifier
        if modifier not in self._chances:
            self._chances[modifier] = rite_outcomes(rite, self.stars).chance(lambda outcome: outcome == "prepared")
        return self._chances[modifier]

    def reaching(self, wanted: Fraction) -> list[Rite]:
        """Each choice of trappings that can reach a chance, with its fewest candles. Failing that, the best chance."""
        candles = range(self.rite.candles, max(self.rite.candles, self.cupboard.candles) + 1)
        ceilings = {rite: self.chance(structs.replace(rite, candles=candles[-1])) for rite in self._unlit()}
        wanted = min(wanted, max(ceilings.values()))

        def lit(rite: Rite) -> Rite:
            fewest = bisect_left(candles, True, key=lambda n: self.chance(structs.replace(rite, candles=n)) >= wanted)
            return structs.replace(rite, candles=candles[fewest])

        return [lit(rite) for rite, ceiling in ceilings.items() if ceiling >= wanted]

    def advise(self, confidence: float, coin: str, command: Callable[[Rite], str], notes: list[str]) -> Answer[Any]:
        rites = self.reaching(wanted_chance(confidence))
        best = {
            "quickest": min(rites, key=lambda rite: (rite.minutes, *_outlay(rite), *self._exposure(rite))),
            "cheapest": min(rites, key=lambda rite: (*_outlay(rite), rite.minutes, *self._exposure(rite))),
        }
        reached = self.chance(best["quickest"]) >= wanted_chance(confidence)
        if not reached:
            notes = [f"Nothing to hand reaches {confidence:g}%; these come nearest.", *notes]
        if not self.stars:
            notes = [*notes, "The stars are not yet read, and the chances allow for that."]
        lines = [*notes]
        same = best["quickest"] == best["cheapest"]
        for name, rite in ({"quickest and cheapest": best["quickest"]} if same else best).items():
            lines += [f"{name.capitalize()}: {self._words(rite, coin)}", f"  {command(rite)}"]
        figures = {name: self._figures(rite) | {"command": command(rite)} for name, rite in best.items()}
        return Answer("\n".join(lines), {"confidence": confidence, "reached": reached, **figures, "notes": notes})

    def _unlit(self) -> Iterator[Rite]:
        rite, cupboard = self.rite, self.cupboard
        spare = [device for device in cupboard.devices if device not in rite.devices]
        devices = [(*rite.devices, *some) for size in range(len(spare) + 1) for some in combinations(spare, size)]
        # The book takes no time and costs nothing, but a campaign may put it at risk, so both ways are tried.
        extras = [sorted({getattr(rite, name), getattr(rite, name) or getattr(cupboard, name)}) for name in _EXTRAS]
        for used, book, salt, incense in product(devices, *extras):
            yield structs.replace(rite, devices=used, book=book, salt=salt, incense=incense)

    def _exposure(self, rite: Rite) -> tuple[Fraction, int]:
        """Of rites that take and cost the same, the likeliest, with the least gear that it needs."""
        return -self.chance(rite), len(rite.devices) + rite.book

    def _figures(self, rite: Rite) -> dict[str, object]:
        return {
            "candles": rite.candles,
            "with": rite.devices,
            **{name: getattr(rite, name) for name in _EXTRAS},
            "modifier": rite.save(self.stars or "neutral").modifier,
            "minutes": rite.minutes,
            "cost": rite.price,
            "outcomes": rite_outcomes(rite, self.stars).chances(),
        }

    def _words(self, rite: Rite, coin: str) -> str:
        backlash = rite_outcomes(rite, self.stars).chance(lambda outcome: outcome == "backlash")
        cost = f"{rite.price} {coin}" if rite.incense else "no money"
        chances = f"{percent(self.chance(rite))} prepared, {percent(backlash)} backlash"
        return f"{count(rite.minutes, 'minute')}, {count(rite.candles, 'candle')} and {cost}; {chances}."


def _outlay(rite: Rite) -> tuple[int, int]:
    """Coins, then things used up: candles and salt have no price."""
    return rite.price, rite.candles + rite.salt
