"""Putting things right by hand, and taking that back."""

from homelore.operations.editing import entity_edits, fact_edits, history, relation_edits, review  # noqa: F401
