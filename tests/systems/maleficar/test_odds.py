"""The Maleficar's odds, held against icepool, a brute-force twin, and play."""

import runpy
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import accumulate, product
from operator import ge
from pathlib import Path

import pytest

import boline
from boline import verbs
from boline.dice.exact import Weights, certain
from boline.systems.maleficar.opposed import Aids, Contest, averaged, every_throw
from boline.systems.maleficar.rulebook import MaleficarRules

PLANS = list(product(range(1, 8), ("none", "single", "double"), (False, True), (False, True)))
BANDS = ["spontaneous", "half-cost", "memory", "book", "demands", "complication", "failure", "zone"]
FLOORS = [13, 10, 7, 0, -6, -9, -12, -99]
FACES = range(1, 7)


@cache
def by_icepool():
    return runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "peers" / "with_icepool.py"))["learning_odds"]


@pytest.mark.parametrize("levels", [(3, 2), (1, 9), (14, 1)])
def test_all_plans_agree_with_icepool(levels):
    for plan in PLANS:
        assert boline.learning_odds(*levels, *plan) == by_icepool()(*levels, *plan), plan


def brute_force(weeks, spend, deciphered, inducted):
    """Every face of every die, unsorted, with a die that is not needed thrown and ignored."""

    @cache
    def own_totals(lowest):
        totals = Counter()
        for faces in product(FACES, repeat=3 + abs(weeks - 4) + 3 * (spend != "none")):
            dice, new = list(faces[:3]), iter(faces[3:])
            for _ in range(abs(weeks - 4)):
                place = dice.index(min(dice) if weeks > 4 else max(dice))
                dice[place] = (max if weeks > 4 else min)(dice[place], next(new))
            if spend != "none":
                dice = [max(old, fresh) if old < lowest else old for old, fresh in zip(dice, new, strict=True)]
            totals[sum(dice), spend == "double" and len(set(dice)) < 3] += 1
        with_extra = Counter()
        for ((total, doubles), ways), extra in product(totals.items(), FACES):
            with_extra[total + extra * doubles] += ways
        return with_extra

    opposing = Counter()
    for faces in product(FACES, repeat=3 + 3 * inducted):
        dice = sorted(faces[:3])[: 3 - deciphered]
        opposing[min(faces[:3]), sum(map(min, dice, faces[3:]) if inducted else dice)] += 1
    bands = Counter()
    for (lowest, against), ways in opposing.items():
        for total, more_ways in own_totals(lowest if spend != "none" else 0).items():
            variance = total + 2 - against - 4
            bands[next(band for band, floor in zip(BANDS, FLOORS, strict=True) if variance >= floor)] += (
                ways * more_ways
            )
    return {band: Fraction(ways, bands.total()) for band, ways in bands.items()}


@pytest.mark.parametrize("plan", [(1, "none", True, False), (6, "none", False, True), (4, "double", True, True)])
def test_plans_agree_with_brute_force(plan):
    assert boline.learning_odds(2, 4, *plan) == brute_force(*plan)


def test_the_dice_that_play_follows_give_the_same_totals_as_the_tallies():
    clean = 0
    contest = Contest(MaleficarRules(), every_throw, Weights.then, (certain, certain))
    for own, opposing in contest.sides(Aids(7, "double", True, True)):
        clean += own.map(sum).beside(opposing.map(sum), lambda mine, theirs: mine + 1 >= theirs + 9).chance(bool)
    odds = boline.learning_odds(1, 9, 7, "double", True, True)
    assert clean == sum(odds.get(band, 0) for band in BANDS[:4])


def test_a_tally_of_too_many_dice_is_not_rounded():
    with pytest.raises(OverflowError):
        averaged(every_throw("own", 3, 6), lambda hand: 6**2 << 64 * (min(hand) // 6))


@pytest.fixture
def vesna(game):
    game("character add Vesna --class magic-user --level 3 --magic maleficar --purse 250 --spells Sleep")
    return game


def test_advice_has_every_plan_with_those_in_reach_first(vesna):
    plans = vesna.result("advise learn Vesna Knock")["plans"]
    keys = [(plan["weeks"], plan["spend"], plan["deciphered"], plan["inducted"]) for plan in plans]
    assert sorted(keys) == sorted(PLANS)
    for key, plan in zip(keys, plans, strict=True):
        assert {band: Fraction(chance) for band, chance in plan["outcomes"].items()} == by_icepool()(3, 2, *key)
        assert plan["cost"] == {"none": 0, "single": 200, "double": 400}[plan["spend"]]
    assert keys[:14] == list(product(range(1, 8), ("none", "single"), [False], [False]))
    assert [plan["unbeaten"] for plan in plans] == [True] * 14 + [False] * 70


def test_a_plan_that_buys_nothing_is_beaten():
    plans = boline.reckon(verbs.AdviseTryLearn(level=36, spell_level=1)).result["plans"]
    assert [(plan["weeks"], plan["spend"]) for plan in plans if plan["unbeaten"]] == [(1, "none")]


def test_no_unbeaten_plan_is_beaten_and_every_other_is():
    plans = boline.reckon(verbs.AdviseTryLearn(level=21, deciphered=True)).result["plans"]
    plans = [plan for plan in plans if plan["available"]]

    def merits(plan):
        return [-plan["weeks"], -plan["cost"], *accumulate(Fraction(plan["outcomes"].get(band, 0)) for band in BANDS)]

    for plan in plans:
        rivals = [merits(other) for other in plans if other is not plan]
        assert plan["unbeaten"] != any(all(map(ge, rival, merits(plan))) for rival in rivals)


def test_advice_on_a_study_under_way_leaves_out_what_is_past(vesna):
    vesna("book add Herbal --owner Vesna --spells Knock", "learn Vesna Knock --spend single", "wait 15d")
    plans = [plan for plan in vesna.result("advise learn Vesna Knock --as Vesna")["plans"] if plan["available"]]
    assert {(plan["weeks"], plan["spend"], plan["cost"], plan["affordable"]) for plan in plans} == {
        (weeks, *terms) for weeks in range(3, 8) for terms in [("single", 0, True), ("double", 200, False)]
    }
    assert all(plan["deciphered"] for plan in plans)


def test_a_tie_that_goes_to_the_void_counts_as_demands(vesna):
    before = Fraction(vesna.result("odds learn Vesna Fly")["outcomes"]["demands"])
    vesna("set maleficar.tie void")
    outcomes = vesna.result("odds learn Vesna Fly")["outcomes"]
    assert Fraction(outcomes["demands"]) - before == Fraction(4332, 6**6)
    assert vesna.result("advise learn Vesna Fly")["plans"][3]["outcomes"] == outcomes


def test_a_study_from_bare_numbers_takes_real_dice(game):
    result = game.result("try learn --level 1 --spell-level 3 --roll own=2,2,4 --roll opposing=4,5,5")
    assert result.pop("affliction").startswith("Transmutation")
    assert len(result.pop("demands")) == 1
    assert result == {
        "outcome": "complication",
        "variance": -8,
        "days": 28,
        "cost": 0,
        "drain": 4,
        "components": 1,
        "rituals": 0,
        "complication": "transmutation",
    }


def test_the_calculators_purse_takes_a_coin():
    gold, silver, less = (boline.reckon(verbs.AdviseTryLearn(purse=purse)).result for purse in ("5gp", 250, 5))
    assert gold == silver != less
