"""One old entry is taken back, and the later ones stand."""

import pytest
from msgspec.structs import replace
from trust.chance import ACTIONS, Chance, move, seeds, set_up, state

from boline.engine.recovery import check
from boline.errors import Refusal
from boline.exchange.archive import archive_pieces, restore
from boline.storage.journal import Journal
from boline.world.characters import Character
from boline.world.money import hundredths


@pytest.fixture
def party(game):
    game(
        "character add Ada --class magic-user --level 3 --hp 10 --purse 1000 --library 9000 --spells Sleep,Light,Web",
        "character add Wick --class magic-user --level 3 --magic candle --spells Sleep,Web",
        "character add Mor --class magic-user --level 3 --magic maleficar --spells Sleep --cataclysm 5",
        "character add Jost --class fighter --hp 20",
        "item add Phial --form potion --spell Fly --charges 2 --owner Ada",
        "book add Folio --owner Ada --spells Knock,Shield",
        "stars neutral",
    )
    return game


GLOAM = ["spell add Gloam --level 1", "character set Ada --spells Gloam --prepared Gloam"]


def played(game, mistake, *later):
    """Play a mistake and what follows it, and give the command that strikes it."""
    game(mistake)
    number = game.campaign.journal.head
    for line in later:
        game(line)
    return f"strike {number}"


@pytest.mark.parametrize(
    ("mistake", "later", "name", "expected"),
    [
        ("earn Ada 2500", ["pay Ada 30", "wait 1w"], "Ada", {"purse": 970}),
        ("earn Ada 2500", ["pay Ada 3000", "earn Ada 2100"], "Ada", {"purse": 100}),
        ("pay Ada 100 --to Jost", ["earn Jost 5"], "Jost", {"purse": 5}),
        ("hurt Jost 7", ["hurt Jost 2", "wait 1d"], "Jost", {"hp": 19}),
        ("hurt Jost 7", ["heal Jost 5"], "Jost", {"hp": 20}),
        ("hurt Jost 8", ["heal Jost 20", "hurt Jost 5"], "Jost", {"hp": 15}),
        ("hurt Jost 8", ["hurt Jost 4", "heal Jost 6", "hurt Jost 5"], "Jost", {"hp": 15}),
        ("spell add Lodging --level 1", ["pay Ada 3 --for lodging"], "Ada", {"purse": 997}),
        ("character add Kit --class magic-user --magic maleficar", ["pay Ada 3"], "Ada", {"purse": 997}),
        ("buy Ada library 500", ["buy Ada library 1"], "Ada", {"purse": 999, "library": 9001}),
        ("give Phial --to Jost", ["wait 1w", "earn Jost 1"], "Ada", {"items": ["Phial"]}),
        ("use Ada Phial", ["wait 1w"], "Ada", {"items": ["Phial"]}),
        ("memorise Ada Sleep", ["wait 1t", "hurt Ada 1"], "Ada", {"prepared": []}),
        ("study Ada Knock --roll save=20", ["memorise Ada Sleep"], "Ada", {"known": ["Light", "Sleep", "Web"]}),
        ("research Ada Fly --supplies 900", ["wait 2d", "hurt Ada 1"], "Ada", {"purse": 1000, "work": None}),
        ("level-up Jost --hp 5", ["hurt Jost 1"], "Jost", {"level": 1, "hp": 19, "max_hp": 20}),
        ("cast Mor Sleep", ["cast Mor Sleep", "wait 1h"], "Mor", {"cataclysm": 4}),
        ("cast Mor Sleep", ["wait 1d --roll cataclysm=1,1,1"], "Mor", {"cataclysm": 3}),
        ("retire Jost --dead", ["wait 1w"], "Jost", {"dead": False, "retired": False}),
        ("remove character Ada", ["wait 1w"], "Ada", {"purse": 1000, "items": ["Phial"]}),
    ],
)
def test_a_mistake_is_taken_back_and_what_followed_stands(party, mistake, later, name, expected):
    strike = played(party, mistake, *later)
    before, now = state(party.campaign), party.result("show")
    assert party(strike).rolls == []
    assert {key: party.sheet(name)[key] for key in expected} == expected
    assert [party.result("show")[key] for key in ("date", "time", "inbox")] == [now["date"], now["time"], []]
    party("undo")
    assert state(party.campaign) == before


