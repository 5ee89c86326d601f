"""Spells in effect, timers, and curses that strike: the stored record, whom it is on, and how it starts."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated

from msgspec import Struct

from boline.dice.notation import parse
from boline.dice.source import Roll
from boline.errors import Refusal
from boline.game.characters.rules import party_called, players, seen_characters
from boline.game.names import note_meaning, whole_names
from boline.game.rulebook import Common
from boline.plugin.commands import about
from boline.text import capitalised, fold, listed, say, suggestion, with_notes
from boline.world import Character, Spell, Thing, Timed, World
from boline.world.calendar import HOUR, MINUTE, SECONDS, TURN, table_words
from boline.world.classes import list_for
from boline.world.events import EFFECT_ENDED
from boline.world.measures import Amounts, is_at_hand, is_instant, time_amounts, worked_duration
from boline.world.records import renamed
from boline.world.spells import Extent, extent_of, spell_called
from boline.world.things import NO_SHEET, SET_OFF_BY, Contact, Curse

Whom = Annotated[tuple[str, ...], about("Its target: characters, party, or any words.", pick="target")]

MOST_REPEATS = 12
"""How many of a timer's repeats one command plays. Any more are only counted, so that a long wait stays short."""


class Target(Struct, frozen=True, omit_defaults=True):
    """A character, or whatever words were given."""

    name: str
    id: int | None = None
    hidden: bool = False
    """Whether the character was hidden at the time. Meeting a stranger later does not reveal what the stranger did."""

    def called(self, world: World, *, truly: bool) -> str:
        character = world.records.get(Character, self.id)
        if not truly and (self.hidden or (character and character.hidden)):
            return "someone"
        return character.name if character else self.name


class Repeat(Struct, omit_defaults=True):
    """How often a timer comes round and when it next does, in seconds, and the table that it rolls, if any."""

    every: int
    next: int
    imported_table: int | None = None
    built_in_table: str | None = None


