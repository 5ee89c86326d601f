"""Seeded play, many times over, against the odds that were given beforehand."""

from collections import Counter
from math import sqrt

import pytest

import boline
from boline import verbs
from boline.cli.grammar import parse
from boline.cli.script import split_words
from boline.dice.source import ActionDice
from boline.game.time.rules import advance

TRIES = 600


def assert_near(seen, chances):
    """Within four standard deviations, and nothing that was called impossible."""
    assert set(seen) <= set(chances)
    for outcome, chance in chances.items():
        assert abs(seen[outcome] - TRIES * chance) <= 4 * sqrt(TRIES * chance * (1 - chance)) + 1, outcome


def played(game, line, read):
    """The odds of an act, and what comes of playing it to its end from the same start."""
    action, seen = parse(split_words(line)).command, Counter()
    with game.campaign.reading() as stored:
        for seed in range(TRIES):
            world = type(stored)(game.campaign.store, stored.viewer, ActionDice(seed=str(seed)))
            result = action.play(world)
            advance(world, world.instant + 100 * 24 * 60 * 60)
            seen[read(result, world.events)] += 1
    return seen, game.campaign.odds(action)


@pytest.fixture
def party(game):
    game(
        "character add Greta --class magic-user --level 3 --purse 900 --laboratory 5000 --spells Web",
        "character add Crispin --class magic-user --level 5 --hp 30 --magic candle --spells Fly --gear staff",
        "character add Vesna --class magic-user --magic maleficar --purse 900 --cataclysm 0 --spells Sleep",
        "book add Codex --owner Greta --spells Knock",
    )
    return game


@pytest.mark.parametrize("line", ["prepare Crispin Fly --book", "study Greta Knock --from Codex", "cast Vesna Sleep"])
def test_short_acts(party, line):
    seen, odds = played(party, line, lambda result, _: result["outcome"])
    assert_near(seen, odds.outcomes.chances())


def test_a_study(party):
    def band(_, events):
        return next(event.facts["band"] for event in events if "band" in event.facts)

    seen, odds = played(party, "learn Vesna Fly --weeks 2 --spend double --inducted", band)
    assert_near(seen, odds.outcomes.chances())


@pytest.mark.parametrize(
    ("line", "risk", "kind"),
    [
        ("make potion Greta Web --name Glue --supplies 400", "failure", "failed"),
        ("make potion Greta Web --name Glue --supplies 100", "curse", "curse"),
        ("prepare Crispin Fly --with staff", "staff destroyed", "destroyed"),
    ],
)
def test_risks(party, line, risk, kind):
    seen, odds = played(party, line, lambda _, events: any(event.kind == kind for event in events))
    assert_near(seen, odds.risks[risk].chances())


@pytest.mark.parametrize(
    "command", [verbs.TryRite(level=9, spell_level=5), verbs.TryLearn(weeks=6, spend="single", deciphered=True)]
)
def test_bare_numbers(command):
    seen = Counter(boline.reckon(command, seed=str(seed)).result["outcome"] for seed in range(TRIES))
    assert_near(seen, boline.reckon_odds(command).outcomes.chances())
