# Written by `make docs` from __init__.py. Change that, not this file.
from boline import verbs as verbs
from boline.dice.source import EVERYONE as EVERYONE
from boline.dice.source import FacesWanted as FacesWanted
from boline.dice.source import REFEREE as REFEREE
from boline.engine.campaign import Campaign as Campaign
from boline.engine.campaign import reckon as reckon
from boline.engine.campaign import reckon_odds as reckon_odds
from boline.engine.recovery import Version as Version
from boline.engine.recovery import restore as restore
from boline.engine.recovery import versions as versions
from boline.engine.reply import Reply as Reply
from boline.errors import Misuse as Misuse
from boline.errors import Refusal as Refusal
from boline.exchange.calendars import read_calendar as read_calendar
from boline.plugin.odds import Odds as Odds
from boline.systems.maleficar.opposed import learning_odds as learning_odds
