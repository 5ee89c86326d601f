"""The import commands, played against a campaign."""

import pytest

from boline.game.choices import names_for
from boline.world.classes import class_table
from boline.world.spells import catalogued

SPELLS = "Name,Class,Level,Range,Description,Reverse\nMoth Light,MU,2nd,30',A pale glow,Moth Dark: A gloom\n"
TABLE = "Ills\n1-3 A cough\n4-6 A limp\n"
PARTY = 'Name,Class,Level,HP,Purse,Spells\nOdo,MU,3,5/8,"2 gp, 5 sp","Sleep, Light, Continual"\nUna,Cleric,1,6,10,\n'
CLASSES = "class,level,magic,breath,paralyze,poison,device,s1,s2\nWitch,1,11,12,13,14,15,2,0\nWitch,2,9,9,9,9,9,2,1\n"
ACTOR = {
    "name": "Odo",
    "type": "character",
    "system": {
        "hp": {"value": 4, "max": 7},
        "details": {"class": "Magic-User", "level": 3},
        "scores": {"int": {"value": 16}},
        "saves": {"spell": {"value": "12"}, "breath": {"value": 16}},
    },
    "items": [
        {"name": "MU1.12 Sleep", "type": "spell", "system": {"lvl": 4, "cast": 3, "range": "240'"}},
        {"name": "Web", "type": "spell", "system": {"lvl": 2, "cast": -1}},
        {"name": "Moth", "type": "spell", "system": {"lvl": 3, "cast": 1, "class": "Magic-User"}},
        {"name": "[00.10] Silver (sp)", "type": "item", "system": {"quantity": {"value": 340}, "cost": 0.1}},
        {"name": "Oak staff", "type": "weapon", "system": {"cost": 2}},
    ],
}
LICH = {
    "name": "The Lich",
    "type": "monster",
    "system": {"hp": {"hd": "9d8", "max": 40}},
    "items": [{"name": "Sleep", "type": "spell", "system": {"description": "The Lich hums it."}}],
}
EACH_KIND = pytest.mark.parametrize(
    ("kind", "content"),
    [("spells", SPELLS), ("table", TABLE), ("character", ACTOR), ("party", PARTY), ("base", CLASSES)],
    ids=["spells", "table", "character", "party", "base"],
)


def spell(game, name):
    with game.campaign.reading() as world:
        return catalogued(world, name)


def table_of(game, name):
    with game.campaign.reading() as world:
        return class_table(world, name)


@EACH_KIND
def test_an_import_can_be_previewed_repeated_and_undone(game, line, kind, content):
    empty = game.state()
    foreseen = game.result(line(kind, content, "--preview"))
    assert (game.state(), game.campaign.log()) == (empty, [])
    first = game.result(line(kind, content))
    assert first["added"]
    assert first == foreseen | {"preview": False}
    once = game.state()
    again = game.result(line(kind, content))
    assert (again["added"], again["changed"], game.state()) == ([], [], once)
    game("undo", "undo")
    assert game.state() == empty


@EACH_KIND
def test_players_neither_import_nor_hear_of_it(game, line, kind, content):
    game("character add Greta --class fighter")
    assert "referee" in game.refused(line(kind, content, "--as Greta"))
    before = game("log --as Greta").text
    game(line(kind, content))
    assert game("log --as Greta").text == before


def test_a_new_spell_and_its_reverse_are_secret_until_opened(game, line):
    game("character add Greta --class magic-user --spells Sleep")
    result = game.result(line("spells", SPELLS))
    assert (result["read"], result["reverses"]) == (1, 1)
    reverse = spell(game, "Moth Dark")
    assert (reverse.levels, reverse.reverse_of, reverse.description) == ({"magic-user": 2}, "Moth Light", "A gloom")
    assert "No spell" in game.refused('spell show "Moth Light" --as Greta')
    game(line("spells", SPELLS, "--open"))
    assert "A pale glow" in game('spell show "Moth Light" --as Greta').text


def test_known_spells_are_matched_by_name_and_keep_their_levels(game, line):
    text = "Spell,Effect\nContinual Light,a\nPurify Food & Drink,b\nRead Magic,c\n"
    result = game.result(line("spells", text, "--level 5 --list druid"))
    assert (result["added"], len(result["skipped"])) == ([], 1)
    assert (spell(game, "Light, Continual").description, spell(game, "Continual Light").levels) == (
        "a",
        {"magic-user": 2},
    )
    assert spell(game, "Purify Food and Drink").levels == {"cleric": 1}


