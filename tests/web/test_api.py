import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from web.harness import events

from boline.cli.perform import FILE_COMMANDS
from boline.plugin.fields import fields_of
from boline.registry import COMMANDS, command_named
from boline.web.server.campaigns import Campaigns

CAST = {"name": "Greta", "spell": "Sleep"}


def order(bot, command, fields=None, **options):
    return bot.post(f"/api/commands/{command}", json={"fields": fields or {}, **options})


def sleeps(table):
    return table.game.sheet("Greta")["prepared"].count("Sleep")


def test_a_player_acts_and_reads_as_the_terminal_would(table):
    bot = table.bot("Greta")
    assert order(bot, "cast", CAST).json()["result"]["outcome"] == "cast"
    shown = json.loads(json.dumps(table.game.result("show Greta --as Greta")))
    assert bot.get("/api/commands/show?name=greta").json()["result"] == shown
    assert sleeps(table) == 1


@pytest.mark.parametrize(
    ("command", "fields", "options", "status"),
    [
        ("wait", {"span": "1d"}, {}, 403),
        ("undo", {}, {}, 403),
        ("cast", CAST, {}, 422),
        ("show", {"name": "Greta"}, {}, 422),
        ("pay", {"name": "Jost", "amount": 1}, {"force": True}, 422),
        ("pay", {"name": "Jost", "amount": 1}, {"rolls": {"fault": [50]}}, 422),
    ],
)
def test_a_player_can_do_only_what_as_allows(table, command, fields, options, status):
    before = table.game.state()
    assert order(table.bot("Jost"), command, fields, **options).status_code == status
    assert table.game.state() == before


def test_only_the_referee_may_see_as_another(table):
    assert table.bot().get("/api/commands/show?as=Jost").json()["result"] == table.game.result("show --as Jost")
    assert table.bot("Jost").get("/api/commands/show?as=Greta").status_code == 403


def test_the_projector_can_change_nothing(table):
    before = table.game.state()
    assert not order(table.bot("projector"), "cast", CAST).json()["ok"]
    assert table.game.state() == before


def test_a_get_changes_nothing(table):
    assert table.bot().get("/api/commands/cast", params=CAST).status_code == 405
    assert sleeps(table) == 2


@pytest.mark.parametrize("path", ["/api/commands/show", "/referee/download/export/sheet"])
def test_a_misspelt_field_in_an_address_is_refused(table, path):
    client = table.bot()
    client.get(table.link())
    refused = client.get(path, params={"nmae": "Greta"})
    assert (refused.status_code, "nmae" in refused.text) == (400, True)


def test_real_dice_are_asked_for_before_there_is_a_campaign(serve, tmp_path):
    bot = serve(None, campaigns=Campaigns(tmp_path)).bot()
    assert order(bot, "roll", {"dice": "2d6"}, ask=True, key="k").json()["wanted"]["count"] == 2


def test_no_command_on_the_web_takes_a_path(table):
    assert not [name for name in COMMANDS for field in fields_of(command_named(name)) if field.path]
    assert {order(table.bot(), name).status_code for name in FILE_COMMANDS} == {404}


def test_an_order_sent_many_times_at_once_acts_once(table):
    bot = table.bot("Greta")
    with ThreadPoolExecutor(6) as pool:
        replies = set(pool.map(lambda _: order(bot, "cast", CAST, key="one").text, range(6)))
    assert (len(replies), sleeps(table)) == (1, 1)


def test_a_key_does_not_fetch_anothers_reply(table):
    order(table.bot(), "note", {"text": "The abbot is a ghoul."}, key="one")
    assert "ghoul" not in order(table.bot("Greta"), "cast", CAST, key="one").text
    assert sleeps(table) == 1


def test_a_stale_order_is_refused_but_a_resent_one_is_answered(table):
    bot = table.bot()
    seen = bot.get("/api/state").json()["version"]
    table.game("cast Greta Sleep")
    stale = order(bot, "undo", seen=seen, key="first")
    assert (stale.status_code, stale.json()["stale"], sleeps(table)) == (409, True, 1)
    seen = bot.get("/api/state").json()["version"]
    assert [order(bot, "undo", seen=seen, key="second").status_code for _ in range(2)] == [200, 200]
    assert sleeps(table) == 2


def test_only_the_referee_is_offered_to_overrule(table):
    unheld = {"name": "Greta", "spell": "Shield"}
    assert order(table.bot(), "cast", unheld).json()["overrulable"]
    assert "overrulable" not in order(table.bot("Greta"), "cast", unheld).json()
    assert order(table.bot(), "cast", unheld, force=True).json()["ok"]


@pytest.fixture
def rite(table):
    table.game("character add Crispin --class magic-user --magic candle --spells Sleep", "stars neutral")
    bot = table.bot("Crispin")
    return lambda *answers: order(
        bot, "prepare", {"name": "Crispin", "spell": "Sleep"}, ask=True, key="rite", answers=answers
    )


