"""What an import shows, what it asks, and what a corrected file corrects."""

import json

import pytest
from exchange.test_importing import spell

from boline.game.choices import names_for
from boline.verbs import ImportTable


def test_a_preview_shows_every_row_and_every_line_left_out(game, line):
    rows = [f"{number}. Omen {number}" for number in range(1, 31)]
    asides = [f"Remark {letter}." for letter in "abcdefghijklmnop"]
    report = game(line("table", "\n".join(["Omens", *rows, "", *asides]), "--preview")).text
    assert all(f"{number}  Omen {number}\n" in report for number in range(1, 31))
    assert all(aside in report for aside in asides)
    assert "rolled with d30" in report


def test_a_preview_shows_every_spell_and_character(game, line):
    rows = "".join(f"Moth {number},Cleric,2,Wing {number},Dust {number}\n" for number in range(30))
    report = game(line("spells", f"Name,Class,Level,Text,Notes\n{rows}", "--preview")).text.replace("[referee] ", "")
    shown = "Moth {0} (cleric level 2, status secret)\n    Description: Wing {0}\n    Private note: Dust {0}\n"
    assert all(shown.format(number) in report for number in range(30))
    report = game(line("party", "Name,Class,Level,HP,Spells\nOdo,MU,3,5/8,Web", "--preview")).text
    assert "Odo (role player, class magic-user, level 3, hp 5, max hp 8" in report
    assert "Spells: Web" in report
    assert "joins" not in report


def test_a_preview_shows_every_level_of_a_class(game, line):
    text = "class,level,magic,breath,paralyze,poison,device,s1,s2\nWitch,1,11,12,13,14,15,10,0"
    [_, level] = game.result(line("base", text, "--preview"))["contents"]
    assert level.endswith("; slots 10")
    assert "breath 12" in level


def test_plain_text_needs_no_word_on_its_encoding(game, line):
    assert game.result(line("table", "Ills\nd2 Ill\n1 Itch\n2 Ague"))["noted"] == []


def test_untitled_rows_replace_a_table_and_leave_one_name_for_it(game):
    for word in ("Itch", "Ague"):
        rows = "\n".join(f"{word} {letter}" for letter in "abcdefghijklmnopqrst")
        game.campaign.do(ImportTable(file=rows.encode(), replace="side-effect"))
        assert game.result("table roll side-effect --roll table=3")["text"] == f"{word} c"
    with game.campaign.reading() as world:
        assert names_for(world, "table").count("side-effect") == 1
    game("table restore side-effect")
    assert "Ague" not in game.result("table roll side-effect --roll table=3")["text"]


def test_a_table_named_after_one_of_bolines_is_offered_once(game, line):
    game(line("table", "1 Itch\n2 Ague", "--name side-effect"))
    with game.campaign.reading() as world:
        assert names_for(world, "table").count("side-effect") == 1


def test_a_replacement_that_is_short_of_rows_is_pointed_out(game, line):
    rows = "\n".join(f"{number}. Itch" for number in range(1, 20))
    assert "d20, and these rows end at 19" in game.refused(line("table", rows, "--replace insanity"))
    assert "d20, and this is a d19" in game(line("table", rows, "--replace insanity --die d19")).text


def test_she_is_told_however_another_die_comes_to_stand_in(game, line):
    game(line("table", "2-7 Itch\n8-12 Ague", "--name Ills"))
    assert "the rules will roll 2d6" in game("table replace insanity --with Ills").text
    assert [game.result(f"table roll insanity --roll table={n},{n}")["text"] for n in (1, 6)] == ["Itch", "Ague"]
    assert "the rules will roll d4" in game(line("table", "1-2 Itch\n3-4 Ague", "--name Ills")).text
    assert "will roll" not in game(line("table", "1-10 Itch\n11-20 Ague", "--name Ills")).text


MERGED = "Class,Level,Name\nCleric,3,Ash Ward\n,,Elm Ward\n,4,Oak Ward\n"


