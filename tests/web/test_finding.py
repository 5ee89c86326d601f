"""Finding a spell among many, and being offered only what can be done."""

import re
from contextlib import suppress
from itertools import product

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, scrolls_sideways, serious_findings, set_pause, tap, words

from boline.engine.campaign import changes_campaign
from boline.errors import Refusal
from boline.registry import COMMANDS, command_named


@pytest.fixture
def scholars(serve, game):
    """A caster of each system, with eight spells of each of five levels."""
    by_level = [game.result(f"spells --list magic-user --level {level}")["spells"] for level in range(1, 6)]
    names = [each["name"] for spells in by_level for each in spells[::-1] if "," not in each["name"]]
    levels = {each["name"]: level for level, spells in enumerate(by_level, 1) for each in spells}
    known = [name for level in range(1, 6) for name in [each for each in names if levels[each] == level][:8]]
    assert len(known) == 40
    assert {"Sleep", "Web"} <= set(known)
    for name, magic in (("Greta", "libellus"), ("Crispin", "candle"), ("Vesna", "maleficar")):
        game(f'character add {name} --class magic-user --level 9 --magic {magic} --spells "{",".join(known)}"')
    return serve(game)


def shown(page):
    return page.locator("[data-spell]:visible").evaluate_all("rows => rows.map(row => row.dataset.spell)")


def turn_to(page, level):
    page.get_by_role("group", name="Level").get_by_role("button", name=re.compile(f"^{level}")).click()


@both_browsers
def test_books_and_cast_are_searched_and_turned_by_level(scholars, visit):
    page = visit(scholars.link("Vesna"), phone=True)
    every = shown(page)
    assert len(every) == 40
    assert every[:8] == sorted(every[:8])
    turn_to(page, "2nd")
    assert shown(page) == every[8:16]
    page.get_by_label("Find a spell").fill("SLEE")
    assert shown(page) == ["Sleep"]
    scholars.game("hurt Vesna 1")
    expect(page.locator("#lately")).to_contain_text("takes 1 damage")
    assert shown(page) == ["Sleep"]
    tap(page, "Cast Sleep")
    expect(notice(page)).to_contain_text("Vesna casts Sleep")
    page.goto(f"{scholars.origin}/player/vesna/books")
    expect(page.get_by_label("Find a spell")).to_be_in_viewport()
    turn_to(page, "2nd")
    assert shown(page) == every[8:16]
    page.get_by_label("Find a spell").fill("web")
    assert set(shown(page)) == {"Web"}
    page.get_by_label("Find a spell").fill("no such thing")
    expect(page.get_by_text("No spell here has that")).to_be_visible()


@both_browsers
def test_books_list_each_spell_once_and_fold_what_is_still_to_learn(scholars, visit):
    known = scholars.game.sheet("Greta")["known"]
    scholars.game(
        "character add Una --class magic-user --level 9 --spells Light",
        f'book add Loot --owner Una --spells "{",".join(known)}"',
    )
    for name, listed in (("Greta", known), ("Una", ["Light"])):
        page = visit(scholars.link(name), viewport={"width": 390, "height": 800})
        page.goto(f"{scholars.origin}/player/{name.lower()}/books")
        assert sorted(shown(page)) == sorted(listed)
        assert page.evaluate("document.documentElement.scrollHeight") < 1_700
    page.get_by_label("Find a spell").fill("web")
    expect(page.get_by_role("link", name="Study Web")).to_be_visible()
    turn_to(page, "3rd")
    assert len(shown(page)) == 8
    turn_to(page, "All")
    assert shown(page) == ["Light"]


@both_browsers
@pytest.mark.parametrize("role", ["Greta", "referee"])
def test_the_player_and_the_referee_memorise_with_the_same_picker(scholars, visit, role):
    page = visit(scholars.link(role), phone=role == "Greta")
    if role == "referee":
        tap(page, "Greta")
        tap(page, "Memorise")
    else:
        page.goto(f"{scholars.origin}/player/greta/memorise")
    assert len(shown(page)) == 8
    slots = page.locator("select.slot:visible").count()
    set_pause(page, 0)
    for _ in range(slots + 1):
        page.get_by_role("button", name="Sleep", exact=True).click()
    page.get_by_label("Find a spell").fill("web")
    page.get_by_label("Find a spell").press("Enter")
    page.get_by_role("button", name="Web", exact=True).click()
    expect(page.locator(".chosen")).to_have_text(f"Sleep ×{slots + 1} · Web")
    expect(page.get_by_label("2nd-level slot 1")).to_have_value("Sleep")
    assert scholars.game.sheet("Greta")["prepared"] == []
    set_pause(page, 1000)
    tap(page, "Memorise these")
    assert sorted(scholars.game.sheet("Greta")["prepared"]) == ["Sleep"] * (slots + 1) + ["Web"]


