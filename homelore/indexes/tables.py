"""The derived tables. One that is missing, damaged or of another shape is made anew, empty."""

import logging
import sqlite3
from contextlib import closing

from homelore.indexes import answers, text, vectors

# Only `homelore status` reads it, to tell what is owed while no daemon runs.
_MODELS_SCHEMA = """
    CREATE TABLE models (
        job      TEXT PRIMARY KEY,  -- embedder or extractor
        settings TEXT NOT NULL,     -- A digest of those that chose it.
        name     TEXT NOT NULL,
        remote   INTEGER NOT NULL
    )
"""
_SCHEMAS = {**text.SCHEMAS, **answers.SCHEMAS, "vectors": vectors.SCHEMA, "models": _MODELS_SCHEMA}
_FULL_TEXT_PARTS = ("data", "idx", "content", "docsize", "config")
# A model's vectors are all as long, and a word's sign bits take a 32nd of that, rounded up.
_DROP_MISSHAPEN_VECTORS = """
    WITH lengths AS (
        SELECT model, length(vector) AS bytes, count(*) AS times FROM vectors
        WHERE typeof(vector) = 'blob' AND length(vector) > 0 AND length(vector) % 4 = 0
        GROUP BY model, bytes
    ), usual AS (SELECT model, bytes, max(times) FROM lengths GROUP BY model)
    DELETE FROM vectors
    WHERE (model, length(vector)) NOT IN (SELECT model, bytes FROM usual)
       OR typeof(vector) != 'blob' OR typeof(words) NOT IN ('blob', 'null')
       OR length(words) % ((length(vector) + 31) / 32) != 0
"""

logger = logging.getLogger(__name__)


def mend_tables(transaction: sqlite3.Connection) -> None:
    """What this removes is owed again, like any result that is not in the file."""
    for name, schema in _SCHEMAS.items():
        found = _definition(transaction, name)
        if found == _as_stored(name, schema) and _is_sound(transaction, name):
            continue
        if found:
            logger.warning("The %s table is damaged or out of date. It is being made again", name)
        _drop(transaction, name)
        transaction.execute(schema)
    transaction.execute(_DROP_MISSHAPEN_VECTORS)
    text.mark_outdated(transaction)


def record_model(
    transaction: sqlite3.Connection, job: str, settings: str, name: str, remote: bool
) -> None:
    transaction.execute("REPLACE INTO models VALUES (?, ?, ?, ?)", [job, settings, name, remote])


def _definition(connection: sqlite3.Connection, name: str) -> str | None:
    row = connection.execute("SELECT sql FROM sqlite_schema WHERE name = ?", [name]).fetchone()
    return str(row[0]) if row else None


def _as_stored(name: str, schema: str) -> str | None:
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(schema)
        return _definition(scratch, name)


def _is_sound(transaction: sqlite3.Connection, name: str) -> bool:
    """The other tables are checked row by row, as they are loaded."""
    if name != "words":
        return True
    try:
        transaction.execute("INSERT INTO words (words) VALUES ('integrity-check')")
    except sqlite3.DatabaseError:
        return False
    return True


def _drop(transaction: sqlite3.Connection, name: str) -> None:
    if name != "words":
        transaction.execute(f"DROP TABLE IF EXISTS {name}")
        return
    try:
        transaction.execute("DROP TABLE IF EXISTS words")
    except sqlite3.DatabaseError:
        # SQLite won't drop a full-text table that it can't open. It has no pages of its own.
        transaction.execute("PRAGMA writable_schema = ON")
        transaction.execute("DELETE FROM sqlite_schema WHERE name = 'words'")
        transaction.execute("PRAGMA writable_schema = RESET")
    for part in _FULL_TEXT_PARTS:
        transaction.execute(f"DROP TABLE IF EXISTS words_{part}")
