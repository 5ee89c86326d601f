"""The forecast of a season, held against sums by hand and against real play."""

from fractions import Fraction
from statistics import fmean, stdev

import pytest
from trust.chance import TakeBack, move, state, tentatively

from boline.errors import Unaffordable
from boline.game.orders import plays
from boline.game.orders.forecast import _usual_reason, share
from boline.world.characters import Character

GRETA = "character add Greta --class magic-user --level 5 --hp 30 --purse 90000 --library 3000 --spells Sleep,Web"
PICATRIX = "book add Picatrix --owner Greta --spells Knock,Light,Fly,Shield"


@pytest.fixture
def game(game):
    game(GRETA, PICATRIX)
    return game


def near(chance, count=plays.PLAYS):
    """Within three and a half standard errors."""
    return pytest.approx(chance, abs=3.5 * (chance * (1 - chance) / count) ** 0.5)


def number(written):
    return float(Fraction(written))


def done(odds):
    return number(odds["outcomes"].get("done", 0))


def test_two_researches_are_six_dice(game):
    game("order research Greta Shield --supplies 540", "order research Greta Identify --supplies 540")
    odds = game.result("odds orders Greta --by 21d")
    assert (done(odds), odds["plays"]) == (near(4249 / 7776), 400)
    assert game.result("odds orders Greta --by 1632-03-22")["outcomes"] == odds["outcomes"]
    first = odds["steps"][0]["ends"]
    assert [first[mark]["days"] for mark in ("early", "likely", "late")] == pytest.approx([7, 10, 14], abs=1)
    assert odds["cost"] == 1080


def test_a_short_purse_stalls_the_research(game):
    game("pay Greta 89670", "order research Greta Identify")
    odds = game.result("odds orders Greta --by 60d")
    # 330 sp pays for eleven days, and 3d6 is eleven or less 135 times in 216.
    assert done(odds) == near(135 / 216)
    assert number(odds["money_runs_out"]) == pytest.approx(1 - done(odds))
    assert odds["steps"][0]["hitch"] == "The money runs out."


def test_a_ritual_is_skipped_when_its_study_fails(game):
    game("order study Greta Fly", "order ritual Greta Fly")
    reply = game("odds orders Greta --by 3d")
    assert done(reply.result) == near(0.65)
    assert reply.result["succeeds"][1] == reply.result["complete"] == "0"
    assert "has not learnt Fly" in reply.result["steps"][1]["hitch"]
    assert "Every order is carried out by 4 March 1632 in 0% of plays." in reply.text


def test_research_is_the_fallback_for_a_failed_study(game):
    game("order study Greta Fly")
    assert game.result("order research Greta Fly --from Picatrix")["warnings"] == []
    assert done(game.result("odds orders Greta --by 1d")) == near(0.35)
    reply = game("odds orders Greta --by 2mo")
    assert [number(each) for each in reply.result["succeeds"]] == [near(0.35), near(0.65)]
    assert done(reply.result) == 1
    assert "100%" not in reply.text


def test_a_worn_laboratory_slows_the_second_potion(game):
    game("character set Greta --laboratory 3000", "order make potion Greta Sleep --times 2")
    odds = game.result("odds orders Greta --by 12d")
    assert done(odds) == near(0.88)
    assert odds["wear"] > 0


