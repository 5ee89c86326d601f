"""Learning from a page. Ida saves on 14, with INT +2 and WIS -1."""

import pytest


@pytest.fixture(autouse=True)
def _library(game):
    game(
        "character add Ida --class magic-user --level 5 --int 17 --wis 8 --languages Latin --spells Shield",
        "book add Folio --owner Ida --language Latin --spells Shield,Levitate,Haste,Augury,Confusion",
    )


def study(game, line, face):
    return game.result(f"study {line} --roll save={face}")["outcome"]


@pytest.mark.parametrize(
    ("spell", "needed", "hours"),
    [("Levitate", 12, 2), ("Confusion", 12, 4), ("Augury", 15, 3), ("Shield", 7, 1)],
    ids=["intelligence", "above her slots", "wisdom and a level more", "known from elsewhere"],
)
def test_the_save_and_the_hours(game, spell, needed, hours):
    assert study(game, f"Ida {spell} --from Folio", needed - 1) == "eludes"
    game("undo")
    assert game.result(f"study Ida {spell} --from Folio --roll save={needed}") == {
        "outcome": "learnt",
        "minutes": hours * 60,
    }


def test_a_teacher_gives_five_and_is_occupied_too(game):
    game("character add Magus --class magic-user --level 5 --spells Haste")
    assert study(game, "Ida Haste --from Folio --teacher Magus", 7) == "learnt"
    game("memorise Magus Haste")
    assert game.result("show")["time"] == "12:00"


def test_the_five_counts_once(game):
    game("character add Magus --class magic-user --spells Shield")
    assert study(game, "Ida Shield --from Folio --teacher Magus", 6) == "eludes"


def test_a_teacher_must_know_the_spell_and_have_a_slot_for_it(game):
    game("character add Magus --class magic-user --level 4 --spells Haste")
    assert "cannot teach" in game.refused("study Ida Haste --from Folio --teacher Magus")
    assert "cannot teach" in game.refused("study Ida Levitate --from Folio --teacher Magus")
    assert "someone else" in game.refused("study Ida Shield --from Folio --teacher Ida")


def test_naturals_settle_a_save_in_lotfp_but_not_in_bx(game, new_game):
    game("character set Ida --magic-save 3")
    assert study(game, "Ida Haste --from Folio", 1) == "eludes"
    game("character set Ida --magic-save 30")
    assert study(game, "Ida Levitate --from Folio", 20) == "learnt"

    bx = new_game(base="bx")
    bx("character add Ida --class magic-user --int 17 --magic-save 3", "book add Folio --owner Ida --spells Web,Fly")
    assert study(bx, "Ida Web --from Folio", 1) == "learnt"
    bx("character set Ida --magic-save 30")
    assert study(bx, "Ida Fly --from Folio", 20) == "eludes"


def test_each_reader_has_one_try_at_each_page(game):
    game("book add Quarto --owner Ida --spells Haste", "character add Una --class magic-user --languages Latin")
    study(game, "Ida Haste --from Folio", 2)
    assert "`research`" in game.refused("study Ida Haste --from Folio")
    assert study(game, "Ida Haste --from Quarto", 12) == "learnt"
    game("give Folio --to Una")
    assert study(game, "Una Haste --from Folio", 14) == "learnt"


def test_learning_is_book_by_book(game):
    game("book add Quarto --owner Ida --spells Haste")
    study(game, "Ida Haste --from Quarto", 12)
    game("give Quarto")
    assert "holds no book with a learnt page" in game.refused("memorise Ida Haste")
    game("give Quarto --to Ida")
    assert game.result("memorise Ida Haste")["outcome"] == "memorised"


def test_each_copying_gives_each_page_its_own_chance_of_a_fault(game):
    added = game("book add Copy --spells Web,Fly,Knock --copies 2 --roll fault=11,10,100,50,50,1")
    assert added.result["faulty"] == ["Fly", "Knock"]
    assert game("book add Original --spells Web,Fly").rolls == []


def test_nothing_cures_a_fault_and_the_player_cannot_tell_it_from_a_miss(game):
    game("book set Folio --faulty Shield")
    faulty = game("study Ida Shield --from Folio --roll save=20")
    game("undo", "undo")
    missed = game("study Ida Shield --from Folio --roll save=2")
    assert faulty.result == missed.result == {"outcome": "eludes", "minutes": 60}
    assert [e for e in faulty.events if not e.secret] == [e for e in missed.events if not e.secret]
    assert "saved, but the page is faulty" in faulty.text


def test_a_player_neither_sees_nor_types_the_save(game):
    assert "secret" in game.refused("study Ida Haste --from Folio --roll save=20 --as Ida")
    assert game("study Ida Haste --from Folio --as Ida").rolls == []


