"""The referee's inbox: players' acts that wait for approval, and the commands that answer, note and reveal."""

import re
from contextlib import suppress
from typing import Annotated, Literal, NotRequired, TypedDict, cast

from msgspec import structs

from boline.dice.source import REFEREE, ActionDice, BadFaces, Faces, FacesWanted
from boline.errors import Refusal
from boline.game.books.rules import glimpse, unread_pages
from boline.game.characters.rules import find_characters, players
from boline.game.effects.rules import Effect
from boline.game.names import as_meant
from boline.game.things.rules import find_thing
from boline.plugin.commands import Action, Edit, NoResult, Result, ThingName, about
from boline.plugin.fields import as_act, format_command
from boline.registry import action_of
from boline.text import Hint, fold, listed, parts_in, restored, say
from boline.world import Book, Character, Proposal, Ruling, World
from boline.world.events import AwaitsReferee

AWAITS = "awaits-referee"

Audience = Annotated[tuple[str, ...], about("The characters whose players learn of it.", pick="character")]
Everyone = Annotated[bool, about("Every player learns of it.")]


def put_to_referee(world: World, action: Action, faces: Faces, reason: str, *, ask: bool) -> Result:
    """Put a player's act in the inbox, with any dice results that were typed for it."""
    player = world.character(world.viewer)
    typed = {key: list(each) for key, each in faces.items()}
    proposal = structs.replace(_rehearsed(world, action), faces=typed, reason=reason, ask=ask)
    proposal.refuse_with(wish(world, player, proposal) + ", and may not.")
    world.tell(player, "deferred", f"{player.name}'s act {reason}, so it awaits the referee.")
    question = wish(world, player, proposal) + f", which {reason}. Yes or no?"
    world.ask_referee(question, player, proposal, asked=True)
    return {"outcome": AWAITS}


def waiting_acts(world: World) -> dict[int, Proposal]:
    """The viewing player's acts that wait in the inbox, each under the id of its question."""
    rulings = world.records.all(Ruling, owner=world.viewer)
    return {each.id: each.proposal for each in rulings if each.proposal and each.proposal.reason}


def wish(world: World, player: Character, proposal: Proposal) -> str:
    return say("{} wants to `{}`", player.name, as_act(action_of(world, proposal), by=player.name))


def approval_for(world: World, action: Action) -> Ruling | None:
    """The referee's yes to this act of a player's, if it has one. An act that still waits cannot be asked for twice."""
    player = world.character(world.viewer)
    for id, proposal in waiting_acts(world).items():
        if proposal.command != action.command():
            continue
        if action_of(world, proposal) == action_of(world, _rehearsed(world, action)):
            if not proposal.allowed:
                raise Refusal(wish(world, player, proposal) + ", and that already waits for the referee.")
            return world.records.get(Ruling, id)
    return None


def play_approved(own: World, approval: Ruling) -> tuple[World, Result]:
    """Play an approved act with the referee's authority and the player's dice. The player learns only its outcome."""
    proposal = approval.proposal
    assert proposal
    world = World(own.store, REFEREE, own.dice, force=proposal.force)
    world.records.remove(world.records.get(Ruling, approval.id) or approval)
    try:
        result = _carry_out(world, proposal)
    except BadFaces:
        raise
    except Refusal:
        # The real reason may be a secret. A rehearsal in the player's own world raises it only if it is not.
        with suppress(AwaitsReferee):
            action_of(own, proposal).play(own.copy(ActionDice(), rehearsal=True))
        raise Refusal("Things have changed since the referee allowed that, and it cannot be done now.") from None
    return world, {key: result[key] for key in ["outcome"] if key in result}


def _leave_to_player(world: World, ruling: Ruling, player: Character) -> bool:
    """On a yes, leave the act for its player to roll, if it needs a die that the referee has not typed in."""
    proposal = ruling.proposal
    assert isinstance(world.dice, ActionDice)
    if not (proposal and proposal.ask) or proposal.allowed or world.dice.left_over():
        return False
    trial = World(world.store, REFEREE, ActionDice(ask=True, roller=player.id), force=world.force)
    try:
        _carry_out(trial, proposal)
    except FacesWanted:
        proposal.allowed, proposal.force, wanted = True, world.force, wish(world, player, proposal)
        question = wanted + ", and has your permission, but has yet to roll. Yes rolls it now, and no takes it back."
        ruling.text, ruling.parts = str(question), parts_in(question)
        world.tell(player, "deferred", wanted + ", and may. It waits for the dice: give it again to roll them.")
        return True
    return False


def _carry_out(world: World, proposal: Proposal) -> Result:
    assert isinstance(world.dice, ActionDice)
    world.dice.propose(proposal.faces)
    world.numbered = dict(proposal.numbered)
    return action_of(world, proposal).play(world)


def _rehearsed(world: World, action: Action) -> Proposal:
    """The act with its names in full. The rehearsal overrules every rule, so that it reaches them all."""
    rehearsal = world.copy(ActionDice(), rehearsal=True)
    rehearsal.force = True
    with suppress(Refusal, AwaitsReferee):
        action.play(rehearsal)
    return as_meant(action, rehearsal)


