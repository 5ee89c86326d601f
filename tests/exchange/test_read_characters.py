import json
import re

import pytest
from exchange.workbooks import xlsx

from boline.exchange.imports.characters import read_characters
from boline.exchange.reading.source import Source
from boline.verbs import ImportBase
from boline.world import Character
from boline.world.classes import class_table


def character(game, name):
    with game.campaign.reading() as world:
        return world.records.all(Character, name=name)[0]


def numbers(character):
    return character.level, character.intelligence, character.wisdom, character.hp, character.max_hp


def witch(game):
    with game.campaign.reading() as world:
        return class_table(world, "witch")


def roles(brought):
    return [entry["role"] for entry in read_characters(brought)]


def source(content):
    return Source((content if isinstance(content, str) else json.dumps(content)).encode())


@pytest.mark.parametrize("key", ["system", "data"])
def test_a_foundry_actor(game, line, key):
    fields = {
        "hp": {"value": 3, "max": "9"},
        "details": {"class": "Magic User", "level": "4"},
        "scores": {"int": {"value": 17}, "wis": {"value": 0}},
        "saves": {"spell": {"value": "12"}, "death": {"value": 0}},
        "languages": {"value": ["Latin", "Old Norse"]},
    }
    items = [
        {"name": "MU2.03 Moth", "type": "spell", key: {"lvl": 2, "class": "Magic-User", "cast": -1}},
        {"name": "[00.10] Silver (sp)", "type": "item", key: {"quantity": {"value": 40}, "cost": 0.1}},
        {"name": "GP", "type": "item", key: {"quantity": {"value": 2}, "cost": 1}},
        {"name": "Silver dagger", "type": "weapon", key: {"quantity": {"value": 1}, "cost": 30}},
    ]
    result = game.result(line("character", {"name": "Odo", "type": "character", key: fields, "items": items}))
    odo = character(game, "Odo")
    assert (odo.class_name, odo.saves, numbers(odo)) == ("magic-user", {"magic": 12}, (4, 17, 10, 3, 9))
    assert (game.sheet("Odo")["purse"], odo.languages, list(odo.learnt)) == (140, ["Latin", "Old Norse"], ["Moth"])
    assert result["skipped"] == ["Odo's ordinary equipment, which Boline does not track: Silver dagger."]
    assert "magic-user 2" in game("spell show Moth").text


@pytest.mark.parametrize("name", ["Ruby, 500 gp", "Gem; 1,000 gp", "Rope, 50'"])
def test_an_actors_item_is_one_thing_and_its_price_is_not_money(game, line, name):
    items = [{"name": name, "type": "item", "system": {"quantity": {"value": 1}}}]
    actor = {"name": "Odo", "type": "character", "system": {"hp": {}}, "items": items}
    result = game.result(line("character", actor, "--class fighter"))
    assert character(game, "Odo").purse == 0
    assert result["skipped"] == [f"Odo's ordinary equipment, which Boline does not track: {name}."]


def test_a_bad_number_of_starting_spells_names_its_class(game, line):
    assert "cleric's starting spells" in game.refused(line("base", "Class,Level,Starting spells,s1\ncleric,1,many,1"))


def test_a_monster_has_its_hit_dice_for_a_level(game, line):
    game(line("character", {"name": "Hag", "type": "monster", "system": {"hp": {"hd": "5d8+1", "max": 22}}}))
    hag = character(game, "Hag")
    assert (hag.role, numbers(hag), hag.class_name) == ("hidden", (5, 10, 10, 22, 22), "fighter")


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        ({"Role": "PC"}, "player"),
        ({"Role": ""}, ""),
        ({"Type": "Henchman"}, "npc"),
        ({"Role": "Villain"}, "hidden"),
        ({"Role": "NPC (not met yet)"}, "hidden"),
        ({"Role": "NPC", "Hidden": "until May"}, "hidden"),
        ({"Role": "Player", "Hidden": False}, "player"),
        ({"isNPC": True}, "npc"),
        ({"Secret": "x"}, "hidden"),
        ({"Visible": False}, "hidden"),
        ({"Player": "GM"}, "hidden"),
        ({"Player": "Sam", "Status": "Active", "Retainer": "Tom"}, ""),
    ],
)
def test_roles(cells, role):
    row = {"name": "Odo", "class": "MU", **cells}
    sheet = f"{','.join(row)}\n{','.join(map(str, row.values()))}"
    for content in (sheet, [row], {**row, "attr": {"INT": 9}}):
        assert roles(source(content)) == [role]


