"""The `study` command: one try at learning a spell from a page, or from each page of a book."""

from functools import reduce
from typing import TYPE_CHECKING, Annotated, NotRequired, TypedDict

from msgspec import Struct, field

from boline.dice.source import Dice
from boline.errors import Misuse, Refusal
from boline.game.books.rules import can_read_page, may_name, open_at, require_open, require_reading, unread_pages
from boline.game.characters.rules import Save, enlist, find_actor, find_character, require_learning, saving_throw
from boline.game.spells.rules import ability_for, find_spell, knows, level_for, read_by
from boline.game.things.rules import find_book
from boline.game.time.rules import free_from, occupy
from boline.plugin.commands import Action, AidHours, SpellName, Who, about
from boline.systems.libellus.casting import require_caster_or_lay_rituals
from boline.systems.libellus.rulebook import LibellusRules
from boline.text import count, join, listed, say
from boline.world import Book, Character, Page, Spell, World
from boline.world.books import books_of, fail_page, has_learnt, has_tried, learn_page
from boline.world.calendar import HOUR
from boline.world.classes import highest_slot
from boline.world.spells import name_for_all, spell_called

if TYPE_CHECKING:
    from boline.plugin.odds import Odds

Source = Annotated[str, about("The book, if the character holds several with that spell.", pick="book")]


class StudyResult(TypedDict):
    outcome: str
    """`learnt` or `eludes`, or `mixed` for a whole book with some of each."""
    minutes: int
    learnt: NotRequired[list[str]]
    eludes: NotRequired[list[str]]


class PageStudy(Struct):
    """A study that the rules allow, with its saving throw still to be rolled."""

    readers: list[Character]
    """The student, then the teacher if there is one."""
    book: Book
    page: Page
    hours: int
    save: Save
    modifiers: str

    def resolve(self, dice: Dice) -> tuple[str, str]:
        """Roll the save. Returns the outcome, and the dice in words, which only the referee sees."""
        roll = self.readers[0].secret_roll("save").of(f"studying {self.page.spell}, in {self.book.name}")
        saved, working = self.save.roll(dice, roll)
        fault = f", {'but' if saved else 'and'} the page is faulty" if self.page.faulty else ""
        outcome = "learnt" if saved and not self.page.faulty else "eludes"
        return outcome, f"{working}{self.modifiers}: {'saved' if saved else 'failed'}{fault}."

    def play(self, world: World) -> str:
        student, spell, (outcome, working) = self.readers[0], self.page.spell, self.resolve(world.dice)
        if outcome == "learnt":
            learn_page(student, self.page)
            verb, advice = "learns", ""
        else:
            fail_page(student, self.page)
            verb, advice = "fails to learn", " It must be researched to be learnt."
        text = f"{student.name} {verb} {spell} from {self.book.name}, after {count(self.hours, 'hour')} of study."
        public = f"{student.name} {verb} {name_for_all(world, spell)}."
        world.tell(student, outcome, text + advice, openly=public, spell=spell)
        world.tell_referee("save", working, student)
        return outcome


