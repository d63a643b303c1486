"""Readers of files, which run in the client."""
