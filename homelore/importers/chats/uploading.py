"""Sending the conversations of a plan that the daemon, or the family's server, doesn't have yet."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from homelore.errors import InvalidError
from homelore.importers.chats.chat import Chat
from homelore.importers.chats.finding import Store, chats_in, stores_at
from homelore.importers.chats.plans import Plan
from homelore.importers.ingesting import batches, heading
from homelore.importers.transcripts import UNKNOWN, UNREADABLE
from homelore.settings import path_text

Call = Callable[[str, Mapping[str, object]], dict[str, Any]]

_NO_MESSAGE = (
    "No message could be read from it. Homelore reads the transcripts of Claude Code, Codex and "
    "Crush, and the exports of ChatGPT and Claude."
)


@dataclass
class Tally:
    conversations: int = 0  # That had something new,
    messages: int = 0  # and how much.
    unchanged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # Records, by the reason.
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Uploader:
    """What is known is asked of the receiver, so a restore or a `login` can't make it stale."""

    def __init__(self, call: Call, *, again: bool = False, dry_run: bool = False) -> None:
        self.tally = Tally()
        self._call, self._dry_run = call, dry_run
        self._known: set[str] = set()
        known = 0
        while not again and (page := call("known_revisions", {"skip": known})["result"]):
            self._known.update(page)
            known += len(page)

    def find(self, plan: Plan) -> dict[Store, int]:
        """Each file, with its size."""
        found: dict[Path, tuple[Store, int]] = {}
        for place in map(Path, [*plan.places, *plan.roots]):
            with self._reporting(place):
                for store in stores_at(place):
                    with suppress(FileNotFoundError):  # Clients clear out old transcripts.
                        found.setdefault(store.path, (store, store.path.stat().st_size))
        return dict(found.values())

    def send(self, plan: Plan, store: Store) -> None:
        tally, path = self.tally, store.path
        is_named = str(path) in plan.places
        is_expected = any(map(path.is_relative_to, plan.places))  # Unlike any file under a root.
        skipped: Counter[str] = Counter()
        has_messages = False
        with self._reporting(path):
            chats = chats_in(store, skipped)
            for chat in chats or ():
                is_wanted = plan.admits(chat.client, path, chat.folder)
                has_messages |= not is_wanted or self._send_chat(chat, plan.shared)
            is_strange = chats is None or skipped[UNKNOWN] or skipped[UNREADABLE]
            if not has_messages and is_named:
                raise InvalidError(_NO_MESSAGE)
            if not has_messages and is_strange and is_expected:
                tally.warnings.append(f"{path_text(path)}: {_NO_MESSAGE}")
        tally.skipped += skipped

    def _send_chat(self, chat: Chat, shared: bool) -> bool:
        """Returns whether it has any message."""
        if chat.revision in self._known:
            self.tally.unchanged += 1
            return True
        about = heading(chat.client, chat.source_id, chat.folder, chat.remote, chat.title)
        sent = added = 0
        for messages, is_last in batches(chat.messages):
            # Only the last batch has the mark, so an interrupted conversation is sent again.
            request = {**about, "messages": messages, "shared": shared}
            request["revision"] = chat.revision if is_last else None
            added += len(messages) if self._dry_run else self._call("ingest", request)["added"]
            sent += len(messages)
        if sent:
            self._known.add(chat.revision)
            self.tally.messages += added
            self.tally.conversations += bool(added)
            self.tally.unchanged += not added
        return bool(sent)

    @contextmanager
    def _reporting(self, path: Path) -> Iterator[None]:
        """One bad file costs no other. A daemon that can't be reached ends the run."""
        try:
            yield
        except InvalidError as error:
            self.tally.errors.append(f"{path_text(path)}: {error}")
        except OSError as error:
            cause = error.strerror or error
            self.tally.errors.append(
                f"{path_text(path)}: It can't be read: {cause}. Check the path and its permissions."
            )
