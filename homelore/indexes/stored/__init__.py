"""The derived tables that are kept in the file, and checking them."""
