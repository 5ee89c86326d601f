"""The page's script and the referee's screen, in a real browser."""

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, scrolls_sideways, serious_findings, set_pause, settle, tap

from boline.engine.campaign import Campaign
from boline.web.server.campaigns import Campaigns

REFEREES = ("", "party", "character?name=Greta", "books", "journal", "ledger", "rules", "files", "links", "commands")
PAGES = (*(f"referee/{name}" for name in (*REFEREES, "set-up", "form/prepare")), "projector/", "no-link")


def sleeps(table):
    return table.game.sheet("Greta")["prepared"].count("Sleep")


@pytest.mark.parametrize(("phone", "scheme"), [(True, "dark"), (False, "light")])
def test_every_page_fits_and_is_accessible(serve, sample, visit, phone, scheme):
    sample("answer 2 yes", "hurt Jost 30", "wait 1d")
    table = serve(sample, lan=True)
    page = visit(table.link(), phone, color_scheme=scheme)
    for path in PAGES:
        page.goto(f"{table.origin}/{path}")
        photograph(page, f"{path.replace('/', '-').partition('?')[0]}-{scheme}")
        assert (serious_findings(page), scrolls_sideways(page)) == ([], False), path
    page.goto(f"{table.origin}/referee/party")
    tap(page, "Change: Greta")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert serious_findings(page) == []


@both_browsers
def test_the_terminal_reaches_the_page_and_spares_what_is_half_typed(table, visit):
    table.game("hurt Greta 30", "hurt Jost 30")
    page = visit(table.link())
    assert page.url == f"{table.origin}/referee/"
    ruling = page.locator("#ruling-2")
    ruling.get_by_label("Tell Jost").check()
    ruling.get_by_label("Your ruling").fill("He wakes")
    table.game("answer 1", "note 'The bell rings.'")
    expect(page.locator(".lately")).to_contain_text("The bell rings.")
    page.keyboard.type(" at dusk.")
    page.keyboard.press("Enter")
    expect(notice(page)).to_contain_text("The referee rules for Jost: He wakes at dusk.")


def test_a_double_tap_acts_once_and_a_second_tap_acts_again(table, visit):
    page = visit(table.link())
    set_pause(page, 60)
    page.get_by_role("button", name="Cast Sleep for Greta").dblclick(delay=60)
    expect(notice(page)).to_contain_text("Sleep")
    settle(page)
    assert sleeps(table) == 1
    set_pause(page, 1000)
    tap(page, "Cast Sleep for Greta")
    expect(page.get_by_role("button", name="Cast Sleep for Greta")).to_have_count(0)
    assert table.game.sheet("Greta")["prepared"] == ["Light"]


def test_an_order_whose_answer_was_lost_is_resent_and_acts_once(table, visit):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page = visit(table.link())
    page.route("**/do/cast", lose_the_answer, times=1)
    tap(page, "Cast Sleep for Greta")
    expect(notice(page)).to_contain_text("Greta casts Sleep")
    assert sleeps(table) == 1


