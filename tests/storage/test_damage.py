"""Damaged files, foreign files, and files of other formats."""

import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest
from trust.chance import move, seeds
from trust.processes import Child, boline, contents, disk_ends_at, killed_at_step

from boline import Campaign, Refusal
from boline.storage import format, upgrade

EVERYDAY = ("show", "show Greta --as Greta", "log --all", "ledger", "undo 5", "wait 9d", "export campaign")


def tamper(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(statement)


def swapped(column, old, new):
    return f"{column} = CAST(replace(CAST({column} AS TEXT), '{old}', '{new}') AS BLOB)"


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        (f"UPDATE records SET {swapped('body', ':12,', ':13,')} WHERE name = 'greta'", "character record greta"),
        ("UPDATE records SET body = 'text' WHERE kind = 'clock'", "clock record"),
        ("UPDATE records SET kind = 'boot' WHERE kind = 'book'", "boot record"),
        ("UPDATE records SET due = NULL WHERE kind = 'retainer'", "filed wrongly"),
        ("DELETE FROM records WHERE kind = 'item'", "missing or out of date"),
        ("DELETE FROM records WHERE kind = 'settings'", "cannot be played"),
        ("DELETE FROM entries WHERE id = 7", "entry 7 is missing"),
        ("DELETE FROM topics WHERE entry = 3", "entry 3 is filed wrongly"),
        ("INSERT INTO topics VALUES ('purse', 999)", "entries that are not there"),
        ("UPDATE state SET head = head - 1", "missing or out of date"),
        ("UPDATE state SET last_id = 3", "missing or out of date"),
        ("DELETE FROM state", "lost count"),
        ("UPDATE state SET identity = '../../..'", "which campaign"),
        ("DROP TABLE topics", "topics"),
        ("DROP INDEX records_by_due", "not laid out"),
    ],
)
def test_check_finds_damage_and_says_what_to_do(kept, statement, finding):
    tamper(kept, statement)
    damaged = kept.read_bytes()
    status, printed = boline("check", kept)
    assert (status, finding in printed, "latest backup" in printed) == (1, True, True)
    assert kept.read_bytes() == damaged
    for line in EVERYDAY:
        status, printed = boline(line, kept)
        assert status == 0 or "boline check" in printed


@pytest.mark.parametrize(
    ("statement", "number"),
    [
        ("UPDATE entries SET changes = 12 WHERE id = 9", 9),
        ("INSERT INTO branches VALUES (99, 1, 2, 0, x'00', x'00', 0, 0)", 2),
    ],
)
def test_check_finds_a_damaged_entry_and_names_its_repair(kept, statement, number):
    tamper(kept, statement)
    status, printed = boline("check", kept)
    assert (status, f"entry {number} is not" in printed, "boline repair" in printed) == (1, True, True)
    assert [boline(line, kept)[0] for line in ("repair", "check")] == [0, 0]


def test_a_changed_figure_is_never_played_on(kept):
    kept.write_bytes(kept.read_bytes().replace(b'"max_hp":21', b'"max_hp":91'))
    status, printed = boline("show Jost", kept)
    assert (status, "boline check" in printed) == (1, True)


@pytest.mark.parametrize("seed", seeds(1))
def test_whatever_befalls_its_bytes_check_passes_only_the_same_campaign(kept, seed):
    whole, truth, random, found = kept.read_bytes(), contents(kept), Random(seed), 0
    used = [at for at, byte in enumerate(whole) if byte]
    for _ in range(60):
        at = random.choice([random.choice(used), random.choice(used[:2500])])
        flipped, noise = bytes([whole[at] ^ 1 << random.randrange(8)]), random.choice([bytes, random.randbytes])(512)
        patch = random.choice([flipped, flipped, flipped, noise, None])
        kept.write_bytes(whole[:at] + patch + whole[at + len(patch) :] if patch else whole[:at])
        if boline("check", kept)[0] == 0:
            assert contents(kept) == truth
        else:
            found += 1
        for line in [*random.sample(EVERYDAY, 2), "versions"]:
            assert boline(line, kept)[0] in (0, 1)
    assert found > 20


