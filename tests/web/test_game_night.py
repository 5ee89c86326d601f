"""An evening at the table: the referee on a laptop, and two players on their phones."""

from playwright.sync_api import expect
from web.harness import notice, set_pause, tap


def test_a_game_night(visit, table):
    game = table.game
    game("character add Crispin --class magic-user --magic candle --level 3 --hp 9 --gear athame --spells Light,Web")
    referee = visit(table.link())
    greta, crispin = (visit(table.link(name), phone=True) for name in ("Greta", "Crispin"))

    # Crispin's player starts on a rite, and leaves it half filled in.
    tap(crispin, "Perform a rite")
    crispin.get_by_role("radio", name="Web").check()
    crispin.get_by_label("Athame").check()
    crispin.get_by_label("Candles +1 each", exact=True).fill("4")
    expect(crispin.locator("#rite-modifier")).to_have_text("+3")

    # A double tap casts one Sleep of the two, and the referee sees it.
    set_pause(greta, 40)
    greta.get_by_role("button", name="Cast Sleep").dblclick(delay=40)
    set_pause(greta, 1000)
    expect(notice(greta)).to_contain_text("1 more held")
    expect(referee.get_by_role("main")).to_contain_text("Greta casts Sleep")
    assert game.sheet("Greta")["prepared"] == ["Sleep", "Light"]

    # The clock moves on the referee's screen and the stars are read in a terminal. The rite is as it was left.
    tap(referee, "Wait one hour")
    game("stars good")
    for page in (greta, crispin):
        expect(page.locator("#dateline")).to_contain_text("09:00")
    expect(crispin.locator("#rite-modifier")).to_have_text("+5")
    expect(crispin.get_by_role("radio", name="Web")).to_be_checked()
    expect(crispin.get_by_label("Athame")).to_be_checked()
    expect(crispin.get_by_label("Candles +1 each", exact=True)).to_have_value("4")
    expect(crispin.get_by_label("Candles +1 each", exact=True)).to_be_focused()

    # The rite is rolled with a real die, and the story says so.
    crispin.get_by_label("Real dice").check()
    tap(crispin, "Prepare")
    crispin.get_by_label("Die 1").fill("17")
    tap(crispin, "Use these")
    expect(notice(crispin)).to_contain_text("17 + 5 = 22")
    tap(crispin, "Cast", crispin.get_by_role("navigation"))
    expect(crispin.get_by_role("button", name="Cast Web")).to_be_visible()
    expect(crispin.locator("#lately li").first).to_contain_text("d20: 17 real dice")
    expect(greta.locator("#dateline")).to_contain_text("09:21")
    expect(greta.get_by_role("main")).not_to_contain_text("Web")

    # The referee casts for Greta by mistake, and takes it back.
    tap(referee, "Cast Light for Greta")
    expect(greta.get_by_role("button", name="Cast Light")).to_have_count(0)
    tap(referee, "Undo")
    tap(greta, "Cast Light")
    expect(notice(greta)).to_contain_text("Greta casts Light")

    # A form that is open over the page outlasts a night's rest.
    tap(greta, "Goods")
    tap(greta, "Pay")
    greta.get_by_label("Amount").fill("35")
    tap(referee, "Rest")
    expect(greta.locator("#dateline")).to_contain_text("15:21")
    greta.get_by_role("dialog").get_by_label("To", exact=True).select_option("Crispin")
    tap(greta, "Pay", greta.get_by_role("dialog"))
    expect(greta.locator("#purse")).to_contain_text("465 sp")
    expect(crispin.locator("#lately")).to_contain_text("35 sp")
