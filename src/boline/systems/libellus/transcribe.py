"""The `transcribe` command: copying spells from book to book, by hand or by a scholar."""

from functools import partial, reduce
from typing import TYPE_CHECKING, Annotated, NotRequired, TypedDict

from msgspec import Struct, field, structs

from boline.dice.notation import parse
from boline.dice.source import Dice
from boline.errors import Misuse, Refusal
from boline.game.books.rules import can_read_page, may_name, require_open, require_reading
from boline.game.characters.rules import find_actor
from boline.game.effects.rules import touch
from boline.game.spells.rules import find_pages, find_spells, is_prayer, known_spells, known_to
from boline.game.things.rules import find_book
from boline.game.time.rules import mark_active
from boline.game.works.commands import StartsWork
from boline.game.works.rules import require_free
from boline.plugin.commands import AidHours, Who, about
from boline.systems.libellus.facilities import best_facility, engage_scholar, library_if_needed
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import Duration, duration_for, require_facility
from boline.systems.libellus.works.products import PageCopies, PageCopy
from boline.systems.libellus.works.progress import LibellusWork
from boline.text import count, say
from boline.world import Book, Character, Page, World
from boline.world.books import has_learnt, missing_book, own_book, provide_book
from boline.world.characters import Facility
from boline.world.money import COIN
from boline.world.spells import spell_called

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


MOST_RESULTS = 600
"""The limit for exact odds, as the number of pages times the range of the dice for each."""
SourceBook = Annotated[str, about("The book. A cleric needs none for a first-level prayer.", pick="book")]


class CopyingResult(TypedDict):
    spells: list[str]
    hours: NotRequired[int]


class CopyingPlan(Struct):
    worker: Character
    helper: int | None
    """The id of the scholar who copies, if any."""
    facility: Facility | None
    source: Book | None
    """None when a cleric writes down first-level prayers."""
    target: Book
    pages: list[tuple[Page, Duration]]
    fee: int

    @property
    def duration(self) -> Duration:
        return self.pages[0][1]


