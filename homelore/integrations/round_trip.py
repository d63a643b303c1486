"""Starting the server just as an assistant would, and asking it one question."""

import json
import os
import subprocess
from typing import Any

from homelore import __version__
from homelore.errors import UnavailableError
from homelore.integrations.launch import Launch

_PATIENCE_SECONDS = 120
_PASSED_ON = ("HOME", "PATH")  # Assistants pass on little else.
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "homelore doctor", "version": __version__},
}
_CONVERSATION: list[dict[str, Any]] = [
    {"id": "hello", "method": "initialize", "params": _HELLO},
    {"method": "notifications/initialized"},
    {"id": "tools", "method": "tools/list"},
]
_QUESTION = {"name": "recall", "arguments": {"query": "birthday", "limit": 1}}


def round_trip(launch: Launch) -> int:
    """The number of tools on offer. It saves nothing, and raises UnavailableError if it fails."""
    call = {"id": "recall", "method": "tools/call", "params": _QUESTION}
    done = _converse(launch, [*_CONVERSATION, call])
    try:
        replies = {reply.get("id"): reply for reply in map(json.loads, done.stdout.splitlines())}
        for reply in replies.values():
            if "error" in reply:
                raise UnavailableError(reply["error"]["message"])
        tools, answer = replies["tools"]["result"]["tools"], replies["recall"]["result"]
        if answer.get("isError") and any(tool["name"] == "recall" for tool in tools):
            raise UnavailableError(answer["content"][0]["text"])
    except (ValueError, LookupError, TypeError, AttributeError):
        last_words = done.stderr.strip().rpartition("\n")[2]
        raise UnavailableError(last_words or f"{launch.words[0]} did not speak MCP.") from None
    return len(tools)


def _converse(launch: Launch, messages: list[dict[str, Any]]) -> subprocess.CompletedProcess[str]:
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    try:
        return subprocess.run(
            launch.words,
            input="".join(f"{json.dumps({'jsonrpc': '2.0', **each})}\n" for each in messages),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**environment, **launch.environment},
            cwd="/",
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        raise UnavailableError(f"Can't run {launch.words[0]}: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"It gave no answer in {_PATIENCE_SECONDS} seconds.") from None
