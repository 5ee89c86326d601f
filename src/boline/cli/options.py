"""A command's record as click's options. Importing click is a tenth of an act, so it waits until there is one."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from boline.cli import suggestions
from boline.errors import Misuse
from boline.plugin.commands import Command
from boline.plugin.fields import Field, fields_of, flags_of

if TYPE_CHECKING:
    import click

Given = dict[str, Any]
"""A yes or no for each flag, and a list of values for any other option. A command's own go by their fields' keys."""

EVERYWHERE = {
    "--campaign": ("FILE", "The campaign; else $BOLINE_CAMPAIGN, else the current one."),
    "--as": ("NAME", "Act and see as that character's player."),
    "--roll": ("NAME=FACES", "Real dice, like save=14 or Ada.dice=2,3,5. Boline rolls the rest."),
    "--ask": ("", "Ask for each roll as it comes up."),
    "--force": ("", "Overrule a rule's refusal. It is logged."),
    "--json": ("", "Print one JSON object."),
    "--output": ("FILE", "Write the answer to a new file."),
}
_NEGATIVE = re.compile(r"-\d")


def common_option(flag: str, **settings: Any) -> "click.Option":
    """`--as` goes by `_as`, which no field does."""
    return _option(flag, f"_{flag[2:]}", settings, takes_value=bool(EVERYWHERE[flag][0]))


def option(field: Field, **settings: Any) -> "click.Option":
    """Values stay as they were typed: `build` reads them, for every door alike."""
    flags = "/".join(filter(None, (field.flag, field.opposite)))
    return _option(flags, field.key, settings, takes_value=field.type is not bool)


def _option(flags: str, key: str, settings: dict[str, Any], *, takes_value: bool) -> "click.Option":
    import click

    # To click, `is_flag=False` means that the value may be left out.
    return click.Option([flags, key], is_flag=None if takes_value else True, multiple=takes_value, **settings)


@cache
def _parser(cls: type[Command] | None, **settings: Any) -> Callable[[list[str]], tuple[Given, list[str], object]]:
    import click

    # Kept for a script's next line: a whole context for each would cost more than the line's act.
    own = [option(field) for field in fields_of(cls) if field.position is None] if cls else []
    command = click.Command(None, params=[*map(common_option, EVERYWHERE), *own], add_help_option=False)
    return command.make_parser(click.Context(command, **settings)).parse_args


def skim(words: list[str]) -> tuple[Given, list[str]]:
    """The options that any command takes, and the other words, from a line that may be unfinished."""
    return _parser(None, ignore_unknown_options=True, resilient_parsing=True)(list(words))[:2]


def read_options(cls: type[Command] | None, words: list[str]) -> tuple[Given, list[str]]:
    """A command's options, and its other words. With no command, those that stand before it, and all that follows."""
    if not any(word.startswith("-") for word in words):
        return {}, words
    import click

    # A mark that no shell can pass keeps a negative number from looking like an option.
    marked = [f"\0{word}" if _NEGATIVE.match(word) else word for word in words]
    try:
        given, others, _ = _parser(cls, allow_interspersed_args=bool(cls))(marked)
    except click.NoSuchOption as fault:
        raise suggestions.no_option(cls, fault.option_name, EVERYWHERE) from None
    except click.BadOptionUsage as fault:
        wants = "takes no" if any(word.startswith(f"{fault.option_name}=") for word in words) else "needs a"
        raise Misuse(f"{fault.option_name} {wants} value.") from None
    flags = flags_of(cls) if cls else {}
    for key, values in given.items():
        if isinstance(values, list):
            given[key] = [value.removeprefix("\0") for value in values]
            if any(value in EVERYWHERE or value in flags or (key[0] == "_" and not value) for value in values):
                flag = next((field.flag for field in flags.values() if field.key == key), f"--{key[1:]}")
                raise Misuse(f"{flag} needs a value.")
    return given, [word.removeprefix("\0") for word in others]
