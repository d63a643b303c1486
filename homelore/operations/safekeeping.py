"""Backing up, checking and restoring the whole file. Only its owner may, and no assistant."""

from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from homelore.errors import ForbiddenError, InvalidError, StorageError
from homelore.household import Household
from homelore.indexes.checking import examine, lost_file, rebuild, report
from homelore.log import files, salvage
from homelore.log.backups import record_folder
from homelore.operations.caller import Caller
from homelore.operations.table import operation
from homelore.operations.upkeep import status
from homelore.schema.members import OWNER
from homelore.schema.replies import BackedUp, Checked, Restored
from homelore.schema.requests import Backup, Nothing, Restore
from homelore.settings import path_text

_ANYTHING = "SELECT 1 FROM entries UNION ALL SELECT 1 FROM conversations LIMIT 1"


class _Counts(NamedTuple):
    carried_over: int
    left_behind: int
    purged_again: int


@operation("backup", writes=True)
def backup(caller: Caller, request: Backup) -> BackedUp:
    """Copy the database as it stands at one moment into a folder, and verify the copy.
    Saves and reads go on meanwhile."""
    household, folder = _whole(caller), _absolute(request.folder)
    if folder.is_file():
        raise InvalidError(f"{folder} is a file. Name a folder for the backup to go in.")
    with household.copying:
        path = household.backups.take(folder, household.clock())
        # A full disk is just when a backup to another one is wanted most.
        with suppress(StorageError), household.database.transaction() as transaction:
            record_folder(transaction, folder)
        household.note_erasures()
    return BackedUp(path_text(path), path.stat().st_size)


@operation("check", in_repair=True)
def check(caller: Caller, request: Nothing) -> Checked:
    """Look for damage in the file, the log and the indexes, and name the cure. It only reads."""
    household = _whole(caller)
    with household.copying:
        # Closing a second handle on a file that SQLite has open would drop its locks.
        return report(household.backups, lost_file(household.backups) if household.damage else None)


@operation("restore", writes=True, destructive=True, in_repair=True)
def restore(caller: Caller, request: Restore) -> Restored:
    """Put a verified backup in the database's place, less whatever has been purged since.
    A database that holds anything is replaced only with force, and is then kept under
    another name. With keep_newer, its sound entries that the backup lacks are added; and if
    the source is the database itself, they are all that is kept."""
    household, source = _whole(caller), _absolute(request.source)
    backups = household.backups
    with household.alone(), files.explained("restore from", source):
        is_in_use = bool(household.damage or household.database.read(_ANYTHING))
        is_salvage = source.resolve() == household.path.resolve()
        if is_salvage and not request.keep_newer:
            raise InvalidError(f"{source} is the database itself. Name a backup.")
        chosen = backups.chosen(source)
        with household.drafting() as draft:
            (salvage.start_afresh if is_salvage else backups.stage)(chosen, draft)
            if is_in_use and not request.force:
                raise InvalidError(
                    f"{household.path} already holds memories, so nothing was changed. "
                    "Add --force to replace it; it is then kept under another name."
                )
            _mend(draft)
            erased = salvage.erasures(household.path) | backups.noted_erasures(chosen.parent)
            counts = _bring_up_to_date(caller, draft, chosen, erased, request.keep_newer)
            aside = household.replace_file(draft, keep_old=is_in_use)
    return Restored(
        restored=path_text(chosen),
        memories=status(caller, Nothing()).memories,
        purged_again=counts.purged_again,
        carried_over=counts.carried_over,
        left_behind=counts.left_behind,
        set_aside=path_text(aside) if aside else None,
    )


def _mend(draft: Path) -> None:
    """Damage outside a backup's log is no reason to refuse it."""
    if examine(draft):
        with files.draft(draft.with_suffix(".mended")) as mended:
            rebuild(draft, mended)
            files.swap(mended, draft, aside=None)


def _bring_up_to_date(
    caller: Caller, draft: Path, backup: Path, erased: set[str], keep_newer: bool
) -> _Counts:
    """Done before the swap, so that no crash can leave a purged memory in the live file."""
    live = caller.household
    with closing(Household(draft, live.clock)) as staged:
        is_ours = staged.backups.family() == live.backups.family() or bool(live.damage)
        with staged.database.transaction() as transaction:
            record_folder(transaction, backup.parent)
            carried = 0
            if is_ours or keep_newer:
                carried = salvage.carry_over(live.path, transaction, everything=keep_newer)
            left = salvage.left_behind(live.path, transaction)
        if carried:
            newest = max((memory.version for memory in staged.memories.values()), default=0)
            staged.reopen()
            # So that what was carried over is found by its words as soon as the restore returns.
            staged.read_again([m for m in staged.memories.values() if m.version > newest])
        revived = sorted(erased & staged.memories.keys())
        for conversation in erased & staged.conversations.ids(erased=False):
            staged.conversations.erase(conversation)
        staged.purge(caller.stamp(), revived)
    return _Counts(carried if keep_newer else 0, left, len(revived))


def _whole(caller: Caller) -> Household:
    if caller.member != OWNER or caller.categories is not None:
        raise ForbiddenError(
            "This covers everyone's memories. Connect without --as and --categories."
        )
    return caller.household


def _absolute(path: str) -> Path:
    if not path.startswith("/") or "\0" in path:
        raise InvalidError("The daemon runs in another folder. Give a path that starts with /.")
    return Path(path)
