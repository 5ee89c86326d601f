"""The Maleficar. Mor is 4th level and Haste is 3rd, so the variance is Mor's dice less the opposing ones, plus 1."""

import pytest

from boline.dice.notation import Row
from boline.game.tables import RollTable
from boline.plugin.commands import Action
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.systems.maleficar.study import demands_of

RULES = MaleficarRules()


@pytest.fixture(autouse=True)
def _maleficar(game):
    game("character add Mor --class magic-user --magic maleficar --level 4 --hp 10 --purse 2000 --spells Light,Knock")


def learn(game, own, opposing, plan="", rolls="", spell="Haste"):
    game(f"learn Mor {spell} {plan}")
    ended = game(f"wait --until next --roll own={own} --roll opposing={opposing} {rolls}")
    assert ended.left_over == {}
    return game.result(f"show Mor --spell {spell}")


def cast(game, line, cataclysm=20):
    game(f"character set Mor --cataclysm {cataclysm}")
    return game(f"cast Mor {line}")


@pytest.mark.parametrize(
    ("band", "lowest", "highest"),
    [
        ("spontaneous", 13, 40),
        ("half-cost", 10, 12),
        ("memory", 7, 9),
        ("book", 0, 6),
        ("demands", -6, -1),
        ("complication", -9, -7),
        ("failure", -12, -10),
        ("zone", -40, -13),
    ],
)
def test_the_edges_of_each_band(band, lowest, highest):
    assert RULES.variances.read(lowest) == RULES.variances.read(highest) == band


@pytest.mark.parametrize(("tie", "band"), [("learner", "book"), ("void", "demands")])
def test_a_tie_goes_to_the_learner_or_to_the_void_and_is_the_one_shot_either_way(game, tie, band):
    game(f"set maleficar.tie {tie}")
    card = learn(game, "2,3,6", "4,4,4")
    assert (card["variance"], card["band"]) == (0, band)
    assert "already knows" in game.refused("learn Mor Haste")


@pytest.mark.parametrize(
    ("dice", "per_kind", "per_die"),
    [
        ((3, 4, 5), (0, 1, 1), (0, 2, 1)),
        ((3, 3, 4), (0, 2, 0), (0, 3, 0)),
        ((1, 2, 6), (2, 0, 1), (3, 0, 1)),
        ((1, 1, 2), (2, 0, 0), (4, 0, 0)),
        ((2, 2, 2), (6, 0, 0), (6, 0, 0)),
        ((1, 1, 2, 2), (4, 0, 0), (6, 0, 0)),
        ((5, 6, 6, 6), (0, 0, 3), (0, 0, 4)),
    ],
)
def test_demands_as_drain_components_and_rituals(dice, per_kind, per_die):
    assert demands_of(RULES, dice) == per_kind
    assert demands_of(MaleficarRules(demands="per-die"), dice) == per_die


@pytest.mark.parametrize(
    ("table", "lowest", "highest"),
    [("side-effect", 14, 24), ("insanity", 11, 13), ("transmutation", 8, 10), ("body-horror", 3, 7)],
)
def test_the_edges_of_each_complication(table, lowest, highest):
    assert RULES.complications.read(lowest) == RULES.complications.read(highest) == table


@pytest.mark.parametrize(("switch", "drain"), [("per-kind", 2), ("per-die", 3)])
def test_the_demands_switch(game, switch, drain):
    game(f"set maleficar.demands {switch}")
    assert learn(game, "1,2,5", "4,4,4")["cost"] == 3 + drain