@pytest.mark.parametrize(
    ("options", "elm", "oak"),
    [("--fill-down", {"cleric": 3}, {"cleric": 4}), ("--list mu --level 2", {"magic-user": 2}, {"magic-user": 4})],
)
def test_blanks_that_merged_cells_may_have_left_are_asked_about(game, line, options, elm, oak):
    refusal = game.refused(line("spells", MERGED))
    assert 'Line 3: "Elm Ward" has a blank under the cleric list and level 3' in refusal
    assert "--fill-down" in refusal
    game(line("spells", MERGED, options))
    assert (spell(game, "Elm Ward").levels, spell(game, "Oak Ward").levels) == (elm, oak)


def test_a_known_spells_blanks_need_no_question(game, line):
    game(line("spells", "Class,Level,Name\nCleric,3,Ash Ward\n,,Sleep\n"))
    assert spell(game, "Sleep").levels == {"magic-user": 1}


def test_all_the_tables_of_a_file(game, line):
    text = "Pets\n1. Goat\n2. Eel\n\nIlls\n1. Itch\n2. Ague"
    assert "for one table" in game.refused(line("table", text, "--table all --replace insanity"))
    assert game.result(line("table", text, "--table all"))["names"] == ["Pets", "Ills"]
    assert game.result("table roll Ills --roll table=2")["text"] == "Ague"


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("Fireball", "Fire Ball"),
        ("Anti Magic shell", "Anti-Magic Shell"),
        ("Sleep (x2)", "Sleep"),
        ("2x Sleep", "Sleep"),
        ("Light†", "Light"),
        ("Web ×3.", "Web"),
    ],
)
def test_spacing_and_marks_make_no_new_spell(new_game, line, written, known):
    game = new_game(base="bx")
    assert game.result(line("spells", f"Name,Text\n{written},Odd"))["changed"] == [f"{known}: description."]
    game(line("party", f"Name,Class,Level,Spells\nOdo,MU,11,{written}"))
    assert game.sheet("Odo")["known"] == [known]


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("Magic Missle", "Magic Missile"),
        ("Majic Missle", "Magic Missile"),
        ("Sheild", "Shield"),
        ("Slep", "Sleep"),
        ("Sleep (memorised)", "Sleep"),
        ("Plant Growth", "Growth of Plants"),
        ("Floating Disk", "Floating Disc"),
        ("Invisibility 10ft Radius", "Invisibility 10' Radius"),
        ("Moth Lihgt", "Moth Light"),
    ],
)
@pytest.mark.parametrize("kind", ["spells", "party"])
def test_a_near_miss_is_asked_about(new_game, line, kind, written, known):
    game = new_game(base="bx")
    game('spell add "Moth Light" --level 1')
    text = f"Name\n{written}" if kind == "spells" else f"Name,Class,Level,Spells\nOdo,MU,9,{written}"
    assert f'is "{written}" the known spell {known}' in game.refused(line(kind, text))
    for answer, is_new in (("--near known", False), ("--near new", True), (f'--near known --new "{written}"', True)):
        added = game.result(line(kind, text, f"{answer} --preview"))["added"]
        assert any(written in name for name in added) == is_new


def test_spells_that_are_merely_alike_are_new(game, line):
    game('spell add "Call Imp I" --level 1')
    names = ["Call Imp II", "Cure Moderate Wounds", "Wall of Salt", "Wed", "Detect Mould"]
    assert game.result(line("spells", "\n".join(["Name", *names])))["added"] == names


def test_a_reverse_under_another_name_gets_no_twin(new_game, line):
    game = new_game(base="bx")
    assert game.result(line("spells", "Name,Reverse\nBless,Bane: Foes falter."))["added"] == []
    assert spell(game, "Blight").description == "Foes falter."


@pytest.mark.parametrize(
    "text",
    [
        "Name,Level\nSpark,0\nAsh,1",
        "Name,Level\nSpark,Cantrip\nAsh,1st",
        "Name,Level\nSpark,MU 0\nAsh,MU 1",
        "Name,Range\nCantrips,\nSpark,far\nLevel 1,\nAsh,near",
        '[{"name": "Spark", "level": 0}, {"name": "Ash", "level": 1}]',
    ],
)
def test_a_spell_of_level_0_is_skipped_and_reported(game, line, text):
    result = game.result(line("spells", text))
    assert result["added"] == ["Ash"]
    assert any("Spark" in note and "level 0" in note for note in result["skipped"])


