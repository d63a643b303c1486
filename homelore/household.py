"""One file's log, indexes and views, put together.

Two locks, always taken in this order. `writing` lets one change at a time reach the file.
`lock` guards what is in memory, and is never held while the disk is flushed or a model runs.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from homelore.indexes.answers import Answers, Extracted
from homelore.indexes.backlog import Backlog
from homelore.indexes.catalog import Catalog
from homelore.indexes.errands import Errands
from homelore.indexes.memory import Memory
from homelore.indexes.replay import after, read_note
from homelore.indexes.tables import mend_tables
from homelore.indexes.text import TextIndex
from homelore.indexes.vectors import Vectors
from homelore.log.conversations import Conversations
from homelore.log.database import Database
from homelore.log.entries import Draft, Log, Stamp
from homelore.models.embedder import Embedder
from homelore.schema.notes import Note
from homelore.schema.readings import Reading

_MODEL_LOAD_SECONDS = 20


class Household:
    def __init__(
        self, path: Path, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self.path = path
        self.clock = clock
        self.database = Database(path)
        self.catalog = Catalog(Vectors(self.database))
        self.memories = self.catalog.memories
        self.writing, self.lock = threading.RLock(), self.catalog.lock
        self.to_read, self.to_embed, self.to_extract = Backlog(), self.catalog.to_embed, Backlog()
        self.to_prepare = Backlog()
        self.prepare_context: Callable[[], object] | None = None  # As a hook last asked for it.
        self.given_up: set[str] = set()  # By the language model, until the next `reindex`.
        self.reindexings = 0
        self.errands = Errands()
        self.model_settled = threading.Event()  # Clear only while a model on the disk is loading.
        self.model_settled.set()
        try:
            with self.database.transaction() as transaction:
                mend_tables(transaction)
            self.log = Log(self.database)
            self.conversations = Conversations(self.database, self.log)
            self.text = TextIndex(self.database)
            self.answers = Answers(self.database)
            self._replay()
        except BaseException:
            self.database.close()
            raise

    def close(self) -> None:
        with self.writing:
            self.database.close()

    @property
    def vectors(self) -> Vectors:
        return self.catalog.vectors

    def append(
        self,
        stamp: Stamp,
        drafts: Sequence[Draft],
        is_wanted: Callable[[Draft], bool] = lambda _: True,
    ) -> list[Memory]:
        """Write entries in one transaction. Their words are findable as soon as it returns.

        The notes are read before `writing` is taken, and `is_wanted` is asked after.
        """
        read = [(draft, read_note(draft.note) if draft.note else Reading()) for draft in drafts]
        with self.writing:
            wanted = [(draft, reading) for draft, reading in read if is_wanted(draft)]
            changed = []
            with self.database.transaction() as transaction:
                for draft, reading in wanted:
                    entry = self.log.append(transaction, stamp, draft)
                    changed.append(after(entry, self.memories, reading, self.answers))
                    if entry.note:
                        self.text.put(transaction, changed[-1], is_read=True)
            for memory in changed:
                self._put(memory, is_read=True)
        return changed

    def as_written(self, memory: Memory, note: Note) -> Memory:
        """A memory as it was in an earlier version."""
        extracted = self.answers.extracted(note).extraction
        return replace(memory, note=note, local=read_note(note), extracted=extracted)

    def waiting(self, backlog: Backlog, most: int) -> list[Memory]:
        return [self.memories[memory_id] for memory_id in backlog.first(most)]

    def embedder(self) -> Embedder | None:
        """It is worth a moment's wait for a model that is loading, but not for a download."""
        self.model_settled.wait(_MODEL_LOAD_SECONDS)
        return self.vectors.embedder

    def use_embedder(self, embedder: Embedder) -> None:
        vectors = Vectors(self.database, embedder)
        with self.lock:
            wanted = list(filter(vectors.may_embed, self.memories.values()))
        self.catalog.switch_vectors(vectors, vectors.load(wanted))
        self.to_prepare.wake.set()

    def embed(self, memories: Sequence[Memory]) -> None:
        vectors = self.vectors
        wanted = [m for m in memories if self.catalog.is_current(m) and vectors.may_embed(m)]
        if wanted:
            vectors.compute(wanted)
            self.catalog.place(vectors.load(wanted))
            self.to_prepare.wake.set()

    def read_again(self, memories: Sequence[Memory]) -> None:
        again = {memory: replace(memory, local=read_note(memory.note)) for memory in memories}
        with self.writing:
            unchanged = [new for old, new in again.items() if self.catalog.is_current(old)]
            with self.database.transaction() as transaction:
                for memory in unchanged:
                    self.text.put(transaction, memory, is_read=True)
            for memory in unchanged:
                self._put(memory, is_read=True)

    def keep_extraction(self, note: Note, model: str, outcome: Extracted) -> None:
        """It serves every memory with this text, author and day."""
        with self.writing:
            with self.database.transaction() as transaction:
                self.answers.keep_extraction(transaction, note, model, outcome)
                served = [
                    replace(memory, extracted=self.answers.extracted(memory.note).extraction)
                    for memory in self.catalog.with_text(note.text)
                ]
                for memory in served:
                    self.text.put(transaction, memory, is_read=memory.id not in self.to_read)
            for memory in served:
                self._put(memory, is_read=memory.id not in self.to_read)

    def pass_over(self, memory: Memory) -> None:
        """This version is not to be extracted. A later one is looked at afresh."""
        with self.lock:
            if self.catalog.is_current(memory):
                self.to_extract.owe(memory.id, False)

    def reindex(self, *, full: bool) -> None:
        """Mark what is to be worked out again. The marks are stored, so a restart carries on."""
        with self.writing:
            with self.database.transaction() as transaction:
                mend_tables(transaction)
                self.text.mark_stale(transaction)
                self.answers.mark_stale(transaction, everything=full)
            self.reindexings += 1
            for memory in self.memories.values():
                self._owe_work(memory, is_read=False)
        if embedder := self.vectors.embedder:
            self.use_embedder(embedder)  # Whatever vectors the file has lost are now owed.
        for backlog in (self.to_read, self.to_embed, self.to_extract):
            backlog.hurry()

    def _replay(self) -> None:
        stored = self.text.readings()
        memories: dict[str, Memory] = {}
        for entry in self.log:
            found = stored.get(entry.sequence)
            memory = after(entry, memories, found.reading if found else Reading(), self.answers)
            memories[memory.id] = memory
        for memory in memories.values():
            found = stored.get(memory.version)
            self._put(memory, is_read=found is not None and found.is_true_of(memory))

    def _put(self, memory: Memory, *, is_read: bool) -> None:
        with self.lock:
            self.catalog.put(memory)
            self._owe_work(memory, is_read=is_read)
        self.to_extract.wake.set()  # Any change may outdate a summary.
        self.to_prepare.wake.set()

    def _owe_work(self, memory: Memory, *, is_read: bool) -> None:
        outcome = self.answers.extracted(memory.note)
        behind = outcome.stale or outcome.extraction != memory.extracted
        with self.lock:
            self.to_read.owe(memory.id, not is_read)
            self.to_extract.owe(memory.id, behind and not memory.forgotten)
            if outcome.error and not behind and not memory.forgotten:
                self.given_up.add(memory.id)
            else:
                self.given_up.discard(memory.id)
