"""What `status` can tell from the database file alone, while no daemon has it open."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from homelore.errors import StorageError

# The command line may not import the log, so a test holds these to what the daemon says.
APPLICATION_ID = 0x484C4F52
NEWEST_FORMAT = 1


class Counts(NamedTuple):
    memories: int = 0
    pending: int = 0


def count_at_rest(database: Path) -> Counts:
    try:
        if not database.exists() or not database.stat().st_size:
            return Counts()
        with _opened_untouched(database) as connection:
            _require_ours(database, connection)
            return _count(connection)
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
    # After a crash the newest saves are in the WAL, which an immutable connection passes over.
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


def _count(connection: sqlite3.Connection) -> Counts:
    return Counts()
