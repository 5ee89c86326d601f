"""The pages that need no campaign and no link."""

import re
from fractions import Fraction

import pytest
from playwright.sync_api import expect
from web.harness import photograph, scrolls_sideways, serious_findings, tap, words

import boline
from boline.dice.exact import Weights, certain, totals
from boline.dice.notation import parse
from boline.plugin.odds import MOST_COLUMNS, graph, histogram
from boline.registry import REGISTRY
from boline.web.pages.calculator import render_chapter

CALCULATORS = ["/calculator/", *(f"/calculator/{each}" for each in ("research", "crafts", "study", "dice"))]
PAGES = [*CALCULATORS, "/compare/", "/rules/", *(f"/rules/{name}" for name in REGISTRY.systems)]


@pytest.fixture
def empty(serve):
    return serve(None)


def test_the_pages_are_the_same_with_a_campaign_and_without(empty, table):
    without, player = empty.stranger(), table.client("Greta")
    for path in PAGES:
        assert words(without.get(path)) == words(player.get(path))


def test_a_studys_bands_are_the_exact_odds(empty):
    page = words(empty.stranger().get("/calculator/study/quote?level=5&spell_level=3&weeks=2&spend=single"))
    for band, chance in boline.learning_odds(5, 3, weeks=2, spend="single").items():
        shown = re.search(
            rf"{band.replace('-', ' ').capitalize()} [A-Z][^%<\d]+ (<?[\d.]+%)", page.rpartition("7 weeks")[2]
        )
        assert shown[1] == (f"{float(chance):.1%}" if chance > 0.001 else "<0.1%")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/calculator/quote?level=1&spell_level=4", "has no 4th-level slot"),
        ("/calculator/research/quote?supplies=lots", 'not "lots"'),
        ("/calculator/study/quote?weeks=9", "from 1 to 7"),
        ("/calculator/dice/quote?dice=900d900", "too large"),
        ("/compare/?candle.max-candles=many", 'not "many"'),
        ("/compare/?up_to=500", "from 1 to 36"),
    ],
)
def test_bad_figures_get_a_message(empty, address, message):
    assert message in words(empty.stranger().get(address))


def test_an_unknown_system_has_no_rules(empty):
    assert empty.stranger().get("/rules/alchemy").status_code == 404


def test_markdown_lets_no_markup_or_style_through():
    chapter = render_chapter("## The Rite\n\n<script>alert(1)</script> [a](javascript:alert(1))\n\n| n |\n|--:|\n| 1 |")
    assert chapter.sections == {"the-rite": "The Rite"}
    assert not re.search("<script|href|style=", chapter.html)
    assert '<td class="number">1</td>' in chapter.html


def test_a_histogram_leaves_room_for_what_cannot_happen():
    chart = histogram(Weights({2: 2, 4: 1, 8: 1}, 4), limit=5)
    assert [round(column.left) for column in chart.columns] == [2, 27, 77]
    assert [(column.height, column.beyond) for column in chart.columns] == [(100, False), (50, False), (50, True)]
    assert chart.limit == 50


@pytest.mark.parametrize("spread", [certain(3), totals(parse("d1000")), totals(parse("d97-50"))])
def test_a_histogram_loses_no_chance_and_stays_in_its_frame(spread):
    chart = histogram(spread)
    assert len(chart.columns) <= MOST_COLUMNS
    assert sum(column.chance for column in chart.columns) == chart.columns[-1].so_far == Fraction(1)
    assert all(0 < column.left < column.left + column.width < 100 for column in chart.columns)


def test_a_graph_starts_at_nothing_and_ends_at_a_round_number():
    chart = graph({"one": {1: 0, 2: 35, 5: 70}})
    assert chart.lines == {"one": [(0, 100), (25, 56.25), (100, 12.5)]}
    assert [tick.label for tick in chart.up] == ["0", "40", "80"]


def test_a_rite_is_weighed_and_rolled_with_a_real_die(visit, empty):
    page = visit(f"{empty.origin}/calculator/", phone=True)
    page.get_by_label("Salt").check()
    expect(page.locator("#quote .facts dd")).to_have_text(["+4", "20", "55.0%"])
    page.get_by_label("Real dice").check()
    tap(page, "Roll it")
    for face in ("5", "12"):
        page.get_by_label("Die 1").fill(face)
        tap(page, "Use these")
    expect(page.locator(".answer")).to_contain_text("12 + 4 = 16")
    expect(page.get_by_label("Salt")).to_be_checked()


def test_each_calculator_rolls_as_it_opens(visit, empty):
    page = visit(empty.origin + CALCULATORS[0])
    for path in CALCULATORS:
        page.goto(empty.origin + path)
        tap(page, "Roll it")
        expect(page.locator(".answer")).to_contain_text(re.compile(r"\dd\d|Time d6 \d|d20|variance"))


def test_dice_are_charted_as_they_are_typed(visit, empty):
    page = visit(f"{empty.origin}/calculator/dice")
    page.get_by_role("textbox").fill("4d6kh3")
    expect(page.locator("#quote")).to_contain_text("3 to 18, 12.2 on average")
    expect(page.locator("#quote rect")).to_have_count(16)


def test_the_comparison_follows_the_rules_that_are_tried(visit, empty):
    page = visit(f"{empty.origin}/compare/")
    first = page.locator("#measure-backlash tbody tr").first
    expect(first).to_have_text(re.compile(r"1\s*0%\s*5.0%\s*0%"))
    page.get_by_text("Try other rules").click()
    page.get_by_label("A rule to try").select_option("candle.safe-allotment")
    page.get_by_label("candle.safe-allotment").select_option("on")
    expect(first).to_have_text(re.compile(r"1\s*0%\s*0%\s*5.0%\s*0%"))
    expect(page.locator("#measure-backlash polyline.published")).to_have_count(1)
    expect(page.get_by_label("A rule to try")).to_have_value("")
    assert len(page.url) < 200
    page.reload()
    expect(page.get_by_label("candle.safe-allotment")).to_have_value("on")


@pytest.mark.parametrize(("scheme", "phone"), [("dark", True), ("light", False)])
def test_every_page_is_accessible_and_fits(visit, empty, scheme, phone):
    page = visit(empty.origin + PAGES[0], phone=phone, color_scheme=scheme)
    for path in PAGES:
        assert page.goto(empty.origin + path).ok
        photograph(page, f"open{path.replace('/', '-')}-{scheme}")
        assert not scrolls_sideways(page), path
        assert serious_findings(page) == [], path


def test_the_pages_follow_the_base_game_for_those_with_a_link(serve, new_game):
    table = serve(new_game(base="bx"))
    referee, stranger = table.client(), table.stranger()
    for path in ("/calculator/quote?level=3", "/calculator/research/quote?supplies=720", "/compare/?up_to=2"):
        assert words(referee.get(path)) == words(stranger.get(f"{path}&base=bx")) != words(stranger.get(path))
    assert '<option value="bx" selected>' in referee.get("/calculator/").text
