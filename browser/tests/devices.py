"""A plain static server, and a browser whose profile outlasts it."""

import os
import shlex
import signal
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect
from web.harness import LAPTOP, QUIET, browser_path, notice, program, settle

SITE = Path(os.environ.get("BOLINE_SITE") or Path(__file__).parents[2] / "site")
UNDER = "/~someone/old school/"

only_chromium = pytest.mark.parametrize("device", ["chromium"], indirect=True)
in_whole_browsers = pytest.mark.parametrize("device", ["whole chromium", "whole firefox"], indirect=True)
"""For a test of the browser's own settings or limits, which needs the full program and a new profile."""


class Host:
    """Python's own server, which compresses nothing and sets no headers. It notes each file that it gives.

    The exception is /clear, outside the site, which has the browser clear its storage.
    A slow network is played by clearing `packs_may_go`, which holds back Python but nothing else.
    """

    _ports = set()

    def __init__(self, folder, site=SITE):
        self.place = Path(folder, UNDER.strip("/"))
        self.place.parent.mkdir(parents=True)
        self.place.symlink_to(site.resolve())
        self.given = given = []
        self.packs_may_go = packs_may_go = threading.Event()
        self._pack_wanted = pack_wanted = threading.Event()
        packs_may_go.set()

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                if self.path.endswith(".pack"):
                    pack_wanted.set()
                    packs_may_go.wait()
                if self.path != "/clear":
                    return super().do_GET()
                self.send_response(200)
                self.send_header("clear-site-data", '"storage"')
                return self.end_headers()

            def copyfile(self, source, target):
                given.append((self.path, target.write(source.read())))

            def log_message(self, *words):
                pass

        # A browser keeps storage for each port, so a port that is used again would bring another test's campaigns.
        serve = partial(ThreadingHTTPServer, ("127.0.0.1", 0), partial(Handler, directory=folder))
        while (server := serve()).server_port in self._ports:
            server.server_close()
        self._ports.add(server.server_port)
        self._server = server
        self.address = f"http://127.0.0.1:{server.server_port}{UNDER.replace(' ', '%20')}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()

    def wait_for_a_pack(self, page):
        for _ in range(1_200):
            if self._pack_wanted.is_set():
                return
            page.wait_for_timeout(100)  # which lets the driver answer the browser meanwhile
        pytest.fail("The site never asked for Python.")

    def publish(self, site):
        self.place.unlink()
        self.place.symlink_to(site)

    def close(self):
        self.packs_may_go.set()
        self._server.shutdown()
        self._server.server_close()


def whole_browser_path(name):
    """`browser_path` prefers Chromium's headless shell, which is quicker but has no settings."""
    return (
        browser_path(name) if name == "firefox" else program("chromium", "chromium-browser", variable="BOLINE_CHROMIUM")
    )


class Device:
    def __init__(self, playwright, name, folder, whole=True, **options):
        self.name, self.faults, self.context = name, [], None
        self._kind, self._folder = getattr(playwright, name), Path(folder)
        self.profile = self._folder / "profile"
        self.downloads = self._folder / "downloads"
        self.downloads.mkdir(exist_ok=True)
        # The launcher notes the browser's process, which leads a group of its own.
        launcher = self._folder / "launch"
        path = whole_browser_path(name) if whole else browser_path(name)
        launcher.write_text(f'#!/bin/sh\necho $$ > "$0.pid"\nexec {shlex.quote(path)} "$@"\n')
        launcher.chmod(0o700)
        own = {"channel": "moz-firefox"} if name == "firefox" else {"args": QUIET}
        self._options = {"executable_path": launcher, "downloads_path": self.downloads, "viewport": LAPTOP}
        self._options |= own | options

    def _launch(self, private=False, preferences=None, **options):
        """`preferences` are added to Firefox's."""
        if private and self.name == "chromium":
            viewport = options.pop("viewport")
            return self._kind.launch(**options).new_context(viewport=viewport)
        if private:
            preferences = {"browser.privatebrowsing.autostart": True}
        if preferences:
            options["firefox_user_prefs"] = options.get("firefox_user_prefs", {}) | preferences
        return self._kind.launch_persistent_context(self.profile, **options)

    def tab(self, address, **options):
        assert not (options and self.context), "Options are for a browser that has yet to start."
        if not self.context:
            self.context = self._launch(**self._options | options)
            self.context.set_default_timeout(120_000)
            self.context.on("weberror", lambda fault: self.faults.append(str(fault.error)))
            self.context.on("dialog", lambda dialog: dialog.accept())
        page = self.context.new_page()
        page.goto(address, wait_until="commit")
        return page

    def open(self, address, **options):
        """A new tab, and its table."""
        page = self.tab(address, **options)
        return page, table_in(page)

    def kill(self):
        os.killpg(int((self._folder / "launch.pid").read_text()), signal.SIGKILL)
        with suppress(Error):
            self.context.wait_for_event("close", timeout=5_000)
        self.context = None

    def tidy(self):
        """Leave the browser running for another test, with only the blank tabs that it started with."""
        for page in self.context.pages if self.context else []:
            if page.url != "about:blank":
                page.close()
        for path in self.downloads.iterdir():
            path.unlink()

    def close(self):
        if self.context:
            self.context.browser.close()
            self.context = None


def with_quick_timers(device, kind, **options):
    """A blank tab whose long timers of this kind, setTimeout or setInterval, take a twentieth of their time."""
    page = device.tab("about:blank", **options)
    quicken = "(step, time) => slow(step, time < 10_000 ? time : time / 20)"
    page.add_init_script(f"if (top === self) {{ const slow = {kind}; window.{kind} = {quicken}; }}")
    return page


def table_in(page):
    page.locator("#cover[hidden]").wait_for(state="attached")
    return page.locator("#table").element_handle().content_frame()


def ready(part):
    """A part of a page that may only just have come, once that page's scripts have run."""
    part.evaluate(
        "() => document.readyState === 'complete' || new Promise((go) => addEventListener('load', () => go()))"
    )
    return part


def act(table, name, says, within=None):
    """Press a button. Its notice is read before the page is redrawn, which may take longer than a notice stays."""
    ready((within or table).get_by_role("button", name=name, exact=True)).click()
    expect(notice(table)).to_contain_text(says)
    settle(table)


def sample(device, host, **options):
    page, table = device.open(host.address, **options)
    table.get_by_role("button", name="Open the sample").click()
    ready(table.locator("#note-text"))
    return page, table
