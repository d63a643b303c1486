"""The `homelore` command."""
