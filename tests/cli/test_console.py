"""Code pages, full disks, closed pipes and Windows' console, each brought about or imitated."""

import ctypes
import errno
import io
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import segno
from trust.processes import contents

from boline.cli import output
from boline.cli.grammar import parse
from boline.engine.reply import Reply
from boline.storage.connection import STEPS_A_REPORT, counted
from boline.world.events import marked

NAME = "Dvořák ハル 🜍"
BLOCKS = {"█": (0, 0), "▀": (0, 1), "▄": (1, 0), " ": (1, 1)}
"""The upper and lower square that each draws in white on black, with 1 for a dark one."""

with_a_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
buffered_or_not = pytest.mark.parametrize("unbuffered", ["", "1"], ids=["buffered", "unbuffered"])


@pytest.fixture
def boline(game):
    """The real command, with Windows' Western code page for its pipes."""
    game(f'character add "{NAME}" --class fighter', "character add Jost --class fighter")

    def command(*words, unbuffered="", **options):
        settings = {"PYTHONIOENCODING": "cp1252", "PYTHONUNBUFFERED": unbuffered, "BOLINE_CAMPAIGN": str(game.path)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | settings} | options
        return subprocess.run([sys.executable, "-m", "boline", *words], **options)

    return command


def through_powershell(printed):
    """What `>` saves in Windows PowerShell 5.1."""
    return printed.decode("cp850").replace("\n", "\r\n").encode("utf-16")


def test_pipes_are_utf8_whatever_the_code_page(boline):
    assert NAME in boline("show").stdout.decode()
    assert "Žofie" in boline("show", "Žofie").stderr.decode()
    assert "Třeboň" in boline("run", "-", input="earn Jost 1 --for Třeboň".encode()).stdout.decode()


def test_json_outlives_powershells_redirection(boline):
    saved = through_powershell(boline("show", NAME, "--json").stdout)
    assert json.loads(saved)["result"]["name"] == NAME


def test_a_campaign_outlives_powershells_redirection(boline, game, tmp_path):
    saved, copy = through_powershell(boline("export", "campaign").stdout), tmp_path / "copy.boline"
    assert boline("import", "campaign", "-", "--campaign", copy, input=saved).returncode == 0
    assert contents(copy) == contents(game.path)


def test_piped_faces_may_have_a_byte_order_mark_or_follow_stray_bytes(boline):
    marked = boline("roll", "1d20", "--ask", "--json", input="17\r\n".encode("utf-8-sig"))
    strayed = boline("roll", "1d20", "--ask", "--json", input=b"\x81\xff\n17\n")
    assert [json.loads(done.stdout)["result"]["total"] for done in (marked, strayed)] == [17, 17]


@buffered_or_not
@pytest.mark.parametrize("words", [["export", "campaign"], ["log"], ["show", "--json"]], ids=" ".join)
def test_an_answer_cut_short_by_the_disk_is_a_failure(boline, tmp_path, monkeypatch, words, unbuffered):
    resource = pytest.importorskip("resource")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut cached bytecode short too
    with open(tmp_path / "answer", "wb") as file:
        done = boline(
            *words,
            stdout=file,
            unbuffered=unbuffered,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)),
        )
    assert (tmp_path / "answer").stat().st_size == 40
    assert (done.returncode, done.stderr) == (3, b"The answer could not be written in full: File too large.\n")


@with_a_full_device
@buffered_or_not
@pytest.mark.parametrize("options", [[], ["--json"]], ids=["text", "json"])
def test_an_act_whose_answer_is_lost_is_said_to_be_kept(boline, game, options, unbuffered):
    with open("/dev/full", "wb") as full:
        done = boline("earn", "Jost", "2", *options, stdout=full, unbuffered=unbuffered)
    told = b"`earn` was done and is kept, but its answer could not be written: No space left on device.\n"
    assert (done.returncode, done.stderr, game.sheet("Jost")["purse"]) == (3, told, 2)


@with_a_full_device
def test_a_refusal_is_still_one_when_it_cannot_be_written(boline):
    with open("/dev/full", "wb") as full:
        done = boline("earn", "Nobody", "2", "--json", stdout=full)
        assert (done.returncode, b"Nobody" in done.stderr) == (1, True)
        assert boline("earn", "Nobody", "2", stderr=full).returncode == 1


