"""The morning in one step, several rites in one command, and rivals who arrive ready."""

import pytest

from boline import verbs
from boline.dice.source import FacesWanted
from boline.errors import Refusal
from boline.text import Hint, parts_in

SURE = "--roll save=20,20,20"


@pytest.fixture
def party(game):
    """Everything that was readied yesterday has been cast."""
    game(
        "set candle.stars off",
        "character add Ida --class magic-user --level 3 --spells Sleep,Web",
        "character add Wick --class magic-user --level 3 --magic candle --purse 100 --gear athame"
        " --spells 'Sleep,Web,Magic Missile,Shield'",
        "character add Vesna --class magic-user --magic maleficar --spells Light",
        "character add Jost --class fighter --hp 30",
        "character set Wick --hp 30",
        "memorise Ida Sleep Web",
        f"prepare Wick Sleep --candles 2 --book --with athame {SURE}",
        f"prepare Wick Web --salt --incense --apprentice Jost {SURE}",
        *(f"cast {name} {spell}" for name in ("Ida", "Wick") for spell in ("Sleep", "Web")),
    )
    return game


@pytest.fixture
def dawn(party):
    party("wait --until dawn")
    return party


def test_everyone_is_readied_as_yesterday(dawn):
    reply = dawn(f"morning {SURE}")
    assert reply.result["ready"] == {"Ida": ["Sleep", "Web"], "Wick": ["Sleep", "Web"], "Vesna": []}
    assert (reply.result["time"], reply.result["skipped"]) == ("08:00", [])
    assert all(words in reply.text for words in ("candles +2", "athame", "apprentice", "incense", "Cataclysm"))
    assert "still holds" in dawn("morning").text
    dawn("undo", "undo")
    assert dawn.sheet("Wick")["prepared"] == []


def test_the_order_of_the_names_changes_nothing(dawn):
    first = dawn("morning Wick Ida").text
    assert dawn("undo", "morning Ida,Wick").text == first


def test_a_party_that_has_not_rested_is_shown_the_way_out(party):
    assert "--rest" in party.refused("morning")
    result = party.result(f"morning --rest {SURE}")
    assert (result["time"], result["skipped"]) == ("08:00", [])


def test_one_who_cannot_does_not_stop_the_others(dawn):
    dawn("hurt Ida 50")
    result = dawn.result(f"morning {SURE}")
    assert (result["ready"]["Ida"], result["ready"]["Wick"]) == ([], ["Sleep", "Web"])
    assert "hit points" in result["skipped"][0]


def test_an_excuse_keeps_the_commands_that_a_page_makes_into_links(dawn):
    def hints(text):
        return [part.words for part in parts_in(text) if isinstance(part, Hint)]

    dawn("hurt Ida 50")
    assert ("heal",) in hints(dawn(f"morning {SURE}").message)
    dawn("heal Ida 90", 'give "Ida\'s spellbook" --to Jost', "forget Ida Web", "rest")
    with pytest.raises(Refusal) as refused:
        dawn("memorise Ida --same")
    assert "`" in str(refused.value)
    assert hints(refused.value.message)


def test_a_missing_page_costs_one_spell_and_is_tried_again(game):
    game("character add Odo --class cleric --level 4 --spells Augury", "memorise Odo Augury Bless")
    game("cast Odo Augury", "cast Odo Bless", "character add Jost --class fighter")
    game('give "Odo\'s spellbook" --to Jost', "wait --until dawn")
    assert game.kinds("memorise Odo --same") == ["skipped", "memorised"]
    game('give "Odo\'s spellbook" --to Odo', "wait 1d", "morning")
    assert game.sheet("Odo")["prepared"] == ["Bless", "Augury"]


def test_a_failed_rite_is_tried_tomorrow_and_a_fleeting_one_is_not(dawn):
    dawn("morning Wick --roll save=3,20", f"prepare Wick Shield --fleeting {SURE}")
    assert "failed at Sleep today" in dawn.refused("prepare Wick --same")
    dawn("wait --until dawn")
    assert [rite["spell"] for rite in dawn.result(f"prepare Wick --same {SURE}")["rites"]] == ["Sleep"]


