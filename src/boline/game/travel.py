"""The commands for setting out and coming home: `depart` and `return`."""

from typing import Annotated, Literal, TypedDict

from boline.errors import Refusal
from boline.game.characters.rules import find_characters, find_owner, players
from boline.game.things.rules import find_things, received
from boline.game.time.rules import break_rest, follow_recovery
from boline.game.works.rules import Work, downtime_works, works_of
from boline.plugin.commands import Action, about
from boline.text import listed, message, say
from boline.world import Book, Character, Item, Thing, World
from boline.world.books import spells_to_hand

Left = Annotated[tuple[str, ...], about("What stays at home, or none. By default, as last time.", pick="thing")]


class Departed(TypedDict):
    names: list[str]
    left: list[str]
    interrupted: list[str]


class Depart(Action, frozen=True):
    """Set out from home. This interrupts long works, and anything left at home is out of reach."""

    usage = "depart [NAMES...]"
    example = 'depart Greta,Jost --leave "Greta\'s spellbook"'
    phrase = "set out"
    players = True
    has_odds = False

    names: Annotated[tuple[str, ...], about("Who goes, if not the whole party.", pick="character")] = ()
    leave: Left | None = None

    def warning(self, world: World) -> str:
        plan, lines = self._plan(world), []
        for traveller, things in plan:
            lines += [f"{traveller.name} leaves {_left_words(world, traveller, things)}."] if things else []
            for work in _running(world, traveller):
                cost = work.cost_of_interrupting(world)
                lines.append(f"{traveller.name}'s {work.title} is broken off, which costs {cost}.")
        lead = f"If {listed(each.name for each, _ in plan)} {'sets' if len(plan) == 1 else 'set'} out now:"
        return "\n  ".join([lead, *lines]) if lines else ""

    def play(self, world: World) -> Departed:
        result: Departed = {"names": [], "left": [], "interrupted": []}
        for traveller, things in self._plan(world):
            leaving = f", leaving {_left_words(world, traveller, things)}" if things else ""
            gist = f"{traveller.name} sets out"
            world.tell(traveller, "departed", f"{gist}{leaving}.", openly=f"{gist}.")
            for work in _running(world, traveller):
                toll = work.cost_of_interrupting(world)
                work.interrupt(world)
                world.tell(traveller, "toll", f"Setting out costs {traveller.name} {toll}.")
                result["interrupted"].append(work.title)
            _move(world, traveller, abroad=True)
            traveller.left = [thing.id for thing in things]
            result["names"].append(traveller.name)
            result["left"] += [thing.name for thing in things]
        return result

    def _plan(self, world: World) -> list[tuple[Character, list[Thing]]]:
        """Each traveller, with the things that the traveller leaves at home."""
        travellers = _named(world, self.names) or [each for each in players(world) if not each.abroad]
        if not travellers:
            raise Refusal(say("None of the party is at home; `return` brings them back."))
        for each in travellers:
            if each.retired:
                world.forbid(say("{} is {}, and goes nowhere; see `retire --back`.", each.name, each.fate))
            if each.abroad:
                world.forbid(say("{} is already away from home; `return` comes first.", each.name))
        named = find_things(world, self.leave or (), *travellers)
        for thing in named:
            if all(thing.owner != each.id for each in travellers):
                raise Refusal(say("No one who is setting out holds {}; take it out of --leave.", thing.name))
        ids = [thing.id for thing in named]
        return [(each, _owned(world, each, each.left if self.leave is None else ids)) for each in travellers]


class Return(Action, frozen=True):
    """Come back home, where the things that were left can be used again."""

    usage = "return [NAMES...]"
    example = "return Greta,Jost"
    phrase = "come home"
    players = True
    has_odds = False

    names: Annotated[tuple[str, ...], about("Who comes home, if not everyone who is away.", pick="character")] = ()

    def play(self, world: World) -> dict[Literal["names"], list[str]]:
        travellers = _named(world, self.names)
        travellers = travellers or [each for each in world.records.all(Character) if each.abroad and not each.retired]
        if not travellers:
            raise Refusal(say("No one is away from home; `depart` sets out."))
        for each in travellers:
            if not each.abroad:
                raise Refusal(say("{} is already at home; `depart` sets out.", each.name))
            _move(world, each, abroad=False)
            gist, things = f"{each.name} comes home", _owned(world, each, each.left)
            regained = f", to {listed(thing.name for thing in things)}" if things else ""
            waiting = [say(" `resume` takes up the {}.", work.title) for work in works_of(world, each) if not work.due]
            world.tell(each, "returned", message(f"{gist}{regained}.", *waiting), openly=f"{gist}.")
            received(world, each)
        return {"names": [each.name for each in travellers]}


def _move(world: World, traveller: Character, *, abroad: bool) -> None:
    break_rest(world, traveller)
    traveller.abroad = abroad
    follow_recovery(world, traveller)


def _named(world: World, names: tuple[str, ...]) -> list[Character]:
    """The characters who are named. A player who names no one means the player's own character."""
    if not (names or world.refereeing):
        names = (world.character(world.viewer).name,)
    return find_characters(world, names, find_owner)


def _owned(world: World, owner: Character, ids: list[int]) -> list[Thing]:
    things = (*world.records.all(Book, owner=owner.id), *world.records.all(Item, owner=owner.id))
    return [thing for thing in things if thing.id in ids]


def _running(world: World, worker: Character) -> list[Work]:
    return [work for work in downtime_works(world, worker) if work.due]


def _left_words(world: World, traveller: Character, things: list[Thing]) -> str:
    books, ids = world.records.all(Book, owner=traveller.id), [thing.id for thing in things]
    lost = spells_to_hand(traveller, books) - spells_to_hand(traveller, [each for each in books if each.id not in ids])
    pages = f", and so has no page of {listed(sorted(lost), 'or')}" if lost else ""
    return f"{listed(thing.name for thing in things)} at home{pages}"
