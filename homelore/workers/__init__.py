"""Background work. Nothing that a caller waits for depends on it."""
