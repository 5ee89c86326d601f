"""Forecasting the stars, or decreeing them."""

from typing import Annotated

from boline.errors import Refusal
from boline.plugin.commands import Action, Result, about
from boline.plugin.system import switch_of
from boline.systems.candle.rite import Stars
from boline.systems.candle.sky import known_stars, set_stars, stars_at
from boline.world.world import World


class ReadStars(Action, frozen=True):
    """Forecast today's stars, or say what they are."""

    usage = "stars [OMEN]"
    example = "stars"
    players = True

    omen: Annotated[Stars, about("What they are. With no word, they are rolled.", referee=True)] | None = None

    def play(self, world: World) -> Result:
        if switch_of(world, "candle.stars") == "off":
            raise Refusal("The stars play no part in this campaign; `set candle.stars on` brings them in.")
        stars = self.omen or known_stars(world, world.now)
        return {"stars": set_stars(world, world.now, stars) if stars else stars_at(world, world.now)}

    def outcome(self, result: Result) -> str:
        return str(result["stars"])
