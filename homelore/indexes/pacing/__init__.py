"""When work runs, and what waits for what."""
