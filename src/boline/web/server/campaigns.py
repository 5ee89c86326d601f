"""Where the referee's campaign files are. A page knows a campaign only by its key, so it can never name a path."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from boline.errors import Misuse, Refusal
from boline.storage.copies import Copies
from boline.storage.replacing import title_and_date_in
from boline.text import printable, slug

ENDING = ".boline"


def key_of(path: str) -> str:
    return sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]


class Campaigns:
    """The files in one folder, and any others that have been served. A host may subclass this to track more."""

    def __init__(self, folder: str, build_sample: Callable[[str, str], object] | None = None) -> None:
        self.folder = os.path.abspath(folder)
        self.build_sample = build_sample
        """Given a path, and the name of one magic system or "" for all, it makes a sample campaign there."""
        self.served: set[str] = set()

    def other_paths(self) -> list[str]:
        """The paths of campaigns that may lie outside the folder."""
        return list(self.served)

    def remember(self, path: str) -> None:
        """Note that the referee has switched to this campaign, so that it is served again after a restart."""

    def listed(self) -> list[dict[str, Any]]:
        """What the referee's list shows of every campaign, with the most recently saved first."""
        found: list[dict[str, Any]] = []
        for key, path in self._paths().items():
            with suppress(OSError):
                folder, name = map(printable, os.path.split(path))
                file = {"folder": folder, "filename": name, "saved": datetime.fromtimestamp(os.path.getmtime(path))}
                title, game_date = title_and_date_in(path)
                found.append({"key": key, "title": title or name, "game_date": game_date, **file})
        return sorted(found, key=lambda each: each["saved"], reverse=True)

    def path_of(self, key: str) -> str:
        if path := self._paths().get(key):
            return path
        raise Refusal("That campaign is no longer in your list: its file may have been moved or removed.")

    def new_path(self, title: str) -> str:
        """An unused path for a campaign with this title."""
        stem = os.path.join(self.folder, slug(title) or "campaign")
        paths = (f"{stem}-{number}{ENDING}" if number > 1 else stem + ENDING for number in count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def named_path(self, name: str) -> str:
        """The path for a file whose name the referee chose."""
        if not (stem := slug(name.removesuffix(ENDING))):
            raise Misuse("A file's name needs a letter or a digit.")
        return os.path.join(self.folder, stem + ENDING)

    def remove(self, path: str) -> None:
        """Delete a campaign and its automatic copies."""
        os.remove(path)
        with suppress(FileNotFoundError):
            shutil.rmtree(Copies(path).folder)

    def _paths(self) -> dict[str, str]:
        paths = [*self.other_paths(), *map(str, Path(self.folder).glob(f"*{ENDING}"))]
        return {key_of(path): path for path in paths if os.path.isfile(path)}
