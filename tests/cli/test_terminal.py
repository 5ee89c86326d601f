import io
import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest

from boline.cli.grammar import command_names, parse
from boline.cli.help import FAMILIES, topic_names
from boline.cli.main import run
from boline.cli.script import split_words
from boline.registry import REGISTRY, TASKS
from boline.world.world import THREE_POSTS

NAMES, TOPICS = command_names(THREE_POSTS), topic_names(THREE_POSTS)


@pytest.fixture
def boline(tmp_path, monkeypatch, capsys):
    """Type a line at a terminal in an empty folder, and get its status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def type_line(line, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        status = run(split_words(line) if isinstance(line, str) else line)
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return type_line


@pytest.fixture
def begun(boline):
    boline("new Erfurt --date 1632-03-01")
    boline('character add Ännchen --class magic-user --level 3 --purse 50 --spells "Sleep,Light, Continual,Light"')
    boline("character add Kaspar --class magic-user --level 3 --magic candle --spells Web")
    return boline


def result(boline, line):
    status, printed = boline(f"{line} --json")
    assert status == 0, printed
    return json.loads(printed)["result"]


def test_new_and_open_change_the_current_campaign_and_say_so(boline, tmp_path):
    assert "no current campaign" in boline("show")[1]
    assert f"current campaign is now {tmp_path / 'erfurt.boline'}" in boline("new Erfurt")[1]
    boline("new Gotha")
    assert result(boline, "show")["campaign"] == "Gotha"
    assert result(boline, "show --campaign erfurt.boline")["campaign"] == "Erfurt"
    assert result(boline, "show")["campaign"] == "Gotha"
    assert "current campaign is now" in boline("open erfurt.boline")[1]
    assert result(boline, "show")["campaign"] == "Erfurt"


def test_the_option_comes_before_the_variable_and_the_variable_before_the_current_one(boline, monkeypatch):
    for name in ("Jena", "Weimar", "Gotha"):
        boline(f"new {name}")
    monkeypatch.setenv("BOLINE_CAMPAIGN", "weimar.boline")
    assert result(boline, "show")["campaign"] == "Weimar"
    assert result(boline, "--campaign jena.boline show")["campaign"] == "Jena"


def test_a_refused_new_leaves_no_file(boline, tmp_path):
    status, printed = boline("new Erfurt --date 1632-02-30")
    assert (status, "1632-02-30" in printed) == (1, True)
    assert not list(tmp_path.glob("*.boline"))


def test_names_match_without_case_accents_commas_or_apostrophes(begun):
    assert result(begun, "show ANNCHEN")["known"] == ["Light", "Sleep", "Light, Continual"]
    assert result(begun, 'memorize annchen "continual light"')["minutes"] == 120
    assert result(begun, "cast annchen light continual")["spell"] == "Light, Continual"
    assert result(begun, "book show ännchen’s spellbook")["title"] == "Ännchen's spellbook"


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("cast Anchen Sleep", 1, "Did you mean Ännchen?"),
        ("character add Ulf --class magic-user --level -1", 1, "not -1"),
        ("character add Ulf --class magic-user --level 99", 1, "not 99"),
        ("character add Ulf --class magic-user --level 21", 1, "level 20"),
        ("character add Ulf --class wizzard", 1, "wizzard"),
        ("character add annchen --class fighter", 1, "already"),
        ("earn Kaspar -5", 1, "not -5"),
        ("earn Kaspar nan", 1, "not nan"),
        ("earn Kaspar 0.005", 1, "hundredth"),
        ("roll 999999d999999", 1, "1,000"),
        ("roll 1d6 --roll dise=1", 1, "Did you mean dice?"),
        ("show --campaign nowhere.boline", 1, "nowhere.boline"),
        ("odds wait 1d", 1, "no odds"),
        ("odds run -x", 2, "-x"),
        ("character add Ulf", 2, "--class"),
        ("character add Ulf --class fighter --level two", 2, "whole number"),
        ("character add Ulf --class --level 2", 2, "--class needs a value"),
        ("character add Ulf --class fighter --languages Latin Greek", 2, "quotes"),
        ("character set Kaspar level 4", 2, "Did you mean --level?"),
        ("pay Kaspar 10 for beer", 2, "Did you mean --for?"),
        ("export spells spells.csv", 2, "--output"),
        ("rest 8h", 2, "For example: rest"),
        ("add character Ulf", 2, "Did you mean character add?"),
        ("status", 2, "Did you mean show?"),
        ("character set Kaspar --lab 500", 2, "Did you mean --laboratory?"),
        ("prepare Kaspar Web --athame", 2, "Did you mean --with athame?"),
        ("spells --class cleric", 2, "It takes --list and --level."),
        ("wait 1 moon", 1, "3mo"),
        ("character", 2, "add or set"),
        ("casst Kaspar Web", 2, "Did you mean cast?"),
        ("cast Kaspar Web --for", 2, "no option --for"),
        ("prepare Kaspar Web --candle 3", 2, "Did you mean --candles?"),
        ("prepare Kaspar Web --candles", 2, "--candles needs a value"),
        ("prepare Kaspar Web --salt=yes", 2, "--salt takes no value"),
        ("show --as=", 2, "--as needs a value"),
        ("--level 3 character set Kaspar", 2, "--level cannot come before the command"),
        ("help castng", 2, "Did you mean casting?"),
        ("prepare Kaspar Web --roll save", 2, "save=14"),
        ("earn Kaspar 5 --output out.txt", 2, "only read"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(begun, tmp_path, line, status, cause):
    before = (tmp_path / "erfurt.boline").read_bytes()
    got, printed = begun(line)
    assert (got, printed.count("\n")) == (status, 1)
    assert cause in printed
    assert json.loads(begun(f"{line} --json")[1]) == {"ok": False, "error": printed.strip()}
    assert (tmp_path / "erfurt.boline").read_bytes() == before


def test_numbers_as_people_type_them(begun):
    assert result(begun, "earn Kaspar 1,500.25")["purse"] == 1500.25
    assert result(begun, "prepare Kaspar Web --modifier -3 --roll stars=5")["modifier"] == -5
    assert result(begun, "prepare Kaspar Web --modifier +3 --force")["modifier"] == 1
    assert result(begun, "roll d% --roll dice=00")["total"] == 100


def test_control_characters_print_as_text(begun):
    name = "[red]Eve\x1b[2J\n\x9b\u202e\udcff"
    assert begun(["character", "add", name, "--class", "fighter"])[0] == 0
    for line in (["show"], ["show", name], ["log"], ["show", f"x{name}"], [name], ["show", f"--{name}"]):
        printed = begun(line)[1]
        assert r"[red]Eve\x1b[2J\n\x9b\u202e\udcff" in printed
        assert all(part.isprintable() for part in printed.split("\n"))


def test_json_has_the_dice_and_the_events(begun):
    reply = json.loads(begun("prepare Kaspar Web --roll stars=6 --roll save=19 --roll harm=1 --json")[1])
    assert [(roll["name"], roll["faces"]) for roll in reply["rolls"]] == [("stars", [6]), ("save", [19])]
    assert [event["kind"] for event in reply["events"]] == ["stars", "prepared"]
    assert "d20 19 - 2 = 17 against 14: prepared, 20 minutes" in reply["text"]
    assert "Not used: harm=1" in reply["text"]


def test_ask_prompts_for_each_roll_and_asks_again_after_a_slip(begun):
    status, printed = begun("prepare Kaspar Web --ask", stdin="6\n21\n1\n3\n3 2\n")
    assert status == 0
    assert "Kaspar: save, 1d20" in printed
    assert printed.count("That takes") == 2
    assert "takes 5 damage" in printed


def test_ask_with_no_answer_does_nothing(begun):
    assert begun("prepare Kaspar Web --ask", stdin="6\n")[0] == 1
    assert result(begun, "show")["time"] == "06:00"


class Keyboard(io.StringIO):
    """After its lines comes the end of input, or else an exception."""

    def __init__(self, lines, then):
        super().__init__(lines)
        self.then = then

    def readline(self):
        if not (line := super().readline()) and self.then:
            raise self.then
        return line


@pytest.mark.parametrize("escape", [None, KeyboardInterrupt, SystemExit], ids=["Ctrl-D", "Ctrl-C", "closed"])
def test_a_player_cannot_leave_a_typed_die_unseen(begun, monkeypatch, capsys, escape):
    begun("stars --roll stars=6")
    for typed in ("", "1\n"):
        assert "player typed" not in begun("inbox")[1]
        monkeypatch.setattr(sys, "stdin", Keyboard(typed, escape))
        with pytest.raises(escape) if escape else nullcontext():
            run(split_words("prepare Kaspar Web --ask --as Kaspar"))
    if escape is SystemExit:
        begun("depart Kaspar --as Kaspar")
    else:
        assert capsys.readouterr().err.count("The referee is told") == 1
    assert begun("inbox")[1].count("typed save d20 1 for `prepare Kaspar Web`, and then did not finish it") == 1


@pytest.mark.parametrize("typed", ["1\n3\n3 2\n", "1\n\n"])
def test_a_player_who_finishes_or_leaves_the_rest_to_boline_is_not_reported(begun, typed):
    begun("stars --roll stars=6")
    assert begun("prepare Kaspar Web --ask --as Kaspar", stdin=typed)[0] == 0
    assert "player typed" not in begun("inbox")[1]


def test_a_script_is_all_or_nothing(begun, tmp_path):
    (tmp_path / "bad.txt").write_text("earn Kaspar 10\n\ncast Kaspar Web\n")
    status, printed = begun("run bad.txt")
    assert (status, printed.startswith("Line 3 (cast Kaspar Web)")) == (1, True)
    assert result(begun, "show Kaspar")["purse"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_script_as_an_editor_saves_it(begun, tmp_path, encoding):
    script = "# The night’s takings\r\nboline earn Ännchen 10 --for “a wager #2”  # won at dice\r\n\r\nwait 1d\r\n"
    (tmp_path / "night.txt").write_bytes(script.encode(encoding))
    assert result(begun, "run night.txt")["commands"] == 2
    assert result(begun, "ledger Ännchen")["rows"][-1]["reason"] == "a wager #2"


def test_a_script_pasted_from_a_page_keeps_its_line_numbers(begun, tmp_path):
    (tmp_path / "page.md").write_text("```console\n$ boline earn Kaspar 10\n```\n")
    assert result(begun, "run page.md")["commands"] == 1
    (tmp_path / "page.md").write_text("```console\n$ boline earn Nobody 10\n```\n")
    assert begun("run page.md")[1].startswith("Line 2 ")


def test_a_script_in_another_encoding_is_owned_up_to_or_named(begun, tmp_path):
    (tmp_path / "night.txt").write_bytes("earn Kaspar 10 --for Třeboň\n".encode("cp1250"))
    assert "--encoding" in begun("run night.txt")[1]
    assert "(Třeboň)" in begun("run night.txt --encoding cp1250")[1]
    (tmp_path / "night.docx").write_bytes(b"PK\x03\x04 and so on")
    assert "plain text" in begun("run night.docx")[1]


def test_a_players_script_cannot_act_as_another(begun, tmp_path):
    (tmp_path / "sly.txt").write_text("pay Ännchen 50 --to Kaspar --as Ännchen\n", encoding="utf-8")
    assert begun("run sly.txt --as Kaspar")[0] == 1


def test_undo_and_redo_go_any_number_of_steps(begun):
    for line in ("earn Kaspar 5", "wait 2d", "earn Kaspar 7"):
        begun(line)
    assert result(begun, "undo 2")["commands"] == ["earn Kaspar 7", "wait 2d"]
    assert (result(begun, "show")["date"], result(begun, "show Kaspar")["purse"]) == ("1632-03-01", 5)
    assert "can redo 2 actions" in begun("redo 3")[1]
    begun("redo")
    begun("earn Kaspar 1")
    assert "nothing to redo" in begun("redo")[1]
    assert [row["amount"] for row in result(begun, "ledger Kaspar")["rows"]] == [5, 1]


def test_output_writes_a_new_file_only(begun, tmp_path):
    assert begun("show Kaspar --output sheet.txt")[0] == 0
    assert begun("show --output sheet.txt")[0] == 1
    assert (tmp_path / "sheet.txt").read_text(encoding="utf-8").startswith("Kaspar, magic-user 3")


@pytest.mark.parametrize("text", ["-h", "--help", "--json", "help", "It is -5 outside"])
def test_any_words_after_two_dashes_are_a_note(begun, text):
    assert begun(f"--campaign erfurt.boline note -- {text}")[0] == 0
    assert f"{text}\n" in begun("log --last 1")[1]


def test_an_option_in_front_wins_and_faces_keep_their_order():
    call = parse(split_words("--as Ada --roll own=1 odds --force level up Ada --as Bea --roll own=2"))
    assert (call.viewer, call.faces, call.odds, call.force) == ("Ada", {"own": [1, 2]}, True, True)


@pytest.mark.parametrize("line", ["", "-h", "--help", "help"])
def test_the_first_help_fits_one_screen_and_names_every_topic(boline, line):
    status, printed = boline(line)
    rows = printed.splitlines()
    assert (status, len(rows) < 24, max(map(len, rows)) <= 80) == (0, True, True)
    assert [topic for topic in TOPICS if topic not in printed] == []


def test_every_command_is_under_a_topic_and_has_a_page_with_its_figures_in(boline):
    by_topic = "".join(boline(f"help {topic}")[1] for topic in TOPICS if topic != "all")
    everything = boline("help all")[1]
    assert [everything.count(f"\n  {family} ") for family in FAMILIES] == [1] * 6
    for listing in (by_topic, everything + "".join(boline(f"help {family}")[1] for family in FAMILIES)):
        assert [name for name in NAMES if f"\n  {name} " not in listing.replace("\n", " \n")] == []
    for name in NAMES:
        page = boline(f"{name} --help")[1]
        assert (page.startswith(f"boline {name}"), "For example" in page, "{" in page) == (True, True, False)
    assert not {*TOPICS} & {name.split()[0] for name in NAMES}
    assert "make potion" in boline("help make")[1]
    assert "--roll NAME=FACES" in boline("help options")[1]


def test_a_system_declares_only_tasks_that_exist_and_suggests_only_commands_that_do(boline):
    for system in REGISTRY.every:
        assert {*system.tasks} <= {*TASKS}
        for word, meant in system.other_words.items():
            assert f"Did you mean {meant}?" in boline(word)[1]
            assert meant.partition(" --")[0] in NAMES


def test_a_system_can_put_a_command_under_a_task(boline, monkeypatch):
    monkeypatch.setitem(REGISTRY.systems["candle"].tasks, "money", ("stock",))
    assert "\n  stock " in boline("help money")[1]
    assert "\n  stock " in boline("help candle")[1]


def test_an_option_that_is_on_unless_refused_is_shown_both_ways(boline):
    page = " ".join(boline("export campaign --help")[1].split())
    assert (
        "--journal / --no-journal Include the history: the log, the ledger, undo and redo. Default --journal." in page
    )


def test_help_has_the_figures_of_the_campaign_in_hand(begun):
    assert "+4" in begun("prepare --help")[1]
    begun("set candle.modifiers.book 3")
    assert ("+3" in begun("prepare --help")[1], "+4" in begun("prepare --help")[1]) == (True, False)
    begun("new Gotha")
    assert "+4" in begun("help prepare")[1]
    assert "+4" not in begun("--campaign erfurt.boline help prepare")[1]


def make_newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b"?" * 999), make_newer, lambda path: path.unlink()])
def test_what_needs_no_campaign_says_when_it_cannot_follow_the_current_one(begun, tmp_path, spoil):
    lines = ["prepare --help", "odds try rite --level 3 --spell-level 1 --book"]
    published = [begun(line)[1] for line in lines]
    begun("set candle.modifiers.book 3")
    assert not {begun(line)[1] for line in lines} & {*published}
    spoil(tmp_path / "erfurt.boline")
    for line, answer in zip(lines, published, strict=True):
        status, printed = begun(line)
        assert (status, printed.startswith(f"{answer}These are the published rules")) == (0, True)
    assert begun(f"{lines[1]} --campaign erfurt.boline")[0] == 1


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["mem"], ["memorise"]),
        (["make", "p"], ["potion"]),
        (["cast", "ann"], ["Ännchen"]),
        (["odds", "cast", "Kaspar", "Magic\\ Mi"], ["Magic Missile"]),
        (["memorise", "Kaspar", "Sleep", "Sle"], ["Sleep"]),
        (["prepare", "Kaspar", "Web", "--with", "staff,ath"], ["staff,athame"]),
        (["prepare", "Kaspar", "Web", "--can"], ["--candles"]),
        (["study", "Kaspar", "Web", "--as", "Kaspar", "--from", ""], ["Kaspar's spellbook"]),
        (["--as=Kaspar", "give", ""], ["Kaspar's spellbook"]),
        (["give", "--as", "=", "Kaspar", ""], ["Kaspar's spellbook"]),
        (["prepare", "--modifier", "-2", "--salt", "Kaspar", "Sle"], ["Sleep"]),
        (["show", "--as", "k"], ["Kaspar"]),
        (["show", "--as=k"], ["--as=Kaspar"]),
        (["prepare", "--with=ath"], ["--with=athame"]),
        (["show", "--campaign", ""], []),
        (["help", "down"], ["downtime"]),
    ],
)
def test_completion_knows_the_campaigns_names(begun, typed, offered):
    assert begun(["--complete", *typed])[1].splitlines() == offered


def test_each_demo_is_a_new_campaign_with_a_caster_of_each_system(boline):
    briefing = result(boline, "demo")
    assert {glance["system"] for glance in briefing["glances"]} == {"libellus", "candle", "maleficar"}
    story = boline("log --all")[1]
    assert all(words in story for words in ("steals The Drowned Bell", "translat", "laboratory loses", "backlash"))
    assert "Shield on Greta ends" in boline("wait --until next")[1]
    assert "fleeting Mirror Image is lost" in boline("wait --until next")[1]
    assert "demo-2.boline" in boline("demo")[1]


def test_all_that_the_demo_suggests_can_be_done(boline):
    offered = [line for line in boline("demo")[1].splitlines() if line.startswith("  boline ") and "serve" not in line]
    assert len(offered) > 3
    assert [line for line in offered if boline(line)[0]] == []


@pytest.mark.parametrize(("line", "words"), [("prepare Kaspar Web", "Kaspar's rite"), ("rules", "as published")])
def test_a_command_imports_nothing_heavy(begun, line, words):
    command = [sys.executable, "-v", "-m", "boline", *line.split()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = set(re.findall(r"^import '(\w+)'", done.stderr, re.MULTILINE))
    assert (words in done.stdout, "msgspec" in imported) == (True, True)
    assert not {"jinja2", "starlette", "chardet", "difflib", "markdown_it", "click", "typing_extensions"} & imported
    assert line == "rules" or "fractions" not in imported


def test_a_wait_does_not_load_a_work_that_is_running_and_far_from_its_end(begun):
    begun("character add Bo --class magic-user --magic libellus --purse 9000 --spells Sleep")
    assert begun("research Bo Fly --supplies 3000 --roll time=6,6,6")[0] == 0
    command = [sys.executable, "-v", "-m", "boline", "wait", "1d"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "import 'boline.game.time.commands'" in done.stderr
    assert "import 'boline.systems.libellus.works" not in done.stderr
