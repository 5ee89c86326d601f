"""A campaign with one post in play shows no word of the other two, on any page, form or help text."""

import html
import re

import pytest

from boline.cli.grammar import command_names
from boline.cli.help import FAMILIES, candidates, help_for, topic_names

WORDS = {
    "libellus": "libellus research laborator library libraries scholar alchemist talisman transcri poppet supplies "
    "retainer",
    "candle": "candle athame allotment incense trappings",
    "maleficar": "maleficar cataclysm bones abyss insanity complication",
}
READYING = {
    "libellus": "memorise Mira Sleep Web",
    "candle": "prepare Mira Sleep Web --book --roll stars=6 --roll save=20,20",
    "maleficar": "character set Mira --cataclysm 9",
}
CHOOSING = ("/referee/campaigns", "/referee/form/systems", "/start/")
"""Where systems are chosen, all of them are named."""
TABLE_ROWS = ("/referee/tables?", "/referee/download/export/table")
"""A table's results use everyday words, such as a candle's flame."""
ADDRESS = re.compile(r'(?:href|data-preview)="(/(?!static|vendor)[^"#]*)')
SPOKEN = re.compile(r'(?:aria-label|title|placeholder)="([^"]*)"|<option value="([^"]*)"')


def strays(texts, system):
    """Each text's passages that have a word of another post. Rituals are in two of the posts."""
    foreign = "|".join(word for name, each in WORDS.items() if name != system for word in each.split())
    foreign += "|ritual" if system == "candle" else ""
    word = re.compile(rf"\b(?:{foreign})", re.I)
    return {
        where: re.findall(rf".{{0,40}}{word.pattern}.{{0,20}}", text, re.I)
        for where, text in texts.items()
        if word.search(text)
    }


def crawl(client, start):
    """The words of every page that links lead to. Each form is opened only once."""
    pages, waiting = {}, [start]
    while waiting:
        address = waiting.pop()
        if (path := address.partition("?")[0] if "/form/" in address else address) in pages:
            continue
        page = client.get(address, follow_redirects=True)
        assert page.status_code < 500, address
        body = re.sub(r"<style.*?</style>", "", page.text, flags=re.S)
        pages[path] = " ".join([*re.sub(r"<[^>]+>", " ", body).split(), *map("".join, SPOKEN.findall(body))])
        links = ADDRESS.findall(page.text)
        waiting += [html.unescape(link) for link in links if not link.startswith(CHOOSING + TABLE_ROWS)]
    return pages


@pytest.fixture(params=WORDS)
def system(request):
    return request.param


@pytest.fixture
def evening(new_game, system):
    game = new_game(base="bx", magic=system)
    game(
        "character add Mira --class magic-user --level 3 --purse 2000 --spells Sleep,Web",
        "character add Tuck --class cleric --level 5 --spells Bless",
        "character add Jost --class fighter --level 2 --hp 14 --purse 20",
        "book add Grimoire --owner Mira --spells Knock,Shield",
        "item add Phial --form potion --spell Fly --owner Jost",
        "item add Vellum --form scroll --spell Light --owner Mira",
        READYING[system],
        "memorise Tuck Bless",
        "cast Mira Sleep --on goblins",
        "cast Tuck Bless",
        "hurt Jost 3",
        "order book buy Mira Daybook --as Mira",
        "generate caster --level 3",
    )
    return game


def test_no_page_or_form_has_a_word_of_another_post(serve, evening, system):
    table = serve(evening)
    pages = crawl(table.client(), "/referee/")
    for printed in ("screen", "grimoire?name=Mira", "cards?name=Tuck"):
        pages |= crawl(table.client(), f"/referee/download/print/{printed}")
    for name in ("Mira", "Tuck", "Jost"):
        pages |= crawl(table.client(name), f"/player/{name.lower()}/")
    reached = {"/referee/set-up", "/referee/form/character/set", "/referee/form/order/book/buy", "/player/mira/more"}
    assert reached | {"/calculator/", "/compare/", f"/rules/{system}", "/rules/common"} <= set(pages)
    assert strays(pages, system) == {}


