"""A user service, and a socket that systemd holds open for it while the daemon is down."""

import re
from collections.abc import Iterable
from pathlib import Path

from homelore.client import socket_path
from homelore.integrations.service.manager import Job, ask, tell, template
from homelore.settings import Settings

SOCKET, SERVICE = "homelore.socket", "homelore.service"
_SYSTEMCTL = ("systemctl", "--user")
_LOGIN_LINKS = (f"sockets.target.wants/{SOCKET}", f"default.target.wants/{SERVICE}")


class Systemd:
    name = "systemd"

    def __init__(self) -> None:
        self._folder = Path.home() / ".config/systemd/user"
        self.paths = [self._folder / SOCKET, self._folder / SERVICE]

    def render(self, job: Job) -> dict[Path, bytes]:
        values = {
            b"SOCKET": _literal(str(job.socket)),
            b"COMMAND": _words(_runnable(job.command)),
            b"ENVIRONMENT": _words(f"{name}={value}" for name, value in job.environment.items()),
        }
        return {
            path: re.sub(rb"@([A-Z]+)@", lambda m: values[m[1]], template(f"systemd/{path.name}"))
            for path in self.paths
        }

    def serves(self, settings: Settings) -> bool:
        line = b"ListenStream=" + _literal(str(socket_path(settings)))
        whole = all(path.exists() for path in self.paths)
        return whole and line in (self._folder / SOCKET).read_bytes().splitlines()

    def is_running(self) -> bool:
        return ask(*_SYSTEMCTL, "show", "--property=Version") is not None

    def is_active(self) -> bool:
        return all(ask(*_SYSTEMCTL, verb, SOCKET) for verb in ("is-active", "is-enabled"))

    def has_failed(self) -> bool:
        return ask(*_SYSTEMCTL, "is-failed", SOCKET, SERVICE) is not None

    def start(self) -> None:
        # By path, which works even if systemd was given another XDG_CONFIG_HOME. It reloads too.
        tell(*_SYSTEMCTL, "enable", *map(str, self.paths))
        ask(*_SYSTEMCTL, "reset-failed", SOCKET, SERVICE)
        tell(*_SYSTEMCTL, "start", SOCKET, SERVICE)

    def stop(self) -> None:
        for unit in (SOCKET, SERVICE):  # The socket first, or a client would start it again.
            ask(*_SYSTEMCTL, "stop", unit)

    def remove(self, *, running: bool) -> None:
        if running:
            ask(*_SYSTEMCTL, "disable", SOCKET, SERVICE)
        for path in (*self.paths, *(self._folder / link for link in _LOGIN_LINKS)):
            path.unlink(missing_ok=True)
        if running:
            ask(*_SYSTEMCTL, "daemon-reload")
            ask(*_SYSTEMCTL, "reset-failed", SOCKET, SERVICE)


def _runnable(command: list[str]) -> list[str]:
    """systemd refuses a program with a quote in its path, as in /home/o'brien. A shell doesn't."""
    if set(command[0]).isdisjoint("'\"\\"):
        return command
    return ["/bin/sh", "-c", 'exec "$0" "$@"', *command]


def _words(words: Iterable[str]) -> bytes:
    escaped = (word.replace("\\", "\\\\").replace('"', '\\"') for word in words)
    return _literal(" ".join(f'"{word}"' for word in escaped))


def _literal(text: str) -> bytes:
    return text.replace("%", "%%").encode(errors="surrogateescape")
