"""The referee's pages for setting up: the party, the calendar, house rules, spells, tables, files and links."""

import os
import re
from collections import defaultdict
from functools import lru_cache

from markupsafe import Markup
from msgspec import json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from boline.dice.source import EVERYONE, REFEREE
from boline.errors import Misuse, Refusal
from boline.exchange.calendars.commands import ChangeCalendar, ImportCalendar, month_lines
from boline.exchange.calendars.formats import keys_of
from boline.game.briefing import briefing
from boline.game.characters.commands import AddCharacter
from boline.game.characters.rules import find_character, players
from boline.game.house_rules import house_rules
from boline.game.spells.commands import secret_names
from boline.game.spells.rules import spell_view
from boline.game.tables import RollTable, built_in_table, built_in_tables
from boline.plugin.rulebook import HouseRule, open_tables
from boline.plugin.system import systems_in_play
from boline.registry import COMMANDS, REGISTRY, command_named
from boline.text import fold, printable, say, squeeze
from boline.web.pages.acts import text_response
from boline.web.pages.forms import controls, from_form, help_of
from boline.web.pages.referee.screen import MOST_FOUND, Context, paged, referee_page
from boline.web.pages.rendering import pages_of, words_json
from boline.web.server.requests import RequestContext, context_of
from boline.web.server.submissions import json_response, posted
from boline.world import World
from boline.world.calendar import DAY, rules_of
from boline.world.classes import spell_list
from boline.world.spells import catalogue, rulebook

_ROLES = {"referee": REFEREE, "projector": EVERYONE}


def set_up(visit: RequestContext, world: World) -> Context:
    systems_own = (key for system in systems_in_play(world) for key in pages_of(system).set_up)
    return {
        "night": briefing(world),
        "character": controls(AddCharacter, world),
        "further": ["wis", "purse", "languages", "faith", *systems_own, "role"],
    }


async def add_party(request: Request) -> Response:
    """Add all the characters on the party's form, or none. Each box is named for its field and its row."""
    visit, submission = await posted(request)
    more, rows = submission.fields.pop("more", None), defaultdict[str, dict[str, object]](dict)
    for name, value in submission.fields.items():
        key, _, row = name.rpartition("-")
        rows[row][key] = value
    if not rows:
        raise Misuse("Give at least one character a name and a class.")

    def add_all() -> None:
        campaign = context_of(request).campaign
        for row, fields in rows.items():
            try:
                if not fields.keys() >= {"name", "class"}:
                    raise Misuse("Give this character a name and a class.")
                campaign.do(from_form(AddCharacter, fields), key=submission.key and f"{submission.key} {row}")
            except Refusal as refusal:
                raise Refusal(say("{}: {}", fields.get("name") or f"Row {row}", refusal.message)) from None

    request.state.visit = visit
    await visit.site.jobs.write(visit.campaign, add_all)
    visit.site.changes.announce()
    return json_response({"ok": True, "go": visit.url("/set-up" if more else "/")})


def calendar(visit: RequestContext, world: World) -> Context:
    """A campaign that has just been started for a calendar of its own gets a blank form."""
    rules = rules_of(world.settings.calendar)
    blank = bool(visit.asked("new")) and isinstance(world.settings.calendar, str)
    keys = keys_of(rules, world.now // DAY)
    present = {key: keys.get(key) for key in ("name", "era", "weekdays")}
    present |= {"months": month_lines(rules.months), "leap_every": rules.leap_every, "leap_from": keys.get("leap-from")}
    if isinstance(world.settings.calendar, str):
        del present["name"]  # once it is edited, it is no longer the built-in calendar
    date = {"date": visit.asked("date")} if blank else {}
    typed, upload = controls(ChangeCalendar, world, date if blank else present), controls(ImportCalendar, world, date)
    return {"blank": blank, "sunday": rules.sunday, "typed": typed, "upload": upload}


def _words_like(word: str) -> re.Pattern[str]:
    """Finds a word with any ending, and the words that the systems say are alike."""
    groups = (group for words in json.decode(words_json()).values() for group in words.get("alike", ()))
    alike = (rf"\b{re.escape(stem)}" for group in groups if word.startswith(tuple(group)) for stem in group)
    return re.compile("|".join([re.escape(re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word)), *alike]))