def test_no_help_or_report_has_a_word_of_another_post(evening, system, monkeypatch):
    monkeypatch.setenv("BOLINE_CAMPAIGN", str(evening.path))
    systems = evening.result("systems")["in_play"]
    topics = ["", *topic_names(systems), *FAMILIES, *command_names(systems)]
    texts = {f"help {topic}": help_for(["help", *topic.split()]).text for topic in topics}
    for name in ("", "help", "order", "set", "table show", *command_names(systems)):
        texts[f"completing {name}"] = " ".join(candidates([*name.split(), ""]) + candidates([*name.split(), "--"]))
    del texts["completing systems set"]
    reports = "show, show Mira, show Tuck, show Jost, show Mira --spell Web, books, items, spells, tables, log --all"
    reports += f", rules, rules all, rules common, rules {system}, compare --levels 3, orders, recap, export sheet"
    texts |= {line: evening(line).text for line in reports.split(", ")}
    assert strays(texts, system) == {}


def test_book_and_candle_has_fewer_than_a_hundred_commands(new_game, monkeypatch):
    game = new_game(base="bx", magic="candle")
    game("character add Tuck --class cleric")
    monkeypatch.setenv("BOLINE_CAMPAIGN", str(game.path))
    assert 50 < len(re.findall(r"^  [a-z]", help_for(["help", "all"]).text, re.M)) < 100


def test_a_hidden_casters_system_stays_a_secret_until_the_players_know_of_the_caster(new_game, serve, monkeypatch):
    def seen_by_mira(game):
        monkeypatch.setenv("BOLINE_CAMPAIGN", str(game.path))
        client = serve(game).client("Mira")
        pages = {address: client.get(address).text for address in crawl(client, "/player/mira/")}
        # A form names the file that it is for.
        seen = [{address: re.sub(r"_campaign=\w+", "", page) for address, page in pages.items()}]
        seen += [game(f"{line} --as Mira").text for line in ("show", "log", "rules all", "export rules", "compare")]
        seen += [game.refused(f"{line} --as Mira") for line in ("learn Mira Fly", "odds research Mira Fly", "order")]
        return [*seen, help_for(["--as", "Mira", "help", "all"]).text, candidates(["--as", "Mira", ""])]

    plain, secret = twins = new_game(magic="candle"), new_game(magic="candle")
    for game in twins:
        game("character add Mira --class magic-user --spells Sleep")
    secret("character add Morwen --class magic-user --magic maleficar --learning libellus --role hidden --spells Sleep")
    secret("set maleficar.weeks 5")
    assert "maleficar.weeks = 5" in secret("rules").text
    assert seen_by_mira(secret) == seen_by_mira(plain)
    secret("character set Morwen --role npc")
    assert "maleficar.weeks = 5" in secret("rules --as Mira").text


def test_every_page_opens_while_a_system_is_missing(serve, new_game):
    game = new_game(magic="candle")
    game("character add Ulla --class magic-user --spells Sleep", "order prepare Ulla Sleep")
    with game.campaign.together(), game.campaign.reading("Ulla") as world:
        ulla, (order,) = world.character(world.viewer), world.records.of_kind("order")
        ulla.magic = ulla.learning = "runes"
        world.settings.systems, order.act.command = ("runes", "candle"), "carve"
        game.campaign.store.write(world.records.changes())
    table = serve(game)
    pages = crawl(table.client(), "/referee/") | crawl(table.client("Ulla"), "/player/ulla/")
    for address in ("/referee/", "/referee/character?name=Ulla", "/player/ulla/", "/rules/runes"):
        assert "is not installed" in pages[address]
    assert "carve" in pages["/referee/orders"].lower()
