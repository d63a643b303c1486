"""A view's memories by tag, category and project, and its foremost ones, kept up as they change."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from homelore.indexes.memory import Memory
from homelore.schema.categories import lineage
from homelore.schema.page_paths import page_key

FOREMOST = 32

_label_key = lru_cache(maxsize=10_000)(page_key)


class Place(NamedTuple):
    """Where a memory was said."""

    project: str | None
    remote: str | None


class Foremost:
    """The first few by some order. It keeps spares, so that a change rarely costs a scan."""

    def __init__(self, memories: Mapping[int, Memory], rank: Callable[[Memory], Any]) -> None:
        self._memories, self._rank = memories, rank
        self._kept: dict[int, Memory] = {}  # Every memory that ranks with the last of them.
        self._floor: Any = None

    def add(self, memory: Memory) -> None:
        if self._kept and self._rank(memory) >= self._floor:
            self._kept[memory.slot] = memory

    def remove(self, memory: Memory) -> None:
        self._kept.pop(memory.slot, None)

    def first(self) -> list[Memory]:
        has_enough = len(self._kept) >= min(FOREMOST, len(self._memories))
        among = self._kept if has_enough else self._memories
        best = heapq.nlargest(4 * FOREMOST, among.values(), key=self._rank)
        self._kept = {memory.slot: memory for memory in best}
        self._floor = self._rank(best[-1]) if best else None
        return best[:FOREMOST]


def by_weight(memory: Memory) -> Any:
    return memory.priority, memory.said


class Shelves:
    def __init__(self, memories: Mapping[int, Memory]) -> None:
        self._memories = memories
        self.labelled: dict[str, set[int]] = {}  # By the page key of a tag or a category.
        self.said_in: dict[Place, set[int]] = {}
        self.newest = Foremost(memories, lambda memory: memory.said)
        self.weightiest = Foremost(memories, by_weight)

    def add(self, memory: Memory) -> None:
        for shelves, key in self._places_of(memory):
            shelves.setdefault(key, set()).add(memory.slot)
        self.newest.add(memory)
        self.weightiest.add(memory)

    def remove(self, memory: Memory) -> None:
        for shelves, key in self._places_of(memory):
            shelves[key].remove(memory.slot)
            if not shelves[key]:
                del shelves[key]
        self.newest.remove(memory)
        self.weightiest.remove(memory)

    def spelling(self, key: str) -> str:
        """A label as its first memory writes it."""
        first = self._memories[min(self.labelled[key])]
        return next(label for label in _labels(first) if _label_key(label) == key)

    def _places_of(self, memory: Memory) -> Iterator[tuple[dict[Any, set[int]], object]]:
        note = memory.note
        if note.tags or note.category:
            yield from (
                (self.labelled, key) for key in set(map(_label_key, _labels(memory))) if key
            )
        if note.project or note.remote:
            yield self.said_in, Place(note.project, note.remote)


def _labels(memory: Memory) -> tuple[str, ...]:
    category = memory.note.category
    return (*(lineage(category) if category else ()), *memory.tags)
