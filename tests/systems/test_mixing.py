"""Every way of casting with every way of learning. Nothing here is overruled."""

from fractions import Fraction
from itertools import product

import pytest

from boline.registry import BUILT_IN

WAYS = ("libellus", "maleficar", "referee")
every_pairing = pytest.mark.parametrize(("magic", "learning"), list(product(BUILT_IN, WAYS)))
without_cataclysm = pytest.mark.parametrize("magic", [name for name in BUILT_IN if name != "maleficar"])

MIRA = "character add Mira --class magic-user --level 3 --hp 30 --purse 3000 --library 2000 --spells Sleep"
LEARN = {
    "libellus": "research Mira Knock --supplies 1080",
    "maleficar": "learn Mira Knock",
    "referee": "spell learn Mira Knock",
}
DEMANDS = "--roll own=1,3,5 --roll opposing=3,4,5 --roll component=2 --roll ritual=11"
FAILURE = "--roll own=1,2,3 --roll opposing=5,6,6"
READY = {
    "libellus": "memorise Mira {}",
    "vancian": "memorise Mira {}",
    "candle": "prepare Mira {} --book --roll stars=6 --roll save=20",
    "maleficar": "character set Mira --cataclysm 9",
}


def mixed(game, magic, learning):
    game(f"{MIRA} --magic {magic} --learning {learning}")
    return game


@every_pairing
def test_a_player_orders_a_spell_learns_it_and_casts_it(new_game, magic, learning):
    game = mixed(new_game(magic=(magic,)), magic, learning)
    assert (game.sheet("Mira")["system"], game.sheet("Mira")["learning"]) == (magic, learning)
    if learning != "referee":
        assert sum(map(Fraction, game.result(f"odds {LEARN[learning]} --as Mira")["outcomes"].values())) == 1
        assert game(f"advise {LEARN[learning].partition(' --')[0]} --as Mira").text
    game(f"order {LEARN[learning]} --as Mira", "orders approve")
    forecast = game.result("odds orders Mira --by 6w --as Mira")
    assert (forecast["outcomes"], Fraction(forecast["succeeds"][0]) > 0.9) == ({"done": "1"}, True)
    game(f"wait 6w {DEMANDS if learning == 'maleficar' else ''}", READY[magic].format("Knock"))
    assert game.result("odds cast Mira Knock --as Mira")["outcomes"] == {"cast": "1"}
    assert ("raven" in game("show Mira --as Mira").text) == (learning == "maleficar")
    cast = game("cast Mira Knock --as Mira")
    assert (cast.result["outcome"], "raven" in cast.text) == ("cast", learning == "maleficar")
    assert cast.result.get("cost") == (None if magic != "maleficar" else 3 if learning == "maleficar" else 2)
    assert (game.result("level-up Mira")["spell"] is not None) == (learning == "libellus")


@every_pairing
def test_the_other_ways_of_learning_are_refused_with_the_right_one_named(game, magic, learning):
    mixed(game, magic, learning)
    right = LEARN[learning].partition(" Mira")[0]
    for other in set(WAYS) - {learning}:
        assert f"`{right}`" in game.refused(LEARN[other])


@pytest.mark.parametrize("magic", BUILT_IN)
def test_research_and_faulty_pages_stay_secret_whatever_the_casting(new_game, magic):
    def seen(fault, save, days):
        game = mixed(new_game(), magic, "libellus")
        game(f"book add Folio --owner Mira --spells Web {fault}", f"study Mira Web --from Folio --roll save={save}")
        game(f"research Mira Knock --supplies 1080 --roll time={days}", "wait 3d")
        questions = ("show Mira", "show Mira --spell Web", "log", "advise research Mira Web --from Folio")
        return [(reply.text, reply.result) for reply in (game(f"{each} --as Mira") for each in questions)]

    assert seen("", 1, "1,1,1") == seen("--faulty Web", 20, "6,6,6")


@without_cataclysm
def test_demands_are_on_the_sheet_before_the_spell_is_ready_and_drain_does_nothing(game, magic):
    mixed(game, magic, "maleficar")("learn Mira Knock")
    assert "costs" not in game(f"wait 4w {DEMANDS}").text
    sheet, card = game("show Mira --as Mira").text, game.result("show Mira --spell Knock")
    assert ("raven" in sheet, "drain of 1 has no effect" in sheet) == (True, True)
    assert (card["band"], card["drain"], card["cost"]) == ("demands", 1, None)
    game("grasp Mira Knock --band half-cost")
    assert "lower cost has no effect" in game("show Mira").text


@without_cataclysm
def test_the_band_says_what_a_casting_needs(game, magic):
    mixed(game, magic, "maleficar")("character add Jost --class fighter", "character set Mira --prepared Sleep,Sleep")
    game('give "Mira\'s spellbook" --to Jost')
    assert "needs a book with Sleep" in game.refused("cast Mira Sleep")
    game('give "Mira\'s spellbook" --to Mira', "grasp Mira Sleep --band memory", 'give "Mira\'s spellbook" --to Jost')
    game("cast Mira Sleep", "character set Mira --conditions gagged")
    assert "gagged" in game.refused("cast Mira Sleep")
    game("grasp Mira Sleep --band spontaneous", "cast Mira Sleep")


