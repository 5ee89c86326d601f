"""Wounds and healing, and the questions that they leave for the referee."""

from typing import Annotated, TypedDict, cast

from boline.dice.notation import parse
from boline.errors import Refusal
from boline.game.characters.rules import find_character, find_characters
from boline.game.time.rules import break_rest, end_overlap, end_recovery, follow_recovery, not_hidden
from boline.game.works.rules import ask_if_interrupted, downtime_works
from boline.plugin.commands import Action, Result, about
from boline.text import listed, say
from boline.world import Character, Proposal, World

FALLEN = "fallen"

MOST_POINTS = 9999


def find_living(world: World, name: str) -> Character:
    character = find_character(world, name)
    if character.dead:
        world.forbid(say("{} is dead; `retire {} --back` brings the dead back.", character.name, character.name))
    return character


def hurt(world: World, character: Character, points: int, cause: str = "") -> None:
    """Deal damage, which also ends a rest and raises a question over any work in progress."""
    if points:
        end_recovery(world, character)
    before = character.hp
    character.hp -= points
    text = f"{character.name} takes {points} damage{cause}, and is at {character.hp} hp."
    world.tell(character, "hurt", text, openly=f"{character.name} takes {points} damage.")
    follow_hit_points(world, character, before)
    if points:
        break_rest(world, character)
        disturb(world, character, "is hurt")


def follow_hit_points(world: World, character: Character, before: int) -> None:
    """React to a change in hit points: start or end natural healing, and ask the referee about a fallen character."""
    follow_recovery(world, character)
    if character.hp <= 0 < before and not character.dead:
        question = f"{character.name} is at {character.hp} hit points. Dead, dying or only down?"
        death = Proposal("retire", {"name": character.name, "dead": True}, word="dead")
        world.ask_referee(question, character, death, FALLEN)
    elif before <= 0 < character.hp:
        world.withdraw(character, FALLEN)


def disturb(world: World, character: Character, cause: str) -> None:
    """Ask the referee whether something that happened interrupts the character's works."""
    for work in downtime_works(world, character):
        ask_if_interrupted(world, work, f"{character.name} {cause}.")


class HitPointsLeft(TypedDict):
    hp: int
    """Those of the first character who was named."""
    each: dict[str, int]


class HitPoints(Action, frozen=True):
    name: Annotated[tuple[str, ...] | str, about("One character, several, or party.", pick="character")]
    points: Annotated[str | int, about("Hit points: a number, or dice like 1d6+1.", 1, MOST_POINTS, dice=True)]

    def change(self, world: World, character: Character, points: int, working: str) -> None:
        """`working` has any dice that were rolled, in brackets for a message."""
        raise NotImplementedError

    def play(self, world: World) -> HitPointsLeft:
        characters, dice = find_characters(world, self.name), parse(str(self.points))
        if not 1 <= dice.most <= MOST_POINTS:
            raise Refusal(f"POINTS must be from 1 to {MOST_POINTS:,}, and {dice.text} reaches {dice.most:,}.")
        first = (not_hidden(characters) or characters)[0]  # players see whose roll it is
        total = world.dice.total(first.roll("points", *(each for each in characters if each is not first)), dice.text)
        for character in characters:
            self.change(world, character, max(0, total.value), f" ({total})" if dice.groups else "")
        return {"hp": characters[0].hp, "each": {each.name: each.hp for each in characters}}

    def outcome(self, result: Result) -> str:
        return listed(f"{hp} hp" for hp in cast("HitPointsLeft", result)["each"].values())


class Hurt(HitPoints, frozen=True):
    """Deal damage to one or more characters. Any dice are rolled once for them all."""

    usage = "hurt NAME POINTS"
    example = "hurt Greta,Jost 1d6"
    phrase = "take {points} damage"

    def change(self, world: World, character: Character, points: int, working: str) -> None:
        hurt(world, character, points, working)
        end_overlap(world, character)


class Heal(HitPoints, frozen=True):
    """Heal one or more characters, up to their maximum. Any dice are rolled once for them all."""

    usage = "heal NAME POINTS"
    example = "heal party 3"
    phrase = "regain {points} hp"

    def change(self, world: World, character: Character, points: int, working: str) -> None:
        before = find_living(world, character.name).hp
        character.hp = max(before, min(character.max_hp, before + points))
        follow_hit_points(world, character, before)
        text = f"{character.name} is healed{working} to {character.hp} of {character.max_hp} hp."
        world.tell(character, "healed", text, openly=f"{character.name} is healed.")
