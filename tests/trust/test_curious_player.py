"""Ways of prying that twins do not try: the referee's own dealings, taking dice back, and the terminal's errands."""

import pytest
from msgspec import json
from trust.chance import set_up
from trust.processes import boline

from boline.cli.perform import FILE_COMMANDS
from boline.registry import REGISTRY, command_in


@pytest.fixture
def table(game):
    set_up(game)
    return game


def test_a_hidden_character_can_deal_with_a_player_unnamed(table):
    table(
        "character add Mordecai --class magic-user --level 5 --role hidden --purse 900 --laboratory 4000 --spells Web",
        "item add Tonic --form potion --spell Fly --owner Mordecai",
        "book add Codex --owner Mordecai",
        "pay Mordecai 5 --to Anselm",
        "pay Anselm 5 --to Mordecai",
        "give Codex --to Anselm",
        "give Codex --to Mordecai",
        "give Wax --to Mordecai --stolen",
        "share Mordecai laboratory --with Anselm",
        "share Anselm library --with Mordecai",
        "use Mordecai Tonic --on Anselm",
        "make potion Anselm Bless --name Cordial --supplies 900 --present Mordecai",
        "wait 30d --roll Anselm.laboratory=1",
    )
    seen = json.encode([table(f"{line} --as Anselm") for line in ("log --all", "ledger", "show", "show Anselm")])
    assert (b"Codex" in seen, b"explosion" in seen, b"Mordecai" in seen) == (True, True, False)


@pytest.mark.parametrize("roll", [*sorted(REGISTRY.secret_rolls), "save", "Greta.save", "SAVE"])
def test_a_player_cannot_type_a_secret_roll(table, roll):
    assert "secret" in table.refused(f"study Greta Fly --from Picatrix --roll {roll}=1 --as Greta")


def test_a_players_dice_stay_a_players_when_the_referee_allows_the_act(table):
    table("wait 6d 21h 30m", "prepare Crispin Sleep --fleeting --roll save=20")
    asked = table("study Greta Fly --from Picatrix --roll own=6,6,6 --as Greta")
    assert asked.result == {"outcome": "awaits-referee"}
    allowed = table(f"answer {table.result('inbox')['rulings'][-1]['number']} yes")
    assert {roll.typed for roll in allowed.rolls if roll.name == "own"} == {False}


def test_a_rite_with_one_of_the_referees_characters_awaits_the_referee_and_keeps_its_dice(table):
    table("character add Marthe --class fighter --role npc")
    asked = table("prepare Crispin Sleep --fellows Marthe --roll save=19 --as Crispin")
    assert asked.result == {"outcome": "awaits-referee"}
    assert "suppose" in table("odds prepare Crispin Sleep --fellows Marthe --as Crispin").text
    assert [roll.faces for roll in table("answer 1 yes").rolls if roll.name == "save"] == [(19,)]


def test_a_player_cannot_take_a_secret_roll_back_with_a_script_that_fails(kept, tmp_path):
    (tmp_path / "fishing.txt").write_text("show\n")
    assert boline(f"run {tmp_path / 'fishing.txt'} --as Greta", kept) == (1, "`run` is for the referee.\n")


def test_the_only_errand_open_to_players_reads_no_campaign():
    assert [name for name, module in FILE_COMMANDS.items() if command_in(module, name).players] == ["completion"]


def test_a_file_that_a_player_asks_for_holds_what_the_screen_would(kept, tmp_path):
    assert boline(f"log --all --as Greta --output {tmp_path / 'log'}", kept)[0] == 0
    assert (tmp_path / "log").read_text(encoding="utf-8") == boline("log --all --as Greta", kept)[1]


def test_a_record_printed_by_accident_shows_nothing(table):
    with table.campaign.reading() as world:
        records = [record for kind in REGISTRY.records for record in world.records.of_kind(kind)]
    assert {repr(record) for record in records} == {f"<{record.kind}>" for record in records}
