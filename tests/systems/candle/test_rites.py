"""Book and Candle. Wick has slots 3/3/2/1 and saves on 12, so a second-level spell is neither lowest nor highest."""

import pytest


@pytest.fixture(autouse=True)
def _wizard(game):
    game(
        "character add Wick --class magic-user --magic candle --level 7 --hp 20 --purse 100"
        " --gear athame,boline,staff,focus --spells Light,Levitate,Knock,Haste,Confusion,Bless",
        "character add Tib --class magic-user --level 3 --hp 20",
        "character add Peer --class magic-user --level 4 --hp 20",
        "character add Elder --class magic-user --level 7 --hp 20",
        "character add Pike --class fighter --level 9",
        "stars neutral",
    )


def rite(game, line, save=20):
    return game.result(f"prepare Wick {line} --roll save={save}")


def ready(game):
    return game.sheet("Wick")["prepared"]


def test_the_two_worked_examples(game):
    game("character set Wick --level 3 --int 16 --spells Invisibility")
    first = "Levitate --book --with athame --candles 1 --salt"
    assert game.result(f"odds prepare Wick {first}")["outcomes"] == {
        "prepared": "7/10",
        "failed": "1/5",
        "backlash": "1/10",
    }
    reply = game(f"prepare Wick {first} --roll save=7")
    assert reply.result == {"outcome": "prepared", "modifier": 7, "minutes": 20, "fleeting": False}
    assert reply.text == (
        "Wick's rite for Levitate succeeds (candles +1, book +4, athame +1, salt +2, highest level -2, INT +1). "
        "d20 7 + 7 = 14 against 14: prepared, 20 minutes."
    )
    game("cast Wick Levitate")
    second = rite(game, "Invisibility --with athame --quiet", 18)
    assert second == {"outcome": "prepared", "modifier": -4, "minutes": 24, "fleeting": True}


@pytest.mark.parametrize(
    ("line", "modifier", "minutes"),
    [
        ("Levitate", 0, 20),
        ("Haste", 0, 30),
        ("Light", 2, 10),
        ("Confusion", -2, 40),
        ("Bless", 0, 20),
        ("Levitate --candles 3", 3, 20),
        ("Levitate --candles 40", 40, 57),
        ("Levitate --book", 4, 20),
        ("Levitate --with athame,athame", 1, 20),
        ("Levitate --with boline", 1, 20),
        ("Levitate --with staff", 1, 20),
        ("Levitate --with focus", 2, 20),
        ("Levitate --salt", 2, 20),
        ("Levitate --incense", 1, 20),
        ("Haste --quiet", -2, 36),
        ("Levitate --apprentice Tib", 1, 20),
        ("Levitate --apprentice Elder", 1, 20),
        ("Levitate --fellows Peer", 2, 22),
        ("Levitate --fellows Tib", 0, 22),
        ("Levitate --fellows Pike", 0, 22),
        ("Levitate --fellows Peer,Elder", 2, 24),
        ("Levitate --salt --apprentice Tib --fellows Peer", 5, 22),
        ("Levitate --salt --apprentice Tib --fellows Peer,Elder,Pike", 5, 28),
        ("Haste --holy-ground 0", -4, 30),
        ("Haste --holy-ground 90", -4, 30),
        ("Haste --holy-ground 91", 0, 30),
        ("Haste --foe 90", -1, 30),
        ("Haste --foe 91", 0, 30),
        ("Haste --magical-foe 300", -3, 30),
        ("Haste --magical-foe 301", 0, 30),
        ("Haste --holy-ground 5 --foe 5 --magical-foe 5", -8, 30),
        ("Levitate --modifier=-3", -3, 20),
    ],
)
def test_each_modifier_and_its_minutes(game, line, modifier, minutes):
    result = rite(game, line)
    assert (result["modifier"], result["minutes"]) == (modifier, minutes)


@pytest.mark.parametrize(("score", "modifier"), [(3, 0), (14, 0), (15, 1), (17, 1), (18, 2), (20, 2)])
def test_intelligence_counts_by_the_systems_own_bands(game, score, modifier):
    game(f"character set Wick --int {score}")
    assert rite(game, "Levitate")["modifier"] == modifier