@with_a_full_device
def test_a_server_that_cannot_give_its_links_stops(boline):
    with open("/dev/full", "wb") as full:
        done = boline("serve", "--port", "0", stdout=full, timeout=60)
    assert (done.returncode, done.stderr) == (3, b"The answer could not be written in full: No space left on device.\n")


@pytest.mark.parametrize(("who", "status"), [("Jost", 0), ("Nobody", 1)])
def test_a_closed_pipe_changes_no_status_and_gets_no_complaint(boline, who, status):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = boline("earn", who, "2", "--json", stdout=pipe)
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no preexec_fn")
def test_an_act_needs_no_streams(boline, game):
    assert boline("earn", "Jost", "2", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert game.sheet("Jost")["purse"] == 2


class SaysInvalid(io.TextIOWrapper):
    def write(self, text):
        raise OSError(errno.EINVAL, "Invalid argument")


def test_windows_word_for_a_closed_pipe_is_believed_only_of_a_pipe(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with SaysInvalid(io.FileIO(writing, "w"), "utf-8") as pipe:
        output.write(pipe, "Unread")
    with SaysInvalid(io.FileIO(tmp_path / "file", "w"), "utf-8") as file, pytest.raises(output.Unwritten):
        output.write(file, "Lost")


class Screen(io.StringIO):
    """A Windows console, with the two calls of kernel32 that concern it. It starts with escape codes off."""

    mode = 0x3
    is_modern = True

    def isatty(self):
        return True

    def fileno(self):
        return 1

    def GetConsoleMode(self, handle, mode):
        mode.contents.value = self.mode
        return True

    def SetConsoleMode(self, handle, mode):
        self.mode = mode if self.is_modern else self.mode
        return self.is_modern

    def write(self, text):
        assert self.mode & 0x4 or "\x1b" not in text
        return super().write(text)


@pytest.fixture
def screen(monkeypatch):
    screen = Screen()
    for name in ("NO_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform="win32", stdout=screen, stderr=screen))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=lambda descriptor: 7))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=screen), raising=False)
    return screen


@pytest.mark.parametrize(
    ("is_modern", "mode", "shown"),
    [(True, 0x7, "\x1b[35m[referee] A secret\x1b[0m\n"), (False, 0x3, "[referee] A secret\n")],
)
def test_a_windows_console_gets_colour_only_once_it_has_agreed(screen, is_modern, mode, shown):
    screen.is_modern = is_modern
    output.show(Reply(marked("A secret"), {}), as_json=False)
    assert (screen.mode, screen.getvalue()) == (mode, shown)


@pytest.mark.parametrize("line", ["log", "recap"])
def test_a_users_own_words_cannot_pass_for_the_referees_mark(game, screen, line):
    game('note "[referee] Forged" --everyone', 'note "[ruling 1] Forged too" --everyone', 'note "[referee] Secret"')
    output.show(game.campaign.stream(parse([line]).command), as_json=False)
    coloured = [row for row in screen.getvalue().split("\n") if row.startswith(("\x1b[35m", "\x1b[33m"))]
    assert "Forged" in screen.getvalue()
    assert not any("Forged" in row for row in coloured)
    assert any("[referee] [referee] Secret" in row for row in coloured) == (line == "log")


def test_progress_is_shown_and_cleared_with_no_escape_code(screen):
    with output.progress_shown():
        list(counted(range(STEPS_A_REPORT), "Importing", 2 * STEPS_A_REPORT))
    shown, erasure, rest = screen.getvalue().split("\r")
    assert (shown.split(), erasure, rest) == (["Importing:", "[##########----------]", "50%"], " " * len(shown), "")


@pytest.mark.parametrize(
    ("is_modern", "colours"), [(True, ("\x1b[38;5;231m\x1b[48;5;16m", "\x1b[0m")), (False, ("", ""))]
)
def test_a_qr_code_brings_its_own_black_and_white_if_it_can(screen, is_modern, colours):
    screen.is_modern, link = is_modern, "http://192.168.1.9:1632/join/a-key"
    output.show_qr_code(link)
    squares = []
    for row in screen.getvalue().rstrip("\n").split("\n"):
        blocks = row.removeprefix(colours[0]).removesuffix(colours[1])
        assert blocks.join(colours) == row
        squares += zip(*map(BLOCKS.get, blocks), strict=True)
    assert squares[:-1] == [tuple(row) for row in segno.make_qr(link, error="L").matrix_iter()]
