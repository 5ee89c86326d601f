"""Parsing typed words into a `Call`, and suggesting what was meant when they are not a command."""

import os
import re
import sys
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import takewhile
from typing import IO, Any

from boline.cli.perform import FILE_COMMANDS, Call, current_path, read_faces
from boline.dice.source import REFEREE
from boline.engine.campaign import Campaign
from boline.errors import Misuse, Refusal
from boline.plugin.commands import Command
from boline.plugin.fields import Field, build, fields_of, flags_of, in_usage_order
from boline.registry import ALIASES, COMMANDS, REGISTRY, command_in, systems_in_play
from boline.text import listed, nearest, printable
from boline.world.world import THREE_POSTS

MOST_LISTED = 8
MOST_WORDS = 10_000
LARGEST_FILE = 256 * 2**20

_OTHER_WORDS = {
    **dict.fromkeys(("status", "party", "characters", "sheet", "list", "date", "time"), "show"),
    **dict.fromkeys(("kill", "die", "dead"), "retire --dead"),
    **dict.fromkeys(("history", "journal"), "log"),
    **dict.fromkeys(("delete", "destroy"), "remove"),
    "damage": "hurt",
    "sleep": "rest",
    "drink": "use",
    "decipher": "book open",
    **{word: meant for system in REGISTRY.every for word, meant in system.other_words.items()},
}

Given = dict[str, Any]
"""Parsed options: true or false for a flag, and otherwise a list of values. A command's own go by their field keys."""

EVERYWHERE = {
    "--campaign": ("FILE", "The campaign file. By default, $BOLINE_CAMPAIGN or the current one."),
    "--as": ("NAME", "Act and see as that character's player."),
    "--roll": ("NAME=FACES", "Real dice, like save=14 or Ada.dice=2,3,5. Boline rolls the rest."),
    "--ask": ("", "Ask for each roll as it comes up."),
    "--force": ("", "Overrule a rule's refusal. It is logged."),
    "--json": ("", "Print one JSON object."),
    "--output": ("FILE", "Write the answer to a new file."),
}

EVERY_COMMAND = ChainMap(FILE_COMMANDS, COMMANDS)


def parse(words: list[str]) -> Call:
    if len(words) > MOST_WORDS:
        raise Refusal(f"A command may have {MOST_WORDS:,} words, and this has {len(words):,}.")
    first, words = read_options(None, words)
    odds = bool(words) and words[0].lower() == "odds"
    second, words = read_options(None, words[1:]) if odds else ({}, words)
    if not words:
        raise Misuse("`odds` goes before an act, like `odds cast Greta Sleep`." if odds else "Give a command.")
    cls, options, positionals = _read_command(words, second | first)
    given = _positionals(cls, positionals)
    for field in fields_of(cls):
        if (value := options.get(field.key)) is not None:
            given[field.key] = value if field.type is bool else ",".join(value) if field.many else value[-1]
    _read_files(cls, given)
    # Options in front win, so that a bot can put --as before a player's words.
    common = options | second | first
    return Call(
        command=build(cls, given),
        odds=odds,
        path=common.get("_campaign", [""])[-1],
        viewer=common.get("_as", [REFEREE])[-1],
        force="_force" in common,
        faces=_typed_dice(roll for each in (first, second, options) for roll in each.get("_roll", ())),
        ask="_ask" in common,
        json="_json" in common,
        output=common.get("_output", [""])[-1],
    )


def _read_command(words: list[str], common: Given) -> tuple[type[Command], Given, list[str]]:
    cls, rest = find_command(words, common)
    try:
        return cls, *read_options(cls, _with_name_joined(cls, rest))
    except Misuse:
        if not REGISTRY.load_outside():  # another package's system may add the option
            raise
        return _read_command(words, common)


def click_options(fields: Iterable[Field], complete: Callable[[Field], Any] = lambda field: None) -> list[Any]:
    """The common options and a command's own. Values stay as typed, since `build` reads them for every interface."""
    import click

    # `--as` goes by `_as`, which is no field's key. To click, `is_flag=False` would mean that a value is optional.
    options = [
        click.Option([flag, f"_{flag[2:]}"], is_flag=None if value else True, multiple=bool(value))
        for flag, (value, _) in EVERYWHERE.items()
    ]
    for field in fields:
        if field.position is None:
            names, valued = ["/".join(filter(None, (field.flag, field.opposite))), field.key], field.type is not bool
            option = click.Option(names, is_flag=not valued or None, multiple=valued, shell_complete=complete(field))
            options.append(option)
    return options