def test_a_spell_goes_back_into_its_slot(party):
    party("memorise Ada Sleep Light Web", "prepare Wick Web --roll save=20")
    strikes = [played(party, "cast Ada Sleep", "cast Ada Web"), played(party, "cast Wick Web", "wait 1h")]
    party(*strikes)
    assert [party.sheet(name)["prepared"] for name in ("Ada", "Wick")] == [["Sleep", "Light"], ["Web"]]
    party("drop Wick Web")
    assert not party.result("prepare Wick Web --roll save=20")["fleeting"]


def test_a_struck_rite_leaves_the_stars_that_it_read_and_lifts_its_lock(party):
    party("wait 1d")
    party(played(party, "prepare Wick Web --roll stars=12 --roll save=5", "prepare Wick Sleep --roll save=20"))
    assert party.result("show")["notes"] == ["The stars are good today."]
    assert (party.sheet("Wick")["magic"]["locked"], party.sheet("Wick")["prepared"]) == ([], ["Sleep"])


def test_what_fell_due_for_others_meanwhile_stands(party):
    party("research Ada Shield --supplies 90 --roll time=1,1,1", "wait 71h", "wait 50m")
    party(played(party, "prepare Wick Web --roll save=20 --roll cataclysm=4,4,4"))
    assert ("Shield" in party.sheet("Ada")["known"], party.sheet("Mor")["cataclysm"]) == (True, 12)
    assert party.sheet("Wick")["prepared"] == []
    assert "[struck] 4 March" not in party("log").text


@pytest.mark.parametrize(
    ("setting", "mistake", "bystanding", "dependent"),
    [
        ([], "earn Ada 2500", "pay Ada 10", "pay Ada 2000"),
        ([], "give Phial --to Jost", "hurt Jost 1", "use Jost Phial"),
        ([], "give Phial --to Jost", "hurt Jost 1", "give Phial --to Ada"),
        ([], "give Folio --to Wick", "note Folio is bound in calf.", "study Wick Knock"),
        ([], "memorise Ada Sleep Light", "wait 1t", "cast Ada Sleep"),
        ([], "study Ada Knock --roll save=20", "hurt Jost 1", "memorise Ada Knock"),
        ([], "character add Una --class fighter", "character add Unas --class fighter", "share Ada library --with Una"),
        ([], "spell add Gloam --level 1", "earn Ada 1", "book add Codex --spells gloam"),
        ([], "remove character Jost", "wait 1d", "character add Jost --class cleric"),
        (["give Phial --to Jost"], "give Phial --to Ada", "wait 1d", "remove character Jost"),
        (GLOAM, "cast Ada Gloam", "wait 1t", "rename spell Gloam --to Dusk"),
        (GLOAM, "rename spell Gloam --to Dusk", "wait 1t", "item add Rod --form device --spell Dusk"),
        ([], "hire Ada scholar", "wait 1d", "research Ada Fly --supplies 90"),
        ([], "research Ada Shield --supplies 90 --roll time=1,1,1", "wait 1d", "wait 1w"),
        ([], "hurt Jost 20", "wait 1t", "answer 1 dead"),
        ([], "character set Ada --level 5", "wait 1t", "level-up Ada"),
        (["character set Ada --spells Fly"], "character set Ada --level 5", "wait 1t", "memorise Ada Fly"),
        (["memorise Ada Web"], "cast Ada Web", "wait 1d", "memorise Ada Web"),
        (["prepare Wick Web --roll save=20"], "cast Wick Web", "wait 1d", "prepare Wick Web --roll save=20"),
        (["prepare Wick Web --fleeting --roll save=20"], "cast Wick Web", "wait 1t", "wait 1h"),
        (["research Ada Fly --supplies 500"], "abandon Ada", "wait 1d", "research Ada Haste --supplies 90"),
    ],
)
def test_the_refusal_names_the_entry_that_depends_on_it(party, setting, mistake, bystanding, dependent):
    party("note Begin.", *setting)
    strike = played(party, mistake, bystanding)
    party(strike, "undo", dependent)
    number = party.campaign.journal.head
    party("note End.")
    assert f"as entry {number} (`{dependent.split()[0]} " in party.refused(strike)


