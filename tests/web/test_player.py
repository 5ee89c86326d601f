"""A player's pages, as the server draws them."""

import html
import importlib
import re

import pytest
from web.harness import words

from boline.registry import COMMANDS, REGISTRY, Registry, command_named

PARTY = ("Greta", "Anselm", "Crispin", "Vesna", "Jost")


def links(response):
    return [html.unescape(address) for address in re.findall(r'<a [^>]*href="(/player/[^"]*)"', response.text)]


def tabs(response):
    return re.findall(r">(\w+)</a>", re.search(r"<nav.*?</nav>", response.text, re.DOTALL)[0])


def crawl(client, start):
    """Every page that links lead to, and each form's first preview. A link that takes a menu's spell gets Web."""
    pages, waiting = {}, [start]
    while waiting:
        if (address := waiting.pop()) not in pages:
            pages[address] = client.get(address)
            choosing = re.findall(r'href="([^"]*)"[^>]*data-spell-from', pages[address].text)
            waiting += [f"{each}?spell=Web" if each in choosing else each for each in links(pages[address])]
    return pages


@pytest.fixture
def served(serve, sample):
    return serve(sample)


@pytest.mark.parametrize("name", PARTY)
def test_every_link_leads_to_a_page(served, name):
    pages = crawl(served.client(name), f"/player/{name.lower()}/")
    assert {f"/player/{name.lower()}/{path}" for path in ("books", "goods", "story", "more")} < set(pages)
    assert {address: page.status_code for address, page in pages.items() if page.status_code != 200} == {}


def test_no_command_of_the_referees_is_offered(served):
    offered = {address.partition("/form/")[2] for address in links(served.client("Jost").get("/player/jost/more"))}
    assert "pay" in offered
    assert not offered & {name.replace(" ", "/") for name in COMMANDS if not command_named(name).players}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Greta", "Cast Memorise Works Books Goods Story"),
        ("Crispin", "Cast Rite Works Books Goods Story"),
        ("Vesna", "Cast Study Books Goods Story"),
        ("Jost", "Tonight Books Goods Story"),
    ],
)
def test_the_tabs_suit_the_character(served, name, expected):
    assert tabs(served.client(name).get(f"/player/{name.lower()}/")) == expected.split()


def test_a_layman_gets_works_when_the_referee_allows_lay_rituals(table):
    table.game("set libellus.lay-rituals on")
    assert "Works" in tabs(table.client("Jost").get("/player/jost/"))


PLAIN_INDEX = """
from boline.authoring import System

SYSTEM = System(
    name="plain", title="Plain", package=__name__, commands={"casting": ("ready",)}, records={"mind": "casting"}
)
"""
PLAIN_CASTING = """
from boline.authoring import Action, Magic, MagicSystem, Ready, Record, SpellName, Who, find_actor, find_spell

class Mind(Record, kw_only=True):
    kind = "mind"
    one_each = True
    held: list[str] = []

class MakeReady(Action, frozen=True):
    "Hold a spell ready."
    usage, example, players = "ready NAME SPELL", "ready Ulla Sleep", True
    name: Who
    spell: SpellName

    def play(self, world):
        world.records.kept_for(Mind, find_actor(world, self.name).id).held.append(find_spell(world, self.spell).name)
        return {}

class Plain(MagicSystem):
    name, how_to_ready = "plain", "goes by the book"

    def magic(self, world, character):
        return Magic(ready=[Ready(spell=name, level=1) for name in world.records.kept_for(Mind, character.id).held])

HOOKS = Plain()
"""


