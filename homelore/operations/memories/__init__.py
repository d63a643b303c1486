"""Saving memories, and finding them again."""

from homelore.operations.memories import archive, browsing, recall, reflect, remember, timeline  # noqa: F401
