"""Orders in a browser: players queue a season from afar, and the referee resolves it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, scrolls_sideways, serious_findings, tap, words

from boline.game.orders import plays


@pytest.fixture
def party(game):
    game(
        "character add Greta --class magic-user --level 3 --purse 5000 --library 2000 --spells Sleep",
        "character add Vesna --class magic-user --magic maleficar --level 2 --purse 900 --spells Light",
        "book add Picatrix --owner Greta --spells Knock,Web",
    )
    return game


def add(page, *taps, choose=None, **typed):
    dialog = page.locator("#dialog")
    tap(page, "Add an order")
    photograph(page, "add-an-order")
    if choose:
        dialog.get_by_label(choose[0]).select_option(choose[1])
    for name in taps[:-1]:
        tap(page, name, dialog)
    for name, value in typed.items():
        box = dialog.locator(f"[name={name}]")
        if name == "facility":
            box.select_option(value)
        else:
            box.press("ControlOrMeta+A")
            box.press_sequentially(value)
    photograph(page, f"order-{taps[0]}")
    tap(page, taps[-1], dialog)
    expect(dialog).not_to_be_visible()


@both_browsers
def test_two_players_queue_a_season_through_the_proxy(proxied, party, visit, monkeypatch):
    monkeypatch.setattr(plays, "PLAYS", 20)  # since each new order and each key pressed asks for a forecast
    table = proxied(party, "caddy", "/boline")
    greta, vesna = (visit(table.link(name), phone=True, ignore_https_errors=True) for name in ("Greta", "Vesna"))
    screen = visit(table.link(), ignore_https_errors=True)
    for page, tab in ((greta, "Works"), (vesna, "Study")):
        tap(page, tab)
        tap(page, "Orders")

    # Each order relies on the one before it.
    add(greta, "Research it", "Add to the orders", choose=("The spell to learn", "Shield"), reserve="100")
    add(greta, "Ritual", "Add to the orders", choose=("The spell to work with", "Shield"), supplies="960", times="2")
    add(greta, "Buy for a library or laboratory", "Order to buy", facility="library", value="5gp")
    add(vesna, "Plan the study", "Add to the orders", choose=("The spell to learn", "Levitate"))
    tap(greta, "Move earlier: Spend 5gp on the library")
    expect(greta.locator(".lanes > li")).to_contain_text(
        ["Research Shield", "Spend 5gp on the library", "Cast Shield as a ritual (supplies 960) ×2"]
    )
    expect(greta.locator("#season-odds")).to_contain_text("100% all carried out by 1 June 1632")
    greta.get_by_label("Done within, or by").fill("2d")
    expect(greta.locator("#season-odds")).to_contain_text("0% all carried out by 3 March 1632")
    assert not scrolls_sideways(greta)
    photograph(greta, "orders")

    screen.get_by_role("link", name="Orders").click()
    expect(screen.locator(".lanes > li")).to_have_count(4)
    photograph(screen, "everyones-orders")
    tap(screen, "Approve all")
    expect(greta.locator("#queue")).not_to_contain_text("awaits approval")
    tap(screen, "Wait three months")
    expect(screen.locator("#inbox")).to_contain_text("ritual of Shield takes effect")
    expect(screen.locator("#accounts h3")).to_have_count(2)
    expect(greta.locator("#accounts")).to_contain_text("the ritual of Shield x2")
    expect(vesna.locator("#accounts")).to_contain_text("the study of Levitate")
    assert "Levitate" not in greta.content()
    assert "Shield" not in vesna.content()

    tap(screen, "Undo")
    expect(greta.locator(".lanes > li")).to_have_count(3)
    expect(greta.locator("#accounts")).to_have_count(0)


def test_the_referee_declines_an_order_and_is_warned_of_those_not_approved(serve, party, visit):
    party("order research Greta Shield --as Greta", "order study Greta Knock --as Greta")
    table = serve(party)
    screen, phone = visit(table.link()), visit(table.link("Greta"), phone=True)
    screen.get_by_role("link", name="Orders").click()
    screen.wait_for_url("**/referee/orders")
    phone.goto(f"{table.origin}/player/greta/orders")
    assert serious_findings(screen) == serious_findings(phone) == []
    tap(screen, "Decline: Research Shield")
    screen.get_by_label("Reason").fill("The library is shut")
    tap(screen, "Withdraw orders", screen.locator("#dialog"))
    expect(notice(screen)).to_contain_text("The library is shut")
    expect(phone.locator("#declined")).to_contain_text("The library is shut")
    phone.reload()
    tap(phone, "Got it")
    expect(phone.locator("#declined")).to_have_count(0)
    screen.get_by_role("button", name="Wait a month").click()
    expect(screen.locator("#confirm")).to_contain_text("Greta's orders await the referee's approval")


def test_an_order_that_the_referee_has_not_seen_is_not_approved(serve, party):
    party("order research Greta Shield --as Greta")
    referee = serve(party).client()
    seen = referee.get("/referee/orders").text.partition('name="_seen" value="')[2].partition('"')[0]
    party("order buy Greta library 4000 --as Greta")
    assert referee.post("/referee/do/orders/approve", json={"seen": seen}).status_code == 409


def test_a_form_for_an_order_has_the_chart_of_the_supplies_that_it_would_buy(serve, party):
    party("research Greta Identify --supplies 540")
    phone = serve(party).client("Greta")
    now = phone.get("/player/greta/research", params={"spell": "Shield"})
    assert "is busy" in words(now)
    assert "/player/greta/later/research?" in now.text
    later = phone.get("/player/greta/later/research", params={"spell": "Shield"})
    assert "The supplies last 14 days" in words(later)
    assert 'action="/player/greta/do/order/research' in later.text


def test_a_bad_date_is_explained(serve, party):
    party("order learn Vesna Web")
    answer = serve(party).client().get("/referee/odds/orders", params={"name": "Vesna", "by": "soon"})
    assert '"soon" is not a span' in words(answer)


def test_a_page_has_the_queue_without_playing_it(serve, party, monkeypatch):
    party("order make talisman Greta Sleep --times 500")
    monkeypatch.delattr(plays.Season, "plays")
    referee = serve(party).client()
    for path in ("/referee/orders", "/player/greta/orders"):
        assert "×500" in words(referee.get(path))


@pytest.mark.parametrize("path", ["/player/greta/odds/orders", "/api/odds/orders"])
def test_the_table_plays_on_while_a_forecast_is_worked_out(serve, party, monkeypatch, path):
    party("order research Greta Shield")
    begun, released, real = threading.Event(), threading.Event(), plays.Season.plays

    def endless(season, by):
        begun.set()
        while not released.is_set():
            yield
        return (yield from real(season, by))

    monkeypatch.setattr(plays.Season, "plays", endless)
    table = serve(party)
    bearer = {"authorization": f"Bearer {table.link('Greta').rpartition('/')[2]}"}
    with ThreadPoolExecutor() as pool:
        try:
            forecast = pool.submit(table.client("Greta").get, path, headers=bearer)
            assert begun.wait(30)
            party("pay Greta 4990")
            paid = table.client().post("/referee/do/pay", json={"fields": {"name": ["Greta"], "amount": ["1"]}})
            assert paid.json()["ok"]
        finally:
            released.set()
        assert "The purse holds 5,000 sp" in forecast.result().text


def test_a_player_gets_no_forecast_of_another_character(serve, party):
    party("order learn Vesna Web")
    answer = serve(party).client("Greta").get("/player/greta/odds/orders", params={"name": "Vesna"})
    assert "Vesna's own player" in words(answer)


def test_the_forms_offer_both_what_a_study_brings_and_research_in_case_it_fails(serve, party):
    party("order study Greta Knock")
    phone = serve(party).client("Greta")
    assert "/later/research?spell=Knock" in phone.get("/player/greta/later/").text
    for path in ("ritual?spell=Knock", "research?spell=Knock&from=Picatrix"):
        assert "The supplies last" in words(phone.get(f"/player/greta/later/{path}"))


def test_a_page_keeps_its_forecast_until_what_it_rests_on_changes(serve, party, visit):
    party("order study Greta Knock", "order ritual Greta Knock", "hire Greta scholar")
    party("transcribe Greta Web --from Picatrix --scholar")
    table, asked = serve(party), []
    screen = visit(table.link())
    screen.on("request", lambda request: "/odds/orders" in request.url and asked.append(request.url))
    screen.get_by_role("link", name="Orders").click()
    expect(screen.locator(".lanes > li").last).to_contain_text(
        "The usual trouble: Greta has not learnt Knock", timeout=30_000
    )
    expect(screen.locator(".in-hand")).to_contain_text("copying of Web")
    assert serious_findings(screen) == []
    photograph(screen, "forecast")
    party("order learn Vesna Web")
    expect(screen.get_by_text("counted from 400 plays")).to_have_count(2, timeout=30_000)
    assert len(asked) == 2
    party("pay Greta 4000")
    expect(screen.locator("main")).to_contain_text("The purse holds 89", timeout=30_000)
    assert len(asked) == 3
