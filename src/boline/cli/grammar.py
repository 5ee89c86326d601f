"""From typed words to a call."""

import getopt
import os
import re
import sys
from functools import cache
from itertools import takewhile
from typing import Any

from boline.cli import suggestions
from boline.cli.call import FILE_COMMANDS, Call
from boline.commands import ALIASES, COMMANDS
from boline.errors import Misuse, Refusal
from boline.plugin.commands import Command
from boline.plugin.fields import Field, build, fields_of, flags_of
from boline.plugin.system import command_in
from boline.text import listed, printable

EVERY_COMMAND = COMMANDS | FILE_COMMANDS
_SPELLINGS = {spelling: name for name in EVERY_COMMAND for spelling in (name, name.replace("-", " "))}
MOST_FACES = 10_000
MOST_WORDS = 10_000
LARGEST_FILE = 256 * 2**20

EVERYWHERE = {
    "--campaign": ("FILE", "The campaign; else $BOLINE_CAMPAIGN, else the current one."),
    "--as": ("NAME", "Act and see as that character's player."),
    "--roll": ("NAME=FACES", "Real dice, like save=14 or Ada.own=2,3,5. Boline rolls the rest."),
    "--ask": ("", "Ask for each roll as it comes up."),
    "--force": ("", "Overrule a rule's refusal. It is logged."),
    "--json": ("", "Print one JSON object."),
    "--output": ("FILE", "Write the answer to a new file."),
}


def find_command(words: list[str]) -> tuple[type[Command], list[str]]:
    """The command that the first words name, and the words after it."""
    first = ALIASES.get(words[0].lower(), words[0].lower())
    openings = {length: " ".join([first, *words[1:length]]).lower() for length in (3, 2, 1)}
    for length, name in openings.items():
        if name in _SPELLINGS:
            return command_in(EVERY_COMMAND[_SPELLINGS[name]], _SPELLINGS[name]), words[length:]
    for opening in openings.values():
        if family := following(opening):
            raise Misuse(f"`{opening}` is followed by {listed(family, 'or')}.")
    raise suggestions.no_command(words, [*EVERY_COMMAND, "odds"])


def following(opening: str) -> list[str]:
    """The words that can come next in a command's name."""
    rests = (name.removeprefix(f"{opening} ") for name in EVERY_COMMAND if name.startswith(f"{opening} "))
    return list(dict.fromkeys(rest.split()[0] for rest in rests))


def lead_with_command(words: list[str]) -> list[str]:
    """Move any options that stand before the command to the end."""
    start = 0
    while start < len(words) and (flag := words[start].partition("=")[0]) in EVERYWHERE:
        start += 2 if EVERYWHERE[flag][0] and flag == words[start] else 1
    return words[start:] + words[:start] if start < len(words) else []


def parse(words: list[str]) -> Call:
    if len(words) > MOST_WORDS:
        raise Refusal(f"A command may have {MOST_WORDS:,} words, and this has {len(words):,}.")
    words = lead_with_command(words)
    odds = bool(words) and words[0].lower() == "odds"
    words = lead_with_command(words[1:]) if odds else words
    if not words:
        raise Misuse("`odds` stands in front of an act, like `odds cast Greta Sleep`." if odds else "Give a command.")
    cls, rest = find_command(words)
    options, positionals = _split(cls, _with_name_joined(cls, rest))
    given = _positionals(cls, positionals)
    fields, common = flags_of(cls), []
    for flag, value in options:
        if not (field := fields.get(flag)):
            common.append((flag, value))
        elif field.type is bool:
            given[field.key] = flag == field.flag
        elif field.many:
            given.setdefault(field.key, []).append(value)
        else:
            given[field.key] = value
    _read_files(cls, given)
    call = Call(command=build(cls, given), odds=odds)
    for flag, value in common:
        _apply(call, flag, value)
    return call


@cache
def _long_options(cls: type[Command]) -> list[str]:
    takes_value = {flag: bool(value) for flag, (value, _) in EVERYWHERE.items()}
    takes_value |= {flag: field.type is not bool for flag, field in flags_of(cls).items()}
    return [flag[2:] + "=" * takes for flag, takes in takes_value.items()]


