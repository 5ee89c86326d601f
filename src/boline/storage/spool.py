"""Lists of any length, in the memory of a short one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice, pairwise
from typing import IO, Any, Generic, TypeVar

from msgspec import json

from boline.errors import Refusal

T = TypeVar("T")

BATCH = 100


class Spool(Generic[T]):
    """Takes all its items at once. All but the last few go to a temporary file that has no name."""

    def __init__(self, items: Iterable[T], shape: Any) -> None:
        """`shape` is the type as which an item is read back."""
        self._file: IO[bytes] | None = None
        self._shape, self._ends = list[shape], [0]
        items = iter(items)
        while len(batch := list(islice(items, BATCH))) == BATCH:
            self._write(json.encode(batch))
        self._rest = batch

    def __del__(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()

    def __len__(self) -> int:
        return BATCH * (len(self._ends) - 1) + len(self._rest)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.batches())

    def __reversed__(self) -> Iterator[T]:
        yield from reversed(self._rest)
        for end, start in pairwise(reversed(self._ends)):
            yield from reversed(self._read(start, end))

    def batches(self) -> Iterator[list[T]]:
        for start, end in pairwise(self._ends):
            yield self._read(start, end)
        if self._rest:
            yield self._rest

    def _write(self, batch: bytes) -> None:
        from tempfile import TemporaryFile

        with _plainly():
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.write(batch)
            self._file.flush()
        self._ends.append(self._ends[-1] + len(batch))

    def _read(self, start: int, end: int) -> list[T]:
        assert self._file
        with _plainly():
            self._file.seek(start)
            return json.decode(self._file.read(end - start), type=self._shape)


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        advice = "make room, or set TMPDIR to another folder"
        raise Refusal(f"A temporary file is needed, and cannot be used: {fault.strerror}; {advice}.") from None
