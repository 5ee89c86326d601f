"""What the Maleficar system stores: Cataclysm, owed Bones, the grasp of each spell, and zones of arcane madness."""

from msgspec import Struct

from boline.game.characters.rules import require_system
from boline.systems.maleficar.rulebook import HALVED, Band, Complication, MaleficarRules
from boline.text import say
from boline.world import Character, Timed, World
from boline.world.calendar import DAY, last_dawn
from boline.world.records import renamed


class Demand(Struct, frozen=True, omit_defaults=True):
    """A component or a ritual that a spell demands. Its text is stored, so replacing a table does not change it."""

    number: int
    text: str
    offers: str = ""
    """The command that rolls for it, if it has dice of its own."""


class Grasp(Struct, kw_only=True, omit_defaults=True):
    """How a Maleficar holds a spell: the lasting result of the one roll. A spell that was given has the defaults."""

    band: Band = "book"
    variance: int | None = None
    drain: int = 0
    components: list[Demand] = []
    rituals: list[Demand] = []
    complication: Complication | None = None
    affliction: str = ""

    def cost(self, world: World, level: int) -> int:
        """The Cataclysm that one casting costs."""
        rules = MaleficarRules.of(world)
        whole, part = divmod(rules.cost * level * (rules.half_cost if self.band in HALVED else 100), 100)
        return whole + (part > 0 and rules.rounding == "up") + self.drain

    def cost_words(self, world: World, level: int) -> str:
        rules = MaleficarRules.of(world)
        working = f" x {rules.cost}" if rules.cost != 1 else ""
        working += f", at {rules.share} cost" if self.band in HALVED else ""
        working += f" + drain {self.drain}" if self.drain else ""
        return f"{self.cost(world, level)} Cataclysm" + (f" (level {level}{working})" if working else "")

    def cost_lines(self, world: World, caster: Character, level: int) -> list[str]:
        pays = caster.magic == "maleficar"
        return [f"It costs {self.cost_words(world, level)}."] if pays else self.without_cataclysm()

    def without_cataclysm(self) -> list[str]:
        """What to tell a caster who only learns as a Maleficar, if the grasp would have changed the cost."""
        change = f"drain of {self.drain}" if self.drain else "lower cost" if self.band in HALVED else ""
        return [f"Its {change} has no effect, since it is not cast with Cataclysm."] if change else []

    def demands(self) -> list[str]:
        """The lines that are shown at every casting."""
        lines = [f"Component: {each.text}" for each in self.components]
        for each in self.rituals:
            lines.append(f"Ritual: {each.text}" + (say(" Roll it with `{}`.", each.offers) if each.offers else ""))
        return lines + ([self.affliction] if self.complication == "side-effect" else [])


class MaleficarState(Timed, kw_only=True):
    """One Maleficar's record. It falls due at each dawn, when the day's Cataclysm is rolled."""

    kind = "abyss"
    one_each = True
    daily = routine = True
    counted = ("cataclysm", "owed")

    cataclysm: int = 0
    owed: int = 0
    """The penalty on a Bones roll owed for failed studies."""
    grasps: dict[str, Grasp] = {}

    def rename_spell(self, old: str, new: str) -> None:
        self.grasps = {renamed(name, old, new): grasp for name, grasp in self.grasps.items()}

    def forget_times(self, now: int) -> None:
        if self.due and self.due <= now:
            self.cataclysm, self.due = 0, last_dawn(now) + DAY

    def fall_due(self, world: World) -> None:
        caster, dice = world.character(self.owner), MaleficarRules.of(world).cataclysm
        throws = world.dice.totals(caster.roll("cataclysm"), dice, caster.level) if caster.level else []
        self.cataclysm, self.due = sum(throws), last_dawn(world.now) + DAY
        ours = ", Boline's own rule" if dice == MaleficarRules().cataclysm else ""
        working = f"{dice} a level{ours}: {'+'.join(map(str, throws))}"
        world.tell(caster, "cataclysm", f"{caster.name} has {self.cataclysm} Cataclysm for the day ({working}).")


def maleficar_state(world: World, caster: Character) -> MaleficarState:
    return world.records.kept_for(MaleficarState, caster.id)


def require_maleficar(world: World, character: Character) -> None:
    """Refuse a character who neither casts nor learns as a Maleficar."""
    if character.learning != "maleficar":
        require_system(world, character, "maleficar")


class Zone(Timed, kw_only=True):
    """A zone of madness, owned by the Maleficar who caused it. It falls due when it ends, unless it is permanent."""

    kind = "zone"

    spell: str
    radius: int

    def rename_spell(self, old: str, new: str) -> None:
        self.spell = renamed(self.spell, old, new)

    def describe(self, world: World) -> str:
        lasts = f"until {world.date(self.due)}" if self.due else "for ever"
        whose = world.character(self.owner).name
        return f"{whose}'s zone of madness ({self.spell}), {self.radius} feet in radius, {lasts}"

    def fall_due(self, world: World) -> None:
        caster = world.character(self.owner)
        world.records.remove(self)
        world.tell(caster, "zone-ended", f"The zone of madness from {caster.name}'s {self.spell} fades.")
