"""One SQLite file: a single connection writes, and another reads beside it."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from homelore.errors import StorageError
from homelore.log.migrations import APPLICATION_ID, MIGRATIONS, format_version, migrate


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._write_lock = threading.Lock()
        self._read_lock = threading.Lock()
        with self._explained("open"), ExitStack() as opened:
            self._refuse_strangers()
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)
            path.chmod(0o600)
            self._writer = opened.enter_context(self._connect())
            self._refuse_newer(format_version(self._writer))
            self._writer.execute("PRAGMA synchronous = FULL")
            self._writer.execute("PRAGMA fullfsync = ON")
            self._writer.execute("PRAGMA secure_delete = ON")
            # Before WAL is turned on, so that a new file's own header says whose it is.
            migrate(self._writer)
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._reader = opened.enter_context(self._connect())
            self._reader.execute("PRAGMA query_only = ON")
            self._connections = opened.pop_all()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk by the time the block has ended."""
        with self._write_lock, self._explained("write to"), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def read(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._read_lock, self._explained("read"):
            return self._reader.execute(query, parameters).fetchall()

    def close(self) -> None:
        """The writer closes last, and so folds the WAL into the file and removes it."""
        with self._write_lock, self._read_lock:
            self._connections.close()

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.path, isolation_level=None, check_same_thread=False))

    def _refuse_strangers(self) -> None:
        """Look at the header alone, since SQLite may change a file just by opening it."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return
        with self.path.open("rb") as file:
            header = file.read(72)
        if header[:16] != b"SQLite format 3\0" or int.from_bytes(header[68:]) != APPLICATION_ID:
            raise StorageError(
                f"{self.path} is not a Homelore database, and was left untouched. "
                "Choose another file with --db-path."
            )
        self._refuse_newer(int.from_bytes(header[60:64]))

    def _refuse_newer(self, version: int) -> None:
        if version > len(MIGRATIONS):
            raise StorageError(
                f"{self.path} is in format {version}, from a newer Homelore, and was left "
                f"untouched. This one reads up to format {len(MIGRATIONS)}: upgrade Homelore."
            )

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StorageError(
                f"Could not {action} {self.path}: {error}. "
                "Check the file, its permissions and the free space on its disk."
            ) from error
