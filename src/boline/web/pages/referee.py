"""The referee's pages: first those for play, with the projector, and then those for setting a campaign up."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice

from markupsafe import Markup
from msgspec import Struct, json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from boline.dice.source import EVERYONE, REFEREE
from boline.engine.history import excerpts, rows_back
from boline.engine.undo import Undo
from boline.errors import Misuse, Refusal
from boline.exchange.calendars import ChangeCalendar, ImportCalendar, keys_of, month_lines
from boline.game.briefing import briefing, inbox, today
from boline.game.characters.commands import AddCharacter
from boline.game.characters.rules import find_character, players
from boline.game.characters.view import CharacterState, Sheet, sheet
from boline.game.choices import names_for
from boline.game.effects.view import effect_view, effects_of, seen_effects
from boline.game.house_rules import house_rules
from boline.game.orders.rules import QueuedAct
from boline.game.orders.view import accounts, with_orders
from boline.game.rulebook import Common
from boline.game.spells.commands import secret_names
from boline.game.spells.rules import spell_view
from boline.game.tables import RollTable, built_in_table, built_in_tables
from boline.game.things.rules import THINGS, named_things, seen_things
from boline.game.things.view import book_view, item_view
from boline.game.works.rules import WorkView
from boline.plugin.rulebook import HouseRule, open_tables
from boline.registry import COMMANDS, REGISTRY, out_of_play, systems_in_play
from boline.text import count, fold, printable, say, squeeze
from boline.web.pages.forms import controls, from_form, help_of, offered_commands
from boline.web.pages.panels import in_effect, queue, rows
from boline.web.pages.rendering import own_commands, page, pages_of, parts_for, render, words_json
from boline.web.server.requests import RequestContext
from boline.web.submissions import json_response, posted, write
from boline.world import Book, Character, Item, World
from boline.world.calendar import rules_of
from boline.world.characters import BY_REFEREE
from boline.world.classes import spell_list
from boline.world.events import EFFECT_ENDED
from boline.world.spells import catalogue, rulebook, spell_called

Context = dict[str, object]

RECENT, MOST_NEWS, SEARCHED = 6, 5, 16
MOST_THINGS, MOST_RUNNING, MOST_FOUND, MOST_LISTED, MOST_QUEUES = 24, 8, 50, 100, 12
ENTRIES_PER_PAGE, LEDGER_ROWS = 25, 50
_ROLES = {"referee": REFEREE, "projector": EVERYONE}


def referee_page(path: str, context: Callable[[RequestContext, World], Context]) -> Route:
    """A live page in the referee's frame. Its template is named after its path."""
    return page(path, lambda visit, world: render_framed(path[1:] or "screen", visit, world, context(visit, world)))


def render_framed(template: str, visit: RequestContext, world: World, context: Context) -> str:
    """Render one of the referee's templates with what its frame needs: the date, the badges, and Undo and Redo."""
    journal, in_play = visit.campaign.journal, tuple(systems_in_play(world))
    frame = {
        "file": visit.campaign.file,
        "today": today(world),
        "usual_system": world.settings.systems[0],
        "in_play": in_play,
        "parts_for": partial(parts_for, in_play),
        "spell_for": lambda name, spell: spell_view(world, spell_called(world, spell), find_character(world, name)),
        "waiting": len(inbox(world)),
        "proposed": sum(not each.approved for each in world.records.all(QueuedAct)),
        "undoable": journal.command(journal.head) if journal.head else "",
        "redoable": journal.command(journal.head + 1) if journal.head < journal.last else "",
    }
    return render(f"referee/{template}.html", visit, here=template, version=visit.version(), **frame, **context)


def paged(found: Sequence[object], skip: int, size: int) -> Context:
    """One page of a list, and where the next pages start. `found` starts at `skip`, and has a row to spare if any."""
    newer, older = max(0, skip - size) if skip else None, skip + size if found[size:] else None
    return {"rows": found[:size], "newer": newer, "older": older}


def _has_words(visit: RequestContext, *texts: str) -> bool:
    """Whether these texts have every word that the page's search box holds."""
    return all(squeeze(word) in squeeze(" ".join(texts)) for word in visit.asked("find").split())


def books_and_items(visit: RequestContext, world: World, holder: Character | None = None) -> Context:
    """Each with its name in a command. The newest come first, and a search finds those that are left off."""
    held = [(name, each) for name, each in named_things(world, *THINGS) if not holder or each.owner == holder.id][::-1]
    books = [(name, each) for name, each in held if isinstance(each, Book) and _is_sought(visit, each)]
    items = [(name, each) for name, each in held if isinstance(each, Item) and _is_sought(visit, each)]
    most, casters = len(held) if holder else MOST_THINGS, [each for each in players(world) if spell_list(world, each)]
    return {
        "books": [(name, book_view(world, book)) for name, book in books[:most]],
        "items": [(name, item_view(world, item)) for name, item in items[:most]],
        "learners": {each.name: parts_for((each.learning,), "book") for each in casters},
        "more_books": len(books[most:]),
        "more_items": len(items[most:]),
    }