@pytest.mark.parametrize(
    ("plan", "own", "opposing", "rolls", "variance"),
    [
        ("--weeks 1", "3,5,6", "2,2,2", "--roll study=2,6,1", 6 - 6 + 1),
        ("--weeks 7", "1,2,6", "2,2,2", "--roll study=5,1,4", 15 - 6 + 1),
        ("--spend single", "1,2,3", "3,4,4", "--roll money=2,1", 7 - 11 + 1),
        ("--spend single", "1,2,3", "4,4,4", "--roll money=3,1,2", 8 - 12 + 1),
        ("--spend single", "4,4,4", "1,2,2", "", 12 - 5 + 1),
        ("--spend double", "4,5,6", "1,2,2", "", 15 - 5 + 1),
        ("--spend double", "4,4,4", "1,2,2", "--roll extra=2", 14 - 5 + 1),
        ("--spend double", "1,4,6", "2,3,3", "--roll money=6 --roll extra=1", 17 - 8 + 1),
        ("--inducted", "3,3,3", "2,4,6", "--roll induction=5,1,3", 9 - 6 + 1),
        ("--spend single --inducted", "2,6,6", "3,3,3", "--roll money=5 --roll induction=1,1,1", 17 - 3 + 1),
    ],
)
def test_each_aid(game, plan, own, opposing, rolls, variance):
    assert learn(game, own, opposing, plan, rolls)["variance"] == variance


def test_the_working_shows_the_dice_before_and_after_the_aids(game):
    game("book add Skull --owner Mor --spells Haste", "learn Mor Haste --weeks 3 --spend double --inducted")
    rolls = "own=6,1,4 opposing=5,2,3 study=4 money=3 extra=2 induction=4,1"
    text = game("wait 3w " + " ".join(f"--roll {roll}" for roll in rolls.split())).text
    assert "Own dice 1, 4, 6; re-rolled for the weeks: 4; re-rolled for the money: 3; extra die: 2;" in text
    assert "; leaving 2, 3, 4, 4." in text
    assert "Opposing dice 2, 3, 5; the copy removes the 5; re-rolled for the induction: 4, 1; leaving 1, 2." in text
    assert "13 + level 4 against 3 + spell level 3, variance +11 (half-cost)" in text


def test_the_extra_die_counts_for_demands(game):
    game("character set Mor --level 1")
    card = learn(game, "5,5,6", "5,6,6", "--spend double", "--roll extra=2 --roll ritual=7,7,9")
    assert (card["variance"], card["drain"], [each["number"] for each in card["rituals"]]) == (-1, 2, [7, 9])


@pytest.mark.parametrize(
    ("options", "variance"),
    [("", 5), ("--faulty Haste", 5), ("--language Norse", 0), ("--lock runes", 0), ("--otherworldly", 0)],
)
def test_any_readable_page_in_hand_removes_the_highest_opposing_die(game, options, variance):
    game(f"book add Skull --owner Mor --spells Haste {options}")
    assert learn(game, "3,4,4", "3,4,5")["variance"] == variance


def test_the_copy_and_the_level_are_those_of_the_day_of_the_roll(game):
    game("book add Skull --owner Mor --spells Haste", "learn Mor Haste --from Skull", "give Skull", "level-up Mor")
    game("wait 4w --roll own=3,4,4 --roll opposing=3,4,5")
    assert game.result("show Mor --spell Haste")["variance"] == 1


def test_the_referee_can_rule_a_copy_deciphered(game):
    game("book add Skull --owner Mor --spells Haste --language Norse")
    assert "--aid-hours" not in game.refused("learn Mor Haste --from Skull")
    assert learn(game, "3,4,4", "3,4,5", "--from Skull --force")["variance"] == 5


def test_any_level_takes_four_weeks_and_nothing_interrupts(game):
    game("spell add Starfall --level 9 --open")
    assert game.result("learn Mor Starfall")["days"] == 28
    assert "`abandon`" in game.refused("interrupt Mor")
    game("cast Mor Light", "hurt Mor 3", "effect end Light")
    assert game.result("wait --until next")["date"] == "1632-03-29"