def test_a_new_days_choice_replaces_the_old(dawn):
    dawn(f"prepare Wick Shield {SURE}", "cast Wick Shield", "wait --until dawn")
    assert dawn.result(f"morning Wick {SURE}")["ready"] == {"Wick": ["Shield"]}


def test_what_has_run_out_is_done_without(dawn):
    dawn("stock Wick --candles 1", "retire Jost")
    text = dawn(f"morning Wick {SURE}").text
    assert "Sleep, without 1 candle" in text
    assert "Web, without the apprentice" in text


def test_a_rite_that_has_grown_dangerous_is_left_to_a_person(game):
    game("character add Wick --class magic-user --magic candle --spells Sleep", "prepare Wick Sleep --candles 20")
    game("cast Wick Sleep", "stock Wick --candles 0", "wait --until dawn")
    assert "likelier to lash back; `prepare Wick Sleep`" in game.refused("morning")


def test_a_backlash_stops_the_remaining_rites(party):
    party("wait --until dawn")
    result = party.result("prepare Wick Sleep Web --roll save=1")
    assert (result["outcome"], len(result["rites"])) == ("backlash", 1)
    assert "stops before Web" in result["skipped"][0]


def test_real_dice_are_asked_for_and_a_bad_face_refuses_all(dawn):
    with pytest.raises(FacesWanted, match="Wick: save"):
        dawn.campaign.do(verbs.Morning(), ask=True)
    assert "cannot show 25" in dawn.refused("morning --roll save=20,25")


def test_a_player_readies_only_her_own_and_helpers_need_a_yes(dawn):
    assert "referee" in dawn.refused("morning --as Ida")
    assert "own player" in dawn.refused("morning Wick --as Ida")
    assert dawn.result("morning Ida --as Ida")["ready"] == {"Ida": ["Sleep", "Web"]}
    assert dawn.result(f"morning Wick --as Wick {SURE}") == {"outcome": "awaits-referee"}
    dawn("answer 1 yes")
    assert dawn.sheet("Wick")["prepared"] == ["Sleep", "Web"]


@pytest.mark.parametrize("words", ["Magic Missile Web", "'Magic Missile',Web", "mag mis we"])
def test_prepare_takes_several_spells(dawn, words):
    dawn(f"prepare Wick {words} {SURE}")
    assert dawn.sheet("Wick")["prepared"] == ["Magic Missile", "Web"]


def test_several_rites_are_refused_whole_before_any_begins(dawn):
    dawn("stock Wick --candles 3")
    assert "stock of candles" in dawn.refused("prepare Wick Sleep Web --candles 2")
    assert "Did you mean Web?" in dawn.refused("prepare Wick Sleep Wbe")
    assert "one spell" in dawn.refused("odds prepare Wick Sleep Web")


@pytest.mark.parametrize("options", ["--magic libellus", "--magic candle", "--class cleric"])
def test_a_rival_arrives_with_every_slot_filled(game, options):
    ready = game.result(f"generate caster Malvo --level 5 {options}")["prepared"]
    assert len(ready) == sum(each["total"] for each in game.sheet("Malvo")["magic"]["slots"]) > 0
    assert game.result("show")["time"] == "06:00"
    assert game.result(f'cast Malvo "{ready[0]}"')["outcome"] == "cast"


def test_the_daily_pool_is_kept_but_not_said_unless_asked_for(party):
    reply = party("wait 1d")
    assert "cataclysm" in [event.kind for event in reply.events]
    assert "cataclysm" not in (reply.text + party("log --last 1").text).lower()
    assert "Boline's own rule" in party("log --last 1 --routine").text


def test_a_spell_entered_as_prepared_is_readied_with_the_saved_kit(game):
    game("character add Cas --class magic-user --level 5 --magic candle --spells Fly,Web --prepared Fly --gear athame")
    game("set candle.stars off", f"prepare Cas Web {SURE}", "cast Cas Fly", "cast Cas Web", "wait 1d")
    text = game("kit Cas --candles 3 --book --with athame --salt", f"morning Cas {SURE}").text
    assert "Fly succeeds (candles +3, book +4, athame +1, salt +2" in text
    assert "Web succeeds (no modifiers)" in text
