"""Resolving a season: its dice, its warnings and its accounts."""

import shutil

import pytest
from msgspec import json
from storage.keepsake import FIXTURES

from boline import Campaign, FacesWanted, verbs
from boline.engine.campaign import Unconfirmed
from boline.exchange.archive import archive_pieces, restore
from boline.world.characters import Character

PARTY = """character add Greta --class magic-user --level 5 --hp 90 --purse 90000 --laboratory 3000 --spells Sleep
character add Vesna --class magic-user --level 3 --magic maleficar --purse 900 --spells Sleep
character add Ada --class magic-user --level 3 --hp 90 --purse 90000 --library 9000 --laboratory 9000 --spells Sleep
character add Crispin --class magic-user --level 3 --hp 90 --magic candle --spells Sleep"""
ORDERS = """order research Greta Shield
order make potion Greta Sleep --times 2
order learn Vesna Web
order learn Vesna Knock
order research Ada Shield
order make potion Ada Sleep --times 2"""


@pytest.fixture
def season(new_game):
    """A campaign that rolls as a real one does, with orders queued."""
    game = new_game(seed=None)
    game(*PARTY.splitlines(), *ORDERS.splitlines())
    return game


def dice(reply, *names):
    return [(roll.name, roll.faces) for roll in reply.rolls if not names or roll.whose in names]


def test_a_correction_leaves_the_dice_of_the_other_characters_alone(season):
    first = season("wait 6mo")
    season("undo", "character set Greta --library 4000", "book add Tome --spells Fly", "order hire Greta scholar")
    season("orders move Greta 3 --to 1", "rename character Ada --to Adelheid")
    again = season("wait 6mo")
    assert len(dice(first, "Ada", "Vesna")) > 12
    assert dice(again, "Adelheid", "Vesna") == dice(first, "Ada", "Vesna")


def test_a_wait_in_parts_has_the_dice_of_the_whole(season):
    whole = dice(season("wait 90d"), "Greta", "Ada")
    season("undo")
    assert [roll for _ in range(9) for roll in dice(season("wait 10d"), "Greta", "Ada")] == whole


def test_the_stars_of_a_day_do_not_depend_on_whose_rite_comes_first(season):
    season("character add Bo --class magic-user --magic candle --hp 90 --spells Sleep")

    def stars(name):
        rolled = []
        for _ in range(8):
            rolled += [
                roll.faces for roll in season(f"order prepare {name} Sleep", "wait 1d").rolls if roll.name == "stars"
            ]
        season("undo 16")
        return rolled

    first = stars("Crispin")
    assert len(first) == 8
    assert len(set(first)) > 1
    assert stars("Bo") == first


def test_a_reroll_gives_new_dice_which_then_stand(season):
    first = dice(season("wait 6mo"))
    second = dice(season("undo", "wait 6mo --reroll"))
    assert second != first
    assert dice(season("undo", "wait 6mo")) == second
    assert dice(season("undo", "wait 6mo --reroll")) not in (first, second)
    season.refused("wait 200y --reroll")


def test_typed_dice_win_and_leave_the_rest_alone(season):
    first = season("wait 6mo")
    again = season("undo", "wait 6mo --roll Greta.time=1,1,1")
    assert dice(again, "Greta")[0] == ("time", (1, 1, 1))
    assert dice(again, "Ada", "Vesna") == dice(first, "Ada", "Vesna")


@pytest.mark.parametrize("reroll", [False, True])
def test_rolls_that_the_referee_leaves_to_boline_come_from_the_campaigns_seed(season, reroll):
    answers, reply = [], None
    while reply is None:
        try:
            reply = season.campaign.do(verbs.Wait("1mo", reroll=reroll), ask=True, seed="replay", answers=answers)
        except FacesWanted:
            answers.append([])
    assert dice(season("undo", "wait 1mo")) == dice(reply)


def test_every_campaign_has_its_own_seed_which_nothing_gives_out(season, new_game, tmp_path):
    said = json.encode([season(line) for line in ("wait 3mo --reroll", "log --all", "show")]).decode()
    with season.campaign.reading():
        archive = "".join(archive_pieces(season.campaign.file))
    assert season.campaign.file.seed not in said + archive
    old = [shutil.copy(FIXTURES / f"format-{n}.boline", tmp_path / f"{n}-{c}.boline") for n in (1, 2) for c in "ab"]
    imported = restore(archive.encode(), lambda _: tmp_path / "imported.boline").path
    seeds = set()
    for path in (season.path, new_game(seed=None).path, imported, *old):
        with Campaign(path) as campaign:
            seeds.add(campaign.file.seed)
    assert len(seeds) == 7
    assert min(map(len, seeds)) >= 32


def warning(game, **wait):
    with pytest.raises(Unconfirmed) as raised:
        game.campaign.do(verbs.Wait(**wait), agreed="")
    return str(raised.value).splitlines()[1:]


def standstills(reply):
    return [event.text for event in reply.events if event.kind == "standstill"]


