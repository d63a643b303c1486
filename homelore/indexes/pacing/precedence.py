"""Questions go before bulk work. Python runs one thread at a time, and would share it evenly."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

_LONGEST_WAIT_SECONDS = 0.1  # For each item, so that a stream of questions can't stop the work.


class Precedence:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._asking = 0
        self._nobody_asks = threading.Event()
        self._nobody_asks.set()

    @contextmanager
    def asking(self) -> Iterator[None]:
        self._count(+1)
        try:
            yield
        finally:
            self._count(-1)

    def giving_way(self, items: Iterable[Item]) -> Iterator[Item]:
        """Each item but the first, once no question is being answered. Hold no lock meanwhile."""
        for position, item in enumerate(items):
            if position:
                self._nobody_asks.wait(_LONGEST_WAIT_SECONDS)
            yield item

    def _count(self, change: int) -> None:
        with self._lock:
            self._asking += change
            if self._asking:
                self._nobody_asks.clear()
            else:
                self._nobody_asks.set()


PRECEDENCE = Precedence()  # One for the process, since all households share its interpreter.