def test_money_is_paid_when_committed_and_aids_can_be_added_until_the_roll(game):
    game("learn Mor Haste --spend single", "wait 15d")
    assert game.sheet("Mor")["purse"] == 1700
    assert "already over" in game.refused("aid Mor --weeks 2")
    assert "already spent" in game.refused("aid Mor --spend none")
    game("aid Mor --spend double --weeks 3 --inducted")
    assert game.sheet("Mor")["purse"] == 1400
    ended = game("wait --until next")
    assert (ended.result["date"], "induction" in [roll.name for roll in ended.rolls]) == ("1632-03-22", True)


def test_giving_up_refunds_nothing_but_keeps_the_shot(game):
    game("learn Mor Haste --spend double", "wait 27d", "abandon Mor", "learn Mor Haste")
    assert (game.sheet("Mor")["purse"], game.sheet("Mor")["work"]) == (1400, "running")


def test_studies_run_side_by_side_only_by_the_switch(game):
    game("learn Mor Haste")
    assert "busy" in game.refused("learn Mor Fly")
    game("set maleficar.parallel-study on", "learn Mor Fly")
    assert "already studying" in game.refused("learn Mor Fly")
    assert "say which" in game.refused("aid Mor --inducted")
    game("wait 4w --roll own=6,6,6,4,4,4 --roll opposing=3,3,3,3,3,3")
    assert [game.result(f"show Mor --spell {spell}")["band"] for spell in ("Haste", "Fly")] == ["half-cost", "book"]


@pytest.mark.parametrize(
    ("own", "opposing", "cost", "needs_book", "needs_voice"),
    [
        ("6,6,6", "1,2,3", 2, False, False),
        ("6,6,6", "3,3,3", 2, False, True),
        ("5,5,5", "3,3,3", 3, False, True),
        ("3,3,3", "3,3,3", 3, True, True),
        ("2,2,3", "3,3,3", 7, True, True),
    ],
)
def test_what_each_band_asks_at_a_casting(game, own, opposing, cost, needs_book, needs_voice):
    learn(game, own, opposing)
    reply = cast(game, "Haste")
    assert (reply.result["cost"], game.sheet("Mor")["cataclysm"]) == (cost, 20 - cost)
    assert ("extra round" in reply.text) == needs_book
    for hindrance, stops in (
        ('give "Mor\'s spellbook"', needs_book),
        ("character set Mor --conditions bound", needs_voice),
    ):
        game(hindrance)
        assert ("overruled" in game.kinds("cast Mor Haste --force")) == stops
        game("undo", "undo")


def test_the_referee_is_asked_for_marks_and_for_a_runaway_parts_temper(game):
    learn(game, "6,6,6", "1,1,1")
    assert learn(game, "1,2,4", "5,5,5", spell="Fly")["complication"] == "body-horror"
    inbox = game("inbox").text
    assert "Haste marks Mor for good" in inbox
    assert "attack now, or scheme" in inbox


def test_demands_and_a_side_effect_are_recited_at_every_casting(game):
    game("spell add Starfall --level 9 --open")
    card = learn(game, "4,5,6", "6,6,6", "", "--roll component=2 --roll ritual=18 --roll complication=8", "Starfall")
    assert (card["variance"], card["complication"]) == (-8, "side-effect")
    for _ in range(2):
        text = cast(game, "Starfall").text
        assert all(words in text for words in ("raven", "`cut`", "A bell tolls", "Boline's own table"))


@pytest.mark.parametrize(("face", "hp"), [(5, 10), (6, 4)])
def test_the_opened_belly_closes_unless_the_blade_does_its_worst(game, face, hp):
    game(f"cut Mor --blade 1d6 --roll cut={face}")
    assert game.sheet("Mor")["hp"] == hp


@pytest.mark.parametrize(
    ("faces", "outcome", "asks"),
    [
        ("4,5,5", "works", False),
        ("4,4,5", "works-at-a-price", True),
        ("3,4,4", "works-at-a-price", True),
        ("3,3,4", "fails", False),
        ("2,3,3", "fails", False),
        ("2,2,3", "backlash", True),
    ],
)
def test_overspending_empties_the_pool_and_casts_the_bones(game, faces, outcome, asks):
    reply = cast(game, f"Knock --roll bones={faces}", cataclysm=1)
    assert (reply.result["outcome"], game.sheet("Mor")["cataclysm"]) == (outcome, 0)
    assert ("ruling" in [event.kind for event in reply.events], "Boline's own table" in reply.text) == (asks, True)


