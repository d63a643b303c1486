"""What a client sends a hook on standard input, whichever way it spells it."""

from __future__ import annotations

import json
import os

_LONGEST_FOLDER = 2_000
# What clients put before the prompt. `gemini -p` puts our own context there.
_LEADING_TAGS = ("hook_context", "ide_opened_file", "ide_selection", "system-reminder")


class Payload:
    """A field that is missing, or of the wrong type, is empty. So is every field of garbage."""

    def __init__(self, sent: bytes) -> None:
        try:
            # Bad bytes are kept, so that the note is refused and the user hears why.
            fields = json.loads(sent.decode(errors="surrogateescape").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            fields = None
        self._is_garbage = bool(sent.strip()) and not isinstance(fields, dict)
        self._fields: dict[str, object] = fields if isinstance(fields, dict) else {}
        if isinstance(details := self._fields.get("tool_info"), dict):
            self._fields |= details
        self.prompt = _as_typed(self._text("prompt", "user_prompt"))
        self.last_reply = self._text("last_assistant_message", "prompt_response")
        self.transcript = self._text("transcript_path", "transcriptPath")
        self.conversation = self._text(
            "conversation_id", "conversationId", "session_id", "sessionId", "trajectory_id"
        )
        self.opens_turn = self._fields.get("invocationNum", 0) == 0

    def may_be_an_editors(self) -> bool:
        """Rather than Claude Code's, whose hooks Cursor and VS Code run as well as their own."""
        return (
            self._is_garbage
            or not {"cursor_version", "hookEventName", "sessionId"}.isdisjoint(self._fields)
            or "GitHub.copilot-chat" in self.transcript
            # VS Code dates its events, in either spelling. Claude Code is not known to.
            or ("timestamp" in self._fields and "/projects/" not in self.transcript)
        )

    def project(self) -> str | None:
        """The folder being worked in. A home folder is no project."""
        folder = fit_to_send(self._text("workspace_roots", "workspacePaths", "cwd")).rstrip("/")
        is_home = folder == os.environ.get("HOME", "").rstrip("/")
        return folder if folder and not is_home and len(folder) <= _LONGEST_FOLDER else None

    def _text(self, *spellings: str) -> str:
        for spelling in spellings:
            value = self._fields.get(spelling)
            if isinstance(value, list) and value and spelling.startswith("workspace"):
                value = value[0]
            if value and isinstance(value, str):
                return value
        return ""


def _as_typed(prompt: str) -> str:
    while tag := next((t for t in _LEADING_TAGS if prompt.lstrip().startswith(f"<{t}>")), None):
        prompt = prompt.partition(f"</{tag}>")[2]
    return prompt


def fit_to_send(text: str) -> str:
    """Clients cut strings in the middle of an emoji, and the daemon refuses half of one."""
    return text.encode(errors="replace").decode()
