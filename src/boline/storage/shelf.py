"""The campaign's present state."""

from collections.abc import Iterable

from boline.storage.checksums import seal, set_state, state, unsealed
from boline.storage.connection import SomeTables
from boline.storage.journal import Journal
from boline.world.records import Change, Stored

_RETALLY = "UPDATE state SET tally = tally + ? - ifnull((SELECT seal FROM records WHERE kind = ? AND id = ?), 0)"


class StoredRecords(SomeTables):
    @property
    def journal(self) -> Journal:
        """How they came to be so."""
        return Journal(self._file)

    def record(self, kind: str, id: int) -> list[Stored]:
        return self._read("kind = ? AND id = ?", (kind, id))

    def records(self, kind: str, name: str | None, owner: int | None) -> list[Stored]:
        if name is not None:
            return self._read("kind = ? AND name = ?", (kind, name))
        if owner is not None:
            return self._read("kind = ? AND owner = ?", (kind, owner))
        return self._read("kind = ?", (kind,))

    def owned_by(self, owner: int) -> list[Stored]:
        return self._read("owner = ?", (owner,))

    def due_by(self, moment: int) -> list[Stored]:
        return self._read("due <= ?", (moment,))

    def party(self) -> list[str]:
        """The names of the players' characters, oldest first. As one row, they cost little more than a few do."""
        names = "SELECT in_party FROM records WHERE in_party IS NOT NULL ORDER BY id"
        (lines,) = self._db.execute(f"SELECT group_concat(in_party, char(10)) FROM ({names})").fetchone()
        return lines.split("\n") if lines else []

    def everything(self) -> list[Change]:
        """Every record as it is filed, damaged or not."""
        columns = "kind, id, CAST(body AS BLOB), NULL, name, owner, due, in_party"
        return [Change(*row) for row in self._db.execute(f"SELECT {columns} FROM records ORDER BY kind, id")]

    def last_id(self) -> int:
        return state(self._db, "last_id")

    def set_last_id(self, last_id: int) -> None:
        set_state(self._db, "last_id", last_id)

    def write(self, changes: Iterable[Change]) -> None:
        for change in changes:
            its_seal = 0 if change.body is None else seal(change.kind, change.id, change.body)
            self._db.execute(_RETALLY, (its_seal, change.kind, change.id))
            if change.body is None:
                self._db.execute("DELETE FROM records WHERE kind = ? AND id = ?", (change.kind, change.id))
            else:
                self._db.execute(
                    """INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET
                    name = excluded.name, owner = excluded.owner, due = excluded.due, body = excluded.body,
                    seal = excluded.seal, in_party = excluded.in_party""",
                    (
                        change.kind,
                        change.id,
                        change.name,
                        change.owner,
                        change.due,
                        change.body,
                        its_seal,
                        change.in_party,
                    ),
                )

    def _read(self, condition: str, values: tuple[object, ...]) -> list[Stored]:
        rows = self._db.execute(f"SELECT kind, id, body, seal FROM records WHERE {condition}", values).fetchall()
        return [(kind, id, unsealed(kind, id, body, its_seal)) for kind, id, body, its_seal in rows]