def test_a_reading_aid_must_last_an_hour_a_level(game):
    game("character set Ida --languages none")
    assert "Latin" in game.refused("study Ida Haste --from Folio")
    assert "3 hours" in game.refused("study Ida Augury --from Folio --aid-hours 2")
    assert study(game, "Ida Haste --from Folio --aid-hours 3", 12) == "learnt"


def test_a_lock_is_opened_by_the_referee_for_one_reader(game):
    game("character add Una --class magic-user", 'book add Cipher --owner Ida --spells Web --lock "mirror writing"')
    assert "mirror writing" in game.refused("study Ida Web --from Cipher")
    game("book open Cipher")
    assert study(game, "Ida Web --from Cipher", 12) == "learnt"
    game("give Cipher --to Una")
    assert "`book open`" in game.refused("study Una Web --from Cipher")


def test_an_otherworldly_tome_is_outside_the_rules(game):
    game("book add Slab --owner Ida --spells Web --otherworldly")
    for line in ("study Ida Web", "research Ida Web --supplies 50", "transcribe Ida Web"):
        assert "outside these rules" in game.refused(f"{line} --from Slab")


def test_the_book_must_be_in_hand_and_have_the_page(game):
    assert "no page of Web" in game.refused("study Ida Web --from Folio")
    game("give Folio")
    assert "does not hold" in game.refused("study Ida Haste --from Folio")


def test_a_whole_book_is_studied_in_its_order_without_the_pages_already_tried(game):
    study(game, "Ida Haste --from Folio", 1)
    reply = game("study Ida --all --from Folio --roll save=20,1,20,20")
    assert reply.result == {
        "outcome": "mixed",
        "minutes": (1 + 2 + 3 + 4) * 60,
        "learnt": ["Shield", "Augury", "Confusion"],
        "eludes": ["Levitate"],
    }
    assert "no page of Folio left to study" in game.refused("study Ida --all --from Folio")


@pytest.mark.parametrize("words", ["", "--all", "Haste --all --from Folio", "--from Folio"])
def test_a_study_needs_a_spell_or_else_a_whole_book(game, words):
    assert "takes a spell, or else --all" in game.refused(f"study Ida {words}")


def test_the_odds_of_a_whole_book_are_those_of_its_pages_together(game):
    game("book add Leaflet --owner Ida --spells Web,Fly")
    outcomes = game.result("odds study Ida --all --from Leaflet --as Ida")["outcomes"]
    assert outcomes == {"learnt": "81/400", "mixed": "99/200", "eludes": "121/400"}


def test_a_reading_aid_serves_for_as_much_of_a_book_as_it_lasts(game):
    game("book add Scroll --owner Ida --language Greek --spells Web,Fly,Sleep")
    assert game.refused("study Ida --all --from Scroll --as Ida") == "Ida cannot make out 3 pages of Scroll."
    reply = game("study Ida --all --from Scroll --aid-hours 3 --roll save=20,20")
    assert reply.result["learnt"] == ["Web", "Sleep"]
    assert "must last 5 hours for Fly" in reply.text


def test_a_long_book_waits_for_the_referee_or_can_be_queued(game):
    assert game.result("study Ida --all --from Folio --as Ida")["outcome"] == "awaits-referee"
    game("answer 1 no", "order study Ida --all --from Folio --as Ida", "orders approve Ida")
    assert game.result("wait --until Ida --roll save=20,20,20,20,1")["minutes"] == 13 * 60
    assert set(game.sheet("Ida")["known"]) == {"Shield", "Levitate", "Haste", "Augury"}


def test_a_study_leads_with_its_result(game):
    passed, failed = game("study Ida Levitate --roll save=20"), game("study Ida Haste --roll save=1")
    assert passed.text.startswith("Ida learns Levitate from Folio, after 2 hours of study.\n")
    assert failed.text.startswith("Ida fails to learn Haste from Folio, after 3 hours of study. It must be researched")


def test_the_odds_of_a_whole_book_say_which_page_is_faulty(game):
    game("book add Quarto --owner Ida --spells Web,Knock --faulty Web")
    lines = game("odds study Ida --all --from Quarto").text.splitlines()
    assert [line.partition(":")[0] for line in lines if "The page is faulty." in line] == ["Web"]


def test_the_odds_are_in_plain_words_and_keep_their_keys(game):
    odds = game("odds study Ida --all --from Folio")
    assert list(odds.result["outcomes"]) == ["learnt", "mixed", "eludes"]
    assert "some learnt" in odds.text
    assert "not learnt" in odds.text
    assert "eludes" not in odds.text
    game("book add Codex --owner Ida --spells Web --faulty Web")
    assert "Certain: not learnt." in game("odds study Ida Web").text
