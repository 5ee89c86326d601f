"""Running a command: as one transaction in an open campaign, or as a calculation that needs no campaign."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol, Self, TypedDict, TypeVar, Unpack, cast, overload

from msgspec import Raw, Struct, json, structs

from boline.dice.source import EVERYONE, REFEREE, ActionDice, Faces
from boline.engine.permission import permit, roll_names
from boline.engine.reply import JournalCommand, LongReply, Reply, Report, reply_to
from boline.errors import Misuse, Refusal
from boline.game.characters.rules import find_character, find_characters, find_own
from boline.plugin.commands import Action, Answer, Calculation, CalculatorContext, Command, Query, QueryWithOdds
from boline.plugin.fields import checked, fields_of, format_command, stored_fields
from boline.registry import REGISTRY, calculator_rules, require_in_play
from boline.storage.drafts import new_file
from boline.storage.file import CampaignFile, Older
from boline.storage.journal import ABSENT, Entry, Journal
from boline.storage.records import Access, StoredRecords
from boline.text import join, listed, printable, say
from boline.world import Character, Ruling, World
from boline.world.calendar import Calendar, dawn_on
from boline.world.events import AwaitsReferee, marked
from boline.world.records import MemoryStore, change_to
from boline.world.world import BaseName, Clock, Settings

if TYPE_CHECKING:
    from boline.engine.history import EntryView
    from boline.game.briefing import Briefing
    from boline.game.characters.view import Sheet
    from boline.plugin.odds import Odds

DEFAULT_DATE = "1632-01-01"

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
K = TypeVar("K")

# A view reaches the caller of `do` as a plain dict.
View = Struct | dict[str, object]
ViewList = Mapping[K, Iterable[Struct]]

Viewer = int | str
"""`REFEREE`, `EVERYONE`, or a character by name or id."""


class Unconfirmed(Refusal):
    """The command has a warning. Show it, and to go ahead, send the command again with the warning as `agreed`."""


class Withdrawn(Refusal):
    """The client has withdrawn this key, so the command, which arrived late, does nothing."""


class Undone(Refusal):
    """This key belongs to an action that has since been undone."""


class Plays(Protocol[R_co]):
    """This and the next four let a type checker read a command's result off the method that makes it."""

    def play(self, world: World) -> R_co: ...


class Answers(Protocol[R_co]):
    def answer(self, world: World) -> Answer[R_co]: ...


class Calculates(Protocol[R_co]):
    def calculate(self, context: CalculatorContext) -> Answer[R_co]: ...


class Recalls(Protocol[R_co]):
    def recall(self, world: World) -> Answer[R_co]: ...


class Reports(Protocol[R_co]):
    def report(self, world: World) -> LongReply[R_co]: ...


class DoOptions(TypedDict, total=False):
    """The options of `Campaign.do`."""

    viewer: Viewer
    force: bool
    faces: Faces | None
    ask: bool
    answers: Iterable[Sequence[int]]
    seed: str | None
    key: str | None
    agreed: str | None


