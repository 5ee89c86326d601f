import pytest

from boline.storage.upgrade import CONVERSIONS


@pytest.fixture
def omens(game, tmp_path):
    (tmp_path / "omens.txt").write_text("d4 Omens\n1 Rain\n2 2d6 rats and 1d4x10 sp\n3 Fog\n4 A bell\n")
    game(f'import table "{tmp_path / "omens.txt"}" --name Omens')
    return game


def test_the_dice_in_a_result_are_rolled_and_its_words_kept(omens):
    reply = omens("table roll Omens --roll table=2 --roll dice=3,4,2")
    assert reply.result["text"] == "2d6 rats and 1d4x10 sp"
    assert reply.result["dice"] == [{"dice": "2d6", "total": 7}, {"dice": "1d4x10", "total": 20}]
    assert reply.text.endswith("sp [2d6 = 7; 1d4x10 = 20]")
    assert all(event.secret for event in reply.events)


def test_several_rolls_are_one_entry(omens):
    before = len(omens.campaign.log())
    result = omens.result("table roll Omens --times 3 --modifier 1 --roll table=2,4,2")
    assert [(row["total"], row["text"]) for row in result["rows"]] == [(3, "Fog"), (5, "A bell"), (3, "Fog")]
    assert result["text"] == "Fog"
    assert len(omens.campaign.log()) == before + 1


def test_an_old_table_of_66_rows_keeps_its_flat_die():
    CONVERSIONS[0]("table", table := {"die": "d66"})
    assert table == {"die": "d066"}