def test_a_system_with_no_pages_of_its_own_is_still_played(serve, game, monkeypatch, tmp_path):
    (tmp_path / "plain").mkdir()
    for name, text in {"__init__.py": PLAIN_INDEX, "casting.py": PLAIN_CASTING, "rules.md": "# Plain"}.items():
        (tmp_path / "plain" / name).write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    added = Registry()
    added.add(importlib.import_module("plain").SYSTEM)
    for register in ("systems", "commands", "records"):
        for name, entry in getattr(added, register).items():
            monkeypatch.setitem(getattr(REGISTRY, register), name, entry)
    monkeypatch.setattr(REGISTRY, "every", added.every)
    monkeypatch.setitem(COMMANDS, "ready", added.commands["ready"])
    game("character add Ulla --class magic-user --magic plain --spells Sleep")
    client = serve(game).client("Ulla")
    pages = crawl(client, "/player/ulla/")
    assert {page.status_code for page in pages.values()} == {200}
    assert tabs(pages["/player/ulla/"]) == ["Cast", "Works", "Books", "Goods", "Story"]
    assert "/player/ulla/form/ready" in links(pages["/player/ulla/"])
    assert client.post("/player/ulla/do/ready", json={"fields": {"name": ["Ulla"], "spell": ["Sleep"]}}).json()["ok"]
    assert 'aria-label="Cast Sleep"' in client.get("/player/ulla/").text


@pytest.mark.parametrize("path", ["memorise", "rite"])
def test_another_way_of_readying_is_not_found(served, path):
    assert served.client("Vesna").get(f"/player/vesna/{path}").status_code == 404


def test_a_maleficars_demands_stand_beside_the_spell(served):
    (ready,) = [each for each in served.game.sheet("Vesna")["magic"]["ready"] if each["demands"]]
    page = words(served.client("Vesna").get("/player/vesna/"))
    assert f"2nd level Knock {ready['note']} range 60' · instantaneous On… Cast {' '.join(ready['demands'])}" in page


def test_a_ritual_with_dice_of_its_own_leads_to_them(serve, game):
    game(
        "character add Vesna --class magic-user --magic maleficar --spells Sleep",
        "learn Vesna Light",
        "wait 4w --roll own=2,4,5 --roll opposing=4,4,5 --roll ritual=18",
    )
    assert "/player/vesna/form/cut" in links(serve(game).client("Vesna").get("/player/vesna/"))


def test_a_spell_in_a_higher_slot_is_named_there(table):
    page = words(table.client("Greta").get("/player/greta/memorise"))
    assert "1st level Sleep , in mind Sleep , in mind 2nd level Light , in mind" in page


def test_the_rites_figures_are_those_of_its_odds(served):
    odds = served.game.result("odds prepare Crispin Web --quiet --foe 10 --as Crispin")
    assert (odds["modifier"], odds["minutes"], odds["outcomes"]["prepared"]) == (-2, 24, "1/4")
    page = served.client("Crispin").get("/player/crispin/rite/quote?spell=Web&quiet=true&foe=10&holy_ground=")
    assert "Modifier −2 Minutes 24 Success 25.0%" in words(page)


def test_the_rite_offers_the_wizards_own_trappings_with_the_houses_figures(served):
    served.game("set candle.trappings.silver-bell 3", "set candle.modifiers.book 6")
    served.game("character set Crispin --gear silver-bell,focus")
    page = words(served.client("Crispin").get("/player/crispin/rite"))
    assert "The book +6 Focus +2 Silver bell +3 Salt +2" in page


def test_a_study_keeps_the_lengths_that_it_began_under(served):
    served.game("set maleficar.weeks 9")
    client = served.client("Vesna")
    old = client.get("/player/vesna/aid?spell=Mirror+Image").text
    served.game("abandon Vesna")
    new = client.get("/player/vesna/learn?spell=Fly").text
    assert [re.findall(r'name="weeks" value="(\d+)"', page)[-1] for page in (old, new)] == ["7", "12"]


def test_a_work_that_costs_nothing_still_has_its_chart(table):
    table.game("set libellus.works.scratch.cost 0")
    assert "Days 6 to 36" in words(table.client("Greta").get("/player/greta/research?spell=Identify"))


def test_a_rites_advice_names_the_trappings(served):
    cheapest = served.game.result("advise prepare Crispin Web --as Crispin")["cheapest"]
    page = words(served.client("Crispin").get("/player/crispin/rite/quote?spell=Web"))
    assert re.search(rf"cheapest {cheapest['candles']} candles?, the book, .*; {cheapest['minutes']} minutes", page)


def test_a_rite_that_is_refused_says_why_and_has_no_button(served):
    page = served.client("Crispin").get("/player/crispin/rite/quote?spell=Web&incense=true")
    assert "needs 20 sp for incense" in words(page)
    assert "<button" not in page.text


