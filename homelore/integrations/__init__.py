"""Fitting Homelore into a machine: assistants' configs and hooks, and the login service."""
