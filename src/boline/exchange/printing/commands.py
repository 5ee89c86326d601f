"""What can be printed. Paper is made to be handed over, so it holds no secret unless the referee asks for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Annotated

from msgspec import field

from boline.common.lookup.characters import find_own
from boline.common.lookup.spells import find_spells, known_to
from boline.common.lookup.things import find_book
from boline.common.spell_lists import known_spells
from boline.dice.source import EVERYONE
from boline.engine.campaign import Campaign, JournalCommand
from boline.engine.views.briefing import today
from boline.engine.views.house_rules import house_rules
from boline.engine.views.sheet import card, sheet
from boline.engine.views.things import book_view, spell_view
from boline.engine.views.words import item_lines
from boline.errors import Refusal
from boline.exchange.exports.download import SECRETS, Download, download, require_referee, whose_copy
from boline.exchange.printing.cards import PER_SHEET, faces
from boline.exchange.printing.printed_spell import Paragraph, PrintedSpell, card_leaf, leaf, page_marks
from boline.exchange.printing.render import Paper, render
from boline.exchange.printing.seal import seal
from boline.plugin.commands import Answer, Query, Who, about
from boline.plugin.system import registry_of
from boline.world.characters import Character
from boline.world.spells import Spell, spell_called
from boline.world.world import World

OnPaper = Annotated[Paper, about("The size of the printer's paper.")]
Secrets = Annotated[bool, about("The referee's own copy, with its secrets.", referee=True)]


@contextmanager
def _as_own_player(world: World, campaign: Campaign, name: str, secrets: bool) -> Iterator[tuple[World, Character]]:
    require_referee(world, "--secrets", secrets)
    id = find_own(world, name).id
    with campaign.reading(world.viewer if secrets else id) as known:
        yield known, known.character(id)


def _leaves(world: World, character: Character, spells: list[Spell]) -> list[PrintedSpell]:
    return [card_leaf(card(world, character, spell)) for spell in spells]


def _printed(world: World, template: str, title: str, paper: Paper, **matter: object) -> Answer[Download]:
    notice = SECRETS if world.refereeing else ""
    text = render(template, title=title, paper=paper, today=today(world), notice=notice, **matter)
    return download(text, title, "html", secrets=world.refereeing)


class PrintGrimoire(JournalCommand, frozen=True):
    """A character's spells as an A5 booklet, holding only what that player knows."""

    usage = "print grimoire NAME..."
    example = "print grimoire Greta --paper letter"
    players = True

    name: Who
    paper: OnPaper = "a4"
    secrets: Secrets = False

    def recall(self, world: World, campaign: Campaign) -> Answer[Download]:
        with _as_own_player(world, campaign, self.name, self.secrets) as (known, character):
            view, leaves = sheet(known, character), _leaves(known, character, known_spells(known, character))
            if not leaves and not view.books:
                raise Refusal(f"{view.name} knows no spells and holds no book, so there is no grimoire to print.")
            return _printed(
                known,
                "grimoire",
                f"{view.name} grimoire",
                self.paper,
                sheet=view,
                way=registry_of(known).systems[view.system].title,
                levels={level: list(some) for level, some in groupby(leaves, lambda each: each.level)},
                items=[item_lines(item) for item in view.holdings],
                marks=page_marks,
                seal=seal(view.name),
                copy=whose_copy(known),
            )


class PrintCards(JournalCommand, frozen=True):
    """A card for each spell that a character knows, with that character's own cost and Demands."""

    usage = "print cards NAME..."
    example = "print cards Vesna"
    players = True

    name: Who
    spells: Annotated[tuple[str, ...], about("Only these. Name one twice for two cards.", pick="spell")] = ()
    paper: OnPaper = "a4"

    def recall(self, world: World, campaign: Campaign) -> Answer[Download]:
        with _as_own_player(world, campaign, self.name, secrets=False) as (known, character):
            spells = find_spells(known, self.spells, known_to(known, character)) or known_spells(known, character)
            if not spells:
                raise Refusal(f"{character.name} knows no spells; name some with --spells to print their cards.")
            deck = [face for each in _leaves(known, character, spells) for face in faces(each)]
            sheets = [deck[start : start + PER_SHEET] for start in range(0, len(deck), PER_SHEET)]
            return _printed(known, "cards", f"{character.name} cards", self.paper, sheets=sheets, owner=character.name)


class PrintHandout(JournalCommand, frozen=True):
    """A book as the players may see it, found yet or not: no hidden fault or curse, nor a page that any cannot read."""

    usage = "print handout BOOK..."
    example = 'print handout "The Drowned Bell"'
    players = True

    book: Annotated[str, about("The book.", pick="book")]
    paper: OnPaper = "a4"
    secrets: Secrets = False
    reader: Annotated[str, about("Print what this one character can read.", pick="character")] = field(
        default="", name="for"
    )

    def recall(self, world: World, campaign: Campaign) -> Answer[Download]:
        require_referee(world, "--secrets", self.secrets)
        book, viewer = find_book(world, self.book), world.viewer
        if not self.secrets:
            viewer = find_own(world, self.reader).id if self.reader else EVERYONE if world.refereeing else viewer
        with campaign.reading(viewer) as known:
            view, leaves = book_view(known, book), []
            for page in view.pages:
                marks = page_marks(page, view.language, for_reader=False)
                own = [Paragraph(f"{'; '.join(marks)}.", "This page")] if marks else []
                leaves.append(leaf(spell_view(known, spell_called(known, page.spell)), page.level, own))
            return _printed(known, "handout", view.title, self.paper, book=view, leaves=leaves, seal=seal(view.title))


class PrintScreen(Query, frozen=True):
    """The referee's screen: each system's figures on one page, under the house rules in force."""

    usage = "print screen"
    example = "print screen"

    paper: OnPaper = "a4"

    def answer(self, world: World) -> Answer[Download]:
        parts = ((system, system.part("panel")) for system in registry_of(world).systems.values())
        panels = {system.title: part.panel(world) for system, part in parts if part}
        changed = [each for each in house_rules(world) if each.changed]
        return _printed(world, "screen", f"{today(world).campaign} screen", self.paper, panels=panels, changed=changed)
