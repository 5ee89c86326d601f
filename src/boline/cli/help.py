"""`--help`, from the commands' own records."""

from textwrap import fill

from boline.cli.grammar import EVERY_COMMAND, EVERYWHERE, find_command, lead_with_command
from boline.cli.wrapping import terminal_width
from boline.commands import by_task
from boline.engine.registry import REGISTRY
from boline.engine.reply import Reply
from boline.plugin.commands import Command
from boline.plugin.fields import Field, fields_of
from boline.plugin.system import command_in

NARROWEST, WIDEST = 50, 100

ODDS = ("odds COMMAND ...", "The exact odds of any act. Nothing is rolled and nothing is kept.")
_OPENING = """\
Boline keeps a campaign's magic: the Libellus, Book and Candle, and the Maleficar.

  boline demo                               a sample campaign, ready to play
  boline new Magdeburg --date 1632-03-01    one of your own
  boline character add Greta --class magic-user --level 3 --spells Sleep,Web
  boline memorise Greta Sleep Web
  boline cast Greta Sleep
  boline odds research Greta Knock --supplies 600
  boline serve                              all of it in a browser
"""


def assist(words: list[str]) -> Reply:
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        return Reply(f"boline {version('boline')}", {"version": version("boline")})
    if words[:1] == ["--complete"]:
        from boline.cli.completion import candidates

        return Reply("\n".join(candidates(words[1:])), {})
    topic = [word for word in lead_with_command(words) if word != "help" and not word.startswith("-")]
    if topic == ["odds"]:
        return Reply(
            f"boline {ODDS[0]}\n  {ODDS[1]}\n\nFor example\n  boline odds study Greta Knock --from Picatrix", {}
        )
    topic = topic[1:] if topic[:1] == ["odds"] else topic
    if not topic:
        return Reply(_overview(), {})
    family = [name for name in EVERY_COMMAND if name.startswith(f"{topic[0]} ")]
    if family and topic[0] not in EVERY_COMMAND and not {" ".join(topic[:2]), " ".join(topic[:3])} & {*family}:
        return Reply("\n".join([f"boline {topic[0]} ...", *_columns([_summary(name) for name in family])]), {})
    return Reply(_page(find_command(topic)[0]), {})


def description(cls: type[Command]) -> str:
    return REGISTRY.filled(" ".join((cls.__doc__ or "").split()))


def option_name(field: Field) -> str:
    if field.position is not None:
        return field.label
    if field.type is bool:
        return field.opposite if field.default else " / ".join(filter(None, (field.flag, field.opposite)))
    value = "|".join(field.choices) or ("N" if field.type in (int, float) else (field.pick or "text").upper())
    return f"{field.flag} {value}{',...' if field.many else ''}"


def option_help(field: Field) -> str:
    marks = [
        f"One of {', '.join(field.choices)}." if field.choices and field.position is not None else "",
        "Required." if field.required and field.position is None else "",
        f"Default {field.default}." if field.default and field.type is not bool and not field.many else "",
        "Referee only." if field.referee else "",
    ]
    return " ".join(filter(None, [REGISTRY.filled(field.help), *marks]))


def _width() -> int:
    return max(NARROWEST, min(WIDEST, terminal_width() or WIDEST))


def _summary(name: str) -> tuple[str, str]:
    if name == "odds":
        return name, ODDS[1].partition(". ")[0] + "."
    return name, description(command_in(EVERY_COMMAND[name], name)).partition(". ")[0].rstrip(".") + "."


def _overview() -> str:
    lines = [_OPENING]
    for task, names in by_task(["odds", *EVERY_COMMAND]).items():
        lines += [task, *_columns([_summary(name) for name in names]), ""]
    common = [(f"{flag} {value}".strip(), help) for flag, (value, help) in EVERYWHERE.items()]
    return "\n".join([*lines, "After any command", *_columns([*common, ("--help", "That command's options.")])])


def _page(cls: type[Command]) -> str:
    fields = sorted(fields_of(cls), key=lambda field: (field.position is None, field.position, not field.required))
    who = "Players may use it too." if cls.players else "For the referee."
    lines = [
        f"boline {cls.usage}",
        fill(f"{description(cls)} {who}", _width(), initial_indent="  ", subsequent_indent="  "),
    ]
    if fields:
        lines += ["", "Takes", *_columns([(option_name(field), option_help(field)) for field in fields])]
    return "\n".join([*lines, "", "For example", f"  boline {cls.example}"])


def _columns(rows: list[tuple[str, str]]) -> list[str]:
    indent, lines = " " * 26, []
    for name, words in rows:
        lead = f"  {name:22}  "
        if len(lead) > len(indent):
            lines.append(lead.rstrip())
            lead = indent
        lines.append(fill(words, _width(), initial_indent=lead, subsequent_indent=indent))
    return lines
