"""A readable page on every subject. Importing this declares the operations on pages."""

from homelore.operations.pages import finding, projects, reading, writing  # noqa: F401
