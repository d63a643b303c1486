"""Importing and exporting."""

from homelore.operations.transfer import exporting, importing, merging  # noqa: F401
