"""A tap does what the page shows, once."""

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, set_pause, settle, tap

pytestmark = both_browsers

KEEP_ANSWERS_BACK = """() => {
    const ask = fetch;
    const released = new Promise((resolve) => (window.release = resolve));
    window.fetch = async (...request) => {
        const answer = await ask(...request);
        document.body.dataset.answered = "";
        return released.then(() => answer);
    };
}"""


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_row_that_slides_under_a_finger_takes_no_second_tap(table, visit):
    table.game("cast Greta Sleep", "rest", "wait 1d", "memorise Greta Sleep Shield --replace")
    page = visit(table.link())
    first, second = (text.split()[0] for text in page.get_by_role("button", name="for Greta").all_inner_texts())
    set_pause(page, 0)
    spot = middle(button(page, f"Cast {first} for Greta"))
    page.mouse.click(*spot)
    expect(button(page, f"Cast {first} for Greta")).to_have_count(0)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    under = page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('button').ariaLabel", spot)
    assert under == f"Cast {second} for Greta"
    set_pause(page, 500)
    page.mouse.click(*spot)
    settle(page)
    assert table.game.sheet("Greta")["prepared"] == [second]
    set_pause(page, 1000)
    page.mouse.click(*spot)
    expect(notice(page)).to_contain_text(f"casts {second}")


@pytest.mark.parametrize("pause", [0, 150])
def test_taps_that_are_meant_to_repeat_all_count(table, visit, pause):
    page, journal = visit(table.link()), table.game.campaign.journal
    before = journal.head
    set_pause(page, pause)
    for name, taps, entries in (("Wait one turn", 10, 10), ("Undo", 5, 5), ("Redo", 2, 7)):
        spot = middle(button(page, name))
        for _ in range(taps):
            page.mouse.click(*spot)
            page.wait_for_timeout(pause)
        settle(page)
        assert journal.head == before + entries


def test_a_run_of_undos_stops_at_what_the_page_has_not_shown(table, visit):
    page = visit(table.link())
    page.evaluate(KEEP_ANSWERS_BACK)
    set_pause(page, 0)
    button(page, "Undo").click(click_count=2)
    page.locator("[data-answered]").wait_for()
    table.game("note 'The bell rings.'")
    page.evaluate("release()")
    expect(notice(page)).to_contain_text("Something else has happened")
    expect(page.locator(".lately")).to_contain_text("The bell rings.")


def test_overrule_sends_what_the_form_now_shows(table, visit):
    table.game("character add Anselm --class cleric --purse 0")
    page = visit(table.link())
    page.goto(f"{table.origin}/referee/form/pay?name=Jost")
    page.get_by_label("Amount").fill("500")
    page.get_by_label("To", exact=True).select_option("Greta")
    tap(page, "Pay")
    page.get_by_label("Amount").press("ControlOrMeta+A")  # in Firefox, `fill` adds to a number that is there
    page.keyboard.type("5")
    page.get_by_label("To", exact=True).select_option("Anselm")
    tap(page, "Overrule")
    assert [table.game.sheet(name)["purse"] for name in ("Jost", "Anselm", "Greta")] == [15, 5, 500]


def test_an_answer_goes_when_its_form_changes(table, visit):
    table.game("note 'The well is poisoned.' --to Greta")
    page = visit(table.link())
    tap(page, "Journal")
    tap(page, "Recap for one player")
    whose, answer = page.locator("#dialog select").first, page.locator("#answer")
    whose.select_option("Greta")
    tap(page, "Show")
    expect(answer).to_contain_text("poisoned")
    tap(page, "Copy")
    whose.select_option("Jost")
    expect(answer).to_be_empty()
    expect(page.locator("[data-copy]")).to_be_hidden()
    tap(page, "Show")
    tap(page, "Copy")
    copied = page.evaluate("getSelection().toString()")
    assert ("Jost" in copied, "poisoned" in copied) == (True, False)


