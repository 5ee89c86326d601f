"""The print commands. Paper is made to be handed over, so it holds no secrets unless the referee asks for them."""

from base64 import b64encode
from functools import cache
from itertools import groupby
from math import ceil, cos, sin, tau
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from unicodedata import east_asian_width

from msgspec import Struct, field

from boline.dice.source import EVERYONE
from boline.engine.reply import SECRETS, Download, JournalCommand, download
from boline.errors import Refusal
from boline.exchange.exports import whose_copy
from boline.game.briefing import today
from boline.game.characters.rules import find_own
from boline.game.characters.view import card, sheet
from boline.game.house_rules import house_rules
from boline.game.spells.commands import find_list
from boline.game.spells.rules import SpellView, find_spells, known_spells, known_to, seen_spells, spell_view
from boline.game.things.rules import find_book
from boline.game.things.view import PageTruth, PageView, book_view, item_lines
from boline.plugin.commands import Answer, Query, Who, about
from boline.registry import REGISTRY, systems_in_play
from boline.text import count, fold, ordinal, say
from boline.world import Character, Spell, World
from boline.world.spells import levels_words, spell_called

if TYPE_CHECKING:
    from jinja2 import Environment

Paper = Annotated[Literal["a4", "letter"], about("The size of the printer's paper.")]
Secrets = Annotated[bool, about("The referee's own copy, with its secrets.", referee=True)]

PAGE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; font-src data:; "
    "script-src 'unsafe-hashes' 'sha256-Ul1RMxNBbPGH9E+ofhdT7m0RVSwiCXU33cMrTtNPpo8='"
)
"""A printed page carries its own styles and fonts. The hash allows one script, the Print button's `print()`."""

CARDS_PER_SHEET = 9
_STANDINGS = {"unstudied": "not yet studied", "eludes": "not understood", "faulty": "known to be faulty"}
# The space on a card in cards.css, and the sizes of its type, in points.
_WIDTH, _HEIGHT = 146, 200
_NAME_SIZE, _LONG_NAME_SIZE, _LONG_NAME = 13, 9, 40
_SIZES = (9.5, 8.5, 7.5)
_LEADING, _GAP = 1.15, 0.25

# The seal on a title page uses the old Latin alphabet, with no J, U or W.
ALPHABET = "abcdefghiklmnopqrstvxyz"
_OLD_SPELLING = str.maketrans("juw", "ivv")
MOST_STROKES, _RADIUS = 9, 62


class PrintGrimoire(JournalCommand, frozen=True):
    """Print a character's spells as an A5 booklet, with only what that player knows."""

    usage = "print grimoire NAME..."
    example = "print grimoire Greta --paper letter"
    players = True

    name: Who
    paper: Paper = "a4"
    secrets: Secrets = False

    def recall(self, world: World) -> Answer[Download]:
        known, character = _as_own_player(world, self.name, self.secrets)
        view, spells = sheet(known, character), _spells_of(known, character, known_spells(known, character))
        if not spells and not view.books:
            raise Refusal(f"{view.name} knows no spells and holds no book, so there is no grimoire to print.")
        return _printed(
            known,
            "grimoire",
            f"{view.name} grimoire",
            self.paper,
            sheet=view,
            way=REGISTRY.system(view.system).title,
            levels={level: list(some) for level, some in groupby(spells, lambda each: each.level)},
            items=[item_lines(item) for item in view.holdings],
            marks=_page_marks,
            seal=_seal(view.name),
            copy=whose_copy(known),
        )


class PrintCards(JournalCommand, frozen=True):
    """Spell cards for a character, with that character's own numbers, or for a whole spell list."""

    usage = "print cards [NAME...]"
    example = "print cards Vesna"
    players = True

    name: Who = ""
    spells: Annotated[tuple[str, ...], about("Only these spells. Name a spell twice for two cards.", pick="spell")] = ()
    on_list: Annotated[str, about("Every spell on this list.", pick="list")] = field(default="", name="list")
    level: Annotated[int, about("Only spells of this level.", 1, 9)] | None = None
    paper: Paper = "a4"

    def recall(self, world: World) -> Answer[Download]:
        on_list = self.on_list and find_list(world, self.on_list)
        if not self.name:
            spells = find_spells(world, self.spells) or _on_list(world, on_list)
            views = (spell_view(world, spell, on_list=on_list) for spell in spells)
            printed = [_printed_spell(each, each.levels.get(on_list, min(each.levels.values())), []) for each in views]
            return self._deck(world, printed, on_list)
        known, character = _as_own_player(world, self.name, secrets=False)
        # The referee may name a spell that the character has yet to meet.
        spells = find_spells(world, self.spells, known_to(known, character)) or _on_list(known, on_list)
        if not (spells := spells or known_spells(known, character)):
            raise Refusal(say("{} knows no spells; name some with --spells to print their cards.", character.name))
        return self._deck(known, _spells_of(known, character, spells), character.name)

    def _deck(self, world: World, spells: "list[PrintedSpell]", owner: str) -> Answer[Download]:
        deck = [piece for each in spells if self.level in (None, each.level) for piece in lay_out_cards(each)]
        if not deck:
            raise Refusal(say("There are no such spells to print. Name a character, or give --spells or --list."))
        sheets = [deck[start : start + CARDS_PER_SHEET] for start in range(0, len(deck), CARDS_PER_SHEET)]
        return _printed(world, "cards", f"{owner or 'Spell'} cards", self.paper, sheets=sheets, owner=owner)


