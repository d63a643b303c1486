"""What was said in an assistant's transcript, with no tool call, tool output or hidden thought.

No client's format is a stable interface, and one client may run another's hooks. So a record is
known by its own shape, and one of no known shape is skipped. Standard library only, for hooks.
"""

from __future__ import annotations

import json
from io import BufferedReader
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

USER, ASSISTANT = "user", "assistant"

_LONGEST_RECORD_BYTES = 16 * 2**20  # Room for a prompt with pictures in it.
_LONGEST_DOCUMENT_BYTES = 64 * 2**20
# A record's type: who speaks in it, and the keys that lead to their words.
_SHAPES = {
    "user": (USER, "message.content", "content"),  # Claude Code and Cursor, then Gemini CLI
    "assistant": (ASSISTANT, "message.content"),
    "gemini": (ASSISTANT, "content"),
    "user_message": (USER, "message"),  # Codex, up to 0.146
    "agent_message": (ASSISTANT, "message"),
    "UserMessage": (USER, "content"),  # Codex, since
    "AgentMessage": (ASSISTANT, "content"),
    "user.message": (USER, "data.content"),  # VS Code
    "assistant.message": (ASSISTANT, "data.content"),
    "user_input": (USER, "user_input.user_response"),  # Windsurf
    "planner_response": (ASSISTANT, "planner_response.response"),
    "USER_INPUT": (USER, "content"),  # Antigravity
    "PLANNER_RESPONSE": (ASSISTANT, "content"),
}
_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_AROUND_THE_PROMPT = ("USER_REQUEST", "user_query")
_ADDED_BY_THE_CLIENT = (
    *("system-reminder", "hook_context", "session_context", "environment_context"),
    *("command-name", "command-message", "command-args", "task-notification"),
    *("local-command-stdout", "local-command-stderr", "local-command-caveat"),
    *("bash-input", "bash-stdout", "bash-stderr", "ide_selection", "ide_opened_file"),
    "ADDITIONAL_METADATA",
)


class Said:
    def __init__(self, role: str, text: str, at: str | None = None) -> None:
        self.role = role
        self.text = text
        self.at = at


def read_transcript(path: Path) -> Iterator[Said]:
    if not path.is_file():  # Opening a pipe would wait for ever.
        return
    seen: set[tuple[str, str]] = set()
    with path.open("rb") as file:
        for record in _records(file):
            if said := _said(record):
                # Gemini CLI writes a message again when it learns what it cost.
                identity = (str(record.get("id")), said.text)
                if "id" not in record or identity not in seen:
                    seen.add(identity)
                    yield said


def _records(file: BufferedReader) -> Iterator[dict[str, Any]]:
    is_one_document = file.readline(8).strip() == b"{"
    file.seek(0)
    for text in [file.read(_LONGEST_DOCUMENT_BYTES)] if is_one_document else _lines(file):
        try:
            record = json.loads(text.decode(errors="replace"))
        except (ValueError, RecursionError):
            continue
        messages = _follow(record, "messages")
        for each in messages if isinstance(messages, list) else [record]:
            if isinstance(each, dict):
                yield each


def _lines(file: BufferedReader) -> Iterator[bytes]:
    """A huge line comes in pieces, none of which is JSON, so it is never held whole."""
    return iter(lambda: file.readline(_LONGEST_RECORD_BYTES), b"")


def _said(record: dict[str, Any]) -> Said | None:
    message: object = record
    if record.get("type") == "event_msg":  # Codex's other records repeat these.
        message = _follow(record, "payload.item") or record.get("payload")
    shape = _SHAPES.get(str(_follow(message, "type") or _follow(message, "role")))
    if shape is None or any(map(record.get, _NOT_SPOKEN)):
        return None
    role, *routes = shape
    text = "".join(_words(_follow(message, route)) for route in routes)
    text = (_as_typed(text) if role == USER else text).strip()
    at = record.get("timestamp") or record.get("created_at")
    return Said(role, text, at if isinstance(at, str) else None) if text else None


def _follow(value: Any, route: str) -> Any:
    for key in route.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _words(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n".join(
        block["text"]
        for block in content
        if isinstance(_follow(block, "text"), str)
        and block.get("type", "text") in ("text", "Text")
        and not block.get("thought")
    )


def _as_typed(text: str) -> str:
    for tag in _ADDED_BY_THE_CLIENT:
        before, *spans = text.split(f"<{tag}>")
        text = before + "".join(span.partition(f"</{tag}>")[2] for span in spans)
    for tag in _AROUND_THE_PROMPT:
        if f"<{tag}>" in text:
            return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
    return text