def test_a_long_wait_names_what_stands_still_before_and_after(game):
    game(*PARTY.splitlines(), "research Greta Knock --supplies 1100", "order learn Vesna Web --as Vesna")
    game("depart Greta", "wait 1d", "return Greta")
    idle = [
        "Greta's research into Knock stands interrupted.",
        "Some of Vesna's orders await the referee's approval.",
    ]
    assert warning(game, span="3mo") == idle
    assert game.campaign.do(verbs.Wait("23h"), agreed="").text.startswith("Time passes")
    assert standstills(game("wait 3mo")) == idle
    assert idle[0] in game("log --as Greta").text
    assert idle[0] not in game("log --as Vesna").text


def test_a_day_on_the_road_is_not_questioned_but_a_week_is(game):
    game(*PARTY.splitlines(), "research Greta Knock --supplies 1100", "depart Greta")
    assert standstills(game.campaign.do(verbs.Wait("6d"), agreed="")) == []
    assert "Greta is away from home" in warning(game, span="1w")[0]


def test_waiting_for_what_comes_next_is_questioned_only_if_that_is_far_off(game):
    game(*PARTY.splitlines(), "research Greta Knock --supplies 1100", "interrupt Greta", "learn Vesna Web")
    game("effect add Torch --for 6t")
    assert game.campaign.do(verbs.Wait(until="next"), agreed="").result["minutes"] == 60
    assert "stands interrupted" in warning(game, until="next")[0]


@pytest.mark.parametrize(
    "lines",
    [
        ("order research Greta Knock", "wait 1d", "depart Greta", "return Greta"),
        ("research Greta Knock --supplies 90", "interrupt Greta", "order resume Greta"),
        ("research Greta Knock --supplies 30", "wait 2d", "order research Greta Web"),
    ],
)
def test_work_that_the_orders_take_up_again_is_not_questioned(game, lines):
    game(*PARTY.splitlines(), *lines)
    assert standstills(game.campaign.do(verbs.Wait("1y"), agreed="")) == []
    assert "Knock" in game.sheet("Greta")["known"]


def test_work_that_runs_out_during_the_wait_is_named_at_its_end(game):
    game(*PARTY.splitlines(), "research Greta Knock --supplies 30")
    assert standstills(game("wait 1mo")) == ["Greta's research into Knock stands interrupted."]


def test_a_season_leads_with_the_accounts_and_rulings_and_leaves_the_detail_to_the_log(game):
    game(*PARTY.splitlines(), *ORDERS.splitlines(), "order ritual Ada Sleep --supplies 40")
    game("character add Bo --class magic-user --purse 2000 --spells Sleep", "research Bo Shield --supplies 1100")
    reply = game("wait 6mo --roll Ada.curse=1")
    lines = [line for line in reply.text.splitlines() if not line.startswith(" ")]
    assert [line.split()[0] for line in lines[:3]] == ["Greta's", "Vesna's", "Ada's"]
    assert "for you to rule on" in lines[3]
    assert lines[4].startswith("[ruling 1]")
    assert lines[-1].startswith("Time passes")
    assert "the failure brings a curse" in reply.text
    assert "Bo's research into Shield is finished" in reply.text
    assert "has its turn" not in reply.text
    log = game("log --last 1 --routine").text
    assert all(event.text.splitlines()[0] in log for event in reply.events)
    assert sum(event.kind == "order-started" for event in reply.events) == 9


def test_a_wait_with_little_news_gives_it_all(game):
    game(*PARTY.splitlines(), "order learn Vesna Web")
    assert "season" not in game("wait 1t").text
    assert "Own dice" in game("wait 4w").text


def account(game, name):
    return game.result(f"orders --as {name}")["accounts"]


def test_several_waits_give_the_account_that_one_would(game):
    game(*PARTY.splitlines(), *ORDERS.splitlines(), "order hire Ada scholar")
    game("wait 180d")
    whole = account(game, "Ada")
    game("undo", "wait 1t", "rest", "wait 17h50m", *["wait 1d"] * 9, "earn Ada 5", "pay Ada 5", "wait 170d")
    assert account(game, "Ada") == whole
    assert "research into Shield; the brewing of Potion of Sleep" in whole[0]
    assert whole[0] in game("orders Ada").text
    assert "Greta" not in whole[0]


def test_what_falls_due_during_a_short_act_is_in_the_account(game):
    game(*PARTY.splitlines(), "order buy Ada library 50", "order research Ada Shield", "memorise Greta Sleep")
    assert "Done: `buy Ada library 50`; the research into Shield." in game("wait 1mo").text


def test_a_new_account_starts_once_the_character_has_been_at_the_table(game):
    game(*PARTY.splitlines(), "order research Ada Shield", "wait 1mo", "order research Ada Light", "wait 1mo")
    assert "Done: the research into Shield; the research into Light." in account(game, "Ada")[0]
    game("memorise Ada Sleep", "order research Ada Identify", "wait 1mo")
    assert account(game, "Ada")[0].startswith("Ada's season, 1 May 1632 to 1 June 1632:\n  Done: the research into Id")
    game("undo")
    assert "Shield" in account(game, "Ada")[0]


