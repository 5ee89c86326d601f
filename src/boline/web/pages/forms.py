"""Commands' forms: drawing one from its command's record, reading its entries, and the odds while it is filled in."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, Literal, TypeVar, cast

from markupsafe import Markup
from msgspec import Struct, structs
from starlette.datastructures import QueryParams

from boline.engine.campaign import changes_campaign, reckon, reckon_odds
from boline.engine.permission import is_withheld
from boline.errors import Refusal
from boline.game.characters.rules import find_character, find_own, players
from boline.game.characters.view import card, sheet
from boline.game.choices import names_for, suggested_spells
from boline.game.effects.view import seen_effects
from boline.game.names import addresses
from boline.game.pages import Given, Quote
from boline.game.spells.rules import find_spell, spell_view
from boline.game.things.rules import THINGS, find_book, find_item, named_things
from boline.game.things.view import book_view, item_view
from boline.game.works.commands import SetWork
from boline.plugin.commands import Action, Calculation, Command, as_plain
from boline.plugin.fields import Field, build, description_of, fields_in_play, fields_of
from boline.plugin.odds import Odds, fewer, summary
from boline.registry import COMMANDS, REGISTRY, by_task, calculator_rules, command_named, out_of_play
from boline.text import comma_parts, say
from boline.web.pages.rendering import fragment, page, pages_of, render
from boline.web.pages.wording import is_actor, label_of, render_html
from boline.web.server.requests import RequestContext, command_at
from boline.world import Character, Thing, World
from boline.world.calendar import DAY
from boline.world.classes import spell_list

C = TypeVar("C", bound=Command)
T = TypeVar("T", bound=Thing)
Widget = Literal["text", "number", "prose", "file", "select", "chips", "check"]

MOST_CHIPS, MOST_SHOWN, MOST_STRANGERS = 16, 10, 4
SHOWN_BY_A_PAGE = ("log", "rules")
"""These commands' answers are written for a terminal, so their forms lead to pages that show the same."""
_FILE_LAYOUT = ("column", "encoding", "lines", "sheet")
_SELDOM = ("aid_hours", "highest_level", "interrupted", "learning", "present", "slotted", *_FILE_LAYOUT)
"""The fields that a form keeps under "More options", even if it has room for them."""
_CLOSED_PICKS = ("character", "book", "item", "class", "table", "built-in-table", "gear", "system", "installed")
"""The kinds of name that get a menu. Any other kind may be a new name, or has too many names for a menu."""


class Control(Struct):
    field: Field
    label: str
    help: Markup
    widget: Widget
    options: list[str]
    value: Any


def help_of(command: str, world: World, *, briefly: bool = False) -> Markup:
    text = REGISTRY.filled(description_of(command_named(command), briefly=briefly), world.settings.switches)
    return render_html(say(text), command=command)


def has_odds(cls: type[Command]) -> bool:
    return issubclass(cls, Action) and cls.has_odds and changes_campaign(cls)


def names_that_fit(cls: type[Command], world: World, settled: Given) -> dict[str, list[str]]:
    """For a character's own act, the names of each kind that are worth offering: what the character holds or knows."""
    picks = {field.pick: last_of(settled[field.key]) for field in fields_of(cls) if field.key in settled}
    if not (cls.players and "name" in settled and "character" in picks):
        return {}
    actor, chosen = find_own(world, last_of(settled["name"])), picks.get("item") or picks.get("book", "")
    held = {name: thing for name, thing in named_things(world, *THINGS) if thing.owner == actor.id}
    fitting = {kind.kind: [name for name in held if isinstance(held[name], kind)] for kind in THINGS}
    fitting |= {"thing": list(held), "gear": actor.gear}
    if cls.suggests:
        fitting["spell"] = [] if "all" in settled else suggested_spells(world, cls.suggests, actor, held.get(chosen))
    return fitting


def controls(
    cls: type[Command], world: World | None = None, values: Mapping[str, Any] = {}, fitting: Mapping[str, Any] = {}
) -> dict[str, Control]:
    """A control for each field that the viewer may give. If `values` has a "kind", names of that kind are offered.

    `fitting` narrows the names of some kinds. An optional field is left out if none fits.
    """
    command, changes, found = cls.command(), world.settings.switches if world else {}, {}
    names = cache(lambda pick: fitting[pick] if pick in fitting else addresses(names_for(world, pick)) if world else [])
    for each in fields_in_play(cls, out_of_play(world) if world else ()):
        if each.key == "filename" or (world and is_withheld(world, cls, each)):
            continue
        pick = values.get("kind", each.pick) if each.key == "name" else each.pick
        required = each.required or (command, each.key) == ("answer", "text")  # only a terminal may omit that
        if fitting.get(pick) == [] and not required:
            continue
        field = structs.replace(each, pick=pick, required=required, help=REGISTRY.filled(each.help, changes))
        options, value = list(field.choices) or names(pick), values.get(field.key, field.default)
        if field.key == "name" and field.many:
            options = ["party", *options]
        widget, help = _widget(field, options), render_html(say(field.help), command=command)
        if field.type is bool and value is None:
            widget, options = "select", ["true", "false"]
        found[field.key] = Control(field, label_of(field, command), help, widget, options, value)
    return found