def rules(visit: RequestContext, world: World) -> Context:
    wanted = [_words_like(word) for word in fold(visit.asked("find")).split()]
    only_changed, every = visit.asked("changed"), house_rules(world)
    # By system, and then by group, with the rules that are in no group first.
    books: dict[str, dict[str, list[HouseRule]]] = {}
    for rule in every:
        text = fold(f"{rule.name} {rule.system} {rule.group} {rule.label}")
        if all(word.search(text) for word in wanted) and (rule.changed or not only_changed):
            book, group = rule.dotted[0], ".".join(rule.dotted[:-1])
            books.setdefault(book, {book: []}).setdefault(group, []).append(rule)
    changed = [rule.name for rule in every if rule.changed]
    tables = {table.name: table for _, rulebook in REGISTRY.rulebooks() for table in open_tables(rulebook)}
    return {"books": books, "changed": changed, "narrowed": bool(wanted or only_changed), "tables": tables}


def spells(visit: RequestContext, world: World) -> Context:
    every, printed = sorted(catalogue(world), key=lambda spell: fold(spell.name)), rulebook(world.settings.base)
    stored = {spell.name for spell in every if spell.id}
    marks = {"house's own": stored - {*printed}, "changed": stored & {*printed}, "secret": secret_names(world, every)}
    on_list, level, skip, found = visit.asked("list"), visit.number("level"), visit.number("skip"), []
    for spell in every:
        is_listed = any(on_list in ("", name) and level in (0, its) for name, its in spell.levels.items())
        is_marked = spell.name in marks.get(visit.asked("mark"), [spell.name])
        if is_listed and is_marked and _has_words(visit, spell.name, spell.description, spell.note):
            found.append(spell_view(world, spell, on_list=on_list))
    lists = sorted({name for spell in every for name in spell.levels})
    return paged(found[skip:], skip, MOST_FOUND) | {"total": len(found), "marks": marks, "lists": lists}


def tables(visit: RequestContext, world: World) -> Context:
    listed = [(table.name, table) for table in world.records.all(RollTable)]
    listed += [(name, built_in_table(world, name)) for name in built_in_tables(world)]
    found = [(name, each) for name, each in listed if _has_words(visit, each.name, *(row.text for row in each.rows))]
    return {"tables": found, "replaced": world.settings.replaced, "taken": [name for name, _ in listed]}


def _has_words(visit: RequestContext, *texts: str) -> bool:
    return all(squeeze(word) in squeeze(" ".join(texts)) for word in visit.asked("find").split())


def files(visit: RequestContext, world: World) -> Context:
    def starting(word: str) -> dict[str, str]:
        return {name: help_of(command_named(name), world) for name in COMMANDS if name.startswith(f"{word} ")}

    groups = {word: starting(word) for word in ("import", "print", "export")}
    party = {character.name: bool(spell_list(world, character)) for character in players(world)}
    return {"groups": groups, "party": party}


@lru_cache(maxsize=256)
def qr_code(link: str) -> Markup:
    import segno

    # Dark on white whatever the theme: many cameras read nothing else.
    return Markup(segno.make_qr(link, error="M").svg_inline(omitsize=True, light="#fff", title="QR code"))


def links(visit: RequestContext, world: World) -> Context:
    filename = printable(os.path.basename(visit.campaign.file.path))
    return {"qr_code": qr_code, "filename": filename, **visit.site.links()}


async def revoke(request: Request) -> Response:
    visit, submission = await posted(request)
    match submission.fields:
        case {"name": [str(name)]}:
            with visit.campaign.reading() as world:
                character = find_character(world, name)
            viewer, whose = character.id, character.name
        case {"role": [str(role)]} if role in _ROLES:
            viewer, whose = _ROLES[role], f"The {role}"
        case _:
            raise Misuse("Say whose link to revoke.")
    token = await visit.site.jobs.write(visit.campaign, lambda: context_of(request).site.revoke(viewer))
    response = text_response(f"{whose}'s old link no longer works. Here is a new one.")
    if viewer == REFEREE:
        visit.site.keyring.keep(request, response, token)
    return response


ROUTES = [
    referee_page("/set-up", set_up),
    Route("/set-up", add_party, methods=["POST"]),
    referee_page("/calendar", calendar),
    referee_page("/rules", rules),
    referee_page("/spells", spells),
    referee_page("/tables", tables),
    referee_page("/files", files),
    referee_page("/links", links),
    Route("/links/revoke", revoke, methods=["POST"]),
]