class PrintHandout(JournalCommand, frozen=True):
    """Print a book as a handout for the players, with no secrets and only the pages that they can all read."""

    usage = "print handout BOOK..."
    example = 'print handout "The Drowned Bell"'
    players = True

    book: Annotated[str, about("The book.", pick="book")]
    paper: Paper = "a4"
    secrets: Secrets = False
    reader: Annotated[str, about("Print what this one character can read.", pick="character")] = field(
        default="", name="for"
    )

    def recall(self, world: World) -> Answer[Download]:
        book, viewer = find_book(world, self.book), world.viewer
        if not self.secrets:
            viewer = find_own(world, self.reader).id if self.reader else EVERYONE if world.refereeing else viewer
        known = world.seen_by(viewer)
        view, spells = book_view(known, book), []
        for page in view.pages:
            marks = _page_marks(page, view.language, for_reader=False)
            own = [("This page", f"{'; '.join(marks)}.")] if marks else []
            spells.append(_printed_spell(spell_view(known, spell_called(known, page.spell)), page.level, own))
        return _printed(known, "handout", view.title, self.paper, book=view, spells=spells, seal=_seal(view.title))


class PrintScreen(Query, frozen=True):
    """Print a referee's screen with each system's numbers, under your house rules."""

    usage = "print screen"

    paper: Paper = "a4"

    def answer(self, world: World) -> Answer[Download]:
        parts = ((system, system.part("pages")) for system in systems_in_play(world).values())
        panels = {system.title: blocks for system, part in parts if part and (blocks := part.PAGES.panel(world))}
        changed = [each for each in house_rules(world) if each.changed]
        return _printed(world, "screen", f"{world.settings.title} screen", self.paper, panels=panels, changed=changed)


def _as_own_player(world: World, name: str, secrets: bool) -> tuple[World, Character]:
    """The world as a character's player knows it, or with `secrets` as the referee does."""
    id = find_own(world, name).id
    known = world.seen_by(world.viewer if secrets else id)
    return known, known.character(id)


