"""These commands, by the names that `boline.verbs` gives them."""

from boline.systems.maleficar.bones import CastBones, Cut
from boline.systems.maleficar.learning.advice import AdviseLearn
from boline.systems.maleficar.learning.calculator import AdviseTryLearn, TryLearn
from boline.systems.maleficar.learning.commands import Aid, Learn
from boline.systems.maleficar.overrides import Owe, SetGrasp
from boline.systems.maleficar.zones import EndZone

__all__ = [
    "AdviseLearn", "AdviseTryLearn", "Aid", "CastBones", "Cut", "EndZone", "Learn", "Owe", "SetGrasp", "TryLearn",
]  # fmt: skip
