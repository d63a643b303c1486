"""Connecting one client to Homelore, and taking that back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from homelore.integrations import hook_entries, saving, server_entries, skill
from homelore.integrations.clients import Client
from homelore.integrations.drafts import ConfigError, Draft, read_draft
from homelore.integrations.launch import Launch, Silo, launch_for
from homelore.settings import Settings


class Wiring:
    """Drafts all of a client's changes and writes none, so that one broken file stops them all.

    Every method may raise ConfigError.
    """

    def __init__(self, client: Client) -> None:
        self.client = client
        self._drafts: dict[Path, Draft] = {}

    def launch(self) -> Launch | None:
        """How the client runs Homelore, if it does."""
        return server_entries.registered_launch(self.client.servers, self._servers())

    def other_launches(self) -> dict[str, Launch]:
        """Those of the entries that run Homelore under another name."""
        return server_entries.launches_by_other_names(self.client.servers, self._servers())

    def require_name_free(self) -> None:
        server_entries.require_name_free(self.client.servers, self._servers())

    def is_switched_off(self) -> bool:
        return server_entries.is_switched_off(self.client.servers, self._servers())

    def gets_context(self) -> bool | None:
        """The answer that its user gave, as its hooks show it. None if it has no hooks of ours."""
        hooks = self.client.hooks
        handlers = hooks and hook_entries.our_handlers(self.client, self._draft(hooks.file))
        return hook_entries.gets_context(self.client, handlers) if handlers else None

    def connect(
        self, program: Sequence[str], settings: Settings, silo: Silo, *, context: bool, record: bool
    ) -> Launch:
        launch = launch_for(program, settings, self.launch()).confined(silo)
        with self._changing(self.client.servers.file, "server") as draft:
            server_entries.add_server(self.client.servers, draft, launch)
        self.add_hooks_and_skill(launch, context=context, record=record)
        return launch

    def add_hooks_and_skill(self, launch: Launch, *, context: bool, record: bool) -> None:
        client = self.client
        if client.hooks:
            wanted = hook_entries.wanted_hooks(client, launch, context=context, record=record)
            with self._changing(client.hooks.file, "hooks") as draft:
                hook_entries.set_hooks(client, draft, wanted, saving.original_of(draft.path))
        if client.skills:
            with self._changing(skill.skill_file(client.skills), "skill") as draft:
                skill.add_skill(draft)

    def disconnect(self, *, keep_skill: bool) -> None:
        client = self.client
        with self._changing(client.servers.file, "server") as draft:
            server_entries.remove_server(client.servers, draft, saving.original_of(draft.path))
        if client.hooks:
            with self._changing(client.hooks.file, "hooks") as draft:
                hook_entries.set_hooks(client, draft, {}, saving.original_of(draft.path))
        for draft in self.changes():
            original = saving.original_of(draft.path)
            if original.text is not None or saving.was_made_by_us(draft.path):
                draft.revert_if_same_as(original)
        if client.skills and not keep_skill:
            with self._changing(skill.skill_file(client.skills), "skill") as draft:
                skill.remove_skill(draft)

    def changes(self) -> list[Draft]:
        return [draft for draft in self._drafts.values() if draft.changed]

    def _servers(self) -> Draft:
        return self._draft(self.client.servers.file)

    def _draft(self, path: Path) -> Draft:
        if path not in self._drafts:
            self._drafts[path] = read_draft(path)
        return self._drafts[path]

    @contextmanager
    def _changing(self, path: Path, purpose: str) -> Iterator[Draft]:
        draft = self._draft(path)
        before = draft.text
        yield draft
        if draft.text != before:
            draft.purposes.append(purpose)
            saving.require_writable(draft)


def is_connected(client: Client) -> bool:
    try:
        return Wiring(client).launch() is not None
    except ConfigError:
        return _names_us(client.servers.file)


def mentions_homelore(client: Client) -> bool:
    """Whether there may be anything to remove, even if its files are broken."""
    others = [client.hooks.file] if client.hooks else []
    if client.skills and client.is_present():
        others.append(skill.skill_file(client.skills))
    return is_connected(client) or any(map(_names_us, others))


def _names_us(file: Path) -> bool:
    try:
        return server_entries.NAME.encode() in file.read_bytes()
    except OSError:
        return False
