"""The evening itself: what is in effect, rounds, targets, the morning, setting out, and loot."""

import pytest
from playwright.sync_api import expect
from web.harness import control, notice, photograph, scrolls_sideways, serious_findings, settle, tap

HOSTILE = "<img src=x onerror=alert(1)>'&"


def running(page):
    return page.locator("#in-effect .effect")


def ended(page):
    return page.locator("#in-effect .ended")


def targets(table):
    return {each["name"]: each["on"] for each in table.game("effects").result["effects"]}


def dialog(page):
    return page.get_by_role("dialog")


def test_every_screen_counts_a_spell_down_and_says_once_that_it_ended(visit, table):
    table.game("memorise Greta Shield Light --replace --force", "effect add Torch --for 6t --everyone")
    referee, projector = visit(table.link()), visit(table.link("projector"))
    greta, jost = (visit(table.link(name), phone=True) for name in ("Greta", "Jost"))
    expect(greta.locator("#ready")).to_contain_text("range 120' · 9 turns")
    tap(greta, "Cast Shield")
    for page in (referee, projector, greta):
        expect(running(page)).to_contain_text(["2 turns left", "6 turns left"])
    tap(referee, "Wait one turn")
    tap(referee, "Wait one turn")
    for page in (referee, projector, greta):
        expect(ended(page)).to_contain_text(["Shield on Greta ends."])
        expect(running(page)).to_have_text(["Torch 4 turns left"])
    for page in (projector, greta):
        assert page.get_by_role("main").inner_text().count("Shield on Greta ends") == 1
    expect(running(jost)).to_have_text(["Torch 4 turns left"])
    expect(jost.get_by_role("main")).not_to_contain_text("Shield")
    tap(referee, "Wait one turn")
    expect(ended(projector)).to_have_count(0)


def test_keys_count_rounds_and_turns_but_not_while_typing(visit, table):
    page = visit(table.link())
    clock = page.locator(".hour")
    table.game("wait --until dawn")
    expect(clock).to_have_text("06:00")
    place = page.get_by_label("Wait one round").bounding_box()
    page.keyboard.type("rrr")
    expect(clock).to_have_text("06:00:18")
    assert page.get_by_label("Wait one round").bounding_box() == place
    page.get_by_label("A note for the journal").press_sequentially("tr")
    page.keyboard.press("Escape")
    tap(page, "Other wait")
    dialog(page).get_by_role("button", name="Close").press("t")
    page.keyboard.press("Escape")
    page.keyboard.press("t")
    expect(clock).to_have_text("06:10:18")
    settle(page)
    expect(page.get_by_label("A note for the journal")).to_have_value("tr")
    tap(page, "Wait one round")
    expect(clock).to_have_text("06:10:24")


def test_each_button_acts_on_the_timer_beside_it(visit, table):
    page = visit(table.link())
    tap(page, "Light a torch")
    tap(page, "Wait one turn")
    tap(page, "Light a torch")
    rows = page.locator("#in-effect li")
    tap(page, "Extend Torch by a turn", rows.nth(1))
    tap(page, "Extend Torch by a round", rows.nth(1))
    assert [each["seconds_left"] for each in table.game("effects").result["effects"]] == [3000, 4206]
    tap(page, "End Torch", rows.nth(1))
    expect(running(page)).to_have_text(["Torch 5 turns left"])
    page.get_by_label("What to time").fill(HOSTILE)
    page.get_by_label("For how long").fill("3r")
    tap(page, "Start it in secret")
    expect(running(page).first).to_have_text(f"{HOSTILE} secret 3 rounds left")
    tap(page, "More for Torch")
    dialog(page).get_by_label("How long from now").fill("1r")
    tap(page, "Save")
    expect(running(page).first).to_have_text("Torch 1 round left")
    tap(page, "Put away Torch")
    tap(page, "And 1 put away")
    tap(page, "Bring back Torch")
    assert [each["seconds_left"] for each in table.game("effects").result["effects"]] == [6, 18]


