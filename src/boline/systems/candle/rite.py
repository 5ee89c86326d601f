"""The rite: its modifiers, its minutes and its saving throw, and then what it does to the wizard and the helpers."""

from functools import lru_cache
from typing import Literal, NotRequired, TypedDict

from msgspec import Struct

from boline.dice.notation import Notation, flat_die, parse
from boline.dice.source import Dice, Roll, Total
from boline.errors import Refusal
from boline.game.characters.health import hurt
from boline.game.characters.rules import Save, enlist, find_character, find_characters
from boline.game.effects.rules import touch
from boline.game.tables import roll_row, tables_called
from boline.game.time.rules import occupy
from boline.systems.candle.rulebook import CandleRules
from boline.systems.candle.stars import Stars, known_stars, stars_for
from boline.systems.candle.state import Kit, Prepared, UsualRite, candle_state
from boline.text import count, say
from boline.world import Book, Character, Page, World
from boline.world.calendar import TURN, last_dawn
from boline.world.classes import save_targets, slots
from boline.world.money import hundredths
from boline.world.spells import name_for_all

RiteOutcome = Literal["prepared", "failed", "backlash"]


class Rite(Struct, frozen=True):
    """All that decides how a rite goes. It needs no campaign, so play, odds and advice share it."""

    rules: CandleRules
    level: int
    target: int
    """The caster's save against spells."""
    intelligence: int
    slot_levels: tuple[int, ...]
    kit: Kit
    allotment_cast: bool = False
    fleeting: bool = False
    quiet: bool = False
    apprentice: bool = False
    fellows: int = 0
    worthy_fellows: int = 0
    holy_ground: int | None = None
    foe: int | None = None
    magical_foe: int | None = None
    """The last three are distances in feet, or None where there is no such thing nearby."""
    referee: int = 0

    def modifiers(self, stars: Stars) -> dict[str, int]:
        """Each modifier to the save that is not zero, in the post's order."""
        rules, bonus, kit, feet = self.rules, self.rules.modifiers, self.kit, self.rules.distances
        bands = ((rules.highest_int, bonus.highest_int), (rules.high_int, bonus.high_int))
        before = {
            "candles": bonus.candle * kit.candles,
            "book": bonus.book * kit.book,
            "apprentice": bonus.apprentice * self.apprentice,
            "fellow": bonus.fellow * min(self.worthy_fellows, rules.fellows_counted),
        }
        after = {
            "salt": bonus.salt * kit.salt,
            "incense": bonus.incense * kit.incense,
            "ill stars": bonus.ill_stars * (stars == "ill"),
            "good stars": bonus.good_stars * (stars == "good"),
            "holy ground": bonus.holy_ground * self._near(self.holy_ground, feet.holy_ground),
            "quiet": bonus.quiet * self.quiet,
            "foe": bonus.foe * self._near(self.foe, feet.foe),
            "magical foe": bonus.magical_foe * self._near(self.magical_foe, feet.magical_foe),
            "lowest level": bonus.lowest_level * (self.level == min(self.slot_levels, default=0)),
            "highest level": bonus.highest_level * (self.level == max(self.slot_levels, default=0)),
            "allotment cast": bonus.allotment_cast * self.level * self.allotment_cast,
            "INT": next((modifier for least, modifier in bands if self.intelligence >= least), 0),
            "referee": self.referee,
        }
        # The referee may call a trapping anything, and it must not take the place of another line.
        taken = before | after
        used = {f"{name} (trapping)" if name in taken else name: rules.trappings[name] for name in kit.devices}
        return {name: modifier for name, modifier in (before | used | after).items() if modifier}

    @property
    def minutes(self) -> int:
        extra, participants = self.rules.extra_minutes, 1 + self.apprentice + self.fellows
        return (
            self.rules.minutes_per_level * self.level
            + extra.candle * max(0, self.kit.candles - extra.free_candles)
            + extra.assistant * self.fellows
            + extra.salt * max(0, participants - extra.free_in_salt) * self.kit.salt
            + extra.quiet * self.level * self.quiet
        )

    @property
    def price(self) -> int:
        """The cost of the incense, in hundredths of a coin. Nothing else in a rite has a price."""
        return hundredths(self.rules.incense_price) * self.level * self.kit.incense

    @property
    def harm(self) -> Notation:
        return parse(f"{self.rules.backlash.dice * self.level}{flat_die(self.rules.backlash.sides)}")

    @lru_cache(maxsize=256)  # noqa: B019 - a rite is a small value, and a forecast repeats the same few
    def save(self, stars: Stars) -> Save:
        """The saving throw, in which a natural 1 can succeed and a natural 20 can fail."""
        return Save(self.target, sum(self.modifiers(stars).values()))

    @lru_cache(maxsize=256)  # noqa: B019
    def itemised(self, stars: Stars) -> str:
        return ", ".join(f"{name} {bonus:+}" for name, bonus in self.modifiers(stars).items()) or "no modifiers"

    def resolve(self, dice: Dice, roll: Roll, stars: Stars) -> tuple[RiteOutcome, int]:
        """Roll the save. Returns the outcome and the number on the die. A miss on a low number is a backlash."""
        save, safe = self.save(stars), self.rules.safe_allotment and not self.fleeting

        def outcome(rolled: int) -> RiteOutcome:
            if save.passes(rolled):
                return "prepared"
            return "backlash" if rolled <= self.rules.backlash.threshold * self.level and not safe else "failed"

        rolled = dice.die(roll, 20, by=outcome)
        return outcome(rolled), rolled

    def _near(self, feet: int | None, feet_per_level: int) -> bool:
        return feet is not None and feet <= feet_per_level * self.level


