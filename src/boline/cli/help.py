"""Telling the user what can be typed: the help pages and shell completion, both made from the commands' records."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Annotated, Literal

import click

from boline.cli import grammar
from boline.cli.grammar import EVERY_COMMAND, EVERYWHERE, Given, command_names, find_command, next_words
from boline.cli.output import terminal_width
from boline.cli.perform import Call, FileCommand, campaign_path, current_house_rules
from boline.dice.source import REFEREE
from boline.engine.campaign import Campaign
from boline.engine.reply import Reply
from boline.errors import Refusal
from boline.plugin.commands import Command, about
from boline.plugin.fields import Field, description_of, fields_in_play
from boline.registry import REGISTRY, TASKS, by_task, command_in, topics
from boline.text import fold

Fill = Callable[[str], str]
"""Fills in the values of the house rules that a text names."""

NARROWEST, USUAL, WIDEST = 50, 80, 100
MOST_USED = ("show", "cast", "use", "effects", "wait", "rest", "roll", "odds", "inbox", "answer", "log", "undo")
FAMILIES = {
    "order": "Queue an act for when the clock moves.",
    "advise": "Find the best way to do an act.",
    "try": "Roll an act without a campaign.",
    "import": "Bring in a file.",
    "export": "Write out a file.",
    "print": "Make pages for printing.",
}
"""The first words that `help all` lists only once, whatever may follow them."""
COMMON = [(f"{flag} {value}".strip(), help) for flag, (value, help) in EVERYWHERE.items()]

# click's own scripts leave a name's spaces unquoted in bash, and cut it at a comma in fish.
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


class OddsOf(Command, frozen=True):
    """Show the exact odds of any act. Nothing is rolled, and nothing changes."""

    usage = "odds COMMAND ..."
    example = "odds cast Greta Sleep"
    players = True


def topic_names(systems: Collection[str]) -> list[str]:
    tasks = topics(command_names(systems))
    return [*(task for task in TASKS if tasks[task][1]), *systems, "options", "all"]


def record_of(name: str) -> type[Command]:
    return OddsOf if name == "odds" else command_in(EVERY_COMMAND[name], name)


def help_for(words: list[str]) -> Reply:
    common, others = grammar.read_common_options([word for word in words if word not in ("--help", "-h")])
    topic = [word.lower() for word in others if not word.startswith("-")]
    topic = topic[1:] if topic[:1] == ["help"] else topic
    topic = topic[1:] if topic[:1] == ["odds"] and topic[1:] else topic
    # Only a page that shows a house rule's value reads the rules, or says that they cannot be read.
    changes = cache(lambda: current_house_rules(common.get("_campaign", [""])[-1]) or {})
    return Reply(_page(topic, common, lambda text: REGISTRY.filled(text, changes()) if "{" in text else text), {})


def option_name(field: Field) -> str:
    if field.position is not None:
        return field.label
    if field.type is bool:
        return " / ".join(filter(None, (field.flag, field.opposite)))
    value = "|".join(field.choices) or ("N" if field.type in (int, float) else (field.pick or "text").upper())
    return f"{field.flag} {value}{',...' if field.many else ''}"


def option_help(field: Field, fill: Fill = REGISTRY.filled) -> str:
    marks = [
        f"One of {', '.join(field.choices)}." if field.choices and field.position is not None else "",
        "Required." if field.required and field.position is None else "",
        f"Default {field.flag if field.type is bool else field.default}." if field.default and not field.many else "",
        "Referee only." if field.referee else "",
    ]
    return " ".join(filter(None, [fill(field.help), *marks]))


def _page(topic: list[str], common: Given, fill: Fill) -> str:
    systems = grammar.current_systems(common)
    page = click.HelpFormatter(width=max(NARROWEST, min(WIDEST, terminal_width() or USUAL)))

    def section(title: str, rows: Iterable[tuple[str, str]]) -> None:
        page.write(f"\n{title}\n")
        with page.indentation():
            page.write_dl(list(rows) or [("None", "in the magic systems that are in play.")], col_max=22)

    def row(name: str) -> tuple[str, str]:
        if name in FAMILIES:
            return f"{name} ...", f"{FAMILIES[name]} `help {name}` lists the choices."
        return name, fill(description_of(record_of(name), briefly=True))

    wanted = " ".join(topic)
    # Whoever asks about a system by name is told of it, in play or not.
    names = command_names([*systems, wanted])
    family = [name for name in names if name.startswith(f"{wanted} ")]
    if wanted in ("", "help"):
        page.write_text("Boline keeps a campaign's magic. Begin with `boline demo` or `boline new NAME`.")
        page.write_text("`boline serve` runs it in a browser.")
        section("Most used", map(row, MOST_USED))
        tasks = [topic for topic in topic_names(systems) if topic in TASKS]
        by = [("By task", ", ".join(tasks)), ("By system", ", ".join(systems))]
        section("For more, use `boline help TOPIC`", [*by, ("Or", "any command, options (for every command), all")])
    elif wanted in ("all", "options"):
        for title, group in by_task(names if wanted == "all" else []).items():
            shown = dict.fromkeys(first if (first := name.split()[0]) in FAMILIES else name for name in group)
            section(title, map(row, shown))
        section("Before or after any command", [*COMMON, ("--help", "That command's options.")])
    elif wanted not in names and wanted in topics(names):
        title, members = topics(names)[wanted]
        section(title, map(row, members))
    elif wanted not in names and family:
        section(f"boline {wanted} ...", map(row, family))
    elif not any(name.split()[0] == topic[0] for name in names) and REGISTRY.load_outside():
        return _page(topic, common, fill)
    else:
        cls = OddsOf if wanted == "odds" else find_command(topic, common, also=topic_names(systems))[0]
        page.write(f"boline {cls.usage}\n")
        who = "Players may use it too." if cls.players else "For the referee."
        who += "" if cls.command() in names else " It is for a magic system that is not in play; see `boline systems`."
        with page.indentation():
            page.write_text(f"{fill(description_of(cls))} {who}")
        if fields := fields_in_play(cls, REGISTRY.out_of_play(systems)):
            section("Takes", [(option_name(field), option_help(field, fill)) for field in fields])
        page.write(f"\nFor example\n  boline {cls.example}")
    return page.getvalue().strip()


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
    """The completions of the last word typed."""
    *before, last = [word.replace("\\", "").strip("\"'") for word in typed] or [""]
    # bash hands over `--as=Ada` as three words.
    before, last = [word for word in before if word != "="], last.removeprefix("=")
    start = re.split("[,=]", last)[-1]
    flag, joined, value = last.partition("=")
    try:
        offers = _offers([*before, flag], value) if joined else _offers(before, last)
    except Refusal:
        return []
    return [last.removesuffix(start) + offer for offer in offers if fold(offer).startswith(fold(start))]


def _offers(before: list[str], last: str) -> list[str]:
    from click.shell_completion import ShellComplete

    common, words = grammar.read_common_options(before)
    systems = grammar.current_systems(common)

    def names(pick: str) -> list[str]:
        from boline.game.choices import names_for

        path, viewer = common.get("_campaign", [""])[-1], common.get("_as", [REFEREE])[0]
        with Campaign(campaign_path(path)) as campaign, campaign.reading(viewer) as world:
            return names_for(world, pick)

    def completer(field: Field) -> Callable[..., list[str]]:
        return lambda *_: names(field.pick) if field.pick else list(field.choices)

    if before[-1:] and EVERYWHERE.get(before[-1], [""])[0]:
        return names("character") if before[-1] == "--as" else []
    opening, words = (words[0], words[1:]) if words[:1] in (["odds"], ["help"]) else ("", words)
    if not words:
        topics = topic_names(systems) if opening == "help" else ()
        return sorted({*next_words("", command_names(systems)), "help", *topics})
    if " ".join(words) not in EVERY_COMMAND and (family := next_words(" ".join(words), command_names(systems))):
        return family
    cls, rest = find_command(words, common)
    fields = fields_in_play(cls, REGISTRY.out_of_play(systems))
    parameters = grammar.click_options(fields, completer) + [
        click.Argument([field.key], nargs=-1 if field.many else 1, shell_complete=completer(field))
        for field in fields
        if field.position is not None
    ]
    shell = ShellComplete(click.Command(None, params=parameters), {"ignore_unknown_options": True}, "boline", "")
    return [item.value for item in shell.get_completions(rest, last)]
