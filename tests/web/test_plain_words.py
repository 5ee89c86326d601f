"""No page, form or notice of any role shows the terminal."""

import re
from base64 import b64encode
from html.parser import HTMLParser
from itertools import product
from urllib.parse import parse_qs, urlsplit

import pytest
from web.harness import words

from boline.cli.grammar import parse
from boline.cli.script import split_words
from boline.plugin.fields import fields_of, given_fields
from boline.registry import COMMANDS, command_named
from boline.web.pages.forms import SHOWN_BY_A_PAGE

TERMINAL = re.compile(
    r"`|(?<![\w-])--[a-z]|\d{4}-\d\d-\d\d|\b(?:True|False|true|false)\b(?! \w)"
    r"|\b(?:UNSET|nan|inf|codec)\b|(?<![.:] )(?<!^)\bNone\b"
    r"|[\[(]'|[{}]|\b\w+\(\w+=|\b[a-z]+_[a-z]+\b|\[(?:referee|ruling|struck)|\b(?:NAMES?|SPELLS?|THING|TITLE|AMOUNT)\b"
    r"|(?<![\d.,])(?<! x )1 (?:days|hours|weeks|turns|rounds)\b|[+−]\d[\d,]*\.\d(?![\d%])",
    re.MULTILINE,
)
SAID = ("title", "aria-label", "placeholder", "label", "alt")
BLOCKS = ("p", "li", "td", "th", "h1", "h2", "h3", "div", "option", "dd", "dt", "small", "label", "button")
EVENING = (
    "character set Greta --int 15 --gear athame",
    "earn Greta 350.5 --for dice",
    "wait --until 1632-03-20",
    "pay Jost 5 --force",
    "strike 1 --as Jost",
    "hurt Jost 40",
    "owe Vesna 2",
    "set candle.modifiers.book 3",
    "item add Tatters --form scroll --spell Sleep,Web --owner Greta",
    "prepare Crispin Web --book --fellows Greta --as Crispin",
    "earn Anselm 1",
    "undo",
)


class Reading(HTMLParser):
    """What a person reads or hears on a page, and where it leads."""

    def __init__(self, page):
        super().__init__()
        self.text, self.links = "", []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.text += "\n" * (tag in BLOCKS) + "".join(f"\n{given[name]}\n" for name in SAID if given.get(name))
        self.links += [given["href"]] if tag == "a" else []

    def handle_data(self, data):
        self.text += data.replace("\n", " ")


def slips(text):
    text = re.sub(r"boline \w+( --\w+)?", "", text)  # what can be done only in a terminal
    text = "\n".join(map(str.strip, text.split("\n")))
    return {text[max(0, found.start() - 30) : found.end() + 30] for found in TERMINAL.finditer(text)}


@pytest.fixture
def evening(serve, sample):
    sample(*EVENING)
    return serve(sample)


@pytest.mark.parametrize(
    "text",
    [
        *("Interrupt: Greta, false, Fly", "Undone: character set Greta --int 15", "`new` needs NAME", "+350.5"),
        *("'utf-8' codec can't decode", "1632-03-01", "0 of 1 days", "held by None", "('Sleep',)", "max_hp"),
    ],
)
def test_the_search_knows_the_terminal_when_it_sees_it(text):
    assert slips(text)


def test_no_page_or_form_of_any_role(evening):
    client, found, seen = evening.client(), {}, {}
    waiting = ["/referee/", "/projector/", "/referee/set-up", "/referee/effects", "/player/greta/take-back"]
    for name in COMMANDS:
        roles = ["/referee", "/player/vesna"][: 1 + command_named(name).players]
        waiting += [f"{role}/form/{name.replace(' ', '/')}" for role in roles]
    while waiting:
        address = urlsplit(waiting.pop())
        shape = address.path, tuple(parse_qs(address.query))
        # Each kind of address is tried with a few of its values: every character's sheet, but not every spell's card.
        tried = seen.setdefault(shape, set())
        elsewhere = address.netloc or not address.path or "/download/" in address.path
        if elsewhere or address.query in tried or len(tried) >= (5 if address.path.endswith("character") else 1):
            continue
        tried.add(address.query)
        response = client.get(address.geturl(), follow_redirects=True)
        assert response.status_code in (200, 422), address.geturl()
        if "attachment" in response.headers.get("content-disposition", ""):
            continue
        page = Reading(response.text)
        waiting += page.links
        found |= dict.fromkeys(slips(page.text), address.geturl())
    assert not found, "\n".join(f"{where}: {slip!r}" for slip, where in found.items())
    assert {"/player/crispin/rite", "/rules/libellus", "/compare/", "/referee/undo"} <= {path for path, _ in seen}


def test_no_notice_refusal_or_odds(evening):
    """Each command's own example, with nothing filled in, and taken back again, from the referee and from a player."""
    client, found, answered = evening.client(), {}, []

    def send(role, command, fields):
        reply = client.post(f"{role}/do/{command.replace(' ', '/')}", json={"fields": fields, "agreed": ""}).json()
        found.update(dict.fromkeys(slips("".join(each["text"] for each in reply["phrases"])), command))
        answered.append(reply["ok"])
        return reply

    for name in COMMANDS:
        if name.startswith(("import", "export", "print")) or name in ("undo", "redo", *SHOWN_BY_A_PAGE):
            continue
        fields = given_fields(parse(split_words(command_named(name).example)).command)
        for role in ["/referee", "/player/greta"][: 1 + command_named(name).players]:
            head = evening.game.campaign.journal.head
            send(role, name, {})
            odds = client.get(f"{role}/odds/{name.replace(' ', '/')}", params=fields)
            found |= dict.fromkeys(slips(Reading(odds.text).text), f"the odds of {name}")
            send(role, name, fields)
            for _ in range(evening.game.campaign.journal.head - head):
                assert send("/referee", "undo", {})["ok"]
    assert send("/referee", "undo", {"steps": 30})["unconfirmed"]
    assert not found, "\n".join(f"{where}: {slip!r}" for slip, where in found.items())
    assert min(answered.count(True), answered.count(False)) > 50