def test_the_keyboard_stays_on_a_timer_that_changes_place(visit, table):
    table.game("effect add Smoke --for 1r", "effect add Fire --for 2r")
    page = visit(table.link())
    extend = page.get_by_label("Extend Smoke by a turn")
    extend.press("Enter")
    expect(running(page)).to_contain_text(["Fire", "Smoke"])
    expect(extend).to_be_focused()


def test_a_friend_takes_two_taps_and_a_stranger_is_typed(visit, table):
    page = visit(table.link("Greta"), phone=True)
    tap(page, "Cast Light on…")
    tap(page, "Jost")
    tap(page, "Cast Sleep on…")
    page.get_by_label("Or anyone or anything").fill("the three guards")
    tap(page, "Cast", dialog(page))
    assert targets(table) == {"Light": ["Jost"], "Sleep": ["the three guards"]}
    expect(running(page).first).to_contain_text("1 turn to 4 turns left")
    tap(page, "End Light on Jost")
    tap(page, "End Sleep on the three guards")
    tap(page, "Cast Sleep")
    assert targets(table) == {"Sleep": []}
    tap(page, "Books")
    tap(page, "Light", page.locator("#shelf"))
    expect(dialog(page)).to_contain_text("It is in Greta's spellbook")
    expect(dialog(page)).to_contain_text("page ")


def test_the_referee_names_a_target_and_sees_the_range(visit, table):
    page = visit(table.link())
    tap(page, "Cast Greta’s Light on…")
    expect(dialog(page)).to_contain_text("range 120' · 9 turns")
    tap(page, "The party")
    assert targets(table) == {"Light": ["Greta", "Jost"]}


def test_a_tapped_name_stays_whole_and_a_typed_list_is_split(visit, table):
    table.game(
        *(f'character add "{name}" --class fighter' for name in ("Wenzel, the Younger", "Wenzel", "the Younger"))
    )
    page = visit(table.link())
    tap(page, "Cast Greta’s Light on…")
    dialog(page).get_by_role("button", name="Wenzel, the Younger").click()
    expect(notice(page)).to_contain_text("Light on Wenzel, the Younger")
    tap(page, "Cast Greta’s Sleep on…")
    page.get_by_label("Or anyone or anything").fill("Jost, the ogre")
    page.keyboard.press("Enter")
    expect(notice(page)).to_contain_text("Sleep on Jost and the ogre")
    assert targets(table) == {"Light": ["Wenzel, the Younger"], "Sleep": ["Jost", "the ogre"]}


def test_a_ritual_takes_a_target(visit, table):
    page = visit(table.link("Greta"), phone=True)
    tap(page, "Works")
    page.get_by_label("The spell to work with").select_option("Light")
    tap(page, "Ritual")
    page.get_by_label("Target").fill("Jost")
    page.get_by_label("Supplies, in sp").fill("500")
    tap(page, "Buy and begin")
    table.game("wait --until next")
    assert targets(table) == {"Light": ["Jost"]}


def test_scrolls_wands_and_potions_take_targets(visit, table):
    table.game(
        "item add Vellum --form scroll --spell Web,Web,Shield --owner Greta",
        "item add Rod --form wand --spell Light --charges 3 --owner Greta",
        "item add Phial --form potion --spell Invisibility --charges 3 --level 5 --owner Greta",
    )
    page = visit(table.link("Greta"), phone=True)
    tap(page, "Read Shield from Vellum")
    tap(page, "Read Web from Vellum on…")
    page.get_by_label("Or anyone or anything").fill("the ogre")
    page.keyboard.press("Enter")
    expect(notice(page)).to_contain_text("Web on the ogre")
    tap(page, "Use Rod on…")
    tap(page, "the ogre")
    tap(page, "Use Phial on…")
    expect(dialog(page)).not_to_contain_text("the ogre")
    tap(page, "Jost")
    assert targets(table) == {"Shield": ["Greta"], "Web": ["the ogre"], "Light": ["the ogre"], "Invisibility": ["Jost"]}
    tap(page, "Goods")
    tap(page, "Give Phial")
    dialog(page).get_by_label("To", exact=True).select_option("Jost")
    dialog(page).get_by_label("Doses").fill("1")
    tap(page, "Give", dialog(page))
    assert table.game.sheet("Jost")["holdings"][0]["charges"] == 1
    tap(page, "Sell Rod")
    dialog(page).get_by_label("Price").fill("200")
    tap(page, "Sell", dialog(page))
    referee = visit(table.link())
    tap(referee, "Yes")
    tap(referee, "Share out")
    dialog(referee).get_by_label("Amount").fill("100")
    tap(referee, "Split")
    tap(page, "Books")
    tap(page, "Buy a blank book")
    tap(page, "Buy a book")
    assert table.game.sheet("Greta")["purse"] == 500 + 200 + 50 - 100


