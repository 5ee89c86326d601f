"""Everything that a magic system in another package needs. docs/contributing/writing-a-system.md shows its use.

These names keep working from one release to the next. The modules that they come from may move or change.
"""

from boline.errors import Refusal as Refusal
from boline.game.characters.health import hurt as hurt
from boline.game.characters.rules import find_actor as find_actor
from boline.game.characters.rules import require_system as require_system
from boline.game.characters.rules import require_voice as require_voice
from boline.game.characters.rules import saving_throw as saving_throw
from boline.game.pages import Block as Block
from boline.game.pages import PlayerAsker as PlayerAsker
from boline.game.pages import SystemPages as SystemPages
from boline.game.pages import WebPage as WebPage
from boline.game.spells.rules import ability_for as ability_for
from boline.game.spells.rules import find_spell as find_spell
from boline.game.spells.rules import known_spells as known_spells
from boline.game.spells.rules import knows as knows
from boline.game.spells.rules import level_for as level_for
from boline.game.tables import roll_on_table as roll_on_table
from boline.game.tables import table_in_force as table_in_force
from boline.plugin.commands import Action as Action
from boline.plugin.commands import SpellName as SpellName
from boline.plugin.commands import Who as Who
from boline.plugin.commands import about as about
from boline.plugin.rulebook import Rulebook as Rulebook
from boline.plugin.rulebook import rule as rule
from boline.plugin.system import CastResult as CastResult
from boline.plugin.system import Magic as Magic
from boline.plugin.system import MagicSystem as MagicSystem
from boline.plugin.system import Pool as Pool
from boline.plugin.system import Ready as Ready
from boline.plugin.system import System as System
from boline.text import count as count
from boline.text import listed as listed
from boline.text import say as say
from boline.world.books import Book as Book
from boline.world.calendar import DAY as DAY
from boline.world.calendar import last_dawn as last_dawn
from boline.world.characters import Character as Character
from boline.world.classes import highest_slot as highest_slot
from boline.world.records import Record as Record
from boline.world.spells import Spell as Spell
from boline.world.world import Timed as Timed
from boline.world.world import World as World
