import base64
import re
import shutil

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, events, scrolls_sideways, serious_findings, tap, words

from boline.cli.perform import current_path, make_current
from boline.cli.serve import LocalCampaigns
from boline.engine.campaign import Campaign
from boline.web.server.campaigns import key_of
from boline.web.server.site import Site

PAGE = "/referee/campaigns"
PAY = {"fields": {"name": ["Greta"], "amount": ["1"]}}


def choose(client, way, key="", **fields):
    order = {"key": key, "fields": {name: [value] for name, value in fields.items()}}
    return client.post(PAGE, params={"by": way}, json=order).json()


def archive_of(client):
    return base64.b64encode(client.get("/referee/download/export/campaign").content).decode()


def files_beside(table):
    return {path.name for path in table.game.path.parent.glob("*.boline")} - {table.game.path.name}


def test_no_link_opens_another_campaign_and_each_returns_with_its_own(table):
    referee, greta, projector = table.client(), table.client("Greta"), table.client("projector")
    bots = [table.bot(), table.bot("Greta")]
    # The same characters with the same numbers, so that only the links tell the two apart.
    assert choose(referee, "restore", file=archive_of(referee))["ok"]
    refused = greta.get("/player/greta/")
    assert (refused.status_code, refused.headers["refresh"]) == (401, "30")
    assert "another campaign" in refused.text
    assert projector.get("/projector/").status_code == greta.get(PAGE).status_code == 401
    assert [bot.get("/api/state").status_code for bot in bots] == [401, 401]
    assert choose(referee, "open", campaign=key_of(table.game.path))["ok"]
    assert greta.post("/player/greta/do/pay", json=PAY).json()["ok"]
    assert [bot.get("/api/state").status_code for bot in bots] == [200, 200]
    assert table.game.sheet("Greta")["purse"] == 499


def test_a_players_open_page_is_sent_nothing_of_the_next_campaign(table):
    with table.client("Greta").stream("GET", "/player/greta/", headers={"accept": "text/event-stream"}) as stream:
        heard = events(stream)
        assert next(heard)[0] == "page"
        choose(table.client(), "new", name="Ulm")
        assert [name for name, _ in heard if name != "same"] == ["gone"]


def test_a_form_acts_on_the_campaign_that_it_was_drawn_for_or_on_none(table):
    def actions(*pages):
        forms = [
            form for page in pages for form in re.findall(r'<form[^>]*method="post"[^>]*>', referee.get(page).text)
        ]
        return [re.search(r' action="([^"]*)"', form)[1] for form in forms]

    referee = table.client()
    (first,) = (each for each in actions("/referee/form/pay") if "/pay" in each)
    choose(referee, "restore", file=archive_of(referee))
    (second,) = (each for each in actions("/referee/form/pay") if "/pay" in each)
    assert "switched campaigns" in referee.post(first, json=PAY).json()["error"]
    assert referee.post(second, json=PAY).json()["ok"]
    pages = [f"/referee/{name}" for name in ("", "links", "versions", "rules", "journal", "books", "set-up")]
    assert [each for each in actions(*pages, "/player/greta/", "/player/greta/goods") if "_of=" not in each] == []
    choose(referee, "open", campaign=key_of(table.game.path))
    assert referee.post(second, json=PAY).status_code == 409
    assert referee.post(first, json=PAY).json()["ok"]
    assert table.game.sheet("Greta")["purse"] == 499


def test_the_referees_other_browser_is_led_to_her_campaigns_until_she_revokes_her_link(table):
    laptop, tablet, old_link = table.client(), table.client(), table.link()
    choose(laptop, "new", name="Ulm")
    assert tablet.get("/referee/journal").headers["location"] == PAGE
    assert table.stranger().get(old_link).headers["location"] == PAGE
    assert "has been switched" in words(tablet.get(PAGE))
    assert tablet.post("/referee/do/show").status_code == 401
    revoke = {"fields": {"role": ["referee"]}}
    assert laptop.post("/referee/links/revoke", params={"_of": table.site.form_key}, json=revoke).json()["ok"]
    assert (tablet.get(PAGE).status_code, laptop.get(PAGE).status_code) == (401, 200)