_PUBLIC_OUTCOMES = {"prepared": "succeeds", "failed": "fails", "backlash": "fails, and lashes back"}


class RiteResult(TypedDict):
    outcome: RiteOutcome | Literal["interrupted"]
    modifier: int
    minutes: int
    fleeting: bool
    damage: NotRequired[int]
    mishap: NotRequired[str]
    """The row that was rolled on the referee's table of mishaps."""


def find_assistants(world: World, caster: Character, apprentice: str, fellows: tuple[str, ...]) -> list[Character]:
    """The apprentice, if there is one, and then the fellows."""
    assistants = ([find_character(world, apprentice)] if apprentice else []) + find_characters(world, fellows)
    for each in assistants:
        if each is caster or assistants.count(each) > 1:
            raise Refusal(f"{each.name} can take only one part in the rite; name each person once.")
        enlist(world, caster, each, "assist")
        if world.blind:  # the player may not read the helper's sheet, so the odds assume an equal of the caster
            each.class_name, each.level, each.free_at = caster.class_name, caster.level, 0
    return assistants


class Preparation(Struct):
    """A rite as one wizard is about to perform it in the campaign."""

    rite: Rite
    caster: Character
    spell: str
    assistants: list[Character]
    source: tuple[Book, Page] | None
    start: int
    moment: int
    """The time that decides which day it belongs to: its start, or now for a hidden wizard ahead of the clock."""
    usual: UsualRite | None = None
    """How to repeat it. None if it is already a repeat."""
    lacks: str = ""
    """For a repeat, the usual things and helpers that are missing, in words."""
    harm: Total | None = None

    @property
    def fleeting_turns(self) -> int:
        return self.caster.level * self.rite.rules.fleeting_turns

    @property
    def devices_at_risk(self) -> dict[str, str | Book]:
        """What a backlash can destroy, by name. The spellbook's name must differ from any trapping's."""
        devices: dict[str, str | Book] = {name: name for name in self.rite.kit.devices}
        if self.rite.kit.book and self.source and self.rite.rules.book_is_device:
            devices["own spellbook" if "book" in devices else "book"] = self.source[0]
        return devices

    def assistant_save(self, world: World, assistant: Character) -> Save:
        penalty = self.rite.rules.backlash.lesser_assistant if assistant.level < self.caster.level else 0
        return Save(save_targets(world, assistant)["magic"], penalty)

    def stock_left(self, world: World) -> dict[str, int]:
        """The stock as it will be after the rite. Refuses more candles or salt than the rules or the stock allow."""
        kit, rules, stock = self.rite.kit, self.rite.rules, candle_state(world, self.caster).stock
        if kit.candles > (most := rules.most_candles):
            world.forbid(f"A rite may burn {count(most, 'candle')} here, not {kit.candles}; see candle.max-candles.")
        if kit.candles < (fewest := rules.min_candles):
            world.forbid(f"A rite needs {count(fewest, 'candle')} here, not {kit.candles}; see candle.min-candles.")
        used = {"candles": kit.candles, "salt": int(kit.salt)}
        for name in used:
            if name in stock and used[name] > stock[name]:
                lack = f"{self.caster.name}'s stock of {name} is {stock[name]}, and this takes {used[name]}"
                world.forbid(say("{}; see `stock`.", lack))
        return {name: max(0, has - used.get(name, 0)) for name, has in stock.items()}

    def consume(self, world: World) -> None:
        left = self.stock_left(world)
        world.pay(self.caster, self.rite.price, "incense")
        candle_state(world, self.caster).stock = left

    def perform(self, world: World, *, interrupted: bool = False) -> RiteResult:
        rite, caster, state = self.rite, self.caster, candle_state(world, self.caster)
        circle, end = [caster, *self.assistants], self.start + (minutes := rite.minutes)
        self.consume(world)
        if rite.kit.book and self.source:
            touch(world, self.source[0], caster)
        stars = known_stars(world, self.moment) or ("neutral" if interrupted else stars_for(world, circle, self.moment))
        day = state.day = state.day_of(self.moment)
        occupy(world, circle, self.start, minutes)
        subject = f"{caster.name}'s rite for {self.spell}" + (f", without {self.lacks}" if self.lacks else "")
        save = rite.save(stars)
        time = count(minutes, "minute") + ("" if end == world.now else f" to {world.when(end)}")
        result = RiteResult(outcome="interrupted", modifier=save.modifier, minutes=minutes, fleeting=False)
        if interrupted:
            world.tell(circle, "interrupted", f"{subject} is broken off: {time} lost.")
            return result
        if not rite.fleeting:
            if self.usual:
                state.add_usual(self.usual, day, slots(world, caster).get(rite.level, 0))
            day.begun = True
        outcome, rolled = rite.resolve(world.dice, self._roll("save", caster).of(f"the rite for {self.spell}"), stars)
        result["outcome"] = outcome
        if outcome == "prepared":
            result["fleeting"], after = rite.fleeting, self._hold(world, end)
        else:
            day.locked.append(self.spell)
            after = " It cannot be tried again today." if day.dawn == last_dawn(world.now) else ""
        subject += f"{',' if self.lacks else ''} {_PUBLIC_OUTCOMES[outcome]}"
        text = f"{subject} ({rite.itemised(stars)}). {save.working(rolled)}: {outcome}, {time}.{after}"
        public = f"{caster.name}'s rite for {name_for_all(world, self.spell)} {_PUBLIC_OUTCOMES[outcome]}."
        world.tell(circle, outcome, text, openly=public, spell=self.spell)
        if outcome == "backlash":
            result["damage"] = self._backlash(world)
            if mishap := self._mishap(world):
                result["mishap"] = mishap
        return result

    def _roll(self, name: str, whose: Character) -> Roll:
        """A roll that everyone in the circle sees."""
        return Roll(name, whose.name, tuple(each.id for each in [self.caster, *self.assistants]))

    def _hold(self, world: World, end: int) -> str:
        """Give the wizard the spell. For a fleeting spell, returns a sentence that says how long it lasts."""
        state, place = candle_state(world, self.caster), (at.id for at in self.source or ())
        until = end + self.fleeting_turns * TURN if self.rite.fleeting else None
        state.set_held([*state.held, Prepared(self.spell, self.rite.level, until, *place)])
        return f" It is fleeting: good through {world.when(until)}, unless other magic is used first." if until else ""

    def _mishap(self, world: World) -> str:
        """Roll on the referee's table, if the house rules name one, and return the row's text."""
        name, circle = self.rite.rules.backlash.table, [self.caster, *self.assistants]
        if not name or world.rehearsal:
            return ""
        if not (tables := tables_called(world, name)):  # a calculator has no tables, and imported rules bring none
            text = f"Roll on the table {name} as well; Boline has no copy of it here."
            world.tell_referee("mishap", text, self.caster)
            return ""
        row, line = roll_row(world, tables[0], self._roll("table", self.caster))
        world.tell(circle, "mishap", f"{self.caster.name}'s rite brings a mishap. {line}")
        return row["text"]

    def _backlash(self, world: World) -> int:
        """Roll the damage once. The wizard takes it, and each helper and each trapping makes a save."""
        caster = self.caster
        harm = self.harm = world.dice.total(self._roll("harm", caster), self.rite.harm.text)
        hurt(world, caster, harm.value, f" ({harm})")
        for assistant in self.assistants:
            saved, working = self.assistant_save(world, assistant).roll(world.dice, self._roll("assistants", assistant))
            if saved:
                world.tell(assistant, "spared", f"{assistant.name} is spared ({working}).")
            else:
                hurt(world, assistant, harm.value, f" ({working})")
        for name, device in self.devices_at_risk.items():
            saved, working = Save(self.rite.target).roll(world.dice, self._roll("devices", caster).of(f"the {name}"))
            text = f"{caster.name}'s {name} {'survives' if saved else 'is destroyed'} ({working})."
            world.tell(caster, "spared" if saved else "destroyed", text, openly=not saved, device=name)
            if not saved and isinstance(device, Book):
                world.records.remove(device)
            elif not saved:
                caster.gear = [gear for gear in caster.gear if gear != device]
        return harm.value