def test_research_from_a_page_charts_both_rows(table):
    table.game("character set Greta --library 5000", "book add Picatrix --owner Greta --spells Knock")
    page = words(table.client("Greta").get("/player/greta/research/quote?spell=Knock&from=Picatrix&supplies=120"))
    assert "If the copy is sound 2 to 8 days 75.0% enough" in page
    assert "If it is faulty 2 to 12 days 50.0% enough" in page


def test_supplies_carried_over_come_off_the_sliders_prices(table):
    table.game("make potion Greta Sleep --name Draught --supplies 400 --roll time=1", "wait 2d --roll surplus=10")
    assert table.game.sheet("Greta")["supplies"] == 30
    page = table.client("Greta").get("/player/greta/potion/quote?spell=Sleep&item=Draught&supplies=170")
    assert 'data-prices="[70, 170, 270, 370, 470, 570]"' in page.text
    assert "33.3% enough" in words(page)


def test_a_work_opens_with_likely_enough_supplies_but_no_more_than_the_purse(table):
    def suggested():
        page = table.client("Greta").get("/player/greta/research?spell=Identify")
        return re.search(r'name="supplies"[^>]* value="(\d+)"', page.text)[1]

    assert suggested() == "500"
    table.game("earn Greta 1000")
    assert f"{table.game.result('advise research Greta Identify')['supplies']}" == suggested() == "840"


def test_resuming_counts_the_supplies_still_in_hand(table):
    table.game("research Greta Identify --supplies 130 --roll time=6,6,6", "wait 2d", "interrupt Greta")
    odds = table.game.result("odds resume Greta --supplies 290 --as Greta")
    assert odds["outcomes"]["enough"] == "5/54"
    page = table.client("Greta").get("/player/greta/resume/quote?spell=Identify&supplies=290")
    assert "9.3% enough" in words(page)
    assert "The supplies last 12 days" in words(page)


def test_a_study_under_way_opens_at_its_present_plan(served):
    served.game("aid Vesna --spend single", "wait 15d")
    page = served.client("Vesna").get("/player/vesna/aid?spell=Mirror+Image").text
    assert re.findall(r'name="(?:spend|weeks)" value="(\w+)" checked', page) == ["single", "5"]
    assert re.findall(r'name="(?:spend|weeks)" value="(\w+)" disabled', page) == ["none", "1", "2"]


def test_namesakes_each_have_their_own_button(table):
    table.game(
        "item add Phial --form potion --spell Sleep --owner Jost",
        "make potion Greta Light --name Phial --supplies 500 --roll time=1",
        "wait 2d",
        "give Phial#2 --to Jost",
    )
    page = table.client("Jost").get("/player/jost/").text
    assert re.findall(r'name="item" value="([^"]*)"', page) == ["Phial#1", "Phial#2"]


def test_the_players_own_files_are_linked(served):
    pages = crawl(served.client("Greta"), "/player/greta/")
    files = [page.headers["content-disposition"] for page in pages.values() if "content-disposition" in page.headers]
    assert sorted(re.search("chronicle|ledger|sheet", name)[0] for name in files) == ["chronicle", "ledger", "sheet"]
    assert {"/player/greta/form/print/grimoire?name=Greta", "/player/greta/form/print/cards?name=Greta"} < set(pages)


def test_the_story_is_read_a_leaf_at_a_time(table):
    table.game(*(f'note "Omen {number}." --everyone' for number in range(50)))
    client = table.client("Jost")
    leaves = [client.get(f"/player/jost/story?back={number}").text for number in range(4)]
    assert list(map(int, re.findall(r"Omen (\d+)", "".join(leaves)))) == list(range(49, -1, -1))
    assert ["Earlier" in leaf for leaf in leaves] == [True, True, True, False]


