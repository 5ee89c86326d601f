"""A character's sheet and spell cards, for that character's player or the referee."""

from collections.abc import Container

from msgspec import Struct, field, structs

from boline.game.books.rules import may_name
from boline.game.characters.rules import magic_of, require_own, systems_of
from boline.game.effects.view import EffectView, effect_line, effect_view, effects_of
from boline.game.spells.rules import SpellView, is_prayer, known_spells, knows, level_for, spell_view
from boline.game.things.view import BookView, ItemView, book_lines, book_view, item_lines, item_view
from boline.game.works.rules import Work, WorkView, address_of, work_line, works_of
from boline.plugin.system import Magic, SpellFacts
from boline.registry import REGISTRY
from boline.text import indented, listed, ordinal, section, with_notes
from boline.world import Character, Item, Spell, World
from boline.world.books import books_of, books_owned, spells_to_hand
from boline.world.classes import save_targets, spell_list
from boline.world.events import marked
from boline.world.money import as_number, money_words
from boline.world.records import Due


class CharacterState(Struct, kw_only=True):
    """What both the briefing and the sheet say about a character."""

    name: str
    class_name: str = field(name="class")
    level: int
    caster: bool
    system: str
    learning: str
    """The names of the systems by which the character casts and learns."""
    hp: int
    max_hp: int
    purse: float
    conditions: list[str]
    abroad: bool
    magic: Magic
    works: list[WorkView]
    orders: int
    proposed: int
    """How many of the orders await approval."""


class Sheet(CharacterState, kw_only=True):
    """Everything that a player may know about the player's own character."""

    retired: bool
    dead: bool
    intelligence: int = field(name="int")
    wisdom: int = field(name="wis")
    saves: dict[str, int]
    faith: str
    languages: list[str]
    gear: list[str]
    encumbrance: str
    coin: str
    supplies: float
    library: float
    laboratory: float
    cataclysm: int | None
    prepared: list[str]
    known: list[str]
    levels: dict[str, int]
    """The level that each known spell counts as."""
    effects: list[str]
    in_effect: list[EffectView]
    """The effects that this character has cast or is under. `effects` has their names."""
    bookless: list[str]
    """The known spells whose book is out of reach."""
    work: str | None
    books: list[BookView]
    items: list[str]
    holdings: list[ItemView]
    """The items that this character holds. `items` has their names."""
    notes: list[str]


class SheetTruth(Sheet, kw_only=True):
    """The referee's sheet."""

    role: str
    secrets: list[str]


class Card(SpellFacts, frozen=True, kw_only=True):
    """A spell as one character knows it and would cast it."""

    spell: SpellView
    level: int
    known: bool
    books: list[str]
    """The titles of the character's books in which the viewer can see it."""


def character_state(world: World, character: Character) -> CharacterState:
    require_own(world, character)
    magic, orders = magic_of(world, character), world.records.of_kind("order", owner=character.id)
    if character.retired:
        magic = structs.replace(magic, ready=[], slots=[], notes=[], lapsing=[], wanting=[])
    return CharacterState(
        name=character.name,
        class_name=character.class_name,
        level=character.level,
        caster=bool(spell_list(world, character)),
        system=character.magic,
        learning=character.learning,
        hp=character.hp,
        max_hp=character.max_hp,
        purse=as_number(character.purse),
        conditions=list(character.conditions),
        abroad=character.abroad,
        magic=magic,
        works=[_work_view(world, character, work) for work in works_of(world, character)],
        orders=len(orders),
        proposed=sum(isinstance(order, Due) and order.due is None for order in orders),
    )


def _work_view(world: World, worker: Character, work: Work) -> WorkView:
    view = work.referee_view(world) if world.refereeing else work.view(world)
    secret = world.refereeing and (worker.npc or view != work.view(world))
    return structs.replace(view, spell=address_of(world, work), downtime=work.downtime, secret=secret)


def sheet(world: World, character: Character) -> Sheet:
    state = character_state(world, character)
    known, to_hand = known_spells(world, character), spells_to_hand(character, books_of(world, character))
    levels = {spell.name: level_for(world, character, spell) for spell in known}
    holdings = [item_view(world, item) for item in world.records.all(Item, owner=character.id)]
    effects = [effect_view(world, each) for each in effects_of(world, character)]
    notes = [f"{spell} waits for a book to be written in." for spell in character.unwritten]
    notes += [line for system in REGISTRY.all_hooks() for line in system.notes_on(world, character)]
    view = Sheet(
        **structs.asdict(state),
        retired=character.retired,
        dead=character.dead,
        intelligence=character.intelligence,
        wisdom=character.wisdom,
        saves=save_targets(world, character),
        faith=character.faith,
        languages=character.languages,
        gear=list(character.gear),
        encumbrance=character.encumbrance,
        coin=world.base.coin,
        supplies=as_number(character.supplies),
        library=as_number(character.facilities.get("library", 0)),
        laboratory=as_number(character.facilities.get("laboratory", 0)),
        cataclysm=getattr(state.magic, "cataclysm", None),
        prepared=state.magic.prepared,
        known=list(levels),
        levels=levels,
        effects=[effect.name for effect in effects],
        in_effect=effects,
        bookless=[each.name for each in known if each.name not in to_hand and not is_prayer(world, character, each)],
        work=next((work.state for work in state.works if not work.by_scholar), None),
        books=[book_view(world, book) for book in books_owned(world, character)],
        items=[item.name for item in holdings],
        holdings=holdings,
        notes=notes,
    )
    if not world.refereeing:
        return view
    secrets = [line for system in systems_of(world, character) for line in system.secrets(world, character)]
    secrets += [character.note] if character.note else []
    return SheetTruth(**structs.asdict(view), role=character.role, secrets=secrets)


