"""The family's own categories, terms and templates."""

from homelore.operations.arranging import categories, templates, vocabulary  # noqa: F401