class Transcribe(StartsWork, frozen=True):
    """Copy spells, or a whole book, into the character's own book. Copying is not learning."""

    usage = "transcribe NAME [SPELLS...]"
    example = "transcribe Greta Knock --from Picatrix"
    players = True

    name: Who
    spells: Annotated[tuple[str, ...], about("The spells, or the numbers of their pages.", pick="spell")] = ()
    source: SourceBook = field(default="", name="from")
    all: Annotated[bool, about("Every page that the receiving book lacks.")] = False
    into: Annotated[str, about("The receiving book, if not the character's first.", pick="book")] = ""
    scholar: Annotated[bool, about("A hired scholar does it, and the character stays free.")] = False
    translate: Annotated[bool, about("The scholar translates it too, which is slower and risks more errors.")] = False
    aid_hours: AidHours = 0

    def play(self, world: World) -> CopyingResult:
        plan = self.plan(world)
        worker, rules, (work, workings) = plan.worker, LibellusRules.of(world), self.start(world, plan)
        if self.done:
            self.take_from_paper(world, work)
        else:
            day = count(rules.working_day, "hour")
            lines = [f"{work.subject(world)} begins, into {plan.target.name}, at {day} a day."]
            lines += [f"{page.spell}: {each.quote(rules)}." for page, each in plan.pages if can_read_page(worker, page)]
            world.tell(worker, "began", "\n  ".join(lines), openly=work.public_news(world, "begins"))
            for page, working in workings:
                fault = " The copy will be faulty." if page.faulty else ""
                world.tell_referee("length", f"{page.spell}. {working}.{fault}", worker)
            work.tell_length(world, worker, f"{count(work.length, 'hour')} in all")
        world.secret_results |= {"hours": work.length, "spells": work.spells()}
        return {"spells": work.known_as(), "hours": work.length} if work.shown else {"spells": work.known_as()}

    def plan(self, world: World) -> CopyingPlan:
        if self.all == bool(self.spells):
            raise Misuse(say("`transcribe` takes the spells to copy, or else --all."))
        if self.translate and not self.scholar:
            world.forbid(say("Translating is a scholar's work; add --scholar."))
        worker = find_actor(world, self.name)
        source = find_book(world, self.source, worker) if self.source else None
        if source:
            require_open(world, worker, source, aided=self.aid_hours > 0 and not self.scholar)
        prayers = [] if source else self._prayers(world, worker)
        if not (target := find_book(world, self.into, worker) if self.into else own_book(world, worker)):
            world.forbid(missing_book(world, worker, "to copy into"))
            target = provide_book(world, worker)
        require_open(world, worker, target)
        if source is target:
            raise Refusal(say("{} cannot be copied into itself; name another book with --into.", target.name))
        scholar = engage_scholar(world, worker) if self.scholar else None
        if not scholar:
            require_free(world, worker)
        pages = self._wanted(world, worker, source, target, prayers)
        if source:
            touch(world, source, worker)
        facility = None if scholar else library_if_needed(world, "transcription")
        timed = [(page, self._duration(world, worker, source, page, facility)) for page in pages]
        fee = LibellusRules.of(world).works.transcription.cost * COIN * sum(each.level for _, each in timed)
        return CopyingPlan(worker, scholar, facility, source, target, timed, fee)

    def _prayers(self, world: World, worker: Character) -> list[Page]:
        """The pages that a cleric would write from memory."""
        named = find_spells(world, self.spells, known_to(world, worker))
        prayers = [spell for spell in named or known_spells(world, worker) if is_prayer(world, worker, spell)]
        if self.scholar or not prayers or len(prayers) < len(named):
            raise Misuse(say("Say which book to copy, with --from. Only a cleric's first-level prayers need none."))
        return [Page(id=0, spell=name) for name in dict.fromkeys(spell.name for spell in prayers)]

    def _wanted(
        self, world: World, worker: Character, source: Book | None, target: Book, prayers: list[Page]
    ) -> list[Page]:
        """The pages to copy, without any that the target already has or is getting."""
        copyings = (work.copies for work in world.records.all(LibellusWork, owner=worker.id))
        coming = [copy for each in copyings if each and each.book == target.id for copy in each.leaves]
        had = [page.spell for page in target.pages if can_read_page(worker, page) and not page.exposed]
        had += [copy.name for copy in coming]

        def is_had(page: Page) -> bool:
            """Judged by what the worker knows, since leaving out an unread page would reveal its spell."""
            return any(copy.source == page.id for copy in coming) or (can_read_page(worker, page) and page.spell in had)

        if self.all:
            wanted = [page for page in (source.pages if source else prayers) if not is_had(page) and not page.exposed]
            if not wanted:
                raise Refusal(f"{(source or worker).name} has nothing that {target.name} lacks.")
            return wanted
        if not (wanted := find_pages(world, worker, source, self.spells) if source else prayers):
            raise Misuse("Say which page, by its number or its spell.")
        for page in filter(is_had, wanted):
            what = f"a page of {page.spell}"
            if source and not may_name(world, worker, page):
                what = f"page {source.number(page)}"
            world.forbid(say("{} already has, or is getting, {}; name another with --into.", target.name, what))
        return wanted

    def _duration(
        self, world: World, worker: Character, source: Book | None, page: Page, facility: Facility | None
    ) -> Duration:
        value = best_facility(world, worker, facility)[1] if facility else 0
        duration = duration_for(world, worker, spell_called(world, page.spell), "transcription", value)
        if self.scholar:
            # A scholar has no modifier, and needs no library.
            duration = structs.replace(duration, modifier=0, ability="", facility=duration.facility_needed)
        elif source:
            hours = duration.level * LibellusRules.of(world).study.aid_hours
            require_reading(world, worker, source, page, hours, self.aid_hours)
        require_facility(world, worker, duration, facility)
        return structs.replace(duration, translating=self.translate)

    def start(self, world: World, plan: CopyingPlan) -> tuple[LibellusWork, list[tuple[Page, str]]]:
        """Pay the fee, roll each page and start the work. Returns it, and each new page with its dice in words."""
        worker, source, rules, hours, workings = plan.worker, plan.source, LibellusRules.of(world), 0, []
        world.pay(worker, 0 if self.done else plan.fee, "ink and paper")
        if not plan.helper:
            mark_active(world, worker)
            touch(world, plan.target, worker)
        copies = PageCopies(book=plan.target.id, leaves=[], working_day=rules.working_day)
        copies.source, copies.translated = source.name if source else "", self.translate
        for page, duration in plan.pages:
            length, working = duration.level, ""
            if not self.length:
                length, working = duration.roll(rules, world.dice, worker.name, f"the copying of {page.spell}")
            hours += length
            copy = PageCopy(page=self._copy(rules, world.dice, worker, page), level=duration.level, hours=hours)
            copy.page.id, copy.learnt = world.records.new_id(), self._is_mastered(rules, worker, page)
            copy.source = None if worker.speaks(page.language) else page.id
            if source and not can_read_page(worker, page):
                copy.alias = f"page {source.number(page)} of {source.name}"
            copy.duration = duration
            copies.leaves.append(copy)
            workings.append((copy.page, working))
        books = [source, plan.target] if source else [plan.target]
        work = LibellusWork.new(world, worker, plan.pages[0][0].spell, copies, [plan.duration], *books)
        work.scholar, work.length = plan.helper, hours
        world.records.add(work).run(world)
        return work, workings

    def _is_mastered(self, rules: LibellusRules, worker: Character, page: Page) -> bool:
        """Whether the copy will be sound and learnt: a prayer from memory, or the worker's copy of a learnt page."""
        return not self.source or (rules.own_copy_learnt and not self.scholar and has_learnt(worker, page))

    def _copy(self, rules: LibellusRules, dice: Dice, worker: Character, page: Page) -> Page:
        """The new page. Unless it is mastered, it inherits its source's fault and risks a new one."""
        language = "" if self.translate else page.language
        copy = structs.replace(page, id=0, language=language, origin=page.original or None)
        if self._is_mastered(rules, worker, page):
            return Page(id=0, spell=page.spell, language=language, origin=copy.origin)
        copy.faulty |= dice.within(worker.secret_roll("fault").of(page.spell), rules.copy_fault)[0]
        if self.scholar:
            # An error not yet found in the source is as likely as ever to be in the copy.
            error = rules.scholar.translation_error if self.translate else rules.scholar.error
            copy.slip = 100 - (100 - page.slip) * (100 - error) // 100
        return copy

    def odds(self, world: World) -> "Odds":
        from boline.dice.exact import explore, summed
        from boline.systems.libellus.odds import copying_odds, lengths, percent_odds

        self.require_new()
        plan, rules = self.plan(world), LibellusRules.of(world)
        dice = parse(plan.duration.activity.dice)
        if len(plan.pages) > (most := min(60, MOST_RESULTS // (dice.most - dice.least + 1))):
            limit = count(most, "page")
            raise Refusal(f"That is too large to work out exactly; the limit is {limit}, so name fewer spells.")
        if not all(may_name(world, plan.worker, page) for page, _ in plan.pages):
            unknown = "The hours and the fee go by the spells' levels, which cannot be told from a page that is unread."
            return copying_odds(None, rules.working_day, unknown)
        hours = reduce(summed, (lengths(rules, duration) for _, duration in plan.pages))
        fee = f"The fee is {world.coins(plan.fee)}, and there are no supplies to run out."
        odds = copying_odds(hours, rules.working_day, fee)
        if len(plan.pages) == 1:
            odds.notes.insert(0, f"Time: {plan.duration.quote(rules)}.")
        if plan.source and not world.refereeing:
            odds.notes.append("These are the odds if the source is sound; a copy inherits any fault.")
        for page, _ in plan.pages:
            made = explore(partial(self._risk, rules, plan.worker, page))
            odds.risks[f"{page.spell} faulty"] = made.then(percent_odds)
        return odds

    def _risk(self, rules: LibellusRules, worker: Character, page: Page, dice: Dice) -> int:
        """The percent chance that a copy is useless, either at once or when it is first cast from."""
        copy = self._copy(rules, dice, worker, page)
        return 100 if copy.faulty else copy.slip
