"""What holds in every campaign, whatever is played."""

import re
from collections import Counter
from contextlib import suppress

import pytest
from playing import QuickGame
from trust.browsing import web
from trust.chance import ACTIONS, CAST, EVERY, FILES, READERS, Chance, TakeBack, move, seeds, set_up, state, tentatively

from boline import Campaign
from boline.dice.source import EVERYONE, REFEREE
from boline.engine.history import ledger
from boline.engine.recovery import check
from boline.engine.reply import odds_reply
from boline.errors import Refusal
from boline.exchange.archive import restore
from boline.game.characters.rules import players
from boline.plugin.fields import fields_of
from boline.world.calendar import DAY
from boline.world.characters import Character
from boline.world.money import hundredths

TRIES = 25
DECKS = 2
MAGIC_USERS = """
character add Greta --class magic-user --level 5 --purse 30000 --library 6000 --laboratory 9000
character add Crispin --class magic-user --magic candle --level 3 --purse 20000 --gear athame,staff
character add Vesna --class magic-user --magic maleficar --level 2 --purse 20000
"""
ZONE = "wait 1w --roll own=1,1,1 --roll opposing=6,6,6 --roll study=1,1,1 --roll zone=6"
MOST_GAMES = 40
DEEP = {"finished", "failed", "interrupted", "surplus", "curse", "backlash", "wear", "deferred", "overruled"}


class Played:
    """Random games, played once for all the tests here. Each property notes the moves that break it."""

    def __init__(self):
        self.done, self.events, self.broken, self.paths = Counter(), Counter(), {}, []

    def expect(self, holds, promise, move):
        if not holds:
            self.broken.setdefault(promise, []).append(f"seed {self.seed}: {move}")

    def play(self, path, seed):
        self.seed = seed
        self.paths.append(path)
        game = QuickGame(path, date="1632-03-07", **({} if seed % 4 else {"base": "bx", "calendar": "julian"}))
        with set_up(game, (CAST if seed % 4 else MAGIC_USERS) + (ZONE if seed % 2 else "")) as campaign:
            chance = Chance(campaign, seed, wild=0.03 if seed % 3 else 0.25)
            self.take_stock(campaign)
            for cls in [cls for _ in range(DECKS) for cls in chance.deck()]:
                # After the first game, an action that has not yet come off gets a try at every turn.
                overdue = self.unplayed() if len(self.paths) > 1 else []
                for tried, tries in [(cls, TRIES), *((each, 3) for each in overdue)]:
                    any(self.attempt(campaign, each) for each in chance.moves(tried, tries))
                for each in chance.moves(chance.random.choice(READERS), 1):
                    self.attempt(campaign, each._replace(viewer=chance.random.choice([each.viewer] * 4 + [EVERYONE])))

    def unplayed(self):
        return [cls for cls in ACTIONS if not self.done[cls.command()]]

    def attempt(self, campaign, each):
        before, head, last_id, stock = self.standing
        # SQLite counts every row written, even if it is later rolled back.
        writes = campaign.file.db.total_changes
        try:
            if each.seed[-1] in "123":
                with suppress(Refusal):
                    odds_reply(campaign.odds(each.command, viewer=each.viewer, force=each.force))
            reply = each.on(campaign)
        except Refusal as refusal:
            self.expect(campaign.file.db.total_changes == writes, "a refusal changes nothing", each)
            self.expect(str(refusal) and "damaged" not in str(refusal), "only refusals", f"{each}: {refusal}")
            return False
        except Exception as fault:
            self.expect(False, "only refusals", f"{each}: {fault!r}")
            return False
        self.done[each.name] += 1
        if campaign.journal.head == head:
            self.expect(campaign.file.db.total_changes == writes, "reading changes nothing", each)
            return type(each.command) in READERS
        after, events = state(campaign), campaign.journal.entry(head + 1)[0].events
        self.events.update(event.kind for event in events)
        move("undo").on(campaign)
        self.expect(state(campaign) == before, "undo", each)
        if each.name == "wait":
            reached = short_waits(campaign, each, reply.result["seconds"], last_id)
            self.expect(reached is None or without_accounts(reached) == without_accounts(after), "waits", each)
        move("redo").on(campaign)
        self.expect(state(campaign) == after, "redo", each)
        self.take_stock(campaign)
        self.expect(supplies_add_up(stock, self.standing[-1], events, each), "supplies", each)
        return True

    def take_stock(self, campaign):
        self.standing = state(campaign), campaign.journal.head, campaign.store.last_id(), supplies(campaign)


def without_accounts(records):
    """An account is dated by the waits that brought news."""
    return {key: record for key, record in records.items() if key[0] != "account"}


