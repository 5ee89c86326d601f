"""A player's pages, on a phone."""

import re

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, scrolls_sideways, serious_findings, tap

FIRST_LOAD = 150_000
HOSTILE = "<img src=x onerror=alert(1)>'&"


@pytest.fixture
def served(serve, sample):
    return serve(sample)


def opened(visit, table, name, tab=None, **options):
    page = visit(table.link(name), phone=True, **options)
    if tab:
        tap(page, tab, page.get_by_role("navigation"))
    return page


def test_memorising_by_slots_and_then_the_same_again(visit, table):
    table.game("cast Greta Sleep", "wait 1d")
    page = opened(visit, table, "Greta", "Memorise")
    tap(page, "Empty the slots first")
    page.get_by_label("1st-level slot 1").select_option("Shield")
    page.get_by_label("2nd-level slot 1").select_option("Light")
    # A spell that sorts before the one chosen must not take its place.
    table.game("book add Primer --owner Greta --spells Identify", "study Greta Identify --from Primer --roll save=20")
    table.game("rest")
    expect(page.get_by_label("1st-level slot 1")).to_contain_text("Identify")
    tap(page, "Memorise these")
    expect(notice(page)).to_contain_text("Greta memorises Shield and Light")
    assert table.game.sheet("Greta")["prepared"] == ["Shield", "Light"]
    table.game("cast Greta Light", "wait 1d")
    tap(page, "The same again")
    expect(notice(page)).to_contain_text("Greta memorises Light")


def test_the_rites_figures_follow_the_ticks_and_become_the_kit(visit, served):
    served.game("effect end Shield")  # or the rite, which would outlast it, waits for the referee
    page = opened(visit, served, "Crispin", "Rite")
    figures = page.locator("#rite-figures dd")
    page.get_by_role("radio", name="Web").check()
    expect(figures).to_have_text(["+11", "20", "90.0%"])
    page.get_by_label("One candle more").click()
    page.get_by_label("Staff").check()
    page.get_by_label("The book").uncheck()
    page.get_by_label("Quietly").check()
    expect(figures).to_have_text(["+7", "25", "70.0%"])
    expect(page.get_by_role("button", name="Prepare")).to_be_in_viewport()
    tap(page, "Keep these as my kit")
    expect(notice(page)).to_contain_text("4 candles, athame, staff and salt")
    tap(page, "Prepare fleeting")
    expect(notice(page)).to_contain_text("rite for Web succeeds (candles +4")
    expect(notice(page)).to_contain_text("25 minutes")


def test_the_slider_buys_supplies_and_follows_the_box(visit, table):
    table.game("character set Greta --library 1000")
    page = opened(visit, table, "Greta", "Works")
    page.get_by_label("The spell to learn").select_option("Identify")
    tap(page, "Research it")
    slider, box, chart = page.get_by_role("slider"), page.get_by_label("Supplies, in sp"), page.locator("#lengths")
    expect(box).to_have_value("420")
    slider.fill("7")
    expect(box).to_have_value("300")
    expect(chart).to_contain_text("50.0% enough")
    expect(chart.locator("rect.beyond")).to_have_count(8)
    box.fill("365")
    expect(slider).to_have_value("9")
    expect(chart).to_contain_text("74.1% enough")
    page.get_by_text("Advice").click()
    expect(page.get_by_role("row", name="For 90%")).to_contain_text("420 sp")
    tap(page, "Buy and begin")
    expect(page.locator("#under-way")).to_contain_text("365 sp of supplies left")
    table.game("interrupt Greta")
    page.get_by_role("link", name="Resume").click()
    box.fill("100")
    tap(page, "Resume", page.get_by_role("dialog"))
    expect(page.locator("#under-way")).to_contain_text("465 sp of supplies left")


@pytest.mark.parametrize(
    ("craft", "title"),
    [
        ("Ritual", "ritual of Bestow Curse"),
        ("Talisman", "Talisman of"),
        ("Potion", "Potion of"),
        ("Curse", "ursing of"),
    ],
)
def test_each_craft_begins_as_its_form_opens(visit, serve, game, craft, title):
    game('character add Anselm --class cleric --level 9 --purse 90000 --spells "Bestow Curse"')
    page = opened(visit, serve(game), "Anselm", "Works")
    page.get_by_label("The spell to work with").select_option("Bestow Curse")
    tap(page, craft)
    tap(page, "Buy and begin")
    expect(page.locator("#under-way")).to_contain_text(title, ignore_case=True)


