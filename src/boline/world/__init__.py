"""The state of a campaign. The `World` and the records that most rules use can be imported from here."""

from boline.world.base import ClassTable
from boline.world.books import Book, Page
from boline.world.characters import Character
from boline.world.events import Event, Proposal, Ruling
from boline.world.records import Named, Record
from boline.world.spells import Spell
from boline.world.things import Item, Thing
from boline.world.world import Timed, World
