"""The phone page for the base game's magic, and its panel on the referee's printed screen."""

from boline.game.pages import MEMORISE_FORM, MEMORISE_PAGE, Block, PlayerAsker, SystemPages
from boline.game.rulebook import Common
from boline.systems.vancian.rulebook import VancianRules
from boline.text import count
from boline.world import World
from boline.world.calendar import span_words


class VancianPages(SystemPages):
    phone = (MEMORISE_PAGE,)
    readying = "memorise"
    forms = MEMORISE_FORM

    def suits(self, command: str, player: PlayerAsker, *, follows: bool, learns: bool) -> bool:
        return follows and bool(player.sheet.magic.slots and player.sheet.known)

    def panel(self, world: World) -> list[Block]:
        rest, time = count(Common.of(world).rest_hours, "hour"), span_words(VancianRules.of(world).minutes)
        rows = [
            ("When", f"once a day, after {rest} of rest; it takes {time}"),
            ("Slots", "each takes one spell of exactly its level, from the class's own list"),
            ("Books", "a magic-user needs the spell's page in hand; a cleric needs none"),
        ]
        return [Block("Memorising", rows)]


PAGES = VancianPages()
