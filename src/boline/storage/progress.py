"""How far a long job has got, for whichever door is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

STEPS_A_REPORT = 2_000

Watcher = Callable[[str, int, int], None]
"""It is told what is being done, how many steps are done, and out of how many, or 0 if that is not known."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def counted(steps: Iterable[T], doing: str, total: int = 0) -> Iterator[T]:
    watcher = _watcher.get()
    for done, step in enumerate(steps, 1):
        if watcher and done % STEPS_A_REPORT == 0:
            watcher(doing, done, total)
        yield step
