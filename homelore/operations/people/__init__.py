"""Looking at people, pets and things, and at their dates."""

from homelore.operations.people import dates, entities, portraits, profile  # noqa: F401
