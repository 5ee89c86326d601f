"""Research: from scratch, from an item, or from a page."""

from typing import Annotated

from msgspec import field

from boline.common.curses import touch
from boline.common.lookup.things import find_thing
from boline.common.reading import open_at, require_reading
from boline.common.spell_lists import is_prayer, level_for
from boline.errors import Refusal
from boline.plugin.commands import AidHours, about
from boline.systems.libellus.facilities import room_for
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.products import Discovery
from boline.systems.libellus.works.start import StartLaboratoryWork, Task, require_caster
from boline.text import ordinal
from boline.world.books import Book, learnt_page, missing_book, own_book
from boline.world.characters import Character
from boline.world.classes import highest_slot, spell_list
from boline.world.spells import Spell
from boline.world.things import Item, require_holding, require_identified
from boline.world.world import World


class Research(StartLaboratoryWork, frozen=True, kw_only=True):
    """Research a spell into one's own book. From a page, whether the copy is sound or faulty stays a secret."""

    usage = "research NAME SPELL..."
    example = "research Greta Knock --supplies 600"

    source: Annotated[str, about("A book or item that holds it.", pick="thing")] = field(default="", name="from")
    aid_hours: AidHours = 0

    def task(self, world: World, worker: Character, spell: Spell) -> Task:
        _require_standing(world, worker, spell)
        source = find_thing(world, self.source, worker) if self.source else None
        if isinstance(source, Book):
            return self._from_page(world, worker, spell, source)
        if isinstance(source, Item):
            return _from_item(world, worker, spell, source)
        if not spell.open and worker.id not in spell.leave:
            world.forbid(f"{spell.name} is no rulebook spell, so it needs the referee's leave; see `spell propose`.")
        return Task(product=Discovery(), rows=("scratch",), facility="library")

    def _from_page(self, world: World, worker: Character, spell: Spell, book: Book) -> Task:
        page = open_at(world, worker, book, spell.name, self.aid_hours)
        hours = level_for(world, worker, spell) * LibellusRules.of(world).study.aid_hours
        require_reading(world, worker, book, page, hours, self.aid_hours)
        rows = ("faulty-copy",) if page.exposed else ("good-copy", "faulty-copy")
        true_row = rows.index("faulty-copy" if page.faulty else "good-copy")
        return Task(product=Discovery(source=book.name), rows=rows, true_row=true_row, facility="library", needs=book)


def _require_standing(world: World, worker: Character, spell: Spell) -> None:
    require_caster(world, worker, "research")
    held = learnt_page(world, worker, spell.name)
    if is_prayer(world, worker, spell) or (held and worker.speaks(held[1].language) and not held[1].slip):
        world.forbid(f"{worker.name} already has {spell.name}, so research would add nothing.")
    level = level_for(world, worker, spell)
    if spell_list(world, worker) not in spell.levels and level > highest_slot(world, worker):
        world.forbid(
            f"{spell.name} is from the other list, so {worker.name} cannot research it "
            f"before having a {ordinal(level)}-level slot."
        )
    if not own_book(world, worker):
        world.forbid(missing_book(world, worker, f"to write {spell.name} in"))


def _from_item(world: World, worker: Character, spell: Spell, item: Item) -> Task:
    require_holding(world, worker, item)
    require_identified(world, item)
    if spell.name not in item.contents or not item.charges:
        raise Refusal(f"{item.name} holds no charge of {spell.name}; leave out --from to work from scratch.")
    touch(world, item, worker)
    return Task(product=Discovery(source=item.name), rows=("item",), facility=room_for(item.form), consumes=item)