def test_a_blank_role_is_hidden_where_the_players_are_marked():
    assert roles(source("Name,Role\nOdo,PC\nUna,")) == ["player", "hidden"]
    assert roles(source("Name,Role\nOdo,NPC\nUna,")) == ["npc", ""]


def test_a_villain_stays_hidden_when_the_referee_names_another_class(game, line):
    game(line("character", "Name,Class\nOdo,Villain", "--class fighter"))
    assert game.sheet("Odo")["role"] == "hidden"


def test_a_sheet_named_for_villains_hides_them():
    assert roles(Source(xlsx({"Villains": [["Name"], ["Odo"]]}))) == ["hidden"]


@pytest.mark.parametrize(
    ("changes", "role"),
    [
        ({}, ""),
        ({"type": "npc"}, "hidden"),
        ({"prototypeToken": {"disposition": -2}}, "hidden"),
        ({"system": {"hp": {}, "retainer": {"enabled": True}}}, "npc"),
    ],
)
def test_an_actors_role(changes, role):
    actor = {"name": "Odo", "type": "character", "system": {"hp": {}}}
    assert roles(source(actor | changes)) == [role]


def test_randomcharacter(game, line):
    document = {
        "attributes": [["INT", 14], ["WIS", 8]],
        "class": "Elf",
        "hp": 6,
        "saves": {"magic": 2},
        "spell": ["Sleep"],
        "equipment": ["3 Torches", "14 Cp", "2 sp"],
    }
    *_, skipped = game.result(line("character", document, "--name Ilse"))["skipped"]
    elf = character(game, "Ilse")
    assert (elf.class_name, numbers(elf), elf.saves) == ("elf", (1, 14, 8, 6, 6), {})
    assert (game.sheet("Ilse")["purse"], list(elf.learnt)) == (3.4, ["Sleep"])
    assert skipped.endswith(": 3 Torches.")


def test_a_party(game, line):
    text = (
        "The Company\n\nName;Character;Class;INT;HP;Silver;Gold;Spells;Library\n"
        "Sam;Odo;MU 3;16 (+2);4/9;1.200;3;Sleep, Web;2,000 sp\n"
        "Kit;Una;cleric;-;7;;;;\n"
    )
    game(line("party", text))
    odo, una = character(game, "Odo"), character(game, "Una")
    assert (odo.class_name, list(odo.learnt), numbers(odo)) == ("magic-user", ["Sleep", "Web"], (3, 16, 10, 4, 9))
    assert (game.sheet("Odo")["purse"], odo.facilities) == (1350, {"library": 200_000})
    assert (numbers(una), una.purse, una.facilities) == ((1, 10, 10, 7, 7), 0, {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name,Class,HP\nOdo,MU,lots", r'Line 2: hp.*"lots"'),
        ("Name,Class,Purse\nOdo,MU,-5", 'Line 2: "-5" is not a sum of money'),
        ({"name": "Moth", "type": "spell", "system": {"lvl": 1}}, "import spells"),
        ({"name": "Odo", "type": "character", "system": {"abilities": {}}}, "OSE or LotFP"),
        ({"Actor": {}}, "not a Foundry actor"),
    ],
)
def test_character_refusals(game, line, content, message):
    assert re.search(message, game.refused(line("party", content)))


def test_a_class_with_banded_saves_and_slots_on_another_sheet(game):
    saves = [["Class", "Level", "Death", "Wands", "Paralysis", "Breath", "Spells"], ["Witch", "1-2", 1, 2, 3, 4, 5]]
    slots = [["Class", "Level", "1st", "2nd"], ["Witch", 1, 1, "–"], ["", 2, 2, 1]]
    game.campaign.do(ImportBase(file=xlsx({"Saves": saves, "Slots": slots})))
    first, second = witch(game).levels
    assert first.saves == second.saves == {"poison": 1, "device": 2, "paralyze": 3, "breath": 4, "magic": 5}
    assert (first.slots[:3], second.slots[:3], witch(game).borrows) == ((1, 0, 0), (2, 1, 0), True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("level,s1\n1,1", "--class"),
        ("class,level,s1\nwitch,1,1\nwitch,3,2", "no slots for level 2"),
        ("class,level,s1\nwitch,1,1\nwitch,1,2", "Line 3: witch already has other slots"),
        ("class,level,s1\nwitch,1,some", r'Line 2: s1.*"some"'),
        ("class,level,magic\nwitch,1,12", "--column breath=HEADING"),
        ("class,level,xp\nwitch,1,0", "no columns of saves"),
    ],
)
def test_base_refusals(game, line, text, message):
    assert re.search(message, game.refused(line("base", text)))