@pytest.mark.parametrize("level", ["about 1", "up to 3", "2 or so", "page 4"])
def test_words_round_a_level_are_no_spell_list(game, line, level):
    assert "not a spell list" in game.refused(line("spells", f"Name,Class,Level\nAsh,MU,{level}"))


FIRST = "Name,Class,Level,Description,Page,Reverse\nAsh Ring,MU,2,Keeps out rats.,4,Ash Lure\nElm Gate,MU,1,Opens.,5,"


def test_a_corrected_file_corrects(game, line):
    game(line("spells", FIRST))
    result = game.result(line("spells", "Name,Class,Level,Description,Page,School\nAsh Ring,Cleric,3,-,9,Wards"))
    assert [spell(game, name).levels for name in ("Ash Ring", "Ash Lure")] == [{"cleric": 3}] * 2
    assert spell(game, "Ash Ring").description == "Keeps out rats.\n\nPage: 9\n\nSchool: Wards"
    assert any(note.endswith("still in the campaign: Elm Gate.") for note in result["noted"])


def test_a_second_list_can_be_added_and_the_rulebooks_are_kept(game, line):
    game(line("spells", FIRST))
    game(line("spells", "Name,Class,Level\nAsh Ring,Cleric,3", "--add-lists"))
    assert spell(game, "Ash Ring").levels == {"magic-user": 2, "cleric": 3}
    assert "--off-list" in game(line("spells", "Name,Class,Level\nSleep,Cleric,2")).text
    assert spell(game, "Sleep").levels == {"magic-user": 1, "cleric": 2}
    game(line("spells", "Name,Class,Level\nSleep,MU,1"))
    assert spell(game, "Sleep").levels == {"magic-user": 1}


@pytest.mark.parametrize("heading", ["Money (gp)", "Purse [GP]", "Wealth in gold", "Cash gp", "Coins (gold pieces)"])
def test_a_coin_named_in_a_heading(game, line, heading):
    game(line("party", f"Name,Class,{heading},Money (sp),Library (gp)\nOdo,MU,2,7,10"))
    assert game.sheet("Odo")["purse"] == 107
    assert "library 500 sp" in game(line("party", "Name\nOdo", "--preview")).text


@pytest.mark.parametrize(("name", "cost"), [("GM", 1), ("MO", 1), ("PO", 0), ("SZ", 1), ("ЗМ", 1)])
def test_foundrys_gold_in_other_languages(game, line, name, cost):
    gold = {"name": name, "type": "item", "system": {"treasure": True, "cost": cost, "quantity": {"value": 3}}}
    actor = {"name": "Odo", "type": "character", "system": {"hp": {}, "details": {"class": "Fighter"}}, "items": [gold]}
    game(line("character", json.dumps(actor)))
    assert game.sheet("Odo")["purse"] == 150


@pytest.mark.parametrize("hp", ["5/8", "8-May", "05-Aug", "2026-05-08", "08/05/2026", "⅝", "5 of 8"])
def test_hit_points_that_a_spreadsheet_has_changed(game, line, hp):
    game(line("party", f"Name,Class,HP\nOdo,MU,{hp}"))
    assert (game.sheet("Odo")["hp"], game.sheet("Odo")["max_hp"]) == (5, 8)


@pytest.mark.parametrize(
    "spells",
    ["1st: Sleep, Light; 2nd: Moth", "Level 1 - Sleep / Light\nLevel 2 - Moth", "L1: Sleep x2, Light* L2: Moth (2)"],
)
def test_spells_written_under_their_levels(game, line, spells):
    game(line("party", f'Name,Class,Level,Spells\nOdo,MU,3,"{spells}"'))
    assert (game.sheet("Odo")["known"], spell(game, "Moth").levels) == (["Light", "Sleep", "Moth"], {"magic-user": 2})


@pytest.mark.parametrize("row", ["fighter,0", ",0", "Normal Man,0", "Fighter 0,", "MU,0th"])
def test_a_henchman_of_level_0(game, line, row):
    game(line("party", f"Name,Class,Level\nTom,{row}"))
    assert game.sheet("Tom")["level"] == 0


