"""Finding, starting and calling the daemon, with the standard library only."""

from homelore.client.connection import Connection, connect
from homelore.client.hello import stop_daemon
from homelore.client.places import is_running, socket_path

__all__ = ["Connection", "connect", "is_running", "socket_path", "stop_daemon"]
