"""The campaign's present records, and what undo does not affect: links, and the replies to earlier requests."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from msgspec import structs

from boline.dice.source import EVERYONE, REFEREE
from boline.errors import Damaged, NotInstalled
from boline.registry import REGISTRY
from boline.storage.connection import TableGroup
from boline.storage.copies import folder_beside
from boline.storage.drafts import create_empty, flush_folder_of
from boline.storage.file import CampaignFile
from boline.storage.format import counter, is_sealed, seal, set_counter
from boline.storage.journal import Journal, Strike, record_in
from boline.world import Character, World
from boline.world.records import Change, RecordTypes, Stored, change_to, decode

_RETALLY = "UPDATE state SET tally = tally + ? - ifnull((SELECT seal FROM records WHERE kind = ? AND id = ?), 0)"
_WRITE = """INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET
    name = excluded.name, owner = excluded.owner, due = excluded.due, body = excluded.body,
    seal = excluded.seal, in_party = excluded.in_party"""

RETRIES_KEPT = 2_000


class StoredRecords(TableGroup):
    """The `RecordStore` of a campaign file. Each record's seal is checked as it is read."""

    type_of: RecordTypes = REGISTRY.record_type

    @property
    def file(self) -> CampaignFile:
        assert isinstance(self._source, CampaignFile)
        return self._source

    def body(self, kind: str, id: int) -> bytes | None:
        return next((body for _, _, body in self._read("kind = ? AND id = ?", (kind, id))), None)

    def find(self, kind: str | None, name: str | None, owner: int | None) -> list[Stored]:
        given = {key: value for key, value in (("kind", kind), ("name", name), ("owner", owner)) if value is not None}
        return self._read(" AND ".join(f"{column} = ?" for column in given), tuple(given.values()))

    def due_by(self, moment: int) -> list[Stored]:
        return self._read("due <= ?", (moment,))

    def party(self) -> list[str]:
        """The names of the players' characters, oldest first. They are fetched as one row, for speed."""
        names = "SELECT in_party FROM records WHERE in_party IS NOT NULL ORDER BY id"
        (lines,) = self._db.execute(f"SELECT group_concat(in_party, char(10)) FROM ({names})").fetchone()
        return lines.split("\n") if lines else []

    def everything(self) -> list[Change]:
        """Every record with its index columns, without checking for damage."""
        columns = "kind, id, CAST(body AS BLOB), NULL, name, owner, due, in_party"
        return [Change(*row) for row in self._db.execute(f"SELECT {columns} FROM records ORDER BY kind, id")]

    def character(self, id: int) -> Character | None:
        return decode(body, Character) if (body := self.body(Character.kind, id)) else None

    def is_served(self, viewer: int) -> bool:
        """Whether a viewer's link works. It is only suspended while a character has no player, so undo restores it."""
        return viewer in (REFEREE, EVERYONE) or bool((character := self.character(viewer)) and character.has_player)

    def last_id(self) -> int:
        return counter(self._db, "last_id")

    def set_last_id(self, last_id: int) -> None:
        set_counter(self._db, "last_id", last_id)

    def write(self, changes: Iterable[Change]) -> None:
        for each in changes:
            key = each.kind, each.id
            its_seal = 0 if each.body is None else seal(*key, each.body)
            self._db.execute(_RETALLY, (its_seal, *key))
            if each.body is None:
                self._db.execute("DELETE FROM records WHERE kind = ? AND id = ?", key)
            else:
                self._db.execute(_WRITE, (*key, each.name, each.owner, each.due, each.body, its_seal, each.in_party))

    def verify(self) -> None:
        """Raise a refusal if a record cannot be read, or its index columns do not match its body."""
        for stored in self.everything():
            with suppress(NotInstalled):
                wanted = change_to(record_in(stored.kind, stored.body or b""))
                if structs.replace(wanted, body=stored.body) != stored:
                    raise Damaged(f"the {stored.kind} record {stored.id} is filed wrongly")

    def _read(self, condition: str, values: tuple[object, ...]) -> list[Stored]:
        rows = self._db.execute(f"SELECT kind, id, body, seal FROM records WHERE {condition}", values).fetchall()
        for row in rows:
            if not is_sealed(*row):
                raise Damaged(f"{row[0]} {row[1]} is not as it was written")
        return [row[:3] for row in rows]


