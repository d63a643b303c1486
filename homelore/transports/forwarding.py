"""After `homelore login`, the calls that come over the socket go on to the family's server."""

import json
import os
from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

import anyio.to_thread

from homelore.client.places import login_path
from homelore.errors import UsageError
from homelore.settings import Settings
from homelore.transports.hello import Hello, zone_of

# A server that hangs must not take the threads that do this machine's own work.
_THREADS = anyio.CapacityLimiter(16)


class Forwarder:
    """It looks for a login at each call, so an open assistant follows `login` and `logout`."""

    def __init__(self, settings: Settings, hello: Hello) -> None:
        self._settings = settings
        self._hello = hello
        self._login_path = login_path(settings)

    async def __call__(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any] | None:
        """None if the call is for the local database."""
        if self._hello.local or not os.path.lexists(self._login_path):
            return None
        if self._hello.member is not None:
            raise UsageError(
                "This machine is logged in to a family server as one member, so --as can't be "
                "used. Leave it out, or run `homelore logout`."
            )
        return await anyio.to_thread.run_sync(self._forward, name, arguments, limiter=_THREADS)

    def _forward(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any] | None:
        from homelore.remote.calling import forward

        headers = _zone_header(zone_of(self._hello))
        if self._hello.categories is not None:
            headers["Homelore-Categories"] = json.dumps(self._hello.categories)
        if self._hello.read_only:
            headers["Homelore-Read-Only"] = "true"
        return forward(self._settings, name, arguments, headers)


def _zone_header(zone: tzinfo) -> dict[str, str]:
    name = getattr(zone, "key", None)
    if name and not name.startswith("/"):
        return {"Homelore-Timezone": name}
    offset = datetime.now(zone).utcoffset()
    return {"Homelore-UTC-Offset": str(int(offset.total_seconds()) if offset else 0)}
