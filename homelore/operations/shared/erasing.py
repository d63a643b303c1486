"""Erasing conversations and pages for good, and saying which backups still hold what is gone."""

from collections.abc import Collection
from pathlib import Path

from homelore.household import Household
from homelore.indexes.memory import Memory
from homelore.log.entries import Stamp
from homelore.operations.caller import Caller
from homelore.settings import path_text


def erase_with_memories(household: Household, stamp: Stamp, conversation: str) -> tuple[str, ...]:
    """The memories go first, so that a crash leaves a conversation to erase again. Returns them."""
    with household.writing:
        purged = tuple(memory.id for memory in learned_from(household, conversation))
        household.purge(stamp, purged, scrub=False)
        with household.database.transaction() as transaction:
            household.conversations.erase(transaction, conversation)
            household.message_index.erase_strays(transaction)
    return purged


def learned_from(household: Household, conversation: str) -> list[Memory]:
    """Forgotten and corrected ones too."""
    with household.lock:
        return [m for m in household.memories.values() if m.note.conversation == conversation]


def erase_edits(household: Household, stamp: Stamp, ids: Collection[str]) -> None:
    """Each gets a purge mark, so that no import or restore brings it back."""
    if ids:
        with household.database.transaction() as transaction:
            for entry_id in ids:
                household.log.erase(transaction, stamp, entry_id)
            household.database.owe_scrub(transaction)
        household.catalog.amend_pages(dict.fromkeys(ids))
        household.note_erasures()


def backups_holding(caller: Caller, ids: Collection[str]) -> tuple[tuple[str, ...], ...]:
    """Those that hold these entries, and those that could not be read."""
    found = caller.household.backups.holding(ids)
    if caller.is_remote:  # Where the server keeps its copies is its own affair.
        return tuple(tuple(path_text(Path(path.name)) for path in paths) for paths in found)
    return tuple(tuple(map(path_text, paths)) for paths in found)