def test_striking_the_later_entry_first_clears_the_way(party):
    first = played(party, "give Phial --to Jost")
    party(played(party, "use Jost Phial", "wait 1d"), first)
    assert party.sheet("Ada")["holdings"][0]["charges"] == 2


def test_a_strike_can_itself_be_struck(party):
    strike = played(party, "earn Ada 50")
    again = played(party, strike, "pay Ada 1")
    assert "already struck" in party.refused(strike)
    assert "Standing again: Ada gains 50 sp" in party(again).text
    assert party.sheet("Ada")["purse"] == 1049
    party(strike)
    assert party.sheet("Ada")["purse"] == 999


@pytest.mark.parametrize(("line", "cause"), [("strike", "number"), ("strike 99", "no entry 99"), ("strike 8", "clock")])
def test_a_slip_is_refused_with_its_cause(party, line, cause):
    party("wait 1d")
    assert cause in party.refused(line)


def test_every_account_shows_it_struck_to_those_who_knew_of_it(party):
    party("memorise Ada Sleep")
    josts_story = party("log --all --as Jost")
    party(played(party, "cast Ada Sleep"), played(party, "pay Ada 30 --for wine"))
    assert "cast Ada Sleep [struck by 11]" in party("log").text
    for account in ("log --as Ada", "recap Ada", "recap --party"):
        assert "[struck] Ada casts Sleep" in party(account).text
    assert "**Struck:** Ada casts Sleep" in party("export chronicle --party").text
    assert [(row["amount"], row["struck"]) for row in party.result("ledger Ada")["rows"][1:]] == [
        (-30, True),
        (30, False),
    ]
    assert "[struck] wine" in party("export ledger --as Ada").text
    assert party("log --all --as Jost") == josts_story


def test_a_player_asks_and_the_referees_yes_strikes_it(party):
    party("memorise Ada Sleep Light --as Ada", "cast Ada Sleep --as Ada", "note Secret.", "pay Ada 5 --as Ada")
    assert "(`strike 2` asks to take it back)\n  Ada casts Sleep" in party("log --as Ada").text
    assert party("strike 2 --as Ada").text == "Ada asks to take back: Ada casts Sleep, at level 3."
    party("strike 2 --as Ada")
    assert (len(party.result("inbox")["rulings"]), party.sheet("Ada")["prepared"]) == (1, ["Light"])
    party("answer 1 yes")
    assert (party.sheet("Ada")["prepared"], party.sheet("Ada")["purse"]) == (["Sleep", "Light"], 995)
    assert "Ada pays 5 sp" in party("strike --as Ada").text


def test_a_player_cannot_ask_for_anothers_act_or_learn_the_journals_numbers(party):
    party("pay Ada 5 --to Jost --as Ada")
    assert "has 0 acts to take back" in party.refused("strike 2 --as Jost")
    party("strike 1 --as Ada", "answer 1 yes")
    assert "ntry 8" not in party("log --all --as Ada").text


def ledger_and_purses(campaign):
    with campaign.reading() as world:
        purses = {each.id: each.purse for each in world.records.all(Character)}
    sums = dict.fromkeys(purses, 0)
    for _, entry in campaign.journal.read(("purse",)):
        for event in entry.events:
            if event.kind == "purse" and event.about in sums:
                sums[event.about] += hundredths(event.facts["amount"])
    return sums, purses


