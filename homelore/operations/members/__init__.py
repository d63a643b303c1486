"""Who may come in, and with what."""

from homelore.operations.members import access, feeds, signing_in  # noqa: F401
