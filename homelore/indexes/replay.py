"""From entries to memories. Saving and reopening take the same steps, and so end the same."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from homelore.indexes.memory import Memory
from homelore.indexes.stored.answers import Answers
from homelore.log.entries import Entry
from homelore.schema.notes import Note
from homelore.schema.readings import Reading
from homelore.understanding.reader import read

logger = logging.getLogger(__name__)


def read_note(note: Note) -> Reading:
    """A note that trips the reader is left unread, and is still found by its words."""
    try:
        reading = read(note.text, note.created_at.date())
        # A dry run, since a reading that makes no memory would fail again at every start.
        Memory("", 0, 0, "", note.created_at, note, reading).references()
    except Exception:
        logger.exception("The local reader failed on a note. Please report it")
        return Reading()
    return reading


def after(entry: Entry, before: Mapping[str, Memory], reading: Reading, answers: Answers) -> Memory:
    """A memory as this entry leaves it. `reading` is that of the entry's note."""
    old = before[entry.target] if entry.target else None
    if entry.note is None:
        assert old
        return replace(old, forgotten=entry.kind == "forget")
    extracted = answers.extracted(entry.note).extraction
    if old:
        return replace(
            old, version=entry.sequence, note=entry.note, local=reading, extracted=extracted
        )
    return Memory(
        id=entry.id,
        slot=entry.sequence,
        version=entry.sequence,
        member=entry.member,
        saved_at=entry.at,
        note=entry.note,
        local=reading,
        extracted=extracted,
    )
