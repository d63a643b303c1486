"""The daemon over HTTP. Nothing here is imported until a listener opens."""
