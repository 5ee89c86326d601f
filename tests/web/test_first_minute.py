"""From a blog post to a first roll: the first page, the samples, a party, and a lone player's week."""

import pytest
from playwright.sync_api import expect
from web.harness import notice, photograph, scrolls_sideways, serious_findings, settle, tap, words

from boline.cli.script import build_demo
from boline.engine.campaign import Campaign
from boline.registry import REGISTRY, systems_in_play
from boline.web.pages.calculator import first_page
from boline.web.server.campaigns import Campaigns

BUILT_IN = ("libellus", "candle", "maleficar", "vancian")
CAMPAIGNS = "/referee/campaigns"
MOST_TAPS = 6
COUNT_TAPS = "addEventListener('pointerdown', () => sessionStorage.taps = +(sessionStorage.taps ?? 0) + 1, true)"
FIRST_ROLLS = {
    "candle": (["Perform a rite", "Prepare"], "save"),
    "libellus": (["Research it", "Buy and begin", "Wait for the next event"], "time"),
    "maleficar": (["Plan the study", "Begin the one attempt", "Wait for the next event"], "own"),
}
"""The taps that follow "Start playing", and the roll that they lead to."""


@pytest.fixture
def empty(serve, tmp_path):
    """The web app with no campaign."""
    return serve(None, campaigns=Campaigns(tmp_path, build_demo))


def choose(client, way, **fields):
    return client.post(CAMPAIGNS, params={"by": way}, json={"fields": fields}).json()


def start_playing(page, system):
    tap(page, REGISTRY.system(system).title, page.locator("#own-wizard"))
    page.get_by_label("Your wizard\N{RIGHT SINGLE QUOTATION MARK}s name").click()
    page.keyboard.type("Odo")
    tap(page, "Start playing")
    page.wait_for_url("**/player/odo/")


def test_the_first_page_needs_no_campaign_and_names_every_post():
    page = first_page()
    assert all(each in page for each in ("magic", "spells", "Try a roll", "Keep my own wizard", "Run a campaign", "65"))
    assert all(f'href="/start/{name}"' in page for name in BUILT_IN)
    assert all(blog in page for blog in ("Alea Iactanda Est", "Aeons &amp; Augauries", "Last Gasp Grimoire"))


@pytest.mark.parametrize("system", BUILT_IN)
def test_each_system_has_an_address_and_a_sample_of_its_own(empty, tmp_path, system):
    assert f'name="magic" value="{system}"' in empty.stranger().get(f"/start/{system}").text
    assert not choose(empty.stranger(), "sample", magic=[system])["ok"]
    referee = empty.client()
    assert "This is a sample" in words(referee.get(choose(referee, "sample", magic=[system])["go"]))
    with Campaign(tmp_path / "sample.boline") as sample, sample.reading() as world:
        assert list(systems_in_play(world)) == [system]


def test_campaigns_start_with_their_systems_and_are_told_apart_by_their_game_dates(empty, tmp_path):
    referee = empty.client()
    assert referee.get("/start/glug").status_code == 404
    for date in ("1618-05-23", "1648-10-24"):
        assert choose(referee, "new", name="Ulm", date=date, magic=["candle", "vancian"], base=["bx"])["ok"]
    listed = words(referee.get(CAMPAIGNS))
    assert "23 May 1618 in the game" in listed
    assert "24 October 1648 in the game" in listed
    assert "This is a sample" not in listed
    with Campaign(tmp_path / "ulm.boline") as ulm, ulm.reading() as world:
        assert (world.settings.systems, world.settings.base) == (("candle", "vancian"), "bx")


def test_a_wizard_who_is_refused_leaves_no_file_and_one_who_is_not_is_never_led_to_the_secrets(empty, tmp_path):
    client = empty.client()
    assert "Slep" in choose(client, "solo", name="Odo", magic=["libellus"], spells="Slep")["error"]
    assert not list(tmp_path.glob("*.boline"))
    assert choose(client, "solo", name="Odo", magic=["libellus"])["go"] == "/player/odo/"
    assert client.get("/").headers["location"] == client.get(empty.link()).headers["location"] == "/player/odo/"
    assert 'name="note"' not in client.get("/player/odo/form/character/set").text
    assert 'href="/referee/"' not in client.get(CAMPAIGNS).text


