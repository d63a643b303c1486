"""The log. Everything that anyone says is appended as an entry, and none is ever rewritten.

Purging is the one exception. Its mark is a `purge` entry that targets the memory, and the entries
of that memory keep their envelopes and import key, with no payload.
"""

import hmac
import secrets
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import msgspec

from homelore.errors import StorageError
from homelore.log.database import Database
from homelore.schema.notes import Note

Kind = Literal["remember", "correct", "forget", "restore", "purge"]

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # None that looks like a digit.
_PAGE = 2_000
_COLUMNS = "sequence, id, kind, member, at, target, payload"
_PURGED = "SELECT target FROM entries WHERE kind = 'purge' AND target NOT NULL"
_WITH_A_NOTE = ("remember", "correct")
_decode_note = msgspec.json.Decoder(Note).decode


class Stamp(NamedTuple):
    """Who writes, and their local time."""

    member: str
    now: datetime


class Draft(NamedTuple):
    kind: Kind
    note: Note | None = None
    target: str | None = None
    import_key: bytes | None = None


class Entry(NamedTuple):
    sequence: int
    id: str
    kind: Kind
    member: str
    at: datetime
    target: str | None
    note: Note | None


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database
        [(self._import_secret,)] = database.read(
            "SELECT value FROM meta WHERE key = 'import_secret'"
        )

    def append(self, transaction: sqlite3.Connection, stamp: Stamp, draft: Draft) -> Entry:
        entry_id = new_id()
        while transaction.execute("SELECT 1 FROM entries WHERE id = ?", [entry_id]).fetchone():
            entry_id = new_id()
        at = stamp.now.astimezone(UTC)
        [sequence] = transaction.execute(
            "INSERT INTO entries (id, kind, member, at, day, zone, target, import_key, payload)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING sequence",
            [
                *(entry_id, draft.kind, stamp.member),
                *(at.isoformat(), stamp.now.date().isoformat(), str(stamp.now.tzinfo)),
                *(draft.target, draft.import_key),
                msgspec.json.encode(draft.note).decode() if draft.note else None,
            ],
        ).fetchall()[0]
        return Entry(sequence, entry_id, draft.kind, stamp.member, at, draft.target, draft.note)

    def __iter__(self) -> Iterator[Entry]:
        """Every entry but those of purged memories, which are as if they had never been."""
        purged, last = self.purged(), 0
        query = f"SELECT {_COLUMNS} FROM entries WHERE sequence > ? ORDER BY sequence LIMIT {_PAGE}"
        while page := self._database.read(query, [last]):
            yield from (self._entry(*row) for row in page if (row[5] or row[1]) not in purged)
            last = page[-1][0]

    def purged(self) -> set[str]:
        return {memory_id for (memory_id,) in self._database.read(_PURGED)}

    def history(self, memory_id: str) -> list[Entry]:
        return self._select("id = ?1 OR target = ?1 ORDER BY sequence", memory_id)

    def import_key(self, *identity: object) -> bytes:
        return hmac.digest(self._import_secret, msgspec.json.encode(identity), "sha256")[:16]

    def has_imported(self, key: bytes) -> bool:
        return bool(self._database.read("SELECT 1 FROM entries WHERE import_key = ?", [key]))

    def _select(self, condition: str, value: object) -> list[Entry]:
        rows = self._database.read(f"SELECT {_COLUMNS} FROM entries WHERE {condition}", [value])
        return [self._entry(*row) for row in rows]

    def _entry(
        self,
        sequence: int,
        entry_id: str,
        kind: Kind,
        member: str,
        at: str,
        target: str | None,
        payload: str | None,
    ) -> Entry:
        try:
            note = _decode_note(payload or "") if kind in _WITH_A_NOTE else None
            return Entry(sequence, entry_id, kind, member, datetime.fromisoformat(at), target, note)
        except (msgspec.DecodeError, ValueError) as error:
            raise StorageError(
                f"Entry {entry_id} in {self._database.path} is damaged. "
                "Keep the file, and go back to a copy of it."
            ) from error


def new_id() -> str:
    """It starts with a letter, so that no client or spreadsheet takes it for a number."""
    rest = (secrets.choice(_ID_LETTERS + "23456789") for _ in range(7))
    return secrets.choice(_ID_LETTERS) + "".join(rest)
