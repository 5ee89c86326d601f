"""Memorising and casting by the Libellus. A 5th-level magic-user has slots 3/2/1, and a 4th-level cleric 3/1."""

import pytest


@pytest.fixture(autouse=True)
def _party(game):
    game(
        "character add Ida --class magic-user --level 5 --spells Shield,Light,Web,Haste,Bless,Confusion",
        'character add Odo --class cleric --level 4 --spells "Augury,Magic Missile,Web"',
    )


def clock(game):
    return game.result("show")["time"]


def free_slots(game, name):
    return [each["free"] for each in game.sheet(name)["magic"]["slots"]]


@pytest.mark.parametrize(
    ("spells", "minutes", "free"),
    [
        ("Shield", 60, [2, 2, 1]),
        ("Web", 120, [3, 1, 1]),
        ("Shield Haste", 180, [2, 2, 0]),
        ("Shield Shield Light Light", 120, [0, 1, 1]),
        ("Web Web Web", 180, [3, 0, 0]),
        ("Bless", 120, [3, 1, 1]),
    ],
)
def test_spells_take_the_lowest_slots_and_the_highest_sets_the_hours(game, spells, minutes, free):
    assert game.result(f"memorise Ida {spells}")["minutes"] == minutes
    assert free_slots(game, "Ida") == free


def test_slots_cap_the_number_and_the_level(game):
    assert "name fewer" in game.refused("memorise Ida Web Web Web Web")
    assert "`ritual`" in game.refused("memorise Ida Confusion")


def test_only_the_slots_filled_this_time_count_for_the_hours(game):
    game("memorise Ida Haste", "wait 1d")
    assert game.result("memorise Ida Shield")["minutes"] == 60
    assert game.sheet("Ida")["prepared"] == ["Haste", "Shield"]


def test_replace_lets_go_of_what_is_held(game):
    game("memorise Ida Haste", "wait 1d")
    assert "--replace" in game.refused("memorise Ida Haste")
    game("memorise Ida Web --replace")
    assert game.sheet("Ida")["prepared"] == ["Web"]


def test_a_spell_keeps_for_years_and_is_gone_once_cast(game):
    game("memorise Ida Web Web", "wait 2y", "cast Ida Web")
    assert game.sheet("Ida")["prepared"] == ["Web"]
    game("drop Ida Web")
    assert "has not memorised Web" in game.refused("cast Ida Web")
    assert "nothing to drop" in game.refused("drop Ida Web")


def test_casting_frees_the_highest_slot_that_holds_the_spell(game):
    game("memorise Ida Web Web Web", "cast Ida Web")
    assert free_slots(game, "Ida") == [3, 0, 1]


def test_twenty_four_hours_run_from_start_to_start(game):
    game("memorise Ida Haste", "wait 20h", "wait 59m")
    assert "24 hours" in game.refused("memorise Ida Shield")
    game("wait 1m", "memorise Ida Shield")
    assert clock(game) == "07:00"


def test_waits_add_up_to_a_rest_only_with_no_act_between(game):
    game("memorise Ida Shield Shield", "wait 1d --except Ida")
    assert "rest" in game.refused("memorise Ida Light")
    game("wait 4h", "cast Ida Shield", "wait 4h")
    assert "rest" in game.refused("memorise Ida Light")
    game("wait 119m")
    assert "rest" in game.refused("memorise Ida Light")
    game("wait 1m", "cast Ida Shield", "memorise Ida Light")
    assert game.sheet("Ida")["prepared"] == ["Light"]


def test_being_handed_a_thing_breaks_no_rest(game):
    game("memorise Ida Shield", "wait 1d --except Ida", "wait 3h", "item add Lantern", "give Lantern --to Ida")
    game("wait 3h")
    assert game.result("memorise Ida Light")["outcome"] == "memorised"


def test_a_watchman_is_left_out_of_the_rest(game):
    game("memorise Ida Shield", "memorise Odo Bless", "wait 1d --except Ida,Odo", "rest --except Odo")
    game("memorise Ida Light")
    assert "rest" in game.refused("memorise Odo Bless")


def test_a_broken_memorising_costs_only_its_hours(game):
    assert game.result("memorise Ida Web --interrupted") == {"outcome": "interrupted", "minutes": 120}
    assert game.sheet("Ida")["prepared"] == []
    game("memorise Ida Web")
    assert clock(game) == "10:00"


def test_the_same_again_refills_what_was_cast(game):
    assert "name the spells" in game.refused("memorise Ida --same")
    game("memorise Ida Shield Shield Haste", "cast Ida Shield", "wait 1d")
    assert game.result("memorise Ida --same")["minutes"] == 60
    assert sorted(game.sheet("Ida")["prepared"]) == ["Haste", "Shield", "Shield"]


