"""Finding, starting and calling the daemon, with the standard library only."""
