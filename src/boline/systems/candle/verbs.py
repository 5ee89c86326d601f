"""These commands, by the names that `boline.verbs` gives them."""

from boline.systems.candle.advice import AdvisePrepare, AdviseTryRite
from boline.systems.candle.calculator import TryRite
from boline.systems.candle.kit import SaveKit, SetStock
from boline.systems.candle.prepare.command import Prepare
from boline.systems.candle.stars import ReadStars

__all__ = ["AdvisePrepare", "AdviseTryRite", "Prepare", "ReadStars", "SaveKit", "SetStock", "TryRite"]
