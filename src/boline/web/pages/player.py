"""A player's pages: the tabs, the commands worth offering, the systems' own forms, and the forms for queueing orders.

Every chance that they show is an act's own odds.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from msgspec import structs
from starlette.exceptions import HTTPException

from boline.engine.campaign import changes_campaign
from boline.engine.history import entries_back, excerpts, ledger
from boline.engine.strike import waiting_requests
from boline.errors import Refusal
from boline.game.briefing import today
from boline.game.characters.rules import systems_of
from boline.game.characters.view import Sheet, card, sheet
from boline.game.inbox import waiting_acts, wish
from boline.game.names import addresses
from boline.game.orders.plays import UNLIMITED, after_orders
from boline.game.orders.rules import FixedDice, with_guessed_secrets
from boline.game.orders.view import accounts, declined, order_views, with_orders
from boline.game.pages import PlayerAsker, WebPage
from boline.game.spells.rules import SpellView, find_spell, seen_spells, spell_view
from boline.game.things.rules import named_things
from boline.game.things.view import BookView, ItemView, book_view, items_seen
from boline.plugin.commands import Action, Calculation, Command, Query, as_plain
from boline.plugin.fields import build, fields_of
from boline.plugin.odds import Odds
from boline.registry import COMMANDS, REGISTRY, command_named, systems_in_play
from boline.text import ordinal
from boline.web.pages.forms import CalculatorUser, filled_in, offered_commands
from boline.web.pages.panels import in_effect, queue
from boline.web.pages.rendering import fragment, own_commands, page, pages_of, parts_for, render, rulebooks
from boline.web.server.requests import RequestContext
from boline.world import Book, Character, Proposal, World
from boline.world.characters import BY_REFEREE
from boline.world.classes import spell_list
from boline.world.events import EventView
from boline.world.spells import spell_called

_COMMANDS_OF = {name: system.command_modules() for name, system in REGISTRY.systems.items()}
_ON_A_TAB = ("show", "effects", "books", "book show", "items", "spell show", "log", "ledger", "strike")

LATER = "/later"
MOST_NEWS, NEWS_LASTS = 3, 8
_SETTLED = ("spell", "from")
RECENT, SEARCHED, MOST_RUNNING = 3, 8, 200
ENTRIES_PER_PAGE, LEDGER_ROWS, SEARCHED_FOR_ACTS = 15, 20, 100

T = TypeVar("T")

_SYSTEMS_PAGES = [(system, each) for system in REGISTRY.systems for each in pages_of(system).phone]
_QUEUEABLE = [(system, each) for system, each in _SYSTEMS_PAGES if f"order {each.command}" in COMMANDS]
"""The pages whose forms are also served under `LATER`, as orders."""
_OWN_ORDER_FORMS = {
    f"/form/order/{command.replace(' ', '/')}": template
    for system in REGISTRY.systems
    for command, template in pages_of(system).forms.items()
    if f"order {command}" in COMMANDS
}
"""The systems' own forms, by the addresses of the plain ones that they replace."""
_PLANNING_PATHS = {*_OWN_ORDER_FORMS, *(path for _, each in _QUEUEABLE for path in (each.path, each.quoted_at))}


def _has_things(sheet: Sheet) -> object:
    return any(not thing.at_home for thing in sheet.books) or any(not thing.at_home for thing in sheet.holdings)


def _usable(sheet: Sheet, *forms: str) -> bool:
    return any(each.charges != 0 and not each.at_home and (not forms or each.form in forms) for each in sheet.holdings)


_NEEDS: dict[str, Callable[[Sheet], object]] = {
    "abandon": lambda sheet: sheet.works,
    "book read": lambda sheet: any(book.unread for book in sheet.books),
    # A character with a pool may cast from a book, and a caster from a scroll.
    "cast": lambda sheet: sheet.magic.ready or sheet.magic.pool or (sheet.caster and _usable(sheet, "scroll")),
    "depart": lambda sheet: not sheet.abroad,
    "drop": lambda sheet: sheet.prepared,
    "effect end": lambda sheet: any(each.by == sheet.name for each in sheet.in_effect),
    "give": _has_things,
    "interrupt": lambda sheet: any(work.downtime and work.state == "running" for work in sheet.works),
    "morning": lambda sheet: sheet.magic.wanting,
    "pay": lambda sheet: sheet.purse,
    "print cards": lambda sheet: sheet.known,
    "print grimoire": lambda sheet: sheet.known,
    "print handout": lambda sheet: sheet.books,
    "resume": lambda sheet: any(work.state == "interrupted" for work in sheet.works),
    "return": lambda sheet: sheet.abroad,
    "sell": _has_things,
    "spell learn": lambda sheet: sheet.caster and sheet.learning == BY_REFEREE,
    "spell propose": lambda sheet: sheet.caster,
    "split": lambda sheet: sheet.purse,
    "use": _usable,
}
"""What a character must have for a shared command to be offered. Any other command is always offered."""


