"""Homelore beside another memory server, in one run, against its targets."""
