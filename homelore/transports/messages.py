"""Decoding a message from outside, within the stated limits."""

from typing import Any

import msgspec

from homelore.client import wire
from homelore.errors import InvalidError
from homelore.schema.limits import MESSAGE_DEPTH

_TOO_DEEP = (
    f"The message is nested deeper than the limit of {MESSAGE_DEPTH} levels, so nothing was done. "
    "Flatten it."
)


def decode_message(line: bytes) -> dict[str, Any]:
    if isinstance(line, wire.Oversized):
        raise InvalidError(wire.TOO_LARGE)
    try:
        message = msgspec.json.decode(line)
    except RecursionError:
        raise InvalidError(_TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidError(
            f"The message can't be read ({error}). Send one whole JSON object, in UTF-8."
        ) from None
    if not isinstance(message, dict):
        raise InvalidError("The message is not a JSON object. Send one, in curly brackets.")
    if _is_too_deep(message):
        raise InvalidError(_TOO_DEEP)
    return message


def _is_too_deep(message: dict[str, Any]) -> bool:
    level: list[dict[str, Any] | list[Any]] = [message]
    for _ in range(MESSAGE_DEPTH):
        level = [
            item
            for container in level
            for item in (container.values() if isinstance(container, dict) else container)
            if isinstance(item, dict | list)
        ]
        if not level:
            return False
    return True