def is_elsewhere(command: str) -> bool:
    """Whether one of the player's tabs, or the calculator, does what this command does."""
    of_a_system = any(command in each for each in _COMMANDS_OF.values())
    calculates = of_a_system and issubclass(command_named(command), Calculation)
    return calculates or command.startswith("order") or command in (*_ON_A_TAB, "rules", "compare")


class Player(CalculatorUser):
    """A player at a page, who is told only what the character knows."""

    visit: RequestContext
    planning = False

    def __init__(self, visit: RequestContext, world: World) -> None:
        super().__init__(world)
        self.visit = visit
        self.sheet = sheet(world, world.character(world.viewer))
        self.systems = tuple(systems_in_play(world))
        self.out_of_play = REGISTRY.out_of_play(self.systems)

    @cached_property
    def books(self) -> dict[str, BookView]:
        return {name: book_view(self._world, book) for name, book in named_things(self._world, Book)}

    @cached_property
    def declined(self) -> list[EventView]:
        return declined(self._world)

    @property
    def own_books(self) -> dict[str, BookView]:
        return dict(zip(addresses([book.title for book in self.sheet.books]), self.sheet.books, strict=True))

    @property
    def closed(self) -> list[str]:
        """The spells that the character cannot start to learn: those lost for good, and those being worked on."""
        return [*self.sheet.magic.barred, *(work.spell for work in self.sheet.works if not work.by_scholar)]

    @property
    def others(self) -> list[str]:
        return [name for name in self._world.store.party() if name != self.sheet.name]

    @property
    def waiting_acts(self) -> list[tuple[str, Proposal]]:
        """The acts that wait for the referee or for dice, each with a sentence that describes it."""
        character = self._world.character(self._world.viewer)
        return [(wish(self._world, character, each), each) for each in waiting_acts(self._world).values()]

    @property
    def news(self) -> list[EventView]:
        """Refusals, and the ends of long works. They stay on the page until there is more to tell than the time."""
        entries = entries_back(self._world, last=NEWS_LASTS, brief=True, routine=False)
        latest = next((each.events for each in entries if any(event.kind != "time" for event in each.events)), [])
        ends = [event for event in latest if event.kind in ("finished", "failed") and "work" in event.facts]
        return [event for event in latest if event.facts.get("answer") == "no"] + ends[-MOST_NEWS:]

    @cached_property
    def _imagined(self) -> World:
        return with_guessed_secrets(self._world, FixedDice())

    def offers(self, command: str) -> bool:
        """Whether to offer a command now. Advice goes with its act, and a system decides for its own commands."""
        command, mine = command.removeprefix("advise "), self.sheet
        if command in self.out_of_play or (mine.hp <= 0 and changes_campaign(command_named(command))):
            return False
        if command == "book buy":
            return mine.caster and self.can(command)
        if systems := [name for name, commands in _COMMANDS_OF.items() if command in commands]:
            return any(
                pages_of(name).suits(command, self, follows=mine.system == name, learns=mine.learning == name)
                for name in systems
            )
        return command not in _NEEDS or bool(_NEEDS[command](mine))

    def can(self, command: str, /, **given: object) -> bool:
        """Whether the rules allow this act, as far as the player knows. An order may wait for money or for a date."""
        trial = self._imagined.copy(FixedDice())
        if self.planning:
            trial.character(trial.viewer).purse, trial.overrules_dates = UNLIMITED, True
        try:
            cast("Action", build(command_named(command), {"name": self.sheet.name, **given})).play(trial)
        except Refusal:
            return False
        return True

    def draw(self, template: str, /, **context: object) -> str:
        mine, learns_by = self.sheet, self.sheet.learning
        learning, commands = learns_by if pages_of(learns_by).teaches(self) else "", own_commands(mine.system)
        own_pages = [page for page in pages_of(mine.system).phone if page.tab and mine.caster]
        tabs = {"/": "Cast" if mine.caster else "Tonight"} | {page.path: page.tab for page in own_pages}
        if learning or commands or mine.works:
            tabs["/works"] = pages_of(learns_by).works_tab
        elif not self.planning and (self.declined or with_orders(self._world) or accounts(self._world)):
            tabs["/orders"] = "Orders"
        return render(
            template,
            self.visit,
            player=self,
            waiting_requests=waiting_requests(self._world),
            parts_for=partial(parts_for, self.systems),
            in_play=self.systems,
            sheet=mine,
            today=today(self._world),
            rules=rulebooks(self._world),
            tabs=tabs | {"/books": "Books", "/goods": "Goods", "/story": "Story"},
            learning=learning,
            own_pages=own_pages,
            own_commands=commands,
            **context,
        )

    def _odds(self, act: Command) -> Odds:
        return self.visit.campaign.odds(act, viewer=self.visit.viewer)

    def _result(self, question: Command) -> object:
        return self.visit.campaign.do(question, viewer=self.visit.viewer).result


