"""Carrying out a parsed command, and asking the user for real dice and for agreement."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from boline.cli.call import Call, FileCommand, current_house_rules
from boline.cli.grammar import read_faces
from boline.cli.output import AnyReply, remark
from boline.dice.source import REFEREE, FacesWanted
from boline.engine.campaign import Campaign, Report, Unconfirmed, changes_campaign
from boline.engine.reply import Reply
from boline.errors import Refusal
from boline.plugin.commands import Calculation
from boline.registry import REGISTRY
from boline.text import count, printable, printable_lines

Answers = list[list[int]]


def perform(call: Call) -> AnyReply | None:
    command = call.command
    if isinstance(command, FileCommand):
        if call.odds:
            raise Refusal(f"`{command.command()}` is not an act, so it has no odds.")
        if call.viewer != REFEREE and not command.players:
            raise Refusal(f"`{command.command()}` is for the referee.")
        return command.run(call)
    # A campaign that --campaign names must open. A calculation can do without any other.
    if isinstance(command, Calculation) and not (
        command.follows_rules and (call.path or current_house_rules("") is not None)
    ):
        return perform_in(None, call)
    with call.open() as campaign:
        if isinstance(command, Report) and not (call.odds or call.faces):
            return campaign.stream(command, viewer=call.viewer, force=call.force)
        attended = sys.stdin.isatty() and sys.stderr.isatty() and not (call.json or call.force)
        return perform_in(campaign, call, agreed="" if attended else None)


def perform_in(campaign: Campaign | None, call: Call, seed: str | None = None, agreed: str | None = None) -> Reply:
    """Carry out a call in this campaign, or a calculation in none. With `agreed`, warnings are put to the user."""
    if call.odds:
        return _odds(campaign, call)
    seed = seed or (os.urandom(16).hex() if call.ask else None)
    if campaign and call.viewer != REFEREE and changes_campaign(type(call.command)):
        return _as_a_player(campaign, call, seed, agreed)
    return _asking(partial(_attempt, campaign, call, seed), agreed, _ask)


def _asking(
    attempt: Callable[[Answers, str | None], Reply], agreed: str | None, ask: Callable[[FacesWanted], list[int]]
) -> Reply:
    """No transaction is open while the user is asked: the action is rolled back, and replayed with the answer."""
    answers: Answers = []
    while True:
        try:
            return attempt(answers, agreed)
        except Unconfirmed as warning:
            agreed = _agree(str(warning))
        except FacesWanted as wanted:
            answers.append(ask(wanted))


def _attempt(campaign: Campaign | None, call: Call, seed: str | None, answers: Answers, agreed: str | None) -> Reply:
    dice: dict[str, Any] = {"faces": call.faces, "ask": call.ask, "answers": answers, "seed": seed}
    if campaign:
        return campaign.do(call.command, viewer=call.viewer, force=call.force, agreed=agreed, **dice)
    from boline.engine.campaign import reckon

    return reckon(cast("Calculation", call.command), **dice)


def _as_a_player(campaign: Campaign, call: Call, seed: str | None, agreed: str | None) -> Reply:
    """The referee is told of any dice that a player types and then abandons. The seed serves as the act's key."""
    from boline.engine import unused_dice

    with campaign.reading(call.viewer) as world:
        viewer, key = world.viewer, seed or ""

    def attempt(given: Answers, agreed: str | None) -> Reply:
        answers = unused_dice.answers_of(given, refereeing=False)
        with campaign.together():
            return unused_dice.play(campaign, viewer, key, partial(_attempt, campaign, call, seed, answers, agreed))

    def ask(wanted: FacesWanted) -> list[int]:
        if wanted.typed:
            unused_dice.note(campaign, viewer, call.command, key, wanted.typed)
        return _ask(wanted)

    try:
        return _asking(attempt, agreed, ask)
    except (Refusal, KeyboardInterrupt):
        if call.ask and unused_dice.call_off(campaign, viewer, key):
            remark("\nThe referee is told of the dice that you typed.")
        raise


def _odds(campaign: Campaign | None, call: Call) -> Reply:
    from boline.engine.campaign import reckon_odds
    from boline.engine.odds import odds_reply

    if call.faces or call.ask:
        raise Refusal("`odds` rolls nothing, so it takes no --roll or --ask.")
    if campaign:
        return odds_reply(campaign.odds(call.command, viewer=call.viewer, force=call.force))
    return odds_reply(reckon_odds(cast("Calculation", call.command)))


def _agree(warning: str) -> str:
    remark(f"{printable_lines(warning)}\nGo ahead? (yes or no): ", end="")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was done.")
    return warning


def _ask(wanted: FacesWanted) -> list[int]:
    purpose = ", ".join(filter(None, [REGISTRY.rolls.get(wanted.name), wanted.subject]))
    prompt = printable(f"{wanted}, for {purpose}" if purpose else str(wanted))
    while True:
        remark(f"{prompt} (Enter lets Boline roll): ", end="")
        # PowerShell may open a pipe with a byte order mark.
        line = sys.stdin.readline().removeprefix("\ufeff")
        if not line:
            raise Refusal(f"No dice results were given for the {wanted.name} roll, so nothing was done.")
        try:
            faces = read_faces(line) if line.strip() else []
        except Refusal:
            faces = [0]
        if len(faces) in (0, wanted.count) and all(1 <= face <= wanted.sides for face in faces):
            return faces
        remark(f"That takes {count(wanted.count, 'number')} from 1 to {wanted.sides}.")
