"""The pages on which orders are given and read, as a player and her referee meet them."""

import re

import pytest
from playwright.sync_api import expect
from web.harness import notice, photograph, tap, words

GRETA = "character add Greta --class magic-user --level 3 --purse 5000 --library 2000 --spells Sleep,Light"


@pytest.fixture
def table(serve, game):
    game(GRETA, "character add Jost --class fighter --purse 400", "book add Picatrix --owner Greta --spells Knock,Web")
    return serve(game)


def adding(table, visit):
    phone = visit(table.link("Greta"), phone=True)
    for name in ("Works", "Orders", "Add an order"):
        tap(phone, name)
    return phone, phone.locator("#dialog")


@pytest.mark.parametrize(
    "address",
    ["/player/greta/research/quote?spell=Shield", "/player/greta/later/ritual/quote?spell=Sleep"],
)
def test_supplies_in_another_coin_are_charted_as_the_same_sum(table, address):
    table.game("character set Greta --supplies 70")
    phone = table.client("Greta")
    in_gold, in_silver = (phone.get(f"{address}&supplies={typed}") for typed in ("3gp+10sp", "160"))
    assert "The supplies last" in words(in_gold)
    assert in_gold.text == in_silver.text


def test_a_fighter_has_a_tab_for_his_orders_and_then_for_his_account(table):
    phone, tab = table.client("Jost"), 'href="/player/jost/orders"'
    table.game("order research Greta Shield")
    assert tab not in phone.get("/player/jost/").text
    table.game("order hire Jost scholar")
    assert tab in phone.get("/player/jost/").text
    assert "blank book" not in words(phone.get("/player/jost/later/"))
    table.game("wait 2d")
    assert tab in phone.get("/player/jost/goods").text
    assert re.search(r"Jost's season.* Done: hire a new scholar ?\.", words(phone.get("/player/jost/orders")))


def test_the_resume_form_opens_with_the_supplies_that_are_advised(table):
    table.game("research Greta Shield --supplies 60 --roll time=5,5,5", "wait 3d")
    advised = table.game.result("advise resume Greta --as Greta")["supplies"]
    page = table.client("Greta").get("/player/greta/resume", params={"spell": "Shield"})
    assert float(re.search(r'name="supplies"[^>]* value="([^"]*)"', page.text)[1]) == advised > 0
    assert re.search(r"9\d(\.\d)?% enough", words(page))


def test_every_form_under_add_an_order_queues(table):
    phone = table.client("Greta")
    offered = phone.get("/player/greta/later/").text.partition('class="add-order"')[2].partition("</main>")[0]
    links = re.findall(r'<a class="button[^>]*href="([^"]*)"', offered)
    assert len(links) > 10
    for link in links:
        form = phone.get(link.replace("&amp;", "&") + "?spell=Sleep" * ("?" not in link))
        actions = re.findall(r'action="([^"]*)"', form.text.partition("<main")[2].partition("</main>")[0])
        assert {"/do/order/" in action for action in actions} == {True}, link


def test_only_what_can_be_repeated_asks_how_often_and_a_refusal_names_fields_as_the_form_does(table):
    phone = table.client("Greta")
    assert "How many times" not in words(phone.get("/player/greta/later/study?spell=Web&from=Picatrix"))
    assert "How many times Keep in the purse" in words(phone.get("/player/greta/later/potion?spell=Sleep"))
    table.game("order transcribe Greta Web --from Picatrix --translate")
    assert "add The scholar copies" in words(phone.get("/player/greta/odds/orders"))


def test_a_form_opens_at_its_top_with_its_button_in_sight(table, visit):
    table.game("set libellus.curse-spells any")
    phone, dialog = adding(table, visit)
    dialog.get_by_role("link", name="Curse").evaluate("link => link.closest('dialog').scrollTop = 300")
    tap(phone, "Curse", dialog)
    expect(dialog.get_by_role("heading", name="A curse")).to_be_in_viewport(ratio=1)
    expect(dialog.get_by_role("button", name="Add to the orders")).to_be_in_viewport(ratio=1)
    photograph(phone, "order-curse")


