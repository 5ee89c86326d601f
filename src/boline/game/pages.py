"""How a system adds its own pages to the web app, and its panel to the printed screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from types import MappingProxyType
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from boline.game.characters.view import Sheet
from boline.game.things.view import BookView
from boline.plugin.odds import Histogram, Odds, Segment, histogram, strip
from boline.world import World

Given = Mapping[str, object]
"""A command's fields as a form holds them, not yet checked."""


@dataclass(frozen=True)
class Quote:
    """An act's odds, or the reason that it has none, ready to be charted."""

    odds: Odds | None = None
    notes: Sequence[str] = ()
    objection: str = ""

    def chance(self, *outcomes: str) -> Fraction:
        return self.odds.outcomes.chance(lambda outcome: outcome in outcomes) if self.odds else Fraction(0)

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.odds.facts if self.odds else {}

    @property
    def segments(self) -> Sequence[Segment]:
        return strip(self.odds.outcomes.chances(), self.odds.labels) if self.odds else ()

    @property
    def risks(self) -> dict[str, Fraction]:
        risks = self.odds.risks if self.odds else {}
        return {name: chance for name, risk in risks.items() if (chance := risk.chance(bool))}

    @property
    def charts(self) -> dict[str, Histogram]:
        return {name: histogram(spread) for name, spread in self.odds.spreads.items()} if self.odds else {}


class Asker(Protocol):
    """The questions that a page can ask. Each answer holds only what the page's reader may know."""

    changes: Mapping[str, str]
    """The house rules in force: give them to a rulebook's `under`."""

    def quote(self, command: str, given: Given) -> Quote: ...

    def advice(self, command: str, given: Given) -> Any:
        """The result of advising on the same act, or None if there is no advice to be had."""


class PlayerAsker(Asker, Protocol):
    planning: bool
    """Whether the form is for an order. If so, the sheet is as it is expected to be when the order begins."""

    @property
    def sheet(self) -> Sheet: ...

    @property
    def books(self) -> Mapping[str, BookView]:
        """The view of each book in sight, by the name that a command would know it by."""

    @property
    def own_books(self) -> Mapping[str, BookView]: ...

    def can(self, command: str, /, **given: object) -> bool:
        """Whether the rules would let the character do this, as far as the player knows."""


A = TypeVar("A", bound=Asker)


@dataclass(frozen=True)
class WebPage(Generic[A]):
    """A page. If it has a command, it is that command's form, and `quoting` is redrawn as the form is filled in."""

    path: str
    template: str
    command: str = ""
    quoting: str = "quote.html"
    tab: str = ""
    """On a phone, a page with a tab is for the system's own casters. One without opens over another page."""
    title: str = ""
    defaults: Given = field(default_factory=dict)
    repeats: bool = False
    """Whether the form for ordering it asks how many times."""

    @property
    def quoted_at(self) -> str:
        return f"{self.path.rstrip('/')}/quote"

    def opening(self, asker: A, given: Given) -> Given:
        """The values that the form starts with. `given` has those that come from its address."""
        return {**self.defaults, **given}

    def figures(self, asker: A, given: Given) -> dict[str, object]:
        """The values that its templates need, while the form holds `given`."""
        if not self.command:
            return {}
        return {"quote": asker.quote(self.command, given), "advice": asker.advice(self.command, given)}


MEMORISE_PAGE: WebPage[PlayerAsker] = WebPage("/memorise", "memorising/page.html", tab="Memorise")
MEMORISE_FORM = MappingProxyType({"memorise": "memorising/form.html"})
"""The `phone` page and the `forms` of any system whose casters memorise."""


class Block(Struct):
    """One table or paragraph of a system's panel on the referee's printed screen."""

    title: str
    rows: Sequence[tuple[str, ...]] = ()
    headings: tuple[str, ...] = ()
    notes: list[str] = []
    numbers: bool = False
    """Whether each row is words and then a number. If not, it is a short label and then the rest."""


class SystemPages:
    """A system's pages. With these defaults, each of the system's commands gets a button and a plain form."""

    phone: Sequence[WebPage[PlayerAsker]] = ()
    calculator: Sequence[WebPage[Asker]] = ()
    """Their paths follow /calculator, which opens at the one whose path is "/"."""
    works_tab = "Works"
    """The name of the page of long works, for characters who learn by this system."""
    readying = ""
    """The command that fills a free slot, which the referee's pages offer for each caster, with `drop`."""
    set_up: tuple[str, ...] = ()
    """The fields of `character add` that this system uses, for the referee's set-up form."""
    forms: Mapping[str, str] = MappingProxyType({})
    """Templates that replace some commands' plain forms. Each sees the `sheet` of the character concerned."""

    def teaches(self, player: PlayerAsker) -> bool:
        """Whether its pages have anything to offer this character, who learns by it."""
        return player.sheet.caster

    def suits(self, command: str, player: PlayerAsker, *, follows: bool, learns: bool) -> bool:
        """Whether to offer one of its commands to a character, who may cast by it (`follows`) or learn by it."""
        return follows and player.sheet.caster

    def acts(self, sheet: Sheet) -> Mapping[str, tuple[str, ...]]:
        """Commands for the referee's page of any character, by heading."""
        return {}

    def panel(self, world: World) -> list[Block]:
        """The system's rules in brief, for the referee's printed screen."""
        return []
