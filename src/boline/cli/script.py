"""Playing a file of commands: a user's script, or the one that makes the sample campaign."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from msgspec import structs

from boline.cli.grammar import parse
from boline.cli.output import show
from boline.cli.perform import Call, FileCommand, make_current, named_path, perform, perform_in
from boline.engine.campaign import Campaign
from boline.engine.reply import LongReply, Reply, joined
from boline.errors import Misuse, Refusal
from boline.plugin.commands import about
from boline.registry import REGISTRY
from boline.storage.connection import counted
from boline.text import join, printable

LARGEST_SCRIPT = 20 * 2**20
LONGEST_LINE = 100_000
_TO_TRY = "# Try: "

# Not shlex: an apostrophe or a # inside a word is only that, and word processors curl their quotes.
_QUOTED = r'"((?>(?:[^"\\]|\\.)*))"|“([^”]*)”'
_WORD = re.compile(rf"""\s*(?:(#.*|$)|'([^']*)'(?=\s|$)|((?>(?:{_QUOTED}|[^\s"“])+)))""")


class Run(FileCommand, frozen=True):
    """Run a text file of commands, one to a line, with # for comments. If any fails, nothing changes."""

    usage = "run FILE"
    example = "run game-night.txt"
    # Not for players: a script that fails on purpose would take back a secret roll, and reveal its result.

    file: Annotated[bytes, about("The script, or - for standard input.", largest=LARGEST_SCRIPT)]
    encoding: Annotated[str, about("The script's encoding, like cp1250, if its letters come out wrong.")] = ""

    def run(self, call: Call) -> Reply | LongReply:
        from boline.exchange.reading.source import Source

        if call.ask or call.faces:
            raise Misuse("A script gives its own dice: put --roll on the line that wants them.")
        source = Source(self.file, encoding=self.encoding or None)
        if source.is_workbook:
            raise Refusal("This is a word processor's file or a spreadsheet; save the script as plain text.")
        script = source.text
        # Only a guess that could have changed a letter is worth a line.
        guesses = [] if script.isascii() else source.notes.assumed
        with call.open() as campaign, campaign.together():
            played = play_script(campaign, script, force=call.force)
            if not call.json:
                return LongReply(joined(chain(filter(None, (reply.message for reply in played)), guesses)), {})
            replies = list(played)
        text = "\n".join([*(reply.text for reply in replies if reply.text), *guesses])
        rolls = [roll for reply in replies for roll in reply.rolls]
        events = [event for reply in replies for event in reply.events]
        return Reply(text, {"commands": len(replies), "results": [reply.result for reply in replies]}, rolls, events)


class Demo(FileCommand, frozen=True):
    """Play a short sample campaign of 1632, and leave it ready to continue."""

    usage = "demo"
    example = "demo --serve"

    serve: Annotated[bool, about("Then open it in a browser.")] = False

    def run(self, call: Call) -> Reply | None:
        path = named_path(call.path) or _unused_demo_path()
        ideas = [f"  {line.removeprefix(_TO_TRY)}" for line in build_demo(path).split("\n") if line.startswith(_TO_TRY)]
        with Campaign(path) as campaign:
            briefing = campaign.do(parse(["show"]).command)
        lines = [briefing.message, "", "Things to try", *ideas, "", make_current(path)]
        reply = structs.replace(briefing, text=join("\n", lines))
        if not self.serve:
            return reply
        if not call.json:
            show(reply, as_json=False)
        perform(structs.replace(parse(["serve", "--open"]), path=path, json=call.json))
        return None


def build_demo(path: str, magic: str = "") -> str:
    """Make the sample campaign, or the small sample of one magic system. Returns the script that was played."""
    title, source = "The Ashes of Magdeburg", os.path.join(os.path.dirname(__file__), "demo.txt")
    if magic:
        system = REGISTRY.system(*REGISTRY.system_names([magic]))
        title, source = f"{system.title}: a sample", os.path.join(system.folder, "sample.txt")
    if not os.path.exists(source):
        raise Refusal("That magic system comes with no sample; start a campaign to try it.")
    with open(source, encoding="utf-8") as file:
        script = file.read()
    with Campaign.founding(path) as campaign:
        campaign.begin(title, "1632-03-01", magic=filter(None, [magic]), sample=True)
        list(play_script(campaign, script, seed="1632"))
    return script


def _unused_demo_path() -> str:
    """An earlier demo may have been played on, so it is never replaced."""
    from platformdirs import user_data_dir

    folder, number = user_data_dir("boline", appauthor=False, ensure_exists=True), 1
    while os.path.lexists(path := os.path.join(folder, f"demo-{number}.boline")):
        number += 1
    return path


def play_script(campaign: Campaign, script: str, seed: str = "", *, force: bool = False) -> Iterator[Reply]:
    """Play each line as its own journal entry. The caller holds one transaction for them all."""
    lines = script.split("\n")
    campaign.file.copy_first("script")
    for number, line in counted(enumerate(lines, 1), "Playing the script", len(lines)):
        try:
            if words := split_words(line):
                call = parse(words)
                if isinstance(call.command, FileCommand):
                    raise Refusal(f"`{call.command.command()}` cannot be used in a script.")
                if call.path or call.ask or call.output:
                    raise Refusal("--campaign, --ask and --output cannot be used in a script.")
                call.force |= force
                yield perform_in(campaign, call, seed and f"{seed} {number}")
        except Refusal as refusal:
            raise Refusal(f"Line {number} ({printable(line.strip()[:80])}): {refusal} Nothing was kept.") from None


def split_words(line: str) -> list[str]:
    def unquoted(found: re.Match[str]) -> str:
        return found[2] if found[1] is None else re.sub(r'\\(["\\])', r"\1", found[1])

    if len(line) > LONGEST_LINE:
        raise Refusal(f"A line may be {LONGEST_LINE:,} characters long, and this is {len(line):,}.")
    words, at = [], 0
    while (word := _WORD.match(line, at)) and word[1] is None:
        words.append(word[2] if word[3] is None else re.sub(_QUOTED, unquoted, word[3]))
        at = word.end()
    if not word:
        raise Misuse("A quotation mark is not closed.")
    # A line may be pasted from a terminal, with its prompt.
    for opening in ("$", "boline"):
        words = words[1:] if words[:1] == [opening] else words
    return words
