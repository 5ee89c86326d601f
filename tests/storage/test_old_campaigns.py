"""Every later Boline must open these campaigns whole. A new format adds a fixture, and never rebuilds an old one."""

import json
import re
import shutil

import pytest
from msgspec import Struct, inspect, structs
from storage.keepsake import FIXTURES, UNDONE, described
from storage.test_damage import add_format, tamper
from trust.chance import move, state
from trust.processes import boline, contents

from boline import Campaign, Refusal, versions
from boline import restore as restore_version
from boline.engine.recovery import check
from boline.exchange.archive import archive_pieces, restore
from boline.registry import REGISTRY
from boline.storage import upgrade
from boline.storage.format import current_version
from boline.storage.journal import ABSENT
from boline.text import Marked

FORMATS = range(1, current_version() + 1)
CONVERTED = {1: ("rested", "day", "stars", "length", "worked"), 2: ()}
"""The names of each format's fields that the next format changes or drops. Each needs a test of its own."""


def copy_of(version, tmp_path):
    return shutil.copy(FIXTURES / f"format-{version}.boline", tmp_path)


@pytest.fixture(params=FORMATS)
def old(request, tmp_path):
    """A copy of the campaign, and what it held when it was made."""
    with Campaign(copy_of(request.param, tmp_path)) as campaign:
        held = json.loads((FIXTURES / f"format-{request.param}.json").read_text(encoding="utf-8"))
        yield campaign, held | {"format": request.param}