@both_browsers
@pytest.mark.parametrize("late_script", ["main.js", "player.js"])
def test_a_choice_and_a_tap_made_before_the_scripts_arrive_are_kept(visit, table, late_script):
    page = opened(visit, table, "Greta")
    held = []
    page.route(f"**/static/{late_script}", lambda route: held.append(route))
    page.get_by_role("navigation").get_by_role("link", name="Works").click(no_wait_after=True)
    menu = page.get_by_label("The spell to work with")
    menu.select_option("Sleep")
    table.game("hurt Greta 1")  # so that the page is redrawn as soon as it goes live
    page.get_by_role("link", name="Potion", exact=True).click()
    held.pop().continue_()
    expect(page.get_by_role("dialog").get_by_role("heading", level=1)).to_contain_text("Sleep")
    sheet = table.game.sheet("Greta")
    expect(page.locator("#dateline")).to_contain_text(f"{sheet['hp']}/{sheet['max_hp']} hp")
    expect(menu).to_have_value("Sleep")


def test_keeping_out_of_the_laboratory_doubles_the_chart(visit, table):
    table.game("character set Greta --laboratory 1000")
    page = opened(visit, table, "Greta", "Works")
    tap(page, "Potion")
    expect(page.get_by_role("dialog")).to_contain_text("Explosion")
    page.get_by_role("slider").fill("3")
    page.get_by_label("Work without a laboratory").check()
    expect(page.locator("#lengths")).to_contain_text("2 to 12 days")
    expect(page.get_by_role("slider")).to_have_value("1")
    expect(page.get_by_role("dialog")).not_to_contain_text("Explosion")


def test_a_page_is_studied_and_another_copied(visit, table):
    table.game("book add Picatrix --owner Greta --spells Knock,Web")
    page = opened(visit, table, "Greta", "Books")
    tap(page, "Study Knock from Picatrix")
    expect(page.get_by_role("dialog")).to_contain_text("if the copy is sound")
    tap(page, "Study it")
    expect(notice(page)).to_contain_text("Knock from Picatrix, after 2 hours of study")
    tap(page, "Copy pages of Picatrix")
    page.get_by_role("checkbox", name="Web").check()
    expect(page.locator("#quoted")).to_contain_text("4 to 40")
    tap(page, "Begin the copying")
    expect(notice(page)).to_contain_text("copying of 2 spells")


def test_a_maleficar_weighs_the_plans_and_takes_one(visit, served):
    served.game("abandon Vesna")
    page = opened(visit, served, "Vesna", "Study")
    page.get_by_label("The spell to learn").select_option("Web")
    tap(page, "Plan the study")
    expect(page.locator("#plan-4")).to_contain_text("63.7%")
    page.get_by_role("radio", name="6 weeks").check()
    page.get_by_role("radio", name="400 sp").check()
    expect(page.locator("#bands")).to_contain_text(re.compile("6 weeks.*400 sp"))
    tap(page, "Begin the one attempt")
    expect(page.locator("#under-way")).to_contain_text("0 of 42 days")
    assert served.game.sheet("Vesna")["purse"] == 300


def test_an_item_is_given_and_used(visit, served):
    jost, vesna = opened(visit, served, "Jost", "Goods"), opened(visit, served, "Vesna")
    tap(jost, "Give Moonwater")
    jost.get_by_role("dialog").get_by_role("combobox").select_option("Vesna")
    tap(jost, "Give", jost.get_by_role("dialog"))
    tap(vesna, "Use Moonwater")
    expect(notice(vesna)).to_contain_text("Invisibility takes effect on Vesna")


def reach(page, name):
    """Tab to the control of this name."""
    naming = "(it => it.ariaLabel ?? it.labels?.[0]?.innerText ?? it.innerText)(document.activeElement).trim()"
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate(naming).startswith(name):
            return
    pytest.fail(f"The keyboard never reaches {name}.")


