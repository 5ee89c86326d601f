"""What a caster holds in mind."""

from msgspec import Struct, structs

from boline.world.characters import Character
from boline.world.classes import slots
from boline.world.records import Record, renamed
from boline.world.world import World


class Held(Struct, frozen=True, omit_defaults=True):
    spell: str
    slot: int
    book: int | None = None
    page: int | None = None


class Memory(Record, kw_only=True):
    kind = "memory"
    one_each = True
    counted = ("tally",)
    ordered = ("usual",)

    held: list[Held] = []
    last_began: int | None = None
    usual: list[str] = []
    """All that was held after the last memorising."""
    tally: dict[str, int] = {}
    """A cleric's castings that might interest the Church, by list and level."""

    def rename_spell(self, old: str, new: str) -> None:
        self.held = [structs.replace(each, spell=renamed(each.spell, old, new)) for each in self.held]
        self.usual = [renamed(name, old, new) for name in self.usual]

    def release(self, spell: str) -> Held | None:
        """Take out one copy of a spell: the one in the highest slot, which is the most use when free."""
        held = max((each for each in self.held if each.spell == spell), key=lambda each: each.slot, default=None)
        if held:
            self.held.remove(held)
        return held


def memory_of(world: World, caster: Character) -> Memory:
    return world.records.kept_for(Memory, caster.id)


def free_slots(world: World, caster: Character, held: list[Held]) -> dict[int, int]:
    taken = [each.slot for each in held]
    return {level: max(0, number - taken.count(level)) for level, number in slots(world, caster).items()}


def lowest_free_slot(world: World, caster: Character, held: list[Held], level: int) -> int | None:
    """Where a spell of this level would go."""
    return min((slot for slot, free in free_slots(world, caster, held).items() if free and slot >= level), default=None)
