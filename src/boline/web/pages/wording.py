"""Messages and commands as a page shows them: a command is a sentence or a link, and an option is its field's label."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from markupsafe import Markup
from msgspec import Struct

from boline.errors import Refusal
from boline.plugin.commands import Command
from boline.plugin.fields import Field, fields_of
from boline.registry import COMMANDS, REGISTRY, TASKS, command_named
from boline.text import Act, Date, Example, Hint, Option, Tag, Term, count, listed, parts_in, tallied
from boline.web.server.requests import RequestContext
from boline.world.calendar import dawn_on
from boline.world.measures import span_parts

Words = tuple[str | Option, ...]

_ARTICLES = {"item": "an", "effect": "an", "calendar": "the"} | dict.fromkeys(
    ("character", "book", "spell", "curse", "table", "work", "zone"), "a"
)
"""The nouns that begin a command, as in `book add`."""
_TITLES = {
    "set": "Set a rule",
    "depart": "Set out",
    "return": "Come home",
    "treasure": "Add loot",
    "systems set": "Change the systems",
}
_LABELS = {
    "aid_hours": "Hours of a reading aid",
    "copies": "Times copied",
    "force": "Overrule",
    "hp": "Hit points",
    "int": "Intelligence",
    "json": "the JSON API",
    "magic": "Magic system",
    "max_hp": "Full hit points",
    "same": "The same again",
    "wis": "Wisdom",
    "effect add for": "How long",
    "effect add every": "Repeats every",
    "effect add text": "What",
    "effect set for": "How long from now",
    "memorise replace": "Empty the slots first",
    "orders move to": "To place",
    "orders withdraw all": "The whole queue",
    "reserve": "Keep in the purse",
    "treasure among": "Shared among",
    "treasure owner": "Who carries it",
    "times": "How many times",
    "recap party": "The party's open deeds",
    "sell for": "Price",
    "set switch": "Rule",
    "split half": "Half shares",
}
"""By a field's key, or by its command and key."""
_SYSTEMS_LABELS = {name: label for system in REGISTRY.every for name, label in system.labels.items()}
_SPANS = ("wait span", "effect add for", "effect add every", "effect set for", "effect set extend")


def title_of(command: str) -> str:
    """The heading of a command's form. For `book add`, it is "Add a book"."""
    noun, _, verb = command.partition(" ")
    if noun == "order" and verb:
        return f"Order to {title_of(verb).lower()}"
    if noun == "orders" and verb:
        command = f"{verb} {'an order' if verb == 'move' else noun}"
    if noun in _ARTICLES and verb:
        command = f"{'change' if verb == 'set' else verb} {_ARTICLES[noun]} {noun}"
    return _TITLES.get(command) or _SYSTEMS_LABELS.get(command) or command.replace("-", " ").capitalize()


def label_of(field: Field, command: str) -> str:
    return "Who" if field.key == "name" and field.pick == "character" else label_for(field.key, command)


def label_for(key: str, command: str = "") -> str:
    own = f"{command.removeprefix('order ')} {key}"
    return _LABELS.get(own) or _SYSTEMS_LABELS.get(own) or _LABELS.get(key) or key.replace("_", " ").capitalize()


def particulars(command: str, fields: Mapping[str, Any]) -> str:
    """What follows a form's title when some of its fields are already settled: ": Greta (spell Fly)"."""
    values = _values_in_words(command, fields)
    positional = (field.key for field in fields_of(command_named(command)) if field.position is not None)
    subject = ", ".join(values.pop(key) for key in positional if key in values)
    return (f": {subject}" if subject else "") + _in_brackets(command, values)