def test_the_referee_is_asked_who_memorises(scholars):
    page = words(scholars.client().get("/referee/form/memorise"))
    assert "who? Greta" in page
    assert "Vesna" not in page


@both_browsers
def test_a_rites_trappings_are_on_the_first_screen(scholars, visit):
    page = visit(scholars.link("Crispin"), phone=True)
    page.goto(f"{scholars.origin}/player/crispin/rite")
    candles = page.locator("#candles").bounding_box()
    assert candles["y"] + candles["height"] < page.locator("#verdict").bounding_box()["y"]
    turn_to(page, "2nd")
    page.get_by_label("Web").check()
    turn_to(page, "5th")
    expect(page.locator(".chosen")).to_have_text("Web")
    tap(page, "Prepare")
    expect(notice(page)).to_contain_text("rite for Web")


def test_the_pickers_fit_and_are_accessible(scholars, visit):
    page = visit(scholars.link(), phone=True)
    for path in ("vesna/", "greta/books", "greta/memorise", "crispin/rite"):
        page.goto(f"{scholars.origin}/player/{path}")
        photograph(page, f"forty-{path.replace('/', '-')}")
        assert (scrolls_sideways(page), serious_findings(page)) == (False, []), path


@both_browsers
def test_a_forms_odds_are_clear_of_its_pinned_button(serve, sample, visit):
    page = visit(serve(sample).link(), viewport={"width": 1366, "height": 768})
    tap(page, "Crispin")
    tap(page, "Prepare")
    page.locator("#asked-spell").fill("Light")
    expect(page.locator("#asked-odds")).to_contain_text("Backlash")
    odds, buttons = (page.locator(each).bounding_box() for each in ("#asked-odds", "#asked .doing"))
    assert 0 < odds["y"] < odds["y"] + odds["height"] <= buttons["y"]


def offered(table, name):
    page = table.client(name).get(f"/player/{name.lower()}/more").text
    return {found.replace("/", " ") for found in re.findall(r'/form/([\w/-]+)"', page)} & set(COMMANDS)


def test_everything_else_is_what_this_character_can_do_now(serve, sample):
    table = serve(sample)
    assert not offered(table, "Crispin") & {"research", "hire", "buy", "book buy", "make potion"}
    sample("earn Crispin 500")
    jost, crispin, vesna = (offered(table, name) for name in ("Jost", "Crispin", "Vesna"))
    assert {"pay", "use", "depart"} <= jost
    assert not jost & {"cast", "memorise", "prepare", "learn", "research", "return", "abandon", "try rite"}
    assert {"prepare", "advise prepare", "research", "drop"} <= crispin
    assert not crispin & {"memorise", "learn", "bones", "advise learn"}
    assert {"aid", "bones", "abandon"} <= vesna
    assert not vesna & {"interrupt", "resume", "prepare", "research", "drop"}
    sample("abandon Vesna", "depart Vesna")
    assert vesna ^ offered(table, "Vesna") == {"abandon", "aid", "learn", "advise learn", "depart", "return"}


@pytest.mark.parametrize("command", ["morning", "depart", "return"])
def test_a_players_form_is_for_her_alone(table, command):
    form = table.client("Greta").get(f"/player/greta/form/{command}").text
    assert re.findall(r'name="names" value="(\w+)"', form) == ["Greta"]


ATTEMPTS = {
    "book buy": ["{name} Blank"],
    "book read": ["{name} {book}"],
    "buy": ["{name} library 1"],
    "effect end": ["{effect}"],
    "give": ["{thing} --to {other}"],
    "make curse": ["{name} {spell} --on Tablet --trigger threshold --supplies {purse}"],
    "memorise": ["{name} {spell} --replace"],
    "pay": ["{name} 1"],
    "prepare": ["{name} {spell} --fleeting"],
    "sell": ["{name} {thing} --for 1"],
    "share": ["{name} library --with {other}"],
    "spell propose": ["{name} Novelty --level 1"],
    "split": ["1 --from {name}"],
    "stars": [""],
    "study": ["{name} {page} --from {book}", "{name} {page} --from {book} --aid-hours 99"],
    "transcribe": ["{name} --all", "{name} {page} --from {book}", "{name} {page} --from {book} --scholar"],
    "use": ["{name} {thing}"],
    **{command: ["{name} scholar", "{name} alchemist"] for command in ("hire", "dismiss")},
    **{command: ["{name} Identify", "{name} Sanctuary", "{name} --weeks 4"] for command in ("learn", "aid")},
    "research": ["{name} Identify --supplies {purse}", "{name} Augury --supplies {purse}"],
    **{each: ["{name} {spell} --supplies {purse}"] for each in ("ritual", "make potion", "make talisman")},
    **{command: ["{name} {spell}"] for command in ("cast", "drop")},
}
NEWCOMERS = (
    "character add Lib --class magic-user --spells Sleep",
    "character add Wick --class magic-user --magic candle --spells Sleep",
    "character add Mal --class magic-user --magic maleficar --spells Sleep",
    "character add Prior --class cleric --faith Lutheran --purse 900",
    "character add Pike --class fighter --purse 600",
    "buy Pike library 500",
    "character add Felled --class magic-user --spells Sleep --purse 500",
    "hurt Felled 40",
)


