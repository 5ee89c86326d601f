from collections import Counter

import pytest

from boline.dice.cup import Cup, FacesWanted
from boline.dice.notation import parse
from boline.dice.source import Roll
from boline.errors import Refusal


@pytest.mark.parametrize(
    ("notation", "faces", "total"),
    [
        ("3d6+2", [1, 2, 6], 11),
        ("3D6", [4, 4, 5], 13),
        ("d%", [100], 100),
        ("d00", [37], 37),
        ("1d20x100", [7], 700),
        ("2d6 × 10", [3, 4], 70),
        ("4d6kh3", [1, 5, 3, 6], 14),
        ("4d6dl1", [1, 5, 3, 6], 14),
        ("2d20kl1", [17, 4], 4),
        ("(1d4+1)*10", [2], 30),
        ("1d4+1x10", [2], 12),
        ("2d6 - 1d4 − 1", [6, 5, 4], 6),
        ("7", [], 7),
    ],
)
def test_notation_as_people_write_it(notation, faces, total):
    assert Cup({"dice": faces}).total(Roll("dice"), notation).value == total


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("999999d999999", "1,000"),
        ("1d0", "sides"),
        ("1d2000000", "1,000,000"),
        ("0d6", "at least one"),
        ("2d6kh3", "keeps 3 of 2"),
        ("1d6 2", "not dice notation"),
        ("", "not dice notation"),
        ("3d", "not dice notation"),
        ("1d6+" * 60 + "1", "200 characters"),
    ],
)
def test_bad_notation_names_its_fault(notation, cause):
    with pytest.raises(Refusal, match=cause):
        parse(notation)


def test_least_and_most_follow_signs_and_multipliers():
    notation = parse("2d6x10-1d4+3")
    assert (notation.least, notation.most) == (19, 122)


def test_typed_faces_come_first_and_boline_rolls_the_rest():
    cup = Cup({"own": [6, 6], "Ada.own": [1], "extra": [2]})
    faces = cup.faces(Roll("own", "Ada"), 4, 6)
    assert faces[:3] == (1, 6, 6)
    assert 1 <= faces[3] <= 6
    assert cup.left_over() == {"extra": [2]}


def test_faces_for_one_character_are_not_taken_by_another():
    cup = Cup({"Ada.save": [20]})
    cup.die(Roll("save", "Bram"), 20)
    assert cup.left_over() == {"ada.save": [20]}


def test_an_impossible_face_is_refused():
    with pytest.raises(Refusal, match="cannot show 21"):
        Cup({"save": [21]}).die(Roll("save"), 20)


def test_a_player_is_asked_only_for_rolls_that_the_player_sees():
    cup = Cup(ask=True, roller=7)
    cup.die(Roll("fault"), 100)
    with pytest.raises(FacesWanted) as wanted:
        cup.faces(Roll("harm", "Ada", (7,)), 2, 3)
    assert (wanted.value.name, wanted.value.count, wanted.value.sides) == ("harm", 2, 3)


def test_a_replay_meets_the_same_dice_and_another_seed_does_not():
    def throw(seed):
        return Cup(seed=seed).faces(Roll("time"), 30, 6)

    assert throw("one") == throw("one") != throw("two")


def test_unseeded_dice_differ_from_action_to_action():
    assert Cup().faces(Roll("time"), 40, 6) != Cup().faces(Roll("time"), 40, 6)


def test_the_first_face_of_each_seed_is_fair():
    counts = Counter(Cup(seed=str(seed)).die(Roll("save"), 20) for seed in range(10_000))
    chi_squared = sum((counts[face] - 500) ** 2 / 500 for face in range(1, 21))
    assert chi_squared < 43.8  # the 99.9th percentile, for 19 degrees of freedom
