"""Advice on a study."""

from typing import Any

from boline.common.advice import suppose_over
from boline.common.lookup import find_actor, find_spell
from boline.common.spell_lists import level_for
from boline.plugin.commands import Answer, Query, SpellName, Who
from boline.plugin.system import switch_of
from boline.systems.maleficar.learning.commands import EveryPlan, Inducted, Learn
from boline.systems.maleficar.learning.plans import Prospects
from boline.systems.maleficar.learning.study import MaleficarStudy, aid_words
from boline.world.calendar import WEEK
from boline.world.money import COIN
from boline.world.world import World


class AdviseLearn(Query, frozen=True):
    """Weigh all 84 plans for a Maleficar's study, new or under way."""

    usage = "advise learn NAME SPELL..."
    example = "advise learn Vesna Fly"
    players = True
    rehearses = True

    name: Who
    spell: SpellName
    inducted: Inducted = False
    all: EveryPlan = False

    def answer(self, world: World) -> Answer[Any]:
        learner, spell = find_actor(world, self.name), find_spell(world, self.spell)
        studies = world.records.all(MaleficarStudy, owner=learner.id)
        if begun := next((each for each in studies if each.spell == spell.name), None):
            study, notes = begun, [f"The study is under way ({aid_words(begun.aids)}); `aid` changes the plan."]
        else:
            notes = [] if switch_of(world, "maleficar.parallel-study") == "on" else suppose_over(world, studies)
            study = Learn(self.name, self.spell).planned(world)[0]
        aids, level = study.aids_now(world), level_for(world, learner, spell)
        prospects = Prospects(
            level=learner.level,
            spell_level=level,
            void_ties=switch_of(world, "maleficar.tie") == "void",
            deciphered=aids.deciphered,
            inducted=aids.inducted or self.inducted,
            coin=world.base.coin,
            purse=learner.purse,
            paid=aids.price(level) * COIN,
            weeks_gone=(world.now - study.began) // WEEK,
        )
        return prospects.advise(notes + ["A deciphered copy is in hand."] * aids.deciphered, every=self.all)
