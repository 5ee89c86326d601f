"""The commands that start research, rituals, talismans, potions and curses. They differ only in their `WorkPlan`."""

from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, TypedDict, get_args

from msgspec import Struct, field, structs

from boline.errors import Refusal
from boline.game.books.rules import open_at, require_reading
from boline.game.characters.rules import find_actor, find_character, find_characters, require_learning, require_voice
from boline.game.curses import CurseContact, expose
from boline.game.effects.rules import Whom, extent_for, find_targets, inflict, touch
from boline.game.spells.rules import find_spell, is_prayer, known_to, knows, level_for
from boline.game.things.rules import find_item, find_thing, things_called
from boline.game.time.rules import mark_active
from boline.game.works.commands import StartsWork
from boline.game.works.rules import require_free
from boline.plugin.commands import Action, AidHours, Edit, SpellName, Who, about, money
from boline.systems.libellus.casting import caster_level, require_caster_or_lay_rituals
from boline.systems.libellus.facilities import TRADES, best_facility, facility_for, free_retainer, library_if_needed
from boline.systems.libellus.rulebook import LibellusRules
from boline.systems.libellus.works.duration import Duration, duration_for, require_facility, stock_up
from boline.systems.libellus.works.products import AnyProduct, Charge, Discovery, LaidCurse, RitualCasting, usual_name
from boline.systems.libellus.works.progress import LibellusWork
from boline.text import count, listed, ordinal, say
from boline.world import Book, Character, Item, Proposal, Spell, Thing, World
from boline.world.books import learnt_page, missing_book, missing_page, own_book
from boline.world.characters import Facility
from boline.world.classes import highest_slot, spell_list
from boline.world.measures import time_amounts
from boline.world.money import Sum
from boline.world.things import Curse, Form, Trigger, aim_curse, require_holding, require_identified, spend

if TYPE_CHECKING:
    from boline.plugin.odds import Odds
    from boline.systems.libellus.odds import WorkModel

UNSUITED = ("Hold Monster",)
"""Spells that cannot be cast as rituals, unless the referee rules otherwise."""

Talisman = Literal["parchment", "charm"]
Bearer = Literal["parchment", "tablet", "poppet", "object"]

_USUAL_BEARER: dict[Trigger, Form] = {"threshold": "tablet", "poppet": "poppet"}


class WorkResult(TypedDict):
    spell: str
    days: NotRequired[int]


class WorkPlan(Struct):
    """What a work makes, which row of the table it uses, and what it needs. Nothing has been rolled or changed yet."""

    worker: Character
    spell: Spell
    product: AnyProduct
    rows: tuple[str, ...]
    """The rows that it could be, as far as the player knows. `true_row` is the index of the real one."""
    facility: Facility | None
    needs: list[Thing] = []
    """Any book that the work is done from, or thing that it enchants."""
    consumes: Item | None = None
    true_row: int = 0
    quotes: list[Duration] = []
    laboratory: int | None = None
    helper: int | None = None
    """The last three are as in `LibellusWork`. They depend on the worker's means, so `StartWork.plan` fills them in."""

    @property
    def duration(self) -> Duration:
        return self.quotes[self.true_row]

    def quote_lines(self, world: World) -> list[str]:
        lines, rules = [], LibellusRules.of(world)
        for each in self.quotes:
            row, lack = each.activity.title.capitalize() if len(self.quotes) > 1 else "Time", ""
            if each.lacks_facility and rules.doubling > 1:
                wanted = f"{self.facility} worth {world.coins(each.facility_needed)}"
                lack = f", {'doubled' if rules.doubling == 2 else 'slowed'} for want of a {wanted}"
                lack += " (there is none away from home)" if self.worker.abroad else ""
            lines.append(f"{row}: {each.quote(rules)}{lack}.")
        return lines

    def notes(self, world: World) -> list[str]:
        """The quotes, and for the referee which of two is the true one."""
        truth = [f"In truth it is research {self.duration.activity.title}."] if self.quotes[1:] else []
        return self.quote_lines(world) + (truth if world.refereeing else [])

    def models(self, world: World) -> "list[WorkModel]":
        """A model for each row that the work could be, as far as the viewer knows."""
        from boline.systems.libellus.odds import WorkModel

        rules, rows = LibellusRules.of(world), [self.duration] if world.refereeing else self.quotes
        return [WorkModel.of(world, rules, self.worker, each, self.product, self.laboratory) for each in rows]


