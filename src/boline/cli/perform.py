"""A command as it was typed: finding its campaign, carrying it out, and asking for real dice and for agreement."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

from msgspec import Struct

from boline.cli.output import AnyReply, remark
from boline.dice.source import REFEREE, FacesWanted
from boline.engine.campaign import Campaign, Unconfirmed, Viewer, changes_campaign, reckon, reckon_odds
from boline.engine.reply import Reply, Report, odds_reply
from boline.errors import Misuse, Refusal
from boline.plugin.commands import Calculation, Command
from boline.registry import REGISTRY
from boline.storage.file import Older
from boline.text import count, printable, printable_lines

Answers = list[list[int]]

MOST_EARLIER = 200
MOST_FACES = 10_000

FILE_COMMANDS = {
    **dict.fromkeys(("new", "open", "backup", "check", "import campaign", "versions", "restore"), "boline.cli.files"),
    **dict.fromkeys(("run", "demo"), "boline.cli.script"),
    "serve": "boline.cli.serve",
    "completion": "boline.cli.help",
}


class Call(Struct, kw_only=True):
    """A parsed command line: the command, and the options that every command takes."""

    command: Command
    odds: bool = False
    path: str = ""
    """The campaign file, if one was named."""
    viewer: Viewer = REFEREE
    force: bool = False
    faces: dict[str, list[int]] = {}
    ask: bool = False
    json: bool = False
    output: str = ""

    @property
    def has_effects(self) -> bool:
        return not self.odds and (isinstance(self.command, FileCommand) or changes_campaign(type(self.command)))

    @contextmanager
    def open(self, older: Older = "migrate") -> Iterator[Campaign]:
        """Open the campaign. After the command, the referee is reminded of any damage that was found in it."""
        with Campaign(campaign_path(self.path), older=older) as campaign:
            yield campaign
        if self.viewer == REFEREE and campaign.file.damage:
            remark(printable(f"[referee] {campaign.file.damage}"))


class FileCommand(Command, frozen=True):
    """A command that works on this machine's files, and so is never offered on the web."""

    def run(self, call: Call) -> AnyReply | None:
        """Returns None if the command has done its own printing."""
        raise NotImplementedError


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
        if call.faces or call.ask:
            raise Refusal("`odds` rolls nothing, so it takes no --roll or --ask.")
        if campaign:
            return odds_reply(campaign.odds(call.command, viewer=call.viewer, force=call.force))
        return odds_reply(reckon_odds(cast("Calculation", call.command)))
    seed = seed or (os.urandom(16).hex() if call.ask else None)
    if campaign and call.viewer != REFEREE and call.has_effects:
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
            agreed = str(warning)
            remark(f"{printable_lines(agreed)}\nGo ahead? (yes or no): ", end="")
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise Refusal("Nothing was done.") from None
        except FacesWanted as wanted:
            answers.append(ask(wanted))


def _attempt(campaign: Campaign | None, call: Call, seed: str | None, answers: Answers, agreed: str | None) -> Reply:
    dice: dict[str, Any] = {"faces": call.faces, "ask": call.ask, "answers": answers, "seed": seed}
    if campaign:
        return campaign.do(call.command, viewer=call.viewer, force=call.force, agreed=agreed, **dice)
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


def read_faces(text: str) -> list[int]:
    faces = text.replace(",", " ").split()
    if not 0 < len(faces) <= MOST_FACES or not all(re.fullmatch(r"-?[0-9]{1,9}", face) for face in faces):
        raise Misuse(f'Dice results are whole numbers with commas, like 2,3,5, not "{printable(text[:60])}".')
    # Percentile dice show 100 as 00.
    return [100 if face == "00" else int(face) for face in faces]


def named_path(given: str) -> str:
    """The campaign that --campaign or the environment names, if any."""
    return given or os.environ.get("BOLINE_CAMPAIGN", "")


def current_path(given: str = "") -> str:
    """The named campaign, or else the one that was last made current. It is empty if there is neither."""
    return named_path(given) or _read_state("current")


def earlier_paths() -> list[str]:
    """Every campaign that has been the current one, oldest first."""
    return [path for path in dict.fromkeys([*_read_state("earlier").split("\0"), _read_state("current")]) if path]


def campaign_path(given: str) -> str:
    if path := current_path(given):
        return path
    raise Refusal("There is no current campaign; start one with `boline new NAME`, or try `boline demo`.")


def current_house_rules(given: str) -> dict[str, str] | None:
    """The house rules for a command that can do without a campaign, or None if no campaign can be read."""
    if not (path := current_path(given)):
        return None
    try:
        with Campaign(path) as campaign:
            changes = campaign.house_rules()
        return REGISTRY.changed(changes, {}) if changes else changes
    except Refusal as refusal:
        remark(printable(f"These are the published rules, since the campaign's cannot be read. {refusal}"))
        return None


def make_current(path: str) -> str:
    """Remember a campaign for later commands, and return a message that says so."""
    path = os.path.abspath(path)
    try:
        os.makedirs(_state_folder(), exist_ok=True)
        for name, content in (("earlier", "\0".join(earlier_paths()[-MOST_EARLIER:])), ("current", path)):
            with open(os.path.join(_state_folder(), name), "wb") as file:
                file.write(os.fsencode(content))
    except OSError as fault:
        return f"{path} could not be made the current campaign ({fault.strerror}); name it with --campaign."
    news = f"The current campaign is now {path}."
    if (other := named_path("")) and os.path.abspath(other) != path:
        return f"{news} BOLINE_CAMPAIGN still names {other}, and comes first."
    return news


def _read_state(name: str) -> str:
    try:
        with open(os.path.join(_state_folder(), name), "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _state_folder() -> str:
    from platformdirs import user_state_dir

    return user_state_dir("boline", appauthor=False)