def within(now, then, converted):
    """What is held now, without the fields that are new since then or were converted."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {
            key: then[key] if key in converted else within(now.get(key, "lost"), then[key], converted) for key in then
        }
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [within(*pair, converted) for pair in zip(now, then, strict=True)]
    return now


def test_it_holds_what_it_held_with_every_default_unchanged(old):
    campaign, expected = old
    assert "is sound" in check(campaign.file.path).text
    converted = [name for version, names in CONVERTED.items() if version >= expected["format"] for name in names]
    for part, things in described(campaign).items():
        assert things.keys() == expected[part].keys()
        assert within(things, expected[part], converted) == expected[part]


@pytest.mark.parametrize("version", FORMATS[:-1])
def test_older_json_imports_to_what_its_file_migrates_to(version, tmp_path):
    made = restore((FIXTURES / f"format-{version}.export.json").read_bytes(), lambda _: tmp_path / "imported.boline")
    with Campaign(made.path) as imported, Campaign(copy_of(version, tmp_path)) as migrated:
        assert "".join(archive_pieces(imported.file)) == "".join(archive_pieces(migrated.file))


@pytest.mark.parametrize("version", FORMATS)
def test_check_and_backup_leave_a_file_as_it_is(version, tmp_path):
    (folder := tmp_path / "alone").mkdir()
    path, backup = shutil.copy(FIXTURES / f"format-{version}.boline", folder / "old"), tmp_path / "backup"
    assert [boline(line, path)[0] for line in ("check", f"backup {backup}")] == [0, 0]
    assert (path.read_bytes(), list(folder.iterdir())) == ((FIXTURES / f"format-{version}.boline").read_bytes(), [path])
    parts = ("* FROM records", "* FROM entries", "user_version, 0 FROM pragma_user_version")
    assert contents(backup, *parts) == contents(path, *parts)


def test_a_campaign_that_could_not_be_migrated_is_read_and_is_migrated_once_it_can_be(tmp_path):
    path = copy_of(1, tmp_path)
    (obstacle := tmp_path / "boline-copies").write_text("Not a folder")
    with Campaign(path) as campaign:
        assert campaign.sheet("Jost").hp == 21
        with pytest.raises(Refusal, match="No copy can be kept"):
            move("hurt Jost 1").on(campaign)
        with pytest.raises(Refusal, match="No copy can be kept"):
            restore_version(path, FIXTURES / "format-2.boline")
        obstacle.unlink()
        move("hurt Jost 1").on(campaign)
    with Campaign(path) as campaign:
        assert campaign.sheet("Jost").hp == 20


def test_format_1_keeps_its_stars_its_rests_and_the_progress_of_its_works(tmp_path):
    with Campaign(copy_of(1, tmp_path)) as campaign:
        assert "The stars are good today." in campaign.briefing().notes
        assert campaign.sheet("Anselm").magic.notes == ["May memorise now."]
        copying, brewing = campaign.sheet("Greta").works
        assert (copying.hours_worked, copying.hours, copying.days) == (16, 60, 8)
        assert (brewing.days_worked, brewing.days) == (2, 7)
        assert move("wait 7d").on(campaign).text.count("is finished after 60 hours") == 1


@pytest.mark.parametrize("version", [1, 2])
def test_a_copy_that_was_under_way_counts_as_its_source(version, tmp_path):
    with Campaign(copy_of(version, tmp_path)) as campaign:
        move("wait 8d").on(campaign)
        with pytest.raises(Refusal, match="another copy of the same page"):
            move("study Greta Fly --from Commonplace").on(campaign)


def test_the_journal_tells_which_old_pages_are_copies(game, tmp_path):
    game(
        "character add Ida --class magic-user --purse 99 --spells Sleep", "book add Folio --owner Ida --spells Fly,Web"
    )
    for source, target in (("Folio", "First"), ("First", "Second"), ("Folio", "Sibling")):
        game(f"book add {target} --owner Ida", f"transcribe Ida --all --from {source} --into {target}", "wait 20d")
    game("study Ida Fly --from Second --roll save=1", "remove book First", "book add Other --owner Ida --spells Fly")
    archive = re.sub(r',"(origin":\d+|tried_origins":\[\d+\])', "", "".join(archive_pieces(game.campaign.file)))
    old = json.dumps(json.loads(archive) | {"version": 2})
    assert "origin" not in old
    with Campaign(restore(old.encode(), lambda _: tmp_path / "old.boline").path) as campaign:
        for title in ("Folio", "Sibling"):
            with pytest.raises(Refusal, match="another copy of the same page"):
                move(f"study Ida Fly --from {title}").on(campaign)
        for line in ("study Ida Fly --from Other", "study Ida Web --from Sibling"):
            assert move(line).on(campaign).result["minutes"]


@pytest.mark.parametrize("source", ["file", "json"])
@pytest.mark.parametrize("stolen", ["--stolen", ""])
def test_an_old_work_from_a_stolen_book_is_not_told_to_the_party_even_after_an_undo(game, tmp_path, source, stolen):
    game("character add Ida --class magic-user --purse 9000 --spells Sleep", "book add Tome --spells Web")
    game(f"give Tome --to Ida {stolen}", "transcribe Ida Web --from Tome", "wait 1d", "wait 30d", "undo")
    archive = "".join(archive_pieces(game.campaign.file)).replace(',"covert":true', "")
    assert "covert" not in archive
    old = json.dumps(json.loads(archive) | {"version": 2 if source == "json" else 3})
    path = restore(old.encode(), lambda _: tmp_path / "old.boline").path
    if source == "file":
        dropped = ("state DROP damage", "state DROP seed", "marks DROP number")
        tamper(path, "".join(f"ALTER TABLE {each};" for each in dropped) + "PRAGMA user_version = 2")
    with Campaign(path) as campaign:
        for lines in (["wait 30d"], ["undo 2", "wait 30d"]):
            for line in lines:
                move(line).on(campaign)
            assert "finished" in move("recap --pooled --days 99").on(campaign).text
            assert ("finished" in move("recap --party --days 99").on(campaign).text) == (not stolen)
    assert "is sound" in check(path).text


def test_format_1s_question_about_the_fallen_can_be_answered_with_dead():
    asked = {"number": 1, "at": 0, "text": "Jost is at -2 hit points. Dead, dying or only down?"}
    upgrade.CONVERSIONS[0]("ruling", asked)
    assert asked["proposal"] == {"command": "retire", "fields": {"name": "Jost", "dead": True}, "word": "dead"}


@pytest.mark.parametrize("source", ["file", "json"])
def test_an_upgrade_reaches_every_body_and_sees_each_character_as_it_was(source, tmp_path, monkeypatch):
    def louder(kind, body):
        if kind == "character":
            body["name"] += "!"

    def stamped(event, characters):
        event["gist"] = str(next((each["hp"] for each in characters.values() if each.get("name") == "Jost"), None))

    add_format(monkeypatch, louder)
    monkeypatch.setattr(upgrade, "_add_reach", stamped)
    if source == "json":
        restore((FIXTURES / "format-1.export.json").read_bytes(), lambda _: tmp_path / "format-1.boline")
    else:
        copy_of(1, tmp_path)
    with Campaign(tmp_path / "format-1.boline") as campaign:
        entries = [campaign.journal.entry(number) for number in range(1, campaign.journal.last + 1)]
        assert "is sound" in check(campaign.file.path).text
    names = {
        json.loads(bytes(body))["name"]
        for _, bodies in entries
        for kind, _, body in bodies
        if kind == "character" and body != ABSENT
    }
    assert {name[-1] for name in names} == {"!"}
    hp = [entry.events[0].gist for entry, _ in entries]
    joined = next(at for at, (entry, _) in enumerate(entries) if entry.command.startswith("character add Jost"))
    assert (hp[joined - 1 : joined + 1], hp[-3:]) == (["None", "21"], ["21", "17", "17"])


def test_an_upgrade_reaches_undone_branches_and_excerpts(game, monkeypatch):
    monkeypatch.setattr("boline.storage.journal.LONG_ENTRY", 0)
    game("character add Hob --class fighter", "undo", "character add Ada --class fighter --hp 20", "hurt Ada 1")
    game("hurt Ada 2", "hurt Ada 3", "undo", "hurt Ada 4", "undo 2", "hurt Ada 5", "hurt Ada 6", "undo", "hurt Ada 7")
    game("undo 2")
    ada = game.campaign.identify("Ada")
    add_format(monkeypatch, lambda kind, body: body.update(note="Upgraded") if kind == "character" else None)
    with Campaign(game.path) as campaign:
        assert campaign.journal.excerpt(2, "party")[0].command == "hurt Ada 1"
        assert campaign.file.db.execute("SELECT 1 FROM excerpts WHERE entry = 2 AND topic = 'party'").fetchone()
    undone = {each.last: each.number for each in versions(game.path) if each.kind == "undone"}
    assert undone.keys() == {"character add Hob --class fighter", *(f"hurt Ada {hurt}" for hurt in (3, 4, 6, 7))}
    restore_version(game.path, undone["hurt Ada 4"])
    with Campaign(game.path) as campaign:
        record = state(campaign)["character", ada][0]
    assert (record.hp, record.note) == (13, "Upgraded")
    assert "is sound" in check(str(game.path)).text


def test_it_can_be_undone_to_its_start_and_redone_past_its_end(old):
    campaign, expected = old
    entries, present = expected["journal"]["head"], state(campaign)
    move(f"undo {entries}").on(campaign)
    assert list(state(campaign)) == [("clock", 0), ("settings", 0)]
    move(f"redo {entries}").on(campaign)
    assert state(campaign) == present
    move(f"redo {UNDONE}").on(campaign)
    assert move("show Greta").on(campaign).result["items"] == ["Ward"]


def test_play_goes_on(old):
    campaign, expected = old
    assert move("undo").on(campaign, key="first").result["commands"] == ["give Ward --to Greta", "hurt Jost 4"]
    assert campaign.journal.head == expected["journal"]["head"]
    for ruling in move("inbox").on(campaign).result["rulings"]:
        move(f"answer {ruling['number']} yes").on(campaign)
    move("resume Crispin --supplies 3000").on(campaign)
    events = move("wait 20w --roll laboratory=20,20 --roll own=6,6,6").on(campaign).events
    finished = {event.facts["spell"] for event in events if event.kind == "finished"}
    assert finished == {"Knock", "Invisibility", "Bestow Curse", "Shield", "Fly", "Web"}
    assert "is sound" in check(campaign.file.path).text


def shapes_declared(info):
    if isinstance(info, inspect.StructType):
        yield info.cls
    if isinstance(info, Struct):
        info = structs.astuple(info)
    if isinstance(info, tuple):
        for part in info:
            yield from shapes_declared(part)


def shapes_held(value):
    if isinstance(value, Struct):
        yield type(value)
        value = structs.astuple(value)
    if isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from shapes_held(part)


def test_the_newest_holds_every_kind_of_record_and_all_that_a_record_can_hold(tmp_path):
    with Campaign(copy_of(current_version(), tmp_path)) as campaign:
        held = set(shapes_held(state(campaign)))
    declared = {
        shape for kind in REGISTRY.records for shape in shapes_declared(inspect.type_info(REGISTRY.record_type(kind)))
    }
    tags = {shape.__struct_config__.tag for shape in declared}
    assert {"discovery", "casting", "charge", "malediction", "copies"} <= tags
    # No record can come to hold some parts of a message, so test_text.py pins the stored form of each.
    assert declared - held - set(Marked.__subclasses__()) == set()
