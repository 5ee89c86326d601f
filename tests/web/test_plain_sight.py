"""Pages that cannot be misread: what is under a second tap, what a notice leads with, and what asks first."""

import pytest
from playwright.sync_api import expect
from web.harness import notice, photograph, scrolls_sideways, serious_findings, set_pause, settle, tap, words

WIDTHS = pytest.mark.parametrize(
    "size", [{"width": 390, "height": 844}, {"width": 1366, "height": 768}], ids=["390", "1366"]
)
PUT_AT = """(control, [x, y]) => {
    Object.assign(control.style, { position: "fixed", left: `${x - 20}px`, top: `${y - 20}px`, zIndex: 9 });
}"""


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def is_uncovered(locator):
    return locator.evaluate("""(element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def add_wizard(table):
    table.game(
        "character add Ada --class magic-user --magic candle --level 3 --purse 99 --spells Sleep,Web",
        "prepare Ada Sleep --roll save=20",
        "prepare Ada Web --roll save=20",
        "cast Ada Sleep",
        "cast Ada Web",
        "wait 1d",
    )


@pytest.mark.parametrize(
    ("tab", "opener", "control"),
    [
        ("Cast", "Cast Light on…", "button[value=Jost]"),
        ("Cast", "Light", "button.primary"),
        ("Books", "Study Web from Picatrix", "button.primary"),
    ],
)
def test_a_second_tap_does_not_press_what_the_first_has_opened(table, visit, tab, opener, control):
    table.game("book add Picatrix --owner Greta --spells Web")
    page, journal = visit(table.link("Greta"), phone=True), table.game.campaign.journal
    tap(page, tab, page.get_by_role("navigation"))
    before = journal.head
    set_pause(page, 0)
    spot = middle(page.get_by_role("link", name=opener, exact=True))
    page.touchscreen.tap(*spot)
    settle(page)
    page.locator(f"#dialog {control}").evaluate(PUT_AT, spot)
    page.touchscreen.tap(*spot)
    settle(page)
    assert (journal.head, page.locator("#dialog").is_visible()) == (before, True)
    set_pause(page, 1000)
    page.touchscreen.tap(*spot)
    expect(page.locator("#dialog")).to_be_hidden()
    assert journal.head == before + 1


def test_a_second_tap_does_not_press_what_is_on_the_next_page(table, visit):
    page = visit(table.link("Greta"), phone=True)
    tap(page, "Story")
    spot = middle(page.get_by_role("navigation").get_by_role("link", name="Cast"))
    page.touchscreen.tap(*spot)
    page.locator("[data-ready] #ready").wait_for()
    set_pause(page, 0)
    page.get_by_role("button", name="Cast Light", exact=True).evaluate(PUT_AT, spot)
    page.touchscreen.tap(*spot)
    settle(page)
    assert "Light" in table.game.sheet("Greta")["prepared"]


def test_a_quick_player_loses_no_tap(table, visit):
    add_wizard(table)
    page = visit(table.link("Greta"), phone=True)
    set_pause(page, 0)
    page.get_by_role("link", name="Cast Light on…").tap()
    page.locator("#dialog").get_by_role("button", name="Myself").tap()
    expect(notice(page)).to_contain_text("Greta casts Light")

    page = visit(table.link("Ada"), phone=True)
    tap(page, "Rite")
    set_pause(page, 0)
    candles = page.locator(".stepper input").first
    before, spot = int(candles.input_value()), middle(page.get_by_label("One candle more"))
    for _ in range(3):
        page.touchscreen.tap(*spot)
    expect(candles).to_have_value(str(before + 3))


def test_a_torch_that_went_out_last_week_is_not_in_effect(table, visit):
    table.game("effect add Torch --for 6t --everyone", "wait 6t")
    pages = [visit(table.link(who)) for who in ("referee", "Greta", "projector")]
    for page in pages:
        expect(page.locator(".ended")).to_contain_text("over since")
    photograph(pages[2], "sight-ended")
    tap(pages[0], "Light a torch")
    expect(pages[2].locator(".effect")).to_contain_text("Torch")
    tap(pages[0], "Wait one week")
    expect(pages[0].locator("#in-effect")).to_contain_text("Nothing is in effect.")
    for page in pages:
        expect(page.locator(".ended, .effect")).to_have_count(0)


@WIDTHS
def test_the_mornings_notice_leads_with_a_backlash_and_leaves_set_out_clear(table, visit, size):
    add_wizard(table)
    page = visit(table.link(), viewport=size)
    page.get_by_label("Real dice").check()
    tap(page, "Rest, then ready")
    while page.locator("#dice").is_visible():
        asked = page.locator("#dice-for").inner_text()
        for box in page.locator("#dice input").all():
            box.fill("1" if "rite for Web" in asked else "20" if "save" in asked else "1")
        tap(page, "Use these")
    expect(page.locator("#notice")).to_have_class("shown failed")
    said = notice(page).inner_text()
    assert said.startswith("Ada's rite for Web fails, and lashes back (")
    assert said.count("rite for Web") == 1
    assert said.index("Ada takes") < said.index("rite for Sleep") < said.index("The stars")
    set_out = page.get_by_role("link", name="Set out")
    for block in ("end", "center"):
        set_out.evaluate("(link, block) => link.scrollIntoView({ block })", block)
        page.evaluate("new Promise(requestAnimationFrame)")
        assert is_uncovered(set_out)
    photograph(page, f"sight-morning-{size['width']}")


def test_a_request_to_take_back_outlasts_a_round_and_shows_that_it_waits(table, visit):
    page = visit(table.link("Greta"), phone=True)
    tap(page, "Cast Light")
    tap(page, "Ask to take it back", page.locator("#notice"))
    table.game("wait 1r", "hurt Greta 1")
    page.locator("#dialog").get_by_role("button", name="Ask to take back: Greta casts Light").click()
    waiting = page.locator("#awaiting")
    expect(waiting).to_contain_text("waits for the referee You asked to take back: Greta casts Light")
    photograph(page, "sight-take-back")
    table.game("answer 1 no")
    expect(waiting).not_to_contain_text("waits")
    expect(waiting).to_contain_text("refused")

    # Once there is a later act, the same number would name that act instead.
    tap(page, "Cast Sleep")
    tap(page, "Ask to take it back", page.locator("#notice"))
    table.game("pay Greta 1")
    page.locator("#dialog").get_by_role("button", name="Ask to take back: Greta casts Sleep").click()
    expect(notice(page)).to_contain_text("Something else has happened")
    assert not table.game("inbox").result["rulings"]


def test_a_touch_spells_button_says_whom_it_is_on(table, visit):
    table.game(
        "character add Anselm --class cleric --level 3 --prepared 'Cure Light Wounds,Command'",
        "item add Vellum --owner Anselm --form scroll --spell 'Cure Light Wounds'",
    )
    page = visit(table.link("Anselm"), phone=True)
    expect(page.get_by_role("button", name="Cast Cure Light Wounds")).to_have_text("Cast on myself")
    expect(page.get_by_role("button", name="Read Cure Light Wounds")).to_have_text("Read on myself")
    expect(page.get_by_role("button", name="Cast Command")).to_have_text("Cast")
    assert (scrolls_sideways(page), serious_findings(page)) == (False, [])
    photograph(page, "sight-touch")
    tap(page, "Cure Light Wounds", page.locator("#ready"))
    expect(page.locator("#dialog button.primary")).to_have_text("Cast on myself")
    screen = words(table.client().get("/referee/"))
    assert ("Cure Light Wounds self" in screen, "Command self" in screen) == (True, False)


def test_a_search_of_the_books_shows_only_its_hits(table, visit):
    table.game(
        "book add Picatrix --owner Greta --spells Web,Knock,Fly,Haste,Levitate",
        "book add Kyranides --owner Greta --spells Invisibility,Identify,Message,Mending",
    )
    page = visit(table.link("Greta"), phone=True)
    tap(page, "Books")
    expect(page.get_by_role("group", name="Level")).not_to_contain_text("free")
    page.get_by_label("Find a spell").fill("kno")
    shelf = page.locator("#shelf .columns")
    expect(shelf.get_by_role("heading", level=2)).to_have_text(["Picatrix"])
    assert [name for name in ("Knock", "Web", "Sell", "Buy") if shelf.get_by_role("link", name=name).count()] == [
        "Knock"
    ]
    photograph(page, "sight-search")
    page.get_by_label("Find a spell").fill("")
    expect(shelf.get_by_role("link", name="Sell Kyranides")).to_be_visible()


@WIDTHS
def test_a_strike_and_a_revocation_say_what_they_will_do_and_ask(table, visit, size):
    table.game("earn Jost 7", "earn Greta 1")
    page, link = visit(table.link(), viewport=size), table.link("Greta")
    tap(page, "Mistakes")
    expect(page.locator(".ways-back h2")).to_have_text(["Undo", "Strike", "Versions"])
    assert (scrolls_sideways(page), serious_findings(page)) == (False, [])
    photograph(page, f"sight-versions-{size['width']}")
    tap(page, "Journal")
    for answer, purse in (("Leave it", 27), ("Go ahead", 20)):
        tap(page, "Strike entry 4 alone")
        expect(page.locator("#confirm")).to_contain_text("Strike entry 4: Jost earns 7")
        photograph(page, f"sight-strike-{size['width']}")
        tap(page, answer)
        assert table.game.sheet("Jost")["purse"] == purse
    tap(page, "Links")
    page.locator("#role-player-greta summary").click()
    for answer, is_kept in (("Leave it", True), ("Go ahead", False)):
        tap(page, "Revoke and replace")
        expect(page.locator("#confirm")).to_contain_text("Revoke Greta’s link?")
        photograph(page, f"sight-revoke-{size['width']}")
        tap(page, answer)
        assert (table.link("Greta") == link) == is_kept


@WIDTHS
def test_the_inbox_stays_in_sight_among_many_effects(table, visit, size):
    table.game(*(f"effect add 'Fire {number}' --for {number}t" for number in range(1, 13)), "hurt Jost 30")
    page = visit(table.link(), viewport=size)
    expect(page.get_by_label("Your ruling")).to_be_in_viewport()
    photograph(page, f"sight-inbox-{size['width']}")


def test_a_wands_card_has_its_level_and_a_sold_thing_says_so(table, visit):
    table.game(
        "item add Twig --owner Greta --form wand --spell Web --charges 3 --level 7",
        "book add Picatrix --owner Greta --spells Web",
        "book add Hoard --spells Fly",
        "sell Greta Picatrix --for 30",
    )
    page = visit(table.link())
    tap(page, "Books")
    cards = page.locator("article")
    expect(cards.filter(has_text="Twig")).to_contain_text("Cast at level 7")
    expect(cards.filter(has_text="Hoard")).to_contain_text("Held by no one")
    expect(cards.filter(has_text="Picatrix").locator(".tag")).to_have_text("sold")
    photograph(page, "sight-cards")
    assert "Picatrix (sold)" in table.game("books").text
    table.game("give Picatrix --to Jost")
    expect(cards.filter(has_text="Picatrix")).to_contain_text("Held by Jost")


@pytest.mark.parametrize(
    ("own", "opposing", "news"), [("6,6,6", "1,1,1", "learns"), ("1,1,1", "6,6,6", "fails to learn")]
)
def test_the_end_of_a_maleficars_study_is_announced(table, visit, own, opposing, news):
    table.game(
        "character add Zel --class magic-user --magic maleficar --level 3 --spells Sleep",
        "learn Zel Web --weeks 2",
    )
    page = visit(table.link("Zel"), phone=True)
    table.game(f"wait 2w --roll own={own} --roll opposing={opposing} --roll study=1,1", "wait 1t")
    expect(page.locator("#awaiting")).to_contain_text(f"Zel {news} Web: ")
    expect(page.locator("#awaiting")).not_to_contain_text("dice")
    photograph(page, f"sight-study-{own[0]}")


def test_pages_stay_live_through_a_tunnel_that_holds_streams_back(table, relay, visit):
    relay.buffering = True
    page = visit(relay.link("Greta"), phone=True)
    table.game("note 'The bell rings.' --everyone")
    expect(page.locator("#lately")).to_contain_text("The bell rings.")
    asked = []
    page.on("request", lambda request: request.resource_type == "eventsource" and asked.append(request.url))
    tap(page, "Cast Light")
    expect(page.locator("#in-effect")).to_contain_text("Light")
    tap(page, "Goods")
    table.game("earn Greta 77")
    expect(page.locator("#purse")).to_contain_text("577")
    assert {"_once" in address for address in asked} == {True}
    expect(page.locator("#offline")).to_be_hidden()
    relay.cut()
    expect(page.locator("#offline")).to_be_visible()
    relay.mend()
    expect(page.locator("#offline")).to_be_hidden()
