import re

import pytest
from web.harness import events, words

from boline.game.names import addresses
from boline.registry import COMMANDS, command_named
from boline.web.pages.forms import from_form
from boline.web.pages.referee import work_timeline
from boline.web.pages.wording import title_of
from boline.web.server import requests as streams

MARKUP = '<img src=x onerror="alert(1)">'
STREAM = {"accept": "text/event-stream"}


def test_every_command_has_a_form_for_whoever_may_give_it(serve, sample):
    table = serve(sample)
    referee, greta = table.client(), table.client("Greta")
    for name in COMMANDS:
        path = f"/form/{name.replace(' ', '/')}"
        assert referee.get(f"/referee{path}").status_code == 200, name
        assert greta.get(f"/player/greta{path}").status_code == (200 if command_named(name).players else 403), name


def test_a_form_has_the_commands_bounds_and_none_of_the_referees_options(table):
    assert re.search(r'name="level"[^>]*min="1" max="36"', table.client().get("/referee/form/try/learn").text)
    assert 'name="stolen"' in table.client().get("/referee/form/give").text
    assert 'name="stolen"' not in table.client("Greta").get("/player/greta/form/give").text


def test_twins_that_differ_in_secrets_give_a_player_the_same_forms_and_odds(new_game, serve):
    def everything(*secrets):
        game = new_game()
        game("character add Greta --class magic-user --spells Sleep", "book add Picatrix --owner Greta --spells Knock")
        game(*secrets)
        table = serve(game)
        greta, study = table.client("Greta"), "name=Greta&spell=Knock&from=Picatrix"
        paths = [f"/form/{name.replace(' ', '/')}" for name in COMMANDS] + [f"/odds/study?{study}"]
        pages = [greta.get(f"/player/greta{path}").text for path in paths]
        return [*pages, table.client("projector").get("/projector/").text, table.bot("Greta").get("/api/state").text]

    assert everything("show") == everything(
        "book set Picatrix --faulty Knock",
        "curse place Picatrix --trigger thief",
        "character add Spy --class magic-user --role hidden",
        "item add Locket",
        "note 'The abbot is a ghoul.'",
    )


def test_users_text_stays_text_on_every_page(table):
    table.game(
        f"character add '{MARKUP}' --class magic-user --faith '{MARKUP}' --note '{MARKUP}' --purse 5",
        f"book add '{MARKUP}' --owner '{MARKUP}' --language '{MARKUP}' --lineage '{MARKUP}' --spells Knock",
        f"item add '{MARKUP}!' --note '{MARKUP}'",
        f"note '{MARKUP}' --everyone",
    )
    client = table.client()
    pages = ["", "party", "character", "books", "journal", "ledger", "links", "set-up", "form/give", "form/hurt"]
    for path in [*(f"/referee/{name}" for name in pages), "/projector/", "/referee/odds/cast"]:
        text = client.get(path, params={"name": MARKUP, "find": MARKUP, "spell": MARKUP}).text
        assert "&lt;img" in text, path
        assert "<img" not in text, path


def test_the_books_show_the_truth_of_each_page(serve, sample):
    page = serve(sample).client().get("/referee/books", params={"find": "wizard lock"}).text
    assert re.findall("<h3>(.*)</h3>", page) == ["The Drowned Bell"]
    assert page.count(">faulty<") == 1
    assert "Curse:" in page


def test_the_journal_turns_its_pages(table):
    table.game(*(f"note 'Line {number}.'" for number in range(30)))
    client = table.client()
    first, second = (client.get("/referee/journal", params={"skip": skip}).text for skip in (0, 25))
    assert ("Line 5." in first, "Line 4." in first, "Older" in first) == (True, False, True)
    assert ("Line 5." in second, "Line 4." in second, "Older" in second) == (False, True, False)


def test_a_page_streams_only_when_it_changes(table):
    client = table.client("projector")
    seen = re.search('data-version="(.+?)"', client.get("/projector/").text)[1]
    with (
        client.stream("GET", "/projector/", params={"_seen": seen}, headers=STREAM) as common,
        table.client().stream("GET", "/referee/", headers=STREAM) as screen,
    ):
        public, secret = events(common), (page for name, page in events(screen) if name == "page")
        assert next(public) == ("same", None)
        next(secret)
        table.game("note 'The abbot is a ghoul.'")
        assert "ghoul" in next(secret)
        table.game("note 'The bell rings.' --everyone")
        name, page = next(public)
        assert (name, "The bell rings." in page, "ghoul" in page) == ("page", True, False)


def test_a_poll_ends_at_once_and_shows_no_sign_of_a_secret(table):
    greta = table.client("Greta")
    version = re.search(r'data-version="(\w+)"', greta.get("/player/greta/").text)[1]

    def poll():
        return greta.get("/player/greta/", params={"_seen": version, "_once": "yes"}, headers=STREAM)

    before = poll()
    table.game("note 'A ghoul waits.'", "effect add Ghoul --for 1t --secret")
    assert poll().content == before.content
    assert list(events(before)) == [("same", None)]
    table.game("note 'The bell rings.' --everyone")
    name, page = next(events(poll()))
    assert (name, "The bell rings." in page, "houl" in page) == ("page", True, False)
    table.client().post("/referee/links/revoke", json={"fields": {"name": ["Greta"]}})
    assert list(events(poll())) == [("gone", None)]


def test_revoking_a_link_ends_its_stream(table):
    with table.client("projector").stream("GET", "/projector/", headers=STREAM) as response:
        heard = events(response)
        assert [next(heard)[0] for _ in range(2)] == ["page", "same"]
        table.client().post("/referee/links/revoke", json={"fields": {"role": ["projector"]}})
        assert list(heard) == [("gone", None)]


