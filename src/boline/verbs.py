"""Every command as a typed record, for `Campaign.do`, `Campaign.odds` and `reckon`."""

from boline.engine.actions.books import AddBook, OpenBook, ReadBook, SetBook
from boline.engine.actions.casting import Cast, Drop
from boline.engine.actions.characters import Forget, Heal, Hurt, LevelUp, Retire
from boline.engine.actions.curses import Cross, Handle, LiftCurse, PlaceCurse, RevealCurse, SendCurse, StrikeCurse
from boline.engine.actions.generate import GenerateCaster, GenerateGrimoire
from boline.engine.actions.house_rules import SetSwitch
from boline.engine.actions.money import Earn, Pay
from boline.engine.actions.referee import AnswerRuling, Reveal, WriteNote
from boline.engine.actions.sheets import AddCharacter, SetCharacter
from boline.engine.actions.spells import AddSpell, ProposeSpell, SetSpell
from boline.engine.actions.table_rolls import ReplaceTable, RestoreTable, RollOnTable
from boline.engine.actions.things import AddItem, Give, SetItem, Use
from boline.engine.actions.tidying import Remove, Rename
from boline.engine.actions.time import Rest, Wait
from boline.engine.actions.works import Abandon, Interrupt, Resume, SetWork
from boline.engine.compare.command import Compare
from boline.engine.queries.history import Ledger, Log
from boline.engine.queries.recap import Recap
from boline.engine.queries.rules import ShowRules
from boline.engine.queries.shelves import Books, Items, ShowBook, ShowSpell, Spells
from boline.engine.queries.show import Inbox, Show
from boline.engine.queries.table_lists import ShowTable, Tables
from boline.engine.roll import RollDice
from boline.engine.striking.command import StrikeEntry
from boline.engine.undo import Redo, Undo
from boline.exchange.exports.campaign import ExportCampaign
from boline.exchange.exports.spreadsheets import ExportBase, ExportLedger, ExportSpells, ExportTable
from boline.exchange.exports.writings import ExportChronicle, ExportSheet
from boline.exchange.house_rules import ExportRules, ImportRules
from boline.exchange.imports.actions import ImportBase, ImportCharacter, ImportParty, ImportSpells, ImportTable
from boline.exchange.printing.commands import PrintCards, PrintGrimoire, PrintHandout, PrintScreen
from boline.systems.candle.advice import AdvisePrepare
from boline.systems.candle.bare import AdviseTryRite, TryRite
from boline.systems.candle.kit import SaveKit, SetStock
from boline.systems.candle.prepare import Prepare
from boline.systems.candle.stars import ReadStars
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
from boline.systems.maleficar.advice import AdviseLearn
from boline.systems.maleficar.bare import AdviseTryLearn, TryLearn
from boline.systems.maleficar.decrees import Owe, SetGrasp
from boline.systems.maleficar.learn import Aid, Learn
from boline.systems.maleficar.perils import CastBones, Cut, EndZone

__all__ = [
    "Abandon",
    "AddBook",
    "AddCharacter",
    "AddItem",
    "AddSpell",
    "AdviseCurse",
    "AdviseLearn",
    "AdvisePotion",
    "AdvisePrepare",
    "AdviseResearch",
    "AdviseResume",
    "AdviseRitual",
    "AdviseTalisman",
    "AdviseTryLearn",
    "AdviseTryResearch",
    "AdviseTryRite",
    "AdviseTryWork",
    "Aid",
    "AnswerRuling",
    "Attend",
    "Books",
    "Buy",
    "Cast",
    "CastBones",
    "Compare",
    "Cross",
    "Cut",
    "Dismiss",
    "Drop",
    "Earn",
    "EndZone",
    "ExportBase",
    "ExportCampaign",
    "ExportChronicle",
    "ExportLedger",
    "ExportRules",
    "ExportSheet",
    "ExportSpells",
    "ExportTable",
    "Forget",
    "GenerateCaster",
    "GenerateGrimoire",
    "Give",
    "Handle",
    "Heal",
    "Hire",
    "Hurt",
    "ImportBase",
    "ImportCharacter",
    "ImportParty",
    "ImportRules",
    "ImportSpells",
    "ImportTable",
    "Inbox",
    "Interrupt",
    "Items",
    "Learn",
    "Ledger",
    "LevelUp",
    "LiftCurse",
    "Log",
    "Loot",
    "MakeCurse",
    "MakeHolyWater",
    "MakePotion",
    "MakeTalisman",
    "Memorise",
    "OpenBook",
    "Owe",
    "Pay",
    "PlaceCurse",
    "Prepare",
    "PrintCards",
    "PrintGrimoire",
    "PrintHandout",
    "PrintScreen",
    "ProposeSpell",
    "ReadBook",
    "ReadStars",
    "Recap",
    "Redo",
    "Remove",
    "Rename",
    "ReplaceTable",
    "Research",
    "Rest",
    "RestoreTable",
    "Resume",
    "Retire",
    "Reveal",
    "RevealCurse",
    "Ritual",
    "RollDice",
    "RollOnTable",
    "SaveKit",
    "SendCurse",
    "SetBook",
    "SetCharacter",
    "SetGrasp",
    "SetItem",
    "SetSpell",
    "SetStock",
    "SetSwitch",
    "SetWork",
    "Share",
    "Show",
    "ShowBook",
    "ShowRules",
    "ShowSpell",
    "ShowTable",
    "Spells",
    "StrikeCurse",
    "StrikeEntry",
    "Study",
    "Tables",
    "Transcribe",
    "TryLearn",
    "TryResearch",
    "TryRite",
    "TryWork",
    "Undo",
    "Use",
    "Wait",
    "WriteNote",
]
