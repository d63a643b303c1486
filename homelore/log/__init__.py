"""The database file, and the log of entries that is its only truth."""
