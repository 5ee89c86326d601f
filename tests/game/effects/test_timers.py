"""Timers that repeat and roll a table, and effects that are paused."""

import pytest

from boline import verbs

REPEATED = "effect-repeated"


@pytest.fixture(autouse=True)
def _party(game):
    game(
        "character add Greta --class magic-user --level 3 --spells Shield,Light,Sleep --prepared Shield,Light,Sleep",
        "character add Jost --class fighter",
        "character add Hans --class fighter",
    )
    game.campaign.do(verbs.ImportTable(b"d4 Omens\n1 Crows\n2 Frost\n3-4 A bell\n", name="Omens"))


def listed(game, options=""):
    return [(each["name"], each["on"], each["seconds_left"]) for each in game.result(f"effects {options}")["effects"]]


def paused(game):
    return [(each["name"], each["on"]) for each in game.result("effects")["effects"] if each["paused"]]


def repeats(reply):
    return [(event.time, event.text) for event in reply.events if event.kind == REPEATED]


@pytest.mark.parametrize(
    ("typed", "name", "every", "seconds"),
    [
        ("Check every 2 turns", "Check", "2 turns", 86_400),
        ("Check --every 2t --for 1h", "Check", "2 turns", 3_600),
        ("Check every 2t --for 1h", "Check", "2 turns", 3_600),
        ("Check 1h --every 2t", "Check", "2 turns", 3_600),
        ("The bell EVERY hour for 2 days", "The bell", "6 turns", 172_800),
        ("Burning oil each round for 3r", "Burning oil", "1 round", 18),
        ("Drip every 3t on the stair", "Drip on the stair", "3 turns", 86_400),
        ("Kill every goblin 2t", "Kill every goblin", "", 1_200),
    ],
)
def test_how_often_is_read_from_the_name(game, typed, name, every, seconds):
    (timer,) = game(f"effect add {typed}", "effects").result["effects"]
    assert (timer["name"], timer["seconds_left"]) == (name, seconds)
    assert timer["repeats"] == (every and f"every {every}, next in {every}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("effect add Check every other turn", '"other turn" is not a span'),
        ("effect add Check every 2 trns", "cannot be read"),
        ("effect add every 2 turns", "cannot be read"),
        ("effect add Check --every 0r", "not a span"),
        ("effect add Check --every 1d6t", "no dice"),
        ("effect add Check --every 2d", "would end before its first repeat"),
        ("effect add Check --table Omens", "--every"),
        ("effect add Check --every 2t --table Omen", "Did you mean Omens"),
        ("effect set --extend 2t", "Say what to change"),
        ("effect set --on Jost --pause", "No such effect is running"),
        ("effect set --no-pause", "No such effect is paused"),
    ],
)
def test_a_slip_is_refused_with_its_cause(game, line, cause):
    assert cause in game.refused(line)


def test_a_timer_rolls_its_table_each_time_and_comes_round_once_more_as_it_ends(game):
    game("effect add Check --every 2t --for 1h --table Omens", "rename table Omens --to Signs")
    reply = game("wait 2h --roll table=1,2,3")
    assert [time for time, _ in repeats(reply)] == ["06:20", "06:40", "07:00"]
    assert [event.text for event in reply.events if event.kind == "table"] == [
        "Signs, d4 1: Crows",
        "Signs, d4 2: Frost",
        "Signs, d4 3: A bell",
    ]
    assert listed(game) == []


def test_a_timer_rolls_a_built_in_table_and_outlives_a_removed_one(game):
    game("effect add Check --every 2t --table Omens", "effect add Whisper --every 2t --table insanity")
    assert game.kinds("wait 2t").count("table") == 2
    game("remove table Omens")
    assert game.kinds("wait 2t") == [REPEATED, REPEATED, "table", "time"]


def test_the_next_event_is_the_next_repeat_and_ending_the_timer_stops_it(game):
    game("effect add Check --every 2t")
    assert [game.result("wait --until next")["time"] for _ in range(2)] == ["06:20", "06:40"]
    game("effect end Check")
    assert game.kinds("wait 1h") == ["time"]