@cache
def _parser(cls: type[Command] | None, **settings: Any) -> Callable[[list[str]], tuple[Given, list[str], object]]:
    """Cached for a script's next line, since a new click context would cost more than the line's command."""
    import click

    command = click.Command(None, params=click_options(fields_of(cls) if cls else ()), add_help_option=False)
    return command.make_parser(click.Context(command, **settings)).parse_args


def read_common_options(words: list[str]) -> tuple[Given, list[str]]:
    """The options that any command takes, and the other words, from a line that may be unfinished."""
    if not any(word.startswith("-") for word in words):
        return {}, words
    return _parser(None, ignore_unknown_options=True, resilient_parsing=True)(list(words))[:2]


def read_options(cls: type[Command] | None, words: list[str]) -> tuple[Given, list[str]]:
    """A command's options and its other words. With no command, the leading options and all the words after them."""
    if not any(word.startswith("-") for word in (words if cls else words[:1])):  # spares the import of click
        return {}, words
    import click

    # A mark that no shell can pass keeps a negative number from looking like an option.
    marked = [f"\0{word}" if word[:1] == "-" and word[1:2].isdecimal() else word for word in words]
    try:
        given, others, _ = _parser(cls, allow_interspersed_args=bool(cls))(marked)
    except click.NoSuchOption as fault:
        raise _unknown_option(cls, fault.option_name) from None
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


def find_command(words: list[str], common: Given, also: Iterable[str] = ()) -> tuple[type[Command], list[str]]:
    """The command that the first words name, and the words after it. An error may suggest a word from `also`."""
    first = ALIASES.get(words[0].lower(), words[0].lower())
    openings = {length: " ".join([first, *words[1:length]]).lower() for length in (4, 3, 2, 1)}
    for length, opening in openings.items():
        # The last dash in a name may be typed as a space, as in `level up`.
        for name in (opening, "-".join(opening.rsplit(" ", 1))):
            if name in EVERY_COMMAND:
                return command_in(EVERY_COMMAND[name], name), words[length:]
    if REGISTRY.load_outside():
        return find_command(words, common, also)
    names = command_names(current_systems(read_common_options(words)[0] | common))
    for opening in openings.values():
        if family := next_words(opening, names) or next_words(opening, EVERY_COMMAND):
            raise Misuse(f"`{opening}` is followed by {listed(family, 'or')}.")
    known, typed, swapped = [*names, "help", *also], words[0].lower(), " ".join(words[1::-1]).lower()
    meant = swapped if swapped in known else _OTHER_WORDS.get(typed) or nearest(typed, known)
    hint = f"Did you mean {meant}?" if meant else "`boline help all` lists them."
    raise Misuse(f'There is no command "{printable(words[0])}". {hint}')


def command_names(systems: Collection[str]) -> list[str]:
    """The commands on offer while these systems are in play."""
    unused = REGISTRY.out_of_play(systems)
    return [name for name in ("odds", *EVERY_COMMAND) if name not in unused]


def current_systems(common: Given) -> Collection[str]:
    """The systems in play for whoever is typing. If no campaign can be read, they are those of a new campaign."""
    if path := current_path(common.get("_campaign", [""])[-1]):
        viewer = common.get("_as", [REFEREE])[0]
        with suppress(Refusal), Campaign(path, older="read") as campaign, campaign.reading(viewer) as world:
            return systems_in_play(world)
    return THREE_POSTS


def next_words(opening: str, names: Iterable[str]) -> list[str]:
    """The words that can come next in a command's name."""
    start = f"{opening} ".lstrip()
    return list(dict.fromkeys(name.removeprefix(start).split()[0] for name in names if name.startswith(start)))


@cache
def _positional_fields(cls: type[Command]) -> list[Field]:
    return [field for field in in_usage_order(cls) if field.position is not None]


