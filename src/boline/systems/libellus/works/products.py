"""What a finished work makes: a learnt spell, a ritual's casting, a talisman or potion, a curse, or copied pages."""

from math import ceil

from msgspec import Struct

from boline.game.effects.rules import Target, take_effect
from boline.game.spells.casting import fizzles
from boline.game.things.rules import thing_by_id
from boline.game.works.rules import Work
from boline.registry import system_of
from boline.systems.libellus.casting import caster_level, count_for_the_church
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import Duration
from boline.text import count, listed
from boline.world import Book, Character, Item, Page, World
from boline.world.books import has_learnt, learn_page, write_page
from boline.world.records import renamed
from boline.world.spells import spell_called
from boline.world.things import Curse, Form, charges_words


def holds(world: World, worker: Character, thing_id: int) -> bool:
    thing = thing_by_id(world, thing_id)
    return thing is not None and thing.owner == worker.id


class Product(Struct, kw_only=True, omit_defaults=True, tag_field="makes", tag=str.lower):
    """The part of a long work that differs from one kind to another. Its field names and tags are stored."""

    def title(self, spell: str) -> str:
        """What the character who does the work calls it."""
        return self.public_title(spell)

    def public_title(self, spell: str) -> str:
        """What the party calls the work, which names no book. It is empty for a work that is done in secret."""
        return ""

    def last_failure(self, world: World, worker: Character, work: Work) -> str:
        """Check whether the work fails once all its days are done. Returns the cause, or nothing."""
        return ""

    def deliver(self, world: World, worker: Character, work: Work) -> str:
        """Make the product, and return words that say what was made."""
        raise NotImplementedError

    def follow_up(self, world: World, worker: Character, work: Work) -> None:
        """Apply whatever follows from the product, after the player has been told of it."""

    def rename_spell(self, old: str, new: str) -> None:
        """Follow the renaming of a spell."""


class Discovery(Product, kw_only=True):
    """A spell that is learnt by research."""

    source: str = ""

    def title(self, spell: str) -> str:
        return self.public_title(spell) + (self.source and f" from {self.source}")

    def public_title(self, spell: str) -> str:
        return f"research into {spell}"

    def deliver(self, world: World, worker: Character, work: Work) -> str:
        return f"{work.spell} is learnt, and {write_page(world, worker, work.spell)}"


class RitualCasting(Product, kw_only=True, tag="casting"):
    """A spell that is cast as a ritual."""

    book: int | None = None
    page: int | None = None
    on: list[Target] = []

    def public_title(self, spell: str) -> str:
        return f"ritual of {spell}"

    def error_chance(self, world: World) -> int:
        """The percent chance that the page it is cast from turns out to have a scholar's error."""
        book = world.records.get(Book, self.book)
        return sum(page.slip for page in book.pages if page.id == self.page) if book else 0

    def last_failure(self, world: World, worker: Character, work: Work) -> str:
        return "the page is faulty" if fizzles(world, worker, self.book, self.page) else ""

    def deliver(self, world: World, worker: Character, work: Work) -> str:
        return f"{work.spell} takes effect, at level {caster_level(world, LibellusRules.of(world, work), worker)}"

    def follow_up(self, world: World, worker: Character, work: Work) -> None:
        level = caster_level(world, LibellusRules.of(world, work), worker)
        spell = spell_called(world, work.spell)
        count_for_the_church(world, worker, spell)
        take_effect(world, worker, spell, level, self.on, openly=spell.open)
        system_of(world, worker).used_other_magic(world, worker)
        question = f"{worker.name}'s ritual of {work.spell} takes effect, at level {level}. What follows?"
        world.ask_referee(question, worker)


def usual_name(form: Form, spell: str) -> str:
    return f"{'Potion' if form == 'potion' else 'Talisman'} of {spell}"


class Charge(Product, kw_only=True):
    """One charge of a talisman, or one dose of a potion."""

    name: str
    form: Form
    item: int | None = None

    def title(self, spell: str) -> str:
        verb, holding = ("brewing", f" ({spell})") if self.form == "potion" else ("enchanting", f" with {spell}")
        return f"{verb} of {self.name}{'' if self.name == usual_name(self.form, spell) else holding}"

    def public_title(self, spell: str) -> str:
        return f"{'brewing of a potion' if self.form == 'potion' else 'enchanting of a talisman'} of {spell}"

    def deliver(self, world: World, worker: Character, work: Work) -> str:
        item = world.records.get(Item, self.item)
        if not item or item.owner != worker.id or (item.charges and item.spell != work.spell):
            item = world.records.add(Item(name=self.name, owner=worker.id, form=self.form))
        item.spell = work.spell
        item.charges.append(worker.level)
        return f"{item.name} holds {charges_words(self.form, len(item.charges))} of {item.spell}"


