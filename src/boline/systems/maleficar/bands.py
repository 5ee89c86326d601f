"""The bands of the opposed roll, and tables that are read by their floors."""

from itertools import pairwise
from typing import ClassVar, Generic, Literal, TypeVar, cast

from msgspec import structs

from boline.errors import Refusal
from boline.plugin.rulebook import Part

T = TypeVar("T", bound=str)
Band = Literal["spontaneous", "half-cost", "memory", "book", "demands", "complication", "failure", "zone"]
Complication = Literal["side-effect", "insanity", "transmutation", "body-horror"]

MEANINGS: dict[Band, str] = {
    "spontaneous": "cast from memory at {share} cost, with no word, motion or time; it leaves lasting marks",
    "half-cost": "cast from memory, at {share} cost",
    "memory": "cast from memory",
    "book": "needs the spellbook and {delay}",
    "demands": "needs the spellbook and {delay}, and makes Demands",
    "complication": "needs the spellbook and {delay}, makes Demands, and brings a Complication",
    "failure": "not learnt, and the next casting must Cast the Bones",
    "zone": "not learnt, the next casting must Cast the Bones, and a zone of madness opens",
}
HALVED: tuple[Band, ...] = ("spontaneous", "half-cost")
FROM_MEMORY: tuple[Band, ...] = (*HALVED, "memory")
CLEAN: tuple[Band, ...] = (*FROM_MEMORY, "book")
DEMANDING: tuple[Band, ...] = ("demands", "complication")
FAILED: tuple[Band, ...] = ("failure", "zone")


class Floors(Part, Generic[T], frozen=True, kw_only=True, eq=False):
    """Each field is a result, and the least total that gives it. One that shares the floor above never comes up."""

    below: ClassVar[str]
    signed: ClassVar[bool] = False

    @property
    def floors(self) -> dict[T, int]:
        return {cast("T", name.replace("_", "-")): floor for name, floor in structs.asdict(self).items()}

    def read(self, total: int) -> T:
        return next((result for result, floor in self.floors.items() if total >= floor), cast("T", self.below))

    @property
    def spans(self) -> dict[str, str]:
        from boline.plugin.panels import printed_bonus

        show, floors = printed_bonus if self.signed else str, list(self.floors.values())
        spans = [f"{show(floors[0])} and up"]
        for above, floor in pairwise(floors):
            spans.append(" to ".join(map(show, sorted({floor, above - 1}, key=abs))) if floor < above else "never")
        return dict(zip([*self.floors, self.below], [*spans, f"{show(floors[-1] - 1)} and down"], strict=True))

    def require_order(self, name: str) -> None:
        for (upper, above), (lower, floor) in pairwise(self.floors.items()):
            if floor > above:
                raise Refusal(f"{name}.{lower} ({floor}) cannot be above {name}.{upper} ({above}); move that too.")
