"""What ranking needs of every memory, as arrays indexed by slot."""

import zlib
from collections.abc import Collection
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from homelore.indexes.memory import Memory

Slots = NDArray[np.intp]
Scalar = TypeVar("Scalar", bound=np.generic)

ROW = np.dtype(
    [
        ("visible", np.bool_),
        ("first_day", np.int32),
        ("last_day", np.int32),
        ("said_day", np.int32),
        ("said_at", np.float64),
        ("time_given", np.bool_),
        ("author", np.uint32),
        ("words", np.float32),
        ("asks", np.bool_),
        ("tells_time", np.bool_),
        ("first_person", np.bool_),
    ]
)
_TALK_GAP_SECONDS = 30 * 60
_SHORTEST_TALK = 4


def with_room(array: NDArray[Scalar], slot: int) -> NDArray[Scalar]:
    """The array, or a larger copy if it has no row for this slot."""
    if slot < len(array):
        return array
    grown = np.zeros((slot + slot // 4 + 64, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def top(values: NDArray[np.floating], most: int) -> Slots:
    """Where the highest values stand, the highest first. Of equals, the first wins."""
    floor = np.partition(values, -most)[-most] if 0 < most < len(values) else -np.inf
    contenders = np.flatnonzero(values >= floor)
    return contenders[np.argsort(-values[contenders], kind="stable")[:most]]


class Columns:
    def __init__(self) -> None:
        self._rows = np.zeros(0, ROW)
        self._table: Table | None = None

    def add(self, memory: Memory) -> None:
        note = memory.note
        self._rows = with_room(self._rows, memory.slot)
        self._rows[memory.slot] = (
            True,
            memory.period.first.toordinal(),
            memory.period.last.toordinal(),
            memory.said_on.toordinal(),
            memory.said[0],
            note.time_given,
            zlib.crc32(note.author.encode()),
            note.text.count(" ") + 1,
            note.text.rstrip().endswith("?"),
            bool(memory.meaning.periods),
            memory.meaning.first_person,
        )
        self._table = None

    def remove(self, memory: Memory) -> None:
        self._rows["visible"][memory.slot] = False
        self._table = None

    def last_saved(self, most: int) -> Slots:
        return np.flatnonzero(self._rows["visible"])[-most:]

    def newest(self, slots: Slots, most: int, before: Memory | None = None) -> Slots:
        """In the order of `Memory.order`, backwards."""
        day, at = self._rows["first_day"][slots], self._rows["said_at"][slots]
        if before:
            its_day, (its_time, its_slot) = before.period.first.toordinal(), before.said
            sooner = (at < its_time) | ((at == its_time) & (slots < its_slot))
            older = (day < its_day) | ((day == its_day) & sooner)
            slots, day, at = slots[older], day[older], at[older]
        recent = day >= (np.partition(day, -most)[-most] if most < len(day) else 0)
        return slots[recent][np.lexsort((slots[recent], at[recent], day[recent]))[::-1][:most]]

    def table(self) -> "Table":
        self._table = self._table or Table(self._rows)
        return self._table


class Table:
    """The visible memories alone, in the log's order, so that a hidden one leaves no gap."""

    def __init__(self, rows: NDArray[np.void]) -> None:
        self.slots: Slots = np.flatnonzero(rows["visible"])
        visible = rows.take(self.slots)
        self.columns = {name: visible[name].copy() for name in ROW.names or ()}
        self._position = np.full(len(rows) + 1, -1, np.intp)
        self._position[self.slots] = np.arange(len(self.slots))
        given, author = self.columns["time_given"], self.columns["author"]
        gap = np.diff(self.columns["said_at"])
        answers = given[1:] & given[:-1] & (author[1:] != author[:-1])
        answers &= (gap >= 0) & (gap <= _TALK_GAP_SECONDS)
        # Memories with one number are one run of talk, turn by turn.
        self.run = np.concatenate([[0], np.cumsum(~answers)])[: len(self.slots)]
        self.is_talk = np.bincount(self.run)[self.run] >= _SHORTEST_TALK

    def __len__(self) -> int:
        return len(self.slots)

    def positions(self, slots: Slots) -> Slots:
        """Where the visible ones among these slots stand."""
        found = self._position[np.minimum(slots, len(self._position) - 1)]
        return found[found >= 0]

    def mask(self, *groups: Collection[int]) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), np.bool_)
        for slots in groups:
            mask[self.positions(np.fromiter(slots, np.intp, len(slots)))] = True
        return mask
