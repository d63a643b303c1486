"""Past conversations: finding them, reading each client's format, and sending what is new."""
