"""Two campaigns that differ in one secret, played with the same commands and the same dice."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from msgspec import json, structs
from trust.chance import EVERY, READERS, WRITERS, Chance, Move, TakeBack, move, set_up, tentatively

from boline.cli.help import candidates
from boline.dice.source import EVERYONE, REFEREE, FacesWanted
from boline.engine.reply import odds_reply
from boline.errors import Refusal
from boline.game.choices import names_for
from boline.plugin.commands import Calculation
from boline.plugin.fields import fields_of, given_fields
from boline.world.events import Ruling

PICKS = sorted({field.pick for cls in EVERY for field in fields_of(cls)} - {""})
ON_CAMPAIGNS = [cls for cls in EVERY if not issubclass(cls, Calculation)]
TO_THE_PARTY = (
    *("recap --days 9999", "recap --party --days 9999", "export chronicle --party", "export sheet --party"),
    *("print handout Picatrix", "print handout Codex"),
)
TO_ONE_PLAYER = ('recap "{}" --days 9999', 'print grimoire "{}"', 'print cards "{}"', "print handout Codex")
"""What the referee makes for handing over."""
TRIES = 12


class Leak(AssertionError):
    pass


class Step(NamedTuple):
    """One move, and all that came of it in each twin, secrets included."""

    move: Move
    events: tuple[list, list]
    secrets: set[str]
    """The names of what only one twin has, or has differently."""
    others: set[str]

    def story(self, *kinds):
        """Whether these told events came at different times, or not at all in one twin."""
        one, other = ([(e.kind, e.at, e.about) for e in each if e.kind in kinds and e.audience] for each in self.events)
        return one != other

    def tells(self, *kinds):
        return any(event.kind in kinds and event.audience for each in self.events for event in each)

    def gives(self, *keys):
        return any(key in given_fields(self.move.command) for key in keys)

    def names(self, names):
        values = given_fields(self.move.command).values()
        words = [word for value in values for word in (value if isinstance(value, tuple) else [value])]
        words += [", ".join(map(str, pair)) for pair in pairwise(words)]  # a list splits a name at its comma
        return any(word.partition("#")[0] in names for word in words if isinstance(word, str))


class Twin(NamedTuple):
    one: str
    other: str
    reveals: Callable[[Step], bool]
    """Whether the story has fairly given the secret away. Such a step is taken back, so that play can go on."""
    about: tuple[str, ...]
    probes: str
    """What a curious player would try."""
    unknown: tuple[str, ...] = ()
    """Characters who are themselves the secret."""


def answer(attempt):
    """All that comes back, as the bytes of --json, which hold the text too."""
    try:
        return json.encode(attempt())
    except (Refusal, FacesWanted) as stop:
        return f"{type(stop).__name__}: {stop}".encode()


def require_same(one, other, what):
    if one != other:
        at = next((at for at, byte in enumerate(one) if other[at : at + 1] != bytes([byte])), len(one))
        shown = (each[max(0, at - 150) : at + 250].decode(errors="replace") for each in (one, other))
        raise Leak("\n  ".join([str(what), *map(repr, shown)]))


class Twins:
    def __init__(self, twin, games, seed, doors=()):
        """Each of `doors` gives, by name, all that some further way in shows a viewer who tries certain moves."""
        self.twin, self.doors, self.compared, self.played = twin, doors, Counter(), Counter()
        self.pair = [set_up(game) for game in games]
        for game, script in zip(games, (twin.one, twin.other), strict=True):
            set_up(game, script)
        self._keep_in_step()
        self.start = self.pair[0].journal.head
        self.chance = Chance(self.pair[0], seed, favourites=twin.about)
        self._take_names()

    def play(self):
        deck = self.chance.deck(WRITERS)
        sweep_at = self.chance.random.randint(1, len(deck))
        self.probe()
        self.look_in(self._probes()[0].viewer, self._probes())
        for number, cls in enumerate(deck, 1):
            if any(self.step(each) for each in self.chance.moves(cls, TRIES)):
                self.glance(self.chance.random.choice(self.watchers), cls.command())
            if number % 30 == 0:
                self.probe()
            if number == sweep_at:
                self.sweep()

    def same(self, look, what):
        require_same(*(look(campaign) for campaign in self.pair), what)

    def step(self, each, keep=True):
        """Play a move in both twins, and say whether it was kept."""
        if each.viewer in self.secrets or each.viewer in self.twin.unknown:
            each = each._replace(viewer=REFEREE)
        by_player = each.viewer != REFEREE
        if by_player:
            self._before_acting(each)
        with tentatively(*self.pair):
            moves = (each, self._counterpart(each))
            heads, clocks, replies, events = zip(*map(self._outcome, self.pair, moves), strict=True)
            worked = [reply.startswith(b"{") for reply in replies]
            # What the referee can do in only one twin is about the secret, so to tell of it is the referee's choice.
            told = (
                not by_player and not worked[1] and any(e.audience and e.about not in self.strangers for e in events[0])
            )
            told = told or (not by_player and self._stranger_has_joined())
            if told or self.twin.reveals(Step(each, events, self.secrets, self.others)) or min(heads) < self.start:
                raise TakeBack
            if by_player:
                self.compared[each.name] += 1
                require_same(*replies, each)
            # The referee may move the clock for a secret's sake, and may reuse a name only where it is free.
            if not keep or not worked[0] or (clocks[0] != clocks[1] and not by_player):
                raise TakeBack
            self._keep_in_step()
            self._take_names()
            self.played[each.name] += 1
            return True
        return False

    def glance(self, viewer, after=""):
        for line in ("show", f'show "{viewer}"', "books", "items", "log --last 2"):
            self._read(move(line)._replace(viewer=viewer), f" after {after}")

    def probe(self):
        for each in self._probes():
            self.step(each, keep=False)

    def sweep(self):
        """All that a player, and the common view, can get."""
        curious = [each.viewer for each in self._probes() if each.viewer in self.watchers]
        for viewer in (self.chance.random.choice(curious or self.watchers), EVERYONE):
            tries = [each for each in self._probes() if each.viewer == viewer]
            for cls in ON_CAMPAIGNS:
                for each in self.chance.moves(cls, 2 if cls.players else 1, viewer=viewer):
                    tries += [each] if cls.players else []
                    if cls in READERS or viewer == EVERYONE:
                        self._read(each)
                    else:
                        self.step(each, keep=False)
            for line in ("log --all", "ledger --all", "recap --days 9999", "spells"):
                self._read(move(line)._replace(viewer=viewer))
            for line in TO_THE_PARTY if viewer == EVERYONE else TO_ONE_PLAYER:
                self._read(move(line.format(viewer)))
            self.look_in(viewer, tries)

    def look_in(self, viewer, tries):
        for door in (offered, *self.doors):
            seen = [door(campaign, viewer, tries) for campaign in self.pair]
            for what, one in seen[0].items():
                if None not in (one, other := seen[1].get(what, b"")):
                    require_same(one, other, f"{what} as {viewer}")

    def _probes(self):
        return [move(line) for line in self.twin.probes.splitlines() if line.strip()]

    def _read(self, each, when=""):
        self.compared[each.name] += 1
        self.same(lambda campaign: answer(lambda: each.on(campaign)), f"{each}{when}")

    def _before_acting(self, each):
        """Odds, and what --ask wants first, come free: they may differ in nothing, even before a telling act."""

        def odds(campaign):
            return answer(lambda: odds_reply(campaign.odds(each.command, viewer=each.viewer)))

        def prompt(campaign):
            with tentatively(campaign):
                reply = answer(lambda: each.on(campaign, ask=True))
                raise TakeBack
            return reply if reply.startswith(b"FacesWanted") else b""

        self.same(odds, f"odds {each}")
        self.same(prompt, f"--ask {each}")

    def _outcome(self, campaign, each):
        head = campaign.journal.head
        reply = answer(lambda: each.on(campaign)) if each else b""
        is_new = campaign.journal.head > head and each.name != "redo"
        events = campaign.journal.entry(head + 1)[0].events if is_new else []
        with campaign.reading() as world:
            return campaign.journal.head, world.now, reply, events

    def _counterpart(self, each):
        """A question in the inbox may have another number in the other twin, or not be there."""
        if each.name != "answer" or each.viewer != REFEREE:
            return each
        inboxes = []
        for campaign in self.pair:
            with campaign.reading() as world:
                inboxes.append({ruling.number: (ruling.at, ruling.text) for ruling in world.records.all(Ruling)})
        numbers = [number for number, asked in inboxes[1].items() if asked == inboxes[0].get(each.command.number)]
        return each._replace(command=structs.replace(each.command, number=numbers[0])) if numbers else None

    def _stranger_has_joined(self):
        """One whom the referee hands to a player, by a new role or an import, comes with her sheet."""
        with self.pair[0].reading() as world:
            return any(each.has_player and each.id in self.unplayed for each in world.records.of_kind("character"))

    def _keep_in_step(self):
        """So that one undo takes back the same step in both."""
        head = max(campaign.journal.head for campaign in self.pair)
        for campaign in self.pair:
            while campaign.journal.head < head:
                move("note Nothing.").on(campaign)

    def _take_names(self):
        counted = []
        for campaign in self.pair:
            with campaign.reading() as world:
                characters, things = names_for(world, "anyone"), names_for(world, "thing")
                spells = [spell.name for spell in world.records.of_kind("spell") if not spell.open]
                counted.append(Counter(characters + things + spells))
        self.secrets = {*(counted[0] - counted[1]), *(counted[1] - counted[0]), *self.twin.unknown}
        self.others = {*characters, *things} - self.secrets
        with self.pair[0].reading() as world:
            known = set(characters) - set(self.twin.unknown)
            self.strangers = {each.id for each in world.records.of_kind("character") if each.name not in known}
            self.unplayed = {id for id in self.strangers if not world.character(id).has_player}
        self.watchers = [name for name in characters if name not in self.secrets]


def offered(campaign, viewer, tries):
    """What forms and the shell offer to choose from."""
    with campaign.reading(viewer) as world:
        names = [names_for(world, pick) for pick in PICKS]
    if viewer != EVERYONE:
        seat = ["--campaign", campaign.file.path, "--as", viewer]
        names += [candidates([*seat, *words, ""]) for words in (["show"], ["give"], ["spell", "show"], ["answer"])]
    return {"names": json.encode(names)}