def test_a_declined_order_stays_until_its_player_has_seen_it(game):
    game(*PARTY.splitlines(), "order research Ada Shield --as Ada", "order research Ada Light --as Ada")
    game('orders withdraw Ada 1 --reason "The library is shut"', "orders withdraw Ada 1 --as Ada")
    game(*["wait 1d"] * 40)
    news = "The referee withdraws Ada's order `research Ada Shield`: The library is shut."
    assert game.result("orders --as Ada")["declined"] == [news]
    assert news in game("orders Ada --as Ada").text
    assert "shut" not in game("orders --as Greta").text
    game.refused("orders acknowledge Ada --as Greta")
    assert "shut" not in game("orders acknowledge Ada --as Ada", "orders --as Ada").text
    assert "no declined orders" in game.refused("orders acknowledge Ada --as Ada")


def test_the_season_of_a_hidden_character_is_marked_and_reaches_no_player(game):
    game(*PARTY.splitlines(), "character add Morwen --class magic-user --role hidden --purse 9000 --spells Sleep")
    game("order research Morwen Shield", "order research Morwen Web --supplies 30", "order research Ada Shield")
    game("wait 6mo", "research Morwen Light --supplies 30")
    for text in (game("wait 1mo").text, game("orders Morwen").text):
        about_morwen = [line for line in text.splitlines() if "Morwen" in line or "Shield" in line]
        assert about_morwen
        assert all("[referee]" in line for line in about_morwen)
    assert "Morwen" not in game("orders --as Ada").text + game("log --all --as Ada").text


def test_an_account_says_what_failed_and_why(game):
    game(*PARTY.splitlines(), "book add Tome --owner Ada --spells Web", "order study Ada Web")
    text = game("order ritual Ada Sleep --supplies 40", "wait 1mo --roll save=1").text
    assert "  Failed: `study Ada Web`. The study fails.\n  Failed: the ritual of Sleep. The supplies run out.\n" in text


def test_twins_with_different_seeds_look_the_same_to_a_player_until_the_dice_are_rolled(new_game):
    seen, rolled = [], []
    for game in (new_game(seed=None), new_game(seed=None)):
        game(*PARTY.splitlines(), *ORDERS.splitlines())
        lines = ("orders", "odds orders Ada --by 20d", "odds learn Vesna Web", "show", "log --all")
        seen.append([json.encode(game(f"{line} --as {'Vesna' if 'Vesna' in line else 'Ada'}")) for line in lines])
        assert "referee" in game.refused("wait 1d --reroll --as Ada")
        rolled.append(dice(game("wait 6mo")))
    assert seen[0] == seen[1]
    assert rolled[0] != rolled[1]


def test_accounts_and_declined_orders_survive_an_export(game, tmp_path):
    game(*PARTY.splitlines(), *ORDERS.splitlines(), "orders withdraw Vesna 2 --reason Later")
    game("wait 2mo --roll own=1,1,2 --roll opposing=4,4,5 --roll study=1,1,1")
    with game.campaign.reading():
        archive = "".join(archive_pieces(game.campaign.file))
    with Campaign(restore(archive.encode(), lambda _: tmp_path / "imported.boline").path) as imported:
        assert imported.do(verbs.Orders(), viewer="Vesna") == game("orders --as Vesna")
    assert "Complication" in account(game, "Vesna")[0]


def test_a_hidden_characters_order_with_a_helper_does_not_start_in_the_past(game):
    wizard = "--class magic-user --level 5 --purse 9000 --hp 30 --spells Sleep"
    game(f"character add Abbot {wizard} --magic candle --role hidden", f"character add Bo {wizard}")
    game("order research Abbot Shield", "order prepare Abbot Sleep --apprentice Bo")
    events = game("wait 2mo --roll save=20").events
    with game.campaign.reading() as world:
        (abbot,), (bo,) = (world.records.all(Character, name=name) for name in ("Abbot", "Bo"))
        (finished,) = (event.date for event in events if event.kind == "finished")
        assert abbot.free_at == bo.free_at > world.midnight(finished)


def test_a_long_wait_keeps_no_more_days_of_stars_than_short_waits_do(game):
    game("character add Crispin --class magic-user --magic candle --level 5 --purse 9000 --hp 30 --spells Sleep,Web")
    game("prepare Crispin Web --roll save=20", "order research Crispin Shield", "order prepare Crispin Sleep")
    kept = []
    for waits in (["wait 60d"], ["wait 5d"] * 12):
        game(*waits)
        kept.append([each.body for each in game.state() if each.kind == "sky"])
        game(f"undo {len(waits)}")
    assert kept[0] == kept[1] != []


def test_a_forecast_gives_no_upper_cost_that_is_below_its_average(game):
    game("character add Greta --class magic-user --level 5 --purse 8801 --spells Sleep --library 2000")
    reply = game("order book buy Greta --times 3", "order research Greta Fly", "odds orders Greta")
    assert reply.result["high_cost"] < reply.result["cost"]
    assert "It costs about 2,900 sp.\n" in reply.text
