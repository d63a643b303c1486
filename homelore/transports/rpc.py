"""Operations over the socket: one request, then its reply."""

from typing import Any

import msgspec

from homelore.client import wire
from homelore.errors import HomeloreError, InvalidError
from homelore.operations.caller import Caller
from homelore.transports.calls import call
from homelore.transports.lines import Lines
from homelore.transports.messages import decode_message


class RpcRequest(msgspec.Struct, frozen=True):
    operation: str
    arguments: dict[str, Any] = {}


async def serve_rpc(lines: Lines, caller: Caller) -> None:
    while (line := await lines.take()) is not None:
        try:
            request = _read_request(line)
            result = await call(caller, request.operation, request.arguments)
        except HomeloreError as error:
            await lines.send(wire.encode(wire.error_message(error)))
        else:
            await lines.send(msgspec.json.encode({"result": result}) + b"\n")


def _read_request(line: bytes) -> RpcRequest:
    try:
        return msgspec.convert(decode_message(line), RpcRequest)
    except msgspec.ValidationError as error:
        raise InvalidError(f'{error}. Send {{"operation": NAME, "arguments": {{...}}}}.') from None