def test_the_campaigns_own_coins(game, line):
    game("set common.coins.thaler 240", "set common.coin gp")
    game(line("party", 'Name,Class,Purse (thaler)\nOdo,MU,25\nUna,MU,"1 gp, 11 cp"'))
    assert [game.sheet(name)["purse"] for name in ("Odo", "Una")] == [12, 1.02]
    assert 'No coin is called "beans"' in game.refused(line("party", "Name,Class,Purse\nTom,MU,5 beans"))


def test_a_heading_for_another_list_ends_the_one_above(game, line):
    table = "|Name|Level|\n|-|-|\n|{}|1|\n"
    text = f"# Druid spells\n{table.format('Ash Ward')}\n# Witch spells\n{table.format('Elm Ward')}"
    assert '"Elm Ward" has a blank under the druid list' in game.refused(line("spells", text))
    game(line("spells", "Name,List\nYew Ward,Witch"))
    game(line("spells", text))
    assert [spell(game, name).levels for name in ("Ash Ward", "Elm Ward")] == [{"druid": 1}, {"witch": 1}]


@pytest.mark.parametrize(
    "again",
    [
        "Name,Level,Description,GM Notes\nGloam,1,,It drains the caster's soul at dusk.",
        "Name,Level,GM Notes\nGloam,1,Secretly it drains the caster's very soul at dusk!",
        "Name,Level,Description,Page,GM Notes\nGloam,1,,9,It drains the caster's soul at dusk.",
        "Name,Level,Description\nGloam,1,<section class='secret'>It drains the caster's soul at dusk.</section>",
    ],
)
def test_text_that_is_moved_to_the_private_note_is_hidden_from_players(game, line, again):
    game("character add Ada --class magic-user")
    game(line("spells", "Name,Level,Description\nGloam,1,It drains the caster's soul at dusk.", "--open"))
    assert "soul" in game("spell show Gloam --as Ada").text
    assert "Players no longer see" in game(line("spells", again, "--filename spells.csv")).text
    assert "soul" not in game("spell show Gloam --as Ada").text
    assert "soul" in game.result("spell show Gloam")["note"]


def test_a_new_private_note_leaves_a_description_that_says_something_else(game, line):
    game(line("spells", "Name,Level,Description\nGloam,1,The light fails.\nMurk,1,A fog rises."))
    game(
        line("spells", "Name,Level,Description,GM Notes\nGloam,1,,The duke knows it.\nMurk,1,A fog rises.,A fog rises.")
    )
    descriptions = [game.result(f"spell show {name}")["description"] for name in ("Gloam", "Murk")]
    assert descriptions == ["The light fails.", "A fog rises."]


def test_a_corrected_file_corrects_the_names_that_it_brought(game, line):
    game(line("spells", "Name,Level,Reverse\nFog of Forgeting,2,Clarity\nEeltongue,1,\nmoth light,1,"))
    game('character add Ada --class magic-user --level 3 --spells "Fog of Forgeting"')
    again = "Name,Level\nFog of Forgetting,2\nEel Tongue,1\nMoth Light,1\nMagic Missle,1"
    result = game.result(line("spells", again, "--near known"))
    assert result["changed"][1] == "Eel Tongue: name Eel Tongue (was Eeltongue)."
    assert (result["added"], result["unchanged"]) == ([], ["Magic Missile"])
    assert (spell(game, "moth light").name, spell(game, "Clarity").reverse_of) == ("Moth Light", "Fog of Forgetting")
    assert game.sheet("Ada")["known"] == ["Fog of Forgetting"]
    game("undo")
    assert game.sheet("Ada")["known"] == ["Fog of Forgeting"]


def test_near_misses_are_answered_one_by_one(game, line):
    text = "Name,Text\nMagic Missle,Darts\nSheild,Wards"
    assert "Sheild" in game.refused(line("spells", text, '--known "Magic Missle"'))
    result = game.result(line("spells", text, '--known "Magic Missle" --new Sheild'))
    assert (result["added"], result["changed"]) == (["Sheild"], ["Magic Missile: description."])


