"""The rite itself: its modifiers, its minutes and its dice. Nothing here needs a campaign."""

from typing import Literal

from msgspec import Struct

from boline.common.saves import Save
from boline.dice.source import Dice, Roll, Total

Stars = Literal["good", "ill", "neutral"]
Outcome = Literal["prepared", "failed", "backlash"]

OUTCOMES: tuple[Outcome, ...] = ("prepared", "failed", "backlash")
DEVICE_BONUS: dict[str, int] = {"athame": 1, "boline": 1, "staff": 1, "focus": 2}
STARS_BONUS: dict[Stars, int] = {"good": 2, "neutral": 0, "ill": -2}
INCENSE_PER_LEVEL = 10
LESSER_ASSISTANT = -2
HARM_DIE = "d3"
MOST_CANDLES = 999


class Rite(Struct, frozen=True, kw_only=True):
    level: int
    target: int
    """The caster's save against spells."""
    intelligence: int = 10
    lowest: bool = False
    highest: bool = False
    allotment_cast: bool = False
    safe: bool = False
    candles: int = 0
    book: bool = False
    devices: tuple[str, ...] = ()
    salt: bool = False
    incense: bool = False
    quiet: bool = False
    apprentice: bool = False
    fellows: int = 0
    worthy_fellow: bool = False
    """One of the fellows is a magic-user of at least half the caster's level."""
    holy_ground: int | None = None
    foe: int | None = None
    magical_foe: int | None = None
    """These three are distances in feet."""
    referee: int = 0

    def modifiers(self, stars: Stars) -> dict[str, int]:
        every: dict[str, int] = {
            "candles": self.candles,
            "book": 4 * self.book,
            "apprentice": 1 * self.apprentice,
            "fellow": 2 * self.worthy_fellow,
            **{str(device): DEVICE_BONUS[device] for device in self.devices},
            "salt": 2 * self.salt,
            "incense": 1 * self.incense,
            f"{stars} stars": STARS_BONUS[stars],
            "holy ground": -4 * self._near(self.holy_ground, 30),
            "quiet": -2 * self.quiet,
            "foe": -1 * self._near(self.foe, 30),
            "magical foe": -3 * self._near(self.magical_foe, 100),
            "lowest level": 2 * self.lowest,
            "highest level": -2 * self.highest,
            "allotment cast": -self.level * self.allotment_cast,
            "INT": 2 if self.intelligence >= 18 else 1 if self.intelligence >= 15 else 0,
            "referee": self.referee,
        }
        return {name: bonus for name, bonus in every.items() if bonus}

    @property
    def minutes(self) -> int:
        participants = 1 + self.apprentice + self.fellows
        return (
            10 * self.level
            + max(0, self.candles - 3)
            + 2 * self.fellows
            + max(0, participants - 3) * self.salt
            + 2 * self.level * self.quiet
        )

    @property
    def price(self) -> int:
        """In whole coins. Only incense has one."""
        return INCENSE_PER_LEVEL * self.level if self.incense else 0

    def save(self, stars: Stars) -> Save:
        """A 1 can succeed here, and a 20 can fail."""
        return Save(self.target, sum(self.modifiers(stars).values()))

    def itemised(self, stars: Stars) -> str:
        return ", ".join(f"{name} {bonus:+}" for name, bonus in self.modifiers(stars).items()) or "no modifiers"

    def resolve(self, dice: Dice, roll: Roll, stars: Stars) -> tuple[Outcome, str]:
        """The outcome, and its working."""
        save = self.save(stars)

        def outcome(face: int) -> Outcome:
            if save.passes(face):
                return "prepared"
            return "backlash" if face <= self.level and not self.safe else "failed"

        face = dice.die(roll, 20, by=outcome)
        return outcome(face), save.working(face)

    def harm(self, dice: Dice, roll: Roll) -> Total:
        return dice.total(roll, f"{self.level}{HARM_DIE}")

    def _near(self, feet: int | None, feet_per_level: int) -> bool:
        return feet is not None and feet <= feet_per_level * self.level


def most_candles(switch: str) -> int:
    """How many a rite may burn, under a setting of candle.max-candles."""
    return MOST_CANDLES if switch == "none" else int(switch)


def read_stars(dice: Dice, roll: Roll) -> tuple[Stars, int]:
    def meaning(face: int) -> Stars:
        return "ill" if face == 1 else "good" if face == 12 else "neutral"

    face = dice.die(roll, 12, by=meaning)
    return meaning(face), face
