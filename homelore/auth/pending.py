"""Sign-ins that are under way. They last minutes, so a restart may forget them."""

from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")

MOST_PENDING = 1000


class Pending(Generic[Item]):
    """For one thread. When it is full, the oldest gives way."""

    def __init__(self, seconds: int, now: Callable[[], int]) -> None:
        self.seconds = seconds
        self._now = now
        self._items: dict[str, tuple[int, Item]] = {}

    def put(self, key: str, item: Item) -> None:
        self._items[key] = (self._now() + self.seconds, item)
        if len(self._items) > MOST_PENDING:
            del self._items[next(iter(self._items))]

    def get(self, key: str) -> Item | None:
        expires, item = self._items.get(key, (0, None))
        return item if expires > self._now() else None

    def take(self, key: str) -> Item | None:
        item = self.get(key)
        self._items.pop(key, None)
        return item