@pytest.mark.parametrize(
    ("level", "fellow", "modifier"), [(8, "Peer", 2), (8, "Tib", 0), (9, "Peer", 0), (6, "Tib", 2)]
)
def test_a_fellow_counts_from_exactly_half_the_level(game, level, fellow, modifier):
    game(f"character set Wick --level {level}")
    assert rite(game, f"Levitate --fellows {fellow}")["modifier"] == modifier


def test_the_sheet_says_whether_the_stars_are_still_to_be_read(game):
    steps = ("wait 1h", "wait 1d", "set candle.stars off")
    assert [game(step) and game.campaign.sheet("Wick").magic.stars_unread for step in steps] == [False, True, False]


def test_lowest_and_highest_level_can_both_apply(game):
    game("character set Wick --level 2")
    assert "(lowest level +2, highest level -2)" in game("prepare Wick Light").text


@pytest.mark.parametrize(("face", "modifier"), [(1, -2), (2, 0), (11, 0), (12, 2)])
def test_one_open_d12_gives_everyone_the_days_stars(game, face, modifier):
    game("wait --until dawn", "character set Peer --magic candle --level 5 --spells Knock")
    assert rite(game, f"Levitate --roll stars={face} --as Wick")["modifier"] == modifier
    again = game("prepare Peer Knock --roll save=20")
    assert (again.result["modifier"], [roll.name for roll in again.rolls]) == (modifier, ["save"])


def test_a_forecast_is_rolled_once_and_only_the_referee_decrees(game):
    game("wait --until dawn")
    assert game.result("stars --roll stars=12 --as Wick") == {"stars": "good", "forecast": ["good"]}
    assert game.result("stars --roll stars=1")["stars"] == "good"
    assert "referee" in game.refused("stars ill --as Wick")


def test_the_stars_can_be_left_out(game):
    game("stars good", "set candle.stars off")
    assert rite(game, "Levitate")["modifier"] == 0
    assert "candle.stars" in game.refused("stars")


def test_no_natural_settles_a_rite(game):
    assert rite(game, "Levitate --candles 11", 1)["outcome"] == "prepared"
    assert rite(game, "Knock --modifier=-9", 20)["outcome"] == "failed"
    assert "cannot fail" in game("odds prepare Wick Levitate --candles 11").text


def test_candles_can_be_capped(game):
    game("set candle.max-candles 5")
    assert "5 candles" in game.refused("prepare Wick Levitate --candles 6")
    assert rite(game, "Levitate --candles 5")["modifier"] == 5


def test_incense_is_paid_for_and_stock_is_counted_only_once_set(game):
    rite(game, "Haste --incense --candles 9 --salt")
    assert game.sheet("Wick")["purse"] == 70
    game("stock Wick --candles 4 --salt 1")
    rite(game, "Light --candles 3 --salt")
    assert "stock of candles is 1" in game.refused("prepare Wick Light --candles 2")
    assert "stock of salt is 0" in game.refused("prepare Wick Light --salt")
    game("stock Wick --uncounted")
    assert rite(game, "Light --candles 2 --salt")["modifier"] == 6


def test_the_book_bonus_needs_a_learnt_page_but_the_spell_is_never_forgotten(game):
    game('give "Wick\'s spellbook"', "book add Folio --owner Wick --spells Levitate,Web")
    assert "holds no book" in game.refused("prepare Wick Levitate --book")
    assert "has not learnt Web" in game.refused("prepare Wick Web")
    assert rite(game, "Levitate")["outcome"] == "prepared"


def test_nothing_is_prepared_above_the_highest_slot_or_without_a_voice(game):
    game("character set Wick --level 6")
    assert "4th-level slot" in game.refused("prepare Wick Confusion")
    game("character set Wick --conditions gagged")
    assert "gagged" in game.refused("prepare Wick Light --quiet")