def _widget(field: Field, options: list[str]) -> Widget:
    closed = bool(options) and (bool(field.choices) or field.pick in _CLOSED_PICKS)
    if field.many:
        return "chips" if closed and len(options) <= MOST_CHIPS else "text"
    if closed:
        return "select"
    by_type: dict[type, Widget] = {bool: "check", bytes: "file", int: "number", float: "number"}
    return by_type.get(field.type, "prose" if field.prose else "text")


def from_form(cls: type[C], entries: Mapping[str, Any]) -> C:
    """A form gives text for a box that is typed in, and a list for ticks, buttons and hidden values.

    A field that takes one value gets the last of a list, as a ticked box follows its "no".
    """
    fields = {field.key: field for field in fields_of(cls)}
    given = {}
    for key, values in entries.items():
        field = fields.get(key)
        if not field or field.many:
            given[key] = values
        elif (value := last_of(values)) != "" or (field.type is str and not field.choices):
            given[key] = value
    return build(cls, given)


def last_of(values: Any) -> Any:
    return values[-1] if values and isinstance(values, list) else values


def filled_in(cls: type[Command], query: QueryParams) -> dict[str, Any]:
    """The command's fields that an address gives, not yet checked. An address is text, so a list may have commas."""
    given = {}
    for field in fields_of(cls):
        texts = query.getlist(field.key)
        if values := list(comma_parts(",".join(texts)) if field.many else filter(None, texts)):
            given[field.key] = values if field.many else values[-1]
    return given


class CalculatorUser:
    """Answers a calculator page's questions about odds and advice, with no campaign."""

    visit: RequestContext | None = None

    def __init__(self, world: World) -> None:
        self.changes: Mapping[str, str] = world.settings.switches
        self._world = world

    def quote(self, command: str, given: Given) -> Quote:
        try:
            odds = self._odds(build(command_named(command), given))
        except Refusal as refusal:
            return Quote(objection=render_html(refusal.message, self.visit, command))
        return Quote(odds, [render_html(note, self.visit, command) for note in odds.notes])

    def advice(self, command: str, given: Given) -> Any:
        with suppress(Refusal):
            if (name := f"advise {command}") in COMMANDS:
                return self._result(build(command_named(name), given))
        return None

    def _odds(self, act: Command) -> Odds:
        return reckon_odds(cast("Calculation", act), rules=calculator_rules(self._world))

    def _result(self, question: Command) -> object:
        return reckon(cast("Calculation", question), rules=calculator_rules(self._world)).result


def gives_a_file(cls: type[Command]) -> bool:
    return cls.command().startswith(("export ", "print "))


def form(visit: RequestContext, world: World) -> str:
    """A command's form. Fields that the address gives are fixed, and the rest are asked for."""
    cls = command_at(visit.request, visit)
    if cls.command() in SHOWN_BY_A_PAGE:
        return render("has_own_page.html", visit, command=cls.command())
    settled = filled_in(cls, visit.request.query_params)
    settled |= {field.key: visit.name for field in fields_of(cls) if visit.name and is_actor(field)}
    if own := _systems_form(cls.command(), settled, visit, world):
        return own
    edits = cls.command().endswith(" set")
    if issubclass(cls, SetWork):
        values = _current_work_values(settled, world)
        offered = {key: each for key, each in controls(cls, world, values).items() if key in values or not values}
    else:
        values = _current_values(cls, settled, world) if edits else settled
        offered = controls(cls, world, values, names_that_fit(cls, world, settled))
    asked = [control for key, control in offered.items() if key not in (*settled, "preview")]
    usual = [each for each in asked if each.field.required or each.field.key not in _SELDOM][:MOST_SHOWN]
    return render(
        "import_form.html" if cls.command() in ("import table", "import spells") else "form.html",
        visit,
        command=cls.command(),
        help=help_of(cls.command(), world),
        settled=settled,
        offered=offered,
        usual=usual,
        further=[each for each in asked if each not in usual],
        previews="preview" in offered,
        gives_a_file=gives_a_file(cls),
        edits=edits,
        reads=not changes_campaign(cls),
        has_odds=has_odds(cls),
    )