def test_an_order_whose_answer_was_lost_makes_one_campaign_and_lets_her_in(table):
    lost, again = table.client(), table.client()
    assert choose(lost, "new", "once", name="Ulm") == choose(again, "new", "once", name="Ulm")
    assert "Ulm" in words(again.get("/referee/"))
    assert files_beside(table) == {"ulm.boline"}
    choose(again, "new", "another", name="Ulm")
    assert files_beside(table) == {"ulm.boline", "ulm-2.boline"}


def test_the_campaigns_own_file_goes_out_and_comes_back(table):
    referee = table.client()
    table.game("pay Greta 1", "undo")
    assert table.client("Greta").get(f"{PAGE}/file").status_code == 403
    Site(table.game.campaign, table.origin).links()  # as `boline serve` does
    given = referee.get(f"{PAGE}/file")
    assert given.headers["content-disposition"] == f"attachment; filename*=UTF-8''{table.game.path.name}"
    for broken in (given.content[:-5000], given.content.replace(b"Greta", b"Grete")):
        assert "damaged" in choose(referee, "restore", file=base64.b64encode(broken).decode())["error"]
    assert not files_beside(table)
    assert choose(referee, "restore", file=base64.b64encode(given.content).decode(), name="again")["ok"]
    assert files_beside(table) == {"again.boline"}
    with Campaign(table.game.path.with_name("again.boline")) as again:
        assert list(again.file.db.iterdump()) == list(table.game.campaign.file.db.iterdump())


def test_a_page_cannot_name_a_path(table, tmp_path_factory):
    outside = shutil.copy(table.game.path, tmp_path_factory.mktemp("outside") / "theirs.boline")
    referee = table.client()
    for named in (str(outside), key_of(outside), table.game.path.name):
        assert "no longer in your list" in choose(referee, "open", campaign=named)["error"]
    assert choose(referee, "restore", file=archive_of(referee), name="../up/Old Ulm.boline")["ok"]
    assert choose(referee, "new", name="/tmp/x")["ok"]
    assert files_beside(table) == {"up-old-ulm.boline", "tmp-x.boline"}


@pytest.mark.parametrize(
    ("way", "fields", "reason"),
    [
        ("new", {"name": "  "}, "a title"),
        ("new", {"name": "Ulm", "date": "1632-02-30"}, "1632-02-30"),
        ("restore", {"file": base64.b64encode(b"{}").decode()}, "JSON"),
        ("restore", {"file": base64.b64encode(b"SQLite format 3, or so it says").decode()}, "not a Boline campaign"),
        ("restore", {"file": base64.b64encode(b"\x89PNG\r\n").decode()}, "may be the wrong file"),
        ("restore", {"file": base64.b64encode(b'{"version": "1.0"}').decode()}, "This is not the JSON"),
        ("restore", {"file": "e30=", "name": "?!"}, "a letter or a digit"),
        ("open", {"campaign": "torn"}, "not a Boline campaign"),
    ],
)
def test_a_slip_leaves_the_table_as_it_was(table, way, fields, reason):
    torn = table.game.path.with_name("torn.boline")
    torn.write_text("Not a campaign at all.")
    referee, greta = table.client(), table.client("Greta")
    assert "torn.boline" in words(referee.get(PAGE))
    assert reason in choose(referee, way, **({"campaign": key_of(torn)} if way == "open" else fields))["error"]
    assert greta.get("/player/greta/").status_code == 200
    assert files_beside(table) == {"torn.boline"}