def _is_sought(visit: RequestContext, thing: Book | Item) -> bool:
    spells = [page.spell for page in thing.pages] if isinstance(thing, Book) else thing.contents
    return _has_words(visit, thing.name, *spells)


class TimelineBar(Struct):
    """A work's place on the timeline, in percentages of its width."""

    who: str
    work: WorkView
    start: float
    today: float
    end: float


def work_timeline(party: list[CharacterState]) -> list[TimelineBar]:
    """Every work on one scale, with today at the same place in each, and the first to end at the top."""
    works = [(each.name, work, max(0, (work.days or 0) - work.days_worked)) for each in party for work in each.works]
    past = max((work.days_worked for _, work, _ in works), default=0)
    day = 100 / max(1, past + max((left for _, _, left in works), default=0))
    return [
        TimelineBar(name, work, (past - work.days_worked) * day, past * day, (past + left) * day)
        for name, work, left in sorted(works, key=lambda each: each[2])
    ]


def screen(visit: RequestContext, world: World) -> Context:
    night, rules = briefing(world), Common.of(world)
    entries = excerpts(world, last=SEARCHED)[::-1]
    # In a fight, the passing rounds would crowd out the acts. The newest entry stays, since Undo takes it back.
    entries[1:] = [each for each in entries[1:] if {event.kind for event in each.events} != {"time"}][: RECENT - 1]
    return {
        "night": night,
        "stretches": work_timeline(night.glances),
        "has_works": any(system.works for system in systems_in_play(world).values()),
        "entries": entries,
        "lasting": in_effect(visit, world, MOST_RUNNING),
        "readying": {each.name: pages_of(each.system).readying for each in night.glances},
        "lights": {"Torch": rules.torch_turns, "Lantern": rules.lantern_turns},
    }


def projector(visit: RequestContext, world: World) -> str:
    """It holds only what every player knows."""
    entries = excerpts(world, last=SEARCHED)
    # The clock and the effects are on the screen already, and a system's briefing sums up its own bookkeeping.
    bookkeeping = (system.bookkeeping for system in REGISTRY.systems.values())
    untold = REGISTRY.routine.union(["effect", EFFECT_ENDED], *bookkeeping)
    news = [event for entry in entries for event in entry.events if event.kind not in untold][::-1][:MOST_NEWS]
    books = [book_view(world, book) for book in seen_things(world, Book)]
    lasting = in_effect(visit, world, MOST_RUNNING)
    return render("projector.html", visit, night=briefing(world), lasting=lasting, news=news, books=books)


def effects(visit: RequestContext, world: World) -> Context:
    found = seen_effects(world)
    if visit.asked("find"):
        views = ((each, effect_view(world, each)) for each in found)
        found = [each for each, view in views if _has_words(visit, view.name, view.kind, view.by or "", *view.on)]
    return {"running": rows(world, found[:MOST_FOUND]), "more": len(found[MOST_FOUND:])}


def character(visit: RequestContext, world: World) -> Context:
    found = find_character(world, visit.asked("name"))
    entries = excerpts(world, found, last=RECENT)[::-1]
    view, running = sheet(world, found), rows(world, effects_of(world, found))
    context: Context = {"sheet": view, "acts": _acts(world, view), "readying": pages_of(view.system).readying}
    return context | {"entries": entries, "running": running} | books_and_items(visit, world, found)


def _acts(world: World, view: Sheet) -> dict[str, list[str]]:
    """The commands for a character's page, by heading."""
    if view.retired:
        return {"Means": ["earn", "pay", "sell"], "Fortunes": ["retire"]}
    readying = pages_of(view.system).readying
    casting = ["cast", "use", *([readying, "drop"] if readying else [])] if view.caster else ["use"]
    acts = {
        "Magic": list(dict.fromkeys(own_commands(view.system) + casting)),
        "Works": ["spell learn"] if view.caster and view.learning == BY_REFEREE else [],
        "Means": ["earn", "pay", "sell", *(["book buy"] if view.caster else [])],
    }
    for pages in map(pages_of, systems_in_play(world)):
        for heading, commands in pages.acts(view).items():
            acts.setdefault(heading, []).extend(commands)
    return acts | {"Fortunes": ["hurt", "heal", "level-up", "handle", "forget", "retire"]}