def _systems_form(command: str, settled: Given, visit: RequestContext, world: World) -> str:
    """A system's own form, if it has one. It needs a sheet, so the referee is first asked to choose a character."""
    for system in REGISTRY.systems:
        if template := pages_of(system).forms.get(command):
            if "name" in settled:
                return render(template, visit, sheet=sheet(world, find_own(world, last_of(settled["name"]))))
            living = (each for each in world.records.all(Character) if not each.retired)
            names = [each.name for each in living if command in pages_of(each.magic).forms and spell_list(world, each)]
            return render("choose_character.html", visit, command=command, names=names)
    return ""


def _current_values(cls: type[Command], settled: Given, world: World) -> dict[str, Any]:
    """The current values of whatever a `set` command is to change."""
    subject = next(field for field in fields_of(cls) if field.position == 0)
    if subject.pick == "installed":
        return {subject.key: world.settings.systems}
    if subject.key not in settled:
        return {}
    name = last_of(settled[subject.key])
    if subject.pick == "character":
        character = find_character(world, name)
        values = as_plain(sheet(world, character))
        return {**values, "magic": values["system"], "note": character.note}
    if subject.pick == "book":
        return as_plain(book_view(world, find_book(world, name)))
    if subject.pick == "item":
        item = item_view(world, find_item(world, name))
        return {**as_plain(item), "spell": ", ".join(item.spells) or item.spell}
    if subject.pick == "spell":
        return as_plain(spell_view(world, find_spell(world, name)))
    return {}


def _current_work_values(settled: Given, world: World) -> dict[str, Any]:
    """The values that this work has, or none if the address does not say which work is meant."""
    try:
        work = build(SetWork, settled).work(world)
    except Refusal:
        return {}
    view = work.referee_view(world)

    def counted(days: int, hours: int | None) -> str:
        units, over = divmod(days * DAY, work.unit) if hours is None else (hours, 0)
        return f"{days}d" if over else str(units)

    values = {"length": counted(view.days or 0, view.hours), "done": counted(view.days_worked, view.hours_worked)}
    return values if view.supplies_left is None else {**values, "supplies": view.supplies_left}


def odds(visit: RequestContext, world: World) -> str:
    cls = command_at(visit.request, visit)
    entries = filled_in(cls, visit.request.query_params)
    if any(field.required and field.key not in entries for field in fields_of(cls)):
        return ""
    found = visit.campaign.odds(build(cls, entries), viewer=visit.viewer)
    outcomes = fewer(found.labelled)
    return render(
        "odds.html",
        secret=found.secret,
        notes=[render_html(note, visit, cls.command()) for note in found.notes],
        outcomes=outcomes if len(outcomes) > 1 or (found.notes and "done" not in outcomes) else {},
        risks={name: risk.chance(bool) for name, risk in found.risks.items()},
        spreads={name: summary(spread) for name, spread in found.spreads.items()},
    )


def offered_commands(visit: RequestContext, world: World, among: Iterable[str]) -> dict[str, dict[str, Markup]]:
    """Those commands that this role may give, by task, each with a sentence of help."""
    unused = out_of_play(world)
    tasks = by_task([name for name in among if visit.may_give(name) and name not in unused])
    return {task: {name: help_of(name, world, briefly=True) for name in names} for task, names in tasks.items()}


def aim(visit: RequestContext, world: World) -> str:
    """The form for casting a spell or using an item, with a button for each likely target."""
    actor = find_own(world, visit.name or visit.asked("name"))
    fields = {"name": actor.name} | {key: visit.asked(key) for key in ("item", "spell", "slotted") if visit.asked(key)}
    strangers = (target.name for each in seen_effects(world) for target in each.on if each.spell and not target.id)
    targets = {
        "friends": [name for name in world.store.party() if name != actor.name],
        "strangers": list(dict.fromkeys(strangers))[:MOST_STRANGERS],
        "names": names_for(world, "target"),
    }
    spell = None if "item" in fields else card(world, actor, find_spell(world, visit.asked("spell")))
    return render("aim.html", visit, fields=fields, card=spell, caster=spell and sheet(world, actor), **targets)


def set_out(visit: RequestContext, world: World) -> str:
    """The form for leaving home, with a tick for each thing that could stay, ticked if it stayed last time."""
    named = named_things(world, *THINGS)
    party = players(world) if world.refereeing else [world.character(world.viewer)]
    travellers = {
        each.name: [(address, thing.name, thing.id in each.left) for address, thing in named if thing.owner == each.id]
        for each in party
        if not each.abroad
    }
    return render("set_out.html", visit, travellers=travellers)


ROUTES = [
    page("/form/{command:path}", form, live=False),
    fragment("/odds/{command:path}", odds),
    page("/aim", aim, live=False),
    page("/set-out", set_out, live=False),
]
