"""The commands that list, add, change and end effects."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Annotated, Literal

from msgspec import field, structs

from boline.errors import Misuse, Refusal
from boline.game.effects.rules import Effect, Repeat, Target, Whom, begin, duration_bounds, find_targets, warn_of_typos
from boline.game.effects.view import EffectView, effect_line, endable_effects, oldest_first, running
from boline.game.names import MOST_OFFERED, matching, with_name
from boline.game.tables import built_in_name, find_table
from boline.plugin.commands import Answer, Edit, Query, about
from boline.text import fold, join, listed, say, suggestion
from boline.world import World
from boline.world.calendar import DAY, LONGEST_WAIT, MINUTE, last_dawn, table_words
from boline.world.measures import NUMBER_WORDS, UNITS, time_amounts, worked_duration
from boline.world.spells import catalogued

Span = Annotated[str, about("How long, like 3r (rounds), 6t (turns), 2h or 1d4 turns. Dice are rolled in secret.")]
Everyone = Annotated[bool, about("Every player sees it, and so does the projector.")]

_PAUSE = "Stop its time running. With no effect named, pause all effects on or cast by those in --on."
_HOW_TO_WRITE = 'write it like 3r (rounds), 6t (turns), 1.5h or "1d4 turns"'
_AMOUNT_WORDS = {*NUMBER_WORDS, "hundred", "dozen", "half", "quarter", "few", "several", "couple", "some", "many"}
_JOINING_WORDS = {"of", "or", "to", "and", "+", "-", "x", "times", "every", "each"}


class AddEffect(Edit, frozen=True):
    """Start a timer of your own, such as a torch or a repeating check. The characters that it affects are told."""

    usage = "effect add TEXT..."
    example = "effect add Torch --on Jost --for 6t --everyone"
    phrase = "add the effect {text} for {for} | add the effect {text}"

    text: Annotated[str, about("A name for the timer.")]
    on: Whom = ()
    span: Span = field(default="", name="for")
    secret: Annotated[bool, about("Tell no one, not even its targets.")] = False
    everyone: Everyone = False
    every: Annotated[str, about("How often it repeats, like 2t. With no --for, it repeats until dawn.")] = ""
    table: Annotated[str, about("A table to roll, in secret, at each repeat.", pick="table")] = ""

    def play(self, world: World) -> dict[Literal["effect"], str]:
        if self.secret and self.everyone:
            raise Misuse(say("An effect is --secret or for --everyone, and not both."))
        text, every = (self.text, self.every) if self.every else _split_every(self.text)
        text, span = (text, self.span) if self.span else _split_span(text)
        if self.table and not every:
            raise Misuse(say("A timer rolls its --table at each repeat; say how often with --every."))
        _span_bounds(world, span)
        spell = catalogued(world, text)
        effect = Effect(title=spell.name if spell and spell.open else text, on=find_targets(world, self.on))
        effect.spell, effect.seen_by_all = bool(spell and spell.name == effect.title), self.everyone
        effect.known_to = [] if self.secret else [target.id for target in effect.on if target.id]
        if every:
            self._begin_repeating(world, effect, every, span)
        else:
            begin(world, effect, span, 1)
        warn_of_typos(world, effect.on)
        return {"effect": effect.title}

    def _begin_repeating(self, world: World, effect: Effect, every: str, span: str) -> None:
        seconds, table = _fixed_span(world, every), find_table(world, self.table) if self.table else None
        until_dawn = f"{(last_dawn(world.now) + DAY) * MINUTE - world.instant} seconds"
        if seconds > _span_bounds(world, span or until_dawn)[1]:
            raise Refusal(say("{} would end before its first repeat; give a longer time with --for.", effect.title))
        imported = table.id if table and table.id else None
        effect.repeat = Repeat(seconds, world.instant + seconds, imported, built_in_name(self.table))
        news = f"comes round every {worked_duration(every, 1)}{f' for {worked_duration(span, 1)}' if span else ''}"
        world.records.add(effect).run_for(world, time_amounts(span or until_dawn, 1), news)
        if table:
            world.tell_referee("effect", f"It rolls {table.name} each time.")


class OnEffect(Edit, frozen=True):
    text: Annotated[str, about("The spell or the timer, or a word of its name.", pick="effect")]
    on: Whom = ()
    by: Annotated[str, about("Who cast it, if there are several.", pick="character")] = ""

    def effect(self, world: World) -> Effect:
        """The effect that is meant. If several are alike in every way, it is the one that will end first."""
        every = endable_effects(world)
        named = with_name(self.text, lambda name: [it for it in oldest_first(every) if fold(it.title) == fold(name)])
        named = named or matching(self.text, every, name_of=lambda effect: effect.title)
        if not named:
            hint = suggestion(self.text, {each.title for each in every}) or say(" `effects` lists what is.")
            whose = "" if world.refereeing else " by your casting"
            raise Refusal(say('Nothing called "{}" is in effect{}.{}', self.text, whose, hint))
        whom = find_targets(world, self.on)
        meant = [each for each in every if each in named and all(_among(world, each.on, [one]) for one in whom)]
        meant = [each for each in meant if not self.by or (each.by and _is_called(world, each.by, self.by))]
        kinds = list(dict.fromkeys(_description(world, each) for each in meant or named))[:MOST_OFFERED]
        if not meant:
            raise Refusal(f"There is no such {self.text} in effect, only {listed(kinds)}.")
        if len(kinds) > 1:
            raise Refusal(say('"{}" could be {}; say which with --on or --by.', self.text, listed(kinds, "or")))
        return _split_off(world, meant[0], whom)


def _is_called(world: World, target: Target, words: str) -> bool:
    return f" {fold(words)} " in f" {fold(target.called(world, truly=world.refereeing))} "


def _among(world: World, targets: list[Target], whom: list[Target]) -> list[Target]:
    """The targets that were named. Part of a name will do, unless it is all of another character's."""

    def is_named(target: Target, named: Target) -> bool:
        return target.id == named.id if target.id and named.id else _is_called(world, target, named.name)

    return [target for target in targets if any(is_named(target, each) for each in whom)]