class Ruled(TypedDict):
    """After a yes, it has the keys of the act that was carried out as well."""

    number: int
    outcome: NotRequired[str]


class AnswerRuling(Edit, frozen=True):
    """Answer a question in the inbox. A yes carries out what was asked, and "dead" kills a fallen character."""

    usage = "answer NUMBER [TEXT...]"
    example = 'answer 1 "Milk sours wherever Jost sleeps." --tell'
    phrase = 'answer question {number} with "{text}" | close question {number}'

    number: Annotated[int, about("The question's number in the inbox.", 1, 1_000_000_000, pick="ruling")]
    text: Annotated[str, about("Your ruling, or yes or no. Leave it out to close the question.", prose=True)] = ""
    tell: Annotated[bool, about("Tell the answer, though not the question, to the player concerned.")] = False

    def play(self, world: World) -> Ruled:
        waiting = {ruling.number: ruling for ruling in world.records.all(Ruling)}
        if not (ruling := waiting.get(self.number)):
            raise Refusal(say("No question {} waits in the inbox; `inbox` lists those that do.", self.number))
        # "Yes but quietly" is a yes, but "dead tired" is not a death.
        verdict = fold(re.split(r"[.,:;!\n ]" if ruling.yes_or_no else r"[.,:;!\n]", self.text)[0])
        if ruling.yes_or_no and verdict not in ("yes", "no"):
            raise Refusal(f"Question {self.number} wants a yes or a no: " + ruling.message)
        concerned = world.records.get(Character, ruling.owner)
        world.tell_referee("answered", ruling.message + f" Ruled: {self.text or 'closed.'}", concerned)
        if concerned and self.text and (self.tell or ruling.asked):
            world.tell(concerned, "note", f"The referee rules for {concerned.name}: {self.text}")
        if effect := world.records.get(Effect, ruling.effect):
            effect.ruling, effect.ruling_told = self.text, self.tell
        if concerned and verdict == "yes" and _leave_to_player(world, ruling, concerned):
            return {"number": self.number}
        world.records.remove(ruling)
        if (proposal := ruling.proposal) and verdict == proposal.word:
            return cast("Ruled", {"number": self.number, **_carry_out(world, proposal)})
        if concerned and proposal and proposal.refusal:
            world.tell(concerned, "deferred", restored(proposal.refusal, proposal.refusal_parts), answer="no")
        if proposal and not ruling.yes_or_no and proposal.word in fold(self.text):
            way_out = Hint(f"`{format_command(action_of(world, proposal))}`", (proposal.command,))
            text = say('Only "{}" alone changes the sheet; so does {}.', proposal.word, way_out)
            world.tell_referee("answered", text)
        return {"number": self.number}


class WriteNote(Edit, frozen=True):
    """Write in the journal. It is the referee's secret unless someone is named."""

    usage = "note TEXT..."
    example = 'note "The Swedes are at the gates." --everyone'
    phrase = 'write the note "{text}"'

    text: Annotated[str, about("What to write.", prose=True)]
    to: Audience = ()
    everyone: Everyone = False

    def play(self, world: World) -> NoResult:
        if self.everyone:
            world.announce("note", self.text)
        elif not self.to:
            world.tell_referee("note", self.text)
        else:
            # One event each, so that no one learns who else was told.
            for character in find_characters(world, self.to):
                world.tell(character, "note", f"To {character.name}: {self.text}")
        return {}


class Reveal(Edit, frozen=True):
    """Show characters a book or item that they do not hold, or the contents of a foreign book."""

    usage = "reveal THING..."
    example = "reveal Picatrix --to Anselm"

    thing: ThingName
    to: Audience = ()
    everyone: Everyone = False
    hide: Annotated[bool, about("Hide it from them again.")] = False
    contents: Annotated[bool, about("Tell them a book's spells, though they cannot read its language.")] = False

    def play(self, world: World) -> dict[Literal["thing"], str]:
        thing = find_thing(world, self.thing)
        audience = players(world) if self.everyone else find_characters(world, self.to)
        if not audience:
            raise Refusal(say("Say who sees {}, with --to or --everyone.", thing.name))
        thing.stolen &= self.hide or not self.everyone
        for character in audience:
            character.shown = [id for id in character.shown if id != thing.id]
            if not self.hide:
                character.shown.append(thing.id)
                world.tell(character, "shown", f"{character.name} is shown {thing.name}.", thing=thing.name)
                if isinstance(thing, Book) and thing.is_open_to(character.id):
                    self._leaf_through(world, character, thing)
        if self.hide:
            names = listed(each.name for each in audience)
            world.tell_referee("shown", f"{thing.name} is out of the sight of {names}.")
        return {"thing": thing.name}

    def _leaf_through(self, world: World, reader: Character, book: Book) -> None:
        if self.contents:
            glimpse(world, reader, book)
        elif unread_pages(reader, book):
            hint = say("{} cannot read it; --contents tells which spells it holds.", reader.name)
            world.tell_referee("shown", hint, reader)
