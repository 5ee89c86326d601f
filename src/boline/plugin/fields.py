"""A command's fields: describing them for the terminal and the web, and reading what people type into them."""

import builtins
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from boline.errors import Misuse, Refusal
from boline.plugin.commands import LONGEST_NAME, LONGEST_TEXT, Command
from boline.text import Act, Option, fold, listed, plain_sum, printable, printable_lines, say, suggestion, visible
from boline.world.money import parts_of

C = TypeVar("C", bound=Command)

LONGEST_LIST = 1_000
_BARE_WORD = re.compile(r"(?!--)[\w,.+%:/-]+")
_WANTED: dict[type, str] = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    bytes: "a file",
}


class Field(Struct, frozen=True, kw_only=True):
    """One field of a command. The attributes from `pick` on are the hints that `about` explains."""

    attribute: str
    key: str
    """Its name in JSON and in forms."""
    type: builtins.type
    """int, float, bool, str, or bytes for a file's contents."""
    many: bool
    choices: tuple[str, ...]
    required: bool
    default: Any
    position: int | None
    help: str
    """It may name house rules in braces, which `Registry.filled` fills in."""
    least: float | None
    most: float | None
    pick: str = ""
    money: bool = False
    any_coin: bool = False
    """Whether it is a `Sum`, which may name its coin."""
    prose: bool = False
    referee: bool = False
    option: str = ""
    largest: int = 0
    path: bool = False
    dice: bool = False
    title: str = ""
    """What a refusal calls it, in place of its option or its positional name."""

    @property
    def flag(self) -> str:
        return "--" + (self.option or self.key).replace("_", "-")

    @property
    def opposite(self) -> str:
        """The flag that says no, for a yes-or-no field whose default is not no."""
        return f"--no-{self.flag[2:]}" if self.type is bool and self.default is not False else ""

    @property
    def label(self) -> str:
        return self.title or say("{}", Option(self.flag if self.position is None else self.key.upper()))


@cache
def fields_of(cls: type[Command]) -> tuple[Field, ...]:
    positions = [word.strip("[].").lower() for word in cls.usage.split() if word.isupper()]
    declared = (each for each in msgspec.structs.fields(cls) if each.name not in cls.omits)
    return tuple(describe(each.name, each.type, each.default, each.encode_name, positions) for each in declared)


def in_usage_order(cls: type[Command]) -> list[Field]:
    """A command's fields: the positional ones in their order, then the required options, and then the rest."""
    return sorted(fields_of(cls), key=lambda field: (field.position is None, field.position, not field.required))


def fields_in_play(cls: type[Command], out_of_play: Collection[str]) -> list[Field]:
    """`in_usage_order`, without the options and choices that only systems out of play need."""
    name = cls.command()
    unused = set() if name in out_of_play else set(out_of_play)  # whoever asks for such a command gets all of it
    return [
        msgspec.structs.replace(field, choices=tuple(each for each in field.choices if each not in unused))
        for field in in_usage_order(cls)
        if not unused & {field.flag, f"{name} {field.flag}"}
    ]


def description_of(cls: type[Command], *, briefly: bool = False) -> str:
    """A command's docstring on one line, or `briefly` its first sentence. It may name house rules in braces."""
    text = " ".join((cls.__doc__ or "").split())
    return f"{text.partition('. ')[0].rstrip('.')}." if briefly else text


def describe(attribute: str, hint: Any, default: Any, key: str = "", positions: Sequence[str] = ()) -> Field:
    """Read a field from its type annotation, looking inside `Annotated`, `Literal`, unions and tuples."""
    meta, many, choices, any_coin = Meta(), False, (), False
    while origin := get_origin(hint):
        hint, *others = arguments = get_args(hint)
        if origin is Annotated:
            meta = others[0]
        elif origin is Literal:
            hint, choices = str, arguments
        elif origin not in (Union, UnionType):
            many = True
        elif hint is float and str in others:
            any_coin = True
    return Field(
        attribute=attribute,
        key=key,
        type=hint,
        many=many,
        any_coin=any_coin,
        choices=choices,
        required=default is msgspec.NODEFAULT,
        default=None if default is msgspec.NODEFAULT else default,
        position=positions.index(key) if key in positions else None,
        help=meta.description or "",
        least=meta.ge,
        most=meta.le,
        **(meta.extra or {}),
    )


def build(cls: type[C], given: Mapping[str, Any]) -> C:
    """A command from typed words, a form or JSON. A missing key, or None, leaves a field at its default."""
    fields = {field.key: field for field in fields_of(cls)}
    values = {}
    for key, value in given.items():
        if key not in fields:
            raise Misuse(say('`{}` takes no "{}".{}', cls.command(), printable(key), suggestion(key, fields)))
        if value is not None:
            field = fields[key]
            values[field.attribute] = _read_list(field, value) if field.many else read_value(field, value)
    for field in fields.values():
        if field.required and values.get(field.attribute, "") in ("", ()):
            raise Misuse(say("`{}` needs {}.", cls.command(), field.label) + cls.for_example())
    return cls(**values)


@cache
def flags_of(cls: type[Command]) -> dict[str, Field]:
    """A command's own options, each under every flag that sets it."""
    options = [field for field in fields_of(cls) if field.position is None]
    return {flag: field for field in options for flag in (field.flag, field.opposite) if flag}


def set_given(command: object, record: object, *names: str) -> None:
    """Copy these fields of a command to a record, except any that were left out."""
    for name in names:
        if (value := getattr(command, name)) is not None:
            setattr(record, name, value)