def test_one_link_has_only_so_many_streams(table, monkeypatch):
    monkeypatch.setattr(streams, "MOST_STREAMS", 1)
    with table.bot("Greta").stream("GET", "/api/stream") as first:
        heard = events(first)
        next(heard)
        assert table.bot("Greta").get("/api/stream").status_code == 429
        with table.bot("Jost").stream("GET", "/api/stream") as other:
            assert other.status_code == 200


def test_works_share_one_scale(sample):
    from boline.game.briefing import briefing

    sample("abandon Greta", "abandon Vesna", "learn Vesna Web --weeks 2", "wait 4d")
    sample("character add Ilse --class magic-user --magic maleficar", "learn Ilse Fly --weeks 3", "wait 1d")
    with sample.campaign.reading() as world:
        places = [(each.who, each.start, each.today, each.end) for each in work_timeline(briefing(world).glances)]
    assert places == [("Vesna", 0, 20, 56), ("Ilse", 16, 20, 100)]


def test_the_odds_of_an_npcs_act_are_marked_as_secret(table):
    table.game("character add Spy --class fighter --hp 9 --role npc")
    referee = table.client()
    spy, jost = (words(referee.get(f"/referee/odds/hurt?name={name}&points=1d6")) for name in ("Spy", "Jost"))
    assert spy.startswith("The odds secret ")
    assert jost.startswith("The odds ")
    assert "secret" not in jost


def test_books_are_found_by_words_in_any_order(table):
    table.game("book add 'Red Grimoire' --spells Knock", "book add Picatrix --spells Fly")
    found = words(table.client().get("/referee/books?find=knock+red"))
    assert "Red Grimoire" in found
    assert "Picatrix" not in found


def test_a_forms_entries_become_the_command():
    edit = from_form(command_named("character set"), {"name": ["Ada"], "gear": [""], "hp": [""], "faith": [""]})
    assert (edit.gear, edit.hp, edit.faith, edit.conditions) == ((), None, "", None)
    typed = from_form(command_named("character set"), {"name": "Ada", "slots": "", "languages": "Greek, Latin\nDutch"})
    assert (typed.slots, typed.languages) == ((), ("Greek", "Latin", "Dutch"))
    assert from_form(command_named("memorise"), {"replace": ["false", "true"]}).replace


@pytest.mark.parametrize(("command", "title"), [("item set", "Change an item"), ("level-up", "Level up")])
def test_titles(command, title):
    assert title_of(command) == title


def test_namesakes_are_told_apart():
    assert addresses(["Vial", "Ring", "vial"]) == ["Vial#1", "Ring", "vial#2"]


def test_the_projector_dates_old_news_and_forgets_old_stars(table):
    table.game("stars good", "note 'The bridge is down.' --everyone")
    then = table.game.result("show")["long_date"]
    projector = table.client("projector")
    assert projector.get("/projector/").text.count("The stars are good today") == 1
    table.game("wait 3d")
    page = projector.get("/projector/").text
    assert "stars" not in page
    assert f"The bridge is down. <small>{then}</small>" in page


def test_renaming_offers_the_names_of_that_kind(table):
    assert '<option value="Magic Missile">' in table.client().get("/referee/form/rename?kind=spell").text


@pytest.mark.parametrize(
    ("begun", "figures"),
    [
        ("research Ilse Web --supplies 600 --roll time=1,1,1", {"length": "12", "done": "3", "supplies": "510"}),
        ("learn Vesna Web --weeks 5", {"length": "5", "done": "3d"}),
    ],
)
def test_correcting_a_work_starts_from_its_own_figures(table, begun, figures):
    table.game(
        "character add Ilse --class magic-user --level 3 --purse 900",
        "character add Vesna --class magic-user --level 3 --magic maleficar",
        begun,
        "character set Ilse --supplies 77",
        "wait 3d",
    )
    client = table.client()
    address = re.search(r'href="(/referee/form/work/set[^"]*)"', client.get("/referee/").text)[1]
    form = client.get(address.replace("&amp;", "&")).text
    assert dict(re.findall(r'<input id="asked-(\w+)"[^>]* value="([^"]*)"', form)) == figures


def test_a_question_in_the_inbox_has_its_date(table):
    then = table.game.result("show")["long_date"]
    table.game("hurt Jost 20", "wait 2d")
    assert f"Inbox {then} Jost" in words(table.client().get("/referee/"))


def test_the_orders_page_is_under_the_works_tab(table):
    page = table.client("Greta").get("/player/greta/orders").text
    assert '<a href="/player/greta/works" aria-current="page">' in page


def test_setting_out_leaves_the_namesake_that_is_ticked(table):
    table.game("item add Ward --form object --owner Greta", "book add Ward --owner Greta --force")
    table.game("depart Greta --leave Ward#1", "return Greta")
    page = table.client("Greta").get("/player/greta/set-out").text
    assert ('value="Ward#1" checked' in page, 'value="Ward#2" checked' in page) == (True, False)


def test_a_casters_page_offers_the_systems_own_way_of_readying_spells(table):
    table.game("character add Crispin --class magic-user --magic candle")
    for name, offered in {"Crispin": ["prepare", "drop"], "Greta": ["memorise", "drop"], "Jost": []}.items():
        acts = table.client().get(f"/referee/character?name={name}").text.partition("<h2>Acts</h2>")[2]
        assert re.findall(r"/form/(prepare|memorise|drop)\?", acts) == offered