def test_an_unknown_spell_or_list_is_kept_and_reported(game, line):
    text = "Name,Class,Level\nAsh,,\nElm,Druid,3\nOak,Elf,2\n"
    reply = game(line("spells", text))
    assert [spell(game, name).levels for name in ("Ash", "Elm", "Oak")] == [
        {"magic-user": 1},
        {"druid": 3},
        {"magic-user": 2},
    ]
    assert all(words in reply.text for words in ("so level 1: Ash", "--level", '"druid"'))
    game(line("spells", text, "--level 4"))
    assert spell(game, "Ash").levels == {"magic-user": 4}


def test_a_reverse_changes_level_with_its_spell_in_this_campaign_only(new_game, line):
    game = new_game()
    assert "level 4 (was 3)" in game(line("spells", "Name,Level\nHaste,4")).text
    assert (spell(game, "Slow").levels, spell(new_game(), "Slow").levels) == ({"magic-user": 4}, {"magic-user": 3})


def test_one_spell_on_two_lists_keeps_both_descriptions(game, line):
    game(line("spells", "Name,List,Level,Text\nAsh,MU,1,Grey\nash,Cleric,2,Holy"))
    assert (spell(game, "Ash").levels, spell(game, "Ash").description) == (
        {"magic-user": 1, "cleric": 2},
        "Grey\n\nHoly",
    )


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("spells", "Name,Level\nAsh,1\nElm,1\nAsh,2", "Line 2: Ash is given both level 1 and level 2"),
        ("spells", "Name,Level\nAsh,1\nDispel Magic,5", "--list"),
        ("spells", "Name\n" + "x" * 201, "too long for a name"),
        ("party", "Name,Class,INT\nOdo,MU,12\nUna,MU,40", "Line 3: --int must be from 3 to 25, not 40"),
        ("party", "Name,Class\nOdo,MU\nODO,Cleric", "twice"),
        ("party", "Name,Class,Magic\nOdo,Fighter,candle", "for magic-users"),
        ("party", "Name,Level\nOdo,1", "no class"),
        ("character", PARTY, "--name"),
        ("character", {"attributes": [["INT", 9]], "class": "Elf"}, "--name"),
        ("base", "class,level,s1\nmagic-user,1,4\nwitch,1,1", "no saves"),
    ],
)
def test_one_fault_keeps_everything_out(game, line, kind, content, message):
    assert message in game.refused(line(kind, content))


def test_a_table_is_rolled_on_and_updated_only_by_name(game, line):
    assert game.result(line("table", TABLE)).items() >= {"name": "Ills", "die": "d6", "rows": 2}.items()
    mended = TABLE.replace("limp", "wart")
    assert "--name" in game.refused(line("table", mended))
    game(line("table", mended, "--name ills"))
    assert game.result("table roll Ills --roll table=5")["text"] == "A wart"


def test_a_table_can_replace_one_of_bolines_and_lends_its_die(game, line):
    result = game.result(line("table", "9 or less Woe\n10+ Weal", "--name Fate --replace bones"))
    assert (result["die"], game.result("table roll bones --roll table=1,1,1")["text"]) == ("3d6", "Woe")
    game("table restore bones")
    assert game.result("table roll bones --roll table=1,1,1")["text"] == "backlash"


@pytest.mark.parametrize("what", ["spells", "base", "table Ills"])
def test_what_is_exported_imports_unchanged(game, line, what):
    game(line("spells", SPELLS.replace("A pale", "''=A pale")))
    game(line("base", CLASSES))
    game(line("table", TABLE))
    kind, _, name = what.partition(" ")
    result = game.result(line(kind, game(f"export {what}").text, f"--name {name}" if name else ""))
    assert result["unchanged"]
    assert (result["added"], result["changed"]) == ([], [])


def test_a_d66_takes_two_real_dice(game, line):
    rows = "\n".join(f"{tens}{units} row {tens}{units}" for tens in range(1, 7) for units in range(1, 7))
    game(line("table", rows, "--name Omens"))
    assert game.result("table roll Omens --roll table=2,5")["text"] == "row 25"


@pytest.mark.parametrize(("base", "purse"), [("lotfp", 340), ("bx", 34)])
def test_coins_are_counted_in_the_base_games_own(new_game, line, base, purse):
    game = new_game(base=base)
    game(line("character", ACTOR))
    assert game.sheet("Odo")["purse"] == purse