def short_waits(campaign, long_wait, seconds, last_id):
    """The campaign after the same time in up to a dozen uneven waits, with the same dice."""
    minutes, odd = divmod(seconds, 60)
    if long_wait.faces or long_wait.command.awake or minutes < 2:
        return None
    step = max(minutes // 11, min(DAY // 3 + 7, minutes // 2))
    with tentatively(campaign):
        campaign.store.set_last_id(last_id)  # undo gives no id back
        for start in range(0, minutes, step):
            move(f"wait {min(step, minutes - start)}m {odd * (not start)}s")._replace(seed=long_wait.seed).on(campaign)
        reached = state(campaign)
        raise TakeBack
    return reached


def supplies(campaign):
    """All the supplies in the campaign, and each work's title, days worked and daily cost."""
    with campaign.reading() as world:
        views = [(each, each.view(world)) for each in world.records.of_kind("labour") if each.daily_cost]
        total = sum(each.supplies for each in world.records.all(Character))
        total += sum(hundredths(view.supplies_left) for _, view in views)
        return total, {each.id: (each.subject(world), view.days_worked, each.daily_cost) for each, view in views}


def supplies_add_up(before, after, events, each):
    """What was there, plus what was bought, less what the days used and what spoilt."""
    told = "\n".join(event.text for event in events)
    if each.name.split()[0] in ("character", "work", "remove", "import") or "all the supplies are lost" in told:
        return True
    (total, works), (new_total, new_works) = before, after
    for event in events:
        if event.kind == "purse" and event.facts["reason"] == "supplies":
            total -= hundredths(event.facts["amount"])
        if event.kind == "surplus":
            total -= hundredths(event.facts["left"] - event.facts["kept"])
    ended = [work for id, work in works.items() if id not in new_works]
    # An order's work may both begin and end within one wait.
    ordered = "\n".join(event.text for event in events if event.kind == "began" and event.fell_due)
    begun = re.findall(r"^(.*) begins\.(?:\n  .*)* at ([\d,.]+) \w+ a day", ordered, re.M)
    begun = [(title, 0, hundredths(float(cost.replace(",", "")))) for title, cost in begun]
    for id, (title, days, daily_cost) in new_works.items():
        total -= daily_cost * (days - (works[id][1] if id in works else 0))
        if id not in works and (title, 0, daily_cost) in begun:
            begun.remove((title, 0, daily_cost))
    for title, days, daily_cost in ended + begun:
        ending = re.search(re.escape(title) + r" (?:fails|is finished|is given up) after (\d+) day", told)
        total -= daily_cost * (int(ending[1]) - days)
        told = told.replace(ending[0], "", 1)
    # An overruled purchase takes what the purse has, and the referee gives the rest.
    return total == new_total or (total < new_total and any(event.kind == "overruled" for event in events))


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    games = Played()
    for seed in seeds(4):
        games.play(tmp_path_factory.mktemp("random") / "game.boline", seed)
    while (games.unplayed() or DEEP - set(games.events)) and len(games.paths) < MOST_GAMES:
        games.play(tmp_path_factory.mktemp("random") / "game.boline", games.seed + 1)
    return games


@pytest.mark.parametrize(
    "promise",
    ["only refusals", "a refusal changes nothing", "reading changes nothing", "undo", "redo", "waits", "supplies"],
)
def test_no_move_breaks_a_promise(played, promise):
    assert played.broken.get(promise, []) == []


def test_every_action_was_played(played):
    assert played.unplayed() == []


def test_play_reached_deep_states(played):
    assert DEEP - set(played.events) == set()


def test_every_command_that_reads_a_file_has_a_sample():
    assert {cls.command() for cls in EVERY if any(field.type is bytes for field in fields_of(cls))} <= set(FILES)


def test_every_coin_is_in_the_ledger(played):
    for path in played.paths:
        with Campaign(path) as campaign, campaign.reading() as world:
            for character in world.records.all(Character):
                purse = 0
                for row in ledger(world, character):
                    purse += hundredths(row.amount)
                    assert hundredths(row.balance) == purse >= 0
                assert character.purse == purse


def test_every_game_is_sound_and_can_be_undone_to_its_start(played):
    for path in played.paths:
        entries = check(str(path)).result["entries"]
        with Campaign(path) as campaign, campaign.together():
            end = state(campaign)
            move(f"undo {entries}").on(campaign)
            assert list(state(campaign)) == [("clock", 0), ("settings", 0)]
            move(f"redo {entries}").on(campaign)
            assert state(campaign) == end


def test_every_game_comes_back_whole_from_its_export(played, tmp_path):
    for number, path in enumerate(played.paths):
        with Campaign(path) as campaign:
            restore(move("export campaign").on(campaign).text.encode(), lambda title, n=number: tmp_path / str(n))
            with Campaign(tmp_path / str(number)) as restored:
                assert state(restored) == state(campaign)


def test_every_page_can_be_drawn_at_the_end_of_a_game(played):
    for path in played.paths[: len(seeds(4))]:
        with Campaign(path) as campaign:
            with campaign.reading() as world:
                names = [character.name for character in players(world)]
            for viewer in (REFEREE, *names[:3]):
                assert [address for address, page in web(campaign, viewer, []).items() if page.startswith(b"5")] == []