def _split_off(world: World, effect: Effect, whom: list[Target]) -> Effect:
    """If the effect is also on others, give the named targets a copy of their own, and return that."""
    own = _among(world, effect.on, whom)
    if not own or own == effect.on:
        return effect
    effect.on, ids = [target for target in effect.on if target not in own], [target.id for target in own]
    knowing = [id for id in effect.known_to if id == effect.owner or id in ids]
    effect.known_to = [id for id in effect.known_to if id == effect.owner or id not in ids]
    return world.records.add(structs.replace(effect, on=own, known_to=knowing, repeat=copy(effect.repeat)))


class EndEffect(OnEffect, frozen=True):
    """End a spell, a timer or a curse now. With --on, only for those named. Players may end their own spells."""

    usage = "effect end TEXT..."
    example = "effect end Torch"
    players = True

    def play(self, world: World) -> dict[Literal["effect"], str]:
        effect = self.effect(world)
        effect.fall_due(world)
        return {"effect": effect.title}


class SetEffect(OnEffect, frozen=True):
    """Lengthen, shorten, pause, put away or reveal an effect. With --on, change it only for those targets."""

    usage = "effect set [TEXT...]"
    example = "effect set Torch --extend 2t"
    phrase = "change the effect {text} | change the effects"

    text: Annotated[str, about("The spell or the timer. Leave it out to pause or resume several.", pick="effect")] = ""
    extend: Annotated[str, about("How much longer, like 3r or 2t.")] = ""
    span: Span = field(default="", name="for")
    away: Annotated[bool, about("Keep it on the sheets, but leave it out of the list of effects.")] | None = None
    tell: Annotated[bool, about("Tell its targets about it.")] = False
    everyone: Everyone = False
    pause: Annotated[bool, about(_PAUSE)] | None = None

    def play(self, world: World) -> dict[Literal["effect"], str]:
        changes = self.extend or self.span or self.tell or self.everyone or self.away is not None
        if not (self.text if changes else self.pause is not None):
            raise Misuse(say(f"Say what to change, like `{self.example}`."))
        if not self.text:
            return {"effect": listed(each.title for each in self._pause(world, self._on_or_by(world)))}
        if self.extend and self.span:
            raise Misuse(say("Give --extend for how much longer, or --for for how long from now, and not both."))
        _span_bounds(world, self.span)
        effect = self.effect(world)
        if self.span or self.extend:
            self._retime(world, effect)
        if self.pause is not None:
            self._pause(world, [effect])
        if self.tell or self.everyone:
            if self.tell and not any(target.id for target in effect.on):
                raise Refusal(say("{} is on no character; --everyone shows it to all.", effect.title))
            effect.known_to = list(dict.fromkeys([*effect.known_to, *(each.id for each in effect.on if each.id)]))
            effect.seen_by_all |= self.everyone
            effect.report(world, "effect", "is in effect")
        if self.away is not None:
            effect.away = self.away
            news = say("is put away; `effects --all` lists it") if self.away else "is listed again"
            world.tell_referee("effect", say("{} {}.", effect.subject(world, truly=True), news))
        return {"effect": effect.title}

    def _on_or_by(self, world: World) -> Iterator[Effect]:
        """Every effect that is on those named or was cast by them, or if no one is named, every effect."""
        whom = find_targets(world, filter(None, [*self.on, self.by]))
        for effect in endable_effects(world):
            if not whom or (effect.by and _among(world, [effect.by], whom)):
                yield effect
            elif _among(world, effect.on, whom) and bool(effect.paused) != self.pause:
                yield _split_off(world, effect, whom)

    def _pause(self, world: World, effects: Iterable[Effect]) -> list[Effect]:
        if not (changed := [each for each in effects if bool(each.paused) != self.pause]):
            raise Refusal(say("No such effect is {}; `effects` lists them.", "running" if self.pause else "paused"))
        for effect in changed:
            effect.pause(world, bool(self.pause))
        return changed

    def _retime(self, world: World, effect: Effect) -> None:
        # Those who did not know how long it would last do not learn it now.
        told = effect.known_to, effect.seen_by_all
        if unknown := effect.source or (effect.owner and world.character(effect.owner).npc):
            effect.known_to, effect.seen_by_all = [], False
        if self.span:
            effect.run_for(world, time_amounts(self.span, 1), f"now lasts {worked_duration(self.span, 1)}")
        elif not effect.ends:
            raise Refusal(say("{} has no end time to extend; give it one with --for.", effect.title))
        else:
            effect.extend(more := _fixed_span(world, self.extend))
            sure = not effect.expected or effect.expected[0] == effect.expected[1]
            news = f"lasts {table_words(more, world.base.round)} more"
            effect.report(world, "effect", news + effect.until_clause(world) if sure else news)
        effect.known_to, effect.seen_by_all = told
        effect.expected = None if unknown else effect.expected


