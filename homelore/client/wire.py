"""The wire between clients and the daemon: lines of JSON. This module does no I/O.

After the hello, the daemon sends a receipt, an empty line, for each line that it takes, and sends
it before acting on that line. So when a connection breaks, a line with no receipt was not acted on
and is safe to send again, while a line with a receipt and no reply may or may not have been.
"""

from __future__ import annotations

import json

from homelore import errors
from homelore.schema.limits import MESSAGE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

RECEIPT = b""
CHUNK_BYTES = 64 * 1024

TOO_LARGE = (
    f"The message is over the limit of {MESSAGE_BYTES // 2**20} MiB, so nothing was done. "
    "Send less at a time."
)
INTERRUPTED = (
    "Homelore's daemon stopped before it answered, so the call may or may not have taken effect. "
    "Try it again: a repeated save is stored only once."
)


class Oversized(bytes):
    """Stands for a line past the limit. It holds only the line's two ends."""

    END_BYTES = 4096


class LineSplitter:
    """Cuts a byte stream into lines, holding little more than `limit` bytes at any time."""

    def __init__(self, limit: float = float("inf")) -> None:
        self._limit = limit
        self._partial = bytearray()
        self._overflowed = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that this chunk completes, without their newlines."""
        *endings, rest = chunk.split(b"\n")
        lines = []
        for ending in endings:
            self._hold(ending)
            lines.append((Oversized if self._overflowed else bytes)(self._partial))
            self._partial.clear()
            self._overflowed = False
        self._hold(rest)
        return lines

    def _hold(self, piece: bytes) -> None:
        self._partial += piece
        self._overflowed = self._overflowed or len(self._partial) > self._limit
        if self._overflowed:
            del self._partial[Oversized.END_BYTES : -Oversized.END_BYTES]


def encode(message: Mapping[str, object]) -> bytes:
    # A lone surrogate has no UTF-8, but its backslash form is its JSON escape.
    return json.dumps(message, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def error_message(error: errors.HomeloreError) -> dict[str, object]:
    return {"error": {"code": error.code, "message": str(error)}}


def decode(line: bytes) -> dict[str, Any]:
    """A message from the daemon. One that reports an error is raised as that error."""
    message: dict[str, Any] = json.loads(line)
    if "error" not in message:
        return message
    raise error_from(message["error"]["code"], message["error"]["message"])


def error_from(code: str, message: str) -> errors.HomeloreError:
    kinds = {
        kind.code: kind
        for kind in vars(errors).values()
        if isinstance(kind, type) and issubclass(kind, errors.HomeloreError)
    }
    return kinds.get(code, errors.HomeloreError)(message)


def is_newer(version: str, than: str) -> bool:
    """Compare releases by their leading numbers: 0.10.0 is newer than 0.9.1, 1.0rc1 equals 1.0."""
    return _release(version) > _release(than)


def _release(version: str) -> list[int]:
    suffix = version.lstrip("0123456789.")
    numbers = [int(part) for part in version.removesuffix(suffix).split(".") if part]
    return numbers + [0] * (4 - len(numbers))