def describe_act(command: str, fields: Mapping[str, Any], by: str = "", visit: RequestContext | None = None) -> str:
    """A command as a sentence with no full stop: "Greta casts Web (on the guards)", or "Wait 3 days".

    If the reader has just been told that it is `by` Greta, it is only the verb's phrase: "prepare Web (...)".
    """
    cls, values = command_named(command), _values_in_words(command, fields, visit)
    choices = _phrase_of(cls).split(" | ")
    phrase = next((each for each in choices if values.keys() >= set(re.findall(r"{(\w+)}", each))), choices[-1])
    phrase = re.sub(r"( ?){(\w+)}", lambda slot: slot[1] + words if (words := values.pop(slot[2], "")) else "", phrase)
    key = next((field.key for field in fields_of(cls) if is_actor(field) and field.key in values), "")
    if by and values.get(key, by) != by:
        return f"{phrase} for {values.pop(key)}{_in_brackets(command, values)}"
    actor = values.pop(key, "")
    if not by:
        verb, space, rest = phrase.partition(" ")
        is_plural = len(_as_list(fields.get(key))) > 1
        opening = f"{actor} {verb if is_plural else _third_person(verb)}" if actor else verb.capitalize()
        phrase = opening + space + rest
    return phrase + _in_brackets(command, values)


def is_actor(field: Field) -> bool:
    return field.key in ("name", "names") and field.pick == "character"


def _phrase_of(cls: type[Command]) -> str:
    """A command's own `phrase`, or else one made from its usage: "study {spell}", "add the book {title}"."""
    noun, _, verb = cls.command().partition(" ")
    if noun == "order":
        choices = _phrase_of(command_named(verb)).split(" | ")
        return " | ".join(f"queue an order to {choice}" for choice in choices)
    words = f"{'change' if verb == 'set' else verb} the {noun}" if noun in _ARTICLES else cls.command()
    objects = (field for field in fields_of(cls) if field.position is not None and not is_actor(field))
    return cls.phrase or words.replace("-", " ") + "".join(f" {{{field.key}}}" for field in objects)


def _third_person(verb: str) -> str:
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "o")) else f"{verb}s"


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _values_in_words(command: str, fields: Mapping[str, Any], visit: RequestContext | None = None) -> dict[str, str]:
    """Each value as a page writes it. They may be as `build` takes them, or as a form holds them. A yes is empty."""
    known = {field.key: field for field in fields_of(command_named(command))}
    words = {}
    for key, value in fields.items():
        field, values = known.get(key), _as_list(value)
        if field and field.type is not bool:
            said = [_value_in_words(command, field, each, visit) for each in values]
            words[key] = listed(tallied(said) if field.type is str else said) if any(said) else "none"
        elif values[-1:] not in ([False], ["false"]):
            words[key] = ""
        elif field and field.opposite:
            words[key] = "off"
    return words


def _value_in_words(command: str, field: Field, value: object, visit: RequestContext | None) -> str:
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    with suppress(Refusal, ValueError):
        if field.money:
            return f"{float(text):,.2f}".removesuffix(".00")
        if f"{command} {field.key}" in _SPANS:
            return " ".join(count(number, unit) for number, unit in span_parts(text))
        if field.pick == "switch":
            return f'"{REGISTRY.house_rule(text, {}).title}"'
    if field.key in ("date", "until"):
        return spelt_out(text, visit)
    if is_actor(field) and text == "party":
        return "The party"
    return text.replace("-", " ") if field.choices else text


def _in_brackets(command: str, values: Mapping[str, str]) -> str:
    details = [f"{_uncapitalised(label_for(key, command))} {value}".rstrip() for key, value in values.items()]
    return f" ({', '.join(details)})" if details else ""


def _uncapitalised(label: str) -> str:
    return label[:1].lower() + label[1:]


def spelt_out(date: str, visit: RequestContext | None) -> str:
    """A date in digits, as the campaign's calendar words it. Text that is no date in that calendar is unchanged."""
    if visit and visit.site.has_campaign:
        with suppress(Refusal), visit.campaign.reading(visit.viewer) as world:
            return world.date(dawn_on(date, world.settings.calendar))
    return date


class Phrase(Struct, omit_defaults=True):
    """A part of a message, ready for a template or for the page's script to show."""

    text: str
    look: Literal["", "term", "typed", "tag"] = ""
    link: str = ""


