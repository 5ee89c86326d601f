"""The campaign as one command or one reader sees it: its settings, its clock, and the things that fall due."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Literal, TypeVar, cast

from msgspec import structs

from boline.dice.source import EVERYONE, REFEREE, ActionDice, Dice
from boline.errors import Damaged, Forbidden, Refusal, TooSoon, Unaffordable
from boline.text import Message, on_one_line, parts_in, say
from boline.world import calendar, measures
from boline.world.base import ClassTable, base_game
from boline.world.calendar import MINUTE, Calendar
from boline.world.characters import Character
from boline.world.events import Event, Fact, Proposal, Reach, Ruling
from boline.world.money import Sum, as_number, coins, worth
from boline.world.records import Due, OverlayStore, Record, Records, RecordStore

BaseName = Literal["lotfp", "bx"]
T = TypeVar("T")

COINS = "common.coins."
THREE_POSTS = ("libellus", "candle", "maleficar")
"""The magic systems of a campaign that names none."""
BASE_MAGIC = "vancian"
"""The base game's own magic system, for a character whom none of the campaign's systems suits."""


class Settings(Record, kw_only=True):
    kind = "settings"
    single = True
    ordered = ("systems",)

    title: str
    calendar: Calendar
    base: BaseName
    systems: tuple[str, ...] = THREE_POSTS
    """The magic systems that the referee has named. `systems_in_play` adds any that a character has brought in."""
    switches: dict[str, str] = {}
    replaced: dict[str, int] = {}
    """The id of the referee's table that replaces each built-in one."""
    sample: bool = False
    """Whether Boline made the campaign, for a newcomer to look around."""

    def validate(self) -> None:
        calendar.rules_of(self.calendar).validate()


class Clock(Record, kw_only=True):
    """The time, in minutes. Rest is counted here and not on each character, so that a wait need not change them all."""

    kind = "clock"
    single = True

    now: int
    settled: int
    """The earliest time at which a short act can start. Since then, different characters' acts may overlap."""
    second: int = 0
    """The seconds that have passed in the present minute."""
    waited: int = 0
    woke: int = 0
    """`waited` is the total of all waiting, in minutes, and `woke` is when the last wait ended."""
    camp_began: int = 0
    camp_ended: int = 0
    """The value of `waited` at each end of the latest unbroken rest for those who are away from home."""
    camp_waited: int = 0
    camp_woke: int = 0
    """The value of `waited`, and the time, when the last full rest for those away from home ended."""
    rests_reported: dict[int, int] = {}
    """For each character whose magic system hears of rests, when the last rest that it heard of ended."""
    wounds_uncounted: bool = False
    """The campaign is older than healing at home, which begins for its wounded with the next wait."""
    rulings: int = 0


