"""Work that a caller would like done first, but won't wait long for."""

import threading
from collections.abc import Callable
from contextlib import suppress

MOST_AT_ONCE = 3  # A crowd's are left to the worker, which does many with one write.


class Errands:
    """Only for work that a worker also owes, since a failure here goes unreported."""

    patience_seconds = 2.0

    def __init__(self) -> None:
        self._overdue: threading.Thread | None = None
        self._places = threading.Semaphore(MOST_AT_ONCE)

    def run(self, errand: Callable[[], None]) -> None:
        """One that takes too long goes on alone. Until it ends, others are not even begun."""
        is_held_up = self._overdue and self._overdue.is_alive()
        if is_held_up or not self._places.acquire(blocking=False):
            return
        thread = threading.Thread(target=self._quietly, args=[errand], name="Errand", daemon=True)
        thread.start()
        thread.join(self.patience_seconds)
        if thread.is_alive():
            self._overdue = thread

    def _quietly(self, errand: Callable[[], None]) -> None:
        with suppress(Exception):
            errand()
        self._places.release()