def set_hidden(page, hidden):
    page.evaluate(
        """(hidden) => {
            Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


def test_a_page_catches_up_after_sleep_and_after_a_restart(table, visit):
    page = visit(table.link("projector"))
    set_hidden(page, True)
    table.game("note 'The bell rings.' --everyone")
    set_hidden(page, False)
    expect(page.locator("main")).to_contain_text("The bell rings.")
    table.stop()
    expect(page.locator("#offline")).to_be_visible()
    table.game("note 'It stops.' --everyone")
    table.start_again()
    expect(page.locator("main")).to_contain_text("It stops.")
    expect(page.locator("#offline")).to_be_hidden()


def test_a_stale_page_says_so_and_undoes_nothing_unseen(table, visit):
    page = visit(table.link())
    set_hidden(page, True)
    table.game("cast Greta Light")
    tap(page, "Undo")
    expect(notice(page)).to_contain_text("Something else has happened since you looked")
    expect(page.locator(".lately")).to_contain_text("Greta casts Light")
    set_hidden(page, True)
    table.game("cast Greta Sleep", "cast Greta Sleep")
    tap(page, "Cast Sleep for Greta")
    expect(notice(page)).to_contain_text("This page was out of date")
    assert table.game.sheet("Greta")["prepared"] == []


def test_a_sheets_form_sends_only_what_was_changed(table, visit):
    table.game("character set Jost --gear staff")
    page = visit(table.link())
    tap(page, "Party")
    tap(page, "Change: Jost")
    expect(page.get_by_label("Hit points", exact=True)).to_have_value("14")
    page.get_by_label("Purse").fill("99")
    page.get_by_label("staff").uncheck()
    table.game("hurt Jost 5")
    tap(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert [table.game.sheet("Jost")[key] for key in ("hp", "purse", "gear")] == [9, 99, []]


def test_a_form_shows_its_odds_and_its_refusal_can_be_overruled(table, visit):
    table.game("book add Picatrix --owner Greta --spells Knock")
    page = visit(table.link())
    page.goto(f"{table.origin}/referee/character?name=Greta")
    tap(page, "Study")
    page.get_by_label("Spell", exact=True).fill("Knock")
    page.get_by_label("From").select_option("Picatrix")
    expect(page.locator("#asked-odds")).to_contain_text("Learnt")
    page.keyboard.press("Escape")
    tap(page, "Cast")
    page.get_by_label("Spell", exact=True).fill("Shield")
    tap(page, "Cast", page.get_by_role("dialog"))
    tap(page, "Overrule")
    expect(notice(page)).to_contain_text("Overruled")


def test_real_dice_are_typed_in_and_marked(table, visit):
    page = visit(table.link())
    page.get_by_label("Real dice").check()
    page.reload()
    tap(page, "Stars")
    tap(page, "Stars", page.get_by_role("dialog"))
    tap(page, "Call it off")
    assert "stars" not in table.game("log").text
    tap(page, "Stars", page.locator("#dialog"))
    assert serious_findings(page) == []
    page.get_by_label("Die 1").fill("12")
    page.keyboard.press("Enter")
    expect(page.locator(".lately li").first).to_contain_text("real dice")
    expect(page.locator(".clock")).to_contain_text("The stars are good")


def test_a_typed_face_never_passes_to_another_roll(table, visit):
    table.game("character add Ada --class magic-user --magic candle --spells Sleep")
    page = visit(table.link())
    page.get_by_label("Real dice").check()
    page.goto(f"{table.origin}/referee/form/prepare?name=Ada&spell=Sleep")
    tap(page, "Prepare")
    page.get_by_label("Die 1").fill("2")
    tap(page, "Use these")
    expect(page.locator("#dice-for")).to_contain_text("save")
    table.game("stars neutral")
    page.get_by_label("Die 1").fill("19")
    tap(page, "Use these")
    expect(notice(page)).to_contain_text("d20 19")


def test_the_keyboard_alone_runs_the_screen(table, visit):
    def reach(name):
        for _ in range(80):
            page.keyboard.press("Tab")
            if name in page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")[:30]:
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {name}")

    page = visit(table.link())
    reach("Cast Sleep for Greta")
    expect(page.get_by_role("button", name="Cast Sleep for Greta")).to_have_text("Sleep")
    expect(page.get_by_role("button", name="Cast Sleep for Greta")).to_be_focused()
    reach("Other wait")
    expect(page.get_by_label("Span")).to_be_focused()
    page.keyboard.type("3d")
    page.keyboard.press("Enter")
    expect(page.locator(".clock")).to_contain_text("4 March")
    expect(page.get_by_role("link", name="Other wait")).to_be_focused()
    reach("Undo")
    expect(page.locator(".clock")).to_contain_text("1 March")


def test_a_campaign_is_started_and_a_party_entered(serve, game, visit, tmp_path):
    (tmp_path / "hers").mkdir()
    page = visit(serve(None, campaigns=Campaigns(tmp_path / "hers")).link())
    photograph(page, "start")
    tap(page, "Start a campaign")
    assert serious_findings(page) == []
    page.get_by_label("Title").fill("Magdeburg")
    tap(page, "Begin")
    page.wait_for_url("**/set-up")
    for number, (name, class_name, spells) in enumerate(
        [("Greta", "magic-user", "Sleep, Web"), ("Anselm", "cleric", "")]
    ):
        row = page.locator(".member").nth(number)
        row.get_by_label("Name", exact=True).fill(name)
        row.get_by_label("Class").select_option(class_name)
        row.get_by_label("Spells known").fill(spells)
    tap(page, "Add them and enter more")
    expect(page.locator("#so-far")).to_have_text("Already here: Greta, Anselm.")
    tap(page, "Add a book that they have found")
    page.get_by_label("Title").fill("Picatrix")
    page.get_by_label("Owner").select_option("Greta")
    page.get_by_label("Spells", exact=True).fill("Knock")
    page.locator("#dialog button.primary").click()
    expect(notice(page)).to_contain_text("Picatrix")
    game.campaign.close()
    game.campaign = Campaign(tmp_path / "hers" / "magdeburg.boline")
    assert game.sheet("Greta")["known"] == ["Sleep", "Web"]
    assert [book["title"] for book in game.sheet("Greta")["books"]] == ["Greta's spellbook", "Picatrix"]


def test_a_revoked_page_goes_dark_and_the_referee_sees_the_new_link(table, visit):
    projector, page = visit(table.link("projector")), visit(table.link())
    tap(page, "Links")
    page.locator("#role-projector summary").click()
    tap(page, "Revoke and replace")
    tap(page, "Go ahead")
    expect(projector.get_by_role("heading")).to_have_text("A link is needed")
    expect(page.get_by_label("Projector: link")).to_have_value(table.link("projector"))


def test_a_rule_is_set_and_the_books_are_searched(table, visit):
    table.game("book add Picatrix --spells Knock")
    page = visit(table.link())
    tap(page, "Rules")
    page.get_by_label("Find a rule").fill("lay-rituals")
    expect(page.locator(".rules li")).to_have_count(1)
    tap(page, "on")
    expect(notice(page)).to_contain_text('"Non-casters may study spells and attempt rituals" is now on')
    tap(page, "Books")
    page.get_by_label("Find a title or a spell").fill("knock")
    expect(page.locator("h3")).to_have_text(["Picatrix"])
    table.game("book add Almadel --spells Knock")
    expect(page.locator("h3")).to_have_text(["Almadel", "Picatrix"])


def test_a_players_first_load_is_light(serve, sample, visit):
    table = serve(sample)
    for name in ("Greta", "Crispin", "Vesna"):
        page = visit(table.link(name), phone=True)
        expect(page.locator("#page")).to_contain_text(name)
        page.evaluate("document.fonts.ready")
        sizes = page.evaluate("performance.getEntries().map((entry) => entry.transferSize ?? 0)")
        assert 50_000 < sum(sizes) < 150_000


def test_the_partys_recap_can_be_copied(table, visit):
    page = visit(table.link(), permissions=["clipboard-read"])
    tap(page, "Journal")
    tap(page, "Recap the party\u2019s deeds")
    tap(page, "Show")
    tap(page, "Copy")
    assert "Greta memorises" in page.evaluate("navigator.clipboard.readText()")


@both_browsers
def test_a_spell_is_renamed_on_an_open_phone(table, visit):
    table.game("spell add Glimmer --level 1", "character add Ilse --class magic-user --spells Glimmer")
    page, phone = visit(table.link()), visit(table.link("Ilse"), phone=True)
    tap(phone, "Books")
    tap(page, "Spells")
    page.get_by_label("Find a spell").fill("Glimmer")
    tap(page, "Rename Glimmer")
    page.get_by_label("To", exact=True).fill("Corpse Light")
    tap(page, "Rename", page.locator("#dialog"))
    expect(phone.locator("#shelf .spells")).to_contain_text("Corpse Light")


def test_a_long_forms_button_stays_in_view(table, visit):
    page = visit(table.link())
    tap(page, "Books")
    tap(page, "Add a book")
    expect(page.locator("#dialog").get_by_role("button", name="Add a book")).to_be_in_viewport(ratio=1)
