"""The table at a public address: through the manual's proxies, and as the manual's service."""

import base64
import json
import shlex
import signal
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, events, program, tap
from web.proxies import NAME, blocks, swapped

from boline.cli.main import run
from boline.cli.perform import make_current
from boline.errors import Misuse
from boline.web.server import guards
from boline.web.serving import public_address

WAIT = {"fields": {"span": "1h"}}
PUBLIC = f"https://{NAME}"
each_proxy = pytest.mark.parametrize("proxy", ["caddy", "nginx"])


@pytest.fixture
def party(game):
    game("character add Greta --class magic-user --spells Sleep", "memorise Greta Sleep")
    return game


def from_address(table, address, **options):
    return table.stranger(transport=httpx.HTTPTransport(local_address=address, verify=False), **options)


@both_browsers
@pytest.mark.parametrize(("proxy", "path"), [("caddy", ""), ("nginx", "/games/boline")])
def test_a_tap_on_a_phone_appears_on_the_screen(proxied, party, visit, proxy, path):
    table = proxied(party, proxy, path)
    screen = visit(table.link(), ignore_https_errors=True)
    phone = visit(table.link("Greta"), phone=True, ignore_https_errors=True)
    assert screen.url == f"{table.origin}/referee/"
    phone.get_by_role("button", name="Cast Sleep").first.click()
    expect(screen.locator("main")).to_contain_text("casts Sleep")
    tap(screen, "Links")
    expect(screen.locator("#link-player-greta")).to_have_value(table.link("Greta"))
    expect(screen.locator("#role-player-greta svg")).to_be_attached()


@each_proxy
@pytest.mark.parametrize("path", ["", "/boline"])
def test_cookies_redirects_origins_and_streams(proxied, party, proxy, path):
    table = proxied(party, proxy, path)
    cookie = table.stranger().get(table.link()).headers["set-cookie"].split("; ")
    assert {"Secure", "HttpOnly", f"Path={path}/"} <= set(cookie)
    referee, own = table.client(), table.origin.removesuffix(path)
    assert referee.get("/referee").headers["location"] == f"{table.origin}/referee/"
    for other in ("https://elsewhere.example", own.replace("https", "http"), "https://localhost"):
        assert referee.post("/referee/do/wait", json=WAIT, headers={"origin": other}).status_code == 403
    assert table.stranger().get("/referee/").status_code == 401
    with table.bot().stream("GET", "/api/stream") as stream:
        heard = (data for name, data in events(stream) if name == "state")
        first = next(heard)
        assert referee.post("/referee/do/wait", json=WAIT, headers={"origin": own}).json()["ok"]
        assert next(heard)["version"] != first["version"]


@each_proxy
def test_a_flood_is_laid_at_the_real_clients_door(proxied, party, monkeypatch, proxy):
    table = proxied(party, proxy)
    table.client().get("/referee/links")
    monkeypatch.setattr(guards, "BURST", 3)
    monkeypatch.setattr(guards, "REQUESTS_A_SECOND", 0)
    flooder = from_address(table, "127.0.0.2")
    answers = [flooder.get("/", headers={"x-forwarded-for": f"192.0.2.{each}"}).status_code for each in range(5)]
    assert answers == [401] * 3 + [429] * 2
    assert from_address(table, "127.0.0.3").get("/").status_code == 401
    assert from_address(table, "127.0.0.2", follow_redirects=True).get(table.link("Greta")).status_code == 200


@each_proxy
def test_a_large_upload_gets_through(proxied, party, proxy):
    archive = base64.b64encode(party("export campaign").text.encode() + b" " * 3_000_000).decode()
    answer = proxied(party, proxy).client().post("/referee/campaigns?by=restore", json={"fields": {"file": [archive]}})
    assert answer.json()["ok"]


@each_proxy
def test_a_restart_keeps_the_links_and_no_log_has_one(proxied, party, proxy):
    table = proxied(party, proxy)
    greta, link = table.client("Greta"), table.link("Greta")
    table.stop()
    assert greta.get(link).status_code == 502
    table.start_again()
    assert greta.get("/player/greta/").status_code == 200
    assert link.rpartition("/")[2] not in table.logs()


@pytest.mark.parametrize(
    ("public_url", "sender", "believed"),
    [(PUBLIC, "127.0.0.1", True), (PUBLIC, "127.0.0.2", False), ("", "127.0.0.1", False)],
)
def test_only_the_proxy_may_say_who_the_client_is(serve, party, monkeypatch, public_url, sender, believed):
    table = serve(party, public_url=public_url)
    monkeypatch.setattr(guards, "BURST", 1)
    monkeypatch.setattr(guards, "REQUESTS_A_SECOND", 0)
    client = from_address(table, sender)
    for address in ("192.0.2.1", "192.0.2.2"):
        answer = client.get(f"http://127.0.0.1:{table.port}/", headers={"x-forwarded-for": address})
    assert answer.status_code == (401 if believed else 429)


def test_the_unit_is_sound(tmp_path):
    unit = tmp_path / "boline.service"
    unit.write_text(swapped(*blocks("ini"), {"/opt/boline/bin/boline": sys.executable}))
    checked = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, "boline.service" in checked.stderr) == (0, False), checked.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_the_units_command_logs_no_link_and_stops_cleanly_with_a_page_open(party, tmp_path, capsys):
    make_current(str(party.path))
    (line,) = (line for line in blocks("ini")[0].splitlines() if line.startswith("ExecStart="))
    words = [sys.executable, "-m", "boline", *shlex.split(swapped(line, {"1632": "0"}))[1:]]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=tmp_path) as service:
        try:
            log = service.stdout.readline() + service.stdout.readline()
            assert run(["serve", "--links", "--json", "--public-url", PUBLIC]) == 0
            address, _, token = json.loads(capsys.readouterr().out)["result"]["referee"].partition("/join/")
            headers = {"host": NAME, "authorization": f"Bearer {token}"}
            with httpx.stream("GET", f"{log.split()[-1][:-1]}/api/stream", headers=headers, trust_env=False) as stream:
                assert (address, stream.status_code) == (PUBLIC, 200)
                service.send_signal(signal.SIGTERM)
                assert (service.communicate(timeout=20)[0], service.returncode) == ("", 0)
            assert "/join/" not in log
        finally:
            service.kill()


def test_a_service_with_no_campaign_says_so_and_prints_no_link(capsys):
    assert run(["serve", "--port", "0", "--public-url", PUBLIC]) == 1
    assert "There is no current campaign" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        ("HTTPS://Table.Example.org:443/", PUBLIC),
        ("https://bücher.example:8443/a/B-1/", "https://xn--bcher-kva.example:8443/a/B-1"),
        ("https://[2001:db8::1]:8443", "https://[2001:db8::1]:8443"),
    ],
)
def test_an_address_is_spelt_as_a_browser_would(typed, spelt):
    assert public_address(typed) == spelt


@pytest.mark.parametrize(
    "typed",
    [NAME, f"http://{NAME}", "https://", "https://a b", "https://me@x.org", "https://[", f"{PUBLIC}:port"]
    + [PUBLIC + ending for ending in ("/?a=1", "/#top", "/a b", "/../x", "//x", "/a;b", "/rules", "/api/x")],
)
def test_an_address_that_could_not_work_is_refused(typed):
    with pytest.raises(Misuse, match="--public-url"):
        public_address(typed)
