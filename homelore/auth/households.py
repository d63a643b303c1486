"""The families that one daemon serves, each in a file of its own, and who may reach them."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from homelore.auth.credentials import Credentials
from homelore.auth.members import Members
from homelore.auth.tokens import Tokens
from homelore.errors import InvalidError, NotFoundError
from homelore.household import Household
from homelore.schema.households import (
    FIRST,
    credentials_path,
    file_of,
    household_name,
    names_beside,
)


class Households:
    """The files are the register: a household exists when its file does."""

    def __init__(
        self,
        first: Household,
        open_file: Callable[[Path], Household],
        close_file: Callable[[Household], None] = Household.close,
    ) -> None:
        self.first = first
        self.credentials = Credentials(credentials_path(first.path), first.clock)
        self._open_file, self._close_file = open_file, close_file
        self._opened = {FIRST: first}
        self._lock = threading.RLock()

    @cached_property
    def members(self) -> Members:
        return Members(self.credentials)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.credentials)

    def names(self) -> list[str]:
        return list(dict.fromkeys([FIRST, *names_beside(self.first.path), *self._opened]))

    def name_of(self, household: Household) -> str:
        for name, opened in self._opened.copy().items():
            if opened is household:
                return name
        raise NotFoundError("This household was removed from the server. Connect again.")

    def get(self, name: str) -> Household:
        """It blocks while the file is first opened."""
        name = household_name(name)
        if opened := self._opened.get(name):
            return opened
        with self._lock:
            if name not in self.names():
                raise NotFoundError(
                    f"There is no household {name!r}. See `homelore household list`."
                )
            return self._opened.get(name) or self._open(name)

    def add(self, name: str) -> Household:
        name = household_name(name)
        with self._lock:
            if name in self.names():
                raise InvalidError(f"There is already a household {name!r}. Choose another name.")
            return self._open(name)

    def close(self) -> None:
        with self._lock:
            for household in self._opened.values():
                self._close_file(household)
            self.credentials.close()

    def _open(self, name: str) -> Household:
        self._opened[name] = self._open_file(file_of(self.first.path, name))
        return self._opened[name]
