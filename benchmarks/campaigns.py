"""A new campaign and a ten-year one, both played through the real rules, with the same five people in front."""

import random
import sys
from contextlib import suppress

from boline.cli.grammar import parse
from boline.cli.perform import perform_in
from boline.cli.script import split_words
from boline.engine.campaign import Campaign
from boline.errors import Refusal

PARTY = """\
character add Odile --class magic-user --level 18 --int 15 --purse 900000 --library 9000 --laboratory 9000 --spells "Shield,Web,Fly,Time Stop"
character add Benno --class cleric --level 6 --purse 9000 --library 4000 --faith catholic --spells "Bestow Curse"
character add Tycho --class magic-user --level 18 --magic candle --purse 9000 --gear athame,staff --spells "Light,Time Stop"
character add Zofia --class magic-user --level 7 --magic maleficar --purse 9000 --cataclysm 40 --spells Sleep,Knock
character add Hob --class fighter --level 4 --purse 50
book add Almagest --owner Odile --spells "Knock,Haste,Shape Change" --copies 1
item add Amulet --form charm --spell Shield --charges 3 --owner Hob
memorise Odile Shield Web
prepare Tycho Light --candles 20
wait 1d
character set Zofia --cataclysm 40
"""  # noqa: E501


def play(campaign, line):
    return perform_in(campaign, parse(split_words(line)))


def everyday_line(chance, names, books):
    """One plausible command. Some are refused, as at a real table."""
    name, book = chance.choice(names), chance.choice(books)
    return chance.choice(
        [
            *[f'earn "{name}" {chance.randint(1, 400)} --for "a share of the loot"'] * 3,
            *[f'pay "{name}" {chance.randint(1, 40)} --for lodging'] * 3,
            f'hurt "{name}" 1',
            f'heal "{name}" 3',
            f'memorise "{name}" Sleep',
            f'cast "{name}" Sleep',
            f'prepare "{name}" Sleep --candles {chance.randint(6, 12)} --book',
            f'give "{book}" --to "{name}"',
            f'note "Word reaches {name} of {book}." --to "{name}"',
            f'research "{name}" {chance.choice(["Knock", "Web", "Fly", "Shield", "Light"])} --supplies 900',
            *([f"wait {chance.randint(1, 50)}h"] if chance.random() < 0.8 else []),
        ]
    )


def build(path, entries=0, characters=5, books=5, seed=None):
    chance = random.Random(seed)
    with Campaign.founding(path) as campaign:
        campaign.begin("The long war", "1622-03-01")
        names = [f"Guest {number}" for number in range(characters - 5)]
        for name in names:
            magic = chance.choice(["libellus", "libellus", "candle", "maleficar"])
            sheet = f"--level {chance.randint(1, 9)} --hp 30 --purse 5000 --magic {magic} --role {chance.choice(['player', 'npc'])}"  # noqa: E501
            play(campaign, f'character add "{name}" --class magic-user {sheet} --spells Sleep')
        titles = [play(campaign, "generate grimoire --no-cursed").result["title"] for _ in range(books - characters)]
        while campaign.journal.head < entries:
            with suppress(Refusal):
                play(campaign, everyday_line(chance, names, titles))
            if sys.stderr.isatty() and campaign.journal.head % 1000 == 0:
                print(f"{campaign.journal.head:,} of {entries:,} entries", end="\r", file=sys.stderr)
        for line in PARTY.splitlines():
            play(campaign, line)