def test_a_slot_must_be_of_exactly_the_spells_level(game):
    assert [rite(game, "Haste")["fleeting"] for _ in range(3)] == [False, False, True]
    assert [slots["free"] for slots in game.sheet("Wick")["magic"]["slots"]] == [3, 3, 0, 1]


def test_dropping_frees_a_slot_and_casting_does_not(game):
    rite(game, "Confusion")
    game("drop Wick Confusion")
    assert rite(game, "Confusion")["fleeting"] is False
    game("cast Wick Confusion")
    assert rite(game, "Confusion")["fleeting"] is True


def test_the_penalty_counts_castings_fleeting_or_not_and_ends_at_dawn(game):
    modifiers = []
    for _ in range(3):
        modifiers.append(rite(game, "Haste --fleeting")["modifier"])
        game("cast Wick Haste")
    assert modifiers == [0, 0, -3]
    game("wait --until dawn", "stars neutral")
    assert rite(game, "Haste")["modifier"] == 0


def test_a_casting_counts_against_the_level_at_which_it_was_prepared(game):
    rite(game, "Confusion")
    game("spell set Confusion --level 3", "cast Wick Confusion", "spell set Confusion --level 4")
    assert rite(game, "Confusion")["modifier"] == -6


def test_a_spell_kept_overnight_fills_a_slot_of_the_new_day(game):
    rite(game, "Confusion")
    game("wait 3d", "stars neutral", "cast Wick Confusion")
    assert rite(game, "Confusion") == {"outcome": "prepared", "modifier": -6, "minutes": 40, "fleeting": True}


def test_a_fleeting_spell_lasts_a_turn_a_level_to_the_last_minute(game):
    rite(game, "Levitate --fleeting")
    game("wait 70m")
    assert ready(game) == ["Levitate"]
    assert game.kinds("wait 1m") == ["spell-lost", "time"]


@pytest.mark.parametrize("other_magic", ["cast Wick Light", "use Wick Phial"])
def test_other_magic_spoils_only_fleeting_spells(game, other_magic):
    game("item add Phial --form potion --spell Fly --owner Wick")
    for line in ("Light", "Knock", "Levitate --fleeting"):
        rite(game, line)
    assert "spell-lost" in game.kinds(other_magic)
    assert set(ready(game)) - {"Light"} == {"Knock"}


def test_of_two_copies_the_fleeting_one_is_cast_first(game):
    rite(game, "Knock")
    rite(game, "Knock --fleeting")
    assert game.kinds("cast Wick Knock") == ["cast"]
    game("wait 1w")
    assert ready(game) == ["Knock"]


def test_a_failure_locks_only_that_spell_until_dawn(game):
    assert rite(game, "Levitate", 11)["outcome"] == "failed"
    assert rite(game, "Knock", 12)["outcome"] == "prepared"
    game("wait 23h", "wait 19m")
    assert "before dawn" in game.refused("prepare Wick Levitate")
    game("wait 1m")
    assert rite(game, "Levitate")["outcome"] == "prepared"


def test_a_rite_across_dawn_belongs_to_the_day_it_began_in(game):
    game("stars good", "wait 23h", "wait 50m")
    assert rite(game, "Levitate", 9) == {"outcome": "failed", "modifier": 2, "minutes": 20, "fleeting": False}
    assert rite(game, "Levitate --roll stars=1")["modifier"] == -2


def test_a_broken_off_rite_wastes_its_trappings_but_rolls_and_locks_nothing(game):
    game("wait --until dawn", "stock Wick --candles 9")
    assert game("prepare Wick Levitate --candles 4 --incense --interrupted").rolls == []
    sheet = game.sheet("Wick")
    assert (sheet["purse"], sheet["magic"]["stock"], sheet["magic"]["locked"]) == (80, {"candles": 5}, [])
    assert game.result("show")["time"] == "06:21"


@pytest.mark.parametrize(("face", "outcome", "hp"), [(3, "backlash", 14), (4, "failed", 20)])
def test_harm_needs_a_miss_on_a_die_of_the_spells_level_or_less(game, face, outcome, hp):
    assert rite(game, "Haste --roll harm=1,2,3", face)["outcome"] == outcome
    assert game.sheet("Wick")["hp"] == hp


