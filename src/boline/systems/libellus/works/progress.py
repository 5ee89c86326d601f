"""A long work in progress: its days, its supplies, its interruptions and its end."""

from math import ceil
from typing import TYPE_CHECKING, Self

from msgspec import structs

from boline.errors import Refusal
from boline.game.characters.rules import saving_throw
from boline.game.works.rules import Work, WorkView
from boline.systems.libellus.casting import GUESS, fault_chance, risk_curse, unknown_spell
from boline.systems.libellus.facilities import Retainer, engage_scholar, use_laboratory
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import NO_SUPPLIES, Duration, carried_over, days_paid, stock_up
from boline.systems.libellus.works.products import AnyProduct, PageCopies, RitualCasting, holds
from boline.text import capitalised, count, say
from boline.world import Book, Character, Thing, World
from boline.world.calendar import DAY, HOUR, time_of
from boline.world.classes import spell_list
from boline.world.money import as_number
from boline.world.spells import name_for_all

if TYPE_CHECKING:
    from boline.plugin.odds import Odds
    from boline.systems.libellus.odds import WorkModel

GIVEN_UP = "it is given up"
_MOST_DRAWS = 10


class LibellusWork(Work, kw_only=True):
    """A work of any kind. Its days and supplies are counted only when it stops, so a long wait is quick."""

    kind = "labour"

    what: str
    product: AnyProduct
    quotes: list[Duration]
    """The terms that the player was given. There are two for research from a page that may be faulty."""
    length: int
    """In days, or hours for copying, including those `added` by interruptions. It is secret unless `shown`."""
    added: int = 0
    shown: bool = False
    since: int
    worked: int = 0
    supplies: int = 0
    """`worked` and `supplies` are as they were at the time `since`."""
    laboratory: int | None = None
    """The id of the character whose laboratory it uses."""
    helper: int | None = None
    present: list[int] = []

    @classmethod
    def new(
        cls, world: World, worker: Character, spell: str, product: AnyProduct, quotes: list[Duration], *needs: Thing
    ) -> Self:
        """A work whose length is still to be rolled. It keeps the present house rules, whatever changes later."""
        what, since = product.title(spell), world.now
        work = cls(owner=worker.id, spell=spell, what=what, product=product, quotes=quotes, length=1, since=since)
        work.rules, work.covert = dict(world.settings.switches), worker.id in world.covert
        work.shown = LibellusRules.of(world).show_durations
        # The referee may have let it begin without one of these in hand.
        work.needs = [thing.id for thing in needs if thing.owner == worker.id]
        return work

    @property
    def title(self) -> str:
        return f"{self.what}, by a scholar" if self.scholar else self.what

    @property
    def daily_cost(self) -> int:
        return self.duration.activity.daily_cost

    @property
    def resumes(self) -> bool:
        return self.duration.activity.resumes

    @property
    def duration(self) -> Duration:
        """The first quote. A sound and a faulty copy differ only in their dice, so it does for all else."""
        return self.quotes[0]

    @property
    def copies(self) -> PageCopies | None:
        """The pages being copied, if this work is a transcription."""
        return self.product if isinstance(self.product, PageCopies) else None

    @property
    def unit(self) -> int:
        return HOUR if self.copies else DAY

    @property
    def units_a_day(self) -> int:
        return self.copies.working_day if self.copies else 1

    @property
    def ran_out(self) -> bool:
        return not self.due and self.supplies < self.daily_cost

    def relies_on(self) -> list[int | None]:
        return [*super().relies_on(), self.helper]

    def known_as(self) -> list[str]:
        return [copy.name for copy in self.copies.leaves] if self.copies else [self.spell]

    def spells(self) -> list[str]:
        return [copy.page.spell for copy in self.copies.leaves] if self.copies else [self.spell]

    def rename_spell(self, old: str, new: str) -> None:
        if self.known_as() == [old]:
            self.what = self.product.title(new)
        self.product.rename_spell(old, new)
        super().rename_spell(old, new)

    def in_units(self, number: int) -> str:
        return count(number, self.duration.activity.unit)

    def subject(self, world: World) -> str:
        """The work's name, as the subject of a sentence."""
        name = world.character(self.owner).name
        return f"The {self.what} by {name}'s scholar" if self.scholar else f"{name}'s {self.what}"

    def public_news(self, world: World, verb: str) -> str:
        """A sentence for the party's story, or nothing for a work that is done in secret."""
        title, name = self.product.public_title(name_for_all(world, self.spell)), world.character(self.owner).name
        return title and f"{name}'s {title}{' by a scholar' if self.scholar else ''} {verb}."

    def forget_secrets(self) -> None:
        self.present = []
        for copy in self.copies.leaves if self.copies else ():
            copy.page.faulty = copy.page.exposed
        if not self.shown:
            self.length = 0
            self.due = self.due and self.since

    def guess_secrets(self, world: World) -> None:
        """Roll a length that is consistent with the time already spent."""
        from boline.dice.exact import Weights
        from boline.systems.libellus.odds import draw, lengths, longer_than

        rules, done = LibellusRules.of(world, self), self.worked + self.elapsed(world)
        if self.copies:
            self._guess_copying(world, self.copies, done)
        elif not self.length:
            book = world.records.get(Book, self.needs[0]) if self.needs else None
            page = book.page(self.spell) if book else None
            chance = fault_chance(world, world.character(self.owner), page) if page else rules.copy_fault
            every = Weights({0: 100 - chance, -1: chance}, 100).then(lambda row: lengths(rules, self.quotes[row]))
            # At its last interruption, it still had some of its first length to go.
            last_stop = self.worked + rules.days_added(self.duration.level) if self.added else 0
            self.length = draw(world.dice, longer_than(every, max(done, last_stop) - self.added)) + self.added
        if self.due:
            self.run(world)

    def _guess_copying(self, world: World, copies: PageCopies, done: int) -> None:
        from boline.systems.libellus.odds import draw, lengths

        rules, worker, distributions = LibellusRules.of(world, self), world.character(self.owner), []
        # The hours that an interruption added depend on the page that was in hand, so they can be a secret too.
        is_known = not any(copy.alias for copy in copies.leaves) and len({copy.level for copy in copies.leaves}) == 1
        added = self.added if is_known else 0
        for copy in copies.leaves:
            duration = copy.duration or self.duration
            if copy.alias:
                spell = unknown_spell(world, worker, copy.alias)
                copy.page.spell, copy.level = spell.name, min(spell.levels.values())
                duration = structs.replace(duration, facility=duration.activity.facility_per_level * copy.level)
            distributions.append(lengths(rules, structs.replace(duration, level=copy.level)))
            # The source may be faulty, and so may the copying of it.
            faults = [world.dice.within(GUESS, rules.copy_fault)[0] for _ in ("source", "copying")]
            copy.page.faulty |= any(faults) and not copy.learnt
        for _ in range(_MOST_DRAWS):
            hours = 0
            for copy, distribution in zip(copies.leaves, distributions, strict=True):
                copy.hours = hours = hours + draw(world.dice, distribution)
            if hours + added > done:
                break
        self.spell, self.length = copies.leaves[0].page.spell, self.length or max(hours + added, done + 1)
        copies.stretch(self.length)

    def run(self, world: World) -> None:
        """Make the work fall due when it is done, or when its supplies cannot pay for another day."""
        if not self.due:
            self.since = world.now
        self.due = self._time_after(max(0, days_paid(self.length - self.worked, self.supplies, self.daily_cost)))

    def fall_due(self, world: World) -> None:
        with self.continuing_act(world):
            self._stop(world, "the supplies run out")

    def interrupt(self, world: World) -> None:
        if not self.due:
            raise Refusal(say("{} is already interrupted; `resume` it, or `abandon` it.", self.subject(world)))
        with self.continuing_act(world):
            self._stop(world, "it is broken off")

    def resume(self, world: World, supplies: int) -> None:
        worker, subject = world.character(self.owner), self.subject(world)
        if self.due:
            world.forbid(f"{subject} is running; supplies can be topped up only once it is interrupted.")
        elif self.scholar:
            self.scholar = engage_scholar(world, worker)
        if not all(holds(world, worker, id) for id in self.needs):
            world.forbid(say("{} needs a book that is no longer to hand; get it back, or `abandon`.", subject))
        if worker.abroad and not self.scholar and (self.duration.facility or {*self.needs} & {*worker.left}):
            world.forbid(say("{} needs a library, a laboratory or a book at home; `return` comes first.", subject))
        self.supplies += stock_up(world, worker, supplies, self.daily_cost, self.supplies)
        self.run(world)
        world.tell(worker, "resumed", f"{subject} goes on. {self.stock_words(world)}".strip())
        self.tell_length(world, worker, f"{self.in_units(self.length - self.worked)} to go")

    def abandon(self, world: World) -> None:
        self._halt(world)
        world.withdraw(world.character(self.owner), self.topic)
        with self.continuing_act(world):
            self._end(world, GIVEN_UP)

    def _halt(self, world: World) -> None:
        """Count the days and supplies so far, and stop the clock."""
        self.worked, self.supplies = self.worked + self._done_since(world), self._supplies_left(world)
        self.due = None

    def _stop(self, world: World, cause: str) -> None:
        """End the work if all its time is done, or if it cannot be resumed. Otherwise interrupt it."""
        worker = world.character(self.owner)
        self._halt(world)
        in_question = world.withdraw(worker, self.topic)
        if self.worked >= self.length > 0:
            self._end(world, "")
            if in_question:
                late = f"{self.subject(world)} ended before you ruled whether it was interrupted."
                question = say("{} Does it stand? If not, `undo` the wait, and answer that first.", late)
                world.ask_referee(question, worker)
        elif self.resumes:
            self._break_off(world, worker, cause)
        else:
            self._end(world, cause)

    def _break_off(self, world: World, worker: Character, cause: str) -> None:
        rules = LibellusRules.of(world, self)
        added = self.copies.delay(rules, self.worked) if self.copies else rules.days_added(self.duration.level)
        self.added += added
        self.length += added
        self.helper = None  # the help is already counted, so the helper is free for other work
        text = f"{self.subject(world)} stops after {self.in_units(self.worked)}: {cause}."
        days = count(rules.interruption_days, "day")
        text = say("{} `resume` takes it up, with {} added for each spell level.", text, days)
        world.tell(worker, "interrupted", text, openly=self.public_news(world, "is interrupted"))

    def _end(self, world: World, failure: str) -> None:
        """Roll the last hazards, deliver the product or fail, and carry over the leftover supplies."""
        worker = world.character(self.owner)
        world.records.remove(self)
        if owner := world.records.get(Character, self.laboratory):
            others = [each for id in self.present if (each := world.records.get(Character, id))]
            alchemist = world.records.get(Retainer, self.helper) is not None
            if use_laboratory(world, LibellusRules.of(world, self), worker, owner, alchemist, others).spoils:
                failure = failure or "the laboratory has exploded"
        failure = failure or self._missed_save(world, worker) or self.product.last_failure(world, worker, self)
        if failure:
            self._fail(world, worker, failure)
        else:
            days = self.in_units(self.worked)
            text = f"{self.subject(world)} is finished after {days}: {self.product.deliver(world, worker, self)}."
            public = self.public_news(world, f"is finished, after {days}")
            world.tell(worker, "finished", text, openly=public, spell=self.known_as()[0], work=self.title)
            self.product.follow_up(world, worker, self)
        if self.supplies:
            self._carry_over(world, worker)

    def _fail(self, world: World, worker: Character, cause: str) -> None:
        days = self.in_units(self.worked)
        fate = f"is given up after {days}" if cause == GIVEN_UP else f"fails after {days}: {cause}"
        saved = self.copies and self.copies.bind_finished(world, worker, self.worked)
        text = f"{self.subject(world)} {fate}{f'; {saved}' if saved else ''}."
        public = self.public_news(world, "is given up" if cause == GIVEN_UP else "fails")
        why = f"{capitalised(cause)}."
        world.tell(worker, "failed", text, openly=public, spell=self.known_as()[0], work=self.title, why=why)
        if not self.resumes:
            risk_curse(world, LibellusRules.of(world, self), worker, self.what, spell=self.spell)

    def _missed_save(self, world: World, worker: Character) -> str:
        """A character who is no spellcaster must save against magic to finish a ritual. Returns the failure, if any."""
        if not isinstance(self.product, RitualCasting) or spell_list(world, worker):
            return ""
        saved, working = saving_throw(world, worker).roll(world.dice, worker.roll("save"))
        verdict = "saved" if saved else "failed"
        world.tell(worker, "save", f"{worker.name}, no spellcaster, must save against magic. {working}: {verdict}.")
        if saved:
            return ""
        self.supplies = 0
        question = f"{worker.name}'s ritual miscarries. Any penalty? An accidental Summon is the custom."
        world.ask_referee(question, worker)
        return "the save is missed, and all the supplies are lost"

    def _carry_over(self, world: World, worker: Character) -> None:
        percent = world.dice.total(worker.roll("surplus"), LibellusRules.of(world, self).leftovers)
        kept = carried_over(self.supplies, percent.value)
        worker.supplies += kept
        left = f"{worker.name} has {world.coins(self.supplies)} of supplies left"
        text = f"{left}; {percent}, so {world.coins(kept)} carries over to the next work."
        world.tell(worker, "surplus", text, left=as_number(self.supplies), kept=as_number(kept))

    def cost_of_interrupting(self, world: World) -> str:
        rules = LibellusRules.of(world, self)
        if not self.resumes:
            done = self.in_units(self.worked + self._done_since(world))
            return f"the whole work, with {done} done, and a {rules.curse_chance}% risk of a curse"
        if self.copies:
            # Which page is in hand depends on the secret hours, so its level cannot be told.
            return f"{count(rules.interruption_days, 'more working day')} for each level of the page in hand"
        days = rules.days_added(self.duration.level)
        return f"{count(days, 'more day')} of work, and {world.coins(days * self.daily_cost)} of supplies"

    def amend(self, world: World, length: int | None, done: int | None, supplies: int | None) -> None:
        worker = world.character(self.owner)
        if (length or 0) % self.unit or (done or 0) % self.unit:
            raise Refusal(f"The {self.title} is counted in whole {self.duration.activity.unit}s.")
        if supplies is not None and not self.daily_cost:
            raise Refusal(NO_SUPPLIES)
        # `since` does not move, so that a day which is half done is not lost.
        lately = self.elapsed(world)
        if done is not None:
            self.worked = done // self.unit - lately
        if supplies is not None:
            self.supplies = supplies + lately * self.daily_cost
        if length is not None:
            self.length = length // self.unit
            if self.copies:
                self.copies.stretch(self.length)
        if done is not None or supplies is not None:
            text = f"{self.subject(world)} stands at {self.in_units(self.worked + lately)}. {self.stock_words(world)}"
            world.tell(worker, "sheet", text.strip())
        if self.due:
            self.run(world)
        if self.worked + lately >= self.length or (self.due and self.due <= world.now):
            self.fall_due(world)
        else:
            self.tell_length(world, worker, f"{self.in_units(self.length)} in all")

    def view(self, world: World) -> WorkView:
        return self.referee_view(world) if self.shown else self._view_without_length(world)

    def referee_view(self, world: World) -> WorkView:
        view = self._view_without_length(world)
        view.days, view.hours = ceil(self.length / self.units_a_day), self.length if self.copies else None
        if self.due and self.due >= self._time_after(self.length - self.worked):
            view.ends = world.date(self.due) + (f" at {time_of(self.due)}" if self.copies else "")
        elif self.due:
            view.note = f"the supplies will run out first, on {world.date(self.due)}"
        return view

    def _view_without_length(self, world: World) -> WorkView:
        done = self.worked + self._done_since(world)
        return WorkView(
            title=self.title,
            state="running" if self.due else "interrupted",
            days_worked=done // self.units_a_day,
            hours_worked=done if self.copies else None,
            supplies_left=as_number(self._supplies_left(world)) if self.daily_cost else None,
            by_scholar=self.scholar is not None,
        )

    def model(self, world: World) -> "WorkModel":
        """The rest of a work that has stopped. A player knows only that it is longer than the days already spent."""
        from boline.systems.libellus.odds import WorkModel, lengths, longer_than

        rules = LibellusRules.of(world, self)
        # Always assume the slower of two rows. Dropping one when the days rule it out would reveal the other.
        row = max(self.quotes[::-1], key=lambda each: max(lengths(rules, each).weights))
        longer = longer_than(lengths(rules, row), self.worked - self.added + rules.days_added(row.level))
        still_to_go = self.length - self.worked
        left = longer.map(lambda days: still_to_go if self.length else max(1, days + self.added - self.worked))
        if self.quotes[1:]:
            row = structs.replace(row, activity=structs.replace(row.activity, name="page", title="from a page"))
        model = WorkModel.of(world, rules, world.character(self.owner), row, self.product, self.laboratory)
        return structs.replace(model, carried=model.carried + self.supplies, left=left)

    def advised_supplies(self, world: World) -> int:
        as_known = self if self.shown else structs.replace(self, length=0)
        return as_known.model(world).needed() if self.daily_cost else 0

    def model_notes(self) -> list[str]:
        return ["This allows for the longer of the two times quoted."] if self.quotes[1:] and not self.length else []

    def odds_of_resuming(self, world: World, supplies: int) -> "Odds | None":
        from boline.systems.libellus.odds import copying_odds

        if self.due:
            return None
        if self.copies:
            hours = self.model(world).days if self.length else None
            return copying_odds(hours, self.copies.working_day, "Copying needs no supplies.")
        odds = self.model(world).odds(supplies, world.base.coin)
        odds.notes += self.model_notes()
        return odds

    def odds_of_stopping(self, world: World, *, for_good: bool) -> "Odds | None":
        return self.model(world).odds_of_stopping(for_good=for_good) if self.due or for_good else None

    def stock_words(self, world: World) -> str:
        if not self.daily_cost:
            return ""
        left = self._supplies_left(world)
        days = count(left // self.daily_cost, "day")
        return f"Supplies of {world.coins(left)} last {days} at {world.coins(self.daily_cost)} a day."

    def tell_length(self, world: World, worker: Character, working: str) -> None:
        """Say how long the work is and when it ends: to the player if that is `shown`, and else to the referee."""
        view = self.referee_view(world)
        text = f"{working}, ending on {view.ends}." if view.ends else f"{working}, but {view.note or 'interrupted'}."
        if self.shown:
            world.tell(worker, "length", text)
        else:
            world.tell_referee("length", text, worker)

    def elapsed(self, world: World) -> int:
        """How many days, or working hours, have passed since the time `since`."""
        days, rest = divmod(world.now - self.since if self.due else 0, DAY)
        return days * self.units_a_day + min(self.units_a_day, rest // self.unit)

    def _time_after(self, units: int) -> int:
        """When so many more days or hours of work will be done."""
        days, before_last = divmod(units - 1, self.units_a_day)
        return self.since + (days * DAY + (before_last + 1) * self.unit if units else 0)

    def _done_since(self, world: World) -> int:
        # In a copy of the world that is made for a player, the secret length is 0.
        return min(self.elapsed(world), max(0, self.length - self.worked)) if self.length else self.elapsed(world)

    def _supplies_left(self, world: World) -> int:
        return self.supplies - self._done_since(world) * self.daily_cost
