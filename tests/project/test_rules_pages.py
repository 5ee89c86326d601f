"""The rules as written, held against the rules as played."""

import re
from contextlib import suppress

import pytest

from boline.errors import Refusal
from boline.plugin.fields import fields_of
from boline.registry import COMMANDS, REGISTRY, command_in

every_system = pytest.mark.parametrize("system", REGISTRY.systems.values(), ids=list(REGISTRY.systems))


@every_system
def test_a_page_credits_its_blog_and_names_no_rule_that_is_not_there(system):
    page = REGISTRY.rules_page(system)
    assert system.credit in page
    for name in re.findall(rf"`({system.name}\.[a-z.-]*[a-z])`", page):
        assert any(f"{rule}.".startswith(f"{name}.") for rule in REGISTRY.house_rules())


@every_system
def test_every_option_on_a_page_exists(system):
    fields = [field for name, module in COMMANDS.items() for field in fields_of(command_in(module, name))]
    flags = {flag for field in fields for flag in (field.flag, field.opposite)} | {"--force", "--roll"}
    assert set(re.findall(r"--[a-z][a-z-]*", REGISTRY.rules_page(system))) <= flags


@pytest.mark.parametrize("system", REGISTRY.every, ids=lambda system: system.name)
def test_numbers_agree_with_their_nouns_under_any_house_rule(system):
    changes = [{name: value} for name, rule in REGISTRY.house_rules().items() for value in rule.choices or "012"]
    pages = set()
    for change in changes:
        with suppress(Refusal):
            pages.add(REGISTRY.rules_page(system, REGISTRY.changed({}, change)))
    assert len(pages) > 2
    nouns = "(?:second|minute|turn|round|hour|day|week|coin|point|time|spell)"
    leak = rf"(?<![\w.,:])(?:1 {nouns}s|[02] {nouns}\b(?! level)|1 × SL|1 dice|2 die\b)|[{{}}]|\bNone\b"
    leak += r"|[^\n.]\n\d+\. "  # a number that starts a line in mid-sentence would become a list
    assert {found for page in pages for found in re.findall(leak, page)} == set()


@pytest.mark.parametrize(
    ("change", "published", "changed"),
    [
        ("candle.backlash.threshold 2", "shows SL or less", "shows 2 × SL or less"),
        ("candle.book-is-device on", "The spellbook is safe.", "So must the spellbook."),
        ("candle.incense-price 1", "at 10 coins per SL", "at 1 coin per SL"),
        ("candle.incense-price 12", "at 10 coins per SL", "at 12 coins per SL"),
        ("maleficar.copy-removes 2", "Remove 1 opposing die,", "Remove 2 opposing dice,"),
        ("libellus.study.hours-per-level 3", "page for 1 hour per SL", "page for 3 hours per SL"),
        ("common.round-seconds 12", "a round is 6 seconds (10 in B/X).", "a round is 12 seconds."),
    ],
)
def test_a_page_follows_the_house_rules(game, change, published, changed):
    page = f"rules {change.partition('.')[0]}"
    assert published in game(page).text
    game(f"set {change}")
    assert changed in game(page).text
    assert published not in game(page).text


def test_the_printed_table_of_works_is_the_posts():
    page = REGISTRY.rules_page(REGISTRY.systems["libellus"])
    assert re.findall(r"\| (\dd\d+ (?:days|hours) \|.*) \|\n", page) == [
        "2d6 days | 40 | none | fails",
        "3d6 days | 30 | 1,000 | resumes",
        "2d6 days | 25 | 750 | fails",
        "1d6 days | 20 | 500 | resumes",
        "1d4 days | 20 | 250 | resumes",
        "1d10 hours | none, but a fee of 1 per SL | none | resumes",
        "2d6 days | 50 | 1,000 | fails",
        "1d6 days | 50 | 1,000 | fails",
    ]


@pytest.mark.parametrize(
    ("topic", "words"),
    [
        ("casting", "Anyone watching can tell"),
        ("memorising", "who answers a prayer"),
        ("libraries", "only in large cities"),
        ("retainers", "misprint"),
        ("preparing", "lighted place"),
        ("tables", "Boline's own"),
        ("abroad", "Hired scholars keep working"),
    ],
)
def test_rules_left_to_the_table_can_be_looked_up(game, topic, words):
    assert words in game(f"rules {topic}").text


@every_system
def test_a_page_is_shown_without_its_markdown_and_loses_no_word(game, system):
    shown = game(f"rules {system.name}").text
    assert not re.search(r"[`*|#]", shown)
    page = re.sub(r".*\n\|---.*", "", REGISTRY.rules_page(system))  # a wide table loses its first heading
    assert set(re.findall(r"\w+", page.lower())) <= set(re.findall(r"\w+", shown.lower()))


def test_a_narrow_table_is_in_columns_and_a_wide_one_in_points(game):
    assert "\n  Made         1d20 × 100\n" in game("rules libellus").text
    assert "\n- A ring of salt. Option: --salt. Save: +2.\n" in game("rules candle").text