def test_a_foundry_character(game, line):
    reply = game(line("character", ACTOR))
    sheet = game.sheet("Odo")
    assert (sheet["level"], sheet["hp"], sheet["gear"], sheet["known"]) == (3, 4, ["staff"], ["Sleep", "Web", "Moth"])
    assert sheet["prepared"] == ["Sleep"] * 3
    assert all(words in reply.text for words in ("does not have them ready: Moth", "magic save of 12"))
    assert "breath" not in reply.text
    assert (spell(game, "Sleep").levels, spell(game, "Sleep").range) == ({"magic-user": 1}, "240'")
    assert game.result("cast Odo Sleep")["outcome"] == "cast"


@pytest.mark.parametrize(("magic", "held"), [("candle", ["Sleep"] * 2), ("maleficar", [])])
def test_a_character_arrives_holding_what_her_way_has_room_for(game, line, magic, held):
    assert "does not have them ready" in game(line("character", ACTOR, f"--magic {magic}")).text
    assert game.sheet("Odo")["prepared"] == held


def told_to_players(game):
    own = ("show", "log", "spells", "export spells", "export chronicle", "print cards Greta")
    texts = [game(f"{each} --as Greta").text for each in own] + [game("export chronicle --party").text]
    with game.campaign.reading("Greta") as world:
        return texts, [names_for(world, pick) for pick in ("character", "thing", "spell")]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("character", LICH),
        ("party", [LICH]),
        ("party", "Name,Class,Level,Role,Spells\nThe Lich,MU,9,Villain,Moth"),
        ("party", "Name,Class,Level,Role,Spells\nThe Lich,MU,9,Puppeteer,Moth"),
    ],
)
def test_a_monster_or_villain_arrives_hidden_and_no_player_can_tell(game, line, kind, content):
    game("character add Greta --class magic-user --spells Sleep")
    before = told_to_players(game)
    assert "Hidden from the players: The Lich" in game(line(kind, content)).text
    assert (game.sheet("The Lich")["role"], game.sheet("The Lich")["level"]) == ("hidden", 9)
    assert told_to_players(game) == before


@pytest.mark.parametrize("kind", ["character", "party"])
@pytest.mark.parametrize("role", ["player", "npc", "hidden"])
def test_the_referee_chooses_the_role_and_no_file_changes_it(game, line, kind, role):
    game(line(kind, LICH, f"--role {role}"))
    for said in ("", "player", "npc", "hidden"):
        reply = game(line(kind, f"Name,Role\nThe Lich,{said}"))
        assert game.sheet("The Lich")["role"] == role
        assert ("Roles stay as they were" in reply.text) == (said not in ("", role))


@pytest.mark.parametrize("way_out", ["--role player", "--column notes=Role"])
def test_a_column_of_party_roles_is_reported_with_a_way_out(game, line, way_out):
    text = "Name,Class,Role\nOdo,MU,Scout"
    report = game(line("party", text, "--preview")).text
    assert all(words in report for words in ('"Scout" (Odo)', "--role player", "--column notes="))
    game(line("party", text, way_out))
    assert game.sheet("Odo")["role"] == "player"


def test_a_change_of_role_is_reported(game, line):
    game(line("character", LICH))
    assert "The Lich: role npc (was hidden)." in game.result(line("character", LICH, "--role npc"))["changed"]


def test_notes_on_a_character_are_the_referees_and_add_to_his_own(game, line):
    game(line("party", "Name,Class,GM notes\nOdo,MU,A changeling"))
    actor = ACTOR | {"system": ACTOR["system"] | {"details": {"notes": "<p>A spy</p>"}}}
    game(line("character", actor), line("character", actor))
    assert game.sheet("Odo")["secrets"] == ["A changeling\n\nA spy"]
    seen = "".join(game(f"{each} --as Odo").text for each in ("show Odo", "log", "export sheet", "export chronicle"))
    assert "changeling" not in seen
    assert "spy" not in seen


def test_a_notes_column_is_private(game, line):
    game("character add Greta --class magic-user --spells Sleep")
    before, text = told_to_players(game), "Name,Notes,Twist\nSleep,It ages her,It lies"
    report = game(line("spells", text)).text
    assert all(words in report for words in ('private note: "Notes"', "--column description=", 'columns: "Twist"'))
    assert (spell(game, "Sleep").note, told_to_players(game)) == ("It ages her", before)
    report = game(line("spells", text, "--column description=Notes --column notes=Twist")).text
    assert 'players see: "Notes"' in report
    assert (spell(game, "Sleep").description, spell(game, "Sleep").note) == ("It ages her", "It lies")


@pytest.mark.parametrize("hp", [",", "0,", "0/0,", "0 / 0,", "/,", "0,0", ",0", ",6", "/6,", "6,0"])
def test_hit_points_that_were_never_filled_in_leave_her_able_to_play(game, line, hp):
    game(line("party", f"Name,Class,Spells,HP,Max HP\nOdo,MU,Sleep,{hp}"), "memorise Odo Sleep")
    assert game.sheet("Odo")["hp"] == game.sheet("Odo")["max_hp"] > 1
    assert game.result("cast Odo Sleep")["outcome"] == "cast"


