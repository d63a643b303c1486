"""A thread that works through a backlog, and keeps trying when something fails."""

import logging
import threading
from abc import ABC, abstractmethod

from msgspec.structs import replace

from homelore.errors import HomeloreError
from homelore.household import Backlog, Household
from homelore.models.language import ModelOutageError

log = logging.getLogger(__name__)


class Worker(ABC):
    first_wait_seconds = 2.0
    longest_wait_seconds = 600.0

    def __init__(self, household: Household, backlog: Backlog) -> None:
        self.household = household
        self.backlog = backlog
        self.busy = False
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._run, name=type(self).__name__, daemon=True)

    @abstractmethod
    def step(self) -> bool:
        """Do a little of the work. Returns whether there was any."""

    def stop(self) -> None:
        self.stopping.set()
        self.backlog.retry.set()
        self.backlog.wake.set()

    def report(self, **changes: object) -> None:
        self.backlog.progress = replace(self.backlog.progress, **changes)

    def _run(self) -> None:
        wait = self.first_wait_seconds
        while not self.stopping.is_set():
            self.backlog.wake.clear()
            self.backlog.retry.clear()
            self.busy = True
            try:
                worked = self.step()
            except Exception as error:
                self.busy = False
                if self.stopping.is_set():
                    return
                self._failed(error)
                asked = error.retry_after if isinstance(error, ModelOutageError) else None
                self.backlog.retry.wait(min(max(wait, asked or 0), self.longest_wait_seconds))
                wait = min(wait * 2, self.longest_wait_seconds)
                continue
            wait = self.first_wait_seconds
            if not (worked or self.stopping.is_set()):
                self.busy = False
                self.backlog.wake.wait()

    def _failed(self, error: Exception) -> None:
        # Only our own messages are known to hold none of a note's text.
        known = isinstance(error, HomeloreError)
        message = (
            str(error) if known else f"An unexpected {type(error).__name__}. Please report it."
        )
        if message != self.backlog.progress.error:
            log.warning("%s: %s", self.thread.name, message, exc_info=not known)
        self.report(state="failing", error=message)
