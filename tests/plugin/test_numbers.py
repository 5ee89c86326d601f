"""Numbers as people type them."""

import pytest

from boline.verbs import ImportParty


@pytest.fixture
def greta(game):
    game("character add Greta --class magic-user --hp 2000")
    return game


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("1.500", 1500), ("1,500", 1500), ("1 500", 1500), ("1.500,25", 1500.25), ("12,50", 12.5), ("1.5", 1.5)],
)
def test_a_sum_reads_as_it_does_in_an_import(greta, typed, meant):
    assert greta.result(f'earn Greta "{typed}"')["purse"] == meant
    greta.campaign.do(ImportParty(file=f"Name;Class;Purse\nOdo;Fighter;{typed}".encode()))
    assert greta.sheet("Odo")["purse"] == meant


@pytest.mark.parametrize("typed", ["1.234", "0.500", "1,2,3", "1500.000"])
def test_a_sum_that_is_not_clear_is_refused(greta, typed):
    assert f'"{typed}" is not clear' in greta.refused(f"earn Greta {typed}")


def test_whole_numbers_are_grouped_in_the_same_way(greta):
    assert greta.result("hurt Greta 1.000")["hp"] == 1000


def test_a_percentage_may_have_three_decimals(greta):
    assert greta.result("advise research Greta Web --confidence 99.900")["confidence"] == 99.9


@pytest.mark.parametrize("typed", ["2,,1", ",2,1", '"2, ,1"'])
def test_a_gap_among_slots_is_not_closed(greta, typed):
    assert "has a gap" in greta.refused(f"character set Greta --slots {typed}")


def test_a_comma_after_the_last_slot_does_no_harm(greta):
    greta("character set Greta --slots 2,0,1,")
    assert [(each["level"], each["total"]) for each in greta.sheet("Greta")["magic"]["slots"]] == [(1, 2), (3, 1)]
