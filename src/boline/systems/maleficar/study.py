"""A study: the weeks spent learning a spell, the one opposed roll at their end, and its consequences."""

from collections.abc import Iterable

from msgspec import structs

from boline.dice.exact import Weights, certain
from boline.dice.notation import parse, row_for
from boline.errors import Refusal
from boline.game.books.rules import readable_copy
from boline.game.spells.rules import level_for
from boline.game.tables import RollTable, table_in_force
from boline.game.works.rules import Work, WorkView
from boline.systems.maleficar.opposed import Aids, Contest, Hand
from boline.systems.maleficar.rulebook import DEMANDING, FAILED, Complication, MaleficarRules
from boline.systems.maleficar.state import Demand, Grasp, Zone, maleficar_state
from boline.text import count, join, say
from boline.world import Character, Item, Thing, World
from boline.world.books import write_page
from boline.world.calendar import DAY, WEEK, span_words
from boline.world.events import Fact
from boline.world.money import COIN
from boline.world.spells import name_for_all, spell_called

_OWN_AIDS = {"study": "re-rolled for the weeks:", "money": "re-rolled for the money:", "extra": "extra die:"}
_RITUAL_ROLLS = {18: "cut", 20: "bones"}
_MOST_THROWS = 1000
_OLD_SWITCHES = ("maleficar.tie", "maleficar.demands")


