"""Looking things up: terms, the searches of the rules, shared odds, printing, and the Spells and Tables pages."""

import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect
from web.harness import notice, photograph, scrolls_sideways, serious_findings, tap, words

import boline.web

both_sizes = pytest.mark.parametrize("phone", [True, False], ids=["phone", "laptop"])


@pytest.fixture
def house(sample, serve):
    sample(
        "spell add 'Moth Light' --level 2 --description 'A fleeting glow.' --note 'It draws moths.'",
        "spell set Sleep --range 10ft",
    )
    return serve(sample)


def look_at(page, name, phone):
    assert not scrolls_sideways(page)
    photograph(page, f"{name}-{'phone' if phone else 'laptop'}")


@pytest.mark.parametrize(
    ("typed", "rule"),
    [
        ("memorise", "libellus.memorising.hours-between"),
        ("Memorize", "libellus.memorising.hours-between"),
        ("encumbrance", "libellus.loads.cleric"),
        ("scholar cost", "libellus.wages.scholar"),
        ("copying error", "libellus.copy-fault"),
        ("mana", "maleficar.cataclysm"),
        ("candles", "candle.modifiers.candle"),
        ("sleep", "common.rest-hours"),
    ],
)
def test_find_a_rule_knows_everyday_words(table, typed, rule):
    page = table.client().get("/referee/rules", params={"find": typed}).text
    assert f'id="rule-{rule}"' in page
    assert 'id="rule-common.wands"' not in page


def test_spells_are_found_and_marked(house):
    referee = house.client()

    def found(**query):
        return re.findall("<p><b>(.*?)</b>", referee.get("/referee/spells", params=query).text)

    assert found(mark="changed") == ["Sleep"]
    assert found(find="draws moth") == found(find="moth", mark="your own", level=2) == ["Moth Light"]
    assert "Moth Light" in found(mark="secret")
    assert found(find="moth", list="cleric") == found(find="(((zz") == []
    assert len({*found(), *found(skip=50)}) == 100
    assert "Moth Light your own secret" in words(referee.get("/referee/spells?find=moth"))
    assert [house.client("Greta").get(f"/referee/{page}").is_success for page in ("spells", "tables")] == [False] * 2


@both_sizes
def test_a_spell_is_edited_and_printed_from_its_page(house, visit, phone):
    page = visit(house.link(), phone)
    tap(page, "Books")
    tap(page, "All spells" if phone else "Spells")
    page.get_by_label("Find a spell").fill("light")
    expect(page.locator("#spells")).not_to_contain_text("Bless")
    tap(page, "Edit Moth Light")
    page.locator("#asked-range").fill("a stone's throw")
    tap(page, "Save")
    expect(page.locator("#spells")).to_contain_text("range a stone's throw")
    look_at(page, "spells", phone)
    names = page.locator("#spells b").all_inner_texts()
    with page.expect_popup() as opened:
        page.locator("#cards button").click()
    paper = opened.value
    expect(paper.locator("h3")).to_have_text(names)
    paper.wait_for_load_state()
    paper.evaluate("() => { window.print = () => (document.title = 'printed'); }")
    paper.get_by_role("button", name="Print").click()
    expect(paper).to_have_title("printed")
    photograph(paper, f"cards-{phone}")
    paper.emulate_media(media="print")
    expect(paper.locator("button")).to_be_hidden()


@both_sizes
def test_a_table_is_edited_in_place(house, visit, phone):
    before = house.game.result("table show insanity")["rows"]
    page = visit(house.link(), phone)
    tap(page, "Books")
    tap(page, "Roll tables" if phone else "Tables")
    tap(page, "Edit Insanity (Boline's own table)")
    page.get_by_label("Result of row 2", exact=True).fill('Says "moth", twice')
    page.get_by_label("Roll for row 3", exact=True).fill("2")
    tap(page, "Save")
    expect(page.locator("[data-rows] .error")).to_contain_text("2 and 3")
    look_at(page, "table-editing", phone)
    page.get_by_label("Roll for row 3", exact=True).fill("3")
    tap(page, "Save")
    expect(page.locator("main")).to_contain_text("replaces insanity")
    before[1]["text"] = 'Says "moth", twice'
    assert house.game.result("table show insanity")["rows"] == before

    tap(page, "Edit Our Insanity")
    page.get_by_label("Die", exact=True).fill("d22")
    page.get_by_label("Roll for row 21").fill("21-22")
    page.get_by_label("Result of row 21").fill("Hums")
    tap(page, "Save")
    assert house.game.result("table show insanity")["rows"] == [*before, {"low": 21, "high": 22, "text": "Hums"}]
    tap(page, "Roll on Our Insanity")
    expect(notice(page)).to_contain_text("Our Insanity, ")
    look_at(page, "tables", phone)
    page.get_by_label("Find a table or a result").fill("moth twice")
    expect(page.locator(".roll-table td").first).to_have_text('Says "moth", twice')
    assert phone or not serious_findings(page)


