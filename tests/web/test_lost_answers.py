"""The page on a network that fails."""

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, set_pause, tap

pytestmark = both_browsers

GIVE_UP_WHEN_TOLD = """() => {
    const later = setTimeout;
    window.setTimeout = (step, time, ...rest) =>
        time > 5000 && time < 6000 ? (window.giveUp = step) : later(step, time, ...rest);
}"""
"""The page waits for a submission's answer until `giveUp()`."""
RETRY_SOON = """() => {
    const later = setTimeout;
    window.setTimeout = (step, time, ...rest) => later(step, [1500, 2000].includes(time) ? 400 : time, ...rest);
}"""


@pytest.fixture
def visit(visit):
    def open_page(address, **options):
        page = visit(address, **options)
        page.evaluate(RETRY_SOON)
        return page

    return open_page


def give_up(page, relay):
    assert relay.has_failed.wait(30)
    page.evaluate("giveUp()")


def held(table):
    return sorted(table.game.sheet("Greta")["prepared"])


def cast(page, spell="Sleep"):
    page.get_by_role("button", name=f"Cast {spell}", exact=True).click()


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_lost_answer_is_found_out_and_the_next_tap_is_a_new_one(table, relay, visit, reloaded):
    page = visit(relay.link("Greta"), phone=True)
    relay.fault = "lose"
    cast(page)
    expect(notice(page)).to_contain_text("No answer to “Cast Sleep” yet")
    photograph(page, "no-answer")
    cast(page, "Light")
    expect(notice(page)).to_contain_text("“Cast Light” was not sent")
    address = page.url
    if reloaded:
        page.goto("about:blank")
    relay.mend()
    if reloaded:
        page.goto(address)
    expect(notice(page)).to_contain_text("was lost, but it was done")
    expect(notice(page)).to_contain_text("Greta casts Sleep")
    assert held(table) == ["Light", "Sleep"]
    page.reload()
    expect(notice(page)).to_be_empty()
    tap(page, "Cast Sleep")
    assert held(table) == ["Light"]


def test_a_lost_act_that_was_then_undone_is_said_to_be(table, relay, visit):
    page = visit(relay.link("Greta"))
    relay.fault = "lose"
    cast(page)
    expect(notice(page)).to_contain_text("No answer")
    table.game("undo")
    relay.mend()
    expect(notice(page)).to_contain_text("was done, and has since been undone")
    assert held(table) == ["Light", "Sleep", "Sleep"]


def test_a_hanging_answer_times_out_and_the_taps_behind_it_are_accounted_for(table, relay, visit):
    page = visit(relay.link())
    before = table.game.campaign.journal.head
    page.evaluate(GIVE_UP_WHEN_TOLD)
    relay.fault = "hang"
    set_pause(page, 0)
    page.get_by_role("button", name="Wait one turn").click(click_count=3)
    give_up(page, relay)
    expect(notice(page)).to_contain_text("was lost, but it was done")
    expect(notice(page)).to_contain_text("2 later taps were not sent")
    assert table.game.campaign.journal.head == before + 1


def test_an_order_that_is_said_not_to_be_done_never_is(table, relay, visit):
    page = visit(relay.link("Greta"))
    page.evaluate(GIVE_UP_WHEN_TOLD)
    relay.fault = "hold"
    cast(page)
    give_up(page, relay)
    expect(notice(page)).to_contain_text("“Cast Sleep” was not done")
    assert (relay.deliver().split()[1], held(table)) == ("422", ["Light", "Sleep", "Sleep"])
    tap(page, "Cast Sleep")
    expect(notice(page)).to_contain_text("Greta casts Sleep")
    assert held(table) == ["Light", "Sleep"]


def test_odds_that_cannot_be_had_are_marked_stale_until_they_can(relay, visit):
    page = visit(f"{relay.origin}/calculator/")
    odds = page.locator("#quote")
    before = odds.inner_text()
    relay.cut()
    page.get_by_label("Candles").fill("3")
    expect(odds).to_contain_text("Out of date")
    photograph(page, "stale-odds")
    relay.mend()
    expect(page.locator(".stale, .staleness")).to_have_count(0)
    assert odds.inner_text() != before


def test_a_link_leads_nowhere_while_the_table_is_out_of_touch(relay, visit):
    page = visit(relay.link("Greta"), phone=True)
    address = page.url
    relay.cut()
    expect(page.locator("#offline")).to_be_visible()
    for name in ("Sleep", "Goods"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(notice(page)).to_contain_text("cannot be reached")
        page.keyboard.press("Escape")
    assert page.url == address
    relay.mend()
    expect(page.locator("#offline")).to_be_hidden()
    tap(page, "Goods")
    assert page.url == f"{relay.origin}/player/greta/goods"


def test_a_page_shows_how_things_stand_after_a_lost_answer_to_what_is_no_command(table, relay, visit):
    def lose(button):
        relay.fault = "lose"
        button.click()
        expect(notice(page)).to_contain_text("No answer to")
        relay.mend()

    page = visit(relay.link())
    tap(page, "Links")
    role = page.locator("#role-player-greta")
    role.locator("summary").click()
    tap(page, "Revoke and replace", role)
    lose(page.get_by_role("button", name="Go ahead"))
    expect(role.locator("input[readonly]")).to_have_attribute("value", table.link("Greta"))

    tap(page, "Campaigns")
    page.get_by_label("Title").fill("Ulm")
    lose(page.get_by_role("button", name="Begin"))
    expect(page.locator("main")).to_contain_text("Ulm current")


def test_a_rites_pinned_odds_do_not_cover_the_word_that_they_are_stale(table, relay, visit):
    table.game("character add Crispin --class magic-user --level 3 --magic candle --spells Web,Sleep")
    page = visit(table.link("Crispin"), phone=True)
    page.goto(f"{relay.origin}/player/crispin/rite")
    relay.cut()
    page.get_by_role("button", name="One candle more").click()
    expect(page.locator(".staleness")).to_contain_text("Out of date")
    # In one step, as each new try writes the words afresh.
    assert page.evaluate("""() => {
        const { x, y } = document.querySelector(".staleness").getBoundingClientRect();
        return document.elementFromPoint(x + 9, y + 9).matches(".staleness");
    }""")
