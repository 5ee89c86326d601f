import base64
import json
import shutil
import threading

import pytest
from starlette.requests import Request
from starlette.routing import Route

from boline.dice.source import REFEREE
from boline.web.app import ROUTES
from boline.web.server.campaigns import key_of
from boline.web.server.requests import player_base


def requests_to(mount):
    base = mount.format(role="greta")
    for route in next(each for each in ROUTES if each.path == mount).routes:
        assert isinstance(route, Route)
        path = base + route.path.replace("{command:path}", "show")
        yield from ((method, path) for method in route.methods - {"HEAD"})


REFEREES = list(requests_to("/referee"))
GRETAS = list(requests_to("/player/{role}"))
PROJECTORS = list(requests_to("/projector"))
BOTS = [each for each in requests_to("/api") if each[1] != "/api/openapi.json"]


@pytest.mark.parametrize("accept", ["text/html", "text/event-stream"])
def test_nothing_of_the_campaign_is_served_without_a_link(table, accept):
    client = table.stranger(headers={"accept": accept}, cookies={"boline-guess": "0" * 32})
    for method, path in REFEREES + GRETAS + PROJECTORS + BOTS:
        response = client.request(method, path)
        assert response.status_code == 401, path
        assert "Magdeburg" not in response.text


@pytest.mark.parametrize("who", ["Jost", "projector"])
def test_a_link_opens_no_other_role(table, who):
    client = table.client(who)
    for method, path in REFEREES + GRETAS:
        response = client.request(method, path)
        assert response.status_code == 403 or response.headers["location"] == "/player/jost/", path


def test_a_hidden_character_and_no_character_look_alike(table):
    table.game("character add Spy --class fighter --role hidden")
    client = table.client("Jost")
    answers = [client.post(f"/player/{name}/do/show") for name in ("spy", "nobody")]
    assert len({(each.status_code, each.text) for each in answers}) == 1


def test_a_link_becomes_a_cookie_and_leaves_the_address(table):
    response = table.stranger().get(table.link("Greta"))
    assert response.headers["location"] == "/player/greta/"
    assert "HttpOnly" in response.headers["set-cookie"]
    dead = table.stranger().get("/join/" + "0" * 32)
    assert (dead.headers["location"], dead.headers.get("set-cookie")) == ("/no-link", None)


def test_a_players_link_never_signs_the_referee_out(table):
    client = table.client()
    client.get(table.link("Greta"))
    assert client.get("/referee/").status_code == 200
    assert client.get("/").headers["location"] == "/referee/"


def test_the_referee_who_sees_as_a_player_has_only_that_players_powers(table):
    client = table.client()
    assert client.post("/player/greta/do/undo").status_code == 403
    sheet = client.post("/player/greta/do/show", json={"fields": {"name": "Greta"}}).json()
    assert sheet["result"] == table.game.result("show Greta --as Greta")


def test_links_outlast_a_restart_and_an_undo(table):
    client = table.client("Greta")
    table.game("undo")
    table.stop()
    table.start_again()
    assert client.post("/player/greta/do/show").json()["ok"]


def test_a_revoked_link_is_dead_and_its_successor_works(table):
    old_link, greta, bot, jost = table.link("Greta"), table.client("Greta"), table.bot("Greta"), table.bot("Jost")
    assert table.client().post("/referee/links/revoke", json={"fields": {"name": ["Greta"]}}).json()["ok"]
    assert greta.post("/player/greta/do/show").status_code == bot.get("/api/state").status_code == 401
    assert table.stranger().get(old_link).headers["location"] == "/no-link"
    assert table.bot("Greta").get("/api/state").status_code == jost.get("/api/state").status_code == 200


def test_revoking_the_referees_link_keeps_only_that_browser_in(table):
    here, elsewhere = table.client(), table.client()
    here.post("/referee/links/revoke", json={"fields": {"role": ["referee"]}})
    assert (here.get("/referee/").status_code, elsewhere.get("/referee/").status_code) == (200, 401)


def sent_while_revoked(table, monkeypatch, address, submission):
    """Post as the referee, whose link is revoked once the server has begun to wait for the body."""
    waiting, stream = threading.Event(), Request.stream
    monkeypatch.setattr(Request, "stream", lambda request: waiting.set() or stream(request))

    def body():
        assert waiting.wait(20)
        with table.game.campaign.together():
            table.game.campaign.access.revoke(REFEREE)
        yield json.dumps(submission).encode()

    return table.client().post(address, content=body())


@pytest.mark.parametrize("verb", ["grid", "do"])
def test_a_link_revoked_while_a_file_arrives_imports_nothing(table, monkeypatch, verb):
    before, fields = table.game.state(), {"file": base64.b64encode(b"1 Crows\n2 Rain\n").decode(), "name": "Omens"}
    assert (
        sent_while_revoked(table, monkeypatch, f"/referee/{verb}/import/table", {"fields": fields}).status_code == 401
    )
    assert table.game.state() == before


def test_a_link_revoked_while_its_request_arrives_removes_no_campaign(table, monkeypatch):
    table.site.in_browser = True
    other = shutil.copy(table.game.path, table.game.path.with_name("other.boline"))
    address = f"/referee/campaigns/remove?campaign={key_of(other)}"
    warning = table.client().post(address).json()["error"]
    assert sent_while_revoked(table, monkeypatch, address, {"agreed": warning}).status_code == 401
    assert other.exists()


def test_a_link_follows_a_new_name_and_ends_with_its_character(table):
    client = table.client("Jost")
    table.game("rename character Jost --to 'Jost the Bold'")
    assert client.get("/player/jost/form/pay").headers["location"] == "/player/jost-the-bold/"
    table.game("remove character Jost the Bold", "character add Jost --class fighter")
    assert client.get("/player/jost/form/pay").status_code == 401


def test_each_name_has_a_plain_path_of_its_own():
    names = ["A B", "A-B", "A/B", "A_2d_B", "..", "?", "Ægir", "李"]
    paths = [player_base(name).removeprefix("/player/") for name in names]
    assert len(set(paths)) == len(names)
    assert all(path.replace("-", "").replace("_", "").isalnum() and path.isascii() for path in paths)


def test_qr_codes_are_drawn_only_where_a_phone_could_use_them(table, serve):
    assert "<svg" not in table.client().get("/referee/links").text
    page = serve(table.game, lan=True).client().get("/referee/links").text
    assert page.count("<title>QR code</title>") == 4