def test_real_dice_are_asked_for_one_roll_at_a_time(table, rite):
    before = table.game.state()
    about = {"purpose": "the save vs magic", "subject": "the rite for Sleep"}
    assert rite().json()["wanted"] == {"name": "save", "whose": "Crispin", "count": 1, "sides": 20, **about}
    assert rite([1]).json()["wanted"]["name"] == "harm"
    assert "21" in rite([21]).json()["error"]
    assert table.game.state() == before
    assert [(roll["faces"], roll["typed"]) for roll in rite([1], [2]).json()["rolls"]] == [([1], True), ([2], True)]


def test_a_player_who_lets_boline_roll_is_not_asked_again(table):
    table.game("character add Ada --class magic-user --magic candle --spells Sleep")
    bot, dice = table.bot("Ada"), {"name": "Ada", "spell": "Sleep"}
    assert order(table.bot(), "prepare", dice, ask=True, key="k", answers=[[]]).json()["wanted"]["name"] == "save"
    assert order(bot, "prepare", dice, ask=True, key="k", answers=[[]]).json()["ok"]


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff",
        b'{"fields": {"span": 3}}',
        b'{"fields": {"spam": "1d"}}',
        b'{"span": "1d"}',
        b'{"fields": {"span": "1d"}, "ask": true}',
        b'{"fields": {"span": ' + b"[" * 50_000 + b"]" * 50_000 + b"}}",
    ],
    ids=range(8),
)
@pytest.mark.parametrize("path", ["/api/commands/wait", "/referee/do/wait"])
def test_a_malformed_order_gets_a_sentence(table, path, body):
    client = table.bot()
    client.get(table.link())
    response = client.post(path, content=body)
    assert (response.status_code, response.json()["ok"]) == (400, False)


def test_odds_and_bare_rolls(table):
    table.game("book add Picatrix --owner Greta --spells Knock")
    odds = table.bot("Greta").get("/api/odds/study", params={"name": "Greta", "spell": "Knock", "from": "Picatrix"})
    assert odds.json()["result"] == table.game.result("odds study Greta Knock --from Picatrix --as Greta")
    assert order(table.stranger(), "roll", {"dice": "2d6"}, rolls={"dice": [3, 4]}).json()["result"]["total"] == 7


def test_the_stream_skips_a_change_to_a_secret(table):
    with table.bot("Greta").stream("GET", "/api/stream") as greta, table.bot().stream("GET", "/api/stream") as referee:
        hers, theirs = ((data for name, data in events(each) if name == "state") for each in (greta, referee))
        first = next(hers)
        next(theirs)
        table.game("note 'The abbot is a ghoul.'")
        next(theirs)
        table.game("hurt Greta 1")
        assert next(hers)["briefing"]["glances"][0]["hp"] == first["briefing"]["glances"][0]["hp"] - 1


def test_the_description_has_every_command_with_its_bounds(table):
    described = table.stranger().get("/api/openapi.json")
    paths, schemas = described.json()["paths"], described.json()["components"]["schemas"]
    assert {f"/api/commands/{name.replace(' ', '/')}" for name in COMMANDS} <= set(paths)
    learn = paths["/api/commands/try/learn"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    level = learn["allOf"][1]["properties"]["fields"]["properties"]["level"]
    assert (level["minimum"], level["maximum"], level["default"]) == (1, 36, 1)
    referred = {part.partition('"')[0] for part in described.text.split("#/components/schemas/")[1:]}
    assert referred <= set(schemas)
    identifiers = [each["operationId"] for path in paths.values() for each in path.values()]
    assert len(identifiers) == len(set(identifiers))


def test_withdrawing_a_key_tells_its_fate_and_never_acts(table):
    bot, order = table.bot("Greta"), {"fields": {"name": "Greta", "spell": "Sleep"}}
    first = bot.post("/api/commands/cast", json={**order, "key": "a"}).json()
    assert bot.post("/api/withdraw", json={"key": "a"}).json() == first | {"fate": "done"}
    assert table.bot("Jost").post("/api/withdraw", json={"key": "a"}).json()["fate"] == "not done"
    for _ in range(2):
        assert bot.post("/api/withdraw", json={"key": "b"}).json()["fate"] == "not done"
    assert "withdrawn" in bot.post("/api/commands/cast", json={**order, "key": "b"}).json()["error"]
    assert table.game.sheet("Greta")["prepared"].count("Sleep") == 1
    table.game("undo")
    assert bot.post("/api/withdraw", json={"key": "a"}).json() == {"ok": False, "fate": "undone"}
    assert [each.post("/api/withdraw").status_code for each in (bot, table.stranger())] == [400, 401]


def part_like(shown, reply):
    """As much of a reply as the manual shows."""
    return {key: part_like(each, reply[key]) for key, each in shown.items()} if isinstance(shown, dict) else reply


def test_the_manuals_requests_get_the_replies_that_it_shows(table):
    page = (Path(__file__).parents[2] / "docs" / "reference" / "api.md").read_text(encoding="utf-8")
    examples = re.findall(r"curl http://[^/]+(\S+) .*? -d '(.*?)'.*?```json\n(.*?)```", page, re.DOTALL)
    assert len(examples) == page.count("curl ") > 0
    for path, body, shown in examples:
        reply = table.bot().post(path, content=body).json()
        assert part_like(json.loads(shown), reply) == json.loads(shown), reply