@pytest.mark.parametrize(("hp", "expected"), [("12", (12, 12)), ("3", (3, 8)), ("0/0", (5, 8)), ("0/8", (0, 8))])
def test_hit_points_are_brought_up_to_date(game, line, hp, expected):
    game(line("party", PARTY))
    report = game(line("party", f"Name,HP\nOdo,{hp}")).text
    assert (game.sheet("Odo")["hp"], game.sheet("Odo")["max_hp"]) == expected
    assert ("can do nothing" in report) == (hp == "0/8")


def test_a_party_comes_in_and_is_brought_up_to_date(game, line):
    game(line("party", PARTY, "--magic libellus"))
    odo = game.sheet("Odo")
    assert (odo["hp"], odo["purse"], odo["known"]) == (5, 105, ["Sleep", "Light, Continual"])
    assert game.sheet("Una")["gear"] == ["holy-symbol"]
    result = game.result(line("party", PARTY.replace("MU,3", "MU,4").replace("Sleep", "Web")))
    assert (result["changed"], result["unchanged"]) == (["Odo: level 4 (was 3) and spells."], ["Una"])
    assert {"Sleep", "Web"} <= {*game.sheet("Odo")["known"]}


def test_one_character_is_picked_from_a_party_by_name(game, line):
    assert game.result(line("character", PARTY, "--name una"))["added"] == ["Una"]


def test_an_unknown_class_is_kept_and_put_to_the_referee(new_game, line):
    game = new_game(base="bx")
    assert "ruling" in game.kinds(line("party", "Name,Class,Spells\nUna,Cleric,Balm\nTom,Specialist,"))
    assert (table_of(game, "cleric").spell_list, table_of(game, "specialist").spell_list) == ("cleric", "")
    assert spell(game, "Balm").levels == {"cleric": 1}


def test_an_imported_class_is_played(game, line):
    game(line("base", CLASSES), "character add Ada --class witch --level 2 --spells Sleep,Web")
    assert game.result("memorise Ada Sleep Sleep Web")["minutes"] == 120
    assert table_of(game, "witch").levels[0].saves["breath"] == 12
    assert "ends at level 1" in game.refused(line("base", "\n".join(CLASSES.split("\n")[:2])))


def test_slots_alone_leave_the_rest_of_a_class(game, line):
    before = table_of(game, "magic-user")
    game(line("base", "Level,1st\n1,5", "--class MU"))
    after = table_of(game, "magic-user")
    assert (after.levels[0].slots[0], after.levels[0].saves) == (5, before.levels[0].saves)
    assert (after.levels[1:], after.spell_list) == (before.levels[1:], "magic-user")


def test_a_list_is_taken_off_a_spell_by_hand(game, line):
    game(line("spells", SPELLS), 'spell set "Moth Light" --list cleric --level 3 --off-list Magic-User')
    assert [spell(game, name).levels for name in ("Moth Light", "Moth Dark")] == [{"cleric": 3}] * 2
    assert "no other list" in game.refused('spell set "Moth Light" --off-list cleric')
    assert 'No spell list is called "druid"' in game.refused('spell set "Moth Light" --off-list druid')


@pytest.mark.parametrize("typed", ["**Witch**", "\uff37itch", "_Witch_"])
def test_a_class_name_loses_its_marks_and_its_full_width_letters(game, line, typed):
    assert game.result(line("base", CLASSES.replace("Witch", typed)))["added"] == ["witch"]


def test_read_magic_is_imported_only_for_the_base_games_casters(game, line):
    party = (
        'Name,Class,Level,Magic,Spells\nOdo,MU,1,vancian,"Read Magic, Sleep"\nIda,MU,1,libellus,"Read Magic, Sleep"\n'
    )
    assert len(game.result(line("party", party))["skipped"]) == 1
    assert [("Read Magic" in game.result(f"show {name}")["known"]) for name in ("Odo", "Ida")] == [True, False]
    game(line("spells", "Spell,Effect\nRead Magic,Runes come clear.\n"))
    assert "Runes come clear." in game("spell show 'Read Magic' --as Odo").text
    assert "no Read Magic" in game.refused("spell show 'Read Magic' --as Ida")


def test_the_result_of_importing_a_base_game_names_its_classes(game, line):
    assert "fighter" in game.result(line("base", game("export base").text))["classes"]