def test_a_keyboard_alone_casts_performs_a_rite_and_begins_a_work(visit, served):
    served.game("earn Crispin 900", "effect end Shield")
    page = visit(served.link("Crispin"))
    keys = page.keyboard
    reach(page, "Cast Sleep on…")
    reach(page, "Cast Sleep")
    keys.press("Enter")
    expect(notice(page)).to_contain_text("Crispin casts Sleep")
    expect(page.get_by_role("button", name="Cast Sleep")).to_have_count(0)
    reach(page, "Perform a rite")
    with page.expect_navigation():
        keys.press("Enter")
    reach(page, "Light")
    keys.press("ArrowDown")
    reach(page, "Quietly")
    keys.press("Space")
    expect(page.locator("#rite-minutes")).to_have_text("12")
    reach(page, "Prepare")
    keys.press("Enter")
    expect(notice(page)).to_contain_text("rite for Magic Missile")
    reach(page, "Works")
    with page.expect_navigation():
        keys.press("Enter")
    reach(page, "Ritual")
    keys.press("Enter")
    expect(page.get_by_role("slider")).to_be_focused()
    keys.press("End")
    expect(page.locator("#lengths")).to_contain_text("100% enough")
    reach(page, "Buy and begin")
    keys.press("Enter")
    expect(page.locator("#under-way")).to_contain_text("ritual of Light", ignore_case=True)


PAGES = {
    "Greta": ["", "memorise?afresh=yes", "works", "books", "goods", "story", "more", "spell?spell=Sleep"],
    "Anselm": [
        "memorise",
        "potion?spell=Bless",
        "curse?spell=Augury",
    ],
    "Crispin": [
        "",
        "rite",
        "study?spell=Knock&from=Picatrix",
        "research?spell=Knock&from=Picatrix",
        "transcribe?from=Picatrix",
    ],
    "Vesna": ["", "works", "aid?spell=Mirror+Image"],
    "Jost": [""],
}


@pytest.mark.parametrize(("scheme", "phone"), [("light", True), ("dark", False)])
def test_every_page_is_accessible_and_fits(visit, served, scheme, phone):
    served.game("book add Picatrix --owner Crispin --spells Knock", "earn Crispin 200")
    page = visit(served.link(), phone=phone, color_scheme=scheme)
    for name, paths in PAGES.items():
        for path in paths:
            assert page.goto(f"{served.origin}/player/{name.lower()}/{path}").ok
            photograph(page, f"player-{name}-{path.partition('?')[0]}-{scheme}")
            assert not scrolls_sideways(page), (name, path)
            assert serious_findings(page) == [], (name, path)


def test_hostile_names_stay_text(visit, serve, game):
    name, spell, book, item = (f"{kind}{HOSTILE}{'W' * 60}" for kind in ("Name", "Spell", "Book", "Item"))
    game(
        f'spell add "{spell}" --level 1 --description "{HOSTILE}"',
        f'character add "{name}" --class magic-user --level 3 --purse 900 --spells "{spell}"',
        f'book add "{book}" --owner "{name}" --spells Knock --lineage "{HOSTILE}"',
        f'item add "{item}" --form potion --spell "{spell}" --owner "{name}"',
        f'memorise "{name}" "{spell}"',
        f'pay "{name}" 1 --for "{HOSTILE}"',
    )
    page = opened(visit, serve(game), name)
    for tab in ("Memorise", "Works", "Books", "Goods", "Story", "Cast"):
        page.get_by_role("navigation").get_by_role("link", name=tab).click()
        expect(page.get_by_role("navigation").get_by_role("link", name=tab)).to_have_attribute("aria-current", "page")
        expect(page.get_by_role("main")).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 0
        assert not scrolls_sideways(page), tab
    tap(page, spell)
    tap(page, f"Cast {spell}", page.get_by_role("dialog"))
    expect(notice(page)).to_contain_text(f"{name} casts {spell}")
    assert page.locator("img").count() == 0


def test_a_first_load_is_small(visit, served):
    page = opened(visit, served, "Vesna")
    page.evaluate("document.fonts.ready.then(() => {})")
    loads = page.evaluate("performance.getEntries().filter(each => each.transferSize).map(each => each.toJSON())")
    assert any(each["name"].endswith("woff2") for each in loads)
    assert sum(each["transferSize"] for each in loads) < FIRST_LOAD
