"""What `homelore hook` does when an assistant runs it. Standard library only, and quick to load."""
