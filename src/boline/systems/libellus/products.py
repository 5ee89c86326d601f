"""What a long work comes to, when it comes to something."""

from typing import TYPE_CHECKING

from msgspec import Struct

from boline.systems.libellus.way import count_for_the_church
from boline.text import count, listed
from boline.world.books import Book, Page, fizzles, inscribe, learn_page
from boline.world.characters import Character, caster_level, spell_list
from boline.world.lookup import thing_by_id
from boline.world.saves import saving_throw
from boline.world.spells import spell_called
from boline.world.things import Curse, Form, Item
from boline.world.world import World

if TYPE_CHECKING:
    from boline.systems.libellus.labour import Labour


class Product(Struct, kw_only=True, omit_defaults=True, tag_field="makes", tag=str.lower):
    def trial(self, world: World, worker: Character, labour: "Labour") -> str:
        """A last hazard when the days are done. Gives the cause of failure, or nothing."""
        return ""

    def deliver(self, world: World, worker: Character, labour: "Labour") -> str:
        """Bring it into being, and say so."""
        raise NotImplementedError

    def salvage(self, world: World, worker: Character, labour: "Labour") -> str:
        """Keep what can be kept of a work that is given up, and say so."""
        return ""

    def set_back(self, labour: "Labour") -> int:
        """The days that an interruption adds."""
        return labour.level


class Discovery(Product):
    def deliver(self, world: World, worker: Character, labour: "Labour") -> str:
        return f"{labour.spell} is learnt, and {inscribe(world, worker, labour.spell)}"


class Casting(Product, kw_only=True):
    book: int | None = None
    page: int | None = None

    def trial(self, world: World, worker: Character, labour: "Labour") -> str:
        if not spell_list(world, worker):
            saved, working = saving_throw(world, worker).roll(world.dice, worker.roll("save"))
            world.tell(worker, "save", f"{worker.name}, no spellcaster, must save: {working}.")
            if not saved:
                labour.supplies = 0
                world.refer(
                    f"{worker.name}'s ritual miscarries. Any penalty? An accidental Summon is the custom.", worker
                )
                return "the save is missed, and all the supplies are lost"
        return "the page is faulty" if fizzles(world, worker, self.book, self.page) else ""

    def deliver(self, world: World, worker: Character, labour: "Labour") -> str:
        level = caster_level(world, worker)
        count_for_the_church(world, worker, spell_called(world, labour.spell))
        world.way(worker).used_other_magic(world, worker)
        world.refer(f"{worker.name}'s ritual of {labour.spell} takes effect, at level {level}. What follows?", worker)
        return f"{labour.spell} takes effect, at level {level}"


class Charge(Product, kw_only=True):
    """One charge of a talisman, or one dose of a potion."""

    name: str
    form: Form
    item: int | None = None

    def deliver(self, world: World, worker: Character, labour: "Labour") -> str:
        item = world.records.get(Item, self.item)
        if not item or item.owner != worker.id:
            item = world.records.add(Item(name=self.name, owner=worker.id, form=self.form))
        item.spell = labour.spell
        item.charges.append(worker.level)
        charges = count(len(item.charges), "dose" if self.form == "potion" else "charge")
        return f"{item.name} holds {charges} of {item.spell}"


class Malediction(Product, kw_only=True):
    curse: Curse
    name: str
    form: Form = "object"
    thing: int | None = None

    def trial(self, world: World, worker: Character, labour: "Labour") -> str:
        thing = thing_by_id(world, self.thing)
        return f"{self.name} is no longer to hand" if self.thing and not (thing and thing.owner == worker.id) else ""

    def deliver(self, world: World, worker: Character, labour: "Labour") -> str:
        thing = thing_by_id(world, self.thing) or world.records.add(
            Item(name=self.name, owner=worker.id, form=self.form)
        )
        self.curse.level = worker.level
        thing.curses.append(self.curse)
        return f"{thing.name} bears {self.curse}"


class Leaf(Struct, kw_only=True, omit_defaults=True):
    page: Page
    level: int
    hours: int
    """When it will be done, in hours of copying from the start."""
    learnt: bool = False


class Copies(Product, kw_only=True):
    book: int
    leaves: list[Leaf]
    working_day: int

    @property
    def days(self) -> int:
        return -(-self.leaves[-1].hours // self.working_day)

    def trial(self, world: World, worker: Character, labour: "Labour") -> str:
        return "" if world.records.get(Book, self.book) else "the book that it was going into is gone"

    def deliver(self, world: World, worker: Character, labour: "Labour") -> str:
        book = world.records.get(Book, self.book)
        done = [leaf for leaf in self.leaves if leaf.hours <= labour.worked * self.working_day]
        if not book or not done:
            return ""
        for leaf in done:
            book.write(leaf.page)
            if leaf.learnt:
                learn_page(worker, leaf.page)
        spells = (leaf.page.spell + ("" if leaf.learnt else " (still to be studied)") for leaf in done)
        return f"copied are {listed(spells)}" if len(done) > 1 else f"copied is {listed(spells)}"

    salvage = deliver

    def set_back(self, labour: "Labour") -> int:
        waiting = [leaf for leaf in self.leaves if leaf.hours > labour.worked * self.working_day]
        for leaf in waiting:
            leaf.hours += waiting[0].level * self.working_day
        return waiting[0].level
