"""The pages that a family uses in a browser. They only translate to and from operations."""