def file_of(world: World) -> CampaignFile:
    """The file from which a world was read."""
    return cast("StoredRecords", world.store).file


def journal_of(world: World) -> Journal:
    return Journal(file_of(world))


class Access(TableGroup):
    """The tokens in people's links, and the replies that are kept so that a repeated request acts only once.

    A revoked token is also noted outside the file, so that copying in an old backup does not bring it back.
    """

    def __init__(self, file: CampaignFile) -> None:
        super().__init__(file)
        self._revoked = os.path.join(folder_beside(file.path), "revoked-links")

    def links(self) -> dict[int, str]:
        """Each viewer's token."""
        held = self._db.execute("SELECT viewer, token FROM links").fetchall()
        return {viewer: token for viewer, token in held if not self.is_revoked(token)}

    def token_of(self, viewer: int) -> str | None:
        row = self._db.execute("SELECT token FROM links WHERE viewer = ?", (viewer,)).fetchone()
        return row[0] if row and not self.is_revoked(row[0]) else None

    def viewer_of(self, token: str) -> int | None:
        row = self._db.execute("SELECT viewer FROM links WHERE token = ?", (token,)).fetchone()
        return row[0] if row and not self.is_revoked(token) else None

    def is_revoked(self, token: str) -> bool:
        return os.path.exists(self._note_of(token))

    def renew(self, changes: list[Change]) -> None:
        """Revoke the link of each character who gains a player, as it may be another person. A strike keeps links."""
        if any(change.kind == Strike.kind for change in changes):
            return
        for change in changes:
            if change.kind == Character.kind and change.body and decode(change.body, Character).has_player:
                # A new character has a link only if the id was another's, before an older file was copied in.
                gained = not decode(change.before, Character).has_player if change.before else self.token_of(change.id)
                if gained:
                    self.revoke(change.id)

    def issue(self, viewer: int, token: str = "") -> str:
        """Give a viewer this token, or a new one, in place of any other."""
        token = token or os.urandom(16).hex()
        self._db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", (token, viewer))
        return token

    def revoke(self, viewer: int) -> str:
        """End a viewer's token for good, and give a new one."""
        old, new = self.token_of(viewer), self.issue(viewer)
        if old:
            with suppress(OSError):  # the token is gone from the file in any case
                os.makedirs(self._revoked, 0o700, exist_ok=True)
                create_empty(note := self._note_of(old))
                flush_folder_of(note)
        return new

    def reply_to(self, key: str) -> tuple[bytes, int, int] | None:
        """The reply kept under a key, with the number and serial of the entry that the request made (or 0 and 0)."""
        row = self._db.execute("SELECT reply, entry, serial FROM retries WHERE key = ?", (key,)).fetchone()
        return tuple(row) if row else None

    def remember(self, key: str, reply: bytes, entry: int = 0, serial: int = 0) -> None:
        insert = "INSERT INTO retries (key, reply, entry, serial) VALUES (?, ?, ?, ?)"
        newest = self._db.execute(insert, (key, reply, entry, serial)).lastrowid or 0
        self._db.execute("DELETE FROM retries WHERE id <= ?", (newest - RETRIES_KEPT,))

    def take(self, key: str) -> bytes | None:
        """Remove and return what was kept under a key."""
        if found := self.reply_to(key):
            self._db.execute("DELETE FROM retries WHERE key = ?", (key,))
        return found[0] if found else None

    def _note_of(self, token: str) -> str:
        from hashlib import sha256

        return os.path.join(self._revoked, sha256(str(token).encode()).hexdigest()[:32])