def undo(visit: RequestContext, world: World) -> str:
    """Asks before undoing every entry back to the one that was tapped, even those that the journal was not showing."""
    journal, first = visit.campaign.journal, visit.number("entry")
    if not 0 < first <= journal.head:
        raise Refusal(f"There is no such entry to undo; the journal has {count(journal.head, 'entry', 'entries')}.")
    steps = journal.head - first + 1
    entries = excerpts(world, last=min(steps, MOST_LISTED))[::-1]
    if steps > MOST_LISTED:
        entries[-1:] = excerpts(world, last=1, skip=steps - 1)
    warning = Undo(steps).warning(world)
    return render("referee/undo.html", visit, steps=steps, entries=entries, version=visit.version(), warning=warning)


def death(visit: RequestContext, world: World) -> str:
    fallen = find_character(world, visit.asked("name"))
    heirs = [name for name in world.store.party() if name != fallen.name]
    return render("referee/death.html", visit, name=fallen.name, dead=fallen.dead, heirs=heirs)


def orders(visit: RequestContext, world: World) -> Context:
    every, unused = with_orders(world), out_of_play(world)
    shown = [each for each in every if visit.asked("name") in ("", each.name)][:MOST_QUEUES]
    return {
        "queues": [queue(visit, world, each) for each in shown],
        "others": [each.name for each in every if each not in shown],
        "party": [each.name for each in players(world)],
        "accounts": accounts(world),
        "rulings": inbox(world),
        "kinds": [name for name in COMMANDS if name.startswith("order ") and name not in unused],
    }


def _named_character(visit: RequestContext, world: World) -> Character | None:
    return find_character(world, visit.asked("name")) if visit.asked("name") else None


def journal(visit: RequestContext, world: World) -> Context:
    skip, whose = visit.number("skip"), _named_character(visit, world)
    found = excerpts(world, whose, last=ENTRIES_PER_PAGE + 1, skip=skip)[::-1]
    return paged(found, skip, ENTRIES_PER_PAGE) | {"names": names_for(world, "anyone")}


def ledger(visit: RequestContext, world: World) -> Context:
    skip, whose = visit.number("skip"), _named_character(visit, world)
    found = list(islice(rows_back(world, whose), skip, skip + LEDGER_ROWS + 1))
    return paged(found, skip, LEDGER_ROWS) | {"names": names_for(world, "anyone")}


def set_up(visit: RequestContext, world: World) -> Context:
    systems_own = (key for system in systems_in_play(world) for key in pages_of(system).set_up)
    further = ["wis", "purse", "languages", "faith", *systems_own, "role"]
    return {"night": briefing(world), "character": controls(AddCharacter, world), "further": further}


async def add_party(request: Request) -> Response:
    """Add all the characters on the party's form, or none. Each box is named for its field and its row."""
    visit, submission = await posted(request)
    more, rows = submission.fields.pop("more", None), defaultdict[str, dict[str, object]](dict)
    for name, value in submission.fields.items():
        key, _, row = name.rpartition("-")
        rows[row][key] = value
    if not rows:
        raise Misuse("Give at least one character a name and a class.")

    def add_all(visit: RequestContext) -> None:
        for row, fields in rows.items():
            try:
                if not fields.keys() >= {"name", "class"}:
                    raise Misuse("Give this character a name and a class.")
                visit.campaign.do(from_form(AddCharacter, fields), key=submission.key and f"{submission.key} {row}")
            except Refusal as refusal:
                raise Refusal(say("{}: {}", fields.get("name") or f"Row {row}", refusal.message)) from None

    await write(request, add_all)
    return json_response(go=visit.url("/set-up" if more else "/"))


def calendar(visit: RequestContext, world: World) -> Context:
    """A campaign that has just been started for a calendar of its own gets a blank form."""
    rules = rules_of(world.settings.calendar)
    blank = bool(visit.asked("new")) and isinstance(world.settings.calendar, str)
    keys = keys_of(world)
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
    marks = {"your own": stored - {*printed}, "changed": stored & {*printed}, "secret": secret_names(world, every)}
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


def files(visit: RequestContext, world: World) -> Context:
    verbs = ("import", "print", "export")
    groups = {verb: {name: help_of(name, world) for name in COMMANDS if name.startswith(f"{verb} ")} for verb in verbs}
    return {"groups": groups, "party": {each.name: bool(spell_list(world, each)) for each in players(world)}}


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
    token = await write(request, lambda visit: visit.site.revoke(viewer))
    response = json_response(text=f"{whose}'s old link no longer works. Here is a new one.")
    if viewer == REFEREE:
        visit.site.keyring.keep(request, response, token)
    return response


ROUTES = [
    referee_page("/", screen),
    referee_page("/effects", effects),
    referee_page("/party", lambda visit, world: {"night": briefing(world)}),
    referee_page("/character", character),
    referee_page("/orders", orders),
    referee_page("/books", books_and_items),
    referee_page("/journal", journal),
    referee_page("/ledger", ledger),
    referee_page("/commands", lambda visit, world: {"tasks": offered_commands(visit, world, COMMANDS)}),
    page("/undo", undo, live=False),
    page("/death", death, live=False),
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
