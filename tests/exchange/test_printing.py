"""The printed pages: what they say, and how a browser lays them out."""

import os
import re
import subprocess
from html import unescape

import pytest
from web.harness import QUIET, browser_path

from boline.exchange.printing import PrintedSpell, lay_out_cards
from boline.systems.maleficar.pages import MOST_BONES_LETTERS, MOST_BONES_ROWS
from boline.world.spells import rulebook

HOSTILE = '</style></title><script>alert("x")</script><img src=//x.example>{{ 7 * 7 }}'
PROSE = "The caster breathes upon cold glass, and writes in the mist the name of one who is far away. "


def words(reply):
    body = reply.text.partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def replace_bones(game, tmp_path, results):
    file = tmp_path / "bones.txt"
    file.write_text("\n".join(f"{number}. {text}" for number, text in enumerate(results, 1)))
    game(f"import table '{file}' --name Mine --replace bones")


@pytest.fixture
def vesna(game):
    game(
        "character add Vesna --class magic-user --magic maleficar --level 3 --spells Sleep",
        "learn Vesna Knock",
        "wait 4w --roll own=2,4,5 --roll opposing=4,5,6 --roll component=20 --roll ritual=18",
        "spell set Knock --range Touch --description 'Every lock is sorry.'",
    )
    return game


@pytest.mark.parametrize("thing", ["cards", "grimoire"])
def test_a_spell_is_printed_with_its_casters_demands(vesna, thing):
    text, held = words(vesna(f"print {thing} Vesna")), vesna.result("show Vesna --spell Knock")
    for expected in ("Range Touch", "Every lock is sorry.", "Cost 4 Cataclysm", "Casting needs the spellbook"):
        assert expected in text
    assert f"Component {held['components'][0]['text']}" in text
    assert f"Ritual {held['rituals'][0]['text']}" in text
    assert "`" not in text


def test_cards_can_be_chosen_and_doubled(vesna):
    assert re.findall(r'pt">(\w+)</h3>', vesna("print cards Vesna --spells Sleep,Sleep").text) == ["Sleep", "Sleep"]


def test_there_is_nothing_to_print_for_a_fighter(game):
    game("character add Jost --class fighter")
    assert "no grimoire" in game.refused("print grimoire Jost")
    assert "--spells" in game.refused("print cards Jost")


def test_a_handout_shows_what_has_come_to_light(vesna):
    vesna("book add Picatrix --spells Fly,Web --faulty Fly,Web --lock cipher --owner Vesna --lineage 'From Toledo.'")
    closed = words(vesna("print handout Picatrix"))
    assert "From Toledo." in closed
    assert "Fly" not in closed
    vesna("book open Picatrix", "book set Picatrix --expose Fly")
    assert words(vesna("print handout Picatrix")).count("faulty") == 1
    assert words(vesna("print handout Picatrix --secrets")).count("faulty") == 2


def test_every_page_stands_alone_and_keeps_text_as_text(game):
    game(
        f"rename campaign --to '{HOSTILE}'",
        f"spell add '{HOSTILE}' --level 1 --description '{HOSTILE}'",
        f"character add '{HOSTILE}' --class magic-user --spells '{HOSTILE}' --note '{HOSTILE}'",
        f"book add '{HOSTILE}' --owner '{HOSTILE}' --spells '{HOSTILE}' --lineage '{HOSTILE}' --language '{HOSTILE}'",
    )
    for line in (f"grimoire '{HOSTILE}' --secrets", f"cards '{HOSTILE}'", f"handout '{HOSTILE}'", "screen"):
        reply = game(f"print {line}")
        assert HOSTILE in words(reply)
        assert not re.search("<script|<img|<link|href=|@import", reply.text)
        assert reply.text.count("</style>") == reply.text.count("</title>") == 1
        assert set(re.findall(r"url\((.{22})", reply.text)) == {"data:font/woff2;base64"}
        assert re.fullmatch(r"[a-z0-9_-]+\.html", reply.result["filename"])


def test_the_screen_has_the_rules_figures(game):
    text = words(game("print screen"))
    for expected in (
        *("From scratch 3d6 days 30 1,000 resumes", "Copying 1d10 hours", "A natural 1 loses 5d20 × 100 sp"),
        *("A learnt page, in hand +4", "A magical foe, 100 ft per SL −3", "INT 18 or more +2", "beyond 3 +1"),
        *("+13 and up", "0 to +6 needs", "−7 to −9", "−13 and down", "11 to 13, insanity", "8 to 10 fails"),
    ):
        assert expected in text
    assert "all is as published" in text


