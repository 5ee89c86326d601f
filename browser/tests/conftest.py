import re
from contextlib import closing

import pytest
from devices import SITE, Device, Host
from playwright.sync_api import expect, sync_playwright
from web.harness import FIREFOX_PREFERENCES, QUIET

CHATTER = re.compile("Failed to load ‘’|was interrupted while the page was loading|favicon.ico")
"""What Firefox says when a page drops its stream, or a printed page may not have an icon."""
# No test runs Python for long enough to repay the optimising of its WebAssembly.
# Firefox keeps the service worker in a process of its own, as it does for a user.
QUICK = {
    "chromium": {"args": [*QUIET, "--js-flags=--liftoff-only"]},
    "firefox": {
        "firefox_user_prefs": FIREFOX_PREFERENCES
        | {"javascript.options.wasm_optimizingjit": False, "fission.autostart": True}
    },
}


@pytest.fixture(scope="session")
def playwright():
    assert (SITE / "service.js").exists(), "Run `make site` first."
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture
def host(tmp_path):
    with closing(Host(tmp_path / "served")) as host:
        yield host


@pytest.fixture(scope="session")
def firefox(playwright, tmp_path_factory):
    """Firefox is slow to start, so tests take turns with one. Each test's host has storage of its own in it."""
    with closing(Device(playwright, "firefox", tmp_path_factory.mktemp("firefox"), **QUICK["firefox"])) as device:
        yield device


@pytest.fixture(params=["chromium", "firefox"])
def device(request, playwright, tmp_path):
    """A script's error fails the test."""
    whole, _, name = request.param.rpartition(" ")
    if request.param == "firefox":
        device = request.getfixturevalue("firefox")
        device.faults.clear()
        yield device
        device.tidy()
    else:
        with closing(Device(playwright, name, tmp_path, bool(whole), **QUICK[name])) as device:
            yield device
    assert not [fault for fault in device.faults if not CHATTER.search(fault)]
