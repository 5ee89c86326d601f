"""What all advice shares."""

from fractions import Fraction
from typing import TYPE_CHECKING, Annotated

from boline.world.action import about
from boline.world.works import own_works

if TYPE_CHECKING:
    from boline.world.characters import Character
    from boline.world.world import World

USUAL_CONFIDENCE = 90

Confidence = Annotated[float, about("The chance wanted, as a percentage.", 1, 100)]


def wanted_chance(confidence: float) -> Fraction:
    # By way of its digits, since the float nearest to 99.9 is a little more than that.
    return Fraction(str(confidence)) / 100


def suppose_free(world: "World", character: "Character") -> list[str]:
    """Take a character's own long works out of a rehearsal, so that the next can be planned. Gives notes of it."""
    works = own_works(world, character)
    for work in works:
        world.records.remove(work)
    return [f"This supposes that the {work.title} is over, and that nothing else has changed." for work in works]
