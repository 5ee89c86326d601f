"""A seeded random player. It fills in each command from that command's own fields, so it meets new ones unprompted."""

import os
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from random import Random
from typing import NamedTuple

from boline.cli.grammar import parse
from boline.cli.script import split_words
from boline.dice.source import REFEREE
from boline.engine.campaign import changes_campaign
from boline.errors import Refusal
from boline.game.choices import names_for
from boline.game.spells.rules import spells_about
from boline.plugin.commands import Action, Command
from boline.plugin.fields import build, fields_of, format_command, given_fields
from boline.registry import COMMANDS, REGISTRY, command_named
from boline.world.books import Book
from boline.world.characters import Character
from boline.world.records import decode
from boline.world.spells import Spell
from boline.world.things import Item

EVERY = [command_named(name) for name in COMMANDS]
WRITERS = [cls for cls in EVERY if changes_campaign(cls)]
ACTIONS = [cls for cls in WRITERS if issubclass(cls, Action)]
READERS = [cls for cls in EVERY if cls not in WRITERS]

CAST = """
character add Greta --class magic-user --level 5 --int 16 --purse 30000 --library 6000 --laboratory 9000 \
  --languages Latin --gear holy-symbol --spells "Sleep,Shield,Web,Bestow Curse"
character add Anselm --class cleric --level 5 --purse 20000 --faith Catholic --library 500 --spells "Bestow Curse"
character add Crispin --class magic-user --magic candle --level 3 --purse 20000 --gear athame,staff --spells Sleep,Web
character add Vesna --class magic-user --magic maleficar --level 2 --purse 20000 --spells Light
character add Jost --class fighter --level 3 --purse 900
book add Picatrix --owner Greta --spells Knock,Light,Fly
book add Almandal --owner Crispin --spells Shield,Knock --language Greek
book add Steganographia --owner Vesna --spells Sleep,Web --lock cipher
item add Ward --form charm --spell Shield --charges 3 --owner Jost
item add Phial --form potion --spell Invisibility --charges 2 --owner Greta
item add Wax --form poppet --owner Anselm
curse place Wax --trigger poppet --victim Jost --charges 3
memorise Greta Sleep Web
memorise Anselm Bless Bless Bless
hire Greta scholar
learn Vesna Disintegrate --weeks 1
"""

FILES = {
    "import calendar": b'date = "3-01-09"\nmonths = [{name="Thaw", days=40}, {name="Yule", days=2, festival=true}]',
    "import spells": b"Name,Level,Class,Description\nMoth Light,2,Magic-User,A pale glow.\nHush,1,Cleric,Quiet.\n",
    "import table": b"d4 Omens\n1 Crows\n2 Frost\n3-4 A bell\n",
    "import character": b"Name,Class,Level\nMarthe,Magic-User,2\n",
    "import party": b"Name,Class,Level\nPieter,Fighter,2\nLiesl,Cleric,3\n",
    "import rules": b"[common]\nrest-hours = 7\n",
    "import base": b"Class,Level,Magic,Breath,Paralyze,Poison,Device,1,2\nWitch,1,14,16,13,13,13,1,0\n",
}
"""Samples for the commands that read a file."""

WORDS = {
    "span": ("10m", "3t", "7h", "1d", "2d", "5d", "9d", "3w", "40d"),
    "until": ("dawn", "next", "next", "1632-04-04"),
    "text": ("yes", "yes", "no", "So be it."),
    "language": ("Latin", "Greek", ""),
    "languages": ("Latin", "Greek"),
    "faith": ("Catholic", "Lutheran"),
}
NEW_NAMES = ("Ash", "Birch", "Cinder", "Dove", "Ember", "Fern", "Gall", "Hazel", "Iron key", "Juniper", "Ward")
ODD_WORDS = ("", " ", "none", "#1", "Ward#2", "a,b", "-1", "0", "1e9", "²", "<b>{0}%s</b>", "\x1b[2J", "'", "ß" * 150)
USUAL_SPELLS = ("Sleep", "Light", "Shield", "Knock", "Web", "Fly", "Bless", "Bestow Curse", "Magic Missile")
SELDOM = ("character set", "remove", "retire", "forget", "rename", "abandon", "interrupt")
"""Left to themselves, these would take a campaign apart faster than it grows."""
OFTEN = ("wait", "wait", "wait", "wait", "rest", "answer", "cast", "memorise", "prepare", "learn", "research", "study")