def card(world: World, character: Character, spell: Spell) -> Card:
    require_own(world, character)
    facts = [system.spell_facts(world, character, spell) for system in systems_of(world, character)]
    opened = (book for book in books_of(world, character) if world.refereeing or book.is_open_to(character.id))
    return Card(
        spell=spell_view(world, spell, character),
        books=[book.name for book in opened if (page := book.page(spell.name)) and may_name(world, character, page)],
        level=level_for(world, character, spell),
        known=knows(world, character, spell),
        values={key: value for each in facts for key, value in each.values.items()},
        lines=[line for each in facts for line in each.lines],
        terms=[term for each in facts for term in each.terms or [("", line) for line in each.lines]],
    )


def sheet_lines(sheet: Sheet) -> list[str]:
    fate = ", dead" if sheet.dead else ", retired" if sheet.retired else ", away from home" if sheet.abroad else ""
    systems = sheet.system if sheet.system == sheet.learning else f"{sheet.system}; learns by {sheet.learning}"
    lines = [f"{sheet.name}, {sheet.class_name} {sheet.level}{f' ({systems})' if sheet.caster else ''}{fate}"]
    if (sheet.caster or sheet.magic.ready) and not sheet.retired:
        lines += section("Can cast now", _magic_lines(sheet.magic))
    lines += section("In effect", map(effect_line, sheet.in_effect))
    lines += section("At work", [work_line(work, sheet.coin) for work in sheet.works])
    lines += known_lines(sheet.levels, sheet.bookless)
    lines += section("Books", [line for book in sheet.books for line in book_lines(book, briefly=True)])
    lines += section("Items", [line for item in sheet.holdings for line in item_lines(item)])
    lines += section("Sheet", _stat_lines(sheet) + sheet.notes)
    return lines + section("For the referee", map(marked, sheet.secrets) if isinstance(sheet, SheetTruth) else [])


def known_lines(levels: dict[str, int], bookless: Container[str] = ()) -> list[str]:
    """List spells by level. `levels` has the level of each spell."""
    by_level: dict[int, list[str]] = {}
    for name, level in levels.items():
        by_level.setdefault(level, []).append(f"{name} (no book to hand)" if name in bookless else name)
    return section("Knows", [f"{ordinal(level)}: {'; '.join(names)}" for level, names in by_level.items()])


def _magic_lines(magic: Magic) -> list[str]:
    lines = [] if magic.ready else ["Nothing."]
    for ready in magic.ready:
        name = ready.spell + (f" x{ready.count}" if ready.count > 1 else "")
        lines += [with_notes(name, [ready.note]), *indented(ready.demands)]
    if magic.pool:
        lines.append(f"{magic.pool.name}: {magic.pool.points}")
    if magic.slots:
        lines.append("Slots free: " + ", ".join(f"{ordinal(s.level)} {s.free} of {s.total}" for s in magic.slots))
    return lines + magic.notes


def _stat_lines(sheet: Sheet) -> list[str]:
    saves = f"saves {sheet.saves['magic']} against magic and {sheet.saves['breath']} against breath"
    supplies = f", and {money_words(sheet.supplies, sheet.coin)} of supplies carried over" if sheet.supplies else ""
    burdens = [*sheet.conditions, *([f"{sheet.encumbrance} encumbrance"] if sheet.encumbrance != "none" else [])]
    named = {"Gear": sheet.gear, "Reads": sheet.languages, "Faith": [sheet.faith], "Hindered": burdens}
    return [
        f"{sheet.hp}/{sheet.max_hp} hp; INT {sheet.intelligence}, WIS {sheet.wisdom}; {saves}",
        f"Purse: {money_words(sheet.purse, sheet.coin)}{supplies}",
        *(f"{label}: {', '.join(words)}" for label, words in named.items() if any(words)),
    ]


def card_lines(card: Card, name: str) -> list[str]:
    standing = f"{name} {'knows it' if card.known else 'has not learnt it'}; it counts as {ordinal(card.level)} level."
    books = [f"It is in {listed(card.books)}."] if card.books else []
    return [*card.spell.lines(), *indented([standing, *books, *card.lines])]
