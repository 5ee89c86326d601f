"""Undo and redo. Both swap records with the bodies that the journal kept, so neither rolls a die or runs a rule."""

from itertools import takewhile
from typing import Annotated, Literal

from msgspec import Raw

from boline.engine.reply import JournalCommand
from boline.errors import Refusal
from boline.plugin.commands import Answer, about
from boline.storage.connection import counted
from boline.storage.file import CampaignFile
from boline.storage.journal import ABSENT, Bodies, Journal, record_in
from boline.storage.records import StoredRecords, file_of, journal_of
from boline.text import count, join, say
from boline.world import World
from boline.world.records import Change, change_to

Steps = Annotated[int, about("How many actions.", 1, 1_000_000)]
MOST_NAMED = 20
MOST_WITHOUT_WARNING = 3
MOST_IN_WARNING = 6


class Undo(JournalCommand, frozen=True):
    """Take back the last action, with its time, money and dice. What is undone is kept as a version."""

    usage = "undo [STEPS]"
    writes = True

    steps: Steps = 1

    def warning(self, world: World) -> str:
        journal = journal_of(world)
        undone = range(journal.head, 0, -1)[: self.steps]
        if not MOST_WITHOUT_WARNING < self.steps <= _within_reach(world, undone):
            return ""
        # A player is not given the entries' numbers, which count the referee's secrets too.
        lines = [
            say("  {}`{}`", f"{number}. " if world.refereeing else "", journal.whole(number).act(briefly=True))
            for number in [*undone[:-1][: MOST_IN_WARNING - 1], undone[-1]]
        ]
        if self.steps > len(lines):
            lines.insert(-1, f"  ...{self.steps - len(lines):,} more, back to")
        began = journal.whole(undone[-1]).began
        clock = f", and the clock to {world.when(began)}" if began != world.now else ""
        return join("\n", [f"This takes back {count(self.steps, 'action')}{clock}:", *lines])

    def recall(self, world: World) -> Answer[dict[Literal["commands"], list[str]]]:
        journal = journal_of(world)
        _require("undo", self.steps, _within_reach(world, range(journal.head, 0, -1)[: self.steps]))
        # A run of undos is one version: the play as it stood before the first.
        if journal.head == journal.last:
            journal.mark_head("undo")
        return _report("Undone", _move_to(file_of(world), journal.head - self.steps))


class Redo(JournalCommand, frozen=True):
    """Put back what was undone, with the same dice. After a new action, use `restore` instead."""

    usage = "redo [STEPS]"
    writes = True

    steps: Steps = 1

    def recall(self, world: World) -> Answer[dict[Literal["commands"], list[str]]]:
        journal = journal_of(world)
        hint = say(" `boline versions` lists the play that was undone earlier.") if journal.marks() else ""
        undone = range(journal.head + 1, journal.last + 1)[: self.steps]
        _require("redo", self.steps, _within_reach(world, undone), hint if world.refereeing else "")
        commands = _move_to(file_of(world), journal.head + self.steps)
        journal.unmark_head()
        return _report("Redone", commands)


def return_to(file: CampaignFile, key: str) -> None:
    """Undo back to where the play with this mark parted from the present, and then redo that play."""
    journal = Journal(file)
    if not (mark := next((each for each in journal.marks() if each.key == key), None)):
        raise Refusal("The versions have just changed; look again.")
    journal.mark_head("restore")
    _move_to(file, journal.fork_for(mark))
    journal.bring_back(mark)
    _move_to(file, mark.entry)
    journal.unmark_head()


def _within_reach(world: World, numbers: range) -> int:
    """How many of these entries the viewer may cross. A lone player stops at anyone else's, which may be a secret."""
    if world.refereeing:
        return len(numbers)
    journal, player = journal_of(world), world.character(world.viewer).name
    return len([*takewhile(lambda number: journal.whole(number).player == player, numbers)])


def _require(verb: str, steps: int, most: int, hint: str = "") -> None:
    if not most:
        raise Refusal(f"There is nothing to {verb}.{hint}")
    if steps > most:
        raise Refusal(f"Boline can {verb} {count(most, 'action')} here, not {steps:,}.")


def _report(done: str, commands: list[str]) -> Answer[dict[Literal["commands"], list[str]]]:
    lines = [say("{}: `{}`", done, command) for command in commands[:MOST_NAMED]]
    if len(commands) > MOST_NAMED:
        lines.append(f"...and {len(commands) - MOST_NAMED:,} more.")
    return Answer(join("\n", lines), {"commands": commands})


def _move_to(file: CampaignFile, goal: int) -> list[str]:
    """Undo or redo until `goal` is the head. Returns the commands that were crossed."""
    journal, store = Journal(file), StoredRecords(file)
    numbers = range(journal.head, goal, -1) or range(journal.head + 1, goal + 1)
    commands = [_swap(journal, store, each) for each in counted(numbers, "Going through the journal", len(numbers))]
    journal.move_head(goal)
    return commands


def _swap(journal: Journal, store: StoredRecords, number: int) -> str:
    if (bodies := journal.bodies(number)) is None:
        raise Refusal(say("Undo and redo cannot cross journal entry {}, which is damaged; see `boline check`.", number))
    present: Bodies = []
    for kind, id, body in bodies:
        present.append((kind, id, Raw(store.body(kind, id) or ABSENT)))
        store.write([Change(kind, id, None) if body == ABSENT else change_to(record_in(kind, body))])
    journal.set_bodies(number, present)
    return journal.command(number)
