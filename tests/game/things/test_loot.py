"""Scrolls, wands, doses, sales, shares, blank books and henchmen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boline.world.money import shares_of


@pytest.fixture
def party(game):
    game(
        "character add Greta --class magic-user --level 3 --purse 2000 --library 5000 --spells Shield",
        "character add Anselm --class cleric --level 3",
        "character add Jost --class fighter",
        'item add Vellum --form scroll --spell "Web,Light, Continual,Web,Bless" --owner Greta',
        "item add Phial --form potion --spell Fly --charges 3 --owner Greta",
    )
    return game


def held(game, name, key="charges"):
    return {item["name"]: item[key] for item in game.sheet(name)["holdings"]}


def test_each_spell_on_a_scroll_is_cast_once(party):
    assert "say which" in party.refused("use Greta Vellum")
    assert "not Sleep" in party.refused("use Greta Vellum --spell Sleep")
    assert party.result('use Greta Vellum --spell Web --on "the guards" --as Greta')["caster_level"] == 3
    assert party.result("effects")["effects"][0]["on"] == ["the guards"]
    party("cast Greta Ble --from Vellum --on Jost", "cast Greta Web --from Vellum --disrupted")
    assert held(party, "Greta", "spells")["Vellum"] == ["Light, Continual"]
    party("use Greta Vellum")
    assert party.sheet("Greta")["items"] == ["Phial"]


def test_striking_one_reading_puts_that_spell_back(party):
    party("use Greta Vellum --spell Bless", "earn Jost 1", "strike 6")
    assert "Bless" in held(party, "Greta", "spells")["Vellum"]
    assert held(party, "Greta")["Vellum"] == 4


def test_only_a_caster_with_a_voice_reads_a_scroll(party):
    party("character set Greta --conditions gagged")
    assert "gagged" in party.refused("use Greta Vellum --spell Web")
    party("give Vellum --to Jost")
    assert "no spellcaster" in party.refused("use Jost Vellum --spell Web")


def test_an_unidentified_scroll_tells_nothing(party):
    seen = []
    for spells in ("Fly", "Sleep,Knock"):
        party(f"item add Roll --form scroll --spell {spells} --unidentified --owner Greta")
        lines = ("use Greta Roll", "odds cast Greta Fly --from Roll", "research Greta Knock --from Roll")
        seen.append([party.result("show Greta --as Greta"), *(party.refused(f"{line} --as Greta") for line in lines)])
        party("undo")
    assert seen[0] == seen[1]
    party("redo")
    assert "Sleep and Knock" in party("item set Roll --identify").text


def test_research_takes_one_spell_from_a_scroll(party):
    party("research Greta Web --from Vellum --supplies 900")
    assert held(party, "Greta", "spells")["Vellum"] == ["Light, Continual", "Bless"]


def test_a_scroll_follows_its_spells_name(party):
    party("spell add Hush --level 1", "item set Vellum --spell Hush,Web", "rename spell Hush --to Quiet")
    assert held(party, "Greta", "spells")["Vellum"] == ["Quiet", "Web"]
    assert "Vellum" in party.refused("remove spell Quiet")


def test_a_wand_is_for_anyone_unless_the_house_says_otherwise(party):
    party("item add Rod --form wand --spell Web --charges 2 --level 6 --owner Jost")
    assert party.result('use Jost Rod --on "the door"')["caster_level"] == 6
    party("set common.wands casters")
    assert "no spellcaster" in party.refused("use Jost Rod")


def test_doses_are_given_one_at_a_time(party):
    assert "3 doses" in party.refused("give Phial --to Jost --doses 4")
    assert "divided" in party.refused("give Vellum --to Jost --doses 1")
    assert "gives 1 dose of Phial to Jost" in party("give Phial --to Jost --doses 1 --as Greta").text
    party("give Phial --from Greta --to Jost --doses 1")
    assert (held(party, "Greta")["Phial"], held(party, "Jost")) == (1, {"Phial": 2})


def test_a_players_sale_waits_for_a_yes(party):
    assert party.result("sell Greta Phial --doses 1 --for 50.5 --as Greta")["outcome"] == "awaits-referee"
    assert held(party, "Greta")["Phial"] == 3
    party("answer 1 yes")
    assert (party.sheet("Greta")["purse"], held(party, "Greta")["Phial"]) == (2050.5, 2)
    assert len(party.result("items")["items"]) == 2


def test_a_buyer_pays_and_nothing_at_home_is_sold(party):
    assert "purse" in party.refused("sell Greta Vellum --for 10 --to Jost")
    party("earn Jost 10", "sell Greta Vellum --for 10 --to Jost", "depart Greta --leave Phial")
    assert (party.sheet("Jost")["purse"], party.sheet("Jost")["items"]) == (0, ["Vellum"])
    assert "home" in party.refused("sell Greta Phial --for 10")


def test_shares(party):
    assert party.result("split 100")["shares"] == {"Greta": 33.34, "Anselm": 33.33, "Jost": 33.33}
    party("character add Hans --class fighter --level 0 --role npc")
    assert party.result("split 50 --half Hans --except Jost")["shares"] == {"Greta": 20, "Anselm": 20, "Hans": 10}
    assert party.result("split 0.03 Jost Hans")["shares"] == {"Jost": 0.02, "Hans": 0.01}
    assert "--from" in party.refused("split 30 --as Greta")
    assert "own player" in party.refused("split 30 --from Jost --as Greta")
    party("split 30 --from Greta --as Greta")
    assert party.sheet("Greta")["purse"] == 2033.34


@given(st.integers(0, 10**11), st.lists(st.sampled_from([1, 2]), min_size=1))
def test_shares_are_exact_and_fair(total, weights):
    shares = shares_of(total, weights)
    assert sum(shares) == total
    for share, weight in zip(shares, weights, strict=True):
        assert abs(share * sum(weights) - total * weight) <= sum(weights)


def test_a_blank_book_takes_the_spells_that_wait(party):
    party("depart Greta --leave spellbook")
    spell = party.result("level-up Greta")["spell"]
    assert party.result("book buy Greta --as Greta")["title"] == "Greta's 2nd spellbook"
    sheet = party.sheet("Greta")
    assert (sheet["purse"], [page["spell"] for page in sheet["books"][1]["pages"]]) == (1900, [spell])
    assert "purse" in party.refused("book buy Anselm")


@pytest.mark.parametrize("base", ["lotfp", "bx"])
def test_level_0_has_a_commoners_saves_and_no_magic(new_game, base):
    game = new_game(base=base)
    game("character add Hans --class magic-user --level 0 --magic candle")
    sheet = game.sheet("Hans")
    assert (sheet["level"], sheet["hp"], sheet["saves"]["magic"], sheet["caster"]) == (0, 2, 18, False)
    assert not sheet["known"]
    game("item add Ward --form charm --spell Shield --owner Hans")
    assert game.result("use Hans Ward --roll save=20")["caster_level"] == 1
    game("level-up Hans")
    assert game.sheet("Hans")["magic"]["slots"]


def test_level_0_is_imported(game, tmp_path):
    (file := tmp_path / "party.csv").write_text("Name,Class,Level\nHans,Fighter,0\n")
    game(f'import party "{file.as_posix()}"')
    assert (game.sheet("Hans")["level"], game.sheet("Hans")["saves"]["magic"]) == (0, 18)


def test_a_second_potion_of_the_same_name_needs_no_overruling(party):
    party(
        "item add Phial --form potion --spell Fly --owner Jost",
        "item add Phial --form potion --spell Fly --owner Greta",
    )
    assert (held(party, "Greta")["Phial"], held(party, "Jost")) == (4, {"Phial": 1})
    party("use Jost Phial")
    assert held(party, "Jost") == {}
    assert "already something called Vellum" in party.refused("item add Vellum --form potion --spell Fly")


def test_one_command_takes_coins_a_book_and_items(party):
    book = "--book Herbal --spells Knock,Web"
    party(f"treasure --coins 300 --owner Jost {book} --potions Fly,Fly --scrolls Light --items Crown --level 5")
    assert [party.sheet(name)["purse"] for name in ("Greta", "Anselm", "Jost")] == [2_100, 100, 100]
    assert held(party, "Jost") == {"Potion of Fly": 2, "Scroll of Light": 1, "Crown": 0}
    assert [book["title"] for book in party.sheet("Jost")["books"]] == ["Herbal"]
    party("undo")
    assert (party.sheet("Jost")["purse"], held(party, "Jost")) == (0, {})


def test_unidentified_loot_is_not_named_after_its_spell(party):
    party("treasure --owner Jost --potions Fly,Haste --wands Web --charges 7 --unidentified")
    seen = party("show Jost --as Jost").text + party("log --as Jost").text
    assert party.sheet("Jost")["items"] == ["Potion", "Potion", "Wand"]
    assert not any(word in seen for word in ("Fly", "Haste", "Web"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [("--owner Jost", "Say what was found"), ("--spells Web", "--book"), ("--coins 90 --potions Flyy", "mean Fly")],
)
def test_loot_with_a_slip_in_it_adds_nothing(party, words, cause):
    assert cause in party.refused(f"treasure {words}")


def test_namesakes_are_listed_by_the_numbers_that_commands_take(new_game):
    game = new_game()
    game("character add Wren --class fighter", "item add Ruby", "item add Ruby --owner Wren", "item add Rope")
    listed = [line.removeprefix("[referee] ").split()[0] for line in game("items").text.splitlines()]
    assert listed == ["Ruby#1", "Ruby#2", "Rope"]
    assert game("items --as Wren").text == "Ruby (object)"
    assert [item["name"] for item in game.result("items")["items"]] == ["Ruby", "Ruby", "Rope"]
    assert "Wren already holds Ruby" in game.refused('give "Ruby#2" --to Wren')
    assert len(game('rename item Rope --to "Ruby#1"', "items").result["items"]) == 3


def test_a_number_means_the_same_book_or_item_to_every_command(new_game):
    game = new_game()
    game("character add Wren --class fighter", "item add Rod --owner Wren", "book add Rod --owner Wren --force")
    game("item add Rod --owner Wren --form wand --spell Fly --force")
    assert [line.split()[0] for line in game("items --as Wren").text.splitlines()] == ["Rod#1", "Rod#3"]
    assert game("books --as Wren").text.startswith("Rod#2")
    assert game.result("book show Rod") == game.result("book show Rod#2")
    assert 'say "Rod#1" or "Rod#3"' in game.refused("use Wren Rod")
    assert "No item is called" in game.refused("use Wren Rod#2")
    assert game.result("use Wren Rod#3")["spell"] == "Fly"
    game("sell Wren Rod#1 --for 5")
    assert [item["form"] for item in game.result("items --as Wren")["items"]] == ["wand"]
    assert len(game.result("books --as Wren")["books"]) == 1


def test_a_name_after_the_gift_is_refused_with_the_option_that_it_needs(new_game):
    game = new_game()
    game("character add Wren --class fighter", "item add Ruby")
    assert "with --to" in game.refused("give Ruby Wren")
    assert "--to" not in game.refused("give Rubin --to Wren")
