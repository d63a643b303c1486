"""Recorded conversations, and the memories learned from them."""

from homelore.operations.talk import consolidating, conversations  # noqa: F401
