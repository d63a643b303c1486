"""What a language model has answered, cached by its input, so that a rebuild costs nothing."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from homelore.indexes.memory import digest
from homelore.log.database import Database
from homelore.schema.notes import Note
from homelore.understanding.extraction import Extraction

SCHEMAS = {
    "extractions": """
        CREATE TABLE extractions (
            digest     BLOB PRIMARY KEY,  -- Of the note's text, author and day.
            model      TEXT NOT NULL,
            extraction BLOB,
            error      TEXT,              -- Why the model was given up on for this note.
            stale      INTEGER NOT NULL,
            checksum   INTEGER
        )
    """,
    "summaries": """
        CREATE TABLE summaries (
            digest   BLOB PRIMARY KEY,  -- Of the very notes that it was written from.
            model    TEXT NOT NULL,
            summary  TEXT NOT NULL,
            checksum INTEGER
        )
    """,
}
_decode = msgspec.json.Decoder(Extraction).decode


class Extracted(NamedTuple):
    extraction: Extraction | None = None
    error: str | None = None
    stale: bool = True


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._extractions: dict[bytes, Extracted] = {}
        self.summaries: dict[bytes, str] = {}
        # As bytes, so that a damaged row fails alone. It is left out, and so is owed again.
        for key, summary in database.read("SELECT digest, CAST(summary AS BLOB) FROM summaries"):
            with suppress(UnicodeDecodeError):
                self.summaries[key] = summary.decode()
        rows = database.read(
            "SELECT digest, CAST(extraction AS BLOB), CAST(error AS BLOB), stale FROM extractions"
        )
        for key, encoded, error, stale in rows:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                extraction = None if encoded is None else _decode(encoded)
                cause = error.decode() if error else None
                self._extractions[key] = Extracted(extraction, cause, bool(stale))

    def extracted(self, note: Note) -> Extracted:
        if not self._extractions:  # As in most families. It spares a digest of every note.
            return Extracted()
        return self._extractions.get(extraction_key(note), Extracted())

    def model_of(self, note: Note) -> str:
        query = "SELECT model FROM extractions WHERE digest = ?"
        return next((row[0] for row in self._database.read(query, [extraction_key(note)])), "")

    def keep_extraction(
        self, transaction: sqlite3.Connection, note: Note, model: str, outcome: Extracted
    ) -> None:
        encoded = outcome.extraction and msgspec.json.encode(outcome.extraction)
        transaction.execute(
            "INSERT OR REPLACE INTO extractions VALUES (?, ?, ?, ?, 0, NULL)",
            [extraction_key(note), model, encoded, outcome.error],
        )
        self._extractions[extraction_key(note)] = outcome

    def keep_summary(self, key: bytes, model: str, summary: str) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                "REPLACE INTO summaries VALUES (?, ?, ?, NULL)", [key, model, summary]
            )
            self.summaries[key] = summary

    def drop_summaries_but(self, wanted: set[bytes]) -> None:
        """The others are of notes that have since changed, or been hidden or forgotten."""
        if unwanted := self.summaries.keys() - wanted:
            with self._database.transaction() as transaction:
                transaction.executemany("DELETE FROM summaries WHERE digest = ?", zip(unwanted))
                self.summaries = {k: text for k, text in self.summaries.items() if k in wanted}

    def erase_all_but(
        self, transaction: sqlite3.Connection, notes: Iterable[Note], summaries: set[bytes]
    ) -> None:
        """It goes by what is to stay, so that it also finds answers about earlier versions."""
        keep_digests(transaction, "extractions", set(map(extraction_key, notes)))
        keep_digests(transaction, "summaries", summaries)

    def mark_stale(self, transaction: sqlite3.Connection, *, everything: bool) -> None:
        """What failed, or everything, is asked again. Old answers serve until then."""
        transaction.execute(
            "UPDATE extractions SET stale = 1 WHERE ? OR error NOT NULL", [everything]
        )
        for key, outcome in self._extractions.items():
            if everything or outcome.error:
                self._extractions[key] = Extracted(outcome.extraction)
        if everything:
            transaction.execute("DELETE FROM summaries")
            self.summaries = {}


def keep_digests(transaction: sqlite3.Connection, table: str, wanted: set[bytes]) -> None:
    rows = transaction.execute(f"SELECT rowid, digest FROM {table}").fetchall()
    unwanted = ([row] for row, key in rows if key not in wanted)
    transaction.executemany(f"DELETE FROM {table} WHERE rowid = ?", unwanted)


def extraction_key(note: Note) -> bytes:
    return digest(note.text, note.author, note.created_at.date().isoformat())
