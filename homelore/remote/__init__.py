"""Using a family's server from another machine."""
