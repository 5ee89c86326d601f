"""Whether what a strike puts back still fits the campaign, as later entries have left it."""

from msgspec import json

from boline.common.lookup.spells import users_of
from boline.common.roll_tables import RollTable
from boline.common.works import downtime_works
from boline.engine.striking.aftermath import Aftermath, Depended, Thread
from boline.plugin.system import system_of
from boline.world.characters import Character
from boline.world.records import Named, Record
from boline.world.spells import Spell, catalogued
from boline.world.things import Thing
from boline.world.timed import Timed
from boline.world.world import Settings, World


def require_fit(world: World, record: Record, aftermath: Aftermath) -> None:
    if isinstance(record, Timed) and record.instant is not None and record.instant <= world.instant:
        raise Depended(aftermath.passing(record.due or 0), "moves the clock past the end of what it would bring back")
    needs: list[tuple[type[Record], int]] = [(Character, record.owner)] if record.owner else []
    needs += [(RollTable, id) for id in record.replaced.values()] if isinstance(record, Settings) else []
    for kind, id in needs:
        if not world.records.get(kind, id):
            raise Depended(aftermath.last_change.get((kind.kind, id), 0), f"removes a {kind.kind} that it needs")
    for name, number in aftermath.spells.items():
        if not catalogued(world, name) and json.encode(name) in json.encode(record):
            raise Depended(number, f"renames or removes {name}")
    if isinstance(record, Named) and not isinstance(record, Thing):
        for other in world.records.of_kind(record.kind, name=record.name):
            if other is not record:
                raise Depended(aftermath.first_change.get((other.kind, other.id), 0), f"takes the name {record.name}")


def require_unmissed(world: World, thread: Thread) -> None:
    gone = thread.latest
    if isinstance(gone, Spell) and not catalogued(world, gone.name) and users_of(world, gone.name):
        raise Depended(0, f"makes use of {gone.name}")


def require_room(world: World, character: Character, threads: list[Thread], aftermath: Aftermath) -> None:
    """A slot, or the days for a long work, may have been put to another use since."""
    if any(thread.key[1] == character.id for thread in threads) and system_of(world, character).refit(world, character):
        held = [key for key in aftermath.last_change if key[1] == character.id and key[0] != character.kind]
        raise Depended(max((aftermath.last_change[key] for key in held), default=0), "fills the slot")
    works = [(work.kind, work.id) for work in downtime_works(world, character)]
    if len(works) > 1 and any(thread.key in works for thread in threads):
        raise Depended(max(aftermath.first_change.get(work, 0) for work in works), "begins another work")