class StartWork(StartsWork, frozen=True):
    """A command that starts a work with supplies."""

    players = True
    suggests = "known"
    laboratory, present = True, tuple[str, ...]()  # `StartLaboratoryWork` makes these two into options
    name: Who
    spell: SpellName
    supplies: Annotated[Sum, money("Coins spent on supplies before the time is rolled. With --done, those left.")] = 0

    def outline(self, world: World, worker: Character, spell: Spell) -> WorkPlan:
        """Check the rules of this kind of work, and say what it makes and needs."""
        raise NotImplementedError

    def play(self, world: World) -> WorkResult:
        plan = self.plan(world)
        worker, (work, working) = plan.worker, self.start(world, plan)
        if self.done:
            self.take_from_paper(world, work)
        else:
            text = "\n  ".join([f"{work.subject(world)} begins.", *plan.quote_lines(world), work.stock_words(world)])
            world.tell(worker, "began", text.strip(), openly=work.public_news(world, "begins"), spell=work.spell)
            # The dice would reveal a faulty copy, so a player who is told the length is not shown them.
            if work.shown:
                world.tell_referee("length", f"{working}.", worker)
            work.tell_length(world, worker, count(work.length, "day") if work.shown else working)
        world.secret_results["days"] = work.length
        return {"spell": work.spell, "days": work.length} if work.shown else {"spell": work.spell}

    def plan(self, world: World) -> WorkPlan:
        """Check all the rules, and find the best facility and helper that the worker has."""
        worker = find_actor(world, self.name)
        require_learning(world, worker, "libellus")
        spell = find_spell(world, self.spell, known_to(world, worker))
        plan = self.outline(world, worker, spell)
        require_free(world, worker)
        facility = None if plan.facility == "laboratory" and not self.laboratory else plan.facility
        owner, value = best_facility(world, worker, facility) if facility else (worker, 0)
        trade = TRADES[facility or "library"]
        helps = value and (trade == "alchemist" or isinstance(plan.product, Discovery))
        plan.helper = free_retainer(world, worker, trade) if helps else None
        help = getattr(LibellusRules.of(world), f"{trade}_help") if plan.helper else ""
        first, *others = (duration_for(world, worker, spell, row, value, help) for row in plan.rows)
        # A refusal, a daily cost or a way of stopping that applied only to a faulty copy would reveal the fault.
        require_facility(world, worker, first, plan.facility)
        seen = {"daily_cost": first.activity.daily_cost, "resumes": first.activity.resumes}
        others = [structs.replace(each, activity=structs.replace(each.activity, **seen)) for each in others]
        plan.quotes, plan.laboratory = [first, *others], owner.id if value and facility == "laboratory" else None
        return plan

    def start(self, world: World, plan: WorkPlan) -> tuple[LibellusWork, str]:
        """Pay for the supplies, roll the length and start the work. Returns it, with the dice in words."""
        worker, rules = plan.worker, LibellusRules.of(world)
        present = [each.id for each in find_characters(world, self.present) if each is not worker]
        stock, daily_cost = self._bought(world, plan), plan.duration.activity.daily_cost
        if not self.done:
            stock = stock_up(world, worker, stock, daily_cost)
        elif stock < daily_cost:
            world.forbid(say("The work uses {} a day; say what is left with --supplies.", world.coins(daily_cost)))
        mark_active(world, worker)
        for thing in plan.needs:
            touch(world, thing, worker)
        while plan.consumes and plan.consumes.charges and plan.spell.name in plan.consumes.contents:
            spend(world, plan.consumes, plan.spell.name)
        work, working = LibellusWork.new(world, worker, plan.spell.name, plan.product, plan.quotes, *plan.needs), ""
        work.supplies, work.laboratory, work.helper, work.present = stock, plan.laboratory, plan.helper, present
        if not self.length:
            work.length, working = plan.duration.roll(rules, world.dice, worker.name, f"the {work.what}")
        world.records.add(work).run(world)
        return work, working

    def _bought(self, world: World, plan: WorkPlan) -> int:
        """The supplies to buy. An order that names no sum buys what is advised, as far as the purse allows."""
        if self.supplies or not world.on_order:
            return world.money(self.supplies)
        from boline.systems.libellus.odds import usual_stock

        wanted = max(usual_stock(LibellusRules.of(world), each) for each in plan.quotes) - plan.worker.supplies
        return max(0, min(wanted, world.spare(plan.worker)))

    def other_laboratory_choice(self, world: World, plan: WorkPlan) -> WorkPlan | None:
        """The same work without the laboratory, or with it, if there is that choice."""
        if plan.facility != "laboratory":
            return None
        try:
            other = structs.replace(self, laboratory=not self.laboratory).plan(world)
        except Refusal:
            return None
        return other if other.laboratory != plan.laboratory else None

    def odds(self, world: World) -> "Odds":
        from boline.plugin.odds import percent
        from boline.systems.libellus.odds import add_both_ways

        self.require_new()
        plan = self.plan(world)
        bought, models = self._bought(world, plan), plan.models(world)
        odds = models[0].odds(bought, world.base.coin)
        odds.notes[:0] = plan.notes(world)
        if bought > plan.worker.purse:
            odds.notes.append(f"The purse holds only {world.coins(plan.worker.purse)}.")
        if len(models) > 1:
            odds.facts["enough_if_faulty"] = enough = models[1].lasts(bought).chance(bool)
            odds.spreads["days if faulty"] = models[1].days
            otherwise = f"If it is faulty, that is enough {percent(enough)} of the time."
            odds.notes.append(f"These are the odds if the copy is sound. {otherwise}")
        if other := self.other_laboratory_choice(world, plan):
            add_both_ways(odds, [models[0], other.models(world)[0]], world.base.coin)
        return odds


