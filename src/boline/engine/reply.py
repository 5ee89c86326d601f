"""What comes back from a command, holding only what its viewer may know.

A reply or a file that can be as long as the whole history comes in pieces, and is never held in memory all at once.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, ClassVar, Generic, TypedDict, TypeVar, cast

from msgspec import Struct, json, structs, to_builtins

from boline.dice.source import ActionDice, RollResult, is_seen
from boline.errors import Refusal
from boline.plugin.commands import Answer, Command, Result, as_plain
from boline.registry import REGISTRY
from boline.text import Message, Parts, Tag, join, listed, message, restored, say, slug
from boline.world import Event, World
from boline.world.calendar import Calendar, long_date, time_of
from boline.world.events import EFFECT_ENDED, SEASON, STANDSTILL, EventView, event_view, marked, seen_events

if TYPE_CHECKING:
    import typing_extensions

    from boline.plugin.odds import Odds

    # A default, which `typing` has only from 3.13, lets a program write plain `Reply`.
    R_co = typing_extensions.TypeVar("R_co", covariant=True, default=Any)
else:
    R_co = TypeVar("R_co", covariant=True)
T = TypeVar("T")

MOST_DETAILS = 8
BATCH = 100
SECRETS = "Referee's copy: holds secrets"
MEDIA_TYPES = {
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "toml": "application/toml",
}


class RollView(Struct, frozen=True):
    name: str
    faces: tuple[int, ...]
    sides: int
    whose: str
    typed: bool
    """Whether it was rolled with real dice."""

    def __str__(self) -> str:
        name = f"{self.whose}.{self.name}" if self.whose else self.name
        return f"{name} d{self.sides} {','.join(map(str, self.faces))}{' (real dice)' if self.typed else ''}"


class Reply(Struct, Generic[R_co], frozen=True):
    """What a command gives back: its words for people, its result for programs, and the dice and events."""

    text: str
    result: R_co
    """Plain dicts and lists, as in `--json`."""
    rolls: list[RollView] = []
    events: list[EventView] = []
    left_over: dict[str, list[int]] = {}
    """Dice results that were typed, but that no roll asked for."""
    parts: Parts = ()
    """The parts of the text, for the web app."""

    def __post_init__(self) -> None:
        if isinstance(self.text, Message):
            structs.force_setattr(self, "parts", self.text.parts)
            structs.force_setattr(self, "text", str(self.text))

    @property
    def message(self) -> str:
        return restored(self.text, self.parts)

    def as_json(self) -> dict[str, Any]:
        """The object that `--json` and the API give."""
        return {"ok": True} | {key: value for key, value in structs.asdict(self).items() if key != "parts"}


def seen_rolls(thrown: Iterable[RollResult], viewer: int) -> list[RollView]:
    seen = (roll for roll in thrown if is_seen(viewer, roll.seen_by))
    return [RollView(roll.name, roll.faces, roll.sides, roll.whose, roll.typed) for roll in seen]


def routine_kinds(events: Iterable[Event], rolls: Iterable[RollView]) -> set[str]:
    """The kinds of event here that come round every day, and so are shown only on request or if rolled by hand."""
    typed = {roll.name for roll in rolls if roll.typed}
    return {event.kind for event in events if event.fell_due and event.kind in REGISTRY.routine} - typed


def event_line(event: Event, calendar: Calendar) -> str:
    """An event as a reply or the log shows it, with its time if it fell due and its mark if it is secret."""
    when = f"{long_date(event.at, calendar)}, {time_of(event.at)}: " if event.fell_due else ""
    if event.kind == "ruling":
        return say("{} {}", Tag(f"[ruling {event.facts['number']}]", "inbox"), event.message)
    return marked(when + event.message, event.secret)


def _reply_lines(events: list[Event], calendar: Calendar) -> list[str]:
    """A season leads with its accounts and rulings, and leaves to the log most of what the accounts sum up."""
    accounted = {event.about for event in events if event.kind == SEASON} - {None}
    if not accounted:
        return [event_line(event, calendar) for event in events]

    def is_detail(event: Event) -> bool:
        needs_referee = not event.audience and event.kind in ("ruling", "curse", "order-skipped")
        minor = event.kind in REGISTRY.bookkeeping and event.kind != EFFECT_ENDED
        return event.fell_due and not needs_referee and (event.about in accounted or minor)

    shown, note = [event for event in events if not is_detail(event)], []
    if len(events) - len(shown) > MOST_DETAILS:
        events, note = shown, [say("{:,} more events are in the `log`.", len(events) - len(shown))]
    ranks = {SEASON: -3, "ruling": -2, STANDSTILL: -1, "time": 1}
    *news, last = [event_line(event, calendar) for event in sorted(events, key=lambda event: ranks.get(event.kind, 0))]
    return [*news, *note, last]


def reply_to(
    answer: Answer[object], dice: ActionDice, events: Iterable[Event] = (), calendar: Calendar = "gregorian"
) -> Reply:
    events, rolls = seen_events(events, dice.roller), seen_rolls(dice.thrown, dice.roller)
    unsaid = routine_kinds(events, rolls)
    lines = [
        *_reply_lines([event for event in events if not (event.fell_due and event.kind in unsaid)], calendar),
        *filter(None, [answer.text]),
    ]
    if left_over := dice.left_over():
        unused = (f"{key}={','.join(map(str, faces))}" for key, faces in left_over.items())
        lines.append(f"Not used: {listed(unused)}.")
    views = [structs.replace(event_view(event, calendar), text=event.text) for event in events]
    return Reply(join("\n", lines), as_plain(answer.result), rolls, views, left_over)


def odds_reply(odds: "Odds") -> Reply:
    risks = {name: risk.chance(bool) for name, risk in odds.risks.items()}
    spreads = {name: dict(sorted(spread.chances().items())) for name, spread in odds.spreads.items()}
    result = {"outcomes": odds.outcomes.chances(), "spreads": spreads, "risks": risks, "notes": odds.notes}
    return Reply(odds.as_text(), as_plain(result | odds.facts | ({"foregone": odds.foregone} if odds.foregone else {})))


class Spool(Generic[T]):
    """A read-only list that keeps all but its last few items in a temporary file. It may hold them `backwards`."""

    def __init__(self, items: Iterable[T], *, backwards: bool = False) -> None:
        self._step = -1 if backwards else 1
        self._file: IO[bytes] | None = None
        self._starts: list[int] = []
        items = iter(items)
        while len(batch := list(islice(items, BATCH))) == BATCH:
            self._write(batch)
        self._rest = batch

    def __del__(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()

    def __len__(self) -> int:
        return BATCH * len(self._starts) + len(self._rest)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches())

    def __reversed__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches(backwards=True))

    def batches(self, *, backwards: bool = False) -> Iterator[list[T]]:
        step = -self._step if backwards else self._step
        for start in [*self._starts, None][::step]:
            if batch := self._rest if start is None else self._read(start):
                yield batch[::step]

    def json_pieces(self) -> Iterator[bytes]:
        yield b"["
        for place, batch in enumerate(self.batches()):
            yield (b"," if place else b"") + json.encode(batch, enc_hook=str)[1:-1]
        yield b"]"

    def _write(self, batch: list[T]) -> None:
        import pickle
        from tempfile import TemporaryFile

        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._starts.append(self._file.tell())
            pickle.dump(batch, self._file)
            self._file.flush()
        except OSError as error:
            raise _no_temporary_file(error) from None

    def _read(self, start: int) -> list[T]:
        import pickle

        assert self._file
        try:
            self._file.seek(start)
            return cast("list[T]", pickle.load(self._file))  # the file holds only what `_write` put there
        except OSError as error:
            raise _no_temporary_file(error) from None


def _no_temporary_file(error: OSError) -> Refusal:
    advice = "make room, or set TMPDIR to another folder"
    return Refusal(f"A temporary file is needed, and cannot be used: {error.strerror}; {advice}.")


class LongReply(Generic[R_co]):
    """A reply that is read in pieces. It is complete once made, so a slow reader holds no lock on the campaign."""

    def __init__(self, text: Iterable[str], result: R_co) -> None:
        """Every piece of `text` but the last must end a line. A long list in `result` should be a `Spool`."""
        self._text = Spool(text)
        self.result = result

    def text_pieces(self) -> Iterator[str]:
        return map(str, self.messages())

    def messages(self) -> Iterator[str]:
        """The pieces of the text, with their parts."""
        return (message(*batch) for batch in self._text.batches())

    def json_pieces(self) -> Iterator[bytes]:
        """The pieces of what `--json` prints."""
        yield b'{"ok":true,"text":"'
        yield from (json.encode(piece)[1:-1] for piece in self.text_pieces())
        yield b'","result":{'
        for place, (key, value) in enumerate(cast("Result", self.result).items()):
            yield (b"," if place else b"") + json.encode(key) + b":"
            yield from value.json_pieces() if isinstance(value, Spool) else [json.encode(value)]
        others = {key: value for key, value in Reply("", {}).as_json().items() if key not in ("ok", "text", "result")}
        yield b"}," + json.encode(others)[1:]

    def whole(self) -> Answer[R_co]:
        result = to_builtins(self.result, enc_hook=lambda each: list(each) if isinstance(each, Spool) else str(each))
        return Answer("".join(self.text_pieces()), result)


class JournalCommand(Command, frozen=True):
    """A command that reads or moves through the journal, and adds no entry to it."""

    writes: ClassVar[bool] = False

    def recall(self, world: World) -> Answer[Any]:
        raise NotImplementedError


class Report(JournalCommand, frozen=True):
    """A command whose answer can be as long as the journal. `Campaign.stream` gives it in pieces."""

    def report(self, world: World) -> LongReply:
        raise NotImplementedError

    def recall(self, world: World) -> Answer[Any]:
        return self.report(world).whole()


class Download(TypedDict):
    """The result of a command that makes a file. The file's content is the reply's text."""

    filename: str
    media_type: str
    secrets: bool


def download(text: str, title: str, extension: str, *, secrets: bool) -> Answer[Download]:
    return long_download([text], title, extension, secrets=secrets).whole()


def long_download(text: Iterable[str], title: str, extension: str, *, secrets: bool) -> LongReply[Download]:
    """A file as a reply. Its name is plain ASCII, so that it is safe in any header and on any disk."""
    stem = slug(title.replace("'s ", " ")).encode("ascii", "ignore").decode().strip("-") or "boline"
    filename = f"{stem}{'-secrets' if secrets else ''}.{extension}"
    return LongReply(text, {"filename": filename, "media_type": MEDIA_TYPES[extension], "secrets": secrets})


def joined(lines: Iterable[str], separator: str = "\n") -> Iterator[str]:
    """The pieces of `separator.join(lines)`."""
    lines = iter(lines)
    previous = next(lines, "")
    for line in lines:
        yield previous + separator
        previous = line
    yield previous
