"""Books that cannot be read, and books that are not one's own."""

import pytest
from msgspec import json


@pytest.fixture(autouse=True)
def _shelves(game):
    game(
        "character add Ida --class magic-user --level 5 --purse 5000 --library 9000 --spells Sleep",
        'spell add Gloam --level 3 --description "Unspeakable."',
        "book add Codex --owner Ida --language Greek --spells Knock,Gloam,Sleep",
        "hire Ida scholar",
    )


def all_that_ida_sees(game):
    lines = ["books", "show Ida", "spells Gloam", "log --all", "export spells"]
    lines += ["print grimoire Ida", "print handout Codex"]
    return b" ".join(json.encode(game(f"{line} --as Ida")) for line in lines).decode()


def test_an_unreadable_book_shows_only_its_language_and_size(game):
    assert game("book show Codex --as Ida").text == "Codex (in Greek)\n  3 spells in Greek, unread: pages 1 to 3"
    assert "Gloam" not in all_that_ida_sees(game)
    assert "Containing 3 spells, written in Greek" in (handout := game("print handout Codex").text)
    assert "Knock" not in handout
    assert "No spell is called" in game.refused("print cards Ida --spells Gloam --as Ida")


@pytest.mark.parametrize("act", ["study Ida {}", "research Ida {} --supplies 90", "transcribe Ida {} --scholar"])
def test_a_guess_at_what_it_holds_gets_the_same_answer_right_or_wrong(game, act):
    right, wrong = (game.refused(f"{act.format(spell)} --from Codex --as Ida") for spell in ("Knock", "Haste"))
    assert right == wrong.replace("Haste", "Knock")


@pytest.mark.parametrize("order", ["2 --as Ida", "page 2 --as Ida", '"page 2" --as Ida', "Gloam"])
def test_a_page_is_translated_by_its_number_and_is_known_only_then(game, order):
    game(f"transcribe Ida {order} --from Codex --scholar --translate")
    game("interrupt Ida --scholar --as Ida", 'resume Ida --scholar --spell "page 2 of Codex" --as Ida')
    assert "translation of page 2 of Codex" in game("show Ida --as Ida").text
    assert "Gloam" not in all_that_ida_sees(game)
    assert "Gloam is copied" in game("wait 4w").text
    assert "Gloam (3rd): unstudied\n  2 spells in Greek, unread: pages 1 and 3" in game("book show Codex --as Ida").text


def test_an_untranslated_copy_is_as_strange_as_its_source(game):
    assert game.result("transcribe Ida --all --from Codex --scholar --as Ida")["spells"] == [
        f"page {number} of Codex" for number in (1, 2, 3)
    ]
    game("wait 4w")
    assert "Gloam" not in all_that_ida_sees(game)
    assert "2 spells in Greek, unread: pages 2 and 3" in game('book show "Ida\'s spellbook" --as Ida').text
    assert game.result("memorise Ida Sleep")["outcome"] == "memorised"


def test_the_odds_of_copying_an_unread_page_do_not_tell_its_level(game):
    one, other = (game(f"odds transcribe Ida {page} --from Codex --scholar --as Ida") for page in (1, 2))
    assert one == other
    assert "3 pages, and so no page 4" in game.refused("transcribe Ida 4 --from Codex --scholar")


def test_the_referee_can_tell_what_it_holds(game):
    assert "--contents" in game("reveal Codex --to Ida").text
    assert "Gloam" not in all_that_ida_sees(game)
    game("reveal Codex --to Ida --contents")
    assert "Unspeakable" in game("spell show Gloam --as Ida").text
    assert "cannot read" in game.refused("study Ida Gloam --from Codex --as Ida")


@pytest.mark.parametrize(
    "act", ["study Ida Knock", "study Ida Haste", "research Ida Knock --supplies 90", "transcribe Ida 1"]
)
def test_a_players_reading_aid_is_put_to_the_referee(game, act):
    assert game.result(f"{act} --from Codex --aid-hours 2 --as Ida") == {"outcome": "awaits-referee"}
    assert "Gloam" not in all_that_ida_sees(game)


def test_an_aid_that_the_referee_vouches_for_opens_the_book_and_is_asked_for_again(game):
    game("study Ida Knock --from Codex --aid-hours 2 --as Ida")
    assert game.result("answer 1 yes --roll save=20")["outcome"] == "learnt"
    assert "Gloam (3rd)" in game("book show Codex --as Ida").text
    assert game.result("memorise Ida Knock --aid-hours 2 --as Ida") == {"outcome": "awaits-referee"}


def test_a_player_asks_to_leaf_through_with_magic(game):
    assert game.result("book read Ida Codex --as Ida") == {"outcome": "awaits-referee"}
    assert "Codex holds: Knock, Gloam and Sleep" in game("answer 1 yes").text
    assert "already knows" in game.refused("book read Ida Codex --as Ida")


def test_a_handout_can_be_made_for_the_one_who_reads_the_language(game):
    game("character add Pia --class fighter --languages Greek")
    assert "Knock" not in game("print handout Codex").text
    assert "Knock" in game("print handout Codex --for Pia").text


def test_a_fighter_sees_the_printed_levels_unless_he_may_work_rituals(game):
    game("character add Jost --class fighter", "book add Folio --owner Jost --spells Knock")
    assert "Knock (2nd)" in game("books --as Jost").text
    game("set libellus.lay-rituals on")
    assert "Knock (4th)" in game("books --as Jost").text


@pytest.mark.parametrize("loss", ['give "Ida\'s spellbook" --to Jost --stolen', 'remove book "Ida\'s spellbook"'])
def test_research_is_not_written_in_a_looted_book(game, loss):
    game("character add Jost --class fighter", "book add Loot --owner Ida --spells Light")
    game("research Ida Shield --supplies 900", loss)
    assert "Begin a new one?" in game("wait 4w").text
    assert [page["spell"] for page in game.result("book show Loot")["pages"]] == ["Light"]
    game("answer 1 yes", "memorise Ida Shield")


def test_the_referee_can_make_a_found_book_her_own(game):
    game("book add Loot --owner Ida --spells Light", 'give "Ida\'s spellbook"', "level-up Ida")
    assert "is now written in Loot" in game("book set Loot --author Ida").text
    assert game.result("inbox")["rulings"] == []


def test_any_readable_copy_serves_a_maleficar_whose_book_has_burnt(game):
    game("character add Mor --class magic-user --level 9 --magic maleficar --spells Knock", "give Codex --to Mor")
    game('remove book "Mor\'s spellbook"')
    assert "needs a book" in game.refused("cast Mor Knock")
    game("book add Spare --owner Mor --spells Knock --faulty Knock")
    assert game.result("cast Mor Knock")["outcome"] == "cast"


@pytest.mark.parametrize("asking", ["odds resume Ida --supplies 20", "advise resume Ida"])
@pytest.mark.parametrize("days", [1, 5])
def test_resuming_research_from_a_page_gives_the_time_left_and_no_verdict_on_the_page(game, asking, days):
    game("book add Folio --owner Ida --spells Light --faulty Light", "dismiss Ida scholar")
    game(f"research Ida Light --from Folio --supplies {20 * days} --roll time=6", "wait 1w")
    assert "faulty" not in json.encode(game(f"{asking} --as Ida")).decode()
    left = game.result("odds resume Ida --supplies 20 --as Ida")["spreads"]["days"]
    assert list(left) == [str(each) for each in range(2, 8 - days)]
