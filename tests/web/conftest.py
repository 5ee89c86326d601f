import asyncio
import re
import shutil
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from web.harness import FIREFOX_PREFERENCES, LAPTOP, PHONE, QUIET, Table, browser_path
from web.proxies import ProxiedTable
from web.relay import Relay

from boline.cli.script import build_demo
from boline.dice.source import ActionDice
from boline.engine.campaign import Campaign
from boline.web.server import guards

BREACH = re.compile("Content.Security.Policy")
CUT_SHORT = re.compile(r"download failed \(font-family.* status=215239\d{4} |interrupted while the page was loading")
"""Firefox reports it as an error when leaving a page, or losing the network, cuts a font or a stream short."""
SHORTER_PAUSES = SimpleNamespace(**vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 5)})
"""uvicorn pauses twice as it stops, for longer than most tests take."""
CLOCK = Path(__file__).with_name("page-clock.js")
FEW_PROCESSES = ["--in-process-gpu", "--enable-features=NetworkServiceInProcess2", "--disable-site-isolation-trials"]


@pytest.fixture
def serve(monkeypatch):
    """A test can ask for pages faster than any person, so the limit on floods is lifted unless the test sets it."""
    monkeypatch.setattr("boline.web.server.guards.REQUESTS_A_SECOND", 100_000)
    monkeypatch.setattr("uvicorn.server.asyncio", SHORTER_PAUSES)
    tables = []

    def start(game, **options):
        tables.append(Table(game, **options))
        return tables[-1]

    yield start
    for table in tables:
        table.close()


@pytest.fixture
def proxied(tmp_path_factory):
    """Serves a game behind "caddy" or "nginx", perhaps under a path. A browser needs `ignore_https_errors=True`."""
    with ExitStack() as running:

        def start(game, proxy="caddy", path=""):
            table = running.enter_context(closing(ProxiedTable(game, tmp_path_factory.mktemp(proxy), proxy, path)))
            table.wait_for_proxy()
            return table

        yield start


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.boline"
    build_demo(str(path))
    return path


@pytest.fixture
def sample(new_game, sample_file):
    """The demo's campaign, as a game."""
    game = new_game()
    game.campaign.close()
    shutil.copy(sample_file, game.path)
    game.campaign = Campaign(game.path)
    return game


@pytest.fixture
def table(serve, game):
    """A small party, served."""
    game(
        "character add Greta --class magic-user --level 3 --purse 500 --spells Sleep,Light,Shield",
        "character add Jost --class fighter --level 2 --hp 14 --purse 20",
        "memorise Greta Sleep Sleep Light",
    )
    return serve(game)


@pytest.fixture(scope="package")
def launch():
    """Gives a browser by its name, and starts it only once. Both are the system's own, not Playwright's builds."""
    from playwright.sync_api import expect, sync_playwright

    @cache
    def browser_named(name):
        if name == "firefox":
            options = {"channel": "moz-firefox", "firefox_user_prefs": FIREFOX_PREFERENCES}
        else:
            options = {"args": [*QUIET, *FEW_PROCESSES]}
        return running.enter_context(closing(playwright[name].launch(executable_path=browser_path(name), **options)))

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, ExitStack() as running:
        yield browser_named


@pytest.fixture
def browser_name():
    """`both_browsers` overrides this."""
    return "chromium"


@pytest.fixture
def browser(launch, browser_name):
    return launch(browser_name)


def seeded_dice(*faces, seed=None, campaign_seed="", **options):
    return ActionDice(*faces, seed="tests", campaign_seed=campaign_seed and "tests", **options)


@pytest.fixture
def visit(browser, serve, monkeypatch):
    """Opens an address on a device of its own. A script's error, or a breach of the page's policy, fails the test.

    The dice fall the same way on every run. A device fetches each script once, and soon hears of a terminal's changes.
    """
    monkeypatch.setattr("boline.engine.campaign.ActionDice", seeded_dice)
    monkeypatch.setitem(guards._CACHING, "static", "max-age=86400")
    monkeypatch.setattr("boline.web.server.site.POLL", 0.05)
    contexts, faults = [], []

    def open_page(address, phone=False, **options):
        options = {"viewport": PHONE if phone else LAPTOP, "has_touch": phone} | options
        contexts.append(browser.new_context(**options))
        contexts[-1].add_init_script(path=CLOCK)
        contexts[-1].on("weberror", lambda fault: faults.append(str(fault.error)))
        contexts[-1].on("console", lambda said: BREACH.search(said.text) and faults.append(said.text))
        page = contexts[-1].new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not [fault for fault in faults if not CUT_SHORT.search(fault)]


@pytest.fixture
def relay(table):
    with closing(Relay(table)) as relay:
        yield relay
