"""Each test holds something up until the table has shown that it still answers, so none depends on timing."""

import base64
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from boline.dice.source import REFEREE
from boline.engine.campaign import Campaign
from boline.storage.file import CampaignFile
from boline.web.pages import calculator as comparison
from boline.web.server import site

PAY = {"fields": {"name": ["Greta"], "amount": ["1"]}}
OMENS = {"fields": {"file": [base64.b64encode(b"1 Crows\n2 Rain\n").decode()], "name": ["Omens"]}}


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


@pytest.fixture
def knocked(monkeypatch):
    """Set once the table has tried for the file's lock."""
    event, seize = threading.Event(), CampaignFile._seize

    def knock(file):
        event.set()
        seize(file)

    monkeypatch.setattr(CampaignFile, "_seize", knock)
    return event


@contextmanager
def held_up(monkeypatch, owner, name):
    """Calls to this function stop until the block ends. Gives an event that is set when one has stopped."""
    reached, released, real = threading.Event(), threading.Event(), getattr(owner, name)

    def slow(*arguments, **options):
        reached.set()
        released.wait(60)
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, slow)
    try:
        yield reached
    finally:
        released.set()


@pytest.mark.parametrize("writing", [True, False])
def test_pages_are_served_while_a_tap_waits_for_a_terminal(table, meanwhile, knocked, writing):
    greta, referee = table.client("Greta"), table.client()
    with table.game.campaign.file.transaction(writing=writing):
        tap = meanwhile(greta.post, "/player/greta/do/pay", json=PAY)
        assert knocked.wait(20)
        assert "500 sp" in referee.get("/referee/").text
        assert not tap.done()
    assert tap.result().json()["ok"]
    assert table.game.sheet("Greta")["purse"] == 499


def test_a_link_revoked_while_its_tap_waits_does_nothing(table, meanwhile, knocked):
    greta, campaign = table.client("Greta"), table.game.campaign
    with campaign.together():
        tap = meanwhile(greta.post, "/player/greta/do/pay", json=PAY)
        assert knocked.wait(20)
        campaign.access.issue(campaign.identify("Greta"))
    assert tap.result().status_code == 401
    assert table.game.sheet("Greta")["purse"] == 500


def test_a_tap_gives_up_in_the_end(table, monkeypatch):
    monkeypatch.setattr(site, "PATIENCE", 0)
    greta = table.client("Greta")
    with table.game.campaign.together():
        assert "locked by another program" in greta.post("/player/greta/do/pay", json=PAY).json()["error"]
    assert greta.post("/player/greta/do/pay", json=PAY).json()["ok"]


@pytest.mark.parametrize(
    ("method", "path", "order", "call"),
    [("POST", "/referee/do/import/table", OMENS, "do"), ("GET", "/referee/download/export/campaign", None, "stream")],
)
def test_pages_are_served_during_a_long_job(table, monkeypatch, meanwhile, method, path, order, call):
    greta, referee = table.client("Greta"), table.client()
    with held_up(monkeypatch, Campaign, call) as reached:
        job = meanwhile(referee.request, method, path, json=order)
        assert reached.wait(20)
        assert greta.get("/player/greta/").status_code == 200
    assert job.result().status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "order"),
    [
        ("POST", "/referee/do/import/table", OMENS),
        ("POST", "/referee/grid/import/table", OMENS),
        ("POST", "/referee/versions/restore", {"fields": {"version": ["1"]}}),
        ("POST", "/referee/campaigns?by=new", {"fields": {"name": ["Other"]}}),
        ("GET", "/referee/download/export/campaign", None),
        ("GET", "/referee/campaigns/file", None),
    ],
)
def test_a_link_revoked_while_its_long_job_waits_gets_nothing(table, monkeypatch, meanwhile, method, path, order):
    referee, greta, before = table.client(), table.client("Greta"), table.game.state()
    queued, exclusive = threading.Event(), site.JobRunner.exclusive
    with held_up(monkeypatch, Campaign, "stream") as reached:
        earlier = meanwhile(greta.get, "/player/greta/download/export/ledger")
        assert reached.wait(20)
        monkeypatch.setattr(site.JobRunner, "exclusive", lambda *given: queued.set() or exclusive(*given))
        job = meanwhile(referee.request, method, path, json=order)
        assert queued.wait(20)
        with table.game.campaign.together():
            table.game.campaign.access.revoke(REFEREE)
    assert (earlier.result().status_code, job.result().status_code) == (200, 401)
    assert table.game.state() == before


def test_taps_are_answered_while_the_systems_are_compared(table, monkeypatch, meanwhile):
    greta = table.client("Greta")
    with held_up(monkeypatch, comparison, "reckon") as reached:
        job = meanwhile(table.stranger().get, "/compare/?up_to=2")
        assert reached.wait(20)
        assert greta.post("/player/greta/do/pay", json=PAY).json()["ok"]
    assert job.result().status_code == 200