def seeds(number):
    """BOLINE_SEEDS=100-200 plays those games in place of the usual few."""
    first, _, last = os.environ.get("BOLINE_SEEDS", f"1-{number}").partition("-")
    return range(int(first), int(last or first) + 1)


class Move(NamedTuple):
    command: Command
    viewer: int | str = REFEREE
    force: bool = False
    faces: dict | None = None
    seed: str = "trust"

    def on(self, campaign, **options):
        return campaign.do(
            self.command, viewer=self.viewer, force=self.force, faces=self.faces, seed=self.seed, **options
        )

    @property
    def name(self):
        return self.command.command()

    def __repr__(self):
        return f"{format_command(self.command)} (viewer {self.viewer}, force {self.force}, faces {self.faces})"


def move(line):
    call = parse(split_words(line))
    return Move(call.command, call.viewer, call.force, call.faces)


def set_up(game, script=CAST):
    for line in filter(str.strip, script.splitlines()):
        game(line)
    return game.campaign


def state(campaign):
    """Every record with its defaults filled in, and how it is filed."""
    return {
        (each.kind, each.id): (_record(each.kind, each.body), each.name, each.owner, each.due)
        for each in campaign.store.everything()
    }


@lru_cache(maxsize=1024)
def _record(kind, body):
    """Most records are the same from one move to the next. These are shared, so never change one."""
    return decode(body, REGISTRY.record_type(kind))


class TakeBack(Exception):
    """Leaves `tentatively`, keeping nothing."""


@contextmanager
def tentatively(*campaigns):
    with suppress(TakeBack), campaigns[0].together(), campaigns[-1].together():
        yield


@cache
def _example(cls):
    try:
        return given_fields(parse(split_words(cls.example)).command)
    except Refusal:  # it names a file
        return {}