FILES = {
    "import spells": "name,level,list,colour\nMire Light,1,magic-user,red\nSlep,1,magic-user,\nMoss,,,\n",
    "import table": "d6;Omen\n1-2;Frogs\n3-4;Hail\n6;Bells\n",
    "import character": '{"name": "Hilde", "class": "magic-user", "level": 2, "spells": ["Slep", "Moss"], "luck": 3}',
    "import party": "name,class,level,spells\nHilde,magic-user,2,Slep\nGreta,cleric,1,\nOtto,bard,1,\n",
    "import calendar": 'date = "7-01-02"\nmonths = [{ name = "Dawn", days = 9 }]',
}


def test_no_notice_of_an_import_an_export_or_a_print(evening):
    """Each import meets every file, its own and the others', as if the wrong one had been chosen."""
    evening.game.campaign.do(command_named("import table")(b"Weather\n1 Rain\n2 Sun"))
    client, found, done = evening.client(), {}, set()
    files = [*(text.encode() for text in FILES.values()), b"", b"\xff\xfe\x00\x81\x00", b"PK\x03\x04 torn"]
    for name in (each for each in COMMANDS if each.startswith(("export", "print"))):
        example = given_fields(parse(split_words(command_named(name).example)).command)
        wrong = {key: "Nobody" for key, value in example.items() if isinstance(value, str)}
        for role, fields in product(("/referee", "/player/vesna"), (example, {}, wrong)):
            reply = client.get(f"{role}/download/{name.replace(' ', '/')}", params=fields)
            if reply.is_error or name.startswith("print"):
                page = re.sub(r"(?s)<style.*?</style>", "", reply.text)
                found |= dict.fromkeys(slips(Reading(page).text), name)
            if not reply.is_error:
                done.add(name)
                files += [reply.content] * (name.startswith("export") and reply.content not in files)
    for name in (each for each in COMMANDS if each.startswith("import")):
        for file, preview in product(files, (True, False)):
            given = {"file": b64encode(file).decode(), "filename": "Chosen", "preview": preview}
            given |= {} if preview else {"near": "new"}
            fields = {field.key: given[field.key] for field in fields_of(command_named(name)) if field.key in given}
            reply = client.post(f"/referee/do/{name.replace(' ', '/')}", json={"fields": fields}).json()
            said = "".join(each["text"] for each in reply["phrases"])
            # What it quotes of a file, or says of its braces, is not the terminal's.
            for line in reply.get("result", {}).get("contents", ()):
                said = said.replace(line, "")
            found |= dict.fromkeys(slips(re.sub(r'"[^"\n]*"|{braces}', "", said)), name)
            if reply["ok"] and not fields.get("preview"):
                done.add(name)
                evening.game("undo")
    assert not found, "\n".join(f"{where}: {slip!r}" for slip, where in found.items())
    assert done == {name for name in COMMANDS if name.startswith(("import", "export", "print"))}


def test_the_ledger_spells_out_its_dates_and_keeps_its_hundredths(table):
    table.game("earn Greta 350.5")
    for path in ("/referee/ledger", "/player/greta/goods"):
        assert re.search(r"1 March 1632.* \+350\.50 850\.50", words(table.client().get(path)))


def test_dates_are_worded_by_the_campaigns_own_calendar(table):
    table.game(
        "calendar change --months 'Thaw 30, Lantern Night 1 festival, Seed 28' --date 0812-01-30",
        "earn Greta 5",
        "note Bells --everyone",
        "wait --until 0812-03-02",
    )
    for path in ("/referee/ledger", "/referee/journal", "/player/greta/goods", "/player/greta/story", "/projector/"):
        page = words(table.client().get(path))
        assert "30 Thaw 812" in page, path
        assert not re.search(r"January|\d{4}-\d\d-\d\d", page), path
    assert "Wait until 2 Seed 812" in words(table.client().get("/referee/journal"))


def test_a_rule_of_dice_says_what_it_takes(table):
    page = words(table.client().get("/referee/rules"))
    assert re.search(r"libellus\.works\.scratch\.dice \(dice that give from -200 to 200", page)
    assert "maleficar.own-dice (plain dice of one kind, up to 5d6" in page


def test_the_comparison_labels_its_axis_and_says_which_rules_matter(table):
    table.game("set candle.modifiers.book 5")
    page = table.client().get("/compare/?common.torch-turns=9")
    moving, _, idle = words(page).partition("change these numbers")[2].partition("make no difference here")
    assert re.search(r": 5 , and not \d", moving)
    assert "torch" not in moving.lower()
    assert re.match(r"[^:]*torch[^:]*: 9 , and not 6", idle.lower())
    assert page.text.count("Caster’s level</text>") == page.text.count('class="graph"') > 0
    assert "Every rule is as published" in words(table.stranger().get("/compare/"))
