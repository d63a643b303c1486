"""Scoring answers against golden questions, for `homelore eval`."""
