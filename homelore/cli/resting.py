"""What can be told from the database file alone, without starting a daemon or changing a file."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from homelore.client.places import database_path
from homelore.errors import StorageError
from homelore.settings import Settings

# The command line may not import the log, so a test holds these to what the daemon says.
APPLICATION_ID = 0x484C4F52
NEWEST_FORMAT = 1
_VISIBLE_MEMORIES = """
    CREATE TEMP TABLE visible AS
    SELECT first.sequence AS slot, json_extract(newest.payload, '$.text') AS text,
           json_extract(newest.payload, '$.private') IS TRUE AS private
    FROM entries AS first JOIN entries AS newest ON newest.sequence = coalesce(
        (SELECT max(sequence) FROM entries WHERE target = first.id), first.sequence
    )
    WHERE first.kind = 'remember' AND newest.kind != 'forget'
      AND (NOT private OR (:by_owner AND first.member = 'owner'))
"""


class Counts(NamedTuple):
    memories: int = 0
    pending: int = 0  # At least: only a daemon, with its models loaded, can tell exactly.


def count_at_rest(settings: Settings, member: str | None) -> Counts:
    """A member's id is the daemon's to work out, so their private memories go uncounted."""
    with _reading(database_path(settings)) as connection:
        return _count(connection, settings, by_owner=member is None) if connection else Counts()


def holds_other_than(settings: Settings, texts: set[str]) -> bool:
    """Whether anyone ever saved anything else here, even in private."""
    saved = "SELECT json_extract(payload, '$.text') FROM entries WHERE kind = 'remember'"
    with _reading(database_path(settings)) as connection:
        return bool(connection and any(text not in texts for (text,) in connection.execute(saved)))


@contextmanager
def _reading(database: Path) -> Iterator[sqlite3.Connection | None]:
    """None stands for a database that hasn't been made yet."""
    try:
        if not database.exists() or not database.stat().st_size:
            yield None
            return
        with _opened_untouched(database) as connection:
            _require_ours(database, connection)
            yield connection
    except (sqlite3.Error, OSError) as error:
        raise StorageError(
            f"Could not read {database}: {error}. Check that it is a Homelore database."
        ) from None


@contextmanager
def _opened_untouched(database: Path) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection leaves -wal and -shm files. An immutable one doesn't."""
    wal = Path(f"{database}-wal")
    if not wal.exists():
        with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as connection:
            yield connection
        return
    # The newest saves are still in the WAL, which an immutable connection passes over.
    with TemporaryDirectory(prefix="homelore-status-") as scratch:
        for file in (database, wal):
            shutil.copyfile(file, Path(scratch, file.name))
        with closing(sqlite3.connect(Path(scratch, database.name))) as connection:
            yield connection


def _require_ours(database: Path, connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise StorageError(f"{database} is not a Homelore database. Choose another with --db-path.")
    if connection.execute("PRAGMA user_version").fetchone()[0] > NEWEST_FORMAT:
        raise StorageError(f"{database} is from a newer Homelore. Upgrade Homelore to read it.")


def _count(connection: sqlite3.Connection, settings: Settings, *, by_owner: bool) -> Counts:
    def number(query: str) -> int:
        return int(connection.execute(query).fetchone()[0])

    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute(_VISIBLE_MEMORIES, {"by_owner": by_owner})
    memories = number("SELECT count(*) FROM visible")
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_schema")}
    if not tables >= {"readings", "vectors", "extractions"}:
        return Counts(memories, memories)  # Indexes are disposable, and will be built again.
    read = "SELECT slot FROM readings WHERE reader > 0"
    owed = [number(f"SELECT count(*) FROM visible WHERE slot NOT IN ({read})")]
    # Each different text needs a row of its own from each model.
    texts = number("SELECT count(DISTINCT text) FROM visible WHERE NOT private")
    if settings.embedder_backend != "none":
        owed.append(texts - number("SELECT count(*) FROM vectors"))
    if settings.extractor_backend != "none":
        owed.append(texts - number("SELECT count(*) FROM extractions WHERE NOT stale"))
    return Counts(memories, max(owed))
