"""Where past conversations lie, and which reader each file needs."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from homelore.importers.chats import crush, sessions
from homelore.importers.chats.chat import CLAUDE_CODE, CODEX, CRUSH, Chat

_NEVER_ENTERED = {"subagents", "node_modules", "site-packages", ".git", ".venv", "__MACOSX"}


class Store(NamedTuple):
    """A file that may hold conversations."""

    path: Path
    folder: str | None = None  # Its project's, if something else says so.


def usual_places() -> dict[str, list[Path]]:
    claude = _folder("CLAUDE_CONFIG_DIR", ".claude")
    codex = _folder("CODEX_HOME", ".codex")
    return {
        CLAUDE_CODE: [claude / "projects"],
        CODEX: [codex / "sessions", codex / "archived_sessions"],
        CRUSH: [_folder("XDG_DATA_HOME", ".local/share") / "crush" / crush.PROJECTS],
    }


def stores_at(place: Path) -> Iterator[Store]:
    """In a folder, a ZIP is passed over: it is read only if it is named."""
    if place.is_file() and place.name == crush.PROJECTS:
        yield from (Store(*project) for project in crush.listed_projects(place))
    elif place.is_file():
        yield Store(place)
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = sorted(set(subfolders) - _NEVER_ENTERED)
        for name in filter(_may_hold_conversations, sorted(names)):
            if (path := Path(folder, name)).is_file():  # Opening a pipe would wait for ever.
                yield Store(path)


def chats_in(store: Store, skipped: Counter[str]) -> Iterable[Chat] | None:
    """None if it is of no known format."""
    suffix = store.path.suffix.lower()
    if suffix == ".db":
        return crush.read_crush(store.path, store.folder, skipped)
    if suffix in (".zip", ".json"):
        from homelore.importers.chats.archives import read_archive  # A `sync` seldom needs it.

        return read_archive(store.path, skipped)
    return sessions.read_session(store.path, skipped)


def _may_hold_conversations(name: str) -> bool:
    is_export = fnmatch(name, "conversations*.json")
    return is_export or name == crush.DATABASE or name.endswith(sessions.SUFFIXES)


def _folder(variable: str, under_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / under_home).expanduser().absolute()
