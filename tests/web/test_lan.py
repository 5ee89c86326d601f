"""`serve --lan`, with the table and the phone on two hosts."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, browser_path, missing, program, tap

# This range is set aside for tests of networks.
PHONE, TABLE = "198.18.0.1", "198.18.0.2"


@contextmanager
def two_hosts():
    """Network namespaces with a cable between them. Any change to the machine's own would abort Chromium's requests."""
    if sys.platform != "linux" or os.geteuid():
        pytest.skip("Making a network namespace takes root, on Linux.")
    phone, table = (f"boline-{name}-{os.getpid()}" for name in ("phone", "table"))

    def ip(line):
        subprocess.run([program("ip"), *line.split()], check=True)

    with ExitStack() as made:
        try:
            for name in (phone, table):
                ip(f"netns add {name}")
                made.callback(ip, f"netns delete {name}")
            ip(f"-netns {phone} link add cable type veth peer name cable netns {table}")
        except subprocess.CalledProcessError:
            missing("This system does not let root make network namespaces, as is usual in a container.")
        for name, address in ((phone, PHONE), (table, TABLE)):
            # An IPv6 address would arrive a second late, as another change.
            for line in ("link set cable addrgenmode none", f"address add {address}/30 dev cable"):
                ip(f"-netns {name} {line}")
            ip(f"-netns {name} link set cable up")
            ip(f"-netns {name} link set lo up")
        yield phone, table


@both_browsers
def test_a_phone_plays_from_another_host(request, browser_name, game, tmp_path):
    if not (host := os.environ.get("BOLINE_TABLE_HOST")):
        browser_path(browser_name)  # skips here, because a skip in the inner run would count as a failure
        with two_hosts() as (phone, table):
            options = ["-q", "-m", "browser", f"--basetemp={tmp_path / 'phone'}"]
            again = [sys.executable, "-m", "pytest", *options, request.node.nodeid]
            played = subprocess.run(
                [program("ip"), "netns", "exec", phone, *again],
                cwd=request.config.rootpath,
                env=os.environ | {"BOLINE_TABLE_HOST": table},
                capture_output=True,
                text=True,
            )
        assert played.returncode == 0, played.stdout + played.stderr
        assert "1 passed" in played.stdout
        return
    game("character add Greta --class magic-user --level 3 --spells Sleep", "memorise Greta Sleep Sleep")
    serving = [sys.executable, "-m", "boline", "serve", "--lan", "--json", "--campaign", game.path]
    with subprocess.Popen([program("ip"), "netns", "exec", host, *serving], stdout=subprocess.PIPE) as server:
        try:
            link = json.loads(server.stdout.readline())["result"]["players"]["Greta"]
            assert link.startswith(f"http://{TABLE}:")
            page = request.getfixturevalue("visit")(link, phone=True)
            assert not page.evaluate("isSecureContext")
            tap(page, "Cast Sleep")
            assert game.sheet("Greta")["prepared"] == ["Sleep"]
            game("note 'The bell rings.' --everyone")
            expect(page.locator("main")).to_contain_text("The bell rings.")
        finally:
            server.terminate()
