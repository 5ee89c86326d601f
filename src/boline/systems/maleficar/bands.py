"""Reading the opposed roll: its band, the Demands in the learner's dice, and the Complication in their sum."""

from typing import Literal

from msgspec import Struct

from boline.dice.chain import Hand

Band = Literal["spontaneous", "half-cost", "memory", "book", "demands", "complication", "failure", "zone"]
Complication = Literal["side-effect", "insanity", "transmutation", "body-horror"]

MEANINGS: dict[Band, str] = {
    "spontaneous": "cast from memory at half cost, with no word, motion or time; it leaves lasting marks",
    "half-cost": "cast from memory, at half cost",
    "memory": "cast from memory",
    "book": "needs the spellbook and an extra round",
    "demands": "needs the spellbook and an extra round, and makes Demands",
    "complication": "needs the spellbook and an extra round, makes Demands, and brings a Complication",
    "failure": "not learnt, and the next casting must Cast the Bones",
    "zone": "not learnt, the next casting must Cast the Bones, and a zone of madness opens",
}
_FLOORS: tuple[tuple[int, Band], ...] = (
    (13, "spontaneous"),
    (10, "half-cost"),
    (7, "memory"),
    (0, "book"),
    (-6, "demands"),
    (-9, "complication"),
    (-12, "failure"),
)
_COMPLICATIONS: tuple[tuple[int, Complication], ...] = ((14, "side-effect"), (11, "insanity"), (8, "transmutation"))

FROM_MEMORY: tuple[Band, ...] = ("spontaneous", "half-cost", "memory")
HALVED: tuple[Band, ...] = ("spontaneous", "half-cost")
DEMANDING: tuple[Band, ...] = ("demands", "complication")
FAILED: tuple[Band, ...] = ("failure", "zone")
DRAIN_FACES, COMPONENT_FACES, RITUAL_FACES = (1, 2), (3, 4), (5, 6)


class Demands(Struct, frozen=True):
    drain: int
    components: int
    rituals: int


def variance_of(own: int, opposing: int, level: int, spell_level: int) -> int:
    return (own + level) - (opposing + spell_level)


def band_of(variance: int, *, void_ties: bool = False) -> Band:
    """A tie goes to the learner, or with `void_ties` to the Void and its Demands."""
    if void_ties and variance == 0:
        return "demands"
    return next((band for floor, band in _FLOORS if variance >= floor), "zone")


def demands_of(dice: Hand, *, per_die: bool = False) -> Demands:
    def counted(pair: tuple[int, int]) -> list[int]:
        faces = [face for face in dice if face in pair]
        commonest = max(faces, key=lambda face: (faces.count(face), face), default=0)
        return [face for face in faces if per_die or face == commonest]

    return Demands(
        drain=sum(counted(DRAIN_FACES)), components=len(counted(COMPONENT_FACES)), rituals=len(counted(RITUAL_FACES))
    )


def complication_of(dice: Hand) -> Complication:
    return next((name for floor, name in _COMPLICATIONS if sum(dice) >= floor), "body-horror")
