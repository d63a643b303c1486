"""Working out in full who is who, once saves have paused. Only a large household is owed it."""

from homelore.household import Household
from homelore.workers.worker import Worker


class Settler(Worker):
    quiet_seconds = 2.0

    def __init__(self, household: Household) -> None:
        super().__init__(household, household.catalog.to_settle)

    def step(self) -> bool:
        catalog = self.household.catalog
        changes = catalog.changes
        if catalog.is_exact() or self.stopping.wait(self.quiet_seconds):
            return False
        if catalog.changes == changes:
            catalog.make_exact()
        return True