SEASONS = {
    "a hired helper, over three months": (
        ["hire Greta alchemist", "research Greta Identify", "make potion Greta Sleep", "ritual Greta Web"], "3mo"
    ),
    "copying by the hour": (
        ["transcribe Greta Knock,Fly --from Picatrix", "study Greta Light", "research Greta Identify"], "14d3h"
    ),
    "a scholar beside the caster": (
        ["hire Greta scholar", "transcribe Greta Knock,Fly --from Picatrix --scholar", "make talisman Greta Sleep",
         'study Greta Fly --from "Greta\'s spellbook"', "transcribe Greta Light --from Picatrix --scholar"],
        "8d",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SEASONS)
def test_the_forecast_meets_real_play(game, name):
    (orders, span), count = SEASONS[name], 150
    game("character set Greta --laboratory 3000", *(f"order {line}" for line in orders))
    odds = game.result(f"odds orders Greta --by {span}")
    finished, costs = [], []
    for seed in range(count):
        game.seed = f"{name} {seed}"
        with tentatively(game.campaign):
            game(f"wait {span} --reroll")
            finished.append(not (game.sheet("Greta")["works"] or game.result("orders")["orders"]))
            if not finished[-1]:
                game("wait --until Greta")
            costs.append(93000 - game.sheet("Greta")["purse"] - game.sheet("Greta")["laboratory"])
            raise TakeBack
    both = 1 / (1 / count + 1 / plays.PLAYS)
    assert fmean(finished) == near(min(0.99, done(odds)), both)
    assert fmean(costs) == pytest.approx(odds["cost"], abs=3.5 * stdev(costs) / both**0.5)


def test_wages_are_counted_to_the_date_unless_the_retainer_is_let_go(game):
    game("hire Greta alchemist", "order research Greta Identify --supplies 540")
    odds = game.result("odds orders Greta --by 3mo")
    assert (odds["wages"], odds["cost"]) == (3 * 250, 540 + 3 * 250)
    game("order dismiss Greta alchemist")
    assert game.result("odds orders Greta --by 3mo")["wages"] == 0


def test_a_retainer_who_goes_unpaid_counts_as_the_money_running_out(game):
    game("hire Greta alchemist", "pay Greta 89700", "order buy Greta library 10")
    assert [game.result(f"odds orders Greta --by {span}")["money_runs_out"] for span in ("1w", "2mo")] == ["0", "1"]


def test_a_forecast_changes_nothing_and_is_the_same_each_time(game):
    game("order study Greta Fly --as Greta", "order research Greta Identify --as Greta")
    before, first = state(game.campaign), game("odds orders Greta --by 10d --as Greta")
    game.seed = "other dice"
    assert game("odds orders Greta --by 10d --as Greta").result == first.result
    assert state(game.campaign) == before
    assert "every order is approved now" in first.text


def test_a_player_knows_only_that_a_work_is_longer_than_the_days_gone(game):
    game("research Greta Identify --supplies 540 --roll time=6,6,5", "wait 15d")
    assert done(game.result("odds orders Greta --by 1d --as Greta")) == near(3 / 5)
    assert [done(game.result(f"odds orders Greta --by {span}")) for span in ("1d", "2d")] == [0, 1]


def test_a_player_draws_a_pages_fault_afresh_and_the_referee_knows_it(new_game):
    seen = []
    for fault in ("", "--faulty Fly"):
        game = new_game()
        game(GRETA, f"{PICATRIX} {fault}", "set libellus.copy-fault 50", "order study Greta Fly")
        seen.append([game.result(f"odds orders Greta {viewer}") for viewer in ("--as Greta", "")])
    (sound_to_player, sound), (faulty_to_player, faulty) = seen
    assert sound_to_player == faulty_to_player
    assert [number(odds["succeeds"][0]) for odds in (sound_to_player, sound, faulty)] == [near(0.175), near(0.35), 0]


def test_research_that_has_outlasted_a_sound_copy_is_forecast_as_the_slower_kind(game):
    game("book set Picatrix --faulty Light", "research Greta Light --from Picatrix --supplies 900 --roll time=6")
    game("wait 4d")
    ends = game.result("odds orders Greta --as Greta")["steps"][0]["ends"]
    assert (ends["least"]["days"], ends["most"]["days"]) == (1, 2)


def test_unread_pages_tell_a_player_nothing(new_game):
    seen = []
    for spells in ("Knock,Light", "Fly,Teleport"):
        game = new_game()
        game(GRETA, f"book add Codex --owner Greta --language Greek --spells {spells}", "hire Greta scholar")
        told = [game("order transcribe Greta --all --from Codex --scholar --translate --as Greta").text]
        told += [game("odds orders Greta --as Greta").text, game.refused("order study Greta Knock --as Greta")]
        told += [game.refused('order study Greta "page 1 of Codex" --as Greta')]
        game("orders approve", "wait 1h")
        forecast = game.result("odds orders Greta --as Greta")
        assert forecast["ends"]["late"]["days"] > 0
        seen.append([*told, forecast["steps"], game.refused("order study Greta Knock --as Greta")])
    assert seen[0] == seen[1]


def test_what_only_the_referee_gave_an_order_stays_out_of_the_players_forecast(game):
    game("character add Cy --class magic-user --magic candle --spells Sleep", "order prepare Cy Sleep --modifier -99")
    assert number(game.result("odds orders Cy")["succeeds"][0]) < 0.1
    assert number(game.result("odds orders Cy --as Cy")["succeeds"][0]) > 0.2


def test_repeats_that_cannot_all_be_played_say_so(game):
    game("character add Vesna --class magic-user --magic maleficar --spells Light", "order learn Vesna Fly --times 3")
    reply = game("odds orders Vesna --by 3mo")
    assert reply.result["steps"][0]["ends"]["likely"]["days"] == 28
    assert "It is carried out all 3 times in 0% of plays. The usual trouble:" in reply.text
    assert "In 100% of plays the queue is over, but an order was skipped." in reply.text


@pytest.mark.parametrize(
    "line", ["hire Vesna scholar", "learn Vesna Fly --spend single", "book buy Vesna", "buy Vesna library 9"]
)
def test_an_order_that_is_refused_in_a_play_leaves_nothing_behind(game, line):
    game("character add Vesna --class magic-user --magic maleficar --purse 1", f"order {line}")
    odds = game.result("odds orders Vesna --by 1y")
    assert (odds["cost"], odds["ends"]["most"]["days"], odds["steps"][0]["hitch"]) == (0, 0, "The money runs out.")


def test_other_characters_affairs_are_not_played(game):
    game("order research Greta Identify")
    alone = game.result("odds orders Greta")
    game(GRETA.replace("Greta", "Ada"), "hire Ada scholar", "order make talisman Ada Sleep --times 50")
    assert game.result("odds orders Greta") == alone


def test_a_long_queue_gets_fewer_plays_and_says_so(game, monkeypatch):
    monkeypatch.setattr(plays, "MOST_EFFORT", 3_000)
    game("order make talisman Greta Sleep --times 50")
    reply = game("odds orders Greta")
    assert 1 < reply.result["plays"] < 20
    assert f"counted from {reply.result['plays']} plays, not the usual 400" in reply.text
    game("order buy Greta library 1 --times 1900")
    assert "too long to forecast" in game.refused("odds orders Greta")


@pytest.mark.parametrize(
    ("part", "count", "words"),
    [
        (Fraction(351, 400), 400, "88%"),
        (Fraction(399, 400), 400, "over 99%"),
        (Fraction(1, 150), 150, "under 5%"),
        (Fraction(44, 50), 50, "90%"),
        (Fraction(1, 2), 6, "3 out of 6"),
    ],
)
def test_shares_are_rounded_to_match_the_plays(part, count, words):
    assert share(part, count) == words


@pytest.mark.parametrize(
    "line",
    [
        "research Greta Knock --supplies 90001",
        "transcribe Greta Knock,Fly --from Picatrix",
        "make potion Greta Sleep --supplies 500",
        "ritual Greta Web --supplies 500",
        "hire Greta scholar",
        "buy Greta library 500",
        "book buy Greta",
        "prepare Crispin Sleep Web --incense",
        "learn Vesna Web --spend double",
    ],
)
def test_an_order_that_is_refused_has_spent_nothing(game, line):
    """A forecast relies on this, as it does not try each order in a copy first."""
    game(
        "character set Greta --laboratory 9000",
        "character add Crispin --class magic-user --magic candle --level 5 --purse 9000 --spells Sleep,Web",
        "character add Vesna --class magic-user --magic maleficar --level 3 --purse 9000",
    )
    act = move(line).command
    with game.campaign.reading() as world:
        (worker,) = world.records.all(Character, name=act.name)
        with world.ordered_by(worker.id, reserve=worker.purse - 100), pytest.raises(Unaffordable):
            act.play(world)
        changed = [each for each in world.records.changes() if not world.store.type_of(each.kind).one_each]
        assert changed == []


def test_reasons_that_differ_in_their_numbers_count_as_one_kind():
    hitches = [f"The laboratory is worth only {value} sp." for value in ("1,000", 800, 800, 700)]
    assert _usual_reason(hitches + ["The rite fails."] * 3) == "The laboratory is worth only 800 sp."


def test_a_players_forecast_does_not_depend_on_the_size_of_a_locked_book(game):
    def forecast(spells):
        game(f"book add Codex --owner Greta --spells {spells} --lock cipher", "order research Greta Identify")
        result = game.result("odds orders Greta --by 11d --as Greta")
        game("undo 2")
        return result

    assert forecast("Levitate,Haste") == forecast("Light")
