"""Setting out on a work that uses supplies. Research, rituals and crafts differ only in their plans."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from boline.common.lookup import find_actor, find_characters, find_spell
from boline.common.requirements import require_learning
from boline.common.schedule import stir
from boline.common.spell_lists import ability_for, level_for
from boline.common.works import begin, require_free
from boline.plugin.commands import Action, Result, SpellName, Who, about, money
from boline.plugin.system import switch_of
from boline.systems.libellus.facilities import best_room
from boline.systems.libellus.retainers import Retainer, Trade, free_retainer
from boline.systems.libellus.works.duration import Duration, activities
from boline.systems.libellus.works.products import Discovery, held_ids
from boline.systems.libellus.works.progress import AnyProduct, LibellusWork, stock_up
from boline.text import count
from boline.world.characters import Character, Facility
from boline.world.classes import spell_list
from boline.world.money import hundredths
from boline.world.spells import Spell
from boline.world.things import Item, Thing, touch
from boline.world.world import World

if TYPE_CHECKING:
    from boline.plugin.odds import Odds


class Task(Struct, kw_only=True):
    """What one kind of work asks for."""

    what: str
    product: AnyProduct
    rows: tuple[str, ...]
    """The rows of the table that it may turn out to be, as far as the player knows."""
    true_row: int = 0
    facility: Facility | None = None
    needs: Thing | None = None
    """A book that it is done from, or the thing that it is done upon."""
    consumes: Item | None = None


class WorkPlan(Struct, kw_only=True):
    """A task, with the means that its worker has. No die has been rolled and nothing has changed."""

    task: Task
    worker: Character
    spell: Spell
    quotes: list[Duration]
    laboratory: Character | None
    helper: Retainer | None

    @property
    def terms(self) -> Duration:
        return self.quotes[self.task.true_row]

    def quote_lines(self, world: World) -> list[str]:
        lines = []
        for terms in self.quotes:
            lack = f", doubled for want of a {self.task.facility} worth {world.coins(terms.facility_needed)}"
            row = terms.activity.title.capitalize() if len(self.quotes) > 1 else "Time"
            lines.append(f"{row}: {terms.quote()}{lack if terms.doubled else ''}.")
        return lines


class StartWork(Action, frozen=True):
    players = True

    name: Who
    spell: SpellName
    supplies: Annotated[float, money("Coins to spend on supplies, before the time is rolled.")] = 0

    def task(self, world: World, worker: Character, spell: Spell) -> Task:
        raise NotImplementedError

    def plan(self, world: World) -> WorkPlan:
        worker = find_actor(world, self.name)
        require_learning(world, worker, "libellus")
        spell = find_spell(world, self.spell)
        task = self.task(world, worker, spell)
        require_free(world, worker)
        owner, value = None, 0
        if task.facility and self.uses(task.facility):
            owner, value = best_room(world, worker, task.facility)
        helper = _helper(world, worker, task) if value else None
        level, (ability, modifier) = level_for(world, worker, spell), ability_for(world, worker, spell)
        help = switch_of(world, f"libellus.{helper.trade}-help") if helper else ""
        terms = partial(Duration, level=level, modifier=modifier, ability=ability, facility=value, help=help)
        quotes = [terms(activity=activities()[row]) for row in task.rows]
        # Only the first row is held against the switch: refusing for a faulty copy's would betray the fault.
        if quotes[0].doubled and switch_of(world, "libellus.facility") == "required":
            needed = world.coins(quotes[0].facility_needed)
            world.forbid(
                f"This needs a {task.facility} worth {needed}, and {worker.name} would be using {world.coins(value)} "
                "of one; `buy` more, or have a better one opened with `share`."
            )
        laboratory = owner if value and task.facility == "laboratory" else None
        return WorkPlan(task=task, worker=worker, spell=spell, quotes=quotes, laboratory=laboratory, helper=helper)

    def uses(self, facility: Facility | None) -> bool:
        return True

    def others_present(self, world: World) -> list[Character]:
        return []

    def play(self, world: World) -> Result:
        plan = self.plan(world)
        worker, task = plan.worker, plan.task
        present = [each.id for each in self.others_present(world) if each is not worker]
        stock = stock_up(world, worker, hundredths(self.supplies), plan.terms.activity.daily_cost)
        stir(world, worker)
        if task.needs:
            touch(world, task.needs, worker)
        if task.consumes:
            task.consumes.charges = []
            if task.consumes.form == "potion":
                world.records.remove(task.consumes)
        length, working = plan.terms.roll(world.dice, worker.name)
        labour = LibellusWork(
            owner=worker.id,
            spell=plan.spell.name,
            needs=held_ids(worker, task.needs),
            what=task.what,
            product=task.product,
            quotes=plan.quotes,
            length=length,
            shown=switch_of(world, "libellus.show-durations") == "on",
            since=world.now,
            supplies=stock,
            laboratory=plan.laboratory.id if plan.laboratory else None,
            helper=plan.helper.id if plan.helper else None,
            present=present,
        )
        begin(world, labour).run(world)
        lines = [f"{labour.subject(world)} begins.", *plan.quote_lines(world), labour.stock_words(world)]
        world.tell(worker, "began", "\n  ".join(lines), openly=labour.gist(world, "begins"), spell=plan.spell.name)
        # The dice would tell a faulty copy's row from a sound one's, so a player who is shown the length sees no more.
        if labour.shown:
            world.confide("length", f"{working}.", worker)
        labour.confide_end(world, worker, count(length, "day") if labour.shown else working)
        world.secret_results["days"] = length
        return {"spell": plan.spell.name} | ({"days": length} if labour.shown else {})

    def odds(self, world: World) -> "Odds":
        from boline.systems.libellus.works.odds import undertaking_odds

        return undertaking_odds(world, self)


class StartLaboratoryWork(StartWork, frozen=True, kw_only=True):
    """An undertaking that may need a laboratory."""

    laboratory: Annotated[bool, about("Use the laboratory, and wear it. Without, the time is doubled.")] = True
    present: Annotated[tuple[str, ...], about("Who else is in the laboratory.", pick="character", referee=True)] = ()

    def uses(self, facility: Facility | None) -> bool:
        return self.laboratory or facility != "laboratory"

    def others_present(self, world: World) -> list[Character]:
        return find_characters(world, self.present)


def require_caster(world: World, worker: Character, deed: str) -> None:
    if not spell_list(world, worker):
        world.forbid(f"{worker.name} is no spellcaster, and cannot {deed}; a magic-user or a cleric must do it.")


def _helper(world: World, worker: Character, task: Task) -> Retainer | None:
    trade: Trade = "alchemist" if task.facility == "laboratory" else "scholar"
    helps = trade == "alchemist" or isinstance(task.product, Discovery)
    return free_retainer(world, worker, trade) if helps else None
