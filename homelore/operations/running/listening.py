"""Opening the web interface on demand."""

from homelore.errors import UnavailableError
from homelore.operations.caller import Caller
from homelore.operations.table import operation
from homelore.schema.album import Listen, Listening


@operation("listen", local_only=True, in_repair=True)
def listen(caller: Caller, request: Listen) -> Listening:
    """Serve HTTP until the daemon stops, and give the address. With no host or port, a listener
    that is open will do; else it is the one in the settings, or a free port on loopback."""
    if caller.daemon.listen is None:
        raise UnavailableError("Only a daemon can listen. Call one.")
    return Listening(caller.daemon.listen(request.host, request.port))
