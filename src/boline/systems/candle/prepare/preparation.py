"""One wizard's rite in the campaign: who takes part, and what comes of it."""

from msgspec import Struct

from boline.common.harm import hurt
from boline.common.saves import Save
from boline.dice.source import Roll
from boline.plugin.system import switch_of
from boline.systems.candle.rite import LESSER_ASSISTANT, Rite
from boline.systems.candle.state import CandleState, Prepared
from boline.world.books import Book, Page
from boline.world.calendar import TURN
from boline.world.characters import Character
from boline.world.classes import save_targets
from boline.world.spells import Spell
from boline.world.world import World


class Preparation(Struct, kw_only=True):
    rite: Rite
    caster: Character
    state: CandleState
    spell: Spell
    assistants: list[Character]
    """The apprentice first."""
    source: tuple[Book, Page] | None
    fleeting: bool
    start: int
    moment: int
    """The time whose day it belongs to: its start, or now for a hidden wizard who has got ahead of the clock."""

    def roll(self, name: str, whose: Character | None = None) -> Roll:
        """Everyone in the circle sees its dice."""
        return Roll(name, (whose or self.caster).name, tuple(each.id for each in self.circle))

    @property
    def circle(self) -> list[Character]:
        return [self.caster, *self.assistants]

    def assistant_save(self, world: World, assistant: Character) -> Save:
        lesser = assistant.level < self.caster.level
        return Save(save_targets(world, assistant)["magic"], LESSER_ASSISTANT * lesser)

    def devices_at_risk(self, world: World) -> list[str]:
        book_too = self.rite.book and self.source and switch_of(world, "candle.book-is-device") == "on"
        return [*self.rite.devices, *(["book"] if book_too else [])]

    @property
    def device_save(self) -> Save:
        return Save(self.rite.target)

    def hold(self, world: World) -> str:
        """Give the caster the spell, and say for how long."""
        until = self.start + self.rite.minutes + self.caster.level * TURN if self.fleeting else None
        book, page = (self.source[0].id, self.source[1].id) if self.source else (None, None)
        self.state.keep([*self.state.held, Prepared(self.spell.name, self.rite.level, until, book, page)])
        return f" It is fleeting: good through {world.when(until)}, unless other magic is used first." if until else ""

    def backlash(self, world: World) -> None:
        harm = self.rite.harm(world.dice, self.roll("harm"))
        hurt(world, self.caster, harm.value, f" ({harm})")
        for assistant in self.assistants:
            saved, working = self.assistant_save(world, assistant).roll(world.dice, self.roll("assistants", assistant))
            if saved:
                world.tell(assistant, "spared", f"{assistant.name} is spared ({working}).")
            else:
                hurt(world, assistant, harm.value, f" ({working})")
        for device in self.devices_at_risk(world):
            saved, working = self.device_save.roll(world.dice, self.roll("devices"))
            fate = "survives" if saved else "is destroyed"
            text = f"{self.caster.name}'s {device} {fate} ({working})."
            world.tell(self.caster, "spared" if saved else "destroyed", text, openly=not saved, device=device)
            if not saved and device == "book" and self.source:
                world.records.remove(self.source[0])
            elif not saved:
                self.caster.gear = [gear for gear in self.caster.gear if gear != device]