class StartLaboratoryWork(StartWork, frozen=True, kw_only=True):
    """A command that starts a work which may need a laboratory."""

    laboratory: Annotated[bool, about("Use the laboratory, which loses value, or work more slowly without it.")] = True
    present: Annotated[tuple[str, ...], about("Who else is in the laboratory.", pick="character", referee=True)] = ()


class Research(StartLaboratoryWork, frozen=True, kw_only=True):
    """Research a spell into the character's book. The player is not told whether a source page is faulty."""

    usage = "research NAME SPELL..."
    example = "research Greta Knock --supplies 600"
    suggests = ""

    source: Annotated[str, about("A book or item that holds it.", pick="thing")] = field(default="", name="from")
    aid_hours: AidHours = 0

    def outline(self, world: World, worker: Character, spell: Spell) -> WorkPlan:
        _require_researchable(world, worker, spell)
        source = find_thing(world, self.source, worker) if self.source else None
        if isinstance(source, Book):
            return self._from_page(world, worker, spell, source)
        if isinstance(source, Item):
            return _from_item(world, worker, spell, source)
        if not spell.open and worker.id not in spell.leave:
            world.forbid(say("{} is no rulebook spell, so the referee must allow it; see `spell propose`.", spell.name))
        return WorkPlan(worker, spell, Discovery(), ("scratch",), "library")

    def _from_page(self, world: World, worker: Character, spell: Spell, book: Book) -> WorkPlan:
        """Research from a page. The player is quoted both rows, unless the page is known to be faulty."""
        page = open_at(world, worker, book, spell.name, self.aid_hours)
        hours = level_for(world, worker, spell) * LibellusRules.of(world).study.aid_hours
        require_reading(world, worker, book, page, hours, self.aid_hours)
        rows = ("faulty-copy",) if page.exposed else ("good-copy", "faulty-copy")
        true_row = rows.index("faulty-copy" if page.faulty else "good-copy")
        return WorkPlan(worker, spell, Discovery(source=book.name), rows, "library", needs=[book], true_row=true_row)