@pytest.mark.parametrize("query", ["", "spell=&from=", "spell=Nothing&from=Nowhere", "supplies=x&weeks=99&back=-1"])
def test_a_mangled_address_gets_a_message(served, query):
    paths = ["story", "spell", "rite/quote"]
    for work in ("study", "transcribe", "research", "ritual", "talisman", "potion", "curse", "resume", "learn", "aid"):
        paths += [work, f"{work}/quote"]
    for name in ("Crispin", "Vesna"):
        client = served.client(name)
        assert {client.get(f"/player/{name.lower()}/{path}?{query}").status_code for path in paths} <= {200, 422}


def test_a_preview_is_always_for_the_players_own_character(served):
    client = served.client("Jost")
    theirs, own = (client.get(f"/player/jost/rite/quote?spell=Web&name={name}").text for name in ("Crispin", "Jost"))
    assert theirs == own


def test_no_page_differs_when_only_secrets_do(serve, new_game):
    def pages(fault, save, time, secrets):
        game = new_game()
        game(
            "character add Greta --class magic-user --level 3 --hp 9 --purse 900 --spells Sleep",
            f"book add Picatrix --owner Greta --spells Knock,Web --copies 1 --roll fault={fault},{fault}",
            f"study Greta Knock --from Picatrix --roll save={save}",
            *secrets,
            f"research Greta Knock --from Picatrix --supplies 500 --roll time={time}",
            "wait 2d",
            "interrupt Greta",
        )
        table = serve(game)
        found = crawl(table.client("Greta"), "/player/greta/")
        game("abandon Greta --roll surplus=50")
        found |= {f"free {key}": page for key, page in crawl(table.client("Greta"), "/player/greta/").items()}
        return {address: page.text for address, page in found.items()}

    secrets = ["curse place Picatrix --trigger thief", "spell add Doom --level 1", "book add Hidden --spells Doom"]
    sound, faulty = pages(90, 2, 2, []), pages(1, 19, 6, secrets)
    assert any("If it is faulty" in page for page in sound.values())
    assert sound == faulty


def test_the_referee_sees_the_players_own_page(served):
    def main(who):
        return re.search(r"<main.*</main>", served.client(who).get("/player/greta/works").text, re.DOTALL)[0]

    assert main("referee") == main("Greta")


def test_the_passing_of_time_does_not_crowd_out_the_news(table):
    table.game("earn Jost 7 --for ransom", *["wait 1d"] * 4)
    page = words(table.client("Jost").get("/player/jost/"))
    assert "ransom" in page
    assert "Time passes" not in page


def test_a_run_of_one_roll_is_shown_as_one(table):
    dice = " ".join(f"--roll cataclysm={face}" for face in (3, 1, 4))
    table.game(f"character add Vesna --class magic-user --level 3 --magic maleficar --spells Sleep {dice}")
    assert "cataclysm d4: 3, 1, 4 real dice" in words(table.client("Vesna").get("/player/vesna/story"))


def test_what_fell_due_in_a_wait_is_under_its_own_day(table):
    table.game("research Greta Identify --supplies 500 --roll time=1,1,1", "wait 30d")
    (ended,) = [each for each in table.game.campaign.log("Greta")[-1].events if each.kind == "finished"]
    page = words(table.client("Greta").get("/player/greta/story"))
    headings = re.findall(r"(\d+) \w+ 1632 \d\d:\d\d ", page[: page.rindex(ended.text)])
    assert int(headings[-1]) == int(ended.date[-2:]) != int(table.game.result("show")["date"][-2:])


def test_a_cleric_writes_down_a_prayer(table):
    table.game("character add Odo --class cleric --purse 500")
    client = table.client("Odo")
    assert "Write down prayers" not in client.get("/player/odo/works").text
    table.game("book buy Odo Psalter")
    assert "/player/odo/transcribe" in links(client.get("/player/odo/works"))
    form = client.get("/player/odo/transcribe").text
    assert 'value="Bless"' in form
    assert "The fee is 1 sp" in form
    assert client.get("/player/odo/later/transcribe").status_code == 200
    action = html.unescape(re.search(r'id="work-form"[^>]*action="([^"]*)"', form)[1])
    assert client.post(action, json={"fields": {"name": ["Odo"], "from": [""], "spells": ["Bless"]}}).json()["ok"]
    table.game("wait 2d")
    assert table.game.result("show Odo --spell Bless")["books"] == ["Psalter"]