class Study(Action, frozen=True):
    """Try to learn a spell from a page, or a whole book. There is one try at each page, and the save is secret."""

    usage = "study NAME [SPELL...]"
    example = "study Greta Knock --from Picatrix"
    phrase = "study all of {from}{all} | study {spell}"
    players = True
    suggests = "unlearnt"
    failures = {"eludes": "The study fails."}
    secret_rolls = ("save",)

    name: Who
    spell: SpellName = ""
    source: Source = field(default="", name="from")
    teacher: Annotated[str, about("Someone who knows the spell and can prepare it.", pick="character")] = ""
    aid_hours: AidHours = 0
    all: Annotated[bool, about("Study every untried page of the book, in order.")] = False

    def play(self, world: World) -> StudyResult:
        plans = self._plans(world)
        readers, minutes = plans[0].readers, sum(plan.hours for plan in plans) * HOUR
        occupy(world, readers, free_from(world, *readers), minutes)
        outcomes = {plan.page.spell: plan.play(world) for plan in plans}
        learnt, eludes = ([spell for spell in outcomes if outcomes[spell] == each] for each in ("learnt", "eludes"))
        result: StudyResult = {"outcome": _outcome(len(learnt), len(plans)), "minutes": minutes}
        return {**result, "learnt": learnt, "eludes": eludes} if self.all else result

    def odds(self, world: World) -> "Odds":
        from boline.dice.exact import explore, summed
        from boline.plugin.odds import Odds, in_order

        plans = self._plans(world)
        learnt = reduce(summed, (explore(plan.resolve).map(lambda end: int(end[0] == "learnt")) for plan in plans))
        outcomes = in_order(learnt.map(lambda number: _outcome(number, len(plans))), ("learnt", "mixed", "eludes"))
        hours, notes = sum(plan.hours for plan in plans), [event.message for event in world.events if self.all]
        for plan in plans:
            save = f"A save against {plan.save.target}{plan.modifiers}, after {count(plan.hours, 'hour')}."
            save += " The page is faulty." if plan.page.faulty else ""
            notes.append(f"{plan.page.spell}: {save}" if self.all else save)
        if not (world.refereeing or any(plan.page.faulty for plan in plans)):
            notes.append("These are the odds if the copy is sound; a faulty one cannot be learnt.")
        spreads = {"spells learnt": learnt} if self.all else {}
        labels = {"eludes": "not learnt", "mixed": "some learnt"}
        return Odds(outcomes=outcomes, labels=labels, spreads=spreads, notes=notes, facts={"minutes": hours * HOUR})

    def _plans(self, world: World) -> list[PageStudy]:
        if self.all == bool(self.spell) or (self.all and not self.source):
            raise Misuse(say("`study` takes a spell, or else --all with a book in --from."))
        student = find_actor(world, self.name)
        require_learning(world, student, "libellus")
        require_caster_or_lay_rituals(world, student)
        book = find_book(world, self.source, student) if self.source else None
        if book and self.all:
            return self._whole_book(world, student, book)
        spell = find_spell(world, self.spell, read_by(world, student, book))
        return [self._plan(world, student, book or _only_book(world, student, spell), spell)]

    def _whole_book(self, world: World, student: Character, book: Book) -> list[PageStudy]:
        """Leave out any page that cannot be read, and say so. Unread pages are only counted, so as not to name them."""
        require_open(world, student, book, aided=self.aid_hours > 0)
        plans, excuses = list[PageStudy](), list[str]()
        for page in [each for each in book.pages if book.page(each.spell) is each]:  # a spell may have two pages
            if can_read_page(student, page) and _is_untried(student, page):
                try:
                    spent = sum(plan.hours for plan in plans)
                    plans.append(self._plan(world, student, book, spell_called(world, page.spell), spent))
                except Refusal as excuse:
                    if self.teacher:  # why someone cannot teach may be a secret, which only a refusal keeps
                        raise
                    excuses.append(excuse.message)
        if unread := len(unread_pages(student, book)):
            excuses.append(f"{student.name} cannot make out {count(unread, 'page')} of {book.name}.")
        if not plans:
            raise Refusal(join(" ", excuses) or f"{student.name} has no page of {book.name} left to study.")
        for text in excuses:
            world.tell(student, "skipped", text)
        return plans

    def _plan(self, world: World, student: Character, book: Book, spell: Spell, hours_before: int = 0) -> PageStudy:
        """A reading aid must also last through the `hours_before` that are spent on earlier pages."""
        rules = LibellusRules.of(world).study
        page, level = open_at(world, student, book, spell.name, self.aid_hours), level_for(world, student, spell)
        require_reading(world, student, book, page, hours_before + level * rules.aid_hours, self.aid_hours)
        if has_learnt(student, page):
            raise Refusal(f"{student.name} has already learnt {spell.name} from {book.name}, and need not study it.")
        if not _is_untried(student, page):
            where = "" if page.id in student.tried else " in another copy of the same page"
            why = "is known to be faulty" if page.exposed else f"has already been tried by {student.name}{where}"
            world.forbid(say("{} in {} {}; it can now be learnt only by `research`.", spell.name, book.name, why))
        teachers = [_teacher(world, self.teacher, student, spell)] if self.teacher else []
        ability, modifier = ability_for(world, student, spell)
        bonuses = {ability: modifier}
        if teachers or knows(world, student, spell):
            bonuses["taught" if teachers else "known from elsewhere"] = rules.bonus
        items = ", ".join(f"{name} {bonus:+}" for name, bonus in bonuses.items() if bonus)
        save = saving_throw(world, student, modifier=sum(bonuses.values()))
        return PageStudy([student, *teachers], book, page, level * rules.hours_per_level, save, items and f" ({items})")


def _outcome(learnt: int, tried: int) -> str:
    return "learnt" if learnt == tried else "mixed" if learnt else "eludes"


def _only_book(world: World, student: Character, spell: Spell) -> Book:
    """The one book in hand that has a page of this spell still to try."""
    opened = (book for book in books_of(world, student) if book.is_open_to(student.id))
    pages = [(book, page) for book in opened if (page := book.page(spell.name)) and may_name(world, student, page)]
    if not pages:
        lack = f"No book that {student.name} holds and can make out has a page of {spell.name}"
        raise Refusal(say("{}; see `books`.", lack))
    untried = [book for book, page in pages if _is_untried(student, page)]
    books = untried or [pages[0][0]]
    if len(books) > 1:
        raise Refusal(say("{} is in {}; say which with --from.", spell.name, listed(book.name for book in books)))
    return books[0]


def _is_untried(student: Character, page: Page) -> bool:
    """Whether a page can still be studied: the student has not learnt or failed it, and no fault is known."""
    return not (has_learnt(student, page) or has_tried(student, page) or page.exposed)


def _teacher(world: World, name: str, student: Character, spell: Spell) -> Character:
    teacher = find_character(world, name)
    if teacher is student:
        raise Refusal(f"{student.name} needs someone else for a teacher.")
    enlist(world, student, teacher, "teach")
    if world.blind:  # whether the teacher knows the spell is on a sheet that this player may not read
        return teacher
    if not knows(world, teacher, spell) or level_for(world, teacher, spell) > highest_slot(world, teacher):
        world.forbid(f"{teacher.name} cannot teach {spell.name}; a teacher must know it and be able to prepare it.")
    return teacher
