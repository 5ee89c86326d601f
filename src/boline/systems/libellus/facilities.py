"""A caster's means: the library and the laboratory, the scholars and alchemists who work in them, and their wear."""

from math import ceil
from typing import Annotated, Literal, NotRequired, Self, TypedDict, get_args

from msgspec import Struct, field

from boline.dice.source import Dice, Roll, Total
from boline.errors import Busy, Refusal
from boline.game.characters.health import hurt
from boline.game.characters.rules import Save, find_actor, find_character, find_characters, find_owner, saving_throw
from boline.game.works.rules import Work, works_of
from boline.plugin.commands import Action, Result, Who, about, money
from boline.systems.libellus.rulebook import LibellusRules
from boline.text import count, say
from boline.world import Character, Timed, World
from boline.world.calendar import DAY
from boline.world.characters import Facility
from boline.world.money import COIN, Sum, as_number
from boline.world.things import Form

Trade = Literal["scholar", "alchemist"]

TRADES: dict[Facility, Trade] = {"library": "scholar", "laboratory": "alchemist"}
LENT = -1
"""The id of a scholar who stands in for one task, when the referee allows it although none has been hired."""


class FacilityResult(TypedDict):
    library: NotRequired[float]
    laboratory: NotRequired[float]
    gain: float


def facility_for(form: Form) -> Facility:
    """Where work on a thing is done: a library for anything written, and a laboratory for the rest."""
    return "library" if form in ("parchment", "scroll") else "laboratory"


def library_if_needed(world: World, row: str) -> Facility | None:
    """A library, if a house rule asks for one on a row of the table where the post asks for nothing."""
    return "library" if LibellusRules.of(world).row(row).facility else None


def _lenders(world: World, character: Character, facility: Facility) -> list[Character]:
    return [each for id in character.borrows.get(facility, ()) if (each := world.records.get(Character, id))]


def best_facility(world: World, character: Character, facility: Facility) -> tuple[Character, int]:
    """The owner and the value of the best library or laboratory that a character may use. Away from home it is 0."""
    if character.abroad:
        return character, 0
    owners = [character, *_lenders(world, character, facility)]
    owner = max(owners, key=lambda owner: owner.facilities.get(facility, 0))
    return owner, owner.facilities.get(facility, 0)


def _value_and_space(world: World, owner: Character, facility: Facility) -> str:
    value = owner.facilities.get(facility, 0)
    square_feet = ceil(value * 100 / (getattr(LibellusRules.of(world).space, facility) * COIN))
    return f"{world.coins(value)}, needing {square_feet:,} square feet"


def facility_notes(world: World, character: Character) -> list[str]:
    """Lines for a character's sheet about the library and laboratory, any that are borrowed, and the retainers."""
    notes = []
    for facility in get_args(Facility):
        if character.facilities.get(facility):
            notes.append(f"{facility.title()}: {_value_and_space(world, character, facility)}")
        for lender in _lenders(world, character, facility):
            whose = "another's" if lender.hidden and not world.refereeing else f"{lender.name}'s"
            notes.append(f"May use {whose} {facility}, worth {world.coins(lender.facilities.get(facility, 0))}")
    notes = [f"{note} (at home)" for note in notes] if character.abroad else notes
    return notes + [each.describe(world) for each in world.records.all(Retainer, owner=character.id)]


WhichFacility = Annotated[Facility, about("Which of the two.")]


class Buy(Action, frozen=True):
    """Spend money to improve a library or a laboratory. This is possible only in large cities."""

    usage = "buy NAME FACILITY VALUE..."
    example = "buy Greta library 500"
    phrase = "spend {value} on the {facility}"
    players = True

    name: Who
    facility: WhichFacility
    value: Annotated[Sum, money("Coins to spend.")]

    def play(self, world: World) -> FacilityResult:
        buyer = find_actor(world, self.name)
        world.pay(buyer, world.money(self.value), f"{self.facility} stock")
        return _enlarge(world, buyer, self.facility, world.money(self.value), "Bought in a large city")


class Loot(Action, frozen=True):
    """Add {libellus.loot}% of a looted library or laboratory, after it has been carried home."""

    usage = "loot NAME FACILITY VALUE..."
    example = "loot Greta library 1500"
    phrase = "add loot worth {value} to the {facility}"

    name: Who
    facility: WhichFacility
    value: Annotated[Sum, money("What it was worth to its owner.")]

    def play(self, world: World) -> FacilityResult:
        looter = find_character(world, self.name)
        percent = world.dice.total(looter.roll("loot"), LibellusRules.of(world).loot)
        gain = world.money(self.value) * percent.value // 100
        working = f"{percent}, so {world.coins(gain)} of the {world.coins(world.money(self.value))} is of use"
        return _enlarge(world, looter, self.facility, gain, working)

    def outcome(self, result: Result) -> str:
        return f"+{result['gain']}"


