"""The steps that save time at the table, and pages that once misled. Each is played on a phone and on a laptop."""

import pytest
from playwright.sync_api import expect
from web.harness import control, notice, photograph, scrolls_sideways, settle, tap


@pytest.fixture(params=[390, 1366])
def open_as(request, visit, table):
    width = request.param
    return lambda who="referee": visit(table.link(who), viewport={"width": width, "height": 800})


def dialog(page):
    return page.get_by_role("dialog")


def look(page, name):
    assert not scrolls_sideways(page)
    photograph(page, f"{name}-{page.viewport_size['width']}")


def suggestions(page):
    return dialog(page).locator("datalist[id$=spell-names] option").evaluate_all("all => all.map(each => each.value)")


def test_a_blast_a_find_and_a_whole_book_each_take_one_form(open_as, table):
    page = open_as()
    tap(page, "Hurt")
    dialog(page).get_by_label("party", exact=True).check()
    dialog(page).get_by_label("Points").fill("1")
    look(page, "hurt")
    tap(page, "Hurt", dialog(page))
    expect(notice(page)).to_contain_text("Greta takes 1 damage")
    assert table.game.sheet("Jost")["hp"] == 13

    tap(page, "Add loot")
    for label, value in {"Coins": "100", "Book": "Herbal", "Spells": "Knock, Web", "Potions": "Fly, Fly"}.items():
        dialog(page).get_by_label(label, exact=True).fill(value)
    dialog(page).get_by_label("Who carries it").select_option("Greta")
    look(page, "loot")
    tap(page, "Add loot", dialog(page))
    assert (table.game.sheet("Jost")["purse"], table.game.sheet("Greta")["items"]) == (70, ["Potion of Fly"])

    greta = open_as("Greta")
    tap(greta, "Books")
    look(greta, "books")
    tap(greta, "Study all of Herbal")
    expect(dialog(greta)).to_contain_text("Knock: A save against")
    look(greta, "study-all")
    tap(greta, "Study", dialog(greta))
    expect(notice(greta)).to_contain_text("Web")
    pages = table.game.result("book show Herbal")["pages"]
    assert "unstudied" not in [each["standing"] for each in pages]


def test_a_timer_repeats_and_a_group_is_paused(open_as, table):
    table.game("cast Greta Light --on Jost")
    page = open_as()
    tap(page, "Add a repeating timer")
    dialog(page).get_by_label("What", exact=True).fill("Whispers")
    dialog(page).get_by_label("Repeats every").fill("1t")
    dialog(page).get_by_label("Table").select_option("insanity")
    look(page, "repeating")
    tap(page, "Add an effect", dialog(page))
    tap(page, "Wait one turn")
    expect(notice(page)).to_contain_text("Whispers comes round")
    page.get_by_text("Pause or resume a group").click()
    settle(page)
    page.locator("#pause").get_by_label("Jost").check()
    tap(page, "Pause", page.locator("#pause"))
    expect(page.locator("#in-effect .tag", has_text="paused")).to_have_count(1)
    look(page, "paused")
    tap(page, "Wait one week")
    tap(page, "Resume Light on Jost")
    assert [each["seconds_left"] for each in table.game.result("effects")["effects"]] == [8 * 600]


def test_a_new_caster_is_readied_from_the_screen_and_forms_offer_what_fits(open_as, table):
    table.game(
        "character add Crispin --class magic-user --magic candle --level 3 --purse 90 --spells Sleep,Web",
        "character add Anselm --class cleric",
        "item add Vellum --form scroll --spell Fly,Knock --owner Crispin",
        "book add Folio --owner Crispin --spells Haste,Web",
        "book add Stray --spells Fly",
    )
    page = open_as()
    expect(page.get_by_label("Memorise for Greta")).to_have_count(0)
    look(page, "screen")
    tap(page, "Memorise for Anselm")
    dialog(page).get_by_label("1st-level slot 1").select_option("Bless")
    tap(page, "Memorise these", dialog(page))
    expect(page.get_by_label("Memorise for Anselm")).to_have_count(0)
    tap(page, "Prepare for Crispin")
    assert suggestions(page) == ["Sleep", "Web"]
    look(page, "prepare")
    tap(page, "Close", dialog(page))
    tap(page, "Crispin")
    tap(page, "Use Vellum")
    assert suggestions(page) == ["Fly", "Knock"]
    tap(page, "Close", dialog(page))
    tap(page, "Study")
    assert suggestions(page) == ["Haste"]
    expect(dialog(page).get_by_label("From").locator("option")).to_have_text(["", "Crispin's spellbook", "Folio"])
    tap(page, "Close", dialog(page))
    tap(page, "Research")
    for label, value in {"Spell": "Fly", "Supplies": "900", "Done": "5", "Length": "12"}.items():
        dialog(page).get_by_label(label, exact=True).fill(value)
    look(page, "from-paper")
    tap(page, "Research", dialog(page))
    expect(page.get_by_role("main")).to_contain_text("5 of 12 days done")
    assert table.game.sheet("Crispin")["purse"] == 90


def test_a_dead_casters_spell_stays_open_and_the_sheet_offers_nothing(open_as, table):
    table.game("cast Greta Light", "wait 1d", "cast Greta Sleep", "effect add Ward --on Greta --for 1d")
    table.game("memorise Greta Shield", "cast Greta Shield", "retire Greta --dead")
    page = open_as()
    shield = page.locator("#in-effect .effect", has_text="Shield")
    expect(shield).to_have_text("Shield on Greta 2 turns left")
    page.goto(f"{page.url.rstrip('/')}/character?name=Greta")
    expect(shield).to_have_text("Shield on Greta 2 turns left")
    expect(page.get_by_role("main")).not_to_contain_text("memorise now")
    expect(page.get_by_role("main").locator("a[href*='/form/memorise'], form[action*='/do/cast']")).to_have_count(0)
    look(page, "dead")


def test_cataclysm_that_was_rolled_by_hand_is_in_the_journal(open_as, table):
    table.game("character add Vesna --class magic-user --magic maleficar --level 2", "wait 1d")
    page = open_as()
    page.locator("#real-dice").check()
    tap(page, "Wait until dawn")
    for box, face in zip(page.locator("#dice input").all(), "34", strict=True):
        box.fill(face)
    page.keyboard.press("Enter")
    expect(notice(page)).to_contain_text("Vesna has 7 Cataclysm")
    tap(page, "The whole journal")
    expect(page.get_by_text("cataclysm d4: 3, 4")).to_contain_text("real dice")
    assert page.get_by_role("main").inner_text().count("Cataclysm for the day") == 2  # and when Vesna was added
    look(page, "journal")


def test_each_cast_button_spends_the_web_beside_it(open_as, table):
    table.game(
        "character add Crispin --class magic-user --magic candle --level 3 --spells Web --prepared Web",
        "prepare Crispin Web --fleeting --roll save=20",
    )
    referee, crispin = open_as(), open_as("Crispin")
    look(referee, "two-webs")
    rows = crispin.locator("#ready li.deed")

    def slot():
        second = table.game.sheet("Crispin")["magic"]["slots"][1]
        return second["held"], second["free"]

    tap(crispin, "Cast Web", rows.filter(has_text="fleeting"))
    assert slot() == (["Web"], 0)
    table.game("undo")
    expect(rows).to_have_count(2)
    tap(crispin, "Cast Web", rows.filter(has_not_text="fleeting"))
    assert slot() == ([], 0)
    expect(control(referee, "Cast Web (slot) for Crispin")).to_have_count(0)
    table.game("undo")
    tap(referee, "Cast Web (slot) for Crispin")
    assert slot() == ([], 0)