def test_the_terminals_campaigns_are_listed_and_it_follows_a_switch(game, serve, tmp_path_factory):
    far = [tmp_path_factory.mktemp("far") / "x.boline" for _ in range(2)]
    for path, title in zip(far, ("Ulm", "Bremen"), strict=True):
        Campaign.create(path, title).close()
        make_current(str(path))
    referee = serve(game, campaigns=LocalCampaigns(str(game.path))).client()
    assert all(title in words(referee.get(PAGE)) for title in ("Ulm", "Bremen", "Magdeburg"))
    assert choose(referee, "open", campaign=key_of(far[0]))["ok"]
    assert current_path() == str(far[0])


@both_browsers
def test_from_the_sample_to_a_restored_campaign_and_back(game, serve, visit):
    game("character add Greta --class cleric --purse 9")
    table = serve(game, campaigns=LocalCampaigns(str(game.path)))
    greta, page = visit(table.link("Greta"), phone=True), visit(table.link())
    archive = {"name": "m.json", "mimeType": "application/json", "buffer": game("export campaign").text.encode()}
    tap(page, "Campaigns")
    tap(page, "Open the sample")
    expect(page.locator(".title")).to_have_text("The Ashes of Magdeburg")
    expect(greta.locator("main")).to_contain_text("another campaign")
    tap(page, "Wait one turn")
    expect(page.locator("#notice-text")).to_contain_text("minutes")
    tap(page, "Files")
    tap(page, "Restore a whole campaign")
    page.locator("#restore input[type=file]").set_input_files(archive)
    page.get_by_label("Name to keep it under").fill("sample")
    tap(page, "Restore and open")
    expect(page.locator("#restore")).to_contain_text("choose another name")
    page.set_viewport_size({"width": 390, "height": 800})
    assert (serious_findings(page), scrolls_sideways(page)) == ([], False)
    page.get_by_label("Name to keep it under").fill("Second try")
    tap(page, "Restore and open")
    expect(page.locator(".title")).to_have_text("Magdeburg")
    with Campaign(game.path.with_name("second-try.boline")) as restored:
        assert restored.store.everything() == game.state()
    tap(page, "Campaigns")
    tap(page, f"Switch: Magdeburg, {game.path.name}")
    page.wait_for_url("**/referee/")
    greta.reload()
    expect(greta.locator(".title")).to_contain_text("Greta")


def test_a_campaign_is_started_with_a_calendar_of_her_own(table, visit):
    page = visit(table.link())
    tap(page, "Campaigns")
    page.get_by_label("Title").fill("Ulm")
    page.get_by_text("Set the date and the calendar now").click()
    page.get_by_label("Date in the game").fill("29 Thaw 812")
    page.get_by_label("Calendar").select_option("My own")
    tap(page, "Begin")
    page.get_by_label("Months").fill("Thaw 30\nFrost 28")
    page.get_by_label("Weekdays").fill("Oak, Ash, Thorn")
    tap(page, "Save the calendar")
    expect(page.locator(".lede")).to_contain_text("29 Thaw 812")


def test_a_campaign_is_removed_only_in_a_browser_after_a_warning_and_never_from_the_table(table):
    def remove(path, client=None, **further):
        return (client or referee).post(f"{PAGE}/remove", params={"campaign": key_of(path)}, json=further)

    referee, greta = table.client(), table.client("Greta")
    other = shutil.copy(table.game.path, table.game.path.with_name("other.boline"))
    assert "a file on the computer" in remove(other).json()["error"]
    assert "a file on the computer" in referee.get(f"{PAGE}/file", params={"campaign": key_of(other)}).text
    assert "Remove" not in words(referee.get(PAGE))
    table.site.in_browser = True
    assert "is the current campaign" in remove(table.game.path).json()["error"]
    warning = remove(other).json()["error"]
    assert "not saved to a file is lost" in warning
    assert remove(other, greta, agreed=warning).status_code == 403
    assert greta.get(f"{PAGE}/file", params={"campaign": key_of(other)}).status_code == 403
    assert referee.get(f"{PAGE}/file", params={"campaign": key_of(other)}).content == other.read_bytes()
    assert remove(other, agreed=warning).json()["ok"]
    assert files_beside(table) == set()
    assert "no longer in your list" in remove(other, agreed=warning).json()["error"]