def test_the_morning_setting_out_and_coming_home(visit, table):
    table.game("cast Greta Sleep", "wait 1d", "character set Greta --library 1000")
    referee, greta = visit(table.link()), visit(table.link("Greta"), phone=True)
    tap(referee, "Ready as yesterday")
    assert sorted(table.game.sheet("Greta")["prepared"]) == ["Light", "Sleep", "Sleep"]
    expect(control(greta, "Ready as yesterday")).to_have_count(0)
    table.game("cast Greta Light", "wait 1d")
    tap(greta, "Ready as yesterday")
    expect(greta.get_by_role("button", name="Cast Light", exact=True)).to_be_visible()
    table.game("research Greta Identify --supplies 400")
    tap(referee, "Set out")
    referee.get_by_label("Leave Greta's spellbook").check()
    referee.get_by_label("Jost goes").uncheck()
    dialog(referee).get_by_role("button", name="Set out").click()
    expect(referee.locator("#confirm")).to_contain_text("is broken off")
    assert not table.game.sheet("Greta")["abroad"]
    referee.get_by_role("button", name="Go ahead").click()
    expect(greta.locator("#bookless")).to_contain_text("Sleep")
    assert not table.game.sheet("Jost")["abroad"]
    tap(referee, "Come home")
    tap(greta, "Set out")
    expect(greta.get_by_label("Leave Greta's spellbook")).to_be_checked()
    greta.get_by_label("Leave Greta's spellbook").uncheck()
    tap(greta, "Set out", dialog(greta))
    sheet = table.game.sheet("Greta")
    assert (sheet["abroad"], sheet["bookless"]) == (True, [])


def test_two_hundred_stay_in_hand(visit, table):
    table.game(*(f"effect add Candle{number} --on Greta --for {number}t --everyone" for number in range(1, 201)))
    referee, greta = visit(table.link()), visit(table.link("Greta"), phone=True)
    expect(running(referee)).to_have_count(8)
    expect(greta.get_by_role("button", name="Cast Sleep", exact=True)).to_be_in_viewport()
    tap(referee, "And 192 more")
    referee.get_by_role("searchbox").fill("candle177")
    expect(referee.locator(".effect")).to_have_count(1)
    tap(referee, "End Candle177 on Greta")
    expect(ended(greta)).to_contain_text("Candle177")


@pytest.mark.parametrize(("scheme", "phone"), [("light", True), ("dark", False)])
def test_the_nights_pages_are_accessible_and_fit(visit, table, scheme, phone):
    table.game(
        "item add Vellum --form scroll --spell Web,Web --owner Greta",
        f'cast Greta Sleep --on "{HOSTILE}{"W" * 60}"',
        "effect add Ambush --for 2t --secret",
        "effect add Smoke --for 1r --everyone",
        "wait 1r",
    )
    page = visit(table.link(), phone=phone, color_scheme=scheme)
    shared = ["", "set-out", "aim?name=Greta&spell=Light", "aim?name=Greta&item=Vellum&spell=Web"]
    paths = [f"{role}/{path}" for role in ("referee", "player/greta") for path in shared]
    for number, path in enumerate([*paths, "referee/effects", "referee/character?name=Greta", "projector/"]):
        assert page.goto(f"{table.origin}/{path}").ok
        photograph(page, f"night-{number}-{scheme}")
        assert page.locator("img").count() == 0
        assert not scrolls_sideways(page), path
        assert serious_findings(page) == [], path
