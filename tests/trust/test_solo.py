"""Solo play: a lone player runs the clock, the purse and Undo, and still learns no secret."""

import pytest
from trust.browsing import web
from trust.chance import move
from trust.twins import answer, require_same

from boline.engine.permission import SOLO
from boline.plugin.fields import fields_of
from boline.registry import command_named

ODO = "character add Odo --class magic-user --level 3 --hp 9 --purse 600 --library 2000 --spells Sleep"
OPENED = {
    "wait": "wait 1d",
    "rest": "rest",
    "earn": "earn Odo 100",
    "hurt": "hurt Odo 3",
    "heal": "heal Odo 1",
    "level-up": "level-up Odo --hp 2",
    "character set": "character set Odo --int 15 --spells Light",
    "book add": "book add Codex --spells Knock",
    "item add": "item add Phial --form potion --spell Fly",
    "spell add": 'spell add "Moth Light" --level 1',
    "book buy": "book buy Odo --price 5",
    "morning": "morning Odo --rest",
    "undo": "undo",
    "redo": "redo",
}


@pytest.fixture
def alone(game):
    game(ODO, "character add Jost --class fighter", "memorise Odo Sleep", "cast Odo Sleep", "set common.solo on")
    return game


def test_solo_play_opens_these_commands_and_only_while_it_is_on(alone):
    assert OPENED.keys() == SOLO.keys()
    alone(*(f"{line} --as Odo" for line in OPENED.values()))
    sheet = alone.result("show Odo --as Odo")
    assert (sheet["level"], sheet["purse"], sheet["items"], sheet["prepared"]) == (4, 695, ["Phial"], ["Sleep"])
    assert "Codex" in [book["title"] for book in sheet["books"]]
    alone('research Odo "Moth Light" --supplies 100 --as Odo', "set common.solo off")
    assert all("referee" in alone.refused(f"{line} --as Odo") for line in OPENED.values())


def test_a_new_option_is_not_opened_to_a_lone_player_by_accident():
    """If this fails, either withhold the option in `SOLO`, or decide that it tells no secret and list it here."""
    opened = {
        "rest": "except",
        "morning": "names rest",
        "earn": "name amount for",
        "hurt": "name points",
        "heal": "name points",
        "level-up": "name spell_level hp",
        "book buy": "name title price",
        "undo": "steps",
        "redo": "steps",
        "wait": "span until except",
        "character set": (
            "name highest_level level int wis hp max_hp purse spells gear faith languages library "
            "laboratory supplies encumbrance conditions prepared pool cataclysm magic_save breath_save "
            "slots"
        ),
        "book add": "title owner spells language copies lineage learnt",
        "item add": "item form spell charges level owner",
        "spell add": "spell level list range duration description ritual",
    }
    for name, withheld in SOLO.items():
        assert {field.key for field in fields_of(command_named(name))} == {*withheld, *opened[name].split()}


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("earn Jost 5", "Jost's own player"),
        ("hurt Jost 5", "Jost's own player"),
        ("hurt Odo,Jost 5", "Jost's own player"),
        ("heal party 5", "Jost's own player"),
        ("rest --except Jost", "Jost's own player"),
        ("wait --until Jost", "Jost's own player"),
        ("book add Codex --owner Jost", "Jost's own player"),
        ("book add Codex --spells Web --faulty Web", "for the referee"),
        ("book add Codex --spells Web --copies 1 --roll fault=50", "secret"),
        ("character set Odo --role hidden", "for the referee"),
        ("wait 1d --reroll", "for the referee"),
        ("wait 1d --force", "for the referee"),
        ("set common.solo off", "for the referee"),
        ("inbox", "for the referee"),
        ("strike", "use `undo`"),
        ("spell propose Odo Glow --level 1", "use `spell add`"),
    ],
)
def test_the_rest_stays_the_referees(alone, line, says):
    assert says in alone.refused(f"{line} --as Odo")


def test_nothing_waits_for_approval(alone):
    alone("set common.unasked-hours 0", "book add Codex --owner Odo --spells Knock,Web", "wait 1d")
    assert alone.result("memorise Odo Sleep --as Odo")["minutes"] == 60
    assert alone.result("sell Odo Codex --for 40 --as Odo")["purse"] == 640
    for spell in ("Shield", "Light"):
        assert alone.result(f"order research Odo {spell} --supplies 100 --as Odo")["state"] == "approved"
    alone("orders move Odo 2 --to 1 --as Odo")
    assert [order["state"] for order in alone.result("orders Odo")["orders"]] == ["approved"] * 2
    assert alone.result("show")["inbox"] == []