def test_a_party_is_added_whole_or_not_at_all_and_only_once(game, serve):
    referee = serve(game).client()
    fields = {"name-1": "Greta", "class-1": ["magic-user"], "name-3": "Jost"}
    assert referee.post("/referee/set-up", json={"fields": fields}).json()["error"].startswith("Jost: Give")
    assert game.result("show")["party"] == []
    party = {"fields": fields | {"class-3": ["fighter"]}, "key": "sent twice"}
    assert [referee.post("/referee/set-up", json=party).json()["go"] for _ in range(2)] == ["/referee/"] * 2
    assert game.result("show")["party"] == ["Greta", "Jost"]


@pytest.mark.parametrize("system", FIRST_ROLLS)
def test_a_newcomer_rolls_for_a_wizard_within_six_taps(empty, visit, tmp_path, system):
    page = visit("about:blank", phone=True)
    page.add_init_script(COUNT_TAPS)
    page.goto(empty.link())
    assert (serious_findings(page), scrolls_sideways(page)) == ([], False)
    start_playing(page, system)
    taps, roll = FIRST_ROLLS[system]
    for name in taps:
        tap(page, name)
    assert 0 < int(page.evaluate("sessionStorage.taps")) <= MOST_TAPS
    expect(notice(page)).to_contain_text("Odo")
    photograph(page, f"first-roll-{system}")
    with Campaign(tmp_path / "odo.boline") as campaign:
        assert roll in [each.name for entry in campaign.log(last=2) for each in entry.rolls]
        assert campaign.sheet("Odo").system == system


def test_a_lone_player_lives_a_week_on_the_players_pages(empty, visit, tmp_path):
    page = visit(empty.link(), phone=True)
    start_playing(page, "libellus")
    visited = []
    page.on("request", lambda request: visited.append(request.url))
    with Campaign(tmp_path / "odo.boline") as campaign:
        spell = campaign.sheet("Odo").known[0]

    def go(tab):
        tap(page, tab, page.get_by_role("navigation"))

    go("Memorise")
    page.get_by_label("1st-level slot 1").select_option(spell)
    tap(page, "Memorise these")
    go("Cast")
    tap(page, f"Cast {spell}")
    expect(notice(page)).to_contain_text(f"casts {spell}")
    expect(page.locator("#notice")).not_to_contain_text("Ask to take it back")
    tap(page, "Rest")
    tap(page, "Wait until dawn")
    expect(page.locator("#dateline")).to_contain_text("2 January")

    go("Books")
    tap(page, "Add a book that you found")
    page.get_by_label("Title").fill("Codex")
    page.get_by_label("Spells", exact=True).fill("Knock, Web")
    page.locator("#asked-copies").fill("2")
    page.locator("#dialog button.primary").click()
    settle(page)
    expect(page.get_by_role("heading", name="Codex")).to_be_visible()

    go("Cast")
    tap(page, "Research it")
    tap(page, "Buy and begin")
    tap(page, "Wait…")
    page.locator("#asked-span").fill("1w")
    page.locator("#dialog button.primary").click()
    settle(page)
    expect(page.locator("#dateline")).to_contain_text("9 January")
    tap(page, "Undo")
    expect(page.locator("#dateline")).to_contain_text("2 January")
    assert (serious_findings(page), scrolls_sideways(page)) == ([], False)
    go("Story")
    tap(page, "Redo what was undone")
    expect(page.locator("#dateline")).to_contain_text("9 January")
    assert not any(secret in page.locator("main").inner_text() for secret in ("time d6", "fault"))
    assert not [address for address in visited if "/referee" in address]