class MaleficarStudy(Work, kw_only=True):
    """The weeks spent learning one spell. They go on through adventures, and nothing interrupts them."""

    kind = "obsession"
    downtime = False
    unit = WEEK

    began: int
    aids: Aids

    @property
    def title(self) -> str:
        return f"study of {self.spell}"

    def rulebook(self, world: World) -> MaleficarRules:
        """The rules under which it began. A study from format 1 did not store them, and only two could differ."""
        switches = {name: value for name, value in world.settings.switches.items() if name in _OLD_SWITCHES}
        return MaleficarRules.under(switches if self.rules is None else self.rules)

    def level(self, world: World) -> int:
        return level_for(world, world.character(self.owner), spell_called(world, self.spell), self)

    def price(self, world: World) -> int:
        return self.aids.price(self.rulebook(world), self.level(world)) * COIN

    def validate(self) -> None:
        rules = MaleficarRules.under(self.rules or {})
        if not rules.fewest_weeks <= self.aids.weeks <= rules.most_weeks:
            raise Refusal(f"its weeks are not from {rules.fewest_weeks} to {rules.most_weeks}")

    def schedule(self) -> None:
        self.due = self.began + self.aids.weeks * WEEK

    def aids_now(self, world: World) -> Aids:
        """The aids as they stand. A deciphered copy counts if it is in hand, or if the referee has waived it."""
        return structs.replace(self.aids, deciphered=self.aids.deciphered or bool(self._copy_in_hand(world)))

    def _copy_in_hand(self, world: World) -> Thing | None:
        learner = world.character(self.owner)
        return readable_copy(world, learner, self.spell) or next(iter(scrolls_of(world, learner, self.spell)), None)

    def view(self, world: World) -> WorkView:
        return WorkView(
            title=self.title,
            state="running",
            days_worked=(world.now - self.began) // DAY,
            days=self.aids.days,
            ends=world.date(self.due or 0),
            note=str(self.aids_now(world)),
        )

    def amend(self, world: World, length: int | None, done: int | None, supplies: int | None) -> None:
        learner = world.character(self.owner)
        if supplies is not None:
            raise Refusal(say("A Maleficar's study uses no supplies; `aid` adds money."))
        if length is not None:
            if length % WEEK:
                raise Refusal(f"A study takes whole weeks, not {span_words(length)}.")
            self.aids = structs.replace(self.aids, weeks=self.rulebook(world).allowed_weeks(length // WEEK))
        self.began = self.began if done is None else world.now - done
        self.schedule()
        so_far = f"{span_words(world.now - self.began)} of {count(self.aids.weeks, 'week')}"
        world.tell(learner, "sheet", f"{learner.name}'s {self.title} stands at {so_far}.")
        if self.due and self.due <= world.now:
            self.fall_due(world)

    def abandon(self, world: World) -> None:
        learner = world.character(self.owner)
        world.records.remove(self)
        text = f"{learner.name} gives up the {self.title}. No money comes back, but the spell can be studied again."
        world.tell(learner, "abandoned", text)

    def fall_due(self, world: World) -> None:
        learner, aids = world.character(self.owner), self.aids_now(world)
        rules, level = self.rulebook(world), self.level(world)
        world.records.remove(self)
        if aids.deciphered and (copy := self._copy_in_hand(world)):
            copy.note_use(world, learner)
        own, opposing, lines = roll_contest(world, rules, learner, aids)
        variance = (sum(own) + learner.level) - (sum(opposing) + level)
        band = rules.variances.read(variance)
        sides = f"{sum(own)} + level {learner.level} against {sum(opposing)} + spell level {level}"
        lines.append(f"{sides}, variance {variance:+} ({band}).")
        kind, verb = ("failed", "fails to learn") if band in FAILED else ("finished", "learns")
        headline = f"{learner.name} {verb} {self.spell}: {rules.meanings[band]}."
        text = "\n  ".join([headline, f"The {self.title} ends ({aids}).", *lines])
        public = f"{learner.name} {verb} {name_for_all(world, self.spell)}."
        facts: dict[str, Fact] = {"spell": self.spell, "band": band, "variance": variance, "work": self.title}
        world.tell(learner, kind, text, public, **facts, outcome=rules.meanings[band])
        maleficar_state(world, learner).grasps[self.spell] = Grasp(band=band, variance=variance)
        _apply_band(world, rules, learner, self.spell, level, own)


def roll_contest(world: World, rules: MaleficarRules, learner: Character, aids: Aids) -> tuple[Hand, Hand, list[str]]:
    """Make the opposed roll. Returns the learner's final dice, the opposing dice, and a line on each side."""
    thrown: dict[str, list[int]] = {}

    def throw(name: str, count: int, sides: int) -> Weights[Hand]:
        hand = bytes(sorted(world.dice.faces(learner.roll(name), count, sides)))
        thrown.setdefault(name, []).extend(hand)
        return certain(hand)

    ((own, opposing),) = Contest[Hand](rules, throw, lambda hand, then: then(*hand.weights), (bytes, bytes)).sides(aids)
    helps = [f"{words} {_numbers(thrown[name])}" for name, words in _OWN_AIDS.items() if name in thrown]
    removed = thrown["opposing"][len(opposing) :]
    hindrances = [f"the copy removes the {_numbers(removed)}"] if removed else []
    hindrances += [f"re-rolled for the induction: {_numbers(thrown['induction'])}"] if "induction" in thrown else []
    own_line = _side_words("Own", thrown["own"], helps, own)
    return own, opposing, [own_line, _side_words("Opposing", thrown["opposing"], hindrances, opposing)]


def _side_words(whose: str, first: list[int], changes: list[str], last: Hand) -> str:
    steps = [f"{whose} dice {_numbers(first)}", *changes]
    return "; ".join([*steps, f"leaving {_numbers(last)}"] if changes else steps) + "."


def _numbers(faces: Iterable[int]) -> str:
    return ", ".join(map(str, faces)) or "none"


def _apply_band(world: World, rules: MaleficarRules, learner: Character, spell: str, level: int, own: Hand) -> None:
    """Apply the result of the roll: Bones owed and perhaps a zone, or else the spell with any Demands."""
    state = maleficar_state(world, learner)
    grasp = state.grasps[spell]
    if grasp.band in FAILED:
        state.owed += rules.failure_penalty * level
        if grasp.band == "zone":
            _open_zone(world, rules, learner, spell, level)
        return
    if grasp.band in DEMANDING:
        grasp.drain, components, rituals = demands_of(rules, own)
        grasp.components = _roll_demands(world, learner, "component", components)
        grasp.rituals = _roll_demands(world, learner, "ritual", rituals)
    lines = [f"{spell} is {write_page(world, learner, spell)}.", *grasp.cost_lines(world, learner, level)]
    # The spell is known even if there is no book to write it in yet.
    learner.learnt.setdefault(spell, [])
    world.tell(learner, "learnt", join("\n  ", [*lines, *grasp.demands()]), spell=spell)
    if grasp.band == "complication":
        roll_complication(world, learner, grasp, rules.complications.read(sum(own)), f"own dice total {sum(own)}")
    if grasp.band == "spontaneous":
        world.ask_referee(f"{spell} marks {learner.name} for good. What small signs of it show?", learner)


def _open_zone(world: World, rules: MaleficarRules, caster: Character, spell: str, level: int) -> None:
    rolled = world.dice.die(caster.roll("zone"), rules.zone_die)
    days = rolled if rolled < rules.zone_permanent else None
    due, lasts = (world.now + days * DAY, count(days, "day")) if days else (None, "ever")
    zone = world.records.add(Zone(owner=caster.id, spell=spell, radius=rules.zone_feet * level, due=due))
    extent = f"{zone.radius} feet in radius: d{rules.zone_die} {rolled}, for {lasts}"
    text = f"A zone of madness opens where {caster.name} stands"
    world.tell(caster, "zone", f"{text}, {extent}.", openly=f"{text}.", radius=zone.radius, days=days)
    world.ask_referee(f"{zone.describe(world)}: where is it, and what stirs in it?", caster)


def demands_of(rules: MaleficarRules, own: Hand) -> tuple[int, int, int]:
    """What the learner's own dice demand: the drain, the number of components and the number of rituals."""

    def counted(kind: str) -> list[int]:
        faces = [face for face in own if rules.demand_faces.read(face) == kind]
        commonest = max(faces, key=lambda face: (faces.count(face), face), default=0)
        return [face for face in faces if rules.demands == "per-die" or face == commonest]

    return sum(counted("drain")), len(counted("component")), len(counted("ritual"))


def demand_in(table: RollTable, kind: str, number: int) -> Demand:
    """The component or ritual at a number. Only Boline's own rituals are known to have dice."""
    offers = _RITUAL_ROLLS.get(number, "") if kind == "ritual" and not table.id else ""
    return Demand(number, row_for(table.rows, number).text, offers)


def _roll_demands(world: World, learner: Character, kind: str, wanted: int) -> list[Demand]:
    """Roll so many different components or rituals, re-rolling any repeat."""
    table = table_in_force(world, f"{kind}s")
    least, most = parse(table.die).least, parse(table.die).most
    possible = {row.text for row in table.rows if row.high >= least and row.low <= most}
    drawn: dict[str, Demand] = {}
    for _ in range(_MOST_THROWS):  # a referee's table may have rows that hardly ever come up
        if len(drawn) == min(wanted, len(possible)):
            break
        demand = demand_in(table, kind, world.dice.total(learner.roll(kind), table.die).value)
        drawn.setdefault(demand.text, demand)
    return list(drawn.values())


def roll_complication(world: World, learner: Character, grasp: Grasp, complication: Complication, cause: str) -> None:
    table = table_in_force(world, complication)
    total = world.dice.total(learner.roll("complication"), table.die)
    grasp.complication, grasp.affliction = complication, f"{table.name}: {row_for(table.rows, total.value).text}"
    world.tell(learner, "complication", f"{learner.name}'s Complication ({cause}; {total}). {grasp.affliction}")
    if complication == "body-horror":
        question = f"Part of {learner.name} has torn free. Does it attack now, or scheme? {grasp.affliction}"
        world.ask_referee(question, learner)


def scrolls_of(world: World, learner: Character, spell: str) -> list[Item]:
    """The scrolls in hand that are known to hold a spell."""
    held = (item for item in world.records.all(Item, owner=learner.id) if not learner.has_left(item))
    return [item for item in held if spell in item.spells and not item.unidentified]