def form(asker: type[Player], system: str, page: WebPage[PlayerAsker], visit: RequestContext, world: World) -> str:
    player = asker(visit, world)
    if page.tab and page not in pages_of(player.sheet.system).phone:
        raise HTTPException(404, f"{visit.name} does not follow {REGISTRY.systems[system].title}.")
    fields = fields_of(command_named(page.command)) if page.command else ()
    settled = {each.key: visit.asked(each.key) for each in fields if each.key in _SETTLED} | {"name": visit.name}
    given = page.opening(player, settled)
    choices = {each.key: each.choices for each in fields}
    figures = page.figures(player, {key: value for key, value in given.items() if value != ""})
    queued_at = visit.url(LATER + page.path, **settled) if (system, page) in _QUEUEABLE else ""
    context = {"form": page, "queued_at": queued_at, "settled": settled, "given": given, "choices": choices}
    return player.draw(page.template, **context, **figures)


def preview(asker: type[Player], page: WebPage[PlayerAsker], visit: RequestContext, world: World) -> str:
    player, given = asker(visit, world), filled_in(command_named(page.command), visit.request.query_params)
    return player.draw(page.quoting, **page.figures(player, given | {"name": visit.name}))


def tonight(visit: RequestContext, world: World) -> str:
    lasting = in_effect(visit, world, MOST_RUNNING)
    # What has just ended is already on the page, and so is the date: the passing of time alone is no news.
    entries = [
        structs.replace(entry, events=[event for event in entry.events if event not in lasting["ended"]])
        for entry in excerpts(world, last=SEARCHED)
    ]
    entries = [entry for entry in entries if any(event.kind != "time" for event in entry.events)][-RECENT:]
    usable = {name: it for name, it in items_seen(world) if it.held and it.charges != 0 and not it.at_home}
    player, caster = Player(visit, world), world.character(world.viewer)
    omens = [line for system in systems_of(world, caster) for line in system.briefing(world)]
    worked = {it.spell: spell_view(world, spell_called(world, it.spell), caster) for it in player.sheet.magic.ready}
    reach = {name: item_spell_views(world, caster, item) for name, item in usable.items()}
    context = {"omens": omens, "entries": entries, "usable": usable, "lasting": lasting, "worked": worked}
    to_learn = spells_to_learn(player, world) if world.solo else {}
    return player.draw("player/cast.html", reach=reach, **context, **to_learn)


def item_spell_views(world: World, user: Character, item: ItemView) -> dict[str, SpellView]:
    """A scroll or a system's own item goes by its user's level. Any other item's level is the referee's secret."""
    by_user = (item.form == "scroll" or item.form in REGISTRY.item_forms) and spell_list(world, user)
    spells = item.spells or filter(None, [item.spell])
    return {name: spell_view(world, spell_called(world, name), user if by_user else None) for name in spells}


def works(visit: RequestContext, world: World) -> str:
    player, orders = Player(visit, world), order_views(world, world.character(world.viewer))
    return player.draw("player/works.html", orders=orders, **spells_to_learn(player, world))


def spells_to_learn(player: Player, world: World) -> dict[str, object]:
    """The spells that the character could learn, from a page or by research."""
    pages = [(name, page) for name, book in player.books.items() for page in book.pages]
    settled = [*player.sheet.known, *player.closed]
    pages = [(name, page) for name, page in pages if page.readable and page.spell not in settled]
    return {"unmastered": pages, "unknown": catalogue(world, but=settled)}


def books(visit: RequestContext, world: World) -> str:
    return Player(visit, world).draw("player/books.html", catalogue=catalogue(world))


def catalogue(world: World, but: list[str] | None = None) -> dict[str, list[str]]:
    """The spells that the player has heard of, by list and level, with the character's own list first."""
    own = spell_list(world, world.character(world.viewer))
    groups: dict[tuple[bool, str, int], list[str]] = {}
    for spell in seen_spells(world):
        if spell.name not in (but or ()):
            on_list = own if own in spell.levels else min(spell.levels)
            groups.setdefault((on_list != own, on_list, spell.levels[on_list]), []).append(spell.name)
    return {f"{name}, {ordinal(level)} level": sorted(spells) for (_, name, level), spells in sorted(groups.items())}


