"""What a person has asked to have read. `sync` reads that again, and never anything more."""

import json
from pathlib import Path
from typing import NamedTuple

from homelore.client.places import beside_database
from homelore.client.writing import write_atomically
from homelore.errors import InvalidError
from homelore.settings import Settings


class Plan(NamedTuple):
    places: list[str]  # Files and folders, as whole paths.
    roots: list[str]  # If any, only conversations that were held or are kept under these.
    clients: list[str]
    shared: bool = False
    member: str | None = None
    household: str | None = None
    local: bool = False  # It was for a database that a flag named, which no `login` changes.

    def admits(self, client: str, store: Path, folder: str | None) -> bool:
        where = [store, *([Path(folder)] if folder else [])]
        return client in self.clients and (
            not self.roots
            or any(path.is_relative_to(root) for root in self.roots for path in where)
        )


def remembered(settings: Settings) -> list[Plan] | None:
    """None if nothing was ever read into this database."""
    path = beside_database(settings, "sync")
    try:
        return [Plan(**fields) for fields in json.loads(path.read_bytes())]
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError):
        raise InvalidError(
            f"{path} is damaged. Delete it, and run `homelore backfill` again."
        ) from None


def remember(settings: Settings, plans: list[Plan]) -> None:
    content = json.dumps([plan._asdict() for plan in plans], indent=2)
    write_atomically(beside_database(settings, "sync"), content.encode())