def test_the_preview_names_old_values_and_durations_that_are_not_timed(game, line):
    game(line("spells", "Name,Range,Duration\nAsh,10',1 turn\nElm,,1 turn"))
    noted = game.result(line("spells", "Name,Range,Duration\nAsh,,-\nElm,,Until dawn", "--preview"))["noted"]
    assert "Blank in the file, and so left as it was: the range of Ash." in noted
    assert "Durations that are kept as words, and not timed: Elm." in noted


def test_each_list_keeps_its_own_range_and_duration(new_game, line):
    def cards(game, name="Thorn Coat"):
        shown = [game.result(f'show {who} --spell "{name}"') for who in ("Zed", "Pia")]
        return [(card["range"], card["duration"]) for card in shown]

    game, other = new_game(base="bx"), new_game(base="bx")
    for each in (game, other):
        each("character add Zed --class magic-user --level 6", "character add Pia --class cleric --level 6")
    rows = "Name,Class,Level,Range,Duration\nThorn Coat,Cleric,3,0,2 rounds/level\nThorn Coat,MU,2,30',1 turn/level"
    game(line("spells", rows, "--open"))
    assert cards(game) == [("30'", "6 turns"), ("0", "12 rounds")]
    assert game.result(line("spells", rows))["unchanged"] == ["Thorn Coat"]
    other(line("spells", game("export spells").text, "--open"))
    assert cards(other) == cards(game)
    light = cards(game, "Light")
    game(line("spells", "Name,Class,Duration\nLight,Cleric,1 day"))
    assert cards(game, "Light") == [light[0], (light[1][0], "1 day")]
    game('spell set "Thorn Coat" --duration "1 hour"')
    assert [duration for _, duration in cards(game)] == ["1 hour"] * 2


def test_a_characters_spell_of_level_0_takes_no_slot(game, line):
    levels = {"Spark": {"lvl": 0}, "Light": {"spellLevel": {"value": 0}}, "Sleep": {"lvl": 1}}
    items = [{"name": name, "type": "spell", "system": level | {"cast": 1}} for name, level in levels.items()]
    actor = {"name": "Odo", "type": "character", "system": {"hp": {}, "details": {"class": "MU"}}, "items": items}
    assert "level 0" in game.result(line("character", actor))["skipped"][0]
    assert (game.sheet("Odo")["prepared"], game.sheet("Odo")["known"]) == (["Sleep"], ["Light", "Sleep"])
    game(line("party", "Name,Class,Spells\nUna,MU,0: Spark; 1st: Sleep"))
    assert game.sheet("Una")["known"] == ["Sleep"]


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("Sleep and Web", ["Sleep", "Web"]),
        ("Light, Sleep, and Web", ["Light", "Sleep", "Web"]),
        ("Moth & Sleep", ["Moth", "Sleep"]),
        ("Purify Food and Drink and Sleep", ["Purify Food and Drink", "Sleep"]),
        ("Salt and Iron", ["Salt and Iron"]),
    ],
)
def test_and_separates_spells_unless_it_is_part_of_a_name(game, line, written, known):
    game(line("party", f'Name,Class,Level,Spells\nOdo,MU,3,"{written}"'))
    assert sorted(game.sheet("Odo")["known"]) == known


def test_lines_are_chosen_by_the_first_and_the_last(game, line):
    text = "d2 Omens\nA crow\nA bell\nGoodbye"
    assert "--lines takes the first and the last" in game.refused(line("table", text, "--lines 2"))
    assert game.result(line("table", text, "--lines 2-3"))["contents"] == ["d2 Omens, d2", "  1  A crow", "  2  A bell"]


def test_a_reverse_that_the_file_names_moves_with_its_spell(game, line):
    game(line("spells", "Name,Class,Level,Reverse\nAsh Ring,MU,2,Ash Lure"))
    result = game.result(line("spells", "Name,Class,Level,Reverse\nAsh Ring,Cleric,3,Ash Lure"))
    assert (spell(game, "Ash Lure").levels, len(result["changed"]), result["unchanged"]) == ({"cleric": 3}, 2, [])
