"""Libraries and laboratories: getting and sharing them, and how much room they take."""

from math import ceil
from typing import Annotated

from msgspec import field

from boline.common.lookup import find_actor, find_character, find_characters, find_owner
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, Who, about, money
from boline.systems.libellus.works.progress import LibellusWork
from boline.text import listed
from boline.world.characters import Character, Facility
from boline.world.money import COIN, as_number, hundredths
from boline.world.purse import pay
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


Which = Annotated[Facility, about("Which of the two.")]


class Buy(Action, frozen=True):
    """Add to a library or a laboratory, coin for coin. Such stock is sold only in large cities."""

    usage = "buy NAME FACILITY VALUE"
    example = "buy Greta library 500"
    players = True

    name: Who
    facility: Which
    value: Annotated[float, money("Coins to spend.")]

    def play(self, world: World) -> Result:
        buyer = find_actor(world, self.name)
        pay(world, buyer, hundredths(self.value), f"{self.facility} stock")
        return _enlarge(world, buyer, self.facility, hundredths(self.value), "Bought in a large city")


class Loot(Action, frozen=True):
    """Add 1d100% of a looted library or laboratory, once the great labour of moving it is done."""

    usage = "loot NAME FACILITY VALUE"
    example = "loot Greta library 1500"

    name: Who
    facility: Which
    value: Annotated[float, money("What it was worth to its owner.")]

    def play(self, world: World) -> Result:
        looter = find_character(world, self.name)
        percent = world.dice.die(looter.roll("loot"), 100)
        gain = hundredths(self.value) * percent // 100
        working = f"d100 {percent}, so {world.coins(gain)} of the {world.coins(hundredths(self.value))} is of use"
        return _enlarge(world, looter, self.facility, gain, working)

    def outcome(self, result: Result) -> str:
        return f"+{result['gain']}"


class Share(Action, frozen=True):
    """Open one's library or laboratory to others, who use it when it is better than their own."""

    usage = "share NAME FACILITY"
    example = "share Greta library --with Anselm"
    players = True

    name: Who
    facility: Which
    guests: Annotated[tuple[str, ...], about("Who may use it.", pick="character")] = field(name="with")
    stop: Annotated[bool, about("Close it to them again.")] = False

    def play(self, world: World) -> Result:
        owner = find_owner(world, self.name)
        for guest in find_characters(world, self.guests):
            if guest is owner:
                raise Refusal(f"The {self.facility} is already {owner.name}'s own; name only others in --with.")
            others = [id for id in guest.borrows.get(self.facility, ()) if id != owner.id]
            guest.borrows[self.facility] = others if self.stop else [*others, owner.id]
            whose = "another's" if owner.hidden else f"{owner.name}'s"
            text = f"{guest.name} may {'no longer' if self.stop else 'now'} use {whose} {self.facility}."
            world.tell([guest] if guest.hidden else [guest, owner], "shared", text)
        return {"facility": self.facility}


class Attend(Action, frozen=True):
    """Say who else is in the laboratory, and so would be caught by an explosion."""

    usage = "attend NAME"
    example = "attend Greta --present Jost"
    has_odds = False

    name: Annotated[str, about("The character whose work it is.", pick="character")]
    present: Annotated[tuple[str, ...], about("Who else is there, or none.", pick="character")] = ()

    def play(self, world: World) -> Result:
        worker = find_character(world, self.name)
        labours = [each for each in world.records.all(LibellusWork, owner=worker.id) if each.laboratory]
        if not labours:
            raise Refusal(f"{worker.name} is not at work in a laboratory; begin the work first, with --present.")
        present = [each for each in find_characters(world, self.present) if each is not worker]
        labours[0].present = [each.id for each in present]
        others = listed(each.name for each in present) if present else "no one else"
        world.confide("present", f"In the laboratory with {worker.name}: {others}.", worker)
        return {"present": [each.name for each in present]}


def _enlarge(world: World, owner: Character, facility: Facility, gain: int, how: str) -> Result:
    owner.facilities[facility] = owner.facilities.get(facility, 0) + gain
    world.tell(owner, facility, f"{how}: {owner.name}'s {facility} is now worth {room_words(world, owner, facility)}.")
    return {facility: as_number(owner.facilities[facility]), "gain": as_number(gain)}