class World:
    def __init__(
        self, store: RecordStore, viewer: int, dice: Dice, *, force: bool = False, rehearsal: bool = False
    ) -> None:
        """In a rehearsal nothing falls due and nothing is saved. A player's rehearsal is `blind`: it has no secrets."""
        self.blind = rehearsal and viewer != REFEREE
        self.records = Records(store, forgetful=self.blind)
        self.viewer = viewer
        self.dice = dice
        self.force = force
        self.rehearsal = rehearsal
        self.on_order = False
        """Whether the act is a queued order, which the referee has approved and which does not move the clock."""
        self.reserve = 0
        """What a queued act must leave in the purse."""
        self.overrules_dates = False
        """Whether to overrule `TooSoon`, in order to find out whether anything but the date is in the way."""
        self.overruled: list[Forbidden] = []
        self.meant: dict[tuple[str, str], str] = {}
        """The full name of each thing that has been picked by name, under its kind and what was typed."""
        self.numbered: dict[str, int] = {}
        """The id of each thing that has been picked by number. A stored act brings its own."""
        self.named: set[int | str] = set()
        """The ids of the records that the act has named or handled. A spell may have no id, and so goes by its name."""
        self.events: list[Event] = []
        self.secret_results: dict[str, object] = {}
        """Keys of the action's result that only the referee gets."""
        self.covert: set[int] = set()
        """The characters who are using a stolen or accursed thing in the present act. `tell` keeps their secret."""
        self.rolled_durations: dict[str, list[tuple[str, str]]] = {}
        """In a rehearsal, the dice and units for which each effect would last."""
        self.repeats = Counter[int]()
        """How many times each timer has come round in this command."""
        self.classes: dict[str, ClassTable] = {}
        self.cache: dict[object, Any] = {}
        self.store = store
        """The campaign as it is stored. A copy shares it, but draws its records from the world that it copies."""
        settings, clock = self.records.get(Settings, 0), self.records.get(Clock, 0)
        if not settings or not clock:
            raise Damaged("it has no clock, and cannot be played")
        self.settings, self.clock = settings, clock
        self.follow(settings.switches)
        if isinstance(dice, ActionDice):
            dice.now = lambda: clock.now

    def follow(self, switches: dict[str, str]) -> None:
        """Play by these house rules, some of which change the base game's values."""
        self.settings.switches = switches
        self.base = base = base_game(self.settings.base)
        if switches:
            worths = {name.removeprefix(COINS): int(it) for name, it in switches.items() if name.startswith(COINS)}
            coin, round = switches.get("common.coin", base.coin), int(switches.get("common.round-seconds", base.round))
            self.base = structs.replace(base, coin=coin, coins=base.coins | worths, round=round)

    def copy(self, dice: Dice, *, rehearsal: bool = False, only: int | None = None) -> "World":
        """A copy of this world as it now stands, in which something can be tried and thrown away.

        A player's `rehearsal` forgets the secrets. With `only`, just that character's affairs fall due.
        """
        store = OverlayStore(self.records, only)
        copy = World(store, self.viewer, dice, force=self.force, rehearsal=rehearsal)
        copy.rehearsal, copy.blind = rehearsal or self.rehearsal, copy.blind or self.blind
        copy.store, copy.numbered = self.store, dict(self.numbered)
        copy.on_order, copy.reserve, copy.classes = self.on_order, self.reserve, self.classes
        return copy

    def seen_by(self, viewer: int) -> "World":
        """The campaign as it is stored, for building another viewer's views."""
        return World(self.store, viewer, ActionDice())

    @contextmanager
    def ordered_by(self, character: int, *, force: bool = False, reserve: int = 0) -> Iterator[None]:
        """Act as that character's player would, so that names and refusals go by what that player knows."""
        before = self.viewer, self.force, self.on_order, self.reserve, self.secret_results
        told, self.events = self.events, []
        self.viewer, self.force, self.on_order, self.reserve, self.secret_results = character, force, True, reserve, {}
        try:
            with self.separate_act():
                yield
        finally:
            told += self.events
            self.events = told
            self.viewer, self.force, self.on_order, self.reserve, self.secret_results = before

    @contextmanager
    def separate_act(self, covert: Iterable[int] = ()) -> Iterator[None]:
        """Start a new act within a command, with its own covert characters and numbered things."""
        before, self.covert, self.numbered = (self.covert, self.numbered), set(covert), {}
        try:
            yield
        finally:
            self.covert, self.numbered = before

    def is_in_the_open(self, characters: Iterable[Character]) -> bool:
        """Whether the party may hear of what these characters are now doing."""
        return not any(each.hidden or each.id in self.covert for each in characters)

    @property
    def solo(self) -> bool:
        """Whether the viewer is a player who plays alone, with no referee in Boline."""
        return self.viewer > EVERYONE and self.settings.switches.get("common.solo") == "on"

    @property
    def needs_approval(self) -> bool:
        return not (self.refereeing or self.solo)

    @property
    def must_ask(self) -> bool:
        """Whether a decision that is not the player's own must wait for the referee."""
        return self.needs_approval and not (self.rehearsal or self.on_order)

    def cached(self, key: object, build: Callable[[], T]) -> T:
        """While things fall due, build a value only once. Each move of the clock, and each order, clears the cache."""
        if not self.dice.falling_due or key not in self.cache:
            self.cache[key] = build()
        return cast("T", self.cache[key])

    @property
    def now(self) -> int:
        return self.clock.now

    @property
    def instant(self) -> int:
        """Now, in seconds."""
        return self.clock.now * calendar.MINUTE + self.clock.second

    @property
    def refereeing(self) -> bool:
        return self.viewer == REFEREE

    def character(self, id: int | None) -> Character:
        character = self.records.get(Character, id)
        if not character:
            raise Refusal("That character is no longer in the campaign.")
        return character

    def coins(self, hundredths: int) -> str:
        return coins(hundredths, self.base.coin)

    def money(self, typed: Sum) -> int:
        """A sum such as 120, "5gp" or "3 gp, 14 sp", in hundredths of the standard coin."""
        return worth(typed, self.base.coin, self.base.coin, self.base.coins)

    def spare(self, character: Character) -> int:
        """How much the character may spend, leaving any reserve that the present order keeps."""
        return max(0, character.purse - self.reserve)

    def pay(self, character: Character, price: int, purpose: str) -> int:
        """Take money from a purse, and return how much was paid. Even if overruled, a purse never goes negative."""
        if price > character.purse:
            needs = f"{character.name} needs {self.coins(price)} for {purpose}"
            holds = f"the purse holds {self.coins(character.purse)}"
            self.forbid(Unaffordable(say("{}, and {}; the referee can add to it with `earn`.", needs, holds)))
        if self.reserve and price > (to_spare := self.spare(character)):
            raise Unaffordable(f"It costs {self.coins(price)}, and the purse has {self.coins(to_spare)} to spare.")
        paid = min(price, character.purse)
        self.earn(character, -paid, purpose)
        return paid

    def earn(self, character: Character, amount: int, reason: str) -> None:
        """Add to a purse; the amount is negative for a payment. The `purse` events that this tells are the ledger."""
        if amount:
            character.purse = purse = character.purse + amount
            verb = "gains" if amount > 0 else "pays"
            text = f"{character.name} {verb} {self.coins(abs(amount))} ({reason}); purse {self.coins(purse)}."
            self.tell(character, "purse", text, amount=as_number(amount), balance=as_number(purse), reason=reason)

    def after(self, span: str) -> int:
        """The instant, in seconds, at which a typed span from now ends."""
        return self.instant + self.lasting(measures.span_parts(span))

    def lasting(self, parts: Iterable[tuple[int, str]]) -> int:
        """How many seconds these numbers of units come to, from now."""
        return measures.later(self.instant, parts, self.settings.calendar, self.base.round) - self.instant

    def date(self, moment: int) -> str:
        return calendar.long_date(moment, self.settings.calendar)

    def midnight(self, date: str) -> int:
        """The minute at which a typed date begins. A date with no year is in the present year."""
        rules = calendar.rules_of(self.settings.calendar)
        return rules.read(date, this_year=rules.date_of(self.now // calendar.DAY)[0]) * calendar.DAY

    def date_and_time(self) -> str:
        return f"{calendar.full_date(self.now, self.settings.calendar)}, {calendar.time_of(self.now)}"

    def when(self, moment: int) -> str:
        """A moment's time, with its date unless it is today."""
        today = moment // calendar.DAY == self.now // calendar.DAY
        return calendar.time_of(moment) + ("" if today else f" on {self.date(moment)}")

    def forbid(self, reason: str | Forbidden) -> None:
        """Refuse by a rule that the referee may overrule. If it is overruled this returns, so the caller must go on."""
        obstacle = Forbidden(reason) if isinstance(reason, str) else reason
        if not (self.force or (self.overrules_dates and isinstance(obstacle, TooSoon))):
            raise obstacle
        news = "Overruled: " + obstacle.message
        if not any(event.kind == "overruled" and event.text == news for event in self.events):
            self.overruled.append(obstacle)
            self.tell_referee("overruled", news)

    def tell(
        self, to: Character | Iterable[Character], kind: str, text: str, /, openly: bool | str = False, **facts: Fact
    ) -> None:
        """Record what these characters' players learn. The first character is the one whom it concerns.

        What is done `openly` goes into the party's story too: in the same words, or in those given.
        """
        told = [to] if isinstance(to, Character) else list(to)
        reach: Reach = "" if all(each.npc for each in told) else "player"
        if reach and openly and self.is_in_the_open(told):
            reach = "party"
        gist = str(openly) if isinstance(openly, str) and reach == "party" else ""
        self._record(kind, text, tuple(each.id for each in told), told[0], facts, reach, gist)

    def announce(self, kind: str, text: str, /, **facts: Fact) -> None:
        self._record(kind, text, (EVERYONE,), None, facts, "party")

    def tell_referee(self, kind: str, text: str, about: Character | None = None, /, **facts: Fact) -> None:
        """Record what only the referee learns."""
        self._record(kind, text, (), about, facts)

    def ask_referee(
        self,
        question: str,
        about: Character | None = None,
        proposal: Proposal | None = None,
        topic: str = "",
        *,
        asked: bool = False,
        effect: int | None = None,
    ) -> None:
        """Put a question in the referee's inbox. It is kept to one line, so that it cannot pass for several."""
        if about and self._pending(about, topic):
            return
        self.clock.rulings += 1
        line = on_one_line(question)
        ruling = Ruling(number=self.clock.rulings, at=self.now, text=str(line), parts=parts_in(line), proposal=proposal)
        ruling.owner, ruling.topic, ruling.asked, ruling.effect = about.id if about else None, topic, asked, effect
        self.tell_referee("ruling", line, about, number=self.records.add(ruling).number)

    def withdraw(self, about: Character, topic: str) -> bool:
        """Let a question lapse, and say whether there was one."""
        if ruling := self._pending(about, topic):
            self.records.remove(ruling)
        return ruling is not None

    def _pending(self, about: Character, topic: str) -> Ruling | None:
        rulings = self.records.all(Ruling, owner=about.id) if topic else []
        return next((ruling for ruling in rulings if ruling.topic == topic), None)

    @contextmanager
    def falling_due(self, owner: int | None) -> Iterator[None]:
        """Mark that something is falling due. No player is asked for its dice, as that would reveal what is coming."""
        self.dice.falling_due = f"{owner} {self.instant}"
        try:
            with self.separate_act():
                yield
        finally:
            self.dice.falling_due = ""

    def _record(
        self,
        kind: str,
        text: str,
        audience: tuple[int, ...],
        about: Character | None,
        facts: dict[str, Fact],
        reach: Reach = "",
        gist: str = "",
    ) -> None:
        facts, whom = ({"character": about.name, **facts}, about.id) if about else (facts, None)
        fact_parts = {}
        for key, fact in facts.items():
            if isinstance(fact, Message):
                facts[key], fact_parts[key] = str(fact), fact.parts
        due, parts = bool(self.dice.falling_due), parts_in(text)
        self.events.append(Event(kind, str(text), self.now, audience, whom, due, facts, reach, gist, parts, fact_parts))


class Timed(Due, kw_only=True):
    """A thing that falls due."""

    daily: ClassVar[bool] = False
    """Whether it recurs every day. It then falls due only once in each move of the clock, on the last day."""
    perishable: ClassVar[bool] = False
    """Whether something is lost when it falls due, so that another player needs permission to use up its time."""
    queued: ClassVar[bool] = False
    """Whether it takes its turn in its owner's queue of orders, and has no time of its own."""

    @property
    def instant(self) -> int | None:
        """When it falls due, in seconds."""
        return None if self.due is None else self.due * MINUTE

    def turn_by(self, world: World, due: int, end: int) -> int:
        """When it falls due in a move of the clock to `end`. What recurs may leave its earlier times to catch up."""
        return end - (end - due) % (calendar.DAY * MINUTE) if self.daily else due

    def fall_due(self, world: World) -> None:
        """Do what happens, and move or clear `due`."""
        raise NotImplementedError
