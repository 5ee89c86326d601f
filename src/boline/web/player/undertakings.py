"""A form, with its chart, for each long work that can be begun."""

from dataclasses import dataclass
from typing import cast

from boline.commands import command_named
from boline.engine.views.sheet import Sheet
from boline.engine.views.things import BookView
from boline.errors import Refusal
from boline.plugin.fields import Field, build
from boline.web.forms import addresses
from boline.web.player.asking import advice, filled_in, quote
from boline.web.player.frame import books_seen, draw, others, own_sheet
from boline.web.quotes import Given, fields, study
from boline.web.seats import Visit
from boline.web.supplies import supply
from boline.world.world import World

_SETTLED = ("name", "spell", "from")


@dataclass(frozen=True)
class Undertaking:
    """A form for one command, and the part of it that is redrawn as it is filled in."""

    path: str
    command: str
    template: str
    quoting = "quote"

    def form(self, visit: Visit, world: World) -> str:
        mine = own_sheet(world)
        settled = {key: value for key, value in filled_in(visit, self.command).items() if key in _SETTLED}
        book = books_seen(world).get(visit.asked("from"))
        given = self.suggestion(visit, mine, book, {"spell": ""} | settled)
        return draw(
            self.template,
            visit,
            world,
            mine,
            path=self.path,
            command=self.command,
            quoting=f"player/{self.quoting}.html",
            settled=settled,
            given=given,
            book=book,
            receivers=_receivers(mine, book),
            unreadable=book and (book.unread or not all(page.readable for page in book.pages)),
            others=others(world, mine),
            choices={key: field.choices for key, field in self.fields.items()},
            **self.figures(visit, mine, given),
        )

    def preview(self, visit: Visit, world: World) -> str:
        mine = own_sheet(world)
        return draw(self.quoting, visit, world, mine, **self.figures(visit, mine, filled_in(visit, self.command)))

    @property
    def fields(self) -> dict[str, Field]:
        return fields(self.command)

    def suggestion(self, visit: Visit, mine: Sheet, book: BookView | None, settled: Given) -> Given:
        """What the form holds when it opens."""
        return settled

    def figures(self, visit: Visit, mine: Sheet, given: Given) -> dict[str, object]:
        return {"quote": quote(visit, self.command, given)}


class Lesson(Undertaking):
    def suggestion(self, visit: Visit, mine: Sheet, book: BookView | None, settled: Given) -> Given:
        _require(book)
        return settled


class Copying(Undertaking):
    def suggestion(self, visit: Visit, mine: Sheet, book: BookView | None, settled: Given) -> Given:
        pages = [page.spell for page in _require(book).pages] + [str(page.number) for page in _require(book).unread]
        return {**settled, "spells": pages[:1], "into": next(iter(_receivers(mine, book)), "")}


def _receivers(mine: Sheet, source: BookView | None) -> list[str]:
    names = addresses(book.title for book in mine.books)
    return [name for name, book in zip(names, mine.books, strict=True) if book != source]


def _require(book: BookView | None) -> BookView:
    if not book:
        raise Refusal("There is no such book in sight; choose one from your books.")
    return book


@dataclass(frozen=True)
class Labour(Undertaking):
    """A work that uses supplies."""

    title: str
    named: str = ""
    """How what it makes is called, until the player says otherwise."""
    quoting = "labour_quote"

    def suggestion(self, visit: Visit, mine: Sheet, book: BookView | None, settled: Given) -> Given:
        """Supplies that are very likely to be enough, so far as the purse allows."""
        given = dict(settled)
        if self.named:
            given["item"] = self.named.format(given["spell"])
        if "trigger" in self.fields:
            given |= {"on": next(iter(_things(mine)), ""), "trigger": self.fields["trigger"].choices[0]}
        needs = supply(quote(visit, self.command, given).odds, self._in_hand(mine, given), 0)
        return given | {"supplies": min(needs.suggested, mine.purse) if needs else ""}

    def figures(self, visit: Visit, mine: Sheet, given: Given) -> dict[str, object]:
        given = {key: value for key, value in given.items() if value != ""}
        quoted = quote(visit, self.command, given)
        bought = cast("float", getattr(build(command_named(self.command), given), "supplies", 0)) if quoted.odds else 0
        return {
            "quote": quoted,
            "supply": supply(quoted.odds, self._in_hand(mine, given), bought),
            "advice": advice(visit, self.command, given),
            "title": self.title,
            "things": _things(mine),
            "may_use_laboratory": "explosion" in quoted.risks or "material" in self.fields,
        }

    def _in_hand(self, mine: Sheet, given: Given) -> float:
        resumed = [work for work in mine.works if self.command == "resume" and work.spell == given.get("spell")]
        return mine.supplies + sum(work.supplies_left or 0 for work in resumed)


def _things(mine: Sheet) -> list[str]:
    return [*(book.title for book in mine.books), *mine.items]


class Obsession(Undertaking):
    """A Maleficar's study, with every length of it side by side."""

    quoting = "learn_quote"

    def suggestion(self, visit: Visit, mine: Sheet, book: BookView | None, settled: Given) -> Given:
        studies = [work for work in mine.works if not work.downtime and work.spell == settled["spell"]]
        begun = [work.days // 7 for work in studies if work.days]
        given = {**settled, "weeks": begun[0] if begun else self.fields["weeks"].default}
        # Money that has been spent cannot be taken back, so the least that is allowed is the plan as it stands.
        allowed = (each for each in self._spends if quote(visit, self.command, given | {"spend": each}).odds)
        return given | {"spend": next(allowed, self._spends[0])}

    def figures(self, visit: Visit, mine: Sheet, given: Given) -> dict[str, object]:
        return {
            "study": study(given, lambda plan: quote(visit, self.command, plan)),
            "spends": {each: quote(visit, self.command, {**given, "spend": each}) for each in self._spends},
        }

    @property
    def _spends(self) -> tuple[str, ...]:
        return self.fields["spend"].choices


UNDERTAKINGS = (
    Lesson("/study", "study", "study"),
    Copying("/transcribe", "transcribe", "transcribe"),
    Labour("/research", "research", "labour", "Research"),
    Labour("/ritual", "ritual", "labour", "A ritual of"),
    Labour("/talisman", "make talisman", "labour", "A talisman of", "Talisman of {}"),
    Labour("/potion", "make potion", "labour", "A potion of", "Potion of {}"),
    Labour("/curse", "make curse", "labour", "A curse:"),
    Labour("/resume", "resume", "labour", "Resume the work on"),
    Obsession("/learn", "learn", "learn"),
    Obsession("/aid", "aid", "learn"),
)