class Share(Action, frozen=True):
    """Open a character's library or laboratory to others, who use it when it is better than their own."""

    usage = "share NAME FACILITY"
    example = "share Greta library --with Anselm"
    phrase = "stop sharing the {facility}{stop} | share the {facility}"
    players = True

    name: Who
    facility: WhichFacility
    guests: Annotated[tuple[str, ...], about("Who may use it.", pick="character")] = field(name="with")
    stop: Annotated[bool, about("Stop sharing it with them.")] = False

    def play(self, world: World) -> dict[Literal["facility"], Facility]:
        owner = find_owner(world, self.name)
        for guest in find_characters(world, self.guests):
            if guest is owner:
                raise Refusal(say("The {} is already {}'s own; name only others in --with.", self.facility, owner.name))
            others = [id for id in guest.borrows.get(self.facility, ()) if id != owner.id]
            guest.borrows[self.facility] = others if self.stop else [*others, owner.id]
            whose = "another's" if owner.hidden else f"{owner.name}'s"
            text = f"{guest.name} may {'no longer' if self.stop else 'now'} use {whose} {self.facility}."
            world.tell([guest] if guest.hidden else [guest, owner], "shared", text)
        return {"facility": self.facility}


def _enlarge(world: World, owner: Character, facility: Facility, gain: int, how: str) -> FacilityResult:
    owner.facilities[facility] = owner.facilities.get(facility, 0) + gain
    text = f"{how}: {owner.name}'s {facility} is now worth {_value_and_space(world, owner, facility)}."
    world.tell(owner, facility, text)
    worth, gained = as_number(owner.facilities[facility]), as_number(gain)
    return {"library": worth, "gain": gained} if facility == "library" else {"laboratory": worth, "gain": gained}


class Wear(Struct, frozen=True):
    """What one use does to a laboratory: whether it explodes, whether that spoils the work, and the value lost."""

    exploded: bool
    spoils: bool
    loss: int


class LaboratoryUse(Struct, frozen=True):
    """All that decides the laboratory save. Play and odds both roll it."""

    rules: LibellusRules
    save: Save
    breath: Save
    value: int

    @classmethod
    def of(cls, world: World, rules: LibellusRules, operator: Character, owner: Character) -> Self:
        value = owner.facilities.get("laboratory", 0)
        return cls(rules, saving_throw(world, operator), saving_throw(world, operator, "breath"), value)

    def roll(self, dice: Dice, whose: str = "", seen_by: tuple[int, ...] = ()) -> tuple[Wear, str]:
        rolled, rules = dice.die(Roll("laboratory", whose, seen_by), 20, by=self._fate), self.rules
        fate = self._fate(rolled)
        points = dice.total(Roll("wear", whose, seen_by), getattr(rules.laboratory, fate))
        exploded, loss = fate == "explosion", min(self.value, points.value * rules.laboratory_wear * COIN)
        working = f"{self.save.working(rolled)}: {fate}. Wear {points}, x {rules.laboratory_wear}"
        return Wear(exploded, exploded and rules.explosion_spoils, loss), working

    def damage(self, dice: Dice, blast: Total, breath: Save, roll: Roll) -> tuple[int, str]:
        """One person's damage from a blast, after a save against breath, and the dice in words."""
        saved, working = breath.roll(dice, roll)
        share = self.rules.laboratory.blast_if_saved if saved else 100
        so = f", so {share}%" if saved else ""
        return blast.value * share // 100, f" from the blast ({blast}; Breath {working}{so})"

    def _fate(self, rolled: int) -> str:
        if rolled <= self.rules.laboratory.explodes_on:
            return "explosion"
        return "saved" if self.save.passes(rolled) else "failed"


def use_laboratory(
    world: World, rules: LibellusRules, operator: Character, owner: Character, alchemist: bool, others: list[Character]
) -> Wear:
    """Roll the save at the end of a work, and apply the wear and any explosion."""
    use = LaboratoryUse.of(world, rules, operator, owner)
    wear, working = use.roll(world.dice, operator.name, (operator.id,))
    owner.facilities["laboratory"] = use.value - wear.loss
    loss = f"loses {world.coins(wear.loss)}, and is worth {world.coins(use.value - wear.loss)}"
    text = f"{operator.name}'s laboratory save, {working}: the laboratory {loss}."
    public = wear.exploded and f"The laboratory explodes around {operator.name}."
    kind, lost = "explosion" if wear.exploded else "wear", as_number(wear.loss)
    world.tell(operator, kind, text, openly=public, loss=lost, facility="laboratory")
    if owner is not operator:
        text = f"{owner.name}'s laboratory, in a guest's hands, {loss}."
        world.tell(owner, "wear", text, loss=lost, facility="laboratory")
    if not wear.exploded:
        return wear
    blast = world.dice.total(operator.roll("blast"), rules.laboratory.blast)
    for each in (operator, *others):
        hurt(world, each, *use.damage(world.dice, blast, saving_throw(world, each, "breath"), each.roll("breath")))
        if alchemist and each is operator:
            # An alchemist has no sheet, so saves as a commoner, and the referee decides what the damage does.
            save = Save(world.base.untrained["breath"], 0, world.base.naturals)
            damage, cause = use.damage(world.dice, blast, save, Roll("breath", "alchemist", (each.id,)))
            world.tell(each, "hurt", f"The alchemist takes {damage} damage{cause}.")
            if damage:
                world.ask_referee(f"{each.name}'s alchemist takes {damage} damage. Dead, gone, or back at work?", each)
    return wear


