"""Every command as a typed record, for `Campaign.do`, `Campaign.odds` and `reckon`."""

# ruff: noqa: F403
from boline.engine.verbs import *
from boline.exchange.verbs import *
from boline.systems.candle.verbs import *
from boline.systems.libellus.verbs import *
from boline.systems.maleficar.verbs import *