class LaidCurse(Product, kw_only=True, tag="malediction"):
    curse: Curse
    name: str
    form: Form = "object"
    thing: int | None = None

    def title(self, spell: str) -> str:
        return f"cursing of {self.name}"

    def last_failure(self, world: World, worker: Character, work: Work) -> str:
        gone = not all(holds(world, worker, id) for id in work.needs)
        return f"{self.name} is no longer to hand" if gone else ""

    def deliver(self, world: World, worker: Character, work: Work) -> str:
        thing = thing_by_id(world, self.thing)
        thing = thing or world.records.add(Item(name=self.name, owner=worker.id, form=self.form))
        self.curse.level = worker.level
        thing.curses.append(self.curse)
        return f"{thing.name} bears {self.curse}"

    def rename_spell(self, old: str, new: str) -> None:
        self.curse.spell = renamed(self.curse.spell, old, new)


class PageCopy(Struct, kw_only=True, omit_defaults=True):
    page: Page
    level: int
    hours: int
    """When it will be done, in hours of copying from the start."""
    learnt: bool = False
    source: int | None = None
    duration: Duration | None = None
    """The terms of its copying. A copy from format 1 does not have them."""
    alias: str = ""
    """What the page is called while the character who ordered the copy does not know its spell."""

    @property
    def name(self) -> str:
        return self.alias or self.page.spell

    def bind(self, book: Book, worker: Character) -> str:
        """Put the page in the book, unless it is not needed. Returns words that say which."""
        old, readable = book.page(self.page.spell), worker.speaks(self.page.language)
        if readable or not self.alias or self.source in worker.glimpsed:
            self.alias = ""
            pages = filter(None, [self.source, not readable and self.page.id])
            worker.glimpsed += [id for id in pages if id not in worker.glimpsed]
        if old and has_learnt(worker, old):
            return "not needed, being already learnt from that book"
        if old and worker.speaks(old.language) and not (readable or old.exposed):
            return "not needed, being already in that book"
        book.write(self.page)
        if self.learnt:
            learn_page(worker, self.page)
        return "copied, and ready for use" if self.learnt else "copied, but not yet learnt"


class PageCopies(Product, kw_only=True, tag="copies"):
    book: int
    leaves: list[PageCopy]
    working_day: int
    source: str = ""
    translated: bool = False

    def title(self, spell: str) -> str:
        verb, source = "translation" if self.translated else "copying", self.source and f" from {self.source}"
        if self.leaves[1:]:
            return f"{verb} of {count(len(self.leaves), 'spell')}{source}"
        return f"{verb} of {self.leaves[0].alias or spell + source}"

    def public_title(self, spell: str) -> str:
        return f"copying of {count(len(self.leaves), 'spell')}"

    def last_failure(self, world: World, worker: Character, work: Work) -> str:
        return "" if world.records.get(Book, self.book) else "the book that it was going into is gone"

    def deliver(self, world: World, worker: Character, work: Work) -> str:
        return self.bind_finished(world, worker, self.leaves[-1].hours)

    def bind_finished(self, world: World, worker: Character, worked: int) -> str:
        """Put the pages that are done after so many hours in the book. Returns words that say what became of them."""
        fates: dict[str, list[str]] = {}
        if book := world.records.get(Book, self.book):
            for copy in (copy for copy in self.leaves if copy.hours <= worked):
                fates.setdefault(copy.bind(book, worker), []).append(copy.name)
        return "; ".join(f"{listed(names)} {'are' if names[1:] else 'is'} {fate}" for fate, names in fates.items())

    def delay(self, rules: LibellusRules, worked: int) -> int:
        """Delay the unfinished pages for an interruption, by the level of the page in hand. Returns the hours added."""
        waiting = [copy for copy in self.leaves if copy.hours > worked]
        lost = rules.days_added(waiting[0].level) * self.working_day
        for copy in waiting:
            copy.hours += lost
        return lost

    def stretch(self, length: int) -> None:
        """Scale the pages' times so that the last is done after `length` hours."""
        whole = self.leaves[-1].hours
        for copy in self.leaves:
            copy.hours = ceil(copy.hours * length / whole)

    def rename_spell(self, old: str, new: str) -> None:
        for copy in self.leaves:
            copy.page.spell = renamed(copy.page.spell, old, new)


AnyProduct = Discovery | RitualCasting | Charge | LaidCurse | PageCopies
