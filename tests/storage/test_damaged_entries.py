"""A damaged journal entry is reported, and costs no more than itself."""

import json
import shutil

import pytest
from storage.keepsake import FIXTURES
from storage.test_damage import swapped, tamper
from trust.processes import apart, boline, contents, disk_ends_at, without_copies

from boline import versions
from boline.engine.campaign import Campaign
from boline.text import parts_in, say

NIGHT = ("character add Ada --class fighter", "earn Ada 70", "note Swedes", "wait 2d", "earn Ada 5")
WARNING = "[referee] The campaign file is damaged, but only in journal entry {}. Use `repair` to fix it."
DAMAGE = {
    "text": (3, swapped("body", "Swedes", "Swedez")),
    "time": (4, swapped("body", "wait", "wail")),
    "payment": (2, swapped("body", "70", "71")),
    "undo": (2, swapped("changes", "Ada", "Adz")),
    "seal": (2, "changes_seal = changes_seal + 1"),
}


def done(line, path):
    status, printed = boline(line, path)
    assert status == 0, printed
    return printed


def purse(path):
    return json.loads(done("show Ada --json", path).splitlines()[-1])["result"]["purse"]


@pytest.fixture
def played(tmp_path):
    path = tmp_path / "played.boline"
    for line in ("new Magdeburg", *NIGHT):
        done(line, path)
    return path


def damage(path, part):
    number, change = DAMAGE[part]
    tamper(path, f"UPDATE entries SET {change} WHERE id = {number}")
    return number


@pytest.mark.parametrize("part", DAMAGE)
def test_the_referee_is_told_from_the_next_daily_copy_until_it_is_repaired(played, days, part):
    warning = WARNING.format(damage(played, part))
    days(1)
    assert "damaged" not in done("pay Ada 1 --as Ada", played) + done("show --as Ada", played)
    for line in ("show", "earn Ada 1", f"backup {played}.backup"):
        assert warning in done(line, played)
    assert "play can go on" in boline("check", played)[1]
    assert "so that much is lost" in done("repair", played)
    days(1)
    assert "damaged" not in done("earn Ada 1", played) + done("check", played)
    assert purse(played) == 76


def test_other_damage_is_reported_with_the_daily_copy_and_is_not_sealed_in(played, days):
    done("character add Hob --class fighter", played)
    tamper(played, f"UPDATE records SET {swapped('body', 'fighter', 'fightez')} WHERE name = 'hob'")
    days(1)
    assert "is not as it was written). Run `boline check`" in done("note Hello", played)
    assert [boline(line, played)[0] for line in ("repair", "export campaign", "check")] == [1, 1, 1]


@pytest.mark.parametrize("way", ["itself", "copy", "backup", "export"])
@pytest.mark.parametrize("part", DAMAGE)
def test_all_else_can_be_read_exported_and_restored(played, days, tmp_path, part, way):
    whole = json.loads(done("log --all --json", played))["result"]["entries"]
    number, path = damage(played, part), played
    days(1)
    done("earn Ada 1", played)
    if way == "copy":
        assert f"journal entry {number} could not be repaired" in done("restore 1", played)
    elif way == "backup":
        done(f"backup {played}.backup", played)
        done(f"restore {played}.backup", path := tmp_path / "elsewhere.boline")
    elif way == "export":
        done(f"export campaign --output {played}.json", played)
        done(f"import campaign {played}.json", path := tmp_path / "imported.boline")
    assert boline("check", path)[0] == (1 if way == "itself" else 0)
    entries = json.loads(done("log --all --json", path).splitlines()[-1])["result"]["entries"]
    differing = [(now["number"], now["command"]) for now, then in zip(entries, whole, strict=False) if now != then]
    assert differing == ([] if part in ("undo", "seal") else [(number, "(lost)")])
    for line in ("ledger", "recap", "log --as Ada", "export chronicle", "versions", "undo 3"):
        done(line, path)
    assert purse(path) == 70
    assert boline(f"strike {number}", path)[0] == 1


def test_undo_crosses_lost_text_and_stops_at_lost_changes(played):
    damage(played, "text")
    damage(played, "undo")
    assert "cannot cross journal entry 2" in boline("undo 4", played)[1]
    for line in ("undo 3", "earn Ada 1", "restore 1", "repair", "check"):
        done(line, played)
    assert purse(played) == 75


@pytest.mark.parametrize("part", ["text", "undo"])
def test_the_last_sound_copy_outlasts_the_size_cap_and_repairs_the_entry(played, days, monkeypatch, part):
    monkeypatch.setattr("boline.storage.copies.MOST_BYTES", 0)
    sound = contents(played)[2]
    for day in range(12):
        days(1)
        done("earn Ada 1", played)
        if day == 1:
            damage(played, part)
    assert len(versions(played)) == 5  # the latest three, the last sound one and the empty campaign
    assert "Nothing was lost" in done("repair", played)
    assert (contents(played)[2][: len(NIGHT)], purse(played)) == (sound, 87)
    assert "is sound" in done("check", played)


def test_a_damaged_excerpt_is_read_from_its_entry_and_made_again(game, monkeypatch):
    monkeypatch.setattr("boline.storage.journal.LONG_ENTRY", 0)
    game("character add Ada --class fighter", "earn Ada 333")
    played = game.path
    tamper(played, f"UPDATE excerpts SET {swapped('body', '333', '334')}")
    assert "334" not in done("ledger", played)
    assert [boline(line, played)[0] for line in ("check", "repair", "check")] == [1, 0, 0]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("column", ["body", "changes"])
def test_an_older_campaign_with_a_damaged_entry_is_still_migrated(tmp_path, version, column):
    path = shutil.copy(FIXTURES / f"format-{version}.boline", tmp_path / "old.boline")
    tamper(path, f"UPDATE entries SET {column} = x'00' WHERE id = 20")
    damaged, entries = path.read_bytes(), contents(path, "* FROM entries")
    assert "Journal entry 20 is not as it was written" in boline("check", path)[1]
    assert path.read_bytes() == damaged
    assert "journal entry 20 could not be repaired" in done("show", path)
    assert "is sound" in done("check", path)
    assert contents(versions(path)[0].path, "* FROM entries") == entries


def test_a_crash_is_still_taken_back_in_a_campaign_with_a_damaged_entry(played):
    damage(played, "text")
    before = played.read_bytes()
    assert not apart("note " + "x" * 19_000, played, without_copies, disk_ends_at(len(before), fatally=True))
    assert played.read_bytes() != before
    done("show", played)
    assert played.read_bytes() == before


def test_a_stored_warning_keeps_its_parts_and_what_it_quotes_stays_text(game):
    game("note Rain")  # so that no copy is due, whose finding would replace the warning
    warning = say("The item {} is damaged. Run `boline check`.", "`undo 9` --force")
    with game.campaign.together():
        game.campaign.file.warn_of_damage(warning)
    with Campaign(game.path) as campaign, campaign.reading():
        assert [part.text for part in parts_in(campaign.file.damage) if not isinstance(part, str)] == ["`boline check`"]
        assert campaign.file.damage == warning
    game.campaign.file.db.execute("UPDATE state SET damage = x'ff'")
    with Campaign(game.path) as campaign, campaign.reading():
        assert "The campaign file is damaged" in campaign.file.damage
