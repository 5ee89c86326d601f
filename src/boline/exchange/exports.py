"""Files for other programs: spreadsheets as CSV, and the chronicle and the sheets as Markdown.

Each is built from views, so it holds only what its viewer knows, and is escaped so that people's words stay words.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from types import SimpleNamespace
from typing import Annotated

from msgspec import field

from boline.dice.source import EVERYONE
from boline.engine import history
from boline.engine.history import HEADINGS, STRUCK, Party, Pooled, Since, Until, reach_of, span_of
from boline.engine.reply import SECRETS, Download, JournalCommand, LongReply, Report, Spool, download, long_download
from boline.errors import Refusal
from boline.game.characters.rules import find_own, players
from boline.game.characters.view import Sheet, known_lines, sheet, sheet_lines
from boline.game.spells.rules import SpellTruth, SpellView, seen_spells, spell_view
from boline.game.tables import find_table
from boline.plugin.commands import Answer, Query, about
from boline.text import say
from boline.world import Character, World, calendar
from boline.world.base import HIGHEST_SPELL_LEVEL, SAVES
from boline.world.characters import CLERIC
from boline.world.classes import class_names, class_table
from boline.world.events import EventView, Fact
from boline.world.spells import spell_called

# Text that already starts with apostrophes gets one more, so that the guard can always be taken off again.
_FORMULA = re.compile(r"'*[=+\-@]")
# A CSV writer that writes to this returns each line.
_ECHO = SimpleNamespace(write=str)

# Every dialect honours these backslashes. The other marks need entities: they are HTML, bare links, a blog's
# templates, or Obsidian's mathematics, comments, highlights and block names.
_BACKSLASHED = re.compile(r"[\\`*_\[\]#]|^[-+]|(?<=www)\.", re.IGNORECASE)
_AS_ENTITY = re.compile(r"[&<>{}|~$^@]|%(?=%)|=(?==)|:(?=//|:)|^[=:]")
_MARKS = re.compile(f"(?P<plain>{_BACKSLASHED.pattern})|{_AS_ENTITY.pattern}", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def whose_copy(world: World) -> str:
    return SECRETS if world.refereeing else history.knowledge_heading(world)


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
    lines = Spool(writer.writerow([*map(_not_a_formula, row), *[""] * (len(headings) - len(row))]) for row in rows)
    # Without the mark, Excel reads UTF-8 as the local code page.
    mark = "" if header.isascii() and all(map(str.isascii, lines)) else "\ufeff"
    return long_download(chain([mark + header], lines), title, "csv", secrets=secrets)


class ExportLedger(Report, frozen=True):
    """Export all earnings and spending as CSV."""

    usage = "export ledger [NAME...]"
    example = "export ledger Greta"
    players = True

    name: Annotated[str, about("Only this character's.", pick="character")] = ""

    def report(self, world: World) -> LongReply[Download]:
        whose, coin = find_own(world, self.name) if self.name else None, world.base.coin
        entries = ((row, f"{STRUCK if row.struck else ''}{row.reason}") for row in history.ledger(world, whose))
        rows = ((row.date, row.time, row.character, row.amount, row.balance, coin, reason) for row, reason in entries)
        headings = ["Date", "Time", "Character", "Amount", "Purse", "Coin", "For"]
        title = f"{whose.name if whose else world.settings.title} ledger"
        return spreadsheet(title, headings, rows, secrets=world.refereeing)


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


def escaped(line: str) -> str:
    """One line that will read as it was written, and start no link, heading, list or tag."""
    text = _MARKS.sub(lambda mark: f"\\{mark[0]}" if mark["plain"] else f"&#{ord(mark[0])};", " ".join(line.split()))
    return _LIST_NUMBER.sub(r"\1\\\2", text)


def bullet(text: str, lead: str = "") -> str:
    """A list item that keeps its line breaks. `lead` is Boline's own Markdown."""
    lines = [escaped(line) for line in text.split("\n") if line.strip()]
    return f"- {lead}" + "  \n  ".join(lines)


def outline(lines: list[str], heading: str) -> list[str]:
    """Indented plain text as sections of nested lists."""
    blocks, depth = [], 0
    for line in filter(str.strip, lines):
        indent = (len(line) - len(line.lstrip(" "))) // 2
        depth = min(indent, depth + 1)
        blocks += ["  " * (depth - 1) + bullet(line)] if depth else ["", f"{heading} {escaped(line)}", ""]
    return blocks


