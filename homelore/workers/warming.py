"""Getting ready for the first question and the first save, while the assistant is still quiet."""

from datetime import date

from homelore.household import Household
from homelore.understanding.reader import read
from homelore.workers.worker import Worker

# Reading any note compiles most of the reader's patterns.
_SAMPLE = "My sister Bea turns 40 on Friday. She is allergic to kiwi, and wears size 38 now."


class Warmer(Worker):
    quiet_seconds = 1.0  # The assistant's handshake comes first.

    def __init__(self, household: Household) -> None:
        super().__init__(household, household.to_warm)

    def step(self) -> bool:
        household = self.household
        if household.expected and not self.stopping.wait(self.quiet_seconds):
            household.embedder()  # A model that is still loading would outdate the work.
            with household.lock:
                household.catalog.view(household.expected.pop())
            read(_SAMPLE, date.today())
        return bool(household.expected)
