"""Running under systemd or launchd: taking the socket that is handed over, and waiting our turn."""

import os
import socket
import time

from homelore.client import places
from homelore.daemon import process
from homelore.errors import UsageError
from homelore.settings import Settings

_FIRST_PASSED_DESCRIPTOR = 3  # See sd_listen_fds(3).
_STANDBY_SECONDS = 0.2


def passed_listener(settings: Settings) -> socket.socket | None:
    """The listening socket that systemd passed to this process, if it did."""
    if os.environ.get("LISTEN_PID") != str(os.getpid()):
        return None
    # A copy: the original must survive a failed attempt, and an `exec` of a newer installation.
    listener = socket.socket(fileno=os.dup(_FIRST_PASSED_DESCRIPTOR))
    if listener.getsockname() != str(places.socket_path(settings)):
        raise UsageError(
            f"The service listens on {listener.getsockname()}, but clients of {settings.db_path} "
            f"look for {places.socket_path(settings)}. Run `homelore service install` again."
        )
    return listener


def stand_by(settings: Settings) -> None:
    """Wait until the daemon that has the database exits. Failing would only get us restarted."""
    while not process.early_signals:
        time.sleep(_STANDBY_SECONDS)
        if not places.is_running(settings):
            return
    process.leave(0)
