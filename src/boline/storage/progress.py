"""How far a long job has got, for whichever door is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

STEPS_A_REPORT = 2_000

_watcher: ContextVar[Callable[[str], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(show: Callable[[str], None]) -> Iterator[None]:
    """`show` gets each report. If there was any, it gets an empty one at the end."""
    shown = False

    def watcher(report: str) -> None:
        nonlocal shown
        shown = True
        show(report)

    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
        if shown:
            show("")


def counted(steps: Iterable[T], doing: str, total: int = 0) -> Iterator[T]:
    show = _watcher.get()
    for done, step in enumerate(steps, 1):
        if show and done % STEPS_A_REPORT == 0:
            show(f"{doing}: {done / total:.0%}" if total else f"{doing}: {done:,}")
        yield step
