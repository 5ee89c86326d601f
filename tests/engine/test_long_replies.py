"""What grows with the history comes in pieces, and says the same as the whole reply."""

import json
import sys
import tempfile

import pytest
from msgspec import to_builtins

from boline import Campaign, verbs
from boline.cli.main import run
from boline.engine.reply import Spool
from boline.storage.format import seal
from boline.text import Tag, parts_in

REPORTS = [
    "log --all",
    "ledger --all",
    "recap --party --days 900",
    "export chronicle",
    "export ledger",
    "export campaign",
]


@pytest.fixture
def long(game, monkeypatch):
    monkeypatch.setattr("boline.engine.reply.BATCH", 4)
    game("character add Tomáš --class magic-user --purse 90000", "hire Tomáš scholar", "wait 2y")
    game(*["earn Tomáš 1.5", "hurt Tomáš 1", "heal Tomáš 1"] * 5)
    return game


def words(game, line):
    return [*line.split(), "--campaign", game.campaign.file.path]


@pytest.mark.parametrize("size", [0, 1, 99, 100, 101, 300])
def test_a_spool_is_read_either_way_and_again(size):
    spool, items = Spool(range(size)), list(range(size))
    assert (len(spool), list(spool), list(reversed(spool)), list(spool)) == (size, items, items[::-1], items)
    backwards = Spool(range(size), backwards=True)
    assert (list(backwards), list(reversed(backwards))) == (items[::-1], items)


@pytest.mark.parametrize("line", REPORTS)
def test_the_pieces_make_the_whole_reply(long, line, tmp_path, capfd):
    whole = long(line)
    assert run([*words(long, line), "--json"]) == 0
    assert json.loads(capfd.readouterr().out) == json.loads(json.dumps(to_builtins(whole.as_json())))
    assert run([*words(long, line), "--output", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out").read_bytes().decode() == whole.text.removesuffix("\n") + "\n"


def test_a_long_log_keeps_the_marks_that_a_terminal_colours(long):
    long(*["note Secret"] * 5)
    pieces = long.campaign.stream(verbs.Log(all=True)).messages()
    marks = sum(parts_in(piece).count(Tag("[referee]", "secret")) for piece in pieces)
    assert marks == long("log --all").text.count("[referee]") >= 10


def test_a_slow_reader_holds_no_lock(long):
    pieces = long.campaign.stream(verbs.Log(all=True)).text_pieces()
    before, first = long("log --all").text, next(pieces)
    with Campaign(long.campaign.file.path) as other, other.file.transaction(writing=True, at_once=True):
        other.do(verbs.Undo())
    assert len(first) < len(before)
    assert first + "".join(pieces) == before


@pytest.mark.parametrize("line", REPORTS)
def test_damage_half_way_gives_nothing_but_a_refusal(long, line, tmp_path, capfd):
    long.campaign.file.db.execute("UPDATE entries SET body = ?, seal = ? WHERE id = 4", (b"{", seal("entry", 4, b"{")))
    assert run(words(long, line)) == run([*words(long, line), "--output", str(tmp_path / "out")]) == 1
    assert capfd.readouterr().out == ""
    assert not (tmp_path / "out").exists()


def test_having_nowhere_to_spool_is_a_refusal(long, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
        assert "TMPDIR" in long.refused("log --all")


@pytest.mark.parametrize("line", [*REPORTS, "check", "undo 12 --force", "strike 4"])
def test_a_terminal_is_shown_progress_which_is_then_cleared(long, line, monkeypatch, capsys):
    monkeypatch.setattr("boline.storage.connection.STEPS_A_REPORT", 5)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run(words(long, line)) == 0
    first, *_, last, _ = capsys.readouterr().err.split("\r")
    assert (first.strip()[-1] in "%5", last.strip()) == (True, "")
