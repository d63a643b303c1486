"""One file's log, indexes and views, put together.

Two locks, always taken in this order. `writing` lets one change at a time reach the file.
`lock` guards what is in memory, and is never held while the disk is flushed or a model runs.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from homelore.indexes import answers, text, vectors
from homelore.indexes.answers import Answers, Extracted
from homelore.indexes.memory import Memory
from homelore.indexes.text import TextIndex
from homelore.indexes.vectors import Embedded, Vectors
from homelore.indexes.view import Scope, View
from homelore.log.database import Database
from homelore.log.entries import Draft, Entry, Log, Stamp
from homelore.models.embedder import Embedder
from homelore.schema.notes import Note
from homelore.schema.readings import Reading
from homelore.schema.replies import Progress
from homelore.understanding.reader import read

_VIEWS_KEPT = 8
_MODEL_LOAD_SECONDS = 20


@dataclass
class Backlog:
    """The ids that still wait for one kind of work, oldest first.

    Nothing here is stored: work is owed for whatever is in the log and has no result yet.
    """

    ids: dict[str, None] = field(default_factory=dict)
    progress: Progress = field(default_factory=lambda: Progress("off"))
    wake: threading.Event = field(default_factory=threading.Event)  # There is new work.
    retry: threading.Event = field(default_factory=threading.Event)  # Don't wait out a failure.

    def owe(self, memory: Memory, owed: bool) -> None:
        if owed:
            self.ids[memory.id] = None
            self.wake.set()
        else:
            self.ids.pop(memory.id, None)


class Household:
    def __init__(
        self, path: Path, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self.path = path
        self.clock = clock
        self.writing = threading.RLock()
        self.lock = threading.RLock()
        self.memories: dict[str, Memory] = {}  # Everyone's, and the forgotten ones too.
        self.to_read, self.to_embed, self.to_extract = Backlog(), Backlog(), Backlog()
        self.given_up: set[str] = set()
        self.model_settled = threading.Event()  # Clear only while a model on the disk is loading.
        self.model_settled.set()
        self.changes = 0
        self._views: dict[Scope, View] = {}
        self._ids_by_text: dict[str, list[str]] = {}
        self._keep_secrets: set[str] = set()
        self._database = Database(path)
        try:
            self._load()
        except BaseException:
            self._database.close()
            raise

    def close(self) -> None:
        with self.writing:
            self._database.close()

    def view(self, scope: Scope) -> View:
        """Members with nothing private share one view. Hold `lock` for as long as it is used."""
        if scope.member not in self._keep_secrets:
            scope = Scope(None, scope.categories)
        view = self._views.pop(scope, None)
        if view is None:
            view = View(scope, self.vectors)
            for memory in self.memories.values():
                view.add(memory)
        view.settle()
        self._views[scope] = view
        if len(self._views) > _VIEWS_KEPT:
            del self._views[next(iter(self._views))]
        return view

    def append(self, stamp: Stamp, drafts: Sequence[Draft]) -> list[Memory]:
        """Write entries in one transaction. Their words are findable as soon as it returns."""
        readings = [_read(draft.note) if draft.note else None for draft in drafts]
        changed = []
        with self.writing:
            with self._database.transaction() as transaction:
                for draft, reading in zip(drafts, readings, strict=True):
                    changed.append(self._after(self.log.append(transaction, stamp, draft), reading))
                    self.text.put(transaction, changed[-1])
            self._put(changed)
        return changed

    def with_text(self, text: str) -> list[Memory]:
        with self.lock:
            found = (self.memories[memory_id] for memory_id in self._ids_by_text.get(text, ()))
            return [memory for memory in found if memory.note.text == text]

    def as_written(self, memory: Memory, note: Note) -> Memory:
        """A memory as it was in an earlier version."""
        extracted = self.answers.extracted(note).extraction
        return replace(memory, note=note, local=_read(note), extracted=extracted)

    def waiting(self, backlog: Backlog, most: int) -> list[Memory]:
        with self.lock:
            return [self.memories[memory_id] for memory_id in islice(backlog.ids, most)]

    def embedder(self) -> Embedder | None:
        """It is worth a moment's wait for a model that is loading, but not for a download."""
        self.model_settled.wait(_MODEL_LOAD_SECONDS)
        return self.vectors.embedder

    def use_embedder(self, embedder: Embedder) -> None:
        fresh = Vectors(self._database, embedder)
        with self.writing:
            wanted = [memory for memory in self.memories.values() if fresh.may_embed(memory)]
            for embedded in fresh.load(wanted):
                fresh.place(embedded)
            with self.lock:
                self.vectors = fresh
                self._views.clear()
                for memory in self.memories.values():
                    self.to_embed.owe(memory, fresh.may_embed(memory) and fresh.of(memory) is None)

    def embed(self, memories: Sequence[Memory]) -> None:
        current = self.vectors
        memories = [memory for memory in memories if current.may_embed(memory)]
        if memories:
            current.compute(memories)
            self._place(current.load(memories))

    def read_again(self, memories: Sequence[Memory]) -> None:
        readings = [_read(memory.note) for memory in memories]
        with self.writing:
            pairs = zip(memories, readings, strict=True)
            again = [replace(old, local=new) for old, new in pairs if self._is_current(old)]
            with self._database.transaction() as transaction:
                for memory in again:
                    self.text.put(transaction, memory)
            self._put(again)

    def keep_extraction(self, memory: Memory, model: str, outcome: Extracted) -> None:
        with self.writing:
            with self._database.transaction() as transaction:
                self.answers.keep_extraction(transaction, memory.note, model, outcome)
                current = self.memories[memory.id]
                current = replace(
                    current, extracted=self.answers.extracted(current.note).extraction
                )
                self.text.put(transaction, current)
            self._put([current])

    def pass_over(self, memory: Memory) -> None:
        """This version is not to be extracted. A later one is looked at afresh."""
        with self.lock:
            if self._is_current(memory):
                self.to_extract.owe(memory, False)

    def reindex(self, *, full: bool) -> None:
        """Mark what is to be worked out again. The marks are stored, so a restart carries on."""
        with self.writing:
            with self._database.transaction() as transaction:
                self.text.mark_stale(transaction)
                self.answers.mark_stale(transaction, everything=full)
            with self.lock:
                for memory in self.memories.values():
                    self.to_read.owe(memory, True)
                    self._note_extraction(memory)
            for backlog in (self.to_read, self.to_embed, self.to_extract):
                backlog.retry.set()
                backlog.wake.set()

    def _load(self) -> None:
        with self._database.transaction() as transaction:
            for statement in (*text.SCHEMA, *answers.SCHEMA, vectors.SCHEMA):
                transaction.execute(statement)
        self.log = Log(self._database)
        self.text = TextIndex(self._database)
        self.answers = Answers(self._database)
        self.vectors = Vectors(self._database)
        readings, unread = self.text.readings(), (Reading(), False)
        for entry in self.log:
            self._put([self._after(entry, readings.get(entry.sequence, unread)[0])])
        for memory in self.memories.values():
            self.to_read.owe(memory, not readings.get(memory.version, unread)[1])

    def _after(self, entry: Entry, reading: Reading | None) -> Memory:
        """A memory as this entry leaves it."""
        if entry.kind == "forget":
            return replace(self.memories[entry.target or ""], forgotten=True)
        assert entry.note and reading
        extracted = self.answers.extracted(entry.note).extraction
        if entry.kind == "correct":
            old = self.memories[entry.target or ""]
            return replace(
                old, version=entry.sequence, note=entry.note, local=reading, extracted=extracted
            )
        sequence = entry.sequence
        return Memory(
            entry.id, sequence, sequence, entry.member, entry.at, entry.note, reading, extracted
        )

    def _put(self, memories: Iterable[Memory]) -> None:
        for memory in memories:
            with self.lock:
                old = self.memories.get(memory.id)
                self.memories[memory.id] = memory
                if old is None or old.note.text != memory.note.text:
                    self._ids_by_text.setdefault(memory.note.text, []).append(memory.id)
                if memory.note.private:
                    self._keep_secrets.add(memory.member)
                may_embed = self.vectors.may_embed(memory)
                if old and (
                    old.passage != memory.passage
                    or old.meaning.facts != memory.meaning.facts
                    or not may_embed
                ):
                    self.vectors.discard(old)
                self._refresh_views(old, memory)
                self.to_read.owe(memory, False)
                self.to_embed.owe(memory, may_embed and self.vectors.of(memory) is None)
                self._note_extraction(memory)
                self.changes += 1
                self.to_extract.wake.set()  # Any change may outdate a summary.

    def _place(self, found: Iterable[Embedded]) -> None:
        with self.lock:
            for embedded in found:
                memory = embedded.memory
                if self._is_current(memory):
                    self.vectors.place(embedded)
                    self.to_embed.owe(memory, False)
                    if memory.meaning.facts:  # Which attributes meet depends on their vectors.
                        self._refresh_views(memory, memory)

    def _refresh_views(self, old: Memory | None, new: Memory) -> None:
        for view in self._views.values():
            if old:
                view.remove(old)
            view.add(new)

    def _note_extraction(self, memory: Memory) -> None:
        outcome = self.answers.extracted(memory.note)
        behind = outcome.stale or outcome.extraction != memory.extracted
        self.to_extract.owe(memory, behind and not memory.forgotten)
        if outcome.error and not behind and not memory.forgotten:
            self.given_up.add(memory.id)
        else:
            self.given_up.discard(memory.id)

    def _is_current(self, memory: Memory) -> bool:
        return self.memories[memory.id] is memory


def _read(note: Note) -> Reading:
    return read(note.text, note.created_at.date())