@pytest.mark.parametrize("seed", seeds(6))
def test_any_strike_leaves_every_coin_accounted_for_and_the_campaign_sound(game, seed, tmp_path):
    campaign, struck, refused = set_up(game), 0, 0
    chance = Chance(campaign, f"strike {seed}")
    for cls in chance.deck([each for each in ACTIONS if each.command() != "strike"]) * 2:
        for each in chance.moves(cls, 8):
            try:
                each.on(campaign)
                break
            except Refusal:
                pass
        head, before = campaign.journal.head, state(campaign)
        number = max(1, head - chance.random.choice((0, 1, 2, 5, 10, chance.random.randrange(head))))
        moved = [event for event in campaign.journal.entry(number)[0].events if not event.fell_due]
        try:
            reply = move(f"strike {number}").on(campaign)
        except Refusal:
            refused += 1
            assert state(campaign) == before
            continue
        struck += 1
        sums, purses = ledger_and_purses(campaign)
        assert sums == purses
        assert min(purses.values(), default=0) >= 0
        paid = [event.facts["amount"] for event in (*moved, *reply.events) if event.kind == "purse"]
        assert sum(map(hundredths, paid)) == 0
        move("undo").on(campaign)
        assert state(campaign) == before
        if chance.random.random() < 0.5:
            move("redo").on(campaign)
    assert struck > 30
    assert refused > 10
    assert "is sound" in check(campaign.file.path).text
    # An import holds every state along the way to what Boline's own actions could have made.
    restore("".join(archive_pieces(campaign.file)).encode(), lambda _: tmp_path / "again.boline")


def test_a_struck_wound_says_where_it_leaves_her(party):
    assert "Jost is at 18/20 hp." in party(played(party, "hurt Jost 7", "hurt Jost 2")).text


@pytest.mark.parametrize(("since", "rested"), [("earn Ada 1", True), ("hurt Ada 1", False)])
def test_a_struck_wound_breaks_no_rest_though_another_does(party, since, rested):
    party("memorise Ada Sleep", "wait 2d --except Ada", "wait 4h")
    party(played(party, "hurt Ada 1", since, "wait 4h"))
    if rested:
        party("memorise Ada Light")
        assert party.sheet("Ada")["prepared"] == ["Sleep", "Light"]
    else:
        assert "rest" in party.refused("memorise Ada Light")


def test_a_player_is_offered_her_own_acts_and_not_what_befell_her(party):
    party("give Phial --to Jost", "hurt Ada 1", "heal Ada 1", "character set Ada --level 4")
    assert party("strike --as Ada").text == "Ada asks to take back: Ada gives Phial to Jost."
    assert "has 0 acts" in party.refused("strike --as Jost")


def test_a_house_rule_that_a_later_one_depends_on_stays(game):
    game("set maleficar.bands.spontaneous 20", "set maleficar.bands.half-cost 18", "set common.rest-hours 8")
    assert "entry 2 (`set maleficar.bands.half-cost 18`)" in game.refused("strike 1")
    game("strike 2", "strike 1")
    assert game.campaign.house_rules() == {"common.rest-hours": "8"}


def test_a_week_that_a_later_change_depends_on_stays(game):
    game('calendar change --months "Ash 30" --weekdays Oak,Elm,Yew --sunday Oak --date 812-01-01 --weekday Oak')
    game("calendar change --weekdays Oak,Elm,Fir", "calendar change --sunday Fir")
    assert "entry 3 (`calendar change --sunday Fir`)" in game.refused("strike 2")


def test_an_abandoned_work_is_not_brought_back_beside_another(party):
    party("transcribe Ada Knock --from Folio")
    strike = played(party, "abandon Ada", "ritual Ada Sleep --supplies 300")
    assert "(`ritual Ada Sleep --supplies 300`) begins another work" in party.refused(strike)


@pytest.mark.parametrize(
    ("mistake", "later"),
    [
        ("item add Key --form object", 'effect add "Key change in the choir" --for 3t'),
        ("character add Una --class fighter", 'item add "Letter to Una"'),
        ("study Ada Knock --roll save=20", 'effect add "Knock at the door" --on Ada'),
    ],
)
def test_a_word_in_a_later_entry_is_not_a_use_of_the_thing(party, mistake, later):
    assert "is struck" in party(played(party, mistake, later)).text


@pytest.mark.parametrize(
    ("mistake", "later"),
    [
        ("study Ada Knock --roll save=20", "memorise Ada Knock"),
        ("character add Una --class fighter", "effect add Fever --on Una"),
    ],
)
def test_a_later_entry_from_an_older_format_is_judged_by_its_events_and_records(party, monkeypatch, mistake, later):
    append = Journal.append
    monkeypatch.setattr(Journal, "append", lambda self, entry, bodies: append(self, replace(entry, named=[]), bodies))
    strike = played(party, mistake, later)
    assert f"as entry {party.campaign.journal.head} (`{later}`) makes use of" in party.refused(strike)