class Effect(Timed, kw_only=True):
    """A spell in effect, a curse that has struck, or a timer. Its owner is its caster, if it has one."""

    kind = "effect"
    passing = True

    title: str
    spell: bool = False
    """Whether its title is a spell's name."""
    by: Target | None = None
    on: list[Target] = []
    ends: int | None = None
    expected: tuple[int, int] | None = None
    """The earliest and the latest that it can end, as far as the players know."""
    lasts: str = ""
    """Its duration in words, where that has no end that can be worked out."""
    known_to: list[int] = []
    seen_by_all: bool = False
    """Every player is told of it."""
    open: bool = False
    """It was done in front of the party, so the projector may show it."""
    away: bool = False
    """Kept on the sheets, and out of the night's list."""
    source: int | None = None
    """For a curse, the thing that bore it."""
    ruling: str = ""
    ruling_told: bool = False
    repeat: Repeat | None = None
    paused: int | None = None
    """The instant at which it was paused. Its times are counted from then, and move on when it is resumed."""

    @property
    def instant(self) -> int | None:
        if self.paused or not self.ends:
            return None
        return min(self.ends, self.repeat.next) if self.repeat else self.ends

    def now(self, world: World) -> int:
        return self.paused or world.instant

    def end_at(self, instant: int | None) -> None:
        self.ends = instant
        self.due = self.instant and self.instant // MINUTE

    def run_for(self, world: World, amounts: Amounts, news: str) -> None:
        """Set when it ends. Any dice are rolled in secret, so the players know only the earliest and latest end."""
        least, most = duration_bounds(world, amounts)
        self.expected, self.lasts = (self.now(world) + max(1, least), self.now(world) + max(1, most)), ""
        # Nothing else in an act turns on these dice, so a rehearsal notes them and leaves them unrolled.
        if least < most and world.rehearsal:
            world.rolled_durations[self.title] = amounts
        if least == most or world.rehearsal:
            self.end_at(self.expected[1])
            self.report(world, "effect", news + self.until_clause(world) if least == most else news)
            return
        caster = world.records.get(Character, self.owner)
        roll = Roll("duration", caster.name if caster else "").of(self.title)
        totals = [(world.dice.total(roll, amount), unit) for amount, unit in amounts]
        seconds = max(1, world.lasting((total.value, unit) for total, unit in totals))
        self.end_at(self.now(world) + seconds)
        self.report(world, "effect", news)
        working = " and ".join(str(total) for total, _ in totals)
        length = table_words(seconds, world.base.round)
        world.tell_referee("effect", f"{working}: {length}{self.until_clause(world)}.", caster)

    def until_clause(self, world: World) -> str:
        """A clause like ", until 07:10", or nothing if the end is so near that minutes are too coarse for it."""
        soon = self.paused or not self.ends or self.ends - world.instant < TURN * MINUTE
        return "" if soon else f", until {world.when((self.ends or 0) // MINUTE)}"

    def extend(self, seconds: int) -> None:
        self.expected = self.expected and (self.expected[0] + seconds, self.expected[1] + seconds)
        self.end_at(self.ends and self.ends + seconds)

    def pause(self, world: World, paused: bool) -> None:
        missed, self.paused = world.instant - self.now(world), world.instant if paused else None
        if self.repeat:
            self.repeat.next += missed
        self.extend(missed)
        self.report(world, "effect", "is paused" if paused else "goes on")

    def is_on(self, character: Character) -> bool:
        return any(target.id == character.id for target in self.on)

    def subject(self, world: World, *, truly: bool) -> str:
        """ "Light on Jost", or "Greta's Web"."""
        if self.on:
            return f"{self.title} on {listed(target.called(world, truly=truly) for target in self.on)}"
        return f"{self.by.called(world, truly=truly)}'s {self.title}" if self.by else self.title

    def report(self, world: World, kind: str, news: str) -> None:
        """Tell the players who know of the effect, or else only the referee."""
        told = [each for id in self.known_to if (each := world.records.get(Character, id))]
        truly = not self.seen_by_all and all(each.hidden for each in told)
        subject = self.subject(world, truly=truly)
        text = f"{capitalised(subject)} {news}."
        if self.seen_by_all:
            world.announce(kind, text, effect=self.title)
        elif told:
            world.tell(told, kind, text, openly=self.open, effect=self.title)
        else:
            target = world.records.get(Character, self.on[0].id) if self.on else None
            world.tell_referee(kind, text, target, effect=self.title)

    def turn_by(self, world: World, due: int, end: int) -> int:
        if not (self.repeat and self.ends and due == self.repeat.next and world.repeats[self.id] >= MOST_REPEATS):
            return due
        last = min(end, self.ends)
        return last - (last - due) % self.repeat.every

    def fall_due(self, world: World) -> None:
        if self.repeat and self.repeat.next <= self.now(world):
            self._come_round(world, self.repeat)
        else:
            world.records.remove(self)
            self.report(world, EFFECT_ENDED, "ends")

    def _come_round(self, world: World, repeat: Repeat) -> None:
        from boline.game.tables import RollOnTable, RollTable

        times = (world.instant - repeat.next) // repeat.every + 1
        repeat.next += times * repeat.every
        world.repeats[self.id] += times
        self.end_at(self.ends)
        self.report(world, "effect-repeated", "comes round" if times == 1 else f"has come round {times:,} more times")
        imported = world.records.get(RollTable, repeat.imported_table)
        if (table := imported.name if imported else repeat.built_in_table) and times == 1:
            RollOnTable(table).play(world)
        elif table:
            world.tell_referee("table", say("Its table was not rolled for those; `table roll` can do that."))

    def forget_secrets(self) -> None:
        self.end_at(self.expected[0] if self.expected else None)

    def rename_spell(self, old: str, new: str) -> None:
        self.title = renamed(self.title, old, new) if self.spell else self.title

    def validate(self) -> None:
        if self.due != (self.instant and self.instant // MINUTE):
            raise Refusal("it is not due in the minute in which it ends")
        if self.repeat and self.repeat.every < 1:
            raise Refusal("it repeats with no time between")


def extent_for(world: World, caster: Character, spell: Spell) -> Extent:
    return extent_of(world, spell, list_for(world, caster, spell))


def take_effect(
    world: World, caster: Character, spell: Spell, level: int, on: Iterable[Target] = (), *, openly: bool = True
) -> None:
    """Start a spell's effect, unless it is instantaneous. With no target, a spell with no range is on its caster."""
    extent, targets = extent_for(world, caster, spell), list(on)
    if is_instant(extent.duration):
        if targets and targets != [target_of(caster)]:
            told = Effect(title=spell.name, on=targets, known_to=[caster.id])
            told.report(world, "effect", "takes effect at once")
        return
    if not targets and is_at_hand(extent.range):
        targets = [target_of(caster)]
    effect = Effect(title=spell.name, spell=True, owner=caster.id, by=target_of(caster), on=targets)
    effect.open = openly and not caster.npc and world.is_in_the_open([caster])
    others = [each.id for each in targets if each.id and each.id != caster.id]
    effect.known_to = [caster.id] if caster.npc else [caster.id, *others]
    begin(world, effect, extent.duration, level)
    if caster.npc:
        # The duration would betray the caster's level, and the targets do not recognise a secret spell.
        effect.expected = None
        if others and spell.open and not caster.hidden:
            effect.known_to = others
            effect.report(world, "effect", "begins")


def target_of(character: Character) -> Target:
    return Target(character.name, character.id, character.hidden)


def begin(world: World, effect: Effect, duration: str, level: int) -> None:
    """Add an effect to the campaign, and time it if its duration can be worked out."""
    world.records.add(effect)
    if amounts := time_amounts(duration, level):
        effect.run_for(world, amounts, f"lasts {worked_duration(duration, level)}")
    else:
        effect.lasts = duration
        effect.report(world, "effect", with_notes("lasts until it is ended", [duration]))


def duration_bounds(world: World, amounts: Amounts) -> tuple[int, int]:
    """The least and the most seconds that these amounts of time can come to."""
    least = world.lasting((parse(amount).least, unit) for amount, unit in amounts)
    return least, world.lasting((parse(amount).most, unit) for amount, unit in amounts)


def aid_left(world: World, reader: Character, start: int) -> float:
    """For how many hours, from the minute `start`, a reader can be sure that a reading aid will stay in effect."""
    aids = (each for each in world.records.all(Effect) if each.spell and each.title == world.base.reading_aid)
    own = (each for each in aids if reader.id in each.known_to and each.is_on(reader) and not each.paused)
    now = start * MINUTE + world.clock.second
    return max((_sure_until(each, now) - now for each in own), default=0) / SECONDS["hour"]


def _sure_until(effect: Effect, now: int) -> int:
    if effect.expected:
        return max(now + 1, effect.expected[0])
    # An aid of unknown length is enough to leaf through a book. An aid with no end is enough for anything.
    return now + 1 if effect.ends else now + 1000 * HOUR * MINUTE


def find_targets(world: World, names: Iterable[str]) -> list[Target]:
    """A target may be any words, so a character is matched only by a whole name or a whole word of a name."""
    names = whole_names((name.strip().removeprefix("and ") for name in names), partial(seen_characters, world))
    return list(dict.fromkeys(target for name in names for target in _targets(world, name)))


def _targets(world: World, name: str) -> list[Target]:
    if party := party_called(world, name):
        return [target_of(note_meaning(world, "character", each.name, each)) for each in party]
    # "the guards" is not Hob the Guard, but "tomas" is Old Tomáš.
    found = seen_characters(world, name) or [each for each in players(world) if fold(name) in fold(each.name).split()]
    if len(found) == 1:
        return [target_of(note_meaning(world, "target", name, found[0]))]
    # "Jost and the mule" is two, and "the cook and his boy" is left as it was said.
    parts = find_targets(world, name.split(" and ")) if " and " in name else []
    return parts if any(part.id for part in parts) else [Target(name)]


def warn_of_typos(world: World, targets: list[Target]) -> None:
    """Warn if a target is nearly a character's name, since a misspelt name would otherwise pass for a stranger."""
    names = [each.name for each in players(world)] if any(each.id is None for each in targets) else []
    for target in targets:
        if target.id is None and (hint := suggestion(target.name, names)):
            text = f'"{target.name}" is not a character, so it is kept as text.{hint}'
            if world.refereeing:
                world.tell_referee("effect", text)
            else:
                world.tell(world.character(world.viewer), "effect", text)


def touch(world: World, thing: Thing, character: Character, contact: Contact = "handles") -> bool:
    """Every act that uses a thing calls this. Return whether a curse struck, which only the referee is told."""
    thing.note_use(world, character)
    world.named.add(thing.id)
    if any(curse.struck == character.id for curse in thing.curses):
        return False
    for curse in thing.curses:
        live = curse.is_live and not (curse.maker == character.id and Common.of(world).curses_spare_maker)
        if live and contact in SET_OFF_BY[curse.trigger] and curse.is_for(character):
            effect = inflict(world, thing, curse, character)
            question = f"What does {curse.spell}, from {thing.name}, do to {character.name}?"
            world.ask_referee(question, character, effect=effect.id)
            return True
    return False


def inflict(world: World, thing: Thing, curse: Curse, victim: Character | None) -> Effect:
    """Put a curse into effect, until it is lifted or for as long as its spell lasts."""
    target = target_of(victim) if victim else Target(curse.victim)
    curse.struck = victim.id if victim else NO_SHEET
    text = f"The curse on {thing.name} strikes {target.name}: {curse.spell}, at level {curse.level}."
    world.tell_referee("curse", text, victim, spell=curse.spell, thing=thing.name, level=curse.level)
    effect = Effect(title=curse.spell, spell=True, on=[target], source=thing.id)
    duration = extent_of(world, spell_called(world, curse.spell)).duration
    begin(world, effect, "" if is_instant(duration) else duration, curse.level)
    effect.expected = None
    return effect
