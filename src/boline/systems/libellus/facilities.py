"""Getting and sharing libraries and laboratories."""

from typing import Annotated

from msgspec import field

from boline.common.lookup import find_actor, find_character, find_characters, find_owner
from boline.errors import Refusal
from boline.plugin.commands import Action, Result, Who, about, money
from boline.systems.libellus.labour import Labour
from boline.systems.libellus.rooms import room_words
from boline.text import listed
from boline.world.characters import Character, Facility
from boline.world.money import as_number, hundredths
from boline.world.purse import pay
from boline.world.world import World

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
        labours = [each for each in world.records.all(Labour, owner=worker.id) if each.laboratory]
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