class Campaign:
    """One campaign file, for one thread at a time. Any number may be open on the same file."""

    def __init__(self, path: str | os.PathLike[str], *, draft: str = "", older: Older = "migrate") -> None:
        self.file = CampaignFile(os.fspath(path), draft=draft, older=older)
        self.store = StoredRecords(self.file)
        self.journal = Journal(self.file)
        self.access = Access(self.file)

    @classmethod
    @contextmanager
    def founding(cls, path: str | os.PathLike[str]) -> Iterator[Self]:
        """A new file with no records yet, to be filled in one transaction. If that fails, there is no file."""
        with new_file(os.fspath(path)) as draft, cls(path, draft=draft) as campaign, campaign.together():
            campaign.file.lay_out()
            yield campaign

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        title: str,
        date: str = DEFAULT_DATE,
        calendar: Calendar = "gregorian",
        base: BaseName = "lotfp",
        magic: str | Iterable[str] = (),
    ) -> Self:
        """Start a campaign. `magic` names its magic systems, in a list or with commas between them."""
        with cls.founding(path) as campaign:
            campaign.begin(title, date, calendar, base, magic.split(",") if isinstance(magic, str) else magic)
        return cls(path)

    def begin(
        self,
        title: str,
        date: str,
        calendar: Calendar = "gregorian",
        base: BaseName = "lotfp",
        magic: Iterable[str] = (),
        *,
        sample: bool = False,
    ) -> None:
        """Give a campaign that is being founded its first records."""
        if isinstance(calendar, str) and calendar not in ("gregorian", "julian"):
            raise Refusal(say("The calendar is gregorian, julian or what `read_calendar` gives, not {}.", calendar))
        if base not in ("lotfp", "bx"):
            raise Refusal(f"The base game is lotfp or bx, not {base}.")
        settings = Settings(title=printable(title), calendar=calendar, base=base, sample=sample)
        settings.systems = REGISTRY.system_names(magic) or settings.systems
        settings.validate()
        dawn = dawn_on(date, calendar)
        self.store.write(map(change_to, (settings, Clock(now=dawn, settled=dawn))))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.file.close()

    def together(self) -> AbstractContextManager[None]:
        """Keep everything that is done inside the block, or nothing if it ends with an exception."""
        return self.file.transaction(writing=True)

    @contextmanager
    def reading(self, viewer: Viewer = REFEREE, *, rehearsal: bool = False, force: bool = False) -> Iterator[World]:
        """The campaign at one instant, to build views from. Nothing done to it is kept."""
        with self.file.transaction(writing=False):
            yield World(self.store, self.identify(viewer), ActionDice(), force=force, rehearsal=rehearsal)

    def identify(self, viewer: Viewer) -> int:
        """The id of a viewer who may be given by name."""
        if isinstance(viewer, str):
            world, name = World(self.store, EVERYONE, ActionDice()), printable(viewer)
            return (world.records.all(Character, name=name) or [find_character(world, name)])[0].id
        if viewer not in (REFEREE, EVERYONE) and not self.store.body(Character.kind, viewer):
            raise Refusal("That character is no longer in the campaign.")
        return viewer

    @overload
    def do(  # type: ignore[overload-overlap]
        self, command: Answers[ViewList[K]] | Reports[ViewList[K]], **options: Unpack[DoOptions]
    ) -> Reply[dict[K, list[dict[str, Any]]]]: ...
    @overload
    def do(self, command: Answers[View], **options: Unpack[DoOptions]) -> Reply[dict[str, Any]]: ...
    @overload
    def do(self, command: Reports[R], **options: Unpack[DoOptions]) -> Reply[R]: ...
    @overload
    def do(
        self, command: Plays[R] | Answers[R] | Recalls[R] | Calculates[R], **options: Unpack[DoOptions]
    ) -> Reply[R]: ...
    @overload
    def do(self, command: Command, **options: Unpack[DoOptions]) -> Reply: ...
    def do(
        self,
        command: Any,
        *,
        viewer: Viewer = REFEREE,
        force: bool = False,
        faces: Faces | None = None,
        ask: bool = False,
        answers: Iterable[Sequence[int]] = (),
        seed: str | None = None,
        key: str | None = None,
        agreed: str | None = None,
    ) -> Reply:
        """Carry out any command as one transaction.

        `faces` are the results of real dice, by roll name. With `ask`, any other roll raises `FacesWanted`: call again
        with the same `seed` and the dice results added to `answers`, or an empty list to let Boline roll. A second call
        with the same `key` does nothing, and returns the first reply. If `agreed` is given, a command that has a
        different warning raises `Unconfirmed`.

        Rolls made as time passes use the campaign's secret seed, unless a `seed` is given without `ask`.
        """
        command, faces, answers = checked(command), faces or {}, list(answers)
        writes = changes_campaign(type(command))
        with self.file.transaction(writing=writes):
            viewer_id = self.identify(viewer)
            campaign_seed = self.file.seed if ask or seed is None else ""
            dice = ActionDice(faces, seed=seed, ask=ask, answers=answers, roller=viewer_id, campaign_seed=campaign_seed)
            world = World(self.store, viewer_id, dice, force=force, rehearsal=command.rehearses)
            permit(command, world, faces=faces, supposing=not (writes or isinstance(command, JournalCommand)))
            if writes and viewer_id == EVERYONE:
                raise Refusal("The view that all players share is read-only.")
            if writes and key and (earlier := self.answered(viewer_id, key)):
                return earlier
            _require_system(world, command)
            newest = self.journal.newest_serial if writes and key else 0
            warning = "" if agreed is None else command.warning(world.copy(ActionDice(), rehearsal=True))
            if warning and warning != agreed:
                raise Unconfirmed(warning)
            if isinstance(command, Query):
                answer = command.answer(world)
                reply = reply_to(Answer(marked(answer.text, is_about_npc(world, command)), answer.result), dice)
            elif isinstance(command, Action):
                reply = self._play(command, world, dice, faces)
            elif isinstance(command, JournalCommand):
                reply = reply_to(command.recall(world), dice)
            elif isinstance(command, Calculation):
                rules = calculator_rules(world)
                reply = reckon(command, rules=rules, faces=faces, ask=ask, answers=answers, seed=seed)
            else:
                raise Misuse(say("`{}` is not done inside a campaign.", command.command()))
            if writes and key:
                made = self.journal.head if self.journal.newest_serial > newest else 0
                self.access.remember(f"{viewer_id} {key}", json.encode(reply), made, self.journal.serial(made))
            return reply

    def stream(self, command: Reports[R], *, viewer: Viewer = REFEREE, force: bool = False) -> LongReply[R]:
        """Like `do`, but the reply comes in pieces. It is for `log`, `ledger`, `recap` and the long exports."""
        report = checked(cast("Report", command))
        with self.reading(viewer, force=force) as world:
            permit(report, world)
            return report.report(world)

    def answered(self, viewer: int, key: str) -> Reply | None:
        """The reply that this viewer has already had under this key."""
        if not (earlier := self.access.reply_to(f"{viewer} {key}")):
            return None
        reply, entry, serial = earlier
        if not reply:
            raise Withdrawn("That was withdrawn before it was done. To do it, send it with a new key.")
        if entry > self.journal.head or self.journal.serial(entry) != serial:
            raise Undone("That was done once, and has since been undone. To do it again, send it with a new key.")
        return json.decode(reply, type=Reply)

    def withdraw(self, viewer: int, key: str) -> Reply | None:
        """Return the reply that was given under this key. If there is none, refuse the key from now on."""
        with self.together(), suppress(Withdrawn):
            if earlier := self.answered(viewer, key):
                return earlier
            self.access.remember(f"{viewer} {key}", b"")
        return None

    def odds(self, action: Command, *, viewer: Viewer = REFEREE, force: bool = False) -> "Odds":
        """The exact odds of an act, or the forecast of a season, from what the viewer knows. Nothing is kept."""
        action = checked(action)
        if isinstance(action, Calculation):
            with self.reading(EVERYONE) as world:
                rules = calculator_rules(world)
            return reckon_odds(action, rules=rules)
        if isinstance(action, QueryWithOdds):
            steps = action.forecast(self.snapshot(action, viewer, force=force))
            try:
                while True:
                    next(steps)
            except StopIteration as end:
                return cast("Odds", end.value)
        if not isinstance(action, Action) or isinstance(action, Query) or not action.has_odds:
            raise Refusal(say("`{}` is not an act, so it has no odds.", action.command()))
        with self.reading(viewer, rehearsal=True, force=force) as world:
            permit(action, world, supposing=True)
            _require_system(world, action)
            return structs.replace(action.odds(world), secret=is_about_npc(world, action))

    def snapshot(self, query: QueryWithOdds, viewer: Viewer, *, force: bool = False) -> World:
        """A copy of the world in memory, so that the file is not locked while a forecast is played."""
        with self.reading(viewer, force=force) as world:
            permit(checked(query), world, supposing=True)
            store = MemoryStore(self.store.everything(), self.store.type_of, self.store.last_id())
        return World(store, world.viewer, ActionDice(), rehearsal=True)

    def house_rules(self) -> dict[str, str]:
        """The rules that differ from the published ones. Every player may know them."""
        with self.reading(EVERYONE) as world:
            return world.settings.switches

    def briefing(self, viewer: Viewer = REFEREE) -> "Briefing":
        """What `show` prints, as a typed view. `sheet` and `log` do the same for `show NAME` and `log`."""
        from boline.game.briefing import briefing

        with self.reading(viewer) as world:
            return briefing(world)

    def sheet(self, name: str, viewer: Viewer = REFEREE) -> "Sheet":
        from boline.game.characters.view import sheet

        with self.reading(viewer) as world:
            return sheet(world, find_own(world, name))

    def log(self, viewer: Viewer = REFEREE, *, last: int = 30) -> "list[EntryView]":
        from boline.engine.history import entries_back

        with self.reading(viewer) as world:
            return list(entries_back(world, last=last))[::-1]

    def _play(self, action: Action, world: World, dice: ActionDice, faces: Faces) -> Reply:
        began, approval = world.now, None
        if not world.refereeing and world.records.all(Ruling, owner=world.viewer):
            from boline.game.inbox import approval_for, play_approved

            approval = approval_for(world, action)
        try:
            world, result = play_approved(world, approval) if approval else (world, action.play(world))
        except AwaitsReferee as reason:
            from boline.game.inbox import put_to_referee

            faces, ask, dice = dice.typed() if dice.ask else faces, dice.ask, ActionDice(roller=world.viewer)
            world = World(self.store, world.viewer, dice)
            result = put_to_referee(world, action, faces, str(reason), ask=ask)
        if any(event.fell_due for event in world.events):
            from boline.game.orders.view import keep_accounts

            keep_accounts(world, began)
        if not action.previews():
            if action.command().startswith("import "):
                self.file.copy_first("import")
            self._commit(world, dice, action, began)
        if dice.roller == REFEREE:
            result = {**result, **world.secret_results}
        return reply_to(Answer("", result), dice, world.events, world.settings.calendar)

    def _commit(self, world: World, dice: ActionDice, action: Action, began: int) -> None:
        changes = world.records.changes()
        self.store.write(changes)
        self.access.renew(changes)
        if dice.rerolled:
            self.file.seed = dice.campaign_seed
        if world.records.last_id is not None:
            self.store.set_last_id(world.records.last_id)
        player = "" if dice.roller == REFEREE else world.character(dice.roller).name
        line = format_command(action) + (" --force" if world.force else "")
        as_data = action.command(), stored_fields(action), world.force, sorted(filter(None, world.named), key=str)
        entry = Entry(line, began, world.now, world.events, dice.thrown, player, *as_data)
        self.journal.append(
            entry, [(each.kind, each.id, Raw(each.before) if each.before else ABSENT) for each in changes]
        )


