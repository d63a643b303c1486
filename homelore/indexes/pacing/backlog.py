"""The memories that wait for one kind of background work."""

import threading
from itertools import islice

from homelore.schema.replies import Progress


class Backlog:
    """Ids, oldest first. Those that have failed go last, so that they hold up no others.

    Nothing here is stored: work is owed for whatever is in the log and has no result yet.
    """

    def __init__(self) -> None:
        self.progress = Progress("off")
        self.wake = threading.Event()  # There may be new work.
        self.retry = threading.Event()  # Don't wait out a failure.
        self._lock = threading.Lock()
        self._untried: dict[str, None] = {}
        self._failed: dict[str, None] = {}

    def __contains__(self, memory_id: str) -> bool:
        with self._lock:
            return memory_id in self._untried or memory_id in self._failed

    def __bool__(self) -> bool:
        return bool(self._untried or self._failed)

    @property
    def has_untried(self) -> bool:
        return bool(self._untried)

    def ids(self) -> list[str]:
        with self._lock:
            return [*self._untried, *self._failed]

    def first(self, most: int) -> list[str]:
        """Those that have failed come one at a time, since one of them may spoil a batch."""
        with self._lock:
            return list(islice(self._untried, most) if self._untried else islice(self._failed, 1))

    def owe(self, memory_id: str, owed: bool) -> None:
        with self._lock:
            if not owed:
                self._untried.pop(memory_id, None)
                self._failed.pop(memory_id, None)
            elif memory_id not in self._failed:
                if not self._untried:  # The fault may lie with the notes that failed.
                    self.retry.set()
                self._untried[memory_id] = None
                self.wake.set()

    def postpone(self, memory_id: str) -> None:
        with self._lock:
            for queue in (self._failed, self._untried):
                if memory_id in queue:
                    del queue[memory_id]
                    self._failed[memory_id] = None
                    return

    def hurry(self) -> None:
        self.retry.set()
        self.wake.set()
