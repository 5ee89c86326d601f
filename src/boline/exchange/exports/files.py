"""A file as a command's answer, and the CSV exports: the ledger, the spells, the base game and the roll tables."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Annotated, TypedDict

from boline.engine.campaign import Campaign, Report
from boline.engine.history import STRUCK, LedgerRow, knowledge_heading, ledger
from boline.engine.long_reply import LongReply, Spool
from boline.game.characters.rules import find_own
from boline.game.spells.rules import SpellTruth, SpellView, seen_spells, spell_view
from boline.game.tables import find_table
from boline.plugin.commands import Answer, Query, about
from boline.text import slug
from boline.world import World
from boline.world.base import HIGHEST_SPELL_LEVEL, SAVES
from boline.world.characters import CLERIC
from boline.world.classes import class_names, class_table
from boline.world.events import Fact

SECRETS = "Referee's copy: holds secrets"

MEDIA_TYPES = {
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "toml": "application/toml",
}

# Text that already starts with apostrophes gets one more, so that the guard can always be taken off again.
_FORMULA = re.compile(r"'*[=+\-@]")
# A CSV writer that writes to this returns each line.
_ECHO = SimpleNamespace(write=str)


class Download(TypedDict):
    """The result of a command that makes a file. The file's content is the reply's text."""

    filename: str
    media_type: str
    secrets: bool


def download(text: str, title: str, extension: str, *, secrets: bool) -> Answer[Download]:
    return long_download([text], title, extension, secrets=secrets).whole()


def long_download(text: Iterable[str], title: str, extension: str, *, secrets: bool) -> LongReply[Download]:
    """A file as a reply. Its name is plain ASCII, so that it is safe in any header and on any disk."""
    stem = slug(title.replace("'s ", " ")).encode("ascii", "ignore").decode().strip("-") or "boline"
    filename = f"{stem}{'-secrets' if secrets else ''}.{extension}"
    return LongReply(text, {"filename": filename, "media_type": MEDIA_TYPES[extension], "secrets": secrets})


def whose_copy(world: World) -> str:
    return SECRETS if world.refereeing else knowledge_heading(world)


def _not_a_formula(cell: Fact) -> Fact:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if not isinstance(cell, str):
        return cell
    return f"'{cell.strip()}" if _FORMULA.match(cell.strip()) else cell.strip()


def spreadsheet(
    title: str, headings: list[str], rows: Iterable[Sequence[Fact]], *, secrets: bool
) -> LongReply[Download]:
    """A CSV file. The notice of secrets is a last heading, as a line above the header would break other programs."""
    headings = [*headings, SECRETS] if secrets else headings
    header = csv.writer(_ECHO, lineterminator="\n").writerow(map(_not_a_formula, headings))
    # Some spreadsheets also split on semicolons, and so would find a formula in the middle of unquoted text.
    writer = csv.writer(_ECHO, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    lines = Spool(
        (writer.writerow([*map(_not_a_formula, row), *[""] * (len(headings) - len(row))]) for row in rows), str
    )
    # Without the mark, Excel reads UTF-8 as the local code page.
    mark = "" if header.isascii() and all(map(str.isascii, lines)) else "\ufeff"
    return long_download(chain([mark + header], lines), title, "csv", secrets=secrets)


class ExportLedger(Report, frozen=True):
    """Export all earnings and spending as CSV."""

    usage = "export ledger [NAME...]"
    example = "export ledger Greta"
    players = True

    name: Annotated[str, about("Only this character's.", pick="character")] = ""

    def report(self, world: World, campaign: Campaign) -> LongReply[Download]:
        whose, coin = find_own(world, self.name) if self.name else None, world.base.coin
        rows = (
            (row.date, row.time, row.character, row.amount, row.balance, coin, _reason(row))
            for row in ledger(world, campaign.journal, whose)
        )
        headings = ["Date", "Time", "Character", "Amount", "Purse", "Coin", "For"]
        title = f"{whose.name if whose else world.settings.title} ledger"
        return spreadsheet(title, headings, rows, secrets=world.refereeing)


def _reason(row: LedgerRow) -> str:
    return f"{STRUCK if row.struck else ''}{row.reason}"


class ExportSpells(Query, frozen=True):
    """Export the catalogue of spells, as CSV that `import spells` reads back."""

    usage = "export spells"
    players = True

    def answer(self, world: World) -> Answer[Download]:
        rows = (_spell_row(spell_view(world, each)) for spell in seen_spells(world) for each in spell.split_by_list())
        headings = ["Name", "List", "Level", "Reverse of", "Range", "Duration", "Description"]
        headings += ["Referee's note"] if world.refereeing else []
        return spreadsheet(f"{world.settings.title} spells", headings, rows, secrets=world.refereeing).whole()


def _spell_row(spell: SpellView) -> list[Fact]:
    first, *others = spell.levels.values()
    # Two bare numbers, like "3, 2", could be taken for a date or a decimal.
    level = ", ".join(f"{name} {level}" for name, level in spell.levels.items()) if others else first
    row: list[Fact] = [spell.name, ", ".join(spell.levels), level]
    row += [spell.reverse_of, spell.range, spell.duration, spell.description]
    return [*row, spell.note, "" if spell.rulebook else "secret"] if isinstance(spell, SpellTruth) else row


class ExportBase(Query, frozen=True):
    """Export each class's saves and slots as CSV, which is also the template for `import base`."""

    usage = "export base"

    def answer(self, world: World) -> Answer[Download]:
        rows: list[list[Fact]] = []
        for name in class_names(world):
            table = class_table(world, name)
            on_list = "" if table.borrows else table.spell_list
            ways = [table.hit_die and f"d{table.hit_die}", table.starting_spells, CLERIC if table.prays else ""]
            for number, level in enumerate(table.levels, 1):
                slots = [*level.slots, *[0] * (HIGHEST_SPELL_LEVEL - len(level.slots))]
                rows.append([name, on_list, number, *(level.saves[save] for save in SAVES), *slots, *ways])
        headings = ["class", "list", "level", *SAVES, *(f"s{level + 1}" for level in range(HIGHEST_SPELL_LEVEL))]
        headings += ["hit die", "starting spells", "casts as"]
        return spreadsheet(f"{world.settings.base} classes", headings, rows, secrets=False).whole()


class ExportTable(Query, frozen=True):
    """Export one roll table, as CSV that `import table` reads back."""

    usage = "export table TABLE..."
    example = "export table Weather"

    table: Annotated[str, about("The table.", pick="table")]

    def answer(self, world: World) -> Answer[Download]:
        table = find_table(world, self.table)
        # A spreadsheet turns 1-5 into a date, and leaves "1 to 5" alone.
        rows = ((row.low if row.low == row.high else row.span, row.text) for row in table.rows)
        title = table.name if table.id else self.table
        return spreadsheet(title, [table.die, "Result"], rows, secrets=True).whole()
