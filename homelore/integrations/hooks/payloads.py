"""What a client sends a hook on standard input, whichever way it spells it."""

from __future__ import annotations

import json
import os

_LONGEST_FOLDER = 2_000


class Payload:
    """A field that is missing, or of the wrong type, is empty. So is every field of garbage."""

    def __init__(self, sent: bytes) -> None:
        try:
            # Bad bytes are kept, so that the daemon refuses the note and the user hears why.
            fields = json.loads(sent.decode(errors="surrogateescape").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            fields = None
        self._fields: dict[str, object] = fields if isinstance(fields, dict) else {}
        if isinstance(details := self._fields.get("tool_info"), dict):
            self._fields |= details
        self.prompt = self._text("prompt", "user_prompt")
        if self.prompt.startswith("<hook_context>"):  # `gemini -p` puts our context first.
            self.prompt = self.prompt.partition("</hook_context>")[2]
        self.last_reply = self._text("last_assistant_message", "prompt_response")
        self.transcript = self._text("transcript_path", "transcriptPath")
        self.conversation = self._text(
            "conversation_id", "conversationId", "session_id", "sessionId", "trajectory_id"
        )
        self.opens_turn = self._fields.get("invocationNum", 0) == 0

    def sender(self, registered: str) -> str:
        """Cursor and VS Code run Claude Code's hooks as well as their own."""
        if registered != "claude-code":
            return registered
        if "cursor_version" in self._fields:
            return "cursor"
        if "hookEventName" in self._fields or "GitHub.copilot-chat" in self.transcript:
            return "vscode"
        return registered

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


def fit_to_send(text: str) -> str:
    """Clients cut strings in the middle of an emoji, and the daemon refuses half of one."""
    return text.encode(errors="replace").decode()