def test_spells_to_memorise_are_ordered_with_the_picker(table, visit):
    table.game("order research Greta Shield")
    phone, dialog = adding(table, visit)
    tap(phone, "Memorise", dialog)
    for name in ("Shield", "Sleep"):
        tap(phone, name, dialog)
    photograph(phone, "order-memorise")
    tap(phone, "Add to the orders", dialog)
    expect(notice(phone)).to_contain_text("Greta's order 2: memorise Shield and Sleep.")
    assert table.game.sheet("Greta")["prepared"] == []


def test_a_rite_is_ordered_with_its_own_trappings_and_odds(table, visit):
    table.game(
        "character set Greta --magic candle --gear athame",
        "order study Greta Web --from Picatrix",
    )
    phone, dialog = adding(table, visit)
    tap(phone, "Prepare", dialog)
    bare = dialog.locator("#rite-figures").inner_text()
    for name in ("Web", "The book", "Salt"):
        dialog.locator("label.check", has_text=name).click()
    expect(dialog.locator("#rite-figures")).not_to_have_text(bare, use_inner_text=True)
    expect(dialog.locator("#rite-figures")).to_contain_text("%")
    expect(dialog.get_by_role("button", name="Order", exact=True)).to_be_in_viewport(ratio=1)
    photograph(phone, "order-rite")
    tap(phone, "Order", dialog)
    expect(notice(phone)).to_contain_text(re.compile(r"Greta's order 2: prepare Web \(.*book.*salt"))
    assert table.game.sheet("Greta")["prepared"] == []


def test_a_form_that_has_gone_stale_gives_way_to_the_page(table, visit):
    table.game("order research Greta Shield --as Greta")
    screen = visit(table.link())
    screen.goto(f"{table.origin}/referee/orders")
    tap(screen, "Decline: Research Shield")
    table.game("order study Greta Web --as Greta")
    tap(screen, "Withdraw orders", screen.locator("#dialog"))
    expect(notice(screen)).to_contain_text("nothing was done")
    expect(screen.locator(".lanes > li")).to_have_count(2)
    tap(screen, "Decline: Research Shield")
    tap(screen, "Withdraw orders", screen.locator("#dialog"))
    expect(screen.locator(".lanes > li")).to_contain_text(["1. Study Web"])


def test_a_seasons_dice_name_their_works_and_its_notice_is_short(table):
    table.game("order research Greta Shield", "order ritual Greta Sleep --times 3")
    referee, wait = table.client(), {"fields": {"span": "3mo"}}
    asked = referee.post("/referee/do/wait", json={**wait, "ask": True, "key": "season"}).json()
    assert asked["wanted"]["subject"] == "the research into Shield"
    passed, pointer = referee.post("/referee/do/wait", json=wait).json()["text"].split("\n")
    assert passed.startswith("Time passes: 92 days")
    assert "Orders page" in pointer


@pytest.mark.parametrize(
    ("way", "readying"), [("libellus", "memorise Ida Sleep"), ("candle", "prepare Ida Sleep --roll save=19")]
)
def test_the_same_spells_are_offered_again_only_once_some_are_spent(table, way, readying):
    table.game(f"character add Ida --class magic-user --level 3 --magic {way} --spells Sleep")
    phone = table.client("Ida")
    assert "as yesterday" not in words(phone.get("/player/ida/"))
    table.game(readying)
    assert "as yesterday" not in words(phone.get("/player/ida/"))
    table.game("cast Ida Sleep")
    assert "as yesterday" in words(phone.get("/player/ida/"))


@pytest.mark.parametrize("path", ["study?spell=Web&from=Picatrix", "odds/study?name=Greta&spell=Web&from=Picatrix"])
def test_the_odds_of_a_study_are_in_plain_words(table, path):
    page = words(table.client("Greta").get(f"/player/greta/{path}"))
    assert "Not learnt" in page
    assert "eludes" not in page.lower()
