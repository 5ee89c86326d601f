"""Readying the same spells as last time, for several casters at once, whatever their magic systems."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from boline.errors import Refusal
from boline.game.characters.rules import players, require_able
from boline.plugin.system import MorningPlan
from boline.registry import system_of
from boline.text import join, say
from boline.world import Character, World
from boline.world.classes import slots

T = TypeVar("T")
P = TypeVar("P")
Planner = Callable[[World, Character], MorningPlan | str]


def lacking(usual: Iterable[str], held: Iterable[str]) -> list[str]:
    missing = list(usual)
    for name in held:
        if name in missing:
            missing.remove(name)
    return missing


def whole_party(world: World) -> list[Character]:
    if not world.refereeing:
        raise Refusal("Only the referee readies the whole party; give your character's name.")
    return [each for each in players(world) if slots(world, each)]


def skip(world: World, caster: Character, excuse: str) -> None:
    if excuse not in skipped(world):
        world.tell(caster, "skipped", excuse)


def skipped(world: World) -> list[str]:
    return [event.message for event in world.events if event.kind == "skipped" and not event.fell_due]


def plan_each(
    world: World, caster: Character, wanted: Iterable[T], plan: Callable[[T], P], *, strict: bool
) -> list[tuple[T, P]]:
    """Plan each of a caster's spells. Unless `strict`, a refused spell is left out, and the player is told why."""
    plans, excuses = [], []
    for each in wanted:
        try:
            plans.append((each, plan(each)))
        except Refusal as excuse:
            if strict:
                raise
            excuses.append(excuse.message)
    if not plans:
        raise Refusal(join(" ", dict.fromkeys(excuses)) or f"None of {caster.name}'s usual spells is left.")
    for text in excuses:
        skip(world, caster, text)
    return plans


def all_can_begin(world: World, casters: list[Character]) -> int:
    return max((system_of(world, each).ready_from(world, each) for each in casters if each.can_act), default=0)


def ready_all(world: World, casters: list[Character], plan: Planner, *, rested: bool = False) -> None:
    """Ready every caster who can be. Refuse only if some need it, none can do it, and they have not just rested."""
    plans, content = [], []
    for caster in sorted(casters, key=lambda each: each.id):
        try:
            require_able(world, caster)
            readying = plan(world, caster)
        except Refusal as excuse:
            skip(world, caster, excuse.message)
            continue
        if isinstance(readying, str):
            content.append((caster, readying))
        else:
            plans.append((caster, readying))
    early = world.refereeing and all_can_begin(world, casters) > world.now
    hint = [say("It is too soon for some casters; `morning --rest` rests until they can all begin.")] if early else []
    if not (plans or rested) and (skipped(world) or not content):
        raise Refusal(join("\n", ["No one can ready anything now.", *skipped(world), *hint]))
    # Shared acts come first, so that nobody waits on a helper; and the order of typing counts for nothing.
    for caster, readying in sorted(plans, key=lambda each: (not each[1].helped, each[1].end)):
        if caster.hp > 0 or world.force:
            readying.perform()
        else:
            skip(world, caster, f"{caster.name} has fallen, and readies nothing.")
    for caster, standing in content:
        if standing:
            world.tell(caster, "ready", standing)
    if hint and skipped(world):
        world.tell_referee("ready", hint[0])
