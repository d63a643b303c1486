"""The login service, which keeps the daemon warm. Without it, the first client starts one."""

import os
import pwd
import sys
from pathlib import Path
from typing import NamedTuple

from homelore.client import is_running, places, stop_daemon
from homelore.client.writing import write_atomically
from homelore.errors import HomeloreError, UnavailableError, UsageError
from homelore.integrations.program import copy_is_due, lasting_command
from homelore.integrations.service.launchd import Launchd
from homelore.integrations.service.manager import Job, Manager
from homelore.integrations.service.systemd import Systemd
from homelore.settings import DAEMON, SETTINGS, Settings, load_settings

_FILE_MODE = 0o644  # Both managers object to a file that others may write.
_ON_DEMAND = "The daemon starts when it is needed."
_REINSTALL = "Run `homelore service install`."


class State(NamedTuple):
    manager: str | None  # None where no service manager runs.
    installed: bool
    active: bool
    summary: str
    cure: str | None = None  # Set only for a fault. Having no service is none.


def available() -> bool:
    return _is_running(_manager())


def install(settings: Settings, *, dry_run: bool = False) -> list[str]:
    """Write the service's files and start it. Returns what changed, as sentences."""
    manager = _manager()
    if not _is_running(manager):
        raise UnavailableError(_no_manager())
    new_program = copy_is_due()
    files = manager.render(_job(settings, lasting_command(dry_run=dry_run)))
    stale = [path for path, content in files.items() if _content(path) != content]
    if not stale and not new_program and manager.is_active() and not manager.has_failed():
        return []
    if not dry_run:
        _stop(manager)
        stop_daemon(settings)
        places.database_path(settings).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in stale:
            write_atomically(path, files[path], _FILE_MODE)
        _start(manager)
    return [*(f"Wrote {path}." for path in stale), "Started the login service."]


def uninstall(settings: Settings, *, dry_run: bool = False) -> list[str]:
    """Stop the service and delete its files. Returns what changed, as sentences."""
    manager = _manager()
    files = [path for path in manager.paths if path.exists()]
    stopping = bool(files) and _is_running(manager)
    if not dry_run:
        if stopping:
            _stop(manager)
        manager.remove(running=stopping)
    stopped = ["Stopped the login service."] if stopping else []
    return stopped + [f"Removed {path}." for path in files]


def state(settings: Settings) -> State:
    manager = _manager()
    installed = any(path.exists() for path in manager.paths)
    if not _is_running(manager):
        return State(None, installed, False, _no_manager())
    if not installed:
        return State(manager.name, False, False, f"Not installed. {_ON_DEMAND}")
    active = manager.is_active()
    cure: str | None = _REINSTALL
    if not manager.serves(settings):
        summary = f"Installed, but not for {settings.db_path}."
    elif manager.has_failed():
        summary = "Installed, but its daemon failed."
        cure = f"Run `homelore daemon` to see why, and mend that. {_REINSTALL}"
    elif not active:
        summary = "Installed, but switched off."
    else:
        daemon = "The daemon is running." if is_running(settings) else _ON_DEMAND
        summary, cure = f"Installed with {manager.name}. {daemon}", None
    return State(manager.name, True, active, summary, cure)


def _manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def _is_running(manager: Manager) -> bool:
    """A manager serves the account's own home. Under another HOME it is not ours to touch."""
    try:
        at_home = Path.home().samefile(pwd.getpwuid(os.getuid()).pw_dir)
    except (KeyError, OSError):
        return False
    return at_home and manager.is_running()


def _no_manager() -> str:
    return (
        "Neither systemd nor launchd runs for this account and home folder, so there can be no "
        f"login service. {_ON_DEMAND}"
    )


def _job(settings: Settings, homelore: list[str]) -> Job:
    """A service sees no shell's variables, so those that shape the daemon are written down."""
    environment = {"HOMELORE_CONFIG": str(settings.config)}
    for setting in SETTINGS:
        if setting.scope == DAEMON and os.environ.get(setting.variable):
            environment[setting.variable] = settings.as_variable(setting)
    if os.environ.get("HOMELORE_DB_PATH") or os.environ.get("XDG_DATA_HOME"):
        environment["HOMELORE_DB_PATH"] = str(load_settings().db_path)  # Only it is put on HTTP.
    if cache := os.environ.get("XDG_CACHE_HOME"):
        environment["XDG_CACHE_HOME"] = cache
    command = [*homelore, "daemon", "--service", f"--db-path={places.database_path(settings)}"]
    for word in (*command, *environment.values()):
        if any(character < " " or "\ud800" <= character <= "\udfff" for character in word):
            raise UsageError(
                f"A service file can't hold {word!r}, which has a control character or is not "
                "UTF-8. Change it, or do without the service."
            )
    return Job(command, environment, places.socket_path(settings))


def _stop(manager: Manager) -> None:
    if any(path.exists() for path in manager.paths):
        manager.stop()


def _start(manager: Manager) -> None:
    try:
        manager.start()
    except HomeloreError:
        manager.stop()  # A socket that listens with no daemon behind it would keep clients waiting.
        raise


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