def _split_every(text: str) -> tuple[str, str]:
    """Take from a timer's name how often it repeats, as in "Check every 2 turns" or "Bell every hour for 1d"."""
    found = re.fullmatch(r"(.+) (?:every|each) +(\S.*?)( (?:for|on) .+)?", text, re.IGNORECASE)
    if not found or not (time_amounts(found[2], 1) or found[2].lower().split()[-1] in UNITS):
        return text, ""
    return found[1] + (found[3] or ""), f"1 {found[2]}" if found[2].lower() in UNITS else found[2]


def _split_span(text: str) -> tuple[str, str]:
    """Split a timer's name from a span of time typed within it, as in "Torch 6t" or "Oil for 2 rounds on the stair"."""
    head, on, place = text.partition(" on ")
    for words, rest in ((text.split(), ""), (head.split(), on + place)):
        cut = next((at for at in range(1, len(words)) if time_amounts(" ".join(words[at:]), 1)), len(words))
        name, span = " ".join(words[:cut]), " ".join(words[cut:])
        # In "Lamp two thirds of an hour" or "Torch 2 or 3 turns", what was read is only the end of the span.
        if _ends_in_span(words[1:cut]) or (span and words[cut - 1].lower() in _AMOUNT_WORDS | _JOINING_WORDS):
            fault = f'The span of time in "{text}" cannot be read; {_HOW_TO_WRITE}'
            raise Refusal(say("{}. If it is part of the name, add --for.", fault))
        if span:
            return name.removesuffix(" for") + rest, span
    return text, ""


def _ends_in_span(words: list[str]) -> bool:
    """Whether the words end in an attempt at a span, like "1-6 turns" or "6 trns". "Cell 6" and "Market day" do not."""
    *_, before, last = ["", "", *(word.lower().strip(".,()") for word in words)]
    if re.fullmatch(r"(?:[\d.,/-]*\d)?d\d+[-+\d]*|[\d.,/-]*\d(?!st|nd|rd|th)[a-z]+[a-z\d]*|\d+:\d\d", last):
        return True
    if before == "for" and re.search(r"\d", last):
        return True
    if before == "of":
        return last in UNITS and not _AMOUNT_WORDS.isdisjoint(word.lower() for word in words)
    is_amount = before in _AMOUNT_WORDS or before.endswith("teen") or re.search(r"\d$", before)
    return bool(is_amount and (last in UNITS or suggestion(last, set(UNITS.values()))))


def _description(world: World, effect: Effect) -> str:
    by = f" by {effect.by.called(world, truly=world.refereeing)}" if effect.by and effect.on else ""
    return effect.subject(world, truly=world.refereeing) + by


def _span_bounds(world: World, span: str) -> tuple[int, int]:
    least, most = duration_bounds(world, time_amounts(span, 1))
    if span and most <= 0:
        raise Refusal(f'"{span}" is not a span of time; {_HOW_TO_WRITE}.')
    if most > LONGEST_WAIT * MINUTE:
        raise Refusal(say("An effect may be timed for 100 years at the most, and {} is more; leave out --for.", span))
    return least, most


def _fixed_span(world: World, span: str) -> int:
    least, most = _span_bounds(world, span)
    if least < most:
        raise Refusal(say("--every and --extend take no dice, as {} has; give a number.", span))
    return most


class Effects(Query, frozen=True):
    """List the running spells and timers, with their targets and time left."""

    usage = "effects"
    players = True

    all: Annotated[bool, about("Include the effects that have been put away.")] = False

    def answer(self, world: World) -> Answer[dict[Literal["effects"], list[EffectView]]]:
        effects = running(world, away=self.all)
        return Answer(join("\n", map(effect_line, effects)) or "Nothing is in effect.", {"effects": effects})
