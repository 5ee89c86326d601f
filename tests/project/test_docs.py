"""The manual is run, and held against the code."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from boline.cli.grammar import EVERY_COMMAND, find_command
from boline.cli.help import COMMON
from boline.cli.main import run
from boline.cli.script import split_words
from boline.plugin.fields import fields_of
from boline.registry import REGISTRY, command_in

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDES = [page for page in PAGES if page.parent.name == "guides" or page.stem in ("terminal", "file-format")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name)


def examples(page):
    """Each command in a `console` block, an `sh` block or a guide's table, in order, with any output shown."""
    found, language = [], None
    for line in page.read_text(encoding="utf-8").splitlines():
        if line.startswith("```"):
            language = line.removeprefix("```") if language is None else None
        elif language == "console" and line.startswith("$ boline "):
            found.append((line.removeprefix("$ boline "), []))
        elif language == "console":
            found[-1][1].append(line)
        elif page in GUIDES and language == "sh" and line.startswith("boline "):
            found.append((line.removeprefix("boline "), []))
        elif page in GUIDES and line.startswith("|"):
            found += [(command, []) for command in re.findall(r"`boline (.+?)(?: \\\| .*)?`", line)]
    return found


def shows(shown, printed):
    """Whether these lines are all that was printed. `...` stands for any words, or alone for any lines."""
    lines = ["(?s:.*)" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + " *\n" for line in shown]
    return re.fullmatch("".join(lines), printed) is not None


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def options_of(words):
    command = find_command(words[words[0] == "odds" :], {})[0]
    own = {flag for field in fields_of(command) for flag in (field.flag, field.opposite)}
    return own | {name.split()[0] for name, _ in COMMON}


def test_generated_pages_are_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, f"run `make docs` to bring {path.name} up to date"


@pytest.mark.parametrize("name", EVERY_COMMAND)
def test_every_command_is_explained_with_an_example(name):
    command = command_in(EVERY_COMMAND[name], name)
    assert vars(command).get("__doc__")
    assert all(field.help for field in fields_of(command))
    words = split_words(command.example)
    assert find_command(words[words[0] == "odds" :], {})[0] is command
    flags = {flag for field in fields_of(command) for flag in (field.flag, field.opposite)} | {"--output", "--as"}
    assert {word for word in words if word.startswith("--")} <= flags | {"--campaign", "--json"}


def test_every_house_rule_has_a_label_and_bounds_that_hold_its_published_value():
    for rule in REGISTRY.house_rules().values():
        assert rule.label[0].isupper()
        assert rule.bounds or rule.tidy
        assert rule.read(rule.default) == rule.default


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_commands_work_and_print_what_it_shows(page, tmp_path, monkeypatch, capsys):
    """Each page starts in a folder that holds only the files that it shows, in blocks marked `file=NAME`."""
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        Path(name).write_text(text, encoding="utf-8")
    for line, shown in examples(page):
        status, printed = run(split_words(line)), capsys.readouterr()
        assert status == 0 or shown, (line, printed.err)
        assert not shown or shows(shown, printed.out + printed.err), (line, printed)


def test_output_may_be_cut_only_where_it_says_so():
    assert shows(["one", "...", "f...r"], "one\ntwo\n\nthree\nfour\n")
    assert not shows(["one", "three"], "one\ntwo\nthree\n")
    assert not shows(["one"], "one\ntwo\n")


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_commands_that_cannot_be_run_have_only_real_options(page):
    """These are the commands named in a sentence, and those that start a server."""
    text = page.read_text(encoding="utf-8")
    in_sentences = re.findall(r"`(?:boline )?(?!systemctl)([a-z][^`\n]* --[^`\n]+)`", text)
    for mention in in_sentences + re.findall(r"^boline (serve .*)", text, re.MULTILINE):
        words = mention.split()
        assert {word for word in words if word.startswith("--")} <= options_of(words), mention


@pages_with("python")
def test_a_pages_python_runs(page, tmp_path):
    program = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", program], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
