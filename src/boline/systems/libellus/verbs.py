"""These commands, by the names that `boline.verbs` gives them."""

from boline.systems.libellus.advice.commands import (
    AdviseCurse,
    AdvisePotion,
    AdviseResearch,
    AdviseResume,
    AdviseRitual,
    AdviseTalisman,
)
from boline.systems.libellus.calculator import AdviseTryResearch, AdviseTryWork, TryResearch, TryWork
from boline.systems.libellus.facilities import Attend, Buy, Loot, Share
from boline.systems.libellus.holy_water import MakeHolyWater
from boline.systems.libellus.learning.research import Research
from boline.systems.libellus.learning.study import Study
from boline.systems.libellus.learning.transcribe import Transcribe
from boline.systems.libellus.memorise import Memorise
from boline.systems.libellus.retainers import Dismiss, Hire
from boline.systems.libellus.works.crafts import MakeCurse, MakePotion, MakeTalisman
from boline.systems.libellus.works.ritual import Ritual

__all__ = [
    "AdviseCurse", "AdvisePotion", "AdviseResearch", "AdviseResume", "AdviseRitual", "AdviseTalisman",
    "AdviseTryResearch", "AdviseTryWork", "Attend", "Buy", "Dismiss", "Hire", "Loot", "MakeCurse", "MakeHolyWater",
    "MakePotion", "MakeTalisman", "Memorise", "Research", "Ritual", "Share", "Study", "Transcribe", "TryResearch",
    "TryWork",
]  # fmt: skip
