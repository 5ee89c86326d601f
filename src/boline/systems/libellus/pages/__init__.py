"""The web pages of the Libellus, and its panel on the referee's printed screen."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from typing import get_args

from boline.errors import Refusal
from boline.game.characters.view import Sheet
from boline.game.pages import MEMORISE_FORM, MEMORISE_PAGE, A, Block, Given, PlayerAsker, Quote, SystemPages, WebPage
from boline.game.rulebook import Common
from boline.plugin.odds import Histogram, axis_for, histogram
from boline.systems.libellus.facilities import Trade
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import ROW_TITLES, Activity
from boline.text import count, printed_bonus
from boline.world import World
from boline.world.money import as_number, hundredths


@dataclass(frozen=True)
class SuppliesChart:
    rows: list[tuple[str, Histogram, Fraction]]
    """For each row that the work may be: a title, its lengths, and the chance that the supplies are enough."""
    days: int
    """How long the supplies last."""
    prices: list[float]
    """For each column of the charts, the supplies that must be bought to last that long."""
    stop: int
    """The last column that is paid for."""


def supplies_chart(quote: Quote) -> SuppliesChart | None:
    """None for a work that uses no supplies."""
    if not quote.odds or not quote.facts.get("daily_cost"):
        return None
    spreads, daily_cost, stock = quote.odds.spreads, *(hundredths(quote.facts[key]) for key in ("daily_cost", "stock"))
    first = "If the copy is sound" if "days if faulty" in spreads else "It may take"
    rows = [(first, spreads["days"], quote.chance("enough"))]
    if "days if faulty" in spreads:
        rows.append(("If it is faulty", spreads["days if faulty"], quote.facts["enough_if_faulty"]))
    in_hand, days = hundredths(quote.facts["carried"]), stock // daily_cost
    axis = axis_for(*(lengths for _, lengths, _ in rows))
    ends = [values[-1] for values in axis]
    return SuppliesChart(
        rows=[(title, histogram(lengths, axis, days), enough) for title, lengths, enough in rows],
        days=days,
        prices=[as_number(max(0, end * daily_cost - in_hand)) for end in ends],
        stop=max(0, bisect_right(ends, days) - 1),
    )


class StudyPage(WebPage[PlayerAsker]):
    def opening(self, asker: PlayerAsker, given: Given) -> Given:
        if given["from"] not in asker.books:
            raise Refusal("There is no such book in sight; choose one from your books.")
        return given


class CopyingPage(StudyPage):
    def opening(self, asker: PlayerAsker, given: Given) -> Given:
        if not given["from"]:
            prayers = [name for name in asker.sheet.known if asker.can(self.command, spells=name)]
            if not prayers:
                raise Refusal("There is no prayer to write down; choose a book to copy from.")
            return {**given, "spells": prayers[:1], "prayers": prayers}
        source = asker.books[str(super().opening(asker, given)["from"])]
        pages = [page.spell for page in source.pages] + [str(page.number) for page in source.unread]
        into = next((name for name, book in asker.own_books.items() if book != source), "")
        return {**given, "spells": pages[:1], "into": into}

    def figures(self, asker: PlayerAsker, given: Given) -> dict[str, object]:
        """The prayers on offer are for the form, and are not a field of the command."""
        return super().figures(asker, {key: value for key, value in given.items() if key != "prayers"})


@dataclass(frozen=True)
class SuppliesPage(WebPage[A]):
    quoting: str = "libellus/work_quote.html"

    def figures(self, asker: A, given: Given) -> dict[str, object]:
        quote = asker.quote(self.command, given)
        return {"quote": quote, "supplies": supplies_chart(quote), "advice": asker.advice(self.command, given)}


@dataclass(frozen=True)
class WorkPage(SuppliesPage[PlayerAsker]):
    named: str = ""
    """The default name of the thing that it makes, with {} for the spell."""

    def opening(self, asker: PlayerAsker, given: Given) -> Given:
        """Start with the advised supplies, as far as the purse allows. An order buys them by itself."""
        given = super().opening(asker, {**given, "item": self.named.format(given["spell"])} if self.named else given)
        advice = None if asker.planning else asker.advice(self.command, given)
        return {**given, "supplies": min(advice["supplies"], asker.sheet.purse) if advice else ""}


class CursePage(WorkPage):
    def opening(self, asker: PlayerAsker, given: Given) -> Given:
        return super().opening(asker, {**given, "on": next(iter([*asker.own_books, *asker.sheet.items]), "")})


_WORK, _CALCULATOR = "libellus/work.html", "libellus/calculator.html"
_MOST_TRIED = 200
_EXAMPLE_RESEARCH = {"level": 3, "spell_level": 2, "supplies": 720}
_EXAMPLE_POTION = {**_EXAMPLE_RESEARCH, "activity": "potion", "supplies": 500}
_WORKS = ("research", "transcribe", "ritual", "make talisman", "make potion", "make curse", "make holy-water")


class LibellusPages(SystemPages):
    phone = (
        MEMORISE_PAGE,
        StudyPage("/study", "libellus/study.html", "study"),
        CopyingPage("/transcribe", "libellus/transcribe.html", "transcribe"),
        WorkPage("/research", _WORK, "research", title="Research"),
        WorkPage("/ritual", _WORK, "ritual", title="A ritual of", repeats=True),
        WorkPage("/talisman", _WORK, "make talisman", title="A talisman of", named="Talisman of {}", repeats=True),
        WorkPage("/potion", _WORK, "make potion", title="A potion of", named="Potion of {}", repeats=True),
        CursePage("/curse", _WORK, "make curse", title="A curse:", defaults={"trigger": "thief"}, repeats=True),
        WorkPage("/resume", _WORK, "resume", title="Resume the work on"),
    )
    calculator = (
        SuppliesPage("/research", _CALCULATOR, "try research", tab="Research", defaults=_EXAMPLE_RESEARCH),
        SuppliesPage("/crafts", _CALCULATOR, "try work", tab="Crafts", defaults=_EXAMPLE_POTION),
    )
    readying = "memorise"
    set_up = ("library", "laboratory")
    forms = MEMORISE_FORM

    def teaches(self, player: PlayerAsker) -> bool:
        return player.sheet.caster or LibellusRules.under(player.changes).lay_rituals

    def suits(self, command: str, player: PlayerAsker, *, follows: bool, learns: bool) -> bool:
        sheet, books = player.sheet, player.books.values()
        idle = not any(work.downtime and not work.by_scholar for work in sheet.works)
        match command:
            case "memorise":
                return follows and bool(sheet.magic.slots and sheet.known)
            case "study":
                standings = (page.standing for book in books for page in book.pages)
                return learns and self.teaches(player) and "unstudied" in standings
            case "transcribe":
                copies = bool(sheet.books) and len(books) > 1 and (idle or _can_delegate(player))
                return learns and sheet.caster and (copies or player.can(command, all=True))
            case "research":
                return learns and sheet.caster and idle and bool(sheet.books and (sheet.purse or sheet.supplies))
            case "ritual" | "make talisman" | "make potion" | "make curse":
                bearer = {"on": "A new tablet", "trigger": "threshold"} if command == "make curse" else {}
                # An order buys its own supplies.
                means = {} if player.planning else {"supplies": sheet.purse}
                return learns and any(player.can(command, spell=spell, **bearer, **means) for spell in sheet.known)
            case "hire" | "dismiss":
                return any(player.can(command, trade=trade) for trade in get_args(Trade))
            case "buy":
                return player.can(command, facility="library", value=1)
            case "curse send":
                return any(each.form == "poppet" for each in sheet.holdings)
            case "share":
                return bool(sheet.library or sheet.laboratory)
        return player.can(command)

    def acts(self, sheet: Sheet) -> Mapping[str, tuple[str, ...]]:
        learns = sheet.learning == "libellus"
        return {
            "Magic": ("study",) if learns else (),
            "Works": (_WORKS if sheet.caster else ("ritual",)) if learns else (),
            "Means": ("buy", "loot", "share", "hire", "dismiss"),
        }

    def panel(self, world: World) -> list[Block]:
        rules, coin = LibellusRules.of(world), world.base.coin
        return [_works(rules, coin), _laboratory(rules, coin), _retainers(rules, coin), _books(world, rules, coin)]


def _can_delegate(player: PlayerAsker) -> bool:
    """Whether a scholar could copy anything. If there is none to dismiss, no book need be tried."""
    pairs = islice(product(player.books, player.own_books), _MOST_TRIED)
    tries = (player.can("transcribe", scholar=True, all=True, into=into, **{"from": book}) for book, into in pairs)
    return player.can("dismiss", trade="scholar") and any(tries)


def _works(rules: LibellusRules, coin: str) -> Block:
    rows = []
    for name, title in ROW_TITLES.items():
        row, activity = rules.row(name), Activity.of(rules, name)
        cost, facility = f"{row.cost:,}" if activity.daily_cost else "–", f"{row.facility:,}" if row.facility else "–"
        rows.append((title.capitalize(), f"{row.dice} {activity.unit}s", cost, facility, row.fate))
    notes = [
        f"Length: the dice less INT or WIS (at least {rules.least_roll}), × SL. "
        f"An inadequate library or laboratory {rules.shortfall}. {rules.secrecy}.",
        f"Each stop adds {count(rules.interruption_days, 'day')} per SL. "
        f"A day holds {count(rules.working_day, 'hour')} of copying.",
        f"A work that fails brings a curse {rules.curse_chance}% of the time.",
        *(["Those who cast no spells may attempt rituals."] if rules.lay_rituals else []),
    ]
    headings = ("Work or research", "Dice", f"{coin} a day", "Facility per SL", "If stopped")
    return Block("Time and cost", rows, headings, notes)


def _laboratory(rules: LibellusRules, coin: str) -> Block:
    save = rules.laboratory
    fates = {"Saved": save.saved, "Failed": save.failed, rules.explosions: save.explosion}
    rows = [(fate, f"loses {dice} × {rules.laboratory_wear:,} {coin}") for fate, dice in fates.items()]
    blast = f"All present take {save.blast}, or {save.blast_if_saved}% on a save against breath."
    return Block("Laboratory: a save at each use", rows, notes=[f"In an explosion the work {rules.spoiling}. {blast}"])


def _retainers(rules: LibellusRules, coin: str) -> Block:
    period = f"{coin} for {count(rules.wages.days, 'day')}"
    rows = [
        ("Scholar", f"{rules.wages.scholar:,} {period}", f"saves {rules.scholar_help}"),
        ("Alchemist", f"{rules.wages.alchemist:,} {period}", f"saves {rules.alchemist_help}"),
    ]
    return Block("Retainers", rows, notes=[f"Help never brings a work below {count(rules.help_leaves, 'day')} per SL."])


def _books(world: World, rules: LibellusRules, coin: str) -> Block:
    rest, a_level = count(Common.of(world).rest_hours, "hour"), count(rules.memorising.hours_per_level, "hour")
    study, familiar = count(rules.study.hours_per_level, "hour"), printed_bonus(rules.study.bonus)
    fee, water = rules.works.transcription.cost, rules.holy_water
    error, translating = rules.scholar.error, rules.scholar.translation_error
    rows = [
        ("Memorising", f"after {rest} of rest; {a_level} a level of the highest slot filled"),
        ("Study", f"{study} per SL and a secret save, once a page; {familiar} if known or taught"),
        ("Copying", f"{fee:,} {coin} per SL; each copying spoils {rules.copy_fault}% of pages"),
        ("By a scholar", f"Another {error}%, or {translating}% translating, rolled at the first casting"),
        ("Holy water", f"{count(water.hours, 'hour')}, {water.cost:,} {coin} and a Bless; a Catholic, on a Sunday"),
    ]
    return Block("Books and prayers", rows)


PAGES = LibellusPages()
