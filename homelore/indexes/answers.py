"""What a language model has answered, cached by its input, so that a rebuild costs nothing."""

import sqlite3
from contextlib import suppress
from typing import NamedTuple

import msgspec

from homelore.indexes.memory import digest
from homelore.log.database import Database
from homelore.schema.notes import Note
from homelore.understanding.extraction import Extraction

SCHEMA = (
    """
    CREATE TABLE IF NOT EXISTS extractions (
        digest     BLOB PRIMARY KEY,  -- Of the note's text, author and day.
        model      TEXT NOT NULL,
        extraction BLOB,
        error      TEXT,              -- Why the model was given up on for this note.
        stale      INTEGER NOT NULL
    )
    """,
    """
    CREATE TABLE IF NOT EXISTS summaries (
        digest  BLOB PRIMARY KEY,  -- Of the very notes that it was written from.
        model   TEXT NOT NULL,
        summary TEXT NOT NULL
    )
    """,
)
_decode = msgspec.json.Decoder(Extraction).decode


class Extracted(NamedTuple):
    extraction: Extraction | None = None
    error: str | None = None
    stale: bool = True


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._extractions: dict[bytes, Extracted] = {}
        self.summaries: dict[bytes, str] = dict(
            database.read("SELECT digest, summary FROM summaries")
        )
        rows = database.read("SELECT digest, extraction, error, stale FROM extractions")
        for key, extraction, error, stale in rows:
            with suppress(msgspec.DecodeError):
                self._extractions[key] = Extracted(extraction and _decode(extraction), error, stale)

    def extracted(self, note: Note) -> Extracted:
        return self._extractions.get(_key(note), Extracted()) if self._extractions else Extracted()

    def keep_extraction(
        self, transaction: sqlite3.Connection, note: Note, model: str, outcome: Extracted
    ) -> None:
        encoded = outcome.extraction and msgspec.json.encode(outcome.extraction)
        transaction.execute(
            "INSERT OR REPLACE INTO extractions VALUES (?, ?, ?, ?, 0)",
            [_key(note), model, encoded, outcome.error],
        )
        self._extractions[_key(note)] = outcome

    def keep_summaries(self, model: str, new: dict[bytes, str], wanted: set[bytes]) -> None:
        """Summaries of notes that have since changed or been forgotten are dropped."""
        unwanted = self.summaries.keys() - wanted
        if not (new or unwanted):
            return
        with self._database.transaction() as transaction:
            transaction.executemany("DELETE FROM summaries WHERE digest = ?", zip(unwanted))
            transaction.executemany(
                "INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)",
                [(key, model, summary) for key, summary in new.items()],
            )
        self.summaries = {
            key: text for key, text in (self.summaries | new).items() if key in wanted
        }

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


def _key(note: Note) -> bytes:
    return digest(note.text, note.author, note.created_at.date().isoformat())
