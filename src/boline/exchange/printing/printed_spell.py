"""One spell as it is printed, from the views of it."""

from msgspec import Struct

from boline.engine.views.sheet import Card
from boline.engine.views.things import PageTruth, PageView, SpellView
from boline.world.spells import levels_words

_STANDINGS = {"unstudied": "not yet studied", "eludes": "studied in vain", "faulty": "known to be faulty"}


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
    """What holds for this caster alone, such as Demands."""
    paragraphs: list[str]


def leaf(spell: SpellView, level: int, own: list[Paragraph]) -> PrintedSpell:
    terms = {"Range": spell.range, "Duration": spell.duration, "Page": str(spell.page or "")}
    terms["Reverse of"] = spell.reverse_of
    return PrintedSpell(
        name=spell.name,
        level=level,
        lists=levels_words(spell.levels),
        terms=[Paragraph(text, label) for label, text in terms.items() if text],
        own=own,
        paragraphs=[line.strip() for line in spell.description.split("\n") if line.strip()],
    )


def card_leaf(card: Card) -> PrintedSpell:
    return leaf(card.spell, card.level, [Paragraph(text, label) for label, text in card.terms if text])


def page_marks(page: PageView, book_language: str, *, for_reader: bool = True) -> list[str]:
    """What there is to say of a page, besides its spell. How one reader has fared is no part of the book itself."""
    secretly_faulty = isinstance(page, PageTruth) and page.faulty and page.standing != "faulty"
    marks = [
        _STANDINGS.get(page.standing, "") if for_reader or page.standing == "faulty" else "",
        f"in {page.language or 'a common tongue'}" if page.language != book_language else "",
        "a scholar's copy, unproven" if page.unproven else "",
        "secretly faulty" if secretly_faulty else "",
    ]
    return list(filter(None, marks))
