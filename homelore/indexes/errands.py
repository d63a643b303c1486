"""Work that a caller would like done first, but won't wait long for."""

import threading
from collections.abc import Callable
from contextlib import suppress


class Errands:
    """Only for work that a worker also owes, since a failure here goes unreported."""

    patience_seconds = 2.0

    def __init__(self) -> None:
        self._overdue: threading.Thread | None = None

    def run(self, errand: Callable[[], None]) -> None:
        """One that takes too long goes on alone. Until it ends, others are not even begun."""
        if self._overdue and self._overdue.is_alive():
            return
        thread = threading.Thread(target=_quietly, args=[errand], name="Errand", daemon=True)
        thread.start()
        thread.join(self.patience_seconds)
        if thread.is_alive():
            self._overdue = thread


def _quietly(errand: Callable[[], None]) -> None:
    with suppress(Exception):
        errand()
