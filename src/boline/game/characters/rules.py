"""Finding a character, checking that the character may act, and saving throws."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec import Struct

from boline.dice.source import EVERYONE, Dice, Roll
from boline.errors import Refusal
from boline.game.names import pick, whole_names
from boline.plugin.system import Magic, MagicSystem
from boline.registry import REGISTRY, system_of, systems_in_play
from boline.text import alike, fold, listed, say, signed
from boline.world import Character, ClassTable, World
from boline.world.characters import BY_REFEREE
from boline.world.classes import class_names, class_table, save_targets
from boline.world.events import AwaitsReferee


def seen_characters(world: World, name: str | None = None) -> list[Character]:
    every = world.records.all(Character, name=name)
    return [each for each in every if world.refereeing or not each.hidden or each.id == world.viewer]


def players(world: World) -> list[Character]:
    return [each for each in world.records.all(Character) if each.has_player]


def party_called(world: World, name: str) -> list[Character]:
    return players(world) if fold(name) in ("party", "the party") and not seen_characters(world, name) else []


def find_character(world: World, name: str, *, whole: bool = False) -> Character:
    """The name may be shortened, unless a mistake would cost so much that `whole` words are required."""
    seen = partial(seen_characters, world)
    return pick(world, name, "character", seen, called=seen, likely=lambda: [] if whole else [seen()])


def find_characters(
    world: World, names: Iterable[str], find: Callable[[World, str], Character] = find_character
) -> list[Character]:
    """The characters in a list, each only once. The word "party" stands for all the player characters."""
    typed = whole_names(names, partial(seen_characters, world))
    found = (find(world, name) for word in typed for name in [it.name for it in party_called(world, word)] or [word])
    return list({character.id: character for character in found}.values())


def find_own(world: World, name: str) -> Character:
    """A character whose sheet the viewer may read."""
    character = find_character(world, name)
    require_own(world, character)
    return character


def require_own(world: World, character: Character) -> None:
    if not world.refereeing and character.id != world.viewer:
        raise Refusal(f"That is for {character.name}'s own player, or the referee.")


def find_actor(world: World, name: str) -> Character:
    """A character for whom the viewer may act, and who is able to act."""
    character = find_own(world, name)
    require_able(world, character)
    return character


def find_owner(world: World, name: str) -> Character:
    """A character whose purse, library and works the viewer may manage. The referee may manage even the dead."""
    return find_character(world, name) if world.refereeing else find_actor(world, name)


def require_able(world: World, character: Character) -> None:
    if character.retired:
        state = "is dead" if character.dead else "has retired"
        world.forbid(say("{} {}; the referee can bring a character back with `retire --back`.", character.name, state))
    elif character.hp <= 0:
        world.forbid(say("{} is at {} hit points, and can do nothing; see `heal`.", character.name, character.hp))


def find_class(world: World, name: str) -> ClassTable:
    tables = [class_table(world, each) for each in class_names(world)]
    advice = say(" This base game has {}; `import base` adds more.", listed(table.name for table in tables))
    return pick(world, name, "class", lambda: tables, likely=lambda: [tables], advice=advice)


class _RefereeSays(MagicSystem):
    """Learning with no rolls and no downtime."""

    name = BY_REFEREE
    how_to_learn = say("learns spells as the referee allows, with `spell learn`")


def learning_of(world: World, character: Character) -> MagicSystem:
    """The system by which a character learns. `system_of` gives the one by which the character casts."""
    return _RefereeSays() if character.learning == BY_REFEREE else REGISTRY.hooks(character.learning)


def systems_of(world: World, character: Character) -> list[MagicSystem]:
    """The system by which a character casts, and then the one for learning if that is another."""
    casting = system_of(world, character)
    return [casting] if character.learning == character.magic else [casting, learning_of(world, character)]


def usual_learning(world: World, magic: str) -> str:
    """How a character who casts by this system learns, unless the referee says otherwise."""
    usual = REGISTRY.hooks(magic).learns_by
    # A hidden character's system does not count, or a player could tell that it was there.
    in_play = usual in (magic, *world.settings.systems) or usual in systems_in_play(world, EVERYONE)
    return usual if in_play else BY_REFEREE


def find_learning(world: World, typed: str) -> str:
    """The name of a way of learning: a system that has rules for it, or the referee's word."""
    ways = ways_of_learning(world, REGISTRY.systems)
    if found := alike(typed, ways):
        return found
    if REGISTRY.load_outside():
        return find_learning(world, typed)
    raise Refusal(say('--learning is {}, not "{}".', listed(ways, "or"), typed))


def ways_of_learning(world: World, systems: Iterable[str]) -> list[str]:
    return [*(name for name in systems if REGISTRY.hooks(name).learns_by == name), BY_REFEREE]


def magic_of(world: World, character: Character) -> Magic:
    """The magic on a character's sheet, from both of the character's systems."""
    magic = system_of(world, character).magic(world, character)
    if character.learning != character.magic:
        learning_of(world, character).add_to_sheet(world, character, magic)
    return magic


def require_system(world: World, character: Character, name: str) -> None:
    if character.magic != name:
        raise Refusal(say("{} {}.", character.name, system_of(world, character).how_to_ready))


def require_learning(world: World, character: Character, name: str) -> None:
    if character.learning != name:
        world.forbid(say("{} {}.", character.name, learning_of(world, character).how_to_learn))


def require_voice(world: World, character: Character, deed: str, *, gestures: bool = True) -> None:
    """Refuse a character who cannot speak, or who is bound when the deed needs `gestures` too."""
    hindering = ("gagged", "silenced", "bound") if gestures else ("gagged", "silenced")
    if found := [condition for condition in character.conditions if condition in hindering]:
        cannot = f"{character.name} is {listed(found)}, and cannot {deed}"
        world.forbid(say("{}; see `character set --conditions`.", cannot))


def require_together(world: World, one: Character, other: Character) -> None:
    """Refuse if one player character is away from home and the other is not. An NPC can be met anywhere."""
    if one.has_player and other.has_player and one.abroad != other.abroad:
        away, here = (one, other) if one.abroad else (other, one)
        world.forbid(say("{} is away, and {} is at home; see `depart` and `return`.", away.name, here.name))


def enlist(world: World, character: Character, helper: Character, deed: str) -> None:
    """Check that a helper can take part. A player may not decide that, or read the helper's sheet to find out."""
    require_together(world, character, helper)
    if world.must_ask:
        raise AwaitsReferee(f"needs {helper.name} to {deed}")
    if not world.blind:
        require_able(world, helper)


class Save(Struct, frozen=True):
    target: int
    modifier: int = 0
    naturals: bool = False

    def passes(self, face: int) -> bool:
        if self.naturals and face in (1, 20):
            return face == 20
        return face + self.modifier >= self.target

    def roll(self, dice: Dice, roll: Roll) -> tuple[bool, str]:
        """Roll the save. Return whether it is made, and the sum to show."""
        face = dice.die(roll, 20, by=self.passes)
        return self.passes(face), self.working(face)

    def working(self, face: int) -> str:
        added = f"{signed(self.modifier)} = {face + self.modifier}" if self.modifier else ""
        overruled = self.passes(face) != (face + self.modifier >= self.target)
        return f"d20 {face}{added} against {self.target}{f' (a natural {face})' if overruled else ''}"


def saving_throw(world: World, character: Character, against: str = "magic", modifier: int = 0) -> Save:
    return Save(save_targets(world, character)[against], modifier, world.base.naturals)
