"""What `homelore serve` runs: it carries MCP between an assistant's stdio and the daemon.

The daemon speaks the protocol. The shim knows only enough of it to outlive the daemon: which
requests are unanswered, and how the conversation was opened. One runs for every assistant, so it
uses one thread and the standard library only.
"""

import json
import os
import select
import socket
import sys
import time
from collections import deque

from homelore.client import jsonrpc, wire
from homelore.client.hello import reach_daemon
from homelore.errors import HomeloreError
from homelore.schema.limits import MESSAGE_BYTES
from homelore.settings import Settings

STDIN, STDOUT = 0, 1
REPLAY_ID = "homelore-shim-replay"
PARENT_CHECK_SECONDS = 2
LAST_REPLIES_SECONDS = 60
FRUITLESS_CONNECTIONS = 3


class Message(jsonrpc.Envelope):
    """A line on its way to the daemon."""

    def __init__(self, line: bytes, replayed: bool = False) -> None:
        super().__init__(line)
        self.line = line + b"\n"
        self.replayed = replayed


class Shim:
    def __init__(self, settings: Settings, member: str | None) -> None:
        self._settings = settings
        self._member = member
        self._from_client = wire.LineSplitter(MESSAGE_BYTES)
        self._from_daemon = wire.LineSplitter()
        self._daemon: socket.socket | None = None
        self._unsent = bytearray()
        self._untaken: deque[Message] = deque()  # No receipt yet, so safe to send again.
        self._unanswered: dict[jsonrpc.RequestId, Message] = {}  # Taken, and owed a reply.
        self._initialize: Message | None = None  # The handshake, to replay to the next daemon.
        self._initialized: Message | None = None
        self._fruitless = 0  # Connections in a row on which the daemon took nothing new.
        self._leave_by: float | None = None  # Set once the client has no more to say.

    def connect(self) -> None:
        greeted = reach_daemon(self._settings, "mcp", self._member)
        for warning in greeted.warnings(self._settings):
            print(f"homelore: {warning}", file=sys.stderr)
        self._daemon = greeted.channel
        self._daemon.setblocking(False)
        self._from_daemon = wire.LineSplitter()
        self._untaken.extendleft(filter(None, (self._initialized, self._initialize)))
        self._unsent = bytearray().join(message.line for message in self._untaken)

    def relay(self) -> None:
        """Carry lines both ways until the client has gone, or has finished and been answered."""
        parent = os.getppid()
        # A killed client's other children may hold our stdin open, so its end is not enough.
        while os.getppid() == parent and not self._finished():
            if self._untaken and not self._daemon:
                self._reconnect()
                continue
            daemon = [self._daemon.fileno()] if self._daemon else []
            client = [] if self._leave_by or self._unsent else [STDIN]
            readable, writable, _ = select.select(
                daemon + client, daemon if self._unsent else [], [], PARENT_CHECK_SECONDS
            )
            if writable:
                self._write_daemon()
            if daemon and daemon[0] in readable:
                self._read_daemon()
            if STDIN in readable:
                self._read_client()

    def _finished(self) -> bool:
        if self._leave_by is None:
            return False
        return not (self._untaken or self._unanswered) or time.monotonic() > self._leave_by

    def _read_client(self) -> None:
        chunk = os.read(STDIN, wire.CHUNK_BYTES)
        if not chunk:
            self._leave_by = time.monotonic() + LAST_REPLIES_SECONDS
        for line in self._from_client.feed(chunk or b"\n"):
            if isinstance(line, wire.Oversized):
                request_id = jsonrpc.Envelope(line).id
                _tell(jsonrpc.error_reply(request_id, jsonrpc.INVALID_REQUEST, wire.TOO_LARGE))
            elif line.strip():
                self._untaken.append(message := Message(line))
                self._unsent += message.line

    def _write_daemon(self) -> None:
        assert self._daemon
        try:
            del self._unsent[: self._daemon.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()  # It has gone, but its last replies may still be there to read.

    def _read_daemon(self) -> None:
        assert self._daemon
        try:
            chunk = self._daemon.recv(wire.CHUNK_BYTES)
        except OSError:
            chunk = b""
        if not chunk:
            self._on_daemon_gone()
        for line in self._from_daemon.feed(chunk):
            if line == wire.RECEIPT:
                self._on_receipt(self._untaken.popleft())
            else:
                self._on_reply(line)

    def _on_receipt(self, message: Message) -> None:
        if message.replayed:
            return
        self._fruitless = 0
        if message.id is not None:
            self._unanswered[message.id] = message
        elif message.cancels is not None:
            self._unanswered.pop(message.cancels, None)  # A cancelled request gets no reply.
        elif message.method == "notifications/initialized":
            self._initialized = Message(message.line.strip(), replayed=True)

    def _on_reply(self, line: bytes) -> None:
        reply = json.loads(line)
        if reply.get("id") == REPLAY_ID:
            return
        request = None if "method" in reply else self._unanswered.pop(reply.get("id"), None)
        if request and request.method == "initialize" and "result" in reply:
            again = wire.encode({**json.loads(request.line), "id": REPLAY_ID})
            self._initialize = Message(again.strip(), replayed=True)
        _tell(line + b"\n")

    def _on_daemon_gone(self) -> None:
        """Reconnecting waits for the next message, so that a stopped daemon stays stopped."""
        assert self._daemon
        self._daemon.close()
        self._daemon = None
        self._unsent.clear()
        self._untaken = deque(message for message in self._untaken if not message.replayed)
        for request_id in self._unanswered:
            _tell(jsonrpc.error_reply(request_id, jsonrpc.INTERNAL_ERROR, wire.INTERRUPTED))
        self._unanswered.clear()

    def _reconnect(self) -> None:
        self._fruitless += 1
        try:
            if self._fruitless > FRUITLESS_CONNECTIONS:
                raise HomeloreError("The daemon keeps hanging up. Run `homelored` to see why.")
            self.connect()
        except HomeloreError as error:
            for message in self._untaken:
                if message.id is not None:
                    _tell(jsonrpc.error_reply(message.id, jsonrpc.INTERNAL_ERROR, str(error)))
            self._untaken.clear()
            self._unsent.clear()
            self._fruitless = 0


def _tell(line: bytes) -> None:
    rest = memoryview(line)
    while rest:
        try:
            rest = rest[os.write(STDOUT, rest) :]
        except BlockingIOError:  # Some clients hand over a non-blocking pipe.
            select.select([], [STDOUT], [])


def run(settings: Settings, member: str | None) -> int:
    """Serve one assistant on stdin and stdout, and return the exit status."""
    shim = Shim(settings, member)
    try:
        shim.connect()
        shim.relay()
    except HomeloreError as error:
        print(f"homelore: {error}", file=sys.stderr)
        return error.exit_status
    except (ConnectionError, KeyboardInterrupt):
        pass  # The client has gone.
    return 0
