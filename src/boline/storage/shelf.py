"""The campaign's present state."""

from collections.abc import Iterable

from boline.storage.file import CampaignFile
from boline.world.records import Change, Stored

_SELECT = "SELECT kind, id, body FROM records WHERE "


class StoredRecords:
    def __init__(self, file: CampaignFile) -> None:
        self._db = file.db

    def record(self, kind: str, id: int) -> list[Stored]:
        return self._db.execute(_SELECT + "kind = ? AND id = ?", (kind, id)).fetchall()

    def records(self, kind: str, name: str | None, owner: int | None) -> list[Stored]:
        if name is not None:
            return self._db.execute(_SELECT + "kind = ? AND name = ?", (kind, name)).fetchall()
        if owner is not None:
            return self._db.execute(_SELECT + "kind = ? AND owner = ?", (kind, owner)).fetchall()
        return self._db.execute(_SELECT + "kind = ?", (kind,)).fetchall()

    def owned_by(self, owner: int) -> list[Stored]:
        return self._db.execute(_SELECT + "owner = ?", (owner,)).fetchall()

    def due_by(self, moment: int) -> list[Stored]:
        return self._db.execute(_SELECT + "due <= ?", (moment,)).fetchall()

    def everything(self) -> list[Change]:
        rows = self._db.execute("SELECT kind, id, body, NULL, name, owner, due FROM records ORDER BY kind, id")
        return [Change(*row) for row in rows]

    def last_id(self) -> int:
        return int(self._db.execute("SELECT last_id FROM state").fetchone()[0])

    def set_last_id(self, last_id: int) -> None:
        self._db.execute("UPDATE state SET last_id = ?", (last_id,))

    def write(self, changes: Iterable[Change]) -> None:
        for change in changes:
            if change.body is None:
                self._db.execute("DELETE FROM records WHERE kind = ? AND id = ?", (change.kind, change.id))
            else:
                self._db.execute(
                    """INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET
                    name = excluded.name, owner = excluded.owner, due = excluded.due, body = excluded.body""",
                    (change.kind, change.id, change.name, change.owner, change.due, change.body),
                )
