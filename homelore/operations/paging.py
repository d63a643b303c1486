"""Memories newest first, or by priority, a page at a time."""

import heapq
from collections.abc import Callable, Iterable
from typing import Any

from homelore.errors import InvalidError
from homelore.indexes.memory import Memory
from homelore.indexes.view import View
from homelore.operations.caller import Caller
from homelore.operations.presenting import fitting, show
from homelore.schema.replies import MemoryShown


def by_time(memory: Memory) -> object:
    return memory.order


def by_priority(memory: Memory) -> object:
    return memory.priority, memory.order


def newest(view: View, slots: Iterable[int], count: int) -> list[Memory]:
    return heapq.nlargest(count, (view.memories[slot] for slot in slots), key=lambda m: m.order)


def page(
    caller: Caller, view: View, slots: Iterable[int], cursor: str | None, limit: int, room: int
) -> tuple[tuple[MemoryShown, ...], str | None]:
    return page_of(caller, view, (view.memories[slot] for slot in slots), cursor, limit, room)


def page_of(
    caller: Caller,
    view: View,
    memories: Iterable[Memory],
    cursor: str | None,
    limit: int,
    room: int,
    key: Callable[[Memory], Any] = by_time,
) -> tuple[tuple[MemoryShown, ...], str | None]:
    """The first memories after the cursor, and the next cursor if any are left."""
    if cursor:
        last = caller.visible(cursor)
        if last is None:
            raise InvalidError("That cursor is not one of ours. Start again without it.")
        memories = (memory for memory in memories if key(memory) < key(last))
    found, moment = heapq.nlargest(limit + 1, memories, key=key), caller.moment()
    shown = fitting((show(memory, view, moment) for memory in found[:limit]), room, at_least=1)
    return shown, shown[-1].id if len(shown) < len(found) else None