@both_sizes
def test_a_term_is_explained_where_it_appears(house, visit, phone):
    page = visit(house.link("Vesna"), phone)
    term, explanation = page.locator(".explained", has_text="Cataclysm").first, page.locator("#explanation")
    term.tap() if phone else term.click()
    expect(explanation).to_contain_text("The pool of points")
    look_at(page, "term", phone)
    page.keyboard.press("Escape")
    expect(explanation).to_be_hidden()
    house.game("effect add Lanternlight --on Vesna --for 6t --everyone")
    expect(page.locator("main")).to_contain_text("Lanternlight")
    term.press("Enter")
    expect(explanation).to_be_visible()
    assert phone or not serious_findings(page)

    page = visit(house.link("Crispin"), phone)
    page.goto(f"{house.origin}/player/crispin/rite")
    page.locator("details:has([name=fleeting])").evaluate_all("all => all.forEach((each) => (each.open = true))")
    page.locator(".explained[data-word=Fleeting]").click()
    expect(page.locator("#explanation")).to_contain_text("without a slot")
    expect(page.locator("[type=checkbox][name=fleeting]")).not_to_be_checked()
    look_at(page, "tick", phone)


@pytest.fixture
def static_host(table, tmp_path):
    """The address of a plain file server that holds a copy of the rules pages."""
    client, folder = table.stranger(), tmp_path / "site"
    for name in ("static", "vendor"):
        shutil.copytree(Path(boline.web.__file__).parent / name, folder / name)
    (folder / "static/words.json").write_bytes(client.get("/static/words.json").content)
    for name in ("", *re.findall('data-chapter="(.*?)"', client.get("/rules/").text)):
        (folder / "rules" / name).mkdir()
        (folder / "rules" / name / "index.html").write_bytes(client.get(f"/rules/{name}").content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@both_sizes
def test_the_rules_are_searched_even_as_plain_files(table, static_host, visit, phone):
    origin = static_host if phone else table.origin
    page = visit(f"{origin}/rules/candle", phone)
    box, found = page.get_by_label("Search the rules"), page.locator("#rules-search li")
    box.fill("xyzzy (")
    expect(page.locator("#rules-search")).to_contain_text("No section has")
    box.fill("What is my encumbrance?")
    expect(found.filter(has_text="Casting")).to_contain_text("load")
    box.fill("copying error")
    expect(found.first).to_contain_text(re.compile("Faults|Transcription"))
    look_at(page, "rules-search", phone)
    found.get_by_role("link", name="Faults").click()
    expect(page).to_have_url(re.compile(f"{origin}/rules/libellus/?#faults"))


@both_sizes
def test_a_calculators_address_gives_the_odds_that_its_sender_saw(table, visit, phone):
    page = visit(f"{table.origin}/calculator/", phone)
    page.get_by_label("The book").uncheck()
    page.get_by_role("checkbox", name="Athame").check()
    page.get_by_text("Helpers, hindrances").click()
    page.get_by_label("Other modifier").fill("-3")
    expect(page).to_have_url(re.compile("modifier=-3"))
    expect(page.locator("#quote")).to_contain_text(re.compile("[-\N{MINUS SIGN}]3"))
    friend = visit(page.url, phone)
    entries = "form => [...new FormData(form)]"
    assert friend.locator("#calculator").evaluate(entries) == page.locator("#calculator").evaluate(entries)
    expect(friend.get_by_label("Other modifier")).to_be_visible()
    expect(page.locator("#quote")).to_have_text(friend.locator("#quote").text_content())
    look_at(friend, "calculator", phone)


@pytest.mark.parametrize("path", ["/", "/research", "/crafts", "/study", "/dice"])
def test_a_calculator_explains_a_bad_address(table, path):
    page = table.stranger().get(f"/calculator{path}?level=x&spell_level=99&dice=<b>&supplies=lots").text
    assert 'class="note"' in page
    assert 'value="<b>' not in page
