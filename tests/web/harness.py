"""A real server on loopback, and the ways in which tests talk to it."""

import html
import json
import os
import re
import shutil
import threading
from pathlib import Path

import httpx
import pytest

from boline.dice.source import EVERYONE, REFEREE
from boline.engine.campaign import Campaign
from boline.web.server.site import Site
from boline.web.serving import Server, listen

PHONE = {"width": 360, "height": 740}
LAPTOP = {"width": 1280, "height": 800}
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--font-render-hinting=none",  # or the headless shell sets text wider than Chromium does
]
FIREFOX_PREFERENCES = {
    # One process for all pages, and not a new one for each.
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    # Nothing moves by itself, since each frame is drawn in software.
    "ui.caretBlinkTime": 0,
    "ui.prefersReducedMotion": 1,
    # Work that Firefox does for each page or request.
    "browser.cache.disk.enable": False,
    "browser.translations.enable": False,
    "extensions.webcompat.enable_interventions": False,
    "extensions.webcompat.enable_shims": False,
    "javascript.options.asyncstack": False,
    "places.history.enabled": False,
    "reader.parse-on-load.enabled": False,
}
A_SECOND_LATER = """() => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 1000;
}"""
"""Puts a page's clock forward, so that its next tap is not the second half of a double one."""
SETTLED = """async (afterTap) => {
    window.noteTap ??= ({ target }) => (window.opensForm = Boolean(target.closest("[data-dialog]")));
    addEventListener("click", noteTap, true);
    const has = (selector) => document.querySelector(selector);
    const isSettled = () =>
        document.readyState === "complete" &&
        !window.testClock?.pending.size &&
        (!has("[aria-busy]") || has("#dice[open], #confirm[open]")) &&
        (!(afterTap && window.opensForm) || has("#dialog[open]"));
    for (const deadline = Date.now() + 120_000; !isSettled(); await new Promise((wake) => setTimeout(wake, 10))) {
        if (Date.now() > deadline) throw Error("The page is still busy, or its form has not opened.");
    }
    return "testClock" in window;
}"""
"""Waits in the page, since Playwright would look only twice a second. Returns whether the page has page-clock.js."""

both_browsers = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
"""Marks a test, or as `pytestmark` a whole file, to be run in each. Any other is run in Chromium."""


def missing(reason):
    """Skip a test that lacks something it needs. Under CI, where everything should be installed, fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names, variable=""):
    """The path of a program that a test needs."""
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    if not path:
        missing(f"{names[0]} is not on PATH; install it{f', or name it in {variable}' if variable else ''}.")
    return path


def browser_path(name):
    if name == "firefox":
        return program("firefox-esr", "firefox", variable="BOLINE_FIREFOX")
    # The headless shell is Chromium with no windows or toolbars, and does a test in half the time.
    return program("chromium-headless-shell", "chromium", "chromium-browser", variable="BOLINE_CHROMIUM")


class Table:
    """`game` is the terminal: it plays on the same file, through a connection of its own."""

    def __init__(self, game, lan=False, campaigns=None, public_url=""):
        self.game = game
        self._listener = listen(0, lan=False)
        self.port = self._listener.getsockname()[1]
        self.origin = public_url or f"http://127.0.0.1:{self.port}"
        self._clients = []
        self._start(lan, campaigns)

    def _start(self, lan=False, campaigns=None):
        campaign = self.game and Campaign(self.game.path)
        if campaign:
            campaign.file.db.execute("PRAGMA synchronous = OFF")
        self.site = Site(campaign, self.origin, lan=lan, campaigns=campaigns)
        ready = threading.Event()
        self._server = Server(self.site, ready.set)
        self._thread = threading.Thread(target=self._server.run, args=[[self._listener]], daemon=True)
        self._thread.start()
        assert ready.wait(20)

    def stop(self):
        self._server.should_exit = True
        self._thread.join(20)
        self.site.close()

    def start_again(self):
        self._listener = listen(self.port, lan=False)
        self._start()

    def close(self):
        for client in self._clients:
            client.close()
        self.stop()

    def link(self, who="referee"):
        """ "referee", "projector" or a character's name."""
        if not self.game:
            return self.site.link(REFEREE)
        viewer = {"referee": REFEREE, "projector": EVERYONE}.get(who, who)
        return Site(self.game.campaign, self.origin).link(self.game.campaign.identify(viewer))

    def stranger(self, **options):
        self._clients.append(httpx.Client(base_url=self.origin, trust_env=False, verify=False, timeout=20, **options))
        return self._clients[-1]

    def client(self, who="referee"):
        """One that has opened a link, as a browser would."""
        client = self.stranger()
        assert client.get(self.link(who)).status_code == 303
        return client

    def bot(self, who="referee"):
        return self.stranger(headers={"authorization": f"Bearer {self.link(who).rpartition('/')[2]}"})


def words(response):
    assert response.status_code == 200, response.text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def events(response):
    """Each event of a stream, as its name and its data."""
    name = None
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data:"):
            yield name, json.loads(line.removeprefix("data:") or "null")


def control(scope, name):
    """A button, or a link that looks like one."""
    return scope.get_by_role("button", name=name, exact=True).or_(scope.get_by_role("link", name=name, exact=True))


def tap(page, name, within=None):
    """Press a control, and wait until the page has done with it."""
    settle(page)
    control(within or page, name).click()
    settle(page, after_tap=True)


def settle(page, after_tap=False):
    """Wait until the page has loaded and every submission has been answered, or wants dice or agreement."""
    from playwright.sync_api import Error

    try:
        if not page.evaluate(SETTLED, after_tap):
            page.evaluate(A_SECOND_LATER)
    except Error as error:
        if "Execution context was destroyed" not in error.message:
            raise
        settle(page)  # a link is busy until its page takes this one's place


def set_pause(page, milliseconds):
    """Set the time that the page sees pass before each click or key. It is a second at first: see page-clock.js."""
    page.evaluate("(pause) => (testClock.pause = pause)", milliseconds)


def notice(page):
    return page.locator("#notice-text")


def serious_findings(page):
    from axe_playwright_python.sync_playwright import Axe

    settle(page)  # buttons are dimmed until the scripts have run
    violations = Axe().run(page).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def photograph(page, name):
    """Keep a picture of the page, if BOLINE_SCREENSHOTS names a folder. Firefox would report it as a breach."""
    if (folder := os.environ.get("BOLINE_SCREENSHOTS")) and page.context.browser.browser_type.name == "chromium":
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