def test_the_last_point_is_spent_safely(game):
    assert cast(game, "Knock", cataclysm=2).rolls == []


def test_failures_add_up_and_one_roll_serves_every_cause(game):
    learn(game, "1,2,3", "5,6,6")
    learn(game, "1,1,3", "6,6,6", spell="Web")
    game("book add Skull --owner Mor --spells Fly,Haste")
    assert "already rolled to learn" in game.refused("learn Mor Haste")
    assert "never cast it" in game.refused("cast Mor Haste --from Skull")
    reply = cast(game, "Fly --from Skull --roll bones=6,6,3", cataclysm=0)
    assert (reply.result["outcome"], len(reply.rolls)) == ("fails", 1)
    assert "3d6 6+6+3 = 15, less 5 = 10" in reply.text
    assert cast(game, "Light").result["outcome"] == "cast"


def test_an_unlearnt_spell_is_read_from_a_copy_at_its_usual_cost(game):
    game("book add Skull --owner Mor --spells Fly")
    assert "--from" in game.refused("cast Mor Fly")
    reply = cast(game, "Fly --from Skull --roll bones=6,6,6")
    assert (reply.result["outcome"], reply.result["cost"], "extra round" in reply.text) == ("works", 3, True)
    assert "Fly" not in game.sheet("Mor")["known"]


def test_a_zone_lasts_its_days_and_its_radius_follows_the_level(game):
    assert learn(game, "1,1,2", "6,6,6", rolls="--roll zone=5")["band"] == "zone"
    assert "300 feet" in game("show").text
    assert game.result("wait --until next")["minutes"] == 5 * 24 * 60
    assert game.result("show")["notes"] == []
    assert game.result("cast Mor Light --roll bones=4,4,5")["outcome"] == "fails"


def test_the_briefing_marks_a_zone_only_if_it_is_an_npcs(game):
    learn(game, "1,1,2", "6,6,6", rolls="--roll zone=5")
    assert "\n  Mor's zone" in game("show").text
    assert "\n  [referee] Mor's zone" in game("character set Mor --role hidden", "show").text


def test_a_six_makes_the_zone_last_until_the_referee_ends_it(game):
    learn(game, "1,1,2", "6,6,6", rolls="--roll zone=6")
    game("wait 50y")
    assert "for ever" in game.result("show")["notes"][0]
    game("zone end Mor Haste")
    assert game.result("show")["notes"] == []


def test_the_pool_is_rolled_at_creation_and_once_for_the_day_a_wait_ends_on(game):
    game("character add Zel --class cleric --magic maleficar --level 2 --roll cataclysm=3,4", "retire Mor")
    assert game("wait 23h").rolls == []
    assert game.sheet("Zel")["cataclysm"] == 7
    game("set maleficar.cataclysm 1d6+1")
    assert [roll.faces for roll in game("wait 30d --roll cataclysm=6,2").rolls] == [(6, 2)]
    assert game.sheet("Zel")["cataclysm"] == 10


def test_granted_spells_need_the_book_and_prayers_none(game):
    game("character add Zel --class cleric --magic maleficar --spells Light")
    assert [game.result(f"show Zel --spell {spell}")["band"] for spell in ("Light", "Bless")] == ["book", "memory"]
    assert game.result("show Zel --spell Light")["cost"] == 2


def test_a_spell_learnt_with_no_book_waits_for_one(game):
    game('remove book "Mor\'s spellbook"')
    learn(game, "3,3,3", "3,3,3")
    assert "needs a book" in game.refused("cast Mor Haste")
    game("book add Hide --owner Mor")
    assert cast(game, "Haste").result["outcome"] == "cast"


