"""Undo and redo. Both swap stored bodies, so neither rolls a die or runs a rule."""

from typing import Annotated

from msgspec import Raw

from boline.errors import Refusal
from boline.storage.journal import ABSENT, Bodies
from boline.table.campaign import Campaign, Recollection
from boline.table.rules import RULES
from boline.text import count
from boline.world.action import Answer, about
from boline.world.records import Change, change_to, decode
from boline.world.world import World

Steps = Annotated[int, about("How many actions.", 1, 1_000_000)]
MOST_NAMED = 20


class Undo(Recollection, frozen=True):
    """Take back the last action, with its time, money and dice."""

    usage = "undo [STEPS]"
    example = "undo"
    writes = True

    steps: Steps = 1

    def recall(self, world: World, campaign: Campaign) -> Answer:
        head = campaign.journal.head
        return _travel(campaign, "undo", self.steps, range(head, 0, -1), head - self.steps)


class Redo(Recollection, frozen=True):
    """Put back what was undone, with the same dice. A new action ends the chance to."""

    usage = "redo [STEPS]"
    example = "redo"
    writes = True

    steps: Steps = 1

    def recall(self, world: World, campaign: Campaign) -> Answer:
        head = campaign.journal.head
        return _travel(campaign, "redo", self.steps, range(head + 1, campaign.journal.last + 1), head + self.steps)


def _travel(campaign: Campaign, verb: str, steps: int, numbers: range, head: int) -> Answer:
    if not numbers:
        raise Refusal(f"There is nothing to {verb}.")
    if steps > len(numbers):
        raise Refusal(f"Boline can {verb} {count(len(numbers), 'action')} here, not {steps:,}.")
    commands = [_swap(campaign, number) for number in numbers[:steps]]
    campaign.journal.move_head(head)
    done = "Undone" if verb == "undo" else "Redone"
    lines = [f"{done}: {command}" for command in commands[:MOST_NAMED]]
    if steps > MOST_NAMED:
        lines.append(f"...and {steps - MOST_NAMED:,} more.")
    return Answer("\n".join(lines), {"commands": commands})


def _swap(campaign: Campaign, number: int) -> str:
    entry, bodies = campaign.journal.entry(number)
    present: Bodies = []
    for kind, id, body in bodies:
        stored = campaign.shelf.record(kind, id)
        present.append((kind, id, Raw(stored[0][2]) if stored else ABSENT))
        if body == ABSENT:
            campaign.shelf.write([Change(kind, id, None)])
        else:
            campaign.shelf.write([change_to(decode(bytes(body), RULES.record_type(kind)))])
    campaign.journal.set_bodies(number, present)
    return entry.command