def _require_system(world: World, command: Command) -> None:
    """A calculation needs no campaign, and so works whichever systems are in play."""
    if not isinstance(command, Calculation):
        name = command.command()
        require_in_play(world, REGISTRY.owners.get(name.removeprefix("order ")), say("`{}`", name))


def is_about_npc(world: World, command: Command) -> bool:
    """Whether the referee is asking about an NPC, so that no line of the answer should be read aloud."""
    takes_character = any(each.key == "name" and each.pick == "character" for each in fields_of(type(command)))
    name = getattr(command, "name", "")
    names = name if isinstance(name, tuple) else filter(None, [name])
    return world.refereeing and takes_character and any(each.npc for each in find_characters(world, names))


def changes_campaign(command: type[Command]) -> bool:
    if issubclass(command, JournalCommand):
        return command.writes
    return issubclass(command, Action) and not issubclass(command, Query)


def reckon(
    command: Calculates[R],
    *,
    rules: Mapping[str, str] | CalculatorContext | None = None,
    faces: Faces | None = None,
    ask: bool = False,
    answers: Iterable[Sequence[int]] = (),
    seed: str | None = None,
) -> Reply[R]:
    """Run a command without a campaign, under any house rules. The dice options are those of `Campaign.do`."""
    calculation = checked(cast("Calculation", command))
    roll_names(faces or {})
    dice = ActionDice(faces, seed=seed, ask=ask, answers=answers)
    answer = calculation.calculate(context := _context(rules, dice))
    return reply_to(Answer(join("\n", [answer.text, *_house_rule_notes(calculation, context)]), answer.result), dice)


def reckon_odds(command: Calculation, *, rules: Mapping[str, str] | CalculatorContext | None = None) -> "Odds":
    """The exact odds of a command that needs no campaign."""
    odds = checked(command).odds(context := _context(rules, ActionDice()))
    odds.notes += _house_rule_notes(command, context)
    return odds


def _context(rules: Mapping[str, str] | CalculatorContext | None, dice: ActionDice) -> CalculatorContext:
    if isinstance(rules, CalculatorContext):
        return structs.replace(rules, dice=dice)
    return CalculatorContext(REGISTRY.record_type, REGISTRY.changed({}, rules) if rules else {}, dice)


def _house_rule_notes(command: Calculation, context: CalculatorContext) -> list[str]:
    """Name the house rules of the command's system, so that its answer is not taken for the published one."""
    own = REGISTRY.owners.get(command.command())
    changes = [f"{name} {value}" for name, value in context.changes.items() if name.partition(".")[0] == own]
    return [f"House rules: {listed(changes)}."] if changes else []
