"""Markdown and CSV, and what each viewer's copy may hold."""

import csv
import io
import os
import re
import subprocess
import sys
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from boline.dice.source import EVERYONE
from boline.engine.reply import SECRETS
from boline.errors import Refusal
from boline.exchange.exports import ExportChronicle, ExportSheet, bullet
from boline.plugin.fields import build
from boline.registry import COMMANDS, command_named

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = "<img src=x onerror=alert(1)> [a](javascript:x) ![[Secrets]] **b** `c` {{ d }} $e$ %%f%% https://g.example"
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=already", "a;=1+1", 'say "=1", twice']

FOR_GRETA = [
    *(f"{line} --as Greta" for line in ("export chronicle", "export sheet", "export ledger", "export spells")),
    *(f"{line} --as Greta" for line in ("print grimoire Greta", "print cards Greta", "print handout Picatrix")),
    *("print grimoire Greta", "print cards Greta", "print handout Picatrix", "print handout Sealed"),
    *("export chronicle --party", "export sheet --party", "export sheet Greta --party"),
]
FOR_THE_REFEREE = [
    *("export chronicle", "export sheet", "export ledger", "export spells", "export campaign"),
    *("print grimoire Greta --secrets", "print handout Picatrix --secrets", "print handout Sealed --secrets"),
]


def rows(reply):
    return list(csv.reader(io.StringIO(reply.text.removeprefix("\ufeff"))))


def tags(text):
    return set(re.findall(r"<(\w+)", MARKDOWN.render(text)))


def words(text):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", MARKDOWN.render(text))).split())


def reimported(game, reply, tmp_path, command):
    file = tmp_path / reply.result["filename"]
    file.write_text(reply.text, encoding="utf-8")
    return game(command.format(f"'{file}'"))


@pytest.fixture
def party(game):
    game(
        "character add Greta --class magic-user --level 3 --purse 500 --spells Sleep,Web",
        "character add Jost --class fighter --purse 20",
    )
    return game


@pytest.fixture
def twins(new_game):
    """Two campaigns in which the players have seen the same, and everything else differs."""
    plain, dark = new_game(), new_game()
    dark(
        "character add Nemesis --class magic-user --role hidden --purse 77 --spells Light",
        "spell add Doom --level 1 --description Unspeakable",
        "note 'The bishop did it.'",
    )
    for game, is_dark in ((plain, False), (dark, True)):
        game(
            "character add Greta --class magic-user --level 3 --purse 5000 --library 9000 --spells Sleep",
            f"book add Picatrix --spells Web,Knock {'--faulty Web' if is_dark else ''}",
            f"book add Sealed --lock cipher --spells {'Doom,Fly' if is_dark else 'Shield'}",
            f"item add Ring --form charm --spell {'Doom' if is_dark else 'Shield'} --unidentified --owner Greta",
            *(["curse place Picatrix --trigger handler --level 5", "book set Picatrix --note Stolen"] * is_dark),
            *(["character set Greta --note Possessed", "earn Nemesis 5"] * is_dark),
            "give Picatrix --to Greta",
            "give Sealed --to Greta",
            f"study Greta Web --from Picatrix --roll save={19 if is_dark else 2}",
            f"research Greta Light --supplies 900 --roll time={'6,6,6' if is_dark else '2,2,2'}",
            "wait 2d",
        )
    return plain, dark


def test_twins_give_the_players_the_same_bytes_and_the_referee_the_difference(twins):
    plain, dark = twins
    for line in FOR_GRETA:
        assert plain(line) == dark(line), line
        assert SECRETS not in unescape(dark(line).text), line
        assert "secrets" not in dark.result(line)["filename"], line
    for line in FOR_THE_REFEREE:
        assert plain(line).text != dark(line).text, line
        assert SECRETS in unescape(dark(line).text), line
        assert "-secrets." in dark.result(line)["filename"], line


def test_no_export_escapes_the_twins():
    tried = {" ".join(line.split()[:2]) for line in FOR_GRETA + FOR_THE_REFEREE}
    offered = {name for name in COMMANDS if name.split()[0] in ("export", "print")}
    assert offered - tried == {"export base", "export calendar", "export rules", "export table", "print screen"}


def test_a_player_is_refused_what_is_not_theirs(party):
    party("book add Picatrix --spells Web")
    for line in (
        *("export campaign", "export base", "export table bones", "print screen", "export chronicle --party"),
        *("export sheet Greta", "export ledger Greta", "print grimoire Greta", "print grimoire Jost --secrets"),
        *("export sheet --party", "print handout Picatrix --secrets"),
    ):
        assert "referee" in party.refused(f"{line} --as Jost"), line
    assert party.refused("print handout Picatrix --as Jost") == 'No book is called "Picatrix".'


def test_the_common_view_has_a_chronicle_and_no_sheet(party):
    party("note Thunder --everyone")
    text = party.campaign.do(ExportChronicle(), viewer=EVERYONE).text
    assert "Thunder" in text
    assert "Greta" not in text
    with pytest.raises(Refusal, match="own player"):
        party.campaign.do(ExportSheet(), viewer=EVERYONE)


def test_the_chronicle_runs_by_month_and_day(party):
    party("wait 30d", "note Plot", "wait 1d", "hurt Jost 1", "earn Jost 9", "undo")
    lines = party("export chronicle").text.splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        *("# Magdeburg", "## March 1632", "### 1 March 1632", "### 31 March 1632", "## April 1632", "### 1 April 1632"),
    ]
    assert "- *06:00* **Secret:** Plot" in lines
    assert "Jost takes 1 damage" in lines[-1]
    day = party("export chronicle --from 1632-03-31 --to 1632-03-31").text
    assert re.findall("^- .*", day, re.MULTILINE) == ["- *06:00* **Secret:** Plot"]
    assert "before it begins" in party.refused("export chronicle --from 1632-04-01 --to 1632-03-01")


