"""A bar for a long job, which is gone when the job ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Any

from boline.cli.streams.console import remark
from boline.cli.streams.wrapping import terminal_width
from boline.storage.progress import watched


@contextmanager
def progress_shown() -> Iterator[None]:
    """Left to draw itself, click's bar would stay on the screen, and send escape codes to a console that has none."""

    @cache
    def bar_for(doing: str, total: int) -> Any:
        import click

        return click.progressbar(count(), total or None, f"{doing}:", show_pos=not total, width=20, file=sys.stderr)

    def advance(doing: str, done: int, total: int) -> None:
        bar = bar_for(doing, total)
        bar.make_step(done - bar.pos)
        _draw(bar.format_progress_line())

    try:
        with watched(advance if sys.stderr.isatty() else None):
            yield
    finally:
        if bar_for.cache_info().currsize:
            _draw("")


def _draw(line: str) -> None:
    width = (terminal_width(sys.stderr) or 80) - 1
    remark(line.ljust(width)[:width], end="\r")
