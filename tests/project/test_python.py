from fractions import Fraction

import pytest

import boline
from boline import verbs
from boline.registry import COMMANDS, command_named


@pytest.fixture
def campaign(tmp_path):
    with boline.Campaign.create(tmp_path / "lutzen.boline", "Lützen", "1632-11-16") as campaign:
        campaign.do(verbs.AddCharacter("Ulla", "magic-user", level=2, spells=("Sleep",)))
        campaign.do(verbs.AddBook("Herbal", owner="Ulla", spells=("Shield",), faulty=("Shield",)))
        yield campaign


def test_every_command_is_offered():
    offered = {getattr(verbs, name) for name in verbs.__all__ if name[0].isupper()}
    # `verbs.order` makes the rest.
    assert offered == {command_named(name) for name in COMMANDS if not name.startswith("order ")}
    assert all(getattr(boline, name) is not None for name in boline.__all__)


def test_a_record_made_in_python_is_held_to_the_same_bounds(campaign):
    with pytest.raises(boline.Refusal, match="not 99"):
        campaign.do(verbs.SetCharacter("Ulla", level=99))
    with pytest.raises(boline.Misuse, match="a number"):
        campaign.do(verbs.Earn("Ulla", "plenty"))


def test_views_and_odds_follow_the_viewer(campaign):
    study = verbs.Study("Ulla", "Shield", source="Herbal")
    assert campaign.odds(study).outcomes.chances() == {"eludes": 1}
    assert campaign.odds(study, viewer="Ulla").outcomes.chances()["learnt"] == Fraction(7, 20)
    assert "faulty=True" in repr(campaign.sheet("Ulla"))
    assert "faulty" not in repr((campaign.sheet("Ulla", "Ulla"), campaign.briefing("Ulla"), campaign.log("Ulla")))


def test_together_keeps_all_or_nothing(campaign):
    def spend_too_much():
        with campaign.together():
            campaign.do(verbs.Earn("Ulla", 10))
            campaign.do(verbs.Pay("Ulla", 11))

    with pytest.raises(boline.Refusal):
        spend_too_much()
    assert campaign.sheet("Ulla").purse == 0


def test_a_repeated_key_acts_once(campaign):
    replies = [campaign.do(verbs.Earn("Ulla", 10), key="one tap") for _ in range(2)]
    assert replies[0] == replies[1]
    assert campaign.sheet("Ulla").purse == 10


def test_real_dice_are_asked_for_and_the_act_replayed(campaign):
    loot = verbs.Loot("Ulla", "library", 1000)
    with pytest.raises(boline.FacesWanted, match="Ulla: loot, 1d100"):
        campaign.do(loot, ask=True, seed="a")
    assert campaign.do(loot, ask=True, seed="a", answers=[[35]]).result["library"] == 350


def test_a_calculation_in_a_campaign_takes_its_answers_from_any_iterable(campaign):
    assert campaign.do(verbs.RollDice("2d6"), ask=True, answers=iter([[2, 3]])).result == {"total": 5}


def test_a_calculation_without_dice_has_no_odds():
    with pytest.raises(boline.Refusal, match="`compare` rolls no dice"):
        boline.reckon_odds(command_named("compare")())