def test_the_party_pools_what_its_players_were_told(party):
    party("character add Bishop --class cleric --role npc", "retire Jost")
    text = party("export chronicle --party").text
    assert "Greta joins" in text
    assert "Jost joins" in text
    assert "Bishop" not in text
    assert "No player knows" in party.refused("export sheet Bishop --party")


def test_sheets_are_the_partys_or_the_players_own(party):
    assert re.findall("^## (.*)", party("export sheet").text, re.MULTILINE) == ["Greta", "Jost"]
    own = party("export sheet --as Greta")
    assert own.result == {"filename": "greta-sheet.md", "media_type": "text/markdown", "secrets": False}
    assert "Purse: 500 sp" in words(own.text)
    assert "table" in tags(own.text)


def test_markdown_keeps_hostile_text_as_text(party):
    prose = f"{HOSTILE}\n# Heading\n\n    code\n---\n1. one\n> quote\n===\n| a |\n|---|\n[x]: http://y"
    party.campaign.do(build(command_named("note"), {"text": prose}))
    party(f"rename campaign --to '{HOSTILE}'", f"rename character Greta --to '{HOSTILE}'")
    party(f"character set Jost --note '{prose}'")
    for line in ("export chronicle", "export sheet"):
        reply = party(line)
        own = {"h1", "h2", "h3", "p", "blockquote", "strong", "em", "ul", "li", "br"}
        assert tags(reply.text) <= own | {"table", "thead", "tbody", "tr", "th", "td"}
        assert MARKDOWN.render(reply.text).count("<h1>") == MARKDOWN.render(reply.text).count("<blockquote>") == 1
        assert " ".join(prose.split()) in words(reply.text).replace("[referee] ", "")
        assert not re.search(r"\{\{|%%|\$|://|\[\[", reply.text)
        assert re.fullmatch(r"[a-z0-9_-]+\.md", reply.result["filename"])


@given(st.text("ab1. \n\\`*_[]()<>#+-=|~!&;:/", min_size=1).filter(str.strip))
def test_any_text_in_a_bullet_reads_as_it_was_written(text):
    assert tags(bullet(text)) <= {"ul", "li", "br"}
    assert MARKDOWN.render(bullet(text)).count("<li>") == 1
    assert words(bullet(text)) == " ".join(text.split())


def test_the_ledger_has_numbers_as_numbers_and_no_formulas(party):
    for reason in FORMULAS:
        party.campaign.do(build(command_named("pay"), {"name": "Greta", "amount": 1.5, "for": reason}))
    reply = party("export ledger --as Greta")
    header, opening, *payments = rows(reply)
    assert header == ["Date", "Time", "Character", "Amount", "Purse", "Coin", "For"]
    assert opening[:6] == ["1632-03-01", "06:00", "Greta", "500", "500", "sp"]
    assert [row[6] for row in payments] == [f"'{reason}" for reason in FORMULAS[:5]] + FORMULAS[5:]
    assert ',-1.5,498.5,"sp"' in reply.text
    assert '"a;=1+1"' in reply.text
    assert {len(row) for row in rows(party("export ledger"))} == {8}


def test_spells_are_read_back_the_same(game, new_game, tmp_path):
    for text in [*FORMULAS, "Łódź’s Lament"]:
        fields = {"spell": text, "level": 2, "description": f"{text}\n\n=B2, and; more"}
        game.campaign.do(build(command_named("spell add"), fields))
    game("spell set Sleep --range=-5 --duration 1/2", "spell set Light --description Bright --note '=Lures moths'")
    reply, other = game("export spells"), new_game()
    assert reply.text.startswith("\ufeffName,")
    assert not [cell for row in rows(reply) for cell in row if cell.startswith(tuple("=+-@"))]
    assert sum(row[-1] == "secret" for row in rows(reply)) == len(FORMULAS) + 1
    reimported(other, reply, tmp_path, "import spells {}")
    assert other("export spells").text == reply.text
    assert other.result("spell show Light")["note"] == "=Lures moths"
    other("character add Greta --class magic-user --spells Light")
    assert not re.search("moths|Referee", other("export spells --as Greta").text)


def test_a_piped_export_is_utf8_whatever_the_local_encoding(game):
    game("character add Łucja --class fighter", "earn Łucja 1")
    line = [sys.executable, "-m", "boline", "export", "ledger", "--campaign", str(game.path)]
    piped = subprocess.run(line, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert piped.stdout.decode() == game("export ledger").text


def test_the_base_game_is_its_own_template(game, new_game, tmp_path):
    reply, other = game("export base"), new_game(base="bx")
    assert reply.text.startswith("class,list,level,magic,breath,paralyze,poison,device,s1,s2,s3,s4,s5,s6,s7,s8,s9,hit")
    reimported(other, reply, tmp_path, "import base {}")
    # B/X keeps its thief, which the file does not name.
    assert sorted(row for row in rows(other("export base")) if row[0] != "thief") == sorted(rows(reply))


@pytest.mark.parametrize("name", ["bones", "insanity"])
def test_a_table_is_read_back_the_same(game, tmp_path, name):
    reimported(game, game(f"export table {name}"), tmp_path, "import table {} --name Mine")
    assert game.result("table show Mine") | {"name": ""} == game.result(f"table show {name}") | {"name": ""}