@without_cataclysm
def test_an_owed_bones_roll_comes_at_the_next_casting(game, magic):
    mixed(game, magic, "maleficar")("learn Mira Knock", f"wait 4w {FAILURE}")
    game("character set Mira --prepared Sleep,Sleep")
    assert "must Cast the Bones, at -2" in game("show Mira").text
    assert game.result("odds cast Mira Sleep --as Mira")["outcomes"]["works"] == "5/108"
    assert game.result("cast Mira Sleep --roll bones=4,4,3")["outcome"] == "fails"
    assert (game.sheet("Mira")["prepared"], game.sheet("Mira")["effects"]) == (["Sleep"], [])
    assert game.result("cast Mira Sleep")["outcome"] == "cast"
    game("owe Mira 1", "item add Scroll --form scroll --spell Web --owner Mira")
    assert game.result("cast Mira Web --from Scroll --roll bones=1,1,1")["outcome"] == "backlash"


@pytest.mark.parametrize(("magic", "learning"), list(product(("libellus", "candle"), WAYS)))
def test_a_spell_beyond_the_slots_points_to_a_ritual_only_under_the_libellus(game, magic, learning):
    mixed(game, magic, learning)("character set Mira --spells Fly")
    refusal = game.refused(READY[magic].format("Fly"))
    assert "3rd" in refusal
    assert ("only as a `ritual`" in refusal) == (learning == "libellus")


def test_a_scholars_error_spoils_a_casting_from_cataclysm_too(game):
    mixed(game, "maleficar", "libellus")("book add Folio --owner Mira --spells Light", "hire Mira scholar")
    game("transcribe Mira Light --from Folio --scholar --roll fault=99", "wait 3d")
    game('study Mira Light --from "Mira\'s spellbook" --roll save=20', "character set Mira --cataclysm 5")
    assert game.result("cast Mira Light --roll error=1")["outcome"] == "fizzled"
    assert (game.sheet("Mira")["cataclysm"], game.sheet("Mira")["known"]) == (4, ["Sleep"])


@pytest.mark.parametrize("magic", ["vancian", "maleficar"])
def test_any_cleric_who_learns_by_the_libellus_can_bless_water(game, magic):
    game(f"character add Odo --class cleric --level 3 --purse 9 --faith Catholic --magic {magic} --learning libellus")
    game("wait 6d", "memorise Odo Bless" if magic == "vancian" else "character set Odo --cataclysm 3")
    assert game.result("make holy-water Odo")["outcome"] == "blessed"


def test_a_player_asks_the_referee_for_a_spell(game):
    mixed(game, "candle", "referee")
    assert game.result("spell learn Mira Knock --as Mira")["outcome"] == "awaits-referee"
    assert "already waits" in game.refused("spell learn Mira Knock --as Mira")
    game("spell learn Mira Web --as Mira", "answer 1 yes", "answer 2 no")
    assert game.sheet("Mira")["known"] == ["Sleep", "Knock"]
    assert "already knows Knock" in game.refused("spell learn Mira Knock --as Mira")
    game("character add Jost --class fighter --learning referee")
    assert "no spellcaster" in game.refused("spell learn Jost Light --as Jost")
    unheard_of = game.refused("spell learn Mira Moth --as Mira")
    game("spell add Moth --level 1")
    assert game.refused("spell learn Mira Moth --as Mira") == unheard_of


def test_a_change_of_either_system_loses_nothing(game):
    mixed(game, "libellus", "maleficar")("memorise Mira Sleep", "learn Mira Knock")
    game("character set Mira --learning libellus", "research Mira Shield --supplies 540")
    assert "set aside" in game("character set Mira --magic candle --learning referee").text
    game(f"wait 4w {DEMANDS}", "character set Mira --magic vancian --learning maleficar")
    assert (game.sheet("Mira")["known"], game.sheet("Mira")["prepared"]) == (["Shield", "Sleep", "Knock"], ["Sleep"])
    assert "raven" in game("show Mira").text


def test_a_spell_that_is_removed_while_set_aside_does_not_come_back(game):
    game("spell add Hush --level 1 --list cleric --open", "character add Odo --class cleric --level 3")
    game("memorise Odo Hush Bless", "character set Odo --magic maleficar", "remove spell Hush")
    game("character set Odo --magic vancian")
    assert game.sheet("Odo")["prepared"] == ["Bless"]


@pytest.mark.parametrize(
    ("in_play", "options", "change", "learning"),
    [
        (("candle",), "", "", "referee"),
        (("candle", "libellus"), "", "", "libellus"),
        (("candle",), "--magic libellus", "", "libellus"),
        (("candle",), "", "--magic maleficar", "maleficar"),
        (("candle",), "--magic maleficar", "--magic vancian", "referee"),
        (("candle",), "--learning Maleficar", "--magic vancian", "maleficar"),
    ],
)
def test_learning_goes_with_the_casting_unless_the_referee_chose_it(new_game, in_play, options, change, learning):
    game = new_game(magic=in_play)
    game("character add Spy --class magic-user --magic libellus --role hidden", f"{MIRA} {options}")
    if change:
        game(f"character set Mira {change}")
    assert game.sheet("Mira")["learning"] == learning


def test_a_way_of_learning_must_exist_and_suit_the_character(game):
    assert '--learning is libellus, maleficar or referee, not "candle"' in game.refused(f"{MIRA} --learning candle")
    assert "spellcaster" in game.refused("character add Jost --class fighter --learning maleficar")