def spell(visit: RequestContext, world: World) -> str:
    asked = card(world, world.character(world.viewer), find_spell(world, visit.asked("spell")))
    return Player(visit, world).draw("player/spell.html", card=asked)


def goods(visit: RequestContext, world: World) -> str:
    rows = list(ledger(world, last=LEDGER_ROWS))
    return Player(visit, world).draw("player/goods.html", items=items_seen(world), ledger=rows)


def story(visit: RequestContext, world: World) -> str:
    back = visit.number("back")
    entries = excerpts(world, last=ENTRIES_PER_PAGE + 1, skip=back * ENTRIES_PER_PAGE)
    shown, has_earlier = entries[-ENTRIES_PER_PAGE:], len(entries) > ENTRIES_PER_PAGE
    return Player(visit, world).draw("player/story.html", entries=shown, back=back, has_earlier=has_earlier)


def more(visit: RequestContext, world: World) -> str:
    player = Player(visit, world)
    offers = [name for name in COMMANDS if visit.may_give(name) and not is_elsewhere(name) and player.offers(name)]
    return player.draw("player/more.html", tasks=offered_commands(visit, world, offers))


def take_back(visit: RequestContext, world: World) -> str:
    acts = [entry for entry in excerpts(world, last=SEARCHED_FOR_ACTS) if entry.back]
    return Player(visit, world).draw("player/take_back.html", entries=acts[-RECENT:])


@dataclass(frozen=True)
class PlanningContext(RequestContext):
    """A request for the planning pages, whose links and forms queue an order wherever they can."""

    def url(self, path: str = "/", /, **query: object) -> str:
        return super().url(LATER + path if path in _PLANNING_PATHS else path, **query)

    def command_url(self, verb: str, command: str, /, **query: object) -> str:
        return super().command_url(verb, f"order {command}" if f"order {command}" in COMMANDS else command, **query)


class Planner(Player):
    """A player who is adding an order, and so is shown the world as it should be when that order's turn comes."""

    planning = True

    def __init__(self, visit: RequestContext, world: World, *, lucky: bool = True) -> None:
        planning = PlanningContext(visit.request, visit.viewer, visit.name, visit.borrowed)
        self.later = after_orders(world, lucky=lucky)
        super().__init__(planning, self.later)
        self._today = visit, world

    @cached_property
    def unlucky(self) -> "Planner":
        """The planner for a world in which every save fails, for an order that is a fallback."""
        return Planner(*self._today, lucky=False)

    def _either_way(self, ask: Callable[[World], T]) -> T:
        try:
            return ask(self.later.copy(FixedDice()))
        except Refusal as refusal:
            with suppress(Refusal):
                return ask(self.unlucky.later.copy(FixedDice()))
            raise refusal

    def _odds(self, act: Command) -> Odds:
        assert isinstance(act, Action)
        return self._either_way(act.odds)

    def _result(self, question: Command) -> Any:
        assert isinstance(question, Query)
        return as_plain(self._either_way(question.answer).result)


def orders(visit: RequestContext, world: World) -> str:
    queued = queue(visit, world, world.character(world.viewer))
    return Player(visit, world).draw("player/orders.html", queued=queued, accounts=accounts(world))


def add_order(visit: RequestContext, world: World) -> str:
    planner = Planner(visit, world)
    system = REGISTRY.system(planner.sheet.system)
    further = [name for name in system.orders if name in system.tasks.get("casting", ()) and planner.sheet.caster]
    # A page that an earlier order studies may still need research.
    to_learn = spells_to_learn(planner.unlucky, planner.unlucky.later)
    return planner.draw("player/add_order.html", further=further, **to_learn)


def own_order_form(template: str, visit: RequestContext, world: World) -> str:
    planner = Planner(visit, world)
    return render(template, planner.visit, sheet=planner.sheet, planning=True)


ROUTES = [
    page("/", tonight),
    page("/works", works),
    page("/books", books),
    page("/spell", spell),
    page("/goods", goods),
    page("/story", story),
    page("/take-back", take_back, live=False),
    page("/more", more),
    page("/orders", orders),
    page(f"{LATER}/", add_order, live=False),
    *(page(LATER + each.path, partial(form, Planner, system, each), live=False) for system, each in _QUEUEABLE),
    *(page(LATER + path, partial(own_order_form, each), live=False) for path, each in _OWN_ORDER_FORMS.items()),
    *(fragment(LATER + each.quoted_at, partial(preview, Planner, each)) for _, each in _QUEUEABLE),
    *(page(each.path, partial(form, Player, system, each), live=bool(each.tab)) for system, each in _SYSTEMS_PAGES),
    *(fragment(each.quoted_at, partial(preview, Player, each)) for _, each in _SYSTEMS_PAGES if each.command),
]
