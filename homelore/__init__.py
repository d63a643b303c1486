"""Homelore: a family's private, lasting memory for the assistants it already uses."""

__version__ = "0.1.0"