def given_fields(command: Command) -> dict[str, Any]:
    """The fields that differ from their defaults, in the form that `build` takes."""
    values = ((field, getattr(command, field.attribute)) for field in fields_of(type(command)))
    return {field.key: value for field, value in values if value != field.default}


def checked(command: C) -> C:
    """Check a command that was made in Python against the same bounds as a typed one."""
    return build(type(command), given_fields(command))


def format_command(command: Command) -> str:
    """A command as it would be typed."""
    words, options = [command.command()], []
    for field in fields_of(type(command)):
        value = getattr(command, field.attribute)
        if value == field.default or field.type is bytes:
            continue
        text = _as_typed(value)
        text = text if _BARE_WORD.fullmatch(text) else msgspec.json.encode(text).decode()
        if field.position is not None:
            words.append(text)
        elif field.type is bool:
            options.append(field.flag if value else field.opposite)
        else:
            options.append(f"{field.flag} {text}")
    return " ".join(words + options)


def as_act(command: Command, by: str = "") -> str:
    """`format_command` as a message, which a page shows as a sentence. `by` is as in `Act`."""
    return say("{}", Act(format_command(command), command.command(), stored_fields(command), by))


def stored_fields(command: Command) -> dict[str, Any]:
    """The fields that were given, as JSON holds them, without the contents of any file."""
    given = ((key, value) for key, value in given_fields(command).items() if not isinstance(value, bytes))
    return {key: list(value) if isinstance(value, tuple) else value for key, value in given}


def format_options(command: Command) -> dict[str, str]:
    """Each option that was given, by its key, in words: "level 4"."""
    options = {field.key for field in flags_of(type(command)).values()}
    given = given_fields(command).items()
    return {key: f"{key.replace('_', ' ')} {_as_typed(value)}" for key, value in given if key in options}


def _as_typed(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value)) or "none"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _read_list(field: Field, value: object) -> tuple[Any, ...]:
    """A list keeps its entries whole. Text is what someone typed, and has commas or line breaks between its entries."""
    value = re.split("[,\n]", value) if isinstance(value, str) else value
    parts = value if isinstance(value, list | tuple) else [value]
    if len(parts) > LONGEST_LIST:
        raise Refusal(field.label + f" may list {LONGEST_LIST:,} things, and this is {len(parts):,}.")
    given = [place for place, part in enumerate(parts) if not isinstance(part, str) or part.strip()]
    if field.type is int and given != list(range(len(given))):
        # Each number's position says what it counts, so closing a gap would change the meaning.
        raise Refusal(field.label + f' has a gap, in "{printable(",".join(map(str, parts))[:60])}"; write each number.')
    parts = [parts[place] for place in given]
    if len(parts) == 1 and isinstance(parts[0], str) and fold(parts[0]) == "none":
        return ()
    return tuple(read_value(field, part) for part in parts)


def read_value(field: Field, value: Any) -> Any:
    """Convert one value to a field's type, and refuse it if it is out of bounds."""
    if field.dice and not re.search(r"[dD][\d%]", str(value)):
        field = msgspec.structs.replace(field, type=int)
    if field.type is str and isinstance(value, str):
        return _read_text(field, value)
    # A sum that names a coin stays text, because only the campaign knows what the coin is worth.
    is_worded = field.any_coin and isinstance(value, str) and not value.isdecimal()
    if is_worded and any(coin for _, coin in parts_of(value[: LONGEST_NAME + 1])):
        return _read_text(field, value)
    plain = _plain_number(field, value) if field.type in (int, float) and isinstance(value, str) else value
    try:
        read: Any = msgspec.convert(plain, field.type, strict=False)
    except (ValueError, TypeError):
        wanted = "a number, or a sum like 5gp" if field.any_coin else _WANTED[field.type]
        wanted = "a whole number or dice" if field.dice else wanted
        raise Misuse(field.label + f' takes {wanted}, not "{printable(str(value)[:60])}".') from None
    if field.least is not None and field.most is not None and not field.least <= read <= field.most:
        raise Refusal(field.label + f" must be from {field.least:,} to {field.most:,}, not {str(value).strip()[:60]}.")
    if field.money and round(read, 2) != read:
        raise Refusal(f"Money is counted to a hundredth, so {value} has too many decimals.")
    return read


def _plain_number(field: Field, typed: str) -> str:
    """Rewrite a number like +2, 007, 1,500 or 1.500 in the form that JSON expects."""
    digits = typed.strip().removeprefix("+")
    if not digits.isdecimal() and re.fullmatch(r"\d[\d.,' ]{0,40}\d", digits):
        plain = plain_sum(digits)
        if field.money and not plain:
            raise Refusal(f'Money is counted to a hundredth, so "{digits}" is not clear; write it as 1234 or 12.50.')
        # An hour or a percentage may well have three decimals.
        fractional = field.type is float and not field.money and "." in digits
        digits = digits if fractional or not plain else plain
    return re.sub(r"^0+(?=\d)", "", digits)


def _read_text(field: Field, value: str) -> str:
    if field.path:
        return value
    longest = LONGEST_TEXT if field.prose else LONGEST_NAME
    start = value[: longest * 2]
    text = printable_lines(start.strip()) if field.prose else printable(visible(start).strip())
    if max(len(text), len(value.strip())) > longest:
        raise Refusal(field.label + f" may be {longest:,} characters long, and this is {max(len(text), len(value)):,}.")
    if not field.choices:
        return text
    choice = fold(text).replace(" ", "-")
    if choice not in field.choices:
        raise Refusal(field.label + f' takes {listed(field.choices, "or")}, not "{text}".')
    return choice