def is_possible(game, name, command):
    """Whether the rules allow her any of the likely ways to give it."""
    sheet = game.campaign.sheet(name, name)
    names = {
        "name": [name],
        "other": ["Jost" if name != "Jost" else "Greta"],
        "purse": [sheet.purse],
        "spell": sheet.known,
        "book": [book.title for book in sheet.books],
        "page": [page.spell for book in sheet.books for page in book.pages],
        "thing": [*(book.title for book in sheet.books), *sheet.items],
        "effect": sheet.effects,
    }
    for attempt in ATTEMPTS.get(command, ["{name}"]):
        keys = [key for key in names if f"{{{key}}}" in attempt]
        for values in product(*(names[key] for key in keys)):
            line = attempt.format(**{key: f'"{value}"' for key, value in zip(keys, values, strict=True)})
            with suppress(Refusal):
                game(f"{command} {line} --as {name}", "undo")
                return True
    return False


def test_whatever_is_offered_can_be_done(serve, sample):
    sample(*NEWCOMERS, "wait 1d", "rest")
    table = serve(sample)
    acts = {name: offered(table, name) for name in sample.campaign.store.party()}
    acts = [(name, each) for name in acts for each in acts[name] if changes_campaign(command_named(each))]
    impossible = [f"{name}: {command}" for name, command in acts if not is_possible(sample, name, command)]
    assert not impossible, ", ".join(impossible)
    assert {("Greta", "dismiss"), ("Pike", "share"), ("Pike", "hire"), ("Prior", "make potion")} <= set(acts)
    for name, employs in (("Greta", True), ("Pike", False), ("Anselm", False)):
        assert ("Dismiss" in words(table.client(name).get(f"/player/{name.lower()}/goods"))) == employs


def test_a_spell_lost_for_good_or_under_study_is_not_offered(table):
    table.game(
        "character add Vesna --class magic-user --level 3 --magic maleficar --spells Light",
        "book add Picatrix --owner Vesna --spells Web,Knock,Sleep",
        "grasp Vesna Web --band failure",
        "learn Vesna Knock",
    )
    client = table.client("Vesna")
    books, study = (client.get(f"/player/vesna/{path}").text for path in ("books", "works"))
    for page in (books, study):
        assert re.findall(r'"Learn (\w+) from', page) == ["Sleep"]
    assert re.findall(r'"Cast (\w+) from', books) == ["Sleep", "Knock"]
    assert "lost for good" in books
    assert [name for name in ("Web", "Knock", "Sleep") if f"<option>{name}<" in study] == ["Sleep"]
    assert "Interrupt" not in study + table.client().get("/referee/").text


def test_a_bones_roll_that_is_owed_is_shown_by_the_spells(table):
    table.game("character add Vesna --class magic-user --level 3 --magic maleficar --spells Light", "owe Vesna 2")
    client, owed = table.client("Vesna"), "The next casting must Cast the Bones, at -2."
    assert re.search(f"{owed} 1st level Light [^.]*Casts the Bones, at -2", words(client.get("/player/vesna/")))
    for path in ("aim", "spell"):
        assert owed in words(client.get(f"/player/vesna/{path}?spell=Light"))
    table.game("cast Vesna Light")
    assert "at -2" not in words(client.get("/player/vesna/")).partition("Lately")[0]


def test_a_scroll_shows_its_worked_range_and_a_wand_keeps_its_level(table):
    table.game(
        "item add Tatters --form scroll --spell 'Magic Missile' --owner Greta",
        "item add Rod --form wand --spell 'Magic Missile' --level 9 --charges 3 --owner Greta",
    )
    worked = table.game.result("show Greta --spell 'Magic Missile'")["range"]
    page = words(table.client("Greta").get("/player/greta/"))
    assert f"scroll: Tatters range {worked}" in page
    assert re.search(r"3 charges range \S[^·]*level", page)
