"""The whole campaign as JSON, and back."""

import json
import sys
from pathlib import Path

import pytest
from msgspec import inspect
from trust.processes import contents

from boline.cli.main import run
from boline.cli.script import build_demo
from boline.engine.campaign import Campaign
from boline.engine.recovery import check
from boline.engine.undo import Redo, Undo
from boline.errors import Refusal
from boline.exchange import archive
from boline.exchange.archive import ExportCampaign
from boline.game.briefing import Show
from boline.game.inbox import WriteNote
from boline.registry import REGISTRY

MANUAL = Path(__file__).parents[2] / "docs" / "contributing" / "file-format.md"


def dump(campaign):
    return contents(campaign.file.path)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The demo, with its last three actions undone."""
    path = tmp_path_factory.mktemp("sample") / "sample.boline"
    build_demo(str(path))
    with Campaign(path) as campaign:
        campaign.do(Undo(3))
        yield campaign


@pytest.fixture
def text(sample):
    return sample.do(ExportCampaign()).text


@pytest.fixture
def target(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "restored.boline"


def restored(data, target):
    archive.restore(data if isinstance(data, bytes) else json.dumps(data).encode(), lambda title: target)
    return Campaign(target)


def refusal(data, target):
    with pytest.raises(Refusal) as raised:
        restored(data, target)
    assert list(target.parent.iterdir()) == []
    return str(raised.value)


def first(document, kind):
    return next(each["record"] for each in document["records"] if each["kind"] == kind)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=False).encode(),
        lambda text: json.dumps(dict(reversed(json.loads(text).items()))).encode("utf-16-be"),
    ],
    ids=["as written", "from Notepad", "from PowerShell", "laid out again", "backwards on one line"],
)
def test_the_new_file_equals_the_old(sample, text, target, saved, monkeypatch):
    monkeypatch.setattr("boline.exchange.archive.CHUNK", 7)
    monkeypatch.setattr("boline.engine.reply.BATCH", 3)
    with restored(saved(text), target) as campaign:
        assert dump(campaign) == dump(sample)


def test_undo_and_redo_go_on_working(game, target, tmp_path):
    table = tmp_path / "table.txt"
    table.write_text("1. Yes\n2. No")
    game("character add Greta --class magic-user --spells Sleep", "spell add Mist --level 1 --description 'a\nb'")
    game(f"import table '{table}' --name Mine --replace bones", "set libellus.scholar-help '1d4 days'")
    game("remove character Greta", "remove table Mine", "wait 3d", "undo 2")
    with restored(game("export campaign").text.encode(), target) as twin:
        for command in (Redo(2), Undo(7), Redo(4)):
            assert twin.do(command) == game.campaign.do(command)
            assert dump(twin) == dump(game.campaign)


def test_links_and_retry_keys_stay_behind(game):
    with game.campaign.together():
        token = game.campaign.access.issue(-1)
        game.campaign.access.remember("a-retry-key", b"{}")
    text = game("export campaign").text
    assert token not in text
    assert "a-retry-key" not in text


def test_the_present_can_go_without_its_past(sample, target):
    with restored(sample.do(ExportCampaign(journal=False)).text.encode(), target) as campaign:
        assert (campaign.store.everything(), campaign.journal.last) == (sample.store.everything(), 0)


def test_a_damaged_record_is_not_passed_on(game):
    game("character add Greta --class fighter --purse 777", "earn Greta 1")
    game.campaign.file.db.execute("UPDATE records SET body = CAST(replace(body, '77', '78') AS BLOB)")
    assert "boline check" in game.refused("export campaign")


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("character", {"level": "four"}, "Expected `int`, got `str` - at `$.level`"),
        ("character", {"level": -1}, "the level is not from 0"),
        ("character", {"prse": 5}, '"prse" is not a key'),
        ("character", {"purse": -1}, "below 0"),
        ("character", {"purse": 10**30}, "too large"),
        ("character", {"class_name": "bard"}, 'no class is called "bard"'),
        ("character", {"magic": "runes"}, 'no magic system is called "runes"'),
        ("character", {"name": "JOST"}, "another is also called"),
        ("character", {"name": " "}, "no name"),
        ("character", {"id": 2}, "filed as 1 has the id 2"),
        ("character", {"learnt": {"Doom": []}}, 'no spell is called "Doom"'),
        ("book", {"owner": 2}, "its owner, 2, is not a character"),
        ("book", {"pages": [{"id": 9999, "spell": "Web"}]}, "not from 1 to last_id"),
        ("book", {"pages": [{"id": 3, "spell": "Web", "falty": True}]}, '"falty" is not a key'),
        ("labour", {"owner": None}, "is not a character"),
        ("labour", {"quotes": []}, "a sheet cannot be drawn"),
        ("obsession", {"aids": {"weeks": 5000}}, "its weeks are not from 1 to 7"),
        ("clock", {"now": -5}, "the clock is set before"),
        ("clock", {"now": 10**11}, "do not agree with the clock"),
        ("settings", {"switches": {"candle.stars": "maybe"}}, "candle.stars is on or off"),
        ("settings", {"switches": {"gravity": "off"}}, 'No house rule is called "gravity"'),
        ("settings", {"replaced": {"bones": 4}}, "cannot be replaced by table 4"),
    ],
)
def test_an_unsound_record_is_named(text, target, kind, change, message):
    document = json.loads(text)
    first(document, kind).update(change)
    assert message in refusal(document, target)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: it.update(version=it["version"] + 1, records=None), "from a newer Boline"),
        (lambda it: it.update(format="other"), "not the JSON that `export campaign` writes"),
        (lambda it: it.update(head=999), "past the last entry"),
        (lambda it: it.update(last_id=3), "last_id"),
        (lambda it: it.update(links=[]), "unknown field `links`"),
        (lambda it: it.update(records=[]), "no settings record"),
        (lambda it: it["records"].append(it["records"][0]), "twice"),
        (lambda it: it["records"][0].update(kind="dragon"), 'no kind of record is called "dragon"'),
        (lambda it: it["records"][0].update(record=None), "null"),
        (lambda it: it["journal"].reverse(), "Journal entry"),
        (lambda it: it["journal"][0]["entry"].update(began=5), "Journal entry 1: its times"),
        (lambda it: it["journal"][0]["entry"]["events"][1].update(facts={}), "Journal entry 1: a purse event"),
        (lambda it: it["journal"][14]["changes"][0]["record"].update(magic="runes"), "Journal entry 15: no magic"),
        (lambda it: it["journal"][-1]["changes"].append({"kind": "clock", "id": 0, "record": None}), "no clock"),
    ],
)
def test_an_unsound_archive_makes_no_file(text, target, spoil, message):
    document = json.loads(text)
    spoil(document)
    assert message in refusal(document, target)


def test_other_files_are_named_for_what_they_are(sample, text, target, monkeypatch):
    assert "truncated" in refusal(text.encode()[:5000], target)
    assert "boline open" in refusal(Path(sample.file.path).read_bytes(), target)
    for data in (b"", b"[]", b"{}", b"Name,Level"):
        assert "not the JSON" in refusal(data, target)
    for data in (b"\x89PNG\xff", b'{"a":' * 100_000):
        assert "The JSON" in refusal(data, target)
    monkeypatch.setattr("boline.exchange.archive.CHUNK", 100)
    monkeypatch.setattr("boline.exchange.archive.LONGEST_VALUE", 1000)
    assert "limit" in refusal(text.encode(), target)


@pytest.mark.parametrize("words", ['"journal": [{', "]}]} \\", '\\"{', "[" * 99])
def test_brackets_and_quotes_in_text_do_not_end_an_entry(game, target, words, monkeypatch):
    monkeypatch.setattr("boline.exchange.archive.CHUNK", 3)
    game.campaign.do(WriteNote(words))
    with restored(game("export campaign").text.encode(), target) as campaign:
        assert dump(campaign) == dump(game.campaign)


def test_a_file_that_is_cut_short_anywhere_or_runs_on_is_refused(game, target):
    data = game("note Rain", "note Snow", "export campaign").text.strip().encode()
    for length in range(20, len(data)):
        assert "truncated" in refusal(data[:length], target)
    strays = (b"7,", b'{"entry": 7, "changes": null},')
    for spoilt in (data + b"{}", *(data.replace(b'"journal": [', b'"journal": [' + stray) for stray in strays)):
        assert "The JSON" in refusal(spoilt, target)


@pytest.mark.parametrize("slip", ['"note "Snow"', '{"note Snow"', '["note Snow"', '"note \\\nSnow"'])
def test_a_slip_of_the_hand_in_the_journal_is_traced_to_its_entry(game, target, slip):
    text = game("note Rain", "note Snow", "note Hail", "export campaign").text
    assert "Journal entry 2: JSON is malformed" in refusal(text.replace('"note Snow"', slip).encode(), target)


def test_text_is_made_printable(text, target):
    document = json.loads(text)
    first(document, "character").update(name="Gre\nta\x1b[2J", note="one\ntwo\u202e")
    document["journal"][0]["entry"]["events"][0]["text"] = "\x9b31m"
    with restored(document, target) as campaign:
        again = json.loads(campaign.do(ExportCampaign()).text)
    assert first(again, "character")["name"] == r"Gre\nta\x1b[2J"
    assert first(again, "character")["note"] == "one\ntwo\\u202e"
    assert again["journal"][0]["entry"]["events"][0]["text"] == r"\x9b31m"


def test_the_command_names_its_file_shows_progress_and_never_overwrites(text, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("boline.storage.connection.STEPS_A_REPORT", 10)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    Path("all.json").write_text(text, encoding="utf-8")
    assert run(["import", "campaign", "all.json"]) == 0
    assert "Importing the journal: " in capsys.readouterr().err
    made = Path("the-ashes-of-magdeburg.boline")
    assert "is sound" in check(str(made)).text
    before = made.read_bytes()
    assert run(["import", "campaign", "all.json"]) == 1
    assert "never overwrites" in capsys.readouterr().err
    assert made.read_bytes() == before


def test_the_manual_names_every_key_of_every_record():
    manual = MANUAL.read_text(encoding="utf-8")
    rows = {line.split("`")[1]: line for line in manual.splitlines() if line.startswith("| `")}
    for kind in REGISTRY.records:
        keys = {field.encode_name for field in inspect.type_info(REGISTRY.record_type(kind)).fields} - {"id", "owner"}
        assert {key for key in keys if f"`{key}`" not in rows[kind]} == set(), kind


def test_the_manuals_example_is_a_campaign(target):
    example = MANUAL.read_text(encoding="utf-8").partition("```json")[2].partition("```")[0]
    with restored(example.encode(), target) as campaign:
        assert campaign.do(Show()).text.startswith("Magdeburg: Monday 1 March 1632, 06:00")
