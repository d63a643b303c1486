"""Looking after the daemon, its households and their files."""

from homelore.operations.running import households, listening, safekeeping, upkeep  # noqa: F401
