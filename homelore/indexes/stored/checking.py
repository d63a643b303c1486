"""Finding damage in a database file, and making the file anew around a log that is sound."""

import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

from homelore.errors import DamagedError, StorageError
from homelore.indexes.stored.messages import message_index_faults
from homelore.indexes.stored.tables import KEPT_ROW_BY_ROW, index_faults, mend_tables
from homelore.log import files
from homelore.log.backups import Backups
from homelore.log.database import Database, ForeignError, refuse_newer, refuse_strangers
from homelore.log.migrations import MIGRATIONS, format_version
from homelore.log.salvage import insert, sound_rows
from homelore.log.soundness import file_fault, log_fault, tables_of_format
from homelore.schema.replies import Checked, Damage

_REINDEX = "No memory is lost. Run `homelore reindex`."


def examine(path: Path) -> tuple[Damage, ...]:
    """It only reads. A damaged log is reported alone, since the rest no longer matters."""
    with files.explained("check", path), files.reading(path) as source:
        try:
            source.execute("BEGIN")  # So that all of it is of one moment.
            refuse_newer(path, format_version(source))
            fault = log_fault(source)
        except files.READ_FAULTS as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CANTOPEN", "SQLITE_IO")):
                raise
            fault = f"The file can't be read: {str(error)[:200]}."
        if fault:
            return (Damage("log", fault),)
        if fault := file_fault(path, source):
            return (Damage("file", fault),)
        with closing(files.connect(None)) as copy:  # The full-text index's own check writes.
            source.backup(copy)
            faults = (*index_faults(copy), *message_index_faults(copy))
            return tuple(Damage("indexes", fault) for fault in faults)


def require_sound_log(path: Path) -> tuple[Damage, ...]:
    """Returns the lesser damage, if there is any."""
    found = examine(path)
    if found and found[0].part == "log":
        raise damaged(path, found[0].detail)
    return found


def damaged(path: Path, fault: str) -> DamagedError:
    return DamagedError(f"{path} is damaged. {fault} Run `homelore check`, which names the cure.")


def lost_file(backups: Backups) -> Damage | None:
    """A file with no header of ours is a stranger or a new start, unless it has backups."""
    path = backups.database
    try:
        with files.explained("read", path):
            refuse_strangers(path)
    except ForeignError:
        if not backups.known():
            raise
        return Damage("log", "The file's header is damaged.")
    if path.exists() and not path.stat().st_size and backups.known():
        return Damage("log", "The file is empty.")
    return None


def report(backups: Backups, lost: Damage | None = None) -> Checked:
    path = backups.database
    is_made = path.exists() and path.stat().st_size > 0
    damage = (lost,) if lost else examine(path) if is_made else ()
    newest = backups.newest_sound()
    if newest and not path.exists():
        damage = (Damage("log", "The file is missing."),)
    cure = _REINDEX if damage else None
    if damage and damage[0].part == "log":
        source = shlex.quote(str(newest.path if newest else path))
        cure = f"Run `homelore restore {source} --force --keep-newer`."
    return Checked(
        ok=not damage,
        damage=damage,
        cure=cure,
        newest_backup=str(newest.path) if newest else None,
        backed_up_at=newest.taken.isoformat() if newest else None,
    )


def rebuild(source: Path, draft: Path) -> None:
    """Fill an empty file with the log, and with the cached results that are still sound."""
    database = Database(draft)
    database.open()
    with closing(database), database.transaction() as transaction:
        mend_tables(transaction)
        for table in tables_of_format(len(MIGRATIONS)):
            for row in sound_rows(source, table):
                insert(transaction, table, row, "REPLACE")
        for table in KEPT_ROW_BY_ROW:
            for row in sound_rows(source, table):
                try:
                    insert(transaction, table, row, "INSERT OR IGNORE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                        raise
                    break  # The table was of another shape.
    with files.reading(source) as old, files.reading(draft) as new:
        counting = "SELECT count(*) FROM entries NOT INDEXED WHERE sequence"
        if old.execute(counting).fetchone() != new.execute(counting).fetchone():
            raise StorageError(f"Could not copy every entry of {source}. Run `homelore check`.")