@pytest.mark.parametrize(
    ("switch", "before", "after"),
    [
        ("libellus.facility required", "doubles the time", "forbids the work"),
        ("libellus.laboratory-wear 10", "1d20 × 100 sp", "1d20 × 10 sp"),
        ("libellus.scholar-help '1d4 days'", "saves 1d4 weeks", "saves 1d4 days"),
        ("candle.stars off", "Good stars +2", "per SL +1 INT 15"),
        ("candle.max-candles 7", "Each candle +1", "Each candle, up to 7 +1"),
        ("maleficar.tie void", "0 to +6", "+1 to +6"),
    ],
)
def test_the_screen_follows_the_switches(game, switch, before, after):
    usual, changed = words(game("print screen")), words(game(f"set {switch}", "print screen"))
    assert (before in usual, after in usual, before in changed, after in changed) == (True, False, False, True)


def test_a_long_table_of_bones_is_left_off_the_screen(game, tmp_path):
    replace_bones(game, tmp_path, ["The candle gutters"] * 20)
    assert "too long for this page" in words(game("print screen"))


@pytest.mark.parametrize("description", [PROSE * 40, "W" * 900, "a\n" * 60, "火球" * 300])
def test_a_long_description_runs_on_and_loses_nothing(description):
    dealt = lay_out_cards(PrintedSpell(name="Mist", level=1, lists="", terms=[], paragraphs=description.split("\n")))
    assert len(dealt) > 1
    assert "".join(line.text for face in dealt for line in face.lines).replace(" ", "") == "".join(description.split())


@pytest.fixture
def pdf_pages(tmp_path):
    """Prints a reply, and gives each page's size in millimetres."""
    chromium = browser_path("chromium")

    def pages(reply):
        page, pdf = tmp_path / "page.html", tmp_path / "page.pdf"
        page.write_text(reply.text, encoding="utf-8")
        quiet = [*QUIET, "--no-first-run", "--use-mock-keychain"]  # macOS would ask for the real keychain
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        files = [f"--user-data-dir={tmp_path / 'profile'}", f"--print-to-pdf={pdf}", page.as_uri()]
        subprocess.run([chromium, "--headless", *quiet, *as_root, *files], check=True, capture_output=True, timeout=120)
        boxes = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf.read_bytes())
        return [tuple(round(float(points) * 25.4 / 72) for points in box) for box in boxes]

    return pages


@pytest.mark.parametrize(("paper", "size"), [("a4", (297, 210)), ("letter", (279, 216))])
def test_the_fullest_screen_is_one_page(game, tmp_path, pdf_pages, paper, size):
    for switch in (
        "libellus.lay-rituals",
        "candle.safe-allotment",
        "candle.book-is-device",
        "maleficar.parallel-study",
    ):
        game(f"set {switch} on")
    game("set candle.backlash.table insanity")
    game(*(f"set 'candle.trappings.{number} Wormwood Among Men and Mandrake' {number}" for number in range(3, 10)))
    game(f"rename campaign --to '{PROSE * 2}'")
    replace_bones(game, tmp_path, [("Wormwood Among Men " * 9)[:MOST_BONES_LETTERS]] * MOST_BONES_ROWS)
    assert pdf_pages(game(f"print screen --paper {paper}")) == [size]


def test_sixty_spells_keep_to_their_cards_and_their_booklet(game, pdf_pages):
    spells = [name for name in rulebook("lotfp") if "," not in name and "'" not in name][-59:]
    for number, spell in enumerate(spells):
        game(f"spell set '{spell}' --range Touch --description '{PROSE * (number % 15)}'")
    game(f"spell add '{PROSE.replace(',', '') * 2}' --level 1 --description '{PROSE.upper() * 9}'")
    game(f"character add Greta --class magic-user --spells '{','.join(spells)},{PROSE.replace(',', '') * 2}'")
    cards = game("print cards Greta --paper letter")
    assert pdf_pages(cards) == [(216, 279)] * cards.text.count('class="sheet"')
    assert set(pdf_pages(game("print grimoire Greta"))) == {(148, 210)}


def card_names(reply):
    return re.findall(r'pt">([^<]+)</h3>', reply.text)


def test_a_spell_list_is_printed_with_no_character(vesna):
    vesna("spell add 'Moth Light' --level 2 --list cleric --note 'A trap.'")
    deck = vesna("print cards --list cleric --level 2")
    assert "Moth Light" in card_names(deck)
    assert set(re.findall(r'"level">(\d)<', deck.text)) == {"2"}
    assert "A trap." not in deck.text
    for name in ("", "Vesna"):
        assert card_names(vesna(f"print cards {name} --spells 'Moth Light,Sleep'")) == ["Moth Light", "Sleep"]
        assert "No spell is called" in vesna.refused(f"print cards {name} --spells 'Moth Light' --as Vesna")
        assert "Moth Light" not in card_names(vesna(f"print cards {name} --list cleric --as Vesna"))
    assert "--spells or --list" in vesna.refused("print cards")