def _require_researchable(world: World, worker: Character, spell: Spell) -> None:
    _require_caster(world, worker, "research")
    held = learnt_page(world, worker, spell.name)
    if is_prayer(world, worker, spell) or (held and worker.speaks(held[1].language) and not held[1].slip):
        world.forbid(f"{worker.name} already has {spell.name}, so research would add nothing.")
    level = level_for(world, worker, spell)
    if spell_list(world, worker) not in spell.levels and level > highest_slot(world, worker):
        lack = f"{worker.name} cannot research it before having a {ordinal(level)}-level slot"
        world.forbid(f"{spell.name} is from the other list, so {lack}.")
    if not own_book(world, worker):
        world.forbid(missing_book(world, worker, f"to write {spell.name} in"))


def _from_item(world: World, worker: Character, spell: Spell, item: Item) -> WorkPlan:
    """Research from a scroll, talisman or potion, which uses the item up."""
    require_holding(world, worker, item)
    require_identified(world, item)
    if spell.name not in item.contents or not item.charges:
        raise Refusal(say("{} holds no charge of {}; leave out --from to work from scratch.", item.name, spell.name))
    touch(world, item, worker)
    return WorkPlan(worker, spell, Discovery(source=item.name), ("item",), facility_for(item.form), consumes=item)


class Ritual(StartWork, frozen=True):
    """Cast a learnt spell over days, even one that the caster cannot yet prepare."""

    usage = "ritual NAME SPELL..."
    example = "ritual Greta Fly --supplies 900"
    phrase = "cast {spell} as a ritual"

    on: Whom = ()

    def odds(self, world: World) -> "Odds":
        from boline.dice.exact import certain

        odds, plan = super().odds(world), self.plan(world)
        level = caster_level(world, LibellusRules.of(world), plan.worker)
        duration = extent_for(world, plan.worker, plan.spell).duration
        odds.add_duration(world, plan.spell.name, certain(tuple(time_amounts(duration, level))))
        return odds

    def outline(self, world: World, worker: Character, spell: Spell) -> WorkPlan:
        require_caster_or_lay_rituals(world, worker)
        require_voice(world, worker, "work a ritual")
        if spell.name in UNSUITED if spell.ritual is None else not spell.ritual:
            remedy = say("the referee can rule otherwise with `spell set --ritual`")
            world.forbid(say("{} does not suit a ritual; {}.", spell.name, remedy))
        casting, books = RitualCasting(on=find_targets(world, self.on)), list[Thing]()
        if not is_prayer(world, worker, spell):
            if source := learnt_page(world, worker, spell.name):
                books, casting.book, casting.page = [source[0]], source[0].id, source[1].id
            else:
                world.forbid(missing_page(worker, spell.name))
        return WorkPlan(worker, spell, casting, ("ritual",), library_if_needed(world, "ritual"), needs=books)