def test_the_whole_party_memorises_side_by_side_and_skips_whoever_cannot(game):
    game("character add Una --class cleric", "memorise Ida Haste", "memorise Odo Augury")
    game("cast Ida Haste", "cast Odo Augury", "wait --until dawn")
    assert game.kinds("memorise --same") == ["skipped", "memorised", "memorised"]
    assert clock(game) == "09:00"
    assert "referee" in game.refused("memorise --same --as Ida")


def test_a_cleric_prays_first_level_spells_in_both_forms_without_a_book(game):
    game("character add Una --class cleric --level 4")
    assert game.sheet("Una")["books"] == []
    assert len(game.sheet("Una")["known"]) == 16
    assert "has not learnt Augury" in game.refused("memorise Una Augury")
    assert game.result('memorise Una "Cure Light Wounds" "Cause Light Wounds"')["minutes"] == 60


def test_every_other_spell_needs_its_book_in_hand(game):
    game('give "Ida\'s spellbook"', 'give "Odo\'s spellbook"')
    for line in ("Ida Shield", "Ida Bless", "Odo Augury"):
        assert "holds no book" in game.refused(f"memorise {line}")


def test_a_reverse_is_a_spell_of_its_own(game):
    assert "has not learnt Darkness" in game.refused("memorise Ida Darkness")
    game("memorise Ida Light")
    assert "Darkness" in game.refused("cast Ida Darkness")


def test_the_other_list_is_one_level_higher(game):
    assert game.sheet("Odo")["levels"]["Magic Missile"] == 2
    assert game.sheet("Ida")["levels"]["Bless"] == 2
    assert "3rd level" in game.refused("memorise Odo Web")


def test_no_cleric_can_hold_a_seventh_level_magic_user_spell(game):
    game("spell add Starfall --level 7", "spell add Moonfall --level 6")
    game("character add Una --class cleric --level 20 --spells Starfall,Moonfall")
    assert "8th level" in game.refused("memorise Una Starfall")
    assert game.result("memorise Una Moonfall")["minutes"] == 7 * 60


def test_a_spell_on_both_lists_is_each_casters_own(game):
    game('character set Ida --spells "Dispel Magic" --encumbrance heavy')
    game('character set Odo --level 5 --spells "Dispel Magic" --encumbrance heavy')
    for name in ("Ida", "Odo"):
        assert game.result(f'memorise {name} "Dispel Magic"')["minutes"] == 180
    assert "encumbrance" in game.refused("cast Ida Dispel Magic")
    assert game.result("cast Odo Dispel Magic")["outcome"] == "cast"


@pytest.mark.parametrize("name", ["Ida", "Odo"])
@pytest.mark.parametrize(
    ("state", "stops_prayer", "stops_spell"),
    [
        ("--conditions bound", True, True),
        ("--conditions gagged", True, True),
        ("--conditions silenced", True, True),
        ("--conditions hands-full", False, True),
        ("--encumbrance light", False, False),
        ("--encumbrance heavy", False, True),
        ("--encumbrance severe", True, True),
        ("--gear staff", True, False),
    ],
)
def test_casting_conditions_follow_the_spells_list(game, name, state, stops_prayer, stops_spell):
    game(f'character set {name} --gear holy-symbol --spells "Magic Missile"')
    game(f'memorise {name} Bless "Magic Missile"', f"character set {name} {state}")
    for spell, stopped in (("Bless", stops_prayer), ("Magic Missile", stops_spell)):
        if stopped:
            assert "character set" in game.refused(f"cast {name} {spell}")
        else:
            assert game.result(f"cast {name} {spell}")["outcome"] == "cast"


def test_the_churchs_tally_is_the_referees_and_leaves_out_first_level_prayers(game):
    game("character set Odo --level 6", 'memorise Odo Bless Augury Augury "Magic Missile"')
    game("cast Odo Bless", "cast Odo Augury", "cast Odo Augury", "cast Odo Magic Missile")
    assert game.sheet("Odo")["secrets"] == [
        "Castings that might interest the Church: cleric level 2 x2, magic-user level 1 x1."
    ]
    assert "Church" not in game("show Odo --as Odo").text


def test_a_foreign_page_needs_its_reading_aid_at_every_memorising(game):
    game("book add Scroll --owner Ida --language Coptic --spells Knock")
    game("study Ida Knock --from Scroll --aid-hours 2 --roll save=20")
    assert "Coptic" in game.refused("memorise Ida Knock")
    assert "2 hours" in game.refused("memorise Ida Knock --aid-hours 1.5")
    assert game.result("memorise Ida Knock --aid-hours 2")["minutes"] == 120


def test_there_is_no_read_magic(game):
    assert "no Read Magic" in game.refused('memorise Ida "Read Magic"')


def test_a_talisman_needs_a_voice_but_no_free_hand(new_game):
    game = new_game()
    game("character add Ida --class magic-user", "item add Ward --form charm --spell Shield --owner Ida")
    game("character set Ida --conditions bound,gagged")
    assert "Ida is gagged, and cannot wake a talisman" in game.refused("use Ida Ward")
    game("character set Ida --conditions bound")
    assert game.result("use Ida Ward")["outcome"] == "activated"