def _with_name_joined(cls: type[Command], words: list[str]) -> list[str]:
    """Where a command takes just one name, all the words before the first option are that name."""
    places = _positional_fields(cls)
    if len(places) != 1 or "..." in cls.usage or places[0].type is not str or places[0].path or places[0].choices:
        return words
    name = list(takewhile(lambda word: not word.startswith("-"), words))
    lacks_dashes = any(f"--{word}" in flags_of(cls) for word in name[1:])
    return [" ".join(name), *words[len(name) :]] if name and not lacks_dashes else words


def _positionals(cls: type[Command], words: list[str]) -> dict[str, Any]:
    places = _positional_fields(cls)
    given: dict[str, Any] = {field.key: word for field, word in zip(places, words, strict=False)}
    if len(words) > len(places):
        if "..." not in cls.usage:
            raise _unexpected_word(cls, words[len(places)])
        last, tail = places[-1], words[len(places) - 1 :]
        # A sum of money has few words, so a word that names an option must have lost its dashes.
        if last.any_coin and (undashed := next((word for word in tail if f"--{word}" in flags_of(cls)), None)):
            raise _unexpected_word(cls, undashed)
        given[last.key] = ("," if last.many else " ").join(tail)
    return given


def _read_files(cls: type[Command], given: dict[str, Any]) -> None:
    """A field that holds a file's contents is given its path. Its name goes to `filename`, if there is one."""
    for field in fields_of(cls):
        if field.type is bytes and field.key in given:
            path = given[field.key]
            given[field.key] = read_file(path, field.largest or LARGEST_FILE)
            if any(other.key == "filename" for other in fields_of(cls)):
                given.setdefault("filename", os.path.basename(path))


@contextmanager
def input_file(path: str) -> Iterator[IO[bytes]]:
    """Open a file for reading, or standard input for "-"."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            yield file
    except OSError as fault:
        raise Refusal(f"{path} cannot be read: {fault.strerror}.") from None


def read_file(path: str, largest: int) -> bytes:
    with input_file(path) as file:
        contents = file.read(largest + 1)
    if len(contents) > largest:
        raise Refusal(f"{path} is larger than the limit of {largest // 2**20:,} MB.")
    return contents


def _typed_dice(rolls: Iterable[str]) -> dict[str, list[int]]:
    typed: dict[str, list[int]] = {}
    for roll in rolls:
        name, _, faces = roll.rpartition("=")
        if not name:
            raise Misuse(f'--roll takes a name and dice results, like save=14 or dice=2,3,5, not "{printable(roll)}".')
        typed.setdefault(printable(name.strip()), []).extend(read_faces(faces))
    return typed


def _unknown_option(cls: type[Command] | None, flag: str) -> Misuse:
    if not cls:
        return Misuse(f"{printable(flag)} cannot come before the command. Only {listed(EVERYWHERE)} can.")
    flags = flags_of(cls)
    word = flag.lstrip("-").lower()
    begun = [each for each in flags if len(word) > 2 and each.startswith(f"--{word}")]
    valued = [f"{field.flag} {word}" for field in flags.values() if word in _known_values(field)]
    # The dashes are left out, or they would make any two short options look alike.
    near = nearest(word, (each[2:] for each in (*flags, *EVERYWHERE)), least=0.7)
    if meant := [*begun, *valued, *([f"--{near}"] if near else [])]:
        hint = f"Did you mean {meant[0]}?"
    elif 0 < len(flags) <= MOST_LISTED:
        hint = f"It takes {listed(flags)}."
    else:
        hint = f"See `boline {cls.command()} --help`."
    return Misuse(f"`{cls.command()}` has no option {printable(flag)}. {hint}")


def _known_values(field: Field) -> set[str]:
    """A field's choices, or the names that a rulebook fills into its help."""
    filled, written = (set(re.findall(r"[\w-]+", text)) for text in (REGISTRY.filled(field.help), field.help))
    return filled - written if field.pick else set(field.choices)


def _unexpected_word(cls: type[Command], word: str) -> Misuse:
    if f"--{word.lower()}" in flags_of(cls):
        hint = f". Did you mean --{word.lower()}?"
    elif cls.usage == cls.command() and cls.command().startswith(("export", "print")):
        hint = "; a file to write is given with --output."
    elif cls.usage == cls.command():
        hint = f". For example: {cls.example}"
    else:
        hint = f"; put quotes round a name, or a whole list, that has spaces in it. For example: {cls.example}"
    return Misuse(f'`{cls.usage}` has no place for "{printable(word)}"{hint}')
