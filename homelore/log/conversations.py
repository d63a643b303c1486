"""Recorded conversations. They are no memories: nothing indexes them, and no model reads them."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

from homelore.log.database import Database
from homelore.log.entries import Log, keyed, new_id


class Source(NamedTuple):
    """Whose conversation it is, and what its client calls it."""

    member: str
    client: str
    source_id: str
    project: str | None


class Message(NamedTuple):
    role: str
    text: str
    at: str  # The instant, in UTC.
    occurrence: int = 1  # The nth time that this speaker says exactly this.


class Heading(NamedTuple):
    id: str
    client: str
    started: str
    messages: int
    opening: str
    project: str | None


_HEADINGS = """
    SELECT id, client, min(at), count(*), substr((
        SELECT text FROM messages WHERE conversation = conversations.id ORDER BY sequence LIMIT 1
    ), 1, 200), project
    FROM conversations JOIN messages ON conversation = id
    WHERE member = ?1 AND (?2 IS NULL OR conversations.sequence < (
        SELECT sequence FROM conversations WHERE id = ?2 AND member = ?1
    ))
    GROUP BY conversations.sequence ORDER BY conversations.sequence DESC LIMIT ?3
"""


class Conversations:
    def __init__(self, database: Database, log: Log) -> None:
        self._database = database
        self._log = log

    def add(self, source: Source, messages: Sequence[Message]) -> tuple[str, int]:
        """Keep the messages that are new. Returns the conversation's id, and how many were."""
        identity = (source.member, source.client, source.source_id)
        secret = self._log.secret_for(*identity)
        with self._database.transaction() as transaction:
            key = keyed(secret, *identity)
            conversation, is_erased = self._find_or_start(transaction, source, key)
            rows = [
                (conversation, keyed(secret, m.role, m.text, m.occurrence), m.role, m.at, m.text)
                for m in messages
                if not is_erased
            ]
            added = transaction.executemany(
                "INSERT OR IGNORE INTO messages (conversation, import_key, role, at, text)"
                " VALUES (?, ?, ?, ?, ?)",
                rows,
            )
            return conversation, max(added.rowcount, 0)

    def newest(self, member: str, before: str | None, most: int) -> list[Heading]:
        return [Heading(*row) for row in self._database.read(_HEADINGS, [member, before, most])]

    def belongs_to(self, conversation: str, member: str) -> bool:
        query = "SELECT 1 FROM conversations WHERE id = ? AND member = ? AND NOT erased"
        return bool(self._database.read(query, [conversation, member]))

    def messages(self, conversation: str, skip: int, most: int) -> list[Message]:
        rows = self._database.read(
            "SELECT role, text, at FROM messages WHERE conversation = ?"
            " ORDER BY sequence LIMIT ? OFFSET ?",
            [conversation, most, skip],
        )
        return [Message(*row) for row in rows]

    def quoting(self, member: str, texts: Collection[str]) -> tuple[str, ...]:
        query = (
            "SELECT DISTINCT id FROM conversations JOIN messages ON conversation = id"
            " WHERE member = ? AND instr(text, ?)"
        )
        rows = (row for text in texts for row in self._database.read(query, [member, text]))
        return tuple(dict.fromkeys(conversation for (conversation,) in rows))

    def ids(self, *, erased: bool) -> set[str]:
        rows = self._database.read("SELECT id FROM conversations WHERE erased = ?", [erased])
        return {conversation for (conversation,) in rows}

    def erase(self, conversation: str) -> None:
        """Its key stays, so that sending it again brings nothing back."""
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM messages WHERE conversation = ?", [conversation])
            transaction.execute(
                "UPDATE conversations SET erased = TRUE, project = NULL WHERE id = ?",
                [conversation],
            )
            self._database.owe_scrub(transaction)

    def _find_or_start(
        self, transaction: sqlite3.Connection, source: Source, key: bytes
    ) -> tuple[str, bool]:
        finding = "SELECT id, erased FROM conversations WHERE import_key = ?"
        while not (found := transaction.execute(finding, [key]).fetchone()):
            transaction.execute(  # An id that is already taken is ignored, and another is drawn.
                "INSERT OR IGNORE INTO conversations (id, member, client, import_key, project)"
                " VALUES (?, ?, ?, ?, ?)",
                [new_id(), source.member, source.client, key, source.project],
            )
        return found[0], bool(found[1])
