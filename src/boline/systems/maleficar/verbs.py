"""These commands, by the names that `boline.verbs` gives them."""

from boline.systems.maleficar.advice import AdviseLearn
from boline.systems.maleficar.bare import AdviseTryLearn, TryLearn
from boline.systems.maleficar.decrees import Owe, SetGrasp
from boline.systems.maleficar.learn import Aid, Learn
from boline.systems.maleficar.perils import CastBones, Cut, EndZone

__all__ = [
    "AdviseLearn", "AdviseTryLearn", "Aid", "CastBones", "Cut", "EndZone", "Learn", "Owe", "SetGrasp", "TryLearn",
]  # fmt: skip