class Retainer(Timed, kw_only=True):
    """A scholar or an alchemist. The record is owned by the employer, and falls due on pay day."""

    kind = "retainer"
    routine = True

    trade: Trade

    @property
    def called(self) -> str:
        return "an alchemist" if self.trade == "alchemist" else "a scholar"

    def wages(self, world: World) -> int:
        return int(getattr(LibellusRules.of(world).wages, self.trade)) * COIN

    def fall_due(self, world: World) -> None:
        if world.character(self.owner).purse < self.wages(world):
            self.leave(world, unpaid=True)
        else:
            self.take_wages(world)

    def take_wages(self, world: World) -> None:
        days = LibellusRules.of(world).wages.days
        world.pay(world.character(self.owner), self.wages(world), f"the {self.trade}'s wages for {count(days, 'day')}")
        self.due = world.now + days * DAY

    def leave(self, world: World, *, unpaid: bool = False) -> None:
        employer, task = world.character(self.owner), self.task(world)
        world.records.remove(self)
        text = f"{employer.name}'s {self.trade} {'goes unpaid, and leaves' if unpaid else 'is let go'}."
        world.tell(employer, "retainer-left", text, openly=True, trade=self.trade, unpaid=unpaid)
        if task and task.scholar == self.id:
            task.interrupt(world)

    def task(self, world: World) -> Work | None:
        """The running work that this retainer does or helps with."""
        tasks = world.cached(("tasks", self.owner), lambda: _tasks(world, world.character(self.owner)))
        # It may have stopped since the index was built, and then nothing is due.
        return task if (task := tasks.get(self.id)) and task.due else None

    def describe(self, world: World) -> str:
        task = self.task(world)
        doing = f"busy with the {task.title}" if task else "free"
        return f"{self.trade.title()}: {doing}; {world.coins(self.wages(world))} due on {world.date(self.due or 0)}"


def _tasks(world: World, employer: Character) -> dict[int | None, Work]:
    """An employer's running works, by the id of each retainer or thing that one relies on."""
    return {id: work for work in reversed(works_of(world, employer)) if work.due for id in work.relies_on()}


def _hired(world: World, employer: Character, trade: Trade) -> list[Retainer]:
    return [each for each in world.records.all(Retainer, owner=employer.id) if each.trade == trade]


def free_retainer(world: World, employer: Character, trade: Trade) -> int | None:
    busy = _tasks(world, employer)
    return next((each.id for each in _hired(world, employer, trade) if each.id not in busy), None)


def engage_scholar(world: World, employer: Character) -> int:
    """The id of a scholar who is free to take on some copying."""
    if not (scholar := free_retainer(world, employer, "scholar")):
        reason = say("{} has no scholar who is free; `hire` one.", employer.name)
        world.forbid(Busy(reason) if _hired(world, employer, "scholar") else reason)
    return scholar or LENT


WhichTrade = Annotated[
    Trade, about("A scholar copies, translates and helps research; an alchemist helps in a laboratory.")
]
_PAID = "For one who was already hired on paper: the days until wages are next due. Nothing is paid now."


class Hire(Action, frozen=True):
    """Hire a scholar or an alchemist, paid now and every {libellus.wages.days:day}."""

    usage = "hire NAME TRADE"
    example = "hire Greta scholar"
    phrase = "hire a new {trade}"
    players = True

    name: Who
    trade: WhichTrade
    paid: Annotated[int, about(_PAID, 1, 36_500, referee=True)] | None = None

    def play(self, world: World) -> dict[Literal["trade"], Trade]:
        employer = find_actor(world, self.name)
        retainer = Retainer(owner=employer.id, trade=self.trade)
        text = f"{employer.name} hires {retainer.called}"
        world.tell(employer, "hired", f"{text}, who will need lodging.", openly=f"{text}.")
        if self.paid:
            retainer.due = world.now + self.paid * DAY
            world.tell(employer, "sheet", f"The wages are already paid until {world.date(retainer.due)}.")
        else:
            retainer.take_wages(world)
        world.records.add(retainer)
        return {"trade": self.trade}


class Dismiss(Action, frozen=True):
    """Dismiss a retainer, choosing an idle one if possible. Wages are not refunded."""

    usage = "dismiss NAME TRADE"
    example = "dismiss Greta scholar"
    phrase = "dismiss the {trade}"
    players = True

    name: Who
    trade: WhichTrade

    def play(self, world: World) -> dict[Literal["trade"], Trade]:
        employer = find_owner(world, self.name)
        if not (hired := _hired(world, employer, self.trade)):
            name = employer.name
            raise Refusal(say("{} employs no {}; `show {}` lists the retainers.", name, self.trade, name))
        leaver = world.records.get(Retainer, free_retainer(world, employer, self.trade)) or hired[-1]
        if world.on_order and (task := leaver.task(world)):
            world.forbid(Busy(f"The {self.trade} is busy with the {task.title}, and an order waits for that to end."))
        leaver.leave(world)
        return {"trade": self.trade}
