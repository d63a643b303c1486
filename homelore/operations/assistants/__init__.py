"""What an assistant is told as a conversation starts."""

from homelore.operations.assistants import briefing, context  # noqa: F401
