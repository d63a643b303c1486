"""The derived tables. One that is missing, damaged or of another shape is made anew, empty."""

import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing

from homelore.indexes.stored import answers, text, vectors
from homelore.log import checksums, files

# Only `homelore status` reads it, to tell what is owed while no daemon runs.
_MODELS_SCHEMA = """
    CREATE TABLE models (
        job      TEXT PRIMARY KEY,  -- embedder or extractor
        settings TEXT NOT NULL,     -- A digest of those that chose it.
        name     TEXT NOT NULL,
        remote   INTEGER NOT NULL,
        checksum INTEGER
    )
"""
_SCHEMAS = {**text.SCHEMAS, **answers.SCHEMAS, "vectors": vectors.SCHEMA, "models": _MODELS_SCHEMA}
_FULL_TEXT_PARTS = ("data", "idx", "content", "docsize", "config")
_FINGERPRINT = zlib.crc32("".join(_SCHEMAS.values()).encode())
_LOST_WORDS = "SELECT 1 FROM readings WHERE reader AND slot NOT IN (SELECT rowid FROM words)"
KEPT_ROW_BY_ROW = [name for name in _SCHEMAS if name != "words"]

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
    checksums.keep_filled(transaction)
    for name in KEPT_ROW_BY_ROW:
        transaction.execute(
            f"DELETE FROM {name} WHERE NOT {checksums.is_intact(transaction, name)}"
        )
    text.mark_outdated(transaction)
    if not _were_made_by_us(transaction):
        transaction.execute("REPLACE INTO meta (key, value) VALUES ('indexes', ?)", [_FINGERPRINT])


def index_faults(copy: sqlite3.Connection) -> Iterator[str]:
    """Those of another release are not damaged, only due to be made again. It writes to `copy`."""
    if not _were_made_by_us(copy):
        return
    try:
        for name, schema in _SCHEMAS.items():
            if _definition(copy, name) != _as_stored(name, schema):
                yield f"The {name} table is missing, or its definition is damaged."
                return
            if not _is_sound(copy, name):
                yield "The full-text index is damaged."
            elif name in KEPT_ROW_BY_ROW and (rows := checksums.count_changed(copy, name)):
                yield f"The {name} table is damaged in {rows:,} of its rows."
        if copy.execute(_LOST_WORDS).fetchone():
            yield "The full-text index lacks some memories."
    except files.READ_FAULTS as error:
        yield f"An index can't be read: {str(error)[:200]}."


def record_model(
    transaction: sqlite3.Connection, job: str, settings: str, name: str, remote: bool
) -> None:
    transaction.execute(
        "REPLACE INTO models VALUES (?, ?, ?, ?, NULL)", [job, settings, name, remote]
    )


def _were_made_by_us(connection: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM meta WHERE key = 'indexes' AND value = ?"
    return bool(connection.execute(query, [_FINGERPRINT]).fetchone())


def _definition(connection: sqlite3.Connection, name: str) -> str | None:
    row = connection.execute("SELECT sql FROM sqlite_schema WHERE name = ?", [name]).fetchone()
    return str(row[0]) if row else None


def _as_stored(name: str, schema: str) -> str | None:
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(schema)
        return _definition(scratch, name)


def _is_sound(transaction: sqlite3.Connection, name: str) -> bool:
    """The other tables are checked row by row."""
    if name != "words":
        return True
    try:
        transaction.execute("INSERT INTO words (words) VALUES ('integrity-check')")
    except sqlite3.DatabaseError:
        return False
    return True


def _drop(transaction: sqlite3.Connection, name: str) -> None:
    if name == "words":
        drop_full_text(transaction, name)
    else:
        transaction.execute(f"DROP TABLE IF EXISTS {name}")


def drop_full_text(transaction: sqlite3.Connection, name: str) -> None:
    try:
        transaction.execute(f"DROP TABLE IF EXISTS {name}")
    except sqlite3.DatabaseError:
        # SQLite won't drop a full-text table that it can't open. It has no pages of its own.
        transaction.execute("PRAGMA writable_schema = ON")
        transaction.execute("DELETE FROM sqlite_schema WHERE name = ?", [name])
        transaction.execute("PRAGMA writable_schema = RESET")
    for part in _FULL_TEXT_PARTS:
        transaction.execute(f"DROP TABLE IF EXISTS {name}_{part}")
