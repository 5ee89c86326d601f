"""Copying spells from book to book, by hand or by a scholar."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Struct, field, structs

from boline.common.lookup import find_actor, find_book, find_pages
from boline.common.reading import makes_out, may_name, require_open, require_reading
from boline.common.schedule import stir
from boline.common.spell_lists import ability_for, level_for
from boline.common.works import begin, require_free
from boline.dice.source import Dice, Roll
from boline.errors import Misuse, Refusal
from boline.plugin.commands import Action, AidHours, Result, Who, about
from boline.plugin.system import switch_of
from boline.systems.libellus.learning.study import SourceBook
from boline.systems.libellus.retainers import Retainer, engage_scholar
from boline.systems.libellus.works.duration import Duration, activities
from boline.systems.libellus.works.products import PageCopies, PageCopy, held_ids
from boline.systems.libellus.works.progress import LibellusWork
from boline.text import count
from boline.world.books import Book, Page, has_learnt, own_book, provide_book
from boline.world.characters import Character
from boline.world.money import COIN
from boline.world.purse import pay
from boline.world.spells import spell_called
from boline.world.things import touch
from boline.world.world import World

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

FAULT_CHANCE = 10
FEE_PER_LEVEL = COIN
SLIP = 10
TRANSLATORS_SLIP = 20


class CopyingPlan(Struct):
    worker: Character
    scholar: Retainer | None
    source: Book
    target: Book
    pages: list[tuple[Page, Duration]]

    @property
    def fee(self) -> int:
        return FEE_PER_LEVEL * sum(terms.level for _, terms in self.pages)


class Transcribe(Action, frozen=True, kw_only=True):
    """Copy spells, or a whole book, into one's own. Copying is not learning."""

    usage = "transcribe NAME [SPELLS...]"
    example = "transcribe Greta Knock --from Picatrix"
    players = True

    name: Who
    spells: Annotated[tuple[str, ...], about("The spells, or the numbers of their pages.", pick="spell")] = ()
    source: SourceBook = field(name="from")
    all: Annotated[bool, about("Every page that the receiving book lacks.")] = False
    into: Annotated[str, about("The receiving book, if not the character's first.", pick="book")] = ""
    scholar: Annotated[bool, about("A hired scholar does it, and the character stays free.")] = False
    translate: Annotated[bool, about("The scholar translates: twice the time, and twice the chance of error.")] = False
    aid_hours: AidHours = 0

    def play(self, world: World) -> Result:
        job = self._commission(world)
        worker, leaves, names, quotes, workings = job.worker, [], [], [], []
        pay(world, worker, job.fee, "ink and paper")
        if not job.scholar:
            stir(world, worker)
            touch(world, job.target, worker)
        hours = 0
        for page, terms in job.pages:
            length, working = terms.roll(world.dice, worker.name)
            hours += length
            copy = self._copy(world.dice, worker, page)
            copy.id = world.records.new_id()
            leaf = PageCopy(page=copy, level=terms.level, hours=hours, learnt=self._is_mastered(worker, page))
            leaves.append(leaf)
            leaf.source = None if worker.speaks(page.language) else page.id
            if makes_out(worker, page):
                names.append(page.spell)
                quotes.append(f"{page.spell}: {terms.quote()}.")
            else:
                names.append(f"page {job.source.number(page)}")
                leaf.alias = f"{names[-1]} of {job.source.name}"
            workings.append(f"{page.spell}. {working}.{' The copy will be faulty.' if copy.faulty else ''}")
        copies = PageCopies(
            book=job.target.id, leaves=leaves, working_day=int(switch_of(world, "libellus.working-day"))
        )
        spells = names[0] if len(leaves) == 1 else count(len(leaves), "spell")
        labour = LibellusWork(
            owner=worker.id,
            spell=leaves[0].page.spell,
            scholar=job.scholar.id if job.scholar else None,
            needs=held_ids(worker, job.source, job.target),
            what=f"{'translation' if self.translate else 'copying'} of {spells} from {job.source.name}",
            product=copies,
            quotes=[job.pages[0][1]],
            length=hours,
            shown=switch_of(world, "libellus.show-durations") == "on",
            since=world.now,
        )
        begin(world, labour).run(world)
        pace = f"{count(copies.working_day, 'hour')} a day"
        lines = [f"{labour.subject(world)} begins, into {job.target.name}, at {pace}.", *quotes]
        world.tell(worker, "began", "\n  ".join(lines), openly=labour.gist(world, "begins"))
        for working in workings:
            world.confide("length", working, worker)
        labour.confide_end(world, worker, f"{count(hours, 'hour')} in all")
        world.secret_results["hours"] = hours
        world.secret_results["spells"] = labour.spells()
        return {"spells": labour.known_as()} | ({"hours": hours} if labour.shown else {})

    def odds(self, world: World) -> "Odds":
        from boline.systems.libellus.works.odds import copying_odds

        job = self._commission(world)
        return copying_odds(world, job, lambda page, dice: self._copy(dice, job.worker, page))

    def _commission(self, world: World) -> CopyingPlan:
        if self.all == bool(self.spells):
            raise Misuse("`transcribe` takes the spells to copy, or else --all.")
        if self.translate and not self.scholar:
            world.forbid("Translating is a scholar's work; add --scholar.")
        worker = find_actor(world, self.name)
        source = find_book(world, self.source, worker)
        require_open(world, worker, source, aided=self.aid_hours > 0 and not self.scholar)
        target = self._target(world, worker)
        if source is target:
            raise Refusal(f"{source.name} cannot be copied into itself; name another book with --into.")
        scholar = engage_scholar(world, worker) if self.scholar else None
        if not scholar:
            require_free(world, worker)
        pages = self._wanted(world, worker, source, target)
        touch(world, source, worker)
        return CopyingPlan(
            worker, scholar, source, target, [(page, self._terms(world, worker, source, page)) for page in pages]
        )

    def _target(self, world: World, worker: Character) -> Book:
        target = find_book(world, self.into, worker) if self.into else own_book(world, worker)
        if not target:
            world.forbid(f"{worker.name} has no book to copy into; the referee can give one with `book add`.")
            target = provide_book(world, worker)
        require_open(world, worker, target)
        return target

    def _wanted(self, world: World, worker: Character, source: Book, target: Book) -> list[Page]:
        products = (each.product for each in world.records.all(LibellusWork, owner=worker.id))
        copyings = (each for each in products if isinstance(each, PageCopies) and each.book == target.id)
        coming = [leaf for each in copyings for leaf in each.leaves]
        had = [page.spell for page in target.pages if makes_out(worker, page) and not page.exposed]
        had += [leaf.name for leaf in coming]

        def is_had(page: Page) -> bool:
            """As far as the worker knows: leaving out an unread page would tell which spell is on it."""
            return any(leaf.source == page.id for leaf in coming) or (makes_out(worker, page) and page.spell in had)

        if self.all:
            wanted = [page for page in source.pages if not is_had(page) and not page.exposed]
            if not wanted:
                raise Refusal(f"{source.name} has nothing that {target.name} lacks.")
            return wanted
        if not (wanted := find_pages(world, worker, source, self.spells)):
            raise Misuse(f"Say which page of {source.name}, by its number or its spell.")
        for page in filter(is_had, wanted):
            what = f"a page of {page.spell}" if may_name(world, worker, page) else f"page {source.number(page)}"
            world.forbid(f"{target.name} already has, or is getting, {what}; name another with --into.")
        return wanted

    def _terms(self, world: World, worker: Character, source: Book, page: Page) -> Duration:
        spell = spell_called(world, page.spell)
        level = level_for(world, worker, spell)
        if not self.scholar:
            require_reading(world, worker, source, page, level, self.aid_hours)
        ability, modifier = ("", 0) if self.scholar else ability_for(world, worker, spell)
        activity = activities()["transcription"]
        return Duration(activity=activity, level=level, modifier=modifier, ability=ability, translating=self.translate)

    def _is_mastered(self, worker: Character, page: Page) -> bool:
        """One's own copy of a page that one has learnt is sound, and already learnt."""
        return not self.scholar and has_learnt(worker, page)

    def _copy(self, dice: Dice, worker: Character, page: Page) -> Page:
        if self._is_mastered(worker, page):
            return Page(id=0, spell=page.spell, language="" if self.translate else page.language)
        return copy_of(page, dice, worker.secret_roll("fault"), scholar=self.scholar, translate=self.translate)


def copy_of(page: Page, dice: Dice, roll: Roll, *, scholar: bool, translate: bool = False) -> Page:
    """A copy by someone who has not learnt the page, with any fault that it had and the risk of a new one."""
    copy = structs.replace(page, id=0, language="" if translate else page.language)
    if scholar:
        # An error not yet found in the source is as likely as ever to be in the copy.
        copy.slip = 100 - (100 - page.slip) * (100 - (TRANSLATORS_SLIP if translate else SLIP)) // 100
    else:
        copy.faulty |= dice.within(roll, FAULT_CHANCE)[0]
    return copy