def other_database(path):
    tamper(path, "CREATE TABLE recipes (name); PRAGMA user_version = 1")


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_text("Greta, magic-user 4\n" * 99),
        lambda path: path.write_bytes(Random(1).randbytes(9000)),
        other_database,
    ],
)
def test_a_foreign_file_is_refused_untouched(tmp_path, make):
    make(path := tmp_path / "foreign")
    before = path.read_bytes()
    for line in ("show", "note Hello", "check", f"backup {path}.copy", f"open {path}"):
        assert boline(line, path) == (1, f"{path} is not a Boline campaign.\n")
    assert (path.read_bytes(), [each.name for each in tmp_path.iterdir()]) == (before, ["foreign"])


def test_a_file_from_a_newer_boline_is_refused_untouched(kept, pristine):
    with Campaign(kept) as already_open:
        tamper(kept, f"PRAGMA user_version = {format.current_version() + 1}")
        before = kept.read_bytes()
        with pytest.raises(Refusal, match="from a newer Boline"):
            move("note Hello").on(already_open)
    for line in (*EVERYDAY, "check", f"backup {kept}.copy", "versions", f"restore {pristine}"):
        status, printed = boline(line, kept)
        assert (status, "from a newer Boline; upgrade" in printed) == (1, True)
    assert (kept.read_bytes(), list(kept.parent.iterdir())) == (before, [kept])


def respell(kind, body):
    if kind == "settings":
        body["title"] = "Meideborg"


def add_format(monkeypatch, conversion=respell):
    """Become a later Boline, with one more format."""
    monkeypatch.setattr(format, "LAYOUTS", [*format.LAYOUTS, ("CREATE TABLE additions (anything)",)])
    monkeypatch.setattr(upgrade, "CONVERSIONS", [*upgrade.CONVERSIONS, conversion])


@pytest.fixture
def migrations(monkeypatch, pristine):
    add_format(monkeypatch)


def backups(path):
    return sorted(path.parent.glob("boline-copies/*/*-migration-*"))


def test_a_migration_takes_a_backup_first_and_happens_once(kept, migrations):
    before = contents(kept)
    shown = [child.result() for child in [Child(lambda: boline("show", kept)) for _ in range(4)]]
    assert [(status, "Meideborg" in printed) for status, printed in shown] == [(0, True)] * 4
    assert [contents(each) for each in backups(kept)] == [before]
    assert boline("check", kept)[0] == 0


def test_a_migration_is_all_or_nothing(kept, migrations):
    before, held, step = kept.read_bytes(), contents(kept), 1
    while not Child(lambda: boline("show", kept), killed_at_step(step)).result():
        if kept.read_bytes() != before:
            break
        step += 1
    assert "Meideborg" in boline("show", kept)[1]
    assert boline("check", kept)[0] == 0
    assert [contents(each) for each in backups(kept)] == [held]


def test_a_migration_that_fails_changes_nothing(kept, migrations):
    before = kept.read_bytes()
    format.LAYOUTS[-1] += ("DROP TABLE absent",)
    assert boline("show", kept)[0] == 1
    assert kept.read_bytes() == before


def test_with_no_room_for_a_backup_there_is_no_migration(kept, migrations):
    before = kept.read_bytes()
    assert Child(lambda: boline("show", kept), disk_ends_at(len(before) // 2)).result()[0] == 0
    status, printed = Child(lambda: boline("note Hello", kept), disk_ends_at(len(before) // 2)).result()
    assert (status, "disk is full" in printed) == (1, True)
    assert (kept.read_bytes(), backups(kept)) == (before, [])


def test_a_migration_does_not_seal_damage_in(kept, migrations, tmp_path):
    tamper(kept, f"UPDATE records SET {swapped('body', ':12,', ':13,')} WHERE name = 'greta'")
    before = shutil.copy(kept, tmp_path / "before")
    assert "is damaged" in boline("show", kept)[1]
    assert kept.read_bytes() == before.read_bytes()