def test_a_lone_player_undoes_only_that_players_own_actions(alone):
    alone("book add Codex --spells Web --faulty Web", "earn Odo 1 --as Odo", "earn Odo 2 --as Odo")
    assert "can undo 2 actions here, not 3" in alone.refused("undo 3 --as Odo")
    assert alone.result("undo 2 --as Odo")["commands"] == ["earn Odo 2", "earn Odo 1"]
    assert alone.refused("undo --as Odo") == "There is nothing to undo."
    alone("undo")
    assert alone.refused("redo --as Odo") == "There is nothing to redo."


def test_the_log_does_not_tell_a_lone_player_to_ask_for_a_strike(alone):
    assert "strike" not in alone("log --as Odo").text
    assert "`strike 1` asks to take it back" in alone("set common.solo off", "log --as Odo").text


NPC = "character add Mordred --class magic-user --level 5 --role hidden --purse 9000 --library 5000 --spells Shield"
RESEARCH = "research Odo Shield --supplies 540 --roll time="
TWINS = {
    "how long the research takes": (
        [RESEARCH + "3,3,3"],
        [RESEARCH + "6,6,6"],
        ["wait 2d", "rest", "wait --until dawn", "wait 1w --except Odo --reroll", "undo 2", "redo", "undo 9"],
    ),
    "what a hidden NPC is doing": (
        [NPC, "research Mordred Web --supplies 900 --roll time=1,1,1", "order research Mordred Light", "note Hm."],
        ["note Hm."],
        [
            *("wait --until next", "wait --until anyone", "wait --until Mordred", "hurt Mordred 1", "undo"),
            *("order buy Odo library 5", "wait --until next", "wait 8w", "undo", "redo", "earn Odo 1", "rest"),
            *("rest", "undo 4"),
        ],
    ),
    "a secret timer": (
        [RESEARCH + "2,2,2", "effect add Doom --for 2d"],
        [RESEARCH + "2,2,2", "note Hm."],
        ["wait --until next", "undo", "undo"],
    ),
    "a hidden book of the same name": (
        ["book add Codex --spells Web"],
        ["note Hm."],
        ["book add Codex --spells Knock", "item add Codex", "undo"],
    ),
    "a curse, and the referee's note": (
        ["item add Ring", "curse place Ring --trigger handler", "give Ring --to Odo", "character set Odo --note Doom"],
        ["item add Ring", "give Ring --to Odo", "note Hm."],
        ["wait --until next", "hurt Odo 9", "heal Odo 9", "character set Odo --wis 9", "wait 4w", "undo 9", "undo 4"],
    ),
    "whether a book that the player adds is faulty": (
        ["set libellus.copy-fault 100"],
        ["set libellus.copy-fault 0"],
        ["book add Codex --spells Knock,Web --copies 2", "book show Codex", "log --last 1", "undo", "redo"],
    ),
}


@pytest.mark.parametrize("secret", TWINS)
def test_twins_look_the_same_to_a_lone_player(new_game, secret):
    *scripts, lines = TWINS[secret]
    pair = [new_game(), new_game()]
    for game, script in zip(pair, scripts, strict=True):
        game(ODO, "set common.solo on", *script)
    for line in lines:
        act = move(f"{line} --as Odo")
        for options in ({"agreed": ""}, {}) if line in ("undo 4", "wait 8w") else ({},):
            replies = [answer(lambda: act.on(game.campaign, **options)) for game in pair]  # noqa: B023
            require_same(*replies, line)
            if replies[0].startswith(b"{"):
                break
    if "faulty" in secret:
        assert [game.result("book show Codex")["pages"][0]["faulty"] for game in pair] == [True, False]
        for game in pair:
            game("set libellus.copy-fault 50")
    one, other = (web(game.campaign, "Odo", []) for game in pair)
    for address in one:
        if "faulty" not in secret or address.endswith(("/books", "/goods")):
            require_same(one[address], other[address], address)
