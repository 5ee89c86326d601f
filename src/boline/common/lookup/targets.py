"""Whom a spell is cast on."""

from collections.abc import Iterable
from typing import Annotated

from boline.common.effects import target_of
from boline.common.lookup.characters import players, seen_characters
from boline.plugin.commands import about
from boline.text import fold, suggestion
from boline.world.effects import Target
from boline.world.world import World

Whom = Annotated[tuple[str, ...], about("Whom or what it is on: characters, party, or any words.", pick="target")]


def find_targets(world: World, names: Iterable[str]) -> list[Target]:
    """What is not the name of a character whom the viewer knows, or a word of one, is kept as words."""
    return list(dict.fromkeys(target for name in names for target in _targets(world, name)))


def _targets(world: World, name: str) -> list[Target]:
    name = name.strip().removeprefix("and ")
    if found := seen_characters(world, name):
        return [target_of(found[0])]
    if fold(name) in ("party", "the party") and (party := players(world)):
        return [target_of(each) for each in party]
    # "the guards" is not Hob the Guard, but "tomas" is Old Tomáš.
    meant = [each for each in players(world) if fold(name) in fold(each.name).split()]
    if len(meant) == 1:
        return [target_of(meant[0])]
    # "Jost and the mule" is two, and "the cook and his boy" is left as it was said.
    parts = find_targets(world, name.split(" and ")) if " and " in name else []
    return parts if any(part.id for part in parts) else [Target(name)]


def query_slips(world: World, targets: list[Target]) -> None:
    """A misspelt name would otherwise pass for a stranger's."""
    names = [each.name for each in players(world)] if any(each.id is None for each in targets) else []
    for target in targets:
        if target.id is None and (hint := suggestion(target.name, names)):
            text = f'"{target.name}" is taken as words, being no character.{hint}'
            if viewer := None if world.refereeing else world.character(world.viewer):
                world.tell(viewer, "effect", text)
            else:
                world.confide("effect", text)