def test_a_long_wait_plays_a_dozen_repeats_and_counts_the_rest(game):
    game("effect add Drip --every 1r --for 90y --table Omens")
    reply = game("wait 3650d 3r")
    assert (len(repeats(reply)), len(reply.rolls)) == (13, 12)
    assert repeats(reply)[-1][1] == f"Drip has come round {3650 * 14_400 + 3 - 12:,} more times."
    assert len(repeats(game("wait 1r"))) == 1


def test_a_wait_that_stops_early_counts_only_the_repeats_that_it_passed(game):
    game("character set Greta --purse 900", "research Greta Web --supplies 600 --done 0 --length 2")
    game("effect add Check --every 2t --for 1y")
    assert repeats(game("wait --until Greta"))[-1] == ("06:00", f"Check has come round {2 * 72 - 12} more times.")
    assert repeats(game("wait 2t")) == [("06:20", "Check comes round.")]


def test_players_hear_an_open_timer_and_never_its_table(game):
    game("effect add Drum --every 2t --table Omens --everyone", "wait 2t --roll table=1")
    seen = game("log --as Jost").text + game("effects --as Jost").text
    assert "Drum comes round." in seen
    assert "Omens" not in seen
    assert "Crows" not in seen


def test_a_group_is_paused_with_what_it_cast_and_its_share_of_what_is_on_others_too(game):
    game("cast Greta Light --on Hans", "effect add Haze --on Jost,Hans --for 3t", "effect add Torch --for 6t")
    game("effect set --on Greta,Jost --pause", "wait 1w")
    assert listed(game) == [("Haze", ["Jost"], 1_800), ("Light", ["Hans"], 5_400)]
    assert "Haze on Jost: 3 turns left (paused)" in game("effects --as Jost").text
    game("effect set --on party --no-pause")
    assert (paused(game), game.result("wait --until next")["minutes"]) == ([], 30)


def test_pausing_one_character_leaves_another_of_a_like_name_running(game):
    game('character add "Little Hans" --class fighter', 'effect add Haze --on "Hans,Little Hans" --for 3t')
    game("effect set --on Hans --pause")
    assert paused(game) == [("Haze", ["Hans"])]


def test_with_no_one_named_everything_is_paused_and_a_repeat_keeps_its_place(game):
    game("effect add Check --every 2t", "effect add Torch --for 6t --everyone", "wait 1t", "effect set --pause")
    assert game.kinds("wait 1w") == ["time"]
    game("effect set --no-pause")
    assert repeats(game("wait 1t")) == [("06:20", "Check comes round.")]
    assert ("Torch", [], 2_400) in listed(game)


def test_a_paused_effect_can_be_retimed_and_ended(game):
    game("effect add Torch --for 6t", "effect add Check --every 2t", "effect set --pause", "wait 1d")
    assert "until" not in game("effect set Torch --for 2t", "effect set Torch --extend 1t").text
    game("effect end Check", "wait 1d", "effect set Torch --no-pause")
    assert listed(game) == [("Torch", [], 1_800)]
    assert game.result("wait --until next")["minutes"] == 30


def test_a_paused_rolled_duration_keeps_the_least_and_the_most_that_its_player_knew(game):
    game("cast Greta Sleep --on guards --roll duration=3", "effect set Sleep --pause", "wait 1w")
    assert game.result("effects --as Greta")["effects"][0]["between"] == [600, 2_400]
    assert listed(game) == [("Sleep", ["guards"], 1_800)]


def test_a_paused_spell_does_not_hold_up_another_players_act(game):
    game("character add Anselm --class cleric", "cast Greta Shield", "effect set Shield --pause")
    assert game.result("memorise Anselm Bless --as Anselm")["minutes"] == 60


def test_a_dead_casters_spell_is_no_secret(game):
    game("cast Greta Shield", "retire Greta --dead")
    assert game("effects").text == "Shield on Greta: 2 turns left"