class Chance:
    """Chooses among the names that the referee knows, secret ones too, so that a player's commands guess at secrets."""

    def __init__(self, campaign, seed, *, wild=0.03, favourites=()):
        self.campaign, self.random, self.wild, self.favourites = campaign, Random(seed), wild, list(favourites)

    def deck(self, commands=ACTIONS):
        """Every command once, in a random order, among the common acts that move a game along."""
        cards = [cls for cls in commands if cls.command() not in SELDOM or self.random.random() < 0.6]
        cards += [command_named(name) for name in OFTEN * 2]
        self.random.shuffle(cards)
        return cards

    def moves(self, cls, tries, *, viewer=None):
        """Attempts at one command. Go on to the next only while the campaign is unchanged."""
        with self.campaign.reading() as world:
            characters = world.records.all(Character)
            things = [*world.records.all(Book), *world.records.all(Item)]
        self._names, self._own = {}, {}
        for _ in range(tries):
            actor = self.random.choice(characters) if characters else None
            actor = next((each for each in characters if each.name == viewer), actor)
            held = [thing for thing in things if actor and thing.owner == actor.id]
            with suppress(Refusal):
                command = build(cls, self._fields(cls, actor, held))
                as_player = cls.players and actor and self.random.random() < 0.5
                seat = viewer if viewer is not None else actor.name if as_player else REFEREE
                force = seat == REFEREE and self.random.random() < self.wild * 3
                yield Move(command, seat, force, self._faces(), str(self.random.random()))

    def _faces(self):
        if self.random.random() > 0.3:
            return None
        rolls = ("laboratory", "save", "error", "curse", "fault", "zone", self.random.choice(sorted(REGISTRY.rolls)))
        typed = [{name: [self.random.choice((1, 1, 2, 6))]} for name in rolls]
        return self.random.choice([*typed, {"own": [1, 1, 2], "opposing": [6, 6, self.random.randint(1, 6)]}])

    def _fields(self, cls, actor, held):
        fields, example, given = fields_of(cls), _example(cls), {}
        spare = min(0.3, 1.2 / (len(fields) or 1))
        books = [thing for thing in held if isinstance(thing, Book)] if "from" in example else []
        self._thing, self._reads = self.random.choice(books or held or [None]), bool(books)
        for field in fields:
            usual = field.position is not None or field.key in example
            if field.required or self.random.random() < (0.8 if usual else spare):
                count = self.random.choice((1, 1, 2)) if field.many else 1
                values = [self._value(cls, field, given, actor, held) for _ in range(count)]
                given[field.key] = values if field.many else values[0]
        return given

    def _value(self, cls, field, given, actor, held):
        choose, is_wild = self.random.choice, self.random.random() < self.wild
        if field.type is bytes:
            return self.random.randbytes(40) if is_wild else FILES[cls.command()]
        if field.type is bool:
            return self.random.random() < 0.7
        if field.choices:
            return choose(field.choices)
        if field.pick and not is_wild:
            return self._name(field, actor, held)
        if field.type is not str:
            return self._number(field, is_wild)
        if is_wild:
            return choose(ODD_WORDS)
        if field.key == "value" and (rule := REGISTRY.house_rules().get(given.get("switch"))):
            bounds = [str(bound) for bound in (rule.field.least, rule.field.most) if bound is not None]
            return choose([*rule.choices, *bounds, "default", *([] if rule.choices else ["2", "1d4", "1d4 days"])])
        if field.key in WORDS:
            return choose(WORDS[field.key])
        if field.key == "victim" or "kind" in given:
            pick = given.get("kind", "character")
            return choose(NEW_NAMES if field.key == "to" else self._known(pick) or NEW_NAMES)
        examples = [value for value in (_example(cls).get(field.key), field.default) if value]
        return choose(
            [choose(NEW_NAMES), choose(self.favourites or NEW_NAMES), *(examples if field.many else examples * 2)]
        )

    def _number(self, field, is_wild):
        least, most = field.least or 0, 20 if field.most is None else field.most
        if is_wild:
            return self.random.choice((least, most))
        if field.money:
            return self.random.choice((0, 12.5, 60, 150, 400, 1500, 3000))
        return self.random.randint(max(least, -2), min(most, max(least, 0) + self.random.choice((2, 5, 12))))

    def _name(self, field, actor, held):
        """Mostly something that the actor has to hand."""
        known = self._known(field.pick)
        liked = [name for name in self.favourites if name in known]
        if liked and self.random.random() < 0.15:
            return self.random.choice(liked)
        likely = []
        if field.pick == "character" and field.position is not None and actor:
            likely = [actor.name]
        elif field.pick == "spell":
            inside = [page.spell for page in getattr(self._thing, "pages", ())] or [getattr(self._thing, "spell", "")]
            inside = [list(filter(None, inside))] * (8 if self._reads else 1)
            likely = self.random.choice([self._spells_of(actor), self._known("usual"), *inside])
        elif field.pick in ("book", "item", "thing"):
            likely = [thing.name for thing in held if thing.name in known]
            likely += [self._thing.name] * 3 if self._thing and self._thing.name in known else []
        return self.random.choice(likely if likely and self.random.random() < 0.9 else known or NEW_NAMES)

    def _known(self, pick):
        if pick not in self._names:
            with self.campaign.reading() as world:
                own_spells = [spell.name for spell in world.records.all(Spell)]
                self._names[pick] = [*USUAL_SPELLS, *own_spells] if pick == "usual" else names_for(world, pick)
        return self._names[pick]

    def _spells_of(self, actor):
        if actor and actor.id not in self._own:
            with self.campaign.reading() as world:
                zones = [zone.spell for zone in world.records.of_kind("zone", owner=actor.id)]
                self._own[actor.id] = spells_about(world, actor) + zones
        return self._own[actor.id] if actor else []
