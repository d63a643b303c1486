"""The life of the daemon's process: starting once, logging, idling and stopping."""
