"""Who may come in over HTTP, and to which household."""
