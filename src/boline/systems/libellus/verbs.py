"""These commands, by the names that `boline.verbs` gives them."""

from boline.systems.libellus.advice import (
    AdviseCurse,
    AdvisePotion,
    AdviseResearch,
    AdviseResume,
    AdviseRitual,
    AdviseTalisman,
)
from boline.systems.libellus.bare import AdviseTryResearch, AdviseTryWork, TryResearch, TryWork
from boline.systems.libellus.crafts import MakeCurse, MakePotion, MakeTalisman
from boline.systems.libellus.facilities import Attend, Buy, Loot, Share
from boline.systems.libellus.hiring import Dismiss, Hire
from boline.systems.libellus.holy_water import MakeHolyWater
from boline.systems.libellus.memorise import Memorise
from boline.systems.libellus.research import Research
from boline.systems.libellus.ritual import Ritual
from boline.systems.libellus.study import Study
from boline.systems.libellus.transcribe import Transcribe

__all__ = [
    "AdviseCurse", "AdvisePotion", "AdviseResearch", "AdviseResume", "AdviseRitual", "AdviseTalisman",
    "AdviseTryResearch", "AdviseTryWork", "Attend", "Buy", "Dismiss", "Hire", "Loot", "MakeCurse", "MakeHolyWater",
    "MakePotion", "MakeTalisman", "Memorise", "Research", "Ritual", "Share", "Study", "Transcribe", "TryResearch",
    "TryWork",
]  # fmt: skip
