"""Boline's messages speak of commands and options as they are typed. On a page they are forms and fields.

So a command in backticks becomes its form's title, and a link to it, and an option becomes its field's label.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from markupsafe import Markup, escape
from msgspec import DecodeError, Struct, json

from boline.commands import COMMANDS, command_named
from boline.plugin.fields import Field, fields_of
from boline.web.server.seats import Visit

_NOUNS = {"item": "an", "effect": "an"} | dict.fromkeys(
    ("character", "book", "spell", "curse", "table", "work", "zone"), "a"
)
_LABELS = {
    "aid_hours": "Hours of a reading aid",
    "copies": "Times copied",
    "hp": "Hit points",
    "int": "Intelligence",
    "interrupted": "It is broken off",
    "magic": "Way of magic",
    "max_hp": "Full hit points",
    "same": "The same again",
    "wis": "Wisdom",
    "effect add for": "How long",
    "effect add text": "What",
    "effect set for": "How long from now",
    "memorise replace": "Begin afresh",
    "recap party": "The party's open deeds",
    "sell for": "Price",
    "split half": "Half shares",
    "transcribe scholar": "The scholar copies",
}
"""By a field's key, or by its command and key."""
_TERMINAL_OPTIONS = {"--force": "Overrule", "--json": "the JSON API"}
_TAGS = {"[referee": "secret", "[ruling": "inbox"}

_SPEECH = re.compile(
    r"`(?P<line>[^`\n]+)`|(?<![\w-])(?P<option>--[a-z][a-z-]*|[A-Z]{2,}\b)|^(?P<tag>\[referee|\[ruling)(?: \d+)?\]",
    re.MULTILINE,
)
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')


class Phrase(Struct, omit_defaults=True):
    text: str
    look: Literal["", "term", "typed", "tag"] = ""
    link: str = ""


def title_of(command: str) -> str:
    """ "book add" is "Add a book"."""
    noun, _, verb = command.partition(" ")
    if noun in _NOUNS and verb:
        command = f"{'change' if verb == 'set' else verb} {_NOUNS[noun]} {noun}"
    return command.replace("-", " ").capitalize()


def label_of(field: Field, command: str) -> str:
    if field.key == "name" and field.pick == "character":
        return "Who"
    return _LABELS.get(f"{command} {field.key}") or _LABELS.get(field.key) or field.key.replace("_", " ").capitalize()


def phrases(text: str, visit: Visit | None = None, command: str = "") -> list[Phrase]:
    """A message from this command. Whatever is no command of Boline's, nor an option of the one in hand, stays."""
    if command in COMMANDS:
        text = text.removesuffix(f" For example: {command_named(command).example}")
    found, done, named = [], 0, ""
    for speech in _SPEECH.finditer(text):
        if line := speech["line"]:
            # In a message about research, `advise` is `advise research`.
            in_full = f"{line} {command}"
            named = in_full if in_full in COMMANDS else _command_of(line)
            said = list(_order(line, named, visit, text[: speech.start()])) if named else _unoffered(line)
        elif option := speech["option"]:
            label = _label(option, command) or _label(option, named) or _TERMINAL_OPTIONS.get(option)
            said = [Phrase(label, "term")] if label else []
        else:
            said = [Phrase(_TAGS[speech["tag"]], "tag")]
        if said:
            found += [Phrase(text[done : speech.start()]), *said]
            done = speech.end()
    return [phrase for phrase in (*found, Phrase(text[done:])) if phrase.text]


def worded(text: str, visit: Visit | None = None, command: str = "") -> Markup:
    if not _SPEECH.search(text):
        return escape(text)
    return Markup().join(map(_marked_up, phrases(text, visit, command)))


def deed(line: str) -> str:
    """A command from the journal, in plain words."""
    command = _command_of(line)
    return "".join(phrase.text for phrase in _order(line, command)) if command else line


def _marked_up(phrase: Phrase) -> Markup:
    if phrase.link:
        return Markup('<a href="{}" data-dialog>{}</a>').format(phrase.link, phrase.text)
    return Markup('<span class="{}">{}</span>').format(phrase.look, phrase.text) if phrase.look else escape(phrase.text)


def _command_of(line: str) -> str:
    words = line.split()
    return next((name for length in (3, 2, 1) if (name := " ".join(words[:length])) in COMMANDS), "")


def _unoffered(line: str) -> list[Phrase]:
    """What has no form of its own: a terminal's command stays as it is typed, and a family's is named."""
    if line.startswith(("boline ", "--")):
        return [Phrase(line, "typed")]
    family = f"{line.partition(' ')[0]} "
    return [Phrase(title_of(line), "term")] if any(name.startswith(family) for name in COMMANDS) else []


def _label(option: str, command: str) -> str:
    for field in fields_of(command_named(command)) if command in COMMANDS else ():
        if option in (field.flag, field.label):
            return label_of(field, command)
        if option == field.opposite:
            return f"{label_of(field, command)}: no"
    return ""


def _order(line: str, command: str, visit: Visit | None = None, before: str = "") -> Iterator[Phrase]:
    """`prepare Greta Web --book --candles 2` is "Prepare Greta Web (book, candles 2)"."""
    given: list[str] = []
    options: list[list[str]] = []
    for word in _WORD.findall(line)[len(command.split()) :]:
        if word.startswith("--"):
            options.append([(_label(word, command) or _TERMINAL_OPTIONS.get(word, word)).lower()])
        else:
            (options[-1] if options else given).append(_unquoted(word))
    link = visit.command_url("form", command) if visit and visit.may_give(command) else ""
    # "Greta wants to `prepare Greta Web`" is a report, and no hint. It need name Greta only once.
    if given and before.endswith(f"{given[0]} wants to "):
        given, link = given[1:], ""
    yield Phrase(title_of(command), "term", link)
    yield Phrase("".join(f" {word}" for word in given))
    if options:
        yield Phrase(f" ({', '.join(map(' '.join, options))})")


def _unquoted(word: str) -> str:
    with suppress(DecodeError):
        return json.decode(word, type=str)
    return word
