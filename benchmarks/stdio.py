"""An MCP client over stdio. It is bare, so that its own time counts for next to nothing."""

import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from benchmarks.harness import BenchmarkError, Home, milliseconds_since

Json = dict[str, Any]

_INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}
_SECONDS_TO_EXIT = 20


class RefusedError(BenchmarkError):
    """A tool answered with an error."""


class Assistant:
    """Entering launches the server, shakes hands and lists the tools, as assistants do."""

    def __init__(self, command: Sequence[str], home: Home) -> None:
        self._command, self._home = command, home
        self._requests = 0

    def __enter__(self) -> Self:
        self._complaints = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            self._command,
            env=self._home.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
        )
        self._ask("initialize", _INITIALIZE)
        self._send({"method": "notifications/initialized"})
        self._parameters = {
            tool["name"]: tool["inputSchema"].get("properties", {})
            for tool in self._ask("tools/list", {})["tools"]
        }
        return self

    def __exit__(self, *_: object) -> None:
        with self._complaints, suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=_SECONDS_TO_EXIT)
        self.process.kill()

    def call(self, tool: str, arguments: Json) -> Json:
        """Passes only the arguments that this server's tool declares."""
        taken = {name: value for name, value in arguments.items() if name in self._parameters[tool]}
        result = self._ask("tools/call", {"name": tool, "arguments": taken})
        if result.get("isError"):
            raise RefusedError(f"{tool} refused {taken}: {result['content']}")
        return dict(result.get("structuredContent", {}))

    def milliseconds(self, tool: str, arguments: Json) -> float:
        started = time.perf_counter()
        self.call(tool, arguments)
        return milliseconds_since(started)

    def die_while_calling(self, tool: str, arguments: Json) -> None:
        self._request("tools/call", {"name": tool, "arguments": arguments})
        self.process.kill()

    def _ask(self, method: str, parameters: Json) -> Json:
        assert self.process.stdout
        self._request(method, parameters)
        for line in self.process.stdout:
            reply = json.loads(line)
            if "error" in reply:
                raise BenchmarkError(f"{method} failed: {reply['error']}")
            if reply.get("id") == self._requests:
                return dict(reply["result"])
        self._complaints.seek(0)
        complaints = self._complaints.read().decode()[-2000:]
        raise BenchmarkError(f"{' '.join(self._command)} gave no answer:\n{complaints}")

    def _request(self, method: str, parameters: Json) -> None:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": parameters})

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # Reading the reply will say why the server went.
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()
