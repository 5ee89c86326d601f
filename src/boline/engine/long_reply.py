"""Replies, files and lists that can be as long as the whole history, and so are never held in memory all at once."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import IO, Any, Generic, TypedDict, TypeVar, cast

from msgspec import json, to_builtins

from boline.engine.reply import R_co, Reply
from boline.errors import Refusal
from boline.plugin.commands import Answer, Result
from boline.text import Parts, message, parts_in, slug

T = TypeVar("T")

BATCH = 100
SECRETS = "Referee's copy: holds secrets"

MEDIA_TYPES = {
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "toml": "application/toml",
}


class Spool(Generic[T]):
    """A read-only list that keeps all but its last few items in a temporary file."""

    def __init__(self, items: Iterable[T], item_type: Any) -> None:
        self._file: IO[bytes] | None = None
        self._batch_type, self._offsets = list[item_type], [0]
        items = iter(items)
        while len(batch := list(islice(items, BATCH))) == BATCH:
            self._write(json.encode(batch, enc_hook=str))
        self._rest = batch

    def __del__(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()

    def __len__(self) -> int:
        return BATCH * (len(self._offsets) - 1) + len(self._rest)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches())

    def __reversed__(self) -> Iterator[T]:
        yield from reversed(self._rest)
        for end, start in pairwise(reversed(self._offsets)):
            yield from reversed(self._read(start, end))

    def batches(self) -> Iterator[list[T]]:
        for start, end in pairwise(self._offsets):
            yield self._read(start, end)
        if self._rest:
            yield self._rest

    def json_pieces(self) -> Iterator[bytes]:
        yield b"["
        for place, batch in enumerate(self.batches()):
            yield (b"," if place else b"") + json.encode(batch, enc_hook=str)[1:-1]
        yield b"]"

    def _write(self, batch: bytes) -> None:
        from tempfile import TemporaryFile

        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.write(batch)
            self._file.flush()
        except OSError as error:
            raise _no_temporary_file(error) from None
        self._offsets.append(self._offsets[-1] + len(batch))

    def _read(self, start: int, end: int) -> list[T]:
        assert self._file
        try:
            self._file.seek(start)
            return json.decode(self._file.read(end - start), type=self._batch_type)
        except OSError as error:
            raise _no_temporary_file(error) from None


def _no_temporary_file(error: OSError) -> Refusal:
    advice = "make room, or set TMPDIR to another folder"
    return Refusal(f"A temporary file is needed, and cannot be used: {error.strerror}; {advice}.")


class LongReply(Generic[R_co]):
    """A reply that is read in pieces. It is complete once made, so a slow reader holds no lock on the campaign."""

    def __init__(self, text: Iterable[str], result: R_co) -> None:
        """Every piece of `text` but the last must end a line. A long list in `result` should be a `Spool`."""
        self._text = Spool[str | Parts]((parts_in(piece) or piece for piece in text), str | Parts)
        self.result = result

    def text_pieces(self) -> Iterator[str]:
        return map(str, self.messages())

    def messages(self) -> Iterator[str]:
        """The pieces of the text, with their parts."""
        for batch in self._text.batches():
            yield message(*(piece if isinstance(piece, str) else message(*piece) for piece in batch))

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