def test_assistants_save_against_the_one_harm_at_minus_two_if_lesser(game):
    rite(game, "Levitate --fellows Peer,Elder --apprentice Tib --roll harm=3,2 --roll assistants=16,15,12", 1)
    assert [game.sheet(name)["hp"] for name in ("Wick", "Tib", "Peer", "Elder")] == [15, 20, 15, 20]


def test_each_device_used_saves_on_the_casters_plain_number(game):
    rite(game, "Levitate --book --with staff,athame --roll devices=11,12", 2)
    assert game.sheet("Wick")["gear"] == ["athame", "boline", "focus"]
    assert len(game.sheet("Wick")["books"]) == 1


def test_the_book_can_be_made_a_device(game):
    game("set candle.book-is-device on")
    rite(game, "Levitate --book --roll devices=11", 2)
    assert game.sheet("Wick")["books"] == []


def test_a_safe_allotment_protects_only_rites_for_a_slot(game):
    game("set candle.safe-allotment on")
    assert rite(game, "Levitate", 1)["outcome"] == "failed"
    assert rite(game, "Knock --fleeting", 1)["outcome"] == "backlash"


def test_a_kit_is_one_word_and_does_without_what_is_lost(game):
    assert "`kit`" in game.refused("prepare Wick Knock --kit")
    game("kit Wick --candles 2 --book --with focus,staff --salt")
    assert rite(game, "Knock --kit")["modifier"] == 11
    game("character set Wick --gear staff", 'give "Wick\'s spellbook"')
    assert rite(game, "Knock --kit --candles 0")["modifier"] == 3


def test_a_rite_overlaps_the_morning_and_occupies_its_assistants(game):
    game("character set Tib --spells Light", "character set Peer --spells Web", "memorise Peer Web")
    rite(game, "Haste --apprentice Tib")
    assert game("memorise Tib Light").text.endswith("done at 07:30.")
    assert game.result("show")["time"] == "08:00"


def test_a_candle_wizard_learns_and_crafts_by_the_libellus(game):
    game("book add Folio --owner Wick --spells Web", "study Wick Web --from Folio --roll save=12")
    assert rite(game, "Web --book")["modifier"] == 4
    game("make talisman Wick Light --name Spark --supplies 100 --roll time=1,1 --force")
    assert game.sheet("Wick")["work"] == "running"


def test_only_magic_users_and_elves_follow_it(game):
    assert "for magic-users" in game.refused("character add Odo --class cleric --magic candle")
    game("character add Fay --class elf --magic candle --spells Light")
    assert game.result("prepare Fay Light --roll save=15")["outcome"] == "prepared"


def test_a_hidden_wizards_rite_leaves_the_stars_unread(new_game):
    game = new_game()
    game("character add Jost --class fighter")
    game("character add Mordecai --class magic-user --magic candle --role hidden --spells Sleep")
    assert "good stars" in game("prepare Mordecai Sleep --roll stars=12").text
    assert "stars" not in game("log --as Jost").text + game("show --as Jost").text
    assert game.result("stars --roll stars=1")["stars"] == "ill"


def test_the_days_of_a_forecast_keep_their_stars(game):
    assert game.result("stars --days 3 --roll stars=1,12 --as Wick")["forecast"] == ["neutral", "ill", "good"]
    again = game("stars --days 4 --roll stars=12")
    assert (again.result["forecast"], len(again.rolls)) == (["neutral", "ill", "good", "good"], 1)
    assert "will be good on 3 March 1632 and 4 March 1632" in game("show --as Tib").text
    assert "(ill stars -2)" in game("wait 1d", "prepare Wick Levitate").text
    assert "(good stars +2)" in game("wait 1d", "prepare Wick Levitate").text
    assert game.result("stars ill --days 2")["forecast"] == ["ill", "good"]
    assert game("wait 9d", "odds stars --days 30").result["outcomes"] == {
        "ill": "1/12",
        "neutral": "5/6",
        "good": "1/12",
    }
    assert "30" in game.refused("stars --days 31")
