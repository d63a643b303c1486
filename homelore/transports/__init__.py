"""The ways in to the operations. They only translate."""
