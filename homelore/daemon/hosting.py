"""What one daemon keeps open: every household's file and workers, and the HTTP listeners."""

import logging
import threading
from functools import partial
from pathlib import Path

from homelore.auth.households import Households
from homelore.client import places
from homelore.daemon.listening import Listeners
from homelore.errors import HomeloreError
from homelore.household import Household
from homelore.log.backups import backups_of
from homelore.models.loading import load_embedder
from homelore.models.sharing import SharedEmbedder
from homelore.operations.caller import Daemon
from homelore.settings import Settings, path_text
from homelore.workers.crew import Workers

logger = logging.getLogger(__name__)


class Host:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._embedder = SharedEmbedder(partial(load_embedder, settings))
        self._workers: dict[Household, Workers] = {}
        self._key: str | None = None
        first = self._open(places.database_path(settings))
        self.households = Households(first, self._open, self._close)
        self.listeners = Listeners(settings, lambda: self.daemon)
        self.daemon: Daemon = Daemon(
            socket=path_text(places.socket_path(settings)),
            settings=settings.of_daemon(),
            households=self.households,
            listen=self.listeners.listen,
            listening=self.listeners.state,
        )
        if others := self.households.names()[1:]:  # They may be owed work, or a snapshot.
            threading.Thread(target=self._open_each, args=[others], daemon=True).start()

    def is_in_use(self) -> bool:
        crews = self._workers.copy().values()
        return self.listeners.were_used() or any(workers.busy for workers in crews)

    def close(self) -> None:
        self.listeners.close()
        self.households.close()

    def offer_key(self, key: str) -> None:
        self._key = key
        for workers in self._workers.copy().values():
            workers.offer_key(key)

    def _open(self, path: Path) -> Household:
        household = Household(path, backups=backups_of(path, self._settings))
        workers = self._workers[household] = Workers(household, self._settings, self._embedder.get)
        if self._key:
            workers.offer_key(self._key)
        workers.start()
        return household

    def _close(self, household: Household) -> None:
        self._workers.pop(household).stop()
        household.close()

    def _open_each(self, names: list[str]) -> None:
        for name in names:
            try:
                self.households.get(name)
            except HomeloreError as error:  # Its members are told when they call.
                logger.warning("Can't open household %s: %s", name, error)