def _split(cls: type[Command], words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    # A space keeps a negative number from looking like an option, and is stripped when it is read.
    words = [f" {word}" if word[:1] == "-" and word[1:2].isdigit() else word for word in words]
    try:
        options, positionals = getopt.gnu_getopt(words, "", _long_options(cls))
    except getopt.GetoptError as fault:
        flag = ("--" if len(fault.opt) > 1 else "-") + fault.opt
        if flag in flags_of(cls) or flag in EVERYWHERE:
            wants = "needs a" if f"{fault.opt}=" in _long_options(cls) else "takes no"
            raise Misuse(f"{flag} {wants} value.") from None
        raise suggestions.no_option(cls, flag, EVERYWHERE) from None
    # getopt takes any prefix for an option, and so would read a stray --for as --force.
    typed = [word.partition("=")[0] for word in words]
    for flag, value in options:
        if flag not in typed:
            raise suggestions.no_option(
                cls, next(word for word in typed if word[2:] and flag.startswith(word)), EVERYWHERE
            )
        if value in EVERYWHERE or value in flags_of(cls):
            raise Misuse(f"{flag} needs a value.")
    return options, positionals


@cache
def _places(cls: type[Command]) -> list[Field]:
    return sorted(
        (field for field in fields_of(cls) if field.position is not None), key=lambda field: field.position or 0
    )


def _with_name_joined(cls: type[Command], words: list[str]) -> list[str]:
    """Where a command takes just one name, all the words before the first option are that name."""
    places = _places(cls)
    if len(places) != 1 or "..." in cls.usage or places[0].type is not str or places[0].path or places[0].choices:
        return words
    name = list(takewhile(lambda word: not word.startswith("-"), words))
    lacks_dashes = any(f"--{word}" in flags_of(cls) for word in name[1:])
    return [" ".join(name), *words[len(name) :]] if name and not lacks_dashes else words


def _positionals(cls: type[Command], words: list[str]) -> dict[str, Any]:
    places = _places(cls)
    given: dict[str, Any] = {field.key: word for field, word in zip(places, words, strict=False)}
    if len(words) > len(places):
        if "..." not in cls.usage:
            raise suggestions.no_place(cls, words[len(places)])
        last, tail = places[-1], words[len(places) - 1 :]
        given[last.key] = tail if last.many else " ".join(tail)
    return given


def _read_files(cls: type[Command], given: dict[str, Any]) -> None:
    """A field that holds a file's contents is given its path. Its name goes to `filename`, if there is one."""
    for field in fields_of(cls):
        if field.type is bytes and field.key in given:
            path = given[field.key]
            given[field.key] = read_file(path, field.largest or LARGEST_FILE)
            if any(other.key == "filename" for other in fields_of(cls)):
                given.setdefault("filename", os.path.basename(path))


def read_file(path: str, largest: int) -> bytes:
    """A file's contents, or standard input's for "-"."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            contents = file.read(largest + 1)
    except OSError as fault:
        raise Refusal(f"{path} cannot be read: {fault.strerror}.") from None
    if len(contents) > largest:
        raise Refusal(f"{path} is larger than the limit of {largest // 2**20:,} MB.")
    return contents


def _apply(call: Call, flag: str, value: str) -> None:
    if EVERYWHERE[flag][0] and not value:
        raise Misuse(f"{flag} needs a value.")
    if flag == "--roll":
        name, _, faces = value.rpartition("=")
        if not name:
            raise Misuse(f'--roll takes a name and faces, like save=14 or own=2,3,5, not "{printable(value)}".')
        call.faces.setdefault(printable(name.strip()), []).extend(read_faces(faces))
    elif flag == "--as":
        call.viewer = value
    else:
        setattr(call, "path" if flag == "--campaign" else flag[2:], value or True)


def read_faces(text: str) -> list[int]:
    faces = text.replace(",", " ").split()
    if not 0 < len(faces) <= MOST_FACES or not all(re.fullmatch(r"-?[0-9]{1,9}", face) for face in faces):
        raise Misuse(f'Faces are whole numbers with commas between, like 2,3,5, not "{printable(text[:60])}".')
    # Percentile dice show 100 as 00.
    return [100 if face == "00" else int(face) for face in faces]
