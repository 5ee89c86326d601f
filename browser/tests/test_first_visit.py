"""A first visit: pages to read at once, taps that wait for Python, and ways out of each dead end."""

import threading
import zipfile
from contextlib import closing

import pytest
from devices import SITE, Host, only_chromium, ready, sample, table_in, with_quick_timers
from playwright.sync_api import expect
from web.harness import A_SECOND_LATER, PHONE, notice, photograph, tap
from web.test_first_minute import FIRST_ROLLS, MOST_TAPS

from boline.registry import REGISTRY

COUNT_TAPS = "addEventListener('pointerdown', () => top.taps = (top.taps ?? 0) + 1, true)"
NAME = "Your wizard\N{RIGHT SINGLE QUOTATION MARK}s name"


@only_chromium
@pytest.mark.parametrize(
    ("address", "heading"), [("", "the magic in your old-school game"), ("table/rules/libellus", "Libellus")]
)
def test_the_first_page_and_the_longest_rules_are_read_within_150_kb(device, host, address, heading):
    host.packs_may_go.clear()
    page = device.tab(host.address + address, viewport=PHONE)
    expect(page.frame_locator("#table").locator("h1")).to_contain_text(heading)
    host.wait_for_a_pack(page)
    # The text shows in the device's own font until ours has come.
    assert sum(size for path, size in host.given if not path.endswith(".woff2")) < 150_000
    photograph(page, f"plain-{heading[:3]}")


@only_chromium
def test_the_plain_pages_need_no_script(device, host):
    page = device.tab(host.address, java_script_enabled=False)
    page.get_by_role("link", name="what Boline is").click()
    page.get_by_role("link", name="Read the rules of Book and Candle").click()
    expect(page.locator("h1")).to_contain_text("Book and Candle")


@pytest.mark.parametrize(
    ("device", "system"), [*(("chromium", each) for each in FIRST_ROLLS), ("firefox", "candle")], indirect=["device"]
)
def test_a_newcomer_chooses_before_python_has_come_and_rolls_within_six_taps(device, host, system):
    host.packs_may_go.clear()
    page = device.tab("about:blank")
    page.set_viewport_size(PHONE)
    page.add_init_script(COUNT_TAPS)
    page.goto(host.address, wait_until="commit")
    plain = page.frame_locator("#table")
    plain.locator("#own-wizard").get_by_role("link", name=REGISTRY.system(system).title).click()
    ready(plain.get_by_label(NAME)).click()
    page.keyboard.type("Odo")
    plain.get_by_role("button", name="Start playing").click()
    expect(page.locator("#kept")).to_contain_text("“Start playing” will go ahead")
    photograph(page, "kept-tap")

    host.packs_may_go.set()
    expect(page).to_have_url(f"{host.address}#/player/odo/")
    table = table_in(page)
    ready(table.get_by_role("main")).evaluate(A_SECOND_LATER)
    for name in FIRST_ROLLS[system][0]:
        tap(table, name)
    expect(notice(table)).to_contain_text("Odo")
    assert 0 < page.evaluate("taps") <= MOST_TAPS


@only_chromium
def test_the_rules_are_searched_a_link_is_kept_and_typing_is_not_disturbed(device, host):
    host.packs_may_go.clear()
    reading = device.tab(f"{host.address}#/start/candle")
    ready(reading.frame_locator("#table").get_by_label(NAME)).fill("Od")
    page = device.tab(f"{host.address}#/rules/")
    plain = page.frame_locator("#table")
    ready(plain.get_by_label("Search the rules")).fill("backlash")
    expect(plain.get_by_role("search")).to_contain_text("Book and Candle")
    plain.get_by_role("link", name="Dice", exact=True).click()
    expect(page.locator("#kept")).to_contain_text("“Dice” will go ahead")
    host.packs_may_go.set()
    expect(page).to_have_url(f"{host.address}#/calculator/dice")
    reading.bring_to_front()
    expect(table_in(reading).get_by_label(NAME)).to_have_value("Od")


@pytest.mark.parametrize("device", ["whole firefox"], indirect=True)
def test_firefox_finishes_a_first_visit_that_outlasts_its_patience(device, host):
    """Firefox's two limits of 30 seconds are cut to 6, and the download takes longer than both together."""
    limits = {"dom.serviceWorkers.idle_timeout": 6_000, "dom.serviceWorkers.idle_extended_timeout": 6_000}
    host.packs_may_go.clear()
    page = with_quick_timers(device, "setInterval", preferences=limits)
    page.goto(host.address, wait_until="commit")
    host.wait_for_a_pack(page)
    threading.Timer(15, host.packs_may_go.set).start()
    tap(table_in(page), "Open the sample")
    expect(page.locator("#tally")).to_contain_text("sample")


@only_chromium
def test_links_out_of_the_app_open_beside_it_and_the_projector_leads_back(device, host, tmp_path):
    page, table = sample(device, host)
    page.goto(f"{host.address}#/rules/candle")
    post = ready(table.locator("article a[href^='http']"))
    with closing(Host(tmp_path / "blog")) as blog, device.context.expect_page() as opened:
        post.evaluate("(link, address) => link.href = address", f"{blog.address}licences.txt")
        post.click()
    opened.value.close()
    expect(table.locator("h1")).to_contain_text("Book and Candle")

    page.goto(f"{host.address}#/referee/links")
    with device.context.expect_page() as opened:
        ready(table.get_by_role("link", name="Install Boline there")).click()
    package = opened.value.get_by_role("link", name="Download Boline").get_attribute("href")
    expect(opened.value.locator("code")).to_have_text(f"uv tool install ./{package}")
    with zipfile.ZipFile(SITE / package) as wheel:
        assert "boline/cli/main.py" in wheel.namelist()
    photograph(opened.value, "install")
    opened.value.close()

    page.goto(f"{host.address}#/projector/")
    ready(table.get_by_role("link", name="Leave the projector")).click()
    expect(page).to_have_url(f"{host.address}#/referee/")
    expect(page.locator("#tally")).to_be_visible()
