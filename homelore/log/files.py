"""SQLite files as files: reading one without changing it, and moving one without a gap."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from homelore.client.writing import publish
from homelore.errors import DamagedError, NoRoomError, StorageError
from homelore.log import checksums

# On a damaged file, SQLite's own message may not be text, or a length may be absurd.
READ_FAULTS = (sqlite3.Error, UnicodeDecodeError, MemoryError)
UNCHANGING = "mode=ro&immutable=1"

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")


def wal_of(path: Path) -> Path:
    return Path(f"{path}-wal")


def has_wal(path: Path) -> bool:
    return wal_of(path).exists() and wal_of(path).stat().st_size > 0


def connect(path: Path | None, options: str = "mode=rw") -> sqlite3.Connection:
    """With no path, a scratch database that has no name, and so is gone even after a crash."""
    address = f"{path.absolute().as_uri()}?{options}" if path else ""
    connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
    checksums.teach(connection)
    return connection


def reading(path: Path) -> closing[sqlite3.Connection]:
    """Even a read-only connection leaves a WAL. An immutable one doesn't, but would ignore it."""
    return closing(connect(path, "mode=ro" if wal_of(path).exists() else UNCHANGING))


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (*READ_FAULTS, OSError) as error:
        failure = f"Could not {action} {path}: {error}."
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            raise DamagedError(f"{failure} Run `homelore check`.") from error
        kind = NoRoomError if getattr(error, "sqlite_errorname", "") in _NO_ROOM else StorageError
        advice = "Check the file, its permissions and the free space on its disk."
        raise kind(f"{failure} {advice}") from error


@contextmanager
def draft(path: Path) -> Iterator[Path]:
    """An empty file to build in. What a crash left under this name is removed first."""
    remove(path)
    try:
        path.touch(0o600)
        yield path
    finally:
        remove(path)


def remove(path: Path) -> None:
    for suffix in ("-journal", "-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def swap(finished: Path, path: Path, aside: Path | None) -> None:
    """Put a file in the place of a closed database, which lives on as `aside` with its WAL."""
    if aside:
        try:
            aside.hardlink_to(path)  # So that `path` is never missing, and taken for a new family.
        except OSError:
            path.rename(aside)
        if has_wal(path):
            wal_of(path).rename(wal_of(aside))
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    publish(finished, path)
