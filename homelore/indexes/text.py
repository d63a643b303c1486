"""The full-text index, and the local reader's output, which is written with it."""

import sqlite3
from contextlib import suppress

import msgspec
import numpy as np

from homelore.indexes.columns import Slots
from homelore.indexes.memory import Memory
from homelore.log.database import Database
from homelore.schema.readings import Reading
from homelore.understanding.reader import READER_VERSION
from homelore.understanding.words import terms

# Terms are made by `terms`, so FTS5 only splits at spaces. Its own BM25 would count hidden
# memories too, so it serves as a list of who has which word, and ranking does the counting.
SCHEMA = (
    "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(terms, tokenize=ascii, detail=none)",
    """
    CREATE TABLE IF NOT EXISTS readings (
        slot    INTEGER PRIMARY KEY,
        version INTEGER NOT NULL,  -- The entry whose text was read.
        reader  INTEGER NOT NULL,
        reading BLOB NOT NULL
    )
    """,
)
_decode = msgspec.json.Decoder(Reading).decode


class TextIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, transaction: sqlite3.Connection, memory: Memory) -> None:
        transaction.execute("DELETE FROM words WHERE rowid = ?", [memory.slot])
        transaction.execute(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)",
            [memory.slot, " ".join(dict.fromkeys(terms(memory.searchable)))],
        )
        transaction.execute(
            "INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)",
            [memory.slot, memory.version, READER_VERSION, msgspec.json.encode(memory.local)],
        )

    def readings(self) -> dict[int, tuple[Reading, bool]]:
        """By the entry that was read: its reading, and whether that is still up to date."""
        found = {}
        rows = self._database.read(
            "SELECT version, reading, reader = ? AND slot IN (SELECT rowid FROM words)"
            " FROM readings",
            [READER_VERSION],
        )
        for version, reading, fresh in rows:
            with suppress(msgspec.DecodeError):
                found[version] = (_decode(reading), bool(fresh))
        return found

    def mark_stale(self, transaction: sqlite3.Connection) -> None:
        """Everything stays in use until it has been read again."""
        transaction.execute("UPDATE readings SET reader = 0")
        transaction.execute("INSERT INTO words (words) VALUES ('rebuild')")

    def slots_with(self, term: str) -> Slots:
        [(slots,)] = self._database.read(
            "SELECT group_concat(rowid) FROM words WHERE words MATCH ?", [f'"{term}"']
        )
        return np.fromstring(slots or "", np.intp, sep=",")
