"""What befalls a character: wounds, new levels and retirement."""

from typing import Annotated

from boline.dice.notation import parse
from boline.errors import Refusal
from boline.table.actions.sheets import HIGHEST_LEVEL, require_level
from boline.world.action import Action, Result, SpellName, Who, about
from boline.world.characters import Character, hurt
from boline.world.lookup import find_character, find_spell
from boline.world.works import works_of
from boline.world.world import World

MOST_POINTS = 9999

Points = Annotated[str | int, about("Hit points: a number, or dice like 1d6+1.", 1, MOST_POINTS, dice=True)]


class LevelUp(Action, frozen=True):
    """Raise a character one level, with the free spell that it brings."""

    usage = "level-up NAME"
    example = "level-up Greta --spell-level 2"

    name: Who
    spell_level: Annotated[int, about("The new spell's level; the highest possible if not given.", 1, 9)] | None = None
    hp: Annotated[int, about("Hit points gained.", 0, 99)] = 0

    def play(self, world: World) -> Result:
        character = find_character(world, self.name)
        if character.level == HIGHEST_LEVEL:
            raise Refusal(f"{character.name} is at level {HIGHEST_LEVEL}, and Boline counts no higher.")
        character.level += 1
        character.hp += self.hp
        character.max_hp += self.hp
        require_level(world, character)
        world.tell(character, "level", f"{character.name} reaches level {character.level}.", level=character.level)
        if not self.hp:
            hint = f"Hit points stay at {character.max_hp}; raise them with `character set --max-hp`."
            world.confide("level", hint, character)
        spell = world.rules.way(world.way(character).learns_by).gain_level(world, character, self.spell_level)
        return {"level": character.level, "spell": spell}

    def outcome(self, result: Result) -> str:
        return str(result["spell"] or "no spell")


class Retire(Action, frozen=True):
    """Take a character out of play, ending all works and wages. The sheet and the story stay."""

    usage = "retire NAME"
    example = "retire Jost"
    has_odds = False

    name: Who
    back: Annotated[bool, about("Bring the character back instead.")] = False
    dead: Annotated[bool, about("Tell it as a death. In all else it counts as retiring.")] = False

    def play(self, world: World) -> Result:
        character = find_character(world, self.name)
        if character.retired != self.back:
            state = "has already retired; --back undoes that" if character.retired else "has not retired"
            raise Refusal(f"{character.name} {state}.")
        character.retired = not self.back
        if self.back:
            world.way(character).begin(world, character)
        else:
            for work in works_of(world, character):
                work.abandon(world)
            for name in world.rules.systems:
                world.rules.way(name).retire(world, character)
        fate = "returns to play" if self.back else "is dead" if self.dead else "retires"
        world.tell(character, "retired", f"{character.name} {fate}.")
        return {"retired": character.retired}


class Forget(Action, frozen=True):
    """Strike a spell from what a character has learnt. Its pages stay."""

    usage = "forget NAME SPELL..."
    example = "forget Greta Light"
    has_odds = False

    name: Who
    spell: SpellName

    def play(self, world: World) -> Result:
        character, spell = find_character(world, self.name), find_spell(world, self.spell)
        had_rolled = world.way(character).forget(world, character, spell)
        if not (had_rolled or spell.name in character.learnt or spell.name in character.unwritten):
            raise Refusal(f"{character.name} has not learnt {spell.name}, so there is nothing to forget.")
        character.learnt.pop(spell.name, None)
        character.unwritten = [name for name in character.unwritten if name != spell.name]
        world.tell(character, "forgot", f"{character.name} no longer knows {spell.name}.", spell=spell.name)
        return {"spell": spell.name}


class HitPoints(Action, frozen=True):
    name: Who
    points: Points

    def roll(self, world: World, character: Character) -> tuple[int, str]:
        """The points, and any dice behind them as words to follow the figure."""
        dice = parse(str(self.points))
        if not 1 <= dice.most <= MOST_POINTS:
            raise Refusal(f"POINTS must be from 1 to {MOST_POINTS:,}, and {dice.text} reaches {dice.most:,}.")
        total = world.dice.total(character.roll("points"), dice.text)
        return max(0, total.value), f" ({total})" if dice.handfuls else ""

    def outcome(self, result: Result) -> str:
        return f"{result['hp']} hp"


class Hurt(HitPoints, frozen=True):
    """Take hit points away."""

    usage = "hurt NAME POINTS"
    example = "hurt Jost 1d6"

    def play(self, world: World) -> Result:
        character = find_character(world, self.name)
        hurt(world, character, *self.roll(world, character))
        return {"hp": character.hp}


class Heal(HitPoints, frozen=True):
    """Give hit points back, up to the character's full number."""

    usage = "heal NAME POINTS"
    example = "heal Jost 3"

    def play(self, world: World) -> Result:
        character = find_character(world, self.name)
        points, working = self.roll(world, character)
        character.hp = min(character.max_hp, character.hp + points)
        text = f"{character.name} is healed{working} to {character.hp} of {character.max_hp} hp."
        world.tell(character, "healed", text)
        return {"hp": character.hp}
