"""Who is calling, and what they may see. Every operation receives one."""

from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from typing import Any

from homelore.household import Household
from homelore.indexes.view import Scope, View
from homelore.log.entries import Stamp
from homelore.understanding.words import fold

OWNER = "owner"


def member_id(name: str | None) -> str:
    """The stable id of whoever connects `--as` this name. With none, it is the owner."""
    return f"member:{' '.join(fold(name).split())}" if name else OWNER


@dataclass(frozen=True)
class Daemon:
    """What `status` says about the process that serves the call."""

    socket: str = ""
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Caller:
    household: Household
    member: str = OWNER
    name: str  # The default author and asker. It is only a word, and grants nothing.
    zone: tzinfo
    categories: tuple[str, ...] | None = None  # None is unconfined; empty shows nothing.
    read_only: bool = False
    daemon: Daemon = field(default_factory=Daemon)

    def now(self) -> datetime:
        return self.household.clock().astimezone(self.zone)

    def today(self) -> date:
        return self.now().date()

    def stamp(self) -> Stamp:
        return Stamp(self.member, self.now())

    def view(self) -> View:
        """Everything this caller may see. Valid only while the household's lock is held."""
        return self.household.view(Scope(self.member, self.categories))
