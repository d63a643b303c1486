"""Running an operation from the event loop."""

import logging
from collections.abc import Mapping
from typing import Any

import anyio.to_thread

from homelore.errors import HomeloreError
from homelore.operations import perform
from homelore.operations.caller import Caller
from homelore.operations.table import OPERATIONS

logger = logging.getLogger(__name__)


async def call(caller: Caller, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Perform it in a worker thread. Whatever goes wrong is raised as a HomeloreError."""
    try:
        if caller.forward and (reply := await caller.forward(name, arguments)) is not None:
            return reply
        return await anyio.to_thread.run_sync(perform, caller, name, arguments)
    except HomeloreError:
        raise
    except Exception as error:
        logger.exception("%s failed", name)
        doubt = ", and may or may not have taken effect" if OPERATIONS[name].writes else ""
        raise HomeloreError(
            f"{name} failed on a fault in Homelore ({type(error).__name__}){doubt}. Please report "
            "it, with the end of the .log file beside the database, which holds no memory text."
        ) from None
