"""The app under a host that has no sockets, cookies or threads."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx

from boline.dice.source import REFEREE
from boline.web.app import make_app
from boline.web.server.campaigns import Campaigns
from boline.web.server.site import JobRunner, Keyring, Site, site_of


class AlwaysTheReferee(Keyring):
    def tokens(self, request):
        return [site_of(request).link(REFEREE).rpartition("/")[2]]

    def keep(self, request, response, token):
        pass


async def at_once(job):
    return job()


def test_a_campaign_is_started_and_played(tmp_path, monkeypatch):
    async def play():
        host = {"campaigns": Campaigns(tmp_path), "keyring": AlwaysTheReferee(), "turns": JobRunner(at_once)}
        with closing(Site(None, "https://example.org/boline", **host)) as site:
            async with httpx.AsyncClient(transport=httpx.ASGITransport(make_app(site)), base_url=site.origin) as client:
                started = await client.post("/referee/campaigns?by=new", json={"fields": {"name": ["Ulm"]}})
                assert (started.json()["go"], len(client.cookies)) == ("/boline/referee/set-up", 0)
                assert (await client.post("/referee/do/wait", json={"fields": {"span": ["1d"]}})).json()["ok"]
                assert "2 January 1632" in (await client.get("/referee/")).text
                assert "Ulm" in (await client.get("/referee/download/export/chronicle")).text
                assert (await client.get("/calculator/dice")).status_code == 200

    monkeypatch.delattr("anyio.to_thread.run_sync")
    with ThreadPoolExecutor(1) as thread:  # a browser's driver may have this thread's loop
        thread.submit(asyncio.run, play()).result()
    assert (tmp_path / "ulm.boline").exists()


def test_the_app_is_built_without_a_server():
    check = "import sys, boline.web.app; assert not {'uvicorn', 'ifaddr'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
