"""Writers of files, which run in the client."""
