"""Shell completion, which knows the campaign's names."""

from itertools import pairwise
from typing import Annotated, Literal

from boline.cli.call import Call, FileCommand
from boline.cli.current import campaign_path
from boline.cli.grammar import EVERY_COMMAND, EVERYWHERE, find_command, following, lead_with_command
from boline.dice.source import REFEREE
from boline.engine.campaign import Campaign
from boline.engine.reply import Reply
from boline.engine.views.names import names_for
from boline.errors import Refusal
from boline.plugin.commands import Command, about
from boline.plugin.fields import Field, fields_of, flags_of
from boline.text import fold

_SCRIPTS = {
    "bash": """\
_boline() {
    local name
    COMPREPLY=()
    while IFS= read -r name; do
        COMPREPLY+=("$(printf '%q' "$name")")
    done < <(boline --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _boline boline""",
    "zsh": """\
_boline() {
    local -a names=("${(@f)$(boline --complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
    if [[ -n $names[1] ]]; then compadd -U -a names; else _files; fi
}
compdef _boline boline""",
    "fish": "complete -c boline -a '(boline --complete (commandline -opc)[2..] (commandline -ct) 2>/dev/null)'",
}


class Completion(FileCommand, frozen=True):
    """Print the script that lets a shell complete commands, characters, books and spells."""

    usage = "completion SHELL"
    example = "completion bash"
    players = True
    verbatim = True

    shell: Annotated[Literal["bash", "zsh", "fish"], about("The shell.")]

    def run(self, call: Call) -> Reply:
        return Reply(_SCRIPTS[self.shell], {})


def candidates(typed: list[str]) -> list[str]:
    """What the last word could become."""
    *before, last = [word.replace("\\", "").strip("\"'") for word in typed] or [""]
    done, comma, start = last.rpartition(",")
    try:
        options = _options(before, last)
    except Refusal:
        return []
    return [done + comma + option for option in options if fold(option).startswith(fold(start))]


def _options(before: list[str], last: str) -> list[str]:
    words = [word for word in lead_with_command(before) if word != "odds"]
    if not words:
        return sorted({name.split()[0] for name in EVERY_COMMAND} | {"odds"})
    if " ".join(words) not in EVERY_COMMAND and (family := following(" ".join(words))):
        return family
    cls, rest = find_command(words)
    if last.startswith("-"):
        return [*flags_of(cls), *EVERYWHERE]
    field = _field_due(cls, rest)
    pick = field.pick if field else ""
    if rest[-1:] == ["--as"]:
        pick = "character"
    if not pick:
        return list(field.choices) if field else []
    given = dict(pairwise(before))
    with (
        Campaign(campaign_path(given.get("--campaign", ""))) as campaign,
        campaign.reading(given.get("--as", REFEREE)) as world,
    ):
        return names_for(world, pick)


def _field_due(cls: type[Command], words: list[str]) -> Field | None:
    options = {flag: field for flag, field in flags_of(cls).items() if field.type is not bool}
    takes_value = {*options, *(flag for flag, (value, _) in EVERYWHERE.items() if value)}
    if words and words[-1] in takes_value:
        return options.get(words[-1])
    placed = sum(not word.startswith("-") and before not in takes_value for before, word in pairwise(["", *words]))
    places = {field.position: field for field in fields_of(cls) if field.position is not None}
    return places.get(placed) or next((field for field in places.values() if field.many), None)
