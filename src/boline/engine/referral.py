"""A player's act that touches someone else, put to the referee as a question."""

from typing import Any

from boline.common.lookup.characters import find_character
from boline.common.lookup.things import find_book, find_thing
from boline.dice.cup import Faces
from boline.plugin.commands import Action, Result
from boline.plugin.fields import fields_of, given_fields, spoken
from boline.world.characters import Character
from boline.world.inbox import Proposal
from boline.world.world import World


def put_to_referee(world: World, action: Action, faces: Faces, reason: str) -> Result:
    player = world.character(world.viewer)
    proposal = Proposal(
        action.command(), _in_full(world, action, player), {key: list(each) for key, each in faces.items()}
    )
    world.tell(player, "deferred", f"{player.name}'s act {reason}, so it awaits the referee.")
    question = f"{player.name} wants to `{spoken(action)}`, which {reason}. Yes or no?"
    world.refer(question, player, proposal, asked=True)
    return {"outcome": "awaits-referee"}


def _in_full(world: World, action: Action, player: Character) -> dict[str, Any]:
    """Part of a name could mean something else to the referee, who sees more."""

    def whole(pick: str, name: str) -> str:
        if pick == "character":
            return find_character(world, name).name
        return name if "#" in name else (find_book if pick == "book" else find_thing)(world, name, player).name

    given = given_fields(action)
    for field in fields_of(type(action)):
        if field.pick in ("character", "book", "thing") and (value := given.get(field.key)):
            given[field.key] = [whole(field.pick, each) for each in value] if field.many else whole(field.pick, value)
    return given
