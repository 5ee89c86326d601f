"""The briefing (the date, the party, and what awaits a ruling), and the `show` and `inbox` commands."""

from typing import Annotated, Literal

from msgspec import Struct, structs

from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_own, players
from boline.game.characters.view import CharacterState, Sheet, card, card_lines, character_state, sheet, sheet_lines
from boline.game.effects.view import EffectView, effect_line, running
from boline.game.spells.rules import find_spell, known_to
from boline.game.works.rules import work_line
from boline.plugin.commands import Answer, Query, about
from boline.registry import REGISTRY, systems_in_play
from boline.text import indented, join, listed, say, section, tallied
from boline.world import Character, Ruling, World, calendar
from boline.world.events import marked
from boline.world.money import money_words

MOST_OTHERS = 12


class Today(Struct, kw_only=True):
    campaign: str
    date: str
    long_date: str
    time: str
    second: int
    """The seconds past the minute, which only rounds of combat add."""
    weekday: str
    """Empty on a festival outside the week."""
    full_date: str
    calendar: str
    base: str
    coin: str


class RulingView(Struct, kw_only=True):
    number: int
    date: str
    text: str
    character: str | None
    yes_or_no: bool
    word: str
    """The answer that Boline would act on, if there is one."""


class Briefing(Today, kw_only=True):
    party: list[str]
    glances: list[CharacterState]
    """The whole party for the referee; for a player, the player's own character."""
    notes: list[str]
    effects: list[EffectView]


class BriefingTruth(Briefing, kw_only=True):
    others: dict[str, str]
    """Non-player, retired and dead characters, each with its role or fate."""
    inbox: list[RulingView]


def today(world: World) -> Today:
    return Today(
        campaign=world.settings.title,
        date=calendar.iso_date(world.now, world.settings.calendar),
        long_date=world.date(world.now),
        time=calendar.time_of(world.now),
        second=world.clock.second,
        weekday=calendar.weekday(world.now, world.settings.calendar),
        full_date=calendar.full_date(world.now, world.settings.calendar),
        calendar=kept if isinstance(kept := world.settings.calendar, str) else kept.name,
        base=world.settings.base,
        coin=world.base.coin,
    )


def briefing(world: World) -> Briefing:
    # A player's briefing must not read the other characters, as `systems_in_play` does.
    own = world.records.get(Character, world.viewer)
    systems = dict.fromkeys([*world.settings.systems, *own.systems]) if own else systems_in_play(world)
    view = Briefing(
        **structs.asdict(today(world)),
        effects=running(world),
        party=world.store.party(),
        glances=[character_state(world, each) for each in _summarised(world)],
        notes=[line for name in systems for line in REGISTRY.hooks(name).briefing(world)],
    )
    if not world.refereeing:
        return view
    others = {each.name: each.fate or each.role for each in world.records.all(Character) if each.npc or each.retired}
    return BriefingTruth(**structs.asdict(view), others=others, inbox=inbox(world))


def _summarised(world: World) -> list[Character]:
    """A player's own character. For the referee, the party and any NPCs who are at work."""
    if not world.refereeing:
        return list(filter(None, [world.records.get(Character, world.viewer)]))
    world.records.of_kind("order")  # Read the whole party's orders in one query.
    busy = {work.owner for kind in REGISTRY.work_kinds for work in world.records.of_kind(kind)}
    return players(world) + [each for each in world.records.all(Character) if each.npc and each.id in busy]


def inbox(world: World) -> list[RulingView]:
    if not world.refereeing:
        raise Refusal("The inbox is for the referee.")
    return [
        RulingView(
            number=ruling.number,
            date=world.date(ruling.at),
            text=ruling.message,
            character=world.character(ruling.owner).name if ruling.owner else None,
            yes_or_no=ruling.yes_or_no,
            word=ruling.proposal.word if ruling.proposal else "",
        )
        for ruling in world.records.all(Ruling)
    ]


def briefing_lines(view: Briefing) -> list[str]:
    lines = [f"{view.campaign}: {view.full_date}, {view.time}", *indented(view.notes)]
    lines += section("In effect", map(effect_line, view.effects))
    for summary in view.glances:
        is_npc = isinstance(view, BriefingTruth) and summary.name in view.others
        lines += ["", *(marked(line, is_npc) for line in _summary_lines(summary, view.coin))]
    if not isinstance(view, BriefingTruth):
        return lines + section("The party", [listed(view.party)] if view.party else [])
    if not view.party and not view.others:
        lines += ["", say("No one is here yet. Try `boline character add Greta --class magic-user`.")]
    others = [f"{name} ({standing})" for name, standing in view.others.items()]
    if len(others) > MOST_OTHERS:
        others[MOST_OTHERS:] = [f"{len(others) - MOST_OTHERS:,} more"]
    lines += section("Others", [marked(listed(others))] if others else [])
    return lines + section(say("Awaiting a ruling (`answer NUMBER ...`)"), map(_ruling_line, view.inbox))


def _summary_lines(summary: CharacterState, coin: str) -> list[str]:
    state = [f"{summary.hp}/{summary.max_hp} hp", money_words(summary.purse, coin), *summary.conditions]
    state += ["away from home"] if summary.abroad else []
    ready = tallied(each.spell for each in summary.magic.ready for _ in range(each.count))
    lines = [f"Ready: {', '.join(ready)}"] if ready else []
    if pool := summary.magic.pool:
        lines.append(f"{pool.name}: {pool.points}")
    lines += [*summary.magic.lapsing, *(work_line(work, coin) for work in summary.works)]
    if summary.orders:
        waiting = f", with {summary.proposed:,} awaiting approval" if summary.proposed else ""
        lines.append(f"Orders: {summary.orders:,}{waiting}")
    return [f"{summary.name}, {summary.class_name} {summary.level} ({', '.join(state)})", *indented(lines)]


def _ruling_line(ruling: RulingView) -> str:
    return marked(say("{}. {} ({})", ruling.number, ruling.text, ruling.date))


class Show(Query, frozen=True):
    """Show a summary of the campaign, a character's sheet, or one of a character's spells."""

    usage = "show [NAME...]"
    example = "show Greta"
    players = True

    name: Annotated[str, about("The character.", pick="character")] = ""
    spell: Annotated[str, about("One of that character's spells.", pick="spell")] = ""

    def answer(self, world: World) -> Answer[Briefing | Sheet | dict[str, object]]:
        if not self.name:
            if self.spell:
                raise Misuse(say("--spell needs a character's name; `spell show` gives a spell on its own."))
            night = briefing(world)
            return Answer(join("\n", briefing_lines(night)), night)
        character = find_own(world, self.name)
        if self.spell:
            held = card(world, character, find_spell(world, self.spell, known_to(world, character)))
            own = {"level": held.level, "known": held.known, "books": held.books, **held.values}
            return Answer(join("\n", card_lines(held, character.name)), structs.asdict(held.spell) | own)
        view = sheet(world, character)
        return Answer(join("\n", sheet_lines(view)), view)


class Inbox(Query, frozen=True):
    """List the questions that are waiting for the referee."""

    usage = "inbox"

    def answer(self, world: World) -> Answer[dict[Literal["rulings"], list[RulingView]]]:
        rulings = inbox(world)
        return Answer(join("\n", map(_ruling_line, rulings)) or "Nothing awaits a ruling.", {"rulings": rulings})