def phrases(message: str, visit: RequestContext | None = None, command: str = "") -> list[Phrase]:
    """Each part of a message as a page shows it. `command` is the one whose form or reply it appears in."""
    shown, hinted = [], ""
    for part in parts_in(message) or [message]:
        match part:
            case str():
                shown.append(Phrase(part))
            case Option():
                shown.append(Phrase(_option_label(part, command, hinted), "term"))
            case Hint():
                hinted, rest = _hinted_command(part.words, command)
                shown += _hint_phrases(part, hinted, rest, visit)
            case Act() if part.command in COMMANDS:
                shown.append(Phrase(describe_act(part.command, part.fields, part.by, visit), "term"))
            case Act():  # from a campaign of format 1 or 2, which kept only the line
                shown.append(Phrase(part.text.strip("`"), "typed"))
            case Date():
                shown.append(Phrase(spelt_out(part.text, visit)))
            case Tag() if command in COMMANDS and command_named(command).verbatim:  # a badge cannot be copied
                shown.append(Phrase(f"{part.label.capitalize()}:"))
            case Tag() | Term():
                shown.append(Phrase(part.label, "tag" if isinstance(part, Tag) else ""))
            case Example():
                pass
    return [phrase for phrase in shown if phrase.text]


def render_text(message: str, visit: RequestContext | None = None) -> str:
    """A message for an attribute, which can hold no markup."""
    return "".join(phrase.text for phrase in phrases(message, visit))


def render_html(message: str, visit: RequestContext | None = None, command: str = "", most: int = 100_000) -> Markup:
    """A message for a template, cut short after `most` characters."""
    html = Markup()
    for phrase in phrases(message, visit, command):
        if (most := most - len(phrase.text)) < 0:
            return html + f"{phrase.text[:most].rpartition(' ')[0]}..."
        if phrase.link:
            html += Markup('<a href="{}" data-dialog>{}</a>').format(phrase.link, phrase.text)
        elif phrase.look:
            html += Markup('<span class="{}">{}</span>').format(phrase.look, phrase.text)
        else:
            html += phrase.text
    return html


def _option_label(option: Option, *commands: str) -> str:
    """The label that an option has on the form of the first of these commands that takes it."""
    flag = option.text.partition(" ")[0]  # a form has an empty box where a terminal has NAME
    for command in filter(COMMANDS.__contains__, commands):
        for field in fields_of(command_named(command)):
            if flag in (field.flag, field.label):
                return label_of(field, command)
    return label_for(flag.removeprefix("--").replace("-", "_").lower())


def _hinted_command(words: Words, context: str) -> tuple[str, Words]:
    """The command with which a hint begins, if any, and the words after it."""
    for length in range(len(words), 0, -1):
        name = " ".join(map(str, words[:length]))
        # In a message about research, `advise` is `advise research`.
        for command in filter(COMMANDS.__contains__, (f"{name} {context}", name)):
            return command, words[length:]
    return "", words


def _hint_phrases(hint: Hint, command: str, rest: Words, visit: RequestContext | None) -> list[Phrase]:
    """A hint is its form's title, which is a link for whoever may use that form, and then any details in brackets."""
    first, line = next(iter(hint.words), ""), hint.text.strip("`")
    if command:
        link = visit.command_url("form", command) if visit and visit.may_give(command) else ""
        return [Phrase(title_of(command), "term", link), _hint_details(command, rest)]
    if first == "odds":
        command, rest = _hinted_command(hint.words[1:], "")
        title = f"The odds of {title_of(command).lower()}" if command else "Odds"
        return [Phrase(title, "term"), _hint_details(command, rest)]
    if first not in _ARTICLES and any(name.startswith(f"{first} ") for name in COMMANDS):
        return [Phrase(title_of(line), "term")]
    return [Phrase(f"boline {line}" if first in TASKS["campaign"][1].split() else line, "typed")]


def _hint_details(command: str, words: Words) -> Phrase:
    details = ""
    for word in words:
        details += f" {word}" if isinstance(word, str) else f", {_uncapitalised(_option_label(word, command))}"
    return Phrase(f" ({details.lstrip(', ')})" if details else "")