def test_a_heading_gives_its_role_to_the_rows_below():
    text = "Name,Class\nOdo,MU\nVillains,\nAbbot,Cleric\nHenchmen,\nPip,Fighter"
    assert roles(source(text)) == ["", "hidden", "npc"]


@pytest.mark.parametrize(("cell", "most"), [("5 (8)", 8), ("5 of 8", 8), ("⅝", 8), ("5 (2d4)", 5), ("5 (+1)", 5)])
def test_hit_points_with_their_most(game, line, cell, most):
    game(line("party", f"Name,Class,HP\nOdo,Fighter,{cell}"))
    assert numbers(character(game, "Odo"))[-2:] == (5, most)


def test_a_line_break_parts_a_markdown_cells_spells(game, line):
    game(line("party", "|Name|Class|Spells|\n|-|-|-|\n|Odo|MU|[[Sleep]]<br>[[Light]]|"))
    assert list(character(game, "Odo").learnt) == ["Sleep", "Light"]


def test_foreign_gold_in_brackets():
    gold = {"name": "Pièces d'or (po)", "type": "item", "system": {"quantity": {"value": 30}}}
    [odo] = read_characters(source({"name": "Odo", "type": "character", "system": {"hp": {}}, "items": [gold]}))
    assert odo["purse"] == "30 gp"


def test_slots_headed_as_decimals(game, line):
    game(line("base", "Class,Level,D,W,P,B,S,1.0,2.0\nWitch,1,9,9,9,9,9,2,1"))
    assert witch(game).levels[0].slots[:3] == (2, 1, 0)


@pytest.mark.parametrize("heading", ["Secret villains", "The Villains", "Hidden NPCs", "Henchmen and foes"])
def test_a_heading_of_several_words_hides_and_is_reported(heading):
    table = "|Name|Class|\n|-|-|\n|{}|MU|\n"
    brought = source(f"{table.format('Odo')}\n# {heading}\n{table.format('Abbot')}")
    assert roles(brought) == ["", "hidden"]
    assert f'Taken as headings for the rows below them: "{heading}".' in brought.notes.assumed


def test_a_second_header_orders_its_own_columns_and_a_row_of_heading_words_is_none():
    text = "Name,Class,Role\nSilver,Thief,PC\n\nName,Role,Class\nAbbot,Villain,Cleric"
    read = [(each["name"], each["class"], each["role"]) for each in read_characters(source(text))]
    assert read == [("Silver", "thief", "player"), ("Abbot", "cleric", "hidden")]


def test_two_figures_for_the_most_hit_points_must_agree(game, line):
    game(line("party", "Name,Class,HP,Max HP\nOdo,MU,5/8,8"))
    assert numbers(character(game, "Odo"))[-2:] == (5, 8)
    assert "are 5/8, but the most is given as 12" in game.refused(line("party", "Name,HP,Max HP\nOdo,5/8,12"))


@pytest.mark.parametrize(
    "headings",
    [
        "Paralyzation, Poison or Death Magic|Rod, Staff or Wand|Petrification or Polymorph|Breath Weapon|Spell",
        "Death Ray or Poison|Magic Wands|Paralysis or Petrify|Dragon Breath|Rods, Staves, or Spells",
        "Poison/Death|Wands|Paralysis or Turn to Stone|Breath Attacks|Spells, Rods or Staves",
        "PPDM|RSW|Petrify/Polymorph|vs. Breath|Save vs. Spells",
        "Poison|Magical Device|Paralyze|Breath|Magic",
    ],
)
def test_the_usual_headings_for_saves(game, line, headings):
    game(line("base", f"Level|{headings}|Starting spells\n1|1|2|3|4|5|6", "--class witch"))
    assert witch(game).levels[0].saves == {"poison": 1, "device": 2, "paralyze": 3, "breath": 4, "magic": 5}