class MakeTalisman(StartLaboratoryWork, frozen=True, kw_only=True):
    """Enchant one charge into a talisman, new or already held. Its spell will affect only its wearer."""

    usage = "make talisman NAME SPELL..."
    example = "make talisman Greta Shield --material parchment --name Ward --supplies 400"
    phrase = "make a talisman of {spell}"

    item: Annotated[str, about("The talisman's name. By default, it is named after its spell.", option="name")] = ""
    material: Annotated[Talisman, about("Parchment (usual) needs a library; a charm needs a laboratory.")] | None = None

    def outline(self, world: World, worker: Character, spell: Spell) -> WorkPlan:
        _require_knowledge(world, worker, spell)
        forms = (self.material,) if self.material else get_args(Talisman)
        charge, held = _charge(world, worker, spell, self.item, forms)
        return WorkPlan(worker, spell, charge, ("talisman",), facility_for(charge.form), needs=held)


class MakePotion(StartLaboratoryWork, frozen=True, kw_only=True):
    """Brew one dose, which will work at the brewer's level."""

    usage = "make potion NAME SPELL..."
    example = "make potion Greta Invisibility --name Draught --supplies 500"
    phrase = "make a potion of {spell}"

    item: Annotated[str, about("The potion's name. By default, it is named after its spell.", option="name")] = ""

    def outline(self, world: World, worker: Character, spell: Spell) -> WorkPlan:
        _require_knowledge(world, worker, spell)
        if (level := level_for(world, worker, spell)) > highest_slot(world, worker):
            world.forbid(f"{worker.name} cannot brew {spell.name} before having a {ordinal(level)}-level slot for it.")
        charge, _ = _charge(world, worker, spell, self.item, ("potion",))
        return WorkPlan(worker, spell, charge, ("potion",), "laboratory")


class MakeCurse(StartLaboratoryWork, frozen=True, kw_only=True):
    """Lay one curse on a book or item in hand, or on a new tablet or poppet."""

    usage = "make curse NAME SPELL..."
    example = 'make curse Anselm "Bestow Curse" --on Psalter --trigger thief --supplies 1500'
    phrase = "make a curse of {spell}"

    on: Annotated[str, about("The book or item to curse.", pick="thing")]
    trigger: Annotated[Trigger, about("What sets it off. A poppet must carry some part of its victim.")]
    victim: Annotated[str, about("The one person that it is for.")] = ""
    material: Annotated[Bearer, about("The kind of new object to make.")] | None = None

    def outline(self, world: World, worker: Character, spell: Spell) -> WorkPlan:
        _require_knowledge(world, worker, spell)
        if spell.name != world.base.curse and LibellusRules.of(world).curse_spells != "any":
            remedy = say("see `set libellus.curse-spells any`")
            world.forbid(say("A curse holds {}, not {}; {}.", world.base.curse, spell.name, remedy))
        curse = aim_curse(world, spell.name, self.trigger, self.victim, worker.level, worker.id)
        new_form = self.material or _USUAL_BEARER.get(self.trigger)
        if new_form and not _held_called(world, worker, self.on):
            product = LaidCurse(curse=curse, name=self.on, form=new_form)
            return WorkPlan(worker, spell, product, ("talisman",), facility_for(new_form))
        try:
            thing = find_thing(world, self.on, worker)
        except Refusal as miss:
            raise Refusal(say("{} To curse something new, give its --material.", miss.message)) from None
        require_holding(world, worker, thing)
        form = thing.form if isinstance(thing, Item) else "parchment"
        product = LaidCurse(curse=curse, name=thing.name, form=form, thing=thing.id)
        return WorkPlan(worker, spell, product, ("talisman",), facility_for(form), needs=[thing])


def _require_caster(world: World, worker: Character, deed: str) -> None:
    if not spell_list(world, worker):
        world.forbid(f"{worker.name} is no spellcaster, and cannot {deed}; a magic-user or a cleric must do it.")


def _require_knowledge(world: World, worker: Character, spell: Spell) -> None:
    _require_caster(world, worker, "enchant anything")
    if not knows(world, worker, spell):
        world.forbid(missing_page(worker, spell.name))


def _held_called(world: World, worker: Character, name: str) -> Thing | None:
    kinds: tuple[type[Thing], ...] = (Item, Book)
    return next((thing for thing in things_called(world, name, kinds) if thing.owner == worker.id), None)


