"""Having the database checked. No daemon is started for it, since a start mends what it can."""

import subprocess
from typing import Any

from homelore.client import is_running, wire
from homelore.client.launcher import newest_launcher
from homelore.client.places import database_path
from homelore.errors import UnavailableError
from homelore.settings import Settings


def check(settings: Settings) -> dict[str, Any]:
    """A process of its own reads the file, so it works even when a daemon doesn't answer."""
    report = _read_through(settings)
    # A file that a daemon opens or replaces as we read may look damaged once, but hardly twice.
    return _read_through(settings) if not report["ok"] and is_running(settings) else report


def _read_through(settings: Settings) -> dict[str, Any]:
    launcher = newest_launcher(settings)
    done = subprocess.run(
        launcher.command(["--check", "--db-path", str(database_path(settings))]),
        env=launcher.environment(settings),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    try:
        report: dict[str, Any] = wire.decode(done.stdout)["result"]
    except ValueError:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnavailableError(
            f"The check could not run: {reason or 'it gave no reason'}. Install Homelore again."
        ) from None
    return report
