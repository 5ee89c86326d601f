"""What the web table keeps in the file, outside undo: its links, and the requests that it has already answered."""

import os

from boline.storage.file import CampaignFile

RETRIES_KEPT = 2_000


class Access:
    def __init__(self, file: CampaignFile) -> None:
        self._db = file.db

    def links(self) -> dict[int, str]:
        """Each viewer's token."""
        return dict(self._db.execute("SELECT viewer, token FROM links"))

    def viewer_of(self, token: str) -> int | None:
        row = self._db.execute("SELECT viewer FROM links WHERE token = ?", (token,)).fetchone()
        return row[0] if row else None

    def issue(self, viewer: int, token: str = "") -> str:
        """A new token, which revokes that viewer's old one."""
        token = token or os.urandom(16).hex()
        self._db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", (token, viewer))
        return token

    def reply_to(self, key: str) -> bytes | None:
        row = self._db.execute("SELECT reply FROM retries WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def remember(self, key: str, reply: bytes) -> None:
        newest = self._db.execute("INSERT INTO retries (key, reply) VALUES (?, ?)", (key, reply)).lastrowid or 0
        self._db.execute("DELETE FROM retries WHERE id <= ?", (newest - RETRIES_KEPT,))