def test_a_sheet_follows_its_new_name_and_gives_way_to_the_party(table, visit):
    page = visit(table.link())
    tap(page, "Jost")
    tap(page, "Rename")
    page.get_by_label("To", exact=True).fill("Jobst")
    tap(page, "Rename", page.locator("#dialog"))
    expect(page.locator("main h1")).to_contain_text("Jobst")
    expect(notice(page)).to_contain_text("Jost is now called Jobst")
    page.reload()
    tap(page, "Remove")
    tap(page, "Remove", page.locator("#dialog"))
    expect(page).to_have_url(f"{table.origin}/referee/party")
    expect(page.locator("main")).to_contain_text("Greta")
    expect(notice(page)).to_contain_text("Jobst")


def test_any_number_of_windows_take_taps_and_stay_in_step(table, visit):
    pages = [visit(table.link())]
    for _ in range(7):
        pages.append(pages[0].context.new_page())
        pages[-1].goto(pages[0].url)
    assert [page.evaluate("document.hidden") for page in pages] == [False] * 8
    for page, spell in ((pages[-1], "Sleep"), (pages[0], "Light")):
        tap(page, f"Cast {spell} for Greta")
        for each in pages:
            expect(each.locator(".lately")).to_contain_text(f"casts {spell}")


def test_back_closes_a_form_and_then_leaves_the_page(table, visit):
    page = visit(table.link())
    tap(page, "Party")
    for _ in range(2):
        tap(page, "Change: Jost")
        page.evaluate("history.back()")
        expect(page.locator("#dialog")).to_be_hidden()
        assert page.url == f"{table.origin}/referee/party"
    tap(page, "Change: Jost")
    tap(page, "Close", page.locator("#dialog"))
    expect(page.locator("#dialog-body")).to_be_empty()  # the page hears of the closing only when it is next drawn
    page.evaluate("history.back()")
    expect(page.locator(".clock")).to_be_visible()


def test_the_focus_stays_among_the_spells_after_a_cast(table, visit):
    page = visit(table.link("Greta"), phone=True)
    set_pause(page, 0)
    button(page, "Cast Light").focus()
    page.keyboard.press("Enter")
    expect(button(page, "Cast Sleep")).to_be_focused()
    page.keyboard.press("Enter")
    settle(page)
    assert table.game.sheet("Greta")["prepared"] == ["Sleep", "Sleep"]


def test_a_notice_leaves_the_main_button_clear(table, visit):
    table.game("character add Ada --class magic-user --magic candle --level 3 --spells Sleep,Web")
    page = visit(table.link("Ada"), phone=True)
    tap(page, "Rite")
    tap(page, "Read the stars")
    expect(notice(page)).to_contain_text("stars")
    for down in (0, 150, 10_000):
        page.evaluate("(down) => { scrollTo(0, down); return new Promise(requestAnimationFrame); }", down)
        main, said = page.locator("#perform").bounding_box(), page.locator("#notice").bounding_box()
        assert said["y"] + said["height"] <= main["y"] or said["y"] >= main["y"] + main["height"]
    photograph(page, "notice-and-prepare")


def test_a_failure_comes_first_and_looks_like_one(table, visit):
    table.game(
        "character add Zel --class magic-user --magic maleficar --spells Sleep", "character set Zel --cataclysm 0"
    )
    page = visit(table.link("Zel"), phone=True)
    page.get_by_label("Real dice").check()
    for face, look, opening in (("3", "shown failed", "Zel Casts the Bones"), ("6", "shown", "Zel casts Sleep")):
        tap(page, "Cast Sleep")
        for box in page.locator("#dice input").all():
            box.fill(face)
        tap(page, "Use these")
        expect(page.locator("#notice")).to_have_class(look)
        said = notice(page).inner_text()
        assert (said.startswith(opening), said.count("Casts the Bones"), said.count("casts Sleep")) == (True, 1, 1)
        photograph(page, f"bones-{face}")
