"""What systemd and launchd have in common."""

import subprocess
from pathlib import Path
from typing import NamedTuple, Protocol

from homelore.errors import UnavailableError
from homelore.settings import Settings

PATIENCE_SECONDS = 90  # Stopping waits for the daemon's calls.


class Job(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    socket: Path


class Manager(Protocol):
    name: str
    paths: list[Path]

    def render(self, job: Job) -> dict[Path, bytes]: ...

    def serves(self, settings: Settings) -> bool:
        """Whether the installed files are for this database."""

    def is_running(self) -> bool:
        """Whether the manager itself runs for this account."""

    def is_active(self) -> bool:
        """Whether the service is switched on. Its daemon may still have been stopped."""

    def has_failed(self) -> bool: ...

    def start(self) -> None:
        """Now, and at each login."""

    def stop(self) -> None:
        """Does nothing if it is stopped already."""

    def remove(self, *, running: bool) -> None:
        """Delete the files, and tell the manager if it is `running`."""


def template(path: str) -> bytes:
    """A wheel has the templates beside this file, and a checkout has them at its top."""
    here = Path(__file__).parent
    packaged = here / "templates" / path
    return (packaged if packaged.exists() else here.parents[2] / path).read_bytes()


def ask(*command: str) -> str | None:
    """The command's output, or None if it fails."""
    try:
        return tell(*command)
    except UnavailableError:
        return None


def tell(*command: str) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    else:
        if done.returncode == 0:
            return done.stdout
        reason = done.stderr.strip() or f"exit status {done.returncode}"
    raise UnavailableError(
        f"`{' '.join(command)}` failed: {reason.rstrip('.')}. Homelore works without the service, "
        "and `homelore service uninstall` removes it."
    )