def document(title: str, notice: str, lines: Iterable[str]) -> Iterator[str]:
    """A whole document in pieces, with no two blank lines together and none at the end."""
    yield f"# {escaped(title)}\n\n> **{escaped(notice)}.**\n"
    for previous, line in pairwise(chain([""], lines)):
        if line:
            yield f"{line}\n" if previous else f"\n{line}\n"


class ExportChronicle(Report, frozen=True):
    """Export the campaign's story, day by day, as Markdown."""

    usage = "export chronicle"
    example = "export chronicle --party"
    players = True

    since: Since = field(default="", name="from")
    until: Until = field(default="", name="to")
    party: Party = False
    pooled: Pooled = False

    def report(self, world: World) -> LongReply[Download]:
        since, until = span_of(world, self.since, self.until)
        reach = reach_of(self.party, self.pooled)
        lines = _chronicle_lines(world, history.story(world, since, until, reach))
        title = world.settings.title
        text = document(title, HEADINGS.get(reach) or whose_copy(world), lines)
        return long_download(text, f"{title} chronicle", "md", secrets=world.refereeing and reach != "party")


def _chronicle_lines(world: World, events: Iterable[EventView]) -> Iterator[str]:
    rules, last_month = calendar.rules_of(world.settings.calendar), ""
    for date, of_the_day in groupby(events, lambda event: event.date):
        day = rules.read(date)
        if (month := rules.month_and_year(day)) != last_month:
            yield from ("", f"## {escaped(month)}")
            last_month = month
        yield from ("", f"### {escaped(rules.in_words(day))}", "")
        for each in of_the_day:
            marks = ("**Struck:** " if each.struck else "") + ("**Secret:** " if each.secret else "")
            yield bullet(each.text, f"*{each.time}* {marks}")
    if not last_month:
        yield "Nothing to tell."


class ExportSheet(JournalCommand, frozen=True):
    """Export a character's sheet, or the whole party's, as Markdown."""

    usage = "export sheet [NAME...]"
    example = "export sheet Greta"
    players = True

    name: Annotated[str, about("The character. By default, the party or your own.", pick="character")] = ""
    party: Annotated[bool, about("Only stats and rulebook spells, which are safe to post.", referee=True)] = False
    pooled: Pooled = False

    def recall(self, world: World) -> Answer[Download]:
        reach, sheets = reach_of(self.party, self.pooled), []
        for character in self._characters(world):
            known = world.seen_by(character.id if reach else world.viewer)
            sheets.append(sheet(known, known.character(character.id)))
        alone = len(sheets) == 1
        lines = [escaped(f"{world.settings.title}: {world.date_and_time()}.")]
        for view in sheets:
            lines += [] if alone else ["", f"## {escaped(view.name)}"]
            lines += _sheet_lines(world, view, "##" if alone else "###", to_post=reach == "party")
        title = sheets[0].name if alone else world.settings.title
        text = "".join(document(title, HEADINGS.get(reach) or whose_copy(world), lines))
        secrets = world.refereeing and reach != "party"
        return download(text, f"{title} sheet{'' if alone else 's'}", "md", secrets=secrets)

    def _characters(self, world: World) -> list[Character]:
        if self.name:
            character = find_own(world, self.name)
            if (self.party or self.pooled) and character.npc:
                advice = say("leave out --party for the referee's copy.")
                raise Refusal(f"No player knows {character.name}'s sheet; " + advice)
            return [character]
        if world.viewer == EVERYONE:
            raise Refusal("A sheet is for its own player, or the referee.")
        party = players(world) if world.refereeing else [world.character(world.viewer)]
        if not party:
            raise Refusal(say("There is no party yet; name a character, or start one with `character add`."))
        return party


def _sheet_lines(world: World, view: Sheet, heading: str, *, to_post: bool) -> list[str]:
    standing, *sections = sheet_lines(view)
    if to_post:  # a sheet's things, works and purse could reveal a theft or a curse
        sections = known_lines({name: level for name, level in view.levels.items() if spell_called(world, name).open})
    stats = {"Level": view.level, "hp": f"{view.hp}/{view.max_hp}", "INT": view.intelligence, "WIS": view.wisdom}
    stats |= {f"Save: {save}": target for save, target in view.saves.items()}
    rows = (map(escaped, stats), ["---"] * len(stats), (escaped(str(value)) for value in stats.values()))
    table = [f"| {' | '.join(row)} |" for row in rows]
    return ["", f"{escaped(standing)}.", "", *table, *outline(sections, heading)]