def test_the_referee_can_set_a_grasp_and_the_bones_owed(game):
    assert "no ritual 21" in game.refused("grasp Mor Haste --band demands --rituals 21")
    game("grasp Mor Haste --band demands --drain 2 --components 20 --rituals 20", "owe Mor 4")
    reply = cast(game, "Haste --roll bones=6,6,5")
    assert (reply.result["cost"], reply.result["outcome"]) == (5, "works-at-a-price")
    assert all(words in reply.text for words in ("A rat", "`bones`"))
    game("grasp Mor Knock --band failure")
    assert "Knock" not in game.sheet("Mor")["known"]


class AddTable(Action, frozen=True):
    usage = "table add"

    def play(self, world):
        world.records.add(RollTable(name="Omens", die="d2", rows=[Row(1, 1, "Crows."), Row(2, 2, "Rain.")]))
        return {}


def test_a_replaced_table_serves_from_now_on_however_short(game):
    learn(game, "3,4,5", "5,5,5", rolls="--roll component=2")
    game.campaign.do(AddTable())
    game("table replace components --with Omens", "table replace bones --with Omens")
    card = learn(game, "3,3,3", "4,4,4", rolls="--roll component=2,1", spell="Fly")
    assert [each["text"] for each in card["components"]] == ["Rain.", "Crows."]
    reply = cast(game, "Haste --roll bones=2", cataclysm=0)
    assert (reply.result["outcome"], "raven" in reply.text, "Boline's own table" in reply.text) == (
        "Rain.",
        True,
        False,
    )
    game("remove table Omens")
    assert game.result("bones Mor --roll bones=6,6,6")["outcome"] == "works"


@pytest.mark.parametrize("table", ["components", "rituals", "side-effect", "insanity", "transmutation", "body-horror"])
def test_each_d20_table_has_twenty_rows_and_the_stand_ins_say_so(game, table):
    shown = game.result(f"table show {table}")
    assert [(row["low"], row["high"]) for row in shown["rows"]] == [(face, face) for face in range(1, 21)]
    assert ("Boline's own" in shown["name"]) == (table not in ("components", "rituals"))


@pytest.mark.parametrize(
    ("options", "left", "variance"), [("", "none", 8), ("--unidentified", "none", 2), ("", "Vellum", 2)]
)
def test_an_identified_scroll_in_hand_is_a_deciphered_copy(game, options, left, variance):
    game(f"item add Vellum --form scroll --spell Haste,Fly --owner Mor {options}", f"depart Mor --leave {left}")
    assert learn(game, "3,3,3", "1,1,6")["variance"] == variance
    assert "Vellum" in game.sheet("Mor")["items"]


def test_a_scroll_can_be_named_as_the_copy(game):
    game("item add Vellum --form scroll --spell Haste --owner Mor")
    assert "not an identified scroll of Fly" in game.refused("learn Mor Fly --from Vellum")
    assert learn(game, "3,3,3", "1,1,6", "--from Vellum")["variance"] == 8


@pytest.mark.parametrize("read", ["cast Mor Haste --from Vellum", "use Mor Vellum"])
@pytest.mark.parametrize(("faces", "outcome", "effects"), [("6,6,5", "works", ["Haste"]), ("4,4,4", "fails", [])])
def test_reading_a_scroll_makes_the_bones_roll_that_is_owed(game, read, faces, outcome, effects):
    game("item add Vellum --form scroll --spell Haste,Haste,Haste --owner Mor", "owe Mor 3")
    assert game("cast Mor Haste --from Vellum --disrupted").rolls == []
    assert game.result(f"odds {read}")["outcomes"]["works"] == "1/54"
    assert game.result(f"{read} --roll bones={faces}")["outcome"] == outcome
    assert game.sheet("Mor")["effects"] == effects
    assert game.result(read)["outcome"] in ("cast", "activated")
