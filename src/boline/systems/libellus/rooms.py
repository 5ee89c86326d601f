"""Libraries and laboratories: whose a character may use, and how much room they take."""

from math import ceil

from boline.world.characters import Character, Facility
from boline.world.money import COIN
from boline.world.things import Form
from boline.world.world import World

VALUE_PER_100_SQUARE_FEET: dict[Facility, int] = {"library": 500 * COIN, "laboratory": 1000 * COIN}


def room_for(form: Form) -> Facility:
    """Where work on a thing is done, by what it is made of."""
    return "library" if form == "parchment" else "laboratory"


def lenders(world: World, character: Character, facility: Facility) -> list[Character]:
    return [each for id in character.borrows.get(facility, ()) if (each := world.records.get(Character, id))]


def best_room(world: World, character: Character, facility: Facility) -> tuple[Character, int]:
    """The owner and the value of the best that is open to a character."""
    owners = [character, *lenders(world, character, facility)]
    owner = max(owners, key=lambda owner: owner.facilities.get(facility, 0))
    return owner, owner.facilities.get(facility, 0)


def room_words(world: World, owner: Character, facility: Facility) -> str:
    value = owner.facilities.get(facility, 0)
    square_feet = ceil(value * 100 / VALUE_PER_100_SQUARE_FEET[facility])
    return f"{world.coins(value)}, needing {square_feet:,} square feet"


def room_notes(world: World, character: Character) -> list[str]:
    notes = []
    for facility in VALUE_PER_100_SQUARE_FEET:
        if character.facilities.get(facility):
            notes.append(f"{facility.title()}: {room_words(world, character, facility)}")
        for lender in lenders(world, character, facility):
            whose = "another's" if lender.hidden and not world.refereeing else f"{lender.name}'s"
            notes.append(f"May use {whose} {facility}, worth {world.coins(lender.facilities.get(facility, 0))}")
    return notes
