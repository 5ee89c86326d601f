"""Long works: their odds against icepool, and their advice against brute force and against play."""

from fractions import Fraction
from itertools import combinations, product

import icepool
import pytest
from icepool import d

import boline
from boline import verbs

ROWS = {"scratch": (3 @ d(6), 30), "item": (2 @ d(6), 25), "faulty-copy": (d(6), 20), "good-copy": (d(4), 20)}


def exact(die):
    return {outcome: Fraction(ways, die.denominator()) for outcome, ways in die.items()}


def kept(left):
    return Fraction(sum(left * percent // 100 for percent in range(1, 101)), 100)


@pytest.mark.parametrize(
    ("source", "level", "library", "helped"), list(product(ROWS, (1, 7), (100, 9000), (False, True)))
)
def test_research_agrees_with_icepool(source, level, library, helped):
    time, daily = ROWS[source]
    days = icepool.highest(time - 2, 1) * level * (2 if library == 100 else 1)
    days = icepool.highest(days - 7 * d(4), level) if helped else days
    work = verbs.TryResearch(source=source, spell_level=level, score=16, library=library, helped=helped, supplies=290)
    odds = boline.reckon_odds(work)
    assert odds.spreads["days"].chances() == exact(days)
    assert odds.spreads["cost"].chances() == exact(days * daily)
    assert odds.outcomes.chances() == exact((days * daily <= 290).map({True: "enough", False: "runs-out"}))


def test_a_laboratory_agrees_with_icepool():
    odds = boline.reckon_odds(verbs.TryWork(activity="potion", laboratory=4250, supplies=200, save=12))
    wear = d(20).map(lambda face: (5 if face == 1 else 1 if face >= 12 else 2) @ d(20)) * 100
    blast = icepool.map(lambda fate, hurt, save: (hurt // 2 if save >= 16 else hurt) * (fate == 1), d(20), d(10), d(20))
    failure = ((d(6) > 4) | (d(20) == 1)).probability(True)
    assert odds.spreads["wear"].chances() == exact(icepool.lowest(wear, 4250))
    assert odds.spreads["damage"].chances() == exact(blast)
    assert (odds.risks["failure"].chance(bool), odds.risks["curse"].chance(bool)) == (failure, failure / 10)
    assert odds.facts["laboratory"]["with"]["cost"] > odds.facts["laboratory"]["without"]["cost"]


@pytest.mark.parametrize(("level", "score"), [(1, 10), (3, 16), (2, 5)])
def test_no_series_of_purchases_beats_the_best_buy(level, score):
    """Every rising series of stopping places, on any day, for a work of 1d4."""
    lengths = [max(1, face - {10: 0, 16: 2, 5: -2}[score]) * level for face in range(1, 5)]

    def cost(stops):
        spent = 0
        for length in lengths:
            breaks, stop = next((breaks, stop) for breaks, stop in enumerate(stops) if stop >= length)
            spent += (stop + breaks * level) * 20 - kept((stop - length) * 20)
        return spent / 4

    days = range(1, max(lengths))
    best = min(cost((*stops, max(lengths))) for size in range(4) for stops in combinations(days, size))
    work = verbs.AdviseTryResearch(source="good-copy", spell_level=level, score=score)
    assert boline.reckon(work).result["rows"][0]["cheapest"]["cost"] == round(float(best), 2)


def test_no_purchase_beats_the_best_buy_for_a_work_that_can_fail():
    lengths = exact(2 @ d(6))

    def cost(stock):
        done = {days: chance for days, chance in lengths.items() if days * 40 <= stock}
        salvaged = sum(chance * kept(stock - days * 40) for days, chance in done.items())
        return (stock - salvaged - (1 - sum(done.values())) * kept(stock % 40)) / sum(done.values())

    best = min(range(80, 600, 10), key=cost)
    advised = boline.reckon(verbs.AdviseTryWork(activity="ritual")).result["rows"][0]["cheapest"]
    assert (advised["supplies"], advised["cost"]) == (best, round(float(cost(best)), 2))


GRETA = "character add Greta --class magic-user --level 3 --int 13 --purse 9000 --spells Sleep,Web"


@pytest.fixture
def greta(game):
    game(f"{GRETA} --library 2000 --laboratory 3000")
    return game


def test_following_the_advice_costs_what_it_said(new_game):
    """Each face of the time die is played out, with leftovers valued at their average."""
    spent = days = 0
    for face in range(1, 7):
        game = new_game()
        game(GRETA, "book add Codex --owner Greta --spells Knock --faulty Knock")
        best = game.result("advise research Greta Knock --from Codex")["rows"][0]["purchases"][1]
        top_ups = iter(best["top_ups"])
        game(f"research Greta Knock --from Codex --supplies {best['supplies']} --roll time={face}")
        while game.sheet("Greta")["work"]:
            events = game("wait --until next").events
            if game.sheet("Greta")["work"] == "interrupted":
                game(f"resume Greta --supplies {next(top_ups)}")
        left = sum(event.facts["left"] for event in events if event.kind == "surplus")
        paid = 9000 - game.sheet("Greta")["purse"]
        spent, days = spent + paid - kept(left), days + (paid - left) / 20
    assert best["top_ups"]
    assert (best["cost"], best["days"]) == (round(float(spent / 6), 2), round(days / 6, 2))


@pytest.mark.parametrize(("confidence", "supplies"), [(1, 180), (50, 540), (50.1, 600), (90, 780), (100, 1020)])
def test_the_least_supplies(greta, confidence, supplies):
    assert greta.result(f"advise research Greta Knock --confidence {confidence}")["supplies"] == supplies


def test_supplies_in_hand_are_not_bought_again(greta):
    greta("ritual Greta Sleep --supplies 240 --roll time=1,1", "wait 1d --roll surplus=50")
    assert greta.result("advise research Greta Knock")["supplies"] == 780 - 100


def test_each_option_costs_what_it_would_if_taken(greta):
    advise = "advise research Greta Fly"
    (row,) = greta.result(advise)["rows"]
    library, scholar = row["options"]
    assert (library["name"], library["outlay"], library["pays_after"], scholar["name"]) == (
        "library",
        1000,
        2,
        "scholar",
    )
    greta("hire Greta scholar")
    hired = greta.result(f"{advise} --supplies {scholar['supplies']}")["rows"][0]["asked"]
    assert hired["days"] == scholar["days"]
    assert 0 <= (scholar["cost"] - hired["cost"]) / 100 - hired["days"] / 30 < 1
    greta("dismiss Greta scholar", "buy Greta library 1000")
    assert greta.result(advise)["rows"][0]["cheapest"]["cost"] == library["cost"]


def test_a_laboratory_work_is_priced_both_ways(greta):
    ways = greta.result("odds make potion Greta Web --name Glue --supplies 500")["laboratory"]
    assert greta.result("odds make potion Greta Web --name Glue --supplies 500 --no-laboratory")["laboratory"] == ways
    (row,) = greta.result("advise make potion Greta Web")["rows"]
    assert (row["cheapest"]["cost"], row["options"][0]["cost"]) == (ways["with"]["cost"], ways["without"]["cost"])
    assert [option["name"] for option in row["options"]] == ["without-laboratory", "alchemist"]
    greta("set libellus.facility required")
    assert "laboratory" not in greta.result("odds make potion Greta Web --name Glue --supplies 500")


def test_a_player_is_advised_for_both_rows_and_the_referee_for_the_true_one(greta):
    greta("book add Codex --owner Greta --spells Knock")
    advise = "advise research Greta Knock --from Codex --confidence 100"
    seen, truth = greta.result(f"{advise} --as Greta"), greta.result(advise)
    assert ([row["activity"] for row in seen["rows"]], seen["supplies"]) == (["good-copy", "faulty-copy"], 200)
    assert ([row["activity"] for row in truth["rows"]], truth["supplies"]) == (["good-copy"], 120)


def test_resuming_goes_by_the_days_already_spent(greta):
    best = greta.result("advise research Greta Knock")["rows"][0]["cheapest"]
    greta(f"research Greta Knock --supplies {best['supplies']} --roll time=6,6,6", "wait 60d")
    assert greta.result("advise resume Greta --as Greta")["rows"][0]["cheapest"]["supplies"] == best["top_ups"][0]
    assert greta.result("advise resume Greta")["supplies"] == 1020 + 60 - best["supplies"]
    days = (3 @ d(6) - 1) * 2
    left = days.reroll(lambda length: length * 30 <= best["supplies"], depth="inf") + 2 - best["supplies"] // 30
    spread = greta.result("odds resume Greta --supplies 90 --as Greta")["spreads"]["days"]
    assert {int(length): Fraction(chance) for length, chance in spread.items()} == exact(left)


def test_a_bare_work_rolls_all_that_follows(game):
    dice = "--roll time=2 --roll laboratory=1 --roll wear=1,1,1,1,2 --roll blast=7 --roll breath=20 --roll curse=10"
    assert game.result(f"try work potion --supplies 300 {dice} --roll surplus=25") == {
        "outcome": "failed",
        "days": 2,
        "cost": 100,
        "wear": 600,
        "damage": 3,
        "curse": True,
        "kept": 50,
    }
    assert game.result("try research --supplies 89 --roll time=1,1,1")["outcome"] == "interrupted"
    assert "--library" in game.refused("try work potion --library 500")
    assert "scholar" in game.refused("try work talisman --helped")


def test_a_best_buy_is_not_set_apart_for_a_few_coins(game):
    game("character add Ida --class magic-user --int 16 --purse 900 --library 1000 --supplies 338 --spells Sleep")
    (row,) = game.result("advise research Ida Shield")["rows"]
    nothing, little = row["purchases"][:2]
    assert 0 < little["cost"] - nothing["cost"] < 10
    assert row["cheapest"]["supplies"] == row["least"]["supplies"] == 22


@pytest.mark.parametrize(("bare", "played", "risk"), [("", "", "1/10"), ("--helped", "--scholar", "19/100")])
def test_a_bare_transcription_has_the_odds_of_a_real_one(greta, bare, played, risk):
    greta("book add Picatrix --owner Greta --spells Knock", "hire Greta scholar")
    real = greta.result(f"odds transcribe Greta Knock --from Picatrix {played}")
    tried = greta.result(f"odds try work transcription --spell-level 2 --int 13 {bare}")
    assert tried["spreads"] == real["spreads"]
    assert tried["risks"]["faulty"] == real["risks"]["Knock faulty"] == risk


def test_a_bare_transcription_is_rolled(game):
    rolled = game.result("try work transcription --spell-level 3 --int 13 --roll time=7 --roll fault=10")
    assert rolled == {"outcome": "finished", "hours": 18, "days": 3, "cost": 3, "faulty": True, "slip": 0}
    assert "--supplies" in game.refused("try work transcription --supplies 50")
    assert "`odds`" in game.refused("advise try work transcription")


def test_only_interrupted_research_has_advice_on_resuming(greta):
    assert "no such long work; `advise research`" in greta.refused("advise resume Greta")
    greta("hire Greta scholar", "book add Codex --owner Greta --spells Fly")
    greta("transcribe Greta Fly --from Codex --scholar")
    assert "no such long work; `advise research`" in greta.refused("advise resume Greta")
    greta("research Greta Knock --supplies 60")
    assert "is not interrupted research" in greta.refused("advise resume Greta")
    greta("interrupt Greta")
    assert greta.result("advise resume Greta --supplies 90")["rows"][0]["asked"]["supplies"] == 90


def test_resuming_a_copying_tells_only_the_referee_the_hours(greta):
    greta("book add Codex --owner Greta --spells Knock", "transcribe Greta Knock --from Codex", "interrupt Greta")
    known, seen = greta.result("odds resume Greta"), greta.result("odds resume Greta --as Greta")
    assert known["outcomes"] == seen["outcomes"] == {"enough": "1"}
    assert list(known["spreads"]) == ["hours", "days"]
    assert not seen["spreads"]