def _printed(world: World, template: str, title: str, paper: Paper, **context: object) -> Answer[Download]:
    context |= {"title": title, "paper": paper, "today": today(world), "notice": SECRETS if world.refereeing else ""}
    text = _environment().get_template(f"{template}.html").render(context, policy=PAGE_POLICY)
    return download(text, title, "html", secrets=world.refereeing)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    folder = Path(__file__).parent
    fonts = folder.parent / "web" / "vendor"
    environment = Environment(
        loader=FileSystemLoader(folder / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"ordinal": ordinal, "counted": count}
    environment.globals["font"] = lambda name: b64encode((fonts / f"{name}.woff2").read_bytes()).decode()
    return environment


class Paragraph(Struct, frozen=True):
    text: str
    label: str = ""


class PrintedSpell(Struct, kw_only=True):
    name: str
    level: int
    lists: str
    terms: list[Paragraph]
    """Its range and duration, and what it reverses."""
    own: list[Paragraph] = []
    """The terms that apply to this caster alone."""
    paragraphs: list[str]


def _printed_spell(spell: SpellView, level: int, own: list[tuple[str, str]]) -> PrintedSpell:
    terms = {"Range": spell.range, "Duration": spell.duration, "Page": spell.page, "Reverse of": spell.reverse_of}
    return PrintedSpell(
        name=spell.name,
        level=level,
        lists=levels_words(spell.levels),
        terms=[Paragraph(str(text), label) for label, text in terms.items() if text],
        own=[Paragraph(text, label) for label, text in own if text],
        paragraphs=[line.strip() for line in spell.description.split("\n") if line.strip()],
    )


def _on_list(world: World, on_list: str) -> list[Spell]:
    spells = (spell for spell in seen_spells(world) if on_list in spell.levels)
    return sorted(spells, key=lambda spell: (spell.levels[on_list], spell.name))


def _spells_of(world: World, character: Character, spells: list[Spell]) -> list[PrintedSpell]:
    cards = (card(world, character, spell) for spell in spells)
    return [_printed_spell(each.spell, each.level, each.terms) for each in cards]


def _page_marks(page: PageView, book_language: str, *, for_reader: bool = True) -> list[str]:
    """The remarks on a page. Without `for_reader`, it leaves out how far one reader has got with the page."""
    secretly_faulty = isinstance(page, PageTruth) and page.faulty and page.standing != "faulty"
    marks = [
        _STANDINGS.get(page.standing, "") if for_reader or page.standing == "faulty" else "",
        f"in {page.language or 'a common tongue'}" if page.language != book_language else "",
        "an unproven copy" if page.unproven else "",
        "secretly faulty" if secretly_faulty else "",
    ]
    return list(filter(None, marks))


class PrintedCard(Struct, kw_only=True):
    spell: PrintedSpell
    lines: list[Paragraph]
    size: float
    name_size: float
    part: int
    parts: int


def lay_out_cards(spell: PrintedSpell) -> list[PrintedCard]:
    """Fit a spell on one card in the largest type that will do, or else on several cards in the smallest."""
    name_size = _NAME_SIZE if len(spell.name) <= _LONG_NAME else _LONG_NAME_SIZE
    room = _HEIGHT - len(_wrap(spell.name, _WIDTH / name_size / 1.25)) * name_size * _LEADING
    lines = [*spell.terms, *spell.own, *map(Paragraph, spell.paragraphs)]
    for size in _SIZES:
        parts = _split_lines(lines, _WIDTH / size, room / size)
        if len(parts) == 1:
            break
    return [
        PrintedCard(spell=spell, lines=part, size=size, name_size=name_size, part=number, parts=len(parts))
        for number, part in enumerate(parts, 1)
    ]


def _split_lines(lines: list[Paragraph], width: float, height: float) -> list[list[Paragraph]]:
    """Share the paragraphs among as many cards as they need. The width and the height are in ems."""
    parts: list[list[Paragraph]] = [[]]
    left = height
    for line in lines:
        label, rows = line.label, _wrap(line.text, width, 1.4 * _ems(f"{line.label} "))
        while rows:
            if left < _LEADING * min(2, len(rows)) and parts[-1]:
                parts.append([])
                left = height
            fitting = max(1, int(left / _LEADING))
            parts[-1].append(Paragraph("".join(rows[:fitting]).strip(), label))
            left -= len(rows[:fitting]) * _LEADING + _GAP
            label, rows = "", rows[fitting:]
    return parts


def _wrap(text: str, width: float, used: float = 0) -> list[str]:
    """Where a browser would break the text, erring towards more rows."""
    rows = [""]
    for word in text.split():
        pieces = ceil(_ems(word) / width)
        for piece in [word] if pieces < 2 else word:
            if used + _ems(piece) > width:
                rows.append("")
                used = 0
            rows[-1] += piece
            used += _ems(piece)
        rows[-1] += " "
        used += _ems(" ")
    return rows


def _ems(text: str) -> float:
    return sum(map(_letter_ems, text))


def _letter_ems(letter: str) -> float:
    """A generous estimate of a letter's width in EB Garamond. A letter that it lacks comes from a wider font."""
    if letter in " .,;:!'ijlft()-":
        return 0.27
    if letter in "MW@%—&" or east_asian_width(letter) in "WF":
        return 1.05
    if letter.isupper() or letter in "mw" or letter > "\u0250":
        return 0.75
    return 0.41 if letter in "acersz" else 0.51


def _seal(name: str) -> dict[str, object]:
    """An ornament for a title page: a wheel of letters at their angles, and a line that joins the letters of a name."""
    letters = dict.fromkeys(filter(str.isalnum, fold(name).translate(_OLD_SPELLING)))
    places = [ALPHABET.index(each) if each in ALPHABET else ord(each) % len(ALPHABET) for each in letters]
    wheel = [(letter.upper(), round(360 * place / len(ALPHABET), 1)) for place, letter in enumerate(ALPHABET)]
    angles = (tau * place / len(ALPHABET) for place in places[:MOST_STROKES])
    sigil = [(round(_RADIUS * sin(angle), 1), round(-_RADIUS * cos(angle), 1)) for angle in angles]
    return {"letters": wheel, "sigil": sigil}