def _charge(
    world: World, worker: Character, spell: Spell, name: str, forms: tuple[Form, ...]
) -> tuple[Charge, list[Thing]]:
    """A charge, and the item in hand that it will be added to. If there is none, a new one has the first form."""
    name = name or usual_name(forms[0], spell.name)
    if not (held := _held_called(world, worker, name)):
        return Charge(name=name, form=forms[0]), []
    if not isinstance(held, Item) or held.form not in forms or held.unidentified:
        raise Refusal(f"{worker.name} already holds something else called {held.name}; choose another name.")
    if held.charges and held.spell != spell.name:
        raise Refusal(f"{held.name} holds {held.spell}, and can take only more of the same; choose another name.")
    require_holding(world, worker, held)
    return Charge(name=name, form=held.form, item=held.id), [held]


class Attend(Edit, frozen=True):
    """Say who else is in the laboratory, and so would be caught by an explosion."""

    usage = "attend NAME"
    example = "attend Greta --present Jost"
    phrase = "change who is in the laboratory with {name}"

    name: Annotated[str, about("The character whose work it is.", pick="character")]
    present: Annotated[tuple[str, ...], about("Who else is there, or none.", pick="character")] = ()

    def play(self, world: World) -> dict[Literal["present"], list[str]]:
        worker = find_character(world, self.name)
        works = [each for each in world.records.all(LibellusWork, owner=worker.id) if each.laboratory]
        if not works:
            raise Refusal(say("{} is not at work in a laboratory; begin the work first, with --present.", worker.name))
        present = [each for each in find_characters(world, self.present) if each is not worker]
        works[0].present = [each.id for each in present]
        others = listed(each.name for each in present) if present else "no one else"
        world.tell_referee("present", f"In the laboratory with {worker.name}: {others}.", worker)
        return {"present": [each.name for each in present]}


Poppet = Annotated[str, about("The poppet.", pick="item")]


class SendCurse(Action, frozen=True):
    """Send a poppet's curse. The referee rules whether its victim is near enough: about the same city."""

    usage = "curse send NAME POPPET"
    example = 'curse send Anselm "Wax figure"'
    phrase = "send the curse in {poppet}"
    players = True

    name: Who
    poppet: Poppet

    def play(self, world: World) -> dict[Literal["thing"], str]:
        sender = find_actor(world, self.name)
        poppet = find_item(world, self.poppet, sender)
        require_holding(world, sender, poppet)
        world.tell(sender, "sent", f"{sender.name} sends {poppet.name}'s curse. Only the referee knows if it works.")
        if curse := _unsent_curse(poppet):
            question = f"{sender.name} sends {poppet.name}'s curse. Is {curse.victim} within reach? Yes or no?"
            world.ask_referee(question, sender, Proposal("curse strike", {"poppet": poppet.name}))
        else:
            world.tell_referee("sent", f"{poppet.name} has no curse in it to send.", sender)
        return {"thing": poppet.name}


class StrikeCurse(Edit, frozen=True):
    """Rule that a poppet's curse reaches its victim."""

    usage = "curse strike POPPET"
    example = 'curse strike "Wax figure"'
    phrase = "let the curse in {poppet} strike"

    poppet: Poppet

    def play(self, world: World) -> CurseContact:
        poppet = find_item(world, self.poppet)
        if not (curse := _unsent_curse(poppet)):
            raise Refusal(f"{poppet.name} has no curse in it to send.")
        if victim := next((each for each in world.records.all(Character) if curse.is_for(each)), None):
            return expose(world, poppet, victim, "sent")
        inflict(world, poppet, curse, None)
        return {"struck": True, "outcome": "struck"}


def _unsent_curse(poppet: Thing) -> Curse | None:
    return next((curse for curse in poppet.curses if curse.trigger == "poppet" and curse.is_live), None)
